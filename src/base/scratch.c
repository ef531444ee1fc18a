#include "base/scratch.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_PARENT = 64 };

static void remove_folder(void *path)
{
    folder_remove(path);
}

struct error *scratch_folder(const char **out, struct arena *arena)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/' || strlen(parent) > LONGEST_PARENT)
        parent = "/tmp";
    char *folder = mkdtemp(path_join(arena, parent, "doxa-XXXXXX"));
    if (!folder)
        return error_errno("cannot make a folder in %s", parent);
    arena_defer(arena, remove_folder, folder);
    *out = folder;
    return NULL;
}
