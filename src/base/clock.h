/* Time, always in UTC: a moment is seconds since 1970, and a day is whole days since then. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { SECONDS_PER_DAY = 86400 };
#define NO_DAY INT64_MIN

/* $DOXA_NOW if it is set, else the system's clock. */
struct error *clock_now(int64_t *out);
/* Milliseconds from an arbitrary start, for timeouts. $DOXA_NOW does not touch it. */
int64_t clock_elapsed_ms(void);
void clock_sleep_ms(int64_t milliseconds);

/* Reads dates and timestamps as people write them. `03/04/2026` is refused as ambiguous. */
struct error *clock_parse(int64_t *out, const char *text);
/* Whether clock_parse refuses it for that reason. */
bool clock_is_ambiguous(const char *text);
/* The day of a date that clock_parse accepts, else NO_DAY. Accepts NULL. */
int64_t clock_parse_day(const char *text);
/* Seconds in "90s", "15m", "12h", "2d" or "1w". A bare number counts days. */
struct error *clock_parse_duration(int64_t *out, const char *text);

int64_t clock_day(int64_t moment);
/* 2026-07-01, or NULL for NO_DAY. */
char *clock_format_day(struct arena *arena, int64_t day);
/* 2026-07-01T09:30:00Z */
char *clock_format(struct arena *arena, int64_t moment);
