#include "setup/machine.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "change/configure.h"
#include "setup/init.h"
#include "vault/machine.h"
#include "vault/project.h"

/* Claude Code cuts a longer name here, and adds a hash of its own. */
enum { LONGEST_SLUG = 200 };

const char *setup_user_folder(struct arena *arena, const char *variable, const char *name)
{
    const char *named = variable ? environment_get(variable) : NULL;

    if (!named)
        return path_join(arena, environment_home(), name);
    return path_normalize(arena, path_join(arena, text_or(path_real(arena, "."), "/"),
                                           environment_expand(arena, named)));
}

/* A dash for each UTF-16 unit that is not an ASCII letter or digit. */
static char *slug_of(struct arena *arena, const char *folder)
{
    struct buffer slug = buffer_new(arena);

    for (struct span rest = span_of(folder); rest.length;) {
        char first = *rest.data;

        if (text_next_code_point(&rest) > 0xffff)
            buffer_add_char(&slug, '-');
        buffer_add_char(&slug, is_alphanumeric(first) ? first : '-');
    }
    return slug.data;
}

static struct error *read_memory_setting(const char **out, struct arena *arena, const char *path)
{
    struct span text;
    size_t line = 1;
    json_t *all = NULL;
    struct error *err = file_read_if_present(&text, arena, path, 16 * MIB);

    if (!err && text.data && !(err = encoding_decode(&text, NULL, arena, text)) &&
        span_trim(text).length)
        err = error_context(json_parse_loosely(&all, &line, arena, text), "%s:%zu", path, line);
    *out = json_get_text(all, "autoMemoryDirectory");
    return err;
}

static struct error *find_long_slug(const char **out, struct arena *arena, const char *projects,
                                    const char *slug)
{
    const char *start = arena_printf(arena, "%.*s-", LONGEST_SLUG, slug);
    struct strings names, fitting = {0};

    error_free(folder_list(&names, arena, projects));
    ARRAY_EACH (name, &names)
        if (text_starts_with(*name, start))
            ARRAY_PUSH(arena, &fitting, *name);
    if (fitting.count != 1)
        return error_new(
            ERROR_INPUT,
            "cannot tell which folder of %s is this project's; set autoMemoryDirectory in .claude/settings.local.json",
            projects);
    *out = fitting.items[0];
    return NULL;
}

/* A folder that all projects share has no one root, and a cloned file must not choose a folder. */
static struct error *find_memory(const char **out, struct arena *arena, const char *folder)
{
    const char *project = project_folder(arena, folder), *slug = slug_of(arena, project);
    const char *own = setup_user_folder(arena, "CLAUDE_CONFIG_DIR", ".claude");
    const char *projects = path_join(arena, own, "projects");
    const char *files[] = {path_join(arena, project, ".claude/settings.local.json"),
                           path_join(arena, project, ".claude/settings.json"),
                           path_join(arena, own, "settings.json")};
    struct error *err;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if ((err = read_memory_setting(out, arena, files[i])))
            return err;
        if (!*out)
            continue;
        *out = environment_expand(arena, *out);
        if (i == 0 && **out == '/')
            return NULL;
        return error_new(
            ERROR_INPUT,
            "%s sets autoMemoryDirectory, which is adopted only as a full path in .claude/settings.local.json; run 'doxa init' in that folder instead",
            files[i]);
    }
    if (strlen(slug) > LONGEST_SLUG && (err = find_long_slug(&slug, arena, projects, slug)))
        return err;
    *out = arena_printf(arena, "%s/%s/memory", projects, slug);
    return NULL;
}

static struct error *find_adoptable(const char **out, struct arena *arena, const char *folder)
{
    const char *project = project_folder(arena, folder);
    json_t *settings;
    struct error *err;

