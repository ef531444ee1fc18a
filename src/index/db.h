/* SQLite with cached statements. The first failure sticks, and turns later calls into no-ops. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/text.h"

#include <sqlite3.h>
#include <stdint.h>

struct db {
    sqlite3 *handle;
    struct arena *arena;
    struct map statements;
    fts5_api *fts5;
    int failure; /* SQLite's primary result code */
    const char *message;
};

void db_open(struct db *db, const char *name, int flags);
void db_close(struct db *db);
/* Notes `code` unless it means success, and says whether all is still well. */
bool db_check(struct db *db, int code);
/* The failure so far, if any, which is then forgotten. */
struct error *db_take_error(struct db *db);
bool db_is_damaged(const struct db *db);

void db_script(struct db *db, const char *sql);
/* `types` has a letter for each value: s for a string or NULL, i for an int64_t, b for a bool or
 * int, x for a struct span stored as a blob. `sql` must live as long as the database. */
sqlite3_stmt *db_query(struct db *db, const char *sql, const char *types, ...);
/* Steps to the next row. A caller that stops early calls sqlite3_reset. */
bool db_next(struct db *db, sqlite3_stmt *statement);
/* Runs a statement to its end, and gives the first column of its first row, or 0. */
int64_t db_finish(struct db *db, sqlite3_stmt *statement);
#define db_run(db, ...) db_finish((db), db_query((db), __VA_ARGS__))

/* For adding tokenizers and functions. NULL after a failure. */
fts5_api *db_fts5(struct db *db);

/* NULL for SQL's null. */
char *db_text(struct arena *arena, sqlite3_stmt *statement, int column);
/* Of all rows, with "" for a null. */
struct strings db_first_column(struct arena *arena, struct db *db, sqlite3_stmt *row);
