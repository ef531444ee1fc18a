/* Within index/: bringing the tables level with the files. */
#pragma once

#include "index/index.h"

/* A failure of the database stays in `db`; the error is for a vault that cannot be listed.
 * `meanwhile` is as for index_fresh_beside, and may be NULL. */
struct error *index_update(struct db *db, struct vault *vault, const struct side_job *meanwhile);
/* Stores the notes and ledgers among `paths` as the open transaction would leave them. */
void index_update_pending(struct db *db, struct vault *vault, const struct strings *paths);
