#include "index/candidates.h"

#include "base/clock.h"
#include "base/hash.h"

#include <string.h>

extern const char data_index_candidates_sql[];

/* One transaction's worth: others who need to write wait no longer than this takes. */
enum { CLAIMS_AT_ONCE = 20000, MOST_NEIGHBOURS_FOR_KEY = 200 };

/* A sentence is stored as a JSON array: its texts, its flags, its validity and its exclusions. */
enum { STORED_TEXTS = 13, STORED_FLAGS = 10 };

struct stored_fields {
    const char **texts[STORED_TEXTS];
    bool *flags[STORED_FLAGS];
};

static struct stored_fields fields_of(struct sentence *sentence)
{
    struct triple *triple = &sentence->triple;

    return (struct stored_fields){
        {&sentence->text, &sentence->title, &sentence->headings, &sentence->lead,
         &sentence->columns, &sentence->code, &sentence->project, &sentence->sums_up,
         &sentence->holder, &sentence->scope, &triple->subject, &triple->predicate,
         &triple->object},
        {&sentence->is_rule, &sentence->is_record, &sentence->is_plan, &sentence->alone,
         &sentence->is_event, &sentence->is_dead, &sentence->starts, &sentence->ends,
         &triple->registered, &triple->single_valued}};
}

static const char *sentence_format(struct arena *arena, struct sentence sentence)
{
    struct stored_fields fields = fields_of(&sentence);
    json_t *json = json_new_array(arena);
    json_int_t flags = 0;

    for (size_t i = 0; i < STORED_TEXTS; i++)
        json_array_append_new(json, json_text(*fields.texts[i]));
    for (size_t i = 0; i < STORED_FLAGS; i++)
        flags |= (json_int_t)*fields.flags[i] << i;
    json_array_append_new(json, json_integer(flags));
    json_array_append_new(json, json_integer(sentence.valid_from));
    json_array_append_new(json, json_integer(sentence.valid_until));
    json_array_append(json, strings_json(arena, &sentence.triple.excludes));
    return json_format(arena, json);
}

static bool sentence_load(struct sentence *out, struct arena *arena, const char *text)
{
    struct stored_fields fields = fields_of(out);
    size_t next = 0;
    json_t *json;

    *out = (struct sentence){0};
    if (error_failed(json_parse(&json, arena, span_of(text_or(text, "")))))
        return false;
    for (size_t i = 0; i < STORED_TEXTS; i++)
        *fields.texts[i] = json_string_value(json_array_get(json, next++));

    json_int_t flags = json_integer_value(json_array_get(json, next++));

    for (size_t i = 0; i < STORED_FLAGS; i++)
        *fields.flags[i] = (flags >> i) & 1;
    out->valid_from = json_integer_value(json_array_get(json, next++));
    out->valid_until = json_integer_value(json_array_get(json, next++));
    out->triple.excludes = json_strings(arena, json_array_get(json, next));
    return out->text != NULL;
}

bool candidates_load(struct filed_claim *out, struct arena *arena, struct db *db, int64_t id)
{
    sqlite3_stmt *row =
        db_query(db, "SELECT sentence, path, position FROM filed WHERE id = ?", "i", id);
    bool found = db_next(db, row) &&
                 sentence_load(&out->sentence, arena, (const char *)sqlite3_column_text(row, 0));

    if (found) {
        out->sentence.path = db_text(arena, row, 1);
        out->position = sqlite3_column_int64(row, 2);
        out->likeness = hash_quick(span_of((const char *)sqlite3_column_text(row, 0)), 0);
    }
    sqlite3_reset(row);
    return found;
}

void candidates_add_keys(struct blocking_keys *keys, struct arena *arena, sqlite3_stmt *row,
                         int column)
{
    const char *bytes = sqlite3_column_blob(row, column);
    size_t count = (size_t)sqlite3_column_bytes(row, column) / sizeof(uint64_t);

    for (size_t i = 0; i < count; i++) {
        uint64_t key;

        memcpy(&key, bytes + i * sizeof key, sizeof key);
        ARRAY_PUSH(arena, keys, key);
    }
}

