#include "note/stamp.h"

#include "base/clock.h"
#include "base/hash.h"
#include "note/note.h"
#include "note/typed_values.h"

#include <string.h>

enum shape {
    SHAPE_TEXT,
    SHAPE_NAME, /* text, in any case */
    SHAPE_ID,
    SHAPE_WORDS,
    SHAPE_VERIFIED,
    SHAPE_ROLE,
    SHAPE_EVIDENCE,  /* text, a list or a mapping */
    SHAPE_DATE,      /* a month stands for its first day */
    SHAPE_LAST_DATE, /* a month stands for its last day */
    SHAPE_FLAG,
    SHAPE_DATE_OR_FLAG,
    SHAPE_MAP,
    SHAPE_LIST,
};

/* In the order in which they are written. */
static const struct key {
    const char *name;
    enum shape shape;
    bool stands_alone; /* means the same even in frontmatter that is not a stamp */
} keys[] = {
    {STAMP_ID, SHAPE_ID, true},
    {STAMP_VERIFIED, SHAPE_VERIFIED, true},
    {STAMP_VERIFIED_DATE, SHAPE_DATE, false},
    {STAMP_EVIDENCE, SHAPE_EVIDENCE, false},
    {STAMP_TEXT_HASH, SHAPE_WORDS, false},
    {STAMP_CLASS, SHAPE_NAME, true},
    {STAMP_KIND, SHAPE_NAME, true},
    {STAMP_ROLE, SHAPE_ROLE, true},
    {STAMP_LOAD_BEARING, SHAPE_FLAG, true},
    {STAMP_CHECK, SHAPE_MAP, true},
    {STAMP_CATEGORY, SHAPE_TEXT, false},
    {STAMP_SOURCE, SHAPE_TEXT, false},
    {STAMP_ENTITIES, SHAPE_LIST, false},
    {STAMP_SCOPE, SHAPE_MAP, true},
    {STAMP_VALID_FROM, SHAPE_DATE, true},
    {STAMP_VALID_UNTIL, SHAPE_LAST_DATE, true},
    {STAMP_SUBJECT, SHAPE_TEXT, false},
    {STAMP_PREDICATE, SHAPE_TEXT, false},
    {STAMP_OBJECT, SHAPE_TEXT, false},
    {STAMP_HOLDER, SHAPE_TEXT, false},
    {STAMP_CHAIN, SHAPE_LIST, false},
    {STAMP_ENTRENCHMENT, SHAPE_TEXT, false},
    {STAMP_GROUND, SHAPE_NAME, false},
    {STAMP_STALE_SINCE, SHAPE_TEXT, false},
    {STAMP_DISPUTED_SINCE, SHAPE_TEXT, false},
    {STAMP_SUPERSEDES, SHAPE_TEXT, false},
    {STAMP_SUPERSEDED_BY, SHAPE_TEXT, true},
    {STAMP_RETRACTED, SHAPE_DATE_OR_FLAG, false},
    {STAMP_REASON, SHAPE_TEXT, false},
    {STAMP_ORIGIN, SHAPE_TEXT, false},
    {STAMP_CONTEXT, SHAPE_TEXT, false},
};

static const struct key *find_key(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(keys[i].name, name))
            return &keys[i];
    return NULL;
}

bool stamp_is_key(const char *name)
{
    return find_key(name) != NULL;
}

void stamp_take_shared(json_t *claim_keys, const json_t *note_keys)
{
    static const char *const shared[] = {
        STAMP_CLASS, STAMP_KIND,       STAMP_LOAD_BEARING, STAMP_CATEGORY, STAMP_ROLE,
        STAMP_SCOPE, STAMP_VALID_FROM, STAMP_VALID_UNTIL,  STAMP_HOLDER,   STAMP_CHAIN};

    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (json_object_get(note_keys, shared[i]))
            json_object_set(claim_keys, shared[i], json_object_get(note_keys, shared[i]));
}

