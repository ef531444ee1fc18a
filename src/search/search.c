#include "search/search.h"

#include "belief/scope.h"
#include "index/index.h"
#include "index/rank.h"
#include "search/agent_lines.h"
#include "search/rerank.h"
#include "search/scoring.h"

#include <math.h>
#include <string.h>

enum {
    /* How far past the last hit to look for a like match that is better founded. */
    MOST_RUNNERS_UP = 30,
    MOST_PASSED_OVER = 200,
};

/* About the most that a claim has without a stamp or a ledger. */
static const double UNRECORDED_TRUST = 0.57;
/* What a score is multiplied by for each key of its scope that was asked for. */
static const double SCOPE_PREFERENCE = 1.25;

struct weights {
    struct rank_weights rank;
    double trust; /* the share of a score that a claim loses for having none */
};

struct search_collector {
    struct hits *hits;
    struct note_cache note_cache;
    const struct search_request *request;
    struct weights weights;
    struct scoring *scoring;
    struct map seen;
    struct map could_pass; /* a note's path to a bool */
};

static struct error *read_share(double *share, const json_t *settings, const char *key)
{
    const json_t *value = json_object_get(settings, key);

    if (value && !(text_to_number(share, text_or(json_string_value(value), "")) && *share >= 0 &&
                   *share <= 1))
        return error_new(ERROR_INPUT, VAULT_CONFIG ": search.%s must be a number from 0 to 1", key);
    return NULL;
}

static struct error *read_weights(struct weights *out, const struct vault *vault)
{
    const json_t *settings = json_object_get(vault->settings.all, "search");
    double meaning = 0.55, keyword = 0.45, floor = 0.2;
    struct error *err;

    out->trust = 0.2;
    if ((err = read_share(&meaning, settings, "meaning")) ||
        (err = read_share(&keyword, settings, "keyword")) ||
        (err = read_share(&floor, settings, "floor")) ||
        (err = read_share(&out->trust, settings, "foundation")))
        return err;
    if (meaning + keyword == 0)
        return error_new(ERROR_INPUT,
                         VAULT_CONFIG ": search.meaning and search.keyword cannot both be 0");
    out->rank =
        (struct rank_weights){(float)(meaning / (meaning + keyword)),
                              (float)(keyword / (meaning + keyword)), .floor = (float)floor};
    out->rank.for_manuals = agent_lines_fill(vault);
    return NULL;
}

static void set_score(struct hit *hit, const struct search_collector *collector,
                      const struct ranked *ranked)
{
    const float *cosines = collector->scoring->cosines;

    hit->score = ranked->score *
                 pow(SCOPE_PREFERENCE, scope_fit(hit->memory->scope, collector->request->scope));
    if (collector->weights.rank.for_manuals && hit->score > 0)
        hit->score *= agent_lines_share(hit->memory->path);
    hit->overlap = bm25_overlap(&collector->scoring->words, ranked->at);
    hit->name_overlap =
        bm25_overlap(&collector->scoring->words,
                     outline_note_of(&collector->scoring->outline, ranked->at)->start);
    hit->section_cosine = rank_section_cosine(&collector->scoring->outline, cosines, ranked->at);
    hit->parts = (struct score_parts){
        .keyword = ranked->keyword,
        .meaning = cosines ? ranked->meaning : NAN,
        .cosine = cosines && cosines[ranked->at] != 0 ? cosines[ranked->at] : NAN,
        .rerank = NAN,
        .trust = hit_trust(hit),
    };
}

/* Whether the request wants the hit, and has no other for the same place. Notes that it now has. */
static bool admit(struct search_collector *collector, const struct hit *hit)
{
    const struct search_request *request = collector->request;
    const struct memory *memory = hit->memory;
    struct arena *arena = collector->note_cache.arena;
    const char *place = request->by_note || !memory->claim
                            ? memory->path
                            : arena_printf(arena, "%s:%zu", memory->path, hit->line);

    if (request->distinct && memory->claim && !memory->id && !memory->dispute && !memory->dead)
        place = memory->text_hash;
    if (map_get(&collector->seen, place) || !filter_accepts(&request->filter, memory) ||
        scope_fit(memory->scope, request->scope) < 0)
        return false;
    map_put(&collector->seen, arena, place, memory);
    return true;
}

/* So that a narrow filter does not have every note that matches parsed in vain. */
static bool could_pass(struct search_collector *collector, const struct passage *passage)
{
    struct arena *arena = collector->note_cache.arena;
    const struct filter *filter = &collector->request->filter;

    if (!passage->unrecorded)
        return passage->dead || filter_accepts_path(filter, passage->path);

    bool *known = map_get(&collector->could_pass, passage->path);

    if (!known) {
        known = arena_alloc(arena, sizeof *known);
        *known = hit_could_pass(collector->note_cache.vault, passage, *filter);
        map_put(&collector->could_pass, arena, arena_strdup(arena, passage->path), known);
    }
    return *known;
}

static bool leads_to_claim(struct vault *vault, const struct passage *passage)
{
    return passage->text_hash || db_run(&vault->index->db, "SELECT claims FROM file WHERE path = ?",
                                        "s", passage->path) == 1;
}

