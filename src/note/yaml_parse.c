#include "note/yaml.h"

#include "base/file.h"
#include "base/map.h"
#include "note/yaml_mend.h"

#include <string.h>
#include <yaml.h>

enum { SIZE_LIMIT = 256 * KIB, DEPTH_LIMIT = 32, EXPANDED_LIMIT = 16 * SIZE_LIMIT };

struct parsed_yaml_node {
    json_t *value;
    struct yaml_map *map;
    size_t start, end;
    size_t weight, height; /* its size and depth with every alias expanded */
};

struct yaml_reader {
    struct arena *arena;
    struct span text;
    const struct mended *mended; /* what libyaml reads in its place, or NULL */
    yaml_parser_t parser;
    yaml_event_t event;
    struct map anchors;
    size_t character, byte; /* one position in both units: libyaml counts characters */
    size_t error_line;
};

static size_t byte_at(struct yaml_reader *reader, yaml_mark_t mark)
{
    const char *text = reader->text.data;

    if (reader->mended)
        return mark.index < reader->mended->count ? reader->mended->items[mark.index]
                                                  : reader->text.length;
    for (; reader->character < mark.index && reader->byte < reader->text.length;
         reader->character++)
        do
            reader->byte++;
        while (reader->byte < reader->text.length && (text[reader->byte] & 0xc0) == 0x80);
    for (; reader->character > mark.index && reader->byte > 0; reader->character--)
        do
            reader->byte--;
        while (reader->byte > 0 && (text[reader->byte] & 0xc0) == 0x80);
    return reader->byte;
}

static struct error *refuse(struct yaml_reader *reader, const char *cause)
{
    reader->error_line = reader->event.start_mark.line + 1;
    return error_new(ERROR_INPUT, "%s", cause);
}

static struct error *advance(struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;

    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return NULL;
    if (parser->error == YAML_MEMORY_ERROR)
        memory_or_abort(NULL);
    reader->error_line = parser->problem_mark.line + 1;
    for (size_t at = 0; parser->error == YAML_READER_ERROR && at < parser->problem_offset; at++)
        reader->error_line += at < reader->text.length && reader->text.data[at] == '\n';
    if (span_starts_with(
            span_slice(reader->text, byte_at(reader, parser->problem_mark), reader->text.length),
            "\t"))
        return error_new(ERROR_INPUT, "found a tab among the indents; use spaces");
    if (text_equal(parser->problem, "found unknown escape character"))
        return error_new(ERROR_INPUT, "found an unknown escape between double quotes; "
                                      "use single quotes, or double the backslash");
    if (text_equal(parser->problem, "mapping values are not allowed in this context"))
        return error_new(ERROR_INPUT, "found a second ': ' after a key; put the value in quotes, "
                                      "or mend the line's indent");
    return error_new(ERROR_INPUT, "%s", text_or(parser->problem, "not valid YAML"));
}

static void read_scalar(struct parsed_yaml_node *node, struct yaml_reader *reader)
{
    const yaml_event_t *event = &reader->event;
    struct span raw = {(const char *)event->data.scalar.value, event->data.scalar.length};
    bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    const char *text = text_valid(reader->arena, plain ? yaml_unquote(raw) : raw);
    bool is_null = plain && strlen(text) == raw.length &&
                   (!*text || text_equal(text, "~") || text_equal_nocase(text, "null"));

    node->value = json_own(reader->arena, json_text(is_null ? NULL : text));
    node->weight += raw.length;
    /* A block scalar's end takes in the blank lines after it. */
    while (node->end > node->start && is_space(reader->text.data[node->end - 1]))
        node->end--;
}

static struct error *read_node(struct parsed_yaml_node *out, struct yaml_reader *reader,
                               size_t depth);

static struct error *read_child(struct parsed_yaml_node *child, struct parsed_yaml_node *parent,
                                struct yaml_reader *reader, size_t depth)
{
    struct error *err = read_node(child, reader, depth + 1);

    if (err)
        return err;
    parent->end = child->end > parent->end ? child->end : parent->end;
    parent->weight += child->weight;
    parent->height = child->height >= parent->height ? child->height + 1 : parent->height;
    if (parent->weight > EXPANDED_LIMIT || parent->height > DEPTH_LIMIT)
        return refuse(reader, "aliases expand past the limit of 4 MiB or 32 levels");
    return advance(reader);
}

static struct error *read_entry(struct parsed_yaml_node *node, struct yaml_reader *reader,
                                size_t depth)
{
    struct parsed_yaml_node key, value;
    struct error *err;

    if ((err = read_child(&key, node, reader, depth)) ||
        (err = read_child(&value, node, reader, depth)))
        return err;

    const char *name = text_or(json_as_text(reader->arena, key.value), "");

    json_object_set(node->value, name, value.value);
    ARRAY_PUSH(reader->arena, node->map,
               (struct yaml_entry){name, value.value, value.map, key.start, key.end, value.start,
                                   value.end});
    return NULL;
}

