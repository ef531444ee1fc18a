#include "query/dead_links.h"

#include "base/path.h"
#include "index/lookup.h"
#include "note/inline.h"

/* Links ignore case, and may leave out `.md`. */
static const char *comparable(struct arena *arena, const char *path)
{
    char *plain = text_lower(arena, path_normalize(arena, path));

    if (text_ends_with(plain, ".md"))
        plain[strlen(plain) - strlen(".md")] = '\0';
    return plain;
}

/* From the note's folder, else from the vault's, else the only note whose path ends so. */
static const char *linked_path(struct note_cache *note_cache, const char *from, const char *name,
                               const char *target)
{
    struct arena *arena = note_cache->arena;
    struct strings named = index_notes_named(arena, note_cache->vault->index, name);
    const char *beside = comparable(arena, path_join(arena, path_parent(arena, from), target));
    const char *whole = comparable(arena, target + strspn(target, "/"));
    const char *ending = arena_printf(arena, "/%s", whole), *from_top = NULL, *by_ending = NULL;
    size_t endings = 0;

    ARRAY_EACH (path, &named) {
        const char *candidate = comparable(arena, *path);

        if (text_equal(candidate, beside))
            return *path;
        from_top = text_equal(candidate, whole) ? *path : from_top;
        by_ending = text_ends_with(candidate, ending) ? *path : by_ending;
        endings += by_ending == *path;
    }
    return from_top || endings != 1 || strchr("./", *target) ? from_top : by_ending;
}

/* The target is decoded already, so a `%` in it is itself. */
static const char *name_of(struct arena *arena, const char *target)
{
    return comparable(arena, text_fold(arena, span_of(path_name(target))));
}

struct error *find_live_end(const struct memory **out, struct note_cache *note_cache,
                            const struct memory *tombstone)
{
    struct error *err = find_chain_end(out, note_cache, tombstone);

    if (err || (*out)->dead)
        *out = NULL;
    return err;
}

static struct error *follow(struct dead_link *dead, struct note_cache *note_cache, const char *from)
{
    const char *name = name_of(note_cache->arena, dead->link.target);
    const char *path = index_has_tombstone_named(note_cache->vault->index, name)
                           ? linked_path(note_cache, from, name, dead->link.target)
                           : NULL;
    struct loaded_note *loaded_note;

    if (!path || text_equal(path, from) ||
        error_failed(note_cache_load(&loaded_note, note_cache, path)) || !loaded_note->whole->dead)
        return NULL;
    dead->tombstone = loaded_note->whole;

    struct error *err = find_live_end(&dead->live, note_cache, dead->tombstone);

    dead->is_record =
        text_equal(from, dead->live ? dead->live->path
                                    : json_get_text(loaded_note->note.stamp.keys, STAMP_ORIGIN));
    return err;
}

struct error *query_dead_links(struct dead_links *out, struct note_cache *note_cache,
                               const struct loaded_note *loaded_note)
{
    struct note_links links = note_find_links(note_cache->arena, &loaded_note->note);
    struct error *err = NULL;

    *out = (struct dead_links){0};
    for (size_t i = 0; !err && i < links.count; i++) {
        struct dead_link dead = {.link = links.items[i]};

        if (!(err = follow(&dead, note_cache, loaded_note->path)) && dead.tombstone)
            ARRAY_PUSH(note_cache->arena, out, dead);
    }
    return error_first(err, index_error(note_cache->vault->index));
}

static const char *wikilink_target(struct note_cache *note_cache, const char *path)
{
    struct arena *arena = note_cache->arena;
    bool is_unique =
        index_notes_named(arena, note_cache->vault->index, name_of(arena, path)).count == 1;
    const char *target = is_unique ? path_name(path) : path;

    if (strpbrk(target, "[]|#^\\\r\n"))
        return NULL;
    return text_ends_with(target, ".md")
               ? arena_strndup(arena, target, strlen(target) - strlen(".md"))
               : target;
}

const char *dead_link_mended(struct note_cache *note_cache, const char *from,
                             const struct dead_link *dead)
{
    struct arena *arena = note_cache->arena;

    if (!dead->live)
        return NULL;
    if (dead->link.is_wikilink)
        return wikilink_target(note_cache, dead->live->path);
    return inline_link_target(arena,
                              path_relative(arena, path_parent(arena, from), dead->live->path));
}
