#include "base/state_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

json_t *state_file_read(struct arena *arena, const char *path, size_t limit)
{
    struct span text;
    json_t *state;

    if (!path || error_failed(file_read(&text, arena, path, limit)))
        return NULL;
    if (error_failed(json_parse(&state, arena, text)) || !json_is_object(state))
        return NULL;
    return state;
}

void state_files_expire(struct arena *arena, const char *folder, int days)
{
    struct strings names = {0};

    error_free(folder_list(&names, arena, folder));
    ARRAY_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);
        struct stat status;

        if (lstat(path, &status) == 0 &&
            time(NULL) - status.st_mtime > (time_t)days * SECONDS_PER_DAY)
            unlink(path);
    }
}
