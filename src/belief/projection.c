#include "belief/projection.h"

#include "base/map.h"
#include "belief/assessment.h"

#include <math.h>

static const double LONE_GROUP_DIVERSITY = 0.8, EVIDENCE_GAIN = 3;
static const double LEAST_CONFIDENCE = 0.02, MOST_CONFIDENCE = 0.98;
static const double ACCEPTED_FROM = 0.75, LIKELY_FROM = 0.6, ROUNDING = 1e-9;

static struct contribution contribution_of(struct arena *arena, const struct entry *entry)
{
    enum verified verified = entry_verified(entry);
    const char *root = text_or(json_get_text(entry->json, "root"), "");

    return (struct contribution){
        .entry = entry->json,
        .verified = verified,
        .day = entry->day,
        .weight = json_get_number(entry->json, "weight", verified_weight(verified)),
        .credibility = json_get_number(entry->json, "credibility", 1),
        .group = entry->witnessed ? arena_printf(arena, GROUP_PROBE "%s", root) : GROUP_UNDECLARED,
        .against = !entry_supports(entry),
        .reliability = 1};
}

static bool bears_on(const struct entry *entry, const char *text_hash)
{
    return !entry->withdrawn && text_equal(entry->text_hash, text_hash) &&
           (entry_supports(entry) || text_equal(entry->type, ENTRY_DEFEATER));
}

void belief_add_ledger(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                       const char *text_hash)
{
    struct map latest_in_channel = {0};

    ARRAY_EACH (entry, ledger)
        if (entry->channel && bears_on(entry, text_hash))
            map_put(&latest_in_channel, arena, entry->channel, entry);
    ARRAY_EACH (entry, ledger)
        if (bears_on(entry, text_hash) &&
            (!entry->channel || map_get(&latest_in_channel, entry->channel) == entry))
            ARRAY_PUSH(arena, belief, contribution_of(arena, entry));
}

void belief_add_history(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                        const char *text_hash)
{
    ARRAY_EACH (entry, ledger)
        if (bears_on(entry, text_hash))
            ARRAY_PUSH(arena, belief, contribution_of(arena, entry));
}

/* Whether the stamp only repeats an entry that is withdrawn, and did not stand there before it. */
static bool was_taken_back(const struct ledger *ledger, const char *text_hash,
                           enum verified verified, int64_t day)
{
    bool taken_back = false;

    ARRAY_EACH (entry, ledger) {
        if (!entry->withdrawn || !entry_supports(entry) ||
            !text_equal(entry->text_hash, text_hash) || entry->day != day ||
            entry_verified(entry) < verified)
            continue;
        if (json_get_flag(entry->json, "adopted", false))
            return false;
        taken_back = true;
    }
    return taken_back;
}

void belief_add_stamp(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                      const char *text_hash, enum verified verified, int64_t day)
{
    ARRAY_EACH (entry, ledger)
        if (entry_stands_for(entry, text_hash) && entry->day == day &&
            entry_verified(entry) == verified)
            return;
    if (was_taken_back(ledger, text_hash, verified, day))
        return;
    /* Most claims have no other, and a note may hold very many. */
    if (!belief->capacity) {
        belief->capacity = 1;
        belief->items = arena_array(arena, 1, sizeof *belief->items);
    }
    ARRAY_PUSH(arena, belief,
               (struct contribution){.verified = verified,
                                     .day = day,
                                     .weight = verified_weight(verified),
                                     .credibility = 1,
                                     .group = GROUP_UNDECLARED,
                                     .reliability = 1});
}

/* A later measurement answers an objection, but only the check or the audit can answer its own. */
const struct contribution *belief_dispute(const struct belief *belief)
{
    const struct contribution *standing = NULL, *answerable = NULL;

    ARRAY_EACH (item, belief) {
        if (item->against && json_object_get(item->entry, "channel"))
            standing = item;
        else if (item->against)
            answerable = item;
        else if (answerable && item->verified == VERIFIED_MEASURED &&
                 (item->entry || item->day > answerable->day))
            answerable = NULL;
    }
    return standing ? standing : answerable;
}

bool contribution_is_derived(const struct contribution *contribution)
{
    return json_object_get(contribution->entry, "premises");
}

static const char *status_of(const struct belief *belief, const struct projection *projection)
{
    if (belief->superseded || belief->rejected)
        return belief->superseded ? "superseded" : "rejected";
    if (text_equal(projection->grade, "contested") ||
        (projection->opposition > 0 &&
         projection->opposition + ROUNDING >= projection->support / 2))
        return "contested";
    if (text_equal(projection->grade, "hypothesis"))
        return "hypothesis";
    if (projection->confidence >= ACCEPTED_FROM && projection->standing >= STANDING_CORROBORATED)
        return "accepted";
    if (projection->confidence >= LIKELY_FROM && !text_equal(projection->grade, "unsupported"))
        return "likely";
    return "tentative";
}

static const char *grade_of(const struct assessment *assessment)
{
    if (assessment->defeated || assessment->support <= 0)
        return "unsupported";
    if (assessment->equalled)
        return "contested";
    if (assessment->standing == STANDING_HYPOTHESIS)
        return "hypothesis";
    return assessment->corroborated ? "corroborated" : "reported";
}

struct projection belief_project(struct arena *arena, const struct belief *belief, int64_t today)
{
    struct assessment assessment = belief_assess(arena, belief, today);
    struct projection result = {.support = assessment.support,
                                .opposition = assessment.opposition,
                                .diversity = assessment.groups > 1 ? 1 : LONE_GROUP_DIVERSITY,
                                .standing = assessment.standing,
                                .corroborated = assessment.corroborated,
                                .grade = grade_of(&assessment),
                                .weighings = assessment.weighings};
    double odds = log(belief->prior / (1 - belief->prior)) +
                  EVIDENCE_GAIN * (result.support * result.diversity - result.opposition);

    result.confidence = fmin(MOST_CONFIDENCE, fmax(LEAST_CONFIDENCE, 1 / (1 + exp(-odds))));
    result.status = status_of(belief, &result);
    return result;
}

json_t *projection_json(struct arena *arena, const struct projection *projection)
{
    return json_own(arena,
                    json_pack("{sssssosososo}", "status", projection->status, "grade",
                              projection->grade, "confidence", json_rounded(projection->confidence),
                              "support", json_rounded(projection->support), "opposition",
                              json_rounded(projection->opposition), "diversity",
                              json_rounded(projection->diversity)));
}

const char *standing_name(enum standing standing)
{
    static const char *const names[] = {"hypothesis", "reported", "corroborated", "measured"};

    return names[standing];
}

const char *status_stage(const char *status)
{
    static const char *const stages[][2] = {{"superseded", "revised"},
                                            {"rejected", "abandoned"},
                                            {"contested", "questioning"},
                                            {"accepted", "held"},
                                            {"likely", "held"}};

    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (text_equal(status, stages[i][0]))
            return stages[i][1];
    return "forming";
}
