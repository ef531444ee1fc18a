#include "falsify/agent_trial.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "change/check.h"
#include "falsify/brief.h"
#include "index/index.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_OBSERVATIONS = 100, LOCK_WAIT_MS = 600000, STATE_LIMIT = 64 * MIB };

static char *state_path(struct arena *arena, const struct vault *vault, const char *id,
                        const char *extension)
{
    return vault_state_path(arena, vault, arena_printf(arena, "trials/%s.%s", id, extension));
}

static void forget_old_trials(struct arena *arena, const char *folder)
{
    struct strings names = {0};
    struct stat status;

    error_free(folder_list(&names, arena, folder));
    ARRAY_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);

        if (stat(path, &status) == 0 && time(NULL) - status.st_mtime > SECONDS_PER_DAY)
            unlink(path);
    }
}

static struct error *save(struct court *court, struct outside_trial *outside)
{
    json_object_update(outside->state, trial_save(outside->trial));
    return file_replace(state_path(court->arena, court->vault, outside->id, "json"),
                        span_of(json_format(court->arena, outside->state)), false);
}

static void convene(struct outside_trial *outside, struct court *court)
{
    struct prober *prober =
        prober_new(court->arena, court->vault, &court->roots, court->vault->now);
    struct brief brief = brief_of(court->arena, outside->memory);

    prober_prefer_root(prober, measure_root(outside->memory));
    outside->trial = trial_open(court->arena, prober, court->model, court->vault->now, &brief);
}

struct error *outside_open(struct outside_trial *out, struct court *court, const char *ref,
                           json_t *flags)
{
    struct arena *arena = court->arena;
    struct shelf shelf = {.arena = arena, .vault = court->vault};
    const char *folder = vault_state_path(arena, court->vault, "trials"), *obstacle;
    struct memory *memory;
    struct error *err;

    if (!folder)
        return error_new(ERROR_INPUT, "%s is not in a git repository", court->vault->folder);
    if ((err = index_fresh(court->vault)) || (err = find_ref(&memory, &shelf, ref)))
        return err;
    if ((obstacle = brief_obstacle(arena, &court->roots, memory)))
        return error_new(ERROR_INPUT, "%s cannot be tried here: %s", ref, obstacle);
    if (!memory->claim)
        return error_new(ERROR_INPUT, "a trial is about one claim; name it as %s:LINE",
                         memory->path);
    forget_old_trials(arena, folder);

    *out = (struct outside_trial){
        .id = ruling_new_id(arena, memory), .state = json_new_object(arena), .memory = memory};
    json_set_text(out->state, "path", memory->path);
    json_set_text(out->state, "words", memory->words);
    json_set_count(out->state, "occurrence", (size_t)memory->occurrence);
    json_set_text(out->state, "date", clock_format_day(arena, court->vault->today));
    json_object_set(out->state, "flags", flags);
    convene(out, court);
    return save(court, out);
}

struct error *outside_load(struct outside_trial *out, struct arena *arena, struct vault *vault,
                           const char *id)
{
    bool is_id = *id == 't' && !id[1 + strspn(id + 1, "0123456789abcdef")];
    const char *path = is_id ? state_path(arena, vault, id, "json") : NULL;
    struct span text = {0};
    struct error *err;

    *out = (struct outside_trial){.id = id};
    /* Agents make several calls at once, and each observation needs its own number. */
    if (path && file_exists(path) &&
        ((err = file_lock(arena, state_path(arena, vault, id, "lock"), LOCK_WAIT_MS)) ||
         (err = file_read_if_present(&text, arena, path, STATE_LIMIT))))
        return err;
    if (text.data && (err = json_parse(&out->state, arena, text)))
        return error_context(err, "%s", path);

    int64_t day = clock_parse_day(json_get_text(out->state, "date"));

    if (day == NO_DAY || vault->today > day + 1)
        return error_new(ERROR_MISSING,
                         "no trial '%s' is open; start one with 'doxa trial open REF'", id);
    return NULL;
}

