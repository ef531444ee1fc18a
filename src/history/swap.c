#include "history/swap.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/system.h"
#include "history/diff.h"
#include "history/durable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* One file on its way. The draft stands beside the target, so that a rename can reach it. */
struct swap {
    struct arena *arena;
    const char *target, *draft;
    struct span from, to;
    mode_t mode;
};

struct swaps {
    ARRAY_OF(struct swap);
};

static struct swap swap_for(struct arena *arena, const struct vault *vault,
                            const struct file_write *write, enum swap_direction direction)
{
    const char *target = path_join(arena, vault->work_tree, write->path);
    const char *draft = arena_printf(arena, "%s/.doxa-%s%s.tmp", path_parent(arena, target),
                                     hash_hex(arena, span_of(write->path), 12),
                                     direction == SWAP_BACK ? "-back" : "");

    return direction == SWAP_BACK ? (struct swap){arena,        target,        draft,
                                                  write->after, write->before, write->before_mode}
                                  : (struct swap){arena,         target,       draft,
                                                  write->before, write->after, write->after_mode};
}

static struct span current_bytes(struct arena *arena, const char *path)
{
    struct span bytes;
    mode_t mode;

    error_free(journal_read_file(&bytes, &mode, arena, path));
    return bytes;
}

static bool holds(const char *path, struct span bytes)
{
    if (!bytes.data)
        return !file_exists(path);

    struct arena *scratch = arena_new();
    bool is_same = span_equal(current_bytes(scratch, path), bytes);

    arena_free(scratch);
    return is_same;
}

/* Of a wanted mode, only whether it is executable counts. */
static mode_t permissions(mode_t old, mode_t wanted)
{
    if (!wanted || (wanted & S_IXUSR) == (old & S_IXUSR))
        return old & 07777;
    return (old & 07666) | (wanted & S_IXUSR ? (old & 0444) >> 2 : 0);
}

static struct error *write_draft(const struct swap *swap)
{
    struct stat old;
    bool existed = lstat(swap->target, &old) == 0 && !S_ISLNK(old.st_mode);
    struct error *err = folder_make(path_parent(swap->arena, swap->target));

    if (!err && S_ISLNK(swap->mode))
        return symlink(span_copy(swap->arena, swap->to), swap->draft) < 0
                   ? error_errno("cannot make the link %s", swap->target)
                   : NULL;
    if (err || (err = file_write(swap->draft, swap->to,
                                 existed ? 0600 : permissions(0666, swap->mode), false)))
        return error_context(err, "cannot save %s", swap->target);
    /* Only root may give a file away. Anyone may keep its group, if they are in it. */
    if (existed &&
        ((chown(swap->draft, old.st_uid, old.st_gid) < 0 &&
          chown(swap->draft, (uid_t)-1, old.st_gid) < 0 && errno != EPERM && errno != EINVAL) ||
         chmod(swap->draft, permissions(old.st_mode, swap->mode)) < 0))
        return error_errno("cannot keep the mode of %s", swap->target);
    return NULL;
}

enum swap_move { MOVED, MOVE_RACED, MOVE_FAILED, MOVE_UNSUPPORTED };

/* Exchanges the draft with the target, or gives it the target's name if that is free. */
static enum swap_move move_atomically(const struct swap *swap, bool exchange)
{
#if defined(SYSTEM_LINUX) && defined(RENAME_EXCHANGE)
    if (renameat2(AT_FDCWD, swap->draft, AT_FDCWD, swap->target,
                  exchange ? RENAME_EXCHANGE : RENAME_NOREPLACE) == 0)
        return MOVED;
    if (errno == EINVAL || errno == ENOSYS)
        return MOVE_UNSUPPORTED;
    return errno == EEXIST || errno == ENOENT ? MOVE_RACED : MOVE_FAILED;
#else
    (void)swap, (void)exchange;
    return MOVE_UNSUPPORTED;
#endif
}

/* The draft is an editor's save, which gave way to `ours`. A still later save outranks it. */
static enum swap_move put_back(const struct swap *swap, struct span ours)
{
    for (;;) {
        struct span saved = current_bytes(swap->arena, swap->draft);
        enum swap_move move = move_atomically(swap, ours.data != NULL);

        if (move == MOVE_UNSUPPORTED && rename(swap->draft, swap->target) < 0)
            return MOVE_FAILED;
        if (move == MOVE_FAILED)
            return move;
        if (move != MOVED || !ours.data || holds(swap->draft, ours))
            return MOVE_RACED;
        ours = saved;
    }
}

/* What the move displaced is then in the draft's place, where we can look at it. */
static enum swap_move move_into_place(const struct swap *swap)
{
    if (!holds(swap->target, swap->from))
        return MOVE_RACED;

    enum swap_move move = swap->to.data ? move_atomically(swap, swap->from.data != NULL)
                          : rename(swap->target, swap->draft) < 0 ? MOVE_FAILED
                                                                  : MOVED;

    if (move == MOVE_UNSUPPORTED)
        return rename(swap->draft, swap->target) < 0 ? MOVE_FAILED : MOVED;
    if (move != MOVED || !swap->from.data)
        return move;
    if (!holds(swap->draft, swap->from))
        return put_back(swap, swap->to);
    return unlink(swap->draft) < 0 ? MOVE_FAILED : MOVED;
}

static struct error *write_drafts(struct arena *arena, const struct swaps *swaps)
{
    struct strings drafts = {0};
    struct error *err = NULL;

