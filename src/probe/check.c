#include "probe/check.h"

#include "base/clock.h"
#include "check/expectation.h"
#include "check/vault_counts.h"
#include "probe/command.h"
#include "probe/get.h"
#include "world/glob.h"
#include "world/secret.h"

#include <inttypes.h>
#include <string.h>

extern const char data_probe_check_json[];

enum { OBSERVED_LIMIT = 300, VALUE_LIMIT = 100 };

struct check_run {
    struct arena *arena;
    struct prober *prober;
    struct check check;
    struct check_result *result;
    size_t line;
};

const char *check_outcome_name(enum check_outcome outcome)
{
    static const char *const names[] = {"pass", "fail", "unknown"};

    return names[outcome];
}

json_t *check_schema(struct arena *arena)
{
    return json_own(arena, json_loads(data_probe_check_json, 0, NULL));
}

struct error *check_validate(struct arena *arena, const json_t *check)
{
    return check_parse(&(struct check){0}, arena, check);
}

json_t *check_with_value(struct arena *arena, const json_t *check, const char *value)
{
    json_t *copy = json_own(arena, json_deep_copy(check));

    json_set_text(copy, json_as_text(arena, json_object_get(check, "count")) ? "count" : "equals",
                  value);
    return copy;
}

static struct error *conclude(struct check_run *run, bool passed, const char *observed)
{
    run->result->outcome = passed ? CHECK_PASS : CHECK_FAIL;
    run->result->observed = observed;
    return NULL;
}

static struct error *judge_number(struct check_run *run, int64_t number)
{
    const struct check *check = &run->check;
    const char *digits = arena_printf(run->arena, "%" PRId64, number);

    if (check->expects == EXPECTS_COUNT && !strpbrk(check->expected, "<>")) {
        run->result->expected = arena_printf(run->arena, "%" PRId64, check->least);
        run->result->value = digits;
    }
    return conclude(run, number >= check->least && number <= check->most,
                    check->expects == EXPECTS_STATUS ? arena_printf(run->arena, "status %s", digits)
                                                     : digits);
}

/* It may end up in a note, where it must stay a few words of one sentence. */
static bool is_fit_for_a_sentence(struct arena *arena, const char *value)
{
    return value && *value && strlen(value) <= VALUE_LIMIT && !strpbrk(value, "<>`|[]\t") &&
           text_equal(text_printable(arena, value, false), value);
}

static struct error *judge_text(struct check_run *run, struct span text)
{
    struct span masked = secret_mask(run->arena, text);
    struct check_judgement seen, unmasked;
    struct error *err;

    if ((err = check_judge_text(&seen, run->arena, &run->check, masked)))
        return err;
    if (masked.data != text.data) {
        if ((err = check_judge_text(&unmasked, run->arena, &run->check, text)))
            return err;
        if (seen.passed != unmasked.passed ||
            (run->check.expects == EXPECTS_EQUAL && !text_equal(seen.value, unmasked.value)))
            return probe_refuse("the answer rests on a value that looks like a secret");
    }
    run->line = seen.line;
    if (run->check.expects == EXPECTS_EQUAL) {
        run->result->expected = span_copy(run->arena, span_trim(span_of(run->check.expected)));
        run->result->value =
            !seen.ambiguous && is_fit_for_a_sentence(run->arena, seen.value) ? seen.value : NULL;
    }
    return conclude(run, seen.passed,
                    !seen.value   ? "no match"
                    : *seen.value ? seen.value
                                  : "empty");
}

static void measure_in(struct check_run *run, const struct root *root)
{
    run->result->root = root->name;
    run->result->host = roots_host_of(run->prober->world.roots, root);
}

static struct error *judge_file(struct check_run *run, const struct place *file)
{
    int64_t age = run->prober->world.now - file->status.st_mtime;
    struct span text;
    struct error *err;

    if (run->check.expects == EXPECTS_EXISTS)
        return conclude(run, file->exists == run->check.exists,
                        file->exists ? "exists" : "missing");
    if (!file->exists)
        return conclude(run, false, "missing");
    if (run->check.expects == EXPECTS_NEWER)
        return conclude(run, age <= run->check.most,
                        arena_printf(run->arena, "modified %s",
                                     clock_format(run->arena, file->status.st_mtime)));
    if ((err = place_read(&text, run->arena, file)))
        return err;
    return text.data ? judge_text(run, text) : probe_fail("%s is not text", file->path);
}

