#include "setup/schedule.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "probe/command.h"
#include "sync/sync.h"
#include "vault/job.h"
#include "vault/machine.h"
#include "vault/roots.h"

#include <stdlib.h>
#include <string.h>

extern const char data_setup_schedule_service_txt[], data_setup_schedule_timer_txt[];

enum { NIGHT_HOUR = 3, LONGEST_PATH = 400, LONGEST_CRON_LINE = 990, TAG_DIGITS = 8 };

#define PLAIN_PATH "/usr/local/bin:/usr/bin:/bin"
/* Where doxa finds its settings and its models. None of these holds a secret. */
#define KEPT_VARIABLES \
    "XDG_CONFIG_HOME XDG_CACHE_HOME XDG_STATE_HOME XDG_DATA_HOME HF_HOME HF_HUB_CACHE DOXA_SOURCE" \
    " ANTHROPIC_BASE_URL OPENAI_BASE_URL"

struct job_plan {
    struct arena *arena;
    const struct vault *vault;
    struct strings variables, command, options; /* the job's name goes between the last two */
    int64_t hour, minute;
};

static const char *lasting_path(struct arena *arena)
{
    struct strings all = text_split(arena, text_or(getenv("PATH"), ""), ':'), kept = {0};

    ARRAY_EACH (folder, &all)
        if (**folder == '/' && folder_exists(*folder) && !strings_contain(&kept, *folder))
            ARRAY_PUSH(arena, &kept, *folder);

    const char *path = strings_join(arena, &kept, ":");

    return *path && strlen(path) <= LONGEST_PATH ? path : PLAIN_PATH;
}

static struct error *plan_command(struct job_plan *plan, const struct strings *flags)
{
    struct arena *arena = plan->arena;
    struct strings names = text_split(arena, KEPT_VARIABLES, ' ');
    const char *program = process_public_program(arena);
    struct roots roots;
    struct error *err = roots_load(&roots, arena, plan->vault, flags);

    if (err)
        return err;
    if (!program)
        return error_new(ERROR_SYSTEM, "cannot tell where this program is");
    ARRAY_PUSH(arena, &plan->variables, arena_printf(arena, "PATH=%s", lasting_path(arena)));
    ARRAY_EACH (name, &names)
        if (*text_or(getenv(*name), ""))
            ARRAY_PUSH(arena, &plan->variables, arena_printf(arena, "%s=%s", *name, getenv(*name)));
    plan->command = process_arguments(arena, program, "-C", plan->vault->folder, NULL);
    for (size_t i = 0; flags && i < flags->count; i++) {
        const char *name = arena_strndup(arena, flags->items[i], strcspn(flags->items[i], "="));

        ARRAY_PUSH(arena, &plan->options, "--root");
        ARRAY_PUSH(arena, &plan->options,
                   arena_printf(arena, "%s=%s", name, roots_find(&roots, name)->folder));
    }
    return NULL;
}

/* Vaults start at different minutes, so that they do not all wake at once. */
static struct error *plan_time(struct job_plan *plan, const char *at, const char *tag)
{
    struct strings parts = text_split(plan->arena, text_or(at, ""), ':');

    plan->hour = NIGHT_HOUR;
    plan->minute = strtoll(tag, NULL, 16) % 60;
    if (at && (parts.count != 2 || !text_to_integer(&plan->hour, parts.items[0]) ||
               !text_to_integer(&plan->minute, parts.items[1]) || plan->hour < 0 ||
               plan->hour > 23 || plan->minute < 0 || plan->minute > 59))
        return error_new(ERROR_INPUT, "--at takes a time such as 03:30, not '%s'", at);
    return NULL;
}

static struct strings words_of(const struct job_plan *plan, enum job_name job)
{
    struct strings words = {0};

    ARRAY_EACH (word, &plan->command)
        ARRAY_PUSH(plan->arena, &words, *word);
    ARRAY_PUSH(plan->arena, &words, job_name(job));
    for (size_t i = 0; job != JOB_SYNC && i < plan->options.count; i++)
        ARRAY_PUSH(plan->arena, &words, plan->options.items[i]);
    return words;
}

/* The weekly job comes on Sundays, an hour after the daily one. */
static int hour_of(const struct job_plan *plan, enum job_name job)
{
    return (int)(plan->hour + (job == JOB_FALSIFY)) % 24;
}

/* Half an hour from the others, so that it carries what they wrote. */
static int sync_minute(const struct job_plan *plan)
{
    return (int)(plan->minute + 30) % 60;
}

static const char *systemd_calendar(const struct job_plan *plan, enum job_name job)
{
    if (job == JOB_SYNC)
        return arena_printf(plan->arena, "*-*-* *:%02d:00", sync_minute(plan));
    return arena_printf(plan->arena, "%s*-*-* %02d:%02d:00", job == JOB_FALSIFY ? "Sun " : "",
                        hour_of(plan, job), (int)plan->minute);
}

static const char *replaced(struct arena *arena, const char *text, const char *old, const char *new)
{
    struct buffer result = buffer_new(arena);

    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        buffer_printf(&result, "%.*s%s", (int)(at - text), text, new);
    buffer_add_text(&result, text);
    return result.data;
}

