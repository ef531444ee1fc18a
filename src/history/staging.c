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
                            .work_tree = vault->work_tree,
                            .token = vault_state_path(arena, vault, "token")};
}

void staging_clear_own_lock(struct arena *arena, const struct vault *vault)
{
    struct staging staging = name_files(arena, vault);

    clear(&staging, lock_is_ours(arena, &staging));
}

static bool holds_attributes(const char *path)
{
    return text_equal(path_name(path), ".gitattributes");
}

/* libgit2 looks in the index for every file's attributes, and would read all of it for them. */
static git_index *excerpt_of(const struct index_file *index, struct arena *arena)
{
    git_index *excerpt;

    if (git_index_new(&excerpt) < 0)
        return NULL;
    arena_defer(arena, release_index, excerpt);
    ARRAY_EACH (entry, &index->entries)
        if (holds_attributes(entry->path) && git_index_add(excerpt, entry) < 0)
            return NULL;
    return excerpt;
}

struct error *staging_open(struct staging *out, struct arena *arena, const struct vault *vault,
                           git_repository *repository)
{
    struct index_file *index = arena_alloc(arena, sizeof *index);
    struct span bytes;

    *out = name_files(arena, vault);

    struct error *err = take_lock(out);

    if (err) {
        clear(out, false);
        return err;
    }
    err = file_read_if_present(&bytes, arena, out->path, SIZE_MAX);
    if (err || !index_file_parse(index, arena, bytes))
        return err;
    out->excerpt = excerpt_of(index, arena);
    if (out->excerpt) {
        out->index = index;
        git_repository_set_index(repository, out->excerpt);
    }
    return NULL;
}

struct stored_file staging_version(const struct staging *staging, const char *path)
{
    const git_index_entry *entry = index_file_find(staging->index, path);

    if (!entry || git_index_entry_is_conflict(entry))
        return (struct stored_file){0};
    return (struct stored_file){entry->id, (git_filemode_t)entry->mode};
}

bool staging_has_conflict(const struct staging *staging, const char *path)
{
    const git_index_entry *entry = index_file_find(staging->index, path);

    return entry && git_index_entry_is_conflict(entry);
}

static git_index_time index_time(struct timespec time)
{
    return (git_index_time){(int32_t)time.tv_sec, (uint32_t)time.tv_nsec};
}

struct error *staging_set(struct staging *staging, const char *path, struct stored_file version)
{
    const git_index_entry entry = {.path = path, .id = version.id, .mode = version.mode};
    /* libgit2 refuses a path that git must not hold, and a blob that it does not have. */
    int status = version.mode ? git_index_add(staging->excerpt, &entry)
                              : git_index_remove_bypath(staging->excerpt, path);

    if (status < 0)
        return repository_error("cannot stage %s", path);
    if (version.mode && !holds_attributes(path))
        git_index_remove(staging->excerpt, path, 0);
    index_file_set(staging->index, &entry);
    return NULL;
}

void staging_note_status(struct staging *staging, const char *path, const struct stat *status)
{
    const git_index_entry *staged = index_file_find(staging->index, path);

    if (!staged)
        return;

    git_index_entry entry = *staged;

    entry.ctime = index_time(status->st_ctim);
    entry.mtime = index_time(status->st_mtim);
    entry.dev = (uint32_t)status->st_dev;
    entry.ino = (uint32_t)status->st_ino;
    entry.uid = status->st_uid;
    entry.gid = status->st_gid;
    entry.file_size = (uint32_t)status->st_size;
    index_file_set(staging->index, &entry);
}

/* For an entry that dates from the second in which the old index was `written`, or later. */
static bool may_have_been_edited(const git_index_entry *entry, const char *path,
                                 git_index_time written)
{
    struct stat status;
    git_oid id;

    if (lstat(path, &status) < 0)
        return false;
    if (index_time(status.st_mtim).nanoseconds != entry->mtime.nanoseconds ||
        index_time(status.st_ctim).nanoseconds != entry->ctime.nanoseconds)
        return true;
    if (entry->mtime.seconds == written.seconds && entry->mtime.nanoseconds < written.nanoseconds)
        return false;
    /* Two writes within one tick of the clock leave the same times. */
    return !S_ISREG(status.st_mode) || git_odb_hashfile(&id, path, GIT_OBJECT_BLOB) < 0 ||
           !git_oid_equal(&id, &entry->id);
}

/* Git compares whole seconds, and so doubts an entry of the same second as its index. A newer index
 * would end that doubt and hide an edit. A size of zero makes git read the file. */
static void keep_recent_edits_visible(const struct staging *staging)
{
    struct stat old_index;

    if (stat(staging->path, &old_index) < 0)
        old_index = (struct stat){0};

    git_index_time written = index_time(old_index.st_mtim);
    struct arena *scratch = arena_new();

    ARRAY_EACH (entry, &staging->index->entries) {
        if (entry->mtime.seconds < written.seconds || !entry->file_size ||
            entry->mode == GIT_FILEMODE_COMMIT)
            continue;
        if (may_have_been_edited(entry, path_join(scratch, staging->work_tree, entry->path),
                                 written))
            entry->file_size = 0;
    }
    arena_free(scratch);
}

struct error *staging_write_draft(struct staging *staging)
{
    /* A draft that version 0.1 left may be another name of the index itself. */
    if (!remove_file(staging->draft))
        return error_errno("cannot remove %s", staging->draft);
    index_file_settle(staging->index);
    keep_recent_edits_visible(staging);
    return file_write(staging->draft, index_file_format(staging->index), 0666, false);
}

struct error *staging_publish(struct staging *staging)
{
    if (rename(staging->draft, staging->path) < 0)
        return error_errno("cannot replace %s", staging->path);
    return file_sync(staging->folder);
}

struct error *staging_save(struct staging *staging)
{
    struct error *err = staging_write_draft(staging);

    if (!err)
        err = file_sync(staging->draft);
    return err ? err : staging_publish(staging);
}

void staging_unlock(struct staging *staging)
{
    if (staging->locked)
        clear(staging, true);
    staging->locked = false;
}
