/* All printing. Users' text passes through text_printable, so it cannot steer a terminal. */
#pragma once

#include "cli/command.h"
#include "memory/standing.h"

/* Styles apply only on a terminal, and not under $NO_COLOR. */
enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_DOUBT, STYLE_BAD };

void say(const char *format, ...) PRINTF_LIKE(1, 2);
void say_in(enum style style, const char *format, ...) PRINTF_LIKE(2, 3);
/* One line on standard error, after "doxa: ". */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);
void print_json(struct arena *arena, const json_t *value);
/* A piece of JSON that is already formatted. No newline is added. */
void print_json_text(const char *text);
/* {"items": […]} */
void print_items(struct arena *arena, json_t *items);

/* What a memory is worth, in a few words: "measured 3 days ago, self-reported". */
void print_standing(const struct call *call, const struct memory *memory);
/* Two lines: the text, then its standing, ref and place. NULL and 0 stand for its own text and
 * line. */
void print_excerpt(const struct call *call, const struct memory *memory, const char *text,
                   size_t line);
void print_memory(const struct call *call, const struct memory *memory);
