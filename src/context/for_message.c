/* The lines that bear on one message. */
#include "context/composer.h"
#include "context/selection.h"
#include "memory/standing.h"
#include "query/displacing.h"
#include "query/mind_question.h"
#include "query/minds.h"
#include "query/views.h"

#include <string.h>

/* Each pair is compared for displacement, so only the best take part. */
enum { MOST_COMPARED = 12 };
/* So many states that were asked for come on top of the usual limit. */
enum { MOST_ASKED_STATES = 7 };

static struct error *gather(struct prompt_items *out, struct composer *composer, double threshold)
{
    ARRAY_EACH (source, &composer->sources) {
        struct hits hits;
        struct error *err = select_for_message(&hits, composer, source, threshold);

        if (err)
            return err;
        ARRAY_EACH (hit, &hits) {
            struct prompt_item item = {source, hit->memory, .relevance = hit->score};
            size_t at = out->count;

            item.doubt = compose_doubt(composer, &item);
            ARRAY_PUSH(composer->arena, out, item);
            for (; at && out->items[at - 1].relevance < item.relevance; at--)
                out->items[at] = out->items[at - 1];
            out->items[at] = item;
        }
    }
    return NULL;
}

/* Whether a tombstone says that its words were wrong, and not just reworded or deleted. */
static bool was_refuted(const struct memory *memory)
{
    const struct entry *burial = ledger_latest(&memory->ledger, ENTRY_RETRACTION, NULL);

    return !(burial && json_get_flag(burial->json, "refined", false)) &&
           !memory_was_deleted(memory);
}

/* In lower case, and without the mark that ends it. */
static const char *bare_words(struct arena *arena, const char *text)
{
    char *lower = text_lower(arena, text);
    size_t length = strlen(lower);

    while (length && strchr(".!;", lower[length - 1]))
        lower[--length] = '\0';
    return lower;
}

static bool says_again(struct arena *arena, const struct memory *live, const struct memory *dead)
{
    const char *words = bare_words(arena, live->text), *buried = bare_words(arena, dead->text);

    if (text_equal(live->text_hash, dead->text_hash) || text_equal(words, buried))
        return true;
    return live->claim->form == CLAIM_INDEX_LINE && text_ends_with(words, buried);
}

/* A claim that has been recorded or measured since the burial was meant, and so is the same short
 * line under another heading. */
static bool repeats_buried(struct arena *arena, const struct memory *live,
                           const struct memory *dead)
{
    const struct entry *burial = ledger_latest(&dead->ledger, ENTRY_RETRACTION, NULL);
    bool is_later = live->verified && (!burial || live->stated_day >= burial->day);
    bool is_elsewhere =
        *memory_context(live) && text_equal(live->path, json_get_text(dead->stamp, STAMP_ORIGIN));

    return !is_later && !is_elsewhere && says_again(arena, live, dead);
}

static bool is_current(const struct composer *composer, const struct prompt_items *items,
                       const struct prompt_item *item)
{
    const struct memory *memory = item->memory;

    if (item->doubt || !memory_is_held(memory) || memory->is_state ||
        memory_has_lost_footing(item->source->note_cache.vault, memory))
        return false;
    ARRAY_EACH (other, items) {
        if (other->memory->dead && was_refuted(other->memory) &&
            repeats_buried(composer->arena, memory, other->memory))
            return false;
    }

    const struct memory *doubted = map_get(&composer->doubted, memory->text_hash);

    return !doubted || doubted->dead;
}

static struct error *add_warnings(struct composer *composer, const struct prompt_items *items)
{
    ARRAY_EACH (item, items) {
        struct error *err = NULL;

        if (item->doubt && (!item->memory->dead || was_refuted(item->memory)))
            err = compose_warning(composer, item, item->doubt, NULL);
        if (err)
            return err;
    }
    return NULL;
}

static const struct prompt_item *item_of(const struct prompt_items *items,
                                         const struct memory *memory)
{
    ARRAY_EACH (item, items)
        if (item->memory == memory)
            return item;
    return NULL;
}

