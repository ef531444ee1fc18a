#include "memory/cited.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "world/secret.h"

#include <string.h>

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

json_t *cited_file(struct arena *arena, const struct vault *vault, const struct roots *roots,
                   const char *default_root, const char *evidence)
{
    size_t length = strcspn(evidence, ":");
    const struct root *root =
        evidence[length] ? roots_find(roots, arena_strndup(arena, evidence, length)) : NULL;
    const char *rest = root ? evidence + length + 1 : evidence;
    const char *path = arena_strndup(arena, rest, strcspn(rest, ":#"));

    root = root ? root : roots_find(roots, default_root);

    const char *hash = root ? hash_in_root(arena, vault, root, path) : NULL;

    return hash ? json_own(arena, json_pack("{sssoss}", "root", root->name, "path", json_text(path),
                                            "hash", hash))
                : NULL;
}

bool cited_file_changed(struct arena *arena, const struct vault *vault, const struct roots *roots,
                        const struct memory *memory)
{
    const json_t *entry = memory->measurement ? memory->measurement->json : NULL;
    const json_t *cited = json_object_get(entry, "cited");
    const char *path = json_get_text(cited, "path");
    const struct root *root = path ? roots_find(roots, json_get_text(cited, "root")) : NULL;

    return root && roots_on_host(roots, json_get_text(entry, "host")) &&
           !text_equal(hash_in_root(arena, vault, root, path), json_get_text(cited, "hash"));
}
