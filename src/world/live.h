/* Live text: what a program really runs or reads, as against what is only said about it. */
#pragma once

#include "base/buffer.h"

enum file_purpose {
    PURPOSE_LIVE,    /* source, settings, manifests, logs: all that is none of the below */
    PURPOSE_TEST,    /* its names are real, but its values are made up */
    PURPOSE_FIXTURE, /* test data, samples, examples and backup copies */
    PURPOSE_DOCUMENT,
    PURPOSE_CHANGELOG,
    PURPOSE_VENDORED, /* another project's code, or the output of a build */
};

/* Returns what a file is for, going only by its path within its root. */
enum file_purpose file_purpose(const char *path);

/* Returns "documentation", "a test" and so on, for messages. */
const char *file_purpose_name(enum file_purpose purpose);

/* Returns a terminated copy of `text` in which comments and docstrings are spaces. Offsets and line
 * breaks stay as they are. The language comes from `path`, or else from a `#!` line. In a file of
 * no known language, a line that starts with `#` or `//` is a comment; documents have none. */
struct span live_text(struct arena *arena, const char *path, struct span text);
