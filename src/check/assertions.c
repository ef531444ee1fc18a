#include "check/assertions.h"

#include "base/regex.h"
#include "check/terms.h"

/* The pieces of a claim. The first group is a name in quotes, and the second a bare one: a path, an
 * identifier, or a word with a number after a hyphen. The third ends a clause, and the fourth does
 * so after a value. The fifth is a word. A link's target is passed over. */
static const char piece_pattern[] =
    "(?|(?<!`)``(?!`)\\s*(.+?)\\s*(?<!`)``(?!`)|`+\\s*([^`]+?)\\s*`+|[\"“]([^\"“”]+)[\"”])"
    "|\\]\\([^)]*\\)"
    "|((?![Nn]ode\\.js|[A-Z][a-z]+\\.js\\b|e\\.g\\.|i\\.e\\.)"
    "(?:[\\w~./-]*[A-Za-z_]\\w*\\.[a-z][a-z0-9]{0,9}\\b(?:/[\\w./-]*\\w)?"
    "|(?<![\\w/])[~.]?/[\\w./-]*\\w|[A-Za-z]\\w*_\\w+|\\b[a-z]+[A-Z][a-z]\\w*"
    "|[A-Za-z][A-Za-z0-9-]*-\\d[A-Za-z0-9-]*(?:\\.\\d+)*))"
    "|([;,.!?] (?=\\S)|\\b(?i:and|but|while|because|since|so|which|whereas|unless|therefore)\\b)"
    "|\\b(?i)(with|using|behind|via|through|over)\\b(?-i)"
    "|([\\p{Han}\\p{Hiragana}\\p{Katakana}\\p{Hangul}]+|\\d+|\\p{L}[\\p{Latin}\\p{Cyrillic}\\p{Greek}\\d]*)";

enum { QUOTED = 1, BARE_NAME, CLAUSE_END, ADDITION, WORD };

/* Phrases that only set a limit or a schedule, names, and then the denials themselves. */
static const char denial_pattern[] =
    "(?i)(?:\\bno (?:more|less|fewer|older) than|\\bnot more than"
    "|\\b(?:is|are|gets?) (?:removed|deleted|dropped) (?:after|every|each|(?:hour|dai|night|week)ly)\\b"
    "|(?:not|never|n['’]t)(?: be)? (?:exceeds?|expire|older|larger)|`[^`]*[-_][^`]*`|\\w+-\\w+)"
    "(*SKIP)(*F)|n['’]t\\b|\\b(?:not?|never|none|null|cannot|without|false|off|disabled?|gone"
    "|removed|deleted|dropped|missing|absent|stopped|(?<=is |are )down|inactive)\\b";

/* What comes just before a name that is given as a value. */
#define EQUATION "(?:\\b(?:is|are|be|equals|to|called|named)|=|\\bdefault:)\\s+[`\"“]*$"

/* They are counted as denials, and so are no words to look for. */
#define DENYING_WORDS \
    " disable gone removed deleted dropped missing absent stopped down null anymore "

bool text_denies(struct arena *arena, const char *text)
{
    struct regex *denial = regex_builtin(arena, denial_pattern, 0);
    struct regex_match match = {0};
    bool denies = false;

    while (regex_find(&match, denial, span_of(text), match.end) == REGEX_MATCH)
        denies = !denies;
    return denies;
}

struct claim_splitter {
    struct arena *arena;
    const char *claim;
    struct written_values values;
    size_t next_value;
    struct assertions done;
    struct assertion open;
    size_t open_start;
};

static void close_assertion(struct claim_splitter *splitter, size_t end, size_t next_start)
{
    struct assertion *open = &splitter->open;

    if (open->values.count || open->names.count || open->words.count) {
        struct span text = span_slice(span_of(splitter->claim), splitter->open_start, end);

        open->text = span_copy(splitter->arena, span_trim(text));
        open->denies = text_denies(splitter->arena, open->text);
        ARRAY_PUSH(splitter->arena, &splitter->done, *open);
        splitter->open_start = next_start;
    }
    *open = (struct assertion){0};
}

/* The value that overlaps these bytes of the claim, or NULL. Offsets must rise from call to call.
 */
static const struct written_value *value_at(struct claim_splitter *splitter, size_t start,
                                            size_t end)
{
    const struct written_values *values = &splitter->values;

    while (splitter->next_value < values->count &&
           values->items[splitter->next_value].unit_end <= start)
        splitter->next_value++;
    if (splitter->next_value == values->count || values->items[splitter->next_value].start >= end)
        return NULL;
    return &values->items[splitter->next_value];
}

static void add_value(struct claim_splitter *splitter, const struct written_value *value)
{
    struct written_values *values = &splitter->open.values;

    if (!values->count || values->items[values->count - 1].start != value->start)
        ARRAY_PUSH(splitter->arena, values, *value);
    splitter->open.ends_in_word = false;
}

static void add_name(struct claim_splitter *splitter, struct span name)
{
    size_t start = (size_t)(name.data - splitter->claim), end = start + name.length;
    const struct written_value *value = value_at(splitter, start, end);
    const char *text = span_copy(splitter->arena, name);

    if (value && value->start <= start + strspn(text, "v^~><=") && value->unit_end >= end) {
        add_value(splitter, value);
    } else if (terms_tokens(splitter->arena, text).count) {
        const char *before = arena_strndup(splitter->arena, splitter->claim, start);
        struct regex *equation = regex_builtin(splitter->arena, EQUATION, REGEX_CASELESS);

        splitter->open.stated = regex_matches(equation, before) ? text : NULL;
        ARRAY_PUSH(splitter->arena, &splitter->open.names, text);
        splitter->open.ends_in_word = false;
    }
}

static void add_word(struct claim_splitter *splitter, const struct regex_match *match)
{
    const struct written_value *value = value_at(splitter, match->start, match->end);
    const char *word = text_lower(splitter->arena, span_copy(splitter->arena, match->groups[WORD]));

    if (value) {
        add_value(splitter, value);
    } else if (!terms_is_filler(word) && !terms_listed(DENYING_WORDS, word) && !is_digit(*word)) {
        ARRAY_PUSH(splitter->arena, &splitter->open.words, word);
        splitter->open.ends_in_word = true;
        splitter->open.stated = NULL;
    }
}

struct assertions assertions_of(struct arena *arena, const char *claim)
{
    struct claim_splitter splitter = {
        .arena = arena, .claim = claim, .values = values_in_prose(arena, claim)};
    struct regex *pieces = regex_builtin(arena, piece_pattern, 0);
    struct regex_match match = {0};

    while (regex_find(&match, pieces, span_of(claim), match.end) == REGEX_MATCH) {
        if (match.groups[QUOTED].data)
            add_name(&splitter, match.groups[QUOTED]);
        else if (match.groups[BARE_NAME].data)
            add_name(&splitter, match.groups[BARE_NAME]);
        else if (match.groups[WORD].data)
            add_word(&splitter, &match);
        else if (match.groups[CLAUSE_END].data ||
                 (match.groups[ADDITION].data && splitter.open.values.count))
            close_assertion(&splitter, match.start, match.end);
    }
    close_assertion(&splitter, strlen(claim), strlen(claim));
    return splitter.done;
}
