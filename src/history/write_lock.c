#include "history/write_lock.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "history/git_marker.h"

#include <fcntl.h>
#include <sys/stat.h>

/* How long git gets to end, after a hook has started us in the background. */
enum { HOOK_WAIT_MS = 700 };

bool write_lock_awaits_us(const struct vault *vault, const char *name)
{
    const char *marker = environment_get(GIT_MARKER_VARIABLE);

    if (!marker || !vault->git_folder)
        return false;

    struct arena *scratch = arena_new();
    bool is_free = true;

    if (file_exists(vault_state_path(scratch, vault, path_name(marker))))
        error_free(
            file_try_lock(&is_free, scratch, vault_state_path(scratch, vault, name), HOOK_WAIT_MS));
    arena_free(scratch);
    return !is_free && file_exists(marker);
}

static time_t last_taken(const char *lock)
{
    struct stat status;

    return stat(lock, &status) == 0 ? status.st_mtime : 0;
}

struct error *write_lock_take(struct arena *arena, const struct vault *vault, const char *name,
                              int64_t wait_ms)
{
    const char *lock = vault_state_path(arena, vault, name);
    struct error *err = folder_make(path_parent(arena, lock));

    if (err)
        return err;
    if (wait_ms && write_lock_awaits_us(vault, name))
        return error_new(ERROR_SYSTEM, CALLED_BY_HOOK);
    for (;;) {
        time_t before = last_taken(lock);

        if (!(err = file_lock(arena, lock, wait_ms))) {
            utimensat(AT_FDCWD, lock, NULL, 0);
            return NULL;
        }
        if (!wait_ms || last_taken(lock) == before)
            return err;
        error_free(err);
    }
}
