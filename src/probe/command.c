#include "probe/command.h"

#include "base/path.h"
#include "check/terms.h"
#include "probe/check.h"
#include "probe/sandbox.h"
#include "world/hidden.h"
#include "world/place.h"
#include "world/secret.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Complaints which mean that a command was kept from looking, not that it looked and failed. */
extern const char data_probe_stopped_txt[];

/* On each line, something that the sandbox hides, a colon, and the programs that ask about it. */
extern const char data_probe_host_programs_txt[];

enum { CANNOT_EXECUTE = 126, COMPLAINT_LIMIT = 500 };

#define LIVE_VARIABLES "PATH HOME USER LOGNAME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS DOCKER_HOST"
#define PLAIN_READERS " cat df du file grep head ls readlink sha256sum stat tail test wc "
#define WRAPPERS " sh bash dash env timeout nice xargs "
#define HOST_FOLDERS " etc proc sys dev run var tmp home root opt srv mnt media boot "
#define LINE_PICKERS "grep\negrep\nfgrep\nzgrep\n"

struct strings command_words(struct arena *arena, const json_t *arguments)
{
    struct strings words = {0};

    for (size_t i = 0; i < json_array_size(arguments); i++)
        ARRAY_PUSH(arena, &words, text_or(json_as_text(arena, json_array_get(arguments, i)), ""));
    return words;
}

char *command_format(struct arena *arena, const struct strings *words)
{
    struct strings quoted = {0};

    ARRAY_EACH (word, words)
        ARRAY_PUSH(arena, &quoted, text_shell_word(arena, *word));
    return strings_join(arena, &quoted, " ");
}

const char *command_own_text(struct arena *arena, const struct strings *words)
{
    if (words->count && text_listed(LINE_PICKERS, words->items[0]))
        return "";
    return strings_join(arena, words, " ");
}

/* An entry is a list of arguments, or one line of them. */
static struct strings listed_words(struct arena *arena, const json_t *entry)
{
    return json_is_string(entry) ? text_split(arena, json_string_value(entry), ' ')
                                 : command_words(arena, entry);
}

struct strings command_listed(struct arena *arena, const struct prober *prober)
{
    struct strings lines = {0};

    for (size_t i = 0; i < json_array_size(prober->commands); i++) {
        struct strings words = listed_words(arena, json_array_get(prober->commands, i));

        ARRAY_PUSH(arena, &lines, strings_join(arena, &words, " "));
    }
    return lines;
}

/* A wildcard stands for a name, never for an option or a way up. */
static bool word_fits(const char *pattern, const char *word)
{
    return text_equal(pattern, word) || ((word[0] != '-' || pattern[0] == '-') &&
                                         !strstr(word, "..") && fnmatch(pattern, word, 0) == 0);
}

static bool is_listed(struct arena *arena, const struct prober *prober, const struct strings *words)
{
    for (size_t i = 0; i < json_array_size(prober->commands); i++) {
        struct strings pattern = listed_words(arena, json_array_get(prober->commands, i));
        bool fits = pattern.count == words->count && text_equal(pattern.items[0], words->items[0]);

        for (size_t at = 1; fits && at < pattern.count; at++)
            fits = word_fits(pattern.items[at], words->items[at]);
        if (fits)
            return true;
    }
    return false;
}

/* What may be paths among the arguments, those inside a script included. */
static struct strings possible_paths(struct arena *arena, const struct strings *words)
{
    struct strings paths = {0};

    ARRAY_EACH (word, words) {
        char *rest = NULL;

        ARRAY_PUSH(arena, &paths, *word);
        for (char *part = arena_strdup(arena, *word);
             (part = strtok_r(part, " \t\n\"'<>|;&()=:,", &rest)); part = NULL)
            ARRAY_PUSH(arena, &paths, part);
    }
    strings_sort_unique(&paths);
    return paths;
}

struct strings command_paths(struct arena *arena, struct prober *prober, const struct root *root,
                             const struct strings *words)
{
    struct strings names = possible_paths(arena, words), paths = {0};
    struct place place;

    ARRAY_EACH (name, &names)
        if (**name && !error_failed(place_find(&place, arena, &prober->world, root->name, *name)) &&
            place.exists)
            ARRAY_PUSH(arena, &paths, place.path);
    strings_sort_unique(&paths);
    return paths;
}

/* The programs that a command may start: its first word, and in a shell's script each word that
 * opens a command. */
static struct strings programs_of(struct arena *arena, const struct strings *words)
{
    struct strings programs = {0};
    const char *first = path_name(words->items[0]);

