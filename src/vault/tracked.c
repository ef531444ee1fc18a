#include "vault/tracked.h"

#include "base/file.h"
#include "base/path.h"
#include "vault/project.h"

#include <string.h>

enum {
    INDEX_SIZE_LIMIT = 512 * MIB,
    HEADER_SIZE = 12,
    STAT_SIZE = 40, /* of an entry, before its object id */
    SHA1_SIZE = 20,
    SHA256_SIZE = 32,
    HAS_MORE_FLAGS = 0x40,
    COMPRESSED_VERSION = 4,
};

struct index_reader {
    struct arena *arena;
    struct span bytes; /* terminated */
    size_t at, id_size;
    bool compressed;
    const char *previous; /* the last entry's path */
};

static size_t number_at(struct span bytes, size_t at)
{
    const unsigned char *byte = (const unsigned char *)bytes.data + at;

    return (size_t)byte[0] << 24 | (size_t)byte[1] << 16 | (size_t)byte[2] << 8 | byte[3];
}

/* How much of the last path a compressed entry drops. */
static size_t read_dropped(struct index_reader *reader)
{
    size_t value = 0;

    while (reader->at < reader->bytes.length) {
        unsigned char byte = (unsigned char)reader->bytes.data[reader->at++];

        value += byte & 0x7fU;
        if (!(byte & 0x80))
            break;
        value = (value + 1) << 7;
    }
    return value;
}

/* NULL if the index ends too soon. */
static const char *read_path(struct index_reader *reader)
{
    size_t start = reader->at, flags = start + STAT_SIZE + reader->id_size;

    if (flags + 4 >= reader->bytes.length)
        return NULL;
    reader->at = flags + (reader->bytes.data[flags] & HAS_MORE_FLAGS ? 4 : 2);

    size_t dropped = reader->compressed ? read_dropped(reader) : 0;
    const char *path = reader->bytes.data + reader->at;

    reader->at += strlen(path) + 1;
    if (!reader->compressed) {
        reader->at = start + (reader->at - start + 7) / 8 * 8;
        return path;
    }
    if (dropped > strlen(reader->previous))
        return NULL;
    reader->previous = arena_printf(
        reader->arena, "%.*s%s", (int)(strlen(reader->previous) - dropped), reader->previous, path);
    return reader->previous;
}

/* Gives the name of the file that holds the rest of a split index, or NULL. */
static const char *read_index(struct strings *paths, struct arena *arena, const char *file,
                              size_t id_size)
{
    struct index_reader reader = {arena, .at = HEADER_SIZE, .id_size = id_size, .previous = ""};

    if (error_failed(file_read(&reader.bytes, arena, file, INDEX_SIZE_LIMIT)) ||
        reader.bytes.length < HEADER_SIZE || !span_starts_with(reader.bytes, "DIRC"))
        return NULL;
    reader.compressed = number_at(reader.bytes, 4) == COMPRESSED_VERSION;
    for (size_t left = number_at(reader.bytes, 8); left; left--) {
        const char *path = read_path(&reader);

        if (!path)
            return NULL;
        ARRAY_PUSH(arena, paths, path);
    }
    for (size_t at = reader.at; at + 8 + id_size <= reader.bytes.length;
         at += 8 + number_at(reader.bytes, at + 4)) {
        if (memcmp(reader.bytes.data + at, "link", 4) != 0)
            continue;

        struct buffer name = buffer_new(arena);

        buffer_add_text(&name, "sharedindex.");
        for (size_t i = 0; i < id_size; i++)
            buffer_printf(&name, "%02x", (unsigned char)reader.bytes.data[at + 8 + i]);
        return name.data;
    }
    return NULL;
}

static size_t id_size_of(struct arena *arena, const char *git_folder)
{
    const char *config = path_join(arena, project_common_git_folder(arena, git_folder), "config");
    struct span text;

    if (error_failed(file_read(&text, arena, config, MIB)))
        return SHA1_SIZE;
    return strcasestr(text.data, "objectformat = sha256") ? SHA256_SIZE : SHA1_SIZE;
}

struct strings tracked_paths(struct arena *arena, const char *git_folder)
{
    size_t id_size = id_size_of(arena, git_folder);
    struct strings paths = {0};
    const char *shared = read_index(&paths, arena, path_join(arena, git_folder, "index"), id_size);

    if (shared) {
        read_index(&paths, arena, path_join(arena, git_folder, shared), id_size);
        strings_sort_unique(&paths);
    }
    return paths;
}

bool tracked_has(struct arena *arena, const struct strings *paths, const char *path, bool is_folder)
{
    const char *sought = is_folder ? arena_printf(arena, "%s/", path) : path;
    size_t low = 0, high = paths->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(paths->items[middle], sought) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == paths->count)
        return false;
    return is_folder ? text_starts_with(paths->items[low], sought)
                     : text_equal(paths->items[low], sought);
}
