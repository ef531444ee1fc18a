#include "query/due.h"

#include "anchor/saved.h"
#include "base/clock.h"
#include "base/path.h"
#include "check/also_cited.h"
#include "index/lookup.h"
#include "index/outcomes.h"
#include "memory/cited.h"
#include "memory/graph.h"
#include "memory/list.h"
#include "memory/recall_counts.h"
#include "query/broken_lines.h"
#include "query/drift.h"
#include "query/risk.h"
#include "vault/agent_files.h"
#include "world/live.h"

#include <math.h>
#include <string.h>

enum { FIRST_REST_DAYS = 14, MOST_DOUBLINGS = 3 };

static const double LOAD_BEARING_HEAT = 4;
/* How many times the harm is if the line is in a file such as CLAUDE.md, and not one of a folder of
 * rules or memories, which an agent reads less often. In a subfolder it has half of that. */
static const double MAIN_FILE_HARM = 6;

static const struct due_reason {
    const char *name, *explanation;
    double log_odds; /* what it adds to those of risk_log_odds, which has weighed the anchors */
} reasons[] = {
    {NULL, "nobody has measured it", 0},
    {"disputed", "it is disputed", 3},
    {"anchor_changed", "something that it names has changed since it was written", 0},
    {"rule_broken",
     "it is a rule, and something that it names is gone or differs; see 'doxa audit'", 0},
    {"line_broken",
     "it is no claim, but something that it names is gone or differs; see 'doxa audit'", 0},
    {"repeats_buried", "it repeats a value that was wrong in another claim", 2},
    {"contested", "another claim conflicts with it", 1.5},
    {"premise_lost", "a claim that it was inferred from is gone or corrected", 1.5},
    {"stale", "its measurement is a half-life old", 0},
    {"evidence_changed", "a file that it cites has changed", 1.5},
    {"unbound_name", "it is load-bearing, and names something that cannot be found", 0},
    {"source_changed", "it is load-bearing, and source that had its words has changed or gone", 0},
    {"load_bearing", "load-bearing, and not measured in the last 14 days", 0},
};

static const struct due_reason *reason_named(const char *why)
{
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (text_equal(why, reasons[i].name))
            return &reasons[i];
    return &reasons[0];
}

/* Whoever measured or disputed a rule, or gave it a check, took it for something that can be false.
 */
static bool can_be_tried(const struct memory *memory)
{
    if (memory->dead || memory->not_a_claim || memory->is_state)
        return false;
    return memory->role == ROLE_FACT || memory->dispute || memory->check ||
           memory->stated == VERIFIED_MEASURED;
}

const struct entry *due_repetition(const struct memory *memory)
{
    const struct entry *entry = ledger_latest(&memory->ledger, ENTRY_REPETITION, memory->text_hash);
    const struct entry *trial = ledger_latest(&memory->ledger, ENTRY_TRIAL, memory->text_hash);

    if (!entry || (trial && trial->order > entry->order))
        return NULL;
    return memory->measurement && memory->measurement->order > entry->order ? NULL : entry;
}

/* A conflict sends both sides to be measured, once. */
static bool has_new_rival(const struct memory *memory)
{
    ARRAY_EACH (entry, &memory->ledger)
        if (entry_is_link(entry, memory) &&
            text_equal(json_get_text(entry->json, "relation"), RELATION_CONTRADICTS) &&
            strings_contain(&memory->rivals,
                            json_get_text(json_object_get(entry->json, "to"), "id")) &&
            (!memory->measurement || memory->measurement->order < entry->order))
            return true;
    return false;
}

/* Nobody acts on an unstamped line of an ordinary note, so it waits for its turn. */
static bool anchors_make_due(const struct memory *memory)
{
    return memory_is_load_bearing(memory) || memory->verified ||
           agent_file_kind(memory->path) == AGENT_FILE_TASK;
}

