#include "history/remote.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "history/git_command.h"
#include "history/git_marker.h"
#include "history/leaks.h"
#include "history/merging.h"

enum { KEY_DIGITS = 16, LONGEST_COMPLAINT = 300 };

#define HEADS "refs/heads/"

static const char *branch_key(const struct remote *remote, const char *name)
{
    return arena_printf(remote->arena, "branch.%s.%s", remote->local_branch, name);
}

static const char *setting(const struct remote *remote, const char *key)
{
    return repository_setting(remote->arena, remote->repository, key);
}

/* libgit2 1.5 leaks when it lists them. */
static struct error *list_remotes(struct strings *out, const struct remote *remote)
{
    struct span listed = {0};
    struct error *err = gitcli_ask(&listed, remote->arena, remote->repository,
                                   process_arguments(remote->arena, "git", "remote", NULL));

    *out = text_split(remote->arena, text_or(listed.data, ""), '\n');
    return err;
}

struct error *remote_choose(struct remote *remote, const char *name)
{
    struct strings names;
    struct error *err = list_remotes(&names, remote);

    if (err)
        return err;
    if (!(remote->local_branch = repository_branch(remote->arena, remote->repository)))
        return error_new(ERROR_SYSTEM, "no branch is checked out in %s; use 'git switch'",
                         remote->vault->work_tree);
    if (!names.count)
        return error_new(ERROR_INPUT, "there is no remote to sync with; add one with 'git remote "
                                      "add origin URL', even an empty repository");

    const char *upstream = setting(remote, branch_key(remote, "remote")),
               *merge = setting(remote, branch_key(remote, "merge"));

    upstream = upstream && strings_contain(&names, upstream) ? upstream : NULL;
    remote->name = text_or(name, text_or(upstream, names.count == 1 ? names.items[0] : "origin"));
    if (!strings_contain(&names, remote->name))
        return error_new(ERROR_INPUT, "there is no remote '%s'; name one of: %s", remote->name,
                         strings_join(remote->arena, &names, ", "));
    remote->url =
        text_or(setting(remote, arena_printf(remote->arena, "remote.%s.url", remote->name)), "");
    remote->branch = text_equal(remote->name, upstream) && merge && text_starts_with(merge, HEADS)
                         ? merge + strlen(HEADS)
                         : remote->local_branch;
    return NULL;
}

struct error *remote_keep_as_upstream(const struct remote *remote)
{
    struct error *err;

    if (setting(remote, branch_key(remote, "remote")))
        return NULL;
    if ((err = gitcli_configure(remote->arena, remote->repository, branch_key(remote, "merge"),
                                arena_printf(remote->arena, HEADS "%s", remote->branch))))
        return err;
    return gitcli_configure(remote->arena, remote->repository, branch_key(remote, "remote"),
                            remote->name);
}

static const char *tracking_ref(const struct remote *remote)
{
    return arena_printf(remote->arena, "refs/remotes/%s/%s", remote->name, remote->branch);
}

static const char *tracked_tip(const struct remote *remote)
{
    git_oid id;

    return git_reference_name_to_id(&id, remote->repository, tracking_ref(remote)) == 0
               ? repository_format_id(remote->arena, &id)
               : NULL;
}

/* Unless it may ask, git has no terminal and no dialogs, so that a missing password is a failure.
 */
static struct error *reach(struct process_result *out, const struct remote *remote,
                           struct strings arguments)
{
    struct process_request request = {
        .arguments = arguments, .timeout_ms = remote->timeout_ms, .foreground = remote->may_ask};

    if (!remote->may_ask)
        request.variables =
            process_arguments(remote->arena, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
                              "SSH_ASKPASS_REQUIRE=never", "SSH_ASKPASS", NULL);
    /* No transaction has run yet that would clear the locks of a fetch which died. */
    git_marker_sweep(remote->repository);
    return gitcli_try(out, remote->arena, remote->repository, request);
}

