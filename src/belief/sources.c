#include "belief/sources.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { BENEFIT_OF_DOUBT = 2 };
static const double LEAST_RELIABILITY = 0.5;

const struct source *sources_find(const struct sources *sources, const char *name)
{
    ARRAY_EACH (source, sources)
        if (text_equal_nocase(source->name, name))
            return source;
    return NULL;
}

static int by_name(const void *a, const void *b)
{
    return strcasecmp(((const struct source *)a)->name, ((const struct source *)b)->name);
}

/* The end of its chain of origins; where two clones made a circle, the circle's first name. */
static const char *first_origin(const struct sources *sources, const struct source *source)
{
    const char *least = NULL;

    for (size_t steps = 0; steps < 2 * sources->count; steps++) {
        const struct source *next = sources_find(sources, source->origin);

        if (!next)
            return text_or(source->origin, source->name);
        source = next;
        if (steps >= sources->count && (!least || strcmp(source->name, least) < 0))
            least = source->name;
    }
    return least;
}

void sources_read(struct sources *out, struct arena *arena, const struct ledger *ledger)
{
    *out = (struct sources){0};
    for (size_t i = ledger->count; i--;) {
        const struct entry *entry = &ledger->items[i];
        const char *name = json_get_text(entry->json, "name");

        if (text_equal(entry->type, ENTRY_SOURCE) && !entry->withdrawn && name &&
            !sources_find(out, name))
            ARRAY_PUSH(arena, out,
                       (struct source){name, json_get_text(entry->json, "origin"),
                                       json_get_text(entry->json, "authority"), NULL, entry->id});
    }
    ARRAY_SORT(out, by_name);
    ARRAY_EACH (source, out) {
        source->group = text_lower(arena, first_origin(out, source));
        map_put(&out->groups, arena, text_lower(arena, source->name), source->group);
        map_put(&out->groups, arena, source->group, source->group);
    }
}

/* GROUP_UNDECLARED for any name that nobody declared, and for NULL. */
static const char *sources_group(struct arena *arena, const struct sources *sources,
                                 const char *name)
{
    if (!name || !sources->count)
        return GROUP_UNDECLARED;
    return text_or(map_get(&sources->groups, text_lower(arena, name)), GROUP_UNDECLARED);
}

/* Who gave a piece of evidence, whether it was for or against, and whether it was firm. */
static json_t *voice_of(struct arena *arena, const struct contribution *item)
{
    bool probe = !text_equal(item->group, GROUP_UNDECLARED);

    return json_own(arena,
                    json_pack("{sosbsb}", probe ? "group" : "source",
                              json_text(probe ? item->group : json_get_text(item->entry, "source")),
                              "against", item->against, "firm",
                              item->against ? item->verified == VERIFIED_MEASURED
                                            : item->verified != VERIFIED_INFERRED));
}

static json_t *voices_on(struct arena *arena, const struct ledger *ledger, const char *text_hash)
{
    json_t *voices = json_new_array(arena);
    struct map seen = {0}, speakers = {0};
    struct belief belief = {0};

    belief_add_history(&belief, arena, ledger, text_hash);
    ARRAY_EACH (item, &belief) {
        json_t *voice = voice_of(arena, item);
        const char *key = json_canonical(arena, voice);

        if (contribution_is_derived(item) || item->weight * item->credibility <= 0 ||
            map_get(&seen, key))
            continue;
        map_put(&seen, arena, key, voice);
        map_put(&speakers, arena,
                text_or(json_get_text(voice, "group"), text_or(json_get_text(voice, "source"), "")),
                voice);
        json_array_append(voices, voice);
    }
    return speakers.count > 1 ? voices : NULL;
}

json_t *ledger_outcomes(struct arena *arena, const struct ledger *ledger)
{
    struct map seen = {0};
    json_t *outcomes = NULL;

    ARRAY_EACH (entry, ledger) {
        if (!entry->text_hash || ledger->count < 2 || map_get(&seen, entry->text_hash))
            continue;
        map_put(&seen, arena, entry->text_hash, entry);

        json_t *voices = voices_on(arena, ledger, entry->text_hash);

        if (voices)
            json_array_append(outcomes ? outcomes : (outcomes = json_new_array(arena)), voices);
    }
    return outcomes;
}

static const char *group_of_voice(struct arena *arena, const struct sources *sources,
                                  const json_t *voice)
{
    return text_or(json_get_text(voice, "group"),
                   sources_group(arena, sources, json_get_text(voice, "source")));
}

static void add_outcome(struct sources *sources, struct arena *arena, const json_t *voices,
                        const char *group, size_t times)
{
    struct track_record *record = map_ensure(&sources->records, arena, group, sizeof *record);
    bool won = false, refuted = false;
    const json_t *voice;
    size_t i;

    json_array_foreach (voices, i, voice)
        if (json_get_flag(voice, "firm", false) &&
            !text_equal(group_of_voice(arena, sources, voice), group))
            *(json_get_flag(voice, "against", false) ? &refuted : &won) = true;
    record->won += won ? times : 0;
    record->lost += refuted && !won ? times : 0;
}

void sources_add_outcomes(struct sources *sources, struct arena *arena, const json_t *outcomes,
                          size_t times)
{
    const json_t *voices, *voice;
    size_t i, k;

    json_array_foreach (outcomes, i, voices) {
        struct strings groups = {0};

        json_array_foreach (voices, k, voice)
            if (!json_get_flag(voice, "against", false))
                ARRAY_PUSH(arena, &groups, group_of_voice(arena, sources, voice));
        strings_sort_unique(&groups);
        ARRAY_EACH (group, &groups)
            add_outcome(sources, arena, voices, *group, times);
    }
}

struct track_record sources_record(const struct sources *sources, const char *group)
{
    const struct track_record *record = map_get(&sources->records, group);

    /* Those who declared nothing are not one witness, so one's failure is not the others'. */
    if (!record || text_equal(group, GROUP_UNDECLARED))
        return (struct track_record){0};
    return *record;
}

double record_reliability(struct track_record record)
{
    return fmax(LEAST_RELIABILITY, (double)(record.won + BENEFIT_OF_DOUBT) /
                                       (double)(record.won + record.lost + BENEFIT_OF_DOUBT));
}

void belief_apply_sources(struct belief *belief, struct arena *arena, const struct sources *sources)
{
    ARRAY_EACH (item, belief) {
        if (text_equal(item->group, GROUP_UNDECLARED))
            item->group = arena_strdup(
                arena, sources_group(arena, sources, json_get_text(item->entry, "source")));
        item->reliability = record_reliability(sources_record(sources, item->group));
    }
}

struct strings sources_implicit_groups(struct arena *arena, const struct sources *sources)
{
    struct strings groups = {0};

    ARRAY_PUSH(arena, &groups, GROUP_UNDECLARED);
    for (size_t i = 0; i < sources->records.capacity; i++)
        if (text_starts_with(sources->records.slots[i].key, GROUP_PROBE))
            ARRAY_PUSH(arena, &groups, sources->records.slots[i].key);
    strings_sort_unique(&groups);
    return groups;
}
