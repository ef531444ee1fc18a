/* Any text is indexed, found by each of its own terms, and deleted again without a trace. */
#include "fuzz.h"

#include "index/languages.h"
#include "index/terms.h"

static struct db *empty_index(void)
{
    static struct db db;

    if (!db.handle) {
        db_open(&db, ":memory:", SQLITE_OPEN_READWRITE);
        terms_register(&db);
        db_script(&db, "CREATE VIRTUAL TABLE passage_terms USING fts5 "
                       "(text, content = '', tokenize = 'porter doxa');"
                       "CREATE VIRTUAL TABLE left_over USING fts5vocab (passage_terms, row)");
    }
    return &db;
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct db *db = empty_index();
    const char *text = span_copy(arena, input);
    unsigned language = language_of_text(span_of(text));
    struct strings words = terms_telling(arena, text, language),
                   terms = terms_of_query(arena, text);

    REQUIRE(language < LANGUAGE_COUNT);
    terms_stems_in(arena, db, &words, language);
    db_run(db, "INSERT INTO passage_terms (rowid, text) VALUES (1, ?)", "s", text);

    const char *languages = terms_language_suffix(arena, db, text, 0);

    ARRAY_EACH (term, &terms) {
        const char *inflected = arena_printf(arena, "%s%s", *term, languages);

        REQUIRE(db_run(db, "SELECT rowid FROM passage_terms WHERE passage_terms MATCH ?", "s",
                       terms_match(arena, &(struct strings){&inflected, 1, 1}, "OR")));
    }
    db_run(db, "INSERT INTO passage_terms (passage_terms, rowid, text) VALUES ('delete', 1, ?)",
           "s", text);
    REQUIRE(!db_run(db, "SELECT count(*) FROM left_over", "") && !db->failure);
}
