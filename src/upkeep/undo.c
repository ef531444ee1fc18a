#include "upkeep/undo.h"

#include "base/file.h"
#include "base/path.h"
#include "history/diff.h"
#include "history/fingerprint.h"
#include "history/merging.h"
#include "history/past.h"
#include "purge/purge.h"
#include "upkeep/missing.h"
#include "vault/settings_notes.h"

#include <string.h>

#define TRAILER_UNDOES "Doxa-Undoes: "

struct undoing {
    struct change *change;
    const char *reason;
    struct lost_claims added; /* claims that the commit put into notes that were there already */
    struct strings new_notes, former_paths; /* where they are, and where the commit put them */
};

struct undo_search {
    struct arena *arena;
    const struct vault *vault;
    const char *wanted; /* NULL for the latest that can be undone */
    struct map undone;
    bool is_shared; /* then only what was `made_here` is undone without being named */
    struct map made_here;
    const char *found;
};

/* Whether a person's edits are all that the commit's message speaks of. */
static bool is_by_hand(struct arena *arena, const git_commit *commit)
{
    const char *verb = past_trailer(arena, commit, TRAILER_CHANGE);

    return (!verb || text_equal(verb, CHANGE_HAND_EDITS)) &&
           !past_trailer(arena, commit, TRAILER_PATCH);
}

static bool is_squash(const git_commit *commit)
{
    const char *first = strstr(git_commit_message(commit), "\n" TRAILER_CHANGE);

    return first && strstr(first + 1, "\n" TRAILER_CHANGE);
}

/* Whether an undo that names no commit passes over this one, going by its message. */
static bool is_passed_over(struct arena *arena, const git_commit *commit)
{
    const char *verb = past_trailer(arena, commit, TRAILER_CHANGE);

    return !is_squash(commit) && (past_trailer(arena, commit, TRAILER_UNDOES) ||
                                  text_equal(verb, "init") || text_equal(verb, CHANGE_SYNC));
}

static bool writes_a_ledger(struct arena *arena, const struct changed_files *files)
{
    ARRAY_EACH (file, files)
        if (vault_ledger_id(arena, file->path) && !git_oid_is_zero(&file->after))
            return true;
    return false;
}

/* A person's commit that holds a change of doxa's ends the search too: passing over it would undo
 * an older change than the one that the user has in mind. */
static struct error *look_for_latest(struct undo_search *search, struct arena *scratch,
                                     const git_commit *commit, const char *id)
{
    struct changed_files files;

    if (map_get(&search->undone, id) || is_passed_over(scratch, commit) ||
        (search->is_shared && !map_get(&search->made_here, id)))
        return NULL;

    struct error *err = past_changed_files(&files, scratch, search->vault, commit);

    if (err || !files.count)
        return err;
    if (!is_by_hand(scratch, commit)) {
        search->found = id;
        return NULL;
    }
    if (!repository_parent(scratch, commit) || !writes_a_ledger(scratch, &files) ||
        text_starts_with(git_commit_message(commit), "Revert"))
        return NULL;
    return error_new(ERROR_INPUT,
                     "doxa's latest change is in %.8s together with other work; use 'doxa retract' "
                     "or 'doxa supersede', or name a commit from 'doxa log'",
                     id);
}

static struct error *check_named(struct undo_search *search, struct arena *scratch,
                                 const git_commit *commit, const char *id)
{
    struct changed_files files;

    if (map_get(&search->undone, id))
        return error_new(ERROR_INPUT, "%.8s has been undone already", id);
    if (text_equal(past_trailer(scratch, commit, TRAILER_CHANGE), "init"))
        return error_new(ERROR_INPUT, "%.8s made the vault, and cannot be undone", id);

    struct error *err = past_changed_files(&files, scratch, search->vault, commit);

    if (!err && files.count)
        search->found = id;
    return err;
}

