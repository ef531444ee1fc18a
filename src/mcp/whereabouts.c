#include "mcp/whereabouts.h"

#include "base/environment.h"
#include "base/path.h"
#include "vault/project.h"
#include "vault/vault.h"

#include <string.h>

/* A client may leave a variable of its settings unexpanded, as in `-C ${workspaceFolder}`. */
static bool is_placeholder(const char *start)
{
    return start && text_starts_with(start, "${");
}

bool whereabouts_are_fixed(const char *start)
{
    return (start && !is_placeholder(start)) || environment_get("DOXA_VAULT");
}

static bool has_vault(struct arena *arena, const char *folder)
{
    return project_nearest_with(arena, folder, VAULT_CONFIG) ||
           project_private_vault(arena, folder);
}

const char *whereabouts_choose(struct arena *arena, const char *start, const struct strings *roots)
{
    if (whereabouts_are_fixed(start))
        return is_placeholder(start) ? NULL : start;

    const char *here = path_real(arena, ".");
    const char *vault_here = here ? project_nearest_with(arena, here, VAULT_CONFIG) : NULL;
    struct strings projects = {0};

    ARRAY_EACH (root, roots)
        ARRAY_PUSH(arena, &projects, *root);
    if (environment_get("CLAUDE_PROJECT_DIR"))
        ARRAY_PUSH(arena, &projects, environment_get("CLAUDE_PROJECT_DIR"));
    ARRAY_EACH (named, &projects) {
        const char *project = path_real(arena, *named);

        if (!project)
            continue;
        if (vault_here && path_within(vault_here, project))
            return NULL;
        if (has_vault(arena, project))
            return project;
    }
    return NULL;
}
