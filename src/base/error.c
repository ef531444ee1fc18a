#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PRINTF_LIKE(2, 0)
static struct error *compose(enum error_kind kind, const char *format, va_list arguments,
                             const char *cause)
{
    struct arena *scratch = arena_new();
    struct error *err = memory_or_abort(malloc(sizeof *err));
    const char *message = arena_vprintf(scratch, format, arguments);

    if (cause)
        message = arena_printf(scratch, "%s: %s", message, cause);
    *err = (struct error){kind, memory_or_abort(strdup(message))};
    arena_free(scratch);
    return err;
}

struct error *error_new(enum error_kind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct error *err = compose(kind, format, arguments, NULL);
    va_end(arguments);
    return err;
}

struct error *error_errno(const char *format, ...)
{
    enum error_kind kind = errno == ENOENT || errno == ENOTDIR ? ERROR_MISSING : ERROR_SYSTEM;
    va_list arguments;

    va_start(arguments, format);
    struct error *err = compose(kind, format, arguments, strerror(errno));
    va_end(arguments);
    return err;
}

struct error *error_context(struct error *err, const char *format, ...)
{
    va_list arguments;

    if (!err)
        return NULL;
    va_start(arguments, format);
    struct error *wrapped = compose(err->kind, format, arguments, err->message);
    va_end(arguments);
    error_free(err);
    return wrapped;
}

void error_free(struct error *err)
{
    if (err)
        free(err->message);
    free(err);
}

bool error_failed(struct error *err)
{
    bool failed = err != NULL;

    error_free(err);
    return failed;
}

char *error_take(struct arena *arena, struct error *err)
{
    char *message = err ? arena_strdup(arena, err->message) : NULL;

    error_free(err);
    return message;
}

struct error *error_first(struct error *first, struct error *second)
{
    if (!first)
        return second;
    error_free(second);
    return first;
}