static struct error *look_at(bool *done, struct arena *scratch, const git_commit *commit,
                             void *context)
{
    struct undo_search *search = context;
    const char *id = repository_format_id(search->arena, git_commit_id(commit));
    const char *undoes = past_trailer(search->arena, commit, TRAILER_UNDOES);
    struct error *err = NULL;

    if (undoes && !map_get(&search->undone, id))
        map_put(&search->undone, search->arena, undoes, id);
    if (!search->wanted)
        err = look_for_latest(search, scratch, commit, id);
    else if (text_equal(id, search->wanted))
        err = check_named(search, scratch, commit, id);
    *done = search->found || text_equal(id, search->wanted);
    return err;
}

static struct error *choose_commit(git_commit **out, struct change *change, struct arena *scratch,
                                   const char *name)
{
    git_repository *repository = txn_repository(change->txn);
    struct undo_search search = {change->arena, change->vault, .wanted = NULL};
    struct error *err;

    if (name && (err = repository_resolve(out, scratch, repository, name)))
        return err;
    search.wanted = name ? repository_format_id(change->arena, git_commit_id(*out)) : NULL;
    search.is_shared = past_made_here(&search.made_here, change->arena, repository);
    if ((err = past_each_change(repository, look_at, &search)))
        return err;
    if (!search.found && name)
        return error_new(ERROR_INPUT,
                         "'%s' is not a change to this vault on this branch; see 'doxa log'", name);
    if (!search.found)
        return error_new(ERROR_INPUT, "there is no change of doxa's to undo");
    return repository_resolve(out, scratch, repository, search.found);
}

/* The ids of the entries that the commit appended. */
static struct strings appended_entries(struct arena *arena, const struct file_write *file)
{
    struct ledger before, after;
    struct strings ids = {0};
    struct map known = {0};

    ledger_parse(&before, arena, file->before, INT64_MAX);
    ledger_parse(&after, arena, file->after, INT64_MAX);
    ARRAY_EACH (entry, &before)
        map_put(&known, arena, entry->id, entry);
    ARRAY_EACH (entry, &after)
        if (!map_get(&known, entry->id))
            ARRAY_PUSH(arena, &ids, entry->id);
    return ids;
}

/* Under `stamps: ledger`, the ledger alone says that a claim was put into a note. */
static void note_addition(struct undoing *undoing, const char *id, const struct ledger *ledger,
                          const struct strings *appended)
{
    ARRAY_EACH (entry, ledger)
        if (strings_contain(appended, entry->id) && !json_object_get(entry->json, "adopted") &&
            (text_equal(entry->type, ENTRY_ASSERTION) || text_equal(entry->type, ENTRY_REFINEMENT)))
            ARRAY_PUSH(undoing->change->arena, &undoing->added,
                       claim_in_ledger(undoing->change->arena, id, ledger));
}

static struct error *withdraw_entries(struct undoing *undoing, const char *id,
                                      const struct file_write *file)
{
    struct change *change = undoing->change;
    struct strings appended = appended_entries(change->arena, file);
    json_t *entry = record_withdrawal_entry(change->arena, &appended, undoing->reason);
    struct ledger ledger;
    struct error *err = vault_read_ledger(&ledger, change->arena, change->vault, id);

    if (err || !appended.count)
        return err;
    note_addition(undoing, id, &ledger, &appended);
    json_set_text(entry, "memory", id);
    json_set_present(entry, "source", change->vault->source);
    ledger_add(&ledger, change->arena, entry, change->vault->now);
    return change_write_entry(change, id, entry);
}

/* Git may store LF where the work tree has CRLF. */
static struct span with_line_ends_of(struct arena *arena, struct span stored, struct span current)
{
    struct buffer converted = buffer_new(arena);

    if (!stored.data || !current.data || memchr(stored.data, '\r', stored.length) ||
        !memmem(current.data, current.length, "\r\n", 2))
        return stored;
    for (size_t at = 0; at < stored.length; at++)
        buffer_add(&converted, stored.data[at] == '\n' ? "\r\n" : stored.data + at,
                   stored.data[at] == '\n' ? 2 : 1);
    return buffer_span(&converted);
}

