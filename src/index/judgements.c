#include "index/judgements.h"

static struct judged_pair in_order(struct judged_pair pair)
{
    if (strcmp(pair.keys[0], pair.keys[1]) <= 0)
        return pair;
    return (struct judged_pair){{pair.paths[1], pair.paths[0]}, {pair.keys[1], pair.keys[0]}};
}

struct judgement judgement_of(struct arena *arena, struct index *index, struct judged_pair pair)
{
    struct judged_pair sorted = in_order(pair);
    sqlite3_stmt *row = db_query(
        &index->db, "SELECT model, reason, conflict FROM judged_pair WHERE a = ? AND b = ?", "ss",
        sorted.keys[0], sorted.keys[1]);
    struct judgement judgement = {0};

    while (db_next(&index->db, row))
        judgement = (struct judgement){db_text(arena, row, 0), db_text(arena, row, 1),
                                       sqlite3_column_int(row, 2)};
    return judgement;
}

void judgement_keep(struct index *index, struct judged_pair pair, struct judgement judgement)
{
    struct judged_pair sorted = in_order(pair);

    db_run(&index->db,
           "INSERT INTO judged_pair VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (a, b) "
           "DO UPDATE SET model = ?5, conflict = ?6, reason = ?7 WHERE ?6",
           "sssssbs", sorted.keys[0], sorted.keys[1], sorted.paths[0], sorted.paths[1],
           judgement.model, judgement.conflict, judgement.reason);
}

size_t judgements_count(struct index *index)
{
    return (size_t)db_run(&index->db, "SELECT count(*) FROM judged_pair", "");
}

struct judged_pairs judgements_upheld(struct arena *arena, struct index *index)
{
    sqlite3_stmt *row =
        db_query(&index->db, "SELECT path_a, path_b, a, b FROM judged_pair WHERE conflict", "");
    struct judged_pairs pairs = {0};

    while (db_next(&index->db, row))
        ARRAY_PUSH(arena, &pairs,
                   (struct judged_pair){{db_text(arena, row, 0), db_text(arena, row, 1)},
                                        {db_text(arena, row, 2), db_text(arena, row, 3)}});
    return pairs;
}

bool judged_already(struct index *index, const char *key)
{
    return db_run(&index->db, "SELECT 1 FROM judged WHERE key = ?", "s", key);
}

void judged_note(struct index *index, const struct strings *keys)
{
    db_script(&index->db, "BEGIN IMMEDIATE");
    ARRAY_EACH (key, keys)
        db_run(&index->db, "INSERT OR IGNORE INTO judged VALUES (?)", "s", *key);
    db_script(&index->db, "COMMIT");
}
