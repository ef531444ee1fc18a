#include "base/path.h"

#include "base/buffer.h"
#include "base/text.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    size_t folder_length = name[0] == '/' ? 0 : strlen(folder);
    char *path = arena_alloc(arena, folder_length + strlen(name) + 2);
    char *end = stpcpy(path, folder_length ? folder : "");

    if (folder_length && end[-1] != '/' && *name)
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

char *path_parent(struct arena *arena, const char *path)
{
    size_t length = (size_t)(path_name(path) - path);

    return arena_strndup(arena, path, length > 1 ? length - 1 : length);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *path_normalize(struct arena *arena, const char *path)
{
    struct strings parts = text_split(arena, path, '/');
    bool absolute = path[0] == '/';
    size_t kept = 0;

    ARRAY_EACH (part, &parts) {
        bool up = text_equal(*part, "..");

        if (up && kept && !text_equal(parts.items[kept - 1], ".."))
            kept--;
        else if (!text_equal(*part, ".") && !(up && absolute))
            parts.items[kept++] = *part;
    }
    parts.count = kept;
    return arena_printf(arena, "%s%s", absolute ? "/" : "", strings_join(arena, &parts, "/"));
}

const char *path_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);

    if (strncmp(path, folder, length) != 0)
        return NULL;
    if (!length || folder[length - 1] == '/' || !path[length])
        return path + length;
    return path[length] == '/' ? path + length + 1 : NULL;
}

char *path_relative(struct arena *arena, const char *folder, const char *path)
{
    struct buffer way = buffer_new(arena);

    for (; !path_within(path, folder); folder = path_parent(arena, folder))
        buffer_add_text(&way, "../");
    buffer_add_text(&way, path_within(path, folder));
    return way.data;
}

char *path_real(struct arena *arena, const char *path)
{
    char real[PATH_MAX];

    return arena_strdup(arena, realpath(path, real));
}

char *path_resolve(struct arena *arena, const char *path)
{
    const char *existing = path, *real;

    while (!(real = path_real(arena, *existing ? existing : ".")) &&
           strlen(existing) > (*path == '/'))
        existing = path_parent(arena, existing);
    return path_normalize(arena,
                          path_join(arena, text_or(real, existing), path_within(path, existing)));
}

static const char *after_part(const char *path)
{
    path += strcspn(path, "/");
    return path + strspn(path, "/");
}

static void copy_first_part(char out[NAME_MAX + 1], const char *path)
{
    size_t length = 0;

    for (; length < NAME_MAX && path[length] && path[length] != '/'; length++)
        out[length] = path[length];
    out[length] = '\0';
}

static bool part_matches(const char *pattern, const char *path)
{
    char wanted[NAME_MAX + 1], name[NAME_MAX + 1];

    copy_first_part(wanted, pattern);
    copy_first_part(name, path);
    return fnmatch(wanted, name, 0) == 0 || strcmp(wanted, name) == 0;
}

bool path_matches(const char *pattern, const char *path)
{
    const char *retry_pattern = NULL, *retry_path = NULL;

    /* Going back only to the latest `**` keeps this quadratic at worst. */
    while (*pattern || *path) {
        if (text_starts_with(pattern, "**/") || text_equal(pattern, "**")) {
            retry_pattern = pattern = after_part(pattern);
            retry_path = path;
        } else if (*pattern && *path && part_matches(pattern, path)) {
            pattern = after_part(pattern);
            path = after_part(path);
        } else if (retry_path && *retry_path) {
            pattern = retry_pattern;
            path = retry_path = after_part(retry_path);
        } else {
            return false;
        }
    }
    return true;
}

bool path_ends_with(struct span path, struct span tail)
{
    if (path.length < tail.length)
        return false;

    size_t start = path.length - tail.length;

    return memcmp(path.data + start, tail.data, tail.length) == 0 &&
           (start == 0 || path.data[start - 1] == '/');
}

char *path_as_pattern(struct arena *arena, const char *path)
{
    struct buffer pattern = buffer_new(arena);

    buffer_add_char(&pattern, '/');
    for (; *path; path++) {
        if (strchr("*?[\\", *path))
            buffer_add_char(&pattern, '\\');
        buffer_add_char(&pattern, *path);
    }
    return pattern.data;
}
