/* Opening and writing the saved anchors. Each note is one row of an SQLite file:
 *   about   {"root", "top", "host", "at", "signature", "dead": {fault: since}}
 *   watched a signature, an absolute path and a NUL, for the note and all that its anchors rest on
 * Each of its claims is a row of `claims`, so that a reader fetches only those that it shows. */
#include "anchor/saved_store.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define VAULT_FILE VAULT_CACHE "/anchors.sqlite"
#define SCHEMA \
    "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;" \
    "CREATE TABLE IF NOT EXISTS notes (path TEXT PRIMARY KEY, standing INTEGER," \
    " matters INTEGER, about TEXT, watched BLOB);" \
    "SELECT about, watched FROM notes LIMIT 0;" \
    "CREATE TABLE IF NOT EXISTS claims (path TEXT, key TEXT, line INTEGER, json TEXT);" \
    "CREATE INDEX IF NOT EXISTS claims_by_key ON claims (path, key);" \
    "CREATE INDEX IF NOT EXISTS standing_notes ON notes (path) WHERE standing;" \
    "CREATE INDEX IF NOT EXISTS mattering_notes ON notes (path) WHERE matters;" \
    "CREATE TABLE IF NOT EXISTS told (reader TEXT PRIMARY KEY, told TEXT);"

enum { BUSY_WAIT_MS = 2000, KEY_DIGITS = 16, ABSENT = 1, UNSETTLED = 0 };

static void forget_reading(struct saved_anchors *saved)
{
    saved->is_absent = false;
    saved->notes = (struct map){0};
    saved->mattering = NULL;
}

static void close_store(void *resource)
{
    struct saved_anchors *saved = resource;

    if (saved->is_open)
        db_close(&saved->db);
    saved->is_open = saved->is_writable = false;
    forget_reading(saved);
}

static struct saved_anchors *new_store(struct arena *arena, const char *file, int64_t now)
{
    struct saved_anchors *saved = arena_alloc(arena, sizeof *saved);

    *saved = (struct saved_anchors){.arena = arena, .file = file, .now = now};
    arena_defer(arena, close_store, saved);
    return saved;
}

struct saved_anchors *saved_of_vault(struct vault *vault)
{
    if (!vault->anchors)
        vault->anchors =
            new_store(vault->arena, vault_path(vault->arena, vault, VAULT_FILE), vault->now);
    return vault->anchors;
}

static const char *project_file(struct arena *arena, const char *top)
{
    return arena_printf(arena, "%s/doxa/anchors/%s.sqlite",
                        environment_folder(arena, "XDG_CACHE_HOME", ".cache"),
                        hash_hex(arena, span_of(top), KEY_DIGITS));
}

struct saved_anchors *saved_of_project(struct arena *arena, const char *top, int64_t now)
{
    return new_store(arena, project_file(arena, top), now);
}

struct error *saved_erase(struct vault *vault)
{
    struct saved_anchors *saved = saved_of_vault(vault);
    /* The second is from before the repository had a vault. */
    const char *files[] = {saved->file,
                           project_file(vault->arena, text_or(vault->work_tree, vault->folder))};

    close_store(saved);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (unlink(files[i]) != 0 && errno != ENOENT && errno != ENOTDIR)
            return error_errno("cannot delete %s", files[i]);
    return NULL;
}

static void open_store(struct saved_anchors *saved, const char *name, int flags)
{
    close_store(saved);
    db_open(&saved->db, name, flags);
    sqlite3_busy_timeout(saved->db.handle, BUSY_WAIT_MS);
    saved->is_open = true;
}

struct db *saved_db(struct saved_anchors *saved)
{
    struct stat status;

    if (saved->is_open)
        return &saved->db;
    /* Opening a pipe for reading would wait for ever. */
    saved->is_absent =
        saved->is_absent || lstat(saved->file, &status) != 0 || !S_ISREG(status.st_mode);
    if (saved->is_absent)
        return NULL;
    open_store(saved, saved->file, SQLITE_OPEN_READONLY);
    return &saved->db;
}

