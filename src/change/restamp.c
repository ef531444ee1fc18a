#include "change/restamp.h"

#include "change/evidence.h"
#include "change/private_note.h"

static struct error *triage(struct change *change, struct memory *memory, bool not_a_claim,
                            bool is_whole_note)
{
    bool is_now = is_whole_note ? memory->loaded_note->is_set_aside : memory->not_a_claim;

    if (memory->not_a_claim == not_a_claim && is_now == not_a_claim)
        return NULL;

    json_t *entry = json_own(change->arena,
                             json_pack("{sssb}", "type", ENTRY_TRIAGE, "not_a_claim", not_a_claim));

    /* A note of one claim has no ledger apart from that claim's. */
    if (is_whole_note && memory->claim)
        json_set_flag(entry, "whole_note", true);
    return record_entry(change, memory, entry);
}

/* Whoever weakens a stamp takes back their own stronger word. What doxa saw for itself stays. */
static struct error *take_back_stronger(struct change *change, struct memory *memory,
                                        const struct new_evidence *new_evidence)
{
    const char *source = text_or(new_evidence->source, change->vault->source);
    struct strings stronger = {0};

    ARRAY_EACH (item, &memory->belief)
        if (!item->against && item->entry && item->verified > new_evidence->verified &&
            !json_get_flag(item->entry, "witnessed", false) &&
            (json_get_flag(item->entry, "adopted", false) ||
             text_equal(json_get_text(item->entry, "source"), source)))
            ARRAY_PUSH(change->arena, &stronger, json_get_text(item->entry, "id"));
    return record_withdrawal(change, memory, &stronger, "stamped again");
}

static struct error *stamp_one(struct change *change, void *context)
{
    const struct stamp_request *request = context;
    struct new_claim new_claim = request->new_claim;
    struct roots roots = {0};
    struct memory *memory;
    struct error *err = find_live(&memory, change, request->ref);

    if (err)
        return err;
    change_report(change, memory);
    if (vault_is_private(change->vault, memory->path))
        return private_stamp(change, memory, request);
    change_describe(change, "Stamp %s: %s",
                    request->not_a_claim ? "not a claim"
                                         : verified_name(new_claim.new_evidence.verified),
                    memory->text);

    bool is_whole_note = find_note_path(change->arena, change->vault, request->ref) != NULL;

    err = triage(change, memory, request->not_a_claim, is_whole_note);
    if (err || request->not_a_claim)
        return err;
    new_claim.new_evidence.lowers = true;
    if ((err = new_claim_attach_roots(&new_claim, &roots, change)) ||
        (err = new_claim_confirm(change, memory, &new_claim)))
        return err;
    return take_back_stronger(change, memory, &new_claim.new_evidence);
}

struct error *change_stamp(struct receipt *out, struct arena *arena, struct vault *vault,
                           struct stamp_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "stamp", dry_run, stamp_one, request);
}
