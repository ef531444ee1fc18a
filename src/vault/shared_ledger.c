#include "vault/shared_ledger.h"

#include "base/file.h"
#include "base/hash.h"
#include "note/stamp.h"

#include <pthread.h>
#include <sys/stat.h>

struct shared_line {
    size_t start, length, number;
};

struct shared_lines {
    ARRAY_OF(struct shared_line);
};

struct shared_ledger {
    pthread_mutex_t lock;
    struct arena *arena; /* for all that follows; NULL while nothing has been read */
    bool is_pending;     /* `text` is the transaction's, and not the file's */
    struct stat status;  /* of the file */
    struct span text;
    size_t line_count;
    struct map by_memory; /* an id to its struct shared_lines */
    struct map erased;  /* the ids of entries that were purged, in case a merge brought them back */
    size_t first_stray; /* the number of a line that is about no memory, or 0 */
};

static void clear(struct shared_ledger *shared)
{
    arena_free(shared->arena);
    shared->arena = NULL;
}

static void release(void *resource)
{
    struct shared_ledger *shared = resource;

    clear(shared);
    pthread_mutex_destroy(&shared->lock);
}

struct shared_ledger *shared_ledger_new(struct arena *arena)
{
    struct shared_ledger *shared = arena_alloc(arena, sizeof *shared);

    pthread_mutex_init(&shared->lock, NULL);
    arena_defer(arena, release, shared);
    return shared;
}

void shared_ledger_forget(const struct vault *vault)
{
    clear(vault->shared_ledger);
}

/* Every command reads the whole file, so a line as doxa writes it is not parsed. There `memory` is
 * followed by `words`, and no later key has either name. */
static struct span memory_as_written(struct span line)
{
    static const char before[] = "\"memory\":\"", after[] = "\",\"words\":";
    const char *end = line.data + line.length;
    struct span id = {0};

    for (const char *at = line.data;
         (at = memmem(at, (size_t)(end - at), before, strlen(before)));) {
        at += strlen(before);

        const char *quote = memchr(at, '"', (size_t)(end - at));

        if (quote && span_starts_with((struct span){quote, (size_t)(end - quote)}, after))
            id = (struct span){at, (size_t)(quote - at)};
    }
    return id;
}

static const char *field_of(struct arena *arena, struct span line, const char *key)
{
    json_t *entry;

    return error_failed(json_parse(&entry, arena, line)) ? NULL : json_get_text(entry, key);
}

/* NULL if the line is about no one memory. */
static const char *memory_of(struct arena *arena, struct span line)
{
    struct span written = memory_as_written(line);
    const char *id = written.data ? span_copy(arena, written) : field_of(arena, line, "memory");

    return stamp_is_id(id) ? id : NULL;
}

static void take_other_line(struct shared_ledger *shared, struct span line)
{
    struct ledger ledger;

    ledger_parse(&ledger, shared->arena, line, INT64_MAX);
    if (ledger.damaged_lines.count && !shared->first_stray)
        shared->first_stray = shared->line_count;
    if (!ledger.count || !text_equal(ledger.items[0].type, ENTRY_PURGE))
        return;

    struct strings ids =
        json_strings(shared->arena, json_object_get(ledger.items[0].json, "erases"));

    ARRAY_EACH (id, &ids)
        map_put(&shared->erased, shared->arena, *id, *id);
}

/* `text` starts with what the table already has. */
static void extend(struct shared_ledger *shared, struct span text)
{
    struct span rest = span_slice(text, shared->text.length, text.length), line;

    shared->text = text;
    while (span_next_line(&line, &rest)) {
        const char *id = memory_of(shared->arena, line);

        shared->line_count++;
        if (!id) {
            take_other_line(shared, line);
            continue;
        }

        struct shared_lines *lines =
            map_ensure(&shared->by_memory, shared->arena, id, sizeof *lines);

        ARRAY_PUSH(
            shared->arena, lines,
            (struct shared_line){(size_t)(line.data - text.data), line.length, shared->line_count});
    }
}

