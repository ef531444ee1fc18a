/* A value that was wrong in one claim is seldom right in the others that repeat it. */
#pragma once

#include "change/record.h"

/* Puts on trial the live facts that still state what `dead` said and `replacement` no longer does:
 * each gets an entry that makes it due. With a `refutation`, those that plainly speak of the same
 * thing are disputed too. Call it after the burial. `replacement` and `refutation` may be NULL. */
struct error *repetitions_put_on_trial(struct change *change, const struct memory *dead,
                                       const struct memory *replacement,
                                       const struct new_evidence *refutation);
