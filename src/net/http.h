/* One HTTP exchange over libcurl. Redirects are never followed, so a caller can check each host. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct http_request {
    const char *method;     /* NULL means POST if there is a body, else GET */
    const char *url;        /* http or https */
    struct strings headers; /* each "Name: value" */
    struct span body;
    int64_t timeout_ms; /* for the whole exchange; 0 gives up only after a minute of silence */
    size_t size_limit;  /* of the decoded body; 0 means 16 MiB, or no limit with a sink */
    /* If set, takes the body of a 2xx answer piece by piece, in place of the response. */
    struct error *(*sink)(void *context, struct span bytes);
    void *sink_context;
    /* Only shakes hands, to get the certificate, which need not be valid. Nothing is sent. */
    bool wants_certificate;
};

struct http_response {
    int status;
    struct strings headers;
    struct span body;     /* terminated */
    bool cut;             /* the body went on past the size limit */
    const char *redirect; /* where a 3xx answer points, as an absolute URL; else NULL */
    bool timed_out;       /* these two say why http_send failed */
    bool unreachable;     /* no connection was made */
    bool refused; /* and that because the host, not a proxy, answered that nothing listens */
    const char *certificate; /* the server's own in PEM, if it was wanted */
};

/* Any status is success. Proxy variables are honoured, except for loopback. */
struct error *http_send(struct http_response *out, struct arena *arena,
                        const struct http_request *request);
/* The value of the last header of that name, in any case, or NULL. */
const char *http_header(const struct http_response *response, const char *name);

struct http_address {
    const char *scheme, *host; /* lower case; an IPv6 address keeps its brackets */
    int port;                  /* the scheme's own, if the URL names none */
    bool has_user;             /* the URL holds a user name or a password */
};

/* Parses as http_send does. Anything but http and https is ERROR_INPUT. */
struct error *http_parse_address(struct http_address *out, struct arena *arena, const char *url);
/* Seconds since 1970 for a date in a header, or -1. */
int64_t http_parse_date(const char *text);
bool http_is_loopback(const char *host);
