#include "history/journal.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *hash_or_empty(struct arena *arena, struct span bytes)
{
    return bytes.data ? hash_hex(arena, bytes, HASH_DIGITS) : "";
}

/* A field is its length, a newline and its bytes, since neither names nor notes need be UTF-8. */
static void add_field(struct buffer *out, struct span field)
{
    buffer_printf(out, "%lld\n", field.data ? (long long)field.length : -1);
    buffer_add_span(out, field);
}

static struct span take_field(struct span *rest)
{
    char *start;
    long long length = strtoll(rest->data, &start, 10);
    size_t used = (size_t)(++start - rest->data) + (length < 0 ? 0 : (size_t)length);

    *rest = span_slice(*rest, used < rest->length ? used : rest->length, rest->length);
    return length < 0 ? (struct span){0} : (struct span){start, (size_t)length};
}

struct error *journal_save(struct arena *arena, const struct vault *vault, struct journal *journal)
{
    const char *path = vault_state_path(arena, vault, "journal");
    struct buffer bytes = buffer_new(arena);

    add_field(&bytes, span_of(journal->head));
    add_field(&bytes, span_of(journal->subject));
    add_field(&bytes, span_of(journal->tip));
    add_field(&bytes, span_of(journal->through_program ? "git" : ""));
    ARRAY_EACH (adopted, &journal->adopted)
        add_field(&bytes, span_of(*adopted));
    add_field(&bytes, (struct span){0});
    ARRAY_EACH (write, journal) {
        write->after_hash = hash_or_empty(arena, write->after);
        add_field(&bytes, span_of(write->path));
        add_field(&bytes, write->before);
        add_field(&bytes, span_of(write->after_hash));
        add_field(&bytes, span_of(arena_printf(arena, "%o", (unsigned)write->before_mode)));
    }
    buffer_add_text(&bytes, hash_hex(arena, buffer_span(&bytes), HASH_DIGITS));

    struct error *err = file_write(path, buffer_span(&bytes), 0600, true);

    return err ? err : file_sync(path_parent(arena, path));
}

struct error *journal_load(struct journal *out, struct arena *arena, const struct vault *vault)
{
    struct span rest;
    struct error *err =
        file_read(&rest, arena, vault_state_path(arena, vault, "journal"), SIZE_MAX);

    *out = (struct journal){.head = "", .subject = ""};
    if (err || rest.length < HASH_DIGITS)
        return err;
    rest.length -= HASH_DIGITS;
    if (!text_equal(hash_hex(arena, rest, HASH_DIGITS), rest.data + rest.length))
        return NULL;
    out->head = span_copy(arena, take_field(&rest));
    out->subject = span_copy(arena, take_field(&rest));

    struct span tip = take_field(&rest);

    out->tip = tip.data ? span_copy(arena, tip) : NULL;
    out->through_program = take_field(&rest).length > 0;
    for (struct span path; (path = take_field(&rest)).data;)
        ARRAY_PUSH(arena, &out->adopted, span_copy(arena, path));
    while (rest.length) {
        struct file_write write = {.path = span_copy(arena, take_field(&rest))};

        write.before = take_field(&rest);
        write.after_hash = span_copy(arena, take_field(&rest));
        write.before_mode = (mode_t)strtoul(span_copy(arena, take_field(&rest)), NULL, 8);
        ARRAY_PUSH(arena, out, write);
    }
    return NULL;
}

struct error *journal_remove(struct arena *arena, const struct vault *vault, bool sync)
{
    const char *path = vault_state_path(arena, vault, "journal");

    if (unlink(path) < 0 && errno != ENOENT)
        return error_errno("cannot remove %s", path);
    return sync ? file_sync(path_parent(arena, path)) : NULL;
}

struct error *sync_file_system(const char *folder)
{
#ifdef __linux__
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    struct error *err = fd < 0 || syncfs(fd) < 0 ? error_errno("cannot sync %s", folder) : NULL;

    if (fd >= 0)
        close(fd);
    return err;
#else
    (void)folder;
    sync();
    return NULL;
#endif
}

/* One file on its way. The draft stands beside the target, so that a rename can reach it. */
struct swap {
    const char *target, *draft;
    struct arena *arena;
};

static struct swap swap_for(struct arena *arena, const struct vault *vault, const char *path)
{
    const char *target = path_join(arena, vault->work_tree, path);

    return (struct swap){target,
                         arena_printf(arena, "%s/.doxa-%s.tmp", path_parent(arena, target),
                                      hash_hex(arena, span_of(path), 12)),
                         arena};
}

struct error *journal_read_file(struct span *bytes, mode_t *mode, struct arena *arena,
                                const char *path)
{
    char target[PATH_MAX];
    struct stat status;

    *bytes = (struct span){0};
    *mode = lstat(path, &status) == 0 ? status.st_mode : 0;
    if (!S_ISLNK(*mode))
        return file_read_if_present(bytes, arena, path, SIZE_MAX);

    ssize_t length = readlink(path, target, sizeof target);

    if (length < 0)
        return error_errno("cannot read %s", path);
    *bytes = (struct span){arena_strndup(arena, target, (size_t)length), (size_t)length};
    return NULL;
}

static struct span current_bytes(struct arena *arena, const char *path)
{
    struct span bytes;
    mode_t mode;

    error_free(journal_read_file(&bytes, &mode, arena, path));
    return bytes;
}

/* Of a wanted mode, only whether it is executable counts. */
static mode_t permissions(mode_t old, mode_t wanted)
{
    if (!wanted || (wanted & S_IXUSR) == (old & S_IXUSR))
        return old & 07777;
    return (old & 07666) | (wanted & S_IXUSR ? (old & 0444) >> 2 : 0);
}

