/* What is kept of a trial. It is committed, and so may reach other people. */
#pragma once

#include "base/map.h"
#include "falsify/trial.h"

/* Stands for a quote from a file that git ignores. */
#define QUOTE_NOT_KEPT "(not kept: git ignores this file)"

/* Returns the transcript of a decided trial, as markdown: the claim, the probes asked, the verdict,
 * and of all that was seen only its quotes. First it takes out of the trial's verdict whatever was
 * read only in files that git ignores; a refutation that loses its replacement so only disputes.
 * `ignored` remembers git's answers from one call to the next, and lives in the trial's arena. */
const char *transcript_close(struct trial *trial, struct map *ignored);
