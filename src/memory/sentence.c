#include "memory/sentence.h"

#include "base/clock.h"

#include "memory/graph.h"
#include "vault/agent_files.h"

#include <assert.h>

bool memory_takes_part(const struct memory *memory)
{
    return memory->claim && !memory->not_a_claim;
}

static const char *lead_of(struct arena *arena, const struct claim *claim)
{
    if (claim->lead_in && claim->parent)
        return arena_printf(arena, "%s . %s", claim->lead_in, claim->parent);
    return text_or(claim->lead_in, claim->parent);
}

/* NULL for a note that is no agent's file about a project. What is under `memory/` or beside a
 * MEMORY.md may be about anything. */
static const char *project_of(struct arena *arena, const char *path)
{
    enum agent_file_kind kind = agent_file_kind(path);

    if (kind == AGENT_FILE_NONE || kind == AGENT_FILE_TASK || text_starts_with(path, "memory/") ||
        text_equal(path, "MEMORY.md"))
        return NULL;
    return agent_file_scope(arena, path);
}

static const char *note_summed_up(struct arena *arena, const struct memory *memory)
{
    if (memory->claim->form == CLAIM_DESCRIPTION)
        return note_link_name(arena, span_of(memory->path));
    return memory->claim->target ? note_link_name(arena, span_of(memory->claim->target)) : NULL;
}

struct sentence memory_sentence(struct arena *arena, struct vault *vault,
                                const struct memory *memory)
{
    assert(memory_takes_part(memory) && memory->loaded_note);

    const struct vocabulary *vocabulary = &graph_declarations(vault)->vocabulary;
    const struct entry *pinned = ledger_latest_with(&memory->ledger, "terms", memory->text_hash);
    int64_t from = clock_parse_day(json_get_text(memory->stamp, STAMP_VALID_FROM));
    int64_t until = clock_parse_day(json_get_text(memory->stamp, STAMP_VALID_UNTIL));

    bool is_event = text_equal(memory->kind, "event");

    /* What a log says of one day does not clash with what it says of the next. */
    if (is_event && until == NO_DAY)
        from = until = memory_happened_on(arena, memory);
    return (struct sentence){
        .text = vocabulary_reword(arena, vocabulary, memory->text),
        .path = memory->path,
        .title = memory->loaded_note->note.title,
        .headings = memory->claim->headings,
        .lead = lead_of(arena, memory->claim),
        .columns = memory->claim->columns,
        .code = memory->claim->code.code,
        .project = project_of(arena, memory->path),
        .sums_up = note_summed_up(arena, memory),
        .is_rule = memory->role == ROLE_RULE,
        .is_record = memory->role == ROLE_RECORD,
        .is_plan = memory->role == ROLE_PLAN,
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
