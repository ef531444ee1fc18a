#include "note/shape.h"

#include "note/inline.h"
#include "note/role_cues.h"

#include <strings.h>

enum {
    LONGEST_KEY = 48, /* bytes */
    MOST_KEY_WORDS = 4,
    MOST_NAME_WORDS = 5,
    MOST_LABEL_WORDS = 20,
};

static size_t count_words(struct span text)
{
    size_t count = text.length > 0;

    for (size_t at = 0; at < text.length; at++)
        count += text.data[at] == ' ';
    return count;
}

static bool span_ends_with(struct span text, const char *suffix)
{
    size_t length = strlen(suffix);

    return text.length >= length && memcmp(text.data + text.length - length, suffix, length) == 0;
}

static struct span without_closers(const char *words, const char *closers)
{
    struct span text = span_of(words);

    while (text.length && strchr(closers, text.data[text.length - 1]))
        text.length--;
    return text;
}

static bool ends_in_colon(const char *words)
{
    struct span text = without_closers(words, "*_ ");

    return span_ends_with(text, ":") || span_ends_with(text, "：");
}

static bool ends_sentence(const char *words)
{
    static const char *const stops[] = {".", "!", "?", "。", "！", "？"};
    static const char *const abbreviations[] = {"e.g.", "i.e.", " vs.", " cf.", "Dr.", "Mr.",
                                                "Mrs.", "Ms.",  "St.",  "No.",  "z.B."};
    struct span text = without_closers(words, "*_)\"' \\");

    for (size_t i = 0; i < COUNT_OF(abbreviations); i++)
        if (span_ends_with(text, abbreviations[i]))
            return false;
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (span_ends_with(text, stops[i]))
            return true;
    return false;
}

/* Whether one of the words, in any case, is a line of `list`. Only the first, if `first_only`. */
static bool has_word(const char *words, const char *list, bool first_only)
{
    for (const char *at = words; *at;) {
        char word[16] = {0};
        size_t length = 0;

        for (; is_letter(*at) || (length && *at == '\''); at++, length++)
            if (length + 1 < sizeof word)
                word[length] = (char)(*at | 0x20);
        if (text_listed(list, word))
            return true;
        if (length && first_only)
            return false;
        at += !length;
    }
    return false;
}

/* Passes over an emoji or a bullet of the author's own. */
static const char *after_symbols(const char *words)
{
    struct span rest = span_of(words);

    while (rest.length && (*rest.data & 0x80 || *rest.data == ' ')) {
        struct span next = rest;
        int32_t code_point = text_next_code_point(&next);

        if (code_point_is_word(code_point) && code_point != 0xfe0f)
            break;
        rest = next;
    }
    return rest.data;
}

/* What follows the bold phrase that the words open with, or NULL if there is none. */
static const char *after_bold(const char *words)
{
    const char *start = after_symbols(words);
    const char *mark = text_starts_with(start, "__") ? "__" : "**";
    const char *close = text_starts_with(start, mark) ? strstr(start + 2, mark) : NULL;

    return close ? close + 2 : NULL;
}

bool shape_is_bold(const char *words)
{
    const char *rest = after_bold(words);

    if (!rest)
        return false;
    if (text_starts_with(rest, " (") && ends_in_colon(rest) && strchr(rest, ')'))
        rest = strchr(rest, ')') + 1;
    return text_equal(rest, "") || text_equal(rest, ":") || text_equal(rest, "：");
}

static bool has_several_sentences(const char *words)
{
    for (const char *at = words; (at = strstr(at, ". ")); at++)
        if (at > words + 2 && at[-2] != '.' && !is_digit(at[-1]) && at[2] >= 'A' && at[2] <= 'Z')
            return true;
    return strstr(words, "。") != NULL;
}

/* "The 12 tools are in `src/tools/`:" introduces a list, and can be false all the same. */
static bool states_something(const char *words)
{
    size_t count = count_words(span_of(words));

    if (strchr(words, '`') || has_several_sentences(words) || count > MOST_LABEL_WORDS)
        return true;
    return strpbrk(words, "0123456789") && count >= MOST_KEY_WORDS && !shape_is_bold(words);
}

