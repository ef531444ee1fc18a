#include "context/context.h"

#include "memory/standing.h"

static const struct {
    const char *heading, *name;
} sections[SECTIONS] = {
    [SECTION_UNDERSTANDING] = {"MY CURRENT UNDERSTANDING", "understanding"},
    [SECTION_VIEWS] = {"YOUR EXPRESSED VIEWS", "views"},
    [SECTION_DIFFERENCES] = {"WE MAY HAVE DIFFERENT VIEWS ON", "differences"},
    [SECTION_AGREEMENTS] = {"WE SEEM TO AGREE THAT", "agreements"},
    [SECTION_WARNINGS] = {"DO NOT RELY ON", "warnings"},
    [SECTION_UPKEEP] = {"UPKEEP", "upkeep"},
};

const char *section_name(enum section section)
{
    return sections[section].name;
}

/* No tokenizer is at hand, so this errs high: three letters to a token, and one for each other
 * character or byte, as ids, numbers and other scripts split finely. */
size_t context_tokens(const char *text)
{
    size_t thirds = 0;

    for (; *text; text++)
        thirds += is_letter(*text) || *text == ' ' ? 1 : *text & 0x80 ? 2 : 3;
    return (thirds + 2) / 3;
}

static const char *omission(struct arena *arena, size_t count)
{
    return count ? arena_printf(arena, "(%zu more left out)\n", count) : "";
}

/* Once a line does not fit, nothing that matters less goes in its place. */
static size_t choose(bool *kept, const struct prompt_context *context, struct arena *arena,
                     const size_t limits[SECTIONS], size_t room)
{
    static const enum section by_importance[] = {SECTION_WARNINGS,      SECTION_UPKEEP,
                                                 SECTION_UNDERSTANDING, SECTION_DIFFERENCES,
                                                 SECTION_VIEWS,         SECTION_AGREEMENTS};
    size_t count = 0;
    bool full = false;

    for (size_t rank = 0; rank < COUNT_OF(by_importance); rank++) {
        enum section section = by_importance[rank];
        size_t shown = 0;

        for (size_t i = 0; i < context->count; i++) {
            if (context->items[i].section != section)
                continue;

            size_t cost = context_tokens(arena_printf(arena, "%s\n\n- %s\n",
                                                      shown ? "" : sections[section].heading,
                                                      context->items[i].text));

            full |= shown < limits[section] && cost > room;
            if ((kept[i] = !full && shown < limits[section])) {
                room -= cost;
                shown++;
                count++;
            }
        }
    }
    return count;
}

void context_fit(struct prompt_context *context, struct arena *arena, const size_t limits[SECTIONS])
{
    const struct prompt_context all = *context;
    bool *kept = arena_array(arena, all.count, sizeof *kept);
    size_t count = choose(kept, &all, arena, limits, all.budget),
           notice = context_tokens(omission(arena, all.count + all.omitted));
    struct buffer text = buffer_new(arena);

    if (count < all.count + all.omitted)
        count = choose(kept, &all, arena, limits, all.budget > notice ? all.budget - notice : 0);
    *context =
        (struct prompt_context){.omitted = all.omitted + all.count - count, .budget = all.budget};
    for (size_t section = 0; section < SECTIONS; section++) {
        for (size_t i = 0; i < all.count; i++) {
            if (!kept[i] || all.items[i].section != section)
                continue;
            if (!context->count || context->items[context->count - 1].section != section)
                buffer_printf(&text, "%s%s\n", context->count ? "\n" : "",
                              sections[section].heading);
            buffer_printf(&text, "- %s\n", all.items[i].text);
            ARRAY_PUSH(arena, context, all.items[i]);
        }
    }
    buffer_add_text(&text, notice <= all.budget ? omission(arena, context->omitted) : "");
    context->text = text.data;
    context->tokens = context_tokens(text.data);
}

json_t *prompt_context_json(struct arena *arena, const struct prompt_context *context)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (line, context) {
        json_t *item =
            line->memory ? shown_without_secrets(arena, memory_json(arena, line->memory)) : NULL;

        if (!item)
            continue;
        json_set_text(item, "section", sections[line->section].heading);
        json_object_set_new(item, "relevance", json_rounded(line->relevance));
        if (line->other)
            json_object_set(item, line->section == SECTION_WARNINGS ? "correction" : "mine",
                            shown_without_secrets(arena, memory_json(arena, line->other)));
        json_array_append(items, item);
    }
    return json_own(arena,
                    json_pack("{sosOsIsIsI}", "text", json_text(context->text), "items", items,
                              "omitted", (json_int_t)context->omitted, "tokens",
                              (json_int_t)context->tokens, "budget", (json_int_t)context->budget));
}
