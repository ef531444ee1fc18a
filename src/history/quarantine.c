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
    const char *draft, *path;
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
static struct error *write_loose(const char *path, git_object_t type, struct span bytes)
{
    struct arena *scratch = arena_new();
    struct buffer plain = buffer_new(scratch);

    buffer_printf(&plain, "%s %zu", git_object_type2string(type), bytes.length);
    buffer_add_char(&plain, '\0');
    buffer_add_span(&plain, bytes);

    uLongf length = compressBound(plain.length);
    Bytef *deflated = arena_alloc(scratch, length);
    struct error *err =
        compress2(deflated, &length, (const Bytef *)plain.data, plain.length, Z_BEST_SPEED) == Z_OK
            ? folder_make(path_parent(scratch, path))
            : error_new(ERROR_SYSTEM, "cannot compress %s", path);

    if (!err)
        err = file_write(path, (struct span){(const char *)deflated, length}, 0444, false);
    arena_free(scratch);
    return err;
}

static int write_object(git_odb_backend *backend, const git_oid *id, const void *bytes,
                        size_t length, git_object_t type)
{
    struct quarantine *quarantine = (struct quarantine *)backend;
    struct arena *arena = quarantine->arena;
    struct waiting_object *object = arena_alloc(arena, sizeof *object);
    const char *name = repository_format_id(arena, id);

    /* Git passes over a name that starts so, and prunes it if it stays. */
    *object = (struct waiting_object){
        arena_printf(arena, "%s/%.2s/tmp_obj_%s_%s", quarantine->folder, name,
                     path_name(quarantine->git_marker->path), name + 2),
        arena_printf(arena, "%s/%.2s/%s", quarantine->folder, name, name + 2),
        type,
        {type == GIT_OBJECT_BLOB ? NULL : span_copy(arena, (struct span){bytes, length}), length}};
    ARRAY_PUSH(arena, quarantine, object);
    map_put(&quarantine->by_id, arena, name, object);
    git_marker_pulse(quarantine->git_marker);
    if (!quarantine->failure)
        quarantine->failure = write_loose(object->draft, type, (struct span){bytes, length});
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

static struct error *release(const struct quarantine *quarantine)
{
    struct arena *arena = quarantine->arena;
    struct strings drafts = {0}, folders = {0};

    ARRAY_PUSH(arena, &folders, quarantine->folder);
    ARRAY_EACH (object, quarantine) {
        ARRAY_PUSH(arena, &drafts, (*object)->draft);
        ARRAY_PUSH(arena, &folders, path_parent(arena, (*object)->path));
    }

    struct error *err = sync_together(drafts);

    for (size_t i = 0; !err && i < quarantine->count; i++)
        if (rename(quarantine->items[i]->draft, quarantine->items[i]->path) < 0)
            err = error_errno("cannot store %s", quarantine->items[i]->path);
    return err ? err : sync_together(folders);
}

struct error *quarantine_end(struct quarantine *quarantine, struct error *failure)
{
    struct error *err = error_first(quarantine->failure, failure);

    if (!err)
        err = release(quarantine);
    for (size_t i = 0; err && i < quarantine->count; i++)
        unlink(quarantine->items[i]->draft);
    if (quarantine->usual)
        git_repository_set_odb(quarantine->repository, quarantine->usual);
    git_odb_free(quarantine->usual);
    return err;
}
