#include "upkeep/decay.h"

#include "base/clock.h"
#include "base/process.h"
#include "history/ages.h"
#include "history/git_command.h"
#include "index/embeddings.h"
#include "index/index.h"
#include "memory/list.h"
#include "query/due.h"
#include "upkeep/hand_edits.h"
#include "upkeep/indexing.h"
#include "vault/job.h"

enum { PACK_TIME_LIMIT_MS = 30 * 60 * 1000 };

struct decay {
    struct arena *arena;
    struct vault *vault;
    const struct roots *roots;
    struct decay_result *result;
    struct map stuck; /* by ref, as the last run left them */
    struct audit_actions planned;
    struct memories to_mark;
    size_t first_report; /* hand edits report their tombstones ahead of ours */
};

static bool is_due(const struct decay *decay, const struct memory *memory)
{
    return !memory->witnessed || due_reason(decay->arena, decay->vault, decay->roots, memory);
}

static struct map stuck_by_ref(struct arena *arena, const struct vault *vault)
{
    struct stuck_checks stuck = job_health(arena, vault).stuck;
    struct map by_ref = {0};

    ARRAY_EACH (check, &stuck)
        map_put(&by_ref, arena, check->ref, check);
    return by_ref;
}

/* Beside those that are due: one that was stuck or whose root is gone, so that `status` is right
 * about it, and one of a file's age, or a backup that stopped would go unnoticed for a half-life.
 */
static bool has_check_to_run(const struct memory *memory, const void *context)
{
    const struct decay *decay = context;

    return memory->check && !memory->dead && !memory->not_a_claim &&
           text_equal(memory->holder, HOLDER_SELF) &&
           (is_due(decay, memory) || map_get(&decay->stuck, memory_ref(decay->arena, memory)) ||
            json_object_get(memory->check, "newer_than") ||
            measure_elsewhere(decay->arena, decay->roots, memory));
}

/* A pass is kept only if its claim is due, or every night would make a commit. */
static struct error *run_checks(struct decay *decay)
{
    struct prober *prober = prober_new(decay->arena, decay->vault, decay->roots, decay->vault->now);
    struct memories checked;

    decay->stuck = stuck_by_ref(decay->arena, decay->vault);

    struct error *err =
        query_walk(&checked, decay->arena, decay->vault,
                   (struct walk){has_check_to_run, decay, .watched_only = true, .wholes = true});

    ARRAY_EACH (memory, &checked) {
        struct measurement done = measure_memory(decay->arena, prober, decay->roots, *memory);

        if (done.result.outcome != CHECK_PASS || is_due(decay, *memory))
            ARRAY_PUSH(decay->arena, &decay->result->checks, done);
    }
    return err;
}

/* A check that used to work and now cannot look is told once. After that, `status` lists it. */
static void note_stuck(const struct decay *decay)
{
    struct arena *arena = decay->arena;

    measure_note_stuck(arena, decay->vault, decay->roots, &decay->result->checks, true);

    struct map now = stuck_by_ref(arena, decay->vault);

    ARRAY_EACH (item, &decay->result->checks) {
        const struct memory *memory = item->memory;
        const char *ref = memory_ref(arena, memory);

        if (map_get(&now, ref) && !map_get(&decay->stuck, ref) && memory->witnessed &&
            memory->counts_as == VERIFIED_MEASURED)
            vault_warn(decay->vault, "%s:%zu: its check no longer runs: %s", memory->path,
                       memory->line, item->result.observed);
    }
}

static void want_mark(json_t *changes, struct arena *arena, const struct memory *memory,
                      const char *key, int64_t day)
{
    if ((day != NO_DAY) != (json_object_get(memory->own_stamp, key) != NULL))
        json_set_text(changes, key, clock_format_day(arena, day));
}

/* The marks are for those who read the raw file, so a stamp that is not in one gets none. */
static json_t *wanted_marks(struct arena *arena, const struct memory *memory)
{
    json_t *changes = json_new_object(arena);

    if (memory->own_stamp && memory->stamp_place != STAMP_IN_LEDGER && !memory->dead) {
        want_mark(changes, arena, memory, "stale_since",
                  !memory->stamped_by && memory->stated != memory->counts_as ? memory->stale_day
                                                                             : NO_DAY);
        want_mark(changes, arena, memory, "disputed_since", memory->disputed_day);
    }
    return changes;
}

static bool has_orphaned_failure(const struct memory *memory)
{
    return !memory->dead && !memory->check && measure_standing_failure(memory);
}

static bool needs_marking(const struct memory *memory, const void *context)
{
    struct arena *scratch = arena_new();
    bool needs = json_object_size(wanted_marks(scratch, memory)) || has_orphaned_failure(memory);

    (void)context;
    arena_free(scratch);
    return needs;
}

/* Only its check can answer a check's failure, so the failure goes when the check is taken out. */
static struct error *drop_orphaned_failures(struct change *change, struct memory *memory)
{
    struct strings entries = {0};

    if (!has_orphaned_failure(memory))
        return NULL;
    ARRAY_EACH (entry, &memory->ledger)
        if (!entry->withdrawn && text_equal(entry->channel, CHANNEL_CHECK) &&
            !entry_supports(entry))
            ARRAY_PUSH(change->arena, &entries, entry->id);
    change_detail(change, "lifted the dispute of %s:%zu, whose check is gone", memory->path,
                  memory->line);
    return record_withdrawal(change, memory, &entries, "the check was removed");
}

static struct error *mark(struct change *change, struct decay *decay, const struct memory *seen)
{
    struct memory *memory;
    struct error *err = change_find(&memory, change, seen);

    if (err || !memory || error_failed(change_may_write(change, memory->path)) ||
        (err = drop_orphaned_failures(change, memory)))
        return err;