/* The first thing said is the cause, be it by ssh, a hook or git; the rest is advice. */
static struct error *failure(const struct remote *remote, const char *verb,
                             const struct process_result *result)
{
    struct span rest = span_trim(result->errors), line;

    if (result->timed_out)
        return error_new(
            ERROR_SYSTEM,
            "cannot %s %s: it took more than %lld seconds; try again, or raise --timeout", verb,
            remote->name, (long long)(remote->timeout_ms / 1000));
    while (span_next_line(&line, &rest))
        if (!span_starts_with(line, "warning:") && !span_starts_with(line, "Warning:") &&
            !span_starts_with(line, "@") && span_trim(line).length > strlen("remote:"))
            return error_new(
                ERROR_SYSTEM, "cannot %s %s: %s", verb, remote->name,
                text_one_line(remote->arena, span_copy(remote->arena, line), LONGEST_COMPLAINT));
    return error_new(ERROR_SYSTEM, "cannot %s %s: %s", verb, remote->name,
                     process_failure(remote->arena, result));
}

/* A second branch beside the one that the other machines use would sync with nobody. */
static struct error *require_empty(bool *appeared, const struct remote *remote)
{
    struct arena *arena = remote->arena;
    struct process_result result;
    struct strings branches = {0};
    struct span line;
    struct error *err =
        reach(&result, remote,
              process_arguments(arena, "git", "ls-remote", "--heads", "--", remote->name, NULL));

    if (err || result.status)
        return err ? err : failure(remote, "fetch from", &result);
    while (span_next_line(&line, &result.output)) {
        const char *name = strstr(span_copy(arena, line), "\t" HEADS);

        if (name)
            ARRAY_PUSH(arena, &branches, name + strlen("\t" HEADS));
    }
    if ((*appeared = strings_contain(&branches, remote->branch)) || !branches.count)
        return NULL;
    return error_new(ERROR_INPUT,
                     "%s has no branch '%s', but has %s; rename this one with 'git branch -m', or "
                     "create it there with 'git push -u %s HEAD'",
                     remote->name, remote->branch,
                     text_shorten(arena, strings_join(arena, &branches, ", "), 80), remote->name);
}

struct error *remote_fetch(const char **tip, const struct remote *remote)
{
    struct arena *arena = remote->arena;
    struct process_result result;
    struct error *err = NULL;

    *tip = NULL;
    for (int attempt = 0;; attempt++) {
        bool appeared = false;

        if ((err = reach(&result, remote,
                         process_arguments(arena, "git", "fetch", "--quiet", "--no-tags",
                                           "--no-recurse-submodules", "--no-auto-gc", "--",
                                           remote->name,
                                           arena_printf(arena, "+" HEADS "%s:%s", remote->branch,
                                                        tracking_ref(remote)),
                                           NULL))))
            return err;
        if (!result.status && (*tip = tracked_tip(remote)))
            return NULL;
        if (attempt || !strstr(result.errors.data, "find remote ref"))
            return failure(remote, "fetch from", &result);
        if ((err = require_empty(&appeared, remote)) || !appeared)
            return err;
    }
}

static struct error *ask_about(struct span *out, const struct remote *remote, struct strings words,
                               const char *tip, const char *known)
{
    ARRAY_PUSH(remote->arena, &words, tip);
    if (known)
        ARRAY_PUSH(remote->arena, &words, arena_printf(remote->arena, "^%s", known));
    ARRAY_PUSH(remote->arena, &words, "--");
    return gitcli_ask(out, remote->arena, remote->repository, words);
}

struct error *remote_refuse_secrets(const struct remote *remote, const char *commit,
                                    const char *known)
{
    struct span listed;

    if (remote->allows_secrets)
        return NULL;

    struct error *err = ask_about(
        &listed, remote, process_arguments(remote->arena, "git", "rev-list", "--reverse", NULL),
        commit, known);

    if (err)
        return err;

    struct strings commits = text_split(remote->arena, listed.data, '\n');

    return leaks_refuse_outgoing(remote->repository, &commits, known);
}

