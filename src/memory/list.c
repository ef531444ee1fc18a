#include "memory/list.h"

#include "anchor/saved.h"
#include "base/path.h"
#include "index/lookup.h"

static struct error *check_choice(struct arena *arena, const char *name, const char *value,
                                  const char *choices)
{
    struct strings allowed = text_split(arena, choices, ' ');

    if (!value || strings_contain(&allowed, value))
        return NULL;
    return error_new(ERROR_INPUT, "'%s' is not a %s; use %s", value, name,
                     strings_join(arena, &allowed, ", "));
}

static const char *keys_of(struct arena *arena, json_t *object)
{
    struct buffer keys = buffer_new(arena);

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        buffer_printf(&keys, "%s ", json_object_iter_key(at));
    return keys.data;
}

struct error *filter_check(struct arena *arena, const struct vault *vault,
                           const struct filter *filter)
{
    struct error *err;

    if ((err = check_choice(arena, "stamp", filter->stamp, "measured claimed inferred none")) ||
        (err = check_choice(arena, "stamp", filter->counts_as, "measured claimed inferred")) ||
        (err = check_choice(arena, "role", filter->role, "fact rule record plan")) ||
        (err = check_choice(arena, "status", filter->status, FILTER_STATUSES)) ||
        (err = check_choice(arena, "class", filter->class_name,
                            keys_of(arena, vault->settings.model.half_lives))))
        return err;
    return check_choice(arena, "kind", filter->kind, keys_of(arena, vault->settings.model.priors));
}

static bool fits(const char *wanted, const char *value)
{
    return !wanted || text_equal_nocase(wanted, value);
}

static bool path_fits(const char *wanted, const char *path)
{
    return !wanted || path_within(path, wanted) || settings_pattern_matches(wanted, path);
}

bool filter_accepts_path(const struct filter *filter, const char *path)
{
    return path_fits(filter->path, path);
}

bool filter_accepts(const struct filter *filter, const struct memory *memory)
{
    return !memory->unborn && (!memory->dead || filter->all || filter->status) &&
           fits(filter->stamp, text_or(memory->verified, "none")) &&
           fits(filter->counts_as, verified_name(memory->counts_as)) &&
           fits(filter->role, role_name(memory->role)) &&
           fits(filter->status, memory->projection.status) &&
           fits(filter->class_name, memory->class_name) && fits(filter->kind, memory->kind) &&
           fits(filter->holder, memory_holder(memory)) && path_fits(filter->path, memory->path);
}

static void release_arena(void *arena)
{
    arena_free(arena);
}

static struct error *walk_note(struct memories *out, struct arena *arena, struct vault *vault,
                               const struct walk *walk, const char *path)
{
    struct arena *own = arena_new();
    size_t before = out->count;
    struct loaded_note *loaded_note;
    struct error *err = load_note(&loaded_note, own, vault, path);

    if (!err && walk->wholes && loaded_note_has_own_memory(loaded_note) &&
        walk->accepts(loaded_note->whole, walk->context))
        ARRAY_PUSH(arena, out, loaded_note->whole);
    for (size_t i = 0; !err && i < loaded_note->claims.count; i++)
        if (walk->accepts(&loaded_note->claims.items[i], walk->context))
            ARRAY_PUSH(arena, out, &loaded_note->claims.items[i]);
    if (out->count > before)
        arena_defer(arena, release_arena, own);
    else
        arena_free(own);
    if (!err || err->kind == ERROR_SYSTEM)
        return err;
    /* It changed since the index saw it. */
    vault_warn(vault, "skipped %s", error_take(arena, err));
    return NULL;
}

static bool is_watched(struct vault *vault, const struct indexed_note *note)
{
    return note->recorded || vault_rule(vault, note->path).load_bearing ||
           saved_note_matters(vault, note->path);
}

struct error *query_walk(struct memories *out, struct arena *arena, struct vault *vault,
                         struct walk walk)
{
    struct indexed_notes notes = index_notes(arena, vault->index);
    struct error *err = index_error(vault->index);

    *out = (struct memories){0};
    for (size_t i = 0; !err && i < notes.count; i++) {
        const struct indexed_note *note = &notes.items[i];

        if (!note->problem && path_fits(walk.path, note->path) &&
            (!walk.watched_only || is_watched(vault, note)))
            err = walk_note(out, arena, vault, &walk, note->path);
    }
    return err;
}

static bool accepts_filtered(const struct memory *memory, const void *filter)
{
    return filter_accepts(filter, memory);
}

struct error *query_list(struct memories *out, struct arena *arena, struct vault *vault,
                         const struct filter *filter)
{
    struct error *err = filter_check(arena, vault, filter);

    return err ? err
               : query_walk(out, arena, vault,
                            (struct walk){accepts_filtered, filter, .path = filter->path});
}
