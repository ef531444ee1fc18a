/* The files that coding agents read as instructions or keep as memory. This is the only list of
 * them. Nothing here needs a vault. Paths are relative to the top of a project. */
#pragma once

#include "base/text.h"

enum agent_file_kind {
    AGENT_FILE_NONE,
    AGENT_FILE_INSTRUCTIONS, /* loaded unasked: CLAUDE.md, a rule, a memory's index */
    AGENT_FILE_TASK,         /* loaded when it is called: a skill, a command, a subagent */
    AGENT_FILE_MEMORY,       /* an agent's own notes, which it reads when it thinks of it */
};

/* The agent programs that call doxa's hook. */
enum agent_program { AGENT_UNKNOWN, AGENT_CLAUDE, AGENT_CODEX, AGENT_CURSOR };

struct agent_file {
    const char *path;
    enum agent_file_kind kind;
    const char
        *imported_by; /* the agent file whose `@path` leads to it, even through others; or NULL */
};

struct agent_files {
    ARRAY_OF(struct agent_file);
};

/* Judges by the path alone, so it knows nothing of imports. */
enum agent_file_kind agent_file_kind(const char *path);
/* Whether an agent loads a file at this path without being asked. */
bool agent_file_is_loaded(const char *path);
/* The folder whose work an agent file is about: "web" for web/.cursor/rules/a.mdc and for
 * web/CLAUDE.md, and "" at the top. NULL if it is no agent file. */
char *agent_file_scope(struct arena *arena, const char *path);
/* Whether `program` has the file before it from the start, when it works in the file's scope.
 * `text` is the file's own, since a rule's header may tie it to certain paths. AGENT_UNKNOWN stands
 * for any program. */
bool agent_file_loads_at_start(struct arena *arena, const char *path, struct span text,
                               enum agent_program program);
/* Whether a folder is one that agents keep their files in, or lies on the way to one from its
 * scope, as `.claude` and `.claude/skills/ship` do. */
bool agent_folder_holds_files(const char *folder);
/* Whether a folder has a name that says it holds other people's code. */
bool agent_folder_is_vendored(const char *folder);

/* Whether agents follow `@path` in a file at this path. */
bool agent_file_can_import(const char *path);
/* Adds the markdown files that `files` import with `@path`, and those that these import. Only
 * files within `top`, which is absolute, are followed. */
void agent_files_add_imports(struct agent_files *files, struct arena *arena, const char *top);
/* Every agent file under `top`, which is absolute, by path and with imports. An agent file counts
 * even if git ignores it, but other ignored folders, vendored code and nested repositories are not
 * searched. A link is listed under its own name. */
struct agent_files agent_files_under(struct arena *arena, const char *top);
/* The same without walking the tree, for a caller that has its tracked `paths` already. Only the
 * top's own agent files and folders are looked for on disk. */
struct agent_files agent_files_among(struct arena *arena, const char *top,
                                     const struct strings *paths);
