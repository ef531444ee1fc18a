#include "query/broken_lines.h"

#include "anchor/ignore.h"
#include "anchor/saved.h"
#include "index/lookup.h"
#include "memory/loaded_note.h"
#include "note/identity.h"

static bool has_doubtful_anchor(const struct saved_claim *saved)
{
    ARRAY_EACH (anchor, &saved->anchors)
        if (anchor->level >= LEVEL_SUSPECT)
            return true;
    return false;
}

bool is_reported_by_audit(const struct memory *memory)
{
    if (!memory->anchored || !has_doubtful_anchor(memory->anchored))
        return false;
    if (!memory->loaded_note)
        return true;

    struct arena *scratch = arena_new();
    struct ignored_lines ignored = ignored_lines_of(scratch, &memory->loaded_note->note);
    bool is_ignored = lines_are_ignored(&ignored, memory->line, memory->claim->end_line);

    arena_free(scratch);
    return !is_ignored;
}

static struct span line_of(const struct note *note, size_t number)
{
    struct span rest = note->text, line = {0};

    while (number > 0 && span_next_line(&line, &rest))
        number--;
    return line;
}

static const struct memory *memory_of_line(struct arena *arena, struct vault *vault,
                                           const struct loaded_note *note,
                                           const struct saved_claim *saved)
{
    struct claim *claim = arena_alloc(arena, sizeof *claim);
    struct memory *memory = arena_alloc(arena, sizeof *memory);
    size_t line = saved->anchors.items[0].line;
    const char *text = text_fold(arena, line_of(&note->note, line));

    *claim = (struct claim){.text = text,
                            .text_hash = text_hash_of(arena, text),
                            .headings = "",
                            .context = "",
                            .line = line,
                            .end_line = line};
    *memory = (struct memory){.loaded_note = note,
                              .rule = &note->rule,
                              .claim = claim,
                              .path = note->path,
                              .text = text,
                              .text_hash = claim->text_hash,
                              .line = line,
                              .since = vault->today};
    memory_reassess(memory, arena, vault);
    memory->anchored = saved;
    memory->not_a_claim = true;
    return memory;
}

static struct error *add_lines_of(struct memories *out, struct arena *arena, struct vault *vault,
                                  const char *path)
{
    struct saved_claims lines = saved_other_lines(arena, vault, path);
    struct loaded_note *note = NULL;

    ARRAY_EACH (saved, &lines) {
        if (!has_doubtful_anchor(saved))
            continue;

        struct error *err = note ? NULL : load_note(&note, arena, vault, path);

        if (err)
            return err;

        const struct memory *memory = memory_of_line(arena, vault, note, saved);

        if (!note->is_set_aside && !memory->dead && is_reported_by_audit(memory))
            ARRAY_PUSH(arena, out, memory);
    }
    return NULL;
}

struct error *query_broken_lines(struct memories *out, struct arena *arena, struct vault *vault)
{
    struct indexed_notes notes = index_notes(arena, vault->index);

    *out = (struct memories){0};
    ARRAY_EACH (note, &notes) {
        if (note->problem || !vault_rule(vault, note->path).load_bearing)
            continue;

        struct error *err = add_lines_of(out, arena, vault, note->path);

        /* A note may have changed since it was indexed. */
        if (err && err->kind == ERROR_SYSTEM)
            return err;
        error_free(err);
    }
    return NULL;
}
