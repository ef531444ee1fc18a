#include "change/check.h"

#include "base/clock.h"
#include "index/index.h"
#include "memory/cited.h"
#include "memory/list.h"
#include "vault/job.h"

/* The last time that doxa itself found the words true. */
static const json_t *last_witness(const struct memory *memory)
{
    const json_t *last = NULL;

    ARRAY_EACH (entry, &memory->ledger)
        if (entry->witnessed && !entry->withdrawn && entry_supports(entry) &&
            text_equal(entry->text_hash, memory->text_hash))
            last = entry->json;
    return last;
}

const char *measure_root(const struct memory *memory)
{
    return text_or(memory->root, json_get_text(last_witness(memory), "root"));
}

static bool is_scoped_elsewhere(const struct roots *roots, const struct memory *memory)
{
    return !roots_on_host(roots, json_get_text(memory->scope, "host"));
}

static const char *root_of_check(const struct memory *memory)
{
    const char *named = json_get_text(memory->check, "root");

    return text_or(named && *named ? named : NULL, measure_root(memory));
}

static bool was_measured_elsewhere(const struct roots *roots, const struct memory *memory)
{
    const json_t *witness = last_witness(memory);
    const char *name = root_of_check(memory);
    const struct root *root = name ? roots_find(roots, name) : NULL;

    return !roots_on_host(roots, json_get_text(witness, "host")) &&
           !(root && root->same_everywhere && json_get_text(witness, "root"));
}

const char *measure_elsewhere(struct arena *arena, const struct roots *roots,
                              const struct memory *memory)
{
    const char *name = root_of_check(memory);

    if (is_scoped_elsewhere(roots, memory))
        return arena_printf(arena, "it belongs to the host %s",
                            json_get_text(memory->scope, "host"));
    if (was_measured_elsewhere(roots, memory))
        return arena_printf(arena, "it was measured on the host %s",
                            json_get_text(last_witness(memory), "host"));
    /* These two look at no root. */
    if (name && !roots_find(roots, name) && !json_get_text(memory->check, "vault") &&
        !json_get_text(memory->check, "url"))
        return arena_printf(arena, "there is no root '%s' here", name);
    return NULL;
}

static bool has_lapsed(const struct memory *memory, int64_t today)
{
    int64_t until = clock_parse_day(json_get_text(memory->stamp, "valid_until"));

    return until != NO_DAY && until < today;
}

struct measurement measure_memory(struct arena *arena, struct prober *prober,
                                  const struct roots *roots, const struct memory *memory)
{
    struct measurement measurement = {.memory = memory, .result.outcome = CHECK_UNKNOWN};
    const char **why = &measurement.result.observed;

    if (memory->dead)
        *why = "it is a tombstone";
    else if (!memory->check)
        *why = "it has no check";
    else if (memory->text_changed)
        *why = "its words have changed since the check was written";
    else if (has_lapsed(memory, clock_day(prober_now(prober))))
        *why = "it no longer applies, so today's world cannot test it";
    else
        *why = measure_elsewhere(arena, roots, memory);
    if (!*why) {
        prober_prefer_root(prober, measure_root(memory));
        check_run(&measurement.result, arena, prober, memory->check);
    }
    return measurement;
}

const struct entry *measure_standing_failure(const struct memory *memory)
{
    const struct entry *last = NULL;

    ARRAY_EACH (entry, &memory->ledger)
        if (!entry->withdrawn && text_equal(entry->channel, CHANNEL_CHECK) &&
            text_equal(entry->text_hash, memory->text_hash))
            last = entry;
    return last && !entry_supports(last) ? last : NULL;
}

static bool is_news(struct change *change, const struct memory *memory,
                    const struct check_result *result, const struct roots *roots)
{
    const struct entry *failure = measure_standing_failure(memory);

    if (result->outcome == CHECK_FAIL)
        return !failure || !text_equal(json_get_text(failure->json, "excerpt"), result->observed);
    return failure || !memory->witnessed || memory->stated_day < change->vault->today ||
           cited_file_changed(change->arena, change->vault, roots, memory);
}

struct new_evidence measure_evidence(const struct check_result *result, const struct roots *roots)
{
    return (struct new_evidence){.verified = VERIFIED_MEASURED,
                                 .evidence = result->pointer,
                                 .excerpt = result->observed,
                                 .reason =
                                     result->outcome == CHECK_PASS ? NULL : "its check failed",
                                 .witnessed = true,
                                 .root = result->root,
                                 .host = result->host,
                                 .channel = CHANNEL_CHECK,
                                 .roots = result->path ? roots : NULL};
}

struct error *measure_find(struct memory **out, struct change *change,
                           const struct measurement *measurement)
{
    struct error *err = change_find(out, change, measurement->memory);
    const struct memory *memory = *out;

    if (err || !memory || memory->dead || memory->text_changed ||
        !json_equal(memory->check, measurement->memory->check) ||
        error_failed(change_may_write(change, memory->path)))
        *out = NULL;
    return err;
}

struct error *record_measurement(struct change *change, struct measurement *measurement,
                                 const struct roots *roots)
{
    const struct check_result *result = &measurement->result;
    struct new_evidence new_evidence = measure_evidence(result, roots);
    bool passed = result->outcome == CHECK_PASS;
    struct memory *memory;
    struct error *err;

    measurement->recorded = false;
    if (result->outcome == CHECK_UNKNOWN)
        return NULL;
    if ((err = measure_find(&memory, change, measurement)) || !memory ||
        !is_news(change, memory, result, roots))
        return err;
    measurement->recorded = true;
    change_detail(change, "%s %s:%zu: %s", passed ? "renewed" : "disputed", memory->path,
                  memory->line, memory->text);
    return passed ? record_support(change, memory, &new_evidence)
                  : record_dispute(change, memory, &new_evidence);
}

/* The host that measured a claim may have been renamed or retired, which shows once it is stale. */
static bool is_kept_elsewhere(const struct roots *roots, const struct memory *memory)
{
    return is_scoped_elsewhere(roots, memory) ||
           (was_measured_elsewhere(roots, memory) && memory->counts_as == VERIFIED_MEASURED);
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
            !is_kept_elsewhere(roots, item->memory) && !has_lapsed(item->memory, vault->today))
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

json_t *measurement_json(struct arena *arena, const struct measurement *measurement)
{
    json_t *json = json_new_object(arena);

    json_object_set(json, "memory", memory_json(arena, measurement->memory));
    json_set_text(json, "outcome", check_outcome_name(measurement->result.outcome));
    json_set_text(json, "observed", measurement->result.observed);
    return json;
}

static bool has_live_check(const struct memory *memory, const void *context)
{
    (void)context;
    return memory->check && !memory->dead && text_equal(memory->holder, HOLDER_SELF);
}

/* A note stands for each check in it. */
static void add_named(struct memories *memories, struct arena *arena, const struct memory *named)
{
    size_t before = memories->count;

    if (named->check)
        ARRAY_PUSH(arena, memories, named);
    ARRAY_EACH (memory, &named->loaded_note->claims)
        if (!named->claim && has_live_check(memory, NULL))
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
                          (struct walk){has_live_check, .watched_only = true, .wholes = true});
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
    for (size_t i = 0; i < done->count; i++)
        done->items[i].memory = out->memories.items[i];
    return NULL;
}
