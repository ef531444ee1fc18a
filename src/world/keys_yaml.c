/* YAML, from libyaml's events. */
#include "base/map.h"
#include "world/keys_builder.h"

#include <yaml.h>

/* What an anchor names: a scalar that served as a key, or an entry with all that it holds. */
struct yaml_target {
    const char *key;
    size_t first, end; /* `end` is 0 until the entry is complete */
};

struct yaml_merges {
    ARRAY_OF(const struct yaml_target *);
};

struct yaml_walker {
    struct keys_builder *builder;
    yaml_parser_t parser;
    yaml_event_t event;
    struct map anchors;
    const char *problem;
    size_t problem_line;
};

static size_t event_line(const struct yaml_walker *walker)
{
    return walker->event.start_mark.line + 1;
}

static bool fail(struct yaml_walker *walker, const char *problem)
{
    walker->problem = problem;
    walker->problem_line = event_line(walker);
    return false;
}

static bool advance(struct yaml_walker *walker)
{
    yaml_event_delete(&walker->event);
    if (yaml_parser_parse(&walker->parser, &walker->event))
        return true;
    walker->problem = text_or(walker->parser.problem, "it cannot be read");
    walker->problem_line = walker->parser.problem_mark.line + 1;
    if (walker->parser.error == YAML_READER_ERROR)
        walker->problem_line = keys_line_at(walker->builder, walker->parser.problem_offset);
    return false;
}

static const char *scalar_text(struct yaml_walker *walker)
{
    return arena_strdup(walker->builder->arena, (const char *)walker->event.data.scalar.value);
}

/* NULL for a node without an anchor. */
static struct yaml_target *define_anchor(struct yaml_walker *walker, const yaml_char_t *name)
{
    if (!name)
        return NULL;

    struct arena *arena = walker->builder->arena;
    struct yaml_target *target = arena_alloc(arena, sizeof *target);

    map_put(&walker->anchors, arena, arena_strdup(arena, (const char *)name), target);
    return target;
}

static bool find_alias(const struct yaml_target **out, struct yaml_walker *walker)
{
    *out = map_get(&walker->anchors, (const char *)walker->event.data.alias.anchor);
    if (!*out || (!(*out)->key && !(*out)->end))
        return fail(walker, "an alias names nothing that comes before it");
    return true;
}

/* Lists the entry at `first` again as `name`, with all that it holds, which ends before `end`. */
static bool copy_entry(struct yaml_walker *walker, size_t parent, const char *name, size_t first,
                       size_t end)
{
    struct keys *keys = walker->builder->keys;
    size_t copy = keys_add(walker->builder, parent, name, keys->items[first]);

    for (size_t i = first + 1; i < end; i++) {
        struct key_entry entry = keys->items[i];

        if (entry.path.count <= keys->items[first].path.count)
            break;

        size_t added = keys_add(walker->builder, entry.parent - first + copy,
                                entry.path.items[entry.path.count - 1], entry);

        if (added >= KEYS_MOST || keys->items[added].path.count > KEYS_DEEPEST)
            return fail(walker, "its aliases make too many values");
    }
    return true;
}

/* Brings in the merged mappings' keys that the mapping, whose keys are `own`, does not set. */
static bool apply_merges(struct yaml_walker *walker, size_t parent,
                         const struct yaml_merges *merges, const struct strings *own)
{
    struct keys_builder *builder = walker->builder;
    struct map present = {0};

    if (!merges->count)
        return true;
    ARRAY_EACH (name, own)
        map_put(&present, builder->arena, *name, walker);
    ARRAY_EACH (merge, merges) {
        for (size_t i = (*merge)->first + 1; i < (*merge)->end; i++) {
            const struct key_entry *entry = &builder->keys->items[i];
            const char *name = entry->path.items[entry->path.count - 1];

            if (entry->parent != (*merge)->first || map_get(&present, name))
                continue;
            if (builder->keys->count >= KEYS_MOST)
                return fail(walker, "its aliases make too many values");
            map_put(&present, builder->arena, name, walker);
            if (!copy_entry(walker, parent, name, i, (*merge)->end))
                return false;
        }
    }
    return true;
}

static bool read_node(struct yaml_walker *walker, size_t parent, const char *name, size_t line,
                      int depth);

/* The value of `<<`: an alias, or a list of them. A mapping written there stays under `<<`. */
static bool read_merge(struct yaml_merges *merges, struct yaml_walker *walker, size_t parent,
                       int depth)
{
    const struct yaml_target *target;

    if (depth >= KEYS_DEEPEST)
        return fail(walker, "values are nested too deeply");
    if (walker->event.type == YAML_SEQUENCE_START_EVENT) {
        while (advance(walker) && walker->event.type != YAML_SEQUENCE_END_EVENT) {
            if (!read_merge(merges, walker, parent, depth + 1))
                return false;
        }
        return !walker->problem;
    }
    if (walker->event.type != YAML_ALIAS_EVENT)
        return read_node(walker, parent, "<<", event_line(walker), depth);
    if (!find_alias(&target, walker))
        return false;
    ARRAY_PUSH(walker->builder->arena, merges, target);
    return true;
}

