#include "history/txn.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "history/advance.h"
#include "history/carry_out.h"
#include "history/diff.h"
#include "history/fingerprint.h"
#include "history/git_command.h"
#include "history/obstacles.h"
#include "history/recovery.h"
#include "history/screening.h"
#include "history/write_lock.h"
#include "index/index.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOCK_WAIT_MS = 120000 };

struct planned_write {
    struct file_write file;
    const char *path; /* within the vault */
    bool is_borrowed; /* its new bytes are still the caller's */
    bool owns_before;
    char *own_after; /* from malloc, once txn_keep_bytes has copied them */
};

struct txn {
    struct arena *arena; /* the caller's */
    struct vault *vault;
    struct commit_plan plan; /* its arena holds the lock and the repository */
    struct {
        ARRAY_OF(struct planned_write *);
    } writes;
    struct map by_path;
    struct strings adopted;
    size_t screened;      /* how many of the adopted files have been searched for secrets */
    struct map held_back; /* a path to the reason why it is neither written nor committed */
    bool dry_run;
    bool commits;
    bool is_kept_from_git;
    const char *no_commit_because; /* set if the settings ask for commits, and yet it makes none */
    struct screening screening;
};

static const char *in_work_tree(struct arena *arena, const struct txn *txn, const char *path)
{
    return *vault_prefix(txn->vault) ? path_join(arena, vault_prefix(txn->vault), path) : path;
}

static struct error *read_committed_state(struct commit_plan *plan)
{
    struct error *err;

    if ((err = repository_head(&plan->head, plan->arena, plan->repository)) ||
        (err = repository_tree(&plan->head_tree, plan->arena, plan->head)))
        return err;
    if (!plan->staging.locked || plan->staging.index)
        return NULL;
    return gitcli_list_staged(&plan->staged, plan->arena, plan->repository);
}

static struct error *open_repository(struct txn *txn)
{
    struct commit_plan *plan = &txn->plan;
    enum recovered recovered;
    struct error *err = repository_open(&plan->repository, plan->arena, txn->vault->work_tree);

    if (err)
        return err;
    if (txn->vault->settings.commits)
        txn->no_commit_because = obstacle_to_committing(plan);
    txn->commits = txn->vault->settings.commits && !txn->no_commit_because;
    if (txn->dry_run)
        return read_committed_state(plan);
    if ((err = recovery_settle(&recovered, txn->vault, plan->repository)) ||
        (err = obstacle_in_progress(plan->repository)) || !txn->commits)
        return err;
    if ((err = staging_open(&plan->staging, plan->arena, txn->vault, plan->repository)) ||
        (err = read_committed_state(plan)))
        return err;
    return git_marker_begin(&plan->git_marker, plan->arena, plan->repository);
}

/* Git's index and ours each take a while to read, and the two share nothing. */
struct txn_opening {
    struct txn *txn;
    atomic_int next;
    struct error *of_git, *of_index;
};

static void open_both(void *context)
{
    struct txn_opening *opening = context;

    for (int job; (job = opening->next++) < 2;) {
        if (job == 0)
            opening->of_git = open_repository(opening->txn);
        else
            opening->of_index = index_fresh(opening->txn->vault);
    }
}

struct error *txn_begin(struct txn **out, struct arena *arena, struct vault *vault, bool dry_run)
{
    struct txn *txn = *out = arena_alloc(arena, sizeof *txn);
    struct txn_opening opening = {.txn = txn};
    struct error *err;

    *txn = (struct txn){arena, vault, {.arena = arena_new(), .vault = vault}, .dry_run = dry_run};
    if (!vault->work_tree)
        return error_new(ERROR_SYSTEM, "%s is not in a git repository; run 'doxa init' there",
                         vault->folder);
    if (!dry_run && (err = write_lock_take(txn->plan.arena, vault, WRITE_LOCK, LOCK_WAIT_MS)))
        return err;
    /* Settling a crash changes files, so then the index must come second. */
    parallel_run(open_both, &opening, vault_is_unsettled(arena, vault) ? 1 : 2);
    err = error_first(opening.of_git, opening.of_index);
    return err ? err : obstacle_sparse_checkout(&txn->plan);
}

git_repository *txn_repository(const struct txn *txn)
{
    return txn->plan.repository;
}

const char *txn_hiding_filter(const struct txn *txn, const char *path)
{
    struct arena *scratch = arena_new();
    const char *name =
        repository_hiding_filter(txn->plan.repository, in_work_tree(scratch, txn, path));

    arena_free(scratch);
    return arena_strdup(txn->plan.arena, name);
}

const char *txn_cannot_commit(const struct txn *txn)
{
    return txn->no_commit_because;
}

