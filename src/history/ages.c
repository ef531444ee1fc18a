#include "history/ages.h"

#include "base/path.h"
#include "history/git_command.h"
#include "history/old_note.h"
#include "history/past.h"
#include "index/lookup.h"
#include "vault/dates.h"
#include "vault/settings_notes.h"

/* A claim on its way back through the history, as it stood after the commit in hand. */
struct undated_claim {
    struct claim_age *age;
    const char *path;
    struct claim_trace trace;
};

struct undated_claims {
    ARRAY_OF(struct undated_claim *);
};

struct dating {
    struct arena *arena;
    struct vault *vault;
    git_repository *repository;
    struct map *filters; /* a path to whether git stores it through one: it is slow to say */
    struct map waiting;  /* a note's path at the commit in hand, to its struct undated_claims */
    size_t left;
    const char *start;   /* NULL for HEAD */
    struct dating *next; /* for the claims that a merge brought in */
};

static void wait_at(struct dating *dating, const char *path, struct undated_claim *claim)
{
    struct undated_claims *list = map_ensure(&dating->waiting, dating->arena, path, sizeof *list);

    claim->path = arena_strdup(dating->arena, path);
    ARRAY_PUSH(dating->arena, list, claim);
}

static struct error *read_version(struct span *out, struct arena *arena,
                                  const struct dating *dating, const char *path,
                                  const git_oid *blob)
{
    const char *full = path_join(arena, vault_prefix(dating->vault), path);
    bool *is_filtered = map_get(dating->filters, full);

    if (!is_filtered) {
        is_filtered = map_ensure(dating->filters, dating->arena, full, sizeof *is_filtered);
        *is_filtered = gitcli_filters(dating->repository, full);
    }
    return stored_read_blob(out, arena, dating->repository, blob, *is_filtered ? full : NULL);
}

/* The files that a commit changed, as they were before it. Each is read at most once. */
struct earlier_files {
    struct arena *arena;
    const struct dating *dating;
    struct changed_files files;
    struct map notes; /* a path to its struct old_note */
};

static struct error *read_earlier(struct old_note **out, struct earlier_files *earlier,
                                  const struct changed_file *file)
{
    struct span bytes = {0};
    struct error *err = NULL;

    *out = map_get(&earlier->notes, file->path);
    if (*out)
        return NULL;
    if (!git_oid_is_zero(&file->before) && vault_is_note(earlier->dating->vault, file->path))
        err = read_version(&bytes, earlier->arena, earlier->dating, file->path, &file->before);
    *out = old_note_new(earlier->arena, earlier->dating->vault, file->path, bytes);
    map_put(&earlier->notes, earlier->arena, file->path, *out);
    return err;
}

/* Whether the note has the claim's words. If so, the claim takes the form that they have there. */
static bool follow_into(struct old_note *note, struct undated_claim *claim, struct arena *arena)
{
    const struct claim_trace *found = old_note_find(note, &claim->trace);

    if (found)
        claim->trace = claim_trace_copy(arena, found);
    return found != NULL;
}

/* Takes the claims that the commit brought into the note off its waiting list. */
static struct error *take_arrivals(struct undated_claims *arrivals, struct dating *dating,
                                   struct earlier_files *earlier, const struct changed_file *file)
{
    struct undated_claims *list = map_get(&dating->waiting, file->path);
    struct old_note *before;
    size_t kept = 0;

    if (!list || !list->count)
        return NULL;

    struct error *err = read_earlier(&before, earlier, file);

    if (err)
        return err;
    ARRAY_EACH (claim, list) {
        if (old_note_has_lines(before, &(*claim)->trace) ||
            follow_into(before, *claim, dating->arena))
            list->items[kept++] = *claim;
        else
            ARRAY_PUSH(earlier->arena, arrivals, *claim);
    }
    list->count = kept;
    return NULL;
}

/* Each arrival whose words stood in one of the earlier files goes to wait there, in `dating`. */
static struct error *pass_on_moved(struct undated_claims *arrivals, struct dating *dating,
                                   struct earlier_files *earlier)
{
    for (size_t i = earlier->files.count; i > 0 && arrivals->count; i--) {
        const struct changed_file *file = &earlier->files.items[i - 1];
        struct old_note *before;
        size_t kept = 0;

        if (git_oid_is_zero(&file->before))
            continue;

        struct error *err = read_earlier(&before, earlier, file);

        if (err)
            return err;
        ARRAY_EACH (claim, arrivals) {
            if (follow_into(before, *claim, dating->arena))
                wait_at(dating, file->path, *claim);
            else
                arrivals->items[kept++] = *claim;
        }
        arrivals->count = kept;
    }
    return NULL;
}

/* A merge makes no claim younger: those of its other side are dated along that side. */
static struct error *pass_to_other_side(struct undated_claims *arrivals, struct dating *dating,
                                        struct arena *scratch, const git_commit *merge)
{
    struct earlier_files side = {.arena = scratch, .dating = dating};
    struct error *err = past_merged_files(&side.files, scratch, dating->vault, merge);

    if (err)
        return err;

    struct dating *other = arena_alloc(dating->arena, sizeof *other);
    struct undated_claims unplaced = {0};
    struct map differing = {0};

