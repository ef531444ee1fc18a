#include "query/status.h"
#include "base/clock.h"
#include "cli/output.h"

enum { STUCK_SHOWN = 10, INDEX_PROBLEMS_SHOWN = 5 };

static const struct flag flags[] = {
    {"check", NULL, "exit with 1 if a job is overdue or a check fails", 0},
    ROOT_FLAG,
    {0},
};

static void print_counts(const struct call *call, const struct status *status)
{
    struct arena *arena = call->arena;

    say_in(STYLE_BOLD, "%s\n", call->vault->folder);
    say("%s in %s, and %s\n\n", text_count(arena, status->claims, "claim"),
        text_count(arena, status->notes, "note"),
        text_count(arena, status->tombstones, "tombstone"));
    say_in(STYLE_GOOD, "%7zu measured", status->measured);
    say("   %zu by doxa, %zu self-reported\n", status->witnessed,
        status->measured - status->witnessed);
    say("%7zu claimed    %zu unstamped, %zu stale\n%7zu inferred\n", status->claimed,
        status->unstamped, status->stale, status->inferred);
    say_in(status->disputed ? STYLE_BAD : STYLE_PLAIN, "%7zu disputed\n", status->disputed);
    say_in(status->due ? STYLE_DOUBT : STYLE_PLAIN, "%7zu due%s\n", status->due,
           status->due ? "        see 'doxa due'" : "");
    say("%7zu with a check", status->checks);
    if (status->failing)
        say_in(STYLE_BAD, ", %zu failing", status->failing);
    say("\n");
    if (status->unreadable)
        say_in(STYLE_BAD, "%7zu unreadable see 'doxa lint'\n", status->unreadable);
}

static void print_index_problems(const struct call *call, const struct index_problems *problems)
{
    if (problems->count)
        say("\n");
    for (size_t i = 0; i < problems->count && i < INDEX_PROBLEMS_SHOWN; i++)
        say_in(STYLE_DOUBT, "%s:%zu: %s\n",
               text_printable(call->arena, problems->items[i].path, false), problems->items[i].line,
               text_printable(call->arena, problems->items[i].message, false));
    if (problems->count > INDEX_PROBLEMS_SHOWN)
        say("and %zu more; see 'doxa lint'\n", problems->count - INDEX_PROBLEMS_SHOWN);
}

static void print_jobs(const struct call *call, const struct job_health *health)
{
    const struct stuck_checks *stuck = &health->stuck;

    say("\n");
    for (const struct job *job = health->jobs; job < health->jobs + JOB_COUNT; job++) {
        if (job->unused)
            continue;
        say("%-8s", job->name);
        say_in(job->overdue   ? STYLE_BAD
               : job->problem ? STYLE_DOUBT
                              : STYLE_PLAIN,
               "%s", job_describe(call->arena, call->vault, job));
        say("%s\n",
            job->scheduled_at == NEVER && job->succeeded_at == NEVER ? "; see 'doxa cron'" : "");
    }
    if (stuck->count)
        say_in(STYLE_DOUBT, "\n%s stuck at unknown:\n",
               text_count(call->arena, stuck->count, "check"));
    for (size_t i = 0; i < stuck->count && i < STUCK_SHOWN; i++)
        say("  %s, since %s: %s\n", stuck->items[i].ref,
            clock_format_day(call->arena, clock_day(stuck->items[i].since)), stuck->items[i].why);
    if (stuck->count > STUCK_SHOWN)
        say("  and %zu more; see 'doxa check'\n", stuck->count - STUCK_SHOWN);
}

static struct error *run(struct call *call)
{
    struct status status;
    struct roots roots;
    struct error *err;

    if ((err = call_roots(&roots, call)) ||
        (err = query_status(&status, call->arena, call->vault, &roots)))
        return err;
    if (call->json) {
        print_json(call->arena, status_json(call->arena, &status));
    } else {
        print_counts(call, &status);
        print_index_problems(call, &status.index_problems);
        print_jobs(call, &status.health);
    }
    call->found_problems =
        call_has(call, "check") && (status.failing || status_has_overdue_job(&status));
    return NULL;
}

const struct command command_status = {
    .name = "status",
    .summary = "the vault's health at a glance",
    .flags = {flags},
    .run = run,
};