json_t *stamp_identity_removal(struct arena *arena)
{
    return json_own(arena,
                    json_pack("{snsnsnsnsnsnsnsnsn}", STAMP_ID, STAMP_VERIFIED, STAMP_VERIFIED_DATE,
                              STAMP_EVIDENCE, STAMP_TEXT_HASH, STAMP_CHECK, STAMP_STALE_SINCE,
                              STAMP_DISPUTED_SINCE, STAMP_SUPERSEDES));
}

bool stamp_is_crowded(const struct stamp *stamp)
{
    static const char *const vital[] = {
        STAMP_ID,     STAMP_VERIFIED, STAMP_VERIFIED_DATE, STAMP_EVIDENCE,       STAMP_TEXT_HASH,
        STAMP_HOLDER, STAMP_CHAIN,    STAMP_STALE_SINCE,   STAMP_DISPUTED_SINCE, STAMP_RETRACTED};

    for (size_t i = 0; i < COUNT_OF(vital); i++)
        if (strings_contain(&stamp->foreign, vital[i]))
            return true;
    return false;
}

bool stamp_is_tombstone(const json_t *stamp_keys)
{
    return json_object_get(stamp_keys, STAMP_SUPERSEDED_BY) ||
           json_object_get(stamp_keys, STAMP_RETRACTED);
}

bool stamp_is_id(const char *text)
{
    size_t length = 0;

    while (text && (is_alphanumeric(text[length]) || text[length] == '-' || text[length] == '_'))
        length++;
    return length >= 2 && length <= 64 && !text[length] && is_alphanumeric(*text);
}

/* People write `Verified-Date` too. */
static const struct key *key_written_as(const char *written, enum stamp_form form)
{
    char name[32] = {0};

    for (size_t i = 0; written[i] && i + 1 < sizeof name; i++)
        name[i] = (char)(is_letter(written[i])      ? written[i] | 0x20
                         : strchr("- ", written[i]) ? '_'
                                                    : written[i]);
    if (text_equal(name, "doxa_id"))
        return find_key(STAMP_ID);
    return form == STAMP_FRONTMATTER && text_equal(name, STAMP_ID) ? NULL : find_key(name);
}

static bool is_verified_word(const char *name)
{
    return text_equal(name, "measured") || text_equal(name, "claimed") ||
           text_equal(name, "inferred");
}

/* A new reference, or NULL if the text has another shape. */
static json_t *read_text(struct arena *arena, enum shape shape, const char *text)
{
    const char *name = text_plain_name(arena, text);
    bool flag = false, is_flag = text_to_boolean(&flag, name);

    switch (shape) {
    case SHAPE_TEXT:
    case SHAPE_EVIDENCE:
        return json_text(text);
    case SHAPE_DATE:
    case SHAPE_LAST_DATE:
        return json_text(typed_date(arena, text, shape == SHAPE_LAST_DATE));
    case SHAPE_ROLE:
        return role_parse(&(enum claim_role){ROLE_FACT}, name) ? json_text(name) : NULL;
    case SHAPE_NAME:
        return json_text(name);
    case SHAPE_ID:
        return stamp_is_id(text) ? json_text(text) : NULL;
    case SHAPE_WORDS:
        return strlen(name) == TEXT_HASH_DIGITS &&
                       strspn(name, "0123456789abcdef") == TEXT_HASH_DIGITS
                   ? json_text(name)
                   : NULL;
    case SHAPE_VERIFIED:
        return is_verified_word(name) ? json_text(name) : NULL;
    case SHAPE_FLAG:
        return is_flag ? json_boolean(flag) : NULL;
    case SHAPE_DATE_OR_FLAG:
        return is_flag && !flag ? json_null() : json_text(text);
    case SHAPE_LIST:
        return json_pack("[s]", text);
    default:
        return NULL;
    }
}

