#include "memory/anchoring.h"

#include "anchor/audit.h"
#include "anchor/finding.h"
#include "base/clock.h"
#include "memory/loaded_note.h"
#include "vault/roots.h"

bool anchoring_applies(const struct memory *memory)
{
    if (!memory->anchored || memory->dead || memory->not_a_claim || memory->role != ROLE_FACT)
        return false;
    return text_equal(memory_holder(memory), HOLDER_SELF) &&
           roots_on_host(&(struct roots){.host = memory->anchored->host},
                         json_get_text(memory->scope, "host"));
}

bool anchoring_matters(const struct memory *memory)
{
    if (!memory->anchored)
        return false;
    ARRAY_EACH (anchor, &memory->anchored->anchors)
        if (anchor->level >= LEVEL_SUSPECT)
            return true;
    return memory_is_load_bearing(memory) || memory->verified || memory->anchored->is_measured;
}

bool anchoring_is_objection(const struct entry *entry, const struct memory *memory)
{
    return text_equal(entry->channel, CHANNEL_AUDIT) && !entry_supports(entry) &&
           text_equal(entry->text_hash, memory->text_hash);
}

const char *anchoring_evidence(struct arena *arena, const struct anchor *dead)
{
    if (dead->commit)
        return arena_printf(arena, "commit %.12s", dead->commit);
    return text_or(dead->evidence, text_or(dead->file, "the work tree"));
}

const char *anchoring_objection(struct arena *arena, const struct anchor *dead)
{
    struct anchor timeless = *dead;

    timeless.commit = NULL;
    if (text_equal(dead->why, "was removed"))
        timeless.why = "is gone";
    return anchor_describe(arena, &timeless);
}

bool anchoring_was_raised(struct arena *arena, const struct memory *memory,
                          const struct anchor *dead)
{
    ARRAY_EACH (entry, &memory->ledger) {
        if (!anchoring_is_objection(entry, memory))
            continue;
        if (dead->commit &&
            text_equal(json_get_text(entry->json, "evidence"), anchoring_evidence(arena, dead)))
            return true;
        if (text_equal(json_get_text(entry->json, "reason"), anchoring_objection(arena, dead)))
            return true;
    }
    return false;
}

/* Someone looked after the anchor broke, and found the claim true all the same. */
static bool is_overruled(const struct memory *memory)
{
    ARRAY_EACH (entry, &memory->ledger)
        if (entry->at > memory->anchored->false_since &&
            entry_measures_words(entry, memory->text_hash))
            return true;
    return false;
}

/* Adds to the belief what an entry of that type would, and returns the entry to fill in. */
static json_t *contribute(struct memory *memory, struct arena *arena, const char *type, int64_t day)
{
    const char *root = text_or(memory->anchored->root, ROOT_REPO);
    json_t *entry = json_own(
        arena, json_pack("{sssssb}", "type", type, "verified", "measured", "witnessed", true));

    json_set_text(entry, "root", root);
    json_set_text(entry, "date", clock_format_day(arena, day));
    ARRAY_PUSH(arena, &memory->belief,
               (struct contribution){.entry = entry,
                                     .verified = VERIFIED_MEASURED,
                                     .day = day,
                                     .weight = verified_weight(VERIFIED_MEASURED),
                                     .credibility = 1,
                                     .group = arena_printf(arena, GROUP_PROBE "%s", root),
                                     .against = text_equal(type, ENTRY_DEFEATER),
                                     .reliability = 1});
    return entry;
}

static void dispute(struct memory *memory, struct arena *arena, int64_t today)
{
    const struct saved_claim *saved = memory->anchored;
    int64_t day = clock_day(saved->false_since) < today ? clock_day(saved->false_since) : today;
    json_t *entry = contribute(memory, arena, ENTRY_DEFEATER, day);

    json_set_text(entry, "channel", CHANNEL_AUDIT);
    json_set_text(entry, "evidence", anchoring_evidence(arena, saved->dead));
    json_set_text(entry, "reason", anchoring_objection(arena, saved->dead));
    json_set_present(entry, "correction", saved->correction);
    memory->dispute = entry;
}

static void measure(struct memory *memory, struct arena *arena, int64_t day)
{
    json_t *entry = contribute(memory, arena, ENTRY_CONFIRMATION, day);
    struct strings places = {0};

    ARRAY_EACH (anchor, &memory->anchored->anchors) {
        const char *place = text_or(anchor->evidence, anchor->file);

        if (place && !strings_contain(&places, place))
            ARRAY_PUSH(arena, &places, place);
    }
    memory->evidence = strings_join(arena, &places, ", ");
    memory->verified = verified_name(VERIFIED_MEASURED);
    memory->stated = VERIFIED_MEASURED;
    memory->verified_day = memory->stated_day = day;
    memory->measurement = NULL;
    memory->witnessed = true;
    json_set_text(entry, "channel", CHANNEL_ANCHORS);
    json_set_text(entry, "evidence", memory->evidence);
    json_set_text(entry, "reason", "its anchors hold, and cover all that it says");
}