    for (size_t i = 0; !err && i < swaps->count; i++) {
        const struct swap *swap = &swaps->items[i];

        if (swap->to.data && !(err = write_draft(swap)) && !S_ISLNK(swap->mode))
            ARRAY_PUSH(arena, &drafts, swap->draft);
    }
    return err ? err : sync_together(drafts);
}

/* New files come first and removals last, so that whoever looks meanwhile misses no words. */
static int by_safety(const void *a, const void *b)
{
    const struct swap *first = a, *second = b;
    int order = COMPARE(!first->to.data - !first->from.data, !second->to.data - !second->from.data);

    return order ? order : strcmp(first->target, second->target);
}

/* Without `raced`, a file that has changed is passed over. */
static struct error *replace_files(bool *raced, struct arena *arena, struct swaps *swaps)
{
    struct error *err = write_drafts(arena, swaps);

    ARRAY_SORT(swaps, by_safety);
    for (size_t i = 0; !err && i < swaps->count; i++) {
        const struct swap *swap = &swaps->items[i];
        enum swap_move move = move_into_place(swap);

        if (move == MOVE_FAILED)
            err = error_errno("cannot replace %s", swap->target);
        else if (raced && (*raced = move == MOVE_RACED))
            err = error_new(ERROR_SYSTEM, "%s keeps changing under doxa; try again", swap->target);
        else if (move == MOVE_RACED)
            unlink(swap->draft);
    }
    return err;
}

/* A file's name lasts only if those of all the folders above it do. */
struct error *swap_sync(const struct vault *vault, const struct journal *journal)
{
    struct arena *arena = arena_new();
    struct strings folders = journal_folders(arena, journal, true), present = {0};

    ARRAY_EACH (folder, &folders) {
        const char *path = path_join(arena, vault->work_tree, *folder);

        if (folder_exists(path))
            ARRAY_PUSH(arena, &present, path);
    }

    struct error *err = sync_together(present);

    arena_free(arena);
    return err;
}

struct error *swap_all(bool *raced, const struct vault *vault, const struct journal *journal)
{
    struct arena *scratch = arena_new();
    struct swaps swaps = {.items = arena_array(scratch, journal->count, sizeof *swaps.items),
                          .capacity = journal->count};

    ARRAY_EACH (write, journal)
        ARRAY_PUSH(scratch, &swaps, swap_for(scratch, vault, write, SWAP_FORWARD));

    struct error *err = replace_files(raced, scratch, &swaps);

    arena_free(scratch);
    return err;
}

bool swap_was_built_upon(struct arena *arena, const struct vault *vault,
                         const struct file_write *write)
{
    struct swap swap = swap_for(arena, vault, write, SWAP_FORWARD);
    struct span current = current_bytes(arena, swap.target);

    return current.data && swap.to.data && !span_equal(current, swap.from) &&
           !span_equal(current, swap.to) && !holds(swap.draft, swap.to) &&
           diff_is_kept(arena, swap.from, swap.to, current);
}

/* The target may have got its new bytes in another way, as by a `git pull` after the crash. */
static bool draft_is_unfinished(const struct swap *swap)
{
    struct span draft = current_bytes(swap->arena, swap->draft);

    return draft.data && swap->to.data && draft.length <= swap->to.length &&
           memcmp(draft.data, swap->to.data, draft.length) == 0;
}

/* Any other draft beside what we wrote is what that displaced: the old file, or an editor's save.
 */
static struct error *clear_draft(const struct swap *swap)
{
    if (!file_exists(swap->draft))
        return NULL;
    if (!span_equal(swap->from, swap->to) && swap->from.data && holds(swap->target, swap->to) &&
        !holds(swap->draft, swap->from) && !draft_is_unfinished(swap) &&
        put_back(swap, swap->to) == MOVE_FAILED)
        return error_errno("cannot restore %s", swap->target);
    return unlink(swap->draft) < 0 && errno != ENOENT ? error_errno("cannot remove %s", swap->draft)
                                                      : NULL;
}

struct error *swap_clear_drafts(struct arena *arena, const struct vault *vault,
                                const struct journal *journal)
{
    struct error *err;

    ARRAY_EACH (write, journal) {
        struct swap forward = swap_for(arena, vault, write, SWAP_FORWARD),
                    back = swap_for(arena, vault, write, SWAP_BACK);

        if ((err = clear_draft(&forward)) || (err = clear_draft(&back)))
            return err;
    }
    return NULL;
}

struct error *swap_settle(struct arena *arena, const struct vault *vault,
                          const struct journal *journal, enum swap_direction direction)
{
    struct swaps swaps = {0};
    struct error *err = swap_clear_drafts(arena, vault, journal);

    if (err)
        return err;
    ARRAY_EACH (write, journal) {
        struct swap swap = swap_for(arena, vault, write, direction);

        if (holds(swap.target, swap.from))
            ARRAY_PUSH(arena, &swaps, swap);
    }
    if ((err = replace_files(NULL, arena, &swaps)))
        return err;
    for (size_t i = journal->folders.count; direction == SWAP_BACK && i > 0; i--)
        if (rmdir(path_join(arena, vault->work_tree, journal->folders.items[i - 1])) < 0 &&
            (errno == EIO || errno == EROFS))
            return error_errno("cannot remove %s", journal->folders.items[i - 1]);
    return swap_sync(vault, journal);
}
