#include "search/hit.h"

#include "anchor/saved.h"
#include "memory/passage.h"

#include <math.h>

enum { SNIPPET_LENGTH = 400 };

bool hit_could_pass(struct vault *vault, const struct passage *passage, struct filter filter)
{
    if (!filter.stamp && !filter.counts_as && !filter.status && !filter.class_name &&
        !filter.kind && !filter.holder)
        return filter_accepts_path(&filter, passage->path);

    struct note_cache note_cache = {.arena = arena_new(), .vault = vault};
    struct passage stand_in = {.path = passage->path, .text = "", .text_hash = "", .headings = ""};
    bool needs_record = text_equal(filter.status, "contested") ||
                        text_equal(filter.status, "rejected") ||
                        text_equal(filter.status, "superseded");

    /* Any other status depends on the claim's age, and a role on its words. */
    filter.status = filter.role = NULL;

    bool could = !needs_record &&
                 filter_accepts(&filter, memory_of_passage(note_cache.arena, vault, &stand_in));

    arena_free(note_cache.arena);
    return could || saved_note_matters(vault, passage->path);
}

/* Returns NULL unless the index has all that is known of the passage's memory. */
static const struct memory *memory_from_index(const struct note_cache *note_cache,
                                              const struct passage *passage)
{
    if (!passage->unrecorded || note_cache->vault->until != INT64_MAX)
        return NULL;
    if (passage->text_hash)
        return memory_of_passage(note_cache->arena, note_cache->vault, passage);
    return memory_of_whole_note(note_cache->arena, note_cache->vault, passage->path);
}

static struct error *memory_from_note(const struct memory **out, struct note_cache *note_cache,
                                      const struct passage *passage)
{
    struct loaded_note *loaded_note;
    struct error *err = note_cache_load(&loaded_note, note_cache, passage->path);

    if (err)
        return err;
    *out = loaded_note->whole;
    if (!passage->text_hash)
        return NULL;
    if ((size_t)passage->position >= loaded_note->claims.count ||
        !text_equal(loaded_note->claims.items[passage->position].text_hash, passage->text_hash))
        return error_new(ERROR_MISSING, "%s has just changed", passage->path);
    *out = &loaded_note->claims.items[passage->position];
    return NULL;
}

struct error *hit_of_passage(struct hit *out, struct note_cache *note_cache,
                             const struct passage *passage)
{
    const struct memory *memory = memory_from_index(note_cache, passage);
    struct error *err = memory ? NULL : memory_from_note(&memory, note_cache, passage);

    if (err)
        return err;
    *out = (struct hit){memory, passage->id, .text = memory->text, .line = memory->line};
    if (!memory->claim) {
        out->text = text_excerpt(note_cache->arena, passage->text, SNIPPET_LENGTH);
        out->line = passage->line;
    }
    return NULL;
}

struct error *hit_follow_tombstone(struct hit *hit, struct note_cache *note_cache)
{
    const struct memory *end;
    struct error *err = find_chain_end_cached(&end, note_cache, hit->memory);

    if (!err && !end->dead)
        *hit = (struct hit){
            end, 0,
            text_shorten(note_cache->arena, end->text, end->claim ? SIZE_MAX : SNIPPET_LENGTH),
            end->line, .replaces = hit->memory};
    return err;
}

double hit_trust(const struct hit *hit)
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
                             parts->trust};
    json_t *json = json_new_object(arena);

    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_object_set_new(json, names[i],
                            isnan(values[i]) ? json_null() : json_rounded(values[i]));
    return json;
}

const char *hit_in_context(struct arena *arena, const struct hit *hit)
{
    return hit->memory->claim ? memory_in_context(arena, hit->memory) : hit->text;
}

json_t *hit_json(struct arena *arena, const struct hit *hit)
{
    json_t *json = memory_json(arena, hit->memory);

    json_set_text(json, "text", hit->text);
    json_set_count(json, "line", hit->line);
    /* A match in a note's links or code may stand below its last claim. */
    if (json_get_number(json, "end_line", 0) < (double)hit->line)
        json_set_count(json, "end_line", hit->line);
    json_object_set_new(json, "score", json_rounded(hit->score));
    json_set_present(json, "seen_now", hit->seen_now);
    if (hit->other_vault)
        json_set_text(json, "vault", hit->other_vault->folder);
    if (hit->replaces)
        json_object_set(json, "replaces", memory_json(arena, hit->replaces));
    return json;
}
