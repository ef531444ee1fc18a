#include "world/glob.h"

#include "base/clock.h"
#include "base/path.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_PATTERN = 4096, MOST_CHOICES = 4096 };

struct glob_walk {
    struct arena *arena;
    struct world *world;
    const struct root *root;
    struct strings parts, *found;
    bool folders_only;
    size_t choices;
    int64_t deadline;
};

static struct error *match_from(struct glob_walk *walk, const struct place *folder, size_t part);

char *glob_base(struct arena *arena, const char *pattern)
{
    return path_parent(arena, arena_strndup(arena, pattern, strcspn(pattern, "*?[{")));
}

static struct error *accept_match(struct glob_walk *walk, const struct place *place,
                                  const char *path)
{
    if (walk->folders_only && !S_ISDIR(place->status.st_mode))
        return NULL;
    if (place->access == ACCESS_MEMORY)
        return error_new(ERROR_INPUT,
                         "the pattern matches the memory's own notes, which are never evidence; "
                         "the vault probe counts them");
    ARRAY_PUSH(walk->arena, walk->found, arena_strdup(walk->arena, path));
    return NULL;
}

static struct error *match_child(struct glob_walk *walk, struct arena *scratch, struct place child,
                                 size_t part)
{
    const char *wanted = walk->parts.items[part], *path = child.path, *name = path_name(path);
    bool last = part + 1 == walk->parts.count, any_depth = text_equal(wanted, "**");
    struct error *err = NULL;

    if (child.access == ACCESS_MACHINERY ||
        (fnmatch(wanted, name, FNM_PERIOD) != 0 && !text_equal(wanted, name)))
        return NULL;
    /* `**` follows no link, so that it cannot loop. */
    if (S_ISLNK(child.status.st_mode) && !any_depth && (!last || walk->folders_only) &&
        folder_exists(child.absolute))
        err = place_find(&child, scratch, walk->world, walk->root->name, path);
    if (!err && last)
        err = accept_match(walk, &child, path);
    if (!err && S_ISDIR(child.status.st_mode) && (any_depth || !last))
        err = match_from(walk, &child, any_depth ? part : part + 1);
    return err;
}

static struct error *match_from(struct glob_walk *walk, const struct place *folder, size_t part)
{
    struct arena *scratch = arena_new();
    struct places children;
    struct error *err = place_children(&children, scratch, walk->world, folder);

    if (!err && clock_elapsed_ms() > walk->deadline)
        err = error_new(ERROR_SYSTEM, "the pattern ran out of time");
    if (!err && part + 1 < walk->parts.count && text_equal(walk->parts.items[part], "**"))
        err = match_from(walk, folder, part + 1);
    for (size_t i = 0; !err && i < children.count; i++)
        err = match_child(walk, scratch, children.items[i], part);
    arena_free(scratch);
    return err;
}

/* A second `**` in a row matches nothing more, and would walk every folder again. */
static struct strings parts_of(struct arena *arena, const char *pattern)
{
    struct strings parts = text_split(arena, pattern, '/');
    size_t kept = 0;

    ARRAY_EACH (part, &parts)
        if (!kept || !text_equal(*part, "**") || !text_equal(parts.items[kept - 1], "**"))
            parts.items[kept++] = *part;
    parts.count = kept;
    return parts;
}

static struct error *match_plain(struct glob_walk *walk, const char *pattern)
{
    const char *normal = path_normalize(walk->arena, pattern);
    const char *base = glob_base(walk->arena, normal);
    struct place folder;
    struct error *err = place_find(&folder, walk->arena, walk->world, walk->root->name, base);

    walk->parts = parts_of(walk->arena, path_within(normal, base));
    walk->folders_only = text_ends_with(pattern, "/");
    if (err || !folder.exists || !S_ISDIR(folder.status.st_mode) || !walk->parts.count)
        return err;
    return match_from(walk, &folder, 0);
}

/* The first innermost pair of braces with a comma in it. Those of a folder named `{id}` have none.
 */
static const char *find_choices(const char **close, const char *pattern)
{
    for (const char *open = pattern; (open = strchr(open, '{')); open++) {
        *close = open + 1 + strcspn(open + 1, "{}");
        if (**close == '}' && memchr(open, ',', (size_t)(*close - open)))
            return open;
    }
    return NULL;
}

static struct error *match_choices(struct glob_walk *walk, const char *pattern)
{
    const char *close = NULL, *open = find_choices(&close, pattern);
    struct error *err = NULL;

    if (clock_elapsed_ms() > walk->deadline)
        return error_new(ERROR_SYSTEM, "the pattern ran out of time");
    if (++walk->choices > MOST_CHOICES || strlen(pattern) > LONGEST_PATTERN)
        return error_new(ERROR_SYSTEM,
                         "the pattern is past the limit of 4,096 characters or choices");
    if (!open)
        return match_plain(walk, pattern);
    for (const char *choice = open + 1; !err && choice <= close;) {
        size_t length = strcspn(choice, ",}");

        err = match_choices(walk, arena_printf(walk->arena, "%.*s%.*s%s", (int)(open - pattern),
                                               pattern, (int)length, choice, close + 1));
        choice += length + 1;
    }
    return err;
}

struct error *glob_find(struct strings *out, struct arena *arena, struct world *world,
                        const struct root *root, const char *pattern)
{
    struct glob_walk walk = {.arena = arena,
                             .world = world,
                             .root = root,
                             .found = out,
                             .deadline = clock_elapsed_ms() + WORLD_TIME_LIMIT_MS};

    *out = (struct strings){0};

    struct error *err = match_choices(&walk, pattern);

    strings_sort_unique(out);
    return err;
}
