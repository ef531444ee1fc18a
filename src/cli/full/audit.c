#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "change/audit_fix.h"
#include "cli/annotations.h"
#include "cli/findings.h"
#include "vault/project.h"

static const struct flag flags[] = {
    {"since", "REV", "only what has been made false, or written falsely, since that commit", 0},
    {"staged", NULL, "the same for what is staged, as a pre-commit hook would", 0},
    {"fix", NULL, "apply the corrections that are certain", 0},
    {"format", "text|github|sarif", "how to print the findings", 0},
    {"all", NULL, "also show what is missing but not known ever to have existed", 0},
    {"root", "NAME=DIR", "a repository that a vault's notes speak of", 0},
    {0},
};

struct audit_outcome {
    struct audit_request request;
    struct strings only; /* the one note that was named, if one was */
    struct roots roots;
    struct audit_report report; /* without the findings that were fixed */
    struct audit_findings fixed;
    const char *diff;
};

static struct error *check_flags(const struct call *call)
{
    static const char *const formats[] = {"text", "github", "sarif"};
    const char *format = call_value(call, "format"), *since = call_value(call, "since");

    if (format && text_position(format, formats, COUNT_OF(formats)) == COUNT_OF(formats))
        return error_new(ERROR_INPUT, "--format takes text, github or sarif, not '%s'", format);
    if (format && call->json)
        return error_new(ERROR_INPUT, "--json is a format too; give it or --format");
    if (since && (!*since || *since == '-'))
        return error_new(ERROR_INPUT, "--since takes a commit, such as HEAD or origin/main");
    return NULL;
}

/* Where the branch left the revision, so that what was done there since is not held against it. A
 * shallow clone may not know, and takes the revision itself. */
static const char *fork_point(struct arena *arena, const char *folder, const char *revision)
{
    struct span base;

    if (!revision ||
        error_failed(git_read(&base, arena, folder,
                              process_arguments(arena, "merge-base", revision, "HEAD", NULL),
                              (struct span){0})))
        return revision;
    return span_copy(arena, span_trim(base));
}

/* The vault is the one around the folder, if there is one. */
static struct error *read_request(struct audit_outcome *outcome, struct call *call)
{
    const char *named = text_or(call->folder, text_or(environment_get("DOXA_VAULT"), "."));
    const char *folder = text_or(call_argument(call, 0), named);
    struct audit_request *request = &outcome->request;

    *request = (struct audit_request){.folder = path_real(call->arena, folder),
                                      .reads_agent_files = true,
                                      .staged = call_has(call, "staged"),
                                      .keeps_missing = call_has(call, "all")};
    if (!request->folder)
        return error_errno("cannot open %s", folder);
    if (!folder_exists(request->folder)) {
        ARRAY_PUSH(call->arena, &outcome->only, request->folder);
        request->only = &outcome->only;
        request->folder = path_parent(call->arena, request->folder);
    }
    request->since = fork_point(call->arena, request->folder, call_value(call, "since"));
    if (!project_nearest_with(call->arena, request->folder, VAULT_CONFIG) &&
        !call_has(call, "root"))
        return NULL;

    struct error *err = vault_open(&call->vault, call->arena, request->folder);

    if (err)
        return err;
    request->vault = call->vault;
    request->roots = &outcome->roots;
    return call_roots(&outcome->roots, call);
}

static struct error *fix(struct audit_outcome *outcome, const struct call *call)
{
    struct audit_findings *findings = &outcome->report.findings, left = {0};
    struct audit_fixes fixes;
    struct error *err =
        audit_fix(&fixes, call->arena, &outcome->request, &outcome->report, call->dry_run);

    if (err)
        return err;
    for (size_t i = 0; i < findings->count; i++) {
        struct audit_findings *list = fixes.applied[i] ? &outcome->fixed : &left;

        ARRAY_PUSH(call->arena, list, findings->items[i]);
    }
    *findings = left;
    outcome->diff = fixes.diff;
    if (!call->vault || call->dry_run || !outcome->fixed.count)
        return NULL;
    return audit_vault(&(struct audit_report){0}, call->arena, call->vault, &outcome->roots);
}

static bool is_complete(const struct audit_report *report)
{
    return !report->shallow.count && !report->missed_instructions;
}