static json_t *read_value(struct arena *arena, const struct key *key, json_t *value)
{
    const char *link = typed_wikilink(arena, value);
    bool is_date = key->shape == SHAPE_DATE || key->shape == SHAPE_LAST_DATE;

    if (json_is_string(value))
        return read_text(arena, key->shape, json_string_value(value));
    if (link && (is_date || key->shape == SHAPE_TEXT))
        return read_text(arena, key->shape, link);
    if (key->shape == SHAPE_EVIDENCE && !json_is_null(value))
        return json_text(typed_evidence(arena, value));
    if (key->shape == SHAPE_DATE && json_array_size(value))
        return json_text(typed_dates(arena, value));
    if (json_is_object(value) && text_equal(key->name, STAMP_CHECK))
        return json_incref(yaml_with_proper_keys(arena, value));
    if (json_is_null(value) || (key->shape == SHAPE_MAP && json_is_object(value)) ||
        (key->shape == SHAPE_LIST && json_is_array(value)))
        return json_incref(value);
    return NULL;
}

/* The Open Knowledge Format lists `{by, at}` under `verified`: the newest counts as a claim. */
static void read_verification_events(json_t *out, struct arena *arena, const json_t *events)
{
    int64_t newest = NO_DAY;
    const char *ambiguous = NULL;

    for (size_t i = 0; i <= json_array_size(events); i++) {
        const char *date = json_get_text(i ? json_array_get(events, i - 1) : events, "at");
        int64_t day = clock_parse_day(date);

        newest = day > newest ? day : newest;
        ambiguous = date && clock_is_ambiguous(date) ? date : ambiguous;
    }
    if (newest != NO_DAY || ambiguous) {
        json_set_text(out, STAMP_VERIFIED, "claimed");
        json_set_text(out, STAMP_VERIFIED_DATE,
                      text_or(ambiguous, clock_format_day(arena, newest)));
    }
}

static void read_map(struct stamp *stamp, struct arena *arena, const struct yaml_map *map,
                     enum stamp_form form)
{
    for (size_t i = 0; map && i < map->count; i++) {
        const struct key *key = key_written_as(map->items[i].key, form);
        json_t *value = key ? read_value(arena, key, map->items[i].value) : NULL;

        if (key && !value)
            ARRAY_PUSH(arena, &stamp->foreign, key->name);
        else if (key && !json_is_null(value))
            json_object_set_new(stamp->keys, key->name, value);
    }
}

/* `source`, `words` or `reason` in frontmatter that is no stamp belong to some other tool. */
static void set_aside_strangers(struct stamp *stamp, struct arena *arena)
{
    bool is_tombstone = stamp_is_tombstone(stamp->keys);
    bool is_stamp = json_object_get(stamp->keys, STAMP_ID) ||
                    json_object_get(stamp->keys, STAMP_VERIFIED) ||
                    json_object_get(stamp->keys, STAMP_SUPERSEDED_BY);

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        bool is_for_tombstones = text_listed("reason\ncontext\n", keys[i].name);
        bool belongs =
            is_for_tombstones ? is_stamp && is_tombstone : is_stamp || keys[i].stands_alone;

        if (!belongs && json_object_del(stamp->keys, keys[i].name) == 0)
            ARRAY_PUSH(arena, &stamp->foreign, keys[i].name);
    }
}

static const struct yaml_map *metadata_of(const struct yaml *yaml, enum stamp_form form)
{
    const struct yaml_entry *entry = yaml_find(yaml->map, "metadata");

    return entry && form == STAMP_FRONTMATTER ? entry->map : NULL;
}

struct stamp stamp_read(struct yaml *parsed, struct arena *arena, struct span yaml,
                        enum stamp_form form, size_t line)
{
    struct stamp stamp = {.yaml = yaml};
    struct yaml own;

    parsed = parsed ? parsed : &own;
    stamp.problem = error_take(arena, yaml_parse(parsed, arena, yaml));
    stamp.problem_line = line + parsed->error_line - 1;
    if (!stamp.problem && parsed->value && !parsed->map)
        stamp.problem = "expected keys and values";
    if (!parsed->map)
        return stamp;
    stamp.keys = json_new_object(arena);
    read_map(&stamp, arena, metadata_of(parsed, form), form);
    read_map(&stamp, arena, parsed->map, form);
    if (form == STAMP_FRONTMATTER) {
        set_aside_strangers(&stamp, arena);
        read_verification_events(stamp.keys, arena, json_object_get(parsed->value, STAMP_VERIFIED));
    }
    return stamp;
}

