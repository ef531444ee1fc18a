#include "note/context.h"

#include "note/inline.h"
#include "note/role_cues.h"
#include "note/shape.h"

/* In characters. Deep outlines stop adding to a context that is this long already. */
enum { LONGEST_HEADING = 80, LONGEST_PARENT = 80, LONGEST_LEAD_IN = 120, LONGEST_CONTEXT = 400 };
/* Words that stand without the "never" before them say the opposite, so a warning may be longer. */
enum { LONGEST_WARNING = 240, LONGEST_CAPTION = 24 };

const char *context_join(struct arena *arena, const char *context, const char *part)
{
    if (!*part || strlen(context) > LONGEST_CONTEXT)
        return context;
    return *context ? arena_printf(arena, "%s" CONTEXT_SEPARATOR "%s", context, part) : part;
}

/* The longer of two cuts of a part if it alone keeps a warning, and otherwise the shorter. */
static const char *keeping_warning(const char *shorter, const char *longer)
{
    bool loses_warning =
        !text_equal(shorter, longer) && cue_warns(span_of(longer)) && !cue_warns(span_of(shorter));

    return loses_warning ? longer : shorter;
}

static const char *start_of(struct arena *arena, const char *part, size_t limit)
{
    return keeping_warning(text_shorten(arena, part, limit),
                           text_shorten(arena, part, LONGEST_WARNING));
}

static const char *shortened_from_left(struct arena *arena, const char *text, size_t limit)
{
    size_t length = strlen(text);
    const char *cut = length > limit ? strchr(text + length - limit, ' ') : NULL;

    return cut ? arena_printf(arena, "…%s", cut + 1) : text_shorten(arena, text, limit);
}

static const char *end_of(struct arena *arena, const char *part)
{
    return keeping_warning(shortened_from_left(arena, part, LONGEST_LEAD_IN),
                           shortened_from_left(arena, part, LONGEST_WARNING));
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
            context_join(arena, around.context, start_of(arena, part, LONGEST_HEADING));
    }
    return around;
}

/* "For example:" means nothing without the sentence before it, and "They have caused outages:" too
 * little if that one warns. */
static bool leans_on(const char *sentence, struct span before)
{
    bool is_short = strlen(sentence) <= LONGEST_CAPTION;
    struct cue_words words;

    cue_words_read(&words, span_of(sentence));
    if (cue_words_start_with(words.text, "they|these|such as|including|specifically|namely"))
        return is_short || cue_warns(before);
    return is_short && cue_words_have(words.text, "example*|e g");
}

/* Of a lead-in, it is the end that says what follows: its last sentence, and those that it needs.
 */
static const char *telling_sentences(const char *text)
{
    const char *start = text, *sentence = text;

    for (const char *at = text; (at = strstr(at, ". ")); at++) {
        if (at <= text + 2 || at[-2] == '.' || at[2] < 'A' || at[2] > 'Z')
            continue;

        struct span finished = {sentence, (size_t)(at - sentence)};

        if (shape_points_down(finished) && cue_warns(finished))
            return sentence;
        start = leans_on(at + 2, finished) ? sentence : at + 2;
        sentence = at + 2;
    }
    return start;
}

struct surroundings surroundings_with_lead_in(struct arena *arena, struct surroundings outer,
                                              const char *lead_in)
{
    const char *words = text_as_rendered(arena, lead_in + shape_failed_heading(lead_in));
    const char *part = without_final(arena, telling_sentences(words), ":. ");

    outer.lead_in = lead_in;
    outer.context = context_join(arena, outer.context, end_of(arena, part));
    return outer;
}

struct surroundings surroundings_with_parent(struct arena *arena, struct surroundings outer,
                                             const char *parent)
{
    const char *plain = text_as_rendered(arena, parent);

    outer.parent = parent;
    if (text_ends_with(plain, ":"))
        plain = end_of(arena, without_final(arena, plain, ": "));
    else
        plain = start_of(arena, without_final(arena, plain, ". "), LONGEST_PARENT);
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