    ARRAY_PUSH(arena, &programs, first);
    for (size_t i = 1; terms_listed(WRAPPERS, first) && i < words->count; i++) {
        char *rest = NULL;

        for (char *part = arena_strdup(arena, words->items[i]);
             (part = strtok_r(part, ";|&(`\n", &rest)); part = NULL) {
            part += strspn(part, " \t!");
            if (text_starts_with(part, "if "))
                part += strlen("if ");
            ARRAY_PUSH(arena, &programs,
                       path_name(arena_strndup(arena, part, strcspn(part, " \t)"))));
        }
    }
    return programs;
}

/* Whether an absolute path lies in a part of the host that the sandbox leaves out. */
static bool is_host_path(struct arena *arena, const struct prober *prober, const char *path)
{
    if (path[0] != '/' || text_equal(path, "/dev/null"))
        return text_starts_with(path, "~/") || text_starts_with(path, "$HOME");
    ARRAY_EACH (root, prober->world.roots) {
        if (path_within(path, root->folder))
            return false;
    }
    return terms_listed(HOST_FOLDERS, arena_strndup(arena, path + 1, strcspn(path + 1, "/")));
}

bool command_only_reads(const char *program)
{
    return terms_listed(PLAIN_READERS, path_name(program));
}

const char *command_blind_spot(struct arena *arena, struct prober *prober, const json_t *arguments)
{
    struct strings words = command_words(arena, arguments);

    if (!words.count || is_listed(arena, prober, &words))
        return NULL;

    struct strings programs = programs_of(arena, &words), paths = possible_paths(arena, &words);
    struct strings lines = text_split(arena, data_probe_host_programs_txt, '\n');

    ARRAY_EACH (line, &lines) {
        ARRAY_EACH (program, &programs) {
            /* The root itself is mounted as it is. */
            bool is_root_disk = text_equal(*program, "df") && strings_contain(&paths, ".");

            if (terms_listed(strchr(*line, ':'), *program) && !is_root_disk)
                return arena_strndup(arena, *line, strcspn(*line, ":"));
        }
    }
    /* What grep is given first is a pattern, which may look like a path. */
    ARRAY_EACH (path, &paths) {
        bool is_last = text_equal(*path, words.items[words.count - 1]);

        if (is_host_path(arena, prober, *path) &&
            (is_last || !text_listed(LINE_PICKERS, words.items[0])))
            return *path;
    }
    return NULL;
}

/* Whether it is a folder of nothing but notes, or a pattern that matches only notes. */
static bool stands_for_notes(struct arena *arena, struct prober *prober, const struct root *root,
                             const char *name)
{
    bool wild = strchr(name, '*'), notes = false, others = false;
    struct places children = {0};
    struct place folder;

    if (!*name ||
        error_failed(place_find(&folder, arena, &prober->world, root->name,
                                wild ? path_parent(arena, name) : name)) ||
        !S_ISDIR(folder.status.st_mode) ||
        error_failed(place_children(&children, arena, &prober->world, &folder)))
        return false;
    ARRAY_EACH (child, &children) {
        if (wild && fnmatch(path_name(name), path_name(child->path), FNM_PERIOD) != 0)
            continue;
        notes |= child->access == ACCESS_MEMORY;
        others |= !access_is_hidden(child->access);
    }
    return notes && !others;
}

/* The sandbox hides these anyway, but a command that missed them would report a false absence. */
static struct error *refuse_hidden_paths(struct arena *arena, struct prober *prober,
                                         const struct command_run *run)
{
    struct strings names = possible_paths(arena, &run->words);
    const char *folder = run->root ? run->root->folder : "/";

    ARRAY_EACH (name, &names) {
        const char *real = path_real(arena, path_join(arena, folder, *name));

        if ((real && hidden_is_note(arena, &prober->world, real)) ||
            (run->root && stands_for_notes(arena, prober, run->root, *name)))
            return probe_refuse("%s is part of the memory, which is never evidence for itself",
                                *name);
        if (real && !run->root && (secret_path(real) || hidden_is_machinery(real)))
            return probe_refuse("%s may hold secrets or notes, so it is not read", *name);
    }
    return NULL;
}

static struct error *run_live(struct command_run *run, struct arena *arena)
{
    struct strings names = text_split(arena, LIVE_VARIABLES, ' ');
    const char *runtime = arena_printf(arena, "/run/user/%ju", (uintmax_t)getuid());
    struct process_request request = {.arguments = run->words,
                                      .folder = "/",
                                      .variables = process_arguments(arena, "LANG=C.UTF-8", NULL),
                                      .empty_environment = true,
                                      .timeout_ms = WORLD_TIME_LIMIT_MS,
                                      .output_limit = MIB};

