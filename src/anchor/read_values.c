/* Finds versions, settings, quantities, counts and lists in a passage. */
#include "anchor/binding.h"
#include "note/inline.h"

#include <string.h>

/* How far before a version its name may stand. */
enum { NAME_REACH = 120, LEAST_COUNT = 3 };
/* A smaller whole number agrees with too many lines by chance. */
enum { LEAST_FIGURE = 10 };

static struct span text_after(const struct note_passage *passage, size_t offset)
{
    return span_slice(passage->text, offset, passage->text.length);
}

static bool is_mentioned(const struct note_passage *passage, size_t offset)
{
    ARRAY_EACH (mention, &passage->mentions)
        if ((*mention)->start <= offset && offset < (*mention)->end)
            return true;
    return false;
}

/* Returns the package_key of what stands before a version, "" for the project itself, or NULL. */
static const char *versioned_name(struct span *named, struct binder *binder, struct span before)
{
    struct regex_match name;

    if (binder_matches(binder, "own-version", before))
        return "";
    if (before.length > NAME_REACH)
        before = span_slice(before, before.length - NAME_REACH, before.length);
    if (regex_find(&name, binder_pattern(binder, "version-of"), before, 0) != REGEX_MATCH)
        return NULL;

    struct span last = name.groups[2], first = name.groups[1].data ? name.groups[1] : last;
    struct span both = {first.data, (size_t)(last.data - first.data) + last.length};
    struct span candidates[] = {both, last};

    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        const char *key = package_key(binder->arena, span_copy(binder->arena, candidates[i]));

        *named = candidates[i];
        if (map_get(&binder->packages, key))
            return key;
    }
    return NULL;
}

/* "Shop (v1.2.3) sells…" at the head of a note, or "v1.2.3" under "Current state". Elsewhere a
 * version with no name most often says since when something is so. */
static bool is_given_as_the_current(struct binder *binder, const struct note_passage *passage,
                                    const struct regex_match *match)
{
    enum { HEAD_LINES = 10 };
    struct span before = span_slice(passage->text, 0, match->start);

    if (!span_equal(match->groups[1], span_of("v")) || match->groups[3].data)
        return false;
    if (binder_matches(binder, "says-of-today", span_of(passage->headings)))
        return binder_matches(binder, "opens-sentence", before);
    return passage->line <= HEAD_LINES && before.length && before.data[before.length - 1] == '(' &&
           span_starts_with(text_after(passage, match->end), ")");
}

static void add_version(struct binder *binder, struct note_passage *passage,
                        const struct regex_match *match)
{
    struct span digits = match->groups[2], sign = match->groups[1], named = {0};
    struct span before = span_slice(passage->text, 0, match->start);
    const char *name = versioned_name(&named, binder, before);

    if (!name && is_given_as_the_current(binder, passage, match))
        name = "";

    struct regex_match highest;
    bool is_dotted = memchr(digits.data, '.', digits.length);

    if (!name || (!*name && !is_dotted))
        return;

    struct span gap = span_slice(
        before, *name ? (size_t)(named.data - before.data) + named.length : 0, before.length);
    bool is_tag = span_equal(gap, span_of(":")) || span_equal(gap, span_of("@"));

    /* "React 19" is a version; "react 3 times" and "Vite: 5173" are not. */
    if (!is_dotted && !sign.length && !match->groups[3].data) {
        if ((!is_tag && (*named.data >= 'a' || !binder_matches(binder, "only-space", gap))) ||
            digits.length > 2 || *digits.data == '0' ||
            !binder_matches(binder, "after-major",
                            text_after(passage, match->start + digits.length)))
            return;
    }

    struct mention *version = mention_add(binder, passage, MENTION_VERSION, digits, name);

    version->value = span_copy(binder->arena, digits);
    version->holder = named.data && *name ? span_copy(binder->arena, named) : NULL;
    if (version->holder)
        version->phrase = arena_printf(binder->arena, "%s %s", version->holder, version->value);
    version->is_guess = true;
    version->is_marked = span_equal(gap, span_of(":"));

    /* `attrs>=21.1` quotes the manifest, and so must change with it. */
    bool is_quoted = *name && !gap.length;

    if (!is_quoted &&
        (match->groups[3].data || span_starts_with(sign, ">") || span_starts_with(sign, "≥")))
        version->number.bound = VALUE_AT_LEAST;
    else if (is_quoted || span_starts_with(sign, "~") || span_starts_with(sign, "^"))
        version->number.bound = VALUE_ROUGHLY;
    if (regex_find(&highest, binder_pattern(binder, "highest-version"),
                   text_after(passage, match->end), 0) != REGEX_MATCH)
        return;
    version->number.bound = VALUE_AT_LEAST;
    version = mention_add(binder, passage, MENTION_VERSION, highest.groups[1], name);
    version->value = span_copy(binder->arena, highest.groups[1]);
    version->number.bound = VALUE_AT_MOST;
    version->is_guess = true;
}

