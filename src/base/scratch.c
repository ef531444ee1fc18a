#include "base/scratch.h"

#include "base/path.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PARENT = 64, OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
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
