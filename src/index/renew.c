#include "index/renew.h"

#include "index/lookup.h"

static const char *key_of(struct arena *arena, const char *path, const char *text_hash)
{
    return arena_printf(arena, "%s %s", text_hash, path);
}

static struct map known_ages(struct arena *arena, struct db *db)
{
    sqlite3_stmt *row = db_query(
        db,
        "SELECT path, words, since FROM passage JOIN file ON file.id = passage.file WHERE dated AND words NOT NULL",
        "");
    struct map ages = {0};

    while (db_next(db, row)) {
        int64_t *since = arena_alloc(arena, sizeof *since);

        *since = sqlite3_column_int64(row, 2);
        map_put(&ages, arena, key_of(arena, db_text(arena, row, 0), db_text(arena, row, 1)), since);
    }
    return ages;
}

struct error *index_renew(struct vault *vault)
{
    struct arena *scratch = arena_new();
    struct error *err = index_fresh(vault);
    struct map known = err ? (struct map){0} : known_ages(scratch, &vault->index->db);

    error_free(err);
    if (!(err = index_rebuild(vault))) {
        struct claim_ages ages = index_undated(scratch, vault->index);

        ARRAY_EACH (age, &ages) {
            const int64_t *since = map_get(&known, key_of(scratch, age->path, age->text_hash));

            age->found = since != NULL;
            age->since = since ? *since : age->since;
        }
        index_set_ages(vault->index, &ages);
        err = index_error(vault->index);
    }
    arena_free(scratch);
    return err;
}
