/* Judges each mention in the present, and those that do not hold at the commits that wrote them. */
#include "anchor/binding.h"
#include "world/symbols.h"

#include <string.h>

enum { MOST_PAST_MOMENTS = 2 };

/* A mention that does not plainly hold, while its past is looked into. */
struct open_case {
    struct case_file found;
    struct written_at written;
    moment tries[MOST_PAST_MOMENTS]; /* NO_MOMENT where there is none */
};

struct open_cases {
    ARRAY_OF(struct open_case);
};

static const struct mention_rules *rules_of(const struct mention *mention)
{
    static const struct mention_rules *const rules[MENTION_FORMS] = {
        [MENTION_PATH] = &rules_for_paths,          [MENTION_LINK] = &rules_for_paths,
        [MENTION_TREE_ENTRY] = &rules_for_paths,    [MENTION_MODULE] = &rules_for_paths,
        [MENTION_NAME] = &rules_for_names,          [MENTION_LITERAL] = &rules_for_literals,
        [MENTION_TASK] = &rules_for_tasks,          [MENTION_SUBCOMMAND] = &rules_for_subcommands,
        [MENTION_FLAG] = &rules_for_flags,          [MENTION_DEPENDENCY] = &rules_for_dependencies,
        [MENTION_VERSION] = &rules_for_versions,    [MENTION_SETTING] = &rules_for_settings,
        [MENTION_QUANTITY] = &rules_for_quantities, [MENTION_PORT] = &rules_for_ports,
        [MENTION_LENGTH] = &rules_for_lengths,      [MENTION_COUNT] = &rules_for_counts,
        [MENTION_MEMBER] = &rules_for_members,      [MENTION_FIGURE] = &rules_for_figures,
        [MENTION_MANAGER] = &rules_for_managers,    [MENTION_PART] = &rules_for_parts,
    };

    return rules[mention->form];
}

/* Returns what tells this binding from any other, or NULL if it depends on the whole passage. */
static const char *binding_key(struct arena *arena, const struct mention *mention, moment when)
{
    if (mention->form == MENTION_SUBCOMMAND || mention->form == MENTION_FLAG)
        return arena_printf(arena, "%zu %s %s", when, mention->name, text_or(mention->holder, ""));
    if (mention->form != MENTION_NAME)
        return NULL;
    ARRAY_EACH (other, &mention->passage->mentions)
        if ((*other)->form <= MENTION_MODULE)
            return NULL;
    return arena_printf(arena, "%zu:%d%d%s", when, mention->is_marked, mention->passage->is_code,
                        mention->name);
}

/* A long note gives the same name or command many times, and finding one reads many files. */
static struct binding bind_at(struct binder *binder, const struct mention *mention, moment when)
{
    const char *key = binding_key(binder->arena, mention, when);

    if (!key)
        return rules_of(mention)->bind(binder, mention, when);

    struct binding *known = map_get(&binder->bindings, key);

    if (!known) {
        known = map_ensure(&binder->bindings, binder->arena, key, sizeof *known);
        *known = rules_of(mention)->bind(binder, mention, when);
    }
    return *known;
}

static struct anchor anchor_of(struct binder *binder, const struct mention *mention)
{
    const struct note_passage *passage = mention->passage;
    struct anchor anchor = {.text = span_copy(binder->arena, mention_text(mention)),
                            .phrase = mention->phrase,
                            .start = passage->offset + mention->start,
                            .end = passage->offset + mention->end,
                            .line = passage->line + text_line_at(passage->text, mention->start) - 1,
                            .kind = rules_of(mention)->kind};

    if (mention->form == MENTION_NAME && binder_matches(binder, "variable", mention_text(mention)))
        anchor.kind = ANCHOR_VARIABLE;
    return anchor;
}

static void rest_on(struct anchor *anchor, struct binder *binder, const struct binding *binding)
{
    if (!binding->file)
        return;
    anchor->file = anchor->evidence = binding->file->path;
    if (binding->line)
        anchor->evidence = arena_printf(binder->arena, "%s:%zu", anchor->file, binding->line);
    anchor->name = binding->name;
    anchor->value = binding->value;
}

