#include "index/keyword.h"

#include "index/terms.h"

extern const char data_index_passage_sql[];

bool index_passage(struct passage *out, struct arena *arena, struct index *index, int64_t id)
{
    sqlite3_stmt *row = db_query(&index->db, data_index_passage_sql, "i", id);

    if (!db_next(&index->db, row))
        return false;
    *out = (struct passage){
        .id = id,
        .path = text_or(db_text(arena, row, 0), ""),
        .text = text_or(db_text(arena, row, 1), ""),
        .text_hash = db_text(arena, row, 2),
        .headings = text_or(db_text(arena, row, 3), ""),
        .line = (size_t)sqlite3_column_int64(row, 4),
        .position = sqlite3_column_int64(row, 5),
        .since = sqlite3_column_int64(row, 6),
        .dead = sqlite3_column_int(row, 7),
        .unrecorded = sqlite3_column_int(row, 8),
        .end_line = (size_t)sqlite3_column_int64(row, 10),
        .form = (enum claim_form)sqlite3_column_int(row, 11),
        .role = (enum claim_role)sqlite3_column_int(row, 12),
        .columns = db_text(arena, row, 13),
    };

    size_t context_start = (size_t)sqlite3_column_int64(row, 9);

    if (out->text_hash && context_start <= strlen(out->headings))
        out->context = out->headings + context_start;
    if (out->role >= ROLE_COUNT)
        out->unrecorded = false;
    sqlite3_reset(row);
    return true;
}

struct passages index_sketch_note(const char **whole_hash, struct arena *arena, struct index *index,
                                  const char *path)
{
    struct db *db = &index->db;
    struct strings hashes = db_first_column(
        arena, db, db_query(db, "SELECT whole_hash FROM file WHERE path = ?", "s", path));
    sqlite3_stmt *row = db_query(db,
                                 "SELECT id, form, role, line, end_line, since FROM passage "
                                 "WHERE file = (SELECT id FROM file WHERE path = ?) "
                                 "AND +words NOT NULL ORDER BY id",
                                 "s", path);
    struct passages claims = {0};

    *whole_hash = hashes.count ? hashes.items[0] : "";
    while (db_next(db, row))
        ARRAY_PUSH(arena, &claims,
                   (struct passage){
                       .id = sqlite3_column_int64(row, 0),
                       .form = (enum claim_form)sqlite3_column_int(row, 1),
                       .role = (enum claim_role)((unsigned)sqlite3_column_int(row, 2) % ROLE_COUNT),
                       .line = (size_t)sqlite3_column_int64(row, 3),
                       .end_line = (size_t)sqlite3_column_int64(row, 4),
                       .since = sqlite3_column_int64(row, 5)});
    return claims;
}

struct passages index_containing(struct arena *arena, struct index *index, const char *text,
                                 size_t limit)
{
    struct strings terms = terms_of_query(arena, text);
    const char *all = terms_match(arena, &terms, "AND");
    struct passages passages = {0};
    struct passage passage;

    if (!all)
        return passages;

    sqlite3_stmt *row = db_query(
        &index->db,
        "SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? ORDER BY length(text), rowid LIMIT ?",
        "si", arena_printf(arena, "text : (%s)", all), (int64_t)limit);

    while (db_next(&index->db, row))
        if (index_passage(&passage, arena, index, sqlite3_column_int64(row, 0)))
            ARRAY_PUSH(arena, &passages, passage);
    return passages;
}
