#include "check/fit.h"

#include "check/assertions.h"
#include "check/terms.h"

enum { SENTENCE_WORDS = 5, LONG_WORD = 6, SHOWN_LENGTH = 80, PERIODS_OF_GRACE = 3 };

#define YES_WORDS " true yes on enabled "
#define NO_WORDS " false no off disabled none null "
#define NEGATIVE_NAMES " no disable disabled skip without "
/* Names that say nothing of what their value is for. */
#define WEAK_NAMES " max min limit num count size name version image url id "
/* Owners that a setting is not about unless it says so. An API's port may be a bare PORT; a
 * database's is not. */
#define DISTINCT_OWNERS \
    " database postgres postgresql mysql redis mongodb cache proxy nginx smtp ssh admin metrics" \
    " dashboard frontend backend staging production development "
#define LOCATING_WORDS " exists exist present defined declared has have there in lives "
#define PRESENCE_WORDS " exists exist present sits implemented exported imported script "

/* What a claim may say of each shape of evidence without saying more than it shows. */
static const char *const implied_words[] = {
    [EXHIBIT_TEXT] = PRESENCE_WORDS " version ",
    [EXHIBIT_PRESENCE] = PRESENCE_WORDS " kept ",
    [EXHIBIT_ABSENCE] = PRESENCE_WORDS " left mention mentions import imports call calls yet ever ",
    [EXHIBIT_AT_LEAST] = " stays keeps remains left free ",
    [EXHIBIT_AT_MOST] = " stays keeps remains full usage exceed exceeds ",
    [EXHIBIT_RECENT] = " hour hourly day daily night nightly week weekly month monthly morning last"
                       " recent recently fresh job cron ran updated refreshed regenerated writes"
                       " succeeds succeeded successfully completes completed works working old ",
    [EXHIBIT_ALIVE] = " alive active healthy reachable available online ok answers responds returns"
                      " serves served serving listens listening accepts connections open works"
                      " passes succeeds daemon service server process page endpoint http status"
                      " machine host locally tcp ",
    [EXHIBIT_DOWN] =
        " listens listening nothing closed daemon service server process host machine ",
    [EXHIBIT_VALID] = " valid current good left expire another certificate cert tls ssl https ",
};

/* What some files are about, though their names do not say so. */
static const char *const implied_by_place[][2] = {
    {"package.json", "npm run node package"},
    {"Makefile", "make target"},
    {"Cargo.toml", "rust crate package"},
    {"pyproject.toml", "python package"},
    {"tsconfig", "typescript compiler"},
    {"go.mod", "golang module"},
    {"Dockerfile", "docker image container"},
    {"compose", "docker container service"},
    {"workflows/", "ci actions workflow"},
    {"requirements", "python dependency"},
    {".nvmrc", "node version"},
};

/* How much of a clause may go unseen, by what the evidence shows. From least to most. */
enum latitude {
    LATITUDE_NONE, /* a path exists, or a value that the claim does not state: no other word */
    LATITUDE_SOME, /* no value: the clause must end on what is shown */
    LATITUDE_WIDE, /* the claim states its value: the other words mostly say whose it is */
};

/* An exhibit, read once for all of a claim's clauses. */
struct read_exhibit {
    const struct exhibit *exhibit;
    const char *name;      /* whatever may give its value a unit */
    struct strings tokens; /* of all that it pins */
    struct strings words, nearby_words;
    enum latitude latitude;
    bool is_flag, denies;
};

struct fitting {
    struct arena *arena;
    const char *claim;
    struct strings claim_tokens, claim_words; /* the words include those of its context */
    struct written_values claim_values;
    struct {
        ARRAY_OF(struct read_exhibit);
    } exhibits;
    const struct read_exhibit *only; /* if set, the one exhibit that the clause is held against */
    struct fit fit;
    size_t held; /* in all clauses */
};

static void lower_to(struct fitting *fitting, enum fit_grade grade, const char *gap)
{
    fitting->fit.misses_a_term |= grade == FIT_UNPINNED;
    if (grade < fitting->fit.grade) {
        fitting->fit.grade = grade;
        fitting->fit.gap = gap;
    }
}

static const char *shown(struct arena *arena, const char *text)
{
    return text_one_line(arena, text, SHOWN_LENGTH);
}

static double seconds_in(struct arena *arena, const char *duration)
{
    struct written_values values = values_in_code(arena, text_or(duration, ""));

    return values.count ? values.items[0].number * values.items[0].scale : 0;
}