static void let_hold(struct binder *binder, struct mention *mention, const struct binding *binding)
{
    mention->anchor = anchor_of(binder, mention);
    mention->anchor.state = ANCHOR_HOLDS;
    mention->anchor.is_excused = mention_is_excused(binder, mention, BOUND_AS_WRITTEN);
    mention->is_exact = binding->is_exact;
    /* A bare name needs no folder to be the project's own. */
    mention->is_own =
        binding->is_firm || (mention->form == MENTION_PATH && !strchr(mention->name, '/'));
    rest_on(&mention->anchor, binder, binding);
    /* A name in capitals that the source declares is a constant, not a variable that it reads. */
    if (mention->form == MENTION_NAME && binding->is_exact &&
        !binder_matches(binder, "reads-variable",
                        text_line_around(tree_version(binding->file, NOW)->text, binding->offset)))
        mention->anchor.kind = ANCHOR_SYMBOL;
}

static void want_words(struct binder *binder)
{
    ARRAY_EACH (passage, &binder->passages) {
        ARRAY_EACH (mention, &(*passage)->mentions) {
            const char *unprefixed = variable_without_prefix(binder, (*mention)->name);

            struct strings alike = names_much_like(binder, *mention);

            word_index_want(binder->words, (*mention)->name);
            ARRAY_EACH (name, &alike)
                word_index_want(binder->words, *name);
            if (unprefixed)
                word_index_want(binder->words, unprefixed);
            if ((*mention)->form == MENTION_COUNT) {
                const char *singular = noun_in_singular(binder->arena, (*mention)->name);

                word_index_want(binder->words, singular);
                word_index_want(binder->words, arena_printf(binder->arena, "register%s", singular));
            }
            if ((*mention)->form == MENTION_DEPENDENCY || (*mention)->form == MENTION_MODULE)
                word_index_want(binder->words, span_copy(binder->arena, mention_text(*mention)));
        }
    }
}

bool binder_is_of_one_change(const struct binder *binder)
{
    return binder->request->since || binder->request->staged;
}

static struct note_history *history_of(struct binder *binder, const struct bound_note *note)
{
    struct note_history *history = map_get(&binder->histories, note->absolute);

    if (!history) {
        history = note_history_open(binder, note);
        map_put(&binder->histories, binder->arena, note->absolute, history);
    }
    return history;
}

static struct open_case open_case_for(struct binder *binder, struct mention *mention,
                                      struct binding now)
{
    struct open_case open = {.found = {.mention = mention, .now = now, .when = NO_MOMENT},
                             .written = {NO_MOMENT, NO_MOMENT}};

    /* A link in an ordinary note is judged the same whenever it was written. */
    if (mention->form != MENTION_LINK || passage_is_standing(mention->passage) ||
        binder_is_of_one_change(binder))
        open.written = mention_written_at(history_of(binder, mention->passage->note), mention);

    open.tries[0] = open.written.line;
    open.tries[1] = open.written.mention;
    /* One commit may both write a line and, later in the same work, make it false. */
    if (open.tries[1] == open.tries[0])
        open.tries[1] =
            open.tries[0] < binder->tree.commits.count - 1 ? open.tries[0] + 1 : NO_MOMENT;
    /* In another line, a bare file name or a word of code may have meant something else. */
    if ((mention->form == MENTION_PATH && !strchr(mention->name, '/')) ||
        (mention->form == MENTION_LITERAL && mention->passage->is_code))
        open.tries[1] = NO_MOMENT;
    /* A line that is not committed yet may have been written before the rest of the change. */
    if (open.tries[0] == NO_MOMENT && binder->tree.commits.count > 1)
        open.tries[0] = 1;
    return open;
}

/* The mentions of a passage are in the order in which they were found, so that a count is judged
 * after the folder that it is of. */
static struct open_cases judge_present(struct binder *binder)
{
    struct open_cases cases = {0};

    ARRAY_EACH (passage, &binder->passages) {
        ARRAY_EACH (mention, &(*passage)->mentions) {
            struct binding now = bind_at(binder, *mention, NOW);

            if (now.outcome == BINDING_HOLDS || now.outcome == BINDING_MOVED)
                let_hold(binder, *mention, &now);
            if (now.outcome != BINDING_HOLDS && now.outcome != BINDING_UNSURE)
                ARRAY_PUSH(binder->arena, &cases, open_case_for(binder, *mention, now));
        }
    }
    return cases;
}

