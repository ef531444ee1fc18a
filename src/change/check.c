#include "change/check.h"

#include "base/clock.h"
#include "change/examine.h"
#include "index/index.h"
#include "memory/cited.h"
#include "memory/cited_local.h"
#include "memory/list.h"
#include "vault/job.h"

struct measurement measure_memory(struct arena *arena, struct prober *prober,
                                  const struct roots *roots, const struct memory *memory)
{
    struct world *world = prober_world(prober);
    struct measurement measurement = {
        .memory = memory,
        .result = {.outcome = CHECK_UNKNOWN, .observed = measure_obstacle(arena, world, memory)}};

    (void)roots;
    if (measurement.result.observed)
        return measurement;

    struct check_claim claim = measure_claim(arena, world->vault, memory);

    prober_prefer_root(prober, measure_root(memory));
    check_run_for(&measurement.result, arena, prober, memory->check, &claim);
    measurement.fitted = measure_fit(arena, world->vault, memory, &measurement.result);
    if (measurement_is_witness(&measurement) && !measurement.fitted.has_fitted) {
        const char *why = error_take(arena, check_can_fail(arena, prober, memory->check));

        if (why)
            measurement.fitted.fit = (struct fit){
                .grade = FIT_LOOSE, .gap = arena_printf(arena, "proves nothing (%s)", why)};
    }
    return measurement;
}

bool measurement_is_witness(const struct measurement *measurement)
{
    return measurement->result.outcome == CHECK_PASS && measurement->fitted.fit.grade == FIT_WHOLE;
}

const struct entry *measure_standing_failure(const struct memory *memory)
{
    const struct entry *last = NULL;

    ARRAY_EACH (entry, &memory->ledger) {
        if (!entry->withdrawn && text_equal(entry->channel, CHANNEL_CHECK) &&
            text_equal(entry->text_hash, memory->text_hash))
            last = entry;
    }
    return last && !entry_supports(last) ? last : NULL;
}

struct new_evidence measure_evidence(struct arena *arena, const struct check_result *result,
                                     const json_t *check, const struct roots *roots)
{
    json_t *more = json_new_object(arena);

    if (result->outcome == CHECK_PASS) {
        json_set_text(more, "fits", cited_check_hash(arena, check));
        json_object_set(more, "site", result->site);
    }
    return (struct new_evidence){.verified = VERIFIED_MEASURED,
                                 .evidence = result->pointer,
                                 .excerpt = result->observed,
                                 .reason =
                                     result->outcome == CHECK_PASS ? NULL : "its check failed",
                                 .witnessed = true,
                                 .root = result->root,
                                 .host = result->host,
                                 .channel = CHANNEL_CHECK,
                                 .roots = roots,
                                 .is_unwatched = !result->path || result->drifts,
                                 .more = more};
}

struct error *measure_find(struct memory **out, struct change *change,
                           const struct measurement *measurement)
{
    struct error *err = change_find(out, change, measurement->memory);
    const struct memory *memory = *out;

    if (err || !memory || memory->dead || !json_equal(memory->check, measurement->memory->check) ||
        error_failed(change_may_write(change, memory->path)))
        *out = NULL;
    return err;
}

/* One measurement on its way into the ledger. */
struct check_record {
    struct change *change;
    struct measurement *measurement;
    struct memory *memory;
    struct new_evidence evidence;
    json_t *more; /* of `evidence` */
};

static struct error *write_outcome(struct check_record *record, const char *verb)
{
    struct memory *memory = record->memory;

    record->measurement->recorded = true;
    change_detail(record->change, "%s %s:%zu: %s", verb, memory->path, memory->line, memory->text);
    if (record->measurement->result.outcome == CHECK_FAIL)
        return record_dispute(record->change, memory, &record->evidence);
    return record_support(record->change, memory, &record->evidence);
}

/* Records a failure unless the same one stands already. A value that drifts, such as an age,
 * differs each night without being a new failure. */
static struct error *record_failure(struct check_record *record)
{
    const struct check_result *result = &record->measurement->result;
    const struct entry *standing = measure_standing_failure(record->memory);
    const char *seen = standing ? json_get_text(standing->json, "excerpt") : NULL;

    if (standing && (result->drifts || !seen || text_equal(seen, result->observed)))
        return NULL;
    return write_outcome(record, "disputed");
}

/* Whether the ledger's measurement is all that this pass would say, apart from its date. */
static bool is_on_record(const struct check_record *record)
{
    const struct memory *memory = record->memory;
    const struct entry *measured = memory->measurement;
    const struct vault *vault = record->change->vault;

    if (!measured || memory->dispute || measure_is_reworded(memory) ||
        measured->witnessed != record->evidence.witnessed)
        return false;

    const json_t *bore_on = json_object_get(measured->json, "bears_on");

    if (!memory->claim && !json_equal(bore_on, json_object_get(record->more, "bears_on")))
        return false;
    /* A conflict sends its sides to be measured, and only an entry can answer that. */
    ARRAY_EACH (entry, &memory->ledger) {
        if (memory->rivals.count && text_equal(entry->type, ENTRY_LINK) &&
            entry->order > measured->order)
            return false;
    }
    if (!vault->git_folder)
        return measured->day == vault->today;
    /* A memory's own repository is read on other machines, and there it must not go stale. */
    return !vault->settings.commits || !memory->belief.half_life ||
           2 * (vault->today - measured->day) < memory->belief.half_life;
}

