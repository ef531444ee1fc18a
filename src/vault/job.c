#include "vault/job.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/state_file.h"

#include <string.h>

#define STUCK_FILE "unknown-checks.json"
#define BRANCH_PREFIX "ref: refs/heads/"

static const struct {
    const char *name;
    int64_t overdue_after_days; /* its period, and a day's grace */
} kinds[] = {[JOB_DECAY] = {"decay", 2}, [JOB_FALSIFY] = {"falsify", 8}, [JOB_SYNC] = {"sync", 1}};

const char *job_name(enum job_name job)
{
    return kinds[job].name;
}

static const char *file_of(struct arena *arena, enum job_name job, const char *extension)
{
    return arena_printf(arena, "job-%s.%s", job_name(job), extension);
}

static json_t *load(struct arena *arena, const struct vault *vault, const char *name)
{
    json_t *state = state_file_read(arena, vault_state_path(arena, vault, name), 16 * MIB);

    return state ? state : json_new_object(arena);
}

/* A record that cannot be written shows as a job that is overdue. */
static void save(struct vault *vault, const char *name, const json_t *state)
{
    const char *path = vault_state_path(vault->arena, vault, name);

    if (path)
        vault_warn_of(vault, file_replace(path, span_of(json_format(vault->arena, state)), false));
}

static int64_t moment_of(const json_t *state, const char *key)
{
    const char *text = json_get_text(state, key);
    int64_t moment;

    return !text || error_failed(clock_parse(&moment, text)) ? NEVER : moment;
}

static json_t *moment_json(struct arena *arena, int64_t moment)
{
    return json_text(moment == NEVER ? NULL : clock_format(arena, moment));
}

static struct job read_job(struct arena *arena, const struct vault *vault, enum job_name name)
{
    const json_t *state = load(arena, vault, file_of(arena, name, "json"));
    struct job job = {.name = job_name(name),
                      .scheduled_at = moment_of(state, "scheduled"),
                      .succeeded_at = moment_of(state, "succeeded"),
                      .problem = json_get_text(state, "problem")};
    int64_t expected = moment_of(state, "expected");

    job.overdue = expected != NEVER &&
                  vault->now - expected > kinds[name].overdue_after_days * SECONDS_PER_DAY;
    job.unused =
        name == JOB_SYNC && job.scheduled_at == NEVER && job.succeeded_at == NEVER && !job.problem;
    return job;
}

struct job_health job_health(struct arena *arena, const struct vault *vault)
{
    struct job_health health = {0};
    json_t *stuck = load(arena, vault, STUCK_FILE), *item;
    const char *ref;

    for (enum job_name job = 0; job < JOB_COUNT; job++)
        health.jobs[job] = read_job(arena, vault, job);
    json_object_foreach (stuck, ref, item)
        if (moment_of(item, "since") != NEVER)
            ARRAY_PUSH(arena, &health.stuck,
                       (struct stuck_check){ref, text_or(json_get_text(item, "why"), ""),
                                            moment_of(item, "since")});
    return health;
}

json_t *job_health_json(struct arena *arena, const struct job_health *health)
{
    json_t *jobs = json_array(), *stuck = json_array();

    for (const struct job *job = health->jobs; job < health->jobs + JOB_COUNT; job++)
        if (!job->unused)
            json_array_append_new(jobs,
                                  json_pack("{sssbsososb}", "name", job->name, "scheduled",
                                            job->scheduled_at != NEVER, "last_success",
                                            moment_json(arena, job->succeeded_at), "problem",
                                            json_text(job->problem), "overdue", job->overdue));
    ARRAY_EACH (check, &health->stuck)
        json_array_append_new(stuck, json_pack("{sososo}", "ref", json_text(check->ref), "since",
                                               moment_json(arena, check->since), "why",
                                               json_text(check->why)));
    return json_own(arena, json_pack("{soso}", "jobs", jobs, "unknown_checks", stuck));
}

