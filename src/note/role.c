/* Whether a claim is a fact, a rule, a record or a plan. */
#include "note/note.h"

static const char *const role_names[ROLE_COUNT] = {"fact", "rule", "record", "plan"};

const char *role_name(enum claim_role role)
{
    return role_names[role];
}

bool role_parse(enum claim_role *out, const char *name)
{
    size_t position = text_position(name, role_names, ROLE_COUNT);

    if (position == ROLE_COUNT)
        return false;
    *out = (enum claim_role)position;
    return true;
}

static bool is_command(const char *text)
{
    return text_starts_with(text, "Never ") || text_starts_with(text, "Always ") ||
           text_starts_with(text, "Do not ") || text_starts_with(text, "Don't ");
}

void note_assign_roles(struct note *note, const char *path)
{
    (void)path;
    ARRAY_EACH (claim, &note->claims)
        claim->role = is_command(claim->text) ? ROLE_RULE : ROLE_FACT;
}
