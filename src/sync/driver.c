#include "sync/driver.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "history/diff.h"
#include "history/git_command.h"
#include "history/merging.h"
#include "vault/project.h"
#include "vault/settings_notes.h"

enum { TAG_DIGITS = 8 };

#define DECLINED "doxa.noMergeDriver"

/* Git merges as it would without us if doxa is gone, fails, or finds that it is not its file. */
#define DRIVER_COMMAND \
    "doxa=%s; test -x \"$doxa\" || doxa=$(command -v doxa); status=2; " \
    "test -z \"$doxa\" || { \"$doxa\" driver merge --path=%%P %%O %%A %%B; status=$?; }; " \
    "test $status -le 1 && exit $status; " \
    "git merge-file%s --marker-size=%%L -L ours -L base -L theirs %%A %%O %%B || exit 1"

static const struct {
    const char *key, *fallback_flag;
} drivers[] = {{"merge.doxa.driver", ""}, {"merge.doxa-ledger.driver", " --union"}};

static const char *escaped(struct arena *arena, const char *text, const char *special, char escape)
{
    struct buffer safe = buffer_new(arena);

    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_add_char(&safe, escape);
        buffer_add_char(&safe, *text);
    }
    return safe.data;
}

/* `pattern` is from the vault's folder. Quoted, so that it may hold spaces. */
static void add_line(struct buffer *lines, const struct vault *vault, const char *pattern,
                     const char *driver)
{
    struct arena *arena = lines->arena;
    const char *folder = escaped(arena, vault_prefix(vault), "\\*?[", '\\');
    const char *whole = arena_printf(arena, "/%s%s%s", folder, *folder ? "/" : "", pattern);

    if (!strpbrk(whole, "\r\n"))
        buffer_printf(lines, "\"%s\" merge=%s\n", escaped(arena, whole, "\\\"", '\\'), driver);
}

static void add_notes(struct buffer *lines, const struct vault *vault, const char *folder)
{
    static const char *const extensions[] = {"[mM][dD]", "markdown"};

    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        add_line(
            lines, vault,
            arena_printf(lines->arena, "%s%s**/*.%s", folder, *folder ? "/" : "", extensions[i]),
            "doxa");
}

/* A pattern of `include` may name a note or a folder, at the top or at any depth. */
static void add_included(struct buffer *lines, const struct vault *vault, const char *pattern)
{
    size_t length = strlen(pattern) - text_ends_with(pattern, "/");
    const char *bare = arena_strndup(lines->arena, pattern, length);
    const char *placed =
        strchr(bare, '/') ? bare + (*bare == '/') : arena_printf(lines->arena, "**/%s", bare);
    const char *lower = text_lower(lines->arena, bare);

    if (text_ends_with(lower, ".md") || text_ends_with(lower, ".markdown"))
        add_line(lines, vault, placed, "doxa");
    else
        add_notes(lines, vault, placed);
}

static const char *attribute_lines(struct arena *arena, const struct vault *vault)
{
    const struct settings *settings = &vault->settings;
    struct buffer lines = buffer_new(arena);

    if (!settings->include.count) {
        add_notes(&lines, vault, "");
    } else {
        ARRAY_EACH (pattern, &settings->include)
            add_included(&lines, vault, *pattern);
        add_notes(&lines, vault, settings->graveyard);
        if (*settings->folder)
            add_notes(&lines, vault, settings->folder);
    }
    add_line(&lines, vault, VAULT_CONFIG, "doxa");
    add_line(&lines, vault, VAULT_LEDGERS "/**/*.jsonl", "doxa-ledger");
    return lines.data;
}

static const char *boundary(struct arena *arena, const struct vault *vault, const char *verb)
{
    return arena_printf(arena, "# doxa:%s %s\n",
                        hash_hex(arena, span_of(vault_prefix(vault)), TAG_DIGITS), verb);
}

/* The file with this vault's lines in place of any that it had. All other lines stay. */
static struct span with_lines(struct arena *arena, const struct vault *vault, struct span old,
                              const char *lines)
{
    const char *opening = boundary(arena, vault, "begins");
    const char *closing = boundary(arena, vault, "ends");
    const char *text = text_or(old.data, ""), *start = strstr(text, opening);
    const char *end = start ? strstr(start, closing) : NULL;
    const char *block = *lines ? arena_printf(arena, "%s%s%s", opening, lines, closing) : "";

    /* A later line overrides an earlier one, so the user's own come after ours. */
    return span_of(end ? arena_printf(arena, "%.*s%s%s", (int)(start - text), text, block,
                                      end + strlen(closing))
                       : arena_printf(arena, "%s%s", block, text));
}

static struct error *set_drivers(struct arena *arena, git_repository *repository, bool wanted)
{
    const char *program = escaped(
        arena, text_shell_word(arena, text_or(process_public_program(arena), "doxa")), "%", '%');
    struct error *err = NULL;

