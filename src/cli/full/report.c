#include "report/report.h"
#include "base/file.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "lsp/document.h"

static const struct flag flags[] = {
    {"out", "DIR", "write it here, and not in the vault's reports folder", 'o'},
    ROOT_FLAG,
    {0},
};

static void print_written(const struct call *call, const struct report_receipt *receipt)
{
    json_t *json = json_new_object(call->arena);
    const char *url = uri_of_path(call->arena, receipt->page);

    if (!call->json) {
        say("%s %s, %.1f MiB.\n", call->dry_run ? "Would write" : "Wrote",
            text_count(call->arena, receipt->files, "file"), (double)receipt->bytes / MIB);
        say_in(STYLE_BOLD, "%s\n", url);
        return;
    }
    json_set_text(json, "path", receipt->page);
    json_set_text(json, "url", url);
    json_set_count(json, "files", receipt->files);
    json_set_count(json, "bytes", receipt->bytes);
    json_set_count(json, "removed", receipt->removed);
    print_json(call->arena, json);
}

static struct error *run(struct call *call)
{
    struct progress progress = {.label = "Writing the report"};
    struct roots roots;
    const struct report_request request = {call_value(call, "out"), &roots, call->dry_run,
                                           progress_show, &progress};
    struct report_receipt receipt;
    struct error *err;

    if (request.folder && !*request.folder)
        return error_new(ERROR_INPUT, "--out needs the name of a folder");
    if ((err = call_roots(&roots, call)))
        return err;
    err = report_write(&receipt, call->arena, call->vault, &request);
    progress_end(&progress);
    if (!err)
        print_written(call, &receipt);
    return err;
}

const struct command command_report = {
    .name = "report",
    .summary = "write the vault as a site that opens from disk",
    .group = GROUP_BELIEFS,
    .writes = true,
    .flags = {flags},
    .run = run,
};
