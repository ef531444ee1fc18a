#include "merge/header.h"

#include "merge/stamps.h"

static struct span header_of(const struct note *note)
{
    return span_slice(note->text, 0, note->body_start);
}

static bool has_claim(const struct note *note, const char *text_hash)
{
    ARRAY_EACH (claim, &note->claims)
        if (text_equal(claim->text_hash, text_hash))
            return true;
    return false;
}

static bool is_replacement(const struct claim *claim)
{
    return json_object_get(claim->stamp.keys, STAMP_SUPERSEDES) &&
           json_object_get(claim->stamp.keys, STAMP_VERIFIED);
}

/* The hash with which a stamp over a note's first claims covers just those in the merged
 * note. As after `supersede`, they reach over replacements, which have stamps of their own. NULL if
 * any other words have come between. */
static const char *words_after_merge(struct arena *arena, const struct note *own, size_t extent,
                                     const struct note *merged)
{
    struct map covered = {0};
    size_t count = 0, original = 0;

    for (size_t i = 0; i < extent; i++)
        map_put(&covered, arena, own->claims.items[i].text_hash, own);
    for (; count < merged->claims.count; count++) {
        bool is_own = map_get(&covered, merged->claims.items[count].text_hash);

        if (!is_own && !is_replacement(&merged->claims.items[count]))
            break;
        original += is_own;
    }
    for (size_t i = count; i < merged->claims.count; i++)
        if (map_get(&covered, merged->claims.items[i].text_hash))
            return NULL;
    return original ? note_hash_of_first(arena, merged, count) : NULL;
}

/* A version's keys, with its hash made to fit the merged note where that can honestly be done. */
static json_t *fitted_keys(bool *misfit, struct arena *arena, const struct note *own,
                           const struct note *merged)
{
    json_t *keys = json_new_object(arena);

    json_object_update(keys, own->stamp.keys);
    *misfit = false;
    if (!json_object_get(keys, STAMP_VERIFIED) && !json_object_get(keys, STAMP_CHECK))
        return keys;

    const char *text_hash =
        text_or(json_get_text(keys, STAMP_TEXT_HASH), note_text_hash(arena, own));
    size_t extent = note_hash_extent(arena, own, text_hash);
    bool is_one_claim = has_claim(own, text_hash);

    if (text_equal(text_hash, note_text_hash(arena, merged)) || (!extent && !is_one_claim))
        return keys;

    const char *fitted = NULL;

    if (!is_one_claim)
        fitted = words_after_merge(arena, own, extent, merged);
    else if (has_claim(merged, text_hash))
        fitted = text_hash;

    json_set_text(keys, STAMP_TEXT_HASH, text_or(fitted, text_hash));
    /* A stamp that was written by hand is in no ledger, so it stays, tied to its own words. */
    *misfit = !fitted && json_object_get(keys, STAMP_ID);
    return keys;
}

static json_t *wanted_keys(const struct body *body, const struct note notes[VERSIONS],
                           const struct note *merged)
{
    struct arena *arena = body->sides->arena;
    bool misfits[VERSIONS];
    json_t *keys[VERSIONS];

    for (int version = BASE; version < VERSIONS; version++)
        keys[version] = fitted_keys(&misfits[version], arena, &notes[version], merged);
    for (int side = FIRST; side <= SECOND; side++) {
        if (same_value(notes[side].stamp.keys, notes[BASE].stamp.keys)) {
            keys[side] = keys[BASE];
        } else if (misfits[side] && body->lost_claims &&
                   has_claim(&notes[side], json_get_text(keys[side], STAMP_TEXT_HASH)) &&
                   !json_object_get(keys[BASE], STAMP_ID)) {
            /* Its first id was for a claim that the other side has taken out. */
            json_object_del(keys[side], STAMP_ID);
        }
    }
    misfits[BASE] = false;
    if (keys[FIRST] == keys[BASE] && keys[SECOND] == keys[BASE])
        return notes[BASE].stamp.keys;
    return merge_stamp_keys(body->sides, keys, misfits);
}

