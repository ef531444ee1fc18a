#include "base/environment.h"
#include "base/file.h"
#include "change/configure.h"
#include "cli/writing.h"
#include "vault/machine.h"

static const struct flag flags[] = {
    {"unset", NULL, "remove the setting", 0},
    {"this-vault", NULL, "set a machine setting for this vault only", 0},
    {0},
};

static void print_settings(struct arena *arena, const char *title, json_t *settings)
{
    const char *key;
    json_t *value;

    say_in(STYLE_DIM, "# %s\n", title);
    json_object_foreach (settings, key, value)
        say("%s: %s\n", key, yaml_format(arena, value, YAML_IN_FILE));
}

static struct error *show(const struct call *call, const char *name, bool is_machine)
{
    struct arena *arena = call->arena;
    json_t *own = call->vault ? settings_in_force(arena, call->vault) : json_null(),
           *machine = call->vault ? call->vault->machine : NULL;
    struct error *err = machine ? NULL : machine_settings_load(&machine, arena, NULL);

    if (err)
        return err;

    json_t *value = name ? json_at_path(arena, is_machine ? machine : own, name) : NULL;

    if (call->json && name) {
        print_json(arena,
                   json_own(arena, json_pack("{sosO?}", "key", json_text(name), "value", value)));
    } else if (call->json) {
        print_json(arena, json_own(arena, json_pack("{sOsO}", "vault", own, "machine", machine)));
    } else if (value) {
        say("%s\n", json_is_string(value) ? json_string_value(value)
                                          : yaml_format(arena, value, YAML_IN_FILE));
    } else if (!name) {
        if (call->vault)
            print_settings(arena, vault_path(arena, call->vault, VAULT_CONFIG), own);
        print_settings(arena, machine_settings_path(arena), machine);
    }
    return NULL;
}

static struct error *set(const struct call *call, struct setting *setting, bool is_machine)
{
    struct receipt receipt;
    struct error *err =
        is_machine
            ? change_machine_setting(&receipt, call->arena,
                                     call_has(call, "this-vault") ? call->vault->folder : NULL,
                                     setting, call->dry_run)
            : change_setting(&receipt, call->arena, call->vault, setting, call->dry_run);
    const char *root = err ? NULL : setting_root_folder(call->arena, setting);

    if (root && !folder_exists(environment_expand(call->arena, root)))
        complain("warning: %s is not a folder, so checks in that root will be unknown", root);
    if (!err && call->json)
        print_json(call->arena, receipt_json(call, &receipt, NULL));
    else if (!err && is_machine && !call->dry_run)
        say("Saved in %s.\n", machine_settings_path(call->arena));
    else if (!err)
        print_receipt(call, &receipt);
    return err;
}

static struct error *run(struct call *call)
{
    /* As with git, `get` and `set` may be spelled out. */
    size_t first =
        text_equal(call_argument(call, 0), "get") || text_equal(call_argument(call, 0), "set");
    struct setting setting = {call_argument(call, first), call_argument(call, first + 1)};
    bool is_machine = true, unset = call_has(call, "unset");
    struct error *err;

    if (call_argument(call, first + 2) || (unset && (setting.value || !setting.name)))
        return error_new(ERROR_INPUT,
                         "give a KEY to read it, a KEY and a VALUE to set it, or --unset KEY");
    if (setting.name && (err = setting_is_machine(&is_machine, call->arena, setting.name)))
        return err;
    if ((err = vault_open(&call->vault, call->arena, call->folder)) &&
        (err->kind != ERROR_MISSING || !is_machine || call_has(call, "this-vault")))
        return err;
    error_free(err);
    return setting.value || unset ? set(call, &setting, is_machine)
                                  : show(call, setting.name, is_machine);
}

const struct command command_config = {
    .name = "config",
    .usage = "[KEY [VALUE]]",
    .summary = "read or set a setting of the vault's or the machine's",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_NOTHING,
    .most = 3,
    .writes = true,
    .flags = {flags},
    .run = run,
};
