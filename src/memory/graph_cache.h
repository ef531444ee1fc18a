/* Within memory/: what graph.c keeps between calls, and graph_project.c reads. */
#pragma once

#include "memory/graph.h"

struct belief_graph {
    struct arena *arena;
    uint64_t generation; /* of the index that it was read from */
    struct declarations declarations;
    struct note_cache note_cache; /* with an arena of its own */
    struct map at_hand;           /* by id: see graph_keep_at_hand */
    struct map buried;            /* the text hashes of the claims in tombstones */
    int64_t until;                /* as in the vault that it was read from */
    struct belief_graph *next;    /* for a copy of the vault that is rewound to another day */
    bool following; /* the notes that are loading are wanted only as premises and rivals */
};

/* The graph for the vault's day. It is read again if the index has changed. */
struct belief_graph *graph_of(struct vault *vault);
