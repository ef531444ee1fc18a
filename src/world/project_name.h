#pragma once

#include "world/place.h"

/* The name that the manifest at the top of a root gives its project, without a scope or a host:
 * "shop" for @acme/shop and for example.org/acme/shop/v2. NULL if there is none. The name of the
 * folder is not used, since it differs from one checkout to the next. */
const char *project_name(struct arena *arena, struct world *world, const char *root);