/* No trial can settle it: a person mends the rule, or the code. */
static bool is_broken_rule(const struct memory *memory)
{
    if (memory->role != ROLE_RULE || memory->dead || memory->not_a_claim || memory->is_state)
        return false;
    if (!memory->anchored || !anchors_make_due(memory))
        return false;
    if (memory->anchored->dead)
        return true;
    /* In a skill, which may be written for any repository, a suspect name is mostly an example. */
    return memory_is_load_bearing(memory) && !can_be_tried(memory) && is_reported_by_audit(memory);
}

static bool evidence_has_changed(struct arena *arena, struct vault *vault,
                                 const struct roots *roots, const struct memory *memory)
{
    struct world world = {.arena = arena, .vault = vault, .roots = roots, .now = vault->now};

    return cited_file_changed(arena, vault, roots, memory) || also_cited_changed(&world, memory);
}

const char *due_reason(struct arena *arena, struct vault *vault, const struct roots *roots,
                       const struct memory *memory)
{
    if (is_broken_rule(memory) && !memory->dispute)
        return "rule_broken";
    if (!can_be_tried(memory))
        return NULL;
    if (memory->dispute)
        return "disputed";
    if (anchors_make_due(memory) && risk_anchor_changed(memory))
        return "anchor_changed";
    if (due_repetition(memory))
        return "repeats_buried";
    if (has_new_rival(memory))
        return "contested";
    if (graph_footing(vault, memory) != FOOTING_FIRM)
        return "premise_lost";
    if (memory_is_stale(memory, vault->today))
        return "stale";
    if (evidence_has_changed(arena, vault, roots, memory))
        return "evidence_changed";
    if (memory_due_day(memory) == NO_DAY || vault->today < memory_due_day(memory))
        return NULL;
    return risk_name_unbound(memory) ? "unbound_name" : "load_bearing";
}

int64_t due_rest_until(const struct memory *memory)
{
    int64_t until = NO_DAY;
    unsigned doublings = 0;

    ARRAY_EACH (entry, &memory->ledger) {
        bool is_objection =
            text_equal(entry->type, ENTRY_DEFEATER) || text_equal(entry->type, ENTRY_REPETITION);
        bool is_news =
            is_objection ? !json_object_get(entry->json, "trial") : entry == memory->measurement;

        if (entry->withdrawn || !memory_has_hash(memory, entry->text_hash))
            continue;
        if (is_news) {
            until = NO_DAY;
            doublings = 0;
        } else if (text_equal(entry->type, ENTRY_TRIAL) &&
                   json_get_flag(entry->json, "fruitless", false)) {
            until = entry->day + (FIRST_REST_DAYS << doublings);
            doublings += doublings < MOST_DOUBLINGS;
        }
    }
    return until;
}

struct queue_request {
    struct arena *arena;
    struct vault *vault;
    const struct roots *roots;
    bool unchecked;
};

static bool belongs_in_queue(const struct memory *memory, const void *context)
{
    const struct queue_request *request = context;

    if (!memory->claim && !memory->check)
        return false;
    return (request->unchecked && can_be_tried(memory) && memory->counts_as != VERIFIED_MEASURED) ||
           due_reason(request->arena, request->vault, request->roots, memory);
}

static double heat_of(struct arena *arena, const struct vault *vault, const struct map *recalls,
                      const struct memory *memory)
{
    const double *recalled = map_get(recalls, memory->text_hash);
    size_t links = index_inbound_links(vault->index, note_link_name(arena, span_of(memory->path)));
    size_t dependants =
        memory->id ? outcomes_citing(arena, &vault->index->db, memory->id).count : 0;

    return (memory_is_load_bearing(memory) ? LOAD_BEARING_HEAT : 0) +
           log2(1 + (recalled ? *recalled : 0)) + log2(1 + (double)links) / 2 +
           log2(1 + (double)dependants);
}

/* The factor for the kind of file that a line stands in. An agent file among examples or
 * vendored code instructs nobody who works on this project. */