/* Whether the exhibit's own value bears out a value of the claim. */
static bool gives_value(struct arena *arena, const struct read_exhibit *read,
                        const struct written_value *said)
{
    const struct exhibit *exhibit = read->exhibit;
    double seconds = said->unit == UNIT_TIME ? said->number * said->scale : 0;

    if (exhibit->shape == EXHIBIT_RECENT) {
        double allowed = said->bound == VALUE_AT_MOST ? seconds : seconds * PERIODS_OF_GRACE;

        return seconds > 0 && seconds_in(arena, exhibit->value) <= allowed;
    }
    if (exhibit->shape == EXHIBIT_VALID)
        return seconds > 0 && said->bound != VALUE_EXACT &&
               seconds_in(arena, exhibit->value) >= seconds;
    if ((exhibit->shape == EXHIBIT_AT_LEAST && said->bound != VALUE_AT_LEAST) ||
        (exhibit->shape == EXHIBIT_AT_MOST && said->bound != VALUE_AT_MOST))
        return false;
    return exhibit->value && value_stands_in(arena, said, exhibit->value, read->name);
}

static bool pins_value(struct arena *arena, const struct read_exhibit *read,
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
                                 : pins_value(fitting->arena, read, said))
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

static struct read_exhibit read_exhibit(const struct fitting *fitting,
                                        const struct exhibit *exhibit)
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
    read.latitude = latitude_of(fitting, &read);
    return read;
}

static bool shows_word(const struct read_exhibit *read, const char *word)
{
    return terms_hold(read->latitude == LATITUDE_WIDE ? &read->nearby_words : &read->words, word);
}

/* How many of the clause's words and names the exhibit has. */
static size_t touches(struct arena *arena, const struct read_exhibit *read,
                      const struct assertion *clause)
{
    size_t count = 0;

    ARRAY_EACH (word, &clause->words)
        count += shows_word(read, *word);
    ARRAY_EACH (name, &clause->names)
        count += terms_spell(arena, &read->tokens, *name);
    return count;
}

/* What the evidence makes of one clause. */
struct clause_tally {
    size_t held;
    struct strings missing; /* words */
    bool ends_unseen;
    const struct read_exhibit *best; /* of those that bear on it, the one with most latitude */
    bool agrees;                     /* one of those says yes or no as the clause does */
};

static void count_bearing(struct clause_tally *tally, const struct read_exhibit *read,
                          const struct assertion *clause)
{
    if (!tally->best || read->latitude > tally->best->latitude)
        tally->best = read;
    tally->agrees |= read->denies == clause->denies;
}

/* Whether the exhibit has a say in the clause that is being judged. Exhibits add up only where each
 * gives a value that the claim states: a name from here and a number from there show nothing. */
static bool has_say(const struct fitting *fitting, const struct read_exhibit *read)
{
    if (fitting->only)
        return read == fitting->only;
    return read->exhibit->value && read->latitude == LATITUDE_WIDE;
}

/* Of several exhibits, only those that are about the clause may give its values. */
static void tally_values(struct clause_tally *tally, struct fitting *fitting,
                         const struct assertion *clause)
{
    struct arena *arena = fitting->arena;
    bool any_touches = false;

    ARRAY_EACH (read, &fitting->exhibits)
        any_touches |= read->exhibit->value && touches(arena, read, clause) > 0;
    ARRAY_EACH (said, &clause->values) {
        bool pinned = false;

        ARRAY_EACH (read, &fitting->exhibits) {
            if (!has_say(fitting, read) || (any_touches && !touches(arena, read, clause)) ||
                !pins_value(arena, read, said))
                continue;
            pinned = true;
            count_bearing(tally, read, clause);
        }
        tally->held += pinned;
        /* "one" is seldom a count. */
        if (!pinned && !text_equal_nocase(said->digits, "one"))
            lower_to(fitting, FIT_UNPINNED,
                     arena_printf(arena, "does not pin %.*s", (int)(said->unit_end - said->start),
                                  fitting->claim + said->start));
    }
}

/* Whether the words of a name such as `npm run build` stand together, or are a key and its value.
 */
static bool stands_together(struct arena *arena, const struct exhibit *exhibit, const char *name)
{
    struct strings wanted = terms_tokens(arena, name);
    struct strings seen =
        terms_tokens(arena, arena_printf(arena, "%s %s", text_or(exhibit->pinned, ""),
                                         text_or(exhibit->place, "")));

    return !strchr(name, ' ') || exhibit->value || exhibit->subject ||
           strstr(strings_join(arena, &seen, " "), strings_join(arena, &wanted, " "));
}