static void print_tally(const struct call *call, const struct audit_report *report)
{
    struct arena *arena = call->arena;
    size_t dead = audit_count(report, LEVEL_DEAD), suspect = audit_count(report, LEVEL_SUSPECT);
    bool has_gaps = audit_gaps(arena, report).count > 0;

    if (dead || suspect)
        say("%s and %zu suspect", text_count(arena, dead, "dead reference"), suspect);
    else
        say("No dead references%s", has_gaps ? " found" : "");
    say(" in %s", text_count(arena, report->notes, "file"));
    if (call_has(call, "since"))
        say(" since %s", call_value(call, "since"));
    else if (call_has(call, "staged"))
        say(" from what is staged");
    else if (report->held)
        say("; %zu hold%s", report->held, report->held == 1 ? "s" : "");
    if (report->ignored)
        say("; %zu ignored", report->ignored);
    say(".%s\n", has_gaps ? " Not everything could be looked at." : "");
}

static void print_summary(const struct call *call, const struct audit_outcome *outcome)
{
    const struct audit_report *report = &outcome->report;
    size_t fixable = 0;

    ARRAY_EACH (finding, &report->findings)
        fixable += finding->can_be_fixed;
    if (outcome->diff)
        say("%sA dry run: nothing was written.\n", outcome->diff);
    if (!report->notes && !report->unread.count && outcome->only.count)
        say("Nothing to audit: that is neither an agent file nor a note of a vault.\n");
    else if (!report->notes && !report->unread.count)
        say("Nothing to audit: there is no CLAUDE.md, AGENTS.md or the like here.\n");
    else
        print_tally(call, report);
    if (fixable && !call_has(call, "fix"))
        say("'doxa audit --fix' corrects %zu.\n", fixable);
    else if (fixable)
        say("%zu could not be corrected; see that the note is saved%s, and run this again.\n",
            fixable, call_has(call, "staged") ? " and staged whole" : "");
    else if (call_has(call, "fix") && !outcome->fixed.count && audit_count(report, LEVEL_DEAD))
        say("None has a certain correction, so nothing was changed.\n");
}

static json_t *outcome_json(struct arena *arena, const struct audit_outcome *outcome)
{
    const struct audit_report *report = &outcome->report;
    json_t *json = json_new_object(arena), *fixed = json_new_array(arena);

    ARRAY_EACH (finding, &outcome->fixed)
        json_array_append(fixed, finding_json(arena, finding));
    json_object_set(json, "items", findings_json(arena, report, LEVEL_MISSING));
    json_set_count(json, "files", report->notes);
    json_set_flag(json, "shallow", report->shallow.count > 0);
    json_set_count(json, "held", report->held);
    json_set_count(json, "ignored", report->ignored);
    json_object_set(json, "unparsed", strings_json(arena, &report->unparsed));
    json_object_set(json, "unread", strings_json(arena, &report->unread));
    json_object_set(json, "fixed", fixed);
    json_set_present(json, "diff", outcome->diff);
    return json;
}

static void print_outcome(const struct call *call, const struct audit_outcome *outcome)
{
    struct arena *arena = call->arena;
    const struct audit_report *report = &outcome->report;
    const char *format = call_value(call, "format");
    const char *top = project_nearest_with(arena, outcome->request.folder, ".git");

    if (text_equal(format, "github")) {
        print_github_annotations(arena, report, top);
        print_summary(call, outcome);
        return;
    }
    complain_of_gaps(report);
    if (call->json) {
        print_json(arena, outcome_json(arena, outcome));
    } else if (text_equal(format, "sarif")) {
        print_json(arena, sarif_json(arena, report, top, is_complete(report)));
    } else {
        ARRAY_EACH (finding, &outcome->fixed)
            print_finding(arena, finding, "corrected");
        print_findings(report, LEVEL_MISSING, SIZE_MAX);
        print_summary(call, outcome);
    }
}

static struct error *run(struct call *call)
{
    struct audit_outcome outcome = {0};
    struct error *err;

    if ((err = check_flags(call)) || (err = read_request(&outcome, call)) ||
        (err = audit_run(&outcome.report, call->arena, &outcome.request)))
        return err;
    if (call_has(call, "fix") && (err = fix(&outcome, call)))
        return err;
    print_outcome(call, &outcome);
    call->found_problems = audit_count(&outcome.report, LEVEL_DEAD) > 0;
    if (!call->found_problems && !is_complete(&outcome.report))
        return error_new(ERROR_SYSTEM, "the audit is incomplete");
    return NULL;
}

const struct command command_audit = {
    .name = "audit",
    .usage = "[DIR | FILE]",
    .summary = "find the lines of agent files that the repository shows to be false",
    .group = GROUP_CHECKING,
    .needs = NEEDS_NOTHING,
    .most = 1,
    .writes = true,
    .flags = {flags},
    .run = run,
};
