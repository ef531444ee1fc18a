/* The sentences of a turn that are the speaker's own: not code, output, or what doxa recalled. */
#pragma once

#include "ingest/grammar.h"

struct spoken_sentence {
    const char *raw;         /* as it stands in the turn */
    const char *masked;      /* on one line, with a private-use character for each literal */
    struct strings literals; /* its pieces of code and its quotations */
    bool asks;
};

struct prose {
    struct arena *arena;
    struct grammar *grammar;
    struct span text;
    char *shape; /* the text, byte for byte, with what is not prose blotted out */
    size_t done;
};

struct prose prose_open(struct arena *arena, struct grammar *grammar, const char *text);
/* False at the end. `out` lives in `arena`. A sentence too long to be speech is passed over. */
bool prose_next(struct spoken_sentence *out, struct arena *arena, struct prose *prose);
/* Puts the sentence's literals back into a text made from its masked form. */
const char *sentence_unmask(struct arena *arena, const struct spoken_sentence *sentence,
                            const char *text);
