#include "belief/vocabulary.h"

#include <string.h>

enum { LONGEST_NAME_IN_WORDS = 4 };

static const char *const PARTS[] = {"subject", "predicate", "object"};

static void read_concept(struct vocabulary *vocabulary, struct arena *arena,
                         const struct entry *entry)
{
    const json_t *json = entry->json;
    struct concept concept = {.key = json_get_text(json, "key"),
                              .name = json_get_text(json, "name"),
                              .definition = json_get_text(json, "definition"),
                              .merged_into = json_get_text(json, "merged_into"),
                              .entry = entry,
                              .is_predicate = json_get_flag(json, "predicate", false),
                              .single_valued = json_get_flag(json, "single_valued", false),
                              .aliases = json_strings(arena, json_object_get(json, "aliases")),
                              .excludes = json_strings(arena, json_object_get(json, "excludes"))};

    if (concept.key && concept.name)
        ARRAY_PUSH(arena, vocabulary, concept);
}

json_t *concept_fields(struct arena *arena, const struct concept *concept)
{
    json_t *fields = json_new_object(arena);

    json_set_text(fields, "key", concept->key);
    json_set_text(fields, "name", concept->name);
    json_set_flag(fields, "predicate", concept->is_predicate);
    json_set_flag(fields, "single_valued", concept->single_valued);
    json_object_set(fields, "aliases", strings_json(arena, &concept->aliases));
    json_object_set(fields, "excludes", strings_json(arena, &concept->excludes));
    json_set_present(fields, "definition", concept->definition);
    json_set_present(fields, "merged_into", concept->merged_into);
    return fields;
}

static void read_correction(struct vocabulary *vocabulary, struct arena *arena,
                            const struct entry *entry)
{
    struct correction correction = {entry, json_get_text(entry->json, "action"),
                                    json_get_text(entry->json, "a"),
                                    json_get_text(entry->json, "b")};

    if (text_equal(correction.action, CORRECTION_FORBID))
        correction.a = json_get_text(entry->json, "text");
    if (correction.action && correction.a &&
        (correction.b || text_equal(correction.action, CORRECTION_FORBID)))
        ARRAY_PUSH(arena, &vocabulary->corrections, correction);
}

static const char *representative(const struct vocabulary *vocabulary, const char *key)
{
    for (const char *next; (next = map_get(&vocabulary->same, key));)
        key = next;
    return key;
}

const struct concept *vocabulary_find(struct arena *arena, const struct vocabulary *vocabulary,
                                      const char *name)
{
    return name && vocabulary->count ? map_get(&vocabulary->names, text_plain_name(arena, name))
                                     : NULL;
}

const char *vocabulary_identity(struct arena *arena, const struct vocabulary *vocabulary,
                                const char *name)
{
    const struct concept *concept = vocabulary_find(arena, vocabulary, name);

    return representative(vocabulary, concept ? concept->key : text_plain_name(arena, name));
}

static bool kept_apart(struct arena *arena, const struct vocabulary *vocabulary, const char *a,
                       const char *b)
{
    ARRAY_EACH (correction, &vocabulary->corrections) {
        if (!text_equal(correction->action, CORRECTION_DIFFERENT))
            continue;

        const char *x = vocabulary_identity(arena, vocabulary, correction->a);
        const char *y = vocabulary_identity(arena, vocabulary, correction->b);

        if ((text_equal(x, a) && text_equal(y, b)) || (text_equal(x, b) && text_equal(y, a)))
            return true;
    }
    return false;
}

static void unite(struct vocabulary *vocabulary, struct arena *arena, const char *a, const char *b)
{
    a = representative(vocabulary, a);
    b = representative(vocabulary, b);
    if (!text_equal(a, b) && !kept_apart(arena, vocabulary, a, b))
        map_put(&vocabulary->same, arena, a, b);
}

