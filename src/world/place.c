#include "world/place.h"

#include "base/encoding.h"
#include "base/path.h"
#include "base/system.h"
#include "world/hidden.h"
#include "world/secret.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { SNIFF_BYTES = 512 };

static char *root_names(struct arena *arena, const struct roots *roots)
{
    struct strings names = {0};

    ARRAY_EACH (root, roots)
        ARRAY_PUSH(arena, &names, root->name);
    return strings_join(arena, &names, ", ");
}

struct error *place_root(const struct root **out, struct arena *arena, struct world *world,
                         const char *name)
{
    const struct roots *roots = world->roots;

    if (!name || !*name)
        name = world->preferred_root;
    if ((*out = roots_find(roots, name)))
        return NULL;
    if (!roots->count)
        return error_new(
            ERROR_INPUT,
            "there is no root %s here; name one with 'doxa config --this-vault roots.%s DIR'",
            name ? arena_printf(arena, "'%s'", name) : "to look in", text_or(name, "NAME"));
    if (name)
        return error_new(ERROR_INPUT, "there is no root '%s' here, only %s", name,
                         root_names(arena, roots));
    return error_new(ERROR_INPUT, "there are several roots, so add `root` with one of: %s",
                     root_names(arena, roots));
}

enum access place_access(struct arena *arena, struct world *world, const struct root *root,
                         const char *path)
{
    const char *absolute = path_join(arena, root->folder, path);

    if (hidden_is_machinery(absolute))
        return ACCESS_MACHINERY;
    if (hidden_is_note(arena, world, absolute))
        return ACCESS_MEMORY;
    /* The root's own name counts, since it may be `.ssh`; what lies above it does not. */
    return secret_path(path_join(arena, path_name(root->folder), path)) ? ACCESS_SECRET
                                                                        : ACCESS_OPEN;
}

/* Adds what only the disk can tell. */
static void classify(struct place *place, struct arena *arena, struct world *world)
{
    place->access = place_access(arena, world, place->root, place->path);
    if (!place->exists || access_is_hidden(place->access))
        return;
    if (S_ISDIR(place->status.st_mode) && hidden_is_git_folder(arena, place->absolute))
        place->access = ACCESS_MACHINERY;
    else if (hidden_is_hard_link(arena, world, &place->status))
        place->access = ACCESS_MEMORY;
}

static struct error *refuse_hidden(enum access access, const char *path)
{
    if (access == ACCESS_MEMORY)
        return error_new(ERROR_INPUT,
                         "%s is part of the memory, which is never evidence for itself; "
                         "the vault probe gives its counts and paths",
                         path);
    if (access == ACCESS_MACHINERY)
        return error_new(ERROR_INPUT,
                         "%s is among git's or doxa's own files, which are never evidence; "
                         "the history probe reads commits",
                         path);
    return NULL;
}

/* Follows the links in the part of the path that exists. */
static struct error *follow(const char **out, struct arena *arena, const char *absolute,
                            const char *name)
{
    const char *known = absolute, *real;
    struct stat status;

    while (!(real = path_real(arena, known))) {
        if (errno != ENOENT && errno != ENOTDIR)
            return error_new(ERROR_SYSTEM, "cannot look at %s: %s", name, strerror(errno));
        if (lstat(known, &status) == 0)
            return error_new(ERROR_INPUT, "%s is behind a link that leads to nothing in the root",
                             name);
        known = path_parent(arena, known);
    }
    *out = path_join(arena, real, path_within(absolute, known));
    return NULL;
}

static bool is_under_git_folder(struct arena *arena, const struct place *place)
{
    for (const char *path = place->path; *path;) {
        path = path_parent(arena, path);
        if (hidden_is_git_folder(arena, path_join(arena, place->root->folder, path)))
            return true;
    }
    return false;
}

/* An absolute path says which root it is in. */
static const char *root_holding(const struct world *world, const char *path)
{
    const struct root *best = NULL;

    ARRAY_EACH (root, world->roots)
        if (path_within(path, root->folder) && (!best || path_within(root->folder, best->folder)))
            best = root;
    return best ? best->name : NULL;
}

