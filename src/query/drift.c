#include "query/drift.h"

#include "anchor/saved.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/process.h"
#include "check/again.h"
#include "index/lookup.h"
#include "query/due.h"
#include "vault/project.h"

#include <inttypes.h>
#include <math.h>

#define SAVED_NAME "drift"

enum {
    MOST_PAST_MOMENTS = 12, /* at which a root is read; each claim takes the nearest */
    CHANGES_THAT_SAY_ALL = 30,
};

struct drift_job {
    const struct memory *memory;
    const struct root *root;
    int64_t seen_at; /* when it was written, or last looked into */
    const char *key; /* in the cache */
    struct drift *drift;
    moment seen; /* the commit of that time */
};

struct drift_jobs {
    ARRAY_OF(struct drift_job);
};

/* `ages` has a struct map from index_ages for each note that has been asked about. */
static int64_t seen_at(struct map *ages, struct arena *arena, struct vault *vault,
                       const struct memory *memory)
{
    const struct entry *trial = ledger_latest(&memory->ledger, ENTRY_TRIAL, memory->text_hash);
    struct map *of_note = map_get(ages, memory->path);

    if (!of_note) {
        of_note = map_ensure(ages, arena, memory->path, sizeof *of_note);
        *of_note = index_ages(arena, vault->index, memory->path);
    }

    const int64_t *written = map_get(of_note, memory->text_hash);
    int64_t at = written ? *written : vault->now;

    if (trial && trial->at > at)
        at = trial->at;
    if (memory->stated == VERIFIED_MEASURED && memory->stated_day * SECONDS_PER_DAY > at)
        at = memory->stated_day * SECONDS_PER_DAY;
    return at;
}

static struct drift_jobs list_jobs(struct drift *drifts, struct arena *arena, struct vault *vault,
                                   const struct roots *roots, const struct memories *memories)
{
    struct drift_jobs jobs = {0};
    struct map ages = {0};

    for (size_t i = 0; i < memories->count; i++) {
        const struct memory *memory = memories->items[i];
        struct drift_job job = {memory, roots_find(roots, measure_root(memory)),
                                .drift = &drifts[i]};

        if (!memory->claim || !job.root)
            continue;
        job.seen_at = seen_at(&ages, arena, vault, memory);
        if (clock_day(job.seen_at) >= vault->today)
            continue;

        const char *identity =
            arena_printf(arena, "%s\n%s\n%s\n%s\n%" PRId64, job.root->folder, memory->path,
                         memory->text_hash, memory_context(memory), job.seen_at);

        job.key = arena_printf(arena, "%" PRIx64, hash_quick(span_of(identity), 0));
        ARRAY_PUSH(arena, &jobs, job);
    }
    return jobs;
}

/* Returns the first commit that was made at that time or later, or else the last. Of several that
 * share a second, as after a rebase, it is the last. */
static moment moment_of(const struct file_tree *tree, int64_t time)
{
    const struct tree_commit *commits = tree->commits.items;
    moment found = 1;

    for (moment when = 2; when < tree->commits.count && commits[when].time >= time; when++)
        if (commits[when].time != commits[found].time)
            found = when;
    return found;
}

/* From 0 to 1: how badly `other` stands in for the moment `wanted`. A few commits matter less the
 * longer ago they are. */
static double remoteness(moment wanted, moment other)
{
    double distance = fabs((double)wanted - (double)other);

    return distance / (distance + (double)wanted / 5);
}

struct wanted_moment {
    moment when;
    size_t claims;
    double remoteness; /* from the nearest of those that have been chosen */
};

struct wanted_moments {
    ARRAY_OF(struct wanted_moment);
};

static struct wanted_moments count_moments(struct arena *arena, const struct file_tree *tree,
                                           const struct drift_jobs *jobs)
{
    size_t *claims = arena_array(arena, tree->commits.count, sizeof *claims);
    struct wanted_moments wanted = {0};

    ARRAY_EACH (job, jobs)
        claims[job->seen]++;
    for (moment when = 0; when < tree->commits.count; when++)
        if (claims[when])
            ARRAY_PUSH(arena, &wanted, (struct wanted_moment){when, claims[when], 1});
    return wanted;
}

/* Chooses, one at a time, the moments that bring most claims nearest. Returns how many. */
static size_t choose_moments(moment out[MOST_PAST_MOMENTS], const struct wanted_moments *wanted)
{
    size_t count = 0;

    for (; count < MOST_PAST_MOMENTS && count < wanted->count; count++) {
        double best = -1;

        ARRAY_EACH (choice, wanted) {
            double gain = 0;

            ARRAY_EACH (other, wanted)
                gain += (double)other->claims *
                        fmax(0, other->remoteness - remoteness(other->when, choice->when));
            if (gain > best) {
                best = gain;
                out[count] = choice->when;
            }
        }
        ARRAY_EACH (other, wanted)
            other->remoteness = fmin(other->remoteness, remoteness(other->when, out[count]));
    }
    return count;
}

static moment nearest(moment wanted, const moment *moments, size_t count)
{
    moment best = moments[0];

    for (size_t i = 1; i < count; i++)
        if (remoteness(wanted, moments[i]) < remoteness(wanted, best))
            best = moments[i];
    return best;
}

