#include "query/story.h"

#include "base/clock.h"
#include "memory/graph.h"
#include "query/due.h"

/* Recorded figures have three places. */
static const double NOTICEABLE = 0.0005;

static struct error *find_predecessor(struct memory **out, struct note_cache *note_cache,
                                      const struct memory *memory)
{
    const struct entry *refinement = ledger_latest_with(&memory->ledger, "parent", NULL);
    const struct entry *replacement = ledger_latest_with(&memory->ledger, "supersedes", NULL);
    const char *pointer = json_get_text(memory->stamp, STAMP_SUPERSEDES);

    if (refinement)
        pointer = json_get_text(refinement->json, "parent");
    else if (replacement)
        pointer = json_get_text(replacement->json, "supersedes");
    *out = NULL;
    return pointer ? find_pointer(out, note_cache, memory->path, pointer) : NULL;
}

typedef struct error *lineage_step(struct memory **out, struct note_cache *note_cache,
                                   const struct memory *memory);

/* Adds the versions that `step` leads to, one after another, until one has been `seen`. */
static struct error *follow(struct memories *out, struct map *seen, struct note_cache *note_cache,
                            const struct memory *memory, lineage_step *step)
{
    struct arena *arena = note_cache->arena;

    for (;;) {
        struct memory *next;
        struct error *err = step(&next, note_cache, memory);

        if (err || !next || map_get(seen, memory_ref(arena, next)))
            return err;
        map_put(seen, arena, memory_ref(arena, next), next);
        ARRAY_PUSH(arena, out, next);
        memory = next;
    }
}

static struct error *find_lineage(struct memories *out, struct note_cache *note_cache,
                                  const struct memory *memory)
{
    struct arena *arena = note_cache->arena;
    struct memories earlier = {0};
    struct map seen = {0};

    map_put(&seen, arena, memory_ref(arena, memory), memory);

    struct error *err = follow(&earlier, &seen, note_cache, memory, find_predecessor);

    if (err)
        return err;
    while (earlier.count)
        ARRAY_PUSH(arena, out, earlier.items[--earlier.count]);
    ARRAY_PUSH(arena, out, memory);
    return follow(out, &seen, note_cache, memory, find_successor);
}

static const char *transition_of(const struct event *event)
{
    const struct entry *entry = event->entry;
    const json_t *json = entry->json;
    double rise = event->before < 0 || event->after < 0 ? 0 : event->after - event->before;

    if (text_equal(entry->type, ENTRY_RETRACTION) && !json_object_get(json, "by"))
        return "abandoned";
    if (text_equal(entry->type, ENTRY_RETRACTION))
        return json_get_flag(json, "refined", false) ? "refined" : "evolved";
    if (text_equal(entry->type, ENTRY_LINK) &&
        text_equal(json_get_text(json, "relation"), RELATION_CONTRADICTS))
        return "contradicted";
    if (text_equal(entry->type, ENTRY_DEFEATER) && entry_verified(entry) == VERIFIED_MEASURED)
        return "contradicted";
    if (text_equal(entry->type, ENTRY_DEFEATER))
        return text_equal(json_get_text(json_object_get(json, "result"), "status"), "contested")
                   ? "questioned"
                   : "weakened";
    if (text_equal(entry->type, ENTRY_ASSERTION) || text_equal(entry->type, ENTRY_REFINEMENT))
        return NULL;
    if (rise > NOTICEABLE || rise < -NOTICEABLE)
        return rise > 0 ? "strengthened" : "weakened";
    return entry_supports(entry) ? "confirmed" : NULL;
}

