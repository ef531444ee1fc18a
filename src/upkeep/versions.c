#include "upkeep/versions.h"

#include "base/path.h"
#include "history/git_command.h"
#include "history/past.h"
#include "vault/settings_notes.h"

static struct note read_version(struct change *change, const char *path, const char *commit)
{
    git_repository *repository = txn_repository(change->txn);
    struct arena *scratch = arena_new();
    struct note note = {0};
    struct span bytes = {0};
    git_tree *tree;
    const char *stored = path_join(scratch, vault_prefix(change->vault), path);

    if (!error_failed(repository_tree_of(&tree, scratch, repository, commit)))
        error_free(
            stored_read(&bytes, change->arena, repository, stored, stored_find(tree, stored)));
    arena_free(scratch);
    if (!bytes.data || bytes.length > NOTE_SIZE_LIMIT ||
        error_failed(
            settings_read_note(&note, change->arena, &change->vault->settings, path, bytes)))
        return (struct note){0};
    return note;
}

static struct note version_in(struct change *change, const char *path, const char *commit)
{
    const char *key = arena_printf(change->arena, "%s:%s", commit, path);
    struct note *known = map_get(&change->versions, key);

    if (!known) {
        known = map_ensure(&change->versions, change->arena, key, sizeof *known);
        *known = read_version(change, path, commit);
    }
    return *known;
}

struct note version_committed(struct change *change, const char *path)
{
    return version_in(change, path, "HEAD");
}

static struct strings ask_git_for_lines(struct change *change, struct strings arguments)
{
    const char *key = strings_join(change->arena, &arguments, " ");
    struct strings *lines = map_get(&change->versions, key);
    struct span output;

    if (lines)
        return *lines;
    lines = map_ensure(&change->versions, change->arena, key, sizeof *lines);
    if (!error_failed(gitcli_ask(&output, change->arena, txn_repository(change->txn), arguments)))
        *lines = text_split(change->arena, output.data, '\n');
    return *lines;
}

/* The latest commits that changed the note, newest first. */
static struct strings recent_commits(struct change *change, const char *path)
{
    struct arena *arena = change->arena;
    const char *pathspec =
        arena_printf(arena, ":(literal)%s", path_join(arena, vault_prefix(change->vault), path));

    return ask_git_for_lines(change,
                             process_arguments(arena, "git", "rev-list", "--max-count=50",
                                               "--date-order", "HEAD", "--", pathspec, NULL));
}

json_t *version_last_stamp(struct change *change, const char *path, const char *id)
{
    struct strings commits = recent_commits(change, path);

    ARRAY_EACH (commit, &commits) {
        struct note version = version_in(change, path, *commit);
        json_t *keys = version_find_stamp(&version, id);

        if (keys)
            return keys;
    }
    return NULL;
}

struct map version_words(struct arena *arena, const struct note *note)
{
    struct map words = {0};

    ARRAY_EACH (claim, &note->claims)
        map_put(&words, arena, claim->text_hash, claim);
    return words;
}

static struct map words_in(struct change *change, const char *path, const char *commit)
{
    const char *key = arena_printf(change->arena, "words of %s:%s", commit, path);
    struct map *known = map_get(&change->versions, key);

    if (!known) {
        struct note version = version_in(change, path, commit);

        known = map_ensure(&change->versions, change->arena, key, sizeof *known);
        *known = version_words(change->arena, &version);
    }
    return *known;
}

struct map version_words_beside(struct change *change, const char *path, const char *id,
                                const char *text_hash)
{
    struct strings commits = recent_commits(change, path);

    ARRAY_EACH (commit, &commits) {
        struct map words = words_in(change, path, *commit);

        if (map_get(&words, text_hash))
            return words;
    }
    if (past_has_ledger(change->vault, txn_repository(change->txn), id))
        return (struct map){0};
    return words_in(change, path, "HEAD");
}

struct note version_nearest(struct change *change, const char *path, const struct note *now)
{
    struct strings commits = recent_commits(change, path);
    struct map standing = version_words(change->arena, now);
    struct note nearest = {0};
    size_t least = SIZE_MAX;

    ARRAY_EACH (commit, &commits) {
        struct note version = version_in(change, path, *commit);
        struct map words = words_in(change, path, *commit);
        size_t distance = 0;

        ARRAY_EACH (claim, &version.claims)
            distance += !map_get(&standing, claim->text_hash);
        ARRAY_EACH (claim, &now->claims)
            distance += !map_get(&words, claim->text_hash);
        if (distance < least) {
            least = distance;
            nearest = version;
        }
    }
    return nearest;
}

const struct claim *version_find_claim(const struct note *note, const char *text_hash)
{
    ARRAY_EACH (claim, &note->claims)
        if (text_equal(claim->text_hash, text_hash))
            return claim;
    return NULL;
}

json_t *version_find_stamp(const struct note *note, const char *id)
{
    ARRAY_EACH (claim, &note->claims)
        if (text_equal(json_get_text(claim->stamp.keys, STAMP_ID), id))
            return claim->stamp.keys;
    return text_equal(json_get_text(note->stamp.keys, STAMP_ID), id) ? note->stamp.keys : NULL;
}

struct sought_memory {
    const char *path, *id, *text_hash;
};

static bool commit_has(struct change *change, const char *commit, struct sought_memory sought)
{
    struct note note = version_in(change, sought.path, commit);

    return version_find_stamp(&note, sought.id) || version_find_claim(&note, sought.text_hash);
}

static bool is_in_a_stash(struct change *change, struct sought_memory sought)
{
    git_repository *repository = txn_repository(change->txn);
    git_oid latest;

    if (git_reference_name_to_id(&latest, repository, "refs/stash") < 0)
        return false;

    struct strings stashes =
        ask_git_for_lines(change, process_arguments(change->arena, "git", "rev-list",
                                                    "--walk-reflogs", "refs/stash", NULL));

    ARRAY_EACH (stash, &stashes)
        if (commit_has(change, *stash, sought) &&
            !commit_has(change, arena_printf(change->arena, "%s^", *stash), sought))
            return true;
    return false;
}

/* Ledgers that are not committed yet stay in the work tree when the user switches branches. */
static bool is_on_another_branch(struct change *change, struct sought_memory sought)
{
    struct arena *arena = change->arena;

    if (past_has_ledger(change->vault, txn_repository(change->txn), sought.id))
        return false;

    struct strings tips = ask_git_for_lines(
        change, process_arguments(arena, "git", "for-each-ref", "--no-merged=HEAD",
                                  "--format=%(objectname)", "refs/heads", NULL));

    ARRAY_EACH (tip, &tips)
        if (commit_has(change, *tip, sought))
            return true;
    return false;
}

bool version_is_put_aside(struct change *change, const char *path, const char *id,
                          const char *text_hash)
{
    struct sought_memory sought = {path, id, text_hash};
    bool is_elsewhere = is_in_a_stash(change, sought) ||
                        (!change->vault->settings.commits && is_on_another_branch(change, sought));

    return is_elsewhere && !commit_has(change, "HEAD", sought);
}
