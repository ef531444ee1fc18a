/* What a root's manifests declare, today and in the past. */
#include "anchor/binding.h"
#include "base/path.h"

#include <ctype.h>
#include <string.h>

/* Former names are gathered from this many versions of a manifest, spread over its history. */
enum { SAMPLED_VERSIONS = 8, MOST_MANIFESTS_SAMPLED = 60, SHORTEST_PACKAGE = 2 };
enum { MOST_VERSIONS_READ = 200 };

static const char *const other_names[][2] = {
    {"golang", "go"},
    {"postgresql", "postgres"},
    {"tailwindcss", "tailwind"},
    {"python3", "python"},
    {"jdk", "java"},
    {"openjdk", "java"},
    {"eclipsetemurin", "java"},
    {"mongodb", "mongo"},
    {"rubyonrails", "rails"},
    {"msrv", "rust"},
    {"laravelframework", "laravel"},
    {"angularcore", "angular"},
    {"nestjscore", "nest"},
    {"springbootstarterparent", "springboot"},
    {"orgspringframeworkboot", "springboot"},
};

char *package_key(struct arena *arena, const char *name)
{
    char *key = arena_alloc(arena, strlen(name) + 1);
    size_t length = 0;

    for (; *name; name++)
        if (is_alphanumeric(*name))
            key[length++] = (char)tolower((unsigned char)*name);
    if (length > 4 && text_ends_with(key, "js"))
        key[length - 2] = '\0';
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (text_equal(key, other_names[i][0]))
            return arena_strdup(arena, other_names[i][1]);
    return key;
}

/* A Go module, `host/owner/name/v2`, is also known as `owner/name` and as `name`. */
static struct strings keys_of(struct arena *arena, const char *name)
{
    struct strings keys = {0};
    const char *slash = strchr(name, '/'), *dot = strchr(name, '.');

    ARRAY_PUSH(arena, &keys, package_key(arena, name));
    if (!slash || !dot || dot > slash)
        return keys;

    const char *last = path_name(name);

    if (last[0] == 'v' && is_digit(last[1]))
        name = path_parent(arena, name);
    for (slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        ARRAY_PUSH(arena, &keys, package_key(arena, slash));
    ARRAY_PUSH(arena, &keys, package_key(arena, name));
    return keys;
}

static const struct manifest *manifest_of(struct binder *binder, struct file_version *version)
{
    if (version->manifest)
        return version->manifest;
    version->manifest = arena_alloc(binder->arena, sizeof *version->manifest);
    *version->manifest =
        manifest_read(binder->formats, version->file->path, tree_bytes(&binder->tree, version));
    if (version->manifest->problem && version->newest == NOW)
        ARRAY_PUSH(
            binder->arena, &binder->result->unparsed,
            arena_printf(binder->arena, "%s: %s", version->file->path, version->manifest->problem));
    return version->manifest;
}

static void learn_names(struct binder *binder, const struct manifest *manifest, struct map *known)
{
    ARRAY_EACH (declared, manifest) {
        if (declared->kind == DECLARED_PROGRAM)
            map_put(&binder->programs, binder->arena, declared->name, binder);
        if (declared->kind > DECLARED_PROGRAM || map_get(known, declared->name))
            continue;
        map_put(known, binder->arena, declared->name, binder);

        struct strings keys = keys_of(binder->arena, declared->name);

        ARRAY_EACH (key, &keys)
            if (strlen(*key) >= SHORTEST_PACKAGE)
                map_put(&binder->packages, binder->arena, *key, binder);
    }
}

/* Go's programs are the folders of `cmd/`, and others with a `main.go`; a script's is its name. */
static void learn_programs_by_place(struct binder *binder)
{
    const struct tree_entry *commands = map_get(&binder->tree.by_path, "cmd");
    const struct tree_entry *scripts = map_get(&binder->tree.by_path, "bin");
    const struct tree_entry *folders[] = {commands, scripts, binder->tree.root};

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (!folders[i])
            continue;
        ARRAY_EACH (child, &folders[i]->children)
            if (folders[i] == commands ||
                ((*child)->versions.count && (*child)->versions.items[0]->is_executable))
                map_put(&binder->programs, binder->arena, (*child)->name, binder);
    }

    struct tree_entries mains = tree_named(&binder->tree, "main.go");

    ARRAY_EACH (file, &mains)
        if (text_equal((*file)->name, "main.go") && (*file)->parent->parent == binder->tree.root)
            map_put(&binder->programs, binder->arena, (*file)->parent->name, binder);
}

