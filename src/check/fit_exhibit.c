#include "check/fit_exhibit.h"

#include "check/assertions.h"
#include "check/terms.h"

enum { LONG_WORD = 6 };

#define YES_WORDS " true yes on enabled "
#define NO_WORDS " false no off disabled none null "
#define NEGATIVE_NAMES " no disable disabled skip without "
/* Names that say nothing of what their value is for. */
#define WEAK_NAMES " max maximum min minimum limit num count size name version image url id "
#define UNIT_WORDS \
    " bytes kb mb gb ms millis milliseconds sec secs seconds minutes hours days chars characters" \
    " percent "
/* Words of a key that a sentence about it may well leave out: what is measured, the project's own
 * server, and the sections that hold keys of all sorts. */
#define UNSPOKEN_WORDS \
    " length len delay interval duration timeout ttl age threshold level format policy str string" \
    " enable disable allow api web http https server service listen options opts params args" \
    " vars env environment general global main core common tool package engines dependencies" \
    " scripts services spec metadata jobs steps matrix "
/* Filler in a sentence, but in a name they tell `outDir` from `rootDir`. */
#define DIRECTION_WORDS " in out from to before after above below source "
#define STAND_IN_WORDS \
    " old older legacy previous prev former deprecated obsolete unused mock fake dummy example" \
    " sample test testing "

/* What some files are about, though their names do not say so. */
static const char *const implied_by_place[][2] = {
    {"package.json", "node package"},
    {" scripts.", "npm run"},
    {"Makefile", "make target"},
    {"Cargo.toml", "rust crate package"},
    {"pyproject.toml", "python package"},
    {"tsconfig", "typescript compiler"},
    {"go.mod", "golang module"},
    {"Dockerfile", "docker base image container"},
    {"compose", "docker container service"},
    {"workflows/", "ci actions workflow"},
    {"requirements", "python dependency"},
    {".nvmrc", "node version"},
};

double exhibit_seconds(struct arena *arena, const char *duration)
{
    struct written_values values = values_in_code(arena, text_or(duration, ""));

    return values.count ? values.items[0].number * values.items[0].scale : 0;
}

/* Whether a value such as `postgres:16.2` or `node@20.1` is of the major version that is said. */
static bool has_major_version(struct arena *arena, const char *value,
                              const struct written_value *said)
{
    const char *tag = strpbrk(value, ":@");

    if (!tag || tag == value || !is_letter(tag[-1]) || said->unit != UNIT_NONE ||
        said->bound != VALUE_EXACT)
        return false;
    return text_starts_with(tag + 1, arena_printf(arena, "%s.", said->digits));
}

/* Whether the exhibit's own value bears out a value of the claim. */
static bool gives_value(struct arena *arena, const struct read_exhibit *read,
                        const struct written_value *said)
{
    const struct exhibit *exhibit = read->exhibit;
    double seconds = said->unit == UNIT_TIME ? said->number * said->scale : 0;

    if (exhibit->shape == EXHIBIT_RECENT) {
        double allowed = said->bound == VALUE_AT_MOST ? seconds : seconds * PERIODS_OF_GRACE;

        return seconds > 0 && exhibit_seconds(arena, exhibit->value) <= allowed;
    }
    if (exhibit->shape == EXHIBIT_VALID)
        return seconds > 0 && said->bound != VALUE_EXACT &&
               exhibit_seconds(arena, exhibit->value) >= seconds;
    if ((exhibit->shape == EXHIBIT_AT_LEAST && said->bound != VALUE_AT_LEAST) ||
        (exhibit->shape == EXHIBIT_AT_MOST && said->bound != VALUE_AT_MOST))
        return false;
    if (!exhibit->value)
        return false;
    return value_stands_in(arena, said, exhibit->value, read->name) ||
           has_major_version(arena, exhibit->value, said);
}

bool exhibit_pins_value(struct arena *arena, const struct read_exhibit *read,
                        const struct written_value *said)
{
    const struct exhibit *exhibit = read->exhibit;

    return gives_value(arena, read, said) ||
           value_stands_in(arena, said, text_or(exhibit->pinned, ""), exhibit->pinned) ||
           value_stands_in(arena, said, text_or(exhibit->place, ""), NULL);
}

/* Whether the claim or its context names the key or symbol that has the value. */
static bool names_subject(const struct fitting *fitting, const struct read_exhibit *read)
{
    const struct exhibit *exhibit = read->exhibit;
    struct strings parts = terms_telling_parts(fitting->arena, text_or(exhibit->subject, ""));
    bool has_strong_part = false;

    ARRAY_EACH (part, &parts)
        has_strong_part |= !terms_listed(WEAK_NAMES, *part);
    ARRAY_EACH (word, &fitting->claim_words) {
        if (terms_is_filler(*word) || (has_strong_part && terms_listed(WEAK_NAMES, *word)))
            continue;
        if (terms_hold(has_strong_part ? &parts : &read->nearby_words, *word))
            return true;
    }
    return false;
}