static void add_versions(struct binder *binder, struct note_passage *passage)
{
    struct regex *pattern = binder_pattern(binder, "version");
    struct regex_match match;

    for (size_t from = 0; regex_find(&match, pattern, passage->text, from) == REGEX_MATCH;
         from = match.end)
        if (!is_mentioned(passage, (size_t)(match.groups[2].data - passage->text.data)))
            add_version(binder, passage, &match);
}

/* `is_said` tells "`X` is 5" from `X=5`, which may only show how to set it. */
static void add_setting(struct binder *binder, struct note_passage *passage, const char *name,
                        struct span value, bool is_said)
{
    size_t start = (size_t)(value.data - passage->text.data);
    struct mention *setting = mention_add(binder, passage, MENTION_SETTING, value, name);
    struct written_values numbers =
        values_in_prose(binder->arena, span_copy(binder->arena, text_after(passage, start)));

    setting->value = span_copy(binder->arena, value);
    setting->is_marked = is_said;
    setting->is_guess = true;
    if (numbers.count && numbers.items[0].start == 0 && numbers.items[0].unit_end >= value.length) {
        setting->number = numbers.items[0];
        setting->end = start + setting->number.end;
    }
}

static void add_assignment(struct binder *binder, struct note_passage *passage, struct span code)
{
    struct regex_match match;

    if (regex_find(&match, binder_pattern(binder, "assignment"), span_trim(code), 0) != REGEX_MATCH)
        return;

    const char *name = span_copy(binder->arena, match.groups[1]), *dot = strrchr(name, '.');

    add_setting(binder, passage, dot ? dot + 1 : name,
                match.groups[2].data ? match.groups[2] : match.groups[3],
                passage->is_code && binder_matches(binder, "says-default", passage->text));
}

/* Returns the row's cell in the first column whose heading matches; no data if none does. */
static struct span cell_under(struct binder *binder, const struct note_passage *passage,
                              const char *pattern)
{
    if (!passage->claim || !passage->claim->columns)
        return (struct span){0};

    struct strings heads = text_split(binder->arena, passage->claim->columns, '|');
    struct span rest = passage->text;

    if (span_starts_with(rest, "|"))
        rest = span_slice(rest, 1, rest.length);
    ARRAY_EACH (head, &heads) {
        const char *bar = rest.length ? memchr(rest.data, '|', rest.length) : NULL;
        size_t length = bar ? (size_t)(bar - rest.data) : rest.length;

        if (binder_matches(binder, pattern, span_of(*head)))
            return span_trim(span_slice(rest, 0, length));
        rest = span_slice(rest, length + (bar != NULL), rest.length);
    }
    return (struct span){0};
}

