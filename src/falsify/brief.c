#include "falsify/brief.h"

#include "change/check.h"
#include "index/index.h"

enum { SURROUNDING_BYTES = 2000 };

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
    struct buffer topic = buffer_new(arena);

    /* A note of one claim is named after its words, which tells nothing new. */
    if (memory->loaded_note->claims.count > 1)
        buffer_printf(&topic, "note: %s\n", text_or(memory->loaded_note->note.title, memory->path));
    if (*claim->headings)
        buffer_printf(&topic, "headings: %s\n", claim->headings);
    if (claim->form == CLAIM_ROW && claim->columns)
        buffer_printf(&topic, "a table with the columns: %s\n", claim->columns);
    if (memory->scope)
        buffer_printf(&topic, "scope: %s\n", json_format(arena, memory->scope));
    return topic.length ? topic.data : NULL;
}

static const char *doubt_of(struct arena *arena, const struct memory *memory)
{
    const char *keys[] = {"reason", "evidence", "excerpt"};
    struct buffer doubt = buffer_new(arena);

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_get_text(memory->dispute, keys[i]))
            buffer_printf(&doubt, "%s: %s\n", keys[i], json_get_text(memory->dispute, keys[i]));
    return doubt.length ? doubt.data : NULL;
}

struct brief brief_of(struct arena *arena, const struct memory *memory)
{
    return (struct brief){.claim = memory->text,
                          .path = memory->path,
                          .topic = topic_of(arena, memory),
                          .note = surroundings(arena, memory),
                          .doubt = doubt_of(arena, memory)};
}

const char *brief_obstacle(struct arena *arena, const struct roots *roots,
                           const struct memory *memory)
{
    if (memory->dead)
        return "it is a tombstone";
    if (memory->is_state)
        return "it records a state of mind, whether or not that matches the world";
    if (memory->loaded_note->rule.read_only)
        return "its note is under 'write: never'";
    return measure_elsewhere(arena, roots, memory);
}

bool brief_is_personal(const struct memory *memory)
{
    return text_equal(memory->kind, "preference") || text_equal(memory->class_name, "preference");
}

struct error *brief_find(struct memory **out, struct note_cache *note_cache, const char *path,
                         const char *text_hash, int64_t occurrence)
{
    struct loaded_note *loaded_note;
    struct error *err;

    *out = NULL;
    if ((err = index_fresh(note_cache->vault)))
        return err;
    if ((err = note_cache_load(&loaded_note, note_cache, path))) {
        if (err->kind == ERROR_SYSTEM)
            return err;
        error_free(err);
        return NULL;
    }
    ARRAY_EACH (memory, &loaded_note->claims)
        if (!memory->dead && memory->occurrence == occurrence &&
            text_equal(memory->text_hash, text_hash))
            *out = memory;
    return NULL;
}