/* Tests are half of many a repository, so their past is read only for a note that speaks of them.
 */
static bool speaks_of_tests(const struct note_passage *passage)
{
    return strcasestr(passage->headings, "test") || strcasestr(passage->folder, "test") ||
           span_contains(passage->text, "test") || span_contains(passage->text, "Test");
}

static void scan_past(struct binder *binder, const struct open_cases *cases)
{
    ARRAY_EACH (open, cases) {
        const struct mention *mention = open->found.mention;

        for (size_t try = 0; try < MOST_PAST_MOMENTS; try++)
            if (open->tries[try] != NO_MOMENT && rules_of(mention)->reads_words)
                word_index_want_moment(binder->words, open->tries[try],
                                       speaks_of_tests(mention->passage));
    }
    word_index_scan(binder->words);
}

static void bind_in_past(struct binder *binder, struct open_cases *cases, size_t try)
{
    ARRAY_EACH (open, cases) {
        if (open->tries[try] == NO_MOMENT || open->found.then.is_firm)
            continue;

        struct binding then = bind_at(binder, open->found.mention, open->tries[try]);

        /* The words in a tool's own files are not the project's. */
        if (then.file && rules_of(open->found.mention)->reads_words &&
            binder_matches(binder, "borrowed-file", span_of(then.file->path)))
            then.is_firm = false;

        if (then.outcome == BINDING_HOLDS && (open->found.when == NO_MOMENT || then.is_firm)) {
            open->found.then = then;
            open->found.when = open->tries[try];
            open->found.is_as_written = open->tries[try] == open->written.line;
        }
    }
}

const char *commit_that_broke(struct binder *binder, const struct case_file *found,
                              struct binding (*read)(struct binder *, const struct mention *,
                                                     moment))
{
    moment held = found->when, broken = NOW;

    while (held - broken > 1) {
        moment middle = (held + broken) / 2;

        if (read(binder, found->mention, middle).outcome == BINDING_HOLDS)
            held = middle;
        else
            broken = middle;
    }
    return binder->tree.commits.items[broken].id;
}

/* Names the commit that broke a name or a value, and what it renamed the name to. */
static void find_cause(struct binder *binder, const struct case_file *found, struct anchor *anchor)
{
    if (found->when == NO_MOMENT || !anchor->name || anchor->kind == ANCHOR_PATH ||
        anchor->kind == ANCHOR_COUNT)
        return;

    moment broken = case_broken_at(binder, found, anchor);
    const char *dashes = anchor->kind == ANCHOR_FLAG ? "--" : "", *name;

    if (broken == NO_MOMENT)
        return;
    anchor->commit = binder->tree.commits.items[broken].id;
    if (found->mention->form > MENTION_FLAG || found->mention->form == MENTION_LITERAL ||
        anchor->now || !text_equal(anchor->text + strlen(dashes), found->then.name))
        return;
    if ((name = renamed_to(binder, &found->then, broken))) {
        anchor->now = anchor->fix = arena_printf(binder->arena, "%s%s", dashes, name);
        anchor->why = arena_printf(binder->arena, "was renamed to %s", anchor->now);
    }
}

static enum mention_footing footing_of(const struct open_case *open, const struct anchor *anchor)
{
    const struct mention *mention = open->found.mention;

    /* A rule often gives a bare file name as a convention. */
    if (mention->form == MENTION_PATH && !strchr(mention->name, '/') &&
        mention->passage->role == ROLE_RULE && open->found.when != NO_MOMENT)
        return BOUND_NEVER;
    if (open->found.is_as_written)
        return BOUND_AS_WRITTEN;
    if (open->found.when != NO_MOMENT)
        return BOUND_ONCE;
    /* A slip of case, or a version that no manifest has. */
    if ((anchor->fix && !anchor->commit) || (anchor->now && mention->form >= MENTION_VERSION))
        return PLAINLY_A_SLIP;
    return anchor->commit || (anchor->now && anchor->kind == ANCHOR_PATH) ? BOUND_ONCE
                                                                          : BOUND_NEVER;
}

