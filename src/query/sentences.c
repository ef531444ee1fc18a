#include "query/sentences.h"

#include "base/hash.h"

static struct error *read_claims(struct filed_claims *out, struct arena *arena, const char *path,
                                 void *context)
{
    struct vault *vault = context;
    struct loaded_note *loaded_note;

    if (!index_has_note(vault->index, path))
        return NULL;

    struct error *err = load_note(&loaded_note, arena, vault, path);

    /* The index has said why such a note cannot be read. */
    if (err && err->kind != ERROR_SYSTEM) {
        error_free(err);
        return NULL;
    }
    for (size_t i = 0; !err && i < loaded_note->claims.count; i++) {
        const struct memory *memory = &loaded_note->claims.items[i];

        if (memory_takes_part(memory))
            ARRAY_PUSH(
                arena, out,
                (struct filed_claim){memory_sentence(arena, vault, memory), (int64_t)i,
                                     .linked = ledger_latest(&memory->ledger, ENTRY_LINK, NULL)});
    }
    return err;
}

/* Rules give scopes and kinds, and the vocabulary gives names. */
static uint64_t basis_of(struct vault *vault)
{
    const struct declarations *declared = graph_declarations(vault);
    struct arena *scratch = arena_new();
    const json_t *rules = vault->settings.rules;
    uint64_t basis = hash_quick(span_of(rules ? json_canonical(scratch, rules) : ""), 0);

    ARRAY_EACH (concept, &declared->vocabulary)
        basis = hash_quick(span_of(concept->entry->id), basis);
    ARRAY_EACH (correction, &declared->vocabulary.corrections)
        if (correction->b)
            basis = hash_quick(span_of(correction->entry->id), basis);
    arena_free(scratch);
    return basis;
}

struct error *sentences_prepare(struct vault *vault, int64_t deadline,
                                void (*then)(struct vault *vault, int64_t deadline))
{
    enum { MOST_RECOVERIES = 2 };
    struct db *db = &vault->index->db;

    for (int recoveries = 0;; recoveries++) {
        struct error *err =
            candidates_update(vault->index, basis_of(vault), read_claims, vault, deadline);

        if (!err && then && !db->failure && (deadline == NO_DEADLINE || sentences_are_filed(vault)))
            then(vault, deadline);

        bool damaged = db_is_damaged(db);

        if (!(err = error_first(err, index_error(vault->index))) || recoveries == MOST_RECOVERIES)
            return err;
        error_free(err);
        /* Otherwise the cache is busy, or cannot be written. */
        if (!damaged)
            index_go_private(vault->index);
        else if ((err = index_rebuild(vault)))
            return err;
    }
}

bool sentences_are_filed(struct vault *vault)
{
    return candidates_is_level(vault->index, basis_of(vault));
}

size_t sentences_backlog(struct vault *vault)
{
    return candidates_backlog(vault->index, basis_of(vault));
}
