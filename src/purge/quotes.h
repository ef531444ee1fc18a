/* Finding some words again wherever they are quoted: in any case, wrapped, escaped, cut short or
 * made into a file's name. Texts are compared word by word. */
#pragma once

#include "base/text.h"
#include "note/splice.h"

#define PURGED_MARK "(purged)"

enum quote_reach {
    QUOTE_IF_PECULIAR, /* may be boilerplate: it goes only from records, and only if no note says it
                        */
    QUOTE_CLAIM,       /* goes wherever it stands whole, unless it is only a few plain words */
    QUOTE_TEXT,        /* goes wherever it stands */
};

enum quote_search {
    IN_PROSE,     /* what someone wrote, of which only the very words may go */
    IN_RECORDS,   /* what doxa wrote about it: also parts, if no note has them */
    WHOLE_OR_ODD, /* all that deserves a look: any text whole, and odd words such as `db7.example`
                   */
    TELLING,      /* those of them that no note has, or that go from prose */
};

struct quotes;

struct quotes *quotes_new(struct arena *arena);
/* `text` is borrowed. Credentials in a claim are added as texts of their own. */
void quotes_add(struct quotes *quotes, const char *text, enum quote_reach reach);
/* Tells of prose that stays, after the last addition: what it shares is peculiar to nothing. */
void quotes_keep(struct quotes *quotes, struct span prose);

/* In order, each with the mark as its text. None spans two lines, or two cells of a table. */
struct splices quotes_find(struct arena *arena, const struct quotes *quotes, struct span text,
                           enum quote_search kind);
/* The text itself if it quotes nothing. */
struct span quotes_erase(struct arena *arena, const struct quotes *quotes, struct span text,
                         enum quote_search search);
bool quotes_stand_in(const struct quotes *quotes, struct span text, enum quote_search search);
