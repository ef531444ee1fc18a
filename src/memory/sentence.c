#include "memory/sentence.h"

#include "base/clock.h"
#include "memory/graph.h"

bool memory_takes_part(const struct memory *memory)
{
    return memory->claim && !memory->not_a_claim;
}

struct sentence memory_sentence(struct arena *arena, struct vault *vault,
                                const struct memory *memory)
{
    const struct vocabulary *vocabulary = &graph_declarations(vault)->vocabulary;
    const struct entry *pinned = ledger_latest_with(&memory->ledger, "terms", memory->text_hash);
    int64_t from = clock_parse_day(json_get_text(memory->stamp, "valid_from"));
    int64_t until = clock_parse_day(json_get_text(memory->stamp, "valid_until"));

    bool is_event = text_equal(memory->kind, "event");

    /* What a log says of one day does not clash with what it says of the next. */
    if (is_event && until == NO_DAY)
        from = until = memory_happened_on(arena, memory);
    return (struct sentence){
        .text = vocabulary_reword(arena, vocabulary, memory->text),
        .path = memory->path,
        .title = memory->loaded_note->note.title,
        .headings = memory->claim->headings,
        .is_row = memory->claim->form == CLAIM_ROW,
        .alone = memory->loaded_note->claims.count == 1,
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
