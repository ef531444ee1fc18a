#include "anchor/tasks.h"

#include "base/json.h"
#include "base/path.h"

#include <fnmatch.h>
#include <string.h>

enum reference_kind tasks_kind_of(const char *path)
{
    const char *name = path_name(path);

    if (text_equal(name, "package.json"))
        return REFERENCE_SCRIPT;
    if (text_equal_nocase(name, "makefile") || text_equal(name, "GNUmakefile") ||
        text_starts_with(name, "Makefile.") || text_ends_with(name, ".mk"))
        return REFERENCE_TARGET;
    return REFERENCE_PATH;
}

/* The words before the colon of each rule. */
static struct strings make_targets(struct arena *arena, struct span file)
{
    struct strings targets = {0};

    for (struct span line; span_next_line(&line, &file);) {
        const char *text = span_copy(arena, line), *end = text + strcspn(text, ":=#");

        if (text[0] == '\t' || *end != ':' || end[strspn(end, ":")] == '=')
            continue;

        struct strings words =
            text_split(arena, text_fold(arena, (struct span){text, (size_t)(end - text)}), ' ');

        ARRAY_EACH (word, &words)
            ARRAY_PUSH(arena, &targets, *word);
    }
    return targets;
}

static bool package_has(struct arena *arena, struct span file, const char *section,
                        const char *name)
{
    json_t *package;

    if (span_starts_with(file, "\xef\xbb\xbf"))
        file = span_slice(file, 3, file.length);
    /* One that does not parse gets the benefit of the doubt. */
    if (error_failed(json_parse(&package, arena, file)))
        return strstr(span_copy(arena, file), arena_printf(arena, "\"%s\"", name));
    return json_object_get(json_object_get(package, section), name);
}

bool tasks_define(enum reference_kind kind, struct span file, const char *name)
{
    if (!file.data || !memmem(file.data, file.length, name, strlen(name)))
        return false;

    struct arena *scratch = arena_new();
    struct strings targets =
        kind == REFERENCE_TARGET ? make_targets(scratch, file) : (struct strings){0};
    bool defined = kind == REFERENCE_TARGET ? strings_contain(&targets, name)
                                            : package_has(scratch, file, "scripts", name);

    arena_free(scratch);
    return defined;
}

static bool is_in_a_variable(struct arena *arena, struct span file, const char *name)
{
    bool continued = false;

    for (struct span line; span_next_line(&line, &file);) {
        const char *text = text_fold(arena, line);
        const char *value = continued                      ? text
                            : span_starts_with(line, "\t") ? NULL
                                                           : strchr(text, '=');
        struct strings words = text_split(arena, text_or(value, "") + (value && !continued), ' ');

        if (text[0] != '#' && strings_contain(&words, name))
            return true;
        continued = value && text_ends_with(text, "\\");
    }
    return false;
}

static bool make_may_provide(struct arena *arena, struct span file, const char *name)
{
    struct strings targets = make_targets(arena, file);
    bool computed = false;

    ARRAY_EACH (target, &targets) {
        char *pattern = arena_strdup(arena, *target), *stem = strchr(pattern, '%');

        computed |= strchr(pattern, '$') != NULL;
        if (stem)
            *stem = '*';
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return computed && is_in_a_variable(arena, file, name);
}

bool tasks_may_provide(enum reference_kind kind, struct span file, const char *name)
{
    struct arena *scratch = arena_new();
    bool provided = kind == REFERENCE_TARGET
                        ? make_may_provide(scratch, file, name)
                        : tasks_define(kind, file, name) ||
                              package_has(scratch, file, "dependencies", name) ||
                              package_has(scratch, file, "devDependencies", name);

    arena_free(scratch);
    return provided;
}
