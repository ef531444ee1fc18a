#include "vault/ignore.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "vault/project.h"
#include "vault/tracked.h"

#include <string.h>

/* One line of an ignore file, as gitignore(5) defines it. */
struct ignore_pattern {
    const char *glob;
    size_t head_length; /* the bytes before its first wildcard */
    struct span tail;   /* those after its last */
    size_t base_length; /* of the folder that it is relative to, with the slash */
    bool negated, folders_only, anchored;
    const struct ignore_pattern *weaker; /* the one to try next */
    /* The next that could match a file whose name ends in `.md`. A scan asks about thousands. */
    const struct ignore_pattern *weaker_for_notes;
};

/* What holds within one folder of the work tree. */
struct ignore_scope {
    struct span folder; /* with its slash, unless it is the top */
    const struct ignore_pattern *patterns, *note_patterns; /* the strongest first */
    bool covered; /* the folder itself, or one above it, is matched */
};

struct ignores {
    struct arena *arena;
    const char *top;
    bool started;
    const char *work_tree, *git_folder; /* NULL outside a repository */
    const char *prefix;                 /* `top` within the work tree */
    struct map scopes;                  /* by folder */
    const struct ignore_scope *latest;  /* neighbours are asked about one after another */
    bool has_tracked;
    struct strings tracked;
};

struct ignores *ignores_new(struct arena *arena, const char *top)
{
    struct ignores *ignores = arena_alloc(arena, sizeof *ignores);

    *ignores = (struct ignores){.arena = arena, .top = top};
    return ignores;
}

/* NULL for a blank line or a comment. */
static struct ignore_pattern *parse_pattern(struct arena *arena, struct span line)
{
    while (line.length && line.data[line.length - 1] == ' ' &&
           (line.length < 2 || line.data[line.length - 2] != '\\'))
        line.length--;
    if (!line.length || *line.data == '#')
        return NULL;

    struct ignore_pattern *pattern = arena_alloc(arena, sizeof *pattern);

    pattern->negated = *line.data == '!';
    pattern->folders_only = line.data[line.length - 1] == '/';

    const char *glob =
        span_copy(arena, span_slice(line, pattern->negated, line.length - pattern->folders_only));

    pattern->anchored = strchr(glob, '/');
    glob += *glob == '/';
    /* A final `**` matches what is in a folder, and not the folder. */
    if (text_ends_with(glob, "/**"))
        glob = arena_printf(arena, "%s/*", glob);

    size_t length = strlen(glob), tail_start = length;

    while (tail_start && !strchr("*?]\\/", glob[tail_start - 1]))
        tail_start--;
    pattern->glob = glob;
    pattern->head_length = strcspn(glob, "*?[\\");
    pattern->tail = (struct span){glob + tail_start, length - tail_start};
    return pattern;
}

/* `pattern` itself if it could match a file whose name ends in `.md`, or else the next that could.
 */
static const struct ignore_pattern *first_for_notes(const struct ignore_pattern *pattern)
{
    if (!pattern)
        return NULL;

    bool fits =
        text_ends_with(pattern->tail.data, ".md") || text_ends_with(".md", pattern->tail.data);

    return fits && !pattern->folders_only ? pattern : pattern->weaker_for_notes;
}

/* Puts the patterns of a file, if it exists, in front of `weaker`. */
static const struct ignore_pattern *read_patterns(struct arena *arena, const char *file,
                                                  const char *base,
                                                  const struct ignore_pattern *weaker)
{
    struct span text, line;

    if (error_failed(file_read_if_present(&text, arena, file, MIB)) || !text.data)
        return weaker;
    /* Git skips this mark, and reads no other encoding. */
    if (span_starts_with(text, "\xef\xbb\xbf"))
        text = span_slice(text, 3, text.length);
    while (span_next_line(&line, &text)) {
        struct ignore_pattern *pattern = parse_pattern(arena, line);

        if (!pattern)
            continue;
        pattern->base_length = *base ? strlen(base) + 1 : 0;
        pattern->weaker = weaker;
        pattern->weaker_for_notes = first_for_notes(weaker);
        weaker = pattern;
    }
    return weaker;
}

/* The last `excludesFile` in one of git's configuration files, or else `earlier`. */
static const char *excludes_file_in(struct arena *arena, const char *config, const char *earlier)
{
    struct span text, line;

    if (error_failed(file_read_if_present(&text, arena, config, MIB)) || !text.data)
        return earlier;
    while (span_next_line(&line, &text)) {
        const char *setting = span_copy(arena, span_trim(line)), *value = strchr(setting, '=');

        if (!value || !text_starts_with(text_lower(arena, setting), "excludesfile"))
            continue;
        value += strspn(value, "= \t\"");

        struct span written = span_trim((struct span){value, strcspn(value, "\"#;")});

        earlier = environment_expand(arena, span_copy(arena, written));
    }
    return earlier;
}

