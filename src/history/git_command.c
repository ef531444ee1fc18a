#include "history/git_command.h"

#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "history/durable.h"
#include "history/git_marker.h"

#include <stdlib.h>
#include <string.h>

enum { GIT_WAIT_MS = 3000, PAUSE_MS = 100, SIGNAL_STATUS = 128, LONGEST_COMPLAINT = 300 };

static struct error *start(struct process_result *out, struct arena *arena,
                           git_repository *repository, struct process_request request)
{
    /* Its complaints are read here, so they must not be translated. */
    struct strings variables =
        process_arguments(arena, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "LANGUAGE=en", NULL);

    ARRAY_EACH (variable, &request.variables)
        ARRAY_PUSH(arena, &variables, *variable);
    request.variables = variables;
    request.folder = git_repository_workdir(repository);
    request.foreground |= !request.timeout_ms;
    request.output_limit = SIZE_MAX / 2;

    const char *failure = error_take(arena, process_run(out, arena, &request));

    return failure ? error_new(ERROR_SYSTEM, "this needs the git program: %s", failure) : NULL;
}

/* Git ends with advice; the cause is its first complaint. A hook's words have no such mark. */
static struct error *failure_of(struct arena *arena, const struct strings *arguments,
                                const struct process_result *result)
{
    struct span rest = result->errors, line;
    const char *cause = NULL;

    if (!result->status)
        return NULL;
    while (!cause && !result->timed_out && span_next_line(&line, &rest))
        if (span_starts_with(line, "fatal: ") || span_starts_with(line, "error: "))
            cause = text_fold(arena, span_slice(line, strlen("fatal: "), line.length));
    return error_new(ERROR_SYSTEM, "git %s failed: %s", arguments->items[1],
                     cause ? text_shorten(arena, cause, LONGEST_COMPLAINT)
                           : process_failure(arena, result));
}

/* By default git syncs neither loose objects nor refs, and may go on packing after it has returned.
 * Settings that the user gives in the same way are kept. */
static void add_settings(struct strings *variables, struct arena *arena)
{
    static const char *const settings[][2] = {{"core.fsync", "all"}, {"maintenance.auto", "false"}};
    int64_t given = 0;

    text_to_integer(&given, text_or(environment_get("GIT_CONFIG_COUNT"), "0"));

    size_t count = (size_t)given;

    for (size_t i = 0; i < COUNT_OF(settings); i++, count++) {
        ARRAY_PUSH(arena, variables,
                   arena_printf(arena, "GIT_CONFIG_KEY_%zu=%s", count, settings[i][0]));
        ARRAY_PUSH(arena, variables,
                   arena_printf(arena, "GIT_CONFIG_VALUE_%zu=%s", count, settings[i][1]));
    }
    ARRAY_PUSH(arena, variables, arena_printf(arena, "GIT_CONFIG_COUNT=%zu", count));
}

static bool ended_tidily(const struct process_result *result)
{
    static const char *const signs[] = {"unable to unlink", "died of signal",
                                        "No space left on device", "Out of diskspace",
                                        "Input/output error"};

    for (size_t i = 0; result->errors.data && i < COUNT_OF(signs); i++)
        if (strstr(result->errors.data, signs[i]))
            return false;
    return result->status <= SIGNAL_STATUS;
}

struct error *gitcli_try(struct process_result *out, struct arena *arena,
                         git_repository *repository, struct process_request request)
{
    struct git_marker git_marker;
    struct error *err;

    *out = (struct process_result){0};
    request.tick = git_marker_pulse;
    request.tick_context = &git_marker;
    add_settings(&request.variables, arena);
    if ((err = git_marker_begin(&git_marker, arena, repository)))
        return err;
    ARRAY_PUSH(arena, &request.variables,
               arena_printf(arena, GIT_MARKER_VARIABLE "=%s", git_marker.path));
    if (!(err = file_sync(path_parent(arena, git_marker.path))))
        err = start(out, arena, repository, request);
    if (!err)
        err = sync_repository(repository, git_marker.began);
    if (!git_marker_end(&git_marker, ended_tidily(out)))
        git_marker_sweep(repository);
    return err;
}

struct error *gitcli_run(struct span *output, struct arena *arena, git_repository *repository,
                         struct process_request request)
{
    struct process_result result;
    int64_t deadline = clock_elapsed_ms() + GIT_WAIT_MS;
    struct error *err;

    /* Editors and prompts run `git status` all the time, and git does not wait for its lock. */
    while (!(err = gitcli_try(&result, arena, repository, request)) && result.status &&
           strstr(result.errors.data, "index.lock': File exists") && clock_elapsed_ms() < deadline)
        clock_sleep_ms(PAUSE_MS);
    if (output)
        *output = result.output;
    return err ? err : failure_of(arena, &request.arguments, &result);
}

