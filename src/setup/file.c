#include "setup/file.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/state_file.h"
#include "history/diff.h"
#include "world/secret.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIZE_LIMIT = 256 * MIB, NAME_DIGITS = 16, MOST_LINKS = 40 };

static const char *record_path(const struct planned_file *file)
{
    struct arena *arena = file->edited.arena;

    return arena_printf(arena, "%s/doxa/setup/%s.json",
                        environment_folder(arena, "XDG_STATE_HOME", ".local/state"),
                        hash_hex(arena, span_of(file->edited.path), NAME_DIGITS));
}

/* Even a link whose target does not exist yet stays a link. */
static const char *follow_links(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length;

    for (int i = 0; i < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++)
        path = path_join(arena, path_parent(arena, path),
                         arena_strndup(arena, target, (size_t)length));
    return path;
}

static json_t *read_record(const struct planned_file *file)
{
    return state_file_read(file->edited.arena, record_path(file), MIB);
}

struct error *planned_read(struct planned_file *file, struct arena *arena, const char *path,
                           struct strings *remarks)
{
    struct tool_file *edited = &file->edited;
    struct error *err = file_read_if_present(&file->before, arena, path, SIZE_LIMIT);

    *edited = (struct tool_file){arena, path, .remarks = remarks};
    file->target = follow_links(arena, path);
    if (err ||
        (file->before.data &&
         (err = error_context(
              encoding_decode(&file->old_text, &file->encoding, arena, file->before), "%s", path))))
        return err;

    bool is_blank = !span_trim(file->old_text).length;

    edited->covered = is_blank ? NULL : read_record(file);
    if ((edited->is_first_edit = !edited->covered))
        edited->covered = json_new_object(arena);
    edited->text = is_blank ? span_of(file->blank) : file->old_text;
    if (is_blank)
        json_set_text(edited->covered, "blank", file->old_text.data);
    if (!folder_exists(path_parent(arena, path)))
        json_set_flag(edited->covered, "no_folder", true);
    return NULL;
}

struct error *planned_check(const struct planned_file *file)
{
    const char *folder = path_parent(file->edited.arena, file->target);

    if (span_equal(file->before, file->after))
        return NULL;
    while (*folder && !file_exists(folder))
        folder = path_parent(file->edited.arena, folder);
    if ((file->before.data && access(file->target, W_OK) < 0) || access(folder, W_OK) < 0)
        return error_errno("cannot write %s (--dry-run shows what to put there)", file->target);
    return NULL;
}

struct error *planned_settle(struct planned_file *file, struct buffer *diff, bool removing)
{
    struct arena *arena = file->edited.arena;
    const json_t *blank = json_object_get(file->edited.covered, "blank");
    struct span text = file->edited.text;
    struct buffer own = buffer_new(arena);
    struct error *err = NULL;

    if (blank && (removing || file->edited.is_first_edit) && span_equal(text, span_of(file->blank)))
        text = span_of(json_string_value(blank));
    file->after = file->before;
    if (span_equal(text, file->old_text))
        return NULL;
    file->after = text;
    if ((text.data && (err = encoding_encode(&file->after, arena, file->encoding, text))) ||
        (err = diff_format(&own, file->edited.path + 1, file->old_text, text)))
        return error_context(err, "%s", file->edited.path);
    buffer_add_span(diff, secret_mask(arena, buffer_span(&own)));
    return NULL;
}

static struct error *write_changed(const struct planned_file *file)
{
    struct arena *arena = file->edited.arena;
    struct span now;
    struct error *err = file_read_if_present(&now, arena, file->target, SIZE_LIMIT);

    if (err || !span_equal(now, file->before))
        return err ? err
                   : error_new(ERROR_SYSTEM,
                               "%s has just been changed; close the program that "
                               "uses it, and try again",
                               file->edited.path);
    if (!file->after.data)
        return unlink(file->target) < 0 ? error_errno("cannot remove %s", file->target) : NULL;
    if (!(err = file_replace(file->target, file->after, true)) && !file->before.data &&
        file->is_private && chmod(file->target, S_IRUSR | S_IWUSR) < 0)
        err = error_errno("cannot set the mode of %s", file->target);
    return err;
}

/* Saves what setup overwrote. Only the user may read it, since a server's entry may hold a key. */
static struct error *write_record(const struct planned_file *file)
{
    struct arena *arena = file->edited.arena;
    const char *path = record_path(file);
    struct error *err = folder_make(path_parent(arena, path));

    return err ? err
               : file_write(path, span_of(json_format(arena, file->edited.covered)),
                            S_IRUSR | S_IWUSR, true);
}

struct error *planned_write(const struct planned_file *file, bool removing)
{
    struct error *err = NULL;

    if (!span_equal(file->before, file->after) &&
        ((file->has_record && !removing && (err = write_record(file))) ||
         (err = write_changed(file))))
        return err;
    if (!removing)
        return NULL;
    unlink(record_path(file));
    if (!file->after.data && file->before.data &&
        json_get_flag(file->edited.covered, "no_folder", false))
        rmdir(path_parent(file->edited.arena, file->edited.path));
    return NULL;
}
