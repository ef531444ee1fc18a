#include "note/typed_values.h"

#include "base/clock.h"

const char *typed_wikilink(struct arena *arena, const json_t *value)
{
    const json_t *inner = json_array_get(value, 0);

    if (json_array_size(value) != 1 || !json_is_string(json_array_get(inner, 0)))
        return NULL;

    /* A comma in the name has split it. */
    struct strings parts = json_strings(arena, inner);

    return arena_printf(arena, "[[%s]]", strings_join(arena, &parts, ", "));
}

const char *typed_evidence(struct arena *arena, const json_t *value)
{
    const char *link = typed_wikilink(arena, value), *key;
    struct strings parts = {0};
    json_t *item;

    if (link || json_is_string(value))
        return text_or(link, json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *part = typed_evidence(arena, json_array_get(value, i));

        if (*part)
            ARRAY_PUSH(arena, &parts, part);
    }
    json_object_foreach ((json_t *)value, key, item) {
        const char *part = typed_evidence(arena, item);

        if (*part)
            ARRAY_PUSH(arena, &parts, arena_printf(arena, "%s: %s", key, part));
    }
    return strings_join(arena, &parts, "; ");
}

static bool is_date(const char *text)
{
    return clock_parse_day(text) != NO_DAY || clock_is_ambiguous(text);
}

/* The name of the note that a link leads to, without folders unless they are part of the date. */
static const char *linked_name(struct arena *arena, const char *text)
{
    const char *target = text_starts_with(text, "[[") ? text + 2 : strstr(text, "](");

    if (!target || *text != '[')
        return text;
    if (*target == ']')
        target += 2;

    char *name = arena_strndup(arena, target, strcspn(target, "|#])"));

    if (text_ends_with(name, ".md"))
        name[strlen(name) - strlen(".md")] = '\0';
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    for (const char *part = name; part; part = strchr(part, '/')) {
        part += *part == '/';
        if (is_date(part))
            return part;
    }
    return strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
}

/* The first day of "2026-07", "2026/7", "07/2026" or "July 2026"; else NO_DAY. */
static int64_t first_of_month(struct arena *arena, const char *text)
{
    size_t digits = strspn(text, "0123456789"), length = strlen(text);

    if (is_letter(*text) && length > 4 && strpbrk(text, "0123456789") == text + length - 4)
        return clock_parse_day(arena_printf(arena, "1 %s", text));
    if (!digits || !text[digits] || !strchr("-/.", text[digits]))
        return NO_DAY;

    const char *second = text + digits + 1;

    if (strspn(second, "0123456789") != strlen(second))
        return NO_DAY;
    if (digits == 4)
        return clock_parse_day(arena_printf(arena, "%.4s-%s-01", text, second));
    if (strlen(second) == 4)
        return clock_parse_day(arena_printf(arena, "%s-%.*s-01", second, (int)digits, text));
    return NO_DAY;
}

static int64_t last_of_month(struct arena *arena, int64_t first)
{
    int64_t last = first + 27;

    while (!text_ends_with(clock_format_day(arena, last + 1), "-01"))
        last++;
    return last;
}

const char *typed_date(struct arena *arena, const char *text, bool as_end)
{
    if (is_date(text))
        return text;

    const char *name = linked_name(arena, text);
    int64_t first = first_of_month(arena, name);

    if (first != NO_DAY)
        return clock_format_day(arena, as_end ? last_of_month(arena, first) : first);
    return is_date(name) ? name : text;
}

const char *typed_dates(struct arena *arena, const json_t *list)
{
    const char *all = typed_evidence(arena, list);

    return json_array_size(list) == 1 ? typed_date(arena, all, false)
                                      : arena_printf(arena, "[%s]", all);
}