static bool is_outdated_record(struct arena *arena, const struct memory *record,
                               const struct memory *other)
{
    return record->role == ROLE_RECORD && other->role != ROLE_PLAN &&
           memory_speaks_of(arena, other) > memory_speaks_of(arena, record);
}

/* A claim that cannot hold beside a newer or measured one gives that its place, and is warned of
 * unless it is a record, which was true of its day. One that only seems to disagree follows it. */
static struct error *settle_rivals(struct prompt_items *current, struct composer *composer)
{
    struct prompt_items settled = {0};
    struct memories memories = {0};

    for (size_t i = 0; i < current->count && i < MOST_COMPARED; i++)
        ARRAY_PUSH(composer->arena, &memories, current->items[i].memory);

    const struct displacement *displaced =
        displacements_among(&composer->sources.items[0].note_cache, &memories);

    for (size_t i = 0; i < current->count; i++) {
        const struct prompt_item *item = &current->items[i];
        const struct prompt_item *by =
            i < memories.count ? item_of(current, displaced[i].by) : NULL;
        bool gives_way = by && displaced[i].sure && item->memory->role != ROLE_RULE;
        struct error *err = NULL;

        if (by && !item_of(&settled, by->memory))
            ARRAY_PUSH(composer->arena, &settled,
                       (struct prompt_item){by->source, by->memory, .relevance = item->relevance});
        if (gives_way && item->memory->role == ROLE_FACT &&
            (by->memory->counts_as == VERIFIED_MEASURED || loaded_by_agent(composer, item)) &&
            (err = compose_warning(composer, item, "contested", by)))
            return err;
        if (!gives_way && !item_of(&settled, item->memory))
            ARRAY_PUSH(composer->arena, &settled, *item);
        if (gives_way)
            map_put(&composer->doubted, composer->arena, item->memory->text_hash, item->memory);
    }
    current->count = 0;
    ARRAY_EACH (item, &settled) {
        const struct memory *doubted = map_get(&composer->doubted, item->memory->text_hash);

        if (!doubted || doubted->dead)
            ARRAY_PUSH(composer->arena, current, *item);
    }
    return NULL;
}

/* Each wording once, none that the agent has loaded, and at most one that is still forming. */
static struct prompt_items choose(const struct composer *composer,
                                  const struct prompt_items *current)
{
    struct prompt_items chosen = {0};
    struct map taken = {0};
    bool has_forming = false;

    ARRAY_EACH (item, current) {
        const struct memory *memory = item->memory;

        if (map_get(&taken, memory->text_hash) || (has_forming && memory_is_forming(memory)))
            continue;
        map_put(&taken, composer->arena, memory->text_hash, memory);
        if (composer->request->agent.loads_files && words_loaded_by_agent(composer, item))
            continue;
        has_forming |= memory_is_forming(memory);
        ARRAY_PUSH(composer->arena, &chosen, *item);
    }
    return chosen;
}

/* Among the lines that fit, a record follows whatever is newer. */
static void put_old_records_last(const struct composer *composer, struct prompt_items *chosen)
{
    for (size_t i = 1; i < chosen->count && i < composer->limits[SECTION_UNDERSTANDING]; i++) {
        struct prompt_item item = chosen->items[i];
        size_t at = 0;

        while (at < i &&
               !is_outdated_record(composer->arena, chosen->items[at].memory, item.memory))
            at++;
        memmove(&chosen->items[at + 1], &chosen->items[at], (i - at) * sizeof item);
        chosen->items[at] = item;
    }
}

static struct error *add_understanding(struct composer *composer, const struct prompt_items *items)
{
    struct prompt_items current = {0};

    ARRAY_EACH (item, items)
        if (is_current(composer, items, item))
            ARRAY_PUSH(composer->arena, &current, *item);

    struct error *err = settle_rivals(&current, composer);
    struct prompt_items chosen = choose(composer, &current);

    put_old_records_last(composer, &chosen);
    ARRAY_EACH (item, &chosen)
        compose_line(composer, SECTION_UNDERSTANDING, item, NULL, compose_belief(composer, item));
    return err;
}

static enum section section_of_ground(const char *ground)
{
    if (text_equal(ground, "established"))
        return SECTION_AGREEMENTS;
    return text_equal(ground, "disputed") ? SECTION_DIFFERENCES : SECTION_VIEWS;
}

