#include "vault/agent_files.h"

#include "base/encoding.h"
#include "base/path.h"

#include <string.h>

/* Which of the programs that call the hook load a file at the start. */
enum {
    BY_CLAUDE = 1 << AGENT_CLAUDE,
    BY_CODEX = 1 << AGENT_CODEX,
    BY_CURSOR = 1 << AGENT_CURSOR,
    BY_OTHERS = 0,
};

struct agent_pattern {
    const char *folder; /* from the scope, which may be any folder; "" for the scope itself */
    const char *files;  /* a glob within that folder; a plain name if there is no folder */
    enum agent_file_kind kind;
    unsigned loaded_by;
};

/* The first that matches counts. A folder that is not hidden counts only at the project's top. */
static const struct agent_pattern patterns[] = {
    {".claude", "CLAUDE.md", AGENT_FILE_INSTRUCTIONS, BY_CLAUDE},
    {".claude", "CLAUDE.local.md", AGENT_FILE_INSTRUCTIONS, BY_CLAUDE},
    {".gemini", "GEMINI.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".github", "copilot-instructions.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".claude/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_CLAUDE},
    {".cursor/rules", "**/*.mdc", AGENT_FILE_INSTRUCTIONS, BY_CURSOR},
    {".cursor/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_CURSOR},
    {".agent/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".agents/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".amazonq/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".clinerules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".continue/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".github/instructions", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".junie", "*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".junie/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".kiro/steering", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".roo/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".windsurf/rules", "**/*.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {".windsurf/rules", "**/*.mdc", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},

    {".agents/skills", "**/SKILL.md", AGENT_FILE_TASK, BY_OTHERS},
    {".claude/skills", "**/SKILL.md", AGENT_FILE_TASK, BY_OTHERS},
    {".codex/skills", "**/SKILL.md", AGENT_FILE_TASK, BY_OTHERS},
    {".cursor/skills", "**/SKILL.md", AGENT_FILE_TASK, BY_OTHERS},
    {".github/skills", "**/SKILL.md", AGENT_FILE_TASK, BY_OTHERS},
    {".claude/agents", "**/*.md", AGENT_FILE_TASK, BY_OTHERS},
    {".claude/commands", "**/*.md", AGENT_FILE_TASK, BY_OTHERS},
    {".cursor/commands", "**/*.md", AGENT_FILE_TASK, BY_OTHERS},
    {".github/agents", "**/*.md", AGENT_FILE_TASK, BY_OTHERS},
    {".github/prompts", "**/*.md", AGENT_FILE_TASK, BY_OTHERS},

    {"", "AGENTS.md", AGENT_FILE_INSTRUCTIONS, BY_CODEX | BY_CURSOR},
    {"", "AGENTS.override.md", AGENT_FILE_INSTRUCTIONS, BY_CODEX},
    {"", "CLAUDE.md", AGENT_FILE_INSTRUCTIONS, BY_CLAUDE | BY_CURSOR},
    {"", "CLAUDE.local.md", AGENT_FILE_INSTRUCTIONS, BY_CLAUDE},
    {"", "MEMORY.md", AGENT_FILE_INSTRUCTIONS, BY_CLAUDE},
    {"", ".cursorrules", AGENT_FILE_INSTRUCTIONS, BY_CURSOR},
    {"", ".clinerules", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", ".windsurfrules", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", "AGENT.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", "GEMINI.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", "QWEN.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", "copilot-instructions.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", "IDENTITY.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", "SOUL.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", "TOOLS.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},
    {"", "USER.md", AGENT_FILE_INSTRUCTIONS, BY_OTHERS},

    {".claude", "*.md", AGENT_FILE_MEMORY, BY_OTHERS},
    {".agents/memory", "**/*.md", AGENT_FILE_MEMORY, BY_OTHERS},
    {".claude/agent-memory", "**/*.md", AGENT_FILE_MEMORY, BY_OTHERS},
    {".claude/agent-memory-local", "**/*.md", AGENT_FILE_MEMORY, BY_OTHERS},
    {".claude/memory", "**/*.md", AGENT_FILE_MEMORY, BY_OTHERS},
    {".memory", "**/*.md", AGENT_FILE_MEMORY, BY_OTHERS},
    {".serena/memories", "**/*.md", AGENT_FILE_MEMORY, BY_OTHERS},
    {"memory", "**/*.md", AGENT_FILE_MEMORY, BY_OTHERS},
    {"memory-bank", "**/*.md", AGENT_FILE_MEMORY, BY_OTHERS},
};

/* The part of a path from which an agent's folder could start: its first hidden name, or else all
 * of it. */
static const char *from_scope(const char *path)
{
    const char *hidden = strstr(path, "/.");

    return *path != '.' && hidden ? hidden + 1 : path;
}

static const struct agent_pattern *pattern_of(const char *path)
{
    const char *name = path_name(path), *inner = from_scope(path);

    /* A scan asks about every file, so first letters are compared before anything else. */
    for (const struct agent_pattern *pattern = patterns; pattern < patterns + COUNT_OF(patterns);
         pattern++) {
        if (!*pattern->folder && *name == *pattern->files && text_equal(name, pattern->files))
            return pattern;
        if (!*pattern->folder || *inner != *pattern->folder)
            continue;

        const char *rest = path_within(inner, pattern->folder);

        if (rest && *rest != '.' && !strstr(rest, "/.") && path_matches(pattern->files, rest))
            return pattern;
    }
    return NULL;
}

enum agent_file_kind agent_file_kind(const char *path)
{
    const struct agent_pattern *pattern = pattern_of(path);

    return pattern ? pattern->kind : AGENT_FILE_NONE;
}

bool agent_file_is_loaded(const char *path)
{
    return agent_file_kind(path) == AGENT_FILE_INSTRUCTIONS;
}

char *agent_file_scope(struct arena *arena, const char *path)
{
    const struct agent_pattern *pattern = pattern_of(path);

    if (!pattern)
        return NULL;
    if (!*pattern->folder)
        return path_parent(arena, path);

    size_t length = (size_t)(from_scope(path) - path);

    return arena_strndup(arena, path, length ? length - 1 : 0);
}

/* The value of a key in a rule's header, or NULL. These headers are often not valid YAML. */
static const char *header_value(struct arena *arena, struct span text, const char *key)
{
    const char *start = arena_printf(arena, "%s:", key);
    struct span line;

    if (!span_next_line(&line, &text) || !span_starts_with(line, "---"))
        return NULL;
    while (span_next_line(&line, &text) && !span_starts_with(line, "---"))
        if (span_starts_with(line, start))
            return span_copy(arena, span_trim(span_slice(line, strlen(start), line.length)));
    return NULL;
}

/* Whether a rule's header has it loaded only for certain files, or on request. */
static bool is_conditional(struct arena *arena, const struct agent_pattern *pattern,
                           struct span text)
{
    const char *always = header_value(arena, text, "alwaysApply");
    const char *mode =
        text_or(header_value(arena, text, "inclusion"), header_value(arena, text, "trigger"));
    const char *applies_to = header_value(arena, text, "applyTo");

    if (always || text_equal(pattern->folder, ".cursor/rules"))
        return !text_starts_with(text_lower(arena, text_or(always, "")), "true");
    if (mode)
        return !strstr(mode, "always");
    if (applies_to)
        return strspn(applies_to, "\"'*/") < strlen(applies_to);
    return header_value(arena, text, "paths") || header_value(arena, text, "globs");
}

bool agent_file_loads_at_start(struct arena *arena, const char *path, struct span text,
                               enum agent_program program)
{
    const struct agent_pattern *pattern = pattern_of(path);

    if (!pattern || pattern->kind != AGENT_FILE_INSTRUCTIONS)
        return false;
    if (program != AGENT_UNKNOWN && !(pattern->loaded_by & 1U << program))
        return false;
    if (!*pattern->folder)
        return true;
    return !error_failed(encoding_decode_as(&text, NULL, arena, text, "UTF-8")) &&
           !is_conditional(arena, pattern, text);
}

bool agent_folder_holds_files(const char *folder)
{
    const char *inner = from_scope(folder);

    for (const struct agent_pattern *pattern = patterns; pattern < patterns + COUNT_OF(patterns);
         pattern++) {
        if (!*pattern->folder || *inner != *pattern->folder)
            continue;
        if (path_within(pattern->folder, inner))
            return true;

        const char *rest = path_within(inner, pattern->folder);

        if (rest && text_starts_with(pattern->files, "**") && *rest != '.' && !strstr(rest, "/.") &&
            !strstr(rest, "node_modules"))
            return true;
    }
    return false;
}