static bool is_tracked(const struct commit_plan *plan, const char *path)
{
    if (plan->staging.index)
        return index_file_find(plan->staging.index, path) != NULL;

    git_index *index = NULL;

    repository_use_whole_index(plan->repository);

    bool found =
        git_repository_index(&index, plan->repository) == 0 && git_index_get_bypath(index, path, 0);

    git_index_free(index);
    return found;
}

static bool git_leaves_out(const struct txn *txn, const char *path)
{
    struct arena *scratch = arena_new();
    const char *full = in_work_tree(scratch, txn, path);
    int ignored = 0;
    bool is_left_out = git_ignore_path_is_ignored(&ignored, txn->plan.repository, full) == 0 &&
                       ignored && !is_tracked(&txn->plan, full);

    arena_free(scratch);
    return is_left_out;
}

/* A rule such as `*.md`, `*.jsonl` or `config.yaml` goes by a file's name wherever it stands, and
 * was not meant for doxa's own tombstones, ledgers and settings. */
static bool is_ignored_by_accident(const struct txn *txn, const char *path)
{
    struct arena *arena = txn->plan.arena;

    return path_within(path, ".doxa") && strchr(path_name(path), '.') &&
           git_leaves_out(txn, path) &&
           !git_leaves_out(txn, arena_printf(arena, "%s-other", path)) &&
           git_leaves_out(txn, arena_printf(arena, ".other%s", path + strlen(".doxa")));
}

bool txn_ignores(const struct txn *txn, const char *path)
{
    if (path_within(path, ".doxa") && !txn->vault->settings.commits)
        return false;
    return git_leaves_out(txn, path) && !is_ignored_by_accident(txn, path);
}

/* A link in a cloned vault must not lead a write out of it. */
static bool passes_through_link(struct arena *scratch, const struct vault *vault, const char *path)
{
    const char *existing = vault_path(scratch, vault, path);

    while (!file_exists(existing))
        existing = path_parent(scratch, existing);
    return !text_equal(path_real(scratch, existing), existing);
}

static bool lies_in_other_repository(struct arena *scratch, const struct vault *vault,
                                     const char *path)
{
    for (path = path_parent(scratch, path); *path; path = path_parent(scratch, path))
        if (file_exists(vault_path(scratch, vault, path_join(scratch, path, ".git"))))
            return true;
    return false;
}

static struct error *check_place(struct arena *scratch, const struct txn *txn, const char *path)
{
    if (passes_through_link(scratch, txn->vault, path))
        return error_new(ERROR_INPUT,
                         "%s is reached through a symbolic link, which doxa does not write through",
                         path);
    if (lies_in_other_repository(scratch, txn->vault, path))
        return error_new(ERROR_INPUT, "%s lies in another repository, and is no part of this vault",
                         path);
    if (txn_held_back(txn, path))
        return error_new(ERROR_INPUT, "%s", txn_held_back(txn, path));
    if (txn->is_kept_from_git && !txn_ignores(txn, path))
        return error_new(ERROR_INPUT, "%s is no longer ignored by git; try again", path);
    if (!txn->is_kept_from_git && txn->vault->settings.commits && txn_ignores(txn, path))
        return error_new(ERROR_INPUT,
                         "git ignores %s, so a change to it could not be recorded; see .gitignore",
                         path);
    return NULL;
}

struct error *txn_write(struct txn *txn, const char *path, struct span before, struct span after)
{
    struct arena *arena = txn->plan.arena;
    struct planned_write *write = map_get(&txn->by_path, path);

    if (!write) {
        struct arena *scratch = arena_new();
        struct error *err = check_place(scratch, txn, path);

        arena_free(scratch);
        if (err)
            return err;
        write = arena_alloc(arena, sizeof *write);
        write->path = arena_strdup(arena, path);
        write->file.path = in_work_tree(arena, txn, write->path);
        write->file.before = before;
        ARRAY_PUSH(arena, &txn->writes, write);
        map_put(&txn->by_path, arena, write->path, write);
        map_put(&txn->vault->pending, arena, write->path, &write->file.after);
    }
    write->file.after = after;
    write->is_borrowed = true;
    return NULL;
}

struct strings txn_keep_bytes(struct txn *txn, struct arena *arena)
{
    struct strings paths = {0};

    ARRAY_EACH (item, &txn->writes) {
        struct planned_write *write = *item;
        struct span *after = &write->file.after;
        char *copy = NULL;

        if (!write->is_borrowed)
            continue;
        if (write->file.before.data && !write->owns_before)
            write->file.before.data = span_copy(txn->plan.arena, write->file.before);
        write->owns_before = true;
        if (after->data)
            copy =
                memcpy(memory_or_abort(calloc(after->length + 1, 1)), after->data, after->length);
        free(write->own_after);
        after->data = write->own_after = copy;
        write->is_borrowed = false;
        ARRAY_PUSH(arena, &paths, write->path);
    }
    return paths;
}

