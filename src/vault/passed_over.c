#include "vault/passed_over.h"

#include "base/file.h"
#include "base/path.h"
#include "vault/agent_files.h"
#include "vault/folder_entries.h"
#include "vault/ignore.h"
#include "vault/scan.h"

#include <string.h>

enum { DEEPEST_LOOK = 3 };

#define NAME_IT "name it under 'include' to read it"

/* Markdown in these is a program's, and nobody takes it for a note. */
static const char tool_folders[] =
    ".changeset\n.doxa\n.foam\n.github\n.gitlab\n.history\n.obsidian\n"
    ".pytest_cache\n.stversions\n.trash\n.venv\n.vscode\nnode_modules\n";

struct passed_search {
    struct arena *arena;
    struct vault *vault;
    struct passed_paths found;
};

static void name_path(struct passed_search *search, const char *path, const char *reason)
{
    if (vault_excludes(search->vault, path))
        return;
    if (folder_exists(vault_path(search->arena, search->vault, path)))
        path = arena_printf(search->arena, "%s/", path);
    ARRAY_PUSH(search->arena, &search->found, (struct passed_path){path, reason});
}

static bool holds_markdown(const struct passed_search *search, const char *folder, size_t depth)
{
    struct folder_entries entries;

    if (error_failed(folder_entries_read(&entries, search->arena, search->vault->folder, folder)))
        return false;
    ARRAY_EACH (path, &entries.files)
        if (text_ends_with(*path, ".md") || text_ends_with(*path, ".mdc"))
            return true;
    ARRAY_EACH (path, &entries.folders)
        if (depth < DEEPEST_LOOK && holds_markdown(search, *path, depth + 1))
            return true;
    return false;
}

/* Where `include` chooses the notes, other folders matter only if their names say so. */
static bool looks_like_memory(const struct passed_search *search, const char *folder)
{
    const char *name = text_lower(search->arena, path_name(folder));

    if (text_listed(tool_folders, name) || vault_is_backup(folder) ||
        path_within(folder, search->vault->settings.reports))
        return false;
    if (search->vault->settings.include.count && !vault_includes(search->vault, folder) &&
        !agent_folder_holds_files(folder) && !(*name == '.' && strstr(name, "memor")))
        return false;
    return holds_markdown(search, folder, 0);
}

static void look_at_file(struct passed_search *search, const char *path)
{
    struct vault *vault = search->vault;
    const char *absolute = vault_path(search->arena, vault, path);
    bool is_note = vault_is_note(vault, path);

    if (is_note && vault_scan_ignores(vault, path)) {
        name_path(search, path, "git ignores it; " NAME_IT);
        return;
    }

    const char *real = is_note || !strchr(path_name(path) + 1, '.')
                           ? path_real(search->arena, absolute)
                           : absolute;

    /* What a link within the vault leads to is judged under its own name. */
    if (!real || path_within(real, vault->folder))
        return;
    if (is_note || (folder_exists(real) && looks_like_memory(search, path)))
        name_path(search, path,
                  arena_printf(search->arena, "a link that leaves the vault, to %s", real));
}

static void look_in(struct passed_search *search, const char *folder)
{
    struct vault *vault = search->vault;
    struct folder_entries entries;

    if (error_failed(folder_entries_read(&entries, search->arena, vault->folder, folder)))
        return;
    if (*folder && entries.is_project) {
        if (looks_like_memory(search, folder))
            name_path(search, folder, "a repository or vault of its own");
        return;
    }
    ARRAY_EACH (path, &entries.files)
        look_at_file(search, *path);
    ARRAY_EACH (path, &entries.folders) {
        if (text_equal(*path, ".doxa"))
            continue;
        if (vault_scan_enters(search->arena, vault, *path))
            look_in(search, *path);
        else if (!looks_like_memory(search, *path))
            continue;
        else if (**path == '.' || strstr(*path, "/."))
            name_path(search, *path, "a hidden folder; " NAME_IT);
        else if (ignores_folder(vault->ignores, *path))
            name_path(search, *path, "git ignores it; " NAME_IT);
    }
}

static bool is_named(const struct passed_search *search, const char *path)
{
    ARRAY_EACH (found, &search->found)
        if (text_starts_with(path, found->path))
            return true;
    return false;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct passed_path *)a)->path, ((const struct passed_path *)b)->path);
}

struct passed_paths vault_passed_over(struct arena *arena, struct vault *vault)
{
    struct passed_search search = {arena, vault, .found = {0}};
    struct agent_files files = agent_files_under(arena, vault->folder);

    look_in(&search, "");
    /* `memory/` was left out of `include` if it holds a program's package. */
    ARRAY_EACH (file, &files)
        if (!vault_is_note(vault, file->path) && !is_named(&search, file->path) &&
            !path_within(file->path, "memory"))
            name_path(&search, file->path, "an agent file that is not listed; " NAME_IT);
    ARRAY_SORT(&search.found, by_path);
    return search.found;
}

json_t *passed_paths_json(struct arena *arena, const struct passed_paths *paths)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (passed, paths)
        json_array_append_new(items, json_pack("{soso}", "path", json_text(passed->path), "reason",
                                               json_text(passed->reason)));
    return items;
}
