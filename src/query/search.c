#include "query/search.h"

#include "index/keyword.h"
#include "query/find.h"

enum { SNIPPET_LENGTH = 400, FIRST_BATCH = 4, BATCH_GROWTH = 8 };

struct collector {
    struct hits *hits;
    struct shelf shelf;
    const struct search_request *request;
    struct map seen;
};

static struct error *hit_of(struct hit *out, struct shelf *shelf, const struct passage *passage)
{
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
    *out = (struct hit){memory, memory->text, memory->line, passage->score, NULL};
    if (!memory->claim) {
        out->text = text_shorten(shelf->arena, text_fold(shelf->arena, span_of(passage->text)),
                                 SNIPPET_LENGTH);
        out->line = passage->line;
    }
    return NULL;
}

static struct error *follow_tombstone(struct hit *hit, struct shelf *shelf)
{
    const struct memory *end;
    struct error *err = find_chain_end(&end, shelf, hit->memory);

    if (!err && !end->dead)
        *hit = (struct hit){
            end, text_shorten(shelf->arena, end->text, end->claim ? SIZE_MAX : SNIPPET_LENGTH),
            end->line, hit->score, hit->memory};
    return err;
}

static struct error *collect(struct collector *collector, const struct passage *passage)
{
    const struct search_request *request = collector->request;
    struct arena *arena = collector->shelf.arena;
    struct hit hit = {0};
    struct error *err;

    if (!passage->dead && !filter_accepts_path(&request->filter, passage->path))
        return NULL;
    if ((err = hit_of(&hit, &collector->shelf, passage)) ||
        (hit.memory->dead && !filter_accepts(&request->filter, hit.memory) &&
         (err = follow_tombstone(&hit, &collector->shelf)))) {
        if (err->kind == ERROR_SYSTEM)
            return err;
        error_free(err);
        return NULL;
    }

    const char *key = request->by_note || !hit.memory->claim
                          ? hit.memory->path
                          : arena_printf(arena, "%s:%zu", hit.memory->path, hit.line);

    if (!map_get(&collector->seen, key) && filter_accepts(&request->filter, hit.memory)) {
        map_put(&collector->seen, arena, key, hit.memory);
        ARRAY_PUSH(arena, collector->hits, hit);
    }
    return NULL;
}

struct error *query_search(struct hits *out, struct arena *arena, struct vault *vault,
                           const struct search_request *request)
{
    struct collector collector = {out, {.arena = arena, .vault = vault}, .request = request};
    struct error *err = filter_check(arena, vault, &request->filter);
    bool exhausted = false;

    *out = (struct hits){0};
    /* Filters and repeats discard passages, so ask for more until there are enough. */
    for (size_t batch = request->limit * FIRST_BATCH;
         !err && !exhausted && out->count < request->limit; batch *= BATCH_GROWTH) {
        struct passages passages = index_keyword(arena, vault->index, request->query, batch);

        for (size_t i = 0; !err && i < passages.count && out->count < request->limit; i++)
            err = collect(&collector, &passages.items[i]);
        exhausted = passages.count < batch;
    }
    return error_first(err, index_error(vault->index));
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
