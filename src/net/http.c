#include "net/http.h"

#include "base/environment.h"
#include "base/file.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>

enum { CONNECT_MS = 30000, SILENCE_SECONDS = 60, DEFAULT_SIZE_LIMIT = 16 * MIB };

struct http_transfer {
    CURL *curl;
    struct arena *arena;
    const struct http_request *request;
    struct http_response *response;
    struct buffer body;
    size_t received;
    struct error *sink_error;
};

/* Loaded on first use: libcurl brings some thirty libraries, and most commands need none. */
/* clang-format off */
#define LIBCURL_FUNCTIONS(EACH) \
    EACH(easy_cleanup) EACH(easy_getinfo) EACH(easy_init) EACH(easy_perform) EACH(easy_setopt) \
    EACH(easy_strerror) EACH(free) EACH(getdate) EACH(global_init) EACH(slist_append) \
    EACH(slist_free_all) EACH(url) EACH(url_cleanup) EACH(url_get) EACH(url_set)
/* clang-format on */
#define DECLARE(name) __typeof__(curl_##name) *name;
#define LOOK_UP(name) complete &= (libcurl.name = dlsym(library, "curl_" #name)) != NULL;

static struct {
    LIBCURL_FUNCTIONS(DECLARE)
    bool ready;
} libcurl;

static void open_libcurl(void)
{
    static const char *const names[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.4.dylib",
                                        "libcurl.so"};
    void *library = NULL;
    bool complete = true;
    for (size_t i = 0; !library && i < COUNT_OF(names); i++)
        library = dlopen(names[i], RTLD_LAZY);
    if (!library)
        return;
    LIBCURL_FUNCTIONS(LOOK_UP)
    libcurl.ready = complete && libcurl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

static struct error *load_libcurl(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_libcurl);
    return libcurl.ready ? NULL
                         : error_new(ERROR_SYSTEM, "cannot load libcurl.so.4; install libcurl");
}

int64_t http_parse_date(const char *text)
{
    return error_failed(load_libcurl()) ? -1 : libcurl.getdate(text, NULL);
}

static const char *url_part(struct arena *arena, CURLU *url, CURLUPart which, unsigned flags)
{
    char *part = NULL;
    if (libcurl.url_get(url, which, &part, flags) != CURLUE_OK)
        return NULL;
    const char *copy = text_lower(arena, part);
    libcurl.free(part);
    return copy;
}

struct error *http_parse_address(struct http_address *out, struct arena *arena, const char *url)
{
    struct error *err = load_libcurl();
    int64_t port = 0;
    *out = (struct http_address){0};
    if (err)
        return err;

    CURLU *parsed = memory_or_abort(libcurl.url());
    if (libcurl.url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK) {
        out->scheme = url_part(arena, parsed, CURLUPART_SCHEME, 0);
        out->host = url_part(arena, parsed, CURLUPART_HOST, 0);
        out->has_user = url_part(arena, parsed, CURLUPART_USER, 0) ||
                        url_part(arena, parsed, CURLUPART_PASSWORD, 0);
        const char *digits = url_part(arena, parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT);
        if (text_to_integer(&port, text_or(digits, "")))
            out->port = (int)port;
    }
    libcurl.url_cleanup(parsed);
    if (out->host && (text_equal(out->scheme, "http") || text_equal(out->scheme, "https")))
        return NULL;
    return error_new(ERROR_INPUT, "'%s' is not an http:// or https:// address", url);
}

bool http_is_loopback(const char *host)
{
    enum { LOOPBACK_NETWORK = 127 };
    unsigned char address[4];
    if (inet_pton(AF_INET, host, address) == 1)
        return address[0] == LOOPBACK_NETWORK;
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
    libcurl.easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t take_header(const char *bytes, size_t size, size_t count, void *context)
{
    struct http_transfer *transfer = context;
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
    struct http_transfer *transfer = context;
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
    libcurl.easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    libcurl.easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
    if (request->timeout_ms > 0) {
        libcurl.easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)request->timeout_ms);
        return;
    }
    libcurl.easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    libcurl.easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_SECONDS);
}

/* libcurl, unlike the curl program, does not read these variables by itself. */
static void set_authorities(CURL *curl)
{
    const char *bundle =
        text_or(environment_get("CURL_CA_BUNDLE"), environment_get("SSL_CERT_FILE"));
    /* A wheel's libcurl knows only where Debian keeps the authorities. */
    static const char *const elsewhere[] = {"/etc/pki/tls/certs/ca-bundle.crt",
                                            "/etc/ssl/ca-bundle.pem"};

    for (size_t i = 0; !bundle && i < COUNT_OF(elsewhere); i++) {
        if (!file_exists("/etc/ssl/certs/ca-certificates.crt") && file_exists(elsewhere[i]))
            bundle = elsewhere[i];
    }
    if (bundle)
        libcurl.easy_setopt(curl, CURLOPT_CAINFO, bundle);
}

