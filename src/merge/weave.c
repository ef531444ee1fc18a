/* The order of the merged blocks. What a side put between two of the base's blocks is a run. */
#include "merge/body.h"

struct weave_run {
    size_t start, end;
};

struct merge_weaver {
    struct body *body;
    struct weave_run *runs[VERSIONS]; /* run i stands before the base's block i */
    bool *done[VERSIONS];
    bool *needed; /* the base's headings and table heads that something new stands under */
};

static const struct block *block_at(const struct body *body, int version, size_t index)
{
    return index == UNMATCHED ? NULL : &body->blocks[version].items[index];
}

static struct weave_run *find_runs(const struct body *body, int side)
{
    const struct descent *descent = &body->descents[side];
    struct weave_run *runs =
        arena_array(body->sides->arena, body->blocks[BASE].count + 1, sizeof *runs);
    struct weave_run *run = runs;

    for (size_t i = 0; i < body->blocks[side].count; i++) {
        size_t origin = descent->origin[i];

        if (origin != UNMATCHED && !descent->moved[origin])
            *(run = &runs[origin + 1]) = (struct weave_run){i + 1, i + 1};
        else
            run->end = i + 1;
    }
    return runs;
}

/* Where one side deleted a whole section and the other added to it, the addition must not come to
 * stand under the heading before. */
static void find_needed(const struct merge_weaver *weaver, int side)
{
    const struct body *body = weaver->body;
    const struct blocks *base = &body->blocks[BASE];
    const struct descent *own = &body->descents[side], *other = &body->descents[other_side(side)];
    bool *lives_on = arena_array(body->sides->arena, base->count, sizeof *lives_on);

    for (size_t i = 0; i < base->count; i++)
        if (other->heir[i] != UNMATCHED && base->items[i].section != UNMATCHED &&
            base->items[i].kind != BLOCK_HEADING)
            lives_on[base->items[i].section] = true;
    for (size_t i = 0; i < body->blocks[side].count; i++) {
        const struct block *block = block_at(body, side, i);
        size_t origin = own->origin[i];

        if (block->kind == BLOCK_HEADING || block->section == UNMATCHED ||
            (origin != UNMATCHED &&
             !block_replaces(body->sides->merge, block, &base->items[origin])))
            continue;

        size_t section = own->origin[block->section];

        if (section != UNMATCHED && other->heir[section] == UNMATCHED && !lives_on[section])
            weaver->needed[section] = true;
    }
}

/* Whether the run that `side` put after a block goes with it to where the other side moved it: it
 * does if the whole section moved. */
static bool run_follows(const struct merge_weaver *weaver, int side, size_t index)
{
    const struct body *body = weaver->body;
    const struct descent *mover = &body->descents[other_side(side)];

    if (!mover->moved[index])
        return false;

    const struct block *was = block_at(body, BASE, index);
    size_t section = block_at(body, other_side(side), mover->heir[index])->section;

    return was->kind == BLOCK_HEADING || was->kind == BLOCK_TABLE_HEAD ||
           (was->section != UNMATCHED && mover->moved[was->section] &&
            mover->heir[was->section] == section);
}

static void add_run(struct merge_weaver *weaver, int side, struct weave_run run);

static void add_inherited(struct merge_weaver *weaver, size_t index)
{
    struct body *body = weaver->body;
    const struct block *from[VERSIONS] = {block_at(body, BASE, index)};

    if (weaver->done[BASE][index])
        return;
    weaver->done[BASE][index] = true;
    for (int side = FIRST; side <= SECOND; side++)
        from[side] = block_at(body, side, body->descents[side].heir[index]);
    if (weaver->needed[index])
        body_take(body, from[FIRST] ? FIRST : SECOND, from[FIRST] ? from[FIRST] : from[SECOND])
            ->from[BASE] = from[BASE];
    else
        body_resolve(body, from);
    for (int side = FIRST; side <= SECOND; side++)
        if (run_follows(weaver, side, index))
            add_run(weaver, side, weaver->runs[side][index + 1]);
}

static void add_run(struct merge_weaver *weaver, int side, struct weave_run run)
{
    struct body *body = weaver->body;

    for (size_t i = run.start; i < run.end; i++) {
        if (weaver->done[side][i])
            continue;
        weaver->done[side][i] = true;
        if (body->descents[side].origin[i] != UNMATCHED)
            add_inherited(weaver, body->descents[side].origin[i]);
        else
            body_take(body, side, block_at(body, side, i))->is_new = true;
    }
}

/* What clings to the block above goes first: a tombstone's banner, a nested item, then whatever
 * has no blank line above it. */
static int looseness(const struct block *block)
{
    if (block->kind == BLOCK_BANNER)
        return 0;
    return is_blank(*block->head.data) ? 1 : !block->lead.length ? 2 : 3;
}

