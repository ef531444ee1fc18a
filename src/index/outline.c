#include "index/outline.h"

#include "base/hash.h"
#include "index/index.h"
#include "index/keep.h"

#include <string.h>

enum { BYTES_IN_A_WORD = 6, LONGEST = 127 };

uint64_t outline_key(const char *text)
{
    uint64_t key = hash_quick(span_of(text), 0);

    return key ? key : 1;
}

void outline_add(struct outline *outline, struct arena *arena, const char *text, bool is_claim,
                 bool has_vector)
{
    size_t length = strlen(text) / BYTES_IN_A_WORD + 1;

    ARRAY_PUSH(arena, outline,
               (struct outline_entry){(length < LONGEST ? length : LONGEST) & LONGEST, is_claim});
    ARRAY_PUSH(arena, &outline->keys, has_vector ? outline_key(text) : 0);
}

void outline_store(struct db *db, int64_t first_id, const struct outline *outline)
{
    db_run(db, "INSERT INTO outline VALUES (?, ?)", "ix", first_id,
           (struct span){(const char *)outline->items, outline->count * sizeof *outline->items});
    db_run(db, "INSERT INTO outline_keys VALUES (?, ?)", "ix", first_id,
           (struct span){(const char *)outline->keys.items, outline->count * sizeof(uint64_t)});
}

void outline_forget(struct db *db, int64_t file)
{
    int64_t first = db_run(db, "SELECT min(id) FROM passage WHERE file = ?", "i", file);

    db_run(db, "DELETE FROM outline WHERE first = ?", "i", first);
    db_run(db, "DELETE FROM outline_keys WHERE first = ?", "i", first);
}

static struct span blob_of(sqlite3_stmt *row, int column)
{
    const char *bytes = sqlite3_column_blob(row, column);

    return (struct span){bytes, (size_t)sqlite3_column_bytes(row, column)};
}

static void load_entries(struct outline *outline, struct arena *arena, struct db *db)
{
    sqlite3_stmt *row = db_query(db, "SELECT first, entries FROM outline ORDER BY first", "");
    struct buffer entries = buffer_new(arena);

    while (db_next(db, row)) {
        size_t start = outline->count, length = 0;

        buffer_add_span(&entries, blob_of(row, 1));
        outline->items = (struct outline_entry *)entries.data;
        outline->count = outline->capacity = entries.length / sizeof *outline->items;
        for (size_t at = start; at < outline->count; at++)
            length += outline->items[at].length;
        ARRAY_PUSH(arena, &outline->notes,
                   (struct outline_note){sqlite3_column_int64(row, 0), (uint32_t)start,
                                         (uint32_t)outline->count, length});
    }
}

static void load_keys(struct outline *outline, struct arena *arena, struct db *db)
{
    sqlite3_stmt *row = db_query(db, "SELECT keys FROM outline_keys ORDER BY first", "");
    size_t size = outline->count * sizeof(uint64_t), filled = 0;

    outline->keys.items = arena_alloc(arena, size);
    outline->keys.count = outline->keys.capacity = outline->count;
    while (db_next(db, row)) {
        struct span keys = blob_of(row, 0);

        if (keys.length && filled + keys.length <= size)
            memcpy((char *)outline->keys.items + filled, keys.data, keys.length);
        filled += keys.length;
    }
    db_check(db, filled == size ? SQLITE_OK : SQLITE_CORRUPT);
}

static int64_t edition_of(struct db *db)
{
    return db_run(db, "SELECT value FROM state WHERE key = 'edition'", "");
}

struct outline outline_load(struct arena *arena, struct db *db, bool with_keys)
{
    struct outline outline = {0};

    /* Both tables must be seen as they were at one moment. */
    db_script(db, "SAVEPOINT outline");
    outline.edition = edition_of(db);
    load_entries(&outline, arena, db);
    if (with_keys)
        load_keys(&outline, arena, db);
    sqlite3_exec(db->handle, "RELEASE outline", NULL, NULL, NULL);
    return outline;
}

static void free_arena(void *arena)
{
    arena_free(arena);
}

struct outline outline_of(struct arena *arena, struct vault *vault, bool with_keys)
{
    struct db *db = &vault->index->db;
    struct index_keep *keep = vault->keep;

    if (!keep)
        return outline_load(arena, db, with_keys);
    if (!keep->outline.edition || keep->outline.edition != edition_of(db) ||
        (with_keys && !keep->outline.keys.items)) {
        /* The request may still be using the old one. */
        arena_defer(vault->arena, free_arena, keep->outline_arena);
        keep->outline_arena = arena_new();
        keep->outline = outline_load(keep->outline_arena, db, with_keys);
    }
    if (db->failure)
        keep->outline.edition = 0;
    return keep->outline;
}

int64_t outline_id(const struct outline *outline, size_t at)
{
    const struct outline_note *notes = outline->notes.items;
    size_t low = 0, high = outline->notes.count - 1;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (at < notes[middle].end)
            high = middle;
        else
            low = middle + 1;
    }
    return notes[low].first_id + (int64_t)(at - notes[low].start);
}
