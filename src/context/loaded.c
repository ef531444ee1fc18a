/* Which lines an agent has before it anyway. */
#include "base/file.h"
#include "base/path.h"
#include "context/composer.h"
#include "index/lookup.h"
#include "query/index_health.h"
#include "vault/agent_files.h"

/* Agents load the files of the folder that they start in, and of those above it. */
static bool is_in_scope(const struct composer *composer, const struct vault *vault,
                        const char *name)
{
    const char *scope = agent_file_scope(composer->arena, name);
    const char *folder = composer->request->agent.folder;

    if (!scope || !*scope || text_equal(scope, ".claude"))
        return scope;
    return folder && path_within(folder, vault_path(composer->arena, vault, scope));
}

/* With only an AGENTS.md, whoever uses Claude Code has it loaded by some means or other. */
static enum agent_program reader_of(const struct composer *composer, const struct vault *vault,
                                    const char *name)
{
    struct arena *arena = composer->arena;
    const char *own_file = path_join(arena, path_parent(arena, name), "CLAUDE.md");

    if (text_equal(path_name(name), "AGENTS.md") &&
        !file_exists(vault_path(arena, vault, own_file)))
        return AGENT_UNKNOWN;
    return composer->request->agent.program;
}

/* `name` is the note's own path, or that of a link to it or of the file that imports it. */
static bool is_loaded_as(const struct composer *composer, const struct vault *vault,
                         const char *name)
{
    struct span text;

    return name && agent_file_is_loaded(name) && is_in_scope(composer, vault, name) &&
           !error_failed(vault_read(&text, composer->arena, vault, name)) &&
           agent_file_loads_at_start(composer->arena, name, text, reader_of(composer, vault, name));
}

/* The first line of the note that the agent has not loaded. */
static size_t cutoff_of(const struct composer *composer, struct prompt_source *source,
                        const char *path)
{
    const struct vault *vault = source->note_cache.vault;
    size_t *cutoff = map_get(&source->cutoffs, path);
    struct span text;

    if (cutoff)
        return *cutoff;
    cutoff = map_ensure(&source->cutoffs, composer->arena, path, sizeof *cutoff);
    if (is_loaded_as(composer, vault, map_get(&vault->imports, path)) ||
        is_loaded_as(composer, vault, map_get(&vault->aliases, path)))
        *cutoff = SIZE_MAX;
    else if (is_loaded_as(composer, vault, path) &&
             !error_failed(vault_read(&text, composer->arena, vault, path)))
        *cutoff = memory_index_cutoff(composer->arena, vault, path, text);
    return *cutoff;
}

bool loaded_by_agent(const struct composer *composer, const struct prompt_item *item)
{
    return item->memory->line < cutoff_of(composer, item->source, item->memory->path);
}

bool words_loaded_by_agent(const struct composer *composer, const struct prompt_item *item)
{
    if (loaded_by_agent(composer, item))
        return true;
    ARRAY_EACH (source, &composer->sources) {
        struct strings paths = index_notes_with_text(
            composer->arena, source->note_cache.vault->index, item->memory->text_hash);

        ARRAY_EACH (path, &paths)
            if (cutoff_of(composer, source, *path) == SIZE_MAX)
                return true;
    }
    return false;
}
