#include "anchor/rename.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "history/changes.h"

#include <string.h>

/* A large commit may add thousands of files; only so many are read to compare them. */
enum { COMPARISON_LIMIT = 400 };

struct rename_version {
    const char *path;
    git_oid id;
};

struct rename_versions {
    ARRAY_OF(struct rename_version);
};

struct rename_move {
    struct arena *arena;
    git_repository *repository;
    const char *path;
    struct rename_versions removed, added;
    bool folder;
};

struct line_hashes {
    ARRAY_OF(uint64_t);
};

static void note_change(void *context, const struct tree_change *change)
{
    struct rename_move *move = context;

    if (change->folder)
        move->folder |= text_equal(change->path, move->path);
    else if (!change->before)
        ARRAY_PUSH(
            move->arena, &move->added,
            (struct rename_version){arena_strdup(move->arena, change->path), *change->after});
    else if (!change->after && path_within(change->path, move->path))
        ARRAY_PUSH(
            move->arena, &move->removed,
            (struct rename_version){arena_strdup(move->arena, change->path), *change->before});
}

static int compare_hashes(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static struct line_hashes hash_lines(struct arena *arena, const struct rename_move *move,
                                     const git_oid *id)
{
    struct line_hashes hashes = {0};
    struct span text, line;

    if (error_failed(repository_read_blob(&text, arena, move->repository, id)))
        return hashes;
    /* Blank lines and lone brackets are in every file. */
    while (span_next_line(&line, &text))
        if (span_trim(line).length > 3)
            ARRAY_PUSH(arena, &hashes, hash_quick(span_trim(line), 0));
    ARRAY_SORT(&hashes, compare_hashes);
    return hashes;
}

/* The share of the longer file's lines that both have. */
static double likeness(const struct rename_move *move, const struct line_hashes *old,
                       const git_oid *id)
{
    struct arena *scratch = arena_new();
    struct line_hashes new = hash_lines(scratch, move, id);
    size_t shared = 0, longer = old->count > new.count ? old->count : new.count;

    for (size_t i = 0, j = 0; i < old->count && j < new.count;) {
        int order = compare_hashes(&old->items[i], &new.items[j]);

        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    arena_free(scratch);
    return longer ? (double)shared / (double)longer : 0;
}

static const char *find_moved_file(const struct rename_move *move, const struct rename_version *old)
{
    struct line_hashes lines = hash_lines(move->arena, move, &old->id);
    const char *best = NULL;
    double best_score = 0;

    ARRAY_EACH (new, &move->added) {
        bool same_name = text_equal(path_name(new->path), path_name(old->path));
        double score = 0;

        if (git_oid_equal(&new->id, &old->id))
            score = 1;
        else if (same_name || move->added.count <= COMPARISON_LIMIT)
            score = likeness(move, &lines, &new->id);
        if (score >= 0.5 && score + same_name > best_score) {
            best = new->path;
            best_score = score + same_name;
        }
    }
    return best;
}

/* Each added file votes for the folder in which it has the path of a removed one. A folder that
 * kept its own name may also have been rearranged inside. */
static const char *find_moved_folder(const struct rename_move *move)
{
    struct map inner_paths = {0}, names = {0}, votes = {0};
    size_t most = move->removed.count / 2;
    const char *best = NULL;

    ARRAY_EACH (old, &move->removed) {
        map_put(&inner_paths, move->arena, path_within(old->path, move->path), old);
        map_put(&names, move->arena, path_name(old->path), old);
    }
    ARRAY_EACH (new, &move->added) {
        for (const char *cut = strchr(new->path, '/'); cut; cut = strchr(cut + 1, '/')) {
            const char *folder = arena_strndup(move->arena, new->path, (size_t)(cut - new->path));
            size_t *count = map_ensure(&votes, move->arena, folder, sizeof *count);

            if (!map_get(&inner_paths, cut + 1) &&
                !(text_equal(path_name(folder), path_name(move->path)) &&
                  map_get(&names, path_name(new->path))))
                continue;
            if (++*count > most) {
                most = *count;
                best = folder;
            }
        }
    }
    return best;
}

const char *rename_find(struct arena *arena, git_repository *repository, const git_oid *commit,
                        const char *path)
{
    struct rename_move move = {.arena = arena_new(), .repository = repository, .path = path};
    struct changes_visitor visitor = {.within = "", .change = note_change, .context = &move};
    const char *moved = NULL;

    if (!error_failed(changes_walk_commit(repository, commit, &visitor)) && move.removed.count)
        moved = move.folder ? find_moved_folder(&move) : find_moved_file(&move, move.removed.items);
    moved = arena_strdup(arena, moved);
    arena_free(move.arena);
    return moved;
}
