#include "falsify/agent_trial.h"

#include "anchor/audit.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/state_file.h"
#include "falsify/brief.h"
#include "falsify/gate.h"
#include "index/index.h"

#include <string.h>
#include <unistd.h>

enum { NAME_CHARACTERS = 100, LOCK_WAIT_MS = 600000, STATE_LIMIT = 64 * MIB };

static char *state_path(struct arena *arena, const struct vault *vault, const char *id,
                        const char *extension)
{
    return vault_state_path(arena, vault, arena_printf(arena, "trials/%s.%s", id, extension));
}

/* The saved state of the claim with that place in the trial. */
static json_t *claim_state(const struct agent_trial *driven, size_t place)
{
    return json_array_get(json_object_get(driven->state, "claims"), place);
}

static bool is_settled(const struct agent_trial *driven, size_t place)
{
    return json_get_flag(claim_state(driven, place), "settled", false);
}

json_t *agent_trial_remaining(struct arena *arena, const struct agent_trial *driven)
{
    json_t *numbers = json_new_array(arena);

    for (size_t i = 0; i < driven->memories.count; i++)
        if (!is_settled(driven, i))
            json_array_append_new(numbers, json_integer((json_int_t)i + 1));
    return numbers;
}

/* Saves the trial, or forgets it once every claim is settled. */
static struct error *save(struct run_settings *run_settings, struct agent_trial *driven)
{
    struct arena *arena = run_settings->arena;
    const char *path = state_path(arena, run_settings->vault, driven->id, "json");

    if (!json_array_size(agent_trial_remaining(arena, driven))) {
        unlink(path);
        unlink(state_path(arena, run_settings->vault, driven->id, "lock"));
        return NULL;
    }
    for (size_t i = 0; i < driven->joint->claims.count; i++)
        trial_save(claim_state(driven, i), driven->joint->claims.items[i]);
    /* The observations that were restored, and the citations of them, borrow from the old list. */
    json_own(arena, json_incref(json_object_get(driven->state, "observations")));
    json_object_set(driven->state, "observations",
                    observations_save(arena, driven->joint->observations));
    return file_replace(path, span_of(json_format(arena, driven->state)), false);
}

static json_t *new_claim_state(struct arena *arena, const struct memory *memory)
{
    struct claim_bookmark bookmark = brief_bookmark(memory);
    json_t *state = json_new_object(arena);

    json_set_text(state, "path", bookmark.path);
    json_set_text(state, "words", bookmark.text_hash);
    json_set_count(state, "occurrence", (size_t)bookmark.occurrence);
    json_set_text(state, "headings", bookmark.headings);
    /* What a verdict may call it, even after other verdicts have moved it. */
    json_set_text(state, "line", arena_printf(arena, "%s:%zu", memory->path, memory->line));
    json_set_present(state, "id", memory->id);
    json_set_text(state, "text", memory->text);
    return state;
}

/* Binds the claims' anchors again, since they lead to the evidence, and loads the claims with them.
 */
static struct error *refresh_anchors(struct memories *memories, struct run_settings *run_settings)
{
    struct note_cache note_cache = {.arena = run_settings->arena, .vault = run_settings->vault};
    struct strings paths = {0};

    ARRAY_EACH (memory, memories)
        ARRAY_PUSH(note_cache.arena, &paths, (*memory)->path);
    strings_sort_unique(&paths);

    struct error *err =
        audit_notes(note_cache.arena, note_cache.vault, &run_settings->roots, &paths);

    for (size_t i = 0; !err && i < memories->count; i++) {
        struct memory *fresh;

        err = brief_find(&fresh, &note_cache, brief_bookmark(memories->items[i]));
        if (fresh)
            memories->items[i] = fresh;
    }
    return err;
}

struct error *agent_trial_open(struct agent_trial *out, struct run_settings *run_settings,
                               const struct strings *refs, json_t *flags)
{
    struct arena *arena = run_settings->arena;
    const char *folder = vault_state_path(arena, run_settings->vault, "trials");
    json_t *claims = json_new_array(arena);
    struct error *err;

    *out = (struct agent_trial){.state = json_new_object(arena)};
    if (!folder)
        return error_new(ERROR_INPUT, "%s is not in a git repository", run_settings->vault->folder);
    if ((err = index_fresh(run_settings->vault)) ||
        (err = agent_trial_choose(&out->memories, &out->left, run_settings, refs)))
        return err;
    if (!out->memories.count)
        return NULL;
    if ((err = refresh_anchors(&out->memories, run_settings)))
        return err;
    state_files_expire(arena, folder, 1);

    out->id = ruling_new_id(arena, out->memories.items[0]);
    out->joint = run_convene(arena, run_settings, &out->memories);
    ARRAY_EACH (memory, &out->memories)
        json_array_append(claims, new_claim_state(arena, *memory));
    json_object_set(out->state, "claims", claims);
    json_set_text(out->state, "date", clock_format_day(arena, run_settings->vault->today));
    json_object_set(out->state, "flags", flags);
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

    if (day == NO_DAY || vault->today > day + 1 || !claim_state(out, 0))
        return error_new(ERROR_MISSING,
                         "no trial '%s' is open; start one with 'doxa trial open REF'", id);
    return NULL;
}

