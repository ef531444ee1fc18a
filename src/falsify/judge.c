#include "falsify/judge.h"

#include "falsify/fence.h"
#include "world/secret.h"

extern const char data_falsify_judge_md[], data_falsify_judge_tool_json[];

enum { TRIES = 2, REASON_LENGTH = 300 };

static bool needs_judge(struct arena *arena, struct index *index,
                        const struct conflict_group *group)
{
    if (judged_already(index, group->id))
        return false;
    ARRAY_EACH (member, &group->members)
        if (!judged_already(index, judged_claim_key(arena, *member)))
            return true;
    return false;
}

/* Any edit may move claims between groups, which is no reason to read them all again. */
static void settle_claims(struct arena *arena, struct index *index,
                          const struct conflict_groups *groups)
{
    struct strings keys = {0};

    ARRAY_EACH (group, groups)
        ARRAY_EACH (member, &group->members)
            ARRAY_PUSH(arena, &keys, judged_claim_key(arena, *member));
    judged_note(index, &keys);
}

struct error *judge_waiting_groups(struct conflict_groups *out, struct arena *arena,
                                   struct vault *vault)
{
    struct conflict_groups all;
    struct error *err = query_conflict_groups(&all, arena, vault);

    *out = (struct conflict_groups){0};
    if (err)
        return err;
    ARRAY_EACH (group, &all)
        if (needs_judge(arena, vault->index, group))
            ARRAY_PUSH(arena, out, *group);
    if (!out->count)
        settle_claims(arena, vault->index, &all);
    return index_error(vault->index);
}

const char *judge_instructions(void)
{
    return data_falsify_judge_md;
}

const char *judge_question(struct arena *arena, const struct conflict_group *group)
{
    struct buffer prompt = buffer_new(arena);

    fence_add(&prompt, "Claims", conflict_group_text(arena, group));
    if (!group->suspects.count)
        return prompt.data;
    buffer_add_text(&prompt, "A word rule suspects these pairs; report only those that conflict:");
    ARRAY_EACH (pair, &group->suspects)
        buffer_printf(&prompt, " (%zu, %zu)", pair->a + 1, pair->b + 1);
    buffer_add_char(&prompt, '\n');
    return prompt.data;
}

/* NULL unless the number is a member's. */
static const struct memory *member_at(const struct conflict_group *group, const json_t *pair,
                                      const char *side)
{
    double number = json_get_number(pair, side, 0);

    if (!(number >= 1 && number <= (double)group->members.count))
        return NULL;
    return group->members.items[(size_t)number - 1];
}

struct error *judge_keep_answer(struct arena *arena, struct vault *vault,
                                const struct conflict_group *group, const json_t *pairs,
                                const char *judge)
{
    struct strings read = {0};
    const json_t *pair;
    size_t i;

    json_array_foreach (pairs, i, pair) {
        const struct memory *a = member_at(group, pair, "a"), *b = member_at(group, pair, "b");

        if (!a || !b || a == b)
            return error_new(ERROR_INPUT, "pair %zu must name two different claims from 1 to %zu",
                             i + 1, group->members.count);
    }
    json_array_foreach (pairs, i, pair) {
        struct span reason = span_of(text_or(json_get_text(pair, "reason"), ""));

        judgement_keep(
            vault->index,
            judged_pair_of(arena, member_at(group, pair, "a"), member_at(group, pair, "b")),
            (struct judgement){
                judge,
                text_one_line(arena, span_copy(arena, secret_mask(arena, reason)), REASON_LENGTH),
                true});
    }
    ARRAY_EACH (suspect, &group->suspects)
        judgement_keep(vault->index,
                       judged_pair_of(arena, group->members.items[suspect->a],
                                      group->members.items[suspect->b]),
                       (struct judgement){judge, "", false});
    ARRAY_PUSH(arena, &read, group->id);
    judged_note(vault->index, &read);
    return index_error(vault->index);
}

static const char *objection_to(const json_t *answer)
{
    return json_is_array(json_object_get(answer, "pairs")) ? NULL : "pairs must be an array";
}

static struct error *judge_group(struct judging *judging, struct arena *arena, struct vault *vault,
                                 struct model *model, const struct conflict_group *group)
{
    struct model_question question = {judge_instructions(), judge_question(arena, group),
                                      data_falsify_judge_tool_json, TRIES, objection_to};
    json_t *answer;
    struct error *err = model_ask(&answer, arena, model, &question);

    if (err || !answer) {
        judging->unanswered++;
        return err;
    }

    const json_t *pairs = json_object_get(answer, "pairs");

    err = judge_keep_answer(arena, vault, group, pairs, model_label(arena, model));
    if (err && err->kind == ERROR_INPUT) {
        error_free(err);
        judging->unanswered++;
        return NULL;
    }
    judging->groups++;
    return err;
}

struct error *judge_conflicts(struct judging *judging, struct arena *arena, struct vault *vault,
                              struct model *model)
{
    struct conflict_groups groups;
    struct error *err = judge_waiting_groups(&groups, arena, vault);
    size_t asked = 0, pairs_before = judgements_count(vault->index);

    for (; !err && asked < groups.count && asked < judging->limit; asked++) {
        struct arena *scratch = arena_new();

        err = judge_group(judging, scratch, vault, model, &groups.items[asked]);
        arena_free(scratch);
    }
    judging->waiting = groups.count - asked;
    judging->pairs = judgements_count(vault->index) - pairs_before;
    /* With none left waiting, this settles their claims. */
    if (!err && asked && judging->groups == groups.count)
        err = judge_waiting_groups(&groups, arena, vault);
    return err;
}
