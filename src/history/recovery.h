/* Within history/: finishing or rolling back the write that a journal describes. */
#pragma once

#include "history/commit.h"

/* The caller holds doxa's lock, and not git's. Does nothing if no write was left. */
struct error *recovery_settle(const struct vault *vault, git_repository *repository);
