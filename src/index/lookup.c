#include "index/lookup.h"

struct indexed_notes index_notes(struct arena *arena, struct index *index)
{
    struct indexed_notes notes = {0};
    sqlite3_stmt *row =
        db_query(&index->db,
                 "SELECT path, problem, claims, dead, stamped OR path IN (SELECT path FROM trace) "
                 "OR id IN (SELECT passage.file FROM trace CROSS JOIN passage USING (words)) "
                 "FROM file WHERE name NOT NULL ORDER BY path",
                 "");

    while (db_next(&index->db, row))
        ARRAY_PUSH(arena, &notes,
                   (struct indexed_note){db_text(arena, row, 0), db_text(arena, row, 1),
                                         (size_t)sqlite3_column_int64(row, 2),
                                         sqlite3_column_int(row, 4), sqlite3_column_int(row, 3)});
    return notes;
}

bool index_has_note(struct index *index, const char *path)
{
    return db_run(&index->db, "SELECT 1 FROM file WHERE path = ? AND name NOT NULL", "s", path);
}

struct strings index_notes_named(struct arena *arena, struct index *index, const char *name)
{
    return db_first_column(
        arena, &index->db,
        db_query(&index->db, "SELECT path FROM file WHERE name = ? ORDER BY path", "s", name));
}

bool index_has_tombstone_named(struct index *index, const char *name)
{
    return db_run(&index->db, "SELECT 1 FROM file WHERE name = ? AND dead", "s", name);
}

uint64_t index_signature(struct index *index)
{
    return (uint64_t)db_run(&index->db, "SELECT value FROM state WHERE key = 'scan'", "");
}

struct strings index_notes_with_text(struct arena *arena, struct index *index,
                                     const char *text_hash)
{
    return db_first_column(
        arena, &index->db,
        db_query(
            &index->db,
            "SELECT DISTINCT path FROM passage JOIN file ON file.id = passage.file WHERE words = ? ORDER BY path",
            "s", text_hash));
}

size_t index_inbound_links(struct index *index, const char *name)
{
    return (size_t)db_run(&index->db, "SELECT count(*) FROM link WHERE name = ?", "s", name);
}

struct claim_places index_stamps_with_id(struct arena *arena, struct index *index, const char *id)
{
    struct claim_places places = {0};
    sqlite3_stmt *row = db_query(
        &index->db,
        "SELECT path, position FROM holder JOIN file ON file.id = holder.file WHERE holder.id = ?1 "
        "ORDER BY path IN (SELECT path FROM trace WHERE id = ?1) DESC, intact DESC, file.id, position LIMIT 2",
        "s", id);

    while (db_next(&index->db, row))
        ARRAY_PUSH(arena, &places,
                   (struct claim_place){db_text(arena, row, 0), sqlite3_column_int64(row, 1)});
    return places;
}

struct strings index_ids(struct arena *arena, struct index *index, const char *prefix)
{
    return db_first_column(
        arena, &index->db,
        db_query(&index->db,
                 "SELECT id FROM holder WHERE id >= ?1 AND id < ?1 || '~' UNION "
                 "SELECT id FROM trace WHERE id >= ?1 AND id < ?1 || '~' ORDER BY 1 LIMIT 5",
                 "s", prefix));
}

struct titled_ids index_titled_ids(struct arena *arena, struct index *index, const char *prefix,
                                   size_t most)
{
    struct titled_ids ids = {0};
    sqlite3_stmt *rows = db_query(
        &index->db,
        "SELECT h.id, coalesce((SELECT text FROM passage WHERE file = h.file AND "
        "position = max(h.position, 0)), (SELECT path FROM file WHERE id = h.file)) "
        "FROM holder h WHERE h.id >= ?1 AND h.id < ?1 || '~' UNION ALL "
        "SELECT t.id, coalesce((SELECT text FROM passage WHERE words = t.words), t.path) "
        "FROM trace t WHERE t.id >= ?1 AND t.id < ?1 || '~' AND t.id NOT IN (SELECT id FROM holder) "
        "LIMIT ?2",
        "si", prefix, (int64_t)most);

    while (db_next(&index->db, rows))
        ARRAY_PUSH(arena, &ids,
                   (struct titled_id){db_text(arena, rows, 0), db_text(arena, rows, 1)});
    return ids;
}

static const char *location_key(struct arena *arena, struct ledger_location location)
{
    return arena_printf(arena, "%s %lld %s", location.text_hash, (long long)location.occurrence,
                        location.path);
}

void index_expect_location(struct index *index, struct arena *arena,
                           struct ledger_location location)
{
    map_put(&index->expected, arena, location_key(arena, location),
            arena_strdup(arena, location.id));
}

/* Words that left their note follow to the first note that now has them. */
static bool has_moved_to(struct arena *arena, struct index *index, const char *from,
                         struct ledger_location place)
{
    struct strings paths = index_notes_with_text(arena, index, place.text_hash);

