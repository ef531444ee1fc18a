/* Telling an accident, such as a cloud drive that evicts files, from notes that were deleted. */
#pragma once

#include "change/change.h"

/* Fails if many of the `edited` files, notes or ledgers, are gone or empty since the last commit. A
 * note whose claims stand in another one has only moved. */
struct error *refuse_if_many_vanished(struct change *change, const struct strings *edited);