char *job_describe(struct arena *arena, const struct vault *vault, const struct job *job)
{
    struct buffer text = buffer_new(arena);

    if (job->overdue)
        buffer_add_text(&text, "overdue: ");
    if (job->succeeded_at == NEVER) {
        buffer_add_text(&text, job->problem ? "has never succeeded" : "has never run");
    } else {
        int64_t days = vault->today - clock_day(job->succeeded_at);

        buffer_printf(&text, "last succeeded %s",
                      clock_format_day(arena, clock_day(job->succeeded_at)));
        if (days > 0)
            buffer_printf(&text, ", %s ago", text_count(arena, (size_t)days, "day"));
    }
    if (job->problem)
        buffer_printf(&text, " (%s)", text_shorten(arena, job->problem, 200));
    return text.data;
}

/* `expected` is when the job was last known to be well. A falsifier that someone runs by hand is
 * not expected again; the daily job has no other use. */
static void record_run(struct vault *vault, enum job_name job, const char *problem)
{
    const char *name = file_of(vault->arena, job, "json");
    const char *now = clock_format(vault->arena, vault->now);
    json_t *state = load(vault->arena, vault, name);
    bool watched = json_get_text(state, "expected") != NULL;

    json_set_text(state, "problem", problem);
    if (!problem)
        json_set_text(state, "succeeded", now);
    if (watched ? !problem : job == JOB_DECAY)
        json_set_text(state, "expected", now);
    save(vault, name, state);
}

static bool is_on_branch(struct arena *arena, const struct vault *vault)
{
    struct span head;

    return !error_failed(
               file_read(&head, arena, path_join(arena, vault->git_folder, "HEAD"), MIB)) &&
           span_equal(span_trim(head),
                      span_of(arena_printf(arena, BRANCH_PREFIX "%s", vault->settings.branch)));
}

struct error *job_begin(const char **skipped, struct arena *arena, struct vault *vault,
                        enum job_name job)
{
    const char *lock = vault_state_path(arena, vault, file_of(arena, job, "lock"));
    bool taken;
    struct error *err;

    *skipped = NULL;
    if (!lock)
        return NULL;
    if ((err = folder_make(path_parent(arena, lock))) ||
        (err = file_try_lock(&taken, arena, lock, 0)))
        return err;
    if (!taken) {
        *skipped = arena_printf(arena, "another %s is running", job_name(job));
    } else if (vault->settings.branch && !is_on_branch(arena, vault)) {
        *skipped = arena_printf(arena, "the vault's branch, %s, is not checked out",
                                vault->settings.branch);
        record_run(vault, job, *skipped);
        vault_warn(vault, "%s did not run: %s; on this one, use %s", job_name(job), *skipped,
                   job == JOB_FALSIFY ? "'doxa falsify NOTE'" : "'doxa check' and 'doxa audit'");
    }
    return NULL;
}

void job_end(struct vault *vault, enum job_name job, const struct error *failure)
{
    record_run(vault, job, failure ? failure->message : NULL);
}

void job_schedule(struct vault *vault, enum job_name job, bool scheduled)
{
    const char *name = file_of(vault->arena, job, "json");
    const char *now = scheduled ? clock_format(vault->arena, vault->now) : NULL;
    json_t *state = load(vault->arena, vault, name);

    /* Installing a dead schedule again does not revive it. */
    if (!scheduled || !json_get_text(state, "scheduled"))
        json_set_text(state, "expected", now);
    json_set_text(state, "scheduled", now);
    save(vault, name, state);
}

void job_drop_old_warnings(struct vault *vault, enum job_name job)
{
    const char *name = file_of(vault->arena, job, "told.json");
    const json_t *told = load(vault->arena, vault, name);
    json_t *standing = json_new_object(vault->arena);
    size_t kept = 0;

    ARRAY_EACH (warning, &vault->warnings) {
        const char *hash = hash_hex(vault->arena, span_of(*warning), HASH_DIGITS);

        json_set_flag(standing, hash, true);
        if (!json_object_get(told, hash))
            vault->warnings.items[kept++] = *warning;
    }
    vault->warnings.count = kept;
    if (!json_equal(told, standing))
        save(vault, name, standing);
}

void job_keep_stuck(struct vault *vault, const struct stuck_checks *stuck)
{
    json_t *state = json_new_object(vault->arena);

    ARRAY_EACH (check, stuck)
        json_object_set_new(state, text_valid(vault->arena, span_of(check->ref)),
                            json_pack("{soso}", "since", moment_json(vault->arena, check->since),
                                      "why", json_text(check->why)));
    save(vault, STUCK_FILE, state);
}
