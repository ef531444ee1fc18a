/* What looks like memory in a vault's folder, but is not read. */
#pragma once

#include "vault/vault.h"

struct passed_path {
    const char *path;   /* a folder's ends in a slash */
    const char *reason; /* with what would have it read, where something would */
};

struct passed_paths {
    ARRAY_OF(struct passed_path);
};

/* By path. What `exclude` names is not among them. The vault must have been scanned. */
struct passed_paths vault_passed_over(struct arena *arena, struct vault *vault);
/* [{"path", "reason"}] */
json_t *passed_paths_json(struct arena *arena, const struct passed_paths *paths);