struct error *remote_push(bool *overtaken, const struct remote *remote, const char *commit,
                          const char *known)
{
    static const char *const signs[] = {"[rejected]", "failed to update ref", "cannot lock ref",
                                        "incorrect old value", "reference already exists"};
    struct arena *arena = remote->arena;
    struct process_result result;
    struct error *err = remote_refuse_secrets(remote, commit, known);

    *overtaken = false;
    if (err)
        return err;
    err = reach(&result, remote,
                process_arguments(arena, "git", "push", "--quiet", "--porcelain",
                                  "--no-follow-tags", "--recurse-submodules=no", "--", remote->name,
                                  arena_printf(arena, "%s:" HEADS "%s", commit, remote->branch),
                                  NULL));
    if (err || !result.status)
        return err;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        *overtaken |= strstr(result.output.data, signs[i]) || strstr(result.errors.data, signs[i]);
    return failure(remote, "push to", &result);
}

/* The file that records the last sync with this remote. A git ref would keep history alive that the
 * user has since cleaned. */
static const char *shared_path(const struct remote *remote)
{
    struct arena *arena = remote->arena;
    const char *key =
        arena_printf(arena, "%s\n%s\n%s", remote->url, remote->branch, remote->local_branch);

    return vault_state_path(
        arena, remote->vault,
        arena_printf(arena, "synced-%s", hash_hex(arena, span_of(key), KEY_DIGITS)));
}

static const char *noted_as_shared(const struct remote *remote)
{
    struct span id;

    return error_failed(file_read(&id, remote->arena, shared_path(remote), KIB)) || !id.length ||
                   strspn(id.data, "0123456789abcdef") != id.length
               ? NULL
               : id.data;
}

struct error *remote_note_shared(const struct remote *remote, const char *commit)
{
    return text_equal(noted_as_shared(remote), commit)
               ? NULL
               : file_replace(shared_path(remote), span_of(commit), false);
}

/* The user may have cloned, pulled or pushed by hand since the last sync. */
struct error *remote_last_shared(const char **out, const struct remote *remote, const char *head)
{
    const char *tracked = tracked_tip(remote);
    struct strings bases = {0};
    struct error *err = NULL;

    *out = noted_as_shared(remote);
    if (head && tracked && !text_equal(tracked, *out))
        err = merging_find_bases(&bases, remote->arena, remote->repository, head, tracked);
    if (err || !bases.count || (*out && !remote_is_within(remote, *out, bases.items[0])))
        return err;
    return remote_note_shared(remote, *out = bases.items[0]);
}

struct error *remote_count(size_t *out, const struct remote *remote, const char *tip,
                           const char *known)
{
    struct span printed = span_of("0");
    int64_t count = 0;
    struct error *err =
        !tip || text_equal(tip, known)
            ? NULL
            : ask_about(&printed, remote,
                        process_arguments(remote->arena, "git", "rev-list", "--count", NULL), tip,
                        known);

    if (!err && !text_to_integer(&count, span_copy(remote->arena, span_trim(printed))))
        err = error_new(ERROR_SYSTEM, "git rev-list gave no count");
    *out = (size_t)count;
    return err;
}

bool remote_is_within(const struct remote *remote, const char *commit, const char *tip)
{
    size_t outside;

    return commit && tip && !error_failed(remote_count(&outside, remote, commit, tip)) && !outside;
}

struct error *remote_list_changed(struct strings *out, const struct remote *remote, const char *tip,
                                  const char *known)
{
    struct arena *arena = remote->arena;
    struct span commits = {0}, paths = {0};
    struct error *err =
        ask_about(&commits, remote, process_arguments(arena, "git", "rev-list", NULL), tip, known);

    *out = (struct strings){0};
    if (!err)
        err = gitcli_run(&paths, arena, remote->repository,
                         (struct process_request){
                             .arguments = process_arguments(
                                 arena, "git", "diff-tree", "--stdin", "--no-commit-id", "--root",
                                 "-r", "-c", "--name-only", "-z", "--ignore-submodules=none", NULL),
                             .input = commits});
    if (!err)
        *out = gitcli_records(arena, paths);
    return err;
}

struct error *remote_verify(const struct remote *remote, const char *tip)
{
    struct span output;

    if (!repository_flag(remote->repository, "merge.verifySignatures"))
        return NULL;
    return error_context(
        gitcli_ask(&output, remote->arena, remote->repository,
                   process_arguments(remote->arena, "git", "verify-commit", tip, NULL)),
        "merge.verifySignatures is set, and %.8s of %s has no good signature", tip, remote->name);
}