    json_t *marks = wanted_marks(change->arena, memory);

    if (json_get_text(marks, "stale_since")) {
        ARRAY_PUSH(change->arena, &decay->result->gone_stale, memory);
        change_detail(change, "stale %s:%zu: %s", memory->path, memory->line, memory->text);
        change_report(change, memory);
    }
    return json_object_size(marks) ? record_stamp_keys(change, memory, marks) : NULL;
}

/* A check covers what its writer thought of. Left alone, it answers no one else's objection. */
static bool would_overrule(const struct measurement *measurement)
{
    return measurement->result.outcome == CHECK_PASS && measurement->memory->dispute &&
           !measure_standing_failure(measurement->memory);
}

static void describe(struct change *change, const struct decay_result *result)
{
    size_t renewed = 0, disputed = 0;

    ARRAY_EACH (item, &result->checks)
        *(item->result.outcome == CHECK_PASS ? &renewed : &disputed) += item->recorded;
    ARRAY_EACH (action, &result->audited)
        disputed += action->dead != NULL;
    change->hand_subject = "Record hand edits";
    if (renewed || disputed || result->gone_stale.count)
        change_describe(change, "Decay: %zu renewed, %zu disputed, %zu stale", renewed, disputed,
                        result->gone_stale.count);
    else
        change_describe(change, "Decay: bring stamps up to date");
}

static struct error *record_day(struct change *change, void *context)
{
    struct decay *decay = context;
    struct decay_result *result = decay->result;
    struct error *err = record_hand_edits(&result->edited, change);
    bool done;

    decay->first_report = change->reported.count;
    result->audited.count = result->gone_stale.count = 0;
    for (size_t i = 0; !err && i < result->checks.count; i++) {
        if (!would_overrule(&result->checks.items[i]))
            err = record_measurement(change, &result->checks.items[i], decay->roots);
        change_report(change, result->checks.items[i].memory);
    }
    for (size_t i = 0; !err && i < decay->planned.count; i++) {
        if (!(err = record_audit(&done, change, &decay->planned.items[i])) && done) {
            ARRAY_PUSH(change->arena, &result->audited, decay->planned.items[i]);
            change_report(change, decay->planned.items[i].memory);
        }
    }
    for (size_t i = 0; !err && i < decay->to_mark.count; i++)
        err = mark(change, decay, decay->to_mark.items[i]);
    describe(change, result);
    return err;
}

static void take_reported(struct decay *decay, const struct receipt *receipt)
{
    size_t next = decay->first_report;

    ARRAY_EACH (item, &decay->result->checks)
        item->memory = receipt->memories.items[next++];
    ARRAY_EACH (action, &decay->result->audited)
        action->memory = receipt->memories.items[next++];
    ARRAY_EACH (memory, &decay->result->gone_stale)
        *memory = receipt->memories.items[next++];
}

/* libgit2 never packs, and each of its commits leaves a loose copy of every folder's listing. */
static void pack_if_needed(struct arena *arena, struct vault *vault)
{
    struct process_request request = {
        .arguments =
            process_arguments(arena, "git", "-c", "gc.auto=1000", "-c", "gc.autoDetach=false",
                              "maintenance", "run", "--auto", "--quiet", "--task=gc", NULL),
        .timeout_ms = PACK_TIME_LIMIT_MS};
    struct process_result result;
    git_repository *repository;

    if (vault->settings.commits &&
        !error_failed(repository_open(&repository, arena, vault->folder)) &&
        !error_failed(gitcli_try(&result, arena, repository, request)) && result.status)
        vault_warn(vault, "cannot pack the repository: %s", process_failure(arena, &result));
}

static struct error *tidy_up(struct arena *arena, struct vault *vault)
{
    struct error *err;

    if ((err = index_fresh(vault)) || (err = history_date_claims(vault)))
        return err;
    /* Search works without vectors, and catches up by itself. */
    if ((err = embeddings_update(vault)))
        vault_warn(vault, "new claims were not encoded: %s", error_take(arena, err));
    if ((err = indexing_write_report(&(struct indexing_result){0}, arena, vault)))
        vault_warn(vault, "%s", error_take(arena, err));
    pack_if_needed(arena, vault);
    return NULL;
}

static struct error *run_day(struct receipt *out, struct decay *decay, bool dry_run)
{
    struct arena *arena = decay->arena;
    struct vault *vault = decay->vault;
    struct audit_report report;
    struct error *err;

    if ((err = index_fresh(vault)) || (err = history_date_claims(vault)) ||
        (err = run_checks(decay)) || (err = audit_vault(&report, arena, vault, decay->roots)) ||
        (err = audit_plan(&decay->planned, arena, vault, decay->roots, &report)) ||
        (err = query_walk(&decay->to_mark, arena, vault,
                          (struct walk){needs_marking, .watched_only = true, .wholes = true})) ||
        (err = change_run(out, arena, vault, "decay", dry_run, record_day, decay)))
        return err;
    take_reported(decay, out);
    if (dry_run)
        return NULL;
    note_stuck(decay);
    return tidy_up(arena, vault);
}

struct error *change_decay(struct receipt *out, struct decay_result *result, struct arena *arena,
                           struct vault *vault, const struct roots *roots, bool dry_run)
{
    struct decay decay = {.arena = arena, .vault = vault, .roots = roots, .result = result};
    struct error *err;

    *out = (struct receipt){0};
    *result = (struct decay_result){0};
    if (dry_run)
        return run_day(out, &decay, true);
    if ((err = job_begin(&result->skipped, arena, vault, JOB_DECAY)) || result->skipped)
        return err;
    err = run_day(out, &decay, false);
    job_end(vault, JOB_DECAY, err);
    return err;
}
