/* HTTP GET, to the hosts that the machine settings list and no others. */
#pragma once

#include "net/http.h"
#include "probe/prober.h"

/* Follows redirects while they stay among the listed hosts. The body is decoded, not yet masked.
 * With `retries`, a refused connection is tried once more after a second: a service may be
 * restarting. */
struct error *get_listed_twice(struct http_response *out, struct arena *arena,
                               struct prober *prober, struct http_request request, bool retries);
/* This machine's name for a loopback address, which means something else elsewhere; else NULL. */
const char *get_host_of(struct arena *arena, const struct prober *prober, const char *url);
