#include "memory/cited.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/regex.h"
#include "memory/cited_local.h"
#include "world/keys.h"
#include "world/language.h"
#include "world/secret.h"

#include <stdlib.h>

enum { HASHED_SIZE_LIMIT = 16 * MIB, CITED_HASH_DIGITS = 12 };

static const char *hash_in_root(struct arena *arena, const struct vault *vault,
                                const struct root *root, const char *path)
{
    const char *real = path_real(arena, path_join(arena, root->folder, path));
    const char *in_vault = real ? path_within(real, vault->folder) : NULL;
    struct span bytes;

    if (!real || !path_within(real, root->folder) || secret_path(path_within(real, root->folder)) ||
        (in_vault && vault_is_note(vault, in_vault)))
        return NULL;

    struct arena *scratch = arena_new();
    const char *hash = error_failed(file_read(&bytes, scratch, real, HASHED_SIZE_LIMIT))
                           ? NULL
                           : hash_hex(arena, bytes, CITED_HASH_DIGITS);

    arena_free(scratch);
    return hash;
}

/* A word that could be a path, after a root's name or not, and the line that follows it. */
static const char pointer_pattern[] =
    "(?<![\\w:/@.~-])(?:([\\w-]+):(?=[^\\d\\s/]))?([\\w./@+-]*[\\w/])[`'\")]?"
    "(?:(?::|#L|,? \\(?lines? )(\\d+))?";

/* Whether a word that names nothing on disk is meant as a file all the same. */
static bool looks_like_file(const char *path, bool is_certain)
{
    const char *name = path_name(path), *slash = strchr(path, '/'), *dot = strchr(path + 1, '.');

    /* The first part of example.com/page is a host. */
    if (slash && dot && dot < slash)
        return false;
    if (language_of(path) || keys_format_of(path) != KEYS_NONE)
        return is_certain || slash || (name[0] | 0x20) == name[0];
    dot = strrchr(name, '.');
    return (is_certain || slash) && dot && is_letter(dot[1]) && (slash || text_equal(dot, ".log"));
}

/* The root that has the path: the default one before any other. NULL if none has it. */
static const struct root *root_having(struct arena *arena, const struct roots *roots,
                                      const struct root *first, const char *path)
{
    if (first && file_exists(path_join(arena, first->folder, path)))
        return first;
    ARRAY_EACH (root, roots) {
        if (file_exists(path_join(arena, root->folder, path)))
            return root;
    }
    return NULL;
}

/* Places one word of the evidence. `is_alone` says that there is no other word. */
static bool place_word(struct cited_place *out, struct arena *arena, const struct roots *roots,
                       const char *default_root, const struct regex_match *match, bool is_alone)
{
    const char *named = span_copy(arena, match->groups[1]);
    const char *path = path_normalize(arena, span_copy(arena, match->groups[2]));

    *out = (struct cited_place){.path = path};
    if (match->groups[3].data)
        out->line = strtoul(match->groups[3].data, NULL, 10);
    if (match->groups[1].data) {
        out->root = roots_find(roots, named);
        return out->root != NULL;
    }
    ARRAY_EACH (root, roots) {
        if (path[0] == '/' && path_within(path, root->folder)) {
            out->root = root;
            out->path = path_within(path, root->folder);
        }
    }
    if (path[0] == '/' || text_starts_with(path, ".."))
        return out->root != NULL;
    if (is_alone || out->line || strpbrk(path, "./"))
        out->root = root_having(arena, roots, roots_find(roots, default_root), path);
    if (out->root || !(is_alone || out->line) || !looks_like_file(path, out->line > 0))
        return out->root != NULL;
    /* It is in no root. If one of them is not here, it may be in that. */
    out->root = roots_find(roots, default_root);
    if (!out->root && !default_root && !roots->absent.count)
        out->root = roots->items;
    return out->root != NULL;
}

bool cited_place_find(struct cited_place *out, struct arena *arena, const struct vault *vault,
                      const struct roots *roots, const char *default_root, const char *evidence)
{
    const struct root *usual = roots_find(roots, default_root);
    const char *whole = arena_strndup(arena, evidence, strcspn(evidence, ":#"));
    struct regex *words = regex_builtin(arena, pointer_pattern, 0);
    struct regex_match match = {0};

    if (!roots->count || strstr(evidence, "://") || text_starts_with(evidence, "[[") ||
        text_starts_with(evidence, "run ") || text_starts_with(evidence, "history of ") ||
        strchr(evidence, '*') ||
        (*whole && vault_is_note(vault, whole) && file_exists(vault_path(arena, vault, whole))))
        return false;

    /* A name with spaces or other letters in it is only known for a path by being there. */
    const struct root *named = evidence[strlen(whole)] ? roots_find(roots, whole) : NULL;
    const char *rest = named ? evidence + strlen(whole) + 1 : evidence;
    const char *path = arena_strndup(arena, rest, strcspn(rest, ":#"));

    *out = (struct cited_place){named ? named : usual, path, 0};
    if (out->root && strchr(path, ' ') && file_exists(path_join(arena, out->root->folder, path)))
        return true;
    while (regex_find(&match, words, span_of(evidence), match.end) == REGEX_MATCH) {
        if (place_word(out, arena, roots, default_root, &match, !strchr(evidence, ' ')))
            return true;
    }
    return false;
}

json_t *cited_file(struct arena *arena, const struct vault *vault, const struct roots *roots,
                   const char *default_root, const char *evidence)
{
    struct cited_place place;

    if (!cited_place_find(&place, arena, vault, roots, default_root, evidence))
        return NULL;

    const char *hash = hash_in_root(arena, vault, place.root, place.path);

    if (!hash)
        return NULL;
    return json_own(arena, json_pack("{sssoss}", "root", place.root->name, "path",
                                     json_text(place.path), "hash", hash));
}

bool cited_file_changed(struct arena *arena, const struct vault *vault, const struct roots *roots,
                        const struct memory *memory)
{
    if (memory->stated != VERIFIED_MEASURED)
        return false;

    const json_t *entry = memory->measurement ? memory->measurement->json : NULL;
    const json_t *here =
        cited_local_load(arena, vault, memory->stamped_by ? memory->stamped_by : memory);
    bool is_newer = clock_parse_day(json_get_text(here, "date")) == memory->stated_day &&
                    text_equal(json_get_text(here, "evidence"), memory->evidence) &&
                    (!json_object_get(entry, "cited") ||
                     text_equal(json_get_text(here, "renews"), json_get_text(entry, "id")));
    const json_t *cited = json_object_get(is_newer ? here : entry, "cited");
    const char *path = json_get_text(cited, "path");
    const struct root *root = path ? roots_find(roots, json_get_text(cited, "root")) : NULL;

    return root && roots_on_host(roots, json_get_text(entry, "host")) &&
           !text_equal(hash_in_root(arena, vault, root, path), json_get_text(cited, "hash"));
}
