#include "query/why.h"

#include "base/clock.h"
#include "base/path.h"
#include "query/conflict_page.h"

static const double HELD_FROM = 0.6;
enum { DEEPEST_PREMISE = 200 };

struct explainer {
    struct arena *arena;
    struct note_cache *note_cache;
    const struct declarations *declared;
    struct map explained; /* a premise's premises are given only where it first appears */
    size_t depth;
};

static struct error *premises_json(json_t **out, struct explainer *explainer, const json_t *entry);

static struct error *add_grounds(json_t *json, struct explainer *explainer,
                                 const struct memory *memory)
{
    json_t *derivations = json_array(), *premises;
    struct error *err = NULL;

    json_object_set_new(json, "derivations", derivations);
    if (map_get(&explainer->explained, memory->id) || explainer->depth >= DEEPEST_PREMISE) {
        json_set_flag(json, "seen", true);
        return NULL;
    }
    map_put(&explainer->explained, explainer->arena, memory->id, memory);
    explainer->depth++;
    ARRAY_EACH (item, &memory->belief)
        if (!err && contribution_is_derived(item) &&
            !(err = premises_json(&premises, explainer, item->entry)))
            json_array_append(derivations, premises);
    explainer->depth--;
    return err;
}

static struct error *premises_json(json_t **out, struct explainer *explainer, const json_t *entry)
{
    const json_t *reference;
    struct memory *premise;
    struct error *err;
    size_t i;

    *out = json_new_array(explainer->arena);
    json_array_foreach (json_object_get(entry, "premises"), i, reference) {
        json_t *json = json_new_object(explainer->arena);

        if ((err = graph_follow(&premise, explainer->note_cache, reference)))
            return err;

        bool holds =
            premise && !premise->dead && !text_equal(premise->projection.grade, "unsupported");

        json_array_append(*out, json);
        json_set_text(json, "id", json_get_text(reference, "id"));
        json_object_set(json, "memory",
                        premise ? memory_json(explainer->arena, premise) : json_null());
        json_object_set_new(json, "support", json_rounded(holds ? premise->projection.support : 0));
        if (premise && (err = add_grounds(json, explainer, premise)))
            return err;
    }
    return NULL;
}

static struct error *add_entry(json_t *entries, struct explainer *explainer,
                               const struct memory *memory, const struct weighing *weighing)
{
    static const char *const copied[] = {"id", "source", "excerpt", "reason"};
    const struct contribution *item = weighing->contribution;
    json_t *json = json_new_object(explainer->arena), *premises;
    struct error *err = NULL;

    json_array_append(entries, json);
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_set_text(json, copied[i], json_get_text(item->entry, copied[i]));
    json_set_text(json, "type", text_or(json_get_text(item->entry, "type"), "stamp"));
    json_set_text(json, "side", item->against ? "against" : "for");
    json_set_text(json, "verified", verified_name(item->verified));
    json_set_flag(json, "witnessed", json_get_flag(item->entry, "witnessed", false));
    json_set_text(json, "date", clock_format_day(explainer->arena, item->day));
    json_set_text(json, "evidence",
                  item->entry ? json_get_text(item->entry, "evidence") : memory->evidence);
    json_set_text(json, "group", weighing->group);
    json_object_set_new(json, "weight", json_rounded(item->weight));
    json_object_set_new(json, "credibility", json_rounded(item->credibility));
    json_object_set_new(json, "reliability", json_rounded(item->reliability));
    json_object_set_new(json, "freshness", json_rounded(weighing->freshness));
    json_object_set_new(json, "strength", json_rounded(weighing->strength));
    json_set_flag(json, "counts", weighing->counts);
    if (contribution_is_derived(item) && !(err = premises_json(&premises, explainer, item->entry)))
        json_object_set(json, "premises", premises);
    return err;
}

static const char *alternative_state(const struct memory *other)
{
    if (other->dead || text_equal(other->projection.grade, "unsupported"))
        return "dismissed";
    return text_equal(status_stage(other->projection.status), "held") ? "promoted" : "open";
}

static const char *describe_link(json_t *json, const struct entry *entry,
                                 const struct memory *memory, const struct memory *other)
{
    const char *relation = json_get_text(entry->json, "relation");

    if (text_equal(entry->type, ENTRY_ALTERNATIVE)) {
        json_set_text(json, "state", alternative_state(other));
        return "alternatives";
    }
    if (text_equal(relation, RELATION_CONTRADICTS) && !other->dead) {
        json_set_text(json, "standing", standing_name(other->projection.standing));
        json_object_set_new(json, "support", json_rounded(other->projection.support));
        json_set_flag(json, "counts",
                      other->projection.support > 0 &&
                          other->projection.standing >= memory->projection.standing);
        return "rivals";
    }
    json_set_text(json, "relation", relation);
    json_set_flag(json, "incoming", json_get_flag(entry->json, "incoming", false));
    json_object_set_new(json, "confidence",
                        json_rounded(json_get_number(entry->json, "confidence", 0)));
    return "links";
}

