/* The prompts that the vault's server offers. */
#pragma once

#include "base/json.h"

/* [{name, title, description, arguments}] */
const json_t *prompts_list(struct arena *arena);
/* The text of the prompt with that name, which must be in the list. `arguments` may be NULL. */
struct error *prompts_write(const char **out, struct arena *arena, const char *name,
                            const json_t *arguments);