static struct error *run_file(struct check_run *run)
{
    struct place file;
    struct error *err;

    if ((err = place_find(&file, run->arena, &run->prober->world, run->check.root,
                          run->check.target)) ||
        (err = judge_file(run, &file)))
        return err;
    measure_in(run, file.root);
    run->result->path = file.path;
    run->result->pointer = probe_pointer(run->arena, file.root->name, file.path, run->line);
    return NULL;
}

static struct error *run_glob(struct check_run *run)
{
    const struct root *root;
    struct strings paths;
    struct error *err;

    if ((err = place_root(&root, run->arena, &run->prober->world, run->check.root)) ||
        (err = glob_find(&paths, run->arena, &run->prober->world, root, run->check.target)))
        return err;
    measure_in(run, root);
    run->result->pointer = probe_pointer(run->arena, root->name, run->check.target, 0);
    return judge_number(run, (int64_t)paths.count);
}

static struct error *run_command(struct check_run *run)
{
    struct command_run command;
    const struct process_result *result = &command.result;
    struct error *err =
        command_run(&command, run->arena, run->prober, run->check.root, run->check.words);

    if (err)
        return err;
    if (result->cut)
        return probe_fail("the command printed too much");
    run->result->host = run->prober->world.roots->host;
    if (command.root)
        measure_in(run, command.root);
    run->result->pointer =
        arena_printf(run->arena, "run %s", command_format(run->arena, &command.words));
    if (run->check.expects == EXPECTS_STATUS)
        return judge_number(run, result->status);
    if (!result->status || !result->errors.length || span_trim(result->output).length)
        return judge_text(run, result->output.length ? result->output : result->errors);

    /* A command that only complained lacks everything, which proves nothing. A complaint may be
     * what was expected, as "no crontab for root" is, but it is never a new value. */
    if (run->check.expects == EXPECTS_LACK)
        return probe_fail("the command failed: %s", process_failure(run->arena, result));
    err = judge_text(run, command.root ? result->output : result->errors);
    run->result->value = NULL;
    run->result->observed = process_failure(run->arena, result);
    return err;
}

static struct error *run_url(struct check_run *run)
{
    struct http_response response;
    struct error *err = get_listed(&response, run->arena, run->prober, run->check.target);

    if (err)
        return err;
    run->result->host = get_host_of(run->arena, run->prober, run->check.target);
    run->result->pointer = run->check.target;
    if (run->check.expects == EXPECTS_STATUS)
        return judge_number(run, response.status);
    if (response.status == 404 || response.status == 410)
        return conclude(run, false, arena_printf(run->arena, "status %d", response.status));
    if (response.status / 100 != 2)
        return probe_fail("the server answered with status %d", response.status);
    return response.cut ? probe_fail("the page is too large") : judge_text(run, response.body);
}

static struct error *run_vault(struct check_run *run)
{
    const char *value;
    int64_t count;
    struct error *err =
        vault_field_read(&value, run->arena, &run->prober->world, run->check.target);

    if (err)
        return err;
    run->result->pointer = arena_printf(run->arena, "vault %s", run->check.target);
    if (run->check.expects == EXPECTS_COUNT && text_to_integer(&count, value))
        return judge_number(run, count);
    return judge_text(run, span_of(value));
}

void check_run(struct check_result *out, struct arena *arena, struct prober *prober,
               const json_t *check)
{
    static struct error *(*const runners[])(struct check_run *) = {run_file, run_glob, run_command,
                                                                   run_url, run_vault};
    /* A file may be large, and there may be thousands of checks. */
    struct arena *scratch = arena_new();
    struct check_result result = {0};
    struct check_run run = {.arena = scratch, .prober = prober, .result = &result};
    struct error *err = check_parse(&run.check, scratch, check);

    if (err || (err = runners[run.check.source](&run)))
        result =
            (struct check_result){.outcome = CHECK_UNKNOWN, .observed = error_take(scratch, err)};
    *out = result;
    out->observed = arena_strdup(
        arena,
        text_shorten(scratch, text_fold(scratch, secret_mask(scratch, span_of(result.observed))),
                     OBSERVED_LIMIT));
    out->expected = arena_strdup(arena, result.expected);
    out->value = arena_strdup(arena, result.value);
    out->path = arena_strdup(arena, result.path);
    out->pointer = result.pointer ? probe_clean(arena, span_of(result.pointer)) : NULL;
    arena_free(scratch);
}
