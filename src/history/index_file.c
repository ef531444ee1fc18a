#include "history/index_file.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>

enum {
    HEADER_SIZE = 12,
    NAME_SIZE = 4,   /* of the file's signature, and of an extension's */
    FIXED_SIZE = 62, /* of an entry, before its extended flags and its path */
    ALIGNMENT = 8,
    FIRST_VERSION = 2,
    SHARES_PREFIXES = 4, /* the version in which a path gives only what differs from the last */
    DEEPEST_FOLDER = 2048
};

/* Reading */

/* Once a read has run past the end, it and all later ones give nothing. */
struct index_cursor {
    struct span rest;
    bool failed;
};

static struct span take(struct index_cursor *reader, size_t length)
{
    reader->failed |= length > reader->rest.length;
    if (reader->failed)
        return span_of("");

    struct span taken = span_slice(reader->rest, 0, length);

    reader->rest = span_slice(reader->rest, length, reader->rest.length);
    return taken;
}

static uint32_t take_number(struct index_cursor *reader, size_t size)
{
    struct span bytes = take(reader, size);
    uint32_t number = 0;

    for (size_t i = 0; i < bytes.length; i++)
        number = number << 8 | (uint8_t)bytes.data[i];
    return number;
}

/* Takes the delimiter too, but leaves it out of the result. */
static struct span take_until(struct index_cursor *reader, char delimiter)
{
    const char *end = memchr(reader->rest.data, delimiter, reader->rest.length);
    struct span taken = take(reader, end ? (size_t)(end - reader->rest.data) : SIZE_MAX);

    take(reader, 1);
    return taken;
}

/* Seven bits in each byte. Each further byte adds one, so that a number has only one spelling. */
static size_t take_short_number(struct index_cursor *reader)
{
    uint32_t byte = take_number(reader, 1);
    size_t number = byte & 0x7f;

    while (byte & 0x80) {
        byte = take_number(reader, 1);
        number = (number + 1) << 7 | (byte & 0x7f);
    }
    return number;
}

static git_index_time take_time(struct index_cursor *reader)
{
    git_index_time time = {.seconds = (int32_t)take_number(reader, 4)};

    time.nanoseconds = take_number(reader, 4);
    return time;
}

/* Before version 4, one to eight NULs end an entry. */
static size_t padding_after(size_t entry_size)
{
    return ALIGNMENT - entry_size % ALIGNMENT;
}

static const char *take_shared_path(struct index_cursor *reader, struct arena *arena,
                                    struct span previous)
{
    size_t dropped = take_short_number(reader);
    struct span ending = take_until(reader, '\0');

    reader->failed |= dropped > previous.length;
    if (reader->failed)
        return "";

    size_t kept = previous.length - dropped;
    char *path = arena_alloc(arena, kept + ending.length + 1);

    memcpy(path, previous.data, kept);
    memcpy(path + kept, ending.data, ending.length);
    return path;
}

static git_index_entry take_entry(struct index_cursor *reader, const struct index_file *file,
                                  const char *previous_path)
{
    const size_t start = reader->rest.length;
    git_index_entry entry = {0};

    entry.ctime = take_time(reader);
    entry.mtime = take_time(reader);
    entry.dev = take_number(reader, 4);
    entry.ino = take_number(reader, 4);
    entry.mode = take_number(reader, 4);
    entry.uid = take_number(reader, 4);
    entry.gid = take_number(reader, 4);
    entry.file_size = take_number(reader, 4);

    struct span id = take(reader, HASH_SHA1_BYTES);

    memcpy(entry.id.id, id.data, id.length);
    entry.flags = (uint16_t)take_number(reader, 2);
    if (entry.flags & GIT_INDEX_ENTRY_EXTENDED)
        entry.flags_extended = (uint16_t)take_number(reader, 2);
    if (file->version == SHARES_PREFIXES) {
        entry.path = take_shared_path(reader, file->arena, span_of(previous_path));
        return entry;
    }
    entry.path = take_until(reader, '\0').data;
    take(reader, padding_after(start - reader->rest.length - 1) - 1);
    return entry;
}