/* The note outside the graveyard where that stamp now stands in that place, or NULL. */
static const char *path_of_stamp(struct change *change, const struct stamp *stamp,
                                 enum stamp_place place)
{
    const char *id = json_get_text(stamp->keys, STAMP_ID);
    struct memory *memory;

    if (!id || error_failed(find_id(&memory, &change->note_cache, id)) || !memory)
        return NULL;
    if (memory->stamp_place != place ||
        path_within(memory->path, change->vault->settings.graveyard))
        return NULL;
    return memory->path;
}

/* Where the note is now. One that has moved is known by the ids in it. A new note is retracted
 * whole, so only its own id counts: one of its claims may have been pasted into any other. */
static const char *present_path(struct change *change, const struct file_write *file)
{
    struct note note;

    if (!file->after.data || !vault_is_note(change->vault, file->path) ||
        file_exists(vault_path(change->arena, change->vault, file->path)) ||
        error_failed(settings_read_note(&note, change->arena, &change->vault->settings, file->path,
                                        file->after)))
        return file->path;

    const char *path = path_of_stamp(change, &note.stamp, STAMP_IN_FRONTMATTER);

    for (size_t i = 0; !path && file->before.data && i < note.claims.count; i++)
        path = path_of_stamp(change, &note.claims.items[i].stamp, STAMP_IN_COMMENT);
    return text_or(path, file->path);
}

static struct error *restore_text(struct undoing *undoing, const struct file_write *file)
{
    struct change *change = undoing->change;
    struct span current, restored = file->before;
    struct error *err;

    if ((err = change_may_write(change, file->path)) ||
        (err = vault_read(&current, change->arena, change->vault, file->path)))
        return err;
    if (!current.data != !file->after.data)
        return error_new(ERROR_INPUT, "it has been %s since",
                         current.data ? "written again" : "moved or deleted");
    if (current.data &&
        (err = diff_revert(&restored, change->arena,
                           with_line_ends_of(change->arena, file->before, current),
                           with_line_ends_of(change->arena, file->after, current), current)))
        return err;
    return txn_write(change->txn, file->path, current, restored);
}

static struct error *undo_file(struct undoing *undoing, const struct file_write *file)
{
    struct change *change = undoing->change;
    const char *id = vault_ledger_id(change->arena, file->path);

    if (id)
        return withdraw_entries(undoing, id, file);
    if (path_within(file->path, VAULT_TRIALS))
        return NULL;

    const struct file_write moved = {
        .path = present_path(change, file), .before = file->before, .after = file->after};

    if (file->before.data)
        return error_context(restore_text(undoing, &moved), "%s", moved.path);
    /* The words of a claim's tombstone are back in their note. */
    if (path_within(file->path, change->vault->settings.graveyard))
        return change_write_file(change, file->path, (struct span){0});
    if (vault_is_note(change->vault, file->path)) {
        ARRAY_PUSH(change->arena, &undoing->new_notes, moved.path);
        ARRAY_PUSH(change->arena, &undoing->former_paths, file->path);
    }
    return NULL;
}

static struct error *retract_note(struct undoing *undoing, const char *path)
{
    struct change *change = undoing->change;
    struct memory *tombstone, *none;
    struct loaded_note *loaded_note;
    struct error *err = change_settle_note(&loaded_note, change, path);

    if (err)
        return error_context(err, "it added a note that has been moved or deleted since");
    if (loaded_note->whole->dead)
        return error_new(ERROR_INPUT, "%s has been buried since; undo that first", path);

    struct memory *added =
        loaded_note->whole->claim || !loaded_note->claims.count || !loaded_note->claims.items->id
            ? loaded_note->whole
            : loaded_note->claims.items;

    if (!(err =
              bury(&tombstone, &none, change, added, &(struct burial){.reason = undoing->reason})))
        change_report(change, tombstone);
    return err;
}

static struct error *retract_added(struct undoing *undoing)
{
    struct error *err = NULL;

