#include "cli/front.h"

#include "base/clock.h"
#include "base/system.h"
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/output.h"
#include "index/index.h"
#include "query/joint.h"

#include <signal.h>
#include <stdio.h>

enum { EXIT_FOUND_PROBLEMS = 1, EXIT_BAD_INPUT = 2, EXIT_SURROUNDINGS = 3 };

static struct error *without_command(const struct front *front, struct arena *arena,
                                     const char *name, const struct strings *words)
{
    struct strings names = {0};

    if (text_equal(name, "version") || (!name && strings_contain(words, "--version"))) {
        say("doxa " DOXA_VERSION "\n");
        return NULL;
    }
    if (text_equal(name, "help"))
        name = words->count ? words->items[0] : NULL;
    if (!name || command_find(front->commands, name)) {
        if (name)
            help_command(arena, command_find(front->commands, name));
        else
            help_overview(front->commands);
        return NULL;
    }
    for (const struct command *const *command = front->commands; *command; command++)
        ARRAY_PUSH(arena, &names, (*command)->name);

    const char *hint = suggestion(arena, name, &names, "");

    return error_new(ERROR_INPUT, "'%s' is not a command%s", name,
                     *hint ? hint : "; see 'doxa --help'");
}

static struct error *check_arguments(const struct call *call)
{
    const struct command *command = call->command;
    size_t count = call->arguments.count;
    struct strings forms = text_split(call->arena, command->usage, '\n');

    if (count >= command->least && count <= command->most)
        return NULL;
    return error_new(ERROR_INPUT, "too %s arguments%s; usage: doxa %s %s",
                     count < command->least ? "few" : "many",
                     count > command->most && command->most ? " (put quotes around text)" : "",
                     command->name, strings_join(call->arena, &forms, " | "));
}

struct error *front_prepare(const struct call *call, struct vault *vault)
{
    const struct front *front = call->front;
    bool may_need_server = json_get_text(json_object_get(vault->machine, "embeddings"), "url") &&
                           !call_has(call, "keyword");

    if (front->hand_over && (vault_is_unsettled(call->arena, vault) || may_need_server))
        return front->hand_over(call->arena, call->argv);
    return front->recover ? front->recover(vault) : NULL;
}

static bool starts_with_ref(const struct command *command)
{
    return text_starts_with(command->usage, "REF") || text_starts_with(command->usage, "[REF");
}

static struct error *open_vault(struct call *call)
{
    struct error *err = vault_open(&call->vault, call->arena, call->folder);
    int64_t moment;

    if (err)
        return err;
    /* A command about a private memory works wholly in the private vault. */
    if (call->arguments.count && starts_with_ref(call->command)) {
        struct vault *holder = joint_vault_of(call->arena, call->vault, call->arguments.items[0]);

        if (holder != call->vault)
            call->folder = holder->folder;
        call->vault = holder;
    }

    bool was_unsettled = vault_is_unsettled(call->arena, call->vault);
    struct error *unprepared = front_prepare(call, call->vault);

    /* The write that was taken back may have been to the settings, or the vault's making. */
    if (was_unsettled && (err = vault_open(&call->vault, call->arena, call->folder)))
        return error_first(err, unprepared);
    /* Reading goes on regardless; a write will meet the cause again, and stop. */
    if (unprepared && !call->command->writes)
        vault_warn(call->vault, "%s", unprepared->message);
    error_free(unprepared);
    if (call_has(call, "as-of")) {
        if ((err = clock_parse(&moment, call_value(call, "as-of"))))
            return error_context(err, "--as-of");
        vault_rewind(call->vault, clock_day(moment));
    }
    return call->command->needs == NEEDS_INDEX ? index_fresh(call->vault) : NULL;
}

static struct error *run(const struct front *front, struct call *call, int argc, char **argv)
{
    struct strings words = {0};
    struct error *err;

    for (int i = 1; i < argc; i++)
        ARRAY_PUSH(call->arena, &words, argv[i]);
    if (argc > 1 && text_equal(argv[1], "--complete")) {
        if (front->hand_over)
            return front->hand_over(call->arena, argv);
        complete(call->arena, front->commands,
                 &(struct strings){words.items + 1, words.count - 1, 0});
        return NULL;
    }

    const char *name = command_take_name(&words, call->arena);

    call->command = command_find(front->commands, name);
    if (!call->command && front->hand_over)
        return front->hand_over(call->arena, argv);
    if (!call->command)
        return without_command(front, call->arena, name, &words);
    if (call->command->never_fails)
        signal(SIGPIPE, SIG_IGN);
    if ((err = call_parse(call, &words)))
        return err;
    if (call_has(call, "help")) {
        help_command(call->arena, call->command);
        return NULL;
    }
    if ((err = check_arguments(call)) ||
        (call->command->needs != NEEDS_NOTHING && (err = open_vault(call))))
        return err;
    err = call->command->run(call);
    if (!err && call->vault && call->vault->has_committed && front->after_commit)
        front->after_commit(call->vault);
    return err;
}

static int exit_status(const struct call *call, const struct error *err)
{
    if (call->command && call->command->never_fails)
        return 0;
    if (err)
        return err->kind == ERROR_SYSTEM ? EXIT_SURROUNDINGS : EXIT_BAD_INPUT;
    return call->found_problems ? EXIT_FOUND_PROBLEMS : 0;
}

int front_main(const struct front *front, int argc, char **argv)
{
    struct call call = {.arena = arena_new(), .front = front, .argv = argv};

    system_note_invocation(argv[0]);
    system_spare_address_space();
    /* A file that outgrows its quota is an error to report, not a reason to die. */
    signal(SIGXFSZ, SIG_IGN);

    struct error *err = run(front, &call, argc, argv);

    if (!err && (fflush(stdout) != 0 || ferror(stdout)))
        err = error_new(ERROR_SYSTEM, "cannot write to standard output");
    for (size_t i = 0; call.vault && !err && i < call.vault->warnings.count; i++)
        complain("warning: %s", call.vault->warnings.items[i]);
    if (err)
        complain("%s", err->message);

    int status = exit_status(&call, err);

    error_free(err);
    arena_free(call.arena);
    return status;
}
