#include "setup/init.h"
#include "cli/findings.h"
#include "cli/passed_over.h"
#include "cli/writing.h"
#include "index/lookup.h"
#include "query/status.h"

enum { FINDINGS_SHOWN = 10, NOTES_SHOWN = 12 };

static const struct flag flags[] = {
    {"as", "notes|code", "treat the folder as notes, or as a code repository", 0}, {0}};

static const char *const situation_names[] = {
    [SITUATION_EMPTY] = "empty", [SITUATION_NOTES] = "notes", [SITUATION_CODE] = "code"};

static void print_agent_files(const struct call *call)
{
    struct indexed_notes notes = {0};

    if (!call->dry_run)
        notes = index_notes(call->arena, call->vault->index);
    say("%s is a code repository, so only its agent files are notes%s\n", call->vault->folder,
        notes.count ? ":" : ".");
    for (size_t i = 0; i < notes.count && i < NOTES_SHOWN; i++)
        say("  %s\n", text_printable(call->arena, notes.items[i].path, false));
    if (notes.count > NOTES_SHOWN)
        say("  and %zu more\n", notes.count - NOTES_SHOWN);
}

static void print_choice(const struct call *call, const struct init_result *result,
                         const struct status *status)
{
    const char *folder = call->vault->folder;

    if (result->was_vault) {
        say("%s is a vault already.\n", folder);
    } else if (result->survey.situation == SITUATION_EMPTY) {
        say("Made a new vault in %s. DOXA.md there tells an agent how to use it.\n", folder);
    } else if (result->survey.situation == SITUATION_NOTES) {
        say("Adopted the notes in %s, and changed none of them.\nNew notes go in %s/, and each change is a commit.\n",
            folder, call->vault->settings.folder);
    } else {
        print_agent_files(call);
        say("Stamps stay under .doxa/, and doxa never commits: corrections arrive as ordinary edits.\n");
    }
    if (result->made_repository)
        say("Created a git repository for its history.\n");
    if (status->notes)
        say("It holds %s in %s.\n", text_count(call->arena, status->claims, "claim"),
            text_count(call->arena, status->notes, "note"));
    if (status->witnessed)
        say("doxa has measured %zu of them against the files.\n", status->witnessed);
}

/* The vault is made by now, so an audit that cannot run is only worth a warning. */
static struct audit_report first_audit(const struct call *call)
{
    struct audit_report report = {0};
    struct roots roots;
    struct error *err;

    if (!call->dry_run && ((err = roots_load(&roots, call->arena, call->vault, NULL)) ||
                           (err = audit_vault(&report, call->arena, call->vault, &roots)))) {
        vault_warn(call->vault, "not audited: %s", error_take(call->arena, err));
        report = (struct audit_report){0};
    }
    return report;
}

static const char *next_step(const struct vault *vault, const struct status *status,
                             const struct audit_report *report)
{
    size_t dead = audit_count(report, LEVEL_DEAD);

    ARRAY_EACH (finding, &report->findings)
        if (finding->can_be_fixed)
            return "doxa audit --fix";
    if (dead > FINDINGS_SHOWN)
        return "doxa audit";
    if (dead)
        return "correct those lines";
    if (!vault->settings.commits)
        return "doxa setup claude-code (or codex, or cursor)";
    return status->claims ? "doxa search WORDS" : "doxa add \"Something that you know.\"";
}

static void print_next(const struct call *call, const struct status *status,
                       const struct audit_report *report)
{
    size_t dead = audit_count(report, LEVEL_DEAD);

    if (dead) {
        say("\nThe audit found %s:\n", text_count(call->arena, dead, "dead reference"));
        print_findings(report, LEVEL_DEAD, FINDINGS_SHOWN);
    } else if (report->notes && status->claims) {
        say("The audit found no dead references.\n");
    }
    complain_of_gaps(report);
    say("\nNext, in that folder: %s\n", next_step(call->vault, status, report));
}

static struct error *run(struct call *call)
{
    const struct init_request request = {
        text_or(call_argument(call, 0), text_or(call->folder, ".")), call_value(call, "as"),
        .dry_run = call->dry_run};
    struct init_result result;
    struct status status = {0};
    struct error *err = change_init(&result, call->arena, &request);

    call->vault = result.vault;
    if (err)
        return err;

    struct audit_report report = first_audit(call);

    if (!call->dry_run &&
        (err = query_status(&status, call->arena, call->vault, &(struct roots){0})))
        return err;

    struct passed_paths passed = vault_passed_over(call->arena, call->vault);

    if (call->json) {
        json_t *json = receipt_json(call, &result.receipt, NULL);

        json_set_text(json, "vault", call->vault->folder);
        json_set_text(json, "situation",
                      result.was_vault ? "vault" : situation_names[result.survey.situation]);
        json_set_count(json, "notes", status.notes);
        json_set_count(json, "claims", status.claims);
        json_set_count(json, "measured", status.measured);
        json_set_count(json, "disputed", status.disputed);
        json_object_set(json, "dead_references", findings_json(call->arena, &report, LEVEL_DEAD));
        json_object_set(json, "skipped", passed_paths_json(call->arena, &passed));
        print_json(call->arena, json);
        return NULL;
    }
    print_choice(call, &result, &status);
    print_passed_over(call->arena, &passed);
    print_receipt(call, &result.receipt);
    if (!call->dry_run)
        print_next(call, &status, &report);
    return NULL;
}

const struct command command_init = {
    .name = "init",
    .usage = "[DIR]",
    .summary = "make a vault, or adopt notes or a repository's agent files",
    .needs = NEEDS_NOTHING,
    .most = 1,
    .writes = true,
    .flags = {flags},
    .run = run,
};
