/* Every note and its claims, the page of each belief, the graveyard, and how things have moved. */
#include "report/draft.h"

#include "base/clock.h"
#include "index/lookup.h"
#include "memory/anchoring.h"
#include "query/story.h"
#include "query/timeline.h"
#include "query/why.h"

enum { RECENT_EVENTS = 6, MOST_CACHED_NOTES = 200 };

/* The data of a belief's page. Claims with the same memory_likeness share one. */
struct dossier {
    size_t number; /* in the pile of beliefs */
    struct timeline timeline;
};

struct cataloguer {
    struct report_draft *draft;
    struct note_cache note_cache; /* its arena is renewed every few notes */
    struct timeline_days days;
    struct trend trend;
    struct pile notes, beliefs, graves;
    struct map dossiers; /* by likeness */
    json_t *paths, *ids, *recent;
};

/* The row that leads to a dossier has these. */
static void remove_place(json_t *json)
{
    json_object_del(json, "path");
    json_object_del(json, "line");
    json_object_del(json, "end_line");
    json_object_del(json, "text");
    json_object_del(json, "context");
}

static bool is_later(const json_t *event, const json_t *other)
{
    return strcmp(json_get_text(event, "at"), json_get_text(other, "at")) >= 0;
}

/* A memory is listed once, with the last thing that happened to it. */
static void offer_recent(struct cataloguer *cataloguer, const struct memory *memory, json_t *event)
{
    json_t *recent = cataloguer->recent;
    size_t at = json_array_size(recent);

    while (at && is_later(event, json_array_get(recent, at - 1)))
        at--;
    if (at >= RECENT_EVENTS)
        return;

    json_t *item = json_copy(event);

    json_object_set(item, "card",
                    draft_card(cataloguer->note_cache.arena, cataloguer->draft->vault, memory));
    json_array_insert_new(recent, at, item);
    json_array_remove(recent, RECENT_EVENTS);
}

/* A trial also writes to the ledger of the replacement, which it did not try. */
static void note_trial(struct report_draft *draft, const struct memory *memory,
                       const struct entry *entry)
{
    const char *trial = json_get_text(entry->json, "trial");

    if (trial && !entry_supports(entry) && !map_get(&draft->tried, trial))
        map_put(&draft->tried, draft->arena, arena_strdup(draft->arena, trial),
                draft_card(draft->arena, draft->vault, memory));
}

static struct error *add_story(json_t *page, struct cataloguer *cataloguer,
                               const struct memory *memory)
{
    struct arena *arena = cataloguer->note_cache.arena;
    json_t *lineage = json_new_array(arena), *events = json_new_array(arena), *latest = NULL;
    struct story story;
    struct error *err = query_story(&story, &cataloguer->note_cache, memory);

    for (size_t i = 0; story.lineage.count > 1 && i < story.lineage.count; i++)
        json_array_append(lineage,
                          draft_card(arena, cataloguer->draft->vault, story.lineage.items[i]));
    ARRAY_EACH (event, &story.events) {
        if (event->memory != memory && event->memory != memory->stamped_by)
            continue;

        json_t *json = event_json(arena, event);

        json_object_del(json, "breakdown");
        json_set_present(json, "trial", json_get_text(event->entry->json, "trial"));
        json_set_flag(json, "witnessed", event->entry->witnessed);
        json_array_append(events, json);
        if (event->memory == memory)
            note_trial(cataloguer->draft, memory, event->entry);
        if (event->memory == memory && !event->entry->withdrawn &&
            (event->transition || entry_supports(event->entry)))
            latest = json;
    }
    /* States come with every conversation, and would crowd out the rest. */
    if (latest && !memory->is_state)
        offer_recent(cataloguer, memory, latest);
    json_object_set(page, "lineage", lineage);
    json_object_set(page, "events", events);
    return err;
}

/* [state, the anchor in words] for each. */
static json_t *anchor_lines(struct arena *arena, const struct memory *memory)
{
    json_t *lines = json_new_array(arena);

    ARRAY_EACH (anchor, &memory->anchored->anchors)
        json_array_append_new(lines, json_pack("[so]", anchor_state_name(anchor->state),
                                               json_text(anchoring_line(arena, memory, anchor))));
    return lines;
}

