/* BERT's tokenizer, over a table that is used where it is mapped. */
#pragma once

#include "base/text.h"

enum { WORDPIECE_LITERALS = 16 };

/* Holds no pointers, so that it can be stored. */
struct wordpiece_rules {
    uint32_t piece_count, text_size;
    uint32_t unknown, opening, separator;
    /* Pieces such as [SEP], which are matched in the raw text before anything else. */
    uint32_t literal_count, literals[WORDPIECE_LITERALS];
    uint32_t lowercase, strip_accents, split_ideographs;
};

struct wordpiece {
    struct wordpiece_rules rules;
    uint32_t *slots;  /* a hash table of ids, plus one */
    uint32_t *starts; /* where each piece starts in `text`, and where the last ends */
    char *text;
};

size_t wordpiece_slot_count(const struct wordpiece_rules *rules);
/* Fills the three zeroed arrays, from the pieces in the order of their ids. */
void wordpiece_fill(const struct wordpiece *table, const struct strings *pieces);
/* Writes the ids of the text's first `limit` pieces, and returns how many. Takes any bytes. */
size_t wordpiece_split(uint32_t *out, size_t limit, const struct wordpiece *table,
                       struct span text);