/* Notes the pass on this machine. With `renews`, the ledger's measurement counts as of today. */
static void note_pass(const struct check_record *record, bool renews)
{
    struct change *change = record->change;
    struct arena *arena = change->arena;
    const struct check_result *result = &record->measurement->result;
    const struct memory *memory = record->memory;
    json_t *sighted = json_new_object(arena);

    json_set_text(sighted, "check", cited_check_hash(arena, memory->check));
    if (measurement_is_witness(record->measurement)) {
        json_object_set(sighted, "fits", json_object_get(sighted, "check"));
        json_object_set(sighted, "site", result->site);
    }
    if (renews && memory->measurement) {
        json_set_text(sighted, "renews", memory->measurement->id);
        json_set_text(sighted, "date", clock_format_day(arena, change->vault->today));
        json_set_text(sighted, "evidence", result->pointer);
        if (!record->evidence.is_unwatched)
            json_object_set(sighted, "cited",
                            cited_file(arena, change->vault, record->evidence.roots, result->root,
                                       result->pointer));
    }
    if (!change->dry_run)
        cited_local_save(change->vault, memory, sighted);
    memory_reassess(record->memory, arena, change->vault);
}

static struct error *record_renewal(struct check_record *record)
{
    struct error *err = is_on_record(record) ? NULL : write_outcome(record, "renewed");

    if (!err)
        note_pass(record, true);
    return err;
}

/* Whether a pass that does not fit still counts as the word of the person who wrote the check. */
static bool is_writers_word(const struct check_record *record)
{
    const struct memory *memory = record->memory;
    const struct fit *fit = &record->measurement->fitted.fit;

    return memory_check_is_written(memory) && fit->grade >= FIT_UNPINNED && !fit->is_at_odds &&
           !memory->witnessed && (!memory->dispute || measure_standing_failure(memory)) &&
           !ledger_latest(&memory->ledger, ENTRY_DEMOTION, memory->text_hash);
}

static struct error *record_unfit_pass(struct check_record *record)
{
    struct change *change = record->change;
    struct memory *memory = record->memory;
    const struct fit *fit = &record->measurement->fitted.fit;
    const struct entry *measured = memory->measurement, *failure = measure_standing_failure(memory);
    const char *gap = arena_printf(change->arena, "its check %s", fit->gap);
    bool rests_on_check =
        measured &&
        (text_equal(measured->channel, CHANNEL_CHECK) ||
         (json_object_get(measured->json, "check") && !json_object_get(measured->json, "trial")));
    struct error *err = NULL;

    if (rests_on_check && (measured->witnessed || fit->grade == FIT_HEARSAY))
        err = record_demotion(change, memory, gap);
    record->evidence.witnessed = false;
    record->evidence.reason = gap;
    json_object_del(record->more, "fits");
    json_object_del(record->more, "site");
    if (!err && is_writers_word(record))
        return record_renewal(record);
    /* A check may take back its own failure, but hearsay may not answer what the code said. */
    if (!err && failure &&
        (fit->grade != FIT_HEARSAY || json_get_flag(failure->json, "hearsay", false))) {
        record->evidence.verified = VERIFIED_CLAIMED;
        err = write_outcome(record, "cleared");
    }
    if (!err)
        note_pass(record, false);
    return err;
}

struct error *record_measurement(struct change *change, struct measurement *measurement,
                                 const struct roots *roots)
{
    struct check_record record = {.change = change, .measurement = measurement};
    const struct memory_fit *fitted = &measurement->fitted;

    measurement->recorded = false;
    if (measurement->result.outcome == CHECK_UNKNOWN)
        return NULL;

    struct error *err = measure_find(&record.memory, change, measurement);

    if (err || !record.memory)
        return err;

    const struct memory *memory = record.memory;

    record.evidence = measure_evidence(change->arena, &measurement->result, memory->check, roots);
    record.evidence.more = record.more =
        json_own(change->arena, json_copy((json_t *)record.evidence.more));
    if (!memory->claim && fitted->fit.grade >= FIT_UNPINNED)
        json_object_set(record.more, "bears_on", strings_json(change->arena, &fitted->bears_on));
    if (measure_is_reworded(memory) && !memory_check_is_written(memory))
        record.evidence.check = memory->check;
    if (measurement->result.outcome == CHECK_PASS)
        return fitted->fit.grade == FIT_WHOLE ? record_renewal(&record)
                                              : record_unfit_pass(&record);
    if (fitted->fit.grade == FIT_HEARSAY && !fitted->has_fitted)
        json_set_flag(record.more, "hearsay", true);
    return record_failure(&record);
}

