#include "net/http.h"

#include "base/file.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CONNECT_MS = 30000, SILENCE_SECONDS = 60, DEFAULT_SIZE_LIMIT = 16 * MIB };

struct transfer {
    CURL *curl;
    struct arena *arena;
    const struct http_request *request;
    struct http_response *response;
    struct buffer body;
    size_t received;
    struct error *sink_error;
};

static void start_curl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static const char *url_part(struct arena *arena, CURLU *url, CURLUPart which, unsigned flags)
{
    char *part = NULL;
    if (curl_url_get(url, which, &part, flags) != CURLUE_OK)
        return NULL;
    const char *copy = text_lower(arena, part);
    curl_free(part);
    return copy;
}

struct error *http_parse_address(struct http_address *out, struct arena *arena, const char *url)
{
    CURLU *parsed = memory_or_abort(curl_url());
    int64_t port = 0;
    *out = (struct http_address){0};
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK) {
        out->scheme = url_part(arena, parsed, CURLUPART_SCHEME, 0);
        out->host = url_part(arena, parsed, CURLUPART_HOST, 0);
        out->has_user = url_part(arena, parsed, CURLUPART_USER, 0) ||
                        url_part(arena, parsed, CURLUPART_PASSWORD, 0);
        const char *digits = url_part(arena, parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT);
        if (text_to_integer(&port, text_or(digits, "")))
            out->port = (int)port;
    }
    curl_url_cleanup(parsed);
    if (out->host && (text_equal(out->scheme, "http") || text_equal(out->scheme, "https")))
        return NULL;
    return error_new(ERROR_INPUT, "'%s' is not an http:// or https:// address", url);
}

bool http_is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return text_equal(host, "localhost") || text_ends_with(host, ".localhost") ||
           text_equal(host, "[::1]");
}

const char *http_header(const struct http_response *response, const char *name)
{
    size_t length = strlen(name);
    const char *value = NULL;
    ARRAY_EACH (line, &response->headers)
        if (strncasecmp(*line, name, length) == 0 && (*line)[length] == ':')
            value = *line + length + 1;
    return value ? value + strspn(value, " \t") : NULL;
}

static int status_of(CURL *curl)
{
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t take_header(const char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct span line = span_trim((struct span){bytes, size * count});
    /* What came before a status line belonged to a proxy or to an interim answer. */
    if (span_starts_with(line, "HTTP/"))
        transfer->response->headers.count = 0;
    else if (line.length)
        ARRAY_PUSH(transfer->arena, &transfer->response->headers,
                   text_valid(transfer->arena, line));
    return size * count;
}

static size_t take_body(const char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    const struct http_request *request = transfer->request;
    bool sunk = request->sink && status_of(transfer->curl) / 100 == 2;
    size_t fallback = sunk ? SIZE_MAX : DEFAULT_SIZE_LIMIT;
    size_t room = (request->size_limit ? request->size_limit : fallback) - transfer->received;
    struct span piece = {bytes, size * count};
    if (piece.length > room) {
        piece.length = room;
        transfer->response->cut = true;
    }
    transfer->received += piece.length;
    if (sunk)
        transfer->sink_error = request->sink(request->sink_context, piece);
    else
        buffer_add_span(&transfer->body, piece);
    return transfer->sink_error ? 0 : piece.length;
}

static void set_limits(CURL *curl, const struct http_request *request)
{
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
    if (request->timeout_ms > 0) {
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)request->timeout_ms);
        return;
    }
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_SECONDS);
}

/* libcurl, unlike the curl program, does not read these variables by itself. */
static void set_authorities(CURL *curl)
{
    const char *bundle = text_or(getenv("CURL_CA_BUNDLE"), getenv("SSL_CERT_FILE"));
    if (bundle && *bundle)
        curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
}

static void set_method(CURL *curl, const struct http_request *request)
{
    if (request->body.data) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.data);
    }
    if (text_equal(request->method, "HEAD"))
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    else if (request->method)
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
}

static CURLcode perform(struct transfer *transfer, const struct http_address *address)
{
    CURL *curl = transfer->curl;
    const struct http_request *request = transfer->request;
    struct curl_slist *headers = memory_or_abort(curl_slist_append(NULL, "Expect:"));
    ARRAY_EACH (line, &request->headers)
        headers = memory_or_abort(curl_slist_append(headers, *line));

    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "doxa");
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    if (http_is_loopback(address->host))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    set_limits(curl, request);
    set_authorities(curl);
    set_method(curl, request);

    CURLcode code = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    return code;
}

/* Names the host alone: the rest of a URL may hold a secret. */
static struct error *failure(struct http_response *out, const struct http_address *address,
                             CURLcode code)
{
    out->timed_out = code == CURLE_OPERATION_TIMEDOUT;
    out->unreachable = code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
                       code == CURLE_COULDNT_RESOLVE_PROXY;
    return error_new(ERROR_SYSTEM, "%s:%d: %s", address->host, address->port,
                     out->timed_out ? "timed out" : curl_easy_strerror(code));
}

static struct error *check_headers(const struct strings *headers)
{
    ARRAY_EACH (line, headers)
        if (strpbrk(*line, "\r\n"))
            return error_new(ERROR_INPUT, "the header %.*s holds a line break",
                             (int)strcspn(*line, ":\r\n"), *line);
    return NULL;
}

struct error *http_send(struct http_response *out, struct arena *arena,
                        const struct http_request *request)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct http_address address;
    struct error *err;

    *out = (struct http_response){.body = span_of("")};
    pthread_once(&once, start_curl);
    if ((err = http_parse_address(&address, arena, request->url)) ||
        (err = check_headers(&request->headers)))
        return err;

    struct transfer transfer = {.curl = memory_or_abort(curl_easy_init()),
                                .arena = arena,
                                .request = request,
                                .response = out,
                                .body = buffer_new(arena)};
    CURLcode code = perform(&transfer, &address);
    char *redirect = NULL;
    curl_easy_getinfo(transfer.curl, CURLINFO_REDIRECT_URL, &redirect);
    out->redirect = arena_strdup(arena, redirect);
    out->status = status_of(transfer.curl);
    out->body = buffer_span(&transfer.body);
    curl_easy_cleanup(transfer.curl);

    if (transfer.sink_error)
        return transfer.sink_error;
    return code == CURLE_OK || out->cut ? NULL : failure(out, &address, code);
}
