/* Git's history, which a purge leaves as it is: where the words are in it, and keeping them there.
 */
#include "base/file.h"
#include "base/path.h"
#include "history/past.h"
#include "purge/purging.h"
#include "vault/settings_notes.h"

struct tracing {
    const struct purging *purging;
    const char *first; /* the oldest commit so far that holds the words */
    const char *base;  /* the latest first parent that does not descend from it, or NULL */
};

static bool version_quotes(const struct purging *purging, struct arena *scratch,
                           const git_commit *commit, const struct changed_file *file)
{
    struct span text;

    if (git_oid_is_zero(&file->after))
        return false;
    ARRAY_EACH (moved, &purging->moved)
        if (text_equal(moved->from, file->path))
            return true;
    return map_get(&purging->ids, vault_ledger_id(scratch, file->path)) ||
           (!error_failed(past_read(&text, scratch, purging->vault, git_commit_owner(commit),
                                    file->path, &file->after)) &&
            !error_failed(encoding_decode(&text, NULL, scratch, text)) &&
            quotes_stand_in(purging->quotes, text, TELLING));
}

static struct error *look_for_words(bool *done, struct arena *scratch, const git_commit *commit,
                                    void *context)
{
    struct tracing *tracing = context;
    const struct purging *purging = tracing->purging;
    bool found = quotes_stand_in(purging->quotes, span_of(git_commit_message(commit)), TELLING);
    struct changed_files files = {0};
    struct error *err = found ? NULL : past_changed_files(&files, scratch, purging->vault, commit);

    for (size_t i = 0; !err && !found && i < files.count; i++) {
        struct arena *own = arena_new();

        found = version_quotes(purging, own, commit, &files.items[i]);
        arena_free(own);
    }
    if (found)
        tracing->first = repository_format_id(purging->arena, git_commit_id(commit));
    *done = false;
    return err;
}

/* A merge need not show words that its other side added and took out again. */
static struct error *look_on_both_sides(bool *done, struct arena *scratch, const git_commit *commit,
                                        void *context)
{
    struct tracing *tracing = context;
    const char *known = tracing->first;
    struct error *err = look_for_words(done, scratch, commit, tracing);

    if (!err)
        err = past_each_merged(scratch, commit, look_for_words, tracing);
    if (tracing->first != known)
        tracing->base =
            git_commit_parentcount(commit)
                ? repository_format_id(tracing->purging->arena, git_commit_parent_id(commit, 0))
                : NULL;
    return err;
}

static const char *push_command(struct arena *arena, git_repository *repository)
{
    const char *own = text_or(repository_branch(arena, repository), "HEAD");
    const char *remote = repository_setting(arena, repository,
                                            arena_printf(arena, "branch.%s.remote", own)),
               *branch = repository_setting(arena, repository,
                                            arena_printf(arena, "branch.%s.merge", own));

    if (!remote && repository_setting(arena, repository, "remote.origin.url"))
        remote = "origin";
    if (!remote || text_equal(remote, "."))
        return NULL;
    return arena_printf(
        arena, "git push --force-with-lease %s %s", text_shell_word(arena, remote),
        text_shell_word(arena, branch ? arena_printf(arena, "HEAD:%s", branch) : "HEAD"));
}

struct error *purge_trace_history(const struct purging *purging)
{
    struct arena *arena = purging->arena;
    git_repository *repository = txn_repository(purging->change->txn);
    struct strings *commands = &purging->result->commands;
    struct tracing tracing = {.purging = purging};
    struct error *err = past_each_commit(repository, look_on_both_sides, &tracing);
    const char *push = push_command(arena, repository);

    if (err || !(purging->result->first_commit = tracing.first))
        return err;
    ARRAY_PUSH(arena, commands,
               tracing.base ? arena_printf(arena, "git reset --soft %.12s", tracing.base)
                            : "git update-ref -d HEAD");
    ARRAY_PUSH(arena, commands,
               "git commit --quiet -m 'Squash the history that held purged words'");
    if (push)
        ARRAY_PUSH(arena, commands, push);
    ARRAY_PUSH(arena, commands, "git reflog expire --expire=now --all");
    ARRAY_PUSH(arena, commands, "git gc --quiet --prune=now");
    return NULL;
}

struct recalling {
    struct purging *purging;
    struct strings wanted; /* ids of purge entries */
    struct map wordings;
};

static void recall_from(struct recalling *recalling, const char *changed, struct span old)
{
    struct purging *purging = recalling->purging;
    struct arena *arena = purging->arena;
    const char *path = arena_strdup(arena, changed), *id = vault_ledger_id(arena, path);
    struct ledger ledger;
    struct note note;

    if (map_get(&purging->ids, id)) {
        ledger_parse(&ledger, arena, old, INT64_MAX);
        purge_note_ledger(purging, &ledger);
    }
    if (!old.data || !vault_is_note(purging->vault, path) ||
        error_failed(settings_read_note(&note, arena, &purging->vault->settings, path, old)))
        return;
    ARRAY_EACH (claim, &note.claims)
        if (map_get(&recalling->wordings, claim->text_hash))
            purge_note_claim(purging, arena_strdup(arena, claim->text), QUOTE_IF_PECULIAR);
    ARRAY_EACH (block, &note.prose_blocks)
        if (!block->is_one_claim && map_get(&recalling->wordings, text_hash_of(arena, block->text)))
            purge_note_claim(purging, arena_strdup(arena, block->text), QUOTE_IF_PECULIAR);
    id = json_get_text(note.stamp.keys, STAMP_ID);
    if (map_get(&purging->ids, id) && !file_exists(vault_path(arena, purging->vault, path)))
        ARRAY_PUSH(arena, &purging->moved,
                   (struct moved_note){path, purge_grave_of(purging, id), NULL});
}

