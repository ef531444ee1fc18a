/* Markdown within one block. cmark's inline positions cannot be trusted, so these scan the text. */
#pragma once

#include "base/text.h"

/* Whether any word remains once links, images, tags and HTML are set aside. Link targets are
 * added to `targets`, if it is given. */
bool inline_has_prose(struct strings *targets, struct arena *arena, struct span text);

/* The length of the link, code span or escape that `text` starts with; else 1. For a link with a
 * target, `target` is set to what stands between its brackets. */
size_t inline_piece_length(struct span *target, struct span text);

/* Whether the byte at `offset` is part of a code span. */
bool inline_is_code_at(struct span text, size_t offset);

/* Whether `text` starts with a stamp's comment. */
bool inline_opens_stamp(struct span text);
/* The next whole stamp comment at or after the offset and outside code spans. */
bool inline_find_stamp(size_t *start, size_t *end, struct span text, size_t from_offset);
/* The length of `text` without its block id, and then without its trailing comments too. */
size_t inline_before_block_id(struct span text);
size_t inline_before_comments(struct span text);

/* Escapes whatever would make one line of text read as anything but a claim of those words. */
char *inline_escape(struct arena *arena, const char *text);
/* Undoes exactly that, in place. */
char *inline_unescape(char *text);
/* Text that shows as itself, with no markup at all. */
char *inline_literal(struct arena *arena, const char *text);
char *inline_link(struct arena *arena, const char *label, const char *path);
char *inline_link_target(struct arena *arena, const char *path);

/* A table row without its outer pipes. */
struct span row_inner(struct span row);
size_t row_cell_count(struct span inner);
struct strings row_cells(struct arena *arena, const char *inner);
bool row_is_delimiter(struct span row);
