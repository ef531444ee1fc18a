#include "query/risk.h"

#include "anchor/saved.h"
#include "query/due.h"

#include <math.h>
#include <string.h>

/* What each sign adds to the logarithm of the odds. They were fitted to lines of real agent files
 * that their maintainers later corrected, and rounded; see doxa-benchmarks(7). */
static const double ODDS_AT_FIRST = -6;
static const double ODDS_DEAD = 5, ODDS_SUSPECT = 3, ODDS_UNKNOWN = 1.5, ODDS_CHANGED = 0.4;
static const double ODDS_NUMBER = 1.4, ODDS_LIST = 0.8, ODDS_CODE = 0.3;
static const double ODDS_EITHER_IN_MOVED_FILE = 0.5;
static const double ODDS_MEASURED = -1, ODDS_FOR_DOUBLE_AGE = 0.01;
static const double odds_of_loss[DRIFT_SIGNS] = {[DRIFT_TERM_LOST] = 0.4,
                                                 [DRIFT_PAIR_LOST] = 0.6,
                                                 [DRIFT_LINE_LOST] = 1.2,
                                                 [DRIFT_NUMBER_LOST] = 0.7};
static const double ODDS_NAME_ABSENT = 0.5, ODDS_WORTH_TELLING = 1;

/* How many of a claim's anchors are in each condition. */
struct anchor_signs {
    size_t dead, suspect, changed, unbound, unknown;
};

static struct anchor_signs tally_anchors(const struct memory *memory)
{
    struct anchor_signs tally = {0};

    if (!memory->anchored)
        return tally;
    ARRAY_EACH (anchor, &memory->anchored->anchors) {
        tally.dead += anchor->level == LEVEL_DEAD;
        tally.suspect += anchor->level >= LEVEL_SUSPECT;
        tally.changed += anchor->state == ANCHOR_CHANGED;
        tally.unbound += anchor->level == LEVEL_MISSING;
        tally.unknown += anchor->state == ANCHOR_UNKNOWN;
    }
    return tally;
}

/* Anchors compare the world with the day that the line was written, so what they show stays the
 * same after someone has looked into it. */
static bool has_been_looked_into(const struct memory *memory)
{
    return memory->counts_as == VERIFIED_MEASURED ||
           ledger_latest(&memory->ledger, ENTRY_TRIAL, memory->text_hash);
}

bool risk_anchor_changed(const struct memory *memory)
{
    struct anchor_signs tally = tally_anchors(memory);

    return (tally.suspect || tally.changed) && !has_been_looked_into(memory);
}

bool risk_name_unbound(const struct memory *memory)
{
    return tally_anchors(memory).unbound && !has_been_looked_into(memory);
}

static double odds_by_losses(const struct drift *drift)
{
    double odds = 0;

    for (size_t i = 0; i < DRIFT_SIGNS; i++)
        odds += odds_of_loss[i] * drift->signs[i];
    return odds;
}

bool risk_source_changed(const struct drift *drift)
{
    return odds_by_losses(drift) >= ODDS_WORTH_TELLING;
}

static bool is_in_holding_anchor(const struct memory *memory, const char *digits, size_t length)
{
    if (!memory->anchored)
        return false;
    ARRAY_EACH (anchor, &memory->anchored->anchors)
        if (anchor->state == ANCHOR_HOLDS &&
            memmem(anchor->text, strlen(anchor->text), digits, length))
            return true;
    return false;
}

/* Whether a number starts there. The 4 in Neo4j is none, nor is the 256 in AES-256, or an issue's
 * #12. One may follow the `v` of a version. */
static bool starts_number(const char *text, size_t at)
{
    if (!is_digit(text[at]))
        return false;
    if (at && text[at - 1] == 'v')
        at--;
    return !at || !(is_name_byte(text[at - 1]) || strchr(".#/:-", text[at - 1]));
}

/* A number in a command is mostly an example, so only its comment counts. */
static const char *stated_text(const struct memory *memory)
{
    if (!memory->claim || !claim_is_code(memory->claim) || memory->claim->form == CLAIM_SETTING)
        return memory->text;
    return text_or(strstr(memory->text, " # "), "");
}

/* Whether it states a number that no anchor vouches for. */
static bool has_loose_number(const struct memory *memory)
{
    const char *text = stated_text(memory);

    for (size_t at = 0; text[at]; at++)
        if (starts_number(text, at) &&
            !is_in_holding_anchor(memory, text + at, strspn(text + at, "0123456789")))
            return true;
    return false;
}

/* From 0 to 1: how much it reads as a list, which goes stale when any member comes or goes. */
static double likeness_to_list(const struct memory *memory)
{
    enum { COMMAS_OF_A_LIST = 4 };
    size_t commas = 0;

    for (const char *at = memory->text; *at && commas < COMMAS_OF_A_LIST; at++)
        commas += *at == ',';
    return (double)commas / COMMAS_OF_A_LIST;
}

static double odds_by_worst_anchor(const struct memory *memory)
{
    struct anchor_signs tally = tally_anchors(memory);

    if (tally.dead)
        return ODDS_DEAD;
    if (tally.suspect)
        return ODDS_SUSPECT;
    if (tally.unknown)
        return ODDS_UNKNOWN;
    return tally.changed ? ODDS_CHANGED : 0;
}

double risk_log_odds(const struct memory *memory, const struct drift *drift, int64_t today)
{
    double odds = ODDS_AT_FIRST + odds_by_worst_anchor(memory) + odds_by_losses(drift) +
                  ODDS_NAME_ABSENT * drift->signs[DRIFT_NAME_ABSENT];
    int64_t seen = memory->stated == VERIFIED_MEASURED ? memory->stated_day : memory->since;
    double by_moved_file = ODDS_EITHER_IN_MOVED_FILE * drift->signs[DRIFT_FILE_MOVED];

    if (has_loose_number(memory))
        odds += ODDS_NUMBER + by_moved_file;
    odds += likeness_to_list(memory) * (ODDS_LIST + by_moved_file);
    if ((memory->claim && claim_is_code(memory->claim)) || strchr(memory->text, '`'))
        odds += ODDS_CODE;
    if (memory->stated == VERIFIED_MEASURED)
        odds += ODDS_MEASURED;
    return odds + ODDS_FOR_DOUBLE_AGE * log2(1 + fmax(0, (double)(today - seen)));
}