static struct error *collect(struct search_collector *collector, const struct passage *passage,
                             const struct ranked *ranked)
{
    const struct search_request *request = collector->request;
    struct arena *arena = collector->note_cache.arena;
    struct hit hit = {0};
    struct error *err;

    if ((request->claims_only && !leads_to_claim(collector->note_cache.vault, passage)) ||
        !could_pass(collector, passage))
        return NULL;
    if ((err = hit_of_passage(&hit, &collector->note_cache, passage)) ||
        (hit.memory->dead && !filter_accepts(&request->filter, hit.memory) &&
         (err = hit_follow_tombstone(&hit, &collector->note_cache)))) {
        if (err->kind == ERROR_SYSTEM)
            return err;
        error_free(err);
        return NULL;
    }
    if (admit(collector, &hit)) {
        set_score(&hit, collector, ranked);
        ARRAY_PUSH(arena, collector->hits, hit);
    }
    return NULL;
}

static double founded_score(const struct hit *hit, double share)
{
    return hit->score - fabs(hit->score) * share * (1 - hit->parts.trust);
}

/* Whether a match of this score could still be among the first `wanted`, if fully founded. */
static bool is_in_the_running(const struct search_collector *collector, size_t wanted, double score)
{
    size_t ahead = 0;

    if (collector->hits->count < wanted)
        return true;
    score *= pow(SCOPE_PREFERENCE, (double)json_object_size(collector->request->scope));
    ARRAY_EACH (hit, collector->hits)
        ahead += founded_score(hit, collector->weights.trust) >= score;
    return ahead < wanted && collector->hits->count - wanted < MOST_RUNNERS_UP;
}

static struct error *gather(struct search_collector *collector, struct arena *scratch,
                            size_t wanted)
{
    struct vault *vault = collector->note_cache.vault;
    struct scoring *scoring = collector->scoring;
    struct error *err = NULL;
    struct passage passage;
    struct ranked next;
    double unrecorded_share = 1 - collector->weights.trust * (1 - UNRECORDED_TRUST);

    if (!*text_fold(scratch, span_of(collector->request->query)))
        return NULL;

    scoring_complete(scoring);
    collector->hits->by_meaning = scoring->cosines;
    collector->hits->searched = scoring->outline.count;

    struct ranking *ranking =
        rank_passages(scratch, &scoring->words, scoring->cosines, collector->weights.rank);

    for (size_t passed = 0; !err && passed < MOST_PASSED_OVER && ranking_take(&next, ranking) &&
                            is_in_the_running(collector, wanted, next.score);) {
        if (!index_passage(&passage, scratch, vault->index, outline_id(&scoring->outline, next.at)))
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

static void keep_best(struct hits *hits, size_t limit, double trust_share)
{
    ARRAY_EACH (hit, hits)
        hit->score = founded_score(hit, trust_share);
    ARRAY_SORT(hits, best_first);
    hits->count = hits->count < limit ? hits->count : limit;
}

/* One side of a dispute must not pass for the whole story. */
static void add_rivals(struct search_collector *collector)
{
    struct hits *hits = collector->hits, best = *hits;
    struct memory *rival;

    collector->seen = (struct map){0};
    ARRAY_EACH (hit, &best)
        admit(collector, hit);
    *hits = (struct hits){
        .by_meaning = best.by_meaning, .reranked = best.reranked, .searched = best.searched};
    ARRAY_EACH (hit, &best) {
        ARRAY_PUSH(collector->note_cache.arena, hits, *hit);
        ARRAY_EACH (id, &hit->memory->rivals) {
            if (error_failed(find_id(&rival, &collector->note_cache, *id)) || !rival)
                continue;

            struct hit added = {rival, 0, rival->text, rival->line, .score = hit->score};

            added.parts = (struct score_parts){NAN, NAN, NAN, NAN, hit_trust(&added)};
            if (admit(collector, &added))
                ARRAY_PUSH(collector->note_cache.arena, hits, added);
        }
    }
}

/* All within one snapshot, as another process may be updating the index. */
static struct error *search_once(struct hits *out, struct arena *arena, struct scoring *scoring,
                                 const struct search_request *request, struct weights weights)
{
    struct vault *vault = scoring->vault;
    struct search_collector collector = {
        out, {.arena = arena, .vault = vault}, request, weights, .scoring = scoring};
    struct arena *scratch = arena_new();
    size_t wanted = request->limit;

    *out = (struct hits){0};
    if (request->rerank && wanted < RERANKED_HITS)
        wanted = RERANKED_HITS;
    db_script(&vault->index->db, "SAVEPOINT search");

    struct error *err = gather(&collector, scratch, wanted);

    if (!err && request->rerank && out->count)
        rerank_hits(out, vault, request->query);
    keep_best(out, request->limit, weights.trust);
    add_rivals(&collector);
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
        (err = read_weights(&weights, vault)))
        return err;

    struct scoring scoring = {vault, request->query,
                              .wants_meaning = !request->keyword_only && weights.rank.meaning > 0};

    if (request->refreshes_index)
        err = scoring_refresh_index(&scoring);
    if (!err)
        err = search_once(out, arena, &scoring, request, weights);
    if (db_is_damaged(&vault->index->db)) {
        error_free(err);
        if (!(err = index_rebuild(vault)))
            err = search_once(out, arena, &scoring, request, weights);
    }
    scoring_end(&scoring);
    return error_first(err, index_error(vault->index));
}

json_t *hits_json(struct arena *arena, const struct hits *hits, bool explained)
{
    json_t *items = json_array();

    ARRAY_EACH (hit, hits) {
        json_t *item = hit_json(arena, hit);

        if (explained)
            json_object_set(item, "explain", score_parts_json(arena, &hit->parts));
        json_array_append(items, item);
    }
    return json_own(arena,
                    json_pack("{sosssb}", "items", items, "mode",
                              hits->by_meaning ? "hybrid" : "keyword", "reranked", hits->reranked));
}
