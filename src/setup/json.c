#include "base/path.h"
#include "base/process.h"
#include "base/regex.h"
#include "note/splice.h"
#include "setup/entries.h"
#include "setup/json_edit.h"

enum { HOOK_SECONDS = 10 };

#define OUR_HOOK \
    "(?s)^(?:command -v doxa >/dev/null && )?(?:'.*doxa[^/]*'|\\S*doxa[^/\\s]*) hook(?: -C .*)? \\|\\| true$"
/* The tools that change files, as Claude Code, Codex and Cursor call them. */
#define EDITING_TOOLS "Edit|Write|MultiEdit|NotebookEdit|Bash|apply_patch|Shell|Delete"
#define ANY_HOOK "doxa['\"]? .*\\bhook\\b"

static const char *name_of(const struct tool_file *file, const struct strings *path, size_t depth)
{
    return arena_printf(file->arena, "/%s",
                        strings_join(file->arena, &(struct strings){path->items, depth, 0}, "/"));
}

/* How many of the path's keys exist. `out` is the value of the last that does. */
static size_t descend(struct json_place *out, const struct tool_file *file,
                      const struct strings *path, size_t most)
{
    size_t depth = 0;

    *out = json_root(file->text);
    while (depth < most && json_member(out, file->arena, file->text, *out, path->items[depth]))
        depth++;
    return depth;
}

static void replace(struct tool_file *file, struct json_place place, const char *text)
{
    file->text = splice_one(file->arena, file->text, (struct splice){place.start, place.end, text});
}

static void cover(struct tool_file *file, const char *name, struct json_place place)
{
    json_set_text(file->covered, name,
                  span_copy(file->arena, span_slice(file->text, place.start, place.end)));
}

/* Puts back the value that setup overwrote, if the record of it is still JSON of the same kind. */
static bool uncover(struct tool_file *file, const char *name, struct json_place place)
{
    const char *text = json_get_text(file->covered, name);
    json_t *value;

    if (!text || *text != file->text.data[place.start] ||
        error_failed(json_parse_loosely(&value, NULL, file->arena, span_of(text))))
        return false;
    replace(file, place, text);
    return true;
}

static struct error *check_syntax(const struct tool_file *file)
{
    size_t line = 1;
    json_t *all;
    struct error *err = json_parse_loosely(&all, &line, file->arena, file->text);

    if (!err && !json_is_object(all))
        err = error_new(ERROR_INPUT, "expected an object");
    return error_context(err, "%s:%zu", file->path, line);
}

/* Adds a member to the object at `path`, or for a NULL key an item to the array. */
static struct error *add(struct tool_file *file, const struct strings *path, const char *key,
                         const json_t *value)
{
    struct json_place place;
    size_t depth = descend(&place, file, path, path->count);

    for (size_t i = path->count; i > depth; key = path->items[--i])
        value =
            json_own(file->arena, key ? json_pack("{sO}", key, value) : json_pack("[O]", value));
    if (file->text.data[place.start] != (key ? '{' : '['))
        return error_new(ERROR_INPUT, "%s:%zu: '%s' should be %s", file->path,
                         line_number(file->text, place.start), place.key,
                         key ? "an object" : "an array");
    if (!json_children(file->arena, file->text, place).count)
        cover(file, name_of(file, path, depth), place);
    file->text = json_append(file->arena, file->text, place, key, value);
    return NULL;
}

/* Removes a child of the value at `path`, and each parent that was there only for it. */
static void take_out(struct tool_file *file, const struct strings *path, struct json_place child)
{
    for (size_t depth = path->count;; depth--) {
        struct json_place parent;

        descend(&parent, file, path, depth);
        file->text = json_remove(file->arena, file->text, parent, child);
        descend(&child, file, path, depth);
        if (json_children(file->arena, file->text, child).count ||
            uncover(file, name_of(file, path, depth), child) || !depth)
            return;
    }
}

struct handler {
    struct json_place group, list, self, command;
    const char *text;
};

static bool command_matches(struct handler *handler, const struct tool_file *file,
                            struct regex *pattern)
{
    if (!json_member(&handler->command, file->arena, file->text, handler->self, "command"))
        return false;
    handler->text = json_string_value(json_value_at(file->arena, file->text, handler->command));
    return handler->text && regex_matches(pattern, handler->text);
}

static bool find_handler(struct handler *out, const struct tool_file *file,
                         const struct strings *path, const char *wanted)
{
    struct regex *pattern = regex_builtin(file->arena, wanted, 0);
    struct json_places groups = {0};
    struct json_place event;

    if (descend(&event, file, path, path->count) == path->count)
        groups = json_children(file->arena, file->text, event);
    ARRAY_EACH (group, &groups) {
        struct json_places handlers = {group, 1, 1};

        out->group = out->list = *group;
        if (json_member(&out->list, file->arena, file->text, *group, "hooks"))
            handlers = json_children(file->arena, file->text, out->list);
        ARRAY_EACH (self, &handlers) {
            out->self = *self;
            if (command_matches(out, file, pattern))
                return true;
        }
    }
    return false;
}

