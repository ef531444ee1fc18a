#include "net/agent.h"

#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/system.h"
#include "net/dialect.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

extern const char data_net_agents_json[];

enum { MESSAGE_LIMIT = 16 * MIB, SOCKET_PATIENCE_SECONDS = 10, FAILURE_CHARACTERS = 300 };

struct error *agent_configure(struct model *model, struct arena *arena, const json_t *command)
{
    const char *words = json_string_value(command);
    json_t *presets, *list = NULL;
    struct error *err;

    if ((err = json_parse(&presets, arena, span_of(data_net_agents_json))))
        return err;
    if (words && *words == '[' && (err = json_parse(&list, arena, span_of(words))))
        return error_context(err, "command");
    if (words && !list) {
        const json_t *preset = json_object_get(presets, words);
        list = json_object_get(preset, "arguments");
        model->hidden_variables = json_strings(arena, json_object_get(preset, "keys"));
    }
    model->command =
        words && !list ? text_split(arena, words, ' ') : json_strings(arena, list ? list : command);
    if (!model->command.count)
        return error_new(ERROR_INPUT, "the provider command needs --command: claude-code, codex, "
                                      "or a program with its arguments");

    const char *program = process_find(arena, model->command.items[0]);
    if (!program)
        return error_new(ERROR_INPUT, "cannot find the agent program %s; give its full path",
                         model->command.items[0]);
    /* It starts in an empty folder, where a relative path would mean nothing. */
    model->command.items[0] = *program == '/' ? program : path_real(arena, program);
    return NULL;
}

/* ---- One request and one answer for each connection, each a JSON object. ---- */

static int open_socket(struct sockaddr_un *address, const char *path)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address->sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(address->sun_path, path, strlen(path) + 1);
    return system_socket();
}

/* A peer that has gone is noticed by whoever reads next. */
static void send_message(struct arena *arena, int peer, const json_t *message)
{
    struct span rest = span_of(json_format(arena, message));
    for (ssize_t sent;
         rest.length && (sent = send(peer, rest.data, rest.length, MSG_NOSIGNAL)) > 0;)
        rest = span_slice(rest, (size_t)sent, rest.length);
    shutdown(peer, SHUT_WR);
}

static struct error *receive_message(json_t **out, struct arena *arena, int peer)
{
    struct span text;
    struct error *err = file_read_stream(&text, arena, peer, "the relay's socket", MESSAGE_LIMIT);
    return err ? err : json_parse(out, arena, text);
}

static struct error *ask_parent(json_t **out, struct arena *arena, const char *path,
                                const json_t *request)
{
    struct sockaddr_un address;
    struct error *err;
    int peer = open_socket(&address, path);
    if (peer < 0 || connect(peer, (struct sockaddr *)&address, sizeof address) != 0) {
        err = error_errno("no trial is listening at %s", path);
    } else {
        send_message(arena, peer, request);
        err = receive_message(out, arena, peer);
    }
    if (peer >= 0)
        close(peer);
    return err;
}

struct error *agent_fetch_tools(json_t **out, struct arena *arena, const char *socket_path)
{
    return ask_parent(out, arena, socket_path, json_new_object(arena));
}

struct error *agent_forward_call(struct tool_result *out, struct arena *arena,
                                 const char *socket_path, const char *name, json_t *arguments)
{
    json_t *request = json_own(arena, json_pack("{ss sO*}", "tool", name, "arguments", arguments));
    json_t *answer = NULL;
    struct error *err = ask_parent(&answer, arena, socket_path, request);
    *out = (struct tool_result){.text = text_or(json_get_text(answer, "text"), ""),
                                .is_error = json_get_flag(answer, "is_error", true)};
    return err;
}

/* ---- The task's side ---- */

struct agent_session {
    struct arena *arena;
    const struct model_task *task;
    const char *folder, *socket_path;
    int listener;
    size_t steps, max_steps; /* each call counts, since replies cannot be told apart here */
    bool ended;
    /* The thread that waits for the program owns these until it closes `exited[1]`. */
    struct arena *child_arena;
    struct process_request request;
    struct process_result result;
    struct error *failure;
    int exited[2];
};