struct error *place_find(struct place *out, struct arena *arena, struct world *world,
                         const char *root_name, const char *path)
{
    struct error *err;

    *out = (struct place){0};
    if (!root_name && path[0] == '/')
        root_name = root_holding(world, path);
    if ((err = place_root(&out->root, arena, world, root_name)))
        return err;

    const char *folder = out->root->folder;
    const char *asked = path_normalize(arena, path_join(arena, folder, path));

    if (!path_within(asked, folder) || text_starts_with(path, "~/"))
        return error_new(ERROR_INPUT, "%s is outside the root '%s'", path, out->root->name);

    enum access by_name = place_access(arena, world, out->root, path_within(asked, folder));

    if ((err = refuse_hidden(by_name, path)) || (err = follow(&out->absolute, arena, asked, path)))
        return err;
    if (!(out->path = path_within(out->absolute, folder)))
        return error_new(ERROR_INPUT, "%s leads outside the root '%s'", path, out->root->name);
    out->exists = lstat(out->absolute, &out->status) == 0;
    classify(out, arena, world);
    if (is_under_git_folder(arena, out))
        out->access = ACCESS_MACHINERY;
    if (by_name > out->access)
        out->access = by_name;
    return refuse_hidden(out->access, path);
}

struct error *place_children(struct places *out, struct arena *arena, struct world *world,
                             const struct place *folder)
{
    struct strings names = {0};

    *out = (struct places){0};
    if (error_failed(folder_list(&names, arena, folder->absolute)))
        return error_new(ERROR_SYSTEM, "cannot list %s", place_name(folder));
    ARRAY_EACH (name, &names) {
        struct place child = {.root = folder->root,
                              .path = path_join(arena, folder->path, *name),
                              .absolute = path_join(arena, folder->absolute, *name),
                              .exists = true};

        if (lstat(child.absolute, &child.status) < 0) {
            if (errno == ENOENT)
                continue;
            return error_new(ERROR_SYSTEM, "cannot look at %s: %s", child.path, strerror(errno));
        }
        classify(&child, arena, world);
        ARRAY_PUSH(arena, out, child);
    }
    return NULL;
}

/* Spares reading all of a large binary file. UTF-16 text has no two NUL characters in a row. */
static bool starts_as_binary(int fd)
{
    char start[SNIFF_BYTES];
    ssize_t count = pread(fd, start, sizeof start, 0);

    return count > 0 && memmem(start, (size_t)count, "\0\0\0", 4);
}

struct error *place_read_as(struct span *out, struct arena *arena, const struct place *place,
                            const char *charset)
{
    const char *name = place_name(place);
    struct span bytes = {0};
    struct error *err = NULL;

    *out = (struct span){0};
    if (place->access != ACCESS_OPEN)
        return error_new(ERROR_INPUT, "%s is likely to hold secrets, so it is not read", name);
    if (!place->exists)
        return error_new(ERROR_SYSTEM, "%s does not exist; stat or list can show that", name);
    if (!S_ISREG(place->status.st_mode))
        return error_new(ERROR_SYSTEM, "%s is %s", name,
                         S_ISDIR(place->status.st_mode) ? "a folder" : "not a regular file");

    /* The path had no links when it was checked, and may not have gained one since. */
    int fd = system_open_without_links(place->absolute, O_RDONLY | O_NONBLOCK | O_NOCTTY);

    if (fd < 0)
        return error_new(ERROR_SYSTEM, "cannot read %s: %s", name, strerror(errno));
    if (!starts_as_binary(fd))
        err = place->status.st_size > WORLD_FILE_LIMIT
                  ? error_new(ERROR_SYSTEM, "%s is over the limit of %d MiB", name,
                              WORLD_FILE_LIMIT / MIB)
                  : file_read_stream(&bytes, arena, fd, name, WORLD_FILE_LIMIT);
    close(fd);
    if (!err && bytes.data && error_failed(encoding_decode_as(out, NULL, arena, bytes, charset)))
        *out = (struct span){0};
    return err;
}

struct error *place_read(struct span *out, struct arena *arena, const struct place *place)
{
    return place_read_as(out, arena, place, "UTF-8");
}

char *place_pointer(struct arena *arena, const char *root, const char *path, size_t line)
{
    struct buffer pointer = buffer_new(arena);

    if (root && !text_equal(root, ROOT_REPO))
        buffer_printf(&pointer, "%s:", root);
    buffer_add_text(&pointer, *path ? path : ".");
    if (line)
        buffer_printf(&pointer, ":%zu", line);
    return pointer.data;
}
