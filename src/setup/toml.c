#include "world/toml.h"
#include "note/splice.h"
#include "setup/entries.h"
#include "setup/json_edit.h"

#define SERVERS "mcp_servers"

static bool is_under_server(const struct toml_statement *statement)
{
    return statement->path.count > 1 && text_equal(statement->path.items[0], SERVERS) &&
           text_equal(statement->path.items[1], "doxa");
}

static bool is_server_key(const struct toml_statement *statement)
{
    return is_under_server(statement) && statement->path.count == 3 && !statement->is_header;
}

static struct span value_of(const struct tool_file *file, const struct toml_statement *statement)
{
    return span_slice(file->text, statement->value_start, statement->value_end);
}

/* The keys whose values are also JSON, as those that setup writes are. NULL if there is no entry.
 */
static json_t *read_server(const struct tool_file *file, const struct toml *toml)
{
    json_t *server = NULL, *value;
    bool has_table = false;

    ARRAY_EACH (statement, toml) {
        if (!is_under_server(statement))
            continue;
        server = server ? server : json_new_object(file->arena);
        has_table |= statement->is_header && statement->path.count == 2;
        if (has_table && is_server_key(statement) &&
            !error_failed(json_parse(&value, file->arena, value_of(file, statement))))
            json_object_set(server, statement->path.items[2], value);
    }
    return server;
}

static bool ends_line(struct span text, size_t end)
{
    return !end || text.data[end - 1] == '\n';
}

/* A file whose last line had no ending stays so, which is how removal knows. */
static void append_server(struct tool_file *file, const json_t *server)
{
    const char *newline = line_ending(file->text), *key;
    bool is_ended = ends_line(file->text, file->text.length);
    struct buffer text = buffer_new(file->arena);
    json_t *value;

    buffer_add_span(&text, file->text);
    buffer_printf(&text, "%s%s[" SERVERS ".doxa]", is_ended ? "" : newline,
                  file->text.length ? newline : "");
    json_object_foreach ((json_t *)server, key, value)
        buffer_printf(&text, "%s%s = %s", newline, key, json_spaced(file->arena, value));
    buffer_add_text(&text, is_ended ? newline : "");
    file->text = buffer_span(&text);
}

static size_t before_line_ending(struct span text, size_t at)
{
    at -= at && text.data[at - 1] == '\n';
    return at - (at && text.data[at - 1] == '\r');
}

/* Its inner tables go too, such as the approvals that Codex adds: they are invalid without it. */
static void remove_server(struct tool_file *file, const struct toml *toml)
{
    struct span text = file->text;
    struct splices cuts = {0};
    bool within = false;

    ARRAY_EACH (statement, toml) {
        size_t start = statement->start, gap = before_line_ending(text, start);

        if (is_under_server(statement) && within)
            cuts.items[cuts.count - 1].end = statement->end;
        else if (is_under_server(statement))
            ARRAY_PUSH(file->arena, &cuts,
                       (struct splice){ends_line(text, gap) ? gap : start, statement->end, ""});
        within = is_under_server(statement);
    }
    if (cuts.count && !ends_line(text, cuts.items[cuts.count - 1].end))
        cuts.items[cuts.count - 1].start =
            before_line_ending(text, cuts.items[cuts.count - 1].start);
    file->text = splice_all(file->arena, text, &cuts);
}

/* Sets `command` and `args`. What stood there is covered, if that is wanted. */
static void update_server(struct tool_file *file, const struct toml *toml, const json_t *found,
                          const json_t *server)
{
    struct splices changes = {0};

    ARRAY_EACH (statement, toml) {
        const char *key = is_server_key(statement) ? statement->path.items[2] : "";
        const json_t *value = json_object_get(server, key);
        const char *text = server ? NULL : json_get_text(file->covered, key);

        if (!text_equal(key, "command") && !text_equal(key, "args"))
            continue;
        if (server && file->is_first_edit)
            json_set_text(file->covered, key, span_copy(file->arena, value_of(file, statement)));
        if (server && !json_equal(value, json_object_get(found, key)))
            text = json_spaced(file->arena, value);
        if (text)
            ARRAY_PUSH(file->arena, &changes,
                       (struct splice){statement->value_start, statement->value_end, text});
    }
    file->text = splice_all(file->arena, file->text, &changes);
}

struct error *entries_set_toml_server(struct tool_file *file, const json_t *server)
{
    struct toml toml;
    struct error *err = toml_scan(&toml, file->arena, file->text);

    if (err)
        return error_context(err, "%s:%zu", file->path, toml.error_line);
    ARRAY_EACH (statement, &toml)
        if (server && !statement->is_header && statement->path.count == 1 &&
            text_equal(statement->path.items[0], SERVERS))
            return error_new(ERROR_INPUT,
                             "%s:%zu: " SERVERS " is written inline, so no table can join it; "
                             "give each server a [" SERVERS ".NAME] table",
                             file->path, line_number(file->text, statement->start));

    const json_t *found = read_server(file, &toml);

    if (found && !entries_is_our_server(found))
        entries_leave_server(file);
    else if (found && (server || json_object_get(file->covered, "command")))
        update_server(file, &toml, found, server);
    else if (found)
        remove_server(file, &toml);
    else if (server)
        append_server(file, server);
    return NULL;
}
