#include "index/index.h"

#include "base/hash.h"
#include "base/path.h"
#include "index/keep.h"
#include "index/postings.h"
#include "index/terms.h"
#include "index/update.h"

#include <unistd.h>

extern const char data_index_schema_sql[];

/* Raise this when the same files would be indexed differently. */
enum { READER_VERSION = 11, BUSY_WAIT_MS = 250 };

static int64_t schema_version(void)
{
    return (int64_t)(hash_quick(span_of(data_index_schema_sql), READER_VERSION) % INT32_MAX) + 1;
}

static const char *database_path(const struct vault *vault)
{
    return vault_path(vault->arena, vault, VAULT_CACHE "/index.db");
}

static void open_database(struct db *db, const char *name, int flags)
{
    db_open(db, name, flags);
    if (db->failure)
        return;
    sqlite3_busy_timeout(db->handle, BUSY_WAIT_MS);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    terms_register(db);
    postings_register(db);
    /* Touching new memory costs more than reading a page again, so readers keep few. */
    db_script(db, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256");
}

static void ensure_schema(struct db *db)
{
    int64_t version = db_run(db, "PRAGMA user_version", "");

    if (!version) {
        db_script(db, "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
        if (!(version = db_run(db, "PRAGMA user_version", ""))) {
            db_script(db, data_index_schema_sql);
            db_script(db, arena_printf(db->arena, "PRAGMA user_version = %lld",
                                       (long long)(version = schema_version())));
        }
        db_script(db, "COMMIT");
    }
    if (version != schema_version())
        db_check(db, SQLITE_NOTADB);
}

static void remove_database(const struct vault *vault)
{
    static const char *const suffixes[] = {"-wal", "-shm", ""};

    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        unlink(arena_printf(vault->arena, "%s%s", database_path(vault), suffixes[i]));
}

static void open_on_disk(struct index *index, const struct vault *vault)
{
    db_close(&index->db);
    index->private = false;
    error_free(vault_make_cache(vault->arena, vault));
    open_database(&index->db, database_path(vault),
                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOFOLLOW);
    ensure_schema(&index->db);
}

static void copy_into(struct db *copy, sqlite3 *source)
{
    sqlite3_backup *backup =
        source && !copy->failure ? sqlite3_backup_init(copy->handle, "main", source, "main") : NULL;

    if (backup) {
        sqlite3_backup_step(backup, -1);
        sqlite3_backup_finish(backup);
    }
}

/* SQLite's names for a database that goes when it is closed. */
#define IN_MEMORY ":memory:"
#define IN_TEMPORARY_FILE ""

/* Carries on in a copy, of whatever can still be read of `source`. */
static void go_private(struct index *index, sqlite3 *source, const char *place)
{
    struct db copy;

    if (source && !sqlite3_get_autocommit(source))
        sqlite3_exec(source, "ROLLBACK", NULL, NULL, NULL);
    open_database(&copy, place, SQLITE_OPEN_READWRITE);
    copy_into(&copy, source);
    ensure_schema(&copy);
    db_close(&index->db);
    index->db = copy;
    index->private = true;
}

/* A server carries on with the copy that its last request left, if there is one. */
static bool resume_private(struct index *index, struct index_keep *keep)
{
    if (!keep || !keep->private.handle)
        return false;
    db_close(&index->db);
    index->db = keep->private;
    index->private = true;
    keep->private = (struct db){0};
    return true;
}

static void release(void *resource)
{
    struct vault *vault = resource;
    struct index *index = vault->index;

    if (vault->keep)
        db_close(&vault->keep->private);
    if (vault->keep && index->private && !index->db.failure)
        vault->keep->private = index->db;
    else
        db_close(&index->db);
}

static struct index *index_of(struct vault *vault)
{
    if (!vault->index) {
        vault->index = arena_alloc(vault->arena, sizeof *vault->index);
        arena_defer(vault->arena, release, vault);
    }
    return vault->index;
}

struct error *index_fresh_beside(struct vault *vault, const struct side_job *meanwhile)
{
    struct index *index = index_of(vault);
    struct db *db = &index->db;

    index->expected = (struct map){0};
    index->generation++;
    if (!db->handle)
        open_on_disk(index, vault);

    struct error *err = index_update(db, vault, meanwhile);

    if (!err && db_is_damaged(db) && !index->private) {
        db_close(db);
        remove_database(vault);
        open_on_disk(index, vault);
        err = index_update(db, vault, NULL);
    }
    if (!err && db->failure && resume_private(index, vault->keep))
        err = index_update(db, vault, NULL);
    /* First from a copy of the one on disk, then from nothing. */
    for (int attempt = 0; attempt < 2 && !err && db->failure; attempt++) {
        go_private(index, attempt ? NULL : db->handle, IN_MEMORY);
        err = index_update(db, vault, NULL);
    }
    return error_first(err, db_take_error(db));
}

struct error *index_fresh(struct vault *vault)
{
    return index_fresh_beside(vault, NULL);
}

struct error *index_checked(struct vault *vault)
{
    struct index *index = index_of(vault);

    open_on_disk(index, vault);
    if (db_run(&index->db, "SELECT quick_check != 'ok' FROM pragma_quick_check(1)", ""))
        db_check(&index->db, SQLITE_CORRUPT);
    return index_fresh(vault);
}

struct error *index_rebuild(struct vault *vault)
{
    db_close(&index_of(vault)->db);
    remove_database(vault);
    return index_fresh(vault);
}

struct error *index_take_pending(struct vault *vault, const struct strings *paths)
{
    struct index *index = vault->index;

    index->expected = (struct map){0};
    index->generation++;
    if (!index->private)
        go_private(index, index->db.handle, IN_TEMPORARY_FILE);
    index_update_pending(&index->db, vault, paths);
    return index_error(index);
}

struct error *index_error(struct index *index)
{
    return db_take_error(&index->db);
}

void index_go_private(struct index *index)
{
    go_private(index, index->db.handle, IN_MEMORY);
}
