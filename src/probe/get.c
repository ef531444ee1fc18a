#include "probe/get.h"

#include "base/clock.h"
#include "base/encoding.h"

#include <string.h>

enum {
    REDIRECT_LIMIT = 5,
    BODY_LIMIT = 4 * MIB,
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
    RETRY_PAUSE_MS = 1000
};

/* An entry is HOST, for the scheme's own port, or HOST:PORT, or HOST:*. HOST may start with `*.`.
 */
static bool entry_allows(struct arena *arena, const char *entry, const struct http_address *address)
{
    char *host = text_lower(arena, entry), *port = strrchr(host, ':');
    int own_port = text_equal(address->scheme, "https") ? HTTPS_PORT : HTTP_PORT;
    bool port_fits = address->port == own_port;

    if (port && !strchr(port, ']')) {
        *port++ = '\0';
        port_fits =
            text_equal(port, "*") || text_equal(port, arena_printf(arena, "%d", address->port));
    }
    return port_fits && (text_starts_with(host, "*.") ? text_ends_with(address->host, host + 1)
                                                      : text_equal(address->host, host));
}

static struct error *require_listed(struct arena *arena, struct prober *prober, const char *url)
{
    struct strings entries = json_strings(arena, prober->hosts);
    struct http_address address;
    struct error *err = http_parse_address(&address, arena, url);

    if (err)
        return err;
    if (address.has_user)
        return probe_refuse("an address with a user name or password is not fetched");
    ARRAY_EACH (entry, &entries)
        if (entry_allows(arena, *entry, &address))
            return NULL;
    return probe_refuse("%s:%d is not among `hosts` in the machine settings; see doxa-probes(7)",
                        address.host, address.port);
}

static struct error *get_listed(struct http_response *out, struct arena *arena,
                                struct prober *prober, struct http_request request)
{
    int64_t deadline = clock_elapsed_ms() + WORLD_TIME_LIMIT_MS;
    struct span text;
    struct error *err;

    *out = (struct http_response){0};
    request.size_limit = BODY_LIMIT;
    for (int hop = 0; request.url; hop++, request.url = out->redirect) {
        request.timeout_ms = deadline - clock_elapsed_ms();
        if (hop > REDIRECT_LIMIT || request.timeout_ms <= 0)
            return probe_fail("too many redirects");
        if ((err = require_listed(arena, prober, request.url)))
            return hop ? error_context(err, "redirected") : err;
        if ((err = http_send(out, arena, &request)))
            return err;
    }
    if (!error_failed(encoding_decode_as(&text, NULL, arena, out->body, "UTF-8")))
        out->body = text;
    return NULL;
}

struct error *get_listed_twice(struct http_response *out, struct arena *arena,
                               struct prober *prober, struct http_request request, bool retries)
{
    struct error *err = get_listed(out, arena, prober, request);

    if (!err || !out->refused || !retries)
        return err;
    error_free(err);
    clock_sleep_ms(RETRY_PAUSE_MS);
    return get_listed(out, arena, prober, request);
}

/* Whether a status speaks of the server's own trouble, and so not of what was asked for. */
static bool is_trouble(int status)
{
    return status >= 500 || status == 408 || status == 429;
}

const char *get_host_of(struct arena *arena, const struct prober *prober, const char *url)
{
    struct http_address address;

    if (error_failed(http_parse_address(&address, arena, url)) || !http_is_loopback(address.host))
        return NULL;
    return prober->world.roots->host;
}

struct error *probe_get(struct probing *probing)
{
    const char *url = json_get_text(probing->arguments, "url");
    struct buffer found = buffer_new(probing->arena);
    struct http_response response;
    struct error *err =
        get_listed(&response, probing->arena, probing->prober, (struct http_request){.url = url});

    if (err)
        return err;
    if (is_trouble(response.status))
        return probe_fail("the server answered with status %d", response.status);
    probing->seen->target = url;
    probing->seen->own_text = strpbrk(text_or(strstr(url, "//"), "//") + 2, "/?");
    probing->seen->host = get_host_of(probing->arena, probing->prober, url);
    if (response.status == 404 || response.status == 410) {
        probing_remark(probing, "The server answered with status %d.", response.status);
    } else {
        buffer_printf(&found, "status: %d\n\n", response.status);
        buffer_add_span(&found, response.body);
    }
    probing_found(probing, buffer_span(&found), "Fetch a smaller page.");
    return NULL;
}
