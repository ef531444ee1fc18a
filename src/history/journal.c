#include "history/journal.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "history/durable.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NUMBER_SIZE = 24 };

char *journal_path(struct arena *arena, const struct vault *vault)
{
    return vault_state_path(arena, vault, "journal");
}

/* A field is its length, a newline and its bytes, since neither names nor notes need be UTF-8. */
static void add_field(struct buffer *out, struct span field)
{
    char length[NUMBER_SIZE];

    snprintf(length, sizeof length, "%lld\n", field.data ? (long long)field.length : -1);
    buffer_add_text(out, length);
    buffer_add_span(out, field);
}

static struct span take_field(struct span *rest)
{
    const char *newline = memchr(rest->data, '\n', rest->length);

    if (!newline)
        return (struct span){0};

    long long length = strtoll(rest->data, NULL, 10);
    struct span field = {newline + 1, (size_t)length};

    *rest = span_slice(*rest, (size_t)(field.data - rest->data), rest->length);
    if (length < 0 || field.length > rest->length)
        return (struct span){0};
    *rest = span_slice(*rest, field.length, rest->length);
    return field;
}

static const char *take_text(struct arena *arena, struct span *rest)
{
    struct span field = take_field(rest);

    return field.data ? span_copy(arena, field) : NULL;
}

static void add_list(struct buffer *out, const struct strings *list)
{
    ARRAY_EACH (item, list)
        add_field(out, span_of(*item));
    add_field(out, (struct span){0});
}

static struct strings take_list(struct arena *arena, struct span *rest)
{
    struct strings list = {0};

    for (const char *item; (item = take_text(arena, rest));)
        ARRAY_PUSH(arena, &list, item);
    return list;
}

static void add_version(struct buffer *out, struct span bytes, mode_t mode)
{
    char octal[NUMBER_SIZE];

    snprintf(octal, sizeof octal, "%o", (unsigned)mode);
    add_field(out, bytes);
    add_field(out, span_of(octal));
}

static void take_version(struct span *bytes, mode_t *mode, struct arena *arena, struct span *rest)
{
    *bytes = take_field(rest);
    *mode = (mode_t)strtoul(text_or(take_text(arena, rest), ""), NULL, 8);
}

struct strings journal_folders(struct arena *arena, const struct journal *journal, bool of_removed)
{
    struct strings folders = {0};
    struct map seen = {0};

    ARRAY_EACH (write, journal) {
        if (!write->after.data && !of_removed)
            continue;
        for (const char *folder = write->path; *folder;) {
            folder = path_parent(arena, folder);
            if (map_get(&seen, folder))
                break;
            map_put(&seen, arena, folder, folder);
            ARRAY_PUSH(arena, &folders, folder);
        }
    }
    strings_sort_unique(&folders);
    return folders;
}

static void list_missing_folders(struct journal *journal, struct arena *arena,
                                 const struct vault *vault)
{
    struct arena *scratch = arena_new();
    struct strings folders = journal_folders(scratch, journal, false);

    ARRAY_EACH (folder, &folders)
        if (!folder_exists(path_join(scratch, vault->work_tree, *folder)))
            ARRAY_PUSH(arena, &journal->folders, arena_strdup(arena, *folder));
    strings_sort_unique(&journal->folders);
    arena_free(scratch);
}

/* Nearly all of a large journal's size, so that its buffer need not grow. */
static size_t likely_size(const struct journal *journal)
{
    size_t size = KIB + journal->folders.count * KIB / 8;

    ARRAY_EACH (write, journal)
        size += strlen(write->path) + write->before.length + write->after.length + 2 * NUMBER_SIZE;
    return size;
}

static struct span format_journal(struct arena *arena, const struct journal *journal)
{
    size_t size = likely_size(journal);
    struct buffer bytes = {.arena = arena, .data = arena_alloc(arena, size), .capacity = size};

    add_field(&bytes, span_of(journal->head));
    add_field(&bytes, span_of(journal->subject));
    add_field(&bytes, span_of(journal->tip));
    add_field(&bytes, span_of(journal->through_program ? "git" : ""));
    add_list(&bytes, &journal->adopted);
    add_list(&bytes, &journal->folders);
    ARRAY_EACH (write, journal) {
        add_field(&bytes, span_of(write->path));
        add_version(&bytes, write->before, write->before_mode);
        add_version(&bytes, write->after, write->after_mode);
    }
    buffer_add_text(&bytes, hash_hex(arena, buffer_span(&bytes), HASH_DIGITS));
    return buffer_span(&bytes);
}

struct error *journal_save(struct arena *arena, const struct vault *vault, struct journal *journal)
{
    struct arena *scratch = arena_new();
    const char *path = journal_path(scratch, vault);
    const char *lasting[] = {path, path_parent(scratch, path), vault->git_folder};

    list_missing_folders(journal, arena, vault);

    struct error *err = file_write(path, format_journal(scratch, journal), 0600, false);

    if (!err)
        err = sync_together((struct strings){.items = lasting, .count = COUNT_OF(lasting)});
    arena_free(scratch);
    return err;
}

struct error *journal_load(struct journal *out, struct arena *arena, const struct vault *vault)
{
    struct span rest;
    struct error *err = file_read(&rest, arena, journal_path(arena, vault), SIZE_MAX);

    *out = (struct journal){0};
    if (err || rest.length < HASH_DIGITS)
        return err;
    rest.length -= HASH_DIGITS;
    if (!text_equal(hash_hex(arena, rest, HASH_DIGITS), rest.data + rest.length))
        return NULL;
    out->head = take_text(arena, &rest);
    out->subject = take_text(arena, &rest);
    out->tip = take_text(arena, &rest);
    out->through_program = take_field(&rest).length > 0;
    out->adopted = take_list(arena, &rest);
    out->folders = take_list(arena, &rest);
    for (struct file_write write; (write.path = take_text(arena, &rest));) {
        take_version(&write.before, &write.before_mode, arena, &rest);
        take_version(&write.after, &write.after_mode, arena, &rest);
        ARRAY_PUSH(arena, out, write);
    }
    return NULL;
}

struct error *journal_remove(struct arena *arena, const struct vault *vault, bool sync)
{
    const char *path = journal_path(arena, vault);

    if (unlink(path) < 0 && errno != ENOENT)
        return error_errno("cannot remove %s", path);
    return sync ? file_sync(path_parent(arena, path)) : NULL;
}

struct strings journal_paths(struct arena *arena, const struct journal *journal)
{
    struct strings paths = {0};

    ARRAY_EACH (write, journal)
        ARRAY_PUSH(arena, &paths, write->path);
    ARRAY_EACH (path, &journal->adopted)
        ARRAY_PUSH(arena, &paths, *path);
    return paths;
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