static void add_in_order(struct merge_weaver *weaver, const struct weave_run runs[VERSIONS])
{
    int leader = FIRST;

    if (runs[FIRST].start < runs[FIRST].end && runs[SECOND].start < runs[SECOND].end) {
        const struct block *a = block_at(weaver->body, FIRST, runs[FIRST].start),
                           *b = block_at(weaver->body, SECOND, runs[SECOND].start);

        if (looseness(a) != looseness(b) ? looseness(a) > looseness(b) : strcmp(a->key, b->key) > 0)
            leader = SECOND;
    }
    add_run(weaver, leader, runs[leader]);
    add_run(weaver, other_side(leader), runs[other_side(leader)]);
}

/* Both sides' additions to the section above come before either's new headings. */
static void add_both(struct merge_weaver *weaver, const struct weave_run runs[VERSIONS])
{
    struct weave_run above[VERSIONS] = {0}, below[VERSIONS] = {0};

    for (int side = FIRST; side <= SECOND; side++) {
        size_t at = runs[side].start;

        while (at < runs[side].end && block_at(weaver->body, side, at)->kind != BLOCK_HEADING)
            at++;
        above[side] = (struct weave_run){runs[side].start, at};
        below[side] = (struct weave_run){at, runs[side].end};
    }
    add_in_order(weaver, above);
    add_in_order(weaver, below);
}

/* For each block of the first run, its equal in the second. Runs that have little in common share
 * only how they begin: a line that recurs by chance must not splice two sections together. */
static size_t *find_twins(const struct merge_weaver *weaver, const struct weave_run runs[VERSIONS])
{
    struct arena *arena = weaver->body->sides->arena;
    struct strings keys[VERSIONS] = {0};
    size_t shared = 0;

    for (int side = FIRST; side <= SECOND; side++)
        for (size_t i = runs[side].start; i < runs[side].end; i++)
            ARRAY_PUSH(arena, &keys[side],
                       weaver->body->descents[side].origin[i] == UNMATCHED
                           ? block_at(weaver->body, side, i)->key
                           : arena_printf(arena, "\n%d", side));

    size_t *twins = align_equal(arena, &keys[FIRST], &keys[SECOND]);
    bool is_headed_alike = true;

    for (size_t i = 0; i < keys[FIRST].count; i++) {
        shared += twins[i] != UNMATCHED;
        is_headed_alike &=
            twins[i] != UNMATCHED ||
            block_at(weaver->body, FIRST, runs[FIRST].start + i)->kind != BLOCK_HEADING;
    }
    if (is_headed_alike && 2 * shared > keys[FIRST].count && 2 * shared > keys[SECOND].count)
        return twins;
    for (size_t i = 0, same = 0; i < keys[FIRST].count; i++)
        twins[i] = twins[i] == i && same++ == i ? i : UNMATCHED;
    return twins;
}

static void add_runs(struct merge_weaver *weaver, size_t gap)
{
    struct weave_run runs[VERSIONS] = {0}, before[VERSIONS] = {0};

    for (int side = FIRST; side <= SECOND; side++)
        if (!gap || !run_follows(weaver, side, gap - 1))
            before[side] = runs[side] = weaver->runs[side][gap];

    bool both = runs[FIRST].start < runs[FIRST].end && runs[SECOND].start < runs[SECOND].end;
    const size_t *twins = both ? find_twins(weaver, runs) : NULL;

    for (size_t i = 0; twins && i < runs[FIRST].end - runs[FIRST].start; i++) {
        const struct block *from[VERSIONS] = {0};

        if (twins[i] == UNMATCHED)
            continue;
        before[FIRST].end = runs[FIRST].start + i;
        before[SECOND].end = runs[SECOND].start + twins[i];
        add_both(weaver, before);
        for (int side = FIRST; side <= SECOND; side++) {
            from[side] = block_at(weaver->body, side, before[side].end);
            weaver->done[side][before[side].end] = true;
            before[side] = (struct weave_run){before[side].end + 1, runs[side].end};
        }
        body_resolve(weaver->body, from);
    }
    add_both(weaver, before);
}

void body_weave(struct body *body)
{
    struct arena *arena = body->sides->arena;
    size_t count = body->blocks[BASE].count;
    struct merge_weaver weaver = {body, .needed = arena_array(arena, count, sizeof(bool))};

    for (int version = BASE; version < VERSIONS; version++)
        weaver.done[version] = arena_array(arena, body->blocks[version].count, sizeof(bool));
    for (int side = FIRST; side <= SECOND; side++) {
        weaver.runs[side] = find_runs(body, side);
        find_needed(&weaver, side);
    }
    add_runs(&weaver, 0);
    for (size_t i = 0; i < count; i++) {
        if (!body->descents[FIRST].moved[i] && !body->descents[SECOND].moved[i])
            add_inherited(&weaver, i);
        add_runs(&weaver, i + 1);
    }
    /* Two sections that were each moved into the other have had no turn yet. */
    for (size_t i = 0; i < count; i++)
        add_inherited(&weaver, i);
}
