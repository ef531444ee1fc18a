#include "report/report.h"

#include "base/clock.h"
#include "base/path.h"
#include "report/draft.h"
#include "report/page.h"
#include "vault/reports.h"

/* Probes keep out of the reports' folder, but would take a copy elsewhere for evidence. */
static void warn_of_roots(struct vault *vault, const struct roots *roots, const char *folder)
{
    ARRAY_EACH (root, roots)
        if (path_within(folder, root->folder))
            vault_warn(vault,
                       "%s lies in the root '%s', where a probe could take the report's words for "
                       "evidence",
                       folder, root->name);
}

static struct error *draft_all(struct report_draft *draft)
{
    static struct error *(*const steps[])(struct report_draft *) = {
        draft_faults,    draft_status,  draft_due,   draft_minds,
        draft_conflicts, draft_beliefs, draft_trials};
    struct error *err = NULL;

    json_set_text(draft->summary, "vault", path_name(draft->vault->folder));
    json_set_text(draft->summary, "now", clock_format(draft->arena, draft->vault->now));
    json_object_set_new(draft->summary, "piles", json_object());
    for (size_t i = 0; !err && !draft->site.failure && i < COUNT_OF(steps); i++)
        err = steps[i](draft);
    return err;
}

struct error *report_write(struct report_receipt *out, struct arena *arena, struct vault *vault,
                           const struct report_request *request)
{
    const char *reports = path_resolve(arena, vault_path(arena, vault, vault->settings.reports));
    const char *folder =
        path_resolve(arena, text_or(request->folder, path_join(arena, reports, REPORT_FOLDER)));
    struct report_draft draft = {arena_new(), vault, request, .summary = json_new_object(arena)};
    struct error *err = NULL;

    if (!path_within(folder, reports))
        warn_of_roots(vault, request->roots, folder);
    else if (!request->dry_run)
        err = vault_hide_from_git(arena, reports);
    if (!err && !(err = site_open(&draft.site, draft.arena, folder, request->dry_run))) {
        err = draft_all(&draft);
        err = site_close(&draft.site, page_make(draft.arena, draft.summary), err);
    }
    *out = (struct report_receipt){path_join(arena, folder, SITE_PAGE), draft.site.files,
                                   draft.site.bytes, draft.site.removed};
    arena_free(draft.arena);
    return err;
}
