#include "query/due.h"

#include "base/clock.h"
#include "index/lookup.h"
#include "index/outcomes.h"
#include "memory/cited.h"
#include "memory/graph.h"
#include "memory/list.h"
#include "memory/recall_counts.h"

#include <math.h>
#include <string.h>

enum { FIRST_REST_DAYS = 14, MOST_DOUBLINGS = 3 };

static const double LOAD_BEARING_HEAT = 4;

static bool can_be_tried(const struct memory *memory)
{
    return !memory->dead && !memory->not_a_claim && !memory->is_state;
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

const char *due_reason(struct arena *arena, const struct vault *vault, const struct roots *roots,
                       const struct memory *memory)
{
    if (!can_be_tried(memory))
        return NULL;
    if (memory->dispute)
        return "disputed";
    if (has_new_rival(memory))
        return "contested";
    if (memory->stale_day != NO_DAY && vault->today >= memory->stale_day)
        return "stale";
    if (cited_file_changed(arena, vault, roots, memory))
        return "evidence_changed";
    return memory->due_day != NO_DAY && vault->today >= memory->due_day ? "load_bearing" : NULL;
}

int64_t due_rest_until(const struct memory *memory)
{
    int64_t until = NO_DAY;
    unsigned doublings = 0;

    ARRAY_EACH (entry, &memory->ledger) {
        bool is_news = text_equal(entry->type, ENTRY_DEFEATER)
                           ? !json_object_get(entry->json, "trial")
                           : entry == memory->measurement;

        if (entry->withdrawn || !text_equal(entry->text_hash, memory->text_hash))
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
    const struct vault *vault;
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

    return (memory->load_bearing ? LOAD_BEARING_HEAT : 0) + log2(1 + (recalled ? *recalled : 0)) +
           log2(1 + (double)links) / 2 + log2(1 + (double)dependants);
}

static int urgency(const struct due_item *item)
{
    return (item->why != NULL) + (item->memory->dispute != NULL);
}

static int by_priority(const void *a, const void *b)
{
    const struct due_item *first = a, *second = b;
    const int orders[] = {COMPARE(urgency(second), urgency(first)),
                          COMPARE(second->heat, first->heat),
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
    struct memories memories;
    struct error *err = query_walk(
        &memories, arena, vault,
        (struct walk){belongs_in_queue, &request, .watched_only = !unchecked, .wholes = unchecked});

    *out = (struct due_queue){0};
    ARRAY_EACH (memory, &memories) {
        int64_t rests_until = due_rest_until(*memory);

        ARRAY_PUSH(arena, out,
                   (struct due_item){*memory, due_reason(arena, vault, roots, *memory),
                                     heat_of(arena, vault, &recalls, *memory),
                                     rests_until > vault->today ? rests_until : NO_DAY});
    }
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
    if (text_equal(why, "contested"))
        return "another claim conflicts with it";
    if (text_equal(why, "stale"))
        return "its measurement is a half-life old";
    if (text_equal(why, "evidence_changed"))
        return "the file that it cites has changed";
    return text_equal(why, "load_bearing") ? "load-bearing, and unmeasured for 14 days"
                                           : "it is disputed";
}
