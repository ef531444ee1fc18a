/* The texts that the editor has open. Pure. */
#pragma once

#include "lsp/position.h"

struct held_vault;

struct document {
    struct document *next;
    struct arena *arena, *text_arena;
    const char *uri;  /* as the editor spells it */
    const char *path; /* absolute; NULL unless it is a file on this machine */
    json_int_t version;
    struct lines lines; /* and the text */
    bool out_of_step;   /* a change was lost, so the text is not the editor's */

    struct held_vault *vault; /* the one that it was last found to be a note of, or NULL */
    bool awaits_remarks;      /* something has changed since its diagnostics were worked out */
    uint64_t published;       /* a hash of the last diagnostics that were sent; 0 for none */
    json_int_t published_version;
};

char *uri_of_path(struct arena *arena, const char *path);

struct document *document_new(const char *uri, enum position_unit unit);
void document_free(struct document *document);
/* The document in the list that starts at `first`, however its URI is spelled. May be NULL. */
struct document *document_find(struct document *first, struct arena *arena, const char *uri);

/* Text beyond the size of a note leaves the document out of step. */
void document_set_text(struct document *document, struct span text);
/* Applies `contentChanges` in order. One that makes no sense leaves the document out of step, until
 * one gives the whole text. */
void document_change(struct document *document, const json_t *changes);
