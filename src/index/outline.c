#include "index/outline.h"

#include "base/hash.h"

#include <string.h>

enum { BYTES_IN_A_WORD = 6 };

#define KEY_MASK ((UINT64_C(1) << 55) - 1)

uint64_t outline_key(const char *text)
{
    uint64_t key = hash_quick(span_of(text), 0) & KEY_MASK;

    return key ? key : 1;
}

struct outline_entry outline_entry(const char *text, bool is_claim, bool has_vector)
{
    size_t length = strlen(text) / BYTES_IN_A_WORD + 1;

    return (struct outline_entry){(has_vector ? outline_key(text) : 0) & KEY_MASK,
                                  (uint8_t)(length < UINT8_MAX ? length : UINT8_MAX), is_claim};
}

void outline_store(struct db *db, int64_t first_id, const struct outline *entries)
{
    db_run(db, "INSERT INTO outline VALUES (?, ?)", "ix", first_id,
           (struct span){(const char *)entries->items, entries->count * sizeof *entries->items});
}

struct outline outline_load(struct arena *arena, struct db *db)
{
    const size_t size = sizeof(struct outline_entry);
    struct outline outline = {0};
    sqlite3_stmt *row = db_query(db, "SELECT count(*), total(length(entries)) FROM outline", "");

    while (db_next(db, row)) {
        outline.notes.capacity = (size_t)sqlite3_column_int64(row, 0);
        outline.capacity = (size_t)sqlite3_column_int64(row, 1) / size;
    }
    if (outline.capacity > UINT32_MAX && !db_check(db, SQLITE_CORRUPT))
        return (struct outline){0};
    outline.items = arena_array(arena, outline.capacity, size);
    outline.notes.items = arena_array(arena, outline.notes.capacity, sizeof(struct outline_note));
    for (row = db_query(db, "SELECT first, entries FROM outline ORDER BY first", "");
         db_next(db, row);) {
        struct outline_note note = {sqlite3_column_int64(row, 0), .start = outline.count};
        const char *bytes = sqlite3_column_blob(row, 1);
        struct outline_entry entry;

        for (size_t left = (size_t)sqlite3_column_bytes(row, 1) / size;
             left-- && outline.count < outline.capacity; bytes += size) {
            memcpy(&entry, bytes, size);
            outline.items[outline.count++] = entry;
            note.length += entry.length;
        }
        note.end = outline.count;
        ARRAY_PUSH(arena, &outline.notes, note);
    }
    return outline;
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
