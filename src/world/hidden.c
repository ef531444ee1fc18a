#include "world/hidden.h"

#include "base/path.h"
#include "vault/scan.h"

#include <string.h>

struct note_files {
    struct scan scan;
    struct map identities; /* of the notes that have a second hard link */
    bool has_identities;
};

static const char *const backup_endings[] = {"~", ".bak", ".orig", ".rej", ".swp", ".tmp", "#"};

bool hidden_is_machinery(const char *path)
{
    for (const char *dot = path; (dot = strstr(dot, "/.")); dot++) {
        size_t length = strcspn(dot + 1, "/");

        if ((length == strlen(".git") && strncasecmp(dot + 1, ".git", length) == 0) ||
            (length == strlen(".doxa") && strncasecmp(dot + 1, ".doxa", length) == 0))
            return true;
    }
    return false;
}

bool hidden_is_git_folder(struct arena *arena, const char *path)
{
    return file_exists(path_join(arena, path, "HEAD")) &&
           folder_exists(path_join(arena, path, "objects")) &&
           folder_exists(path_join(arena, path, "refs"));
}

/* Scanning also teaches the vault which files are notes by way of a link. */
static struct note_files *scan_once(struct world *world)
{
    if (!world->notes) {
        world->notes = arena_alloc(world->arena, sizeof *world->notes);
        error_free(vault_scan(&world->notes->scan, world->arena, world->vault));
    }
    return world->notes;
}

/* `a.md` for `a.md~`, `.a.md.swp` or `#a.md#`. */
static const char *original_of(struct arena *arena, const char *path)
{
    const char *name = path_name(path);

    for (size_t i = 0; i < COUNT_OF(backup_endings); i++) {
        if (!text_ends_with(name, backup_endings[i]) || text_equal(name, backup_endings[i]))
            continue;
        name = arena_strndup(arena, name, strlen(name) - strlen(backup_endings[i]));
        return path_join(arena, path_parent(arena, path), name + (*name == '.' || *name == '#'));
    }
    return path;
}

static bool vault_holds(const struct vault *vault, const char *path)
{
    return path && (vault_is_note(vault, path) || map_get(&vault->aliases, path) ||
                    path_within(path, vault->settings.reports) ||
                    path_within(path, vault->settings.graveyard));
}

bool hidden_is_note(struct arena *arena, struct world *world, const char *path)
{
    const struct vault *vault = world->vault;

    if (!vault)
        return false;
    scan_once(world);
    path = original_of(arena, path);
    if (vault_holds(vault, path_within(path, vault->folder)))
        return true;
    if (!strcasestr(path_name(path), ".md") && !strcasestr(path_name(path), ".markdown"))
        return false;
    for (const char *above = path; strlen(above = path_parent(arena, above)) > 1;)
        if (file_exists(path_join(arena, above, VAULT_CONFIG)))
            return vault_holds(vault, path_within(path, above));
    return false;
}

static char *identity_of(struct arena *arena, const struct stat *status)
{
    return arena_printf(arena, "%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

bool hidden_is_hard_link(struct arena *arena, struct world *world, const struct stat *status)
{
    if (!world->vault || !S_ISREG(status->st_mode) || status->st_nlink < 2)
        return false;

    struct note_files *notes = scan_once(world);
    struct stat note;

    for (size_t i = 0; !notes->has_identities && i < notes->scan.count; i++)
        if (stat(vault_path(arena, world->vault, notes->scan.items[i].path), &note) == 0 &&
            note.st_nlink > 1)
            map_put(&notes->identities, world->arena, identity_of(world->arena, &note), notes);
    notes->has_identities = true;
    return map_get(&notes->identities, identity_of(arena, status));
}

void hidden_add_folders(struct strings *folders, struct arena *arena, const struct world *world)
{
    const struct vault *vault = world->vault;

    if (vault)
        ARRAY_PUSH(arena, folders, text_or(vault->work_tree, vault->folder));
}