static struct error *write_draft(const struct swap *swap, struct span bytes, mode_t mode, bool sync)
{
    struct stat old;
    bool existed = lstat(swap->target, &old) == 0 && !S_ISLNK(old.st_mode);
    struct error *err = folder_make(path_parent(swap->arena, swap->target));

    if (!err && S_ISLNK(mode))
        return symlink(span_copy(swap->arena, bytes), swap->draft) < 0
                   ? error_errno("cannot make the link %s", swap->target)
                   : NULL;
    if (err ||
        (err = file_write(swap->draft, bytes, existed ? 0600 : permissions(0666, mode), sync)))
        return err;
    /* Only root may give a file away; for anyone else it is theirs already, or stays so. */
    if (existed &&
        ((chown(swap->draft, old.st_uid, old.st_gid) < 0 && errno != EPERM && errno != EINVAL) ||
         chmod(swap->draft, permissions(old.st_mode, mode)) < 0))
        return error_errno("cannot keep the mode of %s", swap->target);
    return NULL;
}

enum move { MOVED, MOVE_RACED, MOVE_FAILED, MOVE_UNSUPPORTED };

/* Editors ignore our lock. An exchange lets us look at what we displaced, and put it back. */
static enum move move_atomically(const struct swap *swap, struct span before)
{
#ifdef RENAME_EXCHANGE
    if (renameat2(AT_FDCWD, swap->draft, AT_FDCWD, swap->target,
                  before.data ? RENAME_EXCHANGE : RENAME_NOREPLACE) < 0) {
        if (errno == EINVAL || errno == ENOSYS)
            return MOVE_UNSUPPORTED;
        return errno == EEXIST || errno == ENOENT ? MOVE_RACED : MOVE_FAILED;
    }
    if (before.data && !span_equal(current_bytes(swap->arena, swap->draft), before))
        return rename(swap->draft, swap->target) < 0 ? MOVE_FAILED : MOVE_RACED;
    return before.data && unlink(swap->draft) < 0 ? MOVE_FAILED : MOVED;
#else
    (void)swap;
    (void)before;
    return MOVE_UNSUPPORTED;
#endif
}

static enum move move_into_place(const struct swap *swap, const struct file_write *write)
{
    if (!span_equal(current_bytes(swap->arena, swap->target), write->before))
        return MOVE_RACED;
    if (!write->after.data)
        return unlink(swap->target) < 0 ? MOVE_FAILED : MOVED;

    enum move move = move_atomically(swap, write->before);

    if (move != MOVE_UNSUPPORTED)
        return move;
    return rename(swap->draft, swap->target) < 0 ? MOVE_FAILED : MOVED;
}

/* The folders whose lists of names will change, down from the first that exists already. */
static void note_folders(struct strings *folders, struct arena *arena, const char *target)
{
    const char *folder = target;

    do {
        folder = path_parent(arena, folder);
        ARRAY_PUSH(arena, folders, folder);
    } while (!folder_exists(folder));
}

struct error *journal_apply(bool *raced, struct arena *arena, const struct vault *vault,
                            const struct journal *journal)
{
    bool bulk = journal->count > BULK_FILES;
    struct strings folders = {0};
    struct error *err = NULL;

    for (size_t i = 0; !err && i < journal->count; i++) {
        struct swap swap = swap_for(arena, vault, journal->items[i].path);

        note_folders(&folders, arena, swap.target);
        err = journal->items[i].after.data
                  ? write_draft(&swap, journal->items[i].after, journal->items[i].after_mode, !bulk)
                  : NULL;
    }
    if (!err && bulk)
        err = sync_file_system(vault->folder);
    for (size_t i = 0; !err && i < journal->count; i++) {
        struct swap swap = swap_for(arena, vault, journal->items[i].path);
        enum move move = move_into_place(&swap, &journal->items[i]);

        if ((*raced = move == MOVE_RACED))
            err = error_new(ERROR_SYSTEM, "%s keeps changing under doxa; try again", swap.target);
        else if (move == MOVE_FAILED)
            err = error_errno("cannot replace %s", swap.target);
    }
    strings_sort_unique(&folders);
    for (size_t i = 0; !err && !bulk && i < folders.count; i++)
        err = file_sync(folders.items[i]);
    return err || !bulk ? err : sync_file_system(vault->folder);
}

static struct error *restore(const struct swap *swap, const struct file_write *write)
{
    const char *now = hash_or_empty(swap->arena, current_bytes(swap->arena, swap->target));
    struct swap back = {swap->target, arena_printf(swap->arena, "%s~", swap->draft), swap->arena};
    struct error *err = NULL;

    if (text_equal(now, write->after_hash)) {
        /* A draft beside what we wrote is what the exchange displaced: the old file, or an
         * editor's. */
        bool displaced = write->before.data && file_exists(swap->draft);

        if (write->before.data && !displaced)
            err = write_draft(&back, write->before, write->before_mode, true);
        if (!err && (write->before.data ? rename(displaced ? swap->draft : back.draft, swap->target)
                                        : unlink(swap->target)) < 0)
            err = error_errno("cannot restore %s", swap->target);
        err = err ? err : file_sync(path_parent(swap->arena, swap->target));
    }
    unlink(back.draft);
    if (!err)
        unlink(swap->draft);
    return err;
}

struct error *journal_roll_back(struct arena *arena, const struct vault *vault,
                                const struct journal *journal)
{
    struct error *err = NULL;

    ARRAY_EACH (write, journal) {
        struct swap swap = swap_for(arena, vault, write->path);

        err = error_first(err, restore(&swap, write));
    }
    return err;
}