struct error *gitcli_ask(struct span *output, struct arena *arena, git_repository *repository,
                         struct strings arguments)
{
    struct process_result result = {0};
    struct error *err = start(&result, arena, repository,
                              (struct process_request){.arguments = arguments,
                                                       .variables = process_arguments(
                                                           arena, "GIT_OPTIONAL_LOCKS=0", NULL)});

    *output = result.output;
    return err ? err : failure_of(arena, &arguments, &result);
}

struct error *gitcli_configure(struct arena *arena, git_repository *repository, const char *key,
                               const char *value)
{
    if (text_equal(repository_setting(arena, repository, key), value))
        return NULL;
    return gitcli_run(NULL, arena, repository,
                      (struct process_request){
                          .arguments = process_arguments(arena, "git", "config", "--local",
                                                         value ? "--replace-all" : "--unset-all",
                                                         "--", key, value, NULL)});
}

bool gitcli_sees_more_settings(struct arena *arena, git_repository *repository)
{
    const char *global = environment_get("GIT_CONFIG_GLOBAL");

    return (global && *global != '/') || environment_get("GIT_CONFIG_SYSTEM") ||
           environment_get("GIT_CONFIG_COUNT") || environment_get("GIT_CONFIG_PARAMETERS") ||
           file_exists(path_join(arena, git_repository_path(repository), "config.worktree"));
}

bool gitcli_filters(git_repository *repository, const char *path)
{
    const char *names[] = {"filter", "working-tree-encoding"}, *values[COUNT_OF(names)];

    return git_attr_get_many(values, repository, GIT_ATTR_CHECK_FILE_THEN_INDEX, path,
                             COUNT_OF(names), names) < 0 ||
           git_attr_value(values[0]) == GIT_ATTR_VALUE_STRING ||
           git_attr_value(values[1]) == GIT_ATTR_VALUE_STRING;
}

struct strings gitcli_records(struct arena *arena, struct span output)
{
    struct strings records = {0};

    for (size_t at = 0; at < output.length; at += strlen(output.data + at) + 1)
        if (output.data[at])
            ARRAY_PUSH(arena, &records, output.data + at);
    return records;
}

struct error *gitcli_ask_for_records(struct strings *out, struct arena *arena,
                                     git_repository *repository, struct strings arguments)
{
    struct span answer;
    struct error *err = gitcli_ask(&answer, arena, repository, arguments);

    *out = err ? (struct strings){0} : gitcli_records(arena, answer);
    return err;
}

struct reflog gitcli_reflog(struct arena *arena, git_repository *repository, const char *reference)
{
    struct reflog log = {0};
    struct strings records;

    error_free(gitcli_ask_for_records(&records, arena, repository,
                                      process_arguments(arena, "git", "log", "--walk-reflogs", "-z",
                                                        "--no-show-signature", "--format=%H %gs",
                                                        reference, "--", NULL)));
    ARRAY_EACH (record, &records) {
        const char *space = strchr(*record, ' ');

        if (space)
            ARRAY_PUSH(arena, &log,
                       (struct reflog_entry){
                           arena_strndup(arena, *record, (size_t)(space - *record)), space + 1});
    }
    return log;
}

struct error *gitcli_status(struct strings *out, struct arena *arena, git_repository *repository)
{
    return gitcli_ask_for_records(out, arena, repository,
                                  process_arguments(arena, "git", "status", "--porcelain", "-z",
                                                    "--no-renames", "--untracked-files=all", NULL));
}

struct error *gitcli_list_dirty(struct strings *out, struct arena *arena,
                                git_repository *repository)
{
    struct error *err = gitcli_status(out, arena, repository);

    ARRAY_EACH (line, out)
        *line += strnlen(*line, strlen("XY "));
    return err;
}

/* A record reads "H 100644 <blob> 0\t<path>". */
struct error *gitcli_list_staged(struct map *out, struct arena *arena, git_repository *repository)
{
    struct strings records;
    struct error *err = gitcli_ask_for_records(
        &records, arena, repository,
        process_arguments(arena, "git", "ls-files", "-t", "--stage", "-z", NULL));

    *out = (struct map){0};
    ARRAY_EACH (record, &records) {
        struct staged_file *file = arena_alloc(arena, sizeof *file);
        const char *tab = strchr(*record, '\t');
        char *blob;

        if (!tab)
            continue;
        *file = (struct staged_file){.path = tab + 1,
                                     .mode = (git_filemode_t)strtol(*record + 1, &blob, 8),
                                     .in_conflict = **record == 'M',
                                     .left_out = **record == 'S'};
        if (git_oid_fromstr(&file->blob, blob + 1) == 0)
            map_put(out, arena, file->path, file);
    }
    return err;
}

struct stored_file gitcli_staged_version(const struct map *index, const char *path)
{
    const struct staged_file *file = map_get(index, path);

    return file ? (struct stored_file){file->blob, file->mode} : (struct stored_file){0};
}