static bool start_writing(struct saved_anchors *saved, const char *name)
{
    open_store(saved, name, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    db_script(&saved->db, SCHEMA "BEGIN IMMEDIATE");
    saved->is_writable = !saved->db.failure;
    return saved->is_writable;
}

void saved_begin(struct saved_anchors *saved)
{
    forget_reading(saved);
    if (saved->is_writable)
        db_script(&saved->db, "BEGIN IMMEDIATE");
    if (saved->is_writable && !saved->db.failure)
        return;
    error_free(vault_hide_from_git(saved->arena, path_parent(saved->arena, saved->file)));
    if (start_writing(saved, saved->file))
        return;
    if (db_is_damaged(&saved->db) && unlink(saved->file) == 0 && start_writing(saved, saved->file))
        return;
    start_writing(saved, ":memory:");
}

void saved_end(struct saved_anchors *saved)
{
    db_script(&saved->db, "COMMIT");
    forget_reading(saved);
}

/* NULL unless the query gives a row whose first column is JSON. */
static json_t *json_of_row(struct arena *arena, struct db *db, sqlite3_stmt *row)
{
    json_t *json = NULL;

    if (!db_next(db, row))
        return NULL;

    struct span text = span_of((const char *)sqlite3_column_text(row, 0));
    bool failed = !text.data || error_failed(json_parse(&json, arena, text));

    sqlite3_reset(row);
    return failed ? NULL : json;
}

json_t *saved_column(struct arena *arena, struct saved_anchors *saved, const char *absolute,
                     const char *query)
{
    struct db *db = saved_db(saved);

    return db ? json_of_row(arena, db, db_query(db, query, "s", absolute)) : NULL;
}

const char *saved_claim_key(struct arena *arena, const struct claim *claim)
{
    return arena_printf(arena, "%s-%llx", claim->text_hash,
                        (unsigned long long)hash_quick(span_of(claim->context), 0));
}

/* A file's time moves in ticks, and on some file systems in whole seconds. */
static bool changed_since(const struct stat *status, const struct timespec *started)
{
    double tick = status->st_ctim.tv_nsec ? 0.02 : 2;
    double earlier_by = (double)(started->tv_sec - status->st_ctim.tv_sec) +
                        (double)(started->tv_nsec - status->st_ctim.tv_nsec) / 1e9;

    return earlier_by < tick;
}

json_int_t saved_signature(const char *absolute, const struct timespec *started)
{
    struct stat status;

    if (stat(absolute, &status) != 0)
        return ABSENT;
    if (started && changed_since(&status, started))
        return UNSETTLED;

    const int64_t parts[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};

    return (json_int_t)(hash_quick((struct span){(const char *)parts, sizeof parts}, 0) >> 2) + 2;
}

/* A note's row, while it is put together. */
struct row_draft {
    struct arena *arena;
    const struct note_to_save *note;
    int64_t now;
    const json_t *dead_before; /* NULL if the note was never saved */
    json_t *files, *dead;
    struct buffer watched; /* `files`, as its column has them */
    struct db *db;
    bool matters;
};

static void put_claim(const struct row_draft *draft, const char *key, size_t line, const char *json)
{
    db_run(draft->db, "INSERT INTO claims VALUES (?, ?, ?, ?)", "ssis",
           draft->note->bound->absolute, key, (int64_t)line, json);
}

/* Returns its signature, which the draft owns. */
static json_t *watch_file(struct row_draft *draft, const char *absolute)
{
    if (!json_object_get(draft->files, absolute)) {
        json_int_t signature = saved_signature(absolute, draft->note->started);

        json_object_set_new(draft->files, absolute, json_integer(signature));
        buffer_printf(&draft->watched, "%" JSON_INTEGER_FORMAT "%s", signature, absolute);
        buffer_add(&draft->watched, "", 1);
    }
    return json_object_get(draft->files, absolute);
}

/* Returns when the anchor was first found dead, and sets `is_new` if that is now. */
static json_int_t record_dead(bool *is_new, struct row_draft *draft, const char *claim_key,
                              const struct anchor *anchor)
{
    const char *fault =
        arena_printf(draft->arena, "%s\n%s\n%s", claim_key, anchor->text, text_or(anchor->now, ""));
    const char *key = hash_hex(draft->arena, span_of(fault), KEY_DIGITS);
    const json_t *known = json_object_get(draft->dead_before, key);
    json_int_t since = known ? json_integer_value(known) : draft->now;

    *is_new |= !known;
    json_object_set_new(draft->dead, key, json_integer(since));
    return since;
}

/* Returns whether the passage is false in a way that it was not before. */
static bool add_passage(struct row_draft *draft, const struct anchored *passage, bool is_committed)
{
    const struct bound_note *bound = draft->note->bound;
    const struct claim *claim = passage->claim;
    const char *key = claim ? saved_claim_key(draft->arena, claim) : SAVED_NO_CLAIM;
    json_t *anchors = json_new_array(draft->arena), *json = json_new_object(draft->arena);
    json_int_t false_since = 0;
    bool is_new = false;

    ARRAY_EACH (found, &passage->anchors) {
        struct anchor anchor = *found;
        size_t offset = claim && claim->start <= anchor.start ? claim->start : 0;
        json_int_t since = anchor.level == LEVEL_DEAD ? record_dead(&is_new, draft, key, found) : 0;

        false_since = since > false_since ? since : false_since;
        anchor.start -= offset;
        anchor.end -= offset;

        json_t *item = anchor_save(draft->arena, &anchor);

        if (anchor.file)
            json_object_set(
                item, "signature",
                watch_file(draft, path_join(draft->arena, draft->note->top, anchor.file)));
        json_array_append(anchors, item);
    }

    bool is_standing = bound->is_standing ||
                       (claim && bound->stamped && map_get(bound->stamped, claim->text_hash));

    json_object_set(json, "anchors", anchors);
    json_set_flag(json, "standing", is_standing);
    json_set_flag(json, "measured", passage->is_measured);
    json_set_present(json, "correction", passage->correction);
    if (false_since) {
        json_object_set_new(json, "false_since", json_integer(false_since));
        json_set_flag(json, "committed", is_committed);
    }
    put_claim(draft, key, claim ? claim->line : 0, json_format(draft->arena, json));
    draft->matters |= is_standing || passage->is_measured;
    return is_new && (draft->dead_before || !is_committed);
}

/* A claim without anchors gets a line too if it repeats one with them, or it would be taken for it.
 */
static void add_bare_twins(struct row_draft *draft)
{
    const struct bound_note *bound = draft->note->bound;
    struct map hashes = {0}, anchored = {0};

    ARRAY_EACH (passage, &bound->found) {
        if (!passage->claim)
            continue;
        map_put(&hashes, draft->arena, passage->claim->text_hash, passage);
        map_put(&anchored, draft->arena, arena_printf(draft->arena, "%zu", passage->claim->start),
                passage);
    }
    ARRAY_EACH (claim, &bound->note->claims)
        if (map_get(&hashes, claim->text_hash) &&
            !map_get(&anchored, arena_printf(draft->arena, "%zu", claim->start)))
            put_claim(draft, saved_claim_key(draft->arena, claim), claim->line, "{}");
}

const bool *saved_put(struct arena *arena, struct saved_anchors *saved,
                      const struct note_to_save *note)
{
    const struct bound_note *bound = note->bound;
    bool *is_new = arena_array(arena, bound->found.count + 1, sizeof *is_new);
    bool is_standing = bound->is_standing;
    struct row_draft draft = {.arena = arena,
                              .note = note,
                              .now = saved->now,
                              .dead_before = json_object_get(
                                  saved_column(arena, saved, bound->absolute, SAVED_ABOUT), "dead"),
                              .files = json_new_object(arena),
                              .watched = buffer_new(arena),
                              .db = &saved->db,
                              .dead = json_new_object(arena)};

    saved_drop(saved, bound->absolute);
    for (size_t i = 0; i < bound->found.count; i++) {
        const struct claim *claim = bound->found.items[i].claim;

        is_new[i] = add_passage(&draft, &bound->found.items[i], note->is_committed[i]);
        is_standing |= claim && bound->stamped && map_get(bound->stamped, claim->text_hash);
    }
    add_bare_twins(&draft);

    json_t *about =
        json_own(arena, json_pack("{sIsOsO}", "at", (json_int_t)saved->now, "signature",
                                  watch_file(&draft, bound->absolute), "dead", draft.dead));

    json_set_text(about, "root", note->root);
    json_set_text(about, "top", note->top);
    json_set_text(about, "host", note->host);
    db_run(&saved->db, "INSERT INTO notes VALUES (?, ?, ?, ?, ?)", "sbbsx", bound->absolute,
           is_standing, draft.matters, json_format(arena, about), buffer_span(&draft.watched));
    return is_new;
}

void saved_drop(struct saved_anchors *saved, const char *absolute)
{
    db_run(&saved->db, "DELETE FROM notes WHERE path = ?", "s", absolute);
    db_run(&saved->db, "DELETE FROM claims WHERE path = ?", "s", absolute);
}

void saved_prune(struct saved_anchors *saved)
{
    struct arena *scratch = arena_new();
    struct strings paths =
        db_first_column(scratch, &saved->db, db_query(&saved->db, "SELECT path FROM notes", ""));

    ARRAY_EACH (path, &paths)
        if (!file_exists(*path))
            saved_drop(saved, *path);
    arena_free(scratch);
}

json_t *saved_told(struct arena *arena, struct saved_anchors *saved, const char *reader)
{
    json_t *told = saved_column(arena, saved, reader, "SELECT told FROM told WHERE reader = ?");

    return json_is_object(told) ? told : json_new_object(arena);
}

int64_t saved_audited_at(struct saved_anchors *saved)
{
    const json_t *at = json_object_get(saved_told(saved->arena, saved, "audit"), "at");

    return at ? json_integer_value(at) : SAVED_NEVER;
}

void saved_mark_audited(struct saved_anchors *saved)
{
    saved_keep_told(saved, "audit",
                    json_own(saved->arena, json_pack("{sI}", "at", (json_int_t)saved->now)));
}

void saved_keep_told(struct saved_anchors *saved, const char *reader, const json_t *told)
{
    saved_begin(saved);
    db_run(&saved->db, "REPLACE INTO told VALUES (?, ?)", "ss", reader,
           json_format(saved->arena, told));
    saved_end(saved);
}
