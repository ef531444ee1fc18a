#include "query/search.h"

#include "base/clock.h"
#include "base/file.h"
#include "encoder/hub.h"
#include "index/meaning.h"
#include "index/rank.h"
#include "query/find.h"
#include "query/rerank.h"

#include <math.h>
#include <string.h>

enum {
    SNIPPET_LENGTH = 400,
    /* How far past the last hit to look for a like match that is better founded. */
    MOST_RUNNERS_UP = 30,
    MOST_PASSED_OVER = 200,
};

/* About the most that a claim has without a stamp or a ledger. */
static const double UNRECORDED_FOUNDATION = 0.57;

#define NO_MODEL_NOTICE VAULT_CACHE "/said-no-model"

struct weights {
    struct rank_weights rank;
    double foundation; /* the share of a score that a claim loses for having none */
};

struct collector {
    struct hits *hits;
    struct shelf shelf;
    const struct search_request *request;
    struct weights weights;
    struct outline outline;
    float *cosines; /* NULL when going by words alone */
    struct map seen;
};

static struct error *read_share(double *share, const json_t *settings, const char *key)
{
    const json_t *value = json_object_get(settings, key);

    if (value && !(text_to_number(share, text_or(json_string_value(value), "")) && *share >= 0 &&
                   *share <= 1))
        return error_new(ERROR_INPUT, VAULT_CONFIG ": search.%s must be a number from 0 to 1", key);
    return NULL;
}

static struct error *read_weights(struct weights *out, const json_t *settings)
{
    double meaning = 0.55, keyword = 0.45, floor = 0.2;
    struct error *err;

    out->foundation = 0.2;
    if ((err = read_share(&meaning, settings, "meaning")) ||
        (err = read_share(&keyword, settings, "keyword")) ||
        (err = read_share(&floor, settings, "floor")) ||
        (err = read_share(&out->foundation, settings, "foundation")))
        return err;
    if (meaning + keyword == 0)
        return error_new(ERROR_INPUT,
                         VAULT_CONFIG ": search.meaning and search.keyword cannot both be 0");
    out->rank = (struct rank_weights){(float)(meaning / (meaning + keyword)),
                                      (float)(keyword / (meaning + keyword)), (float)floor};
    return NULL;
}

/* A model that was never fetched is mentioned once for each vault, and any other trouble always. */
static void go_without_model(struct arena *arena, struct vault *vault, struct error *err)
{
    const char *notice = vault_path(arena, vault, NO_MODEL_NOTICE);
    bool never_fetched = text_ends_with(err->message, HUB_NOT_DOWNLOADED);

    if (!never_fetched)
        vault_warn(vault, "searched by keyword only: %s; see 'doxa index'", err->message);
    else if (!file_exists(notice))
        vault_warn(vault, "searched by keyword only; 'doxa index' fetches the model that searches "
                          "by meaning");
    if (never_fetched)
        error_free(file_write(notice, span_of(""), 0666, false));
    error_free(err);
}

static void measure_meaning(struct collector *collector, struct arena *scratch)
{
    struct vault *vault = collector->shelf.vault;
    struct semantics *meaning;
    struct error *err;

    if ((err = meaning_open(&meaning, scratch, vault, &collector->outline)) ||
        (err = meaning_catch_up(meaning)) ||
        (meaning_known(meaning) &&
         (err = meaning_cosines(&collector->cosines, scratch, meaning, collector->request->query))))
        go_without_model(scratch, vault, err);
}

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

static struct error *hit_of(struct hit *out, struct shelf *shelf, const struct passage *passage)
{
    if (passage->words && passage->unrecorded) {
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
            end, 0, text_shorten(shelf->arena, end->text, end->claim ? SIZE_MAX : SNIPPET_LENGTH),
            end->line, .replaces = hit->memory};
    return err;
}

/* From 0 to 1: half from how it is known now, and half from the confidence in it. */
static double foundation_of(const struct memory *memory)
{
    double known = memory->counts_as == VERIFIED_MEASURED  ? 1
                   : memory->counts_as == VERIFIED_CLAIMED ? 0.4
                                                           : 0.2;

    return memory->dead ? 0 : ((memory->dispute ? 0 : known) + memory->projection.confidence) / 2;
}

static void set_score(struct hit *hit, const struct collector *collector,
                      const struct ranked *ranked)
{
    const float *cosines = collector->cosines;

    hit->score = ranked->score;
    hit->parts = (struct score_parts){
        .keyword = ranked->keyword,
        .meaning = cosines ? ranked->meaning : NAN,
        .cosine = cosines && collector->outline.items[ranked->at].key ? cosines[ranked->at] : NAN,
        .rerank = NAN,
        .foundation = foundation_of(hit->memory),
    };
}