static void add_settings(struct binder *binder, struct note_passage *passage)
{
    struct span cell = cell_under(binder, passage, "value-column");
    struct regex_match match;

    for (size_t i = 0, count = passage->mentions.count; i < count && !passage->is_code; i++) {
        const struct mention *name = passage->mentions.items[i];
        bool takes_cell = cell.data && i == 0 && passage->text.data + name->end < cell.data;

        if (name->form != MENTION_NAME ||
            regex_find(&match,
                       binder_pattern(binder, takes_cell ? "lone-value" : "value-after-name"),
                       takes_cell ? cell : text_after(passage, name->end), 0) != REGEX_MATCH)
            continue;
        add_setting(binder, passage, name->name,
                    match.groups[1].data ? match.groups[1] : match.groups[2], true);
    }
    if (passage->is_code) {
        const char *comment = memmem(passage->text.data, passage->text.length, " #", 2);

        add_assignment(
            binder, passage,
            span_slice(passage->text, 0,
                       comment ? (size_t)(comment - passage->text.data) : passage->text.length));
        return;
    }
    for (size_t from = 0;
         regex_find(&match, binder_pattern(binder, "piece"), passage->text, from) == REGEX_MATCH;
         from = match.end)
        if (match.groups[2].data)
            add_assignment(binder, passage, match.groups[2]);
}

/* "12 test files" has the name `files` and the holder `test`; "Test count: 12" has the name
 * `tests`. */
static void add_count(struct binder *binder, struct note_passage *passage,
                      const struct written_value *number)
{
    struct arena *arena = binder->arena;
    struct regex_match words;
    const char *noun, *sort = NULL;

    if (regex_find(&words, binder_pattern(binder, "counted"), text_after(passage, number->end),
                   0) == REGEX_MATCH) {
        noun = span_copy(arena, words.groups[2]);
        if (words.groups[1].data)
            sort = text_lower(arena, span_copy(arena, words.groups[1]));
    } else if (regex_find(&words, binder_pattern(binder, "count-of"),
                          span_slice(passage->text, 0, number->start), 0) == REGEX_MATCH) {
        noun = arena_printf(arena, "%ss", span_copy(arena, words.groups[1]));
    } else if (span_starts_with(text_after(passage, number->end), ")") &&
               regex_find(&words, binder_pattern(binder, "counted-in-title"),
                          span_slice(passage->text, 0, number->start), 0) == REGEX_MATCH) {
        noun = span_copy(arena, words.groups[1]);
    } else {
        return;
    }

    struct mention *count =
        mention_add(binder, passage, MENTION_COUNT,
                    span_slice(passage->text, number->start, number->end), text_lower(arena, noun));

    count->holder = sort;
    count->number = *number;
    count->is_guess = true;
}

static void add_number(struct binder *binder, struct note_passage *passage,
                       const struct written_value *number)
{
    struct span digits = span_slice(passage->text, number->start, number->end);
    struct span after = text_after(passage, number->end);
    bool is_bounded = number->bound == VALUE_AT_LEAST || number->bound == VALUE_AT_MOST;
    struct mention *mention;

    /* The end of a range, or a number that only names something. */
    if (number->start > 0 && strchr("-#", passage->text.data[number->start - 1]))
        return;
    if (digits.data == cell_under(binder, passage, "tests-column").data) {
        mention = mention_add(binder, passage, MENTION_COUNT, digits, "tests");
        mention->number = *number;
        mention->is_guess = true;
    }
    if ((binder_matches(binder, "lines", after) ||
         digits.data == cell_under(binder, passage, "lines-column").data) &&
        !is_bounded) {
        mention = mention_add(binder, passage, MENTION_LENGTH, digits, "");
        mention->number = *number;
        mention->is_guess = true;
    }
    if (number->unit == UNIT_NONE && number->bound == VALUE_EXACT && !strchr(number->digits, '.') &&
        number->number >= LEAST_COUNT)
        add_count(binder, passage, number);
    /* "Needs 2.4 or later" is no limit that some constant sets. */
    if (is_bounded && number->unit == UNIT_NONE && strchr(number->digits, '.') &&
        number->number > 1)
        return;
    if (!number->is_word && (number->number >= LEAST_COUNT || number->unit != UNIT_NONE ||
                             strchr(number->digits, '.'))) {
        mention = mention_add(binder, passage, MENTION_QUANTITY, digits, "");
        mention->number = *number;
        /* "At most 50" speaks of a limit that is 50. */
        if (is_bounded)
            mention->number.bound = VALUE_EXACT;
        mention->is_guess = true;
    }
}