static void answer_relay(struct agent_session *session)
{
    struct arena *arena = session->arena;
    struct timeval patience = {.tv_sec = SOCKET_PATIENCE_SECONDS};
    json_t *request;
    int peer = system_accept(session->listener);
    if (peer < 0)
        return;
    setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);

    bool understood = !error_failed(receive_message(&request, arena, peer));
    if (understood && json_get_text(request, "tool")) {
        json_t *arguments = json_object_get(request, "arguments");
        arguments = arguments ? arguments : json_new_object(arena);
        struct tool_result result = task_call(arena, session->task, json_get_text(request, "tool"),
                                              json_is_object(arguments) ? arguments : NULL);
        json_t *answer = json_new_object(arena);
        json_set_text(answer, "text", result.text);
        json_set_flag(answer, "is_error", result.is_error);
        send_message(arena, peer, answer);
        session->ended = result.ends;
        session->steps++;
    } else if (understood) {
        send_message(arena, peer, session->task->tools);
    }
    close(peer);
}

static void *wait_for_program(void *context)
{
    struct agent_session *session = context;
    session->failure = process_run(&session->result, session->child_arena, &session->request);
    close(session->exited[1]);
    return NULL;
}

/* Serves until the task is over or the program exits, then waits for the program. */
static struct error *run_program(struct agent_session *session)
{
    pthread_t thread;
    if (system_pipe(session->exited) != 0)
        return error_errno("cannot make a pipe");
    if ((errno = pthread_create(&thread, NULL, wait_for_program, session))) {
        struct error *err = error_errno("cannot start a thread");
        close(session->exited[0]);
        close(session->exited[1]);
        return err;
    }
    struct pollfd watched[] = {{.fd = session->exited[0], .events = POLLIN},
                               {.fd = session->listener, .events = POLLIN}};
    while (!watched[0].revents && !session->ended && session->steps < session->max_steps)
        if (poll(watched, COUNT_OF(watched), -1) > 0 && watched[1].revents)
            answer_relay(session);
    close(session->listener);
    session->listener = -1;
    pthread_join(thread, NULL);
    close(session->exited[0]);
    return session->failure;
}

static struct error *listen_privately(struct agent_session *session)
{
    struct sockaddr_un address;
    struct error *err = scratch_folder(&session->folder, session->child_arena);
    if (err)
        return err;
    session->socket_path = path_join(session->arena, session->folder, "relay");
    session->listener = open_socket(&address, session->socket_path);
    if (session->listener < 0 ||
        bind(session->listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(session->listener, SOMAXCONN) != 0)
        return error_errno("cannot listen at %s", session->socket_path);
    return NULL;
}

/* NULL if the argument names something that has no value, as `--model={model}` may. */
static const char *fill_in(struct arena *arena, const char *argument, const json_t *values)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)values, name, value) {
        const char *at = strstr(argument, name);
        if (at && json_is_null(value))
            return NULL;
        if (at)
            return arena_printf(arena, "%.*s%s%s", (int)(at - argument), argument,
                                json_string_value(value), at + strlen(name));
    }
    return argument;
}

static struct error *prepare_request(struct agent_session *session, const struct model *model)
{
    struct arena *arena = session->arena;
    const struct model_task *task = session->task;
    struct process_request *request = &session->request;
    json_t *program = json_own(arena, json_text(system_own_program(arena)));
    json_t *relay =
        json_own(arena, json_pack("[s s o]", "trial", "relay", json_text(session->socket_path)));
    json_t *config = json_own(
        arena, json_pack("{s{s{sO sO}}}", "mcpServers", "doxa", "command", program, "args", relay));
    json_t *values = json_new_object(arena);
    json_set_text(values, "{mcp_config}", json_format(arena, config));
    json_set_text(values, "{mcp_program}", json_format(arena, program));
    json_set_text(values, "{mcp_arguments}", json_format(arena, relay));
    json_set_text(values, "{model}", model->name);

