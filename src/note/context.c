#include "note/context.h"

#include "note/inline.h"
#include "note/shape.h"

/* In characters. Deep outlines stop adding to a context that is this long already. */
enum { LONGEST_HEADING = 80, LONGEST_PARENT = 80, LONGEST_LEAD_IN = 120, LONGEST_CONTEXT = 400 };

const char *context_join(struct arena *arena, const char *context, const char *part)
{
    if (!*part || strlen(context) > LONGEST_CONTEXT)
        return context;
    return *context ? arena_printf(arena, "%s" CONTEXT_SEPARATOR "%s", context, part) : part;
}

static const char *without_final(struct arena *arena, const char *text, const char *marks)
{
    size_t length = strlen(text);

    if (text_ends_with(text, "："))
        length -= strlen("：");
    while (length && strchr(marks, text[length - 1]))
        length--;
    return arena_strndup(arena, text, length);
}

/* A title that only names the file tells a reader nothing. */
static bool is_file_title(struct arena *arena, const char *heading)
{
    const char *lower = text_lower(arena, heading);

    return (text_ends_with(lower, ".md") && !strchr(lower, ' ')) ||
           text_listed("notes\nmemory\nindex\nmemory index\nproject memory\n", lower);
}

struct surroundings surroundings_of_headings(struct arena *arena, const struct strings *headings)
{
    struct surroundings around = {.headings = strings_join(arena, headings, " > "), .context = ""};

    ARRAY_EACH (heading, headings) {
        if (heading == headings->items && is_file_title(arena, *heading))
            continue;

        const char *part = without_final(arena, *heading, ": ");

        around.context =
            context_join(arena, around.context, text_shorten(arena, part, LONGEST_HEADING));
    }
    return around;
}

/* Of a lead-in, it is the end that says what follows. */
static const char *last_sentence(const char *text)
{
    const char *last = text;

    for (const char *at = text; (at = strstr(at, ". ")); at++)
        if (at > text + 2 && at[-2] != '.' && at[2] >= 'A' && at[2] <= 'Z')
            last = at + 2;
    return last;
}

static const char *shortened_from_left(struct arena *arena, const char *text, size_t limit)
{
    size_t length = strlen(text);
    const char *cut = length > limit ? strchr(text + length - limit, ' ') : NULL;

    return cut ? arena_printf(arena, "…%s", cut + 1) : text_shorten(arena, text, limit);
}

struct surroundings surroundings_with_lead_in(struct arena *arena, struct surroundings outer,
                                              const char *lead_in)
{
    const char *words = text_as_rendered(arena, lead_in + shape_failed_heading(lead_in));
    const char *part = without_final(arena, last_sentence(words), ":. ");

    outer.lead_in = lead_in;
    outer.context =
        context_join(arena, outer.context, shortened_from_left(arena, part, LONGEST_LEAD_IN));
    return outer;
}

struct surroundings surroundings_with_parent(struct arena *arena, struct surroundings outer,
                                             const char *parent)
{
    const char *plain = text_as_rendered(arena, parent);

    outer.parent = parent;
    if (text_ends_with(plain, ":"))
        plain = shortened_from_left(arena, without_final(arena, plain, ": "), LONGEST_LEAD_IN);
    else
        plain = text_shorten(arena, without_final(arena, plain, ". "), LONGEST_PARENT);
    outer.context = context_join(arena, outer.context, plain);
    return outer;
}

struct claim claim_within(struct surroundings around, enum claim_form form)
{
    return (struct claim){.form = form,
                          .headings = around.headings,
                          .lead_in = around.lead_in,
                          .parent = around.parent,
                          .context = around.context};
}

/* "Service: billing, Port: 8081". Empty cells are left out. */
static const char *named_cells(struct arena *arena, const struct claim *row)
{
    struct strings names = row_cells(arena, row->columns), cells = row_cells(arena, row->text);
    struct strings parts = {0};

    for (size_t i = 0; i < cells.count; i++) {
        const char *name = i < names.count ? text_as_rendered(arena, names.items[i]) : "";

        if (*cells.items[i] && *name)
            ARRAY_PUSH(arena, &parts, arena_printf(arena, "%s: %s", name, cells.items[i]));
        else if (*cells.items[i])
            ARRAY_PUSH(arena, &parts, cells.items[i]);
    }
    return strings_join(arena, &parts, ", ");
}

static const char *row_in_context(struct arena *arena, const struct claim *row)
{
    const char *cells = named_cells(arena, row);

    if (!text_ends_with(row->context, row->columns))
        return arena_printf(arena, "%s" CONTEXT_SEPARATOR "%s", row->context, cells);

    int before_columns = (int)(strlen(row->context) - strlen(row->columns));

    return arena_printf(arena, "%.*s%s", before_columns, row->context, cells);
}

const char *claim_in_context(struct arena *arena, const struct claim *claim)
{
    if (!claim->context || !*claim->context)
        return claim->text;
    if (claim->columns)
        return row_in_context(arena, claim);
    return arena_printf(arena, "%s: %s", claim->context, claim->text);
}
