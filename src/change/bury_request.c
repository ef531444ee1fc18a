/* `supersede` and `retract`: a burial that somebody asks for, as a change of its own. */
#include "base/clock.h"
#include "change/bury_private.h"
#include "change/private_note.h"

/* Leaving out `--by` would put an id where the claim stood. */
static struct error *refuse_ref_as_text(struct change *change, const struct new_claim *new_claim)
{
    const char *text = new_claim->text;
    struct memory *named;

    if (new_claim->force || error_failed(find_ref(&named, &change->note_cache, text)) ||
        !(text_equal(named->id, text) || strstr(text, ".md")))
        return NULL;
    return error_new(ERROR_INPUT,
                     "the new text, '%s', names a memory; use --by to make that the replacement",
                     text);
}

/* See change/private_note.h. Its words are not masked, since no commit holds another copy. */
static struct error *bury_privately(struct change *change, struct memory *dead,
                                    const struct burial *burial)
{
    struct arena *arena = change->arena;
    struct burying burying = {change, burial, dead,
                              .today = clock_format_day(arena, change->vault->today)};
    struct new_claim new_claim = {0};
    struct memory *tombstone;
    struct note grave;
    struct error *err;

    if (burial->new_claim) {
        new_claim = *burial->new_claim;
        new_claim.keys = bury_lasting_keys(arena, dead->own_stamp);
        json_object_update(new_claim.keys, burial->new_claim->keys);
    }
    if (burial->reason && *burial->reason)
        burying.reason = text_fold(arena, span_of(burial->reason));
    if ((err = bury_check(change, dead, burial)) ||
        (err = private_replace(&burying.successor, change, dead,
                               burial->new_claim ? &new_claim : NULL)))
        return err;
    if (burial->by)
        burying.successor = burial->by;

    struct lost_claim lost = {dead->id, dead->text, dead->path, grave_keys(change, dead)};

    if ((err = grave_compose(&grave, &burying, dead->path, &lost)) ||
        (err = private_keep_tombstone(&tombstone, change, &grave)))
        return err;
    change_report(change, tombstone);
    if (burying.successor)
        change_report(change, burying.successor);
    return NULL;
}

static struct error *bury_requested(struct change *change, void *context)
{
    const struct bury_request *request = context;
    struct burial burial = {.reason = request->reason, .refines = request->refines};
    struct memory *dead, *tombstone, *replacement;
    struct new_claim new_claim;
    struct roots roots = {0};
    struct error *err = NULL;

    burial.whole_note = find_note_path(change->arena, change->vault, request->ref) != NULL;
    if (request->new_claim) {
        new_claim = *request->new_claim;
        burial.new_claim = &new_claim;
        if (!(err = refuse_ref_as_text(change, &new_claim)))
            err = new_claim_attach_roots(&new_claim, &roots, change);
    }
    if (err || (err = find_ref(&dead, &change->note_cache, request->ref)) ||
        (request->by && (err = find_ref(&burial.by, &change->note_cache, request->by))))
        return err;
    if (vault_is_private(change->vault, dead->path))
        return bury_privately(change, dead, &burial);
    if ((err = bury(&tombstone, &replacement, change, dead, &burial)))
        return err;
    change_describe(change, "%s: %s",
                    !replacement       ? "Retract"
                    : request->refines ? "Refine"
                                       : "Supersede",
                    dead->text);
    change_report(change, tombstone);
    if (replacement)
        change_report(change, replacement);
    return NULL;
}

struct error *change_bury(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct bury_request *request, bool dry_run)
{
    struct error *err = request->new_claim ? new_claim_check_text(request->new_claim, arena) : NULL;

    return err ? err
               : change_run(out, arena, vault,
                            request->new_claim || request->by ? "supersede" : "retract", dry_run,
                            bury_requested, request);
}
