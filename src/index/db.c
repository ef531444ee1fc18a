#include "index/db.h"

#include "base/buffer.h"

bool db_check(struct db *db, int code)
{
    if (!db->failure && code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
        db->failure = code & 0xff;
        db->message =
            arena_strdup(db->arena, sqlite3_errcode(db->handle) == code ? sqlite3_errmsg(db->handle)
                                                                        : sqlite3_errstr(code));
    }
    return !db->failure;
}

void db_open(struct db *db, const char *name, int flags)
{
    /* Its count of memory takes a lock for each allocation. Only the first call has an effect. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    *db = (struct db){.arena = arena_new()};
    db_check(db, sqlite3_open_v2(name, &db->handle, flags | SQLITE_OPEN_NOMUTEX, NULL));
}

void db_close(struct db *db)
{
    for (size_t i = 0; i < db->statements.capacity; i++)
        sqlite3_finalize(db->statements.slots[i].value);
    sqlite3_close_v2(db->handle);
    arena_free(db->arena);
    *db = (struct db){0};
}

bool db_is_damaged(const struct db *db)
{
    return db->failure == SQLITE_CORRUPT || db->failure == SQLITE_NOTADB ||
           db->failure == SQLITE_ERROR || db->failure == SQLITE_CONSTRAINT;
}

struct error *db_take_error(struct db *db)
{
    struct error *err =
        db->failure
            ? error_new(ERROR_SYSTEM, "the index failed: %s; 'doxa index --rebuild' makes it anew",
                        db->message)
            : NULL;

    db->failure = 0;
    return err;
}

void db_script(struct db *db, const char *sql)
{
    if (!db->failure)
        db_check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

static int bind_value(sqlite3_stmt *statement, int position, char type, va_list *values)
{
    if (type == 's')
        return sqlite3_bind_text(statement, position, va_arg(*values, const char *), -1,
                                 SQLITE_STATIC);
    if (type == 'x') {
        struct span blob = va_arg(*values, struct span);

        return sqlite3_bind_blob64(statement, position, blob.data, blob.length, SQLITE_STATIC);
    }
    if (type == 'i')
        return sqlite3_bind_int64(statement, position, va_arg(*values, int64_t));
    return sqlite3_bind_int(statement, position, va_arg(*values, int));
}

sqlite3_stmt *db_query(struct db *db, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = map_get(&db->statements, sql);
    va_list values;

    if (db->failure)
        return NULL;
    if (!statement) {
        if (!db_check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL)))
            return NULL;
        map_put(&db->statements, db->arena, sql, statement);
    }
    sqlite3_reset(statement);
    va_start(values, types);
    for (int i = 0; types[i]; i++)
        db_check(db, bind_value(statement, i + 1, types[i], &values));
    va_end(values);
    return statement;
}

bool db_next(struct db *db, sqlite3_stmt *statement)
{
    int code = db->failure ? SQLITE_DONE : sqlite3_step(statement);

    if (code == SQLITE_ROW)
        return true;
    db_check(db, code);
    sqlite3_reset(statement);
    return false;
}

int64_t db_finish(struct db *db, sqlite3_stmt *statement)
{
    if (!db_next(db, statement))
        return 0;

    int64_t first = sqlite3_column_int64(statement, 0);

    while (db_next(db, statement))
        continue;
    return first;
}

fts5_api *db_fts5(struct db *db)
{
    sqlite3_stmt *statement = db->fts5 ? NULL : db_query(db, "SELECT fts5(?)", "");

    if (statement) {
        sqlite3_bind_pointer(statement, 1, &db->fts5, "fts5_api_ptr", NULL);
        db_finish(db, statement);
    }
    return db_check(db, db->fts5 ? SQLITE_OK : SQLITE_MISUSE) ? db->fts5 : NULL;
}

char *db_text(struct arena *arena, sqlite3_stmt *statement, int column)
{
    return arena_strdup(arena, (const char *)sqlite3_column_text(statement, column));
}

struct strings db_first_column(struct arena *arena, struct db *db, sqlite3_stmt *row)
{
    struct strings values = {0};

    while (db_next(db, row))
        ARRAY_PUSH(arena, &values, text_or(db_text(arena, row, 0), ""));
    return values;
}
