#include "anchor/finding.h"

#include "world/secret.h"

const char *anchor_reason(struct arena *arena, const struct anchor *anchor)
{
    const char *why = text_or(anchor->why, anchor_state_name(anchor->state));

    return secret_mask_text(
        arena, arena_printf(arena, "%s %s", text_or(anchor->phrase, anchor->text), why));
}

const char *anchor_describe(struct arena *arena, const struct anchor *anchor)
{
    const char *why = text_or(anchor->why, "");
    bool is_event = text_starts_with(why, "was ") || text_starts_with(why, "moved ");
    bool has_place =
        anchor->evidence && anchor->kind != ANCHOR_PATH &&
        !strstr(why, arena_strndup(arena, anchor->evidence, strcspn(anchor->evidence, ":")));
    struct buffer text = buffer_new(arena);
    struct strings asides = {0};

    buffer_add_text(&text, anchor_reason(arena, anchor));
    if (anchor->commit && is_event)
        buffer_printf(&text, " in %.8s", anchor->commit);
    if (has_place)
        ARRAY_PUSH(arena, &asides, anchor->evidence);
    if (anchor->commit && !is_event)
        ARRAY_PUSH(arena, &asides, arena_printf(arena, "commit %.8s", anchor->commit));
    if (asides.count)
        buffer_printf(&text, " (%s)", strings_join(arena, &asides, ", "));
    return text.data;
}

bool anchor_violates(const struct anchor *anchor, enum claim_role role)
{
    bool is_quantity = (anchor->kind == ANCHOR_VALUE && anchor->now) ||
                       anchor->kind == ANCHOR_VERSION || anchor->kind == ANCHOR_COUNT ||
                       anchor->kind == ANCHOR_LIST;

    return role == ROLE_RULE && is_quantity && anchor->state == ANCHOR_BROKEN;
}

void anchor_hide_secrets(struct anchor *anchor, struct arena *arena)
{
    if (!anchor->now || anchor->kind != ANCHOR_VALUE)
        return;

    /* A password is known only by the name that it is given to. */
    const char *setting = arena_printf(arena, "%s=\"%s\"", text_or(anchor->name, ""), anchor->now);

    if (text_equal(secret_mask_text(arena, setting), setting) &&
        !secret_path(text_or(anchor->file, "")))
        return;
    anchor->now = SECRET_MASK;
    anchor->why = "is now " SECRET_MASK;
    anchor->fix = NULL;
}

const char *finding_describe(struct arena *arena, const struct audit_finding *finding)
{
    const char *text = anchor_describe(arena, &finding->anchor);

    if (anchor_violates(&finding->anchor, finding->role))
        return arena_printf(arena, "the rule is violated: %s", text);
    return text;
}

json_t *finding_json(struct arena *arena, const struct audit_finding *finding)
{
    const struct anchor *anchor = &finding->anchor;
    json_t *json = json_new_object(arena);

    json_set_text(json, "path", finding->path);
    json_set_count(json, "line", anchor->line);
    json_set_text(json, "reference",
                  secret_mask_text(arena, text_or(anchor->phrase, anchor->text)));
    json_set_text(json, "level", anchor_level_name(anchor->level));
    json_set_text(json, "commit", anchor->commit);
    json_set_text(json, "moved_to", anchor->kind == ANCHOR_PATH ? anchor->now : NULL);
    json_set_text(json, "kind", anchor_kind_name(anchor->kind));
    json_set_text(json, "correction", text_or(anchor->fix, anchor->now));
    json_set_text(json, "evidence", anchor->evidence);
    json_set_text(json, "message", finding_describe(arena, finding));
    json_set_text(json, "role", role_name(finding->role));
    json_set_flag(json, "fixable", finding->can_be_fixed);
    return json;
}
