/* What a memory is worth today, from its stamp, its ledger and the clock. */
#include "memory/memory.h"

#include "base/clock.h"
#include "base/path.h"
#include "memory/anchoring.h"
#include "memory/cited_local.h"
#include "memory/graph.h"
#include "memory/rewind.h"
#include "memory/role.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static void classify(struct memory *memory, const struct belief_model *model)
{
    const struct rule *rule = memory->rule;
    const char *kind = json_get_text(memory->stamp, STAMP_KIND),
               *class_name = json_get_text(memory->stamp, STAMP_CLASS);
    json_t *scope = json_object_get(memory->stamp, STAMP_SCOPE);

    /* `class: Biology` is some other tool's. */
    memory->kind = model_has_kind(model, kind) ? kind : text_or(rule->kind, "fact");
    memory->class_name = model_has_class(model, class_name)
                             ? class_name
                             : text_or(rule->class_name, model_default_class(memory->kind));
    memory->scope = scope ? scope : rule->scope;
    memory->dead = memory_superseded_by(memory) || json_object_get(memory->stamp, STAMP_RETRACTED);
}

static void read_verification(struct memory *memory, int64_t today)
{
    memory->verified = json_get_text(memory->stamp, STAMP_VERIFIED);
    memory->evidence = json_get_text(memory->stamp, STAMP_EVIDENCE);
    memory->verified_day = clock_parse_day(json_get_text(memory->stamp, STAMP_VERIFIED_DATE));

    bool dated = memory->verified_day != NO_DAY, ahead = memory->verified_day > today + 1;
    bool applies = memory->verified && !memory->text_changed && !ahead;

    memory->stated = VERIFIED_CLAIMED;
    memory->stated_day = applies && dated ? memory->verified_day : memory->since;
    if (applies)
        verified_parse(&memory->stated, memory->verified);
    if (memory->stated == VERIFIED_MEASURED && !(dated && memory->evidence && *memory->evidence))
        memory->stated = VERIFIED_CLAIMED;
}

/* The words under which a note's ledger speaks of the claims that it covers. */
static const char *stamped_hash(const struct memory *stamped_by)
{
    return text_or(json_get_text(stamped_by->stamp, STAMP_TEXT_HASH), stamped_by->text_hash);
}

static bool has_support(const struct ledger *ledger, const char *text_hash)
{
    ARRAY_EACH (entry, ledger)
        if (entry_stands_for(entry, text_hash))
            return true;
    return false;
}

/* A note's check speaks only for the claims that it bears on. */
static bool speaks_for(const json_t *entry, const struct memory *memory)
{
    const json_t *hashes = json_object_get(entry, "bears_on");

    if (!hashes || !memory->claim)
        return true;
    for (size_t i = 0; i < json_array_size(hashes); i++) {
        if (text_equal(json_string_value(json_array_get(hashes, i)), memory->text_hash))
            return true;
    }
    return false;
}

/* The entry behind a stamp of that day. Those up to the order `demoted` do not count. */
static const struct entry *find_measurement(const struct ledger *ledger, const char *text_hash,
                                            int64_t day, int64_t demoted)
{
    const struct entry *found = NULL;

    ARRAY_EACH (entry, ledger) {
        if (!entry_stands_for(entry, text_hash) || entry_verified(entry) != VERIFIED_MEASURED ||
            entry->day != day || entry->order <= demoted)
            continue;
        if (entry->witnessed || !found || !found->witnessed)
            found = entry;
    }
    return found;
}

static void count_as_claimed(struct contribution *item)
{
    item->verified = VERIFIED_CLAIMED;
    item->weight = fmin(item->weight, verified_weight(VERIFIED_CLAIMED));
}

/* Lowers what failed the test of fit, and the stamp with it unless that is a later measurement. */
static void apply_demotion(struct memory *memory, const struct entry *demotion)
{
    bool stamp_stands =
        memory->measurement != NULL ||
        memory->stated_day > clock_parse_day(json_get_text(demotion->json, "stamped")) ||
        !text_equal(memory->evidence, json_get_text(demotion->json, "pointer"));

    ARRAY_EACH (item, &memory->belief) {
        int64_t order = json_integer_value(json_object_get(item->entry, "order"));
        bool is_demoted = item->entry ? order < demotion->order : !stamp_stands;

        if (is_demoted && !item->against && item->verified == VERIFIED_MEASURED) {
            count_as_claimed(item);
            item->group = GROUP_UNDECLARED;
        }
    }
    if (!stamp_stands && memory->stated == VERIFIED_MEASURED)
        memory->stated = VERIFIED_CLAIMED;
}

