/* Checks of an SQLite database, which is never written, and gains no file beside it. */
#include "base/clock.h"
#include "check/runner.h"
#include "check/terms.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

enum {
    LOCK_WAIT_MS = 2000,
    QUERY_LIMIT_MS = 5000,
    STEPS_BETWEEN_LOOKS = 1000,
    ANSWER_LIMIT = 64 * KIB,
    WAL_FLAG_OFFSET = 18,
};

#define SECRET_COLUMNS \
    " password passwd pwd passphrase secret token apikey salt credential credentials "
#define READING_PRAGMAS \
    " user_version schema_version application_id page_count page_size freelist_count encoding" \
    " journal_mode auto_vacuum "
#define PRAGMAS_WITH_A_NAME " table_info table_list index_list integrity_check quick_check "

struct sqlite_query {
    struct arena *arena;
    int64_t deadline;
    const char *refusal;
    bool reads_data;
    bool asks_journal_mode;
};

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *trigger)
{
    struct sqlite_query *query = context;

    (void)database;
    (void)trigger;
    if (action == SQLITE_READ && second && terms_any_listed(query->arena, SECRET_COLUMNS, second)) {
        query->refusal = arena_printf(query->arena, "the column %s may hold secrets", second);
        return SQLITE_DENY;
    }
    if (action == SQLITE_PRAGMA) {
        const char *name = text_lower(query->arena, first);

        query->asks_journal_mode = text_equal(name, "journal_mode");
        if (!terms_listed(PRAGMAS_WITH_A_NAME, name) &&
            (second || !terms_listed(READING_PRAGMAS, name)))
            action = SQLITE_UPDATE;
    }
    query->reads_data |= action == SQLITE_READ || action == SQLITE_PRAGMA;
    if (action == SQLITE_READ || action == SQLITE_PRAGMA || action == SQLITE_SELECT ||
        action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE)
        return SQLITE_OK;
    /* Opening a virtual table, such as a full-text index, declares its schema in this way. */
    if (action == SQLITE_UPDATE && text_equal(first, "sqlite_master"))
        return SQLITE_OK;
    query->refusal = "the query may only read";
    return SQLITE_DENY;
}

static int is_out_of_time(void *context)
{
    const struct sqlite_query *query = context;

    return clock_elapsed_ms() > query->deadline;
}

/* Whether it is in WAL mode with nobody using it. A reader would then make the two files of the
 * log, as its own user, which can lock the owner out. */
static bool is_at_rest_in_wal_mode(struct arena *arena, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    unsigned char version = 0;
    bool is_wal = fd >= 0 && pread(fd, &version, 1, WAL_FLAG_OFFSET) == 1 && version == 2;

    if (fd >= 0)
        close(fd);
    return is_wal && !file_exists(arena_printf(arena, "%s-wal", path));
}

static const char *address_of(struct arena *arena, const char *path, bool is_at_rest)
{
    struct buffer address = buffer_new(arena);

    buffer_add_text(&address, "file:");
    for (; *path; path++) {
        if (strchr("%?#", *path))
            buffer_printf(&address, "%%%02x", *path);
        else
            buffer_add_char(&address, *path);
    }
    buffer_add_text(&address, is_at_rest ? "?immutable=1" : "?mode=ro");
    return address.data;
}

/* One line for each row, with `|` between its columns. */
static int read_rows(struct buffer *out, sqlite3_stmt *statement)
{
    int code = SQLITE_TOOBIG;

    for (size_t row = 0;
         out->length < ANSWER_LIMIT && (code = sqlite3_step(statement)) == SQLITE_ROW; row++) {
        for (int column = 0; column < sqlite3_column_count(statement); column++) {
            if (column || row)
                buffer_add_char(out, column ? '|' : '\n');
            buffer_add_text(out, text_or((const char *)sqlite3_column_text(statement, column), ""));
        }
    }
    return code == SQLITE_ROW ? SQLITE_TOOBIG : code;
}

static const char *cause_of(int code, sqlite3 *database, const struct sqlite_query *query)
{
    if (query->refusal)
        return query->refusal;
    if (code == SQLITE_BUSY || code == SQLITE_LOCKED)
        return "the database stayed locked for 2 s";
    if (code == SQLITE_INTERRUPT)
        return "the query took over 5 s";
    if (code == SQLITE_TOOBIG)
        return "the answer is over 64 KiB";
    return arena_strdup(query->arena, sqlite3_errmsg(database));
}

/* Returns why there is no answer, or NULL. */
static const char *ask(struct buffer *answer, struct sqlite_query *query, const char *address,
                       const char *sql)
{
    sqlite3 *database;
    sqlite3_stmt *statement = NULL;
    const char *rest = "", *problem = NULL;
    int code = sqlite3_open_v2(address, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);

    if (code == SQLITE_OK) {
        sqlite3_busy_timeout(database, LOCK_WAIT_MS);
        sqlite3_limit(database, SQLITE_LIMIT_LENGTH, 16 * MIB);
        sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
        sqlite3_set_authorizer(database, authorize, query);
        sqlite3_progress_handler(database, STEPS_BETWEEN_LOOKS, is_out_of_time, query);
        code = sqlite3_prepare_v2(database, sql, -1, &statement, &rest);
    }
    if (code == SQLITE_OK && (!statement || rest[strspn(rest, "; \t\r\n")]))
        problem = "`query` is one statement";
    else if (code == SQLITE_OK && !sqlite3_stmt_readonly(statement) && !query->asks_journal_mode)
        problem = "the query may only read";
    else if (code != SQLITE_OK || (code = read_rows(answer, statement)) != SQLITE_DONE)
        problem = cause_of(code, database, query);
    else if (!query->reads_data)
        problem = "the query reads nothing from the database";
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return problem;
}

struct error *run_sqlite(struct check_run *run)
{
    struct arena *arena = run->arena;
    struct sqlite_query query = {.arena = arena, .deadline = clock_elapsed_ms() + QUERY_LIMIT_MS};
    struct buffer answer = buffer_new(arena);
    struct place file;
    struct error *err = place_find(&file, arena, run->world, run->check.root, run->check.target);

    if (err)
        return err;
    run_in_file(run, &file);
    /* A database changes all the time, so its bytes are not watched as a cited file's are. */
    run->result.path = NULL;
    if (!file.exists)
        return judge_outcome(run, false, "missing");
    if (file.access != ACCESS_OPEN || !S_ISREG(file.status.st_mode))
        return error_new(ERROR_INPUT, "%s is no file that may be read", place_name(&file));

    bool is_at_rest = is_at_rest_in_wal_mode(arena, file.absolute);
    const char *problem =
        ask(&answer, &query, address_of(arena, file.absolute, is_at_rest), run->check.query);

    /* A writer has come meanwhile, so what was read without locks may be torn. */
    if (is_at_rest && !is_at_rest_in_wal_mode(arena, file.absolute)) {
        buffer_truncate(&answer, 0);
        problem = ask(&answer, &query, address_of(arena, file.absolute, false), run->check.query);
    }
    if (problem)
        return error_new(ERROR_SYSTEM, "%s: %s", file.path, problem);
    if (is_at_rest && query.asks_journal_mode)
        return judge_text(run, span_of("wal"));
    return judge_text(run, buffer_span(&answer));
}
