/* Edits to a note. Each gives the new note, read back and checked; `out` may be `note` itself. */
#pragma once

#include "note/note.h"

struct stamping {
    const struct claim *claim; /* NULL for the frontmatter */
    const json_t *changes;     /* keys to set; null removes one */
    const char *refusal;       /* set to the reason if this stamp cannot stand in the note */
};

/* Writes each stamp that leaves the page rendering as it did. At most one for each place. */
void note_stamp(struct note *out, struct arena *arena, const struct note *note,
                struct stamping *stampings, size_t count);

/* A note whose one claim is `text`, without frontmatter. */
struct error *note_compose(struct note *out, struct arena *arena, const char *text);
/* The new claim is the last one. */
struct error *note_append(struct note *out, struct arena *arena, const struct note *note,
                          const char *text);
/* Follows note_append with as many of the texts as go in, reading the note only once more. */
void note_append_more(struct note *note, struct arena *arena, const struct strings *texts);
/* Puts an unstamped claim in the place of another. Only the bytes that differ are changed: markers,
 * wrapping, children, properties and block ids stay. */
struct error *note_replace(struct note *out, struct arena *arena, const struct note *note,
                           const struct claim *claim, const char *text);
/* The words that note_replace would write for `text`: without a row's outer pipes, a command's
 * prompt or a tree's branches. */
const char *note_words_for(struct arena *arena, const struct claim *claim, const char *text);
/* Puts a link, which is no claim, in the place of a claim. In code and in a header, where no link
 * can stand, it is note_remove. */
struct error *note_replace_with_link(struct note *out, struct arena *arena, const struct note *note,
                                     const struct claim *claim, const char *link);
/* Takes out the claim's lines. Its children move up, and no other claim's words or context change.
 */
struct error *note_remove(struct note *out, struct arena *arena, const struct note *note,
                          const struct claim *claim);
/* Sets the `description` in the note's frontmatter, which it must have. NULL removes the key. */
struct error *note_set_description(struct note *out, struct arena *arena, const struct note *note,
                                   const char *text);

struct banner {
    const char *date;
    const char *successor; /* a markdown link; NULL for a retraction */
    const char *reason;    /* may be NULL */
};

/* Puts the line that marks a tombstone above the body. */
void note_add_banner(struct note *out, struct arena *arena, const struct note *note,
                     struct banner banner);
bool line_is_banner(struct span line);
