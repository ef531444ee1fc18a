#include "index/outline.h"

#include "base/hash.h"
#include "index/index.h"
#include "index/keep.h"
#include "vault/agent_files.h"

#include <string.h>

enum { BYTES_IN_A_WORD = 6, LONGEST = 127 };

/* Every search reads all rows, and every edit writes one, so a row holds a few dozen notes. */
enum { IDS_IN_A_PAGE = 256 };

struct stored_note {
    int64_t first_id;
    uint32_t passages, length;
};

struct outline_page {
    struct buffer notes, entries, keys;
};

uint64_t outline_key(const char *text)
{
    uint64_t key = hash_quick(span_of(text), 0);

    return key ? key : 1;
}

const char *outline_vector_text(struct arena *arena, const char *path, const char *context,
                                const char *text)
{
    if (!context || !*context || agent_file_kind(path) == AGENT_FILE_NONE)
        return text;
    return arena_printf(arena, "%s: %s", context, text);
}

void outline_add(struct outline *outline, struct arena *arena, const char *text, bool is_claim,
                 bool continues, const char *vector_text)
{
    size_t length = strlen(text) / BYTES_IN_A_WORD + 1;
    struct outline_entry entry = {(length < LONGEST ? length : LONGEST) & LONGEST, is_claim, 0};

    if (continues) {
        entry.place = outline->items[outline->count - 1].place;
        if (entry.place < UINT8_MAX)
            entry.place++;
    }
    ARRAY_PUSH(arena, outline, entry);
    ARRAY_PUSH(arena, &outline->keys, vector_text ? outline_key(vector_text) : 0);
}

static struct span blob_of(sqlite3_stmt *row, int column)
{
    const char *bytes = sqlite3_column_blob(row, column);

    return (struct span){bytes, (size_t)sqlite3_column_bytes(row, column)};
}

/* An empty one if there is no such page. */
static struct outline_page read_page(struct arena *arena, struct db *db, int64_t number)
{
    struct outline_page page = {buffer_new(arena), buffer_new(arena), buffer_new(arena)};
    sqlite3_stmt *row = db_query(
        db,
        "SELECT notes, entries, keys FROM outline JOIN outline_keys USING (page) WHERE page = ?",
        "i", number);

    while (db_next(db, row)) {
        buffer_add_span(&page.notes, blob_of(row, 0));
        buffer_add_span(&page.entries, blob_of(row, 1));
        buffer_add_span(&page.keys, blob_of(row, 2));
    }
    return page;
}

static void write_page(struct db *db, int64_t number, const struct outline_page *page)
{
    if (!page->notes.length) {
        db_run(db, "DELETE FROM outline WHERE page = ?", "i", number);
        db_run(db, "DELETE FROM outline_keys WHERE page = ?", "i", number);
        return;
    }
    db_run(db, "REPLACE INTO outline VALUES (?, ?, ?)", "ixx", number, buffer_span(&page->notes),
           buffer_span(&page->entries));
    db_run(db, "REPLACE INTO outline_keys VALUES (?, ?)", "ix", number, buffer_span(&page->keys));
}

/* New passages get ids above all others, so a new note belongs at the end of its page. */
void outline_store(struct db *db, int64_t first_id, const struct outline *outline)
{
    struct arena *scratch = arena_new();
    struct outline_page page = read_page(scratch, db, first_id / IDS_IN_A_PAGE);
    struct stored_note note = {first_id, .passages = (uint32_t)outline->count};

    ARRAY_EACH (entry, outline)
        note.length += entry->length;
    buffer_add(&page.notes, (const char *)&note, sizeof note);
    buffer_add(&page.entries, (const char *)outline->items,
               outline->count * sizeof *outline->items);
    buffer_add(&page.keys, (const char *)outline->keys.items, outline->count * sizeof(uint64_t));
    write_page(db, first_id / IDS_IN_A_PAGE, &page);
    arena_free(scratch);
}

static struct stored_note stored_note_at(struct span notes, size_t at)
{
    struct stored_note note;

    memcpy(&note, notes.data + at * sizeof note, sizeof note);
    return note;
}

/* Takes `count` items of `size` bytes out of the buffer. False if it does not have them. */
static bool cut_items(struct buffer *buffer, size_t start, size_t count, size_t size)
{
    size_t end = (start + count) * size;

    if (end > buffer->length)
        return false;
    memmove(buffer->data + start * size, buffer->data + end, buffer->length - end);
    buffer_truncate(buffer, buffer->length - count * size);
    return true;
}

