#include "history/staging.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <git2/sys/repository.h>
#include <stdio.h>
#include <unistd.h>

enum { GIT_WAIT_MS = 3000, PAUSE_MS = 10 };

static const char MARK[] = "doxa holds this lock, and removes it after a crash.\n";

/* Our lock is a hard link to a file of ours, so that one left by a crash is known for ours. Where
 * there are no links, and in a copy of the repository, its words tell. */
static bool lock_is_ours(struct arena *arena, const struct staging *staging)
{
    struct stat lock, token;
    struct span words;

    if (lstat(staging->lock, &lock) < 0)
        return false;
    return (lstat(staging->token, &token) == 0 && lock.st_ino == token.st_ino &&
            lock.st_dev == token.st_dev) ||
           (!error_failed(file_read(&words, arena, staging->lock, KIB)) &&
            span_equal(words, span_of(MARK)));
}

static bool try_lock(const struct staging *staging)
{
    if (link(staging->token, staging->lock) == 0)
        return true;

    /* Some file systems have no hard links. */
    int fd = open(staging->lock, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0)
        return false;
    file_write_all(fd, span_of(MARK));
    close(fd);
    return true;
}

static struct error *take_lock(struct staging *staging)
{
    int64_t deadline = clock_elapsed_ms() + GIT_WAIT_MS;
    struct error *err = file_write(staging->token, span_of(MARK), 0666, false);

    while (!err && !(staging->locked = try_lock(staging))) {
        if (errno != EEXIST)
            return error_errno("cannot create %s", staging->lock);
        if (clock_elapsed_ms() > deadline)
            return error_new(
                ERROR_SYSTEM,
                "%s exists: a git command is running, or died; wait for it, or remove the file",
                staging->lock);
        clock_sleep_ms(PAUSE_MS);
    }
    return err;
}

static bool remove_file(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT;
}

static bool remove_drafts(const struct staging *staging)
{
    return remove_file(staging->draft) && remove_file(staging->draft_lock);
}

/* The token stays for as long as anything else does, so that the next command clears that. */
static void clear(const struct staging *staging, bool holds_lock)
{
    bool tidy = remove_drafts(staging);

    if ((!holds_lock || remove_file(staging->lock)) && tidy)
        unlink(staging->token);
}

/* libgit2 takes the lock itself when it writes an index, so it is given one under another name. */
static struct error *copy_index(const struct staging *staging, struct arena *arena)
{
    struct span bytes;
    struct stat status;
    struct error *err;

    if (!remove_drafts(staging))
        return error_errno("cannot remove %s", staging->draft);
    if (link(staging->path, staging->draft) == 0 || errno == ENOENT)
        return NULL;
    if ((err = file_read_if_present(&bytes, arena, staging->path, SIZE_MAX)) || !bytes.data ||
        (err = file_write(staging->draft, bytes, 0666, false)))
        return err;
    /* An index's own time says which of its entries are too new to trust. */
    if (stat(staging->path, &status) == 0)
        utimensat(AT_FDCWD, staging->draft, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    return NULL;
}

static void release_index(void *index)
{
    git_index_free(index);
}

static struct staging name_files(struct arena *arena, const struct vault *vault)
{
    return (struct staging){.path = path_join(arena, vault->git_folder, "index"),
                            .lock = path_join(arena, vault->git_folder, "index.lock"),
                            .draft = vault_state_path(arena, vault, "index"),
                            .draft_lock = vault_state_path(arena, vault, "index.lock"),
                            .folder = vault->git_folder,
                            .token = vault_state_path(arena, vault, "token")};
}

void staging_clear_own_lock(struct arena *arena, const struct vault *vault)
{
    struct staging staging = name_files(arena, vault);

    clear(&staging, lock_is_ours(arena, &staging));
}

struct error *staging_open(struct staging *out, struct arena *arena, const struct vault *vault,
                           git_repository *repository)
{
    struct error *err;

    *out = name_files(arena, vault);
    if ((err = take_lock(out)))
        clear(out, false);
    if (err || (err = copy_index(out, arena)))
        return err;
    if (git_index_open(&out->index, out->draft) < 0) {
        out->index = NULL;
        return NULL;
    }
    arena_defer(arena, release_index, out->index);
    git_repository_set_index(repository, out->index);
    return NULL;
}

static git_index_time index_time(struct timespec time)
{
    return (git_index_time){(int32_t)time.tv_sec, (uint32_t)time.tv_nsec};
}

struct error *staging_set(struct staging *staging, const char *path, const git_oid *blob,
                          git_filemode_t mode, const struct stat *status)
{
    git_index_entry entry = {0};

    if (!blob)
        return git_index_remove_bypath(staging->index, path) < 0
                   ? repository_error("cannot unstage %s", path)
                   : NULL;
    if (status)
        entry = (git_index_entry){.ctime = index_time(status->st_ctim),
                                  .mtime = index_time(status->st_mtim),
                                  .dev = (uint32_t)status->st_dev,
                                  .ino = (uint32_t)status->st_ino,
                                  .uid = status->st_uid,
                                  .gid = status->st_gid,
                                  .file_size = (uint32_t)status->st_size};
    entry.path = path;
    entry.id = *blob;
    entry.mode = mode;
    return git_index_add(staging->index, &entry) < 0 ? repository_error("cannot stage %s", path)
                                                     : NULL;
}

static bool has_changed(const git_index_entry *entry, int work_tree)
{
    struct stat status;

    return fstatat(work_tree, entry->path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           (index_time(status.st_mtim).nanoseconds != entry->mtime.nanoseconds ||
            index_time(status.st_ctim).nanoseconds != entry->ctime.nanoseconds);
}

/* Git compares whole seconds, and so doubts an entry of the same second as its index. A newer index
 * would end that doubt and hide an edit, which libgit2, with its nanoseconds, does not foresee.
 * A size of zero makes git read the file. */
static struct error *keep_recent_edits_visible(const struct staging *staging)
{
    const char *folder = git_repository_workdir(git_index_owner(staging->index));
    struct error *err = NULL;
    struct stat before;

    if (!folder || stat(staging->path, &before) < 0)
        return NULL;

    int work_tree = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (work_tree < 0)
        return error_errno("cannot open %s", folder);
    for (size_t i = 0; !err && i < git_index_entrycount(staging->index); i++) {
        git_index_entry entry = *git_index_get_byindex(staging->index, i);

        if (entry.mtime.seconds < before.st_mtime || !entry.file_size ||
            entry.mode == GIT_FILEMODE_COMMIT || !has_changed(&entry, work_tree))
            continue;
        entry.file_size = 0;
        if (git_index_add(staging->index, &entry) < 0)
            err = repository_error("cannot update git's index");
    }
    close(work_tree);
    return err;
}

struct error *staging_save(struct staging *staging)
{
    struct error *err = keep_recent_edits_visible(staging);

    if (err)
        return err;
    if (git_index_write(staging->index) < 0)
        return repository_error("cannot write git's index");
    if ((err = file_sync(staging->draft)))
        return err;
    return rename(staging->draft, staging->path) < 0
               ? error_errno("cannot replace %s", staging->path)
               : file_sync(staging->folder);
}

void staging_unlock(struct staging *staging)
{
    if (staging->locked)
        clear(staging, true);
    staging->locked = false;
}
