/* The locks that keep two doxas apart. The kernel releases them if a process dies. */
#pragma once

#include "vault/vault.h"

#define WRITE_LOCK "lock"
#define CALLED_BY_HOOK \
    "this git hook was started by a doxa that is still writing; have the hook run doxa in the " \
    "background, with '>/dev/null 2>&1 &'"

/* Takes the lock of that name until `arena` is freed. Waiters are not served in order, so it gives
 * up only when the lock has not changed hands for `wait_ms`. It fails at once where
 * write_lock_awaits_us. */
struct error *write_lock_take(struct arena *arena, const struct vault *vault, const char *name,
                              int64_t wait_ms);
/* Whether this process was started by a git hook, and the doxa that holds the lock is waiting for
 * that hook to end. */
bool write_lock_awaits_us(const struct vault *vault, const char *name);
