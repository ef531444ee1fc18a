#include "probe/check.h"

#include "check/hearsay.h"
#include "check/terms.h"
#include "probe/check_kinds.h"
#include "probe/command.h"
#include "probe/get.h"
#include "world/live.h"

extern const char data_probe_check_json[];

enum { MOST_FILES_READ = 8 };

json_t *check_schema(struct arena *arena)
{
    return json_own(arena, json_loads(data_probe_check_json, 0, NULL));
}

json_t *check_schema_for_trials(struct arena *arena)
{
    static const char *const unprobed[] = {"sqlite",      "query",     "listening", "process",
                                           "certificate", "valid_for", "encoding"};
    json_t *schema = check_schema(arena);

    for (size_t i = 0; i < COUNT_OF(unprobed); i++)
        json_object_del(json_object_get(schema, "properties"), unprobed[i]);
    return schema;
}

struct error *check_validate(struct arena *arena, const json_t *check)
{
    return check_parse(&(struct check){0}, arena, check);
}

/* A command such as grep cannot tell a comment from code. What it finds is hearsay if the files
 * that it names are, or if they have a number or a name of the claim only in their comments. */
static const char *hearsay_in_files(struct check_run *run, struct prober *prober,
                                    const struct command_run *command)
{
    struct arena *arena = run->arena;
    struct strings paths = command_paths(arena, prober, command->root, &command->words);
    struct buffer whole = buffer_new(arena), live = buffer_new(arena);
    const char *hearsay = NULL;

    for (size_t i = 0; i < paths.count && i < MOST_FILES_READ; i++) {
        struct evidence_file file;
        struct place place;

        if (error_failed(
                place_find(&place, arena, run->world, command->root->name, paths.items[i])) ||
            place.status.st_size > MIB || error_failed(run_read_file(&file, run, &place)))
            return NULL;
        buffer_printf(&whole, "%s\n", file.text.data);

        const char *told = hearsay_of_file(arena, place.path, run->claim.text);

        if (!told)
            buffer_printf(&live, "%s\n", site_searched_text(&file).data);
        hearsay = text_or(told, arena_printf(arena, "a comment in %s", place.path));
    }

    struct strings said = terms_tokens(arena, run->claim.text);
    struct strings in_whole = terms_tokens(arena, whole.data),
                   in_live = terms_tokens(arena, live.data);
    struct strings pinned = terms_tokens(arena, arena_printf(arena, "%s %s %s", run->exhibit.place,
                                                             text_or(run->exhibit.value, ""),
                                                             text_or(run->exhibit.pinned, "")));

    ARRAY_EACH (token, &said) {
        bool is_term = is_digit(**token) || strchr(*token, '_') || !live.length;

        if (is_term && strings_contain(&pinned, *token) && strings_contain(&in_whole, *token) &&
            !strings_contain(&in_live, *token))
            return hearsay;
    }
    return NULL;
}

static struct error *judge_command(struct check_run *run, const struct command_run *command)
{
    const struct process_result *result = &command->result;

    if (run->check.expects == EXPECTS_STATUS)
        return judge_number(run, result->status);
    if (!result->status || !result->errors.length || span_trim(result->output).length)
        return judge_text(run, result->output.length ? result->output : result->errors);

    /* A command that only complained lacks everything, which proves nothing. A complaint may be
     * what was expected, as "no crontab for root" is, but it is never a new value. */
    if (run->check.expects == EXPECTS_LACK || !check_expects_text(&run->check))
        return probe_fail("the command failed: %s", process_failure(run->arena, result));

    struct error *err = judge_text(run, command->root ? result->output : result->errors);

    run->result.value = NULL;
    run->result.observed = process_failure(run->arena, result);
    return err;
}

static struct error *run_command(struct check_run *run, struct prober *prober)
{
    const char *hidden = command_blind_spot(run->arena, prober, run->check.words);
    struct command_run command;

    if (hidden)
        return probe_refuse("the sandbox hides %s; list the command under `commands` in the "
                            "machine settings to run it on the host",
                            hidden);

    struct error *err =
        command_run(&command, run->arena, prober, run->check.root, run->check.words);

    if (err)
        return err;
    if (command.result.cut)
        return probe_fail("the command printed too much");
    run->result.host = run->world->roots->host;
    if (command.root)
        run_in_root(run, command.root);
    run->result.pointer =
        arena_printf(run->arena, "run %s", command_format(run->arena, &command.words));
    run->result.is_computed = command.root && !command_only_reads(command.words.items[0]);
    run->exhibit.hearsay = hearsay_of_command(run->arena, &command.words, run->claim.text);
    if (command.root && run->claim.text && !run->exhibit.hearsay &&
        run->exhibit.shape != EXHIBIT_ABSENCE && run->exhibit.shape != EXHIBIT_DOWN)
        run->exhibit.hearsay = hearsay_in_files(run, prober, &command);
    return judge_command(run, &command);
}

static struct error *run_url(struct check_run *run, struct prober *prober)
{
    struct http_request request = {.url = run->check.target};
    struct http_response response;
    struct error *err =
        get_listed_twice(&response, run->arena, prober, request, run->claim.has_passed_here);

    run->result.host = get_host_of(run->arena, prober, run->check.target);
    run->result.pointer = run->check.target;
    if (err && response.refused && run->claim.has_passed_here) {
        error_free(err);
        return judge_nothing(run, false, "the connection is refused");
    }
    if (err)
        return err;
    if (run->check.expects == EXPECTS_STATUS)
        return judge_number(run, response.status);
    if (response.status == 404 || response.status == 410)
        return judge_outcome(run, false, arena_printf(run->arena, "status %d", response.status));
    if (response.status / 100 != 2)
        return probe_fail("the server answered with status %d", response.status);
    return response.cut ? probe_fail("the page is too large") : judge_text(run, response.body);
}

static struct error *run_other(struct check_run *run)
{
    struct prober *prober = run->extras->context;

    switch (run->check.source) {
    case SOURCE_RUN:
        return run_command(run, prober);
    case SOURCE_URL:
        return run_url(run, prober);
    case SOURCE_LISTENING:
        return run_listening(run, prober);
    case SOURCE_PROCESS:
        return run_process(run, prober);
    default:
        return run_certificate(run, prober);
    }
}

void check_run_for(struct check_result *out, struct arena *arena, struct prober *prober,
                   const json_t *check, const struct check_claim *claim)
{
    const struct check_extras extras = {.context = prober,
                                        .run_other = run_other,
                                        .find_moved = tracked_find_moved,
                                        .had_namesake = tracked_had_namesake,
                                        .changed_at = tracked_changed_at};

    check_run_in(out, arena, &prober->world, check, claim, &extras);
}