static struct error *read_collection(struct parsed_yaml_node *node, struct yaml_reader *reader,
                                     size_t depth)
{
    const yaml_event_t *event = &reader->event;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    bool flow = is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                       : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    struct parsed_yaml_node item;

    if (depth >= DEPTH_LIMIT)
        return refuse(reader, "nested deeper than the limit of 32 levels");
    node->value = is_map ? json_new_object(reader->arena) : json_new_array(reader->arena);
    if (is_map) {
        node->map = arena_alloc(reader->arena, sizeof *node->map);
        *node->map = (struct yaml_map){.flow = flow, .start = node->end};
    }

    struct error *err = advance(reader);

    while (!err && event->type != YAML_MAPPING_END_EVENT &&
           event->type != YAML_SEQUENCE_END_EVENT) {
        if (is_map)
            err = read_entry(node, reader, depth);
        else if (!(err = read_child(&item, node, reader, depth)))
            json_array_append(node->value, item.value);
    }
    if (flow)
        node->end = byte_at(reader, event->end_mark);
    return err;
}

static const char *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    return (const char *)(event->type == YAML_MAPPING_START_EVENT
                              ? event->data.mapping_start.anchor
                              : event->data.sequence_start.anchor);
}

static struct error *read_node(struct parsed_yaml_node *out, struct yaml_reader *reader,
                               size_t depth)
{
    const yaml_event_t *event = &reader->event;
    size_t start = byte_at(reader, event->start_mark), end = byte_at(reader, event->end_mark);
    struct error *err = NULL;

    *out = (struct parsed_yaml_node){.start = start, .end = end, .weight = 1};
    if (event->type == YAML_ALIAS_EVENT) {
        const struct parsed_yaml_node *named =
            map_get(&reader->anchors, (const char *)event->data.alias.anchor);

        if (!named)
            return refuse(reader, "found an alias without an anchor");
        *out =
            (struct parsed_yaml_node){named->value, NULL, start, end, named->weight, named->height};
        return NULL;
    }

    const char *anchor = arena_strdup(reader->arena, anchor_of(event));

    if (event->type == YAML_SCALAR_EVENT)
        read_scalar(out, reader);
    else
        err = read_collection(out, reader, depth);
    if (anchor)
        map_put(&reader->anchors, reader->arena, anchor,
                memcpy(arena_alloc(reader->arena, sizeof *out), out, sizeof *out));
    return err;
}

static struct error *read_stream(struct parsed_yaml_node *out, struct yaml_reader *reader)
{
    struct error *err;

    while (!(err = advance(reader)) && reader->event.type != YAML_STREAM_END_EVENT) {
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (out->value)
            return refuse(reader, "found a second document");
        if ((err = advance(reader)) || (err = read_node(out, reader, 0)))
            break;
    }
    return err;
}

static struct error *parse(struct yaml *out, struct arena *arena, struct span text,
                           const struct mended *mended)
{
    struct yaml_reader reader = {.arena = arena, .text = text, .mended = mended};
    struct span source = mended ? buffer_span(&mended->text) : text;
    struct parsed_yaml_node top = {0};

    memory_or_abort(yaml_parser_initialize(&reader.parser) ? &reader : NULL);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source.data, source.length);

    struct error *err = read_stream(&top, &reader);

    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    *out = (struct yaml){.error_line = err ? reader.error_line : 1};
    if (!err && !json_is_null(top.value))
        *out = (struct yaml){top.value, top.map, 1};
    return err;
}

struct error *yaml_parse(struct yaml *out, struct arena *arena, struct span text)
{
    *out = (struct yaml){.error_line = 1};
    if (text.length > SIZE_LIMIT)
        return error_new(ERROR_INPUT, "larger than the limit of 256 KiB");

    struct error *err = text.length ? parse(out, arena, text, NULL) : NULL;

    if (!err)
        return NULL;

    struct arena *scratch = arena_new();
    struct mended mended = yaml_mend(scratch, text);
    struct yaml second;

    if (!span_equal(buffer_span(&mended.text), text) &&
        !error_failed(parse(&second, arena, text, &mended))) {
        error_free(err);
        err = NULL;
        *out = second;
    }
    arena_free(scratch);
    return err;
}

const struct yaml_entry *yaml_find(const struct yaml_map *map, const char *key)
{
    for (size_t i = map ? map->count : 0; i > 0; i--)
        if (text_equal(map->items[i - 1].key, key))
            return &map->items[i - 1];
    return NULL;
}

char *yaml_proper_key(struct arena *arena, const char *written)
{
    char *key = text_lower(arena, text_fold(arena, span_of(written)));

    for (char *at = key; (at = strpbrk(at, "- "));)
        *at = '_';
    return key;
}

json_t *yaml_with_proper_keys(struct arena *arena, json_t *value)
{
    json_t *copy = json_is_object(value) ? json_new_object(arena) : value, *item;
    const char *key;

    json_object_foreach (value, key, item)
        json_object_set(copy, yaml_proper_key(arena, key), item);
    return copy;
}
