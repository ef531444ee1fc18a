#include "falsify/review_queue.h"

#include "change/admit.h"
#include "change/bury.h"
#include "change/link.h"
#include "change/restamp.h"
#include "falsify/brief.h"
#include "index/index.h"
#include "memory/list.h"
#include "query/due.h"

#define IN_REVIEW "said by a person in doxa review"

static const char *matter_kind_name(enum matter_kind kind)
{
    static const char *const names[] = {"verdict",    "dispute",    "conflict",
                                        "preference", "hypothesis", "alternative"};

    return names[kind];
}

/* Whether it can wait at no cost: nobody doubts the claim, and accepting leaves its words. */
static bool is_harmless(const struct ruling *ruling)
{
    enum outcome outcome = ruling->verdict.outcome;

    return !ruling->seen->dispute &&
           (outcome == OUTCOME_SURVIVED || outcome == OUTCOME_NOT_A_CLAIM);
}

static void add_verdicts(struct review_queue *review_queue, struct arena *arena,
                         const struct waiting_verdicts *verdicts, bool harmless)
{
    ARRAY_EACH (ruling, verdicts)
        if (is_harmless(ruling) == harmless)
            ARRAY_PUSH(arena, review_queue,
                       (struct matter){MATTER_VERDICT, ruling->seen, .ruling = ruling});
}

/* A dispute with a waiting verdict is shown as that verdict. */
static void add_due(struct review_queue *review_queue, struct arena *arena,
                    const struct due_queue *queue, enum matter_kind kind)
{
    ARRAY_EACH (item, queue) {
        const struct memory *memory = item->memory;
        bool is_personal = brief_is_personal(memory) && !memory->check && !memory->rivals.count;

        if (!waiting_entry(memory) && !memory->not_a_claim &&
            (kind == MATTER_DISPUTE ? memory->dispute != NULL : is_personal && !memory->dispute))
            ARRAY_PUSH(arena, review_queue, (struct matter){.kind = kind, .memory = memory});
    }
}

static struct error *add_conflicts(struct review_queue *review_queue, struct note_cache *note_cache)
{
    struct conflict_report report = {0};
    struct error *err = query_conflicts(&report, note_cache);

    ARRAY_EACH (conflict, &report.items)
        if (conflict->finding.level == CONFLICT_CERTAIN || conflict_is_recorded(conflict))
            ARRAY_PUSH(note_cache->arena, review_queue,
                       (struct matter){MATTER_CONFLICT, conflict->a, .other = conflict->b});
    return err;
}

static struct error *add_hypotheses(struct review_queue *review_queue,
                                    struct note_cache *note_cache)
{
    struct proposals proposals = {0};
    struct error *err = query_associate(&proposals, note_cache, ASSOCIATION_LEAST_DAYS);

    ARRAY_EACH (proposal, &proposals)
        ARRAY_PUSH(note_cache->arena, review_queue,
                   (struct matter){MATTER_HYPOTHESIS, .proposal = proposal});
    return err;
}

/* Its link to another explanation, for as long as nothing has been found for or against. */
static const struct entry *open_alternative(const struct memory *memory)
{
    if (memory->dead || !text_equal(memory->projection.status, "hypothesis"))
        return NULL;
    ARRAY_EACH (entry, &memory->ledger)
        if (text_equal(entry->type, ENTRY_ALTERNATIVE) && entry_is_link(entry, memory))
            return entry;
    return NULL;
}

static bool is_open_alternative(const struct memory *memory, const void *context)
{
    (void)context;
    return open_alternative(memory) != NULL;
}

static struct error *add_alternatives(struct review_queue *review_queue,
                                      struct note_cache *note_cache)
{
    struct walk walk = {.accepts = is_open_alternative, .watched_only = true};
    struct memories open = {0};
    struct error *err = query_walk(&open, note_cache->arena, note_cache->vault, walk);

    for (size_t i = 0; !err && i < open.count; i++) {
        const json_t *to = json_object_get(open_alternative(open.items[i])->json, "to");
        struct memory *other;

        if (!(err = graph_follow(&other, note_cache, to)) && other && !other->dead)
            ARRAY_PUSH(note_cache->arena, review_queue,
                       (struct matter){MATTER_ALTERNATIVE, open.items[i], .other = other});
    }
    return err;
}

struct error *review_queue_load(struct review_queue *out, struct arena *arena, struct vault *vault)
{
    struct note_cache note_cache = {.arena = arena, .vault = vault};
    struct waiting_verdicts verdicts;
    struct due_queue queue;
    struct roots roots;
    struct error *err;

