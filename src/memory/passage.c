#include "memory/passage.h"

#include "base/clock.h"

const struct memory *memory_of_passage(struct arena *arena, struct vault *vault,
                                       const struct passage *passage)
{
    struct loaded_note *loaded_note = arena_alloc(arena, sizeof *loaded_note);
    struct claim *claim = arena_alloc(arena, sizeof *claim);
    struct memory *memory = arena_alloc(arena, sizeof *memory);
    int64_t since = clock_day(passage->since);

    *claim = (struct claim){.form = passage->form,
                            .role = passage->role,
                            .text = arena_strdup(arena, passage->text),
                            .text_hash = arena_strdup(arena, passage->text_hash),
                            .headings = arena_strdup(arena, passage->headings),
                            .columns = arena_strdup(arena, passage->columns),
                            .context = arena_strdup(arena, text_or(passage->context, "")),
                            .line = passage->line,
                            .end_line = passage->end_line};
    *loaded_note = (struct loaded_note){.path = arena_strdup(arena, passage->path),
                                        .note.claims = {claim, 1, 1},
                                        .rule = vault_rule(vault, passage->path),
                                        .claims = {memory, 1, 1},
                                        .whole = memory};
    *memory = (struct memory){.loaded_note = loaded_note,
                              .rule = &loaded_note->rule,
                              .claim = claim,
                              .path = loaded_note->path,
                              .text = claim->text,
                              .text_hash = claim->text_hash,
                              .line = claim->line,
                              .since = since < vault->today ? since : vault->today};
    memory_reassess(memory, arena, vault);
    return memory;
}
