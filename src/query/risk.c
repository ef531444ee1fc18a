#include "query/risk.h"

#include "anchor/saved.h"
#include "memory/loaded_note.h"
#include "query/due.h"

#include <math.h>
#include <string.h>

enum { NEIGHBOURS = 3 };

/* What each sign adds to the logarithm of the odds. */
static const double ODDS_AT_FIRST = -4;
static const double ODDS_SUSPECT = 3, ODDS_CHANGED = 2, ODDS_UNBOUND = 1.5;
static const double ODDS_UNSETTLED_VALUE = 1, ODDS_NUMBER = 0.5, ODDS_NAME = 0.7;
static const double ODDS_ALL_HOLD = -0.7, ODDS_MEASURED = -1;
static const double ODDS_DEAD_NEIGHBOUR = 0.8, ODDS_FOR_DOUBLE_AGE = 0.15;

/* How many of a claim's anchors are in each condition. */
struct anchor_signs {
    size_t all, suspect, changed, unbound, unsettled_values, holding;
};

static bool is_value(enum anchor_kind kind)
{
    return kind == ANCHOR_VALUE || kind == ANCHOR_COUNT || kind == ANCHOR_LIST ||
           kind == ANCHOR_VERSION;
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
        tally.holding += anchor->state == ANCHOR_HOLDS;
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

/* What has outdated one line of a section has often outdated the next. */
static bool has_dead_neighbour(const struct memory *memory)
{
    const struct loaded_note *note = memory->loaded_note;
    size_t place = (size_t)(memory->claim - note->note.claims.items);

    for (size_t i = place > NEIGHBOURS ? place - NEIGHBOURS : 0;
         i < note->claims.count && i <= place + NEIGHBOURS; i++) {
        const struct memory *other = &note->claims.items[i];

        if (i != place && other->dispute &&
            text_equal(other->claim->headings, memory->claim->headings))
            return true;
    }
    return false;
}

static double odds_by_anchors(const struct memory *memory)
{
    struct anchor_signs tally = tally_anchors(memory);

    if (tally.suspect)
        return ODDS_SUSPECT;
    if (tally.changed)
        return ODDS_CHANGED;
    if (tally.unbound)
        return ODDS_UNBOUND;
    if (tally.unsettled_values)
        return ODDS_UNSETTLED_VALUE;
    return tally.all && tally.holding == tally.all ? ODDS_ALL_HOLD : 0;
}

double risk_log_odds(const struct memory *memory, int64_t today)
{
    double odds = ODDS_AT_FIRST + odds_by_anchors(memory);
    int64_t seen = memory->stated == VERIFIED_MEASURED ? memory->stated_day : memory->since;

    if (strpbrk(memory->text, "0123456789"))
        odds += ODDS_NUMBER;
    if (strchr(memory->text, '`') || (memory->claim && claim_is_code(memory->claim)))
        odds += ODDS_NAME;
    if (memory->stated == VERIFIED_MEASURED)
        odds += ODDS_MEASURED;
    if (memory->claim && has_dead_neighbour(memory))
        odds += ODDS_DEAD_NEIGHBOUR;
    return odds + ODDS_FOR_DOUBLE_AGE * log2(1 + fmax(0, (double)(today - seen)));
}
