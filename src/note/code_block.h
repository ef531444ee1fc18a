/* Within note/: the lines of a code block that are claims. */
#pragma once

#include "note/paragraph.h"

struct code_block {
    ARRAY_OF(struct line); /* with their indentation within the block, and no trailing space */
    const char *language;
    struct surroundings around;
};

/* Adds its commands, settings or tree entries to the note. */
void code_block_read(struct note *note, struct arena *arena, const struct code_block *block);
/* Adds the entries if the block is a drawing of a directory tree. False if it is not. */
bool tree_drawing_read(struct note *note, struct arena *arena, const struct code_block *block);

/* A claim from `start` in the line `first` to the end of `last`, with its text and its place. */
struct claim code_block_claim(const struct note *note, struct arena *arena,
                              const struct code_block *block, const struct line *first,
                              const struct line *last, size_t start);
/* The length of the indentation and branches that open a line of a tree. */
size_t tree_branches_length(struct span line);