struct blocking_keys candidates_members(struct arena *arena, struct db *db, uint64_t key,
                                        size_t limit)
{
    sqlite3_stmt *row = db_query(db, "SELECT claim FROM block WHERE key = ?", "i", (int64_t)key);
    struct blocking_keys ids = {0};

    while (ids.count < limit && db_next(db, row))
        ARRAY_PUSH(arena, &ids, (uint64_t)sqlite3_column_int64(row, 0));
    sqlite3_reset(row);
    return ids;
}

struct candidates_posting {
    int64_t key, claim;
};

struct filer {
    struct db *db;
    struct arena *arena; /* lasts for one transaction */
    size_t claims;
    struct {
        ARRAY_OF(struct candidates_posting);
    } postings;
};

static void file_claim(struct filer *filer, struct arena *arena, const struct filed_claim *claim,
                       struct map *repeats)
{
    const char *sentence = sentence_format(arena, claim->sentence), *path = claim->sentence.path;
    uint64_t *before = map_ensure(repeats, arena, sentence, sizeof *before);
    int64_t id = (int64_t)hash_quick(span_of(sentence), hash_quick(span_of(path), (*before)++));
    struct parsed_sentence parsed;

    filer->claims++;
    db_run(filer->db, "UPDATE filed SET position = ?, linked = ? WHERE id = ?", "ibi",
           claim->position, claim->linked, id);
    if (sqlite3_changes(filer->db->handle))
        return;
    sentence_parse_bare(&parsed, arena, &claim->sentence);

    struct blocking_keys keys = blocking_keys(arena, &parsed);

    db_run(filer->db, "INSERT INTO filed VALUES (?, ?, ?, ?, 0, ?, ?)", "isisxb", id, path,
           claim->position, sentence,
           (struct span){(const char *)keys.items, keys.count * sizeof *keys.items}, claim->linked);
    ARRAY_EACH (key, &keys)
        ARRAY_PUSH(filer->arena, &filer->postings, (struct candidates_posting){(int64_t)*key, id});
}

/* What file_claim did not give a position again is no longer in the note. */
static void remove_unplaced(struct db *db, struct arena *arena, const char *path)
{
    sqlite3_stmt *row =
        db_query(db, "SELECT id, keys FROM filed WHERE path = ? AND position < 0", "s", path);
    bool any = false;

    while (db_next(db, row)) {
        struct blocking_keys keys = {0};

        any = true;
        candidates_add_keys(&keys, arena, row, 1);
        ARRAY_EACH (key, &keys) {
            db_run(db, "DELETE FROM block WHERE key = ? AND claim = ?", "ii", (int64_t)*key,
                   (int64_t)sqlite3_column_int64(row, 0));
            db_run(db, "INSERT OR IGNORE INTO disturbed VALUES (?)", "i", (int64_t)*key);
        }
    }
    if (any)
        db_run(db, "DELETE FROM filed WHERE path = ? AND position < 0", "s", path);
}

static struct error *file_note(struct filer *filer, const char *path, note_reader *read,
                               void *context)
{
    struct arena *arena = arena_new();
    struct filed_claims claims = {0};
    struct map repeats = {0};
    struct error *err = read(&claims, arena, path, context);

    if (!err) {
        db_run(filer->db, "UPDATE filed SET position = -1 WHERE path = ?", "s", path);
        ARRAY_EACH (claim, &claims)
            file_claim(filer, arena, claim, &repeats);
        remove_unplaced(filer->db, arena, path);
        db_run(filer->db, "DELETE FROM unfiled WHERE path = ?", "s", path);
    }
    arena_free(arena);
    return err;
}

static int by_key(const void *a, const void *b)
{
    return COMPARE(((const struct candidates_posting *)a)->key,
                   ((const struct candidates_posting *)b)->key);
}

static const char *next_unfiled(struct arena *arena, struct db *db)
{
    sqlite3_stmt *row = db_query(db, "SELECT path FROM unfiled LIMIT 1", "");
    const char *path = db_next(db, row) ? db_text(arena, row, 0) : NULL;

    sqlite3_reset(row);
    return path;
}

