#include "memory/find.h"

#include "base/clock.h"
#include "base/path.h"
#include "index/lookup.h"

#include <string.h>

struct error *note_cache_load(struct loaded_note **out, struct note_cache *note_cache,
                              const char *path)
{
    struct error *err = NULL;

    if (!(*out = map_get(&note_cache->loaded_notes, path)) &&
        !(err = load_note(out, note_cache->arena, note_cache->vault, path)))
        map_put(&note_cache->loaded_notes, note_cache->arena, (*out)->path, *out);
    return err;
}

/* A note that vanished since the index saw it holds nothing. */
static struct error *load_if_present(struct loaded_note **out, struct note_cache *note_cache,
                                     const char *path)
{
    struct error *err = note_cache_load(out, note_cache, path);

    if (!err || err->kind != ERROR_MISSING)
        return err;
    error_free(err);
    *out = NULL;
    return NULL;
}

/* The index has the words of claims, and not of whole notes: so go by its name and first claim. */
static struct strings notes_like(struct note_cache *note_cache,
                                 const struct ledger_location *location)
{
    struct arena *arena = note_cache->arena;
    struct ledger ledger;

    error_free(vault_read_ledger(&ledger, arena, note_cache->vault, location->id));

    const struct entry *worded = ledger_latest_with(&ledger, "text", location->text_hash);
    const char *text = text_or(worded ? json_get_text(worded->json, "text") : NULL, "");
    struct strings paths = index_notes_named(arena, note_cache->vault->index,
                                             note_link_name(arena, span_of(location->path)));
    struct strings starting =
        index_notes_with_text(arena, note_cache->vault->index,
                              text_hash_of(arena, arena_strndup(arena, text, strcspn(text, "\n"))));

    ARRAY_EACH (path, &starting)
        ARRAY_PUSH(arena, &paths, *path);
    return paths;
}

static struct strings notes_that_may_hold(struct note_cache *note_cache, const char *id)
{
    struct index *index = note_cache->vault->index;
    struct claim_places holders = index_stamps_with_id(note_cache->arena, index, id);
    struct ledger_locations locations =
        holders.count ? (struct ledger_locations){0}
                      : index_unstamped_locations(note_cache->arena, index, id);
    struct strings paths = locations.count ? index_notes_with_text(note_cache->arena, index,
                                                                   locations.items[0].text_hash)
                                           : (struct strings){0};

    if (holders.count)
        ARRAY_PUSH(note_cache->arena, &paths, holders.items[0].path);
    if (locations.count && index_has_note(index, locations.items[0].path))
        ARRAY_PUSH(note_cache->arena, &paths, locations.items[0].path);
    else if (locations.count && locations.items[0].occurrence == WHOLE_NOTE)
        return notes_like(note_cache, locations.items);
    return paths;
}

struct error *find_id(struct memory **out, struct note_cache *note_cache, const char *id)
{
    struct strings paths = notes_that_may_hold(note_cache, id);
    struct loaded_note *loaded_note;
    struct error *err = NULL;

    *out = NULL;
    for (size_t i = 0; !err && !*out && i < paths.count; i++)
        if (!(err = load_if_present(&loaded_note, note_cache, paths.items[i])) && loaded_note)
            *out = loaded_note_find_id(loaded_note, id);
    return error_first(err, index_error(note_cache->vault->index));
}

static const char *note_at(struct arena *arena, const struct vault *vault, const char *path)
{
    const char *real = path_real(arena, path);
    const char *within = real ? path_within(real, vault->folder) : NULL;

    return within && index_has_note(vault->index, within) ? within : NULL;
}

const char *find_note_path(struct arena *arena, const struct vault *vault, const char *typed)
{
    const char *spellings[] = {typed, arena_printf(arena, "%s.md", typed)};
    const char *path = NULL;

    for (size_t i = 0; !path && i < COUNT_OF(spellings); i++)
        path = text_or(note_at(arena, vault, spellings[i]),
                       note_at(arena, vault, vault_path(arena, vault, spellings[i])));
    return path;
}

