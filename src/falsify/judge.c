#include "falsify/judge.h"

#include "falsify/fence.h"

extern const char data_falsify_judge_md[], data_falsify_judge_tool_json[];

enum { TRIES = 2, CLAIM_LENGTH = 2000, REASON_LENGTH = 300 };

static void add_claim(struct buffer *prompt, const char *label, const struct memory *memory)
{
    struct buffer text = buffer_new(prompt->arena);

    if (memory->loaded_note->note.title)
        buffer_printf(&text, "Note: %s\n", memory->loaded_note->note.title);
    if (*memory->claim->headings)
        buffer_printf(&text, "Headings: %s\n", memory->claim->headings);
    buffer_add_text(&text, text_shorten(prompt->arena, memory->text, CLAIM_LENGTH));
    fence_add(prompt, label, text.data);
}

static const char *objection_to(const json_t *answer)
{
    return json_is_boolean(json_object_get(answer, "conflict")) ? NULL
                                                                : "conflict must be true or false";
}

static struct error *judge_one(struct judging *judging, struct arena *arena, struct vault *vault,
                               struct model *model, const struct conflict *conflict)
{
    struct buffer prompt = buffer_new(arena);
    json_t *answer;

    add_claim(&prompt, "First claim", conflict->a);
    add_claim(&prompt, "Second claim", conflict->b);

    struct model_question question = {data_falsify_judge_md, prompt.data,
                                      data_falsify_judge_tool_json, TRIES, objection_to};
    struct error *err = model_ask(&answer, arena, model, &question);

    if (err || !answer) {
        judging->unanswered++;
        return err;
    }

    const char *reason = text_or(json_get_text(answer, "reason"), "");

    judging->judged++;
    clashes_keep_judgement(vault->index, conflict_judgement_key(arena, conflict),
                           (struct judgement){model_label(arena, model),
                                              text_excerpt(arena, reason, REASON_LENGTH),
                                              json_get_flag(answer, "conflict", true)});
    return index_error(vault->index);
}

struct error *judge_conflicts(struct judging *judging, struct vault *vault, struct model *model,
                              const struct conflicts *conflicts)
{
    struct error *err = NULL;

    ARRAY_EACH (conflict, conflicts) {
        if (conflict->finding.level != CONFLICT_POSSIBLE || conflict->judgement.model)
            continue;
        if (err || judging->judged + judging->unanswered >= judging->limit) {
            judging->waiting++;
            continue;
        }

        struct arena *scratch = arena_new();

        err = judge_one(judging, scratch, vault, model, conflict);
        arena_free(scratch);
    }
    return err;
}