/* Whether the claim has a word of the value, and not just a part of some other name. */
static bool states_part_of(const struct fitting *fitting, const char *value)
{
    struct strings tokens = terms_tokens(fitting->arena, value);
    struct strings chunks = text_split(fitting->arena, fitting->claim, ' ');

    ARRAY_EACH (chunk, &chunks) {
        struct strings parts = terms_telling_parts(fitting->arena, *chunk);

        if (parts.count && terms_spell(fitting->arena, &tokens, *chunk))
            return true;
    }
    ARRAY_EACH (token, &tokens) {
        ARRAY_EACH (said, &fitting->claim_tokens) {
            if (strlen(*token) >= LONG_WORD && text_starts_with(*said, *token))
                return true;
        }
    }
    return false;
}

static bool states_number(const struct fitting *fitting, const struct read_exhibit *read)
{
    ARRAY_EACH (said, &fitting->claim_values) {
        if (read->exhibit->value ? gives_value(fitting->arena, read, said)
                                 : exhibit_pins_value(fitting->arena, read, said))
            return true;
    }
    return false;
}

static bool has_own_words(struct arena *arena, const char *value)
{
    struct written_values numbers = values_in_code(arena, value);

    return !numbers.count || numbers.items[0].start > strspn(value, "v^~><= \"'[");
}

static enum latitude latitude_of(const struct fitting *fitting, const struct read_exhibit *read)
{
    const struct exhibit *exhibit = read->exhibit;
    bool is_named = names_subject(fitting, read);

    if (exhibit->shape == EXHIBIT_PRESENCE)
        return LATITUDE_NONE;
    if (exhibit->shape == EXHIBIT_ABSENCE || exhibit->shape >= EXHIBIT_RECENT)
        return LATITUDE_SOME;
    if (read->is_flag)
        return is_named ? LATITUDE_SOME : LATITUDE_NONE;
    if (!exhibit->value)
        return states_number(fitting, read) && is_named ? LATITUDE_WIDE : LATITUDE_SOME;
    if (!has_own_words(fitting->arena, exhibit->value))
        return states_number(fitting, read) && is_named ? LATITUDE_WIDE : LATITUDE_NONE;
    if (terms_spell(fitting->arena, &fitting->claim_tokens, exhibit->value))
        return is_named || exhibit->subject ? LATITUDE_WIDE : LATITUDE_SOME;
    if (!states_part_of(fitting, exhibit->value))
        return LATITUDE_NONE;
    return states_number(fitting, read) ? LATITUDE_WIDE : LATITUDE_SOME;
}

static void read_polarity(struct read_exhibit *read, const struct fitting *fitting)
{
    struct arena *arena = fitting->arena;
    const struct exhibit *exhibit = read->exhibit;
    const char *value = text_lower(arena, text_or(exhibit->value, ""));
    const char *subject = text_or(exhibit->subject, "");
    bool is_bit = exhibit->shape == EXHIBIT_TEXT && terms_listed(" 0 1 ", value) &&
                  !states_number(fitting, read);

    read->is_flag = is_bit || terms_listed(YES_WORDS NO_WORDS, value);
    if (read->is_flag) {
        read->denies = terms_listed(NO_WORDS " 0 ", value);
        /* `noEmit: true` says no, unless the claim speaks of `noEmit` itself. */
        if (terms_any_listed(arena, NEGATIVE_NAMES, subject) &&
            !terms_spell(arena, &fitting->claim_tokens, subject))
            read->denies = !read->denies;
    } else if (exhibit->shape == EXHIBIT_TEXT) {
        read->denies = text_denies(arena, text_or(exhibit->value, text_or(exhibit->pinned, "")));
    } else {
        read->denies = exhibit->shape == EXHIBIT_ABSENCE || exhibit->shape == EXHIBIT_DOWN;
    }
}

/* The words of the claim and its context, apart from those that state the value. */
static struct strings words_beside_value(const struct fitting *fitting, const char *value)
{
    char *claim = arena_strdup(fitting->arena, fitting->claim), *last = NULL;

    for (char *at = claim; *value && (at = strcasestr(at, value)); at++) {
        if ((at == claim || !is_alphanumeric(at[-1])) && !is_alphanumeric(at[strlen(value)]))
            last = at;
    }
    if (last)
        memset(last, ' ', strlen(value));
    return terms_words(fitting->arena,
                       arena_printf(fitting->arena, "%s\n%s", claim, fitting->context));
}

/* Whether a word of a setting's name is one that the claim should have, and does not. */
static bool is_unsaid(const struct strings *said, const char *part)
{
    if (terms_listed(WEAK_NAMES UNIT_WORDS UNSPOKEN_WORDS, part) || terms_hold(said, part))
        return false;
    /* The name may abbreviate the claim's word. */
    ARRAY_EACH (word, said) {
        if (!terms_is_filler(*word) && terms_hold(&(struct strings){&part, 1, 1}, *word))
            return false;
    }
    return true;
}