static struct error *find_line(struct memory **out, struct note_cache *note_cache, const char *path,
                               int64_t line)
{
    struct loaded_note *loaded_note;
    struct error *err = note_cache_load(&loaded_note, note_cache, path);

    if (err)
        return err;
    ARRAY_EACH (memory, &loaded_note->claims) {
        if (line >= (int64_t)memory->line && line <= (int64_t)memory->claim->end_line) {
            *out = memory;
            return NULL;
        }
    }
    return error_new(ERROR_MISSING,
                     "%s:%lld: no claim stands on that line; see 'doxa list --path %s'", path,
                     (long long)line, path);
}

static struct error *find_prefix(struct memory **out, struct note_cache *note_cache,
                                 const char *prefix, const struct strings *ids)
{
    struct error *err;

    if (ids->count > 1 && !text_equal(ids->items[0], prefix))
        return error_new(ERROR_INPUT, "'%s' is ambiguous: it starts %s", prefix,
                         strings_join(note_cache->arena, ids, ", "));
    if ((err = find_id(out, note_cache, ids->items[0])) || *out)
        return err;
    return error_new(
        ERROR_MISSING,
        "the words of %s are in no note any more; 'doxa commit' gives them a tombstone",
        ids->items[0]);
}

static struct error *resolve_ref(struct memory **out, struct note_cache *note_cache,
                                 const char *ref)
{
    struct arena *arena = note_cache->arena;
    const char *path = find_note_path(arena, note_cache->vault, ref), *colon = strrchr(ref, ':');
    struct strings ids =
        *ref ? index_ids(arena, note_cache->vault->index, ref) : (struct strings){0};
    struct loaded_note *loaded_note;
    struct error *err;
    int64_t line;

    if (path && ids.count)
        return error_new(ERROR_INPUT, "'%s' is ambiguous: it could be %s or the id %s", ref, path,
                         ids.items[0]);
    if (ids.count)
        return find_prefix(out, note_cache, ref, &ids);
    if (path) {
        if (!(err = note_cache_load(&loaded_note, note_cache, path)))
            *out = loaded_note->whole;
        return err;
    }
    if (colon && text_to_integer(&line, colon + 1) &&
        (path = find_note_path(arena, note_cache->vault,
                               arena_strndup(arena, ref, (size_t)(colon - ref)))))
        return find_line(out, note_cache, path, line);
    return error_first(
        index_error(note_cache->vault->index),
        error_new(ERROR_MISSING,
                  "'%s' is no id, note or path:line in this vault; try 'doxa search'", ref));
}

struct error *find_ref(struct memory **out, struct note_cache *note_cache, const char *ref)
{
    struct error *err = resolve_ref(out, note_cache, ref);

    if (err || !(*out)->unborn)
        return err;
    return error_new(ERROR_MISSING,
                     "the words of %s were not in the vault on %s; see 'doxa log %s'", ref,
                     clock_format_day(note_cache->arena, note_cache->vault->today), ref);
}

/* A hash is short, and in a large vault two texts may share one. */
static bool has_same_words(struct arena *arena, const struct memory *memory, const char *text_hash,
                           const char *text)
{
    return text_equal(memory->text_hash, text_hash) &&
           text_equal(text_as_rendered(arena, memory->text), text_as_rendered(arena, text));
}

struct error *find_by_text(struct memories *out, struct note_cache *note_cache, const char *text)
{
    const char *text_hash = text_hash_of(note_cache->arena, text);
    struct strings paths =
        index_notes_with_text(note_cache->arena, note_cache->vault->index, text_hash);
    struct loaded_note *loaded_note;
    struct error *err;

