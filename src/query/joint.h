/* One view of a repository's shared vault and its project's private one. Only reading is joint: a
 * change is made in one vault, and never sees the other's words. */
#pragma once

#include "search/search.h"

struct vaults {
    ARRAY_OF(struct vault *);
};

/* `vault`, and then the private vault of the project that it lies in, if there is one. That comes
 * with a fresh index; if it cannot be opened, `vault` gets a warning. */
struct vaults joint_vaults(struct arena *arena, struct vault *vault);
/* The private vault if `ref` names a memory there and none in `vault`; otherwise `vault`. */
struct vault *joint_vault_of(struct arena *arena, struct vault *vault, const char *ref);
/* query_search over each of joint_vaults. A hit from the private vault has its `other_vault` set. A
 * statement that is displaced by a newer or measured one comes after it. Each has been looked at
 * again, and counts as recalled. */
struct error *query_joint_search(struct hits *out, struct arena *arena, struct vault *vault,
                                 const struct search_request *request);
