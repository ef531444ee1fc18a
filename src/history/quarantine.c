#include "history/quarantine.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "history/durable.h"

#include <git2/sys/odb_backend.h>
#include <git2/sys/repository.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

struct waiting_object {
    char name[GIT_OID_HEXSZ + 1];
    git_object_t type;
    struct span bytes; /* only the length for a blob, which nothing reads back */
};

struct quarantine {
    git_odb_backend backend; /* first, since libgit2 hands it back in place of the whole */
    struct arena *arena;
    git_repository *repository;
    git_odb *usual;
    struct git_marker *git_marker;
    const char *folder;
    ARRAY_OF(struct waiting_object *);
    struct map by_id;
    struct error *failure;
};

static const struct waiting_object *find(git_odb_backend *backend, const git_oid *id)
{
    return map_get(&((struct quarantine *)backend)->by_id, git_oid_tostr_s(id));
}

static int has_object(git_odb_backend *backend, const git_oid *id)
{
    return find(backend, id) != NULL;
}

static int read_header(size_t *length, git_object_t *type, git_odb_backend *backend,
                       const git_oid *id)
{
    const struct waiting_object *object = find(backend, id);

    if (!object)
        return GIT_ENOTFOUND;
    *length = object->bytes.length;
    *type = object->type;
    return 0;
}

static int read_object(void **bytes, size_t *length, git_object_t *type, git_odb_backend *backend,
                       const git_oid *id)
{
    const struct waiting_object *object = find(backend, id);

    if (!object || !object->bytes.data)
        return GIT_ENOTFOUND;
    *bytes = memcpy(memory_or_abort(git_odb_backend_data_alloc(backend, object->bytes.length + 1)),
                    object->bytes.data, object->bytes.length + 1);
    return read_header(length, type, backend, id);
}

/* A loose object is its type, its length, a NUL and its bytes, all deflated. */
static struct error *write_loose(struct arena *scratch, const char *path, git_object_t type,
                                 struct span bytes)
{
    struct buffer plain = buffer_new(scratch);

    buffer_printf(&plain, "%s %zu", git_object_type2string(type), bytes.length);
    buffer_add_char(&plain, '\0');
    buffer_add_span(&plain, bytes);

    uLongf length = compressBound(plain.length);
    Bytef *deflated = arena_alloc(scratch, length);

    if (compress2(deflated, &length, (const Bytef *)plain.data, plain.length, Z_BEST_SPEED) != Z_OK)
        return error_new(ERROR_SYSTEM, "cannot compress %s", path);

    struct error *err = folder_make(path_parent(scratch, path));

    return err ? err : file_write(path, (struct span){(const char *)deflated, length}, 0444, false);
}

static const char *folder_of(struct arena *arena, const struct quarantine *quarantine,
                             const struct waiting_object *object)
{
    return arena_printf(arena, "%s/%.2s", quarantine->folder, object->name);
}

/* Git passes over a name that starts so, and prunes it if it stays. */
static const char *draft_of(struct arena *arena, const struct quarantine *quarantine,
                            const struct waiting_object *object)
{
    return arena_printf(arena, "%s/%.2s/tmp_obj_%s_%s", quarantine->folder, object->name,
                        path_name(quarantine->git_marker->path), object->name + 2);
}

static int write_object(git_odb_backend *backend, const git_oid *id, const void *bytes,
                        size_t length, git_object_t type)
{
    struct quarantine *quarantine = (struct quarantine *)backend;
    struct arena *arena = quarantine->arena;
    struct waiting_object *object = arena_alloc(arena, sizeof *object);
    const struct span content = {bytes, length};

    git_oid_tostr(object->name, sizeof object->name, id);
    object->type = type;
    object->bytes.length = length;
    if (type != GIT_OBJECT_BLOB)
        object->bytes.data = span_copy(arena, content);
    ARRAY_PUSH(arena, quarantine, object);
    map_put(&quarantine->by_id, arena, object->name, object);
    git_marker_pulse(quarantine->git_marker);
    if (!quarantine->failure) {
        struct arena *scratch = arena_new();

        quarantine->failure =
            write_loose(scratch, draft_of(scratch, quarantine, object), type, content);
        arena_free(scratch);
    }
    return quarantine->failure ? GIT_ERROR : 0;
}

static void leave_to_arena(git_odb_backend *backend)
{
    (void)backend;
}

struct error *quarantine_begin(struct quarantine **out, struct arena *arena,
                               git_repository *repository, struct git_marker *git_marker)
{
    struct quarantine *quarantine = *out = arena_alloc(arena, sizeof *quarantine);
    git_odb *odb = NULL;
    struct error *err = NULL;

    *quarantine = (struct quarantine){
        .backend = {.version = GIT_ODB_BACKEND_VERSION,
                    .read = read_object,
                    .read_header = read_header,
                    .write = write_object,
                    .exists = has_object,
                    .free = leave_to_arena},
        .arena = arena,
        .repository = repository,
        .git_marker = git_marker,
        .folder = path_join(arena, git_repository_commondir(repository), "objects")};
    /* As an alternate the real folder is only read: else a write that failed would try it next. */
    if (git_repository_odb(&quarantine->usual, repository) < 0 || git_odb_new(&odb) < 0 ||
        git_odb_add_backend(odb, &quarantine->backend, 1) < 0 ||
        git_odb_add_disk_alternate(odb, quarantine->folder) < 0 ||
        git_repository_set_odb(repository, odb) < 0)
        err = repository_error("cannot open git's objects");
    git_odb_free(odb);
    return err;
}

static struct error *give_name(const struct quarantine *quarantine,
                               const struct waiting_object *object)
{
    struct arena *scratch = arena_new();
    const char *path = path_join(scratch, folder_of(scratch, quarantine, object), object->name + 2);
    struct error *err = NULL;

    if (rename(draft_of(scratch, quarantine, object), path) < 0)
        err = error_errno("cannot store %s", path);
    arena_free(scratch);
    return err;
}

static struct error *release(const struct quarantine *quarantine)
{
    struct arena *arena = quarantine->arena;
    struct strings drafts = {0}, folders = {0};

    ARRAY_PUSH(arena, &folders, quarantine->folder);
    ARRAY_EACH (object, quarantine) {
        ARRAY_PUSH(arena, &drafts, draft_of(arena, quarantine, *object));
        ARRAY_PUSH(arena, &folders, folder_of(arena, quarantine, *object));
    }

    struct error *err = sync_together(drafts);

    for (size_t i = 0; !err && i < quarantine->count; i++)
        err = give_name(quarantine, quarantine->items[i]);
    return err ? err : sync_together(folders);
}

struct error *quarantine_end(struct quarantine *quarantine, struct error *failure)
{
    struct error *err = error_first(quarantine->failure, failure);

    if (!err)
        err = release(quarantine);
    for (size_t i = 0; err && i < quarantine->count; i++)
        unlink(draft_of(quarantine->arena, quarantine, quarantine->items[i]));
    if (quarantine->usual)
        git_repository_set_odb(quarantine->repository, quarantine->usual);
    git_odb_free(quarantine->usual);
    return err;
}
