#include "mcp/tool.h"

#include "base/file.h"
#include "memory/standing.h"
#include "world/secret.h"

#include <string.h>

enum { EXCERPT_LENGTH = 500, FIELD_LENGTH = 1000 };

const char *tool_ref(const struct tool_call *call, const char *typed)
{
    if (!typed)
        return NULL;

    const char *colon = strrchr(typed, ':');
    const char *path = colon ? arena_strndup(call->arena, typed, (size_t)(colon - typed)) : typed;
    const char *found = find_note_path(call->arena, call->vault, path);
    const char *meant =
        find_note_path(call->arena, call->vault, vault_path(call->arena, call->vault, path));

    return meant && !text_equal(found, meant) ? vault_path(call->arena, call->vault, typed) : typed;
}

void tell_excerpt(struct tool_call *call, const struct memory *memory, const char *text,
                  size_t line)
{
    struct arena *arena = call->arena;
    const char *alarm = memory_alarm(memory);
    const char *mark = alarm ? arena_printf(arena, "%s, ", alarm) : "";
    const char *words = secret_mask_text(arena, text_or(text, memory_in_context(arena, memory)));
    const char *path = text_printable(arena, memory->path, false);

    buffer_printf(&call->text, "%s\n  [%s%s; %s %.2f; ",
                  text_one_line(arena, words, EXCERPT_LENGTH), mark,
                  describe_standing(arena, call->vault, memory), memory->projection.status,
                  memory->projection.confidence);
    if (!memory->applies)
        buffer_add_text(&call->text, "does not apply now; ");
    if (memory->scope)
        buffer_printf(&call->text, "scope %s; ",
                      text_one_line(arena, json_format(arena, memory->scope), EXCERPT_LENGTH));
    buffer_printf(&call->text, "ref %s", text_printable(arena, memory_ref(arena, memory), false));
    if (memory->id)
        buffer_printf(&call->text, " in %s", path);
    if (!memory->claim && line)
        buffer_printf(&call->text, ", the whole note, matched on line %zu", line);
    buffer_add_text(&call->text, "]\n");
}

void tell_memory(struct tool_call *call, const char *label, const struct memory *memory)
{
    buffer_add_text(&call->text, label);
    tell_excerpt(call, memory, NULL, 0);
}

void tell_field(struct tool_call *call, const char *name, const char *value)
{
    if (value)
        buffer_printf(&call->text, "  %s: %s\n", name,
                      secret_safe_line(call->arena, value, FIELD_LENGTH));
}

void tell_diff(struct tool_call *call, const char *diff)
{
    if (diff)
        buffer_printf(&call->text, "A dry run: nothing was written.\n%s", diff);
}
