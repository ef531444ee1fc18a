#include "check/again.h"

#include "base/clock.h"
#include "check/also_cited.h"
#include "check/pointer.h"
#include "memory/cited_local.h"
#include "memory/loaded_note.h"

/* The last time that doxa itself found the words true, or their check passed. */
static const json_t *last_witness(const struct memory *memory)
{
    const json_t *last = NULL;

    ARRAY_EACH (entry, &memory->ledger) {
        bool was_seen = entry->witnessed || text_equal(entry->channel, CHANNEL_CHECK);

        if (was_seen && !entry->withdrawn && entry_supports(entry))
            last = entry->json;
    }
    return last;
}

const char *measure_root(const struct memory *memory)
{
    return text_or(memory->rule->root, json_get_text(last_witness(memory), "root"));
}

static bool is_scoped_elsewhere(const struct roots *roots, const struct memory *memory)
{
    return !roots_on_host(roots, json_get_text(memory->scope, "host"));
}

static const char *root_of_check(const struct memory *memory)
{
    const char *named = json_get_text(memory->check, "root");

    return named && *named ? named : measure_root(memory);
}

static bool was_measured_elsewhere(const struct roots *roots, const struct memory *memory)
{
    const json_t *witness = last_witness(memory);
    const char *name = root_of_check(memory);
    const struct root *root = name ? roots_find(roots, name) : NULL;

    return !roots_on_host(roots, json_get_text(witness, "host")) &&
           !(root && root->same_everywhere && json_get_text(witness, "root"));
}

const char *measure_elsewhere(struct arena *arena, const struct roots *roots,
                              const struct memory *memory)
{
    static const char *const rootless[] = {"vault", "url", "listening", "process"};
    const char *name = root_of_check(memory);

    if (is_scoped_elsewhere(roots, memory))
        return arena_printf(arena, "it belongs to the host %s",
                            json_get_text(memory->scope, "host"));
    if (was_measured_elsewhere(roots, memory))
        return arena_printf(arena, "it was measured on the host %s",
                            json_get_text(last_witness(memory), "host"));
    for (size_t i = 0; i < COUNT_OF(rootless); i++) {
        if (json_object_get(memory->check, rootless[i]))
            return NULL;
    }
    if (name && !roots_find(roots, name))
        return arena_printf(arena, "there is no root '%s' here", name);
    return NULL;
}

/* The host that measured a claim may have been renamed or retired, which shows once it is stale. */
bool measure_is_kept_elsewhere(const struct roots *roots, const struct memory *memory)
{
    return is_scoped_elsewhere(roots, memory) ||
           (was_measured_elsewhere(roots, memory) &&
            (memory->counts_as == VERIFIED_MEASURED || memory->dispute));
}

bool measure_has_lapsed(const struct memory *memory, int64_t today)
{
    int64_t until = clock_parse_day(json_get_text(memory->stamp, STAMP_VALID_UNTIL));

    return until != NO_DAY && until < today;
}

const char *measure_obstacle(struct arena *arena, const struct world *world,
                             const struct memory *memory)
{
    if (memory->dead)
        return "it is a tombstone";
    if (!memory->check)
        return "it has no check";
    if (measure_has_lapsed(memory, clock_day(world->now)))
        return "it no longer applies, so today's world cannot test it";
    return measure_elsewhere(arena, world->roots, memory);
}

bool measure_is_reworded(const struct memory *memory)
{
    return memory->text_changed ||
           (memory->check && !memory_check_is_written(memory) &&
            !ledger_latest_with(&memory->ledger, "check", memory->text_hash));
}

struct check_claim measure_claim(struct arena *arena, const struct vault *vault,
                                 const struct memory *memory)
{
    const json_t *here = cited_local_load(arena, vault, memory);
    bool is_same_check =
        text_equal(json_get_text(here, "check"), cited_check_hash(arena, memory->check));

    return (struct check_claim){
        .text = memory->text,
        .site = json_object_get(cited_last_pass(arena, vault, memory), "site"),
        .has_passed_here = is_same_check || json_get_text(last_witness(memory), "host")};
}

static struct memory_fit fit_whole_note(struct arena *arena, const struct memory *whole,
                                        const struct exhibits *evidence)
{
    struct memory_fit best = {
        .fit = {.grade = FIT_UNRELATED, .gap = "shares nothing with the claim"}};

    ARRAY_EACH (claim, &whole->loaded_note->claims) {
        struct fit fit = fit_judge(arena, claim->text, memory_context(claim), evidence);

        if (claim == whole->loaded_note->claims.items || fit.grade > best.fit.grade)
            best = (struct memory_fit){.fit = fit};
        if (fit.grade == best.fit.grade)
            ARRAY_PUSH(arena, &best.bears_on, claim->text_hash);
    }
    return best;
}

