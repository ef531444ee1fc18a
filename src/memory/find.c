#include "memory/find.h"

#include "base/clock.h"
#include "base/path.h"
#include "index/lookup.h"

#include <string.h>

struct error *note_cache_load(struct loaded_note **out, struct note_cache *note_cache,
                              const char *path)
{
    *out = map_get(&note_cache->loaded_notes, path);
    if (*out)
        return NULL;

    struct error *err = load_note(out, note_cache->arena, note_cache->vault, path);

    if (!err)
        map_put(&note_cache->loaded_notes, note_cache->arena, (*out)->path, *out);
    return err;
}

const struct memory *find_in_note(struct note_cache *note_cache, const struct memory *memory)
{
    struct loaded_note *loaded_note;

    if (memory->loaded_note)
        return memory;
    if (error_failed(note_cache_load(&loaded_note, note_cache, memory->path)))
        return NULL;
    return loaded_note_find_same(loaded_note, memory);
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

/* A stamp says where its memory is. Without one, the ledger's last words and path are the clues. */
static struct strings notes_that_may_hold(struct note_cache *note_cache, const char *id)
{
    struct arena *arena = note_cache->arena;
    struct index *index = note_cache->vault->index;
    struct claim_places stamps = index_stamps_with_id(arena, index, id);
    struct strings paths = {0};

    if (stamps.count) {
        ARRAY_PUSH(arena, &paths, stamps.items[0].path);
        return paths;
    }

    struct ledger_locations locations = index_unstamped_locations(arena, index, id);

    if (!locations.count)
        return paths;

    const struct ledger_location *last = &locations.items[0];
    bool note_is_there = index_has_note(index, last->path);

    if (!note_is_there && last->occurrence == WHOLE_NOTE)
        return notes_like(note_cache, last);
    paths = index_notes_with_text(arena, index, last->text_hash);
    if (note_is_there)
        ARRAY_PUSH(arena, &paths, last->path);
    return paths;
}

struct error *find_id(struct memory **out, struct note_cache *note_cache, const char *id)
{
    struct strings paths = notes_that_may_hold(note_cache, id);

    *out = NULL;
    for (size_t i = 0; !*out && i < paths.count; i++) {
        struct loaded_note *loaded_note;
        struct error *err = load_if_present(&loaded_note, note_cache, paths.items[i]);

        if (err)
            return err;
        if (loaded_note)
            *out = loaded_note_find_id(loaded_note, id);
    }
    return index_error(note_cache->vault->index);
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

/* The note that a path or a wikilink means: from the vault's top, from beside the note `from`, or
 * by a name that only one note has. NULL if there is none. */
static const char *linked_note(struct note_cache *note_cache, const char *from, const char *target)
{
    struct arena *arena = note_cache->arena;
    const struct vault *vault = note_cache->vault;

    if (text_starts_with(target, "[[") && text_ends_with(target, "]]"))
        target = arena_strndup(arena, target + 2, strcspn(target + 2, "#|]"));

    const char *beside = path_join(arena, path_parent(arena, from), target);
    const char *path = find_note_path(arena, vault, vault_path(arena, vault, target));

    if (!path)
        path = find_note_path(arena, vault, vault_path(arena, vault, beside));
    if (path)
        return path;

    struct strings named =
        index_notes_named(arena, vault->index, note_link_name(arena, span_of(target)));

    return named.count == 1 ? named.items[0] : NULL;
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

struct error *find_successor(struct memory **out, struct note_cache *note_cache,
                             const struct memory *memory)
{
    const char *pointer = memory_superseded_by(memory);

    *out = NULL;
    if (!pointer)
        return NULL;

    const struct memory *buried = memory->id ? memory : memory->loaded_note->whole;
    const struct entry *burial = ledger_latest(&buried->ledger, ENTRY_RETRACTION, NULL);
    const char *id = burial ? json_get_text(burial->json, "by") : NULL;

    /* The ledger names the successor by id, which outlasts a rename and finds it inside a note.
     * That holds unless someone has changed the pointer since. */
    if (id && text_equal(json_get_text(burial->json, "pointer"), pointer)) {
        struct error *err = find_id(out, note_cache, id);

        if (err || *out)
            return err;
    }
    return find_pointer(out, note_cache, memory->path, pointer);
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
    struct arena *arena = note_cache->arena;
    struct map visited = {0};

    *out = memory;
    for (;;) {
        struct memory *next;
        struct error *err = find_successor(&next, note_cache, *out);

        if (err || !next)
            return err;
        map_put(&visited, arena, memory_ref(arena, *out), *out);
        if (map_get(&visited, memory_ref(arena, next)))
            return NULL; /* the pointers form a circle */
        *out = next;
    }
}
