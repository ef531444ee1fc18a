/* The patterns, word lists, rewrites and frames of this room's text files, ready to use. */
#pragma once

#include "base/map.h"
#include "base/regex.h"
#include "base/text.h"

/* A way to attribute a state to a mind: see frames.txt. Group 1, if it has one, is the mind. */
struct speech_frame {
    const char *kind;
    const char *affirmed, *denied; /* the verb of the memory; NULL for a belief */
    struct strings flags;
    struct regex *regex;
};

struct rewrite {
    const char *set, *replacement;
    struct regex *regex;
};

struct grammar {
    struct arena *arena;
    struct map sources, compiled, lists;
    struct {
        ARRAY_OF(struct speech_frame);
    } frames;
    struct {
        ARRAY_OF(struct rewrite);
    } rewrites;
};

/* A name that the files do not define is a bug, and aborts. */
struct grammar *grammar_load(struct arena *arena);
/* The first match of the named pattern at or after `from`. `out` may be NULL. */
bool grammar_find(struct regex_match *out, struct grammar *grammar, const char *name,
                  struct span text, size_t from);
bool grammar_matches(struct grammar *grammar, const char *name, const char *text);
/* `word` is in lower case. */
bool grammar_lists(const struct grammar *grammar, const char *list, const char *word);
/* Applies each rewrite of the set, in order, wherever it matches. */
const char *grammar_rewrite(struct arena *arena, struct grammar *grammar, const char *set,
                            const char *text);
/* Applies the first rewrite of the set that matches. NULL if none does. */
const char *grammar_choose(struct arena *arena, struct grammar *grammar, const char *set,
                           const char *text);

/* The words of a text, in lower case. */
struct strings grammar_words(struct arena *arena, struct grammar *grammar, const char *text);
/* Those of them that say something: not "the", "thing" or "great". */
struct strings grammar_substance(struct arena *arena, struct grammar *grammar, const char *text);
/* How many of `words` stand in `among`, in any inflection. */
size_t words_shared(const struct strings *words, const struct strings *among);
