#include "query/associate.h"

#include "base/clock.h"
#include "index/lookup.h"
#include "memory/list.h"

static bool is_occurrence(const struct memory *memory, const void *unused)
{
    (void)unused;
    return !memory->dead && !memory->not_a_claim &&
           text_equal(memory_holder(memory), HOLDER_SELF) &&
           (text_equal(memory->kind, "event") || text_equal(memory->kind, "observation"));
}

/* The same words again confirm a memory, so each confirmation is one more time that it was seen. */
static void add_occurrences(struct occurrences *out, struct arena *arena,
                            const struct memory *memory, size_t number)
{
    struct occurrence occurrence = {memory->text, memory_happened_on(arena, memory),
                                    (int64_t)memory->line, number};

    if (occurrence.day != NO_DAY) {
        ARRAY_PUSH(arena, out, occurrence);
        return;
    }
    ARRAY_EACH (item, &memory->belief) {
        if (item->against || item->verified == VERIFIED_INFERRED ||
            json_get_flag(item->entry, "witnessed", false))
            continue;
        occurrence.day = item->day;
        if (item->entry)
            error_free(clock_parse(&occurrence.order, json_get_text(item->entry, "at")));
        ARRAY_PUSH(arena, out, occurrence);
    }
}

static bool is_new(struct note_cache *note_cache, const struct proposal *proposal)
{
    const char *text = proposal->explanations[EXPLANATION_CAUSE];
    const struct vocabulary *vocabulary = &graph_declarations(note_cache->vault)->vocabulary;

    return !index_notes_with_text(note_cache->arena, note_cache->vault->index, proposal->id)
                .count &&
           !vocabulary_forbids(note_cache->arena, vocabulary, text);
}

struct error *query_associate(struct proposals *out, struct note_cache *note_cache,
                              size_t least_days)
{
    struct arena *arena = note_cache->arena;
    struct occurrences occurrences = {0};
    struct memories seen;
    struct error *err =
        query_walk(&seen, arena, note_cache->vault, (struct walk){.accepts = is_occurrence});

    *out = (struct proposals){0};
    for (size_t i = 0; !err && i < seen.count; i++)
        add_occurrences(&occurrences, arena, seen.items[i], i);

    struct associations associations = associations_find(arena, occurrences, least_days);

    ARRAY_EACH (association, &associations) {
        struct proposal proposal = {.association = *association};
        struct map listed = {0};

        for (int i = 0; i < EXPLANATION_COUNT; i++)
            proposal.explanations[i] = association_explain(arena, association, (enum explanation)i);
        proposal.id = text_hash_of(arena, proposal.explanations[EXPLANATION_CAUSE]);
        ARRAY_EACH (occurrence, &association->evidence) {
            const struct memory *memory = seen.items[occurrence->memory];

            if (!map_get(&listed, memory_ref(arena, memory)))
                ARRAY_PUSH(arena, &proposal.evidence, memory);
            map_put(&listed, arena, memory_ref(arena, memory), memory);
        }
        if (is_new(note_cache, &proposal))
            ARRAY_PUSH(arena, out, proposal);
    }
    return error_first(err, index_error(note_cache->vault->index));
}

json_t *proposal_json(struct arena *arena, const struct proposal *proposal)
{
    const struct association *association = &proposal->association;
    json_t *json = json_new_object(arena), *alternatives = json_array(), *evidence = json_array();

    json_set_text(json, "id", proposal->id);
    json_set_text(json, "text", proposal->explanations[EXPLANATION_CAUSE]);
    json_set_text(json, "cause", association->cause);
    json_set_text(json, "effect", association->effect);
    json_set_count(json, "together", association->together);
    json_set_count(json, "cause_days", association->cause_days);
    json_set_count(json, "effect_days", association->effect_days);
    for (int i = EXPLANATION_CAUSE + 1; i < EXPLANATION_COUNT; i++)
        json_array_append_new(alternatives, json_text(proposal->explanations[i]));
    ARRAY_EACH (memory, &proposal->evidence)
        json_array_append_new(evidence, json_text(memory_ref(arena, *memory)));
    json_object_set_new(json, "alternatives", alternatives);
    json_object_set_new(json, "evidence", evidence);
    return json;
}