/* For a file, how often it has changed since. For a folder, how many entries have come or gone. */
static size_t count_changes(const struct tree_entry *entry, moment since)
{
    size_t count = 0;

    ARRAY_EACH (version, &entry->versions)
        count += (*version)->oldest < since;
    ARRAY_EACH (child, &entry->children)
        count += tree_exists(*child, since) != tree_exists(*child, NOW);
    return count;
}

static double movement_of_files(const struct file_tree *tree, const struct drift_job *job)
{
    size_t most = 0;

    if (!job->memory->anchored)
        return 0;
    ARRAY_EACH (anchor, &job->memory->anchored->anchors) {
        const struct tree_entry *entry = map_get(&tree->by_path, anchor->file);
        size_t changes = entry ? count_changes(entry, job->seen) : 0;

        if (changes > most)
            most = changes;
    }
    return fmin(1, log1p((double)most) / log1p(CHANGES_THAT_SAY_ALL));
}

/* Git would fetch each old version of a file from the network, one at a time. */
static bool is_partial_clone(struct arena *arena, const struct file_tree *tree)
{
    struct strings arguments =
        process_arguments(arena, "config", "--get-regexp", "^remote\\..*\\.promisor$", NULL);
    struct span found;

    return !error_failed(git_read(&found, arena, tree->top, arguments, (struct span){0}));
}

/* All of `jobs` have that root. */
static void measure_in_root(struct arena *arena, const struct root *root,
                            const struct drift_jobs *jobs)
{
    const struct binder_request request = {.folder = root->folder};
    struct line_history history = {.arena = arena};
    moment moments[MOST_PAST_MOMENTS] = {0};
    struct file_tree tree;

    /* Where history cannot be read, the audit has said so, and the queue goes by what is left. */
    if (!project_nearest_with(arena, root->folder, ".git") ||
        error_failed(tree_open(&tree, arena, &request)) || tree.commits.count < 2)
        return;
    ARRAY_EACH (job, jobs) {
        job->seen = moment_of(&tree, job->seen_at);
        line_history_want(&history, job->memory->text);
        line_history_want(&history, memory_context(job->memory));
    }

    struct wanted_moments wanted = count_moments(arena, &tree, jobs);
    size_t count = choose_moments(moments, &wanted);

    line_history_read(&history, &tree, moments, is_partial_clone(arena, &tree) ? 0 : count);
    ARRAY_EACH (job, jobs) {
        *job->drift =
            drift_of_claim(&history, job->memory->claim, nearest(job->seen, moments, count));
        job->drift->signs[DRIFT_FILE_MOVED] = movement_of_files(&tree, job);
    }
}

static void measure_all(const struct roots *roots, const struct drift_jobs *jobs)
{
    ARRAY_EACH (root, roots) {
        struct arena *scratch = arena_new();
        struct drift_jobs here = {0};

        ARRAY_EACH (job, jobs)
            if (job->root == root)
                ARRAY_PUSH(scratch, &here, *job);
        if (here.count)
            measure_in_root(scratch, root, &here);
        arena_free(scratch);
    }
}

/* Returns whether the cache had each of them. */
static bool restore(const struct drift_jobs *jobs, struct arena *arena, struct vault *vault)
{
    struct saved_anchors *saved = saved_of_vault(vault);
    const json_t *kept = saved_told(arena, saved, SAVED_NAME);
    int64_t at = json_integer_value(json_object_get(kept, "at"));

    if (clock_day(at) != vault->today || at < saved_audited_at(saved))
        return false;
    ARRAY_EACH (job, jobs) {
        const json_t *signs = json_object_get(json_object_get(kept, "claims"), job->key);

        if (json_array_size(signs) != DRIFT_SIGNS)
            return false;
        for (size_t i = 0; i < DRIFT_SIGNS; i++)
            job->drift->signs[i] = json_number_value(json_array_get(signs, i));
    }
    return true;
}

/* It also rounds them, so that the order is the same with the cache as without. */
static void keep(const struct drift_jobs *jobs, struct arena *arena, struct vault *vault)
{
    json_t *claims = json_new_object(arena);

    ARRAY_EACH (job, jobs) {
        json_t *signs = json_new_array(arena);

        for (size_t i = 0; i < DRIFT_SIGNS; i++) {
            json_array_append_new(signs, json_rounded(job->drift->signs[i]));
            job->drift->signs[i] = json_number_value(json_array_get(signs, i));
        }
        json_object_set(claims, job->key, signs);
    }
    saved_keep_told(
        saved_of_vault(vault), SAVED_NAME,
        json_own(arena, json_pack("{sIsO}", "at", (json_int_t)vault->now, "claims", claims)));
}

struct drift *drift_of_memories(struct arena *arena, struct vault *vault, const struct roots *roots,
                                const struct memories *memories)
{
    struct drift *drifts = arena_array(arena, memories->count + 1, sizeof *drifts);
    struct arena *scratch = arena_new();
    struct drift_jobs jobs = list_jobs(drifts, scratch, vault, roots, memories);

    if (jobs.count && !restore(&jobs, scratch, vault)) {
        measure_all(roots, &jobs);
        keep(&jobs, scratch, vault);
    }
    arena_free(scratch);
    return drifts;
}