static struct error *add_links(json_t *why, struct explainer *explainer,
                               const struct memory *memory)
{
    struct memory *other;
    struct error *err;

    json_object_set_new(why, "rivals", json_array());
    json_object_set_new(why, "alternatives", json_array());
    json_object_set_new(why, "links", json_array());
    ARRAY_EACH (entry, &memory->ledger) {
        if (!entry_is_link(entry, memory))
            continue;
        if ((err = graph_follow(&other, explainer->note_cache, json_object_get(entry->json, "to"))))
            return err;
        if (!other)
            continue;

        json_t *json = json_new_object(explainer->arena);

        json_object_set(json, "memory", memory_json(explainer->arena, other));
        json_set_text(json, "entry", entry->id);
        json_set_text(json, "evidence", json_get_text(entry->json, "evidence"));
        json_array_append(json_object_get(why, describe_link(json, entry, memory, other)), json);
    }
    return NULL;
}

static bool speaks_with_authority(const struct explainer *explainer, const struct memory *memory,
                                  const struct contribution *item)
{
    const struct source *source =
        sources_find(&explainer->declared->sources, json_get_text(item->entry, "source"));
    const char *category = json_get_text(memory->stamp, STAMP_CATEGORY);

    return source && source->authority && category && path_within(category, source->authority);
}

static json_t *verification_json(const struct explainer *explainer, const struct memory *memory,
                                 bool clashes)
{
    const struct projection *projection = &memory->projection;
    bool authoritative = false, derived = false;
    int64_t today = explainer->note_cache->vault->today;

    ARRAY_EACH (weighing, &projection->weighings) {
        if (weighing->contribution->against || weighing->strength <= 0)
            continue;
        authoritative |= speaks_with_authority(explainer, memory, weighing->contribution);
        derived |= contribution_is_derived(weighing->contribution);
    }
    return json_pack(
        "{sbsbsbsbsbsbsbsb}", "empirical", projection->standing == STANDING_MEASURED,
        "authoritative", authoritative, "consensus", projection->corroborated, "logical_inference",
        derived, "contradiction_check", !clashes && !memory->rivals.count, "internal_consistency",
        !memory->dispute && !memory->text_changed, "temporal_consistency",
        memory->applies && !memory_is_stale(memory, today) && memory->verified_day <= today + 1,
        "confidence_threshold", projection->confidence >= HELD_FROM);
}

static json_t *terms_json(const struct explainer *explainer, const struct memory *memory)
{
    const struct entry *pinned = ledger_latest_with(&memory->ledger, "terms", memory->text_hash);
    json_t *terms = json_object(), *id;
    const char *part;

    json_object_foreach (pinned ? json_object_get(pinned->json, "terms") : NULL, part, id) {
        const struct concept *concept =
            vocabulary_version(&explainer->declared->vocabulary, json_string_value(id));

        if (concept)
            json_object_set_new(terms, part,
                                json_pack("{sssI}", "name", concept->name, "version",
                                          (json_int_t) concept->version));
    }
    return terms;
}

/* The clashes that no link records yet. The past is not searched for them. */
static struct error *find_clashes(struct conflicts *out, struct note_cache *note_cache,
                                  struct memory *memory)
{
    struct clash_finder *finder;
    struct conflicts all = {0};
    struct error *err = NULL;

    if (note_cache->vault->until == INT64_MAX && !(err = clash_finder_open(&finder, note_cache, 1)))
        err = clash_finder_check(&all, finder, memory);
    ARRAY_EACH (conflict, &all)
        if (!conflict_is_recorded(conflict))
            ARRAY_PUSH(note_cache->arena, out, *conflict);
    return err;
}

struct error *query_why(json_t **out, struct note_cache *note_cache, struct memory *memory)
{
    struct conflicts clashes = {0};
    struct error *err = find_clashes(&clashes, note_cache, memory);

    return err ? err : query_why_given(out, note_cache, memory, &clashes);
}

struct error *query_why_given(json_t **out, struct note_cache *note_cache,
                              const struct memory *memory, const struct conflicts *clashes)
{
    struct arena *arena = note_cache->arena;
    struct explainer explainer = {arena, note_cache,
                                  .declared = graph_declarations(note_cache->vault)};
    json_t *formula = projection_json(arena, &memory->projection), *entries = json_new_array(arena);
    const struct memory *end;
    struct error *err;

    json_object_set_new(formula, "prior", json_rounded(memory->belief.prior));
    json_object_set_new(formula, "half_life",
                        memory->belief.half_life ? json_integer(memory->belief.half_life)
                                                 : json_null());
    json_set_text(formula, "standing", standing_name(memory->projection.standing));
    json_set_text(formula, "stage", status_stage(memory->projection.status));
    *out = json_own(arena, json_pack("{sOsOsO}", "memory", memory_json(arena, memory), "formula",
                                     formula, "entries", entries));
    map_put(&explainer.explained, arena, text_or(memory->id, ""), memory);
    ARRAY_EACH (weighing, &memory->projection.weighings)
        if ((err = add_entry(entries, &explainer, memory, weighing)))
            return err;
    if ((err = add_links(*out, &explainer, memory)) ||
        (err = find_chain_end(&end, note_cache, memory)))
        return err;
    if (memory->dead)
        json_object_set(*out, "live", end->dead ? json_null() : memory_json(arena, end));
    json_object_set_new(*out, "terms", terms_json(&explainer, memory));
    json_object_set(*out, "conflicts", conflicts_json(arena, clashes));
    json_object_set_new(
        *out, "verification",
        verification_json(&explainer, memory,
                          clashes->count && clashes->items->finding.level == CONFLICT_CERTAIN));
    return NULL;
}
