/* Measurements that do not pass the test of fit. They keep their history, and count as claimed. */
#pragma once

#include "change/record.h"

/* Notes in the ledger that the memory's measurements so far count as claimed, and warns of it.
 * `reason` is a phrase such as "its check does not pin 4". The note is left as it is. */
struct error *record_demotion(struct change *change, struct memory *memory, const char *reason);

/* Examines each measurement in the vault that rests on a pointer, and demotes it if that does not
 * resolve, is hearsay, or gives another value. With `checks_too`, it does the same for those that a
 * check made before there was a test of fit. It only reads files, so it may run under the lock.
 * `demoted` is set to how many there were. */
struct error *record_examinations(size_t *demoted, struct change *change, const struct roots *roots,
                                  bool checks_too);