static bool pins_name(struct arena *arena, const struct read_exhibit *read,
                      const struct assertion *clause, const char *name)
{
    const struct exhibit *exhibit = read->exhibit;

    /* A value is not shown by a path or a key that happens to have the same word. */
    if (name == clause->stated && exhibit->shape == EXHIBIT_TEXT) {
        struct strings value =
            terms_tokens(arena, text_or(exhibit->value, text_or(exhibit->pinned, "")));

        if (!terms_spell(arena, &value, name) && !(exhibit->value && strchr(name, ' ')))
            return false;
    }
    return terms_spell(arena, &read->tokens, name) && stands_together(arena, exhibit, name);
}

static void tally_names(struct clause_tally *tally, struct fitting *fitting,
                        const struct assertion *clause)
{
    struct arena *arena = fitting->arena;

    ARRAY_EACH (name, &clause->names) {
        bool pinned = false;

        ARRAY_EACH (read, &fitting->exhibits)
            pinned |= has_say(fitting, read) && pins_name(arena, read, clause, *name);
        tally->held += pinned;
        if (!pinned)
            lower_to(fitting, FIT_UNPINNED,
                     arena_printf(arena, "does not pin `%s`", shown(arena, *name)));
    }
}

static void tally_words(struct clause_tally *tally, struct fitting *fitting,
                        const struct assertion *clause)
{
    ARRAY_EACH (word, &clause->words) {
        bool is_shown = false, is_implied = false;

        ARRAY_EACH (read, &fitting->exhibits) {
            if (!has_say(fitting, read))
                continue;
            is_shown |= shows_word(read, *word);
            is_implied |= terms_listed(implied_words[read->exhibit->shape], *word);
        }
        tally->held += is_shown;
        tally->ends_unseen = !is_shown && !is_implied && clause->ends_in_word;
        if (!is_shown && !is_implied)
            ARRAY_PUSH(fitting->arena, &tally->missing, *word);
    }
}

/* Whether the best exhibit has a value that the claim does not state. */
static bool has_unstated_value(const struct clause_tally *tally)
{
    return tally->best && tally->best->exhibit->value && tally->best->latitude == LATITUDE_NONE &&
           tally->best->exhibit->shape != EXHIBIT_PRESENCE;
}

static bool says_too_much(const struct clause_tally *tally)
{
    if (!tally->held || !tally->best)
        return tally->missing.count > 0;
    ARRAY_EACH (word, &tally->missing) {
        if (tally->best->exhibit->shape == EXHIBIT_TEXT && tally->best->exhibit->subject &&
            terms_listed(DISTINCT_OWNERS, *word) &&
            is_digit(*text_or(tally->best->exhibit->value, "")))
            return true;
    }
    if (tally->best->latitude == LATITUDE_WIDE)
        return tally->missing.count > 2 * tally->held;
    if (tally->best->latitude == LATITUDE_SOME)
        return tally->ends_unseen || tally->missing.count > tally->held;
    return tally->missing.count > 0;
}

static void judge_clause_once(struct fitting *fitting, const struct assertion *clause)
{
    struct arena *arena = fitting->arena;
    struct clause_tally tally = {0};

    ARRAY_EACH (read, &fitting->exhibits) {
        if (has_say(fitting, read) && touches(arena, read, clause))
            count_bearing(&tally, read, clause);
    }
    tally_values(&tally, fitting, clause);
    tally_names(&tally, fitting, clause);
    tally_words(&tally, fitting, clause);
    fitting->held += tally.held;
    fitting->fit.is_wordy |= tally.missing.count > tally.held;
    if (has_unstated_value(&tally))
        fitting->fit.is_at_odds |= clause->values.count || tally.missing.count;
    fitting->fit.is_at_odds |= tally.best && !tally.agrees;
    if (tally.best && !tally.agrees)
        lower_to(fitting, FIT_UNPINNED,
                 clause->denies ? "does not show the claim's denial"
                                : "says no where the claim says yes");

    const char *words = shown(arena, strings_join(arena, &tally.missing, ", "));

    /* A value that goes unstated is no matter only to a claim that something is there. */
    if (has_unstated_value(&tally) && !clause->values.count &&
        !terms_any_listed(arena, LOCATING_WORDS, clause->text))
        lower_to(fitting, FIT_LOOSE,
                 arena_printf(arena, "pins \"%s\", which the claim does not state",
                              shown(arena, tally.best->exhibit->value)));
    if (says_too_much(&tally))
        lower_to(fitting, FIT_LOOSE, arena_printf(arena, "shows nothing for: %s", words));
    if (tally.best && tally.best->exhibit->rival)
        lower_to(fitting, FIT_LOOSE,
                 arena_printf(arena,
                              "reads another setting than \"%s\", which fits the claim better",
                              shown(arena, tally.best->exhibit->rival)));
}

