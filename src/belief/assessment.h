/* Support, standing and defeat across premises and rivals: what projection.c turns into a score. */
#pragma once

#include "belief/projection.h"

struct assessment {
    struct weighings weighings;
    double support, opposition;
    size_t groups;     /* that support it */
    const char *group; /* of its strongest support */
    enum standing standing;
    bool corroborated;
    bool defeated, equalled; /* by a rival of higher, or of equal, standing */
};

/* First support and standing, ignoring rivals; then defeat, once; then support again, without the
 * defeated premises. Within a circle of derivations, nothing is a premise of itself. */
struct assessment belief_assess(struct arena *arena, const struct belief *belief, int64_t today);
