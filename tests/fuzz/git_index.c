/* Git's index is read, changed and written. The first line is a path to stage. The rest is the
 * index without its checksum. */
#include "fuzz.h"

#include "base/hash.h"
#include "base/text.h"
#include "history/index_file.h"

static struct span with_checksum(struct arena *arena, struct span bytes)
{
    uint8_t *whole = arena_alloc(arena, bytes.length + HASH_SHA1_BYTES);

    memcpy(whole, span_copy(arena, bytes), bytes.length);
    hash_sha1(whole + bytes.length, bytes, (struct span){0});
    return (struct span){(const char *)whole, bytes.length + HASH_SHA1_BYTES};
}

static bool lies_in(struct arena *arena, const char *path, const char *folder)
{
    return text_starts_with(path, arena_printf(arena, "%s/", folder));
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct strings parts = text_split(arena, span_copy(arena, fuzz_line(&input)), '/');
    const git_index_entry added = {.path = strings_join(arena, &parts, "/"),
                                   .mode = GIT_FILEMODE_BLOB};
    struct index_file file, again;

    if (!parts.count || !index_file_parse(&file, arena, with_checksum(arena, input)))
        return;

    const struct index_entries before = file.entries;

    index_file_set(&file, &added);
    index_file_settle(&file);

    struct span written = index_file_format(&file);

    REQUIRE(index_file_parse(&again, arena, written));
    REQUIRE(span_equal(index_file_format(&again), written));
    REQUIRE(index_file_find(&again, added.path)->mode == added.mode);
    ARRAY_EACH (entry, &before) {
        bool is_in_the_way =
            lies_in(arena, entry->path, added.path) || lies_in(arena, added.path, entry->path);

        REQUIRE(!*entry->path || is_in_the_way == !index_file_find(&again, entry->path));
    }
}
