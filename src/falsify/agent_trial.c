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

static struct error *save(struct run_settings *run_settings, struct agent_trial *driven)
{
    json_object_update(driven->state, trial_save(driven->trial));
    return file_replace(state_path(run_settings->arena, run_settings->vault, driven->id, "json"),
                        span_of(json_format(run_settings->arena, driven->state)), false);
}

static void convene(struct agent_trial *driven, struct run_settings *run_settings)
{
    struct prober *prober = prober_new(run_settings->arena, run_settings->vault,
                                       &run_settings->roots, run_settings->vault->now);
    struct brief brief = brief_of(run_settings->arena, driven->memory);

    prober_prefer_root(prober, measure_root(driven->memory));
    driven->trial = trial_open(run_settings->arena, prober, run_settings->model,
                               run_settings->vault->now, &brief);
}

struct error *agent_trial_open(struct agent_trial *out, struct run_settings *run_settings,
                               const char *ref, json_t *flags)
{
    struct arena *arena = run_settings->arena;
    struct note_cache note_cache = {.arena = arena, .vault = run_settings->vault};
    const char *folder = vault_state_path(arena, run_settings->vault, "trials"), *obstacle;
    struct memory *memory;
    struct error *err;

    if (!folder)
        return error_new(ERROR_INPUT, "%s is not in a git repository", run_settings->vault->folder);
    if ((err = index_fresh(run_settings->vault)) || (err = find_ref(&memory, &note_cache, ref)))
        return err;
    if ((obstacle = brief_obstacle(arena, &run_settings->roots, memory)))
        return error_new(ERROR_INPUT, "%s cannot be tried here: %s", ref, obstacle);
    if (!memory->claim)
        return error_new(ERROR_INPUT, "a trial is about one claim; name it as %s:LINE",
                         memory->path);
    forget_old_trials(arena, folder);

    *out = (struct agent_trial){
        .id = ruling_new_id(arena, memory), .state = json_new_object(arena), .memory = memory};
    json_set_text(out->state, "path", memory->path);
    json_set_text(out->state, "words", memory->text_hash);
    json_set_count(out->state, "occurrence", (size_t)memory->occurrence);
    json_set_text(out->state, "date", clock_format_day(arena, run_settings->vault->today));
    json_object_set(out->state, "flags", flags);
    convene(out, run_settings);
    return save(run_settings, out);
}

struct error *agent_trial_load(struct agent_trial *out, struct arena *arena, struct vault *vault,
                               const char *id)
{
    bool is_id = *id == 't' && !id[1 + strspn(id + 1, "0123456789abcdef")];
    const char *path = is_id ? state_path(arena, vault, id, "json") : NULL;
    struct span text = {0};
    struct error *err;

    *out = (struct agent_trial){.id = id};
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
static struct error *resume(struct agent_trial *driven, struct run_settings *run_settings)
{
    struct note_cache note_cache = {.arena = run_settings->arena, .vault = run_settings->vault};
    const json_t *state = driven->state;
    struct memory *memory;
    struct error *err = brief_find(&memory, &note_cache, text_or(json_get_text(state, "path"), ""),
                                   json_get_text(state, "words"),
                                   json_integer_value(json_object_get(state, "occurrence")));

    if (err || !(driven->memory = memory))
        return err;
    convene(driven, run_settings);
    return trial_restore(driven->trial, state);
}

struct error *agent_trial_probe(const struct observation **out, struct run_settings *run_settings,
                                struct agent_trial *driven, const char *tool,
                                const json_t *arguments)
{
    struct error *err;

    if (!probe_is_tool(tool))
        return error_new(
            ERROR_INPUT,
            "'%s' is not a probe: use list, read, grep, stat, history, run, get or vault", tool);
    if ((err = resume(driven, run_settings)))
        return err;
    if (!driven->memory)
        return error_new(ERROR_INPUT,
                         "the claim has changed since the trial began; open a new one");
    if (driven->trial->observations.count >= MOST_OBSERVATIONS)
        return error_new(ERROR_INPUT, "a trial has at most %d observations; give a verdict",
                         MOST_OBSERVATIONS);
    *out = trial_probe(driven->trial, tool, arguments);
    return save(run_settings, driven);
}

static void close_trial(struct run_settings *run_settings, const struct agent_trial *driven)
{
    if (run_settings->dry_run)
        return;
    unlink(state_path(run_settings->arena, run_settings->vault, driven->id, "json"));
    unlink(state_path(run_settings->arena, run_settings->vault, driven->id, "lock"));
}

struct error *agent_trial_verdict(struct result *out, const char **objection,
                                  struct run_settings *run_settings, struct agent_trial *driven,
                                  const json_t *verdict)
{
    struct error *err = resume(driven, run_settings);

    *objection = NULL;
    *out = (struct result){.memory = driven->memory, .by = "trial", .trial = driven->id};
    if (!err && !driven->memory) {
        out->verdict.reason = "The claim changed during the trial, so the verdict was dropped.";
        close_trial(run_settings, driven);
        return NULL;
    }
    if (err || (err = trial_submit(objection, driven->trial, verdict)))
        return err;
    if (!driven->trial->decided) {
        out->verdict.reason = *objection;
        return run_settings->dry_run ? NULL : save(run_settings, driven);
    }

    struct ruling ruling = {.trial = driven->id,
                            .by = text_or(run_settings->vault->source, "an outside agent"),
                            .seen = driven->memory,
                            .day = clock_parse_day(json_get_text(driven->state, "date"))};

    *objection = NULL;
    if (!(err = run_apply_verdict(out, run_settings->arena, run_settings, &ruling, driven->trial,
                                  NULL)))
        close_trial(run_settings, driven);
    return err;
}

json_t *agent_trial_opening_json(struct arena *arena, const struct agent_trial *driven)
{
    json_t *json = json_new_object(arena);

    json_set_text(json, "trial", driven->id);
    json_object_set(json, "memory", memory_json(arena, driven->memory));
    json_set_text(json, "instructions", trial_instructions());
    json_set_text(json, "prompt", trial_prompt(driven->trial));
    json_object_set(json, "tools", trial_tools(driven->trial));
    return json;
}

json_t *agent_trial_probe_json(struct arena *arena, const struct agent_trial *driven,
                               const struct observation *observation)
{
    json_t *json = json_new_object(arena);

    json_set_count(json, "observation", driven->trial->observations.count);
    json_set_text(json, "output", observation_format(arena, observation));
    json_set_text(json, "state", observation_state_name(observation->state));
    return json;
}

json_t *agent_trial_verdict_json(struct arena *arena, const struct result *result,
                                 const char *objection)
{
    json_t *json = result_json(arena, result);

    json_set_flag(json, "open", objection != NULL);
    return json;
}
