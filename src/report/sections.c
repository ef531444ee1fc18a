/* What one query gives for the whole vault: health, the queue, conflicts, minds and trials. */
#include "report/draft.h"

#include "falsify/waiting.h"
#include "query/conflict_page.h"
#include "query/due.h"
#include "query/mind_model.h"
#include "query/status.h"
#include "query/transcripts.h"

enum { DUE_ON_OVERVIEW = 6 };

struct error *draft_status(struct report_draft *draft)
{
    struct status status;
    struct error *err = query_status(&status, draft->arena, draft->vault, draft->request->roots);
    json_t *json = status_json(draft->arena, &status);

    for (size_t i = 0; i < JOB_COUNT; i++)
        json_set_text(json_array_get(json_object_get(json, "jobs"), i), "summary",
                      job_describe(draft->arena, draft->vault, &status.health.jobs[i]));
    json_object_set(draft->summary, "status", json);
    return err;
}

struct error *draft_due(struct report_draft *draft)
{
    struct arena *scratch = arena_new();
    struct pile pile = pile_new(&draft->site);
    json_t *first = json_new_array(draft->arena);
    struct due_queue queue;
    struct error *err = query_due(&queue, scratch, draft->vault, draft->request->roots, false);

    ARRAY_EACH (item, &queue) {
        /* A line that is no claim has no page to lead to. */
        if (item->memory->not_a_claim)
            continue;

        json_t *card = draft_card(scratch, draft->vault, item->memory);

        json_set_text(card, "why_due", item->why);
        if (pile_add(&pile, card) < DUE_ON_OVERVIEW)
            json_array_append(first, card);
    }
    json_object_set(draft->summary, "due", first);
    draft_keep(draft, "due", &pile);
    arena_free(scratch);
    return err;
}

static json_t *pair_json(struct arena *arena, const struct vault *vault,
                         const struct conflict *pair)
{
    json_t *json = draft_pair(arena, vault, pair->a, pair->b);

    json_set_text(json, "level", conflict_level_name(pair->finding.level));
    json_set_text(json, "rule", pair->finding.rule);
    json_set_flag(json, "recorded", conflict_is_recorded(pair));
    json_set_present(json, "judged_by", pair->judgement.model);
    json_set_present(json, "reason", pair->judgement.reason);
    return json;
}

static void keep_pairs(struct report_draft *draft, const char *name, const struct conflicts *pairs,
                       enum conflict_level level)
{
    struct pile pile = pile_new(&draft->site);

    ARRAY_EACH (pair, pairs) {
        if (level && pair->finding.level != level)
            continue;

        struct arena *scratch = arena_new();
        json_t *json = pair_json(scratch, draft->vault, pair);

        json_set_text(json, "next", conflict_next_step(scratch, pair));
        pile_add(&pile, json);
        arena_free(scratch);
    }
    draft_keep(draft, name, &pile);
}

static void note_clash(struct report_draft *draft, struct conflict clash)
{
    const char *place = draft_place(draft->arena, clash.a);
    struct conflicts *clashes = map_ensure(&draft->clashes, draft->arena, place, sizeof *clashes);

    ARRAY_PUSH(draft->arena, clashes, clash);
}

struct error *draft_conflicts(struct report_draft *draft)
{
    struct note_cache note_cache = {.arena = draft->arena, .vault = draft->vault};
    struct conflict_report report;
    struct error *err = query_conflicts(&report, &note_cache);

    if (err)
        return err;
    keep_pairs(draft, "certain", &report.items, CONFLICT_CERTAIN);
    keep_pairs(draft, "possible", &report.items, CONFLICT_POSSIBLE);
    keep_pairs(draft, "echoes", &report.echoes, CONFLICT_NONE);
    keep_pairs(draft, "duplicates", &report.duplicates, CONFLICT_NONE);
    json_set_count(draft->summary, "dismissed", report.dismissed);
    json_set_count(draft->summary, "cleared", report.cleared);
    ARRAY_EACH (pair, &report.items) {
        if (conflict_is_recorded(pair))
            continue;
        note_clash(draft, *pair);
        note_clash(draft, (struct conflict){.a = pair->b,
                                            .b = pair->a,
                                            .finding = pair->finding,
                                            .judgement = pair->judgement});
    }
    return NULL;
}