/* Leaves out what a note's check said of other claims. If the note's stamp came from that, the
 * claim stands as it did before. */
static void leave_out_others(struct memory *memory, struct arena *arena)
{
    struct belief *belief = &memory->belief;
    const struct contribution *best = NULL;
    size_t kept = 0;

    ARRAY_EACH (item, belief) {
        if (speaks_for(item->entry, memory))
            belief->items[kept++] = *item;
    }
    belief->count = kept;
    if (!memory->measurement || speaks_for(memory->measurement->json, memory))
        return;
    ARRAY_EACH (item, belief) {
        if (!item->against && (!best || item->verified >= best->verified))
            best = item;
    }
    memory->measurement = NULL;
    memory->stated = best ? best->verified : VERIFIED_CLAIMED;
    memory->stated_day = memory->verified_day = best ? best->day : memory->since;
    memory->verified = best ? verified_name(best->verified) : NULL;
    memory->evidence = best ? json_get_text(best->entry, "evidence") : NULL;
    if (!best)
        belief_add_stamp(belief, arena, &(struct ledger){0}, NULL, memory->stated, memory->since);
}

/* A pass that was only noted on this machine moves the date of the measurement that it confirms. */
static void apply_local_pass(struct memory *memory, struct arena *arena, const struct vault *vault)
{
    const struct memory *owner = memory->stamped_by ? memory->stamped_by : memory;

    if (!memory->measurement || !owner->check)
        return;

    const json_t *pass = cited_local_load(arena, vault, owner);
    int64_t day = clock_parse_day(json_get_text(pass, "date"));

    if (!text_equal(json_get_text(pass, "renews"), memory->measurement->id) ||
        day < memory->stated_day)
        return;
    memory->stated_day = memory->verified_day = day < vault->today ? day : vault->today;
    memory->evidence = text_or(json_get_text(pass, "evidence"), memory->evidence);
    ARRAY_EACH (item, &memory->belief) {
        if (item->entry == memory->measurement->json)
            item->day = memory->stated_day;
    }
}

/* Whether a person has written a stamp that says less than "measured". */
static bool is_weakened_by_hand(const struct memory *memory)
{
    if (!memory->verified || memory->text_changed || memory->stated == VERIFIED_MEASURED)
        return false;
    ARRAY_EACH (item, &memory->belief)
        if (item->entry && !item->against && !json_get_flag(item->entry, "adopted", false) &&
            item->verified == memory->stated && item->day == memory->verified_day)
            return false;
    return true;
}

/* A measurement is only a claim if it is dated ahead, or its author's stamp has taken it back. */
static void doubt_measurements(struct memory *memory, int64_t today)
{
    bool weakened = is_weakened_by_hand(memory);

    ARRAY_EACH (item, &memory->belief) {
        bool taken_back = weakened && !item->against && item->day <= memory->verified_day &&
                          !json_get_flag(item->entry, "witnessed", false);

        if (item->verified == VERIFIED_MEASURED && (taken_back || item->day > today + 1))
            count_as_claimed(item);
    }
}

static void gather_belief(struct memory *memory, struct arena *arena,
                          const struct belief_model *model)
{
    const struct memory *stamped_by = memory->text_changed ? NULL : memory->stamped_by;
    const struct ledger *ledger = stamped_by ? &stamped_by->ledger : &memory->ledger;
    const char *text_hash = stamped_by ? stamped_hash(stamped_by) : memory->text_hash;
    const struct entry *demotion = ledger_latest(ledger, ENTRY_DEMOTION, text_hash);
    struct belief *belief = &memory->belief;

    /* Only a fact can stop being true, so nothing else ages. */
    *belief = (struct belief){
        .prior = model_prior(model, memory->kind),
        .half_life = memory->role == ROLE_FACT ? model_half_life(model, memory->class_name) : 0,
        .superseded = memory_superseded_by(memory) != NULL,
        .rejected = memory->dead};
    if (stamped_by)
        belief_add_ledger(belief, arena, ledger, text_hash);
    belief_add_ledger(belief, arena, &memory->ledger, memory->text_hash);
    if (memory->stated_day == memory->verified_day || !has_support(ledger, text_hash))
        belief_add_stamp(belief, arena, ledger, text_hash, memory->stated, memory->stated_day);
    memory->measurement = NULL;
    if (memory->stated == VERIFIED_MEASURED)
        memory->measurement = find_measurement(ledger, text_hash, memory->stated_day,
                                               demotion ? demotion->order : INT64_MIN);
    if (demotion)
        apply_demotion(memory, demotion);
    if (stamped_by)
        leave_out_others(memory, arena);
    memory->witnessed = memory->measurement && memory->measurement->witnessed;
}

