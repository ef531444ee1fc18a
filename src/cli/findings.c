#include "cli/findings.h"

static void print_finding(const struct audit_finding *finding)
{
    static const enum style styles[] = {
        [AUDIT_MISSING] = STYLE_DIM, [AUDIT_SUSPECT] = STYLE_DOUBT, [AUDIT_DEAD] = STYLE_BAD};

    say("%s:%zu: ", finding->path, finding->line);
    say_in(styles[finding->level], "%s", audit_level_name(finding->level));
    say(": %s ", finding->reference);
    if (finding->moved_to)
        say("moved to %s in %.8s\n", finding->moved_to, finding->commit);
    else if (finding->commit)
        say("was removed in %.8s\n", finding->commit);
    else
        say("is not there, and history does not show that it was\n");
}

void print_findings(const struct audit_report *report, enum audit_level lowest, size_t limit)
{
    size_t shown = 0;

    for (int level = AUDIT_DEAD; level >= (int)lowest; level--)
        ARRAY_EACH (finding, &report->findings)
            if ((int)finding->level == level && shown++ < limit)
                print_finding(finding);
}

json_t *findings_json(struct arena *arena, const struct audit_report *report,
                      enum audit_level lowest)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (finding, &report->findings)
        if (finding->level >= lowest)
            json_array_append(items, audit_finding_json(arena, finding));
    return items;
}

void complain_of_gaps(const struct audit_report *report)
{
    ARRAY_EACH (warning, &report->warnings)
        complain("warning: %s", *warning);
    ARRAY_EACH (folder, &report->shallow)
        complain("warning: %s is a shallow clone, which cannot tell what was removed before it "
                 "begins; run 'git fetch --unshallow'",
                 *folder);
}