/* The user's own patterns, and then the repository's. */
static const struct ignore_pattern *outer_patterns(const struct ignores *ignores)
{
    struct arena *arena = ignores->arena;
    const char *settings = environment_folder(arena, "XDG_CONFIG_HOME", ".config");
    const char *common = project_common_git_folder(arena, ignores->git_folder);
    const char *global = environment_get("GIT_CONFIG_GLOBAL");
    const char *file = path_join(arena, settings, "git/ignore");

    if (!global) {
        file = excludes_file_in(arena, path_join(arena, settings, "git/config"), file);
        global = path_join(arena, environment_home(), ".gitconfig");
    }
    file = excludes_file_in(arena, global, file);
    file = excludes_file_in(arena, path_join(arena, common, "config"), file);
    return read_patterns(
        arena, path_join(arena, common, "info/exclude"), "",
        read_patterns(arena, path_join(arena, ignores->work_tree, file), "", NULL));
}

/* `path` lies in the scope's folder. */
static bool is_matched(const struct ignore_scope *scope, const char *path, bool is_folder)
{
    const char *name = path + scope->folder.length;
    size_t length = strlen(name);
    bool is_note = !is_folder && length >= 3 && memcmp(name + length - 3, ".md", 3) == 0;

    for (const struct ignore_pattern *pattern = is_note ? scope->note_patterns : scope->patterns;
         pattern; pattern = is_note ? pattern->weaker_for_notes : pattern->weaker) {
        const char *subject = pattern->anchored ? path + pattern->base_length : name;
        struct span tail = pattern->tail;

        /* The ends of a pattern rule out nearly every path, at a fraction of a match's cost. */
        if ((pattern->head_length && *subject != *pattern->glob) ||
            (pattern->folders_only && !is_folder) || tail.length > length ||
            memcmp(name + length - tail.length, tail.data, tail.length) != 0 ||
            strncmp(subject, pattern->glob, pattern->head_length) != 0)
            continue;
        if (path_matches(pattern->glob, subject))
            return !pattern->negated;
    }
    return false;
}

static const struct ignore_scope *scope_of(struct ignores *ignores, const char *folder)
{
    struct arena *arena = ignores->arena;
    struct ignore_scope *scope = map_get(&ignores->scopes, folder);

    if (scope)
        return scope;
    scope = arena_alloc(arena, sizeof *scope);
    scope->folder = span_of(*folder ? arena_printf(arena, "%s/", folder) : "");
    if (*folder) {
        const struct ignore_scope *outer = scope_of(ignores, path_parent(arena, folder));

        scope->patterns = outer->patterns;
        scope->covered = !path_within(ignores->prefix, folder) &&
                         (outer->covered || is_matched(outer, folder, true));
    } else {
        scope->patterns = outer_patterns(ignores);
    }
    scope->patterns = read_patterns(
        arena, path_join(arena, path_join(arena, ignores->work_tree, folder), ".gitignore"), folder,
        scope->patterns);
    scope->note_patterns = first_for_notes(scope->patterns);
    map_put(&ignores->scopes, arena, arena_strdup(arena, folder), scope);
    return scope;
}

static const struct ignore_scope *scope_around(struct ignores *ignores, const char *path)
{
    const struct ignore_scope *latest = ignores->latest;

    if (!latest || strncmp(path, latest->folder.data, latest->folder.length) != 0 ||
        strchr(path + latest->folder.length, '/'))
        ignores->latest = scope_of(ignores, path_parent(ignores->arena, path));
    return ignores->latest;
}

static bool is_in_repository(struct ignores *ignores)
{
    if (ignores->started)
        return ignores->work_tree;
    ignores->started = true;
    ignores->work_tree = project_nearest_with(ignores->arena, ignores->top, ".git");
    if (!ignores->work_tree)
        return false;
    ignores->git_folder = project_git_folder(ignores->arena, ignores->work_tree);
    ignores->prefix = path_within(ignores->top, ignores->work_tree);
    return true;
}

static bool is_ignored(struct ignores *ignores, const char *path, bool is_folder)
{
    if (!*path || !is_in_repository(ignores))
        return false;
    if (*ignores->prefix)
        path = path_join(ignores->arena, ignores->prefix, path);

    const struct ignore_scope *scope = scope_around(ignores, path);

    if (!scope->covered && !is_matched(scope, path, is_folder))
        return false;
    if (!ignores->has_tracked)
        ignores->tracked = tracked_paths(ignores->arena, ignores->git_folder);
    ignores->has_tracked = true;
    return !tracked_has(ignores->arena, &ignores->tracked, path, is_folder);
}

bool ignores_file(struct ignores *ignores, const char *path)
{
    return is_ignored(ignores, path, false);
}

bool ignores_folder(struct ignores *ignores, const char *path)
{
    return is_ignored(ignores, path, true);
}
