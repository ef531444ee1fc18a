#include "setup/setup.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "setup/file.h"
#include "setup/machine.h"
#include "vault/machine.h"
#include "vault/project.h"
#include "vault/vault.h"

extern const char data_setup_tools_json[];

enum { HOOKS, SERVERS, MACHINE, FILE_COUNT };

struct setup {
    struct arena *arena;
    const struct setup_request *request;
    struct setup_result *result;
    const json_t *tool;
    const char *program, *pinned; /* `pinned` may be NULL */
    const char *work_tree;        /* for the project's files; else NULL */
    struct planned_file files[FILE_COUNT];
};

static struct error *check_request(struct setup *setup)
{
    const struct setup_request *request = setup->request;
    bool has_offers = request->adopt || request->keyless || request->ingest;
    json_t *tools;
    struct error *err = json_parse(&tools, setup->arena, span_of(data_setup_tools_json));

    if (err)
        return err;
    if (!(setup->tool = json_object_get(tools, request->tool)))
        return error_new(ERROR_INPUT, "setup knows claude-code, codex and cursor, not '%s'",
                         request->tool);
    if (has_offers && !text_equal(request->tool, TOOL_CLAUDE_CODE))
        return error_new(ERROR_INPUT, "--adopt, --keyless and --ingest are for claude-code");
    if (request->remove && (has_offers || request->pin))
        return error_new(ERROR_INPUT, "--remove takes no flag but --scope");
    if (request->shared && request->pin)
        return error_new(ERROR_INPUT, "--pin would put a path of yours in the project's files");
    if (request->shared &&
        !(setup->work_tree = project_nearest_with(setup->arena, request->folder, ".git")))
        return error_new(ERROR_INPUT,
                         "--scope project needs a git repository, and %s is not in one",
                         request->folder);
    return NULL;
}

static struct error *check_path(const char *path)
{
    if (text_is_utf8(span_of(path)) && !strstr(path, "${") && !strchr(path, '\x7f'))
        return NULL;
    return error_new(ERROR_INPUT, "an agent program would misread the path %s; rename it", path);
}

/* Programs that are started from a desktop have a short PATH, so the user's files get a full path.
 * That of a link on the PATH outlasts an upgrade. */
static struct error *choose_program(struct setup *setup)
{
    struct arena *arena = setup->arena;
    const char *own = process_public_program(arena), *linked = process_find(arena, "doxa");
    struct vault *vault;
    struct error *err;

    setup->program = "doxa";
    if (setup->request->shared || setup->request->remove)
        return NULL;
    if (!own)
        return error_new(ERROR_SYSTEM, "cannot tell where this program is");
    setup->program = linked && text_equal(path_real(arena, linked), own) ? linked : own;
    if ((err = check_path(setup->program)) || !setup->request->pin ||
        (err = vault_open(&vault, arena, setup->request->folder)))
        return err;
    return check_path(setup->pinned = vault->folder);
}

/* Whoever lacks doxa, or has one too old for this, must not have their prompts blocked. */
static const char *hook_command(const struct setup *setup)
{
    struct arena *arena = setup->arena;

    return arena_printf(arena, "%s%s hook%s%s || true",
                        setup->work_tree ? "command -v doxa >/dev/null && " : "",
                        text_shell_word(arena, setup->program), setup->pinned ? " -C " : "",
                        setup->pinned ? text_shell_word(arena, setup->pinned) : "");
}

static json_t *server_entry(const struct setup *setup)
{
    /* Only a project's own file can name its folder; else the server asks the program for it. */
    const char *folder = setup->work_tree ? json_get_text(setup->tool, "workspace") : setup->pinned;
    json_t *server =
        json_own(setup->arena, json_pack("{sss[sss*s*]}", "command", setup->program, "args", "mcp",
                                         "--text", folder ? "-C" : NULL, folder));

    json_object_update(server, json_object_get(setup->tool, "server"));
    return server;
}

