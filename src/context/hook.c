#include "context/hook.h"

#include "base/encoding.h"
#include "base/environment.h"
#include "base/path.h"
#include "vault/project.h"

enum { PROBLEM_LENGTH = 400 };

/* Claude Code and Codex spell these with a capital, and Cursor without. */
static const struct {
    const char *name;
    enum hook_moment moment;
} moments[] = {
    {"SessionStart", HOOK_START},        {"UserPromptSubmit", HOOK_PROMPT},
    {"beforeSubmitPrompt", HOOK_PROMPT}, {"Stop", HOOK_PAUSE},
    {"SessionEnd", HOOK_PAUSE},          {"PreCompact", HOOK_COMPACTION},
    {"PostToolUse", HOOK_EDIT},
};

static const char *filled(const char *text)
{
    return text && *text ? text : NULL;
}

/* Claude Code and Codex send events of one shape, but keep their transcripts in different places.
 */
static enum agent_program program_of(const struct hook_event *event)
{
    const char *transcript = text_or(event->transcript, "");

    if (*event->name >= 'a')
        return AGENT_CURSOR;
    if (text_starts_with(path_name(transcript), "rollout-"))
        return AGENT_CODEX;
    if (strstr(transcript, "/.claude/projects/"))
        return AGENT_CLAUDE;
    return AGENT_UNKNOWN;
}

struct error *hook_read_event(struct hook_event *out, struct arena *arena, struct span input)
{
    json_t *json = NULL;
    struct error *err;

    if ((err = encoding_decode(&input, NULL, arena, input)) ||
        (err = json_parse_loosely(&json, NULL, arena, input)))
        return error_context(err, "standard input");

    const json_t *workspace = json_array_get(json_object_get(json, "workspace_roots"), 0);

    *out =
        (struct hook_event){.name = json_get_text(json, "hook_event_name"),
                            .folder = text_or(filled(json_get_text(json, "cwd")),
                                              text_or(filled(json_string_value(workspace)), ".")),
                            .conversation = text_or(json_get_text(json, "session_id"),
                                                    json_get_text(json, "conversation_id")),
                            .prompt = json_get_text(json, "prompt"),
                            .transcript = filled(json_get_text(json, "transcript_path"))};
    if (!out->name)
        return error_new(ERROR_INPUT, "standard input has no hook_event_name; see doxa-hook(1)");
    for (size_t i = 0; i < COUNT_OF(moments); i++)
        if (text_equal_nocase(moments[i].name, out->name))
            out->moment = moments[i].moment;
    out->program = program_of(out);
    return NULL;
}

static void add_vault(struct vaults *vaults, struct strings *problems, struct arena *arena,
                      const char *start)
{
    struct vault *vault = NULL;
    const char *problem = start ? error_take(arena, vault_open(&vault, arena, start)) : NULL;

    if (problem && !strings_contain(problems, problem))
        ARRAY_PUSH(arena, problems, problem);
    if (!start || problem)
        return;
    ARRAY_EACH (known, vaults)
        if (text_equal((*known)->folder, vault->folder))
            return;
    ARRAY_PUSH(arena, vaults, vault);
}

/* False if the folder has neither kind of vault. */
static bool add_vaults_of(struct vaults *vaults, struct strings *problems, struct arena *arena,
                          const char *written)
{
    const char *folder = written ? path_real(arena, written) : NULL;
    const char *around = folder ? project_nearest_with(arena, folder, VAULT_CONFIG) : NULL;
    const char *private = folder ? project_private_vault(arena, folder) : NULL;

    add_vault(vaults, problems, arena, around);
    add_vault(vaults, problems, arena, private);
    return around || private;
}

struct vaults hook_open_vaults(struct strings *problems, struct arena *arena,
                               const struct hook_event *event, const char *named)
{
    struct vaults vaults = {0};

    add_vault(&vaults, problems, arena, text_or(named, environment_get("DOXA_VAULT")));
    /* The agent may have wandered out of its project. */
    if (!add_vaults_of(&vaults, problems, arena, event->folder))
        add_vaults_of(&vaults, problems, arena, environment_get("CLAUDE_PROJECT_DIR"));
    return vaults;
}

struct vault *hook_learning_vault(const struct vaults *vaults)
{
    struct vault *chosen = NULL;

    ARRAY_EACH (item, vaults) {
        const json_t *machine = (*item)->machine;

        if (json_get_flag(json_object_get(machine, "ingest"), "automatic", false) &&
            (!chosen || json_get_text(machine, "project")))
            chosen = *item;
    }
    return chosen;
}

json_t *hook_reply(struct arena *arena, const struct hook_event *event, const char *text,
                   const struct strings *problems)
{
    json_t *reply = json_new_object(arena);

    if (*text && event->program == AGENT_CURSOR) {
        if (event->moment == HOOK_PROMPT)
            json_set_flag(reply, "continue", true);
        json_set_text(reply, "additional_context", text);
    } else if (*text) {
        json_object_set_new(reply, "hookSpecificOutput",
                            json_pack("{ssso}", "hookEventName", event->name, "additionalContext",
                                      json_text(text)));
    }
    /* Nobody reads a hook's standard error, and a memory that is silently off is worse than none.
     */
    if (problems->count && event->moment == HOOK_START && event->program != AGENT_CURSOR)
        json_set_text(reply, "systemMessage",
                      arena_printf(arena, "doxa: %s",
                                   text_one_line(arena, problems->items[0], PROBLEM_LENGTH)));
    return json_object_size(reply) ? reply : NULL;
}