static struct error *make_dossier(struct dossier *out, struct cataloguer *cataloguer,
                                  const struct memory *memory, const struct conflicts *clashes)
{
    struct arena *arena = cataloguer->note_cache.arena;
    json_t *page = json_new_object(arena), *why;
    struct error *err;

    if ((err = query_why_given(&why, &cataloguer->note_cache, memory, clashes)) ||
        (err = add_story(page, cataloguer, memory)) ||
        (err = query_timeline(&out->timeline, &cataloguer->days, memory)))
        return err;
    remove_place(json_object_get(why, "memory"));
    json_object_del(json_object_get(why, "memory"), "anchors");
    if (anchoring_matters(memory))
        json_object_set(page, "anchors", anchor_lines(arena, memory));
    json_object_set(page, "why", why);
    json_object_set(page, "course",
                    timeline_json(arena, &cataloguer->days, &out->timeline, memory));
    if (memory->is_state)
        json_object_set_new(page, "state",
                            json_pack("{sosI}", "base", json_rounded(memory->attribution.base),
                                      "half_life", (json_int_t)memory->attribution.half_life));
    out->number = pile_add(&cataloguer->beliefs, page);
    return NULL;
}

/* Most claims have nothing recorded, and share a dossier with all that are of their age. */
static struct error *find_dossier(const struct dossier **out, struct cataloguer *cataloguer,
                                  const struct memory *memory)
{
    struct report_draft *draft = cataloguer->draft;
    struct arena *arena = cataloguer->note_cache.arena;
    const struct conflicts none = {0},
                           *clashes = map_get(&draft->clashes, draft_place(arena, memory));
    const char *likeness = clashes ? NULL : memory_likeness(arena, memory);

    if ((*out = map_get(&cataloguer->dossiers, likeness)))
        return NULL;

    struct dossier *made = arena_alloc(likeness ? draft->arena : arena, sizeof *made);

    if (likeness)
        map_put(&cataloguer->dossiers, draft->arena, arena_strdup(draft->arena, likeness), made);
    *out = made;
    return make_dossier(made, cataloguer, memory, clashes ? clashes : &none);
}

/* Claims in a row that share a dossier share a card too: {"card", "claims": [row, …]}. */
static json_t *run_for(json_t *runs, struct cataloguer *cataloguer, const struct memory *memory,
                       const struct dossier *dossier)
{
    json_t *last = json_array_get(runs, json_array_size(runs) - 1);
    json_t *number = json_object_get(json_object_get(last, "card"), "dossier");

    if (number && (size_t)json_integer_value(number) == dossier->number)
        return last;

    json_t *card = draft_card(cataloguer->note_cache.arena, cataloguer->draft->vault, memory);

    json_set_count(card, "dossier", dossier->number);
    json_set_present(card, "why_due", dossier->timeline.stages[TODAY].due);
    if (memory->claim)
        remove_place(card);
    last = json_pack("{sOs[]}", "card", card, "claims");
    json_array_append_new(runs, last);
    return last;
}

/* [line, text], and then its headings if they are not those of the claim before. */
static json_t *row_of(const struct memory *memory)
{
    const struct claim *claim = memory->claim;
    json_t *row = json_pack("[Io]", (json_int_t)memory->line, json_text(memory->text));

    if (!text_equal(claim->headings,
                    memory == memory->loaded_note->claims.items ? "" : claim[-1].headings))
        json_array_append_new(row, json_text(claim->headings));
    return row;
}

static struct error *add_memory(json_t *runs, struct cataloguer *cataloguer,
                                const struct memory *memory)
{
    const struct dossier *dossier;
    struct error *err = find_dossier(&dossier, cataloguer, memory);

    if (err)
        return err;

    json_t *run = run_for(runs, cataloguer, memory, dossier);

    if (memory->id)
        json_set_count(cataloguer->ids, memory->id, cataloguer->notes.count);
    if (memory->claim) {
        json_array_append_new(json_object_get(run, "claims"), row_of(memory));
        trend_add(&cataloguer->trend, &dossier->timeline);
    }
    return NULL;
}

static struct error *add_grave(struct cataloguer *cataloguer, const struct memory *memory)
{
    struct arena *arena = cataloguer->note_cache.arena;
    const struct vault *vault = cataloguer->draft->vault;
    const struct entry *burial = ledger_latest(&memory->ledger, ENTRY_RETRACTION, NULL);
    json_t *grave = json_new_object(arena);
    const struct memory *end;
    struct error *err = find_chain_end_cached(&end, &cataloguer->note_cache, memory);