/* Its name is the words on either side, as far as a mark that ends a phrase. */
static void add_figure(struct binder *binder, struct note_passage *passage,
                       const struct written_value *number)
{
    struct span before = span_slice(passage->text, 0, number->start);
    struct regex_match left, right;
    bool is_small = number->unit == UNIT_NONE && number->form == VALUE_NUMBER &&
                    number->number < LEAST_FIGURE && !strchr(number->digits, '.');

    bool is_major = is_small && binder_matches(binder, "names-product", before) &&
                    binder_matches(binder, "after-major", text_after(passage, number->end));

    if (number->is_word || (is_small && !is_major) || passage_is_generic(binder, passage) ||
        regex_find(&left, binder_pattern(binder, "words-before"), before,
                   before.length > NAME_REACH ? before.length - NAME_REACH : 0) != REGEX_MATCH ||
        regex_find(&right, binder_pattern(binder, "words-after"),
                   text_after(passage, number->unit_end), 0) != REGEX_MATCH)
        return;

    struct mention *figure = mention_add(
        binder, passage, MENTION_FIGURE, span_slice(passage->text, number->start, number->end),
        arena_printf(binder->arena, "%s %s", span_copy(binder->arena, left.groups[0]),
                     span_copy(binder->arena, right.groups[0])));

    figure->number = *number;
    figure->number.bound = VALUE_EXACT;
    figure->is_guess = true;
    figure->is_marked = is_major;
}

static void add_numbers(struct binder *binder, struct note_passage *passage)
{
    struct written_values numbers =
        values_in_prose(binder->arena, span_copy(binder->arena, passage->text));
    const char *comment = memmem(passage->text.data, passage->text.length, "# ", 2);
    size_t prose_start = 0;

    if (passage->is_code && !(passage->claim && passage->claim->form == CLAIM_TREE_ENTRY))
        prose_start = comment ? (size_t)(comment - passage->text.data) : passage->text.length;
    ARRAY_EACH (number, &numbers) {
        if (number->start < prose_start || inline_is_code_at(passage->text, number->start))
            continue;
        if (number->form == VALUE_NUMBER && !is_mentioned(passage, number->start))
            add_number(binder, passage, number);
        if (number->form == VALUE_NUMBER || number->form == VALUE_DOTTED)
            add_figure(binder, passage, number);
    }
}

static void add_members(struct binder *binder, struct note_passage *passage)
{
    struct regex_match list, item;

    if (regex_find(&list, binder_pattern(binder, "list"), passage->text, 0) != REGEX_MATCH)
        return;
    for (size_t from = 0; regex_find(&item, binder_pattern(binder, "list-item"), list.groups[1],
                                     from) == REGEX_MATCH;
         from = item.end)
        mention_add(binder, passage, MENTION_MEMBER, item.groups[0], NULL)->is_guess = true;
}

/* A port's number is rare enough to be looked for like a name. */
static void add_ports(struct binder *binder, struct note_passage *passage)
{
    struct regex_match match;

    for (size_t from = 0;
         regex_find(&match, binder_pattern(binder, "port"), passage->text, from) == REGEX_MATCH;
         from = match.end)
        if (!is_mentioned(passage, match.end - 1))
            mention_add(binder, passage, MENTION_PORT, match.groups[1], NULL)->is_guess = true;
}

void mentions_of_values(struct binder *binder, struct note_passage *passage)
{
    add_settings(binder, passage);
    add_versions(binder, passage);
    add_ports(binder, passage);
    add_numbers(binder, passage);
    add_members(binder, passage);
}