void anchoring_assess(struct memory *memory, struct arena *arena, struct vault *vault)
{
    memory->anchored = NULL;
    if (!memory->claim || memory->dead || vault->is_changing || vault->until != INT64_MAX)
        return;

    static const struct note unread;
    const struct note *note = memory->loaded_note ? &memory->loaded_note->note : &unread;

    memory->anchored = saved_claim_of(vault, memory->path, note, memory->claim);
    if (!anchoring_applies(memory) || memory->dispute)
        return;

    const struct saved_claim *saved = memory->anchored;
    int64_t day = clock_day(saved->bound_at);
    bool has_newer =
        memory->stated == VERIFIED_MEASURED && memory->witnessed && memory->stated_day >= day;

    if (saved->dead && !anchoring_was_raised(arena, memory, saved->dead) && !is_overruled(memory))
        dispute(memory, arena, vault->today);
    else if (saved->is_measured && day <= vault->today && !has_newer)
        measure(memory, arena, day);
}

static bool is_worth_binding(const struct memory *memory)
{
    return memory->loaded_note && memory->claim && !memory->dead &&
           (memory->id || memory_is_load_bearing(memory));
}

static struct error *bind_outdated_notes(struct arena *arena, struct vault *vault,
                                         const struct memories *memories)
{
    struct strings paths = {0};
    struct roots roots;
    struct error *err = roots_load(&roots, arena, vault, NULL);

    if (err)
        return err;
    ARRAY_EACH (each, memories) {
        const struct memory *memory = *each;

        if (roots_find(&roots, memory->rule->root) && !saved_note_is_current(vault, memory->path))
            ARRAY_PUSH(arena, &paths, memory->path);
    }
    strings_sort_unique(&paths);
    return paths.count ? audit_notes(arena, vault, &roots, &paths) : NULL;
}

void anchoring_refresh(struct arena *arena, struct vault *vault, const struct memories *memories)
{
    struct memories wanted = {0};

    ARRAY_EACH (memory, memories)
        if (is_worth_binding(*memory))
            ARRAY_PUSH(arena, &wanted, *memory);
    if (!wanted.count || vault->until != INT64_MAX)
        return;

    struct error *err = bind_outdated_notes(arena, vault, &wanted);

    if (err)
        vault_warn(vault, "anchors were not bound: %s", error_take(arena, err));
    ARRAY_EACH (memory, &wanted)
        memory_reassess((struct memory *)*memory, arena, vault);
}

void anchoring_refresh_one(struct arena *arena, struct vault *vault, const struct memory *memory)
{
    anchoring_refresh(arena, vault, &(struct memories){&memory, 1, 1});
}

json_t *anchoring_json(struct arena *arena, const struct memory *memory)
{
    json_t *anchors = json_new_array(arena);

    if (memory->anchored)
        ARRAY_EACH (anchor, &memory->anchored->anchors)
            json_array_append(anchors, anchor_json(arena, anchor));
    return anchors;
}

const char *anchoring_summary(struct arena *arena, const struct memory *memory)
{
    size_t held = 0, changed = 0, broken = 0;
    struct strings parts = {0};

    if (!memory->anchored)
        return NULL;
    ARRAY_EACH (anchor, &memory->anchored->anchors) {
        held += anchor->state == ANCHOR_HOLDS;
        changed += anchor->state == ANCHOR_CHANGED;
        broken += anchor->state == ANCHOR_BROKEN;
    }
    if (held)
        ARRAY_PUSH(arena, &parts,
                   arena_printf(arena, "%s hold%s", text_count(arena, held, "name"),
                                held == 1 ? "s" : ""));
    if (changed)
        ARRAY_PUSH(arena, &parts,
                   arena_printf(arena, "%s changed", text_count(arena, changed, "name")));
    if (broken)
        ARRAY_PUSH(arena, &parts,
                   arena_printf(arena, "%s broken", text_count(arena, broken, "name")));
    return parts.count ? strings_join(arena, &parts, ", ") : NULL;
}

const char *anchoring_line(struct arena *arena, const struct memory *memory,
                           const struct anchor *anchor)
{
    const char *state =
        anchor_violates(anchor, memory->role) ? "violated" : anchor_state_name(anchor->state);

    if (anchor->level != LEVEL_FINE)
        return arena_printf(arena, "%s: %s", state, anchor_describe(arena, anchor));
    if (!anchor->evidence || text_equal(anchor->evidence, anchor->text))
        return arena_printf(arena, "%s: %s", state, text_or(anchor->phrase, anchor->text));
    return arena_printf(arena, "%s: %s (%s)", state, text_or(anchor->phrase, anchor->text),
                        anchor->evidence);
}
