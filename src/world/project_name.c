#include "world/project_name.h"

#include "base/path.h"
#include "base/regex.h"
#include "world/keys.h"

#define GO_MODULE "(?m)^module (?:\\S+?/)*?([\\w-]+)(?:\\.\\w+)?(?:/v\\d+)?\\s*$"

static const struct {
    const char *file;
    const char *key; /* NULL for go.mod, which has no keys */
} manifests[] = {
    {"pyproject.toml", "project.name"}, {"pyproject.toml", "tool.poetry.name"},
    {"Cargo.toml", "package.name"},     {"go.mod", NULL},
    {"package.json", "name"},           {"composer.json", "name"},
    {"pubspec.yaml", "name"},
};

static const char *go_module_name(struct arena *arena, struct span text)
{
    struct regex_match match;

    if (regex_find(&match, regex_builtin(arena, GO_MODULE, 0), text, 0) != REGEX_MATCH)
        return NULL;
    return span_copy(arena, match.groups[1]);
}

static const char *name_at_key(struct arena *arena, const char *file, struct span text,
                               const char *key)
{
    struct keys keys;

    if (error_failed(keys_parse(&keys, arena, keys_format_of(file), text)))
        return NULL;

    struct key_matches found = keys_find(arena, &keys, key);

    if (!found.count || found.items[0]->kind != KEY_SCALAR)
        return NULL;
    return path_name(found.items[0]->value);
}

const char *project_name(struct arena *arena, struct world *world, const char *root)
{
    for (size_t i = 0; i < COUNT_OF(manifests); i++) {
        const char *file = manifests[i].file, *key = manifests[i].key;
        struct place place;
        struct span text;

        if (error_failed(place_find(&place, arena, world, root, file)) || !place.exists ||
            place.status.st_size > MIB || error_failed(place_read(&text, arena, &place)) ||
            !text.data)
            continue;

        const char *name = key ? name_at_key(arena, file, text, key) : go_module_name(arena, text);

        if (name && *name)
            return name;
    }
    return NULL;
}