    ARRAY_EACH (name, &names)
        if (getenv(*name))
            ARRAY_PUSH(arena, &request.variables,
                       arena_printf(arena, "%s=%s", *name, getenv(*name)));
    /* cron does not set it, and `systemctl --user` needs it. */
    if (!getenv("XDG_RUNTIME_DIR") && folder_exists(runtime))
        ARRAY_PUSH(arena, &request.variables, arena_printf(arena, "XDG_RUNTIME_DIR=%s", runtime));
    return process_run(&run->result, arena, &request);
}

static struct error *explain_stop(struct arena *arena, const struct command_run *run)
{
    const struct process_result *result = &run->result;
    struct strings complaints = text_split(arena, data_probe_stopped_txt, '\n');

    if (result->cut)
        return NULL;
    ARRAY_EACH (complaint, &complaints)
        if (!result->timed_out &&
            memmem(result->errors.data, result->errors.length, *complaint, strlen(*complaint)))
            return probe_refuse(
                "the command was kept from looking (%s)%s", process_failure(arena, result),
                run->root ? "; the sandbox has no git history, secrets, sockets or place to write, "
                            "and only what `commands` lists in the machine settings runs outside it"
                          : "");
    if (result->timed_out || result->status >= CANNOT_EXECUTE)
        return probe_fail("the command did not finish: %s", process_failure(arena, result));
    return NULL;
}

struct error *command_run(struct command_run *out, struct arena *arena, struct prober *prober,
                          const char *root_name, const json_t *arguments)
{
    struct error *err = NULL;

    *out = (struct command_run){.words = command_words(arena, arguments)};
    if (!out->words.count)
        return probe_fail("a command is a list of arguments, such as [\"wc\", \"-l\", \"a.txt\"]");
    if (!is_listed(arena, prober, &out->words))
        err = place_root(&out->root, arena, &prober->world, root_name);
    if (err || (err = refuse_hidden_paths(arena, prober, out)))
        return err;
    err = out->root ? sandbox_run(&out->result, arena, prober, out->root, &out->words, false)
                    : run_live(out, arena);
    return err ? err : explain_stop(arena, out);
}

struct error *command_run_emptied(struct process_result *out, struct arena *arena,
                                  struct prober *prober, const struct command_run *run)
{
    struct process_result again;
    struct error *err;

    if ((err = sandbox_run(out, arena, prober, run->root, &run->words, true)) ||
        (err = sandbox_run(&again, arena, prober, run->root, &run->words, true)))
        return err;
    if (out->cut || out->timed_out || !span_equal(out->output, again.output))
        return probe_fail("with the root emptied the command gives no steady result, so what "
                          "it prints cannot be traced to the root");
    return NULL;
}

static struct error *observe_sandboxed(struct probing *probing, const struct command_run *run)
{
    const struct process_result *result = &run->result;
    bool silent = !span_trim(result->output).length;
    struct process_result emptied;
    struct error *err;

    probing_in_root(probing, run->root);
    if (silent && result->status && result->errors.length)
        return probe_fail("the command failed: %s", process_failure(probing->arena, result));
    if ((err = command_run_emptied(&emptied, probing->arena, probing->prober, run)))
        return err;
    if (silent && emptied.status == result->status)
        return probe_fail("the command printed nothing, and ends the same way with the root "
                          "emptied; grep, list and stat can show an absence");
    probing->seen->paths = command_paths(probing->arena, probing->prober, run->root, &run->words);
    probing->seen->without_world =
        arena_printf(probing->arena, "%s\n%s", probe_clean(probing->arena, emptied.output),
                     probe_clean(probing->arena, emptied.errors));
    if (result->errors.length)
        probing_remark(probing, "Standard error: %s",
                       text_shorten(probing->arena,
                                    probe_clean(probing->arena, span_trim(result->errors)),
                                    COMPLAINT_LIMIT));
    return NULL;
}

struct error *probe_command(struct probing *probing)
{
    struct buffer printed = buffer_new(probing->arena);
    struct command_run run;
    struct error *err = command_run(&run, probing->arena, probing->prober,
                                    json_get_text(probing->arguments, "root"),
                                    json_object_get(probing->arguments, "argv"));

    if (err || (run.root && (err = observe_sandboxed(probing, &run))))
        return err;
    buffer_add_span(&printed, run.result.output);
    if (!run.root) {
        /* "no crontab for root" is a finding. */
        buffer_add_span(&printed, run.result.errors);
        probing->seen->host = probing->prober->world.roots->host;
    }
    probing->seen->target = command_format(probing->arena, &run.words);
    probing->seen->own_text = command_own_text(probing->arena, &run.words);
    if (!run.result.cut && (run.result.status || !printed.length))
        probing_remark(probing, "Exit status %d.", run.result.status);
    probing_found(probing, buffer_span(&printed), "Make the command print less.");
    if (run.result.cut)
        probing->seen->state = OBSERVATION_CUT;
    return NULL;
}
