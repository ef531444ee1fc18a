#include "vault/machine.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "vault/settings.h"

char *machine_settings_path(struct arena *arena)
{
    return path_join(arena, environment_folder(arena, "XDG_CONFIG_HOME", ".config"),
                     "doxa/config.yaml");
}

static struct error *read_whole(json_t **out, struct arena *arena)
{
    const char *path = machine_settings_path(arena);
    struct span bytes;
    struct error *err = file_read_if_present(&bytes, arena, path, MIB);

    return err ? err : settings_parse_file(out, arena, path, bytes);
}

json_t *machine_vaults(struct arena *arena)
{
    json_t *all = NULL;

    return error_failed(read_whole(&all, arena)) ? NULL : json_object_get(all, "vaults");
}

struct error *machine_settings_load(json_t **out, struct arena *arena, const char *folder)
{
    const char *name;
    json_t *own;
    struct error *err = read_whole(out, arena);

    if (err)
        return err;

    json_t *vaults = json_own(arena, json_incref(json_object_get(*out, "vaults")));

    json_object_del(*out, "vaults");
    json_object_foreach (vaults, name, own) {
        const char *written = environment_expand(arena, name);

        if (folder && *written == '/' && text_equal(path_real(arena, written), folder))
            json_object_update_recursive(*out, json_own(arena, json_deep_copy(own)));
    }
    return NULL;
}
