#include "net/download.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "encoder/checkpoint.h"
#include "encoder/hub.h"
#include "encoder/mapping.h"
#include "net/http.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_REDIRECTS = 8, MOST_TRIES = 4, LOCK_WAIT_MS = 30 * 60 * 1000 };

struct download {
    struct arena *arena;
    const char *name, *endpoint, *repository;
    const char *commit; /* NULL until it is known */
    const struct download_watcher *watcher;
    bool announced;
};

/* What the hub says of one file. `tag` is NULL if there is no such file. */
struct download_listing {
    const char *name, *url, *tag, *commit;
    uint64_t size;
};

struct download_transfer {
    const struct download *download;
    const struct download_listing *listing;
    const char *path;
    int fd;
    uint64_t have;
    bool started;
    struct http_response response;
};

static bool is_weights(const char *name)
{
    return text_ends_with(name, ".safetensors");
}

bool download_is_forbidden(void)
{
    bool offline;

    return text_to_boolean(&offline, environment_get("HF_HUB_OFFLINE")) && offline;
}

static struct error *go_online(struct download *download)
{
    if (download_is_forbidden())
        return error_new(ERROR_SYSTEM, "$HF_HUB_OFFLINE is set");
    if (download->announced)
        return NULL;

    struct http_address address;
    struct error *err = http_parse_address(&address, download->arena, download->endpoint);

    if (!err)
        download->watcher->announce(download->watcher->context, download->name, address.host,
                                    download->repository);
    download->announced = true;
    return error_context(err, "$HF_ENDPOINT");
}

static bool is_on_hub(const struct download *download, const char *url)
{
    struct http_address hub, address;

    return !error_failed(http_parse_address(&hub, download->arena, download->endpoint)) &&
           !error_failed(http_parse_address(&address, download->arena, url)) &&
           text_equal(hub.scheme, address.scheme) && text_equal(hub.host, address.host) &&
           hub.port == address.port;
}

/* The token goes to the hub itself, and never to the storage that it redirects to. */
static struct http_request request_for(const struct download *download, const char *method,
                                       const char *url)
{
    struct arena *arena = download->arena;
    struct http_request request = {.method = method, .url = url};
    const char *token = text_fold(arena, span_of(text_or(environment_get("HF_TOKEN"), "")));

    ARRAY_PUSH(arena, &request.headers, "Accept-Encoding: identity");
    if (*token && is_on_hub(download, url))
        ARRAY_PUSH(arena, &request.headers, arena_printf(arena, "Authorization: Bearer %s", token));
    return request;
}

/* The hub answers 401 both for a repository that does not exist and for a private one. */
static struct error *refusal(const struct http_response *response, const char *name)
{
    if (text_equal(http_header(response, "x-error-code"), "GatedRepo"))
        return error_new(ERROR_INPUT,
                         "it is gated: accept its terms on the hub, and set $HF_TOKEN");
    if (response->status == 401)
        return error_new(ERROR_MISSING, "the hub has no model of that name, or %s",
                         environment_get("HF_TOKEN") ? "does not accept $HF_TOKEN for it"
                                                     : "shows it only with $HF_TOKEN");
    return error_new(ERROR_SYSTEM, "the hub answered HTTP %d for %s", response->status, name);
}

/* A large file redirects to storage, and the redirect itself describes it. */
static struct error *read_listing(struct download_listing *out, struct arena *arena,
                                  const struct http_response *response)
{
    const char *tag =
        text_or(http_header(response, "x-linked-etag"), http_header(response, "etag"));
    const char *size =
        text_or(http_header(response, "x-linked-size"), http_header(response, "content-length"));
    int64_t bytes;

    tag = text_or(tag, "");
    tag += strspn(tag, "W/\"");
    out->tag = arena_strndup(arena, tag, strcspn(tag, "\""));
    out->commit = text_or(http_header(response, "x-repo-commit"), "");
    if (!hub_is_checksum(out->tag) || !hub_is_checksum(out->commit) ||
        !text_to_integer(&bytes, text_or(size, "")) || bytes < 0)
        return error_new(ERROR_SYSTEM, "the hub gave no checksum, commit or size for %s",
                         out->name);
    out->size = (uint64_t)bytes;
    return NULL;
}