/* A name wins over an alias, and `different` over an alias too. */
static void index_names(struct vocabulary *vocabulary, struct arena *arena)
{
    ARRAY_EACH (concept, vocabulary)
        if (map_get(&vocabulary->latest, concept->key) == concept)
            map_put(&vocabulary->names, arena, text_plain_name(arena, concept->name), concept);
    ARRAY_EACH (concept, vocabulary)
        ARRAY_EACH (alias, &concept->aliases)
            if (map_get(&vocabulary->latest, concept->key) == concept &&
                !vocabulary_find(arena, vocabulary, *alias) &&
                !kept_apart(arena, vocabulary, text_plain_name(arena, *alias), concept->key))
                map_put(&vocabulary->names, arena, text_plain_name(arena, *alias), concept);
}

void vocabulary_read(struct vocabulary *out, struct arena *arena, const struct ledger *ledger)
{
    *out = (struct vocabulary){0};
    ARRAY_EACH (entry, ledger) {
        if (!entry->withdrawn && text_equal(entry->type, ENTRY_TERM))
            read_concept(out, arena, entry);
        else if (!entry->withdrawn && text_equal(entry->type, ENTRY_CORRECTION))
            read_correction(out, arena, entry);
    }
    ARRAY_EACH (concept, out) {
        const struct concept *before = map_get(&out->latest, concept->key);

        concept->version = before ? before->version + 1 : 1;
        map_put(&out->latest, arena, concept->key, concept);
    }
    index_names(out, arena);
    ARRAY_EACH (concept, out)
        if (concept->merged_into && map_get(&out->latest, concept->key) == concept)
            unite(out, arena, concept->key, concept->merged_into);
    ARRAY_EACH (correction, &out->corrections)
        if (text_equal(correction->action, CORRECTION_SAME))
            unite(out, arena, vocabulary_identity(arena, out, correction->b),
                  vocabulary_identity(arena, out, correction->a));
}

const struct concept *vocabulary_version(const struct vocabulary *vocabulary, const char *id)
{
    ARRAY_EACH (concept, vocabulary)
        if (text_equal(concept->entry->id, id))
    return concept;
    return NULL;
}

json_t *vocabulary_pin(struct arena *arena, const struct vocabulary *vocabulary, const json_t *keys)
{
    json_t *pins = json_new_object(arena);

    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        const struct concept *concept =
            vocabulary_find(arena, vocabulary, json_get_text(keys, PARTS[i]));

        if (concept)
            json_set_text(pins, PARTS[i], concept->entry->id);
    }
    return json_object_size(pins) ? pins : NULL;
}

/* A stamp that was edited since may name something else. */
static bool goes_by(struct arena *arena, const struct concept *concept, const char *name)
{
    ARRAY_EACH (alias, &concept->aliases)
        if (text_equal(text_plain_name(arena, *alias), text_plain_name(arena, name)))
            return true;
    return text_equal(text_plain_name(arena, concept->name), text_plain_name(arena, name));
}

struct triple vocabulary_triple(struct arena *arena, const struct vocabulary *vocabulary,
                                const json_t *keys, const json_t *pins)
{
    const char *parts[COUNT_OF(PARTS)];
    struct triple triple = {0};

    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        const char *name = json_get_text(keys, PARTS[i]);
        const struct concept *pinned =
            vocabulary_version(vocabulary, json_get_text(pins, PARTS[i]));

        if (!name)
            return (struct triple){0};
        parts[i] = pinned && goes_by(arena, pinned, name)
                       ? representative(vocabulary, pinned->key)
                       : vocabulary_identity(arena, vocabulary, name);

        const struct concept *current = map_get(&vocabulary->latest, parts[i]);

        for (size_t k = 0; current && i > 0 && k < current->excludes.count; k++)
            ARRAY_PUSH(arena, &triple.excludes,
                       representative(vocabulary, current->excludes.items[k]));
        if (current && i == 1) {
            triple.registered = true;
            triple.single_valued = current->single_valued;
        }
    }
    triple.subject = parts[0];
    triple.predicate = parts[1];
    triple.object = parts[2];
    return triple;
}

static bool is_in_name(char c)
{
    return is_alphanumeric(c) || c == '_' || c == '-' || (unsigned char)c >= 0x80;
}

/* The name that stands for `words`, if that is another. */
static const char *other_name(struct arena *arena, const struct vocabulary *vocabulary,
                              const char *words)
{
    const struct concept *found = vocabulary_find(arena, vocabulary, words);
    const char *identity = vocabulary_identity(arena, vocabulary, words);

    if ((found && found->is_predicate) || text_equal(identity, text_plain_name(arena, words)))
        return NULL;
    return identity;
}