static int by_path_and_stage(const void *a, const void *b)
{
    const git_index_entry *first = a, *second = b;
    int order = strcmp(first->path, second->path);

    return order ? order : GIT_INDEX_ENTRY_STAGE(first) - GIT_INDEX_ENTRY_STAGE(second);
}

static bool take_entries(struct index_cursor *reader, struct index_file *file)
{
    size_t count = take_number(reader, 4);

    if (count > reader->rest.length / FIXED_SIZE)
        return false;

    git_index_entry *entries = arena_array(file->arena, count, sizeof *entries);

    for (size_t i = 0; i < count; i++) {
        entries[i] = take_entry(reader, file, i ? entries[i - 1].path : "");
        if (reader->failed || (i && by_path_and_stage(&entries[i - 1], &entries[i]) >= 0))
            return false;
    }
    file->entries = (struct index_entries){entries, count, count};
    return true;
}

/* An extension may be dropped if its name starts with a capital. Besides the two that are kept,
 * those are caches which git makes again. */
static bool take_extensions(struct index_cursor *reader, struct index_file *file)
{
    while (reader->rest.length) {
        struct span name = take(reader, NAME_SIZE);
        struct span content = take(reader, take_number(reader, 4));

        if (reader->failed || *name.data < 'A' || *name.data > 'Z')
            return false;
        if (span_starts_with(name, "TREE"))
            file->cached_trees = content;
        if (span_starts_with(name, "REUC"))
            file->resolved_conflicts = content;
    }
    return true;
}

bool index_file_parse(struct index_file *out, struct arena *arena, struct span bytes)
{
    uint8_t checksum[HASH_SHA1_BYTES];

    *out = (struct index_file){.arena = arena, .version = FIRST_VERSION};
    if (!bytes.data)
        return true;
    if (bytes.length < HEADER_SIZE + sizeof checksum || !span_starts_with(bytes, "DIRC"))
        return false;

    struct index_cursor reader = {.rest = span_slice(bytes, 0, bytes.length - sizeof checksum)};

    hash_sha1(checksum, reader.rest, (struct span){0});
    if (memcmp(checksum, bytes.data + reader.rest.length, sizeof checksum) != 0)
        return false;
    take(&reader, NAME_SIZE);
    out->version = take_number(&reader, 4);
    if (out->version < FIRST_VERSION || out->version > SHARES_PREFIXES)
        return false;
    return take_entries(&reader, out) && take_extensions(&reader, out);
}

/* Changing */