    if (err)
        return err;
    if (end->dead)
        json_object_set(grave, "a", draft_card(arena, vault, memory));
    else
        json_object_update(grave, draft_pair(arena, vault, memory, end));
    json_set_present(grave, "reason", json_get_text(memory->stamp, STAMP_REASON));
    json_set_present(grave, "trial", burial ? json_get_text(burial->json, "trial") : NULL);
    json_set_present(grave, "date",
                     clock_format_day(arena, burial ? burial->day
                                                    : clock_parse_day(json_get_text(
                                                          memory->stamp, STAMP_RETRACTED))));
    pile_add(&cataloguer->graves, grave);
    return NULL;
}

static struct error *add_loaded_note(struct cataloguer *cataloguer,
                                     const struct loaded_note *loaded_note)
{
    struct arena *arena = cataloguer->note_cache.arena;
    json_t *note = json_new_object(arena), *runs = json_new_array(arena);
    const struct memory *whole = loaded_note->whole;
    struct error *err = whole->dead ? add_grave(cataloguer, whole) : NULL;

    if (!err && !whole->claim && (whole->dead || loaded_note_has_own_memory(loaded_note)))
        err = add_memory(runs, cataloguer, whole);
    ARRAY_EACH (memory, &loaded_note->claims) {
        if (!err && memory->dead && !whole->dead)
            err = add_grave(cataloguer, memory);
        if (!err)
            err = add_memory(runs, cataloguer, memory);
    }
    json_set_text(note, "path", loaded_note->path);
    json_set_present(note, "title", loaded_note->note.title);
    json_object_set(note, "runs", runs);
    pile_add(&cataloguer->notes, note);
    json_array_append_new(cataloguer->paths, json_text(loaded_note->path));
    return err;
}

static struct error *add_note(struct cataloguer *cataloguer, const char *path)
{
    struct note_cache *note_cache = &cataloguer->note_cache;
    struct loaded_note *loaded_note;

    if (note_cache->loaded_notes.count >= MOST_CACHED_NOTES) {
        arena_free(note_cache->arena);
        *note_cache = (struct note_cache){.arena = arena_new(), .vault = note_cache->vault};
    }

    struct error *err = note_cache_load(&loaded_note, note_cache, path);

    if (!err)
        return add_loaded_note(cataloguer, loaded_note);
    if (err->kind == ERROR_SYSTEM)
        return err;
    /* It changed since the index saw it. */
    vault_warn(note_cache->vault, "skipped %s", error_take(note_cache->arena, err));
    return NULL;
}

static void keep_all(struct cataloguer *cataloguer)
{
    struct report_draft *draft = cataloguer->draft;
    struct pile places = pile_new(&draft->site);

    pile_add(&places, json_own(draft->arena, json_pack("{sOsO}", "paths", cataloguer->paths, "ids",
                                                       cataloguer->ids)));
    draft_keep(draft, "places", &places);
    draft_keep(draft, "notes", &cataloguer->notes);
    draft_keep(draft, "dossiers", &cataloguer->beliefs);
    draft_keep(draft, "graves", &cataloguer->graves);
    json_object_set(draft->summary, "recent", cataloguer->recent);
    json_object_set(draft->summary, "trend",
                    trend_json(draft->arena, &cataloguer->days, &cataloguer->trend));
}

struct error *draft_beliefs(struct report_draft *draft)
{
    const struct report_request *request = draft->request;
    struct indexed_notes notes = index_notes(draft->arena, draft->vault->index);
    struct cataloguer cataloguer = {.draft = draft,
                                    .note_cache = {.arena = arena_new(), .vault = draft->vault},
                                    .days = timeline_days_of(draft->vault, request->roots),
                                    .notes = pile_new(&draft->site),
                                    .beliefs = pile_new(&draft->site),
                                    .graves = pile_new(&draft->site),
                                    .paths = json_new_array(draft->arena),
                                    .ids = json_new_object(draft->arena),
                                    .recent = json_new_array(draft->arena)};
    struct error *err = index_error(draft->vault->index);

    for (size_t i = 0; !err && !draft->site.failure && i < notes.count; i++) {
        if (!notes.items[i].problem)
            err = add_note(&cataloguer, notes.items[i].path);
        request->progress(request->context, i + 1, notes.count);
    }
    keep_all(&cataloguer);
    arena_free(cataloguer.note_cache.arena);
    return err;
}
