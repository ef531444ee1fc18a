/* Reading a repository with the git program, so that anchors work wherever git does. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Runs `git ARGUMENTS…` in a folder. It takes no lock and runs no hook. A status other than 0 is an
 * error. `out` is terminated. */
struct error *git_read(struct span *out, struct arena *arena, const char *folder,
                       struct strings arguments, struct span input);

/* The same for output that may be too long, or slow to come: `cut` says that it is only a start.
 * Any status is success. */
struct error *git_read_part(struct span *out, bool *cut, struct arena *arena, const char *folder,
                            struct strings arguments, struct span input);

/* Takes the next NUL-terminated field off `rest`. Returns NULL at the end. */
const char *git_next_field(struct span *rest);

/* One `git cat-file` that serves many requests. It starts when it is first needed, ends with
 * `arena`, and belongs to the thread that uses it. */
struct blob_reader;

struct blob_reader *blob_reader_new(struct arena *arena, const char *folder);

/* Sets `out[i]` to the content of the blob `ids->items[i]`, in `arena`. It has no data if git
 * cannot give it, or if it is larger than `limit`. */
void blob_reader_read(struct span *out, struct arena *arena, struct blob_reader *reader,
                      const struct strings *ids, size_t limit);

/* Whether git could not be started, or has stopped answering. */
bool blob_reader_has_failed(const struct blob_reader *reader);