static void set_method(CURL *curl, const struct http_request *request)
{
    if (request->body.data) {
        libcurl.easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        libcurl.easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.data);
    }
    if (text_equal(request->method, "HEAD"))
        libcurl.easy_setopt(curl, CURLOPT_NOBODY, 1L);
    else if (request->method)
        libcurl.easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
}

static CURLcode perform(struct http_transfer *transfer, const struct http_address *address)
{
    CURL *curl = transfer->curl;
    const struct http_request *request = transfer->request;
    struct curl_slist *headers = memory_or_abort(libcurl.slist_append(NULL, "Expect:"));
    ARRAY_EACH (line, &request->headers)
        headers = memory_or_abort(libcurl.slist_append(headers, *line));

    libcurl.easy_setopt(curl, CURLOPT_URL, request->url);
    libcurl.easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    libcurl.easy_setopt(curl, CURLOPT_USERAGENT, "doxa");
    libcurl.easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    libcurl.easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    libcurl.easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    libcurl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    libcurl.easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    if (http_is_loopback(address->host))
        libcurl.easy_setopt(curl, CURLOPT_PROXY, "");
    set_limits(curl, request);
    set_authorities(curl);
    set_method(curl, request);
    if (request->wants_certificate) {
        libcurl.easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
        libcurl.easy_setopt(curl, CURLOPT_CERTINFO, 1L);
        libcurl.easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
        libcurl.easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    }

    CURLcode code = libcurl.easy_perform(curl);
    libcurl.slist_free_all(headers);
    return code;
}

static const char *certificate_of(struct arena *arena, CURL *curl)
{
    struct curl_certinfo *chain = NULL;

    libcurl.easy_getinfo(curl, CURLINFO_CERTINFO, &chain);
    if (!chain || chain->num_of_certs < 1)
        return NULL;
    for (const struct curl_slist *field = chain->certinfo[0]; field; field = field->next) {
        if (text_starts_with(field->data, "Cert:"))
            return arena_strdup(arena, field->data + strlen("Cert:"));
    }
    return NULL;
}

static bool was_refused(CURL *curl, const struct http_address *address)
{
    static const char *const proxy_variables[] = {"http_proxy", "https_proxy", "HTTPS_PROXY",
                                                  "all_proxy", "ALL_PROXY"};
    long cause = 0;

    libcurl.easy_getinfo(curl, CURLINFO_OS_ERRNO, &cause);
    for (size_t i = 0; i < COUNT_OF(proxy_variables); i++) {
        if (environment_get(proxy_variables[i]) && !http_is_loopback(address->host))
            return false;
    }
    return cause == ECONNREFUSED;
}

/* Names the host alone: the rest of a URL may hold a secret. */
static struct error *failure(struct http_response *out, const struct http_address *address,
                             CURLcode code)
{
    out->timed_out = code == CURLE_OPERATION_TIMEDOUT;
    out->unreachable = code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
                       code == CURLE_COULDNT_RESOLVE_PROXY;
    return error_new(ERROR_SYSTEM, "%s:%d: %s", address->host, address->port,
                     out->timed_out ? "timed out" : libcurl.easy_strerror(code));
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
    struct http_address address;
    struct error *err;

    *out = (struct http_response){.body = span_of("")};
    if ((err = http_parse_address(&address, arena, request->url)) ||
        (err = check_headers(&request->headers)))
        return err;

    struct http_transfer transfer = {.curl = memory_or_abort(libcurl.easy_init()),
                                     .arena = arena,
                                     .request = request,
                                     .response = out,
                                     .body = buffer_new(arena)};
    CURLcode code = perform(&transfer, &address);
    char *redirect = NULL;
    libcurl.easy_getinfo(transfer.curl, CURLINFO_REDIRECT_URL, &redirect);
    out->redirect = arena_strdup(arena, redirect);
    out->status = status_of(transfer.curl);
    out->body = buffer_span(&transfer.body);
    out->refused = code == CURLE_COULDNT_CONNECT && was_refused(transfer.curl, &address);
    if (request->wants_certificate)
        out->certificate = certificate_of(arena, transfer.curl);
    libcurl.easy_cleanup(transfer.curl);

    if (transfer.sink_error)
        return transfer.sink_error;
    return code == CURLE_OK || out->cut ? NULL : failure(out, &address, code);
}