    if (place.occurrence == WHOLE_NOTE)
        return !index_has_note(index, from);
    return !strings_contain(&paths, from) && paths.count && text_equal(paths.items[0], place.path);
}

const char *index_id_at_location(struct arena *arena, struct index *index,
                                 struct ledger_location place)
{
    const char *id =
        index->expected.count ? map_get(&index->expected, location_key(arena, place)) : NULL;
    sqlite3_stmt *row =
        db_query(&index->db,
                 "SELECT id, path FROM trace WHERE words = ?1 AND occurrence = ?2 AND NOT dead "
                 "AND id NOT IN (SELECT id FROM holder) ORDER BY path = ?3 DESC, id",
                 "sis", place.text_hash, place.occurrence, place.path);

    while (!id && db_next(&index->db, row)) {
        const char *path = db_text(arena, row, 1);

        if (text_equal(path, place.path) || has_moved_to(arena, index, path, place))
            id = db_text(arena, row, 0);
    }
    sqlite3_reset(row);
    return id;
}

struct ledger_locations index_unstamped_locations(struct arena *arena, struct index *index,
                                                  const char *id)
{
    struct ledger_locations locations = {0};
    sqlite3_stmt *row = db_query(
        &index->db,
        "SELECT id, path, words, occurrence FROM trace WHERE id >= ? AND id <= ? AND NOT dead "
        "AND id NOT IN (SELECT id FROM holder) ORDER BY id",
        "ss", text_or(id, ""), text_or(id, "~"));

    while (db_next(&index->db, row))
        ARRAY_PUSH(arena, &locations,
                   (struct ledger_location){db_text(arena, row, 0), db_text(arena, row, 1),
                                            db_text(arena, row, 2), sqlite3_column_int64(row, 3)});
    return locations;
}

struct strings index_whole_note_ids(struct arena *arena, struct index *index, const char *path)
{
    sqlite3_stmt *row =
        db_query(&index->db, "SELECT id FROM trace WHERE path = ? AND occurrence < 0 AND NOT dead",
                 "s", path);

    return db_first_column(arena, &index->db, row);
}

bool index_has_whole_note_ledgers(struct index *index)
{
    return db_run(&index->db, "SELECT 1 FROM trace WHERE occurrence < 0 LIMIT 1", "");
}

struct strings index_kept_blocks(struct arena *arena, struct index *index, const char *path)
{
    sqlite3_stmt *row =
        db_query(&index->db, "SELECT kept FROM file WHERE path = ? AND kept NOT NULL", "s", path);
    struct strings found = db_first_column(arena, &index->db, row);

    return found.count ? text_split(arena, found.items[0], ' ') : found;
}

struct map index_ages(struct arena *arena, struct index *index, const char *path)
{
    struct map ages = {0};
    sqlite3_stmt *row = db_query(
        &index->db,
        "SELECT words, since FROM file CROSS JOIN passage ON file.id = passage.file WHERE path = ? AND +words NOT NULL",
        "s", path);

    while (db_next(&index->db, row)) {
        int64_t *since = arena_alloc(arena, sizeof *since);

        *since = sqlite3_column_int64(row, 1);
        map_put(&ages, arena, db_text(arena, row, 0), since);
    }
    return ages;
}

struct claim_ages index_undated(struct arena *arena, struct index *index)
{
    struct claim_ages ages = {0};
    sqlite3_stmt *row = db_query(
        &index->db,
        "SELECT path, words, passage.id FROM file CROSS JOIN passage ON file.id = passage.file WHERE +words NOT NULL AND NOT dated ORDER BY path",
        "");

    while (db_next(&index->db, row))
        ARRAY_PUSH(arena, &ages,
                   (struct claim_age){sqlite3_column_int64(row, 2), .path = db_text(arena, row, 0),
                                      .text_hash = db_text(arena, row, 1)});
    return ages;
}

/* Returns false if another process is updating the index. The ages are then looked for again. */
static bool begin_unless_busy(struct db *db)
{
    db_script(db, "BEGIN IMMEDIATE");
    if (db->failure != SQLITE_BUSY)
        return true;
    db->failure = 0;
    return false;
}

void index_doubt_ages(struct index *index, const struct strings *paths)
{
    struct db *db = &index->db;

    if (!begin_unless_busy(db))
        return;
    ARRAY_EACH (path, paths)
        db_run(db, "UPDATE passage SET dated = 0 WHERE file = (SELECT id FROM file WHERE path = ?)",
               "s", *path);
    db_script(db, "COMMIT");
}

void index_set_ages(struct index *index, const struct claim_ages *ages)
{
    struct db *db = &index->db;

    if (!begin_unless_busy(db))
        return;
    ARRAY_EACH (age, ages)
        if (age->found)
            db_run(db, "UPDATE passage SET since = ?, dated = 1 WHERE id = ? AND words = ?", "iis",
                   age->since, age->passage, age->text_hash);
    db_script(db, "COMMIT");
}
