/* The date on a line of a log. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* Finds the first date in ISO 8601, syslog's, Apache's or date(1)'s form, or in seconds since 1970.
 * One without a zone is local time, one without a year the last such day, and one without a time
 * the end of its day. False if there is none. */
bool log_date_find(int64_t *out, struct arena *arena, const char *line, int64_t now);