static double harm_of_file(struct arena *arena, const char *path)
{
    if (agent_file_kind(path_name(path)) != AGENT_FILE_INSTRUCTIONS)
        return 1;

    const char *scope = text_or(agent_file_scope(arena, path), "");
    enum file_purpose purpose = file_purpose(arena_printf(arena, "%s/", scope));

    if (purpose == PURPOSE_FIXTURE || purpose == PURPOSE_VENDORED)
        return 1;
    return *scope ? MAIN_FILE_HARM / 2 : MAIN_FILE_HARM;
}

static double risk_of(struct arena *arena, const struct due_item *item, const struct drift *drift,
                      int64_t today)
{
    double odds =
        exp(risk_log_odds(item->memory, drift, today) + reason_named(item->why)->log_odds);
    double harm = (1 + item->heat / LOAD_BEARING_HEAT) * harm_of_file(arena, item->memory->path);

    return odds / (1 + odds) * harm;
}

/* A vault's ordinary notes may be very many, and history is not read for those that are not due. */
static void weigh_risks(const struct due_queue *queue, struct vault *vault,
                        const struct roots *roots)
{
    struct arena *scratch = arena_new();
    struct memories due = {0};

    ARRAY_EACH (item, queue)
        if (item->why)
            ARRAY_PUSH(scratch, &due, item->memory);

    const struct drift none = {0}, *next = drift_of_memories(scratch, vault, roots, &due);

    ARRAY_EACH (item, queue) {
        const struct drift *drift = item->why ? next++ : &none;

        if (text_equal(item->why, "load_bearing") && risk_source_changed(drift))
            item->why = "source_changed";
        item->risk = risk_of(scratch, item, drift, vault->today);
    }
    arena_free(scratch);
}

static int urgency(const struct due_item *item)
{
    if (item->memory->dispute)
        return item->has_rested ? 3 : 4;
    if (item->has_rested)
        return 0;
    return item->why ? 2 : 1;
}

static int by_priority(const void *a, const void *b)
{
    const struct due_item *first = a, *second = b;
    const int orders[] = {COMPARE(urgency(second), urgency(first)),
                          COMPARE(second->risk, first->risk),
                          COMPARE(first->memory->stated_day, second->memory->stated_day),
                          strcmp(first->memory->path, second->memory->path)};

    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return COMPARE(first->memory->line, second->memory->line);
}

struct error *query_due(struct due_queue *out, struct arena *arena, struct vault *vault,
                        const struct roots *roots, bool unchecked)
{
    const struct queue_request request = {arena, vault, roots, unchecked};
    struct map recalls = recall_load(arena, vault);
    struct memories memories, lines = {0};
    struct error *err = query_walk(
        &memories, arena, vault,
        (struct walk){belongs_in_queue, &request, .watched_only = !unchecked, .wholes = unchecked});

    *out = (struct due_queue){0};
    ARRAY_EACH (memory, &memories) {
        int64_t rests_until = due_rest_until(*memory);
        struct due_item item = {.memory = *memory,
                                .why = due_reason(arena, vault, roots, *memory),
                                .heat = heat_of(arena, vault, &recalls, *memory),
                                .has_rested = rests_until != NO_DAY,
                                .rests_until = rests_until > vault->today ? rests_until : NO_DAY};

        ARRAY_PUSH(arena, out, item);
    }
    if (!err && !unchecked)
        err = query_broken_lines(&lines, arena, vault);
    ARRAY_EACH (line, &lines)
        ARRAY_PUSH(arena, out,
                   (struct due_item){.memory = *line,
                                     .why = "line_broken",
                                     .heat = heat_of(arena, vault, &recalls, *line),
                                     .rests_until = NO_DAY});
    weigh_risks(out, vault, roots);
    ARRAY_SORT(out, by_priority);
    return error_first(err, index_error(vault->index));
}

json_t *due_item_json(struct arena *arena, const struct due_item *item)
{
    json_t *json = memory_json(arena, item->memory);

    json_set_text(json, "why_due", item->why);
    json_object_set_new(json, "heat", json_rounded(item->heat));
    json_set_text(json, "rests_until", clock_format_day(arena, item->rests_until));
    return json;
}

const char *due_explanation(const char *why)
{
    return reason_named(why)->explanation;
}
