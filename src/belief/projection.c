#include "belief/projection.h"

#include "base/map.h"

#include <math.h>

static const double LONE_GROUP_DIVERSITY = 0.8, EVIDENCE_GAIN = 3;
static const double LEAST_CONFIDENCE = 0.02, MOST_CONFIDENCE = 0.98;
static const double ACCEPTED_FROM = 0.75, LIKELY_FROM = 0.6;

static enum verified verified_of(const struct entry *entry)
{
    enum verified verified = VERIFIED_CLAIMED;

    verified_parse(&verified, json_get_text(entry->json, "verified"));
    return verified;
}

static struct contribution contribution_of(struct arena *arena, const struct entry *entry)
{
    enum verified verified = verified_of(entry);
    const char *root = text_or(json_get_text(entry->json, "root"), "");

    return (struct contribution){
        .entry = entry->json,
        .verified = verified,
        .day = entry->day,
        .weight = json_get_number(entry->json, "weight", verified_weight(verified)),
        .credibility = json_get_number(entry->json, "credibility", 1),
        .group = entry->witnessed ? arena_printf(arena, "probe:%s", root) : GROUP_UNDECLARED,
        .against = !entry_supports(entry)};
}

static bool bears_on(const struct entry *entry, const char *words)
{
    return !entry->withdrawn && text_equal(entry->words, words) &&
           (entry_supports(entry) || text_equal(entry->type, ENTRY_DEFEATER));
}

void belief_add_ledger(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                       const char *words)
{
    struct map latest_in_channel = {0};

    ARRAY_EACH (entry, ledger)
        if (entry->channel && bears_on(entry, words))
            map_put(&latest_in_channel, arena, entry->channel, entry);
    ARRAY_EACH (entry, ledger)
        if (bears_on(entry, words) &&
            (!entry->channel || map_get(&latest_in_channel, entry->channel) == entry))
            ARRAY_PUSH(arena, belief, contribution_of(arena, entry));
}

void belief_add_stamp(struct belief *belief, struct arena *arena, const struct ledger *ledger,
                      const char *words, enum verified verified, int64_t day)
{
    ARRAY_EACH (entry, ledger)
        if (bears_on(entry, words) && entry_supports(entry) && entry->day == day &&
            verified_of(entry) == verified)
            return;
    ARRAY_PUSH(arena, belief,
               (struct contribution){NULL, verified, day, verified_weight(verified), 1,
                                     GROUP_UNDECLARED, false});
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

/* What one side's groups say, each through its strongest entry. */
struct side {
    double total;
    size_t groups, recent_groups;
    bool measured, more_than_inferred;
};

struct group_tally {
    double strongest;
    bool recent;
};

static struct side weigh(struct arena *arena, const struct belief *belief, bool against,
                         int64_t today)
{
    struct {
        ARRAY_OF(struct group_tally *);
    } tallies = {0};
    struct map by_name = {0};
    struct side side = {0};
    double doubt = 1;

    ARRAY_EACH (item, belief) {
        if (item->against != against)
            continue;

        int64_t age = belief->half_life && today > item->day ? today - item->day : 0;
        bool recent = !age || age < belief->half_life;
        struct group_tally *tally = map_get(&by_name, item->group);

        if (!tally) {
            map_put(&by_name, arena, item->group, tally = arena_alloc(arena, sizeof *tally));
            ARRAY_PUSH(arena, &tallies, tally);
        }
        tally->strongest =
            fmax(tally->strongest, item->weight * item->credibility *
                                       (age ? exp2(-(double)age / (double)belief->half_life) : 1));
        tally->recent |= recent;
        side.measured |= recent && item->verified == VERIFIED_MEASURED;
        side.more_than_inferred |= item->verified != VERIFIED_INFERRED;
    }
    ARRAY_EACH (tally, &tallies) {
        doubt *= 1 - (*tally)->strongest;
        side.recent_groups += (*tally)->recent;
    }
    side.total = 1 - doubt;
    side.groups = tallies.count;
    return side;
}

static const char *status_of(const struct belief *belief, const struct projection *projection)
{
    if (belief->superseded || belief->rejected)
        return belief->superseded ? "superseded" : "rejected";
    if (projection->opposition > 0 && projection->opposition >= projection->support / 2)
        return "contested";
    if (text_equal(projection->grade, "hypothesis"))
        return "hypothesis";
    if (projection->confidence >= ACCEPTED_FROM && projection->standing >= STANDING_CORROBORATED)
        return "accepted";
    return projection->confidence >= LIKELY_FROM && !text_equal(projection->grade, "unsupported")
               ? "likely"
               : "tentative";
}

struct projection belief_project(struct arena *arena, const struct belief *belief, int64_t today)
{
    struct side pro = weigh(arena, belief, false, today),
                contra = weigh(arena, belief, true, today);
    bool corroborated = pro.recent_groups >= 2 && pro.recent_groups > contra.recent_groups;
    struct projection result = {.support = pro.total,
                                .opposition = contra.total,
                                .diversity = pro.groups > 1 ? 1 : LONE_GROUP_DIVERSITY};
    double odds = log(belief->prior / (1 - belief->prior)) +
                  EVIDENCE_GAIN * (result.support * result.diversity - result.opposition);

    result.confidence = fmin(MOST_CONFIDENCE, fmax(LEAST_CONFIDENCE, 1 / (1 + exp(-odds))));
    result.standing = pro.measured              ? STANDING_MEASURED
                      : !pro.more_than_inferred ? STANDING_HYPOTHESIS
                      : corroborated            ? STANDING_CORROBORATED
                                                : STANDING_REPORTED;
    result.grade = !pro.groups               ? "unsupported"
                   : !pro.more_than_inferred ? "hypothesis"
                   : corroborated            ? "corroborated"
                                             : "reported";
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