static struct error *collect(struct collector *collector, const struct passage *passage,
                             const struct ranked *ranked)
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
        set_score(&hit, collector, ranked);
        ARRAY_PUSH(arena, collector->hits, hit);
    }
    return NULL;
}

static double founded_score(const struct hit *hit, double share)
{
    return hit->score - fabs(hit->score) * share * (1 - hit->parts.foundation);
}

/* Whether a match of this score could still be among the first `wanted`, if fully founded. */
static bool is_in_the_running(const struct collector *collector, size_t wanted, double score)
{
    size_t ahead = 0;

    if (collector->hits->count < wanted)
        return true;
    ARRAY_EACH (hit, collector->hits)
        ahead += founded_score(hit, collector->weights.foundation) >= score;
    return ahead < wanted && collector->hits->count - wanted < MOST_RUNNERS_UP;
}

static struct error *gather(struct collector *collector, struct arena *scratch, size_t wanted)
{
    struct vault *vault = collector->shelf.vault;
    struct db *db = &vault->index->db;
    struct concepts concepts = concepts_of_query(scratch, db, collector->request->query,
                                                 json_object_get(vault->settings.all, "search"));
    struct error *err = NULL;
    struct passage passage;
    struct ranked next;
    double unrecorded_share = 1 - collector->weights.foundation * (1 - UNRECORDED_FOUNDATION);

    if (!*text_fold(scratch, span_of(collector->request->query)))
        return NULL;
    collector->outline = outline_load(scratch, db);
    if (!collector->request->keyword_only && collector->weights.rank.meaning > 0)
        measure_meaning(collector, scratch);
    collector->hits->by_meaning = collector->cosines;

    struct bm25 words = bm25_score(scratch, db, &collector->outline, &concepts);
    struct ranking ranking = rank_passages(scratch, &collector->outline, &words, collector->cosines,
                                           collector->weights.rank);

    for (size_t passed = 0; !err && passed < MOST_PASSED_OVER && ranking_take(&next, &ranking) &&
                            is_in_the_running(collector, wanted, next.score);) {
        if (!index_passage(&passage, scratch, vault->index,
                           outline_id(&collector->outline, next.at)))
            continue;
        if (passage.unrecorded &&
            !is_in_the_running(collector, wanted, next.score * unrecorded_share))
            passed++;
        else
            err = collect(collector, &passage, &next);
    }
    return err;
}

static int best_first(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;
    int order = COMPARE(b->score, a->score);

    order = order ? order : strcmp(a->memory->path, b->memory->path);
    return order ? order : COMPARE(a->line, b->line);
}

/* All within one snapshot, as another process may be updating the index. */
static struct error *search_once(struct hits *out, struct arena *arena, struct vault *vault,
                                 const struct search_request *request, struct weights weights)
{
    struct collector collector = {
        out, {.arena = arena, .vault = vault}, request, .weights = weights};
    struct arena *scratch = arena_new();
    size_t wanted = request->limit;

    *out = (struct hits){0};
    if (request->rerank && wanted < RERANKED_HITS)
        wanted = RERANKED_HITS;
    db_script(&vault->index->db, "SAVEPOINT search");

    struct error *err = gather(&collector, scratch, wanted);

    if (!err && request->rerank && out->count)
        rerank_hits(out, vault, request->query);
    sqlite3_exec(vault->index->db.handle, "RELEASE search", NULL, NULL, NULL);
    arena_free(scratch);
    return err;
}

struct error *query_search(struct hits *out, struct arena *arena, struct vault *vault,
                           const struct search_request *request)
{
    struct weights weights;
    struct error *err;

    *out = (struct hits){0};
    if ((err = filter_check(arena, vault, &request->filter)) ||
        (err = read_weights(&weights, json_object_get(vault->settings.all, "search"))))
        return err;
    err = search_once(out, arena, vault, request, weights);
    if (db_is_damaged(&vault->index->db)) {
        error_free(err);
        if (!(err = index_rebuild(vault)))
            err = search_once(out, arena, vault, request, weights);
    }
    if ((err = error_first(err, index_error(vault->index))))
        return err;
    ARRAY_EACH (hit, out)
        hit->score = founded_score(hit, weights.foundation);
    ARRAY_SORT(out, best_first);
    out->count = out->count < request->limit ? out->count : request->limit;
    return NULL;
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
