#include "merge/sides.h"

#include "merge/align.h"

struct merge_lines {
    struct strings keys; /* without their ends */
    struct {
        ARRAY_OF(const char *);
    } starts; /* and then where the text ends */
    struct {
        ARRAY_OF(struct stretch);
    } changes;   /* from the base */
    size_t next; /* among the changes */
};

static struct merge_lines split(struct arena *arena, struct span text)
{
    struct merge_lines lines = {0};
    struct span line, rest = text.data ? text : span_of("");

    ARRAY_PUSH(arena, &lines.starts, rest.data);
    while (span_next_line(&line, &rest)) {
        ARRAY_PUSH(arena, &lines.keys, span_copy(arena, line));
        ARRAY_PUSH(arena, &lines.starts, rest.data);
    }
    return lines;
}

static struct span text_of(const struct merge_lines *lines, size_t start, size_t end)
{
    return (struct span){lines->starts.items[start],
                         (size_t)(lines->starts.items[end] - lines->starts.items[start])};
}

static void add_change(struct merge_lines *side, struct arena *arena, struct stretch change,
                       enum line_merge how)
{
    while (how == LINES_APART && change.old_end - change.old_start > 1 &&
           change.old_end - change.old_start == change.new_end - change.new_start) {
        ARRAY_PUSH(arena, &side->changes,
                   (struct stretch){change.old_start, change.old_start + 1, change.new_start,
                                    change.new_start + 1});
        change.old_start++;
        change.new_start++;
    }
    if (change.old_start < change.old_end || change.new_start < change.new_end)
        ARRAY_PUSH(arena, &side->changes, change);
}

static void find_changes(struct merge_lines *side, struct arena *arena,
                         const struct merge_lines *base, enum line_merge how)
{
    const size_t *matches = align_equal(arena, &base->keys, &side->keys);
    size_t old = 0, new = 0;

    for (size_t i = 0; i < base->keys.count; i++) {
        if (matches[i] == UNMATCHED)
            continue;
        add_change(side, arena, (struct stretch){old, i, new, matches[i]}, how);
        old = i + 1;
        new = matches[i] + 1;
    }
    add_change(side, arena, (struct stretch){old, base->keys.count, new, side->keys.count}, how);
}

static const struct stretch *next_change(const struct merge_lines *side)
{
    return side->next < side->changes.count ? &side->changes.items[side->next] : NULL;
}

/* The change that starts first, and of two that start together the shorter; NULL at the end. */
static const struct stretch *earliest_change(const struct merge_lines lines[VERSIONS])
{
    const struct stretch *a = next_change(&lines[FIRST]), *b = next_change(&lines[SECOND]);

    if (!a || !b)
        return a ? a : b;
    return (a->old_start != b->old_start ? a->old_start < b->old_start : a->old_end <= b->old_end)
               ? a
               : b;
}

/* Takes the changes that overlap `region`, and widens it over them. `ends` are where each version
 * has got to. */
static void take_overlapping(size_t ends[VERSIONS], struct merge_lines lines[VERSIONS],
                             struct stretch region, enum line_merge how)
{
    size_t old_ends[VERSIONS] = {region.old_start, region.old_start, region.old_start};

    for (const struct stretch *change; (change = earliest_change(lines));) {
        int side = change == next_change(&lines[FIRST]) ? FIRST : SECOND;

        if (change->old_start >= region.old_end + (how == LINES_OF_CODE) &&
            change->old_end != region.old_start)
            break;
        region.old_end = change->old_end > region.old_end ? change->old_end : region.old_end;
        old_ends[side] = change->old_end;
        ends[side] = change->new_end;
        lines[side].next++;
    }
    for (int version = BASE; version < VERSIONS; version++)
        ends[version] += region.old_end - old_ends[version];
}

static bool add_merged(struct buffer *out, const struct sides *sides,
                       const struct span texts[VERSIONS], enum line_merge how)
{
    if (!both_changed(texts)) {
        add_lines(out, sides, texts[changed_side(texts)]);
    } else if (how == LINES_APART && !texts[BASE].length) {
        add_lines(out, sides, texts[FIRST]);
        add_lines(out, sides, texts[SECOND]);
    } else {
        add_clashing(out, sides, texts, true);
        return false;
    }
    return true;
}

bool merge_lines(struct span *out, const struct sides *sides, const struct span texts[VERSIONS],
                 enum line_merge how)
{
    struct buffer merged = buffer_new(sides->arena);
    struct merge_lines lines[VERSIONS];
    size_t at[VERSIONS] = {0};
    bool clean = true;

    for (int version = BASE; version < VERSIONS; version++)
        lines[version] = split(sides->arena, texts[version]);
    for (int side = FIRST; side <= SECOND; side++)
        find_changes(&lines[side], sides->arena, &lines[BASE], how);
    while (at[BASE] < lines[BASE].keys.count || earliest_change(lines)) {
        const struct stretch *change = earliest_change(lines);
        bool is_changed = change && change->old_start == at[BASE];
        size_t ends[VERSIONS];
        struct span parts[VERSIONS];

        for (int version = BASE; version < VERSIONS; version++)
            ends[version] = at[version] + !is_changed;
        if (is_changed)
            take_overlapping(ends, lines, *change, how);
        for (int version = BASE; version < VERSIONS; version++) {
            parts[version] = text_of(&lines[version], at[version], ends[version]);
            at[version] = ends[version];
        }
        if (is_changed)
            clean &= add_merged(&merged, sides, parts, how);
        else
            add_lines(&merged, sides, parts[changed_side(parts)]);
    }
    *out = buffer_span(&merged);
    return clean;
}