static const char *spelling_in(const struct yaml_map *map, const struct key *key,
                               enum stamp_form form)
{
    for (size_t i = map ? map->count : 0; i > 0; i--)
        if (key_written_as(map->items[i - 1].key, form) == key)
            return map->items[i - 1].key;
    return NULL;
}

/* A key stays where it stands and as it is spelled; a new one joins the rest of the stamp. */
static struct yaml_change place_key(const struct yaml *yaml, const struct key *key,
                                    enum stamp_form form)
{
    const struct yaml_map *metadata = metadata_of(yaml, form);
    const char *at_top = spelling_in(yaml->map, key, form),
               *below = spelling_in(metadata, key, form);
    bool stamp_is_below = spelling_in(metadata, find_key(STAMP_ID), form) ||
                          spelling_in(metadata, find_key(STAMP_VERIFIED), form);
    const char *proper =
        form == STAMP_FRONTMATTER && key->shape == SHAPE_ID ? "doxa_id" : key->name;

    return (struct yaml_change){.parent = !at_top && (below || stamp_is_below) ? "metadata" : NULL,
                                .key = text_or(at_top, text_or(below, proper)),
                                .place = form == STAMP_COMMENT ? YAML_IN_COMMENT : YAML_IN_FILE};
}

struct error *stamp_edit(struct span *out, struct arena *arena, const struct stamp *stamp,
                         enum stamp_form form, const json_t *changes, const char *newline)
{
    struct yaml yaml;
    struct error *err;

    *out = stamp->yaml.data ? stamp->yaml : span_of(form == STAMP_COMMENT ? "{}" : "");
    if (stamp->problem)
        return error_new(ERROR_INPUT, "line %zu does not parse: %s", stamp->problem_line,
                         stamp->problem);
    err = yaml_parse(&yaml, arena, *out);
    for (size_t i = 0; !err && i < COUNT_OF(keys); i++) {
        struct yaml_change change = place_key(&yaml, &keys[i], form);
        bool foreign = form == STAMP_FRONTMATTER && strings_contain(&stamp->foreign, keys[i].name);

        change.value = json_object_get(changes, keys[i].name);
        change.newline = newline;
        if (!change.value || (foreign && json_is_null(change.value)))
            continue;
        err = foreign ? error_new(ERROR_INPUT, "another tool uses the key '%s' there", change.key)
                      : yaml_edit(out, arena, *out, change);
    }
    return err;
}

void stamp_merge(json_t *stamp_keys, const json_t *changes)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)changes, key, value) {
        if (json_is_null(value))
            json_object_del(stamp_keys, key);
        else
            json_object_set(stamp_keys, key, value);
    }
}

json_t *stamp_differences(struct arena *arena, const json_t *written, const json_t *wanted)
{
    json_t *changes = json_new_object(arena), *value;
    const char *key;

    json_object_foreach ((json_t *)written, key, value)
        if (!json_object_get(wanted, key))
            json_object_set_new(changes, key, json_null());
    json_object_foreach ((json_t *)wanted, key, value)
        if (!json_equal(value, json_object_get(written, key)))
            json_object_set(changes, key, value);
    return changes;
}

char *stamp_mint_id(struct arena *arena, const char *path, const char *text_hash, unsigned attempt)
{
    /* No e, i, l, o or u: an id is never a YAML keyword or exponent, and is hard to misread. */
    static const char letters[] = "abcdfghjkmnpqrstvwxyz", all[] = "abcdfghjkmnpqrstvwxyz23456789";
    uint8_t digest[HASH_BYTES];
    char *id = arena_alloc(arena, ID_LENGTH + 1);

    hash_sha256(digest, span_of(arena_printf(arena, "%s\n%s\n%u", path, text_hash, attempt)));
    id[0] = letters[digest[0] % (sizeof letters - 1)];
    /* A digit in second place keeps the ledger to 168 folders. */
    id[1] = (char)('2' + digest[1] % 8);
    for (size_t i = 2; i < ID_LENGTH; i++)
        id[i] = all[digest[i] % (sizeof all - 1)];
    return id;
}
