#include "upkeep/decay.h"

#include "base/clock.h"
#include "base/process.h"
#include "change/examine.h"
#include "change/new_conflicts.h"
#include "history/ages.h"
#include "history/git_command.h"
#include "index/embeddings.h"
#include "index/index.h"
#include "memory/list.h"
#include "upkeep/hand_edits.h"
#include "upkeep/indexing.h"
#include "vault/job.h"

enum {
    PACK_TIME_LIMIT_MS = 30 * 60 * 1000,
    SHOWN_LENGTH = 100,
    TWO_NIGHTS_LATER = 45 * 3600, /* less than 48 hours, since a job may start early */
};

struct decay {
    struct arena *arena;
    struct vault *vault;
    const struct roots *roots;
    struct decay_result *result;
    struct memories to_mark;
    size_t demoted;
};

static bool has_check_to_run(const struct memory *memory, const void *context)
{
    return measure_has_check(memory, context) && !memory->not_a_claim;
}

static struct error *run_checks(struct decay *decay)
{
    struct prober *prober = prober_new(decay->arena, decay->vault, decay->roots, decay->vault->now);
    struct memories checked;
    struct error *err =
        query_walk(&checked, decay->arena, decay->vault,
                   (struct walk){has_check_to_run, .watched_only = true, .wholes = true});

    ARRAY_EACH (memory, &checked)
        ARRAY_PUSH(decay->arena, &decay->result->checks,
                   measure_memory(decay->arena, prober, decay->roots, *memory));
    return err;
}

/* Warns of each check that has been `unknown` for three nights, and of each failure that could not
 * be recorded. These stand for as long as their cause does, and job_drop_old_warnings keeps them
 * from being mailed again. */
static void warn_of_checks(const struct decay *decay)
{
    struct arena *arena = decay->arena;
    struct vault *vault = decay->vault;
    struct map since = {0};

    measure_note_stuck(arena, vault, decay->roots, &decay->result->checks, true);

    struct stuck_checks stuck = job_health(arena, vault).stuck;

    ARRAY_EACH (check, &stuck)
        map_put(&since, arena, check->ref, &check->since);
    ARRAY_EACH (item, &decay->result->checks) {
        const struct memory *memory = item->memory;
        const int64_t *first = map_get(&since, memory_ref(arena, memory));
        const char *claim = text_one_line(arena, memory->text, SHOWN_LENGTH);

        if (first && vault->now - *first >= TWO_NIGHTS_LATER)
            vault_warn(vault, "%s: the check of \"%s\" has not been able to look since %s: %s",
                       memory->path, claim, clock_format_day(arena, clock_day(*first)),
                       item->result.observed);
        if (item->result.outcome == CHECK_FAIL && !item->recorded &&
            !measure_standing_failure(memory))
            vault_warn(vault, "%s: the check of \"%s\" fails, and the note may not be written",
                       memory->path, claim);
    }
}

static void want_mark(json_t *changes, struct arena *arena, const struct memory *memory,
                      const char *key, int64_t day)
{
    if ((day != NO_DAY) != (json_object_get(memory->own_stamp, key) != NULL))
        json_set_text(changes, key, clock_format_day(arena, day));
}

/* The marks are for those who read the raw file, so a stamp that is not in one gets none. Among
 * other people's code, the mere passing of time adds no mark: it would litter each clone's tree. */
static json_t *wanted_marks(struct arena *arena, const struct vault *vault,
                            const struct memory *memory)
{
    json_t *changes = json_new_object(arena);
    bool is_stale = !memory->stamped_by && memory_is_stale(memory, vault->today);

    if (!memory->own_stamp || memory->stamp_place == STAMP_IN_LEDGER || memory->dead)
        return changes;
    if (!is_stale || vault->settings.commits)
        want_mark(changes, arena, memory, STAMP_STALE_SINCE,
                  is_stale ? memory_stale_day(memory) : NO_DAY);
    want_mark(changes, arena, memory, STAMP_DISPUTED_SINCE, memory_disputed_day(memory));
    return changes;
}

