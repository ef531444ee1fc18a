#include "vault/tracker.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/watch.h"

#include <sys/stat.h>

enum {
    /* Past this many paths a whole scan is about as quick. */
    MOST_PATHS = 4096,
    /* A few changes make no news, such as one through a hard link that has since been made. */
    TRUSTED_FOR_MS = 5 * 60 * 1000,
};

struct tracker {
    struct watch *watch;
    bool deaf; /* a folder could not be watched */
    bool settled;
    uint64_t state, basis;
    int64_t scanned_at;

    struct arena *folders_arena; /* since the last whole scan */
    struct map folders;          /* those whose files are the vault's */

    /* Files to look at next time whatever the news: links, imports and what they lead to, files
     * with other names, and those whose signature could not be trusted yet. */
    struct arena *restless_arena;
    struct strings restless;
};

/* One look. */
struct lookout {
    struct tracker *tracker;
    struct arena *arena;
    struct vault *vault;
    struct strings files, folders; /* of which there is news */
    bool lost;
};

static void release(void *resource)
{
    struct tracker *tracker = resource;

    arena_free(tracker->folders_arena);
    arena_free(tracker->restless_arena);
}

struct tracker *tracker_new(struct arena *arena)
{
    struct tracker *tracker = arena_alloc(arena, sizeof *tracker);

    tracker->watch = watch_new(arena);
    arena_defer(arena, release, tracker);
    return tracker;
}

/* Differs if the vault is another one, or if other files would count as its notes. */
static uint64_t basis_of(struct arena *arena, const struct vault *vault)
{
    struct stat status = {0};

    stat(vault->folder, &status);

    uint64_t hash =
        hash_quick(span_of(vault->folder), status.st_ino ^ (uint64_t)status.st_dev << 32);

    /* It may have more than the file says: see nested_files.h. */
    ARRAY_EACH (pattern, &vault->settings.include)
        hash = hash_quick(span_of(*pattern), hash);
    return hash_quick(span_of(json_canonical(arena, vault->settings.all)), hash);
}

static void hear(void *context, enum watch_news news, const char *folder, const char *name)
{
    struct lookout *lookout = context;
    const struct map *folders = &lookout->tracker->folders;

    /* `.git` or `.doxa` makes a folder another vault's. */
    lookout->lost = lookout->lost || news == WATCH_LOST_TRACK ||
                    lookout->files.count + lookout->folders.count > MOST_PATHS ||
                    text_equal(name, ".gitignore") || text_equal(name, SHARED_LEDGER_ID ".jsonl") ||
                    (*folder && (text_equal(name, ".git") || text_equal(name, ".doxa")));
    if (lookout->lost || !map_get(folders, folder) || text_equal(name, ".git"))
        return;

    const char *path = path_join(lookout->arena, folder, name);

    if (news == WATCH_FILE)
        ARRAY_PUSH(lookout->arena, &lookout->files, path);
    else if (news == WATCH_NEW_FOLDER && !map_get(folders, path))
        ARRAY_PUSH(lookout->arena, &lookout->folders, path);
    else
        lookout->lost = vault_scan_enters(lookout->arena, lookout->vault, path);
}

/* The watch comes before the reading, so that nothing falls between them. */
static void watch_folder(void *context, const char *folder)
{
    struct lookout *lookout = context;
    struct tracker *tracker = lookout->tracker;

    tracker->deaf =
        tracker->deaf ||
        !watch_add(tracker->watch, vault_path(lookout->arena, lookout->vault, folder), folder);
}

static struct error *look_at_all(struct look *out, struct lookout *lookout)
{
    struct tracker *tracker = lookout->tracker;
    const char *all = "";
    struct scan_request request = {{0}, {&all, 1, 1}, watch_folder, lookout};

    watch_reset(tracker->watch);
    arena_free(tracker->folders_arena);
    tracker->folders_arena = arena_new();
    tracker->folders = (struct map){0};
    tracker->scanned_at = clock_elapsed_ms();
    return vault_scan_part(&out->scan, lookout->arena, lookout->vault, &request);
}

static struct error *look_at_news(struct look *out, struct lookout *lookout)
{
    struct arena *arena = lookout->arena;
    struct scan_request request = {{0}, lookout->folders, watch_folder, lookout};

    out->partial = true;
    out->examined = lookout->files;
    ARRAY_EACH (path, &lookout->tracker->restless)
        ARRAY_PUSH(arena, &out->examined, arena_strdup(arena, *path));
    strings_sort_unique(&out->examined);
    strings_sort_unique(&request.folders);
    /* What a link led to may lie in a folder that is not the vault's. */
    ARRAY_EACH (path, &out->examined)
        if (map_get(&lookout->tracker->folders, path_parent(arena, *path)))
            ARRAY_PUSH(arena, &request.files, *path);

    struct error *err = vault_scan_part(&out->scan, arena, lookout->vault, &request);

    ARRAY_EACH (file, &out->scan)
        ARRAY_PUSH(arena, &out->examined, file->path);
    strings_sort_unique(&out->examined);
    return err;
}

static void remember(struct tracker *tracker, const struct vault *vault, const struct scan *scan)
{
    struct arena *arena = arena_new();

    arena_free(tracker->restless_arena);
    tracker->restless_arena = arena;
    tracker->restless = (struct strings){0};
    ARRAY_EACH (link, &scan->links)
        ARRAY_PUSH(arena, &tracker->restless, arena_strdup(arena, *link));
    ARRAY_EACH (path, &scan->imports)
        ARRAY_PUSH(arena, &tracker->restless, arena_strdup(arena, *path));
    ARRAY_EACH (file, scan)
        if (tracker->restless.count <= MOST_PATHS &&
            (file->unsettled || file->shared || map_get(&vault->aliases, file->path)))
            ARRAY_PUSH(arena, &tracker->restless, arena_strdup(arena, file->path));
    ARRAY_EACH (folder, &scan->folders)
        map_put(&tracker->folders, tracker->folders_arena,
                arena_strdup(tracker->folders_arena, *folder), tracker);
}

struct error *tracker_look(struct look *out, struct arena *arena, struct tracker *tracker,
                           struct vault *vault, uint64_t state)
{
    uint64_t basis = basis_of(arena, vault);
    struct lookout lookout = {tracker, arena, vault,
                              .lost = !tracker->settled || tracker->deaf ||
                                      state != tracker->state || basis != tracker->basis ||
                                      tracker->restless.count > MOST_PATHS ||
                                      clock_elapsed_ms() - tracker->scanned_at > TRUSTED_FOR_MS};

    *out = (struct look){0};
    tracker->settled = false;
    tracker->basis = basis;
    watch_drain(tracker->watch, hear, &lookout);

    struct error *err = lookout.lost ? look_at_all(out, &lookout) : look_at_news(out, &lookout);

    remember(tracker, vault, &out->scan);
    return err;
}

void tracker_settle(struct tracker *tracker, uint64_t state)
{
    tracker->settled = true;
    tracker->state = state;
}