static const char *path_of(const struct setup *setup, size_t which)
{
    struct arena *arena = setup->arena;
    const char *variable = json_get_text(setup->tool, "variable"),
               *name = json_get_text(setup->tool, "folder");
    const char *folder = setup->work_tree ? path_join(arena, setup->work_tree, name)
                                          : setup_user_folder(arena, variable, name);

    if (which == HOOKS)
        return path_join(arena, folder, json_get_text(setup->tool, "hooks"));
    if (setup->work_tree)
        return path_join(arena, setup->work_tree, json_get_text(setup->tool, "shared_servers"));
    if (json_get_flag(setup->tool, "servers_beside_folder", false) && !environment_get(variable))
        folder = environment_home();
    return path_join(arena, folder, json_get_text(setup->tool, "servers"));
}

/* A link in a cloned repository must not lead a write out of it. */
static struct error *check_within(const struct setup *setup, const struct planned_file *file)
{
    if (!setup->work_tree ||
        path_within(path_resolve(setup->arena, file->target), setup->work_tree))
        return NULL;
    return error_new(ERROR_INPUT, "%s leads out of the repository", file->edited.path);
}

static struct error *plan_tool_file(struct setup *setup, size_t which)
{
    struct planned_file *file = &setup->files[which];
    struct strings events = json_strings(setup->arena, json_object_get(setup->tool, "events"));
    const char *path = path_of(setup, which);
    bool is_toml = text_ends_with(path, ".toml"), removing = setup->request->remove;
    struct error *err;

    *file = (struct planned_file){
        .blank = is_toml ? "" : "{}\n", .is_private = !setup->work_tree, .has_record = true};
    if ((err = planned_read(file, setup->arena, path, &setup->result->remarks)) ||
        (err = check_within(setup, file)))
        return err;
    if (which == HOOKS)
        return entries_set_hooks(&file->edited, &events,
                                 json_get_flag(setup->tool, "grouped", false),
                                 removing ? NULL : hook_command(setup));
    return (is_toml ? entries_set_toml_server
                    : entries_set_server)(&file->edited, removing ? NULL : server_entry(setup));
}

static struct error *plan_machine(struct setup *setup)
{
    struct planned_file *file = &setup->files[MACHINE];
    struct error *err;

    file->blank = "";
    if ((err = planned_read(file, setup->arena, machine_settings_path(setup->arena), NULL)))
        return err;
    return setup_edit_machine(&file->edited.text, &setup->result->adopted, setup->arena,
                              setup->request);
}

static void remark_on_next(const struct setup *setup)
{
    struct strings *remarks = &setup->result->remarks;

    if (setup->request->remove || !setup->result->files.count)
        return;
    if (setup->work_tree)
        ARRAY_PUSH(
            setup->arena, remarks,
            "These files are for committing. For a teammate without doxa the hooks do nothing, "
            "and the server fails to start.");
    ARRAY_PUSH(setup->arena, remarks, json_get_text(setup->tool, "next"));
}

struct error *change_setup(struct setup_result *out, struct arena *arena,
                           const struct setup_request *request)
{
    struct setup setup = {arena, request, .result = out};
    struct buffer diff = buffer_new(arena);
    struct error *err;

    *out = (struct setup_result){0};
    if ((err = check_request(&setup)) || (err = choose_program(&setup)) ||
        (err = plan_tool_file(&setup, HOOKS)) || (err = plan_tool_file(&setup, SERVERS)) ||
        (err = plan_machine(&setup)))
        return err;
    for (struct planned_file *file = setup.files; file < setup.files + FILE_COUNT; file++) {
        if ((err = planned_settle(file, &diff, request->remove)) ||
            (!request->dry_run && (err = planned_check(file))))
            return err;
        if (!span_equal(file->before, file->after))
            ARRAY_PUSH(arena, &out->files, file->edited.path);
    }
    out->diff = diff.data;
    if (request->dry_run)
        return NULL;
    for (size_t i = 0; !err && i < FILE_COUNT; i++)
        err = planned_write(&setup.files[i], request->remove);
    remark_on_next(&setup);
    return err || !out->adopted ? err : setup_adopt(arena, out->adopted);
}
