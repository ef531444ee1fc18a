#include "ingest/listing.h"

#include "base/encoding.h"

#define SOURCE_GRAPH "mcp-memory"
#define SOURCE_MEM0 "mem0"

struct listing_reader {
    struct listing *listing;
    struct arena *arena;
    const char *where;
};

/* On one line. NULL if it is absent or empty. Ids may be numbers. */
static const char *field(const struct listing_reader *reader, const json_t *record, const char *key)
{
    const json_t *value = json_object_get(record, key);
    const char *text = json_is_string(value) || json_is_number(value)
                           ? text_fold(reader->arena, span_of(json_as_text(reader->arena, value)))
                           : "";

    return *text ? text : NULL;
}

static char *with_spaces(struct arena *arena, const char *name)
{
    char *spaced = arena_strdup(arena, name);

    for (char *at = spaced; (at = strchr(at, '_'));)
        *at = ' ';
    return text_fold(arena, span_of(spaced));
}

/* `Ada_Byron` opens "Ada Byron's notes", and `Ada` does not open "Adapts quickly". */
static bool opens_with(struct arena *arena, const char *text, const char *name)
{
    const char *plain = text_lower(arena, with_spaces(arena, text));
    const char *opening = text_lower(arena, with_spaces(arena, name));

    if (!*opening || !text_starts_with(plain, opening))
        return false;

    struct span rest = span_of(plain + strlen(opening));
    int32_t next = rest.length ? text_next_code_point(&rest) : 0;

    return next == ' ' || next == '\'' || next == 0x2019 || next == ':' || code_point_is_cjk(next);
}

/* The name and a colon suit any language and any shape of sentence. */
static const char *about(struct arena *arena, const char *name, const char *text)
{
    return !name || opens_with(arena, text, name) ? text
                                                  : arena_printf(arena, "%s: %s", name, text);
}

static struct listed *add(const struct listing_reader *reader, const char *source,
                          const char *origin, const char *text, const char *entity)
{
    json_t *fields = json_new_object(reader->arena);

    json_set_text(fields, "text", text);
    json_set_text(fields, "source", source);
    json_set_text(fields, "evidence",
                  origin ? arena_printf(reader->arena, "%s:%s", source, origin) : source);
    if (entity)
        json_object_set_new(fields, "entities", json_pack("[o]", json_text(entity)));
    ARRAY_PUSH(reader->arena, reader->listing, (struct listed){reader->where, .fields = fields});
    return &reader->listing->items[reader->listing->count - 1];
}

static struct error *read_entity(const struct listing_reader *reader, const json_t *record)
{
    const char *name = field(reader, record, "name"), *type = field(reader, record, "entityType");
    const json_t *observations = json_object_get(record, "observations");
    struct strings texts = json_strings(reader->arena, observations);

    if (!name)
        return error_new(ERROR_INPUT, "an entity needs a \"name\"");
    if (observations && !json_is_null(observations) &&
        (!json_is_array(observations) || texts.count != json_array_size(observations)))
        return error_new(ERROR_INPUT, "expected a list of strings under \"observations\"");
    if (type)
        add(reader, SOURCE_GRAPH, name,
            arena_printf(reader->arena, "%s is of type %s.", name, type), name);
    ARRAY_EACH (text, &texts)
        if (*(*text = text_fold(reader->arena, span_of(*text))))
            add(reader, SOURCE_GRAPH, name, about(reader->arena, name, *text), name);
    return NULL;
}

/* `works_at`, `WORKS_AT` and `worksAt` are all "works at". */
static const char *relation_words(struct arena *arena, const char *relation)
{
    struct buffer words = buffer_new(arena);

    if (strchr(relation, ' '))
        return relation;
    for (const char *at = relation; *at; at++) {
        if (at > relation && *at >= 'A' && *at <= 'Z' && at[-1] >= 'a' && at[-1] <= 'z')
            buffer_add_char(&words, ' ');
        buffer_add_char(&words, *at);
    }
    return text_lower(arena, with_spaces(arena, words.data));
}

static struct error *add_relation(const struct listing_reader *reader, const char *source,
                                  const char *from, const char *relation, const char *to)
{
    if (!from || !relation || !to)
        return error_new(ERROR_INPUT, "a relation needs both its ends and its type");
    relation = relation_words(reader->arena, relation);

    json_t *fields = add(reader, source, from,
                         arena_printf(reader->arena, "%s %s %s%s", from, relation, to,
                                      text_ends_with(to, ".") ? "" : "."),
                         from)
                         ->fields;

    if (!text_equal(from, to))
        json_array_append_new(json_object_get(fields, "entities"), json_text(to));
    json_set_text(fields, "subject", from);
    json_set_text(fields, "predicate", relation);
    json_set_text(fields, "object", to);
    return NULL;
}