static void add_view(struct composer *composer, const struct prompt_item *item,
                     const struct views *mine)
{
    struct memories alone = {0};

    ARRAY_PUSH(composer->arena, &alone, item->memory);

    struct views theirs = views_of(composer->arena, item->source->note_cache.vault, &alone);
    enum section section = section_of_ground(json_get_text(item->memory->stamp, STAMP_GROUND));
    const char *text = compose_citation(composer, item, NULL);
    struct prompt_item other = {.source = item->source};

    ARRAY_EACH (own, mine) {
        enum conflict_level level = views_compare(theirs.items, own).level;

        if (level == CONFLICT_CERTAIN)
            section = SECTION_DIFFERENCES;
        else if (level == CONFLICT_DUPLICATE && section == SECTION_VIEWS &&
                 !memory_is_forming(own->memory))
            section = SECTION_AGREEMENTS;
        else
            continue;
        other.memory = own->memory;
    }
    if (other.memory && section == SECTION_DIFFERENCES)
        text =
            arena_printf(composer->arena, "You: %s Me: %s", text, compose_belief(composer, &other));
    compose_line(composer, section, item, other.memory ? &other : NULL, text);
}

static bool is_view_of(struct arena *arena, const struct minds *minds, const struct memory *memory,
                       const char *with)
{
    if (!memory->is_state || !memory_is_held(memory) || memory->attribution.level)
        return false;

    const char *holder = minds_resolve(arena, minds, memory_holder(memory));

    if (text_equal(holder, HOLDER_SELF))
        return is_ground(json_get_text(memory->stamp, STAMP_GROUND));
    return text_equal(holder, with);
}

static struct error *add_views(struct composer *composer, struct prompt_source *source,
                               const struct prompt_items *items)
{
    struct arena *arena = composer->arena;
    struct memories own = {0};
    struct views mine = {0};
    struct minds minds;
    struct error *err = query_minds(&minds, arena, source->note_cache.vault);
    const char *with = minds_resolve(arena, &minds, text_or(composer->request->with, "user"));

    ARRAY_EACH (item, items)
        if (item->source == source && !item->memory->is_state && memory_is_held(item->memory) &&
            item->memory->counts_as != VERIFIED_INFERRED)
            ARRAY_PUSH(arena, &own, item->memory);
    ARRAY_EACH (item, items) {
        if (item->source != source || map_get(&composer->answered, item->memory->text_hash) ||
            !is_view_of(arena, &minds, item->memory, with))
            continue;
        if (!mine.count)
            mine = views_of(arena, source->note_cache.vault, &own);
        add_view(composer, item, &mine);
    }
    return err;
}

/* Answers a question such as "What does Alice believe?". */
static struct error *add_asked_states(struct composer *composer, struct prompt_source *source)
{
    const struct context_request *request = composer->request;
    struct memories asked;
    struct error *err = query_asked_states(&asked, composer->arena, source->note_cache.vault,
                                           request->message, request->with);

    for (size_t i = 0; !err && i < asked.count; i++) {
        struct prompt_item item = {source, asked.items[i], .relevance = 1};

        map_put(&composer->answered, composer->arena, item.memory->text_hash, item.memory);
        compose_line(composer, SECTION_UNDERSTANDING, &item, NULL,
                     compose_citation(composer, &item, NULL));
        if (i < MOST_ASKED_STATES)
            composer->limits[SECTION_UNDERSTANDING]++;
    }
    return err;
}

struct error *compose_for_message(struct composer *composer, double threshold)
{
    struct prompt_items items = {0};
    struct error *err = NULL;

    for (size_t i = 0; !err && i < composer->sources.count; i++)
        err = add_asked_states(composer, &composer->sources.items[i]);
    if (err || (err = gather(&items, composer, threshold)) ||
        (err = add_warnings(composer, &items)) || (err = add_understanding(composer, &items)))
        return err;
    for (size_t i = 0; !err && i < composer->sources.count; i++)
        err = add_views(composer, &composer->sources.items[i], &items);
    return err;
}
