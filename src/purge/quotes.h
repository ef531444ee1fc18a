/* Finding some words again wherever they are quoted: in any case, wrapped, escaped, cut short or
 * made into a file's name. Texts are compared word by word. */
#pragma once

#include "base/text.h"
#include "note/splice.h"

#define PURGED_MARK "(purged)"

/* Where a text is erased. */
enum quote_reach {
    /* Only from doxa's records, and only if no note says it: it may be boilerplate. */
    QUOTE_IF_PECULIAR,
    QUOTE_CLAIM, /* wherever it stands whole, unless it is only a few plain words */
    QUOTE_TEXT,  /* wherever it stands */
};

/* What counts as a quotation. An odd word is one like `db7.example`, with a digit or an @. */
enum quote_search {
    IN_PROSE,     /* for erasing from what someone wrote: only the very words */
    IN_RECORDS,   /* for erasing from what doxa wrote: also parts, if no note has them */
    WHOLE_OR_ODD, /* for telling the user what is left: any whole text, and odd words */
    TELLING, /* for searching history and records: what IN_PROSE finds, and whatever no note has */
};

struct quotes;

struct quotes *quotes_new(struct arena *arena);
/* `text` is borrowed. Credentials in a claim are added as texts of their own. */
void quotes_add(struct quotes *quotes, const char *text, enum quote_reach reach);
/* Call it after the last quotes_add, with each piece of prose that stays. Words that such prose has
 * too are not peculiar to what is being purged. */
void quotes_keep(struct quotes *quotes, struct span prose);

/* In order, each with the mark as its text. None spans two lines, or two cells of a table. */
struct splices quotes_find(struct arena *arena, const struct quotes *quotes, struct span text,
                           enum quote_search kind);
/* The text itself if it quotes nothing. */
struct span quotes_erase(struct arena *arena, const struct quotes *quotes, struct span text,
                         enum quote_search search);
bool quotes_stand_in(const struct quotes *quotes, struct span text, enum quote_search search);
