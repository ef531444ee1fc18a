#include "change/examine.h"

#include "base/clock.h"
#include "check/again.h"
#include "check/hearsay.h"
#include "check/pointer.h"
#include "memory/cited_local.h"
#include "memory/list.h"
#include "probe/check.h"

enum { SHOWN_LENGTH = 80 };

struct error *record_demotion(struct change *change, struct memory *memory, const char *reason)
{
    struct arena *arena = change->arena;
    json_t *entry = json_new_object(arena);

    json_set_text(entry, "type", ENTRY_DEMOTION);
    json_set_text(entry, "reason", reason);
    json_set_text(entry, "stamped", clock_format_day(arena, memory->stated_day));
    json_set_present(entry, "pointer", json_get_text(memory->stamp, STAMP_EVIDENCE));
    change_detail(change, "demoted %s:%zu: %s", memory->path, memory->line, reason);
    vault_warn(change->vault, "%s:%zu: \"%s\" now counts as claimed: %s", memory->path,
               memory->line, text_one_line(arena, memory->text, SHOWN_LENGTH), reason);
    return record_entry(change, memory, entry);
}

static bool rests_on_own_measurement(const struct memory *memory, const void *context)
{
    (void)context;
    return memory->stated == VERIFIED_MEASURED && !memory->dead && !memory->stamped_by &&
           !memory->is_state;
}

/* Why the check that made a measurement does not fit its claim, or NULL. A check that cannot be run
 * from here is taken at its word. */
static const char *fault_of_check(struct arena *arena, struct world *world,
                                  const struct memory *memory)
{
    struct check_claim claim = {.text = memory->text};
    const char *file = json_get_text(memory->check, "file");
    struct check_result result = {.outcome = CHECK_UNKNOWN};
    struct prober *prober = prober_new(arena, world->vault, world->roots, world->now);
    const char *hidden = command_blind_spot(arena, prober, json_object_get(memory->check, "run"));

    if (hidden && !measure_elsewhere(arena, world->roots, memory))
        return arena_printf(arena, "its check ran in the sandbox, which hides %s", hidden);
    world->preferred_root = measure_root(memory);
    if (!measure_obstacle(arena, world, memory))
        check_run_in(&result, arena, world, memory->check, &claim, NULL);

    /* A check that fails now may have been right on its day, unless all it finds is hearsay. */
    bool was_run =
        result.outcome == CHECK_PASS || (result.evidence.count && result.evidence.items[0].hearsay);

    if (!was_run) {
        result = (struct check_result){.evidence = check_promise(arena, memory->check)};
        ARRAY_EACH (exhibit, &result.evidence) {
            if (file && exhibit->shape == EXHIBIT_TEXT)
                exhibit->hearsay = hearsay_of_file(arena, file, memory->text);
        }
    }

    struct fit fit = measure_fit(arena, world->vault, memory, &result).fit;

    if (fit.grade == FIT_WHOLE || (fit.grade == FIT_LOOSE && !was_run))
        return NULL;
    return arena_printf(arena, "its check %s", fit.gap);
}

/* A stamp written by hand has no hash of its file, so this machine keeps one to watch it by. */
static void start_watching(struct change *change, const struct roots *roots,
                           const struct memory *memory)
{
    struct arena *arena = change->arena;
    const char *date = clock_format_day(arena, memory->stated_day);
    const json_t *before = cited_local_load(arena, change->vault, memory);

    if (memory->check ||
        json_object_get(memory->measurement ? memory->measurement->json : NULL, "cited") ||
        (text_equal(json_get_text(before, "date"), date) &&
         text_equal(json_get_text(before, "evidence"), memory->evidence)))
        return;

    json_t *cited = cited_file(arena, change->vault, roots, memory->rule->root, memory->evidence);
    json_t *record = json_new_object(arena);

    json_set_text(record, "date", date);
    json_set_text(record, "evidence", memory->evidence);
    if (json_object_set(record, "cited", cited) == 0)
        cited_local_save(change->vault, memory, record);
}

static const char *fault_of(struct change *change, struct world *world, const struct memory *memory,
                            bool checks_too)
{
    struct arena *arena = change->arena;
    const json_t *entry = memory->measurement ? memory->measurement->json : NULL;
    const char *root = json_get_text(json_object_get(entry, "cited"), "root");

    if (memory->check && (text_equal(json_get_text(entry, "channel"), CHANNEL_CHECK) ||
                          (json_object_get(entry, "check") && !json_object_get(entry, "trial")))) {
        bool is_examined = !memory->witnessed || cited_last_pass(arena, change->vault, memory);

        return checks_too && !is_examined ? fault_of_check(arena, world, memory) : NULL;
    }
    if (measure_elsewhere(arena, world->roots, memory) ||
        (root && !roots_find(world->roots, root)) ||
        measure_has_lapsed(memory, change->vault->today) || memory->role == ROLE_RECORD ||
        (memory->check && cited_last_pass(arena, change->vault, memory)))
        return NULL;

    /* A trial may have cited several files, so the first alone need not give every value. */
    struct pointer_claim claim = {.text = memory->text,
                                  .evidence = memory->evidence,
                                  .root = text_or(root, measure_root(memory)),
                                  .excerpt = json_get_text(entry, "excerpt"),
                                  .asks_only_hearsay = memory->witnessed};
    const char *fault = pointer_fault(arena, world, &claim);

    if (!fault)
        start_watching(change, world->roots, memory);
    return fault ? arena_printf(arena, "its evidence %s", fault) : NULL;
}

struct error *record_examinations(size_t *demoted, struct change *change, const struct roots *roots,
                                  bool checks_too)
{
    struct world world = {
        .arena = change->arena, .vault = change->vault, .roots = roots, .now = change->vault->now};
    struct memories measured;
    struct error *err =
        query_walk(&measured, change->arena, change->vault,
                   (struct walk){rests_on_own_measurement, .watched_only = true, .wholes = true});

    *demoted = 0;
    for (size_t i = 0; !err && i < measured.count; i++) {
        const char *fault = fault_of(change, &world, measured.items[i], checks_too);
        struct memory *memory;

        if (!fault || (err = change_find(&memory, change, measured.items[i])) || !memory ||
            memory->stated != VERIFIED_MEASURED ||
            error_failed(change_may_write(change, memory->path)))
            continue;
        /* Its check has already said that the world moved on; the pointer was right in its day. */
        if (!checks_too && text_equal(json_get_text(memory->dispute, "channel"), CHANNEL_CHECK))
            continue;
        ++*demoted;
        err = record_demotion(change, memory, fault);
    }
    return err;
}