    for (size_t i = 0; !err && i < COUNT_OF(drivers); i++)
        err = gitcli_configure(
            arena, repository, drivers[i].key,
            wanted ? arena_printf(arena, DRIVER_COMMAND, program, drivers[i].fallback_flag) : NULL);
    return err;
}

static struct error *apply(struct driver_setup *out, struct arena *arena, const struct vault *vault,
                           git_repository *repository, bool install, bool dry_run)
{
    struct span old;
    struct error *err;

    *out = (struct driver_setup){
        path_join(arena, git_repository_commondir(repository), "info/attributes"),
        attribute_lines(arena, vault)};
    if (dry_run || (err = file_read_if_present(&old, arena, out->path, MIB)))
        return dry_run ? NULL : err;

    struct span new = with_lines(arena, vault, old, install ? out->attributes : "");

    /* Another vault in the same repository may still use the drivers. */
    if ((err = set_drivers(arena, repository, strstr(new.data, " merge=doxa") != NULL)))
        return err;
    return span_equal(old, new) || (!old.data && !new.length) ? NULL
                                                              : file_replace(out->path, new, false);
}

struct error *driver_set_up(struct driver_setup *out, struct arena *arena,
                            const struct vault *vault, bool install, bool dry_run)
{
    git_repository *repository;
    struct error *err;

    if ((err = repository_open(&repository, arena, vault->folder)) ||
        (err = apply(out, arena, vault, repository, install, dry_run)) || dry_run)
        return err;
    return gitcli_configure(arena, repository, DECLINED, install ? NULL : "true");
}

void driver_offer(struct arena *arena, struct vault *vault, git_repository *repository)
{
    struct driver_setup setup;
    const char *failure =
        repository_flag(repository, DECLINED)
            ? NULL
            : error_take(arena, apply(&setup, arena, vault, repository, true, false));

    if (failure)
        vault_warn(vault, "the merge driver is not installed: %s", failure);
}

static bool is_installed(struct arena *arena, const struct vault *vault)
{
    const char *common = project_common_git_folder(arena, vault->git_folder);
    struct span attributes;

    return !error_failed(
               file_read(&attributes, arena, path_join(arena, common, "info/attributes"), MIB)) &&
           strstr(attributes.data, boundary(arena, vault, "begins"));
}

static int stop_at_remote(const git_config_entry *entry, void *unused)
{
    (void)unused;
    return text_starts_with(entry->name, "remote.") && text_ends_with(entry->name, ".url");
}

/* Not git_remote_list, which in libgit2 1.5 leaks memory for each setting that it passes over. */
static bool has_remote(git_repository *repository)
{
    git_config *config;

    if (git_repository_config_snapshot(&config, repository) < 0)
        return false;

    bool found = git_config_foreach(config, stop_at_remote, NULL) > 0;

    git_config_free(config);
    return found;
}

void driver_offer_to_clone(struct vault *vault)
{
    struct arena *scratch = arena_new();
    git_repository *repository;

    if (!is_installed(scratch, vault) &&
        !error_failed(repository_open(&repository, scratch, vault->folder)) &&
        has_remote(repository))
        driver_offer(scratch, vault, repository);
    arena_free(scratch);
}

/* Git runs a driver at the top of the work tree, and the vault may be further down. */
static struct error *place_file(struct merge *merge, enum merge_kind *kind,
                                const struct driver_files *files)
{
    struct arena *arena = merge->arena;
    const char *start = text_or(path_real(arena, text_or(files->folder, ".")), "/");
    const char *path = path_normalize(arena, path_join(arena, start, files->path));
    const char *folder = path_parent(arena, path);
    struct vault *vault;

    while (*folder && !folder_exists(folder))
        folder = path_parent(arena, folder);

    struct error *err = vault_open(&vault, arena, folder);

    if (err)
        return err;
    merge->path = path_relative(arena, vault->folder, path);
    merge->rules = settings_merge_rules(&vault->settings);
    *kind = merging_kind(arena, vault, merge->path);
    return NULL;
}

struct error *driver_merge(struct merge *out, const char **diff, struct arena *arena,
                           const struct driver_files *files, bool dry_run)
{
    struct buffer shown = buffer_new(arena);
    struct span bytes[VERSIONS];
    enum merge_kind kind = MERGE_TEXT;

    *out = (struct merge){.arena = arena};

    struct error *err = place_file(out, &kind, files);

    for (size_t version = BASE; !err && version < VERSIONS; version++)
        err = file_read(&bytes[version], arena, files->versions[version], SIZE_MAX);
    if (err)
        return err;
    /* That is how git says that both sides added the file. */
    if (!bytes[BASE].length)
        bytes[BASE] = (struct span){0};

    struct span merged = merge_file(out, kind, bytes);

    err = dry_run ? diff_format(&shown, out->path, bytes[OURS], merged)
                  : file_replace(files->versions[OURS], merged, false);
    *diff = dry_run ? shown.data : NULL;
    return err;
}