/* Adds the longest name at `text` in its other form, and returns its length: 0 for none. */
static size_t replace_name(struct buffer *out, const struct vocabulary *vocabulary,
                           const char *text)
{
    const char *best = NULL;
    size_t best_length = 0, length = 0;

    for (size_t words = 0; words < LONGEST_NAME_IN_WORDS && is_in_name(text[length]); words++) {
        while (is_in_name(text[length]))
            length++;

        const char *candidate = arena_strndup(out->arena, text, length);
        const char *name = other_name(out->arena, vocabulary, candidate);

        if (name || vocabulary_find(out->arena, vocabulary, candidate)) {
            best = text_or(name, candidate);
            best_length = length;
        }
        length += text[length] == ' ' || text[length] == '.';
    }
    if (best && *best >= 'a' && *best <= 'z' && *text >= 'A' && *text <= 'Z')
        buffer_add_char(out, (char)(*best++ - 'a' + 'A'));
    buffer_add_text(out, text_or(best, ""));
    return best_length;
}

const char *vocabulary_reword(struct arena *arena, const struct vocabulary *vocabulary,
                              const char *text)
{
    if (!vocabulary->count && !vocabulary->same.count)
        return text;

    struct buffer out = buffer_new(arena);

    for (const char *at = text; *at;) {
        size_t length = at == text || !is_in_name(at[-1]) ? replace_name(&out, vocabulary, at) : 0;

        if (!length)
            buffer_add_char(&out, *at);
        at += length ? length : 1;
    }
    return out.data;
}

/* Whether `said` has every term of `forbidden`, in the same sense. */
static bool covers(const struct statement *said, const struct statement *forbidden)
{
    struct difference difference;

    if (said->count > MOST_TERMS || forbidden->count > MOST_TERMS)
        return false;
    difference_find(&difference, forbidden, said);
    difference_drop_akin(&difference);
    difference_drop_light_verbs(&difference);
    return !difference.sides[0].count && !difference.reversed &&
           (forbidden->form == CLAUSE_FRAGMENT || said->negations % 2 == forbidden->negations % 2);
}

static bool covers_all(const struct statements *said, const struct statements *forbidden)
{
    ARRAY_EACH (part, forbidden) {
        bool covered = false;

        ARRAY_EACH (statement, said)
            covered |= covers(statement, part);
        if (!covered)
            return false;
    }
    return forbidden->count > 0;
}

const struct correction *vocabulary_forbids(struct arena *arena,
                                            const struct vocabulary *vocabulary, const char *text)
{
    ARRAY_EACH (correction, &vocabulary->corrections) {
        if (!text_equal(correction->action, CORRECTION_FORBID))
            continue;

        struct statements said =
            statements_read(arena, vocabulary_reword(arena, vocabulary, text), false);
        struct statements forbidden =
            statements_read(arena, vocabulary_reword(arena, vocabulary, correction->a), false);

        if (covers_all(&said, &forbidden) || text_equal_nocase(text, correction->a))
            return correction;
    }
    return NULL;
}

static const char *name_of(const struct vocabulary *vocabulary, const char *key)
{
    const struct concept *concept = map_get(&vocabulary->latest, key);

    return concept ? concept->name : key;
}

json_t *concept_json(struct arena *arena, const struct vocabulary *vocabulary,
                     const struct concept *concept)
{
    json_t *json = concept_fields(arena, concept);
    struct strings excludes = {0};

    ARRAY_EACH (key, &concept->excludes)
        ARRAY_PUSH(arena, &excludes, name_of(vocabulary, *key));
    json_object_set(json, "excludes", strings_json(arena, &excludes));
    json_set_text(json, "definition", concept->definition);
    json_set_text(json, "merged_into", name_of(vocabulary, concept->merged_into));
    json_set_count(json, "version", concept->version);
    json_set_text(json, "entry", concept->entry->id);
    json_set_text(json, "at", json_get_text(concept->entry->json, "at"));
    return json;
}
