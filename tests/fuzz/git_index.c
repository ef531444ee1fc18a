/* Git's index is read, changed and written. The first line is a path to stage. The rest is the
 * index without its checksum. */
#include "fuzz.h"

#include "base/text.h"
#include "history/index_file.h"

#include <nettle/sha1.h>
#include <nettle/version.h>

static struct span with_checksum(struct arena *arena, struct span bytes)
{
    uint8_t *whole = arena_alloc(arena, bytes.length + SHA1_DIGEST_SIZE);
    struct sha1_ctx state;

    memcpy(whole, span_copy(arena, bytes), bytes.length);
    sha1_init(&state);
    sha1_update(&state, bytes.length, whole);
#if NETTLE_VERSION_MAJOR >= 4
    sha1_digest(&state, whole + bytes.length);
#else
    sha1_digest(&state, SHA1_DIGEST_SIZE, whole + bytes.length);
#endif
    return (struct span){(const char *)whole, bytes.length + SHA1_DIGEST_SIZE};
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
