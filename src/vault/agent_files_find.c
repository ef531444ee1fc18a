/* Finding agent files on disk, and the files that they import. */
#include "base/encoding.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "vault/agent_files.h"
#include "vault/folder_entries.h"
#include "vault/ignore.h"

#include <string.h>

enum { IMPORTER_SIZE_LIMIT = MIB, DEEPEST_FOLDER = 16 };

bool agent_folder_is_vendored(const char *folder)
{
    return text_listed("node_modules\nvendor\nthird_party\ntarget\nvenv\n", path_name(folder));
}

/* JavaScript, which the agents are written in, takes a no-break space for a space. */
static bool is_no_break_space(struct span line, size_t at)
{
    return span_starts_with(span_slice(line, at, line.length), "\xc2\xa0");
}

static bool starts_word(struct span line, size_t at)
{
    return !at || strchr(" \t*_([", line.data[at - 1]) ||
           (at >= 2 && is_no_break_space(line, at - 2));
}

/* The paths after each `@` that starts a word, outside code spans. */
static void add_mentions(struct strings *mentions, struct arena *arena, struct span line)
{
    bool in_code = false;

    if (!memchr(line.data, '@', line.length))
        return;
    for (size_t at = 0; at < line.length; at++) {
        if (line.data[at] == '`' && (!at || line.data[at - 1] != '`'))
            in_code = !in_code;
        if (in_code || line.data[at] != '@' || !starts_word(line, at))
            continue;

        struct buffer path = buffer_new(arena);

        for (at++;
             at < line.length && !strchr(" \t#)]`", line.data[at]) && !is_no_break_space(line, at);
             at++) {
            if (line.data[at] == '\\' && at + 1 < line.length)
                at++;
            buffer_add_char(&path, line.data[at]);
        }
        while (path.length && strchr(".,;:!?*_", path.data[path.length - 1]))
            buffer_truncate(&path, path.length - 1);
        ARRAY_PUSH(arena, mentions, path.data);
    }
}

static struct strings mentions_in(struct arena *arena, struct span text)
{
    struct strings mentions = {0};
    bool in_block = false;
    struct span line;

    if (error_failed(encoding_decode_as(&text, NULL, arena, text, "UTF-8")))
        return mentions;
    while (span_next_line(&line, &text)) {
        line = span_trim(line);
        if (span_starts_with(line, "```") || span_starts_with(line, "~~~"))
            in_block = !in_block;
        else if (!in_block && memchr(line.data, '@', line.length))
            add_mentions(&mentions, arena, line);
    }
    return mentions;
}

/* The markdown file within `top` that a mention leads to, or NULL. */
static const char *imported_path(struct arena *arena, const char *top, const char *importer,
                                 const char *mention)
{
    if (!text_ends_with(text_lower(arena, mention), ".md") && !text_ends_with(mention, ".mdc"))
        return NULL;

    const char *folder = path_join(arena, top, path_parent(arena, importer));
    const char *real = path_real(arena, path_join(arena, folder, mention));
    const char *path = real ? path_within(real, top) : NULL;

    if (!path || path_within(path, ".git") || folder_exists(real))
        return NULL;
    return path;
}

bool agent_file_can_import(const char *path)
{
    static const char names[] =
        "AGENT.md\nAGENTS.md\nCLAUDE.md\nCLAUDE.local.md\nGEMINI.md\nQWEN.md\n";
    const char *name = path_name(path);

    /* A scan asks about every note, and few names start with two capitals. */
    if (name[0] && name[1] >= 'A' && name[1] <= 'Z' && text_listed(names, name))
        return true;
    return *path == '.' && path_within(path, ".claude/rules");
}

