#include "vault/project.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "vault/machine.h"
#include "vault/vault.h"

const char *project_nearest_with(struct arena *arena, const char *folder, const char *name)
{
    for (; !file_exists(path_join(arena, folder, name)); folder = path_parent(arena, folder))
        if (!*folder || text_equal(folder, "/"))
            return NULL;
    return folder;
}

/* Where a file of git's in `folder` points, after its `prefix`. NULL if there is none. */
static const char *follow(struct arena *arena, const char *folder, const char *name,
                          const char *prefix)
{
    struct span text;

    if (error_failed(file_read(&text, arena, path_join(arena, folder, name), MIB)) ||
        !span_starts_with(text, prefix))
        return NULL;
    return path_join(arena, folder,
                     span_copy(arena, span_trim(span_slice(text, strlen(prefix), text.length))));
}

/* In a linked work tree or a submodule, `.git` is a file that names the real folder. */
const char *project_git_folder(struct arena *arena, const char *work_tree)
{
    const char *plain = path_join(arena, work_tree, ".git");

    return folder_exists(plain) ? plain
                                : text_or(follow(arena, work_tree, ".git", "gitdir:"), plain);
}

const char *project_common_git_folder(struct arena *arena, const char *git_folder)
{
    return text_or(follow(arena, git_folder, "commondir", ""), git_folder);
}

const char *project_folder(struct arena *arena, const char *folder)
{
    const char *work_tree = project_nearest_with(arena, folder, ".git");
    const char *common =
        work_tree ? follow(arena, project_git_folder(arena, work_tree), "commondir", "") : NULL;

    common = common ? path_real(arena, common) : NULL;
    if (common && text_equal(path_name(common), ".git"))
        return path_parent(arena, common);
    return text_or(work_tree, folder);
}

static const char *real_folder(struct arena *arena, const char *written)
{
    const char *path = environment_expand(arena, text_or(written, ""));

    return *path == '/' ? path_real(arena, path) : NULL;
}

const char *project_private_vault(struct arena *arena, const char *folder)
{
    const char *name, *found = NULL, *innermost = "";
    json_t *vaults = machine_vaults(arena), *settings;
    const char *main_tree = json_object_size(vaults) ? project_folder(arena, folder) : folder;

    json_object_foreach (vaults, name, settings) {
        const char *project = real_folder(arena, json_get_text(settings, "project"));
        const char *vault = project ? real_folder(arena, name) : NULL;

        if (vault && (path_within(folder, project) || text_equal(main_tree, project)) &&
            strlen(project) > strlen(innermost) &&
            file_exists(path_join(arena, vault, VAULT_CONFIG))) {
            found = vault;
            innermost = project;
        }
    }
    return found;
}