static bool has_orphaned_failure(const struct memory *memory)
{
    return !memory->dead && !memory->check && measure_standing_failure(memory);
}

static bool needs_marking(const struct memory *memory, const void *context)
{
    struct arena *scratch = arena_new();
    bool needs =
        json_object_size(wanted_marks(scratch, context, memory)) || has_orphaned_failure(memory);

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

    json_t *marks = wanted_marks(change->arena, change->vault, memory);

    if (json_get_text(marks, STAMP_STALE_SINCE)) {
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

static void describe(struct change *change, const struct decay *decay)
{
    const struct decay_result *result = decay->result;
    size_t renewed = 0, disputed = 0;

    ARRAY_EACH (item, &result->checks) {
        renewed += item->recorded && item->result.outcome == CHECK_PASS;
        disputed += item->recorded && item->result.outcome == CHECK_FAIL;
    }
    change->hand_subject = "Record hand edits";
    if (renewed || disputed || result->gone_stale.count)
        change_describe(change, "Decay: %zu renewed, %zu disputed, %zu stale", renewed, disputed,
                        result->gone_stale.count);
    else if (result->conflicts.count)
        change_describe(change, "Decay: %s",
                        text_count(change->arena, result->conflicts.count, "new conflict"));
    else if (decay->demoted)
        change_describe(change, "Decay: demote %s",
                        text_count(change->arena, decay->demoted, "measurement"));
    else
        change_describe(change, "Decay: bring stamps up to date");
}

static struct error *record_day(struct change *change, void *context)
{
    struct decay *decay = context;
    struct decay_result *result = decay->result;
    struct error *err = record_hand_edits(&result->edited, change);

    if (!err)
        err = new_conflicts_record(change, &result->conflicts);
    result->gone_stale.count = 0;
    for (size_t i = 0; !err && i < result->checks.count; i++) {
        if (!would_overrule(&result->checks.items[i]))
            err = record_measurement(change, &result->checks.items[i], decay->roots);
        change_report(change, result->checks.items[i].memory);
    }
    if (!err)
        err = record_examinations(&decay->demoted, change, decay->roots, false);
    for (size_t i = 0; !err && i < decay->to_mark.count; i++)
        err = mark(change, decay, decay->to_mark.items[i]);
    describe(change, decay);
    return err;
}

static void take_reported(struct decay *decay, const struct receipt *receipt)
{
    ARRAY_EACH (item, &decay->result->checks)
        item->memory = receipt_latest(receipt, item->memory);
    ARRAY_EACH (memory, &decay->result->gone_stale)
        *memory = receipt_latest(receipt, *memory);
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
    vault_warn_of(vault, indexing_write_report(&(struct indexing_result){0}, arena, vault));
    pack_if_needed(arena, vault);
    return NULL;
}

static struct error *run_day(struct receipt *out, struct decay *decay, bool dry_run)
{
    struct arena *arena = decay->arena;
    struct vault *vault = decay->vault;
    const struct audit_orders audit = {decay->roots, "decay", .corrects = true, .dry_run = dry_run};
    struct error *err;

    if ((err = index_fresh(vault)) || (err = history_date_claims(vault)) ||
        (err = run_checks(decay)) ||
        (err = new_conflicts_find(&decay->result->conflicts, arena, vault)) ||
        (err = query_walk(
             &decay->to_mark, arena, vault,
             (struct walk){needs_marking, vault, .watched_only = true, .wholes = true})) ||
        (err = change_run(out, arena, vault, "decay", dry_run, record_day, decay)))
        return err;
    take_reported(decay, out);
    err = change_audit(&decay->result->audited, arena, vault, &audit);
    if (err || dry_run)
        return err;
    warn_of_checks(decay);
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
