/* Text to the ids that a model reads, over tables that are used where they are mapped. */
#pragma once

#include "base/text.h"

enum { TOKENIZER_LITERALS = 16 };

/* What only a SentencePiece Unigram vocabulary has. All zeros for WordPiece. */
struct unigram_rules {
    uint32_t longest_piece;              /* in bytes */
    uint32_t trie_count, rewritten_size; /* of the two tables that normalise characters */
};

/* Holds no pointers, so that it can be stored. */
struct tokenizer_rules {
    uint32_t piece_count, text_size;
    uint32_t unknown, opening, separator;
    /* Pieces such as [SEP], which are matched in the raw text before anything else. */
    uint32_t literal_count, literals[TOKENIZER_LITERALS];
    uint32_t lowercase, strip_accents, split_ideographs; /* for WordPiece */
    struct unigram_rules unigram;
};

/* A vocabulary as a model's files give it. */
struct tokenizer_source {
    struct tokenizer_rules rules;
    struct strings pieces; /* in the order of their ids */
    /* For Unigram: each piece's log probability, and SentencePiece's compiled character map, which
     * is the trie followed by the texts that it points to. */
    struct {
        ARRAY_OF(double);
    } scores;
    struct span character_map;
};

struct tokenizer {
    struct tokenizer_rules rules;
    uint32_t *slots;  /* a hash table of ids, plus one */
    uint32_t *starts; /* where each piece starts in `text`, and where the last ends */
    char *text;
    /* For Unigram. */
    double *scores;  /* of each piece, and last that of a character which no piece covers */
    uint32_t *trie;  /* from characters to places in `rewritten` */
    char *rewritten; /* terminated texts */
};

/* The size of the one block of memory that holds a tokenizer's tables. */
size_t tokenizer_size(const struct tokenizer_rules *rules);
/* A tokenizer whose tables lie in `block`, which is aligned for a double. */
struct tokenizer tokenizer_at(void *block, const struct tokenizer_rules *rules);
/* Fills the tables, which must be zeroed. */
void tokenizer_fill(const struct tokenizer *tokenizer, const struct tokenizer_source *source);
/* Writes the ids of the text's first `limit` pieces, and returns how many. Takes any bytes. */
size_t tokenizer_split(uint32_t *out, size_t limit, const struct tokenizer *tokenizer,
                       struct span text);

/* The rest is for the files that implement this one. */

struct token_list {
    uint32_t *ids;
    size_t count, limit;
};

/* Does nothing once the list is full. */
void token_list_add(struct token_list *list, uint32_t id);
/* False if the vocabulary has no such piece. */
bool tokenizer_find(uint32_t *out, const struct tokenizer *tokenizer, struct span piece);
/* Each appends the pieces of a text that holds no literal. */
void wordpiece_split(struct token_list *out, const struct tokenizer *tokenizer, struct span text);
void unigram_split(struct token_list *out, const struct tokenizer *tokenizer, struct span text);