bool shape_is_label(const char *words, bool is_childless_item)
{
    static const char verbs[] = "is\nare\nwas\nhas\nuse\nuses\nruns\nnever\nalways\nmust\n"
                                "should\nno\nnot\ndon't\navoid\nonly\n";

    if (shape_failed_heading(words))
        return true;
    if (ends_in_colon(words))
        return !states_something(words);
    if (is_childless_item || !shape_is_bold(words) || ends_sentence(words) || strchr(words, '`'))
        return false;
    if (count_words(span_of(words)) > MOST_NAME_WORDS || strchr(words, ':'))
        return false;
    return !strchr(words, ' ') || has_word(words, "these\nthis\nto\n", false) ||
           !(has_word(words, verbs, false) || strpbrk(words, "0123456789"));
}

bool shape_points_down(struct span words)
{
    struct cue_words read;

    cue_words_read(&read, words);
    return cue_words_have(read.text, "following|these|below");
}

/* "What not to do" and "Don't do this." name no deed, so it must be what follows. */
static bool is_bare_warning(const char *words)
{
    static const char labels[] =
        " never \n don't \n don'ts \n do not \n avoid \n forbidden \n prohibited \n not allowed \n"
        " bad \n wrong \n incorrect \n deprecated \n anti patterns \n bad example \n bad examples \n";
    static const char *const endings[] = {" do this ", " do this . ", " not to do ", " to avoid "};
    struct cue_words read;

    if (count_words(span_of(words)) > MOST_NAME_WORDS)
        return false;
    cue_words_read(&read, span_of(words));
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(read.text, endings[i]))
            return cue_warns(span_of(words));
    return text_listed(labels, read.text);
}

bool shape_is_warning_label(const char *words)
{
    if (is_bare_warning(words))
        return true;
    if (!ends_in_colon(words) || has_several_sentences(words) || !cue_warns(span_of(words)))
        return false;
    return count_words(span_of(words)) <= MOST_NAME_WORDS || shape_points_down(span_of(words));
}

bool shape_is_approving_label(const char *words)
{
    static const char approving[] = "do\ndos\ndo's\ngood\nright\ncorrect\nalways\ninstead\nbetter\n"
                                    "prefer\npreferred\nuse\nallowed\nrecommended\nask\n";

    return strstr(words, "✅") || has_word(words, approving, false);
}

bool shape_introduces(const char *words)
{
    if (ends_in_colon(words) || shape_is_bold(words) || is_bare_warning(words))
        return true;
    if (!has_word(words, "following\nthese\nbelow\n", false))
        return false;
    if (!has_several_sentences(words))
        return true;

    /* "The steps below are forbidden. We learned that the hard way." */
    struct span first = {words, strcspn(words, ".")};

    return shape_points_down(first) && cue_warns(first);
}

size_t shape_failed_heading(const char *words)
{
    size_t marks = strspn(words, "#");

    if (marks && text_starts_with(words + marks, "\u00a0"))
        return marks + strlen("\u00a0");
    return marks >= 2 && is_letter(words[marks]) ? marks : 0;
}

static const char *without_tags(struct arena *arena, const char *html)
{
    struct buffer words = buffer_new(arena);
    bool is_in_tag = false;

    for (; *html; html++) {
        if (*html == '<' || *html == '>')
            is_in_tag = *html == '<';
        else if (!is_in_tag)
            buffer_add_char(&words, *html);
    }
    return text_fold(arena, buffer_span(&words));
}

const char *shape_html_title(struct arena *arena, const char *html)
{
    static const char titles[] = "summary\nh1\nh2\nh3\nh4\nh5\nh6\n";
    const char *last = strrchr(html, '<');

    if (!last || last[1] != '/' || !text_ends_with(last, ">"))
        return NULL;

    const char *name = arena_strndup(arena, last + 2, strlen(last + 2) - 1);
    const char *opening = strstr(html, arena_printf(arena, "<%s", name));

    return opening && text_listed(titles, name) ? without_tags(arena, opening) : NULL;
}

bool shape_is_property(struct span line)
{
    static const char *const openings[] = {"SCHEDULED: <", "DEADLINE: <", ":LOGBOOK:", "CLOCK: [",
                                           ":END:"};
    size_t at = 0;

    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (span_starts_with(line, openings[i]))
            return true;
    while (at < line.length && (is_alphanumeric(line.data[at]) || line.data[at] & 0x80 ||
                                (at && strchr("_-.", line.data[at]))))
        at++;

    struct span rest = span_slice(line, at, line.length);

    return at && (span_starts_with(rest, ":: ") || span_equal(rest, span_of("::")));
}

