#include "vault/folder_entries.h"

#include "base/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

static bool is_folder(DIR *parent, const struct dirent *entry)
{
    struct stat status;

    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(parent), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

struct error *folder_entries_read(struct folder_entries *out, struct arena *arena, const char *top,
                                  const char *folder)
{
    DIR *stream = opendir(path_join(arena, top, folder));

    *out = (struct folder_entries){0};
    if (!stream)
        return error_errno("cannot list %s", *folder ? folder : top);
    for (const struct dirent *entry; (entry = readdir(stream));) {
        const char *name = entry->d_name;

        if (*name == '.') {
            out->is_project |= text_equal(name, ".git") || text_equal(name, ".doxa");
            if (!name[1] || text_equal(name, "..") || text_equal(name, ".git"))
                continue;
        }

        struct strings *list = is_folder(stream, entry) ? &out->folders : &out->files;

        ARRAY_PUSH(arena, list, path_join(arena, folder, name));
    }
    closedir(stream);
    return NULL;
}
