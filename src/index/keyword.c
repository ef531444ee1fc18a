#include "index/keyword.h"

#include "index/terms.h"

static struct passages matching(struct arena *arena, struct index *index, const char *match,
                                size_t limit)
{
    struct passages passages = {0};

    if (!match)
        return passages;

    sqlite3_stmt *row = db_query(
        &index->db,
        "SELECT path, text, words, line, coalesce(position, -1), dead, score FROM "
        "(SELECT rowid AS hit, -bm25(passage_terms, 1.0, 0.4) AS score FROM passage_terms "
        " WHERE passage_terms MATCH ? ORDER BY score DESC, rowid LIMIT ?) "
        "CROSS JOIN passage ON passage.id = hit CROSS JOIN file ON file.id = passage.file ORDER BY score DESC, path, line",
        "si", match, (int64_t)limit);

    while (db_next(&index->db, row))
        ARRAY_PUSH(arena, &passages,
                   (struct passage){db_text(arena, row, 0), db_text(arena, row, 1),
                                    db_text(arena, row, 2), (size_t)sqlite3_column_int64(row, 3),
                                    sqlite3_column_int64(row, 4), sqlite3_column_int(row, 5),
                                    sqlite3_column_double(row, 6)});
    return passages;
}

struct passages index_keyword(struct arena *arena, struct index *index, const char *query,
                              size_t limit)
{
    struct strings terms = terms_of_query(arena, query);

    return matching(arena, index, terms_match(arena, &terms, "OR"), limit);
}

struct passages index_containing(struct arena *arena, struct index *index, const char *text,
                                 size_t limit)
{
    struct strings terms = terms_of_query(arena, text);
    const char *all = terms_match(arena, &terms, "AND");

    return matching(arena, index, all ? arena_printf(arena, "text : (%s)", all) : NULL, limit);
}
