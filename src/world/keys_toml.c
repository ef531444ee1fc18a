/* TOML, from the statements and values that toml.h finds. */
#include "base/map.h"
#include "world/keys_builder.h"
#include "world/toml.h"

struct toml_tables {
    struct keys_builder *builder;
    struct map positions; /* of each table or array of tables, by its parent's position and name */
    struct map last_item; /* of each array of tables, by the same key */
};

static const char *table_key(struct toml_tables *tables, size_t parent, const char *name)
{
    return arena_printf(tables->builder->arena, "%zu %s", parent, name);
}

/* The table or array of tables of that name, which is added if it is new. */
static size_t ensure_table(struct toml_tables *tables, size_t parent, const char *name,
                           struct key_entry entry)
{
    const char *key = table_key(tables, parent, name);
    size_t *position = map_get(&tables->positions, key);

    if (!position) {
        position = map_ensure(&tables->positions, tables->builder->arena, key, sizeof *position);
        *position = keys_add(tables->builder, parent, name, entry);
    }
    return *position;
}

/* Follows the first `count` names from `parent`. An array of tables stands for its last table. */
static size_t descend(struct toml_tables *tables, size_t parent, const struct strings *names,
                      size_t count, size_t line)
{
    for (size_t i = 0; i < count; i++) {
        const size_t *item =
            map_get(&tables->last_item, table_key(tables, parent, names->items[i]));

        if (item)
            parent = *item;
        else
            parent = ensure_table(tables, parent, names->items[i],
                                  (struct key_entry){.kind = KEY_MAPPING, .line = line});
    }
    return parent;
}

static void add_table_to_array(struct toml_tables *tables, const struct strings *path, size_t line)
{
    const char *name = path->items[path->count - 1];
    size_t parent = descend(tables, KEY_NO_PARENT, path, path->count - 1, line);
    size_t list =
        ensure_table(tables, parent, name, (struct key_entry){.kind = KEY_LIST, .line = line});
    size_t *item = map_ensure(&tables->last_item, tables->builder->arena,
                              table_key(tables, parent, name), sizeof *item);

    *item = keys_add(tables->builder, list, keys_next_item(tables->builder, list),
                     (struct key_entry){.kind = KEY_MAPPING, .line = line});
}

static const char *scalar_text(struct arena *arena, struct span written)
{
    char quote = written.data[0];

    if (quote != '"' && quote != '\'')
        return span_copy(arena, written);

    bool is_long = span_starts_with(written, "\"\"\"") || span_starts_with(written, "'''");
    size_t marks = is_long ? 3 : 1;
    struct span inner = span_slice(written, marks, written.length - marks);

    if (span_starts_with(inner, "\r\n"))
        inner = span_slice(inner, 2, inner.length);
    else if (span_starts_with(inner, "\n"))
        inner = span_slice(inner, 1, inner.length);
    return quote == '"' ? keys_unescape(arena, inner) : span_copy(arena, inner);
}

/* Adds `value` at `path` under `parent`, or as the next item of `parent` if `path` is empty. */
static void add_value(struct toml_tables *tables, size_t parent, const struct strings *path,
                      const struct toml_value *value)
{
    struct keys_builder *builder = tables->builder;
    struct span written = span_slice(builder->text, value->start, value->end);
    struct key_entry entry = {.line = keys_line_at(builder, value->start)};
    const char *name;

    if (path->count) {
        parent = descend(tables, parent, path, path->count - 1, entry.line);
        name = path->items[path->count - 1];
    } else {
        name = keys_next_item(builder, parent);
    }
    if (written.data[0] == '[')
        entry.kind = KEY_LIST;
    else if (written.data[0] == '{')
        entry.kind = KEY_MAPPING;
    else
        entry.value = scalar_text(builder->arena, written);

    size_t added = keys_add(builder, parent, name, entry);

    for (const struct toml_value *inner = value->first; inner; inner = inner->next)
        add_value(tables, added, &inner->key, inner);
}

struct error *keys_parse_toml(struct keys_builder *builder)
{
    struct toml_tables tables = {.builder = builder};
    struct toml toml;
    struct error *err = toml_scan(&toml, builder->arena, builder->text);

    if (err) {
        builder->keys->error_line = toml.error_line;
        return error_context(err, "line %zu", toml.error_line);
    }
    ARRAY_EACH (statement, &toml) {
        size_t line = keys_line_at(builder, statement->start);

        if (statement->adds_to_array)
            add_table_to_array(&tables, &statement->path, line);
        else if (statement->is_header)
            descend(&tables, KEY_NO_PARENT, &statement->path, statement->path.count, line);
        else
            add_value(&tables, KEY_NO_PARENT, &statement->path, statement->value);
    }
    return NULL;
}
