#include "cli/annotations.h"

#include "base/path.h"
#include "cli/findings.h"
#include "cli/front.h"
#include "world/secret.h"

#define SARIF_SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

static const char *message_of(struct arena *arena, const struct audit_finding *finding)
{
    const char *text = finding_describe(arena, finding);

    if (!finding->can_be_fixed || !finding->corrected)
        return text;
    return arena_printf(arena, "%s. It should read: %s", text,
                        secret_mask_text(arena, finding->corrected));
}

static const char *percent_encoded(struct arena *arena, const char *text, bool (*is_kept)(char))
{
    struct buffer encoded = buffer_new(arena);

    for (; *text; text++) {
        if (is_kept(*text))
            buffer_add_char(&encoded, *text);
        else
            buffer_printf(&encoded, "%%%02X", (unsigned char)*text);
    }
    return encoded.data;
}

static bool is_kept_in_message(char c)
{
    return !strchr("%\r\n", c);
}

static bool is_kept_in_property(char c)
{
    return !strchr("%\r\n:,", c);
}

static bool is_kept_in_uri(char c)
{
    return is_alphanumeric(c) || strchr("-._~/", c);
}

void print_github_annotations(struct arena *arena, const struct audit_report *report,
                              const char *top)
{
    static const char *const commands[] = {
        [LEVEL_MISSING] = "notice", [LEVEL_SUSPECT] = "warning", [LEVEL_DEAD] = "error"};
    struct strings gaps = audit_gaps(arena, report);

    /* GitHub shows only the first few of each kind. */
    for (int level = LEVEL_DEAD; level >= LEVEL_MISSING; level--) {
        ARRAY_EACH (finding, &report->findings) {
            const struct anchor *anchor = &finding->anchor;
            const char *path = path_relative(arena, top, finding->absolute);

            if ((int)anchor->level == level)
                say("::%s file=%s,line=%zu,col=%zu,title=doxa%%3A %s %s::%s\n", commands[level],
                    percent_encoded(arena, path, is_kept_in_property), anchor->line,
                    finding->column, anchor_level_name(anchor->level),
                    anchor_kind_name(anchor->kind),
                    percent_encoded(arena, message_of(arena, finding), is_kept_in_message));
        }
    }
    ARRAY_EACH (gap, &gaps)
        say("::warning title=doxa::%s\n", percent_encoded(arena, *gap, is_kept_in_message));
}

/* A new reference. In SARIF, brackets make a link and braces a placeholder. */
static json_t *sarif_message(struct arena *arena, const char *text)
{
    struct buffer escaped = buffer_new(arena);

    for (; *text; text++) {
        if (strchr("[]\\", *text))
            buffer_add_char(&escaped, '\\');
        else if (strchr("{}", *text))
            buffer_add_char(&escaped, *text);
        buffer_add_char(&escaped, *text);
    }
    return json_pack("{so}", "text", json_text(escaped.data));
}

static json_t *sarif_region(struct arena *arena, const struct audit_finding *finding)
{
    return json_own(arena, json_pack("{sIsIsIsI}", "startLine", (json_int_t)finding->anchor.line,
                                     "startColumn", (json_int_t)finding->column, "endLine",
                                     (json_int_t)finding->end_line, "endColumn",
                                     (json_int_t)finding->end_column));
}

static json_t *sarif_result(struct arena *arena, const struct audit_finding *finding,
                            const char *top)
{
    static const char *const levels[] = {
        [LEVEL_MISSING] = "note", [LEVEL_SUSPECT] = "warning", [LEVEL_DEAD] = "error"};
    const struct anchor *anchor = &finding->anchor;
    const char *uri =
        percent_encoded(arena, path_relative(arena, top, finding->absolute), is_kept_in_uri);
    json_t *file = json_own(arena, json_pack("{ssss}", "uri", uri, "uriBaseId", "%SRCROOT%"));
    json_t *result =
        json_own(arena, json_pack("{sssssos[{s{sOsO}}]}", "ruleId", anchor_kind_name(anchor->kind),
                                  "level", levels[anchor->level], "message",
                                  sarif_message(arena, message_of(arena, finding)), "locations",
                                  "physicalLocation", "artifactLocation", file, "region",
                                  sarif_region(arena, finding)));

    json_t *replacements = json_new_array(arena);

    for (const struct audit_finding *each = finding; each && each->can_be_fixed;
         each = each->repeat)
        json_array_append_new(replacements,
                              json_pack("{sOs{so}}", "deletedRegion", sarif_region(arena, each),
                                        "insertedContent", "text", json_text(each->anchor.fix)));
    if (finding->can_be_fixed)
        json_object_set_new(
            result, "fixes",
            json_pack("[{sos[{sOsO}]}]", "description",
                      sarif_message(arena, arena_printf(arena, "Write %s", anchor->fix)),
                      "artifactChanges", "artifactLocation", file, "replacements", replacements));
    return result;
}

static json_t *sarif_rules(struct arena *arena)
{
    json_t *rules = json_new_array(arena);

    for (enum anchor_kind kind = ANCHOR_PATH; kind <= ANCHOR_VARIABLE; kind++) {
        const char *name = anchor_kind_name(kind);
        const char *summary =
            arena_printf(arena, "A note gives a %s that the repository does not bear out", name);

        json_array_append_new(
            rules, json_pack("{sss{ss}}", "id", name, "shortDescription", "text", summary));
    }
    return rules;
}

json_t *sarif_json(struct arena *arena, const struct audit_report *report, const char *top,
                   bool is_complete)
{
    json_t *results = json_new_array(arena), *notices = json_new_array(arena);
    struct strings gaps = audit_gaps(arena, report);

    ARRAY_EACH (finding, &report->findings)
        json_array_append(results, sarif_result(arena, finding, top));
    ARRAY_EACH (gap, &gaps)
        json_array_append_new(notices, json_pack("{ssso}", "level", "warning", "message",
                                                 sarif_message(arena, *gap)));

    json_t *run = json_pack("{s{s{sssssO}}s[{sbsO}]sssO}", "tool", "driver", "name", "doxa",
                            "version", DOXA_VERSION, "rules", sarif_rules(arena), "invocations",
                            "executionSuccessful", is_complete, "toolExecutionNotifications",
                            notices, "columnKind", "unicodeCodePoints", "results", results);

    return json_own(
        arena, json_pack("{sssss[o]}", "$schema", SARIF_SCHEMA, "version", "2.1.0", "runs", run));
}
