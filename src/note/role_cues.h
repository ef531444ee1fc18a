/* Within note/: the words and phrases that tell what a claim is for. */
#pragma once

#include "note/note.h"

/* What a heading, a lead-in or a file's name says of the claims under it. */
enum cue {
    CUE_NONE,
    CUE_FACTS,     /* "Architecture" */
    CUE_PRESENT,   /* "Current status": facts, even within a history or a plan */
    CUE_BEHAVIOUR, /* "This script will:": a bare verb says what it does, and orders nothing */
    CUE_GUIDANCE,  /* "Code style": rules, though a plain description may stand among them */
    CUE_ORDERS,    /* "Rules": rules, whatever their grammar */
    CUE_BANS,      /* "Never do these": so is everything under it, commands too */
    CUE_HISTORY,
    CUE_PLANS,
};

/* How readily a file's headings are taken to announce a plan or a history. */
enum genre {
    GENRE_NOTE,      /* "Goals" is a plan, and "Fixes" a history */
    GENRE_MANUAL,    /* standing instructions, where it takes "Next steps" or "Recent changes" */
    GENRE_PROCEDURE, /* a skill or a command, whose "Next steps" are followed again and again */
};

enum { MOST_CUE_BYTES = 400 };

/* The start of a text in lower case, with one space before and after each word, so that a phrase
 * can be found with strstr. A code span is the word "`", and the end of a clause is the word ".".
 */
struct cue_words {
    char text[MOST_CUE_BYTES + 4];
};

void cue_words_read(struct cue_words *out, struct span text);
/* Whether one of the phrases stands anywhere in the words, or at their start. Phrases are separated
 * by '|'. One that ends in '*' matches any ending, and one that is not ASCII needs no spaces. */
bool cue_words_have(const char *words, const char *phrases);
bool cue_words_start_with(const char *words, const char *phrases);

/* Whether the text has a word or a sign that warns against something: "never", "deprecated", ❌. */
bool cue_warns(struct span text);
/* Whether the text holds a whole date, such as 2026-07-01 or July 1, 2026. */
bool cue_has_date(struct span text);
enum cue cue_of_heading(struct span heading, enum genre genre);
enum cue cue_of_path(const char *path);
enum genre genre_of_path(const char *path);
