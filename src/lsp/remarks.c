#include "lsp/remarks.h"

#include "anchor/finding.h"
#include "base/clock.h"
#include "lsp/cursor.h"
#include "memory/anchoring.h"
#include "memory/standing.h"
#include "note/splice.h"
#include "query/draft_conflicts.h"
#include "query/due.h"
#include "upkeep/lint.h"

enum { QUOTE_LENGTH = 120 };

struct remarker {
    struct remarks *remarks;
    struct note_cache *note_cache;
    struct arena *arena;
    const struct loaded_note *loaded_note;
    struct map said_of_note; /* the codes of what has been said of the note's own stamp */
};

struct range {
    size_t start, end;
};

static struct range rest_of_line(struct span text, size_t start)
{
    struct span line = span_trim(span_slice(text, start, line_after(text, start)));

    if (line.length)
        start = (size_t)(line.data - text.data);
    return (struct range){start, start + line.length};
}

/* The line of the frontmatter that has the key, or else the note's first. */
static struct range frontmatter_range(const struct note *note, const char *key)
{
    size_t at = key ? stamp_key_offset(span_slice(note->text, 0, note->body_start), key) : SIZE_MAX;

    return rest_of_line(note->text, at == SIZE_MAX ? 0 : at);
}

static struct range claim_range(const struct claim *claim)
{
    return (struct range){claim->start, claim->end};
}

static void add(const struct remarker *remarker, struct range range, struct remark remark)
{
    remark.start = range.start;
    remark.end = range.end;
    remark.message =
        text_printable(remarker->arena, text_fold(remarker->arena, span_of(remark.message)), false);
    ARRAY_PUSH(remarker->arena, remarker->remarks, remark);
}

static const char *quote(const struct remarker *remarker, const struct memory *memory)
{
    return arena_printf(remarker->arena, "\"%s\"",
                        text_excerpt(remarker->arena, memory->text, QUOTE_LENGTH));
}

static const struct memory *claim_on_line(const struct loaded_note *loaded_note, size_t line)
{
    size_t low = 0, high = loaded_note->claims.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (loaded_note->claims.items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == loaded_note->claims.count || loaded_note->claims.items[low].line != line)
        return NULL;
    return &loaded_note->claims.items[low];
}

static struct range problem_range(const struct loaded_note *loaded_note,
                                  const struct problem *problem)
{
    const struct note *note = &loaded_note->note;
    const struct memory *memory = claim_on_line(loaded_note, problem->line);
    size_t start = 0;

    if (memory && memory->claim->stamp.yaml.data && !problem->in_frontmatter)
        return (struct range){memory->claim->stamp_start, memory->claim->stamp_end};
    if (problem->key && note->body_start && (problem->in_frontmatter || !memory))
        return frontmatter_range(note, problem->key);
    if (memory)
        return claim_range(memory->claim);
    for (size_t line = 1; line < problem->line && start < note->text.length; line++)
        start = line_after(note->text, start);
    return rest_of_line(note->text, start);
}

static struct error *remark_on_stamps(const struct remarker *remarker)
{
    struct problems problems;
    struct error *err = lint_note(&problems, remarker->note_cache, remarker->loaded_note);

    ARRAY_EACH (problem, &problems) {
        bool is_unread = text_starts_with(problem->rule, "bad-");

        add(remarker, problem_range(remarker->loaded_note, problem),
            (struct remark){.weight = is_unread ? REMARK_ERROR : REMARK_WARNING,
                            .code = problem->rule,
                            .message = problem->message});
    }
    return err;
}

static const char *describe_dispute(struct arena *arena, const struct memory *memory)
{
    const char *reason = json_get_text(memory->dispute, "reason");
    const char *excerpt = json_get_text(memory->dispute, "excerpt");
    const char *evidence = json_get_text(memory->dispute, "evidence");
    struct buffer text = buffer_new(arena);

    buffer_printf(&text, "disputed since %s", clock_format_day(arena, memory_disputed_day(memory)));
    if (reason)
        buffer_printf(&text, ": %s", text_excerpt(arena, reason, QUOTE_LENGTH));
    if (excerpt)
        buffer_printf(&text, "; saw \"%s\"", text_excerpt(arena, excerpt, QUOTE_LENGTH));
    if (evidence)
        buffer_printf(&text, " (%s)", text_excerpt(arena, evidence, QUOTE_LENGTH));
    return text.data;
}

/* No code if there is nothing to say. Every line of an agent file is load-bearing, so that alone is
 * worth a word only where someone has stamped the line. */
