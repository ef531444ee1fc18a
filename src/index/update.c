#include "index/update.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "base/path.h"
#include "index/keep.h"
#include "index/note_rows.h"
#include "index/outcomes.h"
#include "index/outline.h"
#include "note/note.h"
#include "vault/dates.h"
#include "vault/scan.h"
#include "vault/settings_notes.h"
#include "vault/shared_ledger.h"

#include <stdatomic.h>
#include <string.h>

enum { ROUND_FILES = 64, ROUND_BYTES = 1024 * 1024, FILES_FOR_THREADS = 32, MOST_THREADS = 4 };

struct known_file {
    int64_t id, signature, content;
    bool present;
};

struct updater {
    struct db *db;
    struct vault *vault;
    struct arena *arena;
    struct map known, changed; /* by path */
    struct remembered_ages ages;
    struct look look;
    struct strings unmatched; /* notes of which a new ledger names words that they seem to lack */
    uint64_t state;           /* the sum of the signatures in the index */
    bool passages_changed;
};

static void forget_contents(struct db *db, int64_t file)
{
    db_run(db,
           "INSERT INTO passage_terms (passage_terms, rowid, text, context) "
           "SELECT 'delete', id, text, context FROM passage WHERE file = ?",
           "i", file);
    outline_forget(db, file);
    db_run(db, "DELETE FROM passage WHERE file = ?", "i", file);
    db_run(db, "DELETE FROM holder WHERE file = ?", "i", file);
    db_run(db, "DELETE FROM trace WHERE file = ?", "i", file);
    db_run(db, "DELETE FROM outcome WHERE file = ?", "i", file);
    db_run(db, "DELETE FROM citation WHERE file = ?", "i", file);
    db_run(db, "DELETE FROM link WHERE file = ?", "i", file);
}

static bool lacks_words(struct db *db, const char *path, const char *text_hash)
{
    return db_run(db,
                  "SELECT 1 FROM file WHERE path = ? AND claims AND NOT EXISTS "
                  "(SELECT 1 FROM passage WHERE words = ? AND passage.file = file.id)",
                  "ss", path, text_hash);
}

static void add_ledger(struct updater *updater, struct arena *arena, int64_t file, const char *id,
                       struct span bytes)
{
    struct db *db = updater->db;
    struct ledger ledger;

    ledger_parse(&ledger, arena, bytes, INT64_MAX);
    outcomes_store(db, arena, file, id, &ledger);

    const struct entry *last = ledger_latest_with(&ledger, "path", NULL);
    const char *path = last ? json_get_text(last->json, "path") : NULL;

    if (!path || !last->text_hash)
        return;

    int64_t occurrence = json_integer_value(json_object_get(last->json, "occurrence"));
    bool is_dead = ledger_latest(&ledger, ENTRY_RETRACTION, NULL) != NULL;

    db_run(db, "INSERT INTO trace VALUES (?, ?, ?, ?, ?, ?)", "isssib", file, id, path,
           last->text_hash, occurrence, is_dead);
    if (!is_dead && occurrence >= 0 && !map_get(&updater->changed, path) &&
        lacks_words(db, path, last->text_hash))
        ARRAY_PUSH(updater->arena, &updater->unmatched, arena_strdup(updater->arena, path));
}

static int64_t reset_file(struct db *db, const struct known_file *known, const char *path,
                          const char *name)
{
    if (!known) {
        db_run(db, "INSERT INTO file (path, signature, content, name) VALUES (?, 0, 0, ?)", "ss",
               path, name);
        return sqlite3_last_insert_rowid(db->handle);
    }
    forget_contents(db, known->id);
    db_run(db, "UPDATE file SET claims = 0, stamped = 0, dead = 0, kept = NULL WHERE id = ?", "i",
           known->id);
    return known->id;
}

/* A file that has been read and parsed, on any thread. */
struct update_reading {
    const struct scanned_file *scanned;
    struct arena *arena;
    const struct known_file *known;
    const char *ledger_id;
    struct span bytes;
    int64_t content;
    bool differs;
    struct note note;
    struct error *problem;
};

