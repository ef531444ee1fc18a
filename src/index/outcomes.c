#include "index/outcomes.h"

#include "note/stamp.h"

#include <string.h>

static void store_citation(struct db *db, int64_t file, const char *id, const char *target)
{
    if (target && (stamp_is_id(target) || strstr(target, ".md") || text_starts_with(target, "[[")))
        db_run(db, "INSERT OR IGNORE INTO citation VALUES (?, ?, ?)", "iss", file, target, id);
}

static void store_citations(struct db *db, int64_t file, const char *id, const struct entry *entry)
{
    const json_t *premise;
    size_t i;

    store_citation(db, file, id, json_get_text(entry->json, "evidence"));
    json_array_foreach (json_object_get(entry->json, "premises"), i, premise)
        store_citation(db, file, id, json_get_text(premise, "id"));
}

void outcomes_store(struct db *db, struct arena *arena, int64_t file, const char *id,
                    const struct ledger *ledger)
{
    const json_t *outcomes = ledger_outcomes(arena, ledger);

    ARRAY_EACH (entry, ledger)
        if (!entry->withdrawn)
            store_citations(db, file, id, entry);
    if (outcomes)
        db_run(db, "REPLACE INTO outcome VALUES (?, ?, ?)", "iss", file, id,
               json_canonical(arena, outcomes));
}

void outcomes_load(struct sources *sources, struct arena *arena, struct db *db)
{
    sqlite3_stmt *row = db_query(db, "SELECT voices, count(*) FROM outcome GROUP BY voices", "");
    json_t *outcomes;

    while (db_next(db, row))
        if (!error_failed(json_parse(&outcomes, arena, span_of(db_text(arena, row, 0)))))
            sources_add_outcomes(sources, arena, outcomes, (size_t)sqlite3_column_int64(row, 1));
}

struct strings outcomes_ledgers(struct arena *arena, struct db *db)
{
    return db_first_column(arena, db, db_query(db, "SELECT id FROM outcome", ""));
}

struct strings outcomes_citing(struct arena *arena, struct db *db, const char *target)
{
    return db_first_column(
        arena, db,
        db_query(db, "SELECT id FROM citation WHERE target = ? ORDER BY id", "s", target));
}
