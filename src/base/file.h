/* Whole files on disk. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sys/types.h>

enum { KIB = 1024, MIB = 1024 * 1024 };

/* `out` is terminated. Anything but a regular file, or more than `limit` bytes, is ERROR_INPUT. */
struct error *file_read(struct span *out, struct arena *arena, const char *path, size_t limit);
/* The same, but a file that does not exist gives a span without data. */
struct error *file_read_if_present(struct span *out, struct arena *arena, const char *path,
                                   size_t limit);
/* Reads a descriptor to its end; `name` is for messages. */
struct error *file_read_stream(struct span *out, struct arena *arena, int fd, const char *name,
                               size_t limit);

/* False, with errno set, if any of it could not be written. */
bool file_write_all(int fd, struct span bytes);
/* Creates or empties the file and writes it, without following a final link. */
struct error *file_write(const char *path, struct span bytes, mode_t mode, bool sync);
/* Readers see the old bytes or the new. Makes missing folders, and keeps the old file's mode. */
struct error *file_replace(const char *path, struct span bytes, bool sync);
/* Makes a file, or a folder's list of names, durable. */
struct error *file_sync(const char *path);
/* Takes a lock that lasts until `arena` is freed or the process dies. ERROR_SYSTEM after `wait_ms`.
 */
struct error *file_lock(struct arena *arena, const char *path, int64_t wait_ms);
/* The same, where another holder is no error. */
struct error *file_try_lock(bool *taken, struct arena *arena, const char *path, int64_t wait_ms);

bool file_exists(const char *path);
bool folder_exists(const char *path);
/* Makes the folder and those above it. */
struct error *folder_make(const char *path);
/* Removes a folder with all that it holds, as far as it can, and follows no link. */
void folder_remove(const char *path);
/* The names in a folder, sorted, without `.` and `..`. */
struct error *folder_list(struct strings *out, struct arena *arena, const char *path);