    *out = (struct memories){0};
    ARRAY_EACH (path, &paths) {
        if ((err = load_if_present(&loaded_note, note_cache, *path)))
            return err;
        for (size_t i = 0; loaded_note && i < loaded_note->claims.count; i++)
            if (has_same_words(note_cache->arena, &loaded_note->claims.items[i], text_hash, text))
                ARRAY_PUSH(note_cache->arena, out, &loaded_note->claims.items[i]);
    }
    return index_error(note_cache->vault->index);
}

static const char *linked_note(struct note_cache *note_cache, const char *from, const char *target)
{
    struct arena *arena = note_cache->arena;
    const struct vault *vault = note_cache->vault;
    bool is_wikilink = text_starts_with(target, "[[") && text_ends_with(target, "]]");

    if (is_wikilink)
        target = arena_strndup(arena, target + 2, strcspn(target + 2, "#|]"));

    const char *path =
        text_or(find_note_path(arena, vault, vault_path(arena, vault, target)),
                find_note_path(
                    arena, vault,
                    vault_path(arena, vault, path_join(arena, path_parent(arena, from), target))));
    struct strings named =
        path ? (struct strings){0}
             : index_notes_named(arena, vault->index, note_link_name(arena, span_of(target)));

    return named.count == 1 ? named.items[0] : path;
}

struct error *find_pointer(struct memory **out, struct note_cache *note_cache, const char *from,
                           const char *pointer)
{
    struct loaded_note *loaded_note = NULL;
    struct error *err = NULL;

    *out = NULL;
    if (stamp_is_id(pointer) && ((err = find_id(out, note_cache, pointer)) || *out))
        return err;

    const char *path = linked_note(note_cache, from, pointer);

    if (path && !(err = load_if_present(&loaded_note, note_cache, path)) && loaded_note)
        *out = loaded_note->whole;
    return err;
}

/* The ledger names the successor by id, which outlasts a rename and finds it inside a note. */
struct error *find_successor(struct memory **out, struct note_cache *note_cache,
                             const struct memory *memory)
{
    const struct ledger *ledger =
        memory->id ? &memory->ledger : &memory->loaded_note->whole->ledger;
    const struct entry *burial = ledger_latest(ledger, ENTRY_RETRACTION, NULL);
    const char *id = burial ? json_get_text(burial->json, "by") : NULL;
    struct error *err = NULL;

    *out = NULL;
    if (!memory_superseded_by(memory))
        return NULL;
    if (id && text_equal(json_get_text(burial->json, "pointer"), memory_superseded_by(memory)) &&
        ((err = find_id(out, note_cache, id)) || *out))
        return err;
    return find_pointer(out, note_cache, memory->path, memory_superseded_by(memory));
}

struct error *find_chain_end_cached(const struct memory **out, struct note_cache *note_cache,
                                    const struct memory *memory)
{
    const struct memory **end = arena_alloc(note_cache->arena, sizeof(const struct memory *));
    struct memory *next = NULL;
    struct error *err = NULL;

    for (*end = memory; !err && memory && memory_superseded_by(memory); memory = next) {
        const char *ref = memory_ref(note_cache->arena, memory);
        const struct memory **known = map_get(&note_cache->chain_ends, ref);

        if (known) {
            *end = *known;
            break;
        }
        map_put(&note_cache->chain_ends, note_cache->arena, ref, end);
        if (!(err = find_successor(&next, note_cache, memory)) && next)
            *end = next;
    }
    *out = *end;
    return err;
}

struct error *find_chain_end(const struct memory **out, struct note_cache *note_cache,
                             const struct memory *memory)
{
    struct map visited = {0};
    struct memory *next;
    struct error *err;

    for (*out = memory; !(err = find_successor(&next, note_cache, *out)) && next; *out = next) {
        map_put(&visited, note_cache->arena, memory_ref(note_cache->arena, *out), *out);
        if (map_get(&visited, memory_ref(note_cache->arena, next)))
            break;
    }
    return err;
}
