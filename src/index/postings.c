#include "index/postings.h"

#include "index/terms.h"

#define POINTER_TYPE "doxa_postings"

struct gatherer {
    posting_visitor *visit;
    void *context;
};

static int add_row(const Fts5ExtensionApi *api, Fts5Context *row, void *context)
{
    const struct gatherer *gatherer = context;
    struct posting posting = {.passage = api->xRowid(row)};
    Fts5PhraseIter places;
    int column, offset, status = api->xPhraseFirst(row, 0, &places, &column, &offset);

    for (; status == SQLITE_OK && column >= 0; api->xPhraseNext(row, &places, &column, &offset))
        ++*(column ? &posting.in_headings : &posting.in_text);
    gatherer->visit(gatherer->context, posting);
    return status;
}

/* Called for the first match, it walks them all: several times faster than a row of SQL for each.
 */
static void gather(const Fts5ExtensionApi *api, Fts5Context *row, sqlite3_context *result,
                   int count, sqlite3_value **arguments)
{
    struct gatherer *gatherer = count ? sqlite3_value_pointer(*arguments, POINTER_TYPE) : NULL;
    int status = gatherer ? api->xQueryPhrase(row, 0, gatherer, add_row) : SQLITE_MISUSE;

    if (status != SQLITE_OK)
        sqlite3_result_error_code(result, status);
}

void postings_register(struct db *db)
{
    fts5_api *api = db_fts5(db);

    if (api)
        db_check(db, api->xCreateFunction(api, "gather", NULL, gather, NULL));
}

void postings_each(struct arena *arena, struct db *db, const struct strings *phrase,
                   posting_visitor *visit, void *context)
{
    struct gatherer gatherer = {visit, context};
    sqlite3_stmt *statement = db_query(
        db,
        "SELECT gather(passage_terms, ?2) FROM passage_terms WHERE passage_terms MATCH ?1 LIMIT 1",
        "s", terms_match(arena, phrase, "+"));

    if (statement)
        sqlite3_bind_pointer(statement, 2, &gatherer, POINTER_TYPE, NULL);
    db_finish(db, statement);
}
