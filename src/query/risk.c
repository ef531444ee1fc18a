#include "query/risk.h"

#include "anchor/saved.h"
#include "query/due.h"
#include "world/live.h"

#include <math.h>
#include <string.h>

/* What each sign adds to the logarithm of the odds. */
static const double ODDS_AT_FIRST = -5;
static const double ODDS_SUSPECT = 3, ODDS_CHANGED = 2, ODDS_UNBOUND = 1.9;
static const double ODDS_HELD_BY_A_TEST = 1.4, ODDS_FLAG = 1, ODDS_SYMBOL = 0.6;
static const double ODDS_NO_ANCHOR = -0.5, ODDS_MEASURED = -1;
static const double ODDS_NUMBER = 1, ODDS_NAME = 0.7, ODDS_FOR_DOUBLE_AGE = 0.05;

/* How many of a claim's anchors are in each condition. */
struct anchor_signs {
    size_t all, suspect, changed, unbound, unsettled_values;
    size_t held_by_tests, flags, symbols;
};

static bool is_value(enum anchor_kind kind)
{
    return kind == ANCHOR_VALUE || kind == ANCHOR_COUNT || kind == ANCHOR_LIST ||
           kind == ANCHOR_VERSION;
}

/* A name often lives on in tests and scripts after the program has dropped it. */
static bool is_held_by_a_test(const struct anchor *anchor)
{
    if (anchor->kind == ANCHOR_PATH || !anchor->file)
        return false;
    return file_purpose(anchor->file) != PURPOSE_LIVE || strcasestr(anchor->file, "scripts/");
}

static struct anchor_signs tally_anchors(const struct memory *memory)
{
    struct anchor_signs tally = {0};

    if (!memory->anchored)
        return tally;
    ARRAY_EACH (anchor, &memory->anchored->anchors) {
        tally.all++;
        tally.suspect += anchor->level >= LEVEL_SUSPECT;
        tally.changed += anchor->state == ANCHOR_CHANGED;
        tally.unbound += anchor->level == LEVEL_MISSING;
        tally.unsettled_values += anchor->state == ANCHOR_UNKNOWN && is_value(anchor->kind);
        tally.held_by_tests += is_held_by_a_test(anchor);
        tally.flags += anchor->kind == ANCHOR_FLAG;
        tally.symbols += anchor->kind == ANCHOR_SYMBOL;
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

/* Whether it states a number that no anchor vouches for. The 4 in Neo4j is none. */
static bool has_loose_number(const struct memory *memory)
{
    const char *text = memory->text;

    for (size_t at = 0; text[at]; at++) {
        bool is_in_word = at && (is_alphanumeric(text[at - 1]) || strchr("_.", text[at - 1]));

        if (is_digit(text[at]) && !is_in_word &&
            !is_in_holding_anchor(memory, text + at, strspn(text + at, "0123456789")))
            return true;
    }
    return false;
}

static double odds_by_worst_anchor(const struct anchor_signs *tally)
{
    if (tally->suspect)
        return ODDS_SUSPECT;
    if (tally->changed)
        return ODDS_CHANGED;
    if (tally->unbound || tally->unsettled_values)
        return ODDS_UNBOUND;
    if (tally->held_by_tests)
        return ODDS_HELD_BY_A_TEST;
    return tally->all ? 0 : ODDS_NO_ANCHOR;
}

static double odds_by_anchors(const struct memory *memory)
{
    struct anchor_signs tally = tally_anchors(memory);
    double odds = odds_by_worst_anchor(&tally);

    /* That a flag or a name stands somewhere says little of what it belongs to. */
    if (tally.flags)
        return odds + ODDS_FLAG;
    return tally.symbols ? odds + ODDS_SYMBOL : odds;
}

double risk_log_odds(const struct memory *memory, int64_t today)
{
    double odds = ODDS_AT_FIRST + odds_by_anchors(memory);
    int64_t seen = memory->stated == VERIFIED_MEASURED ? memory->stated_day : memory->since;
    bool is_code = memory->claim && claim_is_code(memory->claim);

    /* A number in a command is mostly an example. */
    if (!is_code && has_loose_number(memory))
        odds += ODDS_NUMBER;
    if (is_code || strchr(memory->text, '`'))
        odds += ODDS_NAME;
    if (memory->stated == VERIFIED_MEASURED)
        odds += ODDS_MEASURED;
    return odds + ODDS_FOR_DOUBLE_AGE * log2(1 + fmax(0, (double)(today - seen)));
}
