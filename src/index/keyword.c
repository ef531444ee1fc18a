#include "index/keyword.h"

#include "index/terms.h"

static struct passage read_passage(struct arena *arena, sqlite3_stmt *row)
{
    return (struct passage){text_or(db_text(arena, row, 0), ""),
                            text_or(db_text(arena, row, 1), ""),
                            db_text(arena, row, 2),
                            (size_t)sqlite3_column_int64(row, 3),
                            sqlite3_column_int64(row, 4),
                            sqlite3_column_int(row, 5),
                            sqlite3_column_double(row, 6)};
}

bool index_passage(struct passage *out, struct arena *arena, struct index *index, int64_t id)
{
    sqlite3_stmt *row = db_query(&index->db,
                                 "SELECT path, text, words, line, coalesce(position, -1), dead, 0 "
                                 "FROM passage JOIN file ON file.id = file WHERE passage.id = ?",
                                 "i", id);

    if (!db_next(&index->db, row))
        return false;
    *out = read_passage(arena, row);
    sqlite3_reset(row);
    return true;
}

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
        ARRAY_PUSH(arena, &passages, read_passage(arena, row));
    return passages;
}

struct passages index_containing(struct arena *arena, struct index *index, const char *text,
                                 size_t limit)
{
    struct strings terms = terms_of_query(arena, text);
    const char *all = terms_match(arena, &terms, "AND");

    return matching(arena, index, all ? arena_printf(arena, "text : (%s)", all) : NULL, limit);
}