static struct error *file_some(struct db *db, note_reader *read, void *context, int64_t deadline)
{
    struct filer filer = {.db = db, .arena = arena_new()};
    struct error *err = NULL;
    const char *path;

    db_script(db, "BEGIN IMMEDIATE");
    while (!err && filer.claims < CLAIMS_AT_ONCE && (path = next_unfiled(filer.arena, db))) {
        err = file_note(&filer, path, read, context);
        if (clock_elapsed_ms() >= deadline)
            break;
    }
    ARRAY_SORT(&filer.postings, by_key);
    ARRAY_EACH (posting, &filer.postings)
        db_run(db, "INSERT OR IGNORE INTO block VALUES (?, ?)", "ii", posting->key, posting->claim);
    db_script(db, err ? "ROLLBACK" : "COMMIT");
    arena_free(filer.arena);
    return err;
}

static bool has_basis(struct db *db, int64_t basis)
{
    return db_run(db, "SELECT value FROM state WHERE key = 'filing'", "") == basis;
}

static int64_t stored_form(uint64_t basis)
{
    return (int64_t)hash_quick(span_of(data_index_candidates_sql), basis + conflict_version());
}

bool candidates_is_level(struct index *index, uint64_t basis)
{
    return has_basis(&index->db, stored_form(basis)) &&
           !db_run(&index->db, "SELECT 1 FROM unfiled LIMIT 1", "");
}

size_t candidates_backlog(struct index *index, uint64_t basis)
{
    struct db *db = &index->db;

    if (!has_basis(db, stored_form(basis)))
        return (size_t)db_run(db, "SELECT sum(claims) FROM file", "");
    return (size_t)db_run(db, "SELECT sum(claims) FROM unfiled CROSS JOIN file USING (path)", "");
}

struct error *candidates_update(struct index *index, uint64_t basis, note_reader *read,
                                void *context, int64_t deadline)
{
    struct db *db = &index->db;
    int64_t stored = stored_form(basis);
    struct error *err = NULL;

    if (!has_basis(db, stored)) {
        db_script(db, "BEGIN IMMEDIATE");
        if (!has_basis(db, stored))
            db_script(db, data_index_candidates_sql);
        db_run(db, "REPLACE INTO state VALUES ('filing', ?)", "i", stored);
        db_script(db, "COMMIT");
    }
    /* A private copy is in memory already, or is a batch's, which must stay small. */
    if (!index->private)
        db_script(db, "PRAGMA cache_size = -65536");
    while (!err && db_run(db, "SELECT 1 FROM unfiled LIMIT 1", "")) {
        err = file_some(db, read, context, deadline);
        if (clock_elapsed_ms() >= deadline)
            break;
    }
    return err;
}

struct filed_claims candidates_neighbours(struct arena *arena, struct index *index,
                                          const struct blocking_keys *keys)
{
    struct blocking_keys ids = {0};
    struct filed_claims claims = {0};
    struct filed_claim claim;

    ARRAY_EACH (key, keys) {
        size_t most = key_kind(*key) == KEY_EXACT ? MOST_NEIGHBOURS_FOR_KEY : MOST_UNDER_LOOSE_KEY;
        struct blocking_keys members = candidates_members(arena, &index->db, *key, most);

        for (size_t i = 0;
             i < members.count && (members.count < most || key_kind(*key) == KEY_EXACT); i++)
            ARRAY_PUSH(arena, &ids, members.items[i]);
    }
    blocking_keys_sort(&ids);
    ARRAY_EACH (id, &ids)
        if (candidates_load(&claim, arena, &index->db, (int64_t)*id))
            ARRAY_PUSH(arena, &claims, claim);
    return claims;
}

struct claim_places candidates_linked(struct arena *arena, struct index *index)
{
    sqlite3_stmt *row = db_query(&index->db, "SELECT path, position FROM filed WHERE linked", "");
    struct claim_places places = {0};

    while (db_next(&index->db, row))
        ARRAY_PUSH(arena, &places,
                   (struct claim_place){db_text(arena, row, 0), sqlite3_column_int64(row, 1)});
    return places;
}
