/* Within merge/: a note's frontmatter. */
#pragma once

#include "merge/body.h"

/* All that stands above the merged body, whose claims are those of `merged`. */
struct span merge_headers(const struct body *body, const struct note notes[VERSIONS],
                          const struct note *merged);
/* Frontmatter with just the keys that the note's claims take from it; empty if there are none. */
struct span header_for_claims(const struct sides *sides, const struct note *note);
/* Its YAML without any of doxa's keys. */
struct span header_without_stamp(const struct sides *sides, const struct note *note);