static struct error *read_shared_ledger(struct ledger *out, struct arena *scratch,
                                        const struct vault *vault, const git_commit *commit)
{
    const char *path =
        path_join(scratch, vault_prefix(vault), vault_ledger_path(scratch, VAULT_LEDGER_ID));
    struct span text = {0};
    git_tree *tree;
    struct error *err = repository_tree(&tree, scratch, commit);

    err = err ? err : repository_read(&text, scratch, tree, path);
    *out = purged_entries(scratch, text);
    return err;
}

static bool has_entry(const struct ledger *ledger, const char *id)
{
    ARRAY_EACH (entry, ledger)
        if (text_equal(entry->id, id))
            return true;
    return false;
}

/* The commit that brought a purge here changed the notes that had its words. */
static struct error *look_for_purges(bool *done, struct arena *scratch, const git_commit *commit,
                                     void *context)
{
    struct recalling *recalling = context;
    const struct vault *vault = recalling->purging->vault;
    size_t wanted = recalling->wanted.count;
    struct changed_files files = {0};
    struct ledger earlier;
    struct span before;
    struct error *err =
        read_shared_ledger(&earlier, scratch, vault, repository_parent(scratch, commit));

    recalling->wanted.count = 0;
    for (size_t i = 0; i < wanted; i++)
        if (has_entry(&earlier, recalling->wanted.items[i]))
            recalling->wanted.items[recalling->wanted.count++] = recalling->wanted.items[i];
    if (!err && recalling->wanted.count < wanted)
        err = past_changed_files(&files, scratch, vault, commit);
    for (size_t i = 0; !err && i < files.count; i++)
        if (!(err = past_read(&before, scratch, vault, git_commit_owner(commit),
                              files.items[i].path, &files.items[i].before)))
            recall_from(recalling, files.items[i].path, before);
    *done = !recalling->wanted.count;
    return err;
}

struct error *purge_recall_words(struct purging *purging, const struct strings *entries)
{
    struct recalling recalling = {.purging = purging};

    ARRAY_EACH (id, entries)
        ARRAY_PUSH(purging->arena, &recalling.wanted, *id);
    ARRAY_EACH (words, &purging->wordings)
        map_put(&recalling.wordings, purging->arena, *words, purging);
    return entries->count
               ? past_each_commit(txn_repository(purging->change->txn), look_for_purges, &recalling)
               : NULL;
}

static struct error *check_ledger(struct change *change, struct arena *scratch,
                                  const git_commit *commit, const struct changed_file *file)
{
    struct span before, after, now;
    struct ledger written, standing;
    struct error *err;

    if ((err = past_read(&before, scratch, change->vault, git_commit_owner(commit), file->path,
                         &file->before)) ||
        (err = past_read(&after, scratch, change->vault, git_commit_owner(commit), file->path,
                         &file->after)) ||
        (err = vault_read(&now, scratch, change->vault, file->path)))
        return err;

    size_t purges = purged_entries(scratch, after).count;

    if (purges > purged_entries(scratch, before).count)
        return error_new(
            ERROR_INPUT,
            "it is a purge, which is for good; to undo an earlier change, name its commit");
    if (purges >= purged_entries(scratch, now).count)
        return NULL;

    bool erased = !text_equal(vault_ledger_id(scratch, file->path), VAULT_LEDGER_ID);

    ledger_parse(&written, scratch, after, INT64_MAX);
    ledger_parse(&standing, scratch, now, INT64_MAX);
    erased |= written.count && !has_entry(&standing, written.items[written.count - 1].id);
    return erased ? error_new(ERROR_INPUT, "words in it have been purged since") : NULL;
}

/* Whatever doxa takes out of a note goes into a ledger, so a purge would have met it there. */
struct error *purge_check_undo(struct change *change, const git_commit *commit)
{
    struct arena *scratch = arena_new();
    const char *verb = past_trailer(scratch, commit, TRAILER_CHANGE);
    struct changed_files files = {0};
    struct ledger then;
    struct span now = {0};
    struct error *err = read_shared_ledger(&then, scratch, change->vault, commit);

    if (!err &&
        !(err = vault_read(&now, scratch, change->vault,
                           vault_ledger_path(scratch, VAULT_LEDGER_ID))) &&
        purged_entries(scratch, now).count)
        err = past_changed_files(&files, scratch, change->vault, commit);
    for (size_t i = 0; !err && i < files.count; i++)
        if (vault_ledger_id(scratch, files.items[i].path))
            err = check_ledger(change, scratch, commit, &files.items[i]);
    if (!err && then.count < purged_entries(scratch, now).count &&
        (!verb || text_listed(CHANGE_HAND_EDITS "\nsync\nconfig", verb)))
        err = error_new(ERROR_INPUT,
                        "it is older than a purge, and could bring back what that erased");
    arena_free(scratch);
    return err;
}
