#include "ingest/ingest.h"
#include "base/system.h"
#include "cli/models.h"
#include "cli/writing.h"

#include <fcntl.h>
#include <unistd.h>

static const struct flag flags[] = {
    {"speaker", "NAME", "standard input is one turn of theirs; in a FILE, who the user is", 0},
    {"listener", "NAME", "who is spoken to; self is the agent", 0},
    {"no-model", NULL, "use the patterns alone, even if a model is set", 0},
    {"background", NULL, "return at once, and do the work in another process", 0},
    {0},
};

struct progress_so_far {
    const struct call *call;
    json_t *items, *commit;
    struct buffer diff;
};

static void report(void *context, const struct receipt *receipt)
{
    struct progress_so_far *so_far = context;
    struct arena *arena = arena_new();
    struct call call = *so_far->call;

    call.arena = arena;
    if (call.json) {
        json_array_extend(so_far->items, memories_json(arena, &receipt->memories));
        buffer_add_text(&so_far->diff, receipt->diff);
        if (receipt->commit)
            so_far->commit = json_own(so_far->call->arena, json_text(receipt->commit));
    } else if (receipt->changed) {
        ARRAY_EACH (memory, &receipt->memories)
            print_memory(&call, *memory);
        print_receipt(&call, receipt);
    }
    arena_free(arena);
}

static void print_tally(const struct call *call, const struct ingest_tally *tally,
                        const struct progress_so_far *so_far)
{
    json_t *json = json_new_object(call->arena);

    if (tally->broken)
        vault_warn(call->vault, "skipped %s; a half-written one is read once it is complete",
                   text_count(call->arena, tally->broken, "broken line"));
    if (tally->unanswered)
        vault_warn(call->vault, "the model gave no usable answer for %s",
                   text_count(call->arena, tally->unanswered, "turn"));
    if (!call->json) {
        say("Read %s: added %zu, confirmed %zu, refined %zu, dropped %zu.\n",
            text_count(call->arena, tally->turns, "new turn"), tally->added, tally->confirmed,
            tally->refined, tally->dropped);
        return;
    }
    json_object_set(json, "items", so_far->items);
    json_object_set(json, "commit", so_far->commit);
    json_set_present(json, "diff", call->dry_run ? so_far->diff.data : NULL);
    json_set_count(json, "turns", tally->turns);
    json_set_count(json, "skipped", tally->broken);
    json_set_count(json, "added", tally->added);
    json_set_count(json, "confirmed", tally->confirmed);
    json_set_count(json, "refined", tally->refined);
    json_set_count(json, "dropped", tally->dropped);
    json_set_count(json, "unanswered", tally->unanswered);
    print_json(call->arena, json);
}

static struct error *choose_model(struct ingest_request *request, const struct call *call)
{
    return call_has(call, "no-model") ? NULL
                                      : call_model(&request->model, call, call_model_flags(call));
}

/* Lets go of the caller's pipes, which would make it wait, and opens the vault afresh. */
__attribute__((noreturn)) static void work_detached(const struct call *call,
                                                    struct ingest_request *request)
{
    int nothing = open("/dev/null", O_RDWR);
    struct ingest_tally tally;
    struct vault *vault;
    struct error *err;

    setsid();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    system_close_from(STDERR_FILENO + 1);
    if (!(err = vault_open(&vault, call->arena, call->vault->folder)) &&
        !(err = choose_model(request, call)))
        err = ingest(&tally, vault, request);
    ingest_keep_failure(call->vault, err);
    _exit(0);
}

static struct error *run_in_background(const struct call *call, struct ingest_request *request)
{
    struct error *err;

    if (call->dry_run)
        return error_new(ERROR_INPUT, "--dry-run shows nothing with --background; choose one");
    request->patient = true;
    request->only_queued = !request->path;
    if (request->only_queued && (err = ingest_enqueue(call->vault, request)))
        return err;

    pid_t child = fork();

    if (child == 0)
        work_detached(call, request);
    if (child < 0)
        return error_errno("cannot start another process");
    if (call->json)
        print_items(call->arena, json_new_array(call->arena));
    return NULL;
}

static struct error *run(struct call *call)
{
    const char *path = call_argument(call, 0);
    struct progress_so_far so_far = {call, json_new_array(call->arena), json_null(),
                                     buffer_new(call->arena)};
    struct ingest_request request = {.path = text_equal(path, "-") ? NULL : path,
                                     .speaker = call_value(call, "speaker"),
                                     .listener = call_value(call, "listener"),
                                     .dry_run = call->dry_run};
    struct ingest_tally tally;
    struct error *err;

    if (!path && !request.speaker && isatty(STDIN_FILENO))
        return error_new(ERROR_INPUT, "name a FILE, or pipe a conversation in");
    if (call_has(call, "background"))
        return run_in_background(call, &request);
    request.report = report;
    request.context = &so_far;
    if ((err = choose_model(&request, call)) || (err = ingest(&tally, call->vault, &request)))
        return err;
    if (!call->dry_run)
        ingest_warn_of_failure(call->vault);
    print_tally(call, &tally, &so_far);
    return NULL;
}

const struct command command_ingest = {
    .name = "ingest",
    .usage = "[FILE]\n--speaker NAME [--listener NAME]",
    .summary = "remember what lasts from a conversation",
    .group = GROUP_CONNECTING,
    .needs = NEEDS_VAULT,
    .most = 1,
    .writes = true,
    .flags = {flags, model_flags},
    .run = run,
};