static struct error *read_memory(const struct listing_reader *reader, const json_t *record)
{
    const char *text = field(reader, record, "memory"), *id = field(reader, record, "id");
    const char *owner =
        text_or(field(reader, record, "user_id"), field(reader, record, "agent_id"));

    if (!json_get_text(record, "memory") && !json_is_null(json_object_get(record, "memory")))
        return error_new(ERROR_INPUT, "expected a string under \"memory\"");

    struct listed *item =
        add(reader, SOURCE_MEM0, id, text ? about(reader->arena, owner, text) : "", owner);

    item->time = text_or(field(reader, record, "updated_at"), field(reader, record, "created_at"));
    item->has_identity = id != NULL;
    json_set_present(item->fields, "valid_until", field(reader, record, "expiration_date"));
    return NULL;
}

static struct error *read_record(const struct listing_reader *reader, const json_t *record)
{
    const char *type = json_get_text(record, "type");

    if (json_object_get(record, "memory"))
        return read_memory(reader, record);
    if (text_equal(type, "entity") || (!type && json_object_get(record, "entityType")))
        return read_entity(reader, record);
    if (text_equal(type, "relation") || (!type && json_object_get(record, "relationType")))
        return add_relation(reader, SOURCE_GRAPH, field(reader, record, "from"),
                            field(reader, record, "relationType"), field(reader, record, "to"));
    if (json_object_get(record, "relationship"))
        return add_relation(
            reader, SOURCE_MEM0, field(reader, record, "source"),
            field(reader, record, "relationship"),
            text_or(field(reader, record, "target"), field(reader, record, "destination")));
    if (json_get_text(record, "text"))
        return error_new(ERROR_INPUT, "this looks like doxa's own export; use 'doxa add --batch'");
    return error_new(
        ERROR_INPUT,
        "expected an entity or a relation of the MCP memory server, or a memory of mem0");
}

static struct error *read_list(struct listing_reader reader, const json_t *list, const char *noun)
{
    const char *where = reader.where;
    struct error *err = NULL;

    for (size_t i = 0; !err && i < json_array_size(list); i++) {
        reader.where = arena_printf(reader.arena, "%s: %s %zu", where, noun, i + 1);
        err = error_context(read_record(&reader, json_array_get(list, i)), "%s", reader.where);
    }
    return err;
}

/* A record, a list of them, or an object that holds such lists. */
static struct error *read_value(const struct listing_reader *reader, const json_t *value)
{
    static const char *const lists[][2] = {
        {"results", "result"}, {"entities", "entity"}, {"relations", "relation"}};
    struct error *err = NULL;
    bool holds_lists = false;

    if (json_is_array(value))
        return read_list(*reader, value, "item");
    for (size_t i = 0; !err && !json_object_get(value, "text") && i < COUNT_OF(lists); i++) {
        holds_lists |= json_is_array(json_object_get(value, lists[i][0]));
        err = read_list(*reader, json_object_get(value, lists[i][0]), lists[i][1]);
    }
    reader->listing->is_partial |= json_get_text(value, "next") != NULL;
    return holds_lists ? err : error_context(read_record(reader, value), "%s", reader->where);
}

/* The line ends among the first `length` bytes. */
static size_t count_lines(struct span text, size_t length)
{
    size_t count = 0;

    for (size_t at = 0; at < length && at < text.length; at++)
        count += text.data[at] == '\n' ||
                 (text.data[at] == '\r' && (at + 1 == text.length || text.data[at + 1] != '\n'));
    return count;
}

static struct error *not_json(const char *name, size_t line, struct span text,
                              const json_error_t *problem)
{
    return error_new(ERROR_INPUT, "%s:%zu: not valid JSON: %s%s", name,
                     line + count_lines(text, (size_t)problem->position), problem->text,
                     span_starts_with(text, "{'") || span_starts_with(text, "[{'")
                         ? "; in Python, write it with json.dump"
                         : "");
}

/* Values are taken one after another, whatever white space parts them: the memory server has been
 * known to put two on a line. */
struct error *listing_read(struct listing *out, struct arena *arena, const char *name,
                           struct span bytes)
{
    struct span text;
    struct error *err = error_context(encoding_decode(&text, NULL, arena, bytes), "%s", name);

    *out = (struct listing){0};
    for (size_t line = 1, used; !err && text.length; text = span_slice(text, used, text.length)) {
        if (!(used = strspn(text.data, " \t\r\n"))) {
            json_error_t problem;
            json_t *value = json_loadb(text.data, text.length, JSON_DISABLE_EOF_CHECK, &problem);

            if (!value)
                return not_json(name, line, text, &problem);
            err = read_value(
                &(struct listing_reader){out, arena, arena_printf(arena, "%s:%zu", name, line)},
                value);
            json_decref(value);
            used = (size_t)problem.position;
        }
        line += count_lines(text, used);
    }
    return err;
}