static void start_afresh(struct shared_ledger *shared, bool is_pending)
{
    clear(shared);
    shared->arena = arena_new();
    shared->is_pending = is_pending;
    shared->text = (struct span){0};
    shared->line_count = shared->first_stray = 0;
    shared->by_memory = shared->erased = (struct map){0};
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size && a->st_ctime == b->st_ctime &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* The caller holds the lock. After a failure the table is empty. */
static struct error *refresh(struct shared_ledger *shared, struct arena *scratch,
                             const struct vault *vault)
{
    const struct span *pending = map_get(&vault->pending, SHARED_LEDGER);
    struct stat status;
    struct span bytes;

    if (pending) {
        if (!shared->arena || !shared->is_pending || pending->length < shared->text.length)
            start_afresh(shared, true);
        extend(shared, *pending);
        return NULL;
    }
    if (lstat(vault_path(scratch, vault, SHARED_LEDGER), &status) < 0 || S_ISLNK(status.st_mode))
        status = (struct stat){0};
    if (shared->arena && !shared->is_pending && is_same_file(&status, &shared->status))
        return NULL;
    start_afresh(shared, false);
    shared->status = (struct stat){0};
    if (!status.st_mode)
        return NULL;

    struct error *err = vault_read(&bytes, shared->arena, vault, SHARED_LEDGER);

    if (err)
        return err;
    shared->status = status;
    extend(shared, ledger_decode(shared->arena, bytes));
    return NULL;
}

/* The caller holds the lock. */
static struct shared_lines standing_lines(struct arena *arena, const struct shared_ledger *shared,
                                          const char *id)
{
    const struct shared_lines *all = map_get(&shared->by_memory, id);
    struct shared_lines standing = {0};

    if (!all || !shared->erased.count)
        return all ? *all : standing;
    ARRAY_EACH (line, all) {
        struct span text = span_slice(shared->text, line->start, line->start + line->length);

        if (!map_get(&shared->erased, field_of(arena, text, "id")))
            ARRAY_PUSH(arena, &standing, *line);
    }
    return standing;
}

static struct error *read_own_file(struct span *out, struct arena *arena, const struct vault *vault,
                                   const char *id)
{
    struct error *err = vault_read(out, arena, vault, vault_ledger_path(arena, id));

    *out = err ? (struct span){0} : ledger_decode(arena, *out);
    return err;
}

static struct span with_lines(struct arena *arena, struct span own, struct span shared_text,
                              const struct shared_lines *lines)
{
    struct buffer text = buffer_new(arena);

    buffer_add_span(&text, own);
    if (own.length && own.data[own.length - 1] != '\n')
        buffer_add_char(&text, '\n');
    ARRAY_EACH (line, lines) {
        buffer_add(&text, shared_text.data + line->start, line->length);
        buffer_add_char(&text, '\n');
    }
    return buffer_span(&text);
}

struct error *ledger_read_text(struct span *out, struct arena *arena, const struct vault *vault,
                               const char *id)
{
    struct shared_ledger *shared = vault->shared_ledger;
    struct error *err = read_own_file(out, arena, vault, id);

    if (err)
        return err;
    pthread_mutex_lock(&shared->lock);
    err = refresh(shared, arena, vault);

    struct shared_lines lines = standing_lines(arena, shared, id);

    if (lines.count)
        *out = with_lines(arena, *out, shared->text, &lines);
    pthread_mutex_unlock(&shared->lock);
    return err;
}

const char *ledger_place_of_line(struct arena *arena, const struct vault *vault, const char *id,
                                 size_t line)
{
    struct shared_ledger *shared = vault->shared_ledger;
    size_t own_lines = 0;
    struct span own;

    error_free(read_own_file(&own, arena, vault, id));
    for (struct span unused; span_next_line(&unused, &own);)
        own_lines++;
    if (line <= own_lines)
        return arena_printf(arena, "%s:%zu", vault_ledger_path(arena, id), line);
    pthread_mutex_lock(&shared->lock);
    error_free(refresh(shared, arena, vault));

    struct shared_lines lines = standing_lines(arena, shared, id);
    size_t position = line - own_lines - 1;
    size_t number = position < lines.count ? lines.items[position].number : 1;

    pthread_mutex_unlock(&shared->lock);
    return arena_printf(arena, SHARED_LEDGER ":%zu", number);
}

const char *ledger_file_for_entry(struct arena *arena, const struct vault *vault, const char *id)
{
    const char *own = vault_ledger_path(arena, id);

    if (vault->settings.commits || text_equal(id, VAULT_LEDGER_ID) ||
        map_get(&vault->pending, own) || file_exists(vault_path(arena, vault, own)))
        return own;
    return SHARED_LEDGER;
}

/* Takes the shared file out of the scan. Returns the ledgers' own files, by path. */
static struct map own_ledgers(struct scan *scan, struct arena *arena)
{
    struct map positions = {0};
    size_t kept = 0;

    ARRAY_EACH (file, scan) {
        if (text_equal(file->path, SHARED_LEDGER))
            continue;
        if (text_starts_with(file->path, VAULT_LEDGERS))
            *(size_t *)map_ensure(&positions, arena, file->path, sizeof kept) = kept;
        scan->items[kept++] = *file;
    }
    scan->count = kept;
    return positions;
}

static void add_memories(struct scan *scan, struct arena *arena, const struct shared_ledger *shared)
{
    const struct map own_files = own_ledgers(scan, arena);

    for (size_t i = 0; i < shared->by_memory.capacity; i++) {
        const char *id = shared->by_memory.slots[i].key;
        struct shared_lines lines = standing_lines(arena, shared, id);

        if (!lines.count)
            continue;

        struct scanned_file file = {.path = vault_ledger_path(arena, id),
                                    .modified = shared->status.st_mtime};
        const size_t *own = map_get(&own_files, file.path);

        ARRAY_EACH (line, &lines) {
            file.signature = hash_quick(
                (struct span){shared->text.data + line->start, line->length}, file.signature);
            file.size += line->length;
        }
        if (own)
            scan->items[*own].signature += file.signature;
        else
            ARRAY_PUSH(arena, scan, file);
    }
}

void shared_ledger_add_to_scan(struct scan *scan, struct arena *arena, struct vault *vault)
{
    struct shared_ledger *shared = vault->shared_ledger;

    pthread_mutex_lock(&shared->lock);
    vault_warn_of(vault, refresh(shared, arena, vault));
    if (shared->status.st_mode || shared->is_pending)
        add_memories(scan, arena, shared);
    if (shared->first_stray)
        vault_warn(vault, SHARED_LEDGER ":%zu: a damaged entry is left out; see 'doxa lint'",
                   shared->first_stray);
    pthread_mutex_unlock(&shared->lock);
}

size_t shared_ledger_count_lines(struct span bytes, const char *id)
{
    size_t count = 0;

    for (struct span line; span_next_line(&line, &bytes);)
        count += span_equal(memory_as_written(line), span_of(id));
    return count;
}
