#include "base/environment.h"
#include "cli/findings.h"

static const struct flag flags[] = {
    {"all", NULL, "also show what is missing but not known ever to have existed", 0},
    {"root", "NAME=DIR", "a repository that a vault's notes speak of", 0},
    {0},
};

static void print_summary(const struct call *call, const struct audit_report *report)
{
    size_t dead = audit_count(report, AUDIT_DEAD), suspect = audit_count(report, AUDIT_SUSPECT);
    const char *notes = text_count(call->arena, report->notes, "file");

    if (!report->notes)
        say("Nothing to audit: there is no CLAUDE.md, AGENTS.md or the like here.\n");
    else if (dead || suspect)
        say("%s and %zu suspect in %s.\n", text_count(call->arena, dead, "dead reference"), suspect,
            notes);
    else
        say("No dead references in %s.\n", notes);
}

static struct error *run(struct call *call)
{
    enum audit_level lowest = call_has(call, "all") ? AUDIT_MISSING : AUDIT_SUSPECT;
    const char *folder = text_or(call->folder, text_or(environment_get("DOXA_VAULT"), "."));
    struct audit_report report;
    struct error *err = audit_folder(&report, call->arena, text_or(call_argument(call, 0), folder),
                                     call_values(call, "root"));

    if (err)
        return err;
    if (call->json) {
        json_t *json = json_new_object(call->arena);

        json_object_set(json, "items", findings_json(call->arena, &report, lowest));
        json_set_count(json, "files", report.notes);
        json_set_flag(json, "shallow", report.shallow.count > 0);
        print_json(call->arena, json);
    } else {
        print_findings(&report, lowest, SIZE_MAX);
        print_summary(call, &report);
    }
    complain_of_gaps(&report);
    call->found_problems = audit_count(&report, AUDIT_DEAD) > 0;
    return NULL;
}

const struct command command_audit = {
    .name = "audit",
    .usage = "[DIR]",
    .summary = "find paths and commands that notes name but that are gone",
    .group = GROUP_CHECKING,
    .needs = NEEDS_NOTHING,
    .most = 1,
    .flags = {flags},
    .run = run,
};