static struct error *look_up(struct download_listing *out, struct download *download,
                             const char *revision, const char *name)
{
    struct arena *arena = download->arena;
    struct http_response response;
    struct error *err = go_online(download);

    *out = (struct download_listing){.name = name};
    out->url = arena_printf(arena, "%s/%s/resolve/%s/%s", download->endpoint, download->name,
                            revision, name);
    for (int hops = 0; !err; hops++) {
        struct http_request request = request_for(download, "HEAD", out->url);

        if ((err = http_send(&response, arena, &request)) || response.status == 404)
            break;
        if (response.status / 100 == 2 || http_header(&response, "x-linked-size"))
            return read_listing(out, arena, &response);
        if (!response.redirect || hops == MOST_REDIRECTS)
            return refusal(&response, name);
        out->url = response.redirect;
    }
    return err;
}

static struct error *receive(void *context, struct span bytes)
{
    struct download_transfer *transfer = context;
    const struct download_watcher *watcher = transfer->download->watcher;

    /* A server that ignores Range sends the whole file. */
    if (!transfer->started && !http_header(&transfer->response, "content-range"))
        transfer->have = 0;
    if ((!transfer->started && ftruncate(transfer->fd, (off_t)transfer->have) < 0) ||
        !file_write_all(transfer->fd, bytes))
        return error_errno("cannot write %s", transfer->path);
    transfer->started = true;
    transfer->have += bytes.length;
    if (transfer->have > transfer->listing->size)
        return error_new(ERROR_SYSTEM, "%s is longer than the hub said", transfer->listing->name);
    if (is_weights(transfer->listing->name))
        watcher->progress(watcher->context, transfer->have, transfer->listing->size);
    return NULL;
}

static struct error *request_rest(struct download_transfer *transfer)
{
    struct arena *arena = transfer->download->arena;
    const char *url = transfer->listing->url;

    for (int hops = 0; url && hops <= MOST_REDIRECTS; hops++) {
        struct http_request request = request_for(transfer->download, "GET", url);

        request.sink = receive;
        request.sink_context = transfer;
        if (transfer->have)
            ARRAY_PUSH(arena, &request.headers,
                       arena_printf(arena, "Range: bytes=%" PRIu64 "-", transfer->have));

        struct error *err = http_send(&transfer->response, arena, &request);

        if (err || transfer->response.status / 100 == 2)
            return err;
        url = transfer->response.redirect;
    }
    return refusal(&transfer->response, transfer->listing->name);
}

/* `again` says whether another try could go better: this one got somewhere, or began badly. */
static struct error *complete_draft(bool *again, const struct download *download,
                                    const struct download_listing *listing, const char *path)
{
    struct download_transfer transfer = {.download = download, .listing = listing, .path = path};
    struct error *err = NULL;
    struct span bytes;

    *again = false;
    if ((transfer.fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) < 0)
        return error_errno("cannot write %s", path);

    uint64_t before = transfer.have = (uint64_t)lseek(transfer.fd, 0, SEEK_END);

    if (before < listing->size)
        err = request_rest(&transfer);
    close(transfer.fd);
    *again = transfer.have > before;
    if (err || (err = mapping_open(&bytes, download->arena, path)))
        return err;
    if (hub_checksum_matches(download->arena, listing->tag, bytes))
        return file_sync(path);
    *again = before > 0;
    unlink(path);
    return error_new(ERROR_SYSTEM, "%s arrived damaged: its checksum is wrong", listing->name);
}

static struct error *fetch_blob(const struct download *download,
                                const struct download_listing *listing)
{
    const char *blob =
        arena_printf(download->arena, "%s/blobs/%s", download->repository, listing->tag);
    const char *draft = arena_printf(download->arena, "%s.incomplete", blob);
    struct error *err;
    bool again = true;

    if (!error_failed(hub_check_file(download->arena, blob)))
        return NULL;
    if ((err = folder_make(path_parent(download->arena, blob))))
        return err;
    for (int tries = 0; again && tries < MOST_TRIES; tries++) {
        error_free(err);
        if (!(err = complete_draft(&again, download, listing, draft)))
            return rename(draft, blob) < 0 ? error_errno("cannot write %s", blob) : NULL;
    }
    return err;
}