    *out = (struct review_queue){0};
    if ((err = index_fresh(vault)) || (err = roots_load(&roots, arena, vault, NULL)) ||
        (err = query_due(&queue, arena, vault, &roots, false)) ||
        (err = waiting_load(&verdicts, &note_cache)))
        return err;
    add_verdicts(out, arena, &verdicts, false);
    add_due(out, arena, &queue, MATTER_DISPUTE);
    if ((err = add_conflicts(out, &note_cache)))
        return err;
    add_verdicts(out, arena, &verdicts, true);
    add_due(out, arena, &queue, MATTER_PREFERENCE);
    return (err = add_hypotheses(out, &note_cache)) ? err : add_alternatives(out, &note_cache);
}

json_t *matter_json(struct arena *arena, const struct matter *matter)
{
    json_t *json = json_new_object(arena);

    json_set_text(json, "kind", matter_kind_name(matter->kind));
    if (matter->memory)
        json_object_set(json, "memory", memory_json(arena, matter->memory));
    if (matter->other)
        json_object_set(json, "other", memory_json(arena, matter->other));
    if (matter->proposal)
        json_object_set(json, "proposal", proposal_json(arena, matter->proposal));
    if (matter->ruling) {
        json_set_text(json, "trial", matter->ruling->trial);
        json_set_text(json, "outcome", outcome_name(matter->ruling->verdict.outcome));
        json_set_text(json, "transcript", ruling_transcript_path(arena, matter->ruling));
        json_object_set(json, "verdict", verdict_to_json(arena, &matter->ruling->verdict));
    }
    return json;
}

struct error *matter_refresh(bool *stands, struct arena *arena, struct vault *vault,
                             struct matter *matter)
{
    const struct memory **sides[] = {&matter->memory, &matter->other};
    struct note_cache note_cache = {.arena = arena, .vault = vault};

    *stands = false;
    for (size_t i = 0; i < COUNT_OF(sides) && *sides[i]; i++) {
        const struct memory *seen = *sides[i];
        struct memory *now;
        struct error *err = brief_find(&now, &note_cache, brief_bookmark(seen));

        if (err || !now)
            return err;
        *sides[i] = now;
    }
    *stands = matter->kind == MATTER_VERDICT   ? waiting_entry(matter->memory) != NULL
              : matter->kind == MATTER_DISPUTE ? matter->memory->dispute != NULL
                                               : true;
    return NULL;
}

static struct error *decide_verdict(struct receipt *out, struct arena *arena, struct vault *vault,
                                    const struct ruling *ruling, bool accept, bool dry_run)
{
    struct result result = {0};
    struct error *err = waiting_settle(&result, arena, vault, ruling->trial, accept, dry_run);

    *out = (struct receipt){.commit = result.commit, .diff = result.diff, .changed = !err};
    ARRAY_PUSH(arena, &out->memories, result.replacement ? result.replacement : result.memory);
    return err;
}

static struct error *admit(struct receipt *out, struct arena *arena, struct vault *vault,
                           const struct proposal *proposal, bool dry_run)
{
    struct admit_request request = {.least_days = ASSOCIATION_LEAST_DAYS};

    ARRAY_PUSH(arena, &request.ids, proposal->id);
    return change_admit(out, arena, vault, &request, dry_run);
}

struct error *matter_decide(struct receipt *out, struct arena *arena, struct vault *vault,
                            const struct matter *matter, enum decision decision, const char *text,
                            bool dry_run)
{
    if (matter->proposal)
        return admit(out, arena, vault, matter->proposal, dry_run);
    if (decision == DECIDE_ACCEPT || decision == DECIDE_DECLINE)
        return decide_verdict(out, arena, vault, matter->ruling, decision == DECIDE_ACCEPT,
                              dry_run);

    const char *first = memory_ref(arena, matter->memory);
    const char *second = matter->other ? memory_ref(arena, matter->other) : NULL;
    struct new_claim new_claim = {
        .text = text,
        .keys = json_new_object(arena),
        .new_evidence = {.verified = VERIFIED_MEASURED, .evidence = IN_REVIEW}};
    struct bury_request burial = {.ref = first, .reason = IN_REVIEW};

    if (decision == DECIDE_CONFIRM || decision == DECIDE_SET_ASIDE) {
        struct stamp_request request = {first, new_claim, decision == DECIDE_SET_ASIDE};

        if (request.not_a_claim)
            request.new_claim.new_evidence = (struct new_evidence){.verified = VERIFIED_CLAIMED};
        return change_stamp(out, arena, vault, &request, dry_run);
    }
    if (decision == DECIDE_KEEP_BOTH)
        return change_dismiss(out, arena, vault,
                              &(struct link_request){.from = first, .to = second}, dry_run);
    if (decision == DECIDE_KEEP_FIRST)
        burial.ref = second;
    burial.by = decision == DECIDE_KEEP_FIRST    ? first
                : decision == DECIDE_KEEP_SECOND ? second
                                                 : NULL;
    burial.new_claim = decision == DECIDE_CORRECT ? &new_claim : NULL;
    return change_bury(out, arena, vault, &burial, dry_run);
}