/* `memory` is left NULL if the claim has changed. */
static struct error *resume(struct outside_trial *outside, struct court *court)
{
    struct shelf shelf = {.arena = court->arena, .vault = court->vault};
    const json_t *state = outside->state;
    struct memory *memory;
    struct error *err = brief_find(&memory, &shelf, text_or(json_get_text(state, "path"), ""),
                                   json_get_text(state, "words"),
                                   json_integer_value(json_object_get(state, "occurrence")));

    if (err || !(outside->memory = memory))
        return err;
    convene(outside, court);
    return trial_restore(outside->trial, state);
}

struct error *outside_probe(const struct observation **out, struct court *court,
                            struct outside_trial *outside, const char *tool,
                            const json_t *arguments)
{
    struct error *err;

    if (!probe_is_tool(tool))
        return error_new(
            ERROR_INPUT,
            "'%s' is not a probe: use list, read, grep, stat, history, run, get or vault", tool);
    if ((err = resume(outside, court)))
        return err;
    if (!outside->memory)
        return error_new(ERROR_INPUT,
                         "the claim has changed since the trial began; open a new one");
    if (outside->trial->observations.count >= MOST_OBSERVATIONS)
        return error_new(ERROR_INPUT, "a trial has at most %d observations; give a verdict",
                         MOST_OBSERVATIONS);
    *out = trial_probe(outside->trial, tool, arguments);
    return save(court, outside);
}

static void close_trial(struct court *court, const struct outside_trial *outside)
{
    if (court->dry_run)
        return;
    unlink(state_path(court->arena, court->vault, outside->id, "json"));
    unlink(state_path(court->arena, court->vault, outside->id, "lock"));
}

struct error *outside_verdict(struct result *out, const char **objection, struct court *court,
                              struct outside_trial *outside, const json_t *verdict)
{
    struct error *err = resume(outside, court);

    *objection = NULL;
    *out = (struct result){.memory = outside->memory, .by = "trial", .trial = outside->id};
    if (!err && !outside->memory) {
        out->verdict.reason = "The claim changed during the trial, so the verdict was dropped.";
        close_trial(court, outside);
        return NULL;
    }
    if (err || (err = trial_submit(objection, outside->trial, verdict)))
        return err;
    if (!outside->trial->decided) {
        out->verdict.reason = *objection;
        return court->dry_run ? NULL : save(court, outside);
    }

    struct ruling ruling = {.trial = outside->id,
                            .by = text_or(court->vault->source, "an outside agent"),
                            .seen = outside->memory,
                            .day = clock_parse_day(json_get_text(outside->state, "date"))};

    *objection = NULL;
    if (!(err = court_rule(out, court->arena, court, &ruling, outside->trial, NULL)))
        close_trial(court, outside);
    return err;
}

json_t *outside_opening_json(struct arena *arena, const struct outside_trial *outside)
{
    json_t *json = json_new_object(arena);

    json_set_text(json, "trial", outside->id);
    json_object_set(json, "memory", memory_json(arena, outside->memory));
    json_set_text(json, "instructions", trial_instructions());
    json_set_text(json, "prompt", trial_prompt(outside->trial));
    json_object_set(json, "tools", trial_tools(outside->trial));
    return json;
}

json_t *outside_probe_json(struct arena *arena, const struct outside_trial *outside,
                           const struct observation *observation)
{
    json_t *json = json_new_object(arena);

    json_set_count(json, "observation", outside->trial->observations.count);
    json_set_text(json, "output", observation_format(arena, observation));
    json_set_text(json, "state", observation_state_name(observation->state));
    return json;
}

json_t *outside_verdict_json(struct arena *arena, const struct result *result,
                             const char *objection)
{
    json_t *json = result_json(arena, result);

    json_set_flag(json, "open", objection != NULL);
    return json;
}
