#include "vault/roots.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "vault/machine.h"
#include "vault/vault.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* What is found beside notes without making the folder a project: settings and attachments. */
extern const char data_vault_note_company_txt[];

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

static bool is_note_company(struct arena *arena, const char *name)
{
    const char *extension = strrchr(name, '.');

    return text_listed(data_vault_note_company_txt, name) ||
           (extension && text_listed(data_vault_note_company_txt,
                                     arena_printf(arena, "*%s", text_lower(arena, extension))));
}

static bool holds_more_than_notes(struct arena *arena, const struct vault *vault, const char *path)
{
    DIR *folder = opendir(vault_path(arena, vault, path));
    bool more = false;

    if (!folder)
        return false;
    for (const struct dirent *entry; !more && (entry = readdir(folder));) {
        const char *name = entry->d_name, *inner = path_join(arena, path, name);

        if (text_equal(name, ".") || text_equal(name, "..") || vault_is_note(vault, inner) ||
            is_note_company(arena, name) || text_equal(inner, vault->settings.reports))
            continue;
        if (entry->d_type == DT_DIR ||
            (entry->d_type == DT_UNKNOWN && folder_exists(vault_path(arena, vault, inner))))
            more = holds_more_than_notes(arena, vault, inner);
        else
            more = !text_ends_with(name, ".md");
    }
    closedir(folder);
    return more;
}

static bool has_repo(const struct vault *vault)
{
    if (!vault->work_tree)
        return false;
    /* A vault that is only a part of its work tree was set up beside something else. */
    if (!text_equal(vault->work_tree, vault->folder) || vault->settings.include.count)
        return true;

    struct arena *scratch = arena_new();
    bool more = holds_more_than_notes(scratch, vault, "");

    arena_free(scratch);
    return more;
}

struct error *roots_add(struct roots *roots, struct arena *arena, const char *name,
                        const char *folder, bool same_everywhere)
{
    struct root added = {arena_strdup(arena, name),
                         path_real(arena, environment_expand(arena, folder)),
                         same_everywhere || text_equal(name, ROOT_REPO)};

    if (!*name || name[strspn(name, NAME_CHARACTERS)])
        return error_new(ERROR_INPUT, "a root's name is letters, digits, - and _, not '%s'", name);
    if (!added.folder || !folder_exists(added.folder))
        return error_new(ERROR_MISSING, "the root '%s' is not a folder: %s", name, folder);
    ARRAY_EACH (root, roots) {
        if (text_equal(root->name, name)) {
            *root = added;
            return NULL;
        }
    }
    ARRAY_PUSH(arena, roots, added);
    return NULL;
}

/* `NAME: DIR`, or `NAME: {path: DIR, same_everywhere: true}`. */
static struct error *add_configured(struct roots *roots, struct arena *arena, const char *name,
                                    const json_t *entry)
{
    const char *folder = text_or(json_string_value(entry), json_get_text(entry, "path"));

    if (!folder || (folder[0] != '/' && !path_within(folder, "~")))
        return error_new(ERROR_INPUT, "the root '%s' needs an absolute path", name);

    struct error *err =
        roots_add(roots, arena, name, folder, json_get_flag(entry, "same_everywhere", false));

    /* A disk that is not mounted today only makes its claims wait. */
    if (err && err->kind == ERROR_MISSING) {
        ARRAY_PUSH(arena, &roots->absent, name);
        error_free(err);
        return NULL;
    }
    return err;
}

static struct error *add_flag(struct roots *roots, struct arena *arena, const char *flag)
{
    const char *equals = strchr(flag, '=');

    if (!equals || !equals[1])
        return error_new(ERROR_INPUT, "--root takes NAME=DIR, not '%s'", flag);
    return roots_add(roots, arena, arena_strndup(arena, flag, (size_t)(equals - flag)), equals + 1,
                     false);
}

static const char *this_host(struct arena *arena, const struct vault *vault)
{
    char name[_POSIX_HOST_NAME_MAX + 1] = "localhost";

    gethostname(name, sizeof name - 1);
    return arena_strdup(arena, text_or(json_get_text(vault->machine, "host"), name));
}

struct error *roots_load(struct roots *out, struct arena *arena, const struct vault *vault,
                         const struct strings *flags)
{
    json_t *configured = json_object_get(vault->machine, "roots"), *entry;
    const char *name;
    struct error *err = NULL;

    *out = (struct roots){.host = this_host(arena, vault)};
    if (json_is_array(configured) || json_string_length(configured))
        return error_new(ERROR_INPUT, "%s: `roots` maps names to folders, as in {app: ~/src/app}",
                         machine_settings_path(arena));
    if (has_repo(vault) && (err = roots_add(out, arena, ROOT_REPO, vault->work_tree, true)))
        return err;
    json_object_foreach (configured, name, entry)
        if ((err = add_configured(out, arena, name, entry)))
            return error_context(err, "%s", machine_settings_path(arena));
    for (size_t i = 0; !err && flags && i < flags->count; i++)
        err = add_flag(out, arena, flags->items[i]);
    return err;
}

static const struct root *named(const struct roots *roots, const char *name)
{
    ARRAY_EACH (root, roots)
        if (text_equal(root->name, name))
            return root;
    return NULL;
}

const struct root *roots_find(const struct roots *roots, const char *name)
{
    bool alone = roots->count == 1;

    /* A root does not become the default because another has gone missing. */
    ARRAY_EACH (absent, &roots->absent)
        alone &= named(roots, *absent) != NULL;
    return !name && alone ? roots->items : named(roots, text_or(name, ROOT_REPO));
}

bool roots_on_host(const struct roots *roots, const char *host)
{
    const char *here = text_or(roots->host, "");
    size_t length = strcspn(here, ".");

    if (!host || !*host || text_equal_nocase(host, here))
        return true;
    /* `web1` is `web1.example.com`, but that is not `web1.example.org`. */
    return strcspn(host, ".") == length && strncasecmp(host, here, length) == 0 &&
           (!host[length] || !here[length]);
}

const char *roots_host_of(const struct roots *roots, const struct root *root)
{
    return root->same_everywhere ? NULL : roots->host;
}