/* The position of the first entry whose path does not sort before `path`. */
static size_t position_of(const struct index_entries *entries, const char *path)
{
    size_t low = 0, high = entries->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(entries->items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const git_index_entry *index_file_find(const struct index_file *file, const char *path)
{
    const git_index_entry *changed = map_get(&file->changes, path);

    if (changed)
        return changed->mode ? changed : NULL;

    size_t at = position_of(&file->entries, path);

    if (at == file->entries.count || !text_equal(file->entries.items[at].path, path))
        return NULL;
    return &file->entries.items[at];
}

void index_file_set(struct index_file *file, const git_index_entry *entry)
{
    git_index_entry *kept = map_get(&file->changes, entry->path);
    const char *path = kept ? kept->path : arena_strdup(file->arena, entry->path);

    if (!kept) {
        kept = arena_alloc(file->arena, sizeof *kept);
        map_put(&file->changes, file->arena, path, kept);
    }
    *kept = *entry;
    kept->path = path;
}

/* Marks the entries that `matches` the path, which stand together. Returns whether there are any.
 */
static bool mark(bool *is_gone, const struct index_entries *entries, const char *path,
                 bool (*matches)(const char *entry_path, const char *path))
{
    size_t first = position_of(entries, path), at = first;

    while (at < entries->count && matches(entries->items[at].path, path))
        is_gone[at++] = true;
    return at > first;
}

static bool mark_in_the_way(bool *is_gone, const struct index_entries *entries, const char *path)
{
    struct arena *scratch = arena_new();
    bool any = mark(is_gone, entries, arena_printf(scratch, "%s/", path), text_starts_with);

    for (path = path_parent(scratch, path); *path; path = path_parent(scratch, path))
        any |= mark(is_gone, entries, path, text_equal);
    arena_free(scratch);
    return any;
}

struct tree_forgetter {
    struct index_cursor reader;
    struct buffer kept;
    struct map changed_folders;
};

/* A cached tree is its name, "ENTRIES SUBTREES\n", its id unless ENTRIES is -1, and its subtrees.
 * `parent` is NULL below a folder in which nothing has changed. */
static void forget_changed_trees(struct tree_forgetter *trees, const char *parent, int depth)
{
    struct index_cursor *reader = &trees->reader;
    struct span name = take_until(reader, '\0');
    struct span entries = take_until(reader, ' ');
    struct span subtrees = take_until(reader, '\n');
    struct span id = take(reader, span_starts_with(entries, "-") ? 0 : HASH_SHA1_BYTES);

    reader->failed |= depth > DEEPEST_FOLDER;
    if (reader->failed)
        return;

    const char *path = parent ? path_join(trees->kept.arena, parent, name.data) : NULL;
    bool has_changed = map_get(&trees->changed_folders, path) != NULL;

    buffer_add(&trees->kept, name.data, name.length + 1);
    buffer_add_span(&trees->kept, has_changed ? span_of("-1") : entries);
    buffer_printf(&trees->kept, " %.*s\n", (int)subtrees.length, subtrees.data);
    if (!has_changed)
        buffer_add_span(&trees->kept, id);
    for (long left = strtol(subtrees.data, NULL, 10); left > 0 && !reader->failed; left--)
        forget_changed_trees(trees, has_changed ? path : NULL, depth + 1);
}

/* Git would commit the tree that it has cached for a folder, whatever the entries say. */
static struct span trees_still_right(const struct index_file *file, struct arena *scratch)
{
    struct tree_forgetter trees = {.reader.rest = file->cached_trees, .kept = buffer_new(scratch)};

    if (!file->cached_trees.length)
        return (struct span){0};
    for (size_t i = 0; i < file->changes.capacity; i++) {
        for (const char *path = file->changes.slots[i].key; path && *path;) {
            path = path_parent(scratch, path);
            map_put(&trees.changed_folders, scratch, path, path);
        }
    }
    forget_changed_trees(&trees, "", 0);
    if (trees.reader.failed || trees.reader.rest.length)
        return (struct span){0};
    return (struct span){span_copy(file->arena, buffer_span(&trees.kept)), trees.kept.length};
}

static struct index_entries merged(struct arena *arena, const struct index_entries *old,
                                   const bool *is_gone, const struct index_entries *added)
{
    struct index_entries all = {.capacity = old->count + added->count};
    size_t next = 0;

    all.items = arena_array(arena, all.capacity, sizeof *all.items);
    for (size_t i = 0; i <= added->count; i++) {
        size_t end = i < added->count ? position_of(old, added->items[i].path) : old->count;

        for (; next < end; next++)
            if (!is_gone[next])
                all.items[all.count++] = old->items[next];
        if (i < added->count)
            all.items[all.count++] = added->items[i];
    }
    return all;
}

void index_file_settle(struct index_file *file)
{
    struct arena *scratch = arena_new();
    bool *is_gone = arena_array(scratch, file->entries.count, sizeof *is_gone);
    struct index_entries added = {.capacity = file->changes.count};
    bool has_displaced = false;

    added.items = arena_array(scratch, added.capacity, sizeof *added.items);
    for (size_t i = 0; i < file->changes.capacity; i++) {
        const git_index_entry *change = file->changes.slots[i].value;

        if (!change)
            continue;
        mark(is_gone, &file->entries, change->path, text_equal);
        if (!change->mode)
            continue;
        has_displaced |= mark_in_the_way(is_gone, &file->entries, change->path);
        ARRAY_PUSH(scratch, &added, *change);
    }
    ARRAY_SORT(&added, by_path_and_stage);
    file->cached_trees = has_displaced ? (struct span){0} : trees_still_right(file, scratch);
    file->entries = merged(file->arena, &file->entries, is_gone, &added);
    file->changes = (struct map){0};
    arena_free(scratch);
}

/* Writing. Each function puts bytes at `at`, which is zeroed, and returns where they end. */

static char *put_bytes(char *at, struct span bytes)
{
    memcpy(at, bytes.data, bytes.length);
    return at + bytes.length;
}

static char *put_number(char *at, size_t number, size_t size)
{
    while (size--)
        *at++ = (char)(number >> 8 * size);
    return at;
}

static char *put_short_number(char *at, size_t number, bool more_follow)
{
    if (number >> 7)
        at = put_short_number(at, (number >> 7) - 1, true);
    return put_number(at, (number & 0x7f) | (more_follow ? 0x80 : 0), 1);
}

static char *put_shared_path(char *at, const char *path, const char *previous)
{
    size_t shared = 0;

    while (path[shared] && path[shared] == previous[shared])
        shared++;
    at = put_short_number(at, strlen(previous + shared), false);
    return put_bytes(at, span_of(path + shared)) + 1;
}

/* Everything but the path. */
static char *put_fixed_part(char *at, const git_index_entry *entry)
{
    const uint32_t numbers[] = {(uint32_t)entry->ctime.seconds,
                                entry->ctime.nanoseconds,
                                (uint32_t)entry->mtime.seconds,
                                entry->mtime.nanoseconds,
                                entry->dev,
                                entry->ino,
                                entry->mode,
                                entry->uid,
                                entry->gid,
                                entry->file_size};
    size_t other_flags = entry->flags & ~(size_t)GIT_INDEX_ENTRY_NAMEMASK;

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        at = put_number(at, numbers[i], 4);
    at = put_bytes(at, (struct span){(const char *)entry->id.id, HASH_SHA1_BYTES});
    at = put_number(at, other_flags | strnlen(entry->path, GIT_INDEX_ENTRY_NAMEMASK), 2);
    if (entry->flags & GIT_INDEX_ENTRY_EXTENDED)
        at = put_number(at, entry->flags_extended, 2);
    return at;
}

static char *put_extension(char *at, const char *name, struct span content)
{
    if (!content.length)
        return at;
    at = put_bytes(at, span_of(name));
    at = put_number(at, content.length, 4);
    return put_bytes(at, content);
}

static size_t most_bytes(const struct index_file *file)
{
    enum { BESIDES_PATH = FIXED_SIZE + 16, BESIDES_CONTENT = NAME_SIZE + 4 };
    size_t size = HEADER_SIZE + HASH_SHA1_BYTES + 2 * BESIDES_CONTENT;

    ARRAY_EACH (entry, &file->entries)
        size += BESIDES_PATH + strlen(entry->path);
    return size + file->cached_trees.length + file->resolved_conflicts.length;
}

struct span index_file_format(const struct index_file *file)
{
    char *bytes = arena_alloc(file->arena, most_bytes(file));
    char *at = put_bytes(bytes, span_of("DIRC"));
    const char *previous = "";

    assert(!file->changes.count);
    at = put_number(at, file->version, 4);
    at = put_number(at, file->entries.count, 4);
    ARRAY_EACH (entry, &file->entries) {
        const char *start = at;

        at = put_fixed_part(at, entry);
        if (file->version == SHARES_PREFIXES) {
            at = put_shared_path(at, entry->path, previous);
        } else {
            at = put_bytes(at, span_of(entry->path));
            at += padding_after((size_t)(at - start));
        }
        previous = entry->path;
    }
    at = put_extension(at, "TREE", file->cached_trees);
    at = put_extension(at, "REUC", file->resolved_conflicts);

    size_t length = (size_t)(at - bytes);

    hash_sha1((uint8_t *)at, (struct span){bytes, length}, (struct span){0});
    return (struct span){bytes, length + HASH_SHA1_BYTES};
}