static json_t *mind_pairs_json(struct arena *arena, const struct vault *vault,
                               const struct conflicts *pairs)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (pair, pairs) {
        json_t *json = pair_json(arena, vault, pair);
        struct strings chain = keys_chain(arena, pair->a->stamp);

        json_object_set(json, "chain", strings_json(arena, &chain));
        json_array_append(items, json);
    }
    return items;
}

static json_t *portrait_json(struct arena *arena, const struct vault *vault,
                             const struct portrait *portrait)
{
    const struct mind_model *model = &portrait->model;
    const struct mind_patterns *patterns = &portrait->patterns;
    const struct mind unknown = {.name = model->name, .title = model->name};
    const struct mind *mind = model->known ? model->known : &unknown;
    json_t *json = mind_json(arena, mind), *states = json_new_array(arena);

    ARRAY_EACH (state, &model->states) {
        json_t *card = draft_card(arena, vault, *state);

        json_set_text(card, "kind", state_kind((*state)->kind));
        json_set_count(card, "level", (*state)->attribution.level);
        json_array_append(states, card);
    }
    json_set_text(json, "title", mind->title);
    json_object_set(json, "states", states);
    json_object_set(json, "contradictions", mind_pairs_json(arena, vault, &model->contradictions));
    json_set_count(json, "beliefs", patterns->beliefs);
    json_set_count(json, "held", patterns->held);
    json_set_count(json, "strengthened", patterns->strengthened);
    json_set_count(json, "contradicted", patterns->contradicted);
    json_set_count(json, "abandoned", patterns->abandoned);
    return json;
}

struct error *draft_minds(struct report_draft *draft)
{
    struct arena *scratch = arena_new();
    struct pile minds = pile_new(&draft->site), read = pile_new(&draft->site);
    struct portraits portraits;
    struct readings readings = {0};
    struct error *err = query_portraits(&portraits, scratch, draft->vault);

    if (!err && portraits.count)
        err = query_misreadings(&readings, scratch, draft->vault, NULL);
    ARRAY_EACH (portrait, &portraits)
        pile_add(&minds, portrait_json(scratch, draft->vault, portrait));
    pile_add(&read, mind_pairs_json(scratch, draft->vault, &readings.mistaken));
    pile_add(&read, mind_pairs_json(scratch, draft->vault, &readings.accurate));
    draft_keep(draft, "minds", &minds);
    draft_keep(draft, "readings", &read);
    arena_free(scratch);
    return err;
}

static bool is_waiting(const struct waiting_verdicts *waiting_verdicts, const char *trial)
{
    ARRAY_EACH (ruling, waiting_verdicts)
        if (text_equal(ruling->trial, trial))
            return true;
    return false;
}

/* The list of trials and the pile of their steps share their numbers. */
static void add_trial(struct report_draft *draft, struct pile *list, struct pile *steps,
                      json_t *trial)
{
    json_t *all = json_object_get(trial, "steps");

    pile_add(steps, all);
    json_set_text(trial, "claim", json_get_text(json_array_get(all, 0), "text"));
    json_object_del(trial, "steps");
    json_object_set(trial, "card", map_get(&draft->tried, json_get_text(trial, "trial")));
    pile_add(list, trial);
}

struct error *draft_trials(struct report_draft *draft)
{
    struct note_cache note_cache = {.arena = draft->arena, .vault = draft->vault};
    struct pile list = pile_new(&draft->site), steps = pile_new(&draft->site);
    struct strings paths;
    struct waiting_verdicts waiting_verdicts;
    struct error *err;

    if ((err = query_transcripts(&paths, draft->arena, draft->vault)) ||
        (err = waiting_load(&waiting_verdicts, &note_cache)))
        return err;
    ARRAY_EACH (path, &paths) {
        struct arena *scratch = arena_new();
        json_t *trial;

        if ((err = query_transcript(&trial, scratch, draft->vault, *path))) {
            vault_warn(draft->vault, "skipped %s", error_take(scratch, err));
        } else {
            json_set_flag(trial, "waiting",
                          is_waiting(&waiting_verdicts, json_get_text(trial, "trial")));
            add_trial(draft, &list, &steps, trial);
        }
        arena_free(scratch);
    }
    json_set_count(draft->summary, "waiting", waiting_verdicts.count);
    draft_keep(draft, "trials", &list);
    draft_keep(draft, "steps", &steps);
    return NULL;
}
