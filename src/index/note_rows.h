/* The rows that one note has in the index: its passages, stamps, links and outline. */
#pragma once

#include "index/db.h"
#include "note/note.h"

/* How old words are. It follows them through edits around them, moves and renames. */
struct remembered_ages {
    struct map by_words; /* also by file and words */
};

/* Call it before a file's rows are deleted. */
void note_rows_remember_ages(struct remembered_ages *ages, struct arena *arena, struct db *db,
                             int64_t file);
/* Words that are new to the index date from `written`. `note` has its roles. It is parsed again if
 * a ledger in the index keeps one of its blocks whole.
 */
void note_rows_add(struct db *db, struct arena *arena, int64_t file, struct note *note,
                   const char *path, int64_t written, const struct remembered_ages *ages);
