#include "vault/vault.h"

#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "note/note.h"
#include "vault/agent_files.h"
#include "vault/ignore.h"
#include "vault/machine.h"
#include "vault/nested_files.h"
#include "vault/project.h"
#include "vault/shared_ledger.h"

#include <string.h>
#include <strings.h>

enum { LEDGER_SIZE_LIMIT = 256 * MIB };

struct error *vault_assume(struct vault **out, struct arena *arena, const char *folder,
                           json_t *settings)
{
    struct vault *vault = arena_alloc(arena, sizeof *vault);
    struct error *err;

    *vault = (struct vault){.arena = arena,
                            .folder = folder,
                            .until = INT64_MAX,
                            .shared_ledger = shared_ledger_new(arena),
                            .ignores = ignores_new(arena, folder),
                            .source = environment_get("DOXA_SOURCE")};
    if ((err = settings_read(&vault->settings, arena, settings)))
        return error_context(err, "%s", vault_path(arena, vault, VAULT_CONFIG));
    if ((err = clock_now(&vault->now)) ||
        (err = machine_settings_load(&vault->machine, arena, folder)))
        return err;
    vault->today = clock_day(vault->now);
    if ((vault->work_tree = project_nearest_with(arena, folder, ".git")))
        vault->git_folder = project_git_folder(arena, vault->work_tree);
    nested_files_include(vault);
    *out = vault;
    return NULL;
}

struct error *vault_open(struct vault **out, struct arena *arena, const char *start)
{
    const char *named = text_or(start, text_or(environment_get("DOXA_VAULT"), "."));
    const char *real = path_real(arena, named);
    struct span bytes;
    json_t *settings;
    struct error *err;

    if (!real)
        return error_errno("cannot open %s", named);

    const char *folder = project_nearest_with(arena, real, VAULT_CONFIG);

    if (!folder && !(folder = project_private_vault(arena, real)))
        return error_new(ERROR_MISSING,
                         "no vault at or above %s; run 'doxa init', or name one with -C DIR", real);

    const char *path = path_join(arena, folder, VAULT_CONFIG);

    if ((err = file_read(&bytes, arena, path, MIB)) ||
        (err = settings_parse_file(&settings, arena, path, bytes)))
        return err;
    return vault_assume(out, arena, folder, settings);
}

void vault_rewind(struct vault *vault, int64_t day)
{
    vault->today = day;
    vault->now = vault->until = (day + 1) * SECONDS_PER_DAY - 1;
}

char *vault_path(struct arena *arena, const struct vault *vault, const char *path)
{
    return path_join(arena, vault->folder, path);
}

const char *vault_prefix(const struct vault *vault)
{
    return text_or(path_within(vault->folder, text_or(vault->work_tree, vault->folder)), "");
}

char *vault_state_path(struct arena *arena, const struct vault *vault, const char *name)
{
    return vault->git_folder ? path_join(arena, path_join(arena, vault->git_folder, "doxa"), name)
                             : NULL;
}

bool vault_is_unsettled(struct arena *arena, const struct vault *vault)
{
    return vault->git_folder && (file_exists(vault_state_path(arena, vault, "journal")) ||
                                 file_exists(vault_state_path(arena, vault, "token")));
}

struct error *vault_hide_from_git(struct arena *arena, const char *folder)
{
    const char *ignore = path_join(arena, folder, ".gitignore");

    return file_exists(ignore) ? NULL : file_replace(ignore, span_of("*\n"), false);
}

struct error *vault_make_cache(struct arena *arena, const struct vault *vault)
{
    return vault_hide_from_git(arena, vault_path(arena, vault, VAULT_CACHE));
}

static bool any_matches(const struct strings *patterns, const char *path)
{
    ARRAY_EACH (pattern, patterns)
        if (settings_pattern_matches(*pattern, path))
            return true;
    return false;
}

bool vault_includes(const struct vault *vault, const char *path)
{
    return any_matches(&vault->settings.include, path);
}

bool vault_excludes(const struct vault *vault, const char *path)
{
    return any_matches(&vault->settings.exclude, path);
}

static bool is_markdown(const char *path)
{
    const char *extension = strrchr(path, '.');

    /* A scan asks this of every file, so the usual spelling is tried first. */
    return text_equal(extension, ".md") || text_equal_nocase(extension, ".md") ||
           text_equal_nocase(extension, ".markdown");
}

static bool is_out_of_sight(const char *path)
{
    for (const char *name = path;; name++) {
        if (*name == '.' || (*name == 'n' && text_starts_with(name, "node_modules/")))
            return true;
        name = strchr(name, '/');
        if (!name)
            return false;
    }
}

