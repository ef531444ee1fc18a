#include "setup/survey.h"

#include "base/file.h"
#include "base/path.h"
#include "vault/agent_files.h"
#include "vault/folder_entries.h"

#include <string.h>
#include <sys/stat.h>

extern const char data_setup_source_files_txt[], data_setup_project_files_txt[];

/* A project has a few pages for each source file at most, and a vault has a script or two. */
enum { PAGES_FOR_EACH_SOURCE = 5, DEEPEST = 12 };
/* Even the smallest project has a README. */
enum { FRONT_PAGES = 1 };

struct surveyor {
    struct arena *arena;
    const char *top;
    size_t visible;  /* names at the top */
    size_t pages;    /* markdown that is no agent file */
    size_t memories; /* markdown in an agent's memory folder */
    size_t sources;
    bool is_built;    /* a build or package file stands at the top */
    bool is_notebook; /* so do the settings of a note-taking program */
};

static bool is_page(const char *name)
{
    return text_equal_nocase(strrchr(name, '.'), ".md");
}

static bool is_source(const char *name)
{
    return text_listed(data_setup_project_files_txt, name) ||
           text_listed(data_setup_source_files_txt, text_or(strrchr(name, '.'), ""));
}

static void look_at_top(struct surveyor *surveyor, const struct strings *names)
{
    ARRAY_EACH (name, names) {
        surveyor->is_built |= text_listed(data_setup_project_files_txt, *name);
        surveyor->is_notebook |=
            text_listed(".obsidian\n.foam\nlogseq\ndendron.yml\nSOUL.md\n", *name);
        surveyor->visible += **name != '.' || text_equal(*name, ".obsidian");
    }
}

static void look_in(struct surveyor *surveyor, const char *folder, size_t depth)
{
    struct folder_entries entries;

    if (error_failed(folder_entries_read(&entries, surveyor->arena, surveyor->top, folder)) ||
        (depth && entries.is_project))
        return;
    if (!depth) {
        look_at_top(surveyor, &entries.files);
        look_at_top(surveyor, &entries.folders);
    }
    ARRAY_EACH (path, &entries.files) {
        enum agent_file_kind kind = agent_file_kind(*path);

        surveyor->pages += kind == AGENT_FILE_NONE && is_page(*path);
        surveyor->memories += kind == AGENT_FILE_MEMORY;
        surveyor->sources += **path != '.' && is_source(path_name(*path));
    }
    ARRAY_EACH (path, &entries.folders)
        if (depth < DEEPEST && *path_name(*path) != '.' && !agent_folder_is_vendored(*path))
            look_in(surveyor, *path, depth + 1);
}

/* Scripts alone do not make a folder of notes a program. */
static bool is_code(const struct surveyor *surveyor)
{
    if (!surveyor->sources)
        return false;
    if (surveyor->is_built && !surveyor->is_notebook)
        return surveyor->pages <= surveyor->sources * PAGES_FOR_EACH_SOURCE;
    if (surveyor->is_notebook)
        return surveyor->is_built && surveyor->pages + surveyor->memories < surveyor->sources;
    return surveyor->pages <= surveyor->sources + FRONT_PAGES;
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
    struct agent_files files = agent_files_under(arena, folder);
    struct survey survey = {.situation = SITUATION_NOTES};
    const char *memory = path_join(arena, folder, "memory");
    struct stat status;

    look_in(&surveyor, "", 0);
    ARRAY_EACH (file, &files)
        if (!file->imported_by && *agent_file_scope(arena, file->path))
            ARRAY_PUSH(arena, &survey.nested_files, path_as_pattern(arena, file->path));
    survey.memory_is_link = lstat(memory, &status) == 0 && S_ISLNK(status.st_mode);
    if (holds_memories(arena, memory))
        ARRAY_PUSH(arena, &survey.nested_files, "/memory/");
    if (!surveyor.visible && !files.count)
        survey.situation = SITUATION_EMPTY;
    else if (in_repository && is_code(&surveyor))
        survey.situation = SITUATION_CODE;
    return survey;
}