    for (size_t i = 0; !err && i < undoing->new_notes.count; i++)
        err = retract_note(undoing, undoing->new_notes.items[i]);
    ARRAY_EACH (claim, &undoing->added)
        if (!err && claim->text && !strings_contain(&undoing->new_notes, claim->path) &&
            !strings_contain(&undoing->former_paths, claim->path))
            err = bury_lost(undoing->change, claim, undoing->reason);
    return err;
}

struct undone_files {
    ARRAY_OF(struct file_write);
};

static struct error *read_commit(struct undone_files *out, const struct change *change,
                                 struct arena *scratch, const git_commit *commit)
{
    git_repository *repository = git_commit_owner(commit);
    struct arena *arena = change->arena;
    struct changed_files files;
    struct error *err = past_changed_files(&files, scratch, change->vault, commit);

    ARRAY_EACH (changed, &files) {
        struct file_write file = {.path = arena_strdup(arena, changed->path)};

        if (err ||
            (err = past_read(&file.before, arena, change->vault, repository, file.path,
                             &changed->before)) ||
            (err = past_read(&file.after, arena, change->vault, repository, file.path,
                             &changed->after)))
            return err;
        ARRAY_PUSH(arena, out, file);
    }
    return err;
}

static struct error *undo_files(struct undoing *undoing, struct arena *scratch,
                                const git_commit *commit)
{
    struct undone_files files = {0};
    struct error *err;

    /* Without its parent, the commit would seem to have added every file. */
    if (!repository_parent(scratch, commit))
        return error_new(ERROR_INPUT,
                         "this clone's history starts there, so what it changed is not known; in "
                         "a shallow clone, run 'git fetch --unshallow'");
    if ((err = read_commit(&files, undoing->change, scratch, commit)))
        return err;
    /* Hand edits are undone only by name, and whoever names them asks for that. */
    if (!is_by_hand(scratch, commit))
        err = fingerprint_check(scratch, commit, files.items, files.count);
    for (size_t i = 0; !err && i < files.count; i++)
        err = undo_file(undoing, &files.items[i]);
    return err ? err : retract_added(undoing);
}

static struct error *undo_chosen(struct change *change, struct undo_request *request,
                                 struct arena *scratch, git_commit *commit)
{
    struct arena *arena = change->arena;
    const char *id = repository_format_id(arena, git_commit_id(commit));
    struct undoing undoing = {change, .reason = arena_printf(arena, "undid %.8s", id)};
    struct error *err = purge_check_undo(change, commit);

    request->undone = id;
    if (err)
        return error_context(err, "cannot undo %.8s", id);
    request->subject = arena_strdup(arena, text_or(git_commit_summary(commit), ""));
    change_describe(change, "Undo \"%s\"", request->subject);
    ARRAY_PUSH(arena, &change->trailers, arena_printf(arena, TRAILER_UNDOES "%s", id));
    err = error_context(undo_files(&undoing, scratch, commit), "cannot undo %.8s", id);
    if (!err || err->kind == ERROR_SYSTEM || request->commit)
        return err;
    return error_new(ERROR_INPUT, "%s; to pass over it, name a commit from 'doxa log'",
                     error_take(scratch, err));
}

static struct error *undo_commit(struct change *change, void *context)
{
    struct undo_request *request = context;

    if (txn_cannot_commit(change->txn))
        return error_new(ERROR_SYSTEM, "cannot undo: %s", txn_cannot_commit(change->txn));

    struct arena *scratch = arena_new();
    git_commit *commit = NULL;
    struct error *err = choose_commit(&commit, change, scratch, request->commit);

    if (!err)
        err = undo_chosen(change, request, scratch, commit);
    arena_free(scratch);
    return err;
}

struct error *change_undo(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct undo_request *request, bool dry_run)
{
    if (!vault->settings.commits && !request->commit)
        return error_new(
            ERROR_INPUT,
            "this vault has 'commit: never', so doxa has no commit to undo; restore the note with git and run 'doxa commit', or name a commit");
    return change_run(out, arena, vault, "undo", dry_run, undo_commit, request);
}
