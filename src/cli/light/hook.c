#include "context/hook.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/process.h"
#include "base/system.h"
#include "cli/deadline.h"
#include "cli/front.h"
#include "cli/output.h"
#include "context/edit.h"

#include <unistd.h>

enum { INPUT_LIMIT = 16 * MIB, INGEST_START_MS = 60000 };

#define OFF_SWITCH "DOXA_NO_HOOK"

static const struct flag flags[] = {
    {"timeout", "SECONDS", "say nothing rather than take longer; 3 by default", 0}, {0}};

struct errand {
    const struct call *call;
    int64_t limit_ms;
    struct hook_event event;
    struct vaults vaults;
    struct strings problems;
};

static struct error *start_ingest(const struct errand *errand)
{
    struct arena *arena = errand->call->arena;
    const struct vault *vault = hook_learning_vault(&errand->vaults);
    struct process_result result;

    if (!vault || !errand->event.transcript || !file_exists(errand->event.transcript))
        return NULL;

    struct error *err = process_run(
        &result, arena,
        &(struct process_request){
            process_arguments(arena, text_or(system_own_program(arena), "doxa"), "-C",
                              vault->folder, "ingest", "--background", "--",
                              errand->event.transcript, NULL),
            .variables = process_arguments(arena, OFF_SWITCH "=1", NULL),
            .timeout_ms = INGEST_START_MS,
            /* In a group of its own, it would take the ingest that it leaves behind with it. */
            .foreground = true});

    if (!err && result.status)
        err = error_new(ERROR_SYSTEM, "%s", process_failure(arena, &result));
    return error_context(err, "cannot start an ingest");
}

static void keep_problem(struct errand *errand, struct error *err)
{
    if (err)
        ARRAY_PUSH(errand->call->arena, &errand->problems, error_take(errand->call->arena, err));
}

static void answer(struct errand *errand)
{
    struct arena *arena = errand->call->arena;
    struct conversation *conversation = NULL;
    const char *text = "";

    /* Without the full program, reading goes on as far as this one can take it. */
    ARRAY_EACH (vault, &errand->vaults)
        keep_problem(errand, front_prepare(errand->call, *vault));
    if (errand->vaults.count) {
        struct error *err = conversation_open(&conversation, arena, errand->vaults.items[0],
                                              &errand->event, errand->limit_ms);

        if (error_failed(err))
            return;
        text = conversation_answer(&errand->problems, conversation, &errand->vaults);
    }

    const json_t *reply = hook_reply(arena, &errand->event, text, &errand->problems);

    if (reply)
        print_json(arena, reply);
    if (conversation && deadline_is_awaited())
        conversation_save(conversation);
}

static void answer_edit(struct errand *errand)
{
    struct arena *arena = errand->call->arena;
    const char *text = edit_answer(&errand->problems, arena, &errand->event, &errand->vaults);
    const json_t *reply = hook_reply(arena, &errand->event, text, &errand->problems);

    if (reply)
        print_json(arena, reply);
    /* An answer that missed the deadline comes with the next edit. */
    if (*text && !deadline_is_awaited())
        edit_keep_untold(arena, &errand->event, &errand->vaults, text);
}

static struct error *work(void *context)
{
    struct errand *errand = context;
    struct arena *arena = errand->call->arena;
    struct conversation *conversation;
    struct span input;
    struct error *err;

    if ((err = deadline_take_input(&input, arena, INPUT_LIMIT)) ||
        (err = hook_read_event(&errand->event, arena, input)) || errand->event.moment == HOOK_OTHER)
        return err;

    struct arena *vaults_arena = arena_new();

    errand->vaults =
        hook_open_vaults(&errand->problems, vaults_arena, &errand->event, errand->call->folder);
    if (errand->event.moment == HOOK_COMPACTION && errand->vaults.count)
        error_free(
            conversation_open(&conversation, arena, errand->vaults.items[0], &errand->event, 0));
    if (errand->event.moment == HOOK_START || errand->event.moment == HOOK_PROMPT)
        answer(errand);
    else if (errand->event.moment == HOOK_EDIT)
        answer_edit(errand);
    else
        keep_problem(errand, start_ingest(errand));
    ARRAY_EACH (problem, &errand->problems)
        complain("%s", *problem);
    /* A database that is not closed leaves its log, which every later call would have to replay. */
    arena_free(vaults_arena);
    return NULL;
}

static struct error *run(struct call *call)
{
    double seconds = 3;

    if (call_has(call, "timeout") &&
        !(text_to_number(&seconds, call_value(call, "timeout")) && seconds > 0 && seconds <= 600))
        return error_new(ERROR_INPUT, "--timeout takes seconds, up to 600");
    /* An agent that doxa itself started would be told of the claim on trial, and would be ingested.
     */
    if (environment_get(OFF_SWITCH) || environment_get("DOXA_MCP_CONFIG"))
        return NULL;
    if (isatty(STDIN_FILENO))
        return error_new(ERROR_INPUT,
                         "an agent program runs this command; see 'doxa setup --help'");

    struct errand errand = {call, .limit_ms = (int64_t)(seconds * 1000)};

    return deadline_run(work, &errand, errand.limit_ms);
}

const struct command command_hook = {
    .name = "hook",
    .summary = "answer an agent program's event with warnings and context",
    .group = GROUP_CONNECTING,
    .needs = NEEDS_NOTHING,
    .never_fails = true,
    .flags = {flags},
    .run = run,
};
