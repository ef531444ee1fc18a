/* Roots: the named folders that evidence may come from, on this machine. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define ROOT_REPO "repo"

struct vault;

struct root {
    const char *name;
    const char *folder;   /* absolute, with every link followed */
    bool same_everywhere; /* what is measured here holds on every host; true of `repo` */
};

/* Only roots that exist here. All zeros is none. */
struct roots {
    ARRAY_OF(struct root);
    const char *host;      /* this machine's name */
    struct strings absent; /* named by the machine settings, but not there */
};

/* `repo`, the machine settings' roots, and `flags`, each "NAME=DIR". `flags` may be NULL. */
struct error *roots_load(struct roots *out, struct arena *arena, const struct vault *vault,
                         const struct strings *flags);
/* Adds a root, or replaces the one of that name. Fails unless `folder` is a folder. */
struct error *roots_add(struct roots *roots, struct arena *arena, const char *name,
                        const char *folder, bool same_everywhere);
/* The root of that name, or for NULL the default: the only root, else `repo`. NULL if absent. */
const struct root *roots_find(const struct roots *roots, const char *name);
/* Whether a claim that belongs to `host` can be measured here. NULL belongs everywhere. */
bool roots_on_host(const struct roots *roots, const char *host);
/* The host that a measurement in `root` records, or NULL if it holds everywhere. */
const char *roots_host_of(const struct roots *roots, const struct root *root);
