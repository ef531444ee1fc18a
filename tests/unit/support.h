/* cmocka, with an arena for each test. */
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static inline int open_arena(void **state)
{
    *state = arena_new();
    return 0;
}

static inline int close_arena(void **state)
{
    arena_free(*state);
    return 0;
}

/* The test finds its arena in `*state`. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)

static inline void assert_ok(struct error *err)
{
    if (err)
        fail_msg("%s", err->message);
}

static inline void assert_fails(struct error *err, const char *cause)
{
    if (!err || !strstr(err->message, cause))
        fail_msg("expected an error with '%s', got '%s'", cause, err ? err->message : "none");
    error_free(err);
}