static void read_file(struct update_reading *out, const struct updater *updater,
                      const struct scanned_file *scanned)
{
    *out = (struct update_reading){scanned, arena_new(),
                                   .known = map_get(&updater->known, scanned->path)};
    out->ledger_id = vault_ledger_id(out->arena, scanned->path);
    if (out->ledger_id)
        out->problem = ledger_read_text(&out->bytes, out->arena, updater->vault, out->ledger_id);
    else
        out->problem = vault_read(&out->bytes, out->arena, updater->vault, scanned->path);
    out->content = out->bytes.data ? (int64_t)hash_quick(out->bytes, 0) : 0;
    out->differs = !out->known || out->known->content != out->content || !out->content;
    if (!out->differs || !out->bytes.data || out->ledger_id)
        return;
    out->problem =
        error_context(settings_read_note(&out->note, out->arena, &updater->vault->settings,
                                         scanned->path, out->bytes),
                      "%s", scanned->path);
    if (!out->problem)
        note_assign_roles(&out->note, scanned->path);
}

static int64_t stored_signature(const struct scanned_file *scanned)
{
    return (int64_t)(scanned->unsettled ? ~scanned->signature : scanned->signature);
}

static void add_note(struct updater *updater, int64_t file, struct update_reading *reading)
{
    const char *path = reading->scanned->path;
    int64_t written = reading->scanned->modified;

    if (!reading->known)
        written = note_first_date(updater->vault, path, &reading->note, written);
    note_rows_add(updater->db, reading->arena, file, &reading->note, path, written, &updater->ages);
}

static void store_file(struct updater *updater, struct update_reading *reading)
{
    const struct scanned_file *scanned = reading->scanned;
    struct arena *arena = reading->arena;
    const char *problem = error_take(arena, reading->problem);
    int64_t file = reading->known ? reading->known->id : 0;

    if (reading->differs) {
        updater->passages_changed |= !reading->ledger_id;
        file =
            reset_file(updater->db, reading->known, scanned->path,
                       reading->ledger_id ? NULL : note_link_name(arena, span_of(scanned->path)));
        if (problem)
            vault_warn(updater->vault, "skipped %s", problem);
        else if (reading->bytes.data && reading->ledger_id)
            add_ledger(updater, arena, file, reading->ledger_id, reading->bytes);
        else if (reading->bytes.data)
            add_note(updater, file, reading);
        db_run(updater->db, "UPDATE file SET problem = ? WHERE id = ?", "si", problem, file);
    }
    db_run(updater->db, "UPDATE file SET signature = ?, content = ? WHERE id = ?", "iii",
           stored_signature(scanned), reading->content, file);
    arena_free(arena);
}

/* One thread stores the files of the last round, while the others read those of this one. */
struct round {
    struct updater *updater;
    struct update_reading *to_store;
    struct update_reading *readings;
    const struct scanned_file *files;
    size_t store_count, count;
    atomic_flag storing;
    atomic_size_t next;
};

static void work_round(void *context)
{
    struct round *round = context;

    if (!atomic_flag_test_and_set(&round->storing))
        for (size_t i = 0; i < round->store_count; i++)
            store_file(round->updater, &round->to_store[i]);
    for (size_t i; (i = round->next++) < round->count;)
        read_file(&round->readings[i], round->updater, &round->files[i]);
}

/* What is read waits in memory, so a large file ends its round. */
static size_t round_size(const struct scanned_file *files, size_t left)
{
    size_t count = 0, bytes = 0;

    while (count < left && count < ROUND_FILES && bytes < ROUND_BYTES)
        bytes += files[count++].size;
    return count;
}

static void read_and_store(struct updater *updater, const struct scan *changed)
{
    struct update_reading *readings =
        arena_array(updater->arena, ROUND_FILES, 2 * sizeof *readings);
    size_t threads = changed->count < FILES_FOR_THREADS ? 1 : parallel_processors();
    size_t done = 0, last_count = 0;

    for (size_t turn = 0; last_count || (done < changed->count && !updater->db->failure);
         turn ^= 1) {
        size_t left = updater->db->failure ? 0 : changed->count - done;
        struct round round = {.updater = updater,
                              .to_store = readings + (turn ^ 1) * ROUND_FILES,
                              .store_count = last_count,
                              .readings = readings + turn * ROUND_FILES,
                              .files = changed->items + done,
                              .count = left ? round_size(changed->items + done, left) : 0,
                              .storing = ATOMIC_FLAG_INIT};

        parallel_run(work_round, &round, threads < MOST_THREADS ? threads : MOST_THREADS);
        done += last_count = round.count;
    }
}

#define KNOWN_FILES "SELECT path, id, signature, content FROM file"