static void close_case(struct binder *binder, const struct open_case *open)
{
    const struct case_file *found = &open->found;
    struct mention *mention = found->mention;
    struct anchor anchor = anchor_of(binder, mention);
    bool was_bound = found->when != NO_MOMENT;
    /* One change is answerable for what it broke, and for the lines that it wrote. */
    bool is_old_fault =
        binder_is_of_one_change(binder) && !was_bound && open->written.mention != NO_MOMENT;

    if (found->now.outcome == BINDING_MOVED && (was_bound || mention->form != MENTION_NAME) &&
        !(was_bound && found->then.is_firm &&
          (found->then.file->purpose != PURPOSE_TEST || mention->form <= MENTION_TREE_ENTRY)))
        return;
    rest_on(&anchor, binder, &found->then);
    if (found->now.outcome == BINDING_DIFFERS && found->now.file &&
        mention->form != MENTION_QUANTITY) {
        rest_on(&anchor, binder, &found->now);
        anchor.value = found->then.value;
    }
    rules_of(mention)->settle(binder, found, &anchor);
    if (anchor.level == LEVEL_FINE)
        return;
    anchor.is_excused = mention_is_excused(binder, mention, footing_of(open, &anchor));
    if (anchor.level >= LEVEL_SUSPECT && anchor.is_excused)
        anchor.level = anchor.level == LEVEL_DEAD && (was_bound || anchor.now || anchor.commit)
                           ? LEVEL_SUSPECT
                           : LEVEL_MISSING;
    if (is_old_fault)
        anchor.level = LEVEL_MISSING;
    if (anchor.level == LEVEL_DEAD) {
        anchor.state = ANCHOR_BROKEN;
        find_cause(binder, found, &anchor);
    } else {
        anchor.fix = NULL;
    }
    mention->anchor = anchor;
}

static const char *definition_in(struct binder *binder, struct file_version *version,
                                 const char *name)
{
    struct span text = tree_text(&binder->tree, version);
    struct definitions found = symbol_definitions(binder->arena, text, name);

    return found.count ? text_fold(binder->arena, symbol_extent(text, found.items[0].offset))
                       : NULL;
}

struct definition_pair {
    struct anchor *anchor;
    struct file_version *now, *then;
};

/* Marks the symbols whose definition is not what it was when their line was written. */
static void find_changes(struct binder *binder)
{
    struct file_versions needed = {0};
    struct {
        ARRAY_OF(struct definition_pair);
    } pairs = {0};

    ARRAY_EACH (passage, &binder->passages) {
        ARRAY_EACH (mention, &(*passage)->mentions) {
            struct anchor *anchor = &(*mention)->anchor;

            if ((*mention)->form != MENTION_NAME || anchor->state != ANCHOR_HOLDS ||
                !(*mention)->is_exact || !(*passage)->claim)
                continue;

            const struct tree_entry *file = map_get(&binder->tree.by_path, anchor->file);
            moment written =
                mention_written_at(history_of(binder, (*passage)->note), *mention).line;
            struct definition_pair pair = {anchor, tree_version(file, NOW),
                                           tree_version(file, written)};

            if (written == NO_MOMENT || !pair.then || pair.then == pair.now)
                continue;
            ARRAY_PUSH(binder->arena, &pairs, pair);
            ARRAY_PUSH(binder->arena, &needed, pair.then);
        }
    }
    tree_load(&binder->tree, &needed);
    ARRAY_EACH (pair, &pairs) {
        const char *before = definition_in(binder, pair->then, pair->anchor->name);

        if (before && !text_equal(before, definition_in(binder, pair->now, pair->anchor->name)))
            pair->anchor->state = ANCHOR_CHANGED;
    }
}

static int compare_mentions(const void *left, const void *right)
{
    const struct mention *const *a = left, *const *b = right;

    return (*a)->start != (*b)->start ? COMPARE((*a)->start, (*b)->start)
                                      : COMPARE((*a)->form, (*b)->form);
}

/* A name that holds somewhere may all the same have left the place that the sentence gives it, or
 * be the first part of a module that is gone. */
