#include "change/private_stamp.h"

#include "base/clock.h"
#include "memory/loaded_note.h"
#include "note/edit.h"
#include "note/stamp_keys.h"
#include "vault/roots.h"

static struct error *refuse(const struct memory *memory, const char *why)
{
    return error_new(ERROR_INPUT,
                     "git ignores %s, so its stamps can only be comments in it, and %s",
                     memory->path, why);
}

static json_t *keys_to_write(struct change *change, const struct memory *memory,
                             const struct new_claim *new_claim)
{
    struct new_evidence evidence = new_claim_vet_evidence(change, memory, new_claim);
    json_t *keys = json_new_object(change->arena);

    json_set_text(keys, STAMP_VERIFIED, verified_name(evidence.verified));
    json_set_text(keys, STAMP_VERIFIED_DATE,
                  text_or(evidence.date, clock_format_day(change->arena, change->vault->today)));
    json_set_text(keys, STAMP_EVIDENCE, evidence.evidence);
    json_set_text(keys, STAMP_TEXT_HASH, memory->text_hash);
    /* A check that was written for other words says nothing of these. */
    if (memory->text_changed)
        json_set_text(keys, STAMP_CHECK, NULL);
    json_object_update(keys, new_claim->keys);
    return keys;
}

struct error *private_stamp(struct change *change, const struct memory *memory,
                            const struct stamp_request *request)
{
    struct new_claim new_claim = request->new_claim;
    struct roots roots = {0};
    struct error *err;

    if (memory->rule->read_only)
        return change_may_write(change, memory->path);
    if (request->not_a_claim)
        return refuse(memory, "'not-a-claim' needs a ledger");
    if (!memory->claim)
        return refuse(memory, "each speaks for one claim: name a line");
    if ((err = new_claim_attach_roots(&new_claim, &roots, change)))
        return err;

    const struct loaded_note *old = memory->loaded_note;
    struct stamping stamping = {memory->claim,
                                .changes = keys_to_write(change, memory, &new_claim)};
    struct note note;
    struct span bytes;

    note_stamp(&note, change->arena, &old->note, &stamping, 1);
    if (stamping.refusal)
        return refuse(memory,
                      arena_printf(change->arena, "this line takes none: %s", stamping.refusal));
    if ((err = encoding_encode(&bytes, change->arena, note.encoding, note.text)))
        return error_context(err, "%s", memory->path);
    change->is_private = true;
    txn_keep_from_git(change->txn);
    map_put(&change->note_cache.loaded_notes, change->arena, memory->path, NULL);
    return txn_write(change->txn, memory->path, old->bytes, bytes);
}
