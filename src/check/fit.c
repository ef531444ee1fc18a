#include "check/fit.h"

#include "check/assertions.h"
#include "check/fit_exhibit.h"
#include "check/terms.h"

enum { SENTENCE_WORDS = 5, SHOWN_LENGTH = 80 };

/* Owners that a setting is not about unless it says so. An API's port may be a bare PORT; a
 * database's is not. */
#define DISTINCT_OWNERS \
    " database postgres postgresql mysql redis mongodb cache proxy nginx smtp ssh admin metrics" \
    " dashboard frontend backend staging production development "
/* In "the billing service", the word before one of these says whose setting is meant. */
#define OWNER_NOUNS " service server worker daemon app cluster host gateway container "
#define PLAIN_OWNERS " api web http https main dev local "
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
                !exhibit_pins_value(arena, read, said))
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

    /* A Makefile's rule for a target stands for the command that runs it. */
    if (text_starts_with(name, "make ") && strstr(text_or(exhibit->place, ""), "Makefile") &&
        text_starts_with(text_or(exhibit->pinned, ""), arena_printf(arena, "%s:", name + 5)))
        return true;
    return !strchr(name, ' ') || exhibit->value || exhibit->subject ||
           strstr(strings_join(arena, &seen, " "), strings_join(arena, &wanted, " "));
}

/* A value of several words is not what a claim says it is if that is only one of them. */
static bool is_only_part_of(const struct fitting *fitting, const char *value)
{
    return value && strchr(value, ' ') &&
           !terms_spell(fitting->arena, &fitting->claim_tokens, value);
}

/* Whether the quoted line has the name only as the key of another value: `headset: faHeadset`. */
static bool is_only_a_key(struct arena *arena, const char *line, const char *name)
{
    if (!line || !text_starts_with(line, name) || line[strlen(name)] != ':')
        return false;

    struct strings after = terms_tokens(arena, line + strlen(name));

    return after.count && !terms_spell(arena, &after, name);
}

static bool pins_name(const struct fitting *fitting, const struct read_exhibit *read,
                      const struct assertion *clause, const char *name)
{
    struct arena *arena = fitting->arena;
    const struct exhibit *exhibit = read->exhibit;

    /* A value is not shown by a path or a key that happens to have the same word. */
    if (name == clause->stated && exhibit->shape == EXHIBIT_TEXT) {
        struct strings value =
            terms_tokens(arena, text_or(exhibit->value, text_or(exhibit->pinned, "")));

        if (!terms_spell(arena, &value, name) && !(exhibit->value && strchr(name, ' ')))
            return false;
        if (!strchr(name, ' ') && is_only_part_of(fitting, exhibit->value))
            return false;
        if (!exhibit->value && is_only_a_key(arena, exhibit->pinned, name))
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
            pinned |= has_say(fitting, read) && pins_name(fitting, read, clause, *name);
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

static bool names_an_owner(struct arena *arena, const struct assertion *clause, const char *word)
{
    struct strings tokens = terms_tokens(arena, clause->text);

    for (size_t i = 0; i + 1 < tokens.count; i++)
        if (text_equal(tokens.items[i], word) && terms_listed(OWNER_NOUNS, tokens.items[i + 1]))
            return !terms_listed(PLAIN_OWNERS, word);
    return terms_listed(DISTINCT_OWNERS, word);
}

static bool says_too_much(struct arena *arena, const struct clause_tally *tally,
                          const struct assertion *clause)
{
    if (!tally->held || !tally->best)
        return tally->missing.count > 0;
    ARRAY_EACH (word, &tally->missing) {
        if (tally->best->exhibit->shape == EXHIBIT_TEXT && tally->best->exhibit->subject &&
            names_an_owner(arena, clause, *word) &&
            is_digit(*text_or(tally->best->exhibit->value, "")))
            return true;
    }
    /* A bare `name` or `id` could be anything's. */
    if (tally->best->is_nameless)
        return tally->missing.count > 0;
    /* So could a value that is merely mentioned, unless most of the words for it stand there. */
    if (clause->stated && tally->best->exhibit->shape == EXHIBIT_TEXT &&
        !tally->best->exhibit->subject && tally->missing.count &&
        2 * tally->missing.count >= clause->words.count)
        return true;
    if (tally->best->latitude == LATITUDE_WIDE)
        return tally->missing.count > 2 * tally->held;
    if (tally->best->latitude == LATITUDE_SOME)
        return tally->ends_unseen || tally->missing.count > tally->held;
    return tally->missing.count > 0;
}

/* Why the best exhibit's key is not the setting that the clause speaks of; NULL if it may be. */
static const char *names_another_thing(struct arena *arena, const struct clause_tally *tally)
{
    const struct read_exhibit *best = tally->best;

    if (!best)
        return NULL;
    if (best->stand_in_word)
        return arena_printf(arena, "reads %s, which is marked as \"%s\"", best->exhibit->subject,
                            best->stand_in_word);
    /* Either may say more than the other. If both do, they are two things. */
    if (best->unsaid_word && tally->missing.count)
        return arena_printf(arena, "reads a setting for \"%s\", and shows nothing for: %s",
                            best->unsaid_word, strings_join(arena, &tally->missing, ", "));
    if (best->is_one_choice)
        return arena_printf(arena, "reads %s, which only gives that value a name",
                            best->exhibit->subject);
    if (best->unsaid_head)
        return arena_printf(arena, "reads a setting for \"%s\", of which the claim says nothing",
                            best->unsaid_head);
    return NULL;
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
    if (says_too_much(arena, &tally, clause))
        lower_to(fitting, FIT_LOOSE, arena_printf(arena, "shows nothing for: %s", words));
    if (tally.best && tally.best->exhibit->rival)
        lower_to(fitting, FIT_LOOSE,
                 arena_printf(arena,
                              "reads another setting than \"%s\", which fits the claim better",
                              shown(arena, tally.best->exhibit->rival)));

    const char *mismatch = names_another_thing(arena, &tally);

    if (mismatch)
        lower_to(fitting, FIT_LOOSE, mismatch);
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
            exhibit_seconds(fitting->arena, exhibit->value) > PERIODS_OF_GRACE * periods[i].seconds)
            lower_to(fitting, FIT_UNPINNED,
                     arena_printf(fitting->arena, "allows %s, far longer than the claim says",
                                  exhibit->value));
    }
}