static void read_ledger(struct memory *memory)
{
    const struct entry *stored = ledger_latest_with(&memory->ledger, "check", memory->text_hash);
    const struct entry *triage = ledger_latest(&memory->ledger, ENTRY_TRIAGE, memory->text_hash);
    const struct contribution *dispute = memory->dead ? NULL : belief_dispute(&memory->belief);

    /* A check outlives a rewording, but says nothing until it has been seen to fit the new words.
     */
    if (!stored)
        stored = ledger_latest_with(&memory->ledger, "check", NULL);
    memory->check = json_object_get(memory->own_stamp, STAMP_CHECK);

    if (!memory->check && stored && json_is_object(json_object_get(stored->json, "check")))
        memory->check = json_object_get(stored->json, "check");
    memory->not_a_claim = triage ? json_get_flag(triage->json, "not_a_claim", true)
                                 : memory->loaded_note && memory->loaded_note->is_set_aside;
    memory->dispute = dispute ? dispute->entry : NULL;
}

/* Saying a thing again does not put off looking at it, so the clock runs from the first saying. */
static int64_t unmeasured_since(const struct memory *memory)
{
    int64_t first = memory->stated_day;

    ARRAY_EACH (item, &memory->belief)
        if (memory->stated != VERIFIED_MEASURED && item->day < first)
            first = item->day;
    return first;
}

/* The day on which its measurement is a half-life old, or NO_DAY. */
static int64_t end_of_half_life(const struct memory *memory)
{
    if (memory->stated != VERIFIED_MEASURED || !memory->belief.half_life)
        return NO_DAY;
    return memory->stated_day + memory->belief.half_life;
}

int64_t memory_stale_day(const struct memory *memory)
{
    return memory->is_state ? NO_DAY : end_of_half_life(memory);
}

bool memory_is_stale(const struct memory *memory, int64_t today)
{
    int64_t stale_day = memory_stale_day(memory);

    return stale_day != NO_DAY && today >= stale_day;
}

int64_t memory_due_day(const struct memory *memory)
{
    if (memory->dead || memory->not_a_claim || memory->is_state || memory->role != ROLE_FACT)
        return NO_DAY;

    int64_t stale_day = memory_stale_day(memory);

    if (!memory_is_load_bearing(memory))
        return stale_day;

    int64_t recheck_day = unmeasured_since(memory) + LOAD_BEARING_DAYS;

    return stale_day != NO_DAY && stale_day < recheck_day ? stale_day : recheck_day;
}

/* A measurement is only a claim once it is old, or its check or the audit has found it false. */
static enum verified worth_on(const struct memory *memory, int64_t day)
{
    int64_t end = end_of_half_life(memory);
    bool is_old = end != NO_DAY && day >= end;

    if (memory->stated == VERIFIED_MEASURED &&
        (is_old || json_object_get(memory->dispute, "channel")))
        return VERIFIED_CLAIMED;
    return memory->stated;
}

static bool applies_on(const struct memory *memory, int64_t day)
{
    int64_t until = clock_parse_day(json_get_text(memory->stamp, STAMP_VALID_UNTIL));

    return clock_parse_day(json_get_text(memory->stamp, STAMP_VALID_FROM)) <= day &&
           (until == NO_DAY || day <= until);
}

struct strings keys_chain(struct arena *arena, const json_t *keys)
{
    struct strings chain = json_strings(arena, json_object_get(keys, STAMP_CHAIN));