static void add_known(struct updater *updater, sqlite3_stmt *row)
{
    while (db_next(updater->db, row)) {
        struct known_file *known = arena_alloc(updater->arena, sizeof *known);

        *known = (struct known_file){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                                     sqlite3_column_int64(row, 3), false};
        map_put(&updater->known, updater->arena, text_or(db_text(updater->arena, row, 0), ""),
                known);
    }
}

/* What the index has of the files that a partial look covers. Gives the sum of their signatures. */
static uint64_t load_examined(struct updater *updater)
{
    uint64_t sum = 0;

    ARRAY_EACH (path, &updater->look.examined) {
        add_known(updater, db_query(updater->db, KNOWN_FILES " WHERE path = ?", "s", *path));

        const struct known_file *known = map_get(&updater->known, *path);

        sum += known ? (uint64_t)known->signature : 0;
    }
    return sum;
}

static void forget_absent(struct updater *updater)
{
    for (size_t i = 0; i < updater->known.capacity; i++) {
        const struct known_file *known = updater->known.slots[i].value;

        if (known && !known->present) {
            updater->passages_changed = true;
            note_rows_remember_ages(&updater->ages, updater->arena, updater->db, known->id);
            forget_contents(updater->db, known->id);
            db_run(updater->db, "DELETE FROM file WHERE id = ?", "i", known->id);
        }
    }
}

/* Ledgers come first, since they decide which blocks of a note stay one claim. */
static int ledgers_then_by_path(const void *a, const void *b)
{
    const char *first = ((const struct scanned_file *)a)->path;
    const char *second = ((const struct scanned_file *)b)->path;
    int order = COMPARE(!path_within(first, VAULT_LEDGERS), !path_within(second, VAULT_LEDGERS));

    return order ? order : strcmp(first, second);
}

/* A ledger from a clone that still has format 1 may speak of a block that was split here. */
static void reread_unmatched_notes(struct updater *updater)
{
    strings_sort_unique(&updater->unmatched);
    ARRAY_EACH (path, &updater->unmatched) {
        sqlite3_stmt *row = db_query(updater->db, KNOWN_FILES " WHERE path = ?", "s", *path);
        struct scanned_file scanned = {.path = *path, .modified = updater->vault->now};
        struct update_reading reading;

        add_known(updater, row);

        struct known_file *known = map_get(&updater->known, *path);

        if (!known)
            continue;
        scanned.signature = (uint64_t)known->signature;
        known->content = 0;
        note_rows_remember_ages(&updater->ages, updater->arena, updater->db, known->id);
        read_file(&reading, updater, &scanned);
        store_file(updater, &reading);
    }
}

/* The slot that leads to the scanned file with this signature, or the empty one where it would. */
static uint32_t *slot_of(uint32_t *slots, size_t count, const struct scan *scan, uint64_t signature)
{
    size_t at = signature % count;

    while (slots[at] && scan->items[slots[at] - 1].signature != signature)
        at = (at + 1) % count;
    return &slots[at];
}

/* Loads only the rows whose signature no scanned file has, and returns the scanned files whose
 * signature no row has. A signature covers the path, so all the rest is level. */
static struct scan load_differing(struct updater *updater)
{
    const struct scan *scan = &updater->look.scan;
    size_t slot_count = 2 * scan->count + 1;
    /* A hash table of places in the scan, plus one. */
    uint32_t *slots = arena_array(updater->arena, slot_count, sizeof *slots);
    bool *is_level = arena_array(updater->arena, scan->count, sizeof *is_level);
    sqlite3_stmt *row = db_query(updater->db, "SELECT id, signature FROM file", "");
    struct scan differing = {0};

    for (uint32_t i = 0; i < scan->count; i++)
        *slot_of(slots, slot_count, scan, scan->items[i].signature) = i + 1;
    while (db_next(updater->db, row)) {
        uint32_t slot = *slot_of(slots, slot_count, scan, (uint64_t)sqlite3_column_int64(row, 1));

        if (slot)
            is_level[slot - 1] = true;
        else
            add_known(updater, db_query(updater->db, KNOWN_FILES " WHERE id = ?", "i",
                                        (int64_t)sqlite3_column_int64(row, 0)));
    }
    for (size_t i = 0; i < scan->count; i++)
        if (!is_level[i])
            ARRAY_PUSH(updater->arena, &differing, scan->items[i]);
    return differing;
}

