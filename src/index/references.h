/* What else in a vault bears on a claim that dies, according to a fresh index. */
#pragma once

#include "index/index.h"

/* The paths of the live notes with a link to `name`, which is as note_link_name gives it. */
struct strings index_notes_linking_to(struct arena *arena, struct index *index, const char *name);
/* The text hashes of the claims in tombstones. */
struct strings index_buried_texts(struct arena *arena, struct index *index);