static void remove_hooks(struct tool_file *file, const struct strings *path)
{
    struct handler handler;

    while (find_handler(&handler, file, path, OUR_HOOK)) {
        if (handler.self.start != handler.group.start &&
            json_children(file->arena, file->text, handler.list).count > 1)
            file->text = json_remove(file->arena, file->text, handler.list, handler.self);
        else
            take_out(file, path, handler.group);
    }
}

static struct error *set_hook(struct tool_file *file, const struct strings *path, bool grouped,
                              const char *command)
{
    struct arena *arena = file->arena;
    struct handler handler;

    if (!command)
        remove_hooks(file, path);
    if (command && find_handler(&handler, file, path, OUR_HOOK)) {
        if (!text_equal(handler.text, command))
            replace(file, handler.command, json_spaced(arena, json_own(arena, json_text(command))));
        return NULL;
    }
    if (find_handler(&handler, file, path, ANY_HOOK)) {
        ARRAY_PUSH(arena, file->remarks,
                   arena_printf(arena, "%s: your own %s hook runs doxa, and is left as it is.",
                                file->path, path->items[1]));
        return NULL;
    }
    if (!command)
        return NULL;

    json_t *entry = json_new_object(arena);

    if (text_equal_nocase(path->items[1], "PostToolUse"))
        json_set_text(entry, "matcher", EDITING_TOOLS);
    json_object_update_new(
        entry, grouped ? json_pack("{s[{sssssi}]}", "hooks", "type", "command", "command", command,
                                   "timeout", HOOK_SECONDS)
                       : json_pack("{sssi}", "command", command, "timeout", HOOK_SECONDS));
    return add(file, path, NULL, entry);
}

/* Cursor ignores a file of hooks that has no version. */
static struct error *set_version(struct tool_file *file, bool wanted)
{
    struct json_place root = json_root(file->text), version, hooks;
    bool present = json_member(&version, file->arena, file->text, root, "version");

    if (wanted && !present) {
        json_set_flag(file->covered, "no_version", true);
        return add(file, &(struct strings){0}, "version", json_own(file->arena, json_integer(1)));
    }
    if (!wanted && present && json_get_flag(file->covered, "no_version", false) &&
        (json_object_get(file->covered, "/hooks") || !json_object_get(file->covered, "/") ||
         !json_member(&hooks, file->arena, file->text, root, "hooks")))
        take_out(file, &(struct strings){0}, version);
    return NULL;
}

struct error *entries_set_hooks(struct tool_file *file, const struct strings *events, bool grouped,
                                const char *command)
{
    struct error *err = check_syntax(file);

    if (!err && !grouped && command)
        err = set_version(file, true);
    for (size_t i = 0; !err && i < events->count; i++) {
        struct strings path = process_arguments(file->arena, "hooks", events->items[i], NULL);

        err = set_hook(file, &path, grouped, command);
    }
    return err || grouped || command ? err : set_version(file, false);
}

bool entries_is_our_server(const json_t *server)
{
    const json_t *arguments = json_object_get(server, "args");
    size_t count = json_array_size(arguments);
    size_t used = text_equal(json_string_value(json_array_get(arguments, 1)), "--text") ? 2 : 1;

    return text_starts_with(path_name(text_or(json_get_text(server, "command"), "")), "doxa") &&
           text_equal(json_string_value(json_array_get(arguments, 0)), "mcp") &&
           (count == used ||
            (count == used + 2 &&
             text_equal(json_string_value(json_array_get(arguments, used)), "-C")));
}

void entries_leave_server(struct tool_file *file)
{
    ARRAY_PUSH(file->arena, file->remarks,
               arena_printf(file->arena,
                            "%s: the server 'doxa' has settings of your own, and is left as it is.",
                            file->path));
}

struct error *entries_set_server(struct tool_file *file, const json_t *server)
{
    static const char *const updated[] = {"command", "args"};
    struct arena *arena = file->arena;
    struct strings path = process_arguments(arena, "mcpServers", "doxa", NULL),
                   servers = {path.items, 1, 1};
    struct json_place place;
    struct error *err = check_syntax(file);

    if (err || descend(&place, file, &path, path.count) < path.count)
        return err || !server ? err : add(file, &servers, "doxa", server);
    if (!entries_is_our_server(json_value_at(arena, file->text, place))) {
        entries_leave_server(file);
        return NULL;
    }
    if (!server && !uncover(file, "server", place))
        take_out(file, &servers, place);
    if (server && file->is_first_edit)
        cover(file, "server", place);
    for (size_t i = 0; server && i < COUNT_OF(updated); i++) {
        const json_t *value = json_object_get(server, updated[i]);

        descend(&place, file, &path, path.count);
        json_member(&place, arena, file->text, place, updated[i]);
        if (!json_equal(value, json_value_at(arena, file->text, place)))
            replace(file, place, json_spaced(arena, value));
    }
    return NULL;
}