    if (!project_nearest_with(arena, folder, ".git") ||
        text_equal(project, path_real(arena, environment_home())))
        return error_new(ERROR_INPUT,
                         "--adopt needs a project's git repository, and %s is not in one", folder);
    if ((err = find_memory(out, arena, folder)))
        return err;
    *out = text_or(path_real(arena, *out), path_normalize(arena, *out));
    if (path_within(*out, project) || path_within(project, *out))
        return error_new(
            ERROR_INPUT,
            "%s is not apart from the project, so it cannot be private; use 'doxa init'", *out);
    if ((err = machine_settings_load(&settings, arena, *out)))
        return err;

    const char *other = json_get_text(settings, "project");

    other = other ? path_real(arena, environment_expand(arena, other)) : NULL;
    if (other && !text_equal(other, project))
        return error_new(ERROR_INPUT, "%s is already the private vault of %s", *out, other);
    return NULL;
}

static const char *learning_vault(struct arena *arena, const char *folder)
{
    return text_or(project_private_vault(arena, folder),
                   project_nearest_with(arena, folder, VAULT_CONFIG));
}

struct setup_offers setup_offers(struct arena *arena, const struct setup_request *request)
{
    const char *vault = learning_vault(arena, request->folder);
    struct setup_offers offers = {0};
    json_t *settings;

    if (!text_equal(request->tool, TOOL_CLAUDE_CODE) || request->remove ||
        error_failed(machine_settings_load(&settings, arena, vault)))
        return offers;
    /* A vault that is pinned serves every project, and is none itself. */
    if (request->pin || project_private_vault(arena, request->folder) ||
        error_failed(find_adoptable(&offers.memory, arena, request->folder)))
        offers.memory = NULL;
    offers.keyless = !json_object_get(settings, "model");
    offers.ingest = vault && !json_object_get(json_object_get(settings, "ingest"), "automatic");
    return offers;
}

static struct error *use_claude(struct span *text, struct arena *arena)
{
    json_t *settings;
    struct error *err = machine_settings_load(&settings, arena, NULL);
    const json_t *model = err ? NULL : json_object_get(settings, "model");

    if (err || text_equal(json_get_text(model, "command"), TOOL_CLAUDE_CODE))
        return err;
    if (model)
        return error_new(
            ERROR_INPUT,
            "a model is set already; to replace it, run 'doxa config --unset model' first");
    return machine_settings_edit(
        text, arena, NULL,
        &(struct setting){"model", "{provider: command, command: " TOOL_CLAUDE_CODE "}"});
}

static struct error *make_private_vault(struct span *text, const char **adopted,
                                        struct arena *arena, const char *folder)
{
    const char *project = project_folder(arena, folder);
    struct error *err;

    if ((err = find_adoptable(adopted, arena, folder)) ||
        (err = machine_settings_edit(text, arena, *adopted, &(struct setting){"project", project})))
        return err;
    return machine_settings_edit(text, arena, *adopted, &(struct setting){"roots.repo", project});
}

static struct error *turn_on_learning(struct span *text, struct arena *arena, const char *vault)
{
    if (!vault)
        return error_new(ERROR_INPUT,
                         "--ingest needs a vault to write to; add --adopt, or run 'doxa init'");
    return machine_settings_edit(text, arena, vault, &(struct setting){"ingest.automatic", "true"});
}

struct error *setup_edit_machine(struct span *text, const char **adopted, struct arena *arena,
                                 const struct setup_request *request)
{
    struct error *err = NULL;

    *adopted = NULL;
    if (request->adopt)
        err = make_private_vault(text, adopted, arena, request->folder);
    if (!err && request->ingest)
        err = turn_on_learning(text, arena,
                               text_or(*adopted, learning_vault(arena, request->folder)));
    if (!err && request->keyless)
        err = use_claude(text, arena);
    return err;
}

struct error *setup_adopt(struct arena *arena, const char *folder)
{
    struct init_result result;

    if (file_exists(path_join(arena, folder, VAULT_CONFIG)))
        return NULL;
    /* A home folder under git may be published. */
    return change_init(&result, arena,
                       &(struct init_request){folder, "notes", .own_repository = true});
}