static bool cut_note(struct outline_page *page, int64_t first_id)
{
    size_t start = 0;

    for (size_t at = 0; at < page->notes.length / sizeof(struct stored_note); at++) {
        struct stored_note note = stored_note_at(buffer_span(&page->notes), at);

        if (note.first_id == first_id)
            return cut_items(&page->notes, at, 1, sizeof note) &&
                   cut_items(&page->entries, start, note.passages, sizeof(struct outline_entry)) &&
                   cut_items(&page->keys, start, note.passages, sizeof(uint64_t));
        start += note.passages;
    }
    return false;
}

void outline_forget(struct db *db, int64_t file)
{
    int64_t first_id = db_run(db, "SELECT min(id) FROM passage WHERE file = ?", "i", file);

    if (!first_id)
        return;

    struct arena *scratch = arena_new();
    struct outline_page page = read_page(scratch, db, first_id / IDS_IN_A_PAGE);

    if (db_check(db, cut_note(&page, first_id) ? SQLITE_OK : SQLITE_CORRUPT))
        write_page(db, first_id / IDS_IN_A_PAGE, &page);
    arena_free(scratch);
}

/* Growing them by doubling would touch twice the memory. */
static void make_room(struct outline *outline, struct arena *arena, struct db *db)
{
    sqlite3_stmt *row =
        db_query(db, "SELECT sum(length(notes)), sum(length(entries)) FROM outline", "");

    while (db_next(db, row)) {
        outline->notes.capacity = (size_t)sqlite3_column_int64(row, 0) / sizeof(struct stored_note);
        outline->capacity = (size_t)sqlite3_column_int64(row, 1) / sizeof *outline->items;
    }
    outline->notes.items =
        arena_array(arena, outline->notes.capacity, sizeof *outline->notes.items);
    outline->items = arena_array(arena, outline->capacity, sizeof *outline->items);
}

/* False if the page is damaged. */
static bool add_page(struct outline *outline, struct arena *arena, struct span notes,
                     struct span entries)
{
    size_t start = outline->count, count = entries.length / sizeof *outline->items;

    if (!count || count > outline->capacity - start)
        return false;
    memcpy(outline->items + start, entries.data, count * sizeof *outline->items);
    outline->count += count;
    for (size_t at = 0; at < notes.length / sizeof(struct stored_note); at++) {
        struct stored_note note = stored_note_at(notes, at);

        ARRAY_PUSH(arena, &outline->notes,
                   (struct outline_note){note.first_id, (uint32_t)start,
                                         (uint32_t)(start + note.passages), note.length});
        start += note.passages;
    }
    return start == outline->count;
}

static void load_entries(struct outline *outline, struct arena *arena, struct db *db)
{
    make_room(outline, arena, db);

    sqlite3_stmt *row = db_query(db, "SELECT notes, entries FROM outline ORDER BY page", "");

    while (db_next(db, row))
        if (!add_page(outline, arena, blob_of(row, 0), blob_of(row, 1)))
            db_check(db, SQLITE_CORRUPT);
    if (db->failure)
        outline->count = outline->notes.count = 0;
}

static void load_keys(struct outline *outline, struct arena *arena, struct db *db)
{
    sqlite3_stmt *row = db_query(db, "SELECT keys FROM outline_keys ORDER BY page", "");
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

int64_t outline_edition(struct db *db)
{
    return db_run(db, "SELECT value FROM state WHERE key = 'edition'", "");
}

struct outline outline_load(struct arena *arena, struct db *db, bool with_keys)
{
    struct outline outline = {0};

    /* Both tables must be seen as they were at one moment. */
    db_script(db, "SAVEPOINT outline");
    outline.edition = outline_edition(db);
    load_entries(&outline, arena, db);
    if (with_keys)
        load_keys(&outline, arena, db);
    sqlite3_exec(db->handle, "RELEASE outline", NULL, NULL, NULL);
    return outline;
}

struct outline outline_of(struct arena *arena, struct vault *vault, bool with_keys)
{
    struct db *db = &vault->index->db;
    struct index_keep *keep = vault->keep;

    if (!keep)
        return outline_load(arena, db, with_keys);
    if (!keep->outline.edition || keep->outline.edition != outline_edition(db) ||
        (with_keys && !keep->outline.keys.items)) {
        /* The request may still be using the old one. */
        arena_adopt(vault->arena, keep->outline_arena);
        keep->outline_arena = arena_new();
        keep->outline = outline_load(keep->outline_arena, db, with_keys);
    }
    if (db->failure)
        keep->outline.edition = 0;
    return keep->outline;
}

const struct outline_note *outline_note_of(const struct outline *outline, size_t at)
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
    return &notes[low];
}

int64_t outline_id(const struct outline *outline, size_t at)
{
    const struct outline_note *note = outline_note_of(outline, at);

    return note->first_id + (int64_t)(at - note->start);
}