    ARRAY_EACH (argument, &model->command) {
        const char *filled = fill_in(arena, *argument, values);
        if (filled)
            ARRAY_PUSH(arena, &request->arguments, filled);
    }
    ARRAY_PUSH(arena, &request->variables,
               arena_printf(arena, "DOXA_MCP_CONFIG=%s", json_format(arena, config)));
    /* The programs prefer a key in the environment to their own login, and would bill it. */
    ARRAY_EACH (name, &model->hidden_variables)
        if (!text_equal(*name, model->key_variable))
            ARRAY_PUSH(arena, &request->variables, *name);
    request->input = span_of(arena_printf(arena, "%s\n\n%s\n", task->system, task->prompt));
    request->timeout_ms = model->timeout_ms;
    int64_t left = task->deadline_ms - clock_elapsed_ms();
    if (task->deadline_ms && left < request->timeout_ms)
        request->timeout_ms = left > 0 ? left : 1;
    request->folder = path_join(arena, session->folder, "work");
    return folder_make(request->folder);
}

/* Claude Code and Codex both end with a line of JSON that tells of usage, or of failure. */
static const char *read_report(struct model *model, struct arena *arena, struct span output)
{
    const char *failure = NULL;
    for (struct span line; span_next_line(&line, &output);) {
        json_t *event;
        if (error_failed(json_parse(&event, arena, line)))
            continue;
        const json_t *usage = json_object_get(event, "usage");
        model->usage.input_tokens += usage_count(usage, "input_tokens") +
                                     usage_count(usage, "cache_creation_input_tokens") +
                                     usage_count(usage, "cache_read_input_tokens");
        model->usage.cached_tokens += usage_count(usage, "cache_read_input_tokens") +
                                      usage_count(usage, "cached_input_tokens");
        model->usage.output_tokens += usage_count(usage, "output_tokens");
        if (json_get_flag(event, "is_error", false))
            failure = text_or(json_get_text(event, "result"), "it reported an error");
        if (text_equal(json_get_text(event, "type"), "turn.failed"))
            failure = text_or(json_get_text(json_object_get(event, "error"), "message"),
                              "it reported an error");
    }
    model->usage.requests++;
    return failure;
}

static struct error *judge_ending(const char **unfinished, struct agent_session *session,
                                  struct model *model)
{
    struct arena *arena = session->arena;
    size_t counted = model->usage.input_tokens;
    const char *failure = read_report(model, arena, session->result.output);
    /* A run's budget is in tokens, so a program that reports none must not be free. */
    if (model->usage.input_tokens == counted)
        model->usage.input_tokens += model_estimate_tokens(session->request.input.length);
    if (session->ended)
        *unfinished = NULL;
    else if (session->steps >= session->max_steps)
        *unfinished = "the model used up its steps";
    else if (session->result.timed_out)
        *unfinished = "the model used up its time";
    else
        *unfinished = "the agent left without an answer";
    /* One that called tools and then ran out of room still works. */
    bool worked = session->ended || session->steps >= session->max_steps ||
                  (session->result.timed_out && session->steps);
    if (worked || (!failure && session->result.status == 0))
        return NULL;
    failure = failure ? text_excerpt(arena, failure, FAILURE_CHARACTERS)
                      : process_failure(arena, &session->result);
    ARRAY_EACH (name, &model->hidden_variables)
        if (environment_get(*name) && !text_equal(*name, model->key_variable))
            return error_new(ERROR_SYSTEM,
                             "the agent program %s failed: %s; it was not given $%s, which "
                             "--key-variable %s would let it bill",
                             model->command.items[0], failure, *name, *name);
    return error_new(ERROR_SYSTEM, "the agent program %s failed: %s", model->command.items[0],
                     failure);
}

struct error *agent_converse(const char **unfinished, struct arena *arena, struct model *model,
                             const struct model_task *task)
{
    struct agent_session session = {.arena = arena,
                                    .task = task,
                                    .max_steps = task->max_steps + 3 * task->answers,
                                    .listener = -1,
                                    .child_arena = arena_new()};
    struct error *err;

    err = listen_privately(&session);
    if (!err)
        err = prepare_request(&session, model);
    if (!err)
        err = run_program(&session);
    if (!err)
        err = judge_ending(unfinished, &session, model);
    if (session.listener >= 0)
        close(session.listener);
    arena_free(session.child_arena);
    return err;
}
