/* Which of the paths that a note mentions git ignores. */
#include "anchor/bind/paths.h"
#include "base/path.h"
#include "base/process.h"

#include <string.h>

/* The paths as they are written, and where they once were. */
static struct strings paths_to_ask_about(struct binder *binder, const struct mention *mention)
{
    struct strings paths = paths_meant(binder, mention), inside = {0};
    const struct tree_entry *removed = path_find_removed(binder, mention);

    if (removed)
        ARRAY_PUSH(binder->arena, &paths, removed->path);
    ARRAY_EACH (path, &paths)
        if (**path && !strchr("/:", **path) && !text_starts_with(*path, "..") &&
            !path_is_beyond_sight(binder, *path, NOW))
            ARRAY_PUSH(binder->arena, &inside, *path);
    return inside;
}

/* Returns the nearest folder above a path that is gone, which is "" for the top. */
static const char *folder_that_remains(const struct tree_entry *gone)
{
    while (gone->parent && !tree_exists(gone, NOW))
        gone = gone->parent;
    return gone->path;
}

/* Some patterns match only folders, so each path is asked about as a file and as a folder. */
static void ask_about(struct buffer *asked, const char *path)
{
    buffer_add(asked, path, strlen(path) + 1);
    buffer_add_text(asked, path);
    buffer_add(asked, "/", sizeof "/");
}

static struct span all_questions(struct binder *binder)
{
    struct buffer asked = buffer_new(binder->arena);

    ARRAY_EACH (passage, &binder->passages) {
        ARRAY_EACH (mention, &(*passage)->mentions) {
            if ((*mention)->form > MENTION_TREE_ENTRY ||
                bind_path(binder, *mention, NOW).outcome != BINDING_ABSENT)
                continue;

            struct strings paths = paths_to_ask_about(binder, *mention);
            const struct tree_entry *removed = path_find_removed(binder, *mention);
            const char *above = removed ? folder_that_remains(removed) : "";

            ARRAY_EACH (path, &paths)
                ask_about(&asked, *path);
            if (*above && !path_is_beyond_sight(binder, above, NOW))
                ask_about(&asked, above);
        }
    }
    return buffer_span(&asked);
}

struct error *paths_find_ignored(struct binder *binder)
{
    struct span asked = all_questions(binder), answer;
    bool cut;

    if (!asked.length || !binder->tree.in_git)
        return NULL;

    struct error *err = git_read_part(&answer, &cut, binder->arena, binder->tree.top,
                                      process_arguments(binder->arena, "check-ignore", "--no-index",
                                                        "--stdin", "-z", "--verbose", NULL),
                                      asked);

    /* Each answer is a file of patterns, a line, the pattern and the path. Git takes a blank line
     * that ends in CRLF for an empty pattern, which matches every folder. */
    while (!err && git_next_field(&answer) && git_next_field(&answer)) {
        const char *pattern = git_next_field(&answer), *path = git_next_field(&answer);

        if (path && *pattern && *pattern != '!')
            map_put(&binder->ignored, binder->arena, path_normalize(binder->arena, path), binder);
    }
    return err;
}

bool path_is_ignored(struct binder *binder, const struct case_file *found)
{
    struct strings paths = paths_to_ask_about(binder, found->mention);

    /* A program is often ignored by a name that its folder of source, or the top of a drawing, has
     * too. */
    if (found->then.is_firm)
        return map_get(&binder->ignored, found->then.file->path) &&
               !map_get(&binder->ignored, folder_that_remains(found->then.file));
    ARRAY_EACH (path, &paths)
        if (map_get(&binder->ignored, *path))
            return true;
    return false;
}
