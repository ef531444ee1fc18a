#include "encoder/hub.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "encoder/checkpoint.h"
#include "encoder/mapping.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { SHA1_DIGITS = 2 * HASH_SHA1_BYTES };

char *hub_user_cache(struct arena *arena, const char *name)
{
    return path_join(arena, environment_folder(arena, "XDG_CACHE_HOME", ".cache"), name);
}

bool hub_is_name(const char *model)
{
    const char *slash = strchr(model, '/');

    for (const char *at = model; *at; at++)
        if (!is_alphanumeric(*at) && !strchr("-_.", *at) && at != slash)
            return false;
    return slash && is_alphanumeric(*model) && is_alphanumeric(slash[1]);
}

char *hub_repository(struct arena *arena, const char *name)
{
    const char *home = text_or(environment_get("HF_HOME"), hub_user_cache(arena, "huggingface"));
    const char *cache = environment_get("HF_HUB_CACHE");
    struct strings parts = text_split(arena, name, '/');

    if (!cache)
        cache = path_join(arena, home, "hub");
    cache = environment_expand(arena, cache);
    return arena_printf(arena, "%s/models--%s", cache, strings_join(arena, &parts, "--"));
}

const char *hub_revision(const char *name)
{
    if (text_equal(name, DEFAULT_EMBEDDING_MODEL))
        return "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
    if (text_equal(name, MULTILINGUAL_EMBEDDING_MODEL))
        return "e8f8c211226b894fcb81acc59f3b34ba3efd5f42";
    if (text_equal(name, DEFAULT_RERANKING_MODEL))
        return "233902d25c440f23af6f7d6e94d2946bac0bee0a";
    return "main";
}

/* The weights are fetched last, so a snapshot that has them is whole. */
static const char *whole_snapshot(struct arena *arena, const char *repository, const char *commit)
{
    const char *folder = arena_printf(arena, "%s/snapshots/%s", repository, commit);

    return hub_is_checksum(commit) && file_exists(path_join(arena, folder, "model.safetensors"))
               ? folder
               : NULL;
}

struct error *hub_find(const char **out, struct arena *arena, const char *model)
{
    struct span head;

    if (!hub_is_name(model)) {
        *out = model;
        return folder_exists(model)
                   ? NULL
                   : error_new(ERROR_MISSING, "the model %s is neither a folder nor OWNER/NAME",
                               model);
    }

    const char *repository = hub_repository(arena, model);

    *out = whole_snapshot(arena, repository, hub_revision(model));
    if (!*out &&
        !error_failed(file_read(&head, arena, path_join(arena, repository, "refs/main"), KIB)))
        *out = whole_snapshot(arena, repository, span_copy(arena, span_trim(head)));
    return *out ? NULL : error_new(ERROR_MISSING, "the model %s has not been downloaded", model);
}

bool hub_is_checksum(const char *tag)
{
    size_t length = strspn(tag, "0123456789abcdef");

    return !tag[length] && (length == HASH_DIGITS || length == SHA1_DIGITS);
}

bool hub_checksum_matches(struct arena *arena, const char *tag, struct span bytes)
{
    const char *prefix = arena_printf(arena, "blob %zu", bytes.length);
    uint8_t digest[HASH_BYTES] = {0};

    if (strlen(tag) == HASH_DIGITS)
        return text_equal(tag, hash_hex(arena, bytes, HASH_DIGITS));
    hash_sha1(digest, (struct span){prefix, strlen(prefix) + 1}, bytes);
    return text_equal(tag, hash_format(arena, digest, SHA1_DIGITS));
}

/* A snapshot's file links to blobs/CHECKSUM. That may link on into a store that repositories share,
 * whose names look the same but are another kind of hash, so at most one link is followed. */
static const char *blob_name(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);

    if (length < 0 || hub_is_checksum(path_name(path)))
        return path_name(path);
    return path_name(arena_strndup(arena, target, (size_t)length));
}

struct error *hub_check_file(struct arena *arena, const char *path)
{
    const char *tag = blob_name(arena, path);
    struct arena *scratch = arena_new();
    struct span bytes;
    struct error *err = mapping_open(&bytes, scratch, path);

    if (!err && hub_is_checksum(tag) && !hub_checksum_matches(arena, tag, bytes))
        err = error_new(ERROR_INPUT, "%s is damaged: its checksum is wrong", path);
    arena_free(scratch);
    return err;
}

struct error *hub_check_folder(struct arena *arena, const char *folder)
{
    struct error *err = NULL;

    for (const char *const *name = checkpoint_files; *name && !err; name++)
        if (file_exists(path_join(arena, folder, *name)))
            err = hub_check_file(arena, path_join(arena, folder, *name));
    return err;
}
