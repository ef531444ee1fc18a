#include "vault/nested_files.h"

#include "base/file.h"
#include "base/path.h"
#include "vault/agent_files.h"
#include "vault/tracked.h"

#include <sys/stat.h>

/* A line that stands for git's index, and then the paths that were found in it. */
#define NESTED_FILES_CACHE VAULT_CACHE "/nested-files"

static bool is_nested_agent_file(struct arena *arena, const char *path)
{
    if (!strchr(path, '/') || strchr(path, '\n') || agent_file_kind(path) == AGENT_FILE_NONE ||
        !*agent_file_scope(arena, path))
        return false;
    for (const char *folder = agent_file_scope(arena, path); *folder;
         folder = path_parent(arena, folder))
        if (*path_name(folder) == '.' || agent_folder_is_vendored(folder))
            return false;
    return true;
}

/* NULL if git has no index. Git writes a new file each time. */
static const char *index_signature(struct arena *arena, const struct vault *vault)
{
    struct stat status;

    if (stat(path_join(arena, vault->git_folder, "index"), &status) < 0)
        return NULL;
    return arena_printf(arena, "%llu %lld %lld.%ld\n", (unsigned long long)status.st_ino,
                        (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                        status.st_mtim.tv_nsec);
}

/* The paths of tracked agent files in subfolders, one to a line. They are cached under
 * `signature`. */
static const char *find_paths(struct arena *arena, const struct vault *vault, const char *signature)
{
    const char *cache = vault_path(arena, vault, NESTED_FILES_CACHE);
    struct span known;

    if (!error_failed(file_read(&known, arena, cache, MIB)) && span_starts_with(known, signature))
        return known.data + strlen(signature);

    struct strings tracked = tracked_paths(arena, vault->git_folder);
    const char *prefix = vault_prefix(vault);
    struct buffer found = buffer_new(arena);

    buffer_add_text(&found, signature);
    ARRAY_EACH (path, &tracked) {
        const char *own = path_within(*path, prefix);

        if (own && is_nested_agent_file(arena, own))
            buffer_printf(&found, "%s\n", own);
    }
    if (folder_exists(vault_path(arena, vault, VAULT_CACHE)))
        error_free(file_replace(cache, buffer_span(&found), false));
    return found.data + strlen(signature);
}

void nested_files_include(struct vault *vault)
{
    struct strings *include = &vault->settings.include;

    if (!vault->git_folder || !include->count ||
        !json_get_flag(vault->settings.all, "agent_files", false))
        return;

    struct arena *scratch = arena_new();
    const char *signature = index_signature(scratch, vault);
    struct strings paths = {0};

    if (signature)
        paths = text_split(scratch, find_paths(scratch, vault, signature), '\n');
    ARRAY_EACH (path, &paths) {
        const char *pattern = path_as_pattern(scratch, *path);

        if (!strings_contain(include, pattern) && is_nested_agent_file(scratch, *path))
            ARRAY_PUSH(vault->arena, include, arena_strdup(vault->arena, pattern));
    }
    arena_free(scratch);
}