/* Whether the file is to get other bytes than it has. */
static bool is_rewritten(const struct txn *txn, const char *path)
{
    const struct planned_write *write = map_get(&txn->by_path, path);

    return write && !span_equal(write->file.before, write->file.after);
}

void txn_keep_from_git(struct txn *txn)
{
    txn->is_kept_from_git = true;
    txn->commits = false;
    txn->no_commit_because = NULL;
}

void txn_adopt(struct txn *txn, const char *path)
{
    const struct planned_write *write = map_get(&txn->by_path, path);

    ARRAY_PUSH(txn->plan.arena, &txn->adopted,
               write ? write->path : arena_strdup(txn->plan.arena, path));
}

void txn_fold_hand_edits(struct txn *txn)
{
    txn->plan.folds_hand_edits = true;
}

void txn_allow_secrets(struct txn *txn)
{
    txn->screening.allows_written = true;
}

void txn_allow_edited_secrets(struct txn *txn)
{
    txn->screening.allows_edited = true;
}

const char *txn_held_back(const struct txn *txn, const char *path)
{
    return map_get(&txn->held_back, path);
}

void txn_hold_back_secrets(struct txn *txn)
{
    struct arena *arena = txn->plan.arena;
    struct strings paths = {0};

    ARRAY_EACH (path, &txn->adopted)
        ARRAY_PUSH(arena, &paths, in_work_tree(arena, txn, *path));
    for (; txn->commits && txn->screened < txn->adopted.count; txn->screened++) {
        const char *path = txn->adopted.items[txn->screened];

        if (is_rewritten(txn, path))
            continue;

        const char *objection =
            screening_of_adopted(&txn->screening, &txn->plan, paths.items[txn->screened], &paths);

        if (objection) {
            map_put(&txn->held_back, arena, path, objection);
            vault_warn(txn->vault, "%s", objection);
        }
    }
}

/* Adds an exception to .doxa/.gitignore for each kind of file that is ignored by accident. */
static struct error *keep_own_files_visible(struct txn *txn)
{
    static const char path[] = ".doxa/.gitignore";
    struct arena *arena = txn->plan.arena;
    struct strings needed = {0};
    struct span before;

    ARRAY_EACH (write, &txn->writes) {
        if ((*write)->file.after.data && is_ignored_by_accident(txn, (*write)->path))
            ARRAY_PUSH(arena, &needed, arena_printf(arena, "!*%s", strrchr((*write)->path, '.')));
    }
    if (!needed.count)
        return NULL;

    struct error *err = vault_read(&before, arena, txn->vault, path);
    struct buffer after = buffer_new(arena);

    if (err)
        return err;
    buffer_printf(&after, "%s", text_or(before.data, ""));
    if (after.length && !text_ends_with(after.data, "\n"))
        buffer_printf(&after, "\n");

    size_t old_length = after.length;

    ARRAY_EACH (rule, &needed) {
        if (!text_listed(after.data, *rule))
            buffer_printf(&after, "%s\n", *rule);
    }
    return after.length == old_length ? NULL : txn_write(txn, path, before, span_of(after.data));
}

/* A rule such as `memory/` may be meant to keep notes private, so it is obeyed; but not in silence.
 */
static void warn_of_ignored_notes(const struct txn *txn)
{
    const char *folder = txn->vault->settings.folder;

    if (txn->vault->settings.commits || txn->is_kept_from_git || !path_within(folder, ".doxa"))
        return;
    ARRAY_EACH (write, &txn->writes) {
        const char *path = (*write)->path;

        if ((*write)->file.before.data || !path_within(path, folder) ||
            !git_leaves_out(txn, path) || is_ignored_by_accident(txn, path) ||
            git_leaves_out(txn, ".doxa/ledger/ledger"))
            continue;
        vault_warn(txn->vault,
                   "git ignores %s but not its ledger, so other clones will lack the note; see "
                   "'git check-ignore -v %s'",
                   path, path);
        return;
    }
}

static void list_files(struct txn *txn)
{
    struct commit_plan *plan = &txn->plan;

    plan->journal.items = arena_array(plan->arena, txn->writes.count, sizeof *plan->journal.items);
    plan->journal.capacity = txn->writes.count;
    ARRAY_EACH (write, &txn->writes)
        if (!span_equal((*write)->file.before, (*write)->file.after))
            ARRAY_PUSH(plan->arena, &plan->journal, (*write)->file);
    txn_hold_back_secrets(txn);
    strings_sort_unique(&txn->adopted);
    for (size_t i = 0; txn->commits && i < txn->adopted.count; i++) {
        const char *path = txn->adopted.items[i];

        if (!txn_held_back(txn, path) && !is_rewritten(txn, path))
            ARRAY_PUSH(plan->arena, &plan->journal.adopted, in_work_tree(plan->arena, txn, path));
    }
}

