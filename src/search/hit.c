#include "search/hit.h"

#include "base/clock.h"

#include <math.h>

enum { SNIPPET_LENGTH = 400 };

/* The index has all that is known of an unrecorded claim, and its note may take long to parse. */
static const struct memory *unrecorded_claim(const struct shelf *shelf,
                                             const struct passage *passage)
{
    struct sheet *sheet = arena_alloc(shelf->arena, sizeof *sheet);
    struct claim *claim = arena_alloc(shelf->arena, sizeof *claim);
    struct memory *memory = arena_alloc(shelf->arena, sizeof *memory);
    int64_t since = clock_day(passage->since), today = shelf->vault->today;

    *claim = (struct claim){.text = arena_strdup(shelf->arena, passage->text),
                            .words = arena_strdup(shelf->arena, passage->words),
                            .headings = arena_strdup(shelf->arena, passage->headings),
                            .line = passage->line};
    *sheet = (struct sheet){.path = arena_strdup(shelf->arena, passage->path),
                            .note.claims = {claim, 1, 1},
                            .rule = vault_rule(shelf->vault, passage->path),
                            .claims = {memory, 1, 1},
                            .whole = memory};
    *memory = (struct memory){.sheet = sheet,
                              .claim = claim,
                              .path = sheet->path,
                              .text = claim->text,
                              .words = claim->words,
                              .line = claim->line,
                              .since = since < today ? since : today};
    sheet_reassess(memory, shelf->arena, shelf->vault);
    return memory;
}

bool hit_could_pass(struct vault *vault, const struct passage *passage, struct filter filter)
{
    struct shelf shelf = {.arena = arena_new(), .vault = vault};
    struct passage stand_in = {.path = passage->path, .text = "", .words = "", .headings = ""};
    bool needs_record = text_equal(filter.status, "contested") ||
                        text_equal(filter.status, "rejected") ||
                        text_equal(filter.status, "superseded");

    /* Any other status depends on the claim's age. */
    filter.status = NULL;

    bool could = !needs_record && filter_accepts(&filter, unrecorded_claim(&shelf, &stand_in));

    arena_free(shelf.arena);
    return could;
}

struct error *hit_of_passage(struct hit *out, struct shelf *shelf, const struct passage *passage)
{
    if (passage->words && passage->unrecorded && shelf->vault->until == INT64_MAX) {
        *out = (struct hit){unrecorded_claim(shelf, passage), passage->id, .line = passage->line};
        out->text = out->memory->text;
        return NULL;
    }

    struct sheet *sheet;
    struct error *err = shelf_load(&sheet, shelf, passage->path);

    if (err)
        return err;

    const struct memory *memory = sheet->whole;

    if (passage->words) {
        if ((size_t)passage->position >= sheet->claims.count ||
            !text_equal(sheet->claims.items[passage->position].words, passage->words))
            return error_new(ERROR_MISSING, "%s has just changed", passage->path);
        memory = &sheet->claims.items[passage->position];
    }
    *out = (struct hit){memory, passage->id, .text = memory->text, .line = memory->line};
    if (!memory->claim) {
        out->text = text_excerpt(shelf->arena, passage->text, SNIPPET_LENGTH);
        out->line = passage->line;
    }
    return NULL;
}

struct error *hit_follow_tombstone(struct hit *hit, struct shelf *shelf)
{
    const struct memory *end;
    struct error *err = find_chain_end_cached(&end, shelf, hit->memory);

    if (!err && !end->dead)
        *hit = (struct hit){
            end, 0, text_shorten(shelf->arena, end->text, end->claim ? SIZE_MAX : SNIPPET_LENGTH),
            end->line, .replaces = hit->memory};
    return err;
}

double hit_foundation(const struct hit *hit)
{
    const struct memory *memory = hit->memory;
    double known = memory->counts_as == VERIFIED_MEASURED  ? 1
                   : memory->counts_as == VERIFIED_CLAIMED ? 0.4
                                                           : 0.2;

    return memory->dead ? 0 : ((memory->dispute ? 0 : known) + memory->projection.confidence) / 2;
}

json_t *score_parts_json(struct arena *arena, const struct score_parts *parts)
{
    const char *const names[] = {"keyword", "meaning", "cosine", "rerank", "foundation"};
    const double values[] = {parts->keyword, parts->meaning, parts->cosine, parts->rerank,
                             parts->foundation};
    json_t *json = json_new_object(arena);

    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_object_set_new(json, names[i],
                            isnan(values[i]) ? json_null() : json_rounded(values[i]));
    return json;
}

json_t *hit_json(struct arena *arena, const struct hit *hit)
{
    json_t *json = memory_json(arena, hit->memory);

    json_set_text(json, "text", hit->text);
    json_set_count(json, "line", hit->line);
    json_object_set_new(json, "score", json_rounded(hit->score));
    if (hit->replaces)
        json_object_set(json, "replaces", memory_json(arena, hit->replaces));
    return json;
}
