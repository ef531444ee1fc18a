#include "setup/setup.h"
#include "base/environment.h"
#include "base/path.h"
#include "cli/output.h"
#include "vault/project.h"

#include <stdio.h>
#include <unistd.h>

static const struct flag flags[] = {
    {"scope", "user|project", "your own settings (the default), or the repository's shared ones",
     0},
    {"pin", NULL, "use this vault wherever the program runs", 0},
    {"adopt", NULL, "make Claude Code's memory of this project a private vault", 0},
    {"keyless", NULL, "use Claude Code as doxa's model, which needs no API key", 0},
    {"ingest", NULL, "learn from this project's conversations, in the background", 0},
    {"remove", NULL, "take doxa out of those settings again", 0},
    {0},
};

static bool agrees(const struct call *call, const char *question)
{
    char line[64];

    say("%s [y/N] ", question);
    fflush(stdout);

    const char *answer =
        fgets(line, sizeof line, stdin) ? text_fold(call->arena, span_of(line)) : "";

    return text_equal_nocase(answer, "y") || text_equal_nocase(answer, "yes");
}

/* A pinned vault hears the conversations of every project. */
static const char *whose_conversations(const struct setup_request *request)
{
    return request->pin ? "all your conversations" : "this project's conversations";
}

static void ask(struct setup_request *request, const struct call *call)
{
    struct setup_offers offers = setup_offers(call->arena, request);

    if (offers.memory) {
        say("Claude Code keeps its memory of this project in\n  %s\n", offers.memory);
        request->adopt =
            agrees(call, "Adopt it as a private vault, checked against this repository?");
    }
    if (offers.keyless)
        request->keyless = agrees(
            call,
            "Use Claude Code as doxa's model? That needs no API key, and counts against your plan.");
    if (request->adopt || offers.ingest)
        request->ingest =
            agrees(call, arena_printf(call->arena,
                                      "Learn from %s? A model, if one is set, is sent their text.",
                                      whose_conversations(request)));
}

static void print_offers(const struct call *call, const struct setup_request *request)
{
    struct setup_offers offers = setup_offers(call->arena, request);

    if (offers.memory)
        say("Add --adopt to make %s a private vault.\n", offers.memory);
    if (offers.keyless)
        say("Add --keyless to use Claude Code as doxa's model, with no API key.\n");
    if (offers.ingest)
        say("Add --ingest to learn from %s.\n", whose_conversations(request));
}

/* Says what would keep the agent from using the vault, or from measuring anything in it. */
static void print_reach(const struct call *call, const struct setup_request *request)
{
    struct vault *vault;
    struct roots roots;

    if (error_failed(vault_open(&vault, call->arena, request->folder))) {
        say("doxa stays silent where there is no vault, as here; 'doxa init' makes one.\n");
        return;
    }
    if (!request->pin &&
        text_equal(vault->folder, project_private_vault(call->arena, request->folder)))
        say("The repository's own agent files are searched and compared with it only after 'doxa init'.\n");
    if (!request->pin && !request->shared && vault->settings.commits &&
        !json_get_text(vault->machine, "project"))
        say("The vault %s serves within that folder; add --pin to use it everywhere.\n",
            vault->folder);
    if (!error_failed(roots_load(&roots, call->arena, vault, NULL)) && !roots.count)
        say("The agent can measure claims only in folders that you name: 'doxa config --this-vault roots.NAME DIR'.\n");
}

static void print_result(const struct call *call, const struct setup_request *request,
                         const struct setup_result *result)
{
    json_t *json = json_new_object(call->arena);

    if (call->json) {
        json_object_set(json, "files", strings_json(call->arena, &result->files));
        json_set_text(json, "diff", result->diff);
        json_set_text(json, "vault", result->adopted);
        json_object_set(json, "remarks", strings_json(call->arena, &result->remarks));
        print_json(call->arena, json);
        return;
    }
    for (struct span line, rest = span_of(result->diff); span_next_line(&line, &rest);)
        say_in(span_starts_with(line, "+")   ? STYLE_GOOD
               : span_starts_with(line, "-") ? STYLE_BAD
                                             : STYLE_PLAIN,
               "%.*s\n", (int)line.length, line.data);
    if (!result->files.count)
        say(request->remove ? "Nothing to remove.\n" : "Already set up.\n");
    else if (call->dry_run)
        say("\nA dry run: nothing was written.\n");
    else
        say("\nChanged %s.\n", text_count(call->arena, result->files.count, "file"));
    if (result->adopted)
        say("%s %s this project's private vault.\n", result->adopted,
            call->dry_run ? "would be" : "is");
    ARRAY_EACH (remark, &result->remarks)
        say("%s\n", *remark);
}

static struct error *run(struct call *call)
{
    const char *scope = text_or(call_value(call, "scope"), "user");
    const char *named = call_has(call, "pin") ? environment_get("DOXA_VAULT") : NULL;
    const char *start = text_or(call->folder, text_or(named, "."));
    struct setup_request request = {call_argument(call, 0),
                                    path_real(call->arena, start),
                                    .shared = text_equal(scope, "project"),
                                    .pin = call_has(call, "pin"),
                                    .adopt = call_has(call, "adopt"),
                                    .keyless = call_has(call, "keyless"),
                                    .ingest = call_has(call, "ingest"),
                                    .remove = call_has(call, "remove"),
                                    .dry_run = call->dry_run};
    struct setup_result result;

    if (!request.folder)
        return error_errno("cannot open %s", start);
    if (!request.shared && !text_equal(scope, "user"))
        return error_new(ERROR_INPUT, "--scope takes 'user' or 'project'");

    bool asks = !request.adopt && !request.keyless && !request.ingest && !call->json &&
                isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);

    if (asks)
        ask(&request, call);

    struct error *err = change_setup(&result, call->arena, &request);

    if (err)
        return err;
    print_result(call, &request, &result);
    if (call->json || call->dry_run || request.remove)
        return NULL;
    if (!asks)
        print_offers(call, &request);
    print_reach(call, &request);
    return NULL;
}

const struct command command_setup = {
    .name = "setup",
    .usage = "claude-code|codex|cursor",
    .summary = "connect an agent program: its hooks, and the MCP server",
    .group = GROUP_CONNECTING,
    .needs = NEEDS_NOTHING,
    .least = 1,
    .most = 1,
    .writes = true,
    .flags = {flags},
    .run = run,
};
