#include "falsify/brief.h"

#include "anchor/saved.h"
#include "base/path.h"
#include "change/check.h"
#include "index/index.h"
#include "query/due.h"

enum { SURROUNDING_BYTES = 1000 };

/* Whole lines around the claim. Stamps are left out: earlier verdicts must not sway this one. */
static const char *surroundings(struct arena *arena, const struct memory *memory)
{
    const struct note *note = &memory->loaded_note->note;
    const struct claim *own = memory->claim;
    const char *text = note->text.data;
    size_t at = note->body_start, end = note->text.length;
    struct buffer shown = buffer_new(arena);

    if (own->start > at + SURROUNDING_BYTES)
        for (at = own->start - SURROUNDING_BYTES; at < own->start && text[at - 1] != '\n';)
            at++;
    if (end > own->end + SURROUNDING_BYTES)
        for (end = own->end + SURROUNDING_BYTES; end > own->end && text[end] != '\n';)
            end--;
    ARRAY_EACH (claim, &note->claims) {
        if (claim == own && own->start >= at) {
            buffer_add_span(&shown, span_slice(note->text, at, own->start));
            buffer_add_text(&shown, own->text);
            at = own->end;
        }
        if (claim->stamp_end > at && claim->stamp_start < end) {
            if (claim->stamp_start > at)
                buffer_add_span(&shown, span_slice(note->text, at, claim->stamp_start));
            at = claim->stamp_end;
        }
    }
    if (at < end)
        buffer_add_span(&shown, span_slice(note->text, at, end));
    return text_valid(arena, span_trim(buffer_span(&shown)));
}

static const char *topic_of(struct arena *arena, const struct memory *memory)
{
    const struct claim *claim = memory->claim;
    const char *title = memory->loaded_note->note.title;
    const char *context = *claim->context ? claim->context : claim->headings;
    struct strings parts = {0};

    /* A note of one claim is named after its words, which tells nothing new. */
    if (memory->loaded_note->claims.count > 1 && title && !strstr(context, title))
        ARRAY_PUSH(arena, &parts, title);
    if (*context)
        ARRAY_PUSH(arena, &parts, context);
    if (claim->form == CLAIM_ROW && claim->columns && !strstr(context, claim->columns))
        ARRAY_PUSH(arena, &parts,
                   arena_printf(arena, "a table with the columns %s", claim->columns));
    if (claim->code.folder)
        ARRAY_PUSH(arena, &parts, arena_printf(arena, "run in %s", claim->code.folder));
    if (memory->scope)
        ARRAY_PUSH(arena, &parts,
                   arena_printf(arena, "scope %s", json_format(arena, memory->scope)));
    return parts.count ? strings_join(arena, &parts, " › ") : NULL;
}

/* NULL if the note lies outside the claim's root. */
static const char *folder_of(struct arena *arena, const struct vault *vault,
                             const struct roots *roots, const struct memory *memory)
{
    const struct root *root = roots_find(roots, measure_root(memory));

    if (!root)
        return NULL;
    return path_within(path_parent(arena, vault_path(arena, vault, memory->path)), root->folder);
}

static const char *correction_by_audit(const struct memory *memory)
{
    if (!memory->dispute || !memory->anchored || !memory->anchored->is_committed)
        return NULL;
    return memory->anchored->correction;
}

static const char *doubt_of(struct arena *arena, const struct memory *memory)
{
    const char *keys[] = {"reason", "evidence", "excerpt"};
    struct buffer doubt = buffer_new(arena);

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_get_text(memory->dispute, keys[i]))
            buffer_printf(&doubt, "%s: %s\n", keys[i], json_get_text(memory->dispute, keys[i]));
    if (correction_by_audit(memory))
        buffer_printf(&doubt, "proposed replacement: %s\n", correction_by_audit(memory));
    if (memory->anchored && !memory->dispute)
        ARRAY_EACH (anchor, &memory->anchored->anchors)
            if (anchor->level >= LEVEL_SUSPECT && anchor->why)
                buffer_printf(&doubt, "%s %s\n", anchor->text, anchor->why);
    if (due_repetition(memory))
        buffer_printf(&doubt, "%s\n",
                      text_or(json_get_text(due_repetition(memory)->json, "reason"), ""));
    return doubt.length ? doubt.data : NULL;
}

/* Those that speak against the claim come first. */
static struct strings places_of(struct arena *arena, const struct memory *memory)
{
    struct strings places = {0};

    if (!memory->anchored)
        return places;
    ARRAY_EACH (anchor, &memory->anchored->anchors)
        if (anchor->evidence && anchor->state != ANCHOR_HOLDS)
            ARRAY_PUSH(arena, &places, anchor->evidence);
    ARRAY_EACH (anchor, &memory->anchored->anchors)
        if (anchor->evidence && anchor->state == ANCHOR_HOLDS)
            ARRAY_PUSH(arena, &places, anchor->evidence);
    return places;
}

struct brief brief_of(struct arena *arena, const struct vault *vault, const struct roots *roots,
                      const struct memory *memory)
{
    return (struct brief){.claim = memory->text,
                          .path = memory->path,
                          .topic = topic_of(arena, memory),
                          .note = surroundings(arena, memory),
                          .doubt = doubt_of(arena, memory),
                          .correction = correction_by_audit(memory),
                          .folder = folder_of(arena, vault, roots, memory),
                          .places = places_of(arena, memory),
                          .named_path = memory->claim->code.path,
                          .is_measured = memory->witnessed &&
                                         memory->counts_as == VERIFIED_MEASURED &&
                                         !memory->dispute};
}

const char *brief_obstacle(struct arena *arena, const struct roots *roots,
                           const struct memory *memory)
{
    if (memory->dead)
        return "it is a tombstone";
    if (memory->is_state)
        return "it records a state of mind, whether or not that matches the world";
    if (memory->rule->read_only)
        return "its note is under 'write: never'";
    return measure_elsewhere(arena, roots, memory);
}

bool brief_is_personal(const struct memory *memory)
{
    return text_equal(memory->kind, "preference") || text_equal(memory->class_name, "preference");
}

bool brief_is_testable(const struct memory *memory)
{
    if (brief_is_personal(memory) || !memory->applies)
        return false;
    if (text_equal(memory->kind, "event") || text_equal(memory->kind, "hypothesis"))
        return false;
    return memory->role == ROLE_FACT || memory->dispute;
}

struct claim_bookmark brief_bookmark(const struct memory *memory)
{
    return (struct claim_bookmark){memory->path, memory->text_hash, memory->occurrence,
                                   memory->claim ? memory->claim->headings : ""};
}

struct error *brief_find(struct memory **out, struct note_cache *note_cache,
                         struct claim_bookmark bookmark)
{
    struct loaded_note *loaded_note;
    struct error *err;

    *out = NULL;
    if ((err = index_fresh(note_cache->vault)))
        return err;
    if ((err = note_cache_load(&loaded_note, note_cache, bookmark.path))) {
        if (err->kind == ERROR_SYSTEM)
            return err;
        error_free(err);
        return NULL;
    }

    /* The burial of one of several equal claims renumbers the others, so the headings decide. */
    struct memory *under_same_headings = NULL;
    size_t candidates = 0;

    ARRAY_EACH (memory, &loaded_note->claims) {
        if (memory->dead || !text_equal(memory->text_hash, bookmark.text_hash) ||
            !text_equal(memory->claim->headings, bookmark.headings))
            continue;
        if (memory->occurrence == bookmark.occurrence)
            *out = memory;
        under_same_headings = memory;
        candidates++;
    }
    if (candidates == 1)
        *out = under_same_headings;
    return NULL;
}