static struct span with_keys(const struct sides *sides, const struct stamp *stamp,
                             const json_t *changes)
{
    struct span yaml;

    if (error_failed(
            stamp_edit(&yaml, sides->arena, stamp, STAMP_FRONTMATTER, changes, sides->newline)))
        return (struct span){0};
    return yaml;
}

struct span header_without_stamp(const struct sides *sides, const struct note *note)
{
    struct span yaml =
        with_keys(sides, &note->stamp, stamp_differences(sides->arena, note->stamp.keys, NULL));

    return yaml.data ? yaml : note->stamp.yaml;
}

/* Between the fences of `like`, or new ones. */
static struct span fenced(const struct sides *sides, struct span yaml, const struct note *like)
{
    struct buffer header = buffer_new(sides->arena);

    if (like && like->stamp.yaml.data) {
        size_t start = (size_t)(like->stamp.yaml.data - like->text.data);

        buffer_add_span(&header, span_slice(like->text, 0, start));
        buffer_add_span(&header, yaml);
        add_lines(&header, sides,
                  span_slice(like->text, start + like->stamp.yaml.length, like->body_start));
    } else if (yaml.length) {
        buffer_printf(&header, "---%s%s---%s", sides->newline, span_copy(sides->arena, yaml),
                      sides->newline);
    }
    return buffer_span(&header);
}

struct span header_for_claims(const struct sides *sides, const struct note *note)
{
    json_t *keys = json_new_object(sides->arena);

    stamp_take_shared(keys, note->stamp.keys);
    return fenced(sides, with_keys(sides, &(struct stamp){0}, keys), NULL);
}

/* The carrier's YAML, with the other side's changes to whatever is not the stamp. */
static struct span merge_other_keys(const struct sides *sides, const struct note notes[VERSIONS],
                                    int *carrier)
{
    struct span texts[VERSIONS];

    for (int version = BASE; version < VERSIONS; version++)
        texts[version] = header_without_stamp(sides, &notes[version]);

    bool needs_merging = both_changed(texts);

    if (!span_equal(texts[FIRST], texts[SECOND]))
        *carrier = changed_side(texts);
    texts[*carrier] = notes[*carrier].stamp.yaml.data ? notes[*carrier].stamp.yaml : span_of("");
    return needs_merging ? merge_yaml(sides, texts) : texts[*carrier];
}

static struct span merge_as_lines(const struct sides *sides, const struct span headers[VERSIONS])
{
    struct span merged;

    if (!merge_lines(&merged, sides, headers, LINES_OF_CODE))
        note_clash(sides, true, "both sides changed its header");
    return merged;
}

struct span merge_headers(const struct body *body, const struct note notes[VERSIONS],
                          const struct note *merged)
{
    const struct sides *sides = body->sides;
    struct span headers[VERSIONS];
    json_t *known = json_new_object(sides->arena), *value;
    const char *key;

    for (int version = BASE; version < VERSIONS; version++)
        headers[version] = header_of(&notes[version]);
    for (int side = FIRST; side <= SECOND; side++)
        if (notes[side].stamp.problem || notes[side].has_other_header)
            return merge_as_lines(sides, headers);

    int carrier = changed_side(headers);
    struct span yaml = merge_other_keys(sides, notes, &carrier);
    struct stamp stamp = stamp_read(NULL, sides->arena, yaml, STAMP_FRONTMATTER, 1);

    /* A key that neither side's stamp had is some other tool's. */
    json_object_foreach (stamp.keys, key, value)
        if (json_object_get(notes[FIRST].stamp.keys, key) ||
            json_object_get(notes[SECOND].stamp.keys, key))
            json_object_set(known, key, value);

    struct span stamped = with_keys(
        sides, &stamp, stamp_differences(sides->arena, known, wanted_keys(body, notes, merged)));

    if (!stamped.data)
        note_clash(sides, false, "its frontmatter cannot hold both sides' changes");
    else if (!stamped.length && (!headers[FIRST].length || !headers[SECOND].length))
        return stamped;
    return fenced(sides, stamped.data ? stamped : yaml, &notes[carrier]);
}