static struct fit judge_claim(struct arena *arena, const char *claim, const char *context,
                              const struct exhibits *evidence)
{
    struct arena *scratch = arena_new();
    struct fitting fitting = {
        .arena = scratch,
        .claim = claim,
        .claim_tokens = terms_tokens(scratch, claim),
        .claim_words =
            terms_words(scratch, arena_printf(scratch, "%s\n%s", claim, text_or(context, ""))),
        .context = text_or(context, ""),
        .claim_values = values_in_prose(scratch, claim),
        .fit.grade = FIT_WHOLE};
    struct assertions clauses = assertions_of(scratch, claim);
    const char *hearsay = NULL;

    ARRAY_EACH (exhibit, evidence) {
        if (exhibit->hearsay)
            hearsay = arena_printf(scratch, "rests on %s, which is hearsay", exhibit->hearsay);
        else
            ARRAY_PUSH(scratch, &fitting.exhibits, exhibit_read(&fitting, exhibit));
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

/* What follows the project's name, in a claim that opens with it; else NULL. In the name, a space,
 * a hyphen and an underscore are alike. */
static const char *after_project_name(const char *claim, const char *name)
{
    if (strncasecmp(claim, "the ", 4) == 0)
        claim += 4;
    claim += strspn(claim, "`*");
    for (; *name; name++, claim++) {
        bool both_separate = *claim && strchr(" -_", *claim) && strchr(" -_", *name);

        if (!both_separate && strncasecmp(claim, name, 1) != 0)
            return NULL;
    }
    claim += strspn(claim, "`*");
    if (text_starts_with(claim, "'s ") || text_starts_with(claim, "’s "))
        return strchr(claim, ' ');
    return *claim == ' ' ? claim : NULL;
}

struct fit fit_judge(struct arena *arena, const char *claim, const char *context,
                     const struct exhibits *evidence)
{
    struct fit fit = judge_claim(arena, claim, context, evidence);
    const char *project = evidence->count ? evidence->items[0].project : NULL;
    const char *rest = project ? after_project_name(claim, project) : NULL;

    if (fit.grade == FIT_WHOLE || !rest)
        return fit;

    /* Whatever is found in a project is about that project, so its name needs no evidence. */
    struct fit unnamed = judge_claim(arena, rest, context, evidence);

    return unnamed.grade >= fit.grade ? unnamed : fit;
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