static struct remark remark_if_due(const struct remarker *remarker, const struct roots *roots,
                                   const struct memory *memory)
{
    struct arena *arena = remarker->arena;
    struct vault *vault = remarker->note_cache->vault;
    bool is_marked = text_equal(json_get_text(memory->stamp, STAMP_VERIFIED), "measured") ||
                     json_get_flag(memory->stamp, STAMP_LOAD_BEARING, false);
    struct memory unrivalled = *memory;

    /* Conflicts have remarks of their own, which must not hide another reason. */
    unrivalled.rivals = (struct strings){0};

    const char *why = due_reason(arena, vault, roots, &unrivalled);

    if (text_equal(why, "disputed"))
        return (struct remark){
            .weight = REMARK_ERROR, .code = why, .message = describe_dispute(arena, memory)};
    if (text_equal(why, "stale") && json_object_get(memory->stamp, STAMP_VERIFIED))
        return (struct remark){.weight = REMARK_WARNING,
                               .code = why,
                               .message = describe_standing(arena, vault, memory)};
    if (text_equal(why, "evidence_changed"))
        return (struct remark){
            .weight = REMARK_WARNING,
            .code = "evidence-changed",
            .message =
                arena_printf(arena, "a file that it cites has changed since this was measured (%s)",
                             memory->evidence)};
    if (!why || !is_marked)
        return (struct remark){0};
    if (text_equal(why, "load_bearing"))
        return (struct remark){.weight = REMARK_NOTICE,
                               .code = "load-bearing",
                               .message =
                                   arena_printf(arena, "load-bearing, and due for a look: %s",
                                                describe_standing(arena, vault, memory))};
    return (struct remark){.weight = REMARK_NOTICE,
                           .code = "due",
                           .message =
                               arena_printf(arena, "due for a look: %s", due_explanation(why))};
}

bool remark_find_anchor(size_t *start, const struct memory *memory, const struct anchor *anchor)
{
    struct span text = memory->loaded_note->note.text;

    *start = memory->claim->start + anchor->start;
    return *start <= text.length &&
           span_starts_with(span_slice(text, *start, text.length), anchor->text);
}

/* Returns whether a remark has said why the claim is false. */
static bool remark_on_anchors(const struct remarker *remarker, const struct memory *memory)
{
    bool said_false = false;

    if (!memory->anchored || memory->not_a_claim)
        return false;
    /* A check that has failed says more than an anchor. */
    if (text_equal(json_get_text(memory->dispute, "channel"), CHANNEL_CHECK))
        return false;
    ARRAY_EACH (anchor, &memory->anchored->anchors) {
        /* A fact that is not disputed has been found true by someone, in spite of its anchor. */
        bool is_false =
            anchor->level == LEVEL_DEAD && (memory->dispute || memory->role == ROLE_RULE);
        struct remark remark = {.weight = is_false ? REMARK_ERROR : REMARK_HINT,
                                .code = is_false ? "dead" : "suspect",
                                .message = anchor_describe(remarker->arena, anchor)};
        struct range range = claim_range(memory->claim);
        size_t start;

        if (anchor->level < LEVEL_SUSPECT)
            continue;
        if (is_false && anchor_violates(anchor, memory->role)) {
            remark.weight = REMARK_WARNING;
            remark.code = "violated";
        }
        if (remark_find_anchor(&start, memory, anchor))
            range = (struct range){start, start + anchor->end - anchor->start};
        add(remarker, range, remark);
        said_false |= is_false;
    }
    return said_false;
}

/* Whether its dispute, or else its stamp, is the claim's own rather than its note's. */
static bool has_own_standing(const struct memory *memory)
{
    if (!memory->claim)
        return false;
    if (memory->dispute)
        return text_equal(json_get_text(memory->dispute, "memory"), memory->id);
    return !memory->stamped_by && memory->own_stamp;
}

/* What a claim only takes from its note is said once, in the frontmatter. */
static void remark_on_standing(struct remarker *remarker, const struct roots *roots,
                               const struct memory *memory)
{
    struct remark remark = remark_if_due(remarker, roots, memory);
    const char *key = memory->verified ? STAMP_VERIFIED : STAMP_LOAD_BEARING;

    if (!remark.code)
        return;
    if (has_own_standing(memory)) {
        add(remarker, claim_range(memory->claim), remark);
    } else if (!map_get(&remarker->said_of_note, remark.code)) {
        map_put(&remarker->said_of_note, remarker->arena, remark.code, memory);
        add(remarker, frontmatter_range(&remarker->loaded_note->note, key), remark);
    }
}

static struct error *remark_on_claims(struct remarker *remarker)
{
    const struct loaded_note *loaded_note = remarker->loaded_note;
    struct roots roots;
    struct error *err = roots_load(&roots, remarker->arena, remarker->note_cache->vault, NULL);

    if (err)
        return err;
    if (loaded_note_has_own_memory(loaded_note))
        remark_on_standing(remarker, &roots, loaded_note->whole);
    ARRAY_EACH (memory, &loaded_note->claims)
        if (!remark_on_anchors(remarker, memory))
            remark_on_standing(remarker, &roots, memory);
    return NULL;
}