void measure_note_stuck(struct arena *arena, struct vault *vault, const struct roots *roots,
                        const struct measurements *done, bool all)
{
    struct stuck_checks before = job_health(arena, vault).stuck, now = {0};
    struct map earlier = {0}, run = {0};

    ARRAY_EACH (check, &before)
        map_put(&earlier, arena, check->ref, check);
    ARRAY_EACH (item, done) {
        const char *ref = memory_ref(arena, item->memory);
        const struct stuck_check *known = map_get(&earlier, ref);

        map_put(&run, arena, ref, item);
        if (item->result.outcome == CHECK_UNKNOWN && item->memory->check && !item->memory->dead &&
            !measure_is_kept_elsewhere(roots, item->memory) &&
            !measure_has_lapsed(item->memory, vault->today))
            ARRAY_PUSH(arena, &now,
                       (struct stuck_check){ref, item->result.observed,
                                            known ? known->since : vault->now});
    }
    ARRAY_EACH (check, &before)
        if (!all && !map_get(&run, check->ref))
            ARRAY_PUSH(arena, &now, *check);
    if (before.count || now.count)
        job_keep_stuck(vault, &now);
}

const char *measurement_gap(struct arena *arena, const struct measurement *measurement)
{
    if (measurement->result.outcome != CHECK_PASS || measurement_is_witness(measurement))
        return NULL;
    return arena_printf(arena, "it %s", measurement->fitted.fit.gap);
}

json_t *measurement_json(struct arena *arena, const struct measurement *measurement)
{
    json_t *json = json_new_object(arena);

    json_object_set(json, "memory", memory_json(arena, measurement->memory));
    json_set_text(json, "outcome", check_outcome_name(measurement->result.outcome));
    json_set_text(json, "observed", measurement->result.observed);
    json_set_text(json, "unpinned", measurement_gap(arena, measurement));
    return json;
}

bool measure_has_check(const struct memory *memory, const void *context)
{
    (void)context;
    return memory->check && !memory->dead && text_equal(memory_holder(memory), HOLDER_SELF);
}

/* Adds the memory, or for a whole note each of its claims that has a check. */
static void add_named(struct memories *memories, struct arena *arena, const struct memory *named)
{
    size_t before = memories->count;

    if (named->check)
        ARRAY_PUSH(arena, memories, named);
    ARRAY_EACH (memory, &named->loaded_note->claims)
        if (!named->claim && measure_has_check(memory, NULL))
            ARRAY_PUSH(arena, memories, memory);
    if (memories->count == before)
        ARRAY_PUSH(arena, memories, named);
}

static struct error *find_targets(struct memories *out, struct arena *arena, struct vault *vault,
                                  const struct strings *refs)
{
    struct note_cache note_cache = {.arena = arena, .vault = vault};
    struct memory *named;
    struct error *err = index_fresh(vault);

    *out = (struct memories){0};
    if (!err && !refs->count)
        return query_walk(out, arena, vault,
                          (struct walk){measure_has_check, .watched_only = true, .wholes = true});
    for (size_t i = 0; !err && i < refs->count; i++)
        if (!(err = find_ref(&named, &note_cache, refs->items[i])))
            add_named(out, arena, named);
    return err;
}

static struct error *record_all(struct change *change, void *context)
{
    struct check_request *request = context;
    size_t counts[CHECK_UNKNOWN + 1] = {0};

    ARRAY_EACH (item, &request->done) {
        struct error *err = record_measurement(change, item, request->roots);

        if (err)
            return err;
        counts[item->result.outcome] += item->recorded;
        change_report(change, item->memory);
    }
    if (!request->refs.count) {
        size_t demoted;
        struct error *err = record_examinations(&demoted, change, request->roots, false);

        if (err)
            return err;
    }
    change_describe(change, "Run checks: %zu renewed, %zu disputed", counts[CHECK_PASS],
                    counts[CHECK_FAIL]);
    return NULL;
}

struct error *change_check(struct receipt *out, struct arena *arena, struct vault *vault,
                           struct check_request *request, bool dry_run)
{
    struct prober *prober = prober_new(arena, vault, request->roots, vault->now);
    struct measurements *done = &request->done;
    struct memories targets;
    struct error *err;

    *done = (struct measurements){0};
    if ((err = find_targets(&targets, arena, vault, &request->refs)))
        return err;
    ARRAY_EACH (memory, &targets)
        ARRAY_PUSH(arena, done, measure_memory(arena, prober, request->roots, *memory));
    if ((err = change_run(out, arena, vault, "check", dry_run, record_all, request)))
        return err;
    if (!dry_run)
        measure_note_stuck(arena, vault, request->roots, done, !request->refs.count);
    ARRAY_EACH (item, done)
        item->memory = receipt_latest(out, item->memory);
    return NULL;
}
