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

const struct memory *memory_of_whole_note(struct arena *arena, struct vault *vault,
                                          const char *path)
{
    struct loaded_note *sketch = arena_alloc(arena, sizeof *sketch);
    struct memory *whole = arena_alloc(arena, sizeof *whole);
    const char *text_hash;
    struct passages claims = index_sketch_note(&text_hash, arena, vault->index, path);
    struct passage first = {.line = 1};
    int64_t since = NO_DAY;

    sketch->note.claims.items = arena_array(arena, claims.count, sizeof(struct claim));
    ARRAY_EACH (row, &claims) {
        struct claim *claim = &sketch->note.claims.items[sketch->note.claims.count++];

        *claim = (struct claim){.form = row->form, .role = row->role, .end_line = row->end_line};
        if (!claim_is_prose(claim))
            continue;
        if (!sketch->note.prose_count++)
            first = *row;
        if (clock_day(row->since) > since)
            since = clock_day(row->since);
    }
    if (sketch->note.prose_count == 1)
        return index_passage(&first, arena, vault->index, first.id) && first.unrecorded
                   ? memory_of_passage(arena, vault, &first)
                   : NULL;
    sketch->rule = vault_rule(vault, path);
    *whole =
        (struct memory){.loaded_note = sketch,
                        .rule = &sketch->rule,
                        .path = arena_strdup(arena, path),
                        .text = "",
                        .text_hash = text_hash,
                        .line = first.line,
                        .occurrence = WHOLE_NOTE,
                        .since = since != NO_DAY && since < vault->today ? since : vault->today,
                        .stamp = json_new_object(arena)};
    memory_assess(whole, arena, vault);
    return whole;
}