static struct error *describe(struct txn_result *out, const struct txn *txn)
{
    struct buffer diff = buffer_new(txn->arena);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < txn->plan.journal.count; i++) {
        const struct file_write *write = &txn->plan.journal.items[i];

        err = diff_format(&diff, write->path, write->before, write->after);
    }
    out->diff = diff.data;
    return err;
}

static void write_messages(struct txn *txn, const char *message, const char *hand_subject)
{
    struct commit_plan *plan = &txn->plan;
    const char *consent = txn->screening.has_let_through ? TRAILER_SECRETS "allowed\n" : "";
    const char *patch = plan->folds_hand_edits
                            ? PATCH_MIXED
                            : fingerprint_of(plan->arena, plan->journal.items, plan->journal.count);

    plan->message = arena_printf(plan->arena, "%s" TRAILER_PATCH "%s\n%s", message, patch, consent);
    plan->hand_message = arena_printf(plan->arena, "%s\n\n" TRAILER_CHANGE CHANGE_HAND_EDITS "\n%s",
                                      text_or(hand_subject, "Record hand edits"), consent);
}

static struct error *write_without_commit(struct txn_result *out, struct txn *txn)
{
    struct commit_plan *plan = &txn->plan;
    struct error *err = repository_head(&plan->head, plan->arena, plan->repository);

    if (err || (err = carry_out_writes(&out->raced, plan)))
        return err;
    if (txn->no_commit_because)
        vault_warn(txn->vault, "written but not committed: %s", txn->no_commit_because);
    return NULL;
}

struct error *txn_commit(struct txn_result *out, struct txn *txn, const char *message,
                         const char *hand_subject)
{
    struct commit_plan *plan = &txn->plan;
    struct error *err = keep_own_files_visible(txn);

    warn_of_ignored_notes(txn);
    list_files(txn);
    *out = (struct txn_result){.changed = plan->journal.count || plan->journal.adopted.count};
    if (err || (err = screening_of_writes(&txn->screening, plan)))
        return err;
    if (txn->commits && (err = screening_of_overwritten(&txn->screening, plan)))
        return err;
    if (txn->dry_run)
        return describe(out, txn);
    if (!out->changed)
        return NULL;
    if (!txn->commits)
        return write_without_commit(out, txn);
    write_messages(txn, message, hand_subject);
    /* Git can move the branch without the lock on its index. */
    if ((err = repository_head(&plan->head, plan->arena, plan->repository)) ||
        (err = obstacle_conflicts(plan)))
        return err;
    err = carry_out_commit(&out->raced, plan);
    if (!err && plan->made)
        out->commit = repository_format_id(txn->arena, &plan->tip);
    out->changed = plan->made;
    return err;
}

struct error *txn_advance(struct txn_result *out, struct txn *txn, const git_oid *tip)
{
    struct commit_plan *plan = &txn->plan;
    struct error *err;

    *out = (struct txn_result){.changed = true};
    plan->tip = *tip;
    if ((err = repository_head(&plan->head, plan->arena, plan->repository)) ||
        (err = advance_plan(&out->raced, plan)))
        return err;
    if (txn->dry_run)
        return describe(out, txn);
    if ((err = carry_out_advance(&out->raced, plan)))
        return err;
    advance_prune(plan);
    out->commit = repository_format_id(txn->arena, tip);
    return NULL;
}

void txn_end(struct txn *txn)
{
    if (!txn || !txn->plan.arena)
        return;
    txn->vault->pending = (struct map){0};
    carry_out_unlock_git(&txn->plan);
    ARRAY_EACH (write, &txn->writes)
        free((*write)->own_after);
    arena_free(txn->plan.arena);
    txn->plan.arena = NULL;
}

static struct error *recover(struct arena *arena, struct vault *vault)
{
    git_repository *repository;
    enum recovered recovered;
    struct error *err;

    if (access(vault_state_path(arena, vault, ""), W_OK) < 0)
        return file_exists(journal_path(arena, vault))
                   ? error_new(ERROR_SYSTEM,
                               "a write to %s is unfinished, so part of it may show; any doxa "
                               "command that may write there will settle it",
                               vault->folder)
                   : NULL;
    if (error_failed(write_lock_take(arena, vault, WRITE_LOCK, 0)))
        return NULL;
    if ((err = repository_open(&repository, arena, vault->work_tree)))
        return err;
    return recovery_settle(&recovered, vault, repository);
}

struct error *txn_recover(struct vault *vault)
{
    struct arena *scratch = arena_new();
    struct error *err = vault_is_unsettled(scratch, vault) ? recover(scratch, vault) : NULL;

    arena_free(scratch);
    return err;
}
