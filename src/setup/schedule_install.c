/* Handing a schedule to cron or to systemd. */
#include "setup/schedule.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "vault/job.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { WAIT_MS = 60000 };

static struct error *run(struct process_result *out, struct arena *arena, struct strings arguments,
                         struct span input)
{
    struct process_request request = {.arguments = arguments,
                                      .variables = process_arguments(arena, "LC_ALL=C", NULL),
                                      .input = input,
                                      .timeout_ms = WAIT_MS};
    struct error *err = process_run(out, arena, &request);

    if (err && err->kind == ERROR_MISSING) {
        error_free(err);
        return error_new(
            ERROR_SYSTEM, "cannot schedule: there is no '%s' on the PATH; %s", arguments.items[0],
            text_equal(arguments.items[0], "crontab") ? "install cron, or add --systemd"
                                                      : "leave out --systemd to use cron");
    }
    if (err) {
        err->kind = ERROR_SYSTEM;
        return error_context(err, "cannot schedule");
    }
    if (out->status)
        return error_new(ERROR_SYSTEM, "'%s' failed: %s", strings_join(arena, &arguments, " "),
                         process_failure(arena, out));
    return NULL;
}

/* A crontab that could not be read must not be taken for an empty one, and then overwritten. */
static struct error *read_crontab(struct span *out, struct arena *arena)
{
    struct process_result result;
    struct error *err =
        run(&result, arena, process_arguments(arena, "crontab", "-l", NULL), span_of(""));
    const char *complaint = result.errors.data;

    *out = result.output;
    if (err && result.status == 1 && !result.output.length &&
        (!*complaint || strstr(complaint, "no crontab") || strstr(complaint, "No such file"))) {
        error_free(err);
        return NULL;
    }
    return err;
}

static struct error *apply_to_crontab(struct arena *arena, const struct schedule *schedule,
                                      bool install)
{
    const char *mark = arena_printf(arena, " # doxa:%s", schedule->tag);
    struct buffer table = buffer_new(arena);
    struct process_result result;
    struct span old;
    struct error *err = read_crontab(&old, arena);

    if (err)
        return err;
    for (const char *line = old.data, *end; *line; line = end + (*end == '\n')) {
        const char *text = arena_strndup(arena, line, strcspn(line, "\n"));

        end = line + strlen(text);
        if (!text_ends_with(text, mark))
            buffer_printf(&table, "%s\n", text);
    }
    for (size_t i = 0; install && i < schedule->count; i++)
        buffer_add_text(&table, schedule->items[i].text);
    if (span_equal(old, buffer_span(&table)))
        return NULL;
    return run(&result, arena, process_arguments(arena, "crontab", "-", NULL), buffer_span(&table));
}

static struct error *switch_timers(struct arena *arena, const struct schedule *schedule,
                                   const char *verb)
{
    struct strings words = process_arguments(arena, "systemctl", "--user", verb, "--now", NULL);
    size_t without_timers = words.count;
    struct process_result result;

    ARRAY_EACH (file, schedule)
        if (text_ends_with(file->path, ".timer") && file_exists(file->path))
            ARRAY_PUSH(arena, &words, path_name(file->path));
    return words.count > without_timers ? run(&result, arena, words, span_of("")) : NULL;
}

static struct error *apply_to_systemd(struct arena *arena, const struct schedule *schedule,
                                      bool install)
{
    struct strings reload = process_arguments(arena, "systemctl", "--user", "daemon-reload", NULL);
    struct process_result result;
    /* Asking first leaves no files behind where there is no systemd to run them. */
    struct error *err = install ? run(&result, arena, reload, span_of(""))
                                : switch_timers(arena, schedule, "disable");

    for (size_t i = 0; !err && i < schedule->count; i++) {
        const struct schedule_file *file = &schedule->items[i];

        if (install)
            err = file_replace(file->path, span_of(file->text), true);
        else if (unlink(file->path) < 0 && errno != ENOENT)
            err = error_errno("cannot remove %s", file->path);
    }
    if (err || (err = run(&result, arena, reload, span_of(""))))
        return err;
    return install ? switch_timers(arena, schedule, "enable") : NULL;
}

struct error *schedule_apply(struct arena *arena, struct vault *vault,
                             const struct schedule *schedule, bool install)
{
    bool has_unwanted = schedule->unwanted->count && file_exists(schedule->unwanted->items->path);
    struct error *err = NULL;

    /* The old timers go only once their replacement stands, but a removal does not wait for cron.
     */
    if (has_unwanted && !install)
        err = apply_to_systemd(arena, schedule->unwanted, false);
    if (!err && schedule->systemd)
        err = apply_to_systemd(arena, schedule, install);
    else if (!err && (install || !has_unwanted || process_find(arena, "crontab")))
        err = apply_to_crontab(arena, schedule, install);
    if (!err && has_unwanted && install)
        err = apply_to_systemd(arena, schedule->unwanted, false);
    for (enum job_name job = 0; !err && job < JOB_COUNT; job++)
        job_schedule(vault, job, install && (job != JOB_SYNC || schedule->sync));
    return err;
}
