/* Within merge/: two stamps of one memory become one. Whatever loses here is in the ledger still.
 */
#pragma once

#include "merge/sides.h"
#include "note/stamp.h"

/* Any version may be NULL. A side that `misfits` was made for other words than the merged ones, so
 * what it says of their verification is passed over. */
json_t *merge_stamp_keys(const struct sides *sides, json_t *const given[VERSIONS],
                         const bool misfits[VERSIONS]);
