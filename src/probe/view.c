#include "probe/view.h"

#include "base/clock.h"
#include "base/scratch.h"
#include "world/secret.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* Bubblewrap takes 9,000 arguments. */
enum { OPTION_LIMIT = 8500, SURVEY_LIMIT_MS = 60000 };

/* Each file is searched for secrets once, until it changes. */
struct masked_copies {
    const char *folder;
    struct map by_version; /* to the copy's path, or "" for a file that needs none */
    size_t count;
};

struct view_survey {
    struct arena *arena;
    struct prober *prober;
    struct strings *options;
    int64_t deadline;
};

/* The copy keeps the file's times, since they are evidence too. */
static struct error *write_copy(const char **out, struct prober *prober, const struct place *file,
                                struct span masked)
{
    struct masked_copies *copies = prober->copies;
    const struct timespec times[] = {file->status.st_atim, file->status.st_mtim};
    struct error *err;

    if (!copies->folder && (err = scratch_folder(&copies->folder, prober->world.arena)))
        return err;
    *out = arena_printf(prober->world.arena, "%s/%zu", copies->folder, copies->count++);
    err = file_write(*out, masked, S_IRUSR, false);
    if (!err && (chmod(*out, (file->status.st_mode & 0777) | S_IRUSR) < 0 ||
                 utimensat(AT_FDCWD, *out, times, 0) < 0))
        err = error_errno("cannot write %s", *out);
    return err;
}

/* What to mount in the file's place: a masked copy, or "" for the file itself. */
static struct error *find_stand_in(const char **out, struct prober *prober,
                                   const struct place *file)
{
    const struct stat *status = &file->status;
    struct arena *scratch = arena_new();
    const char *version = arena_printf(scratch, "%jx:%jx:%jx:%jx.%lx", (uintmax_t)status->st_dev,
                                       (uintmax_t)status->st_ino, (uintmax_t)status->st_size,
                                       (uintmax_t)status->st_ctime, status->st_ctim.tv_nsec);
    struct error *err = NULL;
    struct span text, masked;

    if (!(*out = map_get(&prober->copies->by_version, version))) {
        *out = "";
        if (error_failed(place_read(&text, scratch, file)))
            *out = "/dev/null";
        else if ((masked = secret_mask(scratch, text)).data != text.data)
            err = write_copy(out, prober, file, masked);
        if (!err)
            map_put(&prober->copies->by_version, prober->world.arena,
                    arena_strdup(prober->world.arena, version), *out);
    }
    arena_free(scratch);
    return err;
}

static void add(struct view_survey *survey, const char *option, const char *first,
                const char *second)
{
    ARRAY_PUSH(survey->arena, survey->options, option);
    ARRAY_PUSH(survey->arena, survey->options, arena_strdup(survey->arena, first));
    if (second)
        ARRAY_PUSH(survey->arena, survey->options, arena_strdup(survey->arena, second));
}

/* A pipe stays writable in a read-only mount. */
static bool is_left_out(const struct place *place)
{
    mode_t mode = place->status.st_mode;

    return access_is_hidden(place->access) || !(S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode));
}

static struct error *mount_folder(struct view_survey *survey, const struct place *folder,
                                  bool present);

/* `present` says that the mount of a folder above already shows it. */
static struct error *mount_child(struct view_survey *survey, const struct place *child,
                                 bool present)
{
    const char *source = "/dev/null"; /* a mount without devices makes this unreadable */
    struct error *err = NULL;

    if (S_ISDIR(child->status.st_mode))
        return mount_folder(survey, child, present);
    if (S_ISLNK(child->status.st_mode)) {
        char target[PATH_MAX] = "";

        if (!present && readlink(child->absolute, target, sizeof target - 1) > 0)
            add(survey, "--symlink", target, child->absolute);
        return NULL;
    }
    if (child->access == ACCESS_OPEN)
        err = find_stand_in(&source, survey->prober, child);
    if (*source || !present)
        add(survey, "--ro-bind", *source ? source : child->absolute, child->absolute);
    return err;
}

/* A name cannot be taken out of a mount, so a folder with one to hide is built up from nothing. */
static struct error *mount_folder(struct view_survey *survey, const struct place *folder,
                                  bool present)
{
    struct arena *scratch = arena_new();
    struct places children;
    bool closed = error_failed(place_children(&children, scratch, &survey->prober->world, folder));
    bool rebuilt = closed;
    struct error *err = NULL;

    ARRAY_EACH (child, &children)
        rebuilt |= is_left_out(child);
    if (closed)
        add(survey, "--perms", "0000", NULL);
    if (rebuilt)
        add(survey, present ? "--tmpfs" : "--dir", folder->absolute, NULL);
    else if (!present)
        add(survey, "--ro-bind", folder->absolute, folder->absolute);
    for (size_t i = 0; !closed && !err && i < children.count; i++) {
        if (survey->options->count > OPTION_LIMIT || clock_elapsed_ms() > survey->deadline)
            err = probe_refuse("the root '%s' is too large to make safe for a command; "
                               "name a smaller one",
                               folder->root->name);
        else if (!is_left_out(&children.items[i]))
            err = mount_child(survey, &children.items[i], !rebuilt);
    }
    if (rebuilt && present)
        add(survey, "--remount-ro", folder->absolute, NULL);
    arena_free(scratch);
    return err;
}

struct error *view_mount(struct strings *options, struct arena *arena, struct prober *prober,
                         const struct root *root)
{
    struct view_survey survey = {arena, prober, options, clock_elapsed_ms() + SURVEY_LIMIT_MS};
    struct place top;
    struct error *err = place_find(&top, arena, &prober->world, root->name, ".");

    if (err)
        return err;
    if (!prober->copies)
        prober->copies = arena_alloc(prober->world.arena, sizeof *prober->copies);
    add(&survey, "--ro-bind", root->folder, root->folder);
    return mount_folder(&survey, &top, true);
}
