#include "memory/role.h"

#include "memory/loaded_note.h"

/* A whole note has the role that all of its claims share, and otherwise states facts. */
static enum claim_role role_in_note(const struct memory *memory)
{
    if (memory->claim)
        return memory->claim->role;

    const struct note *note = &memory->loaded_note->note;

    ARRAY_EACH (claim, &note->claims)
        if (claim->role != note->claims.items[0].role)
            return ROLE_FACT;
    return note->claims.count ? note->claims.items[0].role : ROLE_FACT;
}

/* Whoever measures words, or writes a check for them, means them to be true now. */
static bool is_held_true(const struct memory *memory)
{
    return json_object_get(memory->own_stamp, STAMP_CHECK) ||
           json_get_flag(memory->own_stamp, STAMP_LOAD_BEARING, false) ||
           text_equal(json_get_text(memory->own_stamp, STAMP_VERIFIED), "measured");
}

enum claim_role memory_role(const struct memory *memory)
{
    const struct rule *rule = memory->rule;
    const struct entry *triage = ledger_latest_with(&memory->ledger, "role", memory->text_hash);
    const char *kind = text_or(json_get_text(memory->stamp, STAMP_KIND), rule->kind);
    enum claim_role role = role_in_note(memory);

    if (role_parse(&role, json_get_text(memory->stamp, STAMP_ROLE)))
        return role;
    if (triage && role_parse(&role, json_get_text(triage->json, "role")))
        return role;
    if (role_parse(&role, rule->role))
        return role;
    if (role == ROLE_RULE)
        return role;
    if (text_equal(kind, "event"))
        return role == ROLE_PLAN ? ROLE_PLAN : ROLE_RECORD;
    return is_held_true(memory) || text_equal(kind, "fact") ? ROLE_FACT : role;
}