static bool is_relation(const char *words, const char *headings)
{
    size_t type = strspn(words, "abcdefghijklmnopqrstuvwxyz_");
    const char *close = strstr(words, "]]");
    size_t length = strlen(headings), name = strlen("relations");

    if (!close || (close[2] && !(text_starts_with(close, "]] (") && text_ends_with(close, ")"))))
        return false;
    if (length >= name && strcasecmp(headings + length - name, "relations") == 0)
        return true;
    return memchr(words, '_', type) && text_starts_with(words + type, " [[");
}

bool shape_is_outline_item(const char *words, const char *headings)
{
    static const char *const markers[] = {"TODO ", "DOING ",   "DONE ",     "LATER ",
                                          "NOW ",  "WAITING ", "CANCELED ", "CANCELLED "};

    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (text_starts_with(words, markers[i]))
            return true;
    return is_relation(words, headings);
}

/* "**Port:** 8443" or "**Port**: 8443". */
static bool is_bold_field(const char *words)
{
    const char *rest = after_bold(words);

    if (!rest)
        return false;
    return *rest == ':' || rest[-3] == ':' || text_starts_with(rest, "：") ||
           (rest - words >= 7 && text_starts_with(rest - 5, "："));
}

/* "Port: 8443", "PORT=8443", or "**PLAN.md** - what comes next". */
static bool is_plain_field(const char *words)
{
    const char *start = after_symbols(words), *rest = after_bold(words);
    size_t key = strcspn(start, ":=,;");
    const char *wide = strstr(start, "：");

    if (rest && (text_starts_with(rest, " - ") || text_starts_with(rest, " — ")))
        return true;
    if (wide && wide > start && (size_t)(wide - start) < LONGEST_KEY)
        return true;
    if (!key || key > LONGEST_KEY)
        return false;
    if (start[key] == '=')
        return count_words(span_trim((struct span){start, key})) == 1;
    return text_starts_with(start + key, ": ") &&
           count_words((struct span){start, key}) <= MOST_KEY_WORDS;
}

/* What a retracted claim leaves in its place. */
static bool is_grave_link(const char *words)
{
    return text_starts_with(words, "[Retracted](") || text_starts_with(words, "[Superseded](") ||
           text_starts_with(words, "[Purged](");
}

/* A code span, emphasis or bracket that goes on in the next line. */
static bool leaves_open(const char *words)
{
    size_t bold = 0;
    long depth = 0;

    for (struct span rest = span_of(words); rest.length;) {
        size_t length = inline_piece_length(&(struct span){0}, rest);

        if (*rest.data == '`' && length == 1)
            return true;
        if (length == 1)
            depth += (strchr("([", *rest.data) != NULL) - (strchr(")]", *rest.data) != NULL);
        if (span_starts_with(rest, "**")) {
            bold++;
            length = 2;
        }
        rest = span_slice(rest, length, rest.length);
    }
    return depth > 0 || bold % 2;
}

static bool opens_sentence(const char *words)
{
    static const char back[] = "it\nit's\nits\nthey\ntheir\nthis\nthat\nthese\nthose\nhe\nshe\n"
                               "but\nand\nor\nso\nthen\notherwise\nhowever\ninstead\nbecause\n"
                               "except\nexception\nunless\n";

    return !(*words >= 'a' && *words <= 'z') && !strchr("(,;", *words) &&
           !has_word(words, back, true);
}

enum line_break shape_break_between(const char *above, const char *below, bool is_hard)
{
    bool above_is_field = is_bold_field(above) || is_plain_field(above);
    bool is_label = shape_is_label(above, false) && opens_sentence(above);
    bool is_finished = above_is_field || is_label || ends_sentence(above);

    if (is_grave_link(above) || is_grave_link(below))
        return BREAK_CERTAIN;
    if (leaves_open(above) || text_ends_with(above, ","))
        return BREAK_NONE;
    if (is_bold_field(below) || (is_hard && (is_finished || !(*below >= 'a' && *below <= 'z'))))
        return BREAK_CERTAIN;
    if (is_label && shape_is_bold(above))
        return BREAK_CERTAIN;
    if (is_finished && (is_plain_field(below) || shape_is_label(below, false)) &&
        (above_is_field || is_label || opens_sentence(below)))
        return BREAK_LIKELY;
    if (after_symbols(above) != above && after_symbols(below) != below)
        return BREAK_LIKELY;
    if ((ends_sentence(above) || is_label) && opens_sentence(below))
        return BREAK_LIKELY;
    return BREAK_NONE;
}