    *other = (struct dating){
        .arena = dating->arena,
        .vault = dating->vault,
        .repository = dating->repository,
        .filters = dating->filters,
        .start = repository_format_id(dating->arena, git_commit_parent_id(merge, 1)),
        .next = dating->next};
    ARRAY_EACH (file, &side.files)
        map_put(&differing, scratch, file->path, file);
    ARRAY_EACH (claim, arrivals) {
        if (map_get(&differing, (*claim)->path))
            ARRAY_PUSH(scratch, &unplaced, *claim);
        else
            wait_at(other, (*claim)->path, *claim);
    }
    err = pass_on_moved(&unplaced, other, &side);
    other->left = arrivals->count - unplaced.count;
    dating->left -= other->left;
    if (other->left)
        dating->next = other;
    *arrivals = unplaced;
    return err;
}

/* A note that a commit brings in whole may have been written long before. */
static struct error *moment_of_arrival(int64_t *out, struct dating *dating, struct arena *scratch,
                                       const git_commit *commit, const struct changed_file *file)
{
    struct span bytes;
    struct note note;

    *out = git_commit_author(commit)->when.time;
    if (!git_oid_is_zero(&file->before))
        return NULL;

    struct error *err = read_version(&bytes, scratch, dating, file->path, &file->after);

    if (!err && bytes.data && bytes.length <= NOTE_SIZE_LIMIT &&
        !error_failed(
            settings_read_note(&note, scratch, &dating->vault->settings, file->path, bytes)))
        *out = note_first_date(dating->vault, file->path, &note, *out);
    return err;
}

/* Dates the claims whose words were first written in this commit. */
static struct error *date_arrivals(struct dating *dating, const struct undated_claims *arrivals,
                                   const git_commit *commit, const struct changed_files *files)
{
    size_t next = 0;

    /* The arrivals come in the order of the files. */
    ARRAY_EACH (file, files) {
        if (next == arrivals->count || !text_equal(arrivals->items[next]->path, file->path))
            continue;

        struct arena *scratch = arena_new();
        int64_t since;
        struct error *err = moment_of_arrival(&since, dating, scratch, commit, file);

        arena_free(scratch);
        if (err)
            return err;
        for (; next < arrivals->count && text_equal(arrivals->items[next]->path, file->path);
             next++) {
            arrivals->items[next]->age->since = since;
            arrivals->items[next]->age->found = true;
            dating->left--;
        }
    }
    return NULL;
}

static struct error *date_by_commit(bool *done, struct arena *scratch, const git_commit *commit,
                                    void *context)
{
    struct dating *dating = context;
    struct earlier_files earlier = {.arena = scratch, .dating = dating};
    struct undated_claims arrivals = {0};
    struct error *err = past_changed_files(&earlier.files, scratch, dating->vault, commit);

    for (size_t i = 0; !err && i < earlier.files.count; i++)
        err = take_arrivals(&arrivals, dating, &earlier, &earlier.files.items[i]);
    if (!err && arrivals.count && git_commit_parentcount(commit) > 1)
        err = pass_to_other_side(&arrivals, dating, scratch, commit);
    /* Words that came from another note, or a renamed one, are older than this commit. */
    if (!err)
        err = pass_on_moved(&arrivals, dating, &earlier);
    if (!err)
        err = date_arrivals(dating, &arrivals, commit, &earlier.files);
    *done = !dating->left;
    return err;
}

/* Has those of one note's claims wait whose words are committed. */
static struct error *wait_in_note(struct dating *dating, struct arena *scratch,
                                  const struct claim_ages *ages)
{
    const char *path = ages->items[0].path;
    struct span committed, current = {0};
    struct error *err =
        past_read_committed(&committed, scratch, dating->vault, dating->repository, path);

    if (err)
        return err;
    error_free(vault_read(&current, scratch, dating->vault, path));

    struct old_note *note = old_note_new(scratch, dating->vault, path, committed);
    /* Then even a block that only a ledger keeps whole is committed. */
    bool is_unedited = committed.data && span_equal(committed, current);

    ARRAY_EACH (age, ages) {
        struct undated_claim *claim = arena_alloc(dating->arena, sizeof *claim);

        *claim = (struct undated_claim){.age = age, .trace.text_hash = age->text_hash};
        if (follow_into(note, claim, dating->arena) || is_unedited) {
            wait_at(dating, path, claim);
            dating->left++;
        }
    }
    return NULL;
}

/* `ages` is in the order of its paths. */
static struct error *wait_for_committed(struct dating *dating, const struct claim_ages *ages)
{
    struct error *err = NULL;

    for (size_t first = 0, end = 0; !err && first < ages->count; first = end) {
        struct arena *scratch = arena_new();

        while (end < ages->count && text_equal(ages->items[end].path, ages->items[first].path))
            end++;
        err =
            wait_in_note(dating, scratch,
                         &(struct claim_ages){.items = ages->items + first, .count = end - first});
        arena_free(scratch);
    }
    return err;
}

static struct error *date_by_history(struct claim_ages *ages, struct arena *arena,
                                     struct vault *vault)
{
    struct dating first = {.arena = arena, .vault = vault, .filters = &(struct map){0}};
    struct error *err = repository_open(&first.repository, arena, vault->folder);

    if (!err)
        err = wait_for_committed(&first, ages);
    if (err || !first.left)
        return err;
    for (struct dating *dating = &first; !err && dating; dating = dating->next)
        err = past_each_commit_from(first.repository, dating->start, date_by_commit, dating);
    if (!err)
        index_set_ages(vault->index, ages);
    return err;
}

struct error *history_date_claims(struct vault *vault)
{
    struct arena *arena = arena_new();
    struct claim_ages ages = index_undated(arena, vault->index);
    struct error *err =
        ages.count && vault->work_tree ? date_by_history(&ages, arena, vault) : NULL;

    if (err)
        vault_warn(vault, "claims are dated by their files, and not by git: %s",
                   error_take(arena, err));
    arena_free(arena);
    return index_error(vault->index);
}
