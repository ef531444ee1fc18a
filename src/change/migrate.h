/* Bringing a vault from format 1 to format 2. See doxa-vault(5).
 *
 * The settings change, and a measurement that fails the test of fit gains an entry. No note and no
 * old entry is rewritten, since `undo`, `--as-of` and merges read the past again: note/identity.h
 * says how its hashes are understood. */
#pragma once

#include "change/change.h"

/* Adds the migration to a change, so that both are made or neither is. Does nothing to a vault that
 * has the present format. */
struct error *migrate_within(struct change *change);
/* The migration as a change of its own. */
struct error *change_migrate(struct receipt *out, struct arena *arena, struct vault *vault,
                             bool dry_run);