static const char *describe_act(struct arena *arena, const struct entry *entry)
{
    const json_t *json = entry->json;
    const char *verified = text_or(json_get_text(json, "verified"), "claimed");
    struct strings withdrawn = json_strings(arena, json_object_get(json, "withdraws"));

    if (json_get_flag(json, "adopted", false))
        return arena_printf(arena, "found in the note, %s on %s", verified,
                            clock_format_day(arena, entry->day));
    if (json_object_get(json, "premises"))
        return arena_printf(
            arena, "derived from %s",
            text_count(arena, json_array_size(json_object_get(json, "premises")), "premise"));
    if (entry_supports(entry))
        return verified;
    if (text_equal(entry->type, ENTRY_DEFEATER))
        return arena_printf(arena, "%s against", verified);
    if (text_equal(entry->type, ENTRY_RETRACTION))
        return json_get_text(json, "by")
                   ? arena_printf(arena, "superseded by %s", json_get_text(json, "by"))
                   : "retracted";
    if (json_get_text(json, "relation")) {
        const char *other = text_or(json_get_text(json_object_get(json, "to"), "id"), "?");

        return json_get_flag(json, "incoming", false)
                   ? arena_printf(arena, "%s %s it", other, json_get_text(json, "relation"))
                   : arena_printf(arena, "%s %s", json_get_text(json, "relation"), other);
    }
    if (withdrawn.count)
        return arena_printf(arena, "withdrew %.8s%s", withdrawn.items[0],
                            withdrawn.count > 1 ? " and more" : "");
    if (text_equal(entry->type, ENTRY_TRIAGE))
        return json_get_flag(json, "not_a_claim", true) ? "set aside as not a claim"
                                                        : "taken as a claim again";
    if (text_equal(entry->type, ENTRY_REPETITION))
        return arena_printf(arena, "put on trial: %s",
                            text_or(json_get_text(json, "reason"), "it repeats buried words"));
    if (text_equal(entry->type, ENTRY_MOVE))
        return arena_printf(arena, "moved to %s", text_or(json_get_text(json, "path"), "?"));
    return entry->type;
}

static const char *summary_of(struct arena *arena, const struct entry *entry)
{
    struct buffer summary = buffer_new(arena);
    const char *source = entry->witnessed ? "doxa" : json_get_text(entry->json, "source");
    const char *evidence = json_get_text(entry->json, "evidence"),
               *reason = json_get_text(entry->json, "reason");

    buffer_add_text(&summary, describe_act(arena, entry));
    if (source)
        buffer_printf(&summary,
                      entry_supports(entry) || text_equal(entry->type, ENTRY_DEFEATER) ? " by %s"
                                                                                       : " (%s)",
                      source);
    if (evidence)
        buffer_printf(&summary, ", %s", evidence);
    if (reason)
        buffer_printf(&summary, ": %s", reason);
    return text_fold(arena, buffer_span(&summary));
}

static void add_events(struct story *story, struct arena *arena, const struct memory *memory)
{
    ARRAY_EACH (entry, &memory->ledger) {
        const json_t *result = json_object_get(entry->json, "result");
        struct event event = {.memory = memory,
                              .entry = entry,
                              .summary = summary_of(arena, entry),
                              .before = json_get_number(result, "before", -1),
                              .after = json_get_number(result, "confidence", -1)};

        event.transition = transition_of(&event);
        if (!text_equal(entry->type, ENTRY_STAMP))
            ARRAY_PUSH(arena, &story->events, event);
    }
}

struct error *query_story(struct story *out, struct note_cache *note_cache,
                          const struct memory *memory)
{
    struct error *err;

    *out = (struct story){0};
    if ((err = find_lineage(&out->lineage, note_cache, memory)))
        return err;
    if (memory->stamped_by)
        add_events(out, note_cache->arena, memory->stamped_by);
    ARRAY_EACH (version, &out->lineage)
        add_events(out, note_cache->arena, *version);
    return NULL;
}

static json_t *figure(double value)
{
    return value < 0 ? json_null() : json_rounded(value);
}

json_t *event_json(struct arena *arena, const struct event *event)
{
    static const char *const copied[] = {"at",       "type",     "memory",  "words", "source",
                                         "verified", "evidence", "excerpt", "reason"};
    const json_t *entry = event->entry->json;
    json_t *json = json_new_object(arena), *result = json_object_get(entry, "result");

    json_set_text(json, "entry", event->entry->id);
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_set_text(json, copied[i], json_get_text(entry, copied[i]));
    json_set_text(json, "transition", event->transition);
    json_set_text(json, "summary", event->summary);
    json_object_set_new(json, "before", figure(event->before));
    json_object_set_new(json, "after", figure(event->after));
    json_object_set(json, "breakdown", result ? result : json_null());
    json_set_flag(json, "withdrawn", event->entry->withdrawn);
    return json;
}

/* A claim with an id is followed through its ledger, since its note changes for other reasons. */
struct strings story_paths(struct arena *arena, const struct story *story)
{
    struct strings paths = {0};

    ARRAY_EACH (item, &story->lineage) {
        const struct memory *version = *item;

        if (version->id)
            ARRAY_PUSH(arena, &paths, vault_ledger_path(arena, version->id));
        if (!version->ledger.count || version == version->loaded_note->whole)
            ARRAY_PUSH(arena, &paths, version->path);
    }
    return paths;
}