static bool outweighs(const struct mention *broken, const struct mention *holding)
{
    if (broken->form == MENTION_PART)
        return broken->anchor.level >= LEVEL_SUSPECT;
    return broken->anchor.level == LEVEL_DEAD && holding->form == MENTION_NAME &&
           broken->form == MENTION_MODULE;
}

static bool says_more(const struct mention *mention, const struct mention *kept)
{
    if (kept->anchor.level == LEVEL_FINE)
        return outweighs(mention, kept);
    if (mention->anchor.level == LEVEL_FINE)
        return !outweighs(kept, mention);
    return mention->anchor.level > kept->anchor.level;
}

/* A number may have been read in several ways. Only the first that holds, or else the worst, stays.
 */
static void drop_other_readings(struct note_passage *passage)
{
    struct mention *kept = NULL;

    ARRAY_SORT(&passage->mentions, compare_mentions);
    ARRAY_EACH (item, &passage->mentions) {
        struct mention *mention = *item;

        if (!mention->anchor.text)
            continue;
        if (!kept || kept->start != mention->start) {
            kept = mention;
        } else if (says_more(mention, kept)) {
            kept->anchor = (struct anchor){0};
            kept = mention;
        } else {
            mention->anchor = (struct anchor){0};
        }
    }
}

/* A literal or a figure stays only where no other reading has anything to say. */
static void drop_last_resorts(struct note_passage *passage)
{
    ARRAY_EACH (literal, &passage->mentions) {
        struct anchor *anchor = &(*literal)->anchor;

        if ((*literal)->form != MENTION_LITERAL && (*literal)->form != MENTION_FIGURE)
            continue;
        ARRAY_EACH (other, &passage->mentions) {
            if (other == literal || !(*other)->anchor.text || !anchor->text ||
                (*other)->end <= (*literal)->start || (*literal)->end <= (*other)->start)
                continue;
            if (anchor->level == LEVEL_FINE || (*other)->anchor.level >= LEVEL_SUSPECT)
                *anchor = (struct anchor){0};
            else
                (*other)->anchor = (struct anchor){0};
        }
    }
}

static void report_passage(struct binder *binder, struct note_passage *passage)
{
    struct anchored found = {.claim = passage->claim};

    drop_last_resorts(passage);
    drop_other_readings(passage);
    ARRAY_EACH (mention, &passage->mentions)
        if ((*mention)->anchor.text)
            ARRAY_PUSH(binder->arena, &found.anchors, (*mention)->anchor);
    if (!found.anchors.count)
        return;
    found.is_measured = passage_is_measured(binder, passage);
    found.correction = passage_correction(binder, passage);
    ARRAY_PUSH(binder->arena, &passage->note->found, found);
}

struct error *binder_run(struct binder_result *out, struct arena *arena, struct bound_notes *notes,
                         const struct binder_request *request)
{
    struct binder *binder = arena_alloc(arena, sizeof *binder);
    struct error *err;

    *out = (struct binder_result){0};
    *binder = (struct binder){.arena = arena, .request = request, .result = out};
    if ((err = tree_open(&binder->tree, arena, request)))
        return err;
    out->top = binder->tree.top;
    out->is_shallow = binder->tree.is_cut;
    if (!notes->count)
        return NULL;
    declarations_prepare(binder);
    ARRAY_EACH (note, notes) {
        note->found = (struct anchored_list){0};
        mentions_of_note(binder, note);
    }
    if (!binder->passages.count)
        return NULL;
    binder->words = word_index_new(&binder->tree);
    want_words(binder);
    word_index_scan(binder->words);
    if ((err = paths_find_ignored(binder)))
        return err;

    struct open_cases cases = judge_present(binder);

    scan_past(binder, &cases);
    for (size_t try = 0; try < MOST_PAST_MOMENTS; try++)
        bind_in_past(binder, &cases, try);
    ARRAY_EACH (open, &cases)
        close_case(binder, open);
    if (request->finds_changes)
        find_changes(binder);
    ARRAY_EACH (passage, &binder->passages)
        report_passage(binder, *passage);
    out->is_shallow = binder->tree.is_cut || blob_reader_has_failed(binder->tree.blobs);
    return NULL;
}