/* Whether the check still reads the key or symbol that it did. The words around that may change. */
static bool is_at_same_site(const struct memory *memory, const json_t *was,
                            const struct check_result *result)
{
    const json_t *now = result->site;
    bool is_bound = json_object_get(now, "equals") || json_object_get(memory->check, "key") ||
                    json_object_get(memory->check, "symbol");

    ARRAY_EACH (exhibit, &result->evidence) {
        if (exhibit->rival && !is_bound)
            return false;
    }
    return text_equal(json_get_text(was, "key"), json_get_text(now, "key")) &&
           text_equal(json_get_text(was, "symbol"), json_get_text(now, "symbol"));
}

struct memory_fit measure_fit(struct arena *arena, const struct vault *vault,
                              const struct memory *memory, struct check_result *result)
{
    const json_t *last_pass = cited_last_pass(arena, vault, memory);
    struct memory_fit fitted = {0};

    if (result->outcome == CHECK_UNKNOWN)
        return (struct memory_fit){.fit.grade = FIT_UNRELATED};
    if (memory->claim)
        fitted.fit = fit_judge(arena, memory->text, memory_context(memory), &result->evidence);
    else
        fitted = fit_whole_note(arena, memory, &result->evidence);
    fitted.has_fitted = last_pass != NULL;
    if (measure_is_reworded(memory) && fitted.fit.grade != FIT_WHOLE) {
        *result = (struct check_result){
            .outcome = CHECK_UNKNOWN,
            .observed =
                arena_printf(arena, "its words have changed, and the check %s", fitted.fit.gap)};
        return fitted;
    }
    if (!last_pass || result->outcome != CHECK_PASS || fitted.fit.grade == FIT_WHOLE)
        return fitted;
    if (fitted.fit.grade == FIT_HEARSAY || fitted.fit.misses_a_term) {
        result->outcome = CHECK_FAIL;
        result->observed = arena_printf(arena, "%s, which %s", result->observed, fitted.fit.gap);
        result->value = NULL;
    } else if (memory->claim &&
               is_at_same_site(memory, json_object_get(last_pass, "site"), result)) {
        fitted.fit = (struct fit){.grade = FIT_WHOLE};
    }
    return fitted;
}

static const char *look_by_check(struct arena *arena, struct world *world,
                                 const struct memory *checked, const struct memory *shown)
{
    struct check_claim claim = measure_claim(arena, world->vault, checked);
    struct check_result result;

    world->preferred_root = measure_root(checked);
    check_run_in(&result, arena, world, checked->check, &claim, NULL);
    if (result.is_lost && shown->counts_as == VERIFIED_MEASURED)
        return result.observed;

    struct memory_fit fitted = measure_fit(arena, world->vault, checked, &result);

    if (result.outcome != CHECK_FAIL ||
        (checked != shown && !strings_contain(&fitted.bears_on, shown->text_hash)))
        return NULL;
    return arena_printf(arena, "its check now sees \"%s\" in %s", result.observed, result.pointer);
}

/* Returns what is wrong with the files that a measurement cited, in words that follow "its
 * evidence"; or NULL. */
static const char *look_at_evidence(struct world *world, const struct memory *memory)
{
    const json_t *entry = memory->measurement ? memory->measurement->json : NULL;
    const char *fault = also_cited_fault(world, memory);

    if (fault)
        return fault;
    if (memory->witnessed && !cited_file_changed(world->arena, world->vault, world->roots, memory))
        return NULL;
    return pointer_fault(world->arena, world,
                         &(struct pointer_claim){.text = memory->text,
                                                 .evidence = memory->evidence,
                                                 .root = measure_root(memory),
                                                 .excerpt = json_get_text(entry, "excerpt")});
}

const char *look_again(struct arena *arena, struct vault *vault, const struct roots *roots,
                       const struct memory *memory)
{
    struct world world = {.arena = arena, .vault = vault, .roots = roots, .now = vault->now};
    const struct memory *checked =
        !memory->check && memory->stamped_by ? memory->stamped_by : memory;

    if (vault->until != INT64_MAX || memory->dead)
        return NULL;
    if (checked->check && measure_obstacle(arena, &world, checked))
        return NULL;
    if (checked->check)
        return look_by_check(arena, &world, checked, memory);
    if (memory->counts_as != VERIFIED_MEASURED || measure_elsewhere(arena, roots, memory))
        return NULL;

    const char *fault = look_at_evidence(&world, memory);

    return fault ? arena_printf(arena, "its evidence %s", fault) : NULL;
}