bool vault_is_backup(const char *path)
{
    static const char *const folders[] = {"logseq/bak", "logseq/version-files", "__MACOSX",
                                          "@eaDir", "$RECYCLE.BIN"};

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *found = strstr(path, folders[i]);

        if (found && (found == path || found[-1] == '/') && path_within(found, folders[i]))
            return true;
    }
    return false;
}

/* Hidden folders hold notes only where a pattern spells their name out. */
static bool is_included(const struct settings *settings, const char *path)
{
    ARRAY_EACH (pattern, &settings->include)
        if (settings_pattern_matches(*pattern, path) &&
            (!is_out_of_sight(path) || is_out_of_sight(*pattern)))
            return true;
    return !settings->include.count && !is_out_of_sight(path);
}

bool vault_takes_agent_files_at(const struct vault *vault, const char *path)
{
    const struct settings *settings = &vault->settings;

    if (!json_get_flag(settings->all, "agent_files", !settings->include.count))
        return false;
    /* `memory/` may as well be a package of a program's, so `include` has to name it. */
    return !settings->include.count || *path == '.' || path_within(path, "memory-bank") ||
           (!strchr(path, '/') && !text_equal(path, "memory"));
}

bool vault_is_note(const struct vault *vault, const char *path)
{
    const struct settings *settings = &vault->settings;
    bool imported = map_get(&vault->imports, path);

    if (!is_markdown(path) && !imported && agent_file_kind(path) == AGENT_FILE_NONE)
        return false;
    if (path_within(path, settings->reports) || path_within(path, VAULT_TRIALS))
        return false;
    if (path_within(path, settings->graveyard) || map_get(&vault->aliases, path))
        return true;
    if (vault_excludes(vault, path))
        return false;
    if (imported || (*settings->folder && path_within(path, settings->folder)) ||
        is_included(settings, path))
        return true;
    return agent_file_kind(path) != AGENT_FILE_NONE && vault_takes_agent_files_at(vault, path) &&
           !strstr(path, "node_modules/");
}

bool vault_is_private(const struct vault *vault, const char *path)
{
    return ignores_file(vault->ignores, path);
}

bool vault_owns(const struct vault *vault, const char *path)
{
    return vault_is_note(vault, path) ||
           (path_within(path, ".doxa") && !path_within(path, VAULT_CACHE) &&
            !path_within(path, vault->settings.reports) && !text_ends_with(path, ".tmp"));
}

struct rule vault_rule(const struct vault *vault, const char *path)
{
    const char *other_name = map_get(&vault->aliases, path);

    /* What an agent file imports is loaded with it, and so falls under the same rules. */
    if (!other_name && !agent_file_is_loaded(path))
        other_name = map_get(&vault->imports, path);

    struct rule rule = settings_rule(&vault->settings, path, other_name);

    if (path_within(path, vault->settings.graveyard))
        rule.stamps = STAMPS_FRONTMATTER;
    return rule;
}

struct error *vault_read(struct span *out, struct arena *arena, const struct vault *vault,
                         const char *path)
{
    const struct span *pending = map_get(&vault->pending, path);

    if (!pending)
        return file_read_if_present(out, arena, vault_path(arena, vault, path),
                                    path_within(path, VAULT_LEDGERS) ? LEDGER_SIZE_LIMIT
                                                                     : NOTE_SIZE_LIMIT);
    *out = *pending;
    return NULL;
}

char *vault_ledger_path(struct arena *arena, const char *id)
{
    if (text_equal(id, VAULT_LEDGER_ID) || text_equal(id, SHARED_LEDGER_ID))
        return arena_printf(arena, VAULT_LEDGERS "/%s.jsonl", id);
    return arena_printf(arena, VAULT_LEDGERS "/%.2s/%s.jsonl", id, id);
}

char *vault_ledger_id(struct arena *arena, const char *path)
{
    if (!path_within(path, VAULT_LEDGERS) || !text_ends_with(path, ".jsonl"))
        return NULL;

    char *id = arena_strndup(arena, path_name(path), strlen(path_name(path)) - strlen(".jsonl"));

    return stamp_is_id(id) && text_equal(vault_ledger_path(arena, id), path) ? id : NULL;
}

struct error *vault_read_ledger(struct ledger *out, struct arena *arena, const struct vault *vault,
                                const char *id)
{
    struct span bytes = {0};
    struct error *err = stamp_is_id(id) ? ledger_read_text(&bytes, arena, vault, id) : NULL;

    ledger_parse(out, arena, bytes, vault->until);
    return err;
}

void vault_warn(struct vault *vault, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *message = arena_vprintf(vault->arena, format, arguments);
    va_end(arguments);
    if (!strings_contain(&vault->warnings, message))
        ARRAY_PUSH(vault->arena, &vault->warnings, message);
}

void vault_warn_of(struct vault *vault, struct error *err)
{
    if (err)
        vault_warn(vault, "%s", err->message);
    error_free(err);
}