static bool read_key(const char **out, struct yaml_walker *walker)
{
    const struct yaml_target *alias;

    if (walker->event.type == YAML_SCALAR_EVENT) {
        struct yaml_target *target = define_anchor(walker, walker->event.data.scalar.anchor);

        *out = scalar_text(walker);
        if (target)
            target->key = *out;
        return true;
    }
    if (walker->event.type != YAML_ALIAS_EVENT)
        return fail(walker, "a key is a list or a mapping, as in a template");
    if (!find_alias(&alias, walker))
        return false;
    *out = alias->key ? alias->key : walker->builder->keys->items[alias->first].value;
    return true;
}

static bool read_mapping(struct yaml_walker *walker, size_t parent, int depth)
{
    struct yaml_merges merges = {0};
    struct strings own = {0};

    while (advance(walker) && walker->event.type != YAML_MAPPING_END_EVENT) {
        size_t line = event_line(walker);
        const char *name;

        if (!read_key(&name, walker) || !advance(walker))
            return false;
        if (text_equal(name, "<<")) {
            if (!read_merge(&merges, walker, parent, depth))
                return false;
            continue;
        }
        ARRAY_PUSH(walker->builder->arena, &own, name);
        if (!read_node(walker, parent, name, line, depth))
            return false;
    }
    return !walker->problem && apply_merges(walker, parent, &merges, &own);
}

static bool read_list(struct yaml_walker *walker, size_t parent, int depth)
{
    for (size_t i = 0; advance(walker) && walker->event.type != YAML_SEQUENCE_END_EVENT; i++) {
        const char *name = arena_printf(walker->builder->arena, "%zu", i);

        if (!read_node(walker, parent, name, event_line(walker), depth))
            return false;
    }
    return !walker->problem;
}

static bool read_alias(struct yaml_walker *walker, size_t parent, const char *name, size_t line)
{
    const struct yaml_target *target;

    if (!find_alias(&target, walker))
        return false;
    if (!target->key)
        return copy_entry(walker, parent, name, target->first, target->end);
    keys_add(walker->builder, parent, name, (struct key_entry){.value = target->key, .line = line});
    return true;
}

/* Reads the node that starts at the current event. */
static bool read_node(struct yaml_walker *walker, size_t parent, const char *name, size_t line,
                      int depth)
{
    const yaml_event_t *event = &walker->event;
    struct key_entry entry = {.line = line};
    struct yaml_target *target;

    if (depth >= KEYS_DEEPEST)
        return fail(walker, "values are nested too deeply");
    if (walker->builder->keys->count >= KEYS_MOST)
        return fail(walker, "there are more than a million values");
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(walker, parent, name, line);
    if (event->type == YAML_SCALAR_EVENT) {
        entry.value = scalar_text(walker);
        target = define_anchor(walker, event->data.scalar.anchor);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        entry.kind = KEY_MAPPING;
        target = define_anchor(walker, event->data.mapping_start.anchor);
    } else {
        entry.kind = KEY_LIST;
        target = define_anchor(walker, event->data.sequence_start.anchor);
    }

    size_t added = keys_add(walker->builder, parent, name, entry);

    if (entry.kind == KEY_MAPPING && !read_mapping(walker, added, depth + 1))
        return false;
    if (entry.kind == KEY_LIST && !read_list(walker, added, depth + 1))
        return false;
    if (target)
        *target = (struct yaml_target){.first = added, .end = walker->builder->keys->count};
    return true;
}

struct error *keys_parse_yaml(struct keys_builder *builder)
{
    struct yaml_walker walker = {.builder = builder};
    struct error *err = NULL;

    if (!yaml_parser_initialize(&walker.parser))
        memory_or_abort(NULL);
    yaml_parser_set_input_string(&walker.parser, (const unsigned char *)builder->text.data,
                                 builder->text.length);
    while (!walker.problem && advance(&walker) && walker.event.type != YAML_STREAM_END_EVENT) {
        if (walker.event.type == YAML_MAPPING_START_EVENT)
            read_mapping(&walker, KEY_NO_PARENT, 0);
        else if (walker.event.type == YAML_SEQUENCE_START_EVENT)
            read_list(&walker, KEY_NO_PARENT, 0);
        else if (walker.event.type == YAML_DOCUMENT_END_EVENT)
            builder->document++;
    }
    if (walker.problem)
        err = keys_fail(builder, walker.problem_line, "YAML", walker.problem);
    yaml_event_delete(&walker.event);
    yaml_parser_delete(&walker.parser);
    return err;
}