    if (!chain.count)
        ARRAY_PUSH(arena, &chain, text_or(json_get_text(keys, STAMP_HOLDER), HOLDER_SELF));
    ARRAY_EACH (name, &chain)
        *name = text_lower(arena, *name);
    return chain;
}

const char *keys_mind(struct arena *arena, const json_t *keys)
{
    const char *kind = state_kind(json_get_text(keys, STAMP_KIND));
    bool is_wish = text_equal(kind, "desire") || text_equal(kind, "intention");

    if (!is_wish && !json_object_get(keys, STAMP_HOLDER) && !json_object_get(keys, STAMP_CHAIN))
        return NULL;

    struct strings chain = keys_chain(arena, keys);
    const char *names = strings_join(arena, &chain, "\n");

    return is_wish || !text_equal(names, HOLDER_SELF) ? arena_printf(arena, "%s\n%s", names, kind)
                                                      : NULL;
}

bool keys_make_state(struct arena *arena, const json_t *keys)
{
    return keys_mind(arena, keys) || is_ground(json_get_text(keys, STAMP_GROUND));
}

static void read_state(struct memory *memory, struct arena *arena, const struct vault *vault)
{
    memory->is_state = keys_make_state(arena, memory->stamp);
    if (!memory->is_state)
        return;

    struct state state = {&memory->belief, memory->kind, json_get_text(memory->stamp, STAMP_GROUND),
                          keys_chain(arena, memory->stamp).count - 1,
                          json_get_number(memory->stamp, STAMP_ENTRENCHMENT, 1)};

    memory->attribution = attribute(&vault->settings.minds, state, vault->now);
    attribution_apply(&memory->projection, &memory->attribution);
}

void memory_assess(struct memory *memory, struct arena *arena, struct vault *vault)
{
    assert(memory->rule && memory->stamp && memory->text_hash);
    memory->role = memory_role(memory);
    classify(memory, &vault->settings.model);
    read_verification(memory, vault->today);
    gather_belief(memory, arena, &vault->settings.model);
    doubt_measurements(memory, vault->today);
    read_ledger(memory);
    apply_local_pass(memory, arena, vault);
    anchoring_assess(memory, arena, vault);
    memory->counts_as = worth_on(memory, vault->today);
    memory->applies = applies_on(memory, vault->today);
    graph_project(memory, arena, vault);
    read_state(memory, arena, vault);
}

static void inherit(json_t *stamp, const json_t *from, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (json_object_get(from, keys[i]))
            json_object_set(stamp, keys[i], json_object_get(from, keys[i]));
}

void memory_reassess(struct memory *memory, struct arena *arena, struct vault *vault)
{
    static const char *const death[] = {STAMP_SUPERSEDED_BY, STAMP_RETRACTED, STAMP_REASON};
    static const char *const verification[] = {STAMP_VERIFIED, STAMP_VERIFIED_DATE, STAMP_EVIDENCE};
    const char *stamped_words = json_get_text(memory->own_stamp, STAMP_TEXT_HASH);

    assert(memory->loaded_note);
    if (json_object_get(memory->own_stamp, STAMP_VERIFIED))
        memory->stamped_by = NULL;
    if (!memory->stamped_by)
        memory->text_changed = stamped_words && !text_equal(stamped_words, memory->text_hash);
    memory->stamp = json_new_object(arena);
    stamp_take_shared(memory->stamp, memory->loaded_note->note.stamp.keys);
    inherit(memory->stamp, memory->loaded_note->note.stamp.keys, death, COUNT_OF(death));
    if (memory->stamped_by)
        inherit(memory->stamp, memory->stamped_by->stamp, verification, COUNT_OF(verification));
    json_object_update(memory->stamp, memory->own_stamp);
    if (vault->until != INT64_MAX)
        rewind_memory(memory, arena, vault->today);

    memory_assess(memory, arena, vault);
}

int64_t memory_happened_on(struct arena *arena, const struct memory *memory)
{
    const char *name = path_name(memory->path);
    int64_t day = clock_parse_day(json_get_text(memory->stamp, STAMP_VALID_FROM));

    if (day != NO_DAY || !is_digit(*name))
        return day;
    return clock_parse_day(arena_strndup(arena, name, strnlen(name, strlen("2026-08-01"))));
}
