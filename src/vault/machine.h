/* The machine's settings: whatever grants access, kept where a cloned vault cannot reach. */
#pragma once

#include "base/json.h"

char *machine_settings_path(struct arena *arena);
/* The settings for all vaults, under those for the vault in `folder`, which may be NULL. */
struct error *machine_settings_load(json_t **out, struct arena *arena, const char *folder);
/* The settings for single vaults, by folder as it is written. NULL if they cannot be read. */
json_t *machine_vaults(struct arena *arena);
