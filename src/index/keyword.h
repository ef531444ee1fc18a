/* Passages, by id or by the words that they hold. */
#pragma once

#include "index/lookup.h"
#include "note/note.h"

struct passage {
    int64_t id;
    const char *path, *text;
    const char *text_hash;         /* NULL for context, which claims nothing */
    const char *headings;          /* a claim's context, after its note's title */
    const char *context, *columns; /* as in struct claim; NULL for context */
    enum claim_form form;
    enum claim_role role; /* before any stamp or rule has overridden it */
    size_t line, end_line;
    int64_t position; /* among the note's claims, or WHOLE_NOTE for context */
    int64_t since;    /* the moment at which a claim's words were last changed */
    bool dead;
    bool unrecorded; /* the index has all that is known of it: see memory_of_passage */
    double score;    /* for whoever ranks it */
};

struct passages {
    ARRAY_OF(struct passage);
};

/* False if there is no such passage. */
bool index_passage(struct passage *out, struct arena *arena, struct index *index, int64_t id);
/* A note's claims in order, each with only its id, form, role, lines and `since`. Sets `whole_hash`
 * to the note's own note_text_hash. */
struct passages index_sketch_note(const char **whole_hash, struct arena *arena, struct index *index,
                                  const char *path);
/* The `limit` shortest passages whose own text holds all of the terms of `text`. */
struct passages index_containing(struct arena *arena, struct index *index, const char *text,
                                 size_t limit);