/* Cron mails whatever a job prints, so each prints only what needs a person. */
static const char *cron_line(const struct job_plan *plan, enum job_name job, const char *tag)
{
    struct arena *arena = plan->arena;
    struct buffer command = buffer_new(arena);
    struct strings words = words_of(plan, job);

    ARRAY_EACH (variable, &plan->variables) {
        size_t length = strcspn(*variable, "=") + 1;
        struct strings value = process_arguments(arena, *variable + length, NULL);

        buffer_printf(&command, "%.*s%s ", (int)length, *variable, command_format(arena, &value));
    }
    buffer_add_text(&command, command_format(arena, &words));
    if (job == JOB_SYNC)
        return arena_printf(arena, "%d * * * * %s >/dev/null # doxa:%s\n", sync_minute(plan),
                            replaced(arena, command.data, "%", "\\%"), tag);
    return arena_printf(arena, "%d %d * * %s %s --quiet # doxa:%s\n", (int)plan->minute,
                        hour_of(plan, job), job == JOB_FALSIFY ? "0" : "*",
                        replaced(arena, command.data, "%", "\\%"), tag);
}

static const char *unit_words(struct arena *arena, const struct strings *words, bool is_command)
{
    struct strings quoted = {0};

    ARRAY_EACH (word, words) {
        const char *text = replaced(arena, replaced(arena, *word, "\"", "\\\""), "%", "%%");

        /* Variables are expanded in a command's arguments only. */
        if (is_command && word != words->items)
            text = replaced(arena, text, "$", "$$");
        ARRAY_PUSH(arena, &quoted, arena_printf(arena, "\"%s\"", text));
    }
    return strings_join(arena, &quoted, " ");
}

static const char *fill_unit(const struct job_plan *plan, enum job_name job, const char *form)
{
    struct arena *arena = plan->arena;
    struct strings words = words_of(plan, job);
    struct buffer text = buffer_new(arena);
    const char *values[][2] = {{"@JOB@", job_name(job)},
                               {"@FOLDER@", replaced(arena, plan->vault->folder, "%", "%%")},
                               {"@VARIABLES@", unit_words(arena, &plan->variables, false)},
                               {"@COMMAND@", unit_words(arena, &words, true)},
                               {"@CALENDAR@", systemd_calendar(plan, job)}};

    while (*form) {
        size_t i = 0;

        while (i < COUNT_OF(values) && !text_starts_with(form, values[i][0]))
            i++;
        if (i == COUNT_OF(values)) {
            buffer_add_char(&text, *form++);
            continue;
        }
        buffer_add_text(&text, values[i][1]);
        form += strlen(values[i][0]);
    }
    return text.data;
}

static void add_units(struct schedule *schedule, const struct job_plan *plan, enum job_name job)
{
    struct arena *arena = plan->arena;
    const char *settings = path_parent(arena, path_parent(arena, machine_settings_path(arena)));
    const char *stem =
        arena_printf(arena, "%s/systemd/user/doxa-%s-%s", settings, job_name(job), schedule->tag);

    ARRAY_PUSH(arena, schedule,
               (struct schedule_file){arena_printf(arena, "%s.service", stem),
                                      fill_unit(plan, job, data_setup_schedule_service_txt)});
    ARRAY_PUSH(arena, schedule,
               (struct schedule_file){arena_printf(arena, "%s.timer", stem),
                                      fill_unit(plan, job, data_setup_schedule_timer_txt)});
}

/* Crons differ on what a backslash means, and a line break would start a job of its own. */
static struct error *require_plain(struct arena *arena, const struct strings *words)
{
    ARRAY_EACH (word, words)
        if (strchr(*word, '\\') || !text_equal(text_printable(arena, *word, false), *word))
            return error_new(
                ERROR_INPUT,
                "%s cannot stand in a schedule: it has a backslash or a control character", *word);
    return NULL;
}

struct error *schedule_plan(struct schedule *out, struct arena *arena, const struct vault *vault,
                            const struct schedule_request *request)
{
    struct job_plan plan = {.arena = arena, .vault = vault};
    struct error *err;

    *out = (struct schedule){.systemd = request->systemd,
                             .sync = request->sync,
                             .tag = hash_hex(arena, span_of(vault->folder), TAG_DIGITS)};
    if ((request->sync && (err = sync_check_setup(arena, vault))) ||
        (err = plan_time(&plan, request->at, out->tag)) ||
        (err = plan_command(&plan, request->roots)))
        return err;

    struct strings words = words_of(&plan, JOB_DECAY);

    if ((err = require_plain(arena, &words)) || (err = require_plain(arena, &plan.variables)))
        return err;
    out->unwanted = arena_alloc(arena, sizeof *out->unwanted);
    out->unwanted->tag = out->tag;
    for (enum job_name job = 0; job < JOB_COUNT; job++) {
        const char *line = cron_line(&plan, job, out->tag);
        bool is_wanted = job != JOB_SYNC || request->sync;

        if (!is_wanted || !request->systemd)
            add_units(out->unwanted, &plan, job);
        if (!is_wanted)
            continue;
        if (request->systemd)
            add_units(out, &plan, job);
        else if (strlen(line) > LONGEST_CRON_LINE)
            return error_new(ERROR_INPUT, "the job is too long for a line of a crontab; put the "
                                          "roots in the machine settings, or use --systemd");
        else
            ARRAY_PUSH(arena, out, (struct schedule_file){NULL, line});
    }
    return NULL;
}