/* Under the lock that Hugging Face's own tools take for this blob. */
static struct error *fetch_and_link(const struct download *download,
                                    const struct download_listing *listing, const char *link)
{
    struct arena *arena = download->arena, *locked = arena_new();
    const char *locks =
        arena_printf(arena, "%s/.locks/%s", path_parent(arena, download->repository),
                     path_name(download->repository));
    const char *target = arena_printf(arena, "%s../../blobs/%s",
                                      strchr(listing->name, '/') ? "../" : "", listing->tag);
    struct error *err = folder_make(locks);

    if (!err)
        err =
            file_lock(locked, arena_printf(arena, "%s/%s.lock", locks, listing->tag), LOCK_WAIT_MS);
    if (!err)
        err = fetch_blob(download, listing);
    if (!err)
        err = folder_make(path_parent(arena, link));
    if (!err && ((unlink(link) < 0 && errno != ENOENT) || symlink(target, link) < 0))
        err = error_errno("cannot make the link %s", link);
    arena_free(locked);
    return err;
}

static const char *in_commit(const struct download *download, const char *area, const char *name)
{
    return arena_printf(download->arena, "%s/%s/%s/%s", download->repository, area,
                        download->commit, name);
}

static struct error *fetch_file(struct download *download, const char *name)
{
    const char *link = in_commit(download, "snapshots", name);
    const char *absence = in_commit(download, ".no_exist", name);
    struct download_listing listing;
    struct error *err;

    if (!error_failed(hub_check_file(download->arena, link)) ||
        (!is_weights(name) && file_exists(absence)))
        return NULL;
    if ((err = look_up(&listing, download, download->commit, name)))
        return err;
    if (listing.tag)
        return fetch_and_link(download, &listing, link);
    if (is_weights(name))
        return error_new(ERROR_INPUT, "it has no %s, the only form of weights that doxa reads",
                         name);
    return file_replace(absence, span_of(""), false);
}

/* A mirror may hold only the newest commit. */
static struct error *choose_commit(struct download *download)
{
    const char *revision = hub_revision(download->name), *snapshot;
    struct download_listing listing;
    struct error *err;

    if (!error_failed(hub_find(&snapshot, download->arena, download->name))) {
        download->commit = path_name(snapshot);
        return NULL;
    }
    err = look_up(&listing, download, revision, "config.json");
    if (!err && !listing.tag && !text_equal(revision, "main"))
        err = look_up(&listing, download, "main", "config.json");
    if (err)
        return err;
    if (!listing.tag)
        return error_new(ERROR_MISSING, "the hub has no model of that name");
    download->commit = listing.commit;
    if (text_equal(listing.commit, revision))
        return NULL;
    return file_replace(path_join(download->arena, download->repository, "refs/main"),
                        span_of(listing.commit), false);
}

struct error *download_model(struct arena *arena, const char *name,
                             const struct download_watcher *watcher)
{
    char *endpoint =
        arena_strdup(arena, text_or(environment_get("HF_ENDPOINT"), "https://huggingface.co"));
    struct download download = {.arena = arena,
                                .name = name,
                                .endpoint = endpoint,
                                .repository = hub_repository(arena, name),
                                .watcher = watcher};
    struct checkpoint checkpoint;

    while (text_ends_with(endpoint, "/"))
        endpoint[strlen(endpoint) - 1] = '\0';

    struct error *err = choose_commit(&download);

    for (const char *const *file = checkpoint_files; *file && !err; file++) {
        if (is_weights(*file) && download.announced)
            err = checkpoint_describe(&checkpoint, arena,
                                      path_normalize(arena, in_commit(&download, "snapshots", "")));
        if (!err)
            err = fetch_file(&download, *file);
    }
    return error_context(err, "cannot download %s", name);
}
