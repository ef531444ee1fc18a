#include "base/environment.h"

#include "base/path.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

const char *environment_get(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

const char *environment_home(void)
{
    const char *home = environment_get("HOME");

    if (home)
        return home;

    const struct passwd *user = getpwuid(getuid());

    return user ? user->pw_dir : "/";
}

char *environment_folder(struct arena *arena, const char *variable, const char *fallback)
{
    const char *named = environment_get(variable);

    /* The XDG specification has a relative path ignored. */
    return named && *named == '/' ? arena_strdup(arena, named)
                                  : path_join(arena, environment_home(), fallback);
}

const char *environment_expand(struct arena *arena, const char *path)
{
    const char *rest = path_within(path, "~");

    return rest ? path_join(arena, environment_home(), rest) : path;
}