/* `out` is NULL if the claim has changed. */
static struct error *find_claim(struct memory **out, struct note_cache *note_cache,
                                const json_t *state)
{
    struct claim_bookmark bookmark = {
        text_or(json_get_text(state, "path"), ""), json_get_text(state, "words"),
        json_integer_value(json_object_get(state, "occurrence")), json_get_text(state, "headings")};

    return brief_find(out, note_cache, bookmark);
}

static struct error *resume(struct agent_trial *driven, struct run_settings *run_settings)
{
    struct arena *arena = run_settings->arena;
    struct note_cache note_cache = {.arena = arena, .vault = run_settings->vault};

    driven->joint = run_convene(arena, run_settings, &(struct memories){0});
    for (size_t i = 0; claim_state(driven, i); i++) {
        struct memory *memory = NULL;
        struct error *err =
            is_settled(driven, i) ? NULL : find_claim(&memory, &note_cache, claim_state(driven, i));

        if (err)
            return err;
        ARRAY_PUSH(arena, &driven->memories, memory);
        if (memory)
            trial_restore(run_add_claim(driven->joint, run_settings, memory),
                          claim_state(driven, i));
        else
            joint_trial_add(driven->joint, &(struct brief){.claim = ""})->stage = STAGE_DECIDED;
    }
    return observations_restore(driven->joint->observations, arena,
                                json_object_get(driven->state, "observations"));
}

struct error *agent_trial_probe(const struct numbered_observation **out,
                                struct run_settings *run_settings, struct agent_trial *driven,
                                const char *tool, const json_t *arguments)
{
    struct error *err;

    if (!probe_is_tool(tool))
        return error_new(
            ERROR_INPUT,
            "'%s' is not a probe: use list, read, grep, stat, history, run, get or vault", tool);
    if ((err = resume(driven, run_settings)))
        return err;

    struct joint_trial *joint = driven->joint;

    if (!joint_trial_remaining(joint).count)
        return error_new(ERROR_INPUT,
                         "the claim has changed since the trial began; open a new one");
    *out = observations_probe(joint->observations, joint->arena, joint->prober, tool, arguments);
    if (!*out)
        return error_new(ERROR_INPUT, "a trial has at most %d probes; give a verdict", MOST_PROBES);
    return save(run_settings, driven);
}

static bool is_named(const struct agent_trial *driven, size_t place, const json_t *name)
{
    static const char *const keys[] = {"line", "id", "text"};
    const char *text = json_string_value(name);

    if (!name || json_is_null(name))
        return driven->memories.count == 1;
    if (joint_trial_claim(driven->joint, name) == driven->joint->claims.items[place])
        return true;
    for (size_t i = 0; text && i < COUNT_OF(keys); i++)
        if (text_equal(text, json_get_text(claim_state(driven, place), keys[i])))
            return true;
    return false;
}

static bool has_verdict_on(const struct agent_verdicts *verdicts, size_t claim)
{
    ARRAY_EACH (verdict, verdicts)
        if (verdict->claim == claim)
            return true;
    return false;
}

/* Adds an item for the open claim that a verdict names. */
static struct error *address_verdict(struct agent_verdicts *out, const struct agent_trial *driven,
                                     const json_t *verdict)
{
    struct arena *arena = driven->joint->arena;
    const json_t *name = json_object_get(verdict, "claim");

    for (size_t i = 0; i < driven->memories.count; i++) {
        if (is_settled(driven, i) || !is_named(driven, i, name))
            continue;
        if (has_verdict_on(out, i + 1))
            return error_new(ERROR_INPUT, "there are two verdicts on claim %zu", i + 1);
        ARRAY_PUSH(arena, out, (struct agent_verdict){.claim = i + 1});
        return NULL;
    }

    const char *remaining = json_format(arena, agent_trial_remaining(arena, driven));

    if (!name)
        return error_new(ERROR_INPUT, "each verdict needs a \"claim\", one of %s", remaining);
    return error_new(ERROR_INPUT, "no claim %s is open in this trial, only %s",
                     text_one_line(arena, json_format(arena, name), NAME_CHARACTERS), remaining);
}