static void apply_look(struct updater *updater)
{
    struct scan scan = updater->look.partial ? updater->look.scan : load_differing(updater);
    struct scan changed = {0};

    ARRAY_EACH (file, &scan) {
        struct known_file *known = map_get(&updater->known, file->path);

        if (known)
            known->present = true;
        if (known && known->signature == (int64_t)file->signature)
            continue;
        if (known)
            note_rows_remember_ages(&updater->ages, updater->arena, updater->db, known->id);
        ARRAY_PUSH(updater->arena, &changed, *file);
        map_put(&updater->changed, updater->arena, file->path, file);
        updater->state += (uint64_t)stored_signature(file) - file->signature;
    }
    forget_absent(updater);
    ARRAY_SORT(&changed, ledgers_then_by_path);
    read_and_store(updater, &changed);
    reread_unmatched_notes(updater);
    db_run(updater->db, "REPLACE INTO state VALUES ('scan', ?)", "i", (int64_t)updater->state);
    if (updater->passages_changed)
        db_run(updater->db, "REPLACE INTO state VALUES ('edition', random())", "");
}

static uint64_t stored_state(struct db *db)
{
    return (uint64_t)db_run(db, "SELECT value FROM state WHERE key = 'scan'", "");
}

/* Works out the state that an index which is at `stored` should have. */
static struct error *look_at_files(struct updater *updater, uint64_t stored,
                                   const struct side_job *meanwhile)
{
    struct vault *vault = updater->vault;
    struct look *look = &updater->look;
    struct error *err =
        vault->keep ? tracker_look(look, updater->arena, vault->keep->tracker, vault, stored)
                    : vault_scan_beside(&look->scan, updater->arena, vault, meanwhile);

    updater->known = (struct map){0};
    updater->state = look->scan.signature + (look->partial ? stored - load_examined(updater) : 0);
    return err;
}

/* Once a rule declares another encoding, the same bytes may be other words. */
static void doubt_files_if_encodings_changed(struct db *db, const struct vault *vault)
{
    int64_t signature = settings_encodings_signature(&vault->settings);

    if (db_run(db, "SELECT value FROM state WHERE key = 'encodings'", "") == signature)
        return;
    db_script(db,
              "BEGIN IMMEDIATE; UPDATE file SET signature = 0, content = 0 WHERE name NOT NULL; "
              "UPDATE state SET value = random() WHERE key = 'scan'");
    db_run(db, "REPLACE INTO state VALUES ('encodings', ?)", "i", signature);
    db_script(db, "COMMIT");
}

struct error *index_update(struct db *db, struct vault *vault, const struct side_job *meanwhile)
{
    doubt_files_if_encodings_changed(db, vault);

    uint64_t before = stored_state(db);

    if (db->failure)
        return NULL;

    struct updater updater = {db, vault, .arena = arena_new()};
    struct error *err = look_at_files(&updater, before, meanwhile);

    /* What a partial look read of the index may be another process's work. */
    if (!err && (before != updater.state || (updater.look.partial && stored_state(db) != before))) {
        db_script(db, "PRAGMA cache_size = -16384; BEGIN IMMEDIATE");
        /* Someone else got there first, perhaps with a later view than ours. */
        if (stored_state(db) != before && !db->failure)
            err = look_at_files(&updater, stored_state(db), NULL);
        if (!err && !db->failure && stored_state(db) != updater.state)
            apply_look(&updater);
        db_script(db, "COMMIT");
    }
    if (!err && !db->failure && vault->keep)
        tracker_settle(vault->keep->tracker, updater.state);
    arena_free(updater.arena);
    return err;
}

void index_update_pending(struct db *db, struct vault *vault, const struct strings *paths)
{
    struct updater updater = {db, vault, .arena = arena_new(),
                              .look = {.examined = *paths, .partial = true}};

    updater.state = stored_state(db) - load_examined(&updater);
    ARRAY_EACH (path, paths) {
        const char *id = vault_ledger_id(updater.arena, *path);
        struct span bytes = {0};

        if (id)
            error_free(ledger_read_text(&bytes, updater.arena, vault, id));
        else if (vault_is_note(vault, *path))
            error_free(vault_read(&bytes, updater.arena, vault, *path));
        if (!bytes.data)
            continue;

        struct scanned_file file = {.path = *path,
                                    .signature = hash_quick(bytes, hash_quick(span_of(*path), 0)),
                                    .modified = vault->now,
                                    .size = bytes.length};

        ARRAY_PUSH(updater.arena, &updater.look.scan, file);
        updater.state += file.signature;
    }
    db_script(db, "BEGIN IMMEDIATE");
    apply_look(&updater);
    db_script(db, "COMMIT");
    arena_free(updater.arena);
}
