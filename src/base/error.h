/* Errors are values: NULL is success, and whoever receives one returns it or frees it. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum error_kind {
    ERROR_INPUT,   /* a bad call or bad input: exit code 2 */
    ERROR_MISSING, /* the same, for something that does not exist */
    ERROR_SYSTEM,  /* disk, lock, git, network or model: exit code 3 */
};

struct error {
    enum error_kind kind;
    char *message; /* one line: the file, the cause and the way out */
};

struct error *error_new(enum error_kind kind, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));
/* Appends the text of errno. A path that does not exist gives ERROR_MISSING. */
struct error *error_errno(const char *format, ...) PRINTF_LIKE(1, 2)
    __attribute__((returns_nonnull));
/* Puts "context: " before the message. NULL stays NULL. */
struct error *error_context(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

void error_free(struct error *err);
/* Frees `err`, and says whether there was one. */
bool error_failed(struct error *err);
/* Frees `err`, and returns its message in `arena`, or NULL if there was none. */
char *error_take(struct arena *arena, struct error *err);
/* Keeps the earlier of two errors, as when cleaning up also fails. */
struct error *error_first(struct error *first, struct error *second);
