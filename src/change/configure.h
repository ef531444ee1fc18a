/* Reading and setting settings by dotted name, such as `half_lives.project`. */
#pragma once

#include "change/change.h"

struct setting {
    const char *name;
    const char *value; /* YAML; NULL removes the setting */
};

/* Whether a setting belongs to the machine, rather than the vault. Refuses an unknown name. */
struct error *setting_is_machine(bool *out, struct arena *arena, const char *name);
/* The vault's settings, with the defaults that it does not spell out. */
json_t *settings_in_force(struct arena *arena, const struct vault *vault);

/* The folder that a setting such as `roots.app` is being given, or NULL for any other. */
const char *setting_root_folder(struct arena *arena, const struct setting *setting);

/* Comments and the other settings stay as they are. */
struct error *change_setting(struct receipt *out, struct arena *arena, struct vault *vault,
                             struct setting *setting, bool dry_run);
/* For all vaults on this machine, or for the one in `folder`. */
struct error *change_machine_setting(struct receipt *out, struct arena *arena, const char *folder,
                                     const struct setting *setting, bool dry_run);
/* The same edit, to the bytes of that file. */
struct error *machine_settings_edit(struct span *bytes, struct arena *arena, const char *folder,
                                    const struct setting *setting);
