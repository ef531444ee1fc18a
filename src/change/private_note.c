#include "change/private_note.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "change/bury.h"
#include "memory/loaded_note.h"
#include "note/edit.h"
#include "note/stamp_keys.h"
#include "vault/roots.h"

#include <sys/stat.h>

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

/* `memory` is a claim of `note`, which is edited in place. */
static struct error *stamp_in(struct note *note, struct change *change, const struct memory *memory,
                              const struct new_claim *new_claim)
{
    struct stamping stamping = {memory->claim, .changes = keys_to_write(change, memory, new_claim)};

    note_stamp(note, change->arena, note, &stamping, 1);
    if (stamping.refusal)
        return refuse(memory,
                      arena_printf(change->arena, "this line takes none: %s", stamping.refusal));
    return NULL;
}

static struct error *write_note(struct change *change, const struct loaded_note *old,
                                const struct note *note)
{
    struct span bytes;
    struct error *err = encoding_encode(&bytes, change->arena, note->encoding, note->text);

    if (err)
        return error_context(err, "%s", old->path);
    change->is_private = true;
    txn_keep_from_git(change->txn);
    map_put(&change->note_cache.loaded_notes, change->arena, old->path, NULL);
    return txn_write(change->txn, old->path, old->bytes, bytes);
}

struct error *private_stamp(struct change *change, const struct memory *memory,
                            const struct stamp_request *request)
{
    struct new_claim new_claim = request->new_claim;
    struct note note = memory->loaded_note->note;
    struct roots roots = {0};
    struct error *err;

    if (memory->rule->read_only)
        return change_may_write(change, memory->path);
    if (request->not_a_claim)
        return refuse(memory, "'not-a-claim' needs a ledger");
    if (!memory->claim)
        return refuse(memory, "each speaks for one claim: name a line");
    if ((err = new_claim_attach_roots(&new_claim, &roots, change)) ||
        (err = stamp_in(&note, change, memory, &new_claim)))
        return err;
    return write_note(change, memory->loaded_note, &note);
}

/* Whether there is more to say of new words than that they were written today. */
static bool needs_stamp(const struct new_claim *new_claim)
{
    const struct new_evidence *evidence = &new_claim->new_evidence;

    return json_object_size(new_claim->keys) || evidence->evidence || evidence->date ||
           evidence->verified != VERIFIED_CLAIMED;
}

/* The claim at `position`, in the note as it stands once it is written. */
static struct error *write_and_find(struct memory **out, struct change *change,
                                    const struct loaded_note *old, const struct note *note,
                                    size_t position)
{
    struct loaded_note *written;
    struct error *err;

    if ((err = write_note(change, old, note)) ||
        (err = note_cache_load(&written, &change->note_cache, old->path)))
        return err;
    *out = &written->claims.items[position];
    return NULL;
}

struct error *private_replace(struct memory **replacement, struct change *change,
                              const struct memory *dead, const struct new_claim *new_claim)
{
    const struct loaded_note *old = dead->loaded_note;
    struct note note;
    struct error *err;

    *replacement = NULL;
    if (dead->rule->read_only)
        return change_may_write(change, dead->path);
    if (!dead->claim)
        return error_new(ERROR_INPUT, "git ignores %s, so name one of its claims as %s:LINE",
                         dead->path, dead->path);
    if (new_claim)
        err = note_replace(&note, change->arena, &old->note, dead->claim, new_claim->text);
    else
        err = note_remove(&note, change->arena, &old->note, dead->claim);
    if (err)
        return error_context(err, "%s:%zu", dead->path, dead->line);
    bury_mend_frontmatter(&note, change->arena, dead);
    if (!new_claim)
        return write_note(change, old, &note);

    size_t position = (size_t)(dead->claim - old->note.claims.items);

    if ((err = write_and_find(replacement, change, old, &note, position)) ||
        !needs_stamp(new_claim))
        return err;
    note = (*replacement)->loaded_note->note;
    if ((err = stamp_in(&note, change, *replacement, new_claim)))
        return err;
    return write_and_find(replacement, change, old, &note, position);
}

/* Only its owner may look into the folder, as may be so with the note. */
static struct error *write_tombstone(const char *folder, const char *path, struct span bytes)
{
    struct error *err = folder_make(folder);

    if (!err && chmod(folder, 0700) < 0)
        err = error_errno("cannot restrict %s", folder);
    return err ? err : file_replace(path, bytes, true);
}

struct error *private_keep_tombstone(struct memory **out, struct change *change,
                                     const struct note *tombstone)
{
    enum { TAG_DIGITS = 12 };
    struct arena *arena = change->arena;
    const char *folder = vault_state_path(arena, change->vault, PRIVATE_GRAVEYARD);
    /* Named after its bytes, so that a change which starts again leaves no second one. */
    const char *path =
        arena_printf(arena, "%s/%s-%s.md", folder, clock_format_day(arena, change->vault->today),
                     hash_hex(arena, tombstone->text, TAG_DIGITS));
    struct loaded_note *loaded_note;
    struct error *err = load_draft_note(&loaded_note, arena, change->vault, path, tombstone->text);

    if (err)
        return err;
    *out = loaded_note->whole;
    return change->dry_run ? NULL : write_tombstone(folder, path, tombstone->text);
}
