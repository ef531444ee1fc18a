/* PCRE2 over UTF-8, with bounded work. Text with bad bytes can be searched too. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum { REGEX_GROUPS = 10 };
enum regex_option { REGEX_CASELESS = 1, REGEX_MULTILINE = 2, REGEX_EXTENDED = 4 };
enum regex_result { REGEX_NO_MATCH, REGEX_MATCH, REGEX_GAVE_UP };

/* One thread at a time may use a pattern. */
struct regex;

struct regex_match {
    size_t start, end;
    struct span groups[REGEX_GROUPS]; /* 0 is the whole; a group that took no part has no data */
};

struct error *regex_compile(struct regex **out, struct arena *arena, const char *pattern,
                            unsigned options);
/* For a pattern that is part of the program, where a mistake is a bug: aborts on one. */
struct regex *regex_builtin(struct arena *arena, const char *pattern, unsigned options);
size_t regex_group_count(const struct regex *regex);

/* The first match at or after `from`. `out` may be NULL. */
enum regex_result regex_find(struct regex_match *out, struct regex *regex, struct span text,
                             size_t from);
bool regex_matches(struct regex *regex, const char *text);