/* Finds a word of the setting's name that the claim does not say. A name of one word is read with
 * the key that holds it: `command` in `lint.command` is the linter's. */
static void find_unsaid_word(struct read_exhibit *read, struct arena *arena,
                             const struct strings *said)
{
    struct strings own = terms_telling_parts(arena, read->exhibit->subject);
    struct strings above = terms_telling_parts(arena, text_or(read->exhibit->owner, ""));
    struct strings parts = terms_parts(arena, read->exhibit->subject);
    size_t strong = 0;

    ARRAY_EACH (part, &own) {
        strong += !terms_listed(WEAK_NAMES UNIT_WORDS, *part);
        if (!is_unsaid(said, *part))
            continue;
        read->unsaid_word = *part;
        if (own.count > 1 && terms_listed(STAND_IN_WORDS, *part))
            read->stand_in_word = *part;
    }
    if (parts.count > 1 && strings_contain(&own, parts.items[parts.count - 1]) &&
        is_unsaid(said, parts.items[parts.count - 1]))
        read->unsaid_head = parts.items[parts.count - 1];
    if (!read->unsaid_word && parts.count == 2 && terms_listed(DIRECTION_WORDS, parts.items[0]) &&
        is_unsaid(said, parts.items[0]))
        read->unsaid_word = parts.items[0];
    ARRAY_EACH (part, &above) {
        if (strong <= 1 && !read->unsaid_word && is_unsaid(said, *part))
            read->unsaid_word = *part;
    }
}

/* Whether the name has every word of the value, and the claim has one of those only as the value.
 * `DIALECT_MYSQL = "mysql"` is one of the choices, and does not show that it was chosen. */
static bool only_spells_its_value(struct arena *arena, const struct exhibit *exhibit,
                                  const struct strings *said)
{
    struct strings name = terms_parts(arena, exhibit->subject);
    struct strings value = terms_parts(arena, exhibit->value);
    bool has_unsaid_word = false;

    if (strpbrk(exhibit->value, "0123456789"))
        return false;
    ARRAY_EACH (part, &value) {
        if (!strings_contain(&name, *part))
            return false;
        has_unsaid_word |= !terms_hold(said, *part);
    }
    return has_unsaid_word;
}

/* Compares the name of a key or a symbol with what the claim says. */
static void read_setting_name(struct read_exhibit *read, const struct fitting *fitting)
{
    struct arena *arena = fitting->arena;
    const struct exhibit *exhibit = read->exhibit;
    struct strings said = words_beside_value(fitting, exhibit->value);
    struct strings around =
        terms_words(arena, arena_printf(arena, "%s %s", read->name, text_or(exhibit->around, "")));

    find_unsaid_word(read, arena, &said);
    read->is_one_choice = only_spells_its_value(arena, exhibit, &said);
    /* The lines nearby may be the very settings that the claim is about. */
    if (read->unsaid_word)
        read->nearby_words = read->words;
    read->is_nameless = true;
    ARRAY_EACH (word, &said) {
        if (!terms_is_filler(*word) && !terms_listed(WEAK_NAMES UNIT_WORDS, *word) &&
            terms_hold(&around, *word))
            read->is_nameless = false;
    }
}

struct read_exhibit exhibit_read(const struct fitting *fitting, const struct exhibit *exhibit)
{
    struct arena *arena = fitting->arena;
    const char *place = text_or(exhibit->place, ""), *subject = text_or(exhibit->subject, "");
    struct read_exhibit read = {.exhibit = exhibit,
                                .name = arena_printf(arena, "%s %s", place, subject)};
    struct buffer pinned = buffer_new(arena);

    if (!exhibit->subject)
        read.name = arena_printf(arena, "%s %s", place, text_or(exhibit->pinned, ""));
    buffer_printf(&pinned, "%s\n%s\n%s\n%s", text_or(exhibit->value, ""), subject,
                  text_or(exhibit->pinned, ""), place);
    for (size_t i = 0; i < COUNT_OF(implied_by_place); i++) {
        if (strstr(place, implied_by_place[i][0]))
            buffer_printf(&pinned, "\n%s", implied_by_place[i][1]);
    }
    read.tokens = terms_tokens(arena, pinned.data);
    read.words = terms_words(arena, pinned.data);
    buffer_printf(&pinned, "\n%s", text_or(exhibit->around, ""));
    read.nearby_words = terms_words(arena, pinned.data);
    read_polarity(&read, fitting);
    if (exhibit->subject && exhibit->value)
        read_setting_name(&read, fitting);
    read.latitude = latitude_of(fitting, &read);
    return read;
}