/* Most files have an `@` somewhere, and every command reads them, so this rules them out fast. */
static bool may_import(struct span text)
{
    const char *end = text.data + text.length;

    for (const char *at = text.data; (at = memchr(at, '@', (size_t)(end - at))); at++) {
        size_t rest_of_line = strcspn(at, "\r\n");

        /* In UTF-16 a NUL follows. */
        if (rest_of_line == 1 || memmem(at, rest_of_line, ".md", 3) ||
            memmem(at, rest_of_line, ".MD", 3))
            return true;
        at += rest_of_line - 1;
    }
    return false;
}

void agent_files_add_imports(struct agent_files *files, struct arena *arena, const char *top)
{
    struct map imported = {0};

    /* The list grows as it is read, so that imports are followed in their turn. */
    for (size_t i = 0; i < files->count; i++) {
        const char *importer = files->items[i].path;
        const char *first = text_or(files->items[i].imported_by, importer);
        struct span text;

        if ((!files->items[i].imported_by && !agent_file_can_import(importer)) ||
            error_failed(
                file_read(&text, arena, path_join(arena, top, importer), IMPORTER_SIZE_LIMIT)) ||
            !may_import(text))
            continue;

        struct strings mentions = mentions_in(arena, text);

        ARRAY_EACH (mention, &mentions) {
            const char *path = imported_path(arena, top, importer, *mention);

            if (!path || map_get(&imported, path) || text_equal(path, first))
                continue;
            map_put(&imported, arena, path, path);
            ARRAY_PUSH(arena, files, (struct agent_file){path, AGENT_FILE_INSTRUCTIONS, first});
        }
    }
}

struct agent_search {
    struct arena *arena;
    const char *top;
    struct ignores *ignores; /* NULL to search only the agents' own folders */
    struct agent_files files;
};

static void consider(struct agent_search *search, const char *path)
{
    enum agent_file_kind kind = agent_file_kind(path);

    if (kind != AGENT_FILE_NONE)
        ARRAY_PUSH(search->arena, &search->files, (struct agent_file){path, kind, NULL});
}

static bool is_worth_searching(const struct agent_search *search, const char *folder)
{
    const char *name = path_name(folder);

    if (agent_folder_holds_files(folder))
        return true;
    return search->ignores && *name != '.' && !agent_folder_is_vendored(folder) &&
           !ignores_folder(search->ignores, folder);
}

static void search_folder(struct agent_search *search, const char *folder, size_t depth)
{
    struct folder_entries entries;

    if (error_failed(folder_entries_read(&entries, search->arena, search->top, folder)) ||
        (depth && entries.is_project))
        return;
    ARRAY_EACH (path, &entries.files)
        consider(search, *path);
    ARRAY_EACH (path, &entries.folders)
        if (depth < DEEPEST_FOLDER && is_worth_searching(search, *path))
            search_folder(search, *path, depth + 1);
}

static int by_path_then_import(const void *a, const void *b)
{
    const struct agent_file *first = a, *second = b;
    int order = strcmp(first->path, second->path);

    return order ? order : COMPARE(!first->imported_by, !second->imported_by);
}

/* Adds the imports, and keeps each path once. */
static struct agent_files finish(struct agent_search *search)
{
    struct agent_files unique = {0};

    agent_files_add_imports(&search->files, search->arena, search->top);
    ARRAY_SORT(&search->files, by_path_then_import);
    ARRAY_EACH (file, &search->files)
        if (!unique.count || !text_equal(unique.items[unique.count - 1].path, file->path))
            ARRAY_PUSH(search->arena, &unique, *file);
    return unique;
}

struct agent_files agent_files_under(struct arena *arena, const char *top)
{
    struct agent_search search = {arena, top, .ignores = ignores_new(arena, top)};

    search_folder(&search, "", 0);
    return finish(&search);
}

struct agent_files agent_files_among(struct arena *arena, const char *top,
                                     const struct strings *paths)
{
    struct agent_search search = {arena, top, .ignores = NULL};

    ARRAY_EACH (path, paths)
        consider(&search, *path);
    search_folder(&search, "", 0);
    return finish(&search);
}
