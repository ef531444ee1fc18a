#include "memory/passage.h"

#include "anchor/saved.h"
#include "base/clock.h"

static const struct claim *claim_of_passage(struct arena *arena, const struct passage *passage)
{
    struct claim *claim = arena_alloc(arena, sizeof *claim);

    *claim = (struct claim){.form = passage->form,
                            .role = passage->role,
                            .text = arena_strdup(arena, passage->text),
                            .text_hash = arena_strdup(arena, passage->text_hash),
                            .headings = arena_strdup(arena, passage->headings),
                            .columns = arena_strdup(arena, passage->columns),
                            .context = arena_strdup(arena, text_or(passage->context, "")),
                            .line = passage->line,
                            .end_line = passage->end_line};
    return claim;
}

/* NULL if the note cannot be read, or has changed since it was indexed. */
static const struct memory *read_from_note(struct arena *arena, struct vault *vault,
                                           const struct memory *memory)
{
    struct loaded_note *loaded_note;

    if (error_failed(load_note(&loaded_note, arena, vault, memory->path)))
        return NULL;
    return loaded_note_find_same(loaded_note, memory);
}

const struct memory *memory_of_passage(struct arena *arena, struct vault *vault,
                                       const struct passage *passage)
{
    const struct claim *claim = claim_of_passage(arena, passage);
    struct rule *rule = arena_alloc(arena, sizeof *rule);
    struct memory *memory = arena_alloc(arena, sizeof *memory);
    int64_t since = clock_day(passage->since);

    *rule = vault_rule(vault, passage->path);
    *memory = (struct memory){.rule = rule,
                              .claim = claim,
                              .path = arena_strdup(arena, passage->path),
                              .text = claim->text,
                              .text_hash = claim->text_hash,
                              .line = claim->line,
                              .since = since < vault->today ? since : vault->today,
                              .stamp = json_new_object(arena)};
    memory_assess(memory, arena, vault);
    if (!memory->anchored || !memory->anchored->dead || saved_note_is_current(vault, memory->path))
        return memory;

    /* Since the audit, the note may have gained a `<!-- doxa ignore -->` for the dead anchor. */
    const struct memory *in_note = read_from_note(arena, vault, memory);

    return in_note ? in_note : memory;
}