static struct error *settle(struct agent_verdict *verdict, struct run_settings *run_settings,
                            struct agent_trial *driven, struct map *ignored)
{
    struct arena *arena = run_settings->arena;
    struct note_cache note_cache = {.arena = arena, .vault = run_settings->vault};
    struct trial *trial = driven->joint->claims.items[verdict->claim - 1];
    json_t *state = claim_state(driven, verdict->claim - 1);
    struct ruling ruling = {
        .trial = ruling_claim_id(arena, driven->id, verdict->claim, driven->memories.count),
        .by = text_or(run_settings->vault->source, "an outside agent"),
        .day = clock_parse_day(json_get_text(driven->state, "date"))};
    struct memory *memory = NULL;
    struct error *err;

    /* The verdicts before this one may have moved it. */
    if (driven->memories.items[verdict->claim - 1] &&
        (err = find_claim(&memory, &note_cache, state)))
        return err;
    ruling.seen = memory;
    verdict->result = (struct result){.memory = memory, .by = "trial", .trial = ruling.trial};
    if (!memory) {
        verdict->result.verdict.reason = VERDICT_DROPPED;
    } else if (trial->stage == STAGE_OPEN) {
        verdict->result.verdict.reason = verdict->objection = trial->objection;
        return NULL;
    } else if ((err = run_apply_verdict(&verdict->result, run_settings, &ruling, trial, NULL,
                                        ignored))) {
        return err;
    }
    json_set_flag(state, "settled", true);
    return NULL;
}

struct error *agent_trial_verdicts(struct agent_verdicts *out, struct run_settings *run_settings,
                                   struct agent_trial *driven, const json_t *given)
{
    json_t *list = json_new_array(run_settings->arena);
    struct map ignored = {0};
    struct error *err = resume(driven, run_settings);

    *out = (struct agent_verdicts){0};
    if (json_is_array(given))
        json_array_extend(list, (json_t *)given);
    else
        json_array_append(list, (json_t *)given);
    for (size_t i = 0; !err && i < json_array_size(list); i++)
        err = address_verdict(out, driven, json_array_get(list, i));
    if (err)
        return err;

    for (size_t i = 0; i < out->count; i++)
        if (driven->memories.items[out->items[i].claim - 1])
            trial_submit(driven->joint->claims.items[out->items[i].claim - 1],
                         json_array_get(list, i));
    if ((err = gate_consult(&driven->joint->claims)))
        return err;
    for (size_t i = 0; !err && i < out->count; i++)
        err = settle(&out->items[i], run_settings, driven, &ignored);
    return run_settings->dry_run ? err : error_first(err, save(run_settings, driven));
}

json_t *agent_trial_opening_json(struct arena *arena, const struct agent_trial *driven)
{
    json_t *json = json_new_object(arena), *memories = memories_json(arena, &driven->memories);

    for (size_t i = 0; i < json_array_size(memories); i++)
        json_set_count(json_array_get(memories, i), "claim", i + 1);
    json_set_text(json, "trial", driven->id);
    if (driven->memories.count == 1)
        json_object_set(json, "memory", memory_json(arena, driven->memories.items[0]));
    json_object_set(json, "memories", memories);
    json_set_count(json, "left", driven->left);
    if (!driven->id)
        return json;
    json_set_text(json, "instructions", joint_trial_instructions());
    json_set_text(json, "prompt", joint_trial_prompt(driven->joint));
    json_object_set(json, "tools", joint_trial_tools(driven->joint));
    return json;
}

json_t *agent_trial_probe_json(struct arena *arena, const struct numbered_observation *observation)
{
    json_t *json = json_new_object(arena);

    json_set_count(json, "observation", observation->number);
    json_set_text(json, "output", observation_format(arena, &observation->seen));
    json_set_text(json, "state", observation_state_name(observation->seen.state));
    return json;
}

json_t *agent_trial_verdict_json(struct arena *arena, const struct agent_trial *driven,
                                 const struct agent_verdict *verdict)
{
    json_t *json = result_json(arena, &verdict->result);

    json_set_count(json, "claim", verdict->claim);
    json_set_flag(json, "open", verdict->objection != NULL);
    json_object_set(json, "remaining", agent_trial_remaining(arena, driven));
    return json;
}
