/* Gathers one line of JSON, and learns enough on the way to refuse it without parsing it. */
#pragma once

#include "base/json.h"

enum { FRAME_ID_SIZE = 256 };

struct mcp_frame {
    struct arena *arena;
    struct buffer line;
    const char *excess; /* the limit that it broke, after which nothing more of it is kept */

    size_t depth, values;
    bool in_string, escaped;
    char member[FRAME_ID_SIZE]; /* the start of the outermost object's current member */
    size_t member_length;
    char id[FRAME_ID_SIZE]; /* that member, if it was the id */
};

/* Also starts the next line, freeing the last. A frame starts as all zeros. */
void frame_reset(struct mcp_frame *frame);
void frame_release(struct mcp_frame *frame);
/* `bytes` hold no line feed. */
void frame_add(struct mcp_frame *frame, struct span bytes);
/* The id that a message seems to have, though it is too large or will not parse; else NULL. A
 * client that gets an error without its id waits for ever. */
json_t *frame_id(struct arena *arena, const struct mcp_frame *frame);
