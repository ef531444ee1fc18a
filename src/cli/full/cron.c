#include "cli/output.h"
#include "setup/schedule.h"
#include "vault/job.h"

static const struct flag flags[] = {
    {"install", NULL, "install the jobs, in place of any that this vault has", 0},
    {"remove", NULL, "take this vault's jobs out", 0},
    {"systemd", NULL, "use systemd's user timers rather than the crontab", 0},
    {"sync", NULL, "also run 'doxa sync' every hour", 0},
    {"at", "HH:MM", "when the daily job runs; the weekly one follows an hour later", 0},
    {"root", "NAME=DIR", "a folder that the jobs may take evidence from", 0},
    {0},
};

static void print_schedule(const struct schedule *schedule)
{
    ARRAY_EACH (file, schedule) {
        if (file->path)
            say_in(STYLE_DIM, "%s# %s\n", file == schedule->items ? "" : "\n", file->path);
        say("%s", file->text);
    }
}

static json_t *schedule_json(const struct call *call, const struct schedule *schedule,
                             const char *action)
{
    struct job_health health = job_health(call->arena, call->vault);
    json_t *json = job_health_json(call->arena, &health), *items = json_new_array(call->arena);

    ARRAY_EACH (file, schedule)
        json_array_append_new(items, json_pack("{soso}", "path", json_text(file->path), "text",
                                               json_text(file->text)));
    json_object_set(json, "items", items);
    json_set_text(json, "action", action);
    return json;
}

static void print_installed(const struct call *call, const struct schedule *schedule)
{
    say("Scheduled %sdecay daily and falsify weekly, %s. 'doxa status' shows how they fare.\n",
        schedule->sync ? "sync hourly, " : "",
        schedule->systemd ? "as systemd user timers" : "in your crontab");
    if (schedule->systemd)
        say("They run while you are logged in, or always after 'loginctl enable-linger'.\n");
    if (json_object_get(call->vault->machine, "model"))
        say("A job does not see your shell's variables: if the model needs a key, see doxa-decay(1).\n");
}

static void warn_of_dead_jobs(const struct call *call)
{
    struct job_health health = job_health(call->arena, call->vault);

    for (const struct job *job = health.jobs; job < health.jobs + JOB_COUNT; job++)
        if (job->overdue)
            vault_warn(call->vault, "%s is %s", job->name,
                       job_describe(call->arena, call->vault, job));
}

static struct error *run(struct call *call)
{
    const struct schedule_request request = {call_has(call, "systemd"), call_has(call, "sync"),
                                             call_value(call, "at"), call_values(call, "root")};
    bool install = call_has(call, "install"), remove = call_has(call, "remove");
    bool applies = (install || remove) && !call->dry_run;
    struct schedule schedule;
    struct error *err;

    if (install && remove)
        return error_new(ERROR_INPUT, "give --install or --remove, not both");
    if ((err = schedule_plan(&schedule, call->arena, call->vault, &request)) ||
        (applies && (err = schedule_apply(call->arena, call->vault, &schedule, install))))
        return err;
    warn_of_dead_jobs(call);

    const char *action = install ? "installed" : "removed";

    if (call->json)
        print_json(call->arena, schedule_json(call, &schedule, applies ? action : "printed"));
    else if (!applies)
        print_schedule(&schedule);
    else if (install)
        print_installed(call, &schedule);
    else
        say("This vault has no %s any more.\n",
            schedule.systemd ? "timers" : "jobs in your crontab");
    return NULL;
}

const struct command command_cron = {
    .name = "cron",
    .summary = "print or install the daily and weekly jobs",
    .group = GROUP_CHECKING,
    .needs = NEEDS_VAULT,
    .writes = true,
    .flags = {flags},
    .run = run,
};