/* Holds the clause against the stated values together and against each exhibit alone, and keeps
 * what is best for it. */
static void judge_clause(struct fitting *fitting, const struct assertion *clause)
{
    struct fitting best = *fitting;

    best.fit = (struct fit){.grade = FIT_WHOLE};
    best.held = 0;

    const struct fitting fresh = best;

    judge_clause_once(&best, clause);
    ARRAY_EACH (read, &fitting->exhibits) {
        struct fitting alone = fresh;

        alone.only = read;
        judge_clause_once(&alone, clause);
        if (!best.held || (alone.held && alone.fit.grade > best.fit.grade))
            best = alone;
    }
    lower_to(fitting, best.fit.grade, best.fit.gap);
    fitting->held += best.held;
    fitting->fit.is_at_odds |= best.fit.is_at_odds;
    fitting->fit.is_wordy |= best.fit.is_wordy;
}

/* A job that is said to run each night is not shown by a log that may be a month old. */
static void judge_period(struct fitting *fitting, const struct exhibit *exhibit)
{
    static const struct {
        const char *words;
        double seconds;
    } periods[] = {{" hourly hour ", 3600},
                   {" daily day nightly night morning ", 86400},
                   {" weekly week ", 604800}};

    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        if (terms_any_listed(fitting->arena, periods[i].words, fitting->claim) &&
            seconds_in(fitting->arena, exhibit->value) > PERIODS_OF_GRACE * periods[i].seconds)
            lower_to(fitting, FIT_UNPINNED,
                     arena_printf(fitting->arena, "allows %s, far longer than the claim says",
                                  exhibit->value));
    }
}

struct fit fit_judge(struct arena *arena, const char *claim, const char *context,
                     const struct exhibits *evidence)
{
    struct arena *scratch = arena_new();
    struct fitting fitting = {
        .arena = scratch,
        .claim = claim,
        .claim_tokens = terms_tokens(scratch, claim),
        .claim_words =
            terms_words(scratch, arena_printf(scratch, "%s\n%s", claim, text_or(context, ""))),
        .claim_values = values_in_prose(scratch, claim),
        .fit.grade = FIT_WHOLE};
    struct assertions clauses = assertions_of(scratch, claim);
    const char *hearsay = NULL;

    ARRAY_EACH (exhibit, evidence) {
        if (exhibit->hearsay)
            hearsay = arena_printf(scratch, "rests on %s, which is hearsay", exhibit->hearsay);
        else
            ARRAY_PUSH(scratch, &fitting.exhibits, read_exhibit(&fitting, exhibit));
        if (exhibit->shape == EXHIBIT_RECENT)
            judge_period(&fitting, exhibit);
    }
    ARRAY_EACH (clause, &clauses)
        judge_clause(&fitting, clause);
    if (!fitting.held)
        lower_to(&fitting, FIT_UNRELATED, "shares nothing with the claim");
    if (hearsay && (fitting.fit.grade != FIT_WHOLE || !fitting.exhibits.count))
        lower_to(&fitting, FIT_HEARSAY, hearsay);

    struct fit fit = fitting.fit;

    fit.gap = arena_strdup(arena, fit.gap);
    arena_free(scratch);
    return fit;
}

bool fit_shares_word(struct arena *arena, const char *claim, const char *text)
{
    struct strings said = terms_telling_parts(arena, claim), seen = terms_words(arena, text);
    struct written_values values = values_in_prose(arena, claim);

    ARRAY_EACH (word, &said) {
        if (terms_hold(&seen, *word))
            return true;
    }
    ARRAY_EACH (value, &values) {
        if (value_stands_in(arena, value, text, NULL))
            return true;
    }
    return false;
}

bool fit_has_parts(struct arena *arena, const char *claim)
{
    return assertions_of(arena, claim).count > 1;
}

bool fit_only_repeats(struct arena *arena, const char *claim, const char *quote)
{
    char *sentence = text_fold(arena, span_of(claim));

    if (text_ends_with(sentence, "."))
        sentence[strlen(sentence) - 1] = '\0';
    return text_split(arena, sentence, ' ').count >= SENTENCE_WORDS && strcasestr(quote, sentence);
}
