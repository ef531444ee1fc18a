#include "setup/survey.h"

#include "base/file.h"
#include "base/path.h"
#include "vault/settings.h"

#include <string.h>
#include <sys/stat.h>

extern const char data_setup_memory_folders_txt[], data_setup_source_files_txt[];

/* A project has a few pages for each source file at most; a vault has a script or two. */
enum { PAGES_FOR_EACH_SOURCE = 5, DEEPEST = 12 };

struct surveyor {
    struct arena *arena;
    const char *top;
    struct strings agent_files;
    size_t visible, pages, sources;
};

static bool is_page(const char *name)
{
    return text_equal_nocase(strrchr(name, '.'), ".md");
}

static bool is_source(const char *name)
{
    return text_listed(data_setup_source_files_txt, name) ||
           text_listed(data_setup_source_files_txt, text_or(strrchr(name, '.'), ""));
}

static bool is_worth_entering(const char *path)
{
    static const char *const passed_over[] = {"node_modules", "vendor", "third_party", "target",
                                              "venv"};
    const char *name = path_name(path);

    for (size_t i = 0; i < COUNT_OF(passed_over); i++)
        if (text_equal(name, passed_over[i]))
            return false;
    return *name != '.' || text_equal(name, ".claude") || text_equal(name, ".github");
}

static void look_in(struct surveyor *surveyor, const char *folder, size_t depth)
{
    struct arena *arena = surveyor->arena;
    struct strings names;
    struct stat status;

    error_free(folder_list(&names, arena, path_join(arena, surveyor->top, folder)));
    if (depth && strings_contain(&names, ".git"))
        return;
    ARRAY_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);
        bool is_folder =
            lstat(path_join(arena, surveyor->top, path), &status) == 0 && S_ISDIR(status.st_mode);

        surveyor->visible += !depth && (**name != '.' || text_equal(*name, ".claude") ||
                                        text_equal(*name, ".obsidian"));
        if (is_folder && depth < DEEPEST && is_worth_entering(path) &&
            !text_listed(data_setup_memory_folders_txt, path))
            look_in(surveyor, path, depth + 1);
        else if (!is_folder && settings_is_agent_file(path))
            ARRAY_PUSH(arena, &surveyor->agent_files, arena_printf(arena, "/%s", path));
        else if (!is_folder && *path != '.' && is_page(*name))
            surveyor->pages++;
        else if (!is_folder && *path != '.')
            surveyor->sources += is_source(*name);
    }
}

/* `memory/` may as well be a package of the program's. */
static bool holds_memories(struct arena *arena, const char *folder)
{
    struct strings names;
    size_t sources = 0, pages = 0;

    error_free(folder_list(&names, arena, folder));
    ARRAY_EACH (name, &names) {
        sources += is_source(*name);
        pages += is_page(*name);
    }
    return folder_exists(folder) && pages >= sources;
}

struct survey survey_folder(struct arena *arena, const char *folder, bool in_repository)
{
    struct surveyor surveyor = {arena, folder, .visible = 0};
    struct strings memory_folders = text_split(arena, data_setup_memory_folders_txt, '\n');

    look_in(&surveyor, "", 0);
    ARRAY_EACH (name, &memory_folders)
        if (holds_memories(arena, path_join(arena, folder, *name)))
            ARRAY_PUSH(arena, &surveyor.agent_files, arena_printf(arena, "/%s/", *name));

    bool is_code = in_repository && surveyor.sources &&
                   surveyor.pages <= surveyor.sources * PAGES_FOR_EACH_SOURCE;

    return (struct survey){!surveyor.visible ? SITUATION_EMPTY
                           : is_code         ? SITUATION_CODE
                                             : SITUATION_NOTES,
                           surveyor.agent_files};
}
