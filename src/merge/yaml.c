/* The values say what the result must be. The lines are merged, for their comments and layout, and
 * the outcome is read back and compared. */
#include "merge/sides.h"

#include "note/yaml.h"

static bool both_are(json_t *const values[VERSIONS], json_type type)
{
    return values[FIRST] && json_typeof(values[FIRST]) == type && values[SECOND] &&
           json_typeof(values[SECOND]) == type;
}

static json_t *merge_value(const struct sides *sides, json_t *const values[VERSIONS],
                           const char *name);

static json_t *merge_maps(const struct sides *sides, json_t *const maps[VERSIONS],
                          const char *parent)
{
    json_t *merged = json_new_object(sides->arena), *value;
    const char *key;

    for (int side = FIRST; side <= SECOND; side++) {
        json_object_foreach (maps[side], key, value) {
            json_t *values[VERSIONS];

            for (int version = BASE; version < VERSIONS; version++)
                values[version] = json_object_get(maps[version], key);
            if (side == FIRST || !values[FIRST])
                json_object_set(
                    merged, key,
                    merge_value(sides, values,
                                parent ? arena_printf(sides->arena, "%s.%s", parent, key) : key));
        }
    }
    return merged;
}

static json_t *merge_value(const struct sides *sides, json_t *const values[VERSIONS],
                           const char *name)
{
    json_t *merged;

    if (merge_without_choice(&merged, values))
        return merged;
    if (both_are(values, JSON_OBJECT))
        return merge_maps(sides, values, name);
    if (both_are(values, JSON_ARRAY))
        return merge_lists(sides->arena, values);
    note_clash(sides, false, "both sides changed '%s'", name);
    return values[kept_side(sides) ? kept_side(sides) : FIRST];
}

/* NULL unless it is a mapping, or nothing at all. `repeats` is set if a key stands twice. */
static json_t *read_map(bool *repeats, struct arena *arena, struct span text)
{
    struct yaml yaml;

    if (error_failed(yaml_parse(&yaml, arena, text.data ? text : span_of(""))))
        return NULL;
    *repeats = yaml.map && yaml.map->count != json_object_size(yaml.value);
    if (!yaml.value)
        return json_new_object(arena);
    return yaml.map ? yaml.value : NULL;
}

static bool merges_to(struct span *out, const struct sides *sides,
                      const struct span texts[VERSIONS], const json_t *wanted, bool may_repeat)
{
    bool repeats = false;

    return merge_lines(out, sides, texts, LINES_APART) &&
           json_equal(read_map(&repeats, sides->arena, *out), wanted) && (may_repeat || !repeats);
}

static void set_key(struct span *text, const struct sides *sides, const char *key,
                    const json_t *value)
{
    struct span edited;

    if (!error_failed(
            yaml_edit(&edited, sides->arena, text->data ? *text : span_of(""),
                      (struct yaml_change){.key = key, .value = value, .newline = sides->newline})))
        *text = edited;
}

/* Leaves each key that both sides changed in one version only, with its merged value. */
static void settle_keys(struct span texts[VERSIONS], const struct sides *sides,
                        json_t *const maps[VERSIONS], const json_t *wanted)
{
    json_t *keys = json_new_object(sides->arena), *unused;
    const char *key;

    json_object_update(keys, maps[FIRST]);
    json_object_update(keys, maps[SECOND]);
    json_object_foreach (keys, key, unused) {
        const json_t *base = json_object_get(maps[BASE], key),
                     *value = json_object_get(wanted, key);
        int holder = same_value(json_object_get(maps[SECOND], key), value) ? SECOND : FIRST;

        if (same_value(json_object_get(maps[FIRST], key), base) ||
            same_value(json_object_get(maps[SECOND], key), base))
            continue;
        set_key(&texts[BASE], sides, key, NULL);
        set_key(&texts[other_side(holder)], sides, key, NULL);
        if (!same_value(json_object_get(maps[holder], key), value))
            set_key(&texts[holder], sides, key, value);
    }
}

static struct span clash_whole(const struct sides *sides, const struct span texts[VERSIONS])
{
    struct buffer marked = buffer_new(sides->arena);
    struct span lines;

    if (sides->merge->keep == KEEP_MARKED && !merge_lines(&lines, sides, texts, LINES_OF_CODE))
        return lines;
    add_clashing(&marked, sides, texts, false);
    return buffer_span(&marked);
}

struct span merge_yaml(const struct sides *sides, const struct span texts[VERSIONS])
{
    struct span settled[VERSIONS], merged;
    json_t *maps[VERSIONS];
    bool may_repeat = false, repeats = false;

    for (int version = BASE; version < VERSIONS; version++) {
        maps[version] = read_map(&repeats, sides->arena, settled[version] = texts[version]);
        may_repeat |= repeats;
    }
    if (!maps[FIRST] || !maps[SECOND]) {
        if (merge_lines(&merged, sides, texts, LINES_OF_CODE))
            return merged;
    } else {
        const char *earlier_clash = sides->merge->clash;

        sides->merge->clash = NULL;

        const json_t *wanted = merge_maps(sides, maps, NULL);
        bool clashes = sides->merge->clash != NULL;

        sides->merge->clash = text_or(earlier_clash, sides->merge->clash);
        if (!clashes && merges_to(&merged, sides, texts, wanted, may_repeat))
            return merged;
        settle_keys(settled, sides, maps, wanted);
        if (!clashes && merges_to(&merged, sides, settled, wanted, may_repeat))
            return merged;
    }
    note_clash(sides, false, "both sides changed the same lines of its YAML");
    return clash_whole(sides, texts);
}