static const char *describe_death(const struct remarker *remarker, const struct memory *tombstone,
                                  const struct memory *live)
{
    const char *reason = json_get_text(tombstone->stamp, STAMP_REASON);
    struct buffer text = buffer_new(remarker->arena);

    buffer_add_text(&text, memory_superseded_by(tombstone) ? "superseded" : "retracted");
    if (reason)
        buffer_printf(&text, " (%s)", text_excerpt(remarker->arena, reason, QUOTE_LENGTH));
    if (live)
        buffer_printf(&text, "; now: %s", live->claim ? quote(remarker, live) : live->path);
    return text.data;
}

/* The remark's message says what the range has to do with the tombstone, and is completed here. */
static struct error *remark_on_dead(const struct remarker *remarker, struct range range,
                                    struct remark remark, const struct memory *tombstone)
{
    struct error *err = find_live_end(&remark.live, remarker->note_cache, tombstone);

    remark.related =
        remark.live || tombstone->loaded_note == remarker->loaded_note ? remark.live : tombstone;
    remark.message = arena_printf(remarker->arena, "%s %s", remark.message,
                                  describe_death(remarker, tombstone, remark.live));
    add(remarker, range, remark);
    return err;
}

static struct error *remark_on_links(const struct remarker *remarker)
{
    struct dead_links links;
    struct error *err = query_dead_links(&links, remarker->note_cache, remarker->loaded_note);

    ARRAY_EACH (dead, &links)
        if (!err && !dead->is_record)
            err = remark_on_dead(remarker, (struct range){dead->link.start, dead->link.end},
                                 (struct remark){.weight = REMARK_WARNING,
                                                 .code = "dead-link",
                                                 .message = "links to a note that was"},
                                 dead->tombstone);
    return err;
}

static struct error *remark_on_conflict(const struct remarker *remarker,
                                        const struct conflict *conflict)
{
    struct range range = claim_range(conflict->a->claim);
    bool certain = conflict->finding.level == CONFLICT_CERTAIN;

    if (text_equal(conflict->finding.rule, RULE_ECHO))
        return remark_on_dead(remarker, range,
                              (struct remark){.weight = REMARK_WARNING,
                                              .code = "buried",
                                              .message = "repeats a claim that was"},
                              conflict->b);
    add(remarker, range,
        (struct remark){
            .weight = certain ? REMARK_WARNING : REMARK_HINT,
            .code = certain ? "conflict" : "possible-conflict",
            .message = arena_printf(
                remarker->arena, "%s %s (%s)", certain ? "contradicts" : "may contradict",
                quote(remarker, conflict->b),
                describe_standing(remarker->arena, remarker->note_cache->vault, conflict->b)),
            .related = conflict->b});
    return NULL;
}

static struct error *remark_on_conflicts(const struct remarker *remarker)
{
    struct conflicts conflicts = {0};
    struct error *err =
        conflicts_are_known(remarker->note_cache->vault)
            ? query_draft_conflicts(&conflicts, remarker->note_cache, remarker->loaded_note)
            : NULL;

    for (size_t i = 0; !err && i < conflicts.count; i++)
        err = remark_on_conflict(remarker, &conflicts.items[i]);
    return err;
}

static struct error *remark_on_tombstone(const struct remarker *remarker)
{
    const struct memory *tombstone = remarker->loaded_note->whole;

    return remark_on_dead(
        remarker,
        frontmatter_range(&remarker->loaded_note->note,
                          memory_superseded_by(tombstone) ? STAMP_SUPERSEDED_BY : STAMP_RETRACTED),
        (struct remark){.weight = REMARK_NOTICE, .code = "tombstone", .message = "this note was"},
        tombstone);
}

static struct error *remark_on_live_note(struct remarker *remarker)
{
    struct error *err;

    if ((err = remark_on_claims(remarker)) || (err = remark_on_links(remarker)))
        return err;
    return remark_on_conflicts(remarker);
}

static int by_place(const void *a, const void *b)
{
    const struct remark *first = a, *second = b;

    if (first->start != second->start)
        return COMPARE(first->start, second->start);
    return first->weight != second->weight ? COMPARE(first->weight, second->weight)
                                           : strcmp(first->message, second->message);
}

struct error *remark_on_draft(struct remarks *out, struct note_cache *note_cache,
                              const struct loaded_note *loaded_note)
{
    struct remarker remarker = {out, note_cache, note_cache->arena, loaded_note, {0}};

    *out = (struct remarks){0};

    struct error *err = remark_on_stamps(&remarker);

    if (!err)
        err = loaded_note->whole->dead ? remark_on_tombstone(&remarker)
                                       : remark_on_live_note(&remarker);
    ARRAY_SORT(out, by_place);
    return err;
}
