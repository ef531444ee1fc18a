#include "report/draft.h"

#include "base/clock.h"
#include "conflict/contrast.h"
#include "memory/standing.h"
#include "world/secret.h"

/* A whole note's text is all of its claims, which have pages of their own. */
enum { WHOLE_NOTE_LENGTH = 400 };

static void set_if(json_t *json, const char *key, bool flag)
{
    if (flag)
        json_set_flag(json, key, true);
}

/* It is masked before it is cut, since a piece of a credential is not known for one. */
static const char *text_of(struct arena *arena, const struct memory *memory)
{
    const char *text = secret_mask_text(arena, memory->text);

    return memory->claim ? text : text_shorten(arena, text, WHOLE_NOTE_LENGTH);
}

json_t *draft_card(struct arena *arena, const struct vault *vault, const struct memory *memory)
{
    json_t *card = json_new_object(arena);

    json_set_present(card, "id", memory->id);
    json_set_text(card, "path", memory->path);
    json_set_count(card, "line", memory->line);
    json_set_text(card, "text", text_of(arena, memory));
    json_set_text(card, "status", memory->projection.status);
    json_object_set_new(card, "confidence", json_rounded(memory->projection.confidence));
    json_set_text(card, "counts_as", verified_name(memory->counts_as));
    json_set_text(card, "standing", describe_standing(arena, vault, memory));
    set_if(card, "witnessed", memory->witnessed);
    set_if(card, "stale", memory_is_stale(memory, vault->today));
    set_if(card, "disputed", memory->dispute != NULL);
    set_if(card, "dead", memory->dead);
    set_if(card, "whole", !memory->claim);
    return card;
}

static json_t *pieces_json(struct arena *arena, const struct pieces *pieces)
{
    json_t *texts = json_new_array(arena);

    ARRAY_EACH (piece, pieces)
        json_array_append_new(texts, json_text(span_copy(arena, *piece)));
    return texts;
}

static json_t *side_json(struct arena *arena, const struct vault *vault,
                         const struct memory *memory, const struct pieces *pieces)
{
    json_t *card = draft_card(arena, vault, memory);

    json_object_del(card, "text");
    json_object_set(card, "pieces", pieces_json(arena, pieces));
    if (memory->claim && *memory->claim->headings)
        json_set_text(card, "headings", memory->claim->headings);
    return card;
}

json_t *draft_pair(struct arena *arena, const struct vault *vault, const struct memory *a,
                   const struct memory *b)
{
    struct contrast contrast = contrast_texts(arena, text_of(arena, a), text_of(arena, b));
    json_t *json = json_new_object(arena);

    json_object_set(json, "a", side_json(arena, vault, a, &contrast.sides[0]));
    json_object_set(json, "b", side_json(arena, vault, b, &contrast.sides[1]));
    return json;
}

json_t *draft_correction(struct arena *arena, const struct vault *vault,
                         const struct memory *memory, const char *corrected)
{
    struct contrast contrast =
        contrast_texts(arena, text_of(arena, memory), secret_mask_text(arena, corrected));

    return json_own(arena,
                    json_pack("{sOs{sO}}", "a", side_json(arena, vault, memory, &contrast.sides[0]),
                              "b", "pieces", pieces_json(arena, &contrast.sides[1])));
}

const char *draft_place(struct arena *arena, const struct memory *memory)
{
    return arena_printf(arena, "%s:%zu", memory->path, memory->claim ? memory->line : 0);
}

void draft_keep(struct report_draft *draft, const char *name, struct pile *pile)
{
    json_object_set(json_object_get(draft->summary, "piles"), name, pile_close(pile));
}
