#include "query/sentences.h"

#include "base/clock.h"
#include "base/hash.h"
#include "index/outline.h"

bool memory_takes_part(const struct memory *memory)
{
    return memory->claim && !memory->not_a_claim;
}

struct saying memory_saying(struct arena *arena, struct vault *vault, const struct memory *memory)
{
    const struct vocabulary *vocabulary = &web_declarations(vault)->vocabulary;
    const struct entry *pinned = ledger_latest_with(&memory->ledger, "terms", memory->words);
    int64_t from = clock_parse_day(json_get_text(memory->stamp, "valid_from"));
    int64_t until = clock_parse_day(json_get_text(memory->stamp, "valid_until"));

    bool is_event = text_equal(memory->kind, "event");

    /* What a log says of one day does not clash with what it says of the next. */
    if (is_event && until == NO_DAY)
        from = until = memory_happened_on(arena, memory);
    return (struct saying){
        .text = vocabulary_reword(arena, vocabulary, memory->text),
        .path = memory->path,
        .title = memory->sheet->note.title,
        .headings = memory->claim->headings,
        .is_row = memory->claim->form == CLAIM_ROW,
        .alone = memory->sheet->claims.count == 1,
        .is_event = is_event,
        .is_dead = memory->dead,
        .holder = keys_mind(arena, memory->stamp),
        .scope = json_object_size(memory->scope)
                     ? text_lower(arena, json_canonical(arena, memory->scope))
                     : NULL,
        .starts = from != NO_DAY,
        .ends = until != NO_DAY,
        .valid_from = from == NO_DAY ? 0 : from,
        .valid_until = until == NO_DAY ? 0 : until,
        .triple = vocabulary_triple(arena, vocabulary, memory->stamp,
                                    pinned ? json_object_get(pinned->json, "terms") : NULL)};
}

static struct error *read_claims(struct filed_claims *out, struct arena *arena, const char *path,
                                 void *context)
{
    struct vault *vault = context;
    struct sheet *sheet;

    if (!index_has_note(vault->index, path))
        return NULL;

    struct error *err = sheet_load(&sheet, arena, vault, path);

    /* The index has said why such a note cannot be read. */
    if (err && err->kind != ERROR_SYSTEM) {
        error_free(err);
        return NULL;
    }
    for (size_t i = 0; !err && i < sheet->claims.count; i++) {
        const struct memory *memory = &sheet->claims.items[i];

        if (memory_takes_part(memory))
            ARRAY_PUSH(
                arena, out,
                (struct filed_claim){memory_saying(arena, vault, memory), (int64_t)i,
                                     outline_key(memory->text),
                                     .linked = ledger_latest(&memory->ledger, ENTRY_LINK, NULL)});
    }
    return err;
}

/* Rules give scopes and kinds, and the vocabulary gives names. */
static uint64_t basis_of(struct vault *vault)
{
    const struct declarations *declared = web_declarations(vault);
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

struct error *sayings_prepare(struct vault *vault, int64_t deadline,
                              void (*then)(struct vault *vault, int64_t deadline))
{
    enum { MOST_RECOVERIES = 2 };
    struct db *db = &vault->index->db;

    for (int recoveries = 0;; recoveries++) {
        struct error *err =
            filing_update(vault->index, basis_of(vault), read_claims, vault, deadline);

        if (!err && then && !db->failure && (deadline == NO_DEADLINE || sayings_are_filed(vault)))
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

bool sayings_are_filed(struct vault *vault)
{
    return filing_is_level(vault->index, basis_of(vault));
}

size_t sayings_backlog(struct vault *vault)
{
    return filing_backlog(vault->index, basis_of(vault));
}