void declarations_prepare(struct binder *binder)
{
    struct file_versions sample = {0};
    struct map known = {0};

    binder->formats = manifest_formats_new(binder->arena);
    ARRAY_EACH (file, &binder->tree.files) {
        /* A site for the documents has tasks and dependencies like any other package. */
        bool is_in_use = (*file)->purpose <= PURPOSE_TEST || (*file)->purpose == PURPOSE_DOCUMENT;

        if (!is_in_use || !manifest_is_known(binder->formats, (*file)->path))
            continue;
        ARRAY_PUSH(binder->arena, &binder->manifests, *file);

        const struct file_versions *versions = &(*file)->versions;
        size_t step = versions->count / SAMPLED_VERSIONS + 1;
        bool is_near_top = strchr((*file)->path, '/') == strrchr((*file)->path, '/');

        if (!is_near_top && binder->manifests.count > MOST_MANIFESTS_SAMPLED &&
            !binder->request->since)
            step = versions->count;
        for (size_t i = 0; i < versions->count; i += step)
            ARRAY_PUSH(binder->arena, &sample, versions->items[i]);
    }
    tree_load(&binder->tree, &sample);
    ARRAY_EACH (version, &sample)
        learn_names(binder, manifest_of(binder, *version), &known);
    learn_programs_by_place(binder);
}

/* All that was declared at one moment, by the name that a mention would have. */
struct declared_then {
    struct map by_name[DECLARED_KINDS]; /* to a struct declaration_list */
    struct strings unparsed;            /* file names */
};

static void file_declaration(struct binder *binder, struct declared_then *then,
                             struct declaration declaration)
{
    const struct declared *declared = declaration.declared;
    struct strings keys = {0};

    if (declared->kind >= DECLARED_TASK)
        ARRAY_PUSH(binder->arena, &keys, declared->value);
    else
        keys = keys_of(binder->arena, declared->name);
    strings_sort_unique(&keys);
    ARRAY_EACH (key, &keys) {
        struct declaration_list *list =
            map_ensure(&then->by_name[declared->kind], binder->arena, *key, sizeof *list);

        ARRAY_PUSH(binder->arena, list, declaration);
    }
}

static const struct declared_then *declared_at(struct binder *binder, moment when)
{
    const char *key = arena_printf(binder->arena, "%zu", when);
    struct declared_then *then = map_get(&binder->declared, key);
    struct file_versions versions = {0};

    if (then)
        return then;
    then = map_ensure(&binder->declared, binder->arena, key, sizeof *then);
    ARRAY_EACH (file, &binder->manifests)
        if (tree_version(*file, when))
            ARRAY_PUSH(binder->arena, &versions, tree_version(*file, when));
    tree_load(&binder->tree, &versions);
    ARRAY_EACH (version, &versions) {
        const struct manifest *manifest = manifest_of(binder, *version);

        if (manifest->problem)
            ARRAY_PUSH(binder->arena, &then->unparsed, (*version)->file->path);
        ARRAY_EACH (declared, manifest)
            file_declaration(binder, then, (struct declaration){declared, *version});
    }
    return then;
}

struct declaration_list declarations_at(struct binder *binder, enum declared_kind kind,
                                        const char *key, moment when)
{
    const struct declaration_list *list = map_get(&declared_at(binder, when)->by_name[kind], key);

    return list ? *list : (struct declaration_list){0};
}

bool declarations_are_in_doubt(struct binder *binder, const struct tree_entry *manifest)
{
    ARRAY_EACH (path, &declared_at(binder, NOW)->unparsed)
        if (!manifest || text_equal(path_name(*path), manifest->name))
            return true;
    return false;
}

bool manifest_once_declared(struct binder *binder, const struct tree_entry *manifest,
                            enum declared_kind kind, const char *value)
{
    struct file_versions latest = manifest->versions;

    if (latest.count > MOST_VERSIONS_READ)
        latest.count = MOST_VERSIONS_READ;
    tree_load(&binder->tree, &latest);
    ARRAY_EACH (version, &latest) {
        if (!span_contains(tree_bytes(&binder->tree, *version), value))
            continue;
        ARRAY_EACH (declared, manifest_of(binder, *version))
            if (declared->kind == kind && text_equal(declared->value, value))
                return true;
    }
    return false;
}

struct binding binding_of_declaration(const struct declaration *declaration,
                                      enum binding_outcome outcome)
{
    const struct declared *declared = declaration->declared;

    return (struct binding){.outcome = outcome,
                            .is_firm = true,
                            .file = declaration->version->file,
                            .line = declared->line,
                            .name = declared->name,
                            .value = declared->value};
}
