#include "cli/findings.h"

#include "vault/agent_files.h"
#include "world/secret.h"

enum { CORRECTION_LENGTH = 200 };

void print_finding(struct arena *arena, const struct audit_finding *finding, const char *label)
{
    static const enum style styles[] = {
        [LEVEL_MISSING] = STYLE_DIM, [LEVEL_SUSPECT] = STYLE_DOUBT, [LEVEL_DEAD] = STYLE_BAD};
    enum anchor_level level = finding->anchor.level;

    say("%s:%zu: ", text_printable(arena, finding->path, false), finding->anchor.line);
    say_in(label ? STYLE_GOOD : styles[level], "%s", text_or(label, anchor_level_name(level)));
    say(": %s\n", text_printable(arena, finding_describe(arena, finding), false));
    if (!finding->can_be_fixed || !finding->corrected)
        return;
    say_in(STYLE_DIM, "    %s: ", label ? "now reads" : "should read");
    say("%s\n", secret_safe_line(arena, finding->corrected, CORRECTION_LENGTH));
}

/* Within a level, what an agent loads unasked comes first. */
static int rank_of(const struct audit_finding *finding)
{
    return 2 * (int)finding->anchor.level + agent_file_is_loaded(finding->path);
}

void print_findings(const struct audit_report *report, enum anchor_level lowest, size_t limit)
{
    struct arena *scratch = arena_new();
    size_t shown = 0;

    for (int rank = 2 * LEVEL_DEAD + 1; rank >= 2 * (int)lowest; rank--)
        ARRAY_EACH (finding, &report->findings)
            if (rank_of(finding) == rank && shown++ < limit)
                print_finding(scratch, finding, NULL);
    arena_free(scratch);
}

json_t *findings_json(struct arena *arena, const struct audit_report *report,
                      enum anchor_level lowest)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (finding, &report->findings)
        if (finding->anchor.level >= lowest)
            json_array_append(items, finding_json(arena, finding));
    return items;
}

void complain_of_gaps(const struct audit_report *report)
{
    struct arena *scratch = arena_new();
    struct strings gaps = audit_gaps(scratch, report);

    ARRAY_EACH (gap, &gaps)
        complain("warning: %s", *gap);
    arena_free(scratch);
}
