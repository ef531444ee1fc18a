#include "mcp/prompts.h"

#include <assert.h>

extern const char data_mcp_prompts_json[], data_mcp_prompt_falsify_md[];

enum { DEFAULT_CLAIMS = 45, NOTE_LENGTH = 300 };

const json_t *prompts_list(struct arena *arena)
{
    return json_own(arena, memory_or_abort(json_loads(data_mcp_prompts_json, 0, NULL)));
}

/* NULL if it is absent or empty, as clients send one that the user left out. */
static const char *argument(struct arena *arena, const json_t *arguments, const char *name)
{
    const char *text = json_as_text(arena, json_object_get(arguments, name));

    return text && *text ? text : NULL;
}

struct error *prompts_write(const char **out, struct arena *arena, const char *name,
                            const json_t *arguments)
{
    const char *note = argument(arena, arguments, "note");
    const char *asked = argument(arena, arguments, "claims");
    struct buffer text = buffer_new(arena);
    int64_t claims = DEFAULT_CLAIMS;

    assert(text_equal(name, "falsify"));
    (void)name;
    if (asked && (!text_to_integer(&claims, asked) || claims < 1))
        return error_new(ERROR_INPUT, "claims must be a whole number from 1 up");
    buffer_printf(&text, "%s\nTry about %lld claims.", data_mcp_prompt_falsify_md,
                  (long long)claims);
    if (note)
        buffer_printf(&text,
                      " Keep to one note: give %s as `ref`, and open it again only if claims are "
                      "left for later trials.",
                      json_format(arena, json_own(arena, json_text(text_one_line(arena, note,
                                                                                 NOTE_LENGTH)))));
    *out = text.data;
    return NULL;
}
