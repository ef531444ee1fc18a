/* Jansson, with values that an arena owns. Every getter accepts NULL. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <jansson.h>

/* Hands the caller's reference to the arena, and returns the value. */
json_t *json_own(struct arena *arena, json_t *value);
json_t *json_new_object(struct arena *arena);
json_t *json_new_array(struct arena *arena);

struct error *json_parse(json_t **out, struct arena *arena, struct span text);
/* Refuses a message of more than 500,000 values: each takes some hundred bytes once it is parsed.
 */
struct error *json_check_size(struct span text);
/* For checking and reading what JavaScript wrote: huge numbers lose precision, and NUL and halves
 * of surrogate pairs read as spaces. `line` may be NULL, and is set after a failure. */
struct error *json_parse_loosely(json_t **out, size_t *line, struct arena *arena, struct span text);
/* On one line, with keys in the order in which they were set. */
char *json_format(struct arena *arena, const json_t *value);
/* On one line, with sorted keys: the form that is hashed. */
char *json_canonical(struct arena *arena, const json_t *value);

/* A new reference: a string with any bad bytes replaced, or null for NULL. */
json_t *json_text(const char *text);
/* A new reference, rounded to three places. */
json_t *json_rounded(double number);
/* Sets a string, or null for NULL. */
void json_set_text(json_t *object, const char *key, const char *text);
/* Sets a string, or nothing for NULL. */
void json_set_present(json_t *object, const char *key, const char *text);
void json_set_count(json_t *object, const char *key, size_t count);
void json_set_flag(json_t *object, const char *key, bool flag);

/* The value under a path of keys such as "search.floor", or NULL. */
json_t *json_at_path(struct arena *arena, const json_t *object, const char *path);
/* NULL unless the key holds a string. */
const char *json_get_text(const json_t *object, const char *key);
/* These also read the strings that YAML scalars arrive as. */
double json_get_number(const json_t *object, const char *key, double fallback);
bool json_get_flag(const json_t *object, const char *key, bool fallback);
/* The strings of an array, or a lone string. */
struct strings json_strings(struct arena *arena, const json_t *value);
json_t *strings_json(struct arena *arena, const struct strings *strings);
/* A string as it is, and anything else as JSON. NULL for null. */
const char *json_as_text(struct arena *arena, const json_t *value);
