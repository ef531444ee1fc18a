/* What a manifest or a task runner's file declares. Pure. The formats are in manifests.txt. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum declared_kind {
    DECLARED_DEPENDENCY, /* a package, an image or a tool, perhaps with a version or a range */
    DECLARED_RUNTIME,    /* the least version of a language or a platform that the project needs */
    DECLARED_TOOLCHAIN,  /* the version of it that is used */
    DECLARED_VERSION,    /* the project's own */
    DECLARED_PROGRAM,    /* a command that it installs */
    DECLARED_TASK,
    DECLARED_ANY_TASK, /* the runner also takes tasks from somewhere that was not read */
    DECLARED_KINDS,
};

struct declared {
    enum declared_kind kind;
    const char *name;  /* "" for the project's own version */
    const char *value; /* a version as it is written, or NULL; for a task, its runner */
    size_t line;
};

struct manifest {
    ARRAY_OF(struct declared);
    const char *problem; /* "line 3: not valid JSON: …", in which case it declares nothing */
};

struct manifest_formats;

/* Its patterns are compiled when they are first used, so one thread at a time may use it. */
struct manifest_formats *manifest_formats_new(struct arena *arena);

bool manifest_is_known(const struct manifest_formats *formats, const char *path);

/* Strings live in the arena of `formats`. */
struct manifest manifest_read(struct manifest_formats *formats, const char *path, struct span text);
