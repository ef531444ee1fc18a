/* The steps of a burial, and what it does to the note that held the claim. */
#include "change/bury.h"

#include "base/clock.h"
#include "base/path.h"
#include "change/aftermath.h"
#include "change/bury_private.h"
#include "change/evidence.h"
#include "change/repetitions.h"
#include "note/edit.h"
#include "note/inline.h"
#include "vault/agent_files.h"
#include "world/secret.h"

#include <assert.h>

bool bury_is_own_note(const struct memory *memory)
{
    const struct loaded_note *loaded_note = memory->loaded_note;

    return memory == loaded_note->whole &&
           (memory->stamp_place == STAMP_IN_FRONTMATTER ||
            (!memory->claim && loaded_note->rule.stamps == STAMPS_FRONTMATTER));
}

/* Code, tasks and labels that stand beside a note's one claim are not wrong because the claim is,
 * and a replacement needs the same headings or columns above it. */
static bool has_more_to_keep(const struct memory *memory)
{
    if (!memory->claim)
        return false;
    if (memory->claim->form != CLAIM_PARAGRAPH && *memory->claim->context)
        return true;
    ARRAY_EACH (context, &memory->loaded_note->note.contexts)
        if (context->form == CONTEXT_CODE || context->form == CONTEXT_LABEL ||
            (context->form == CONTEXT_OTHER && text_starts_with(context->text, "[ ]")))
            return true;
    return false;
}

json_t *bury_lasting_keys(struct arena *arena, const json_t *stamp)
{
    static const char *const kept[] = {STAMP_CLASS,    STAMP_KIND,     STAMP_LOAD_BEARING,
                                       STAMP_CATEGORY, STAMP_ENTITIES, STAMP_SCOPE,
                                       STAMP_HOLDER,   STAMP_CHAIN,    STAMP_ROLE};
    json_t *keys = json_new_object(arena);

    for (size_t i = 0; i < COUNT_OF(kept); i++)
        json_object_set(keys, kept[i], json_object_get(stamp, kept[i]));
    return keys;
}

static struct new_claim inheriting(const struct burying *burying, bool within_note)
{
    struct arena *arena = burying->change->arena;
    const struct memory *dead = burying->dead;
    struct new_claim new_claim = *burying->burial->new_claim;
    json_t *more = json_own(
        arena, json_pack("{ss}", burying->burial->refines ? "parent" : "supersedes", dead->id));

    new_claim.keys = bury_lasting_keys(arena, within_note ? dead->own_stamp : dead->stamp);
    if (!within_note)
        json_set_text(new_claim.keys, STAMP_CLASS, dead->class_name);
    if (!within_note &&
        (json_object_get(new_claim.keys, STAMP_KIND) || !text_equal(dead->kind, "fact")))
        json_set_text(new_claim.keys, STAMP_KIND, dead->kind);
    if (burying->burial->refines)
        aftermath_inherit_refined(&new_claim, dead);
    json_object_update(new_claim.keys, burying->burial->new_claim->keys);
    json_set_text(new_claim.keys, STAMP_SUPERSEDES, within_note ? dead->id : dead->path);
    json_object_update(more, (json_t *)new_claim.new_evidence.more);
    new_claim.new_evidence.more = more;
    new_claim.new_evidence.type = burying->burial->refines ? ENTRY_REFINEMENT : ENTRY_ASSERTION;
    return new_claim;
}

/* Beside the old note, unless a new class or the settings call for another folder. */
static const char *successor_folder(const struct burying *burying)
{
    struct arena *arena = burying->change->arena;
    const char *folder = path_parent(arena, burying->dead->path);
    const char *class_name = text_or(json_get_text(burying->burial->new_claim->keys, STAMP_CLASS),
                                     burying->dead->class_name);

    return text_equal(class_name, burying->dead->class_name) &&
                   vault_is_note(burying->change->vault, path_join(arena, folder, "new.md"))
               ? folder
               : NULL;
}

static struct error *bury_note(struct memory **tombstone, struct burying *burying)
{
    struct change *change = burying->change;
    const char *path = burying->dead->path;
    struct loaded_note *loaded_note;
    struct error *err = NULL;

    if (burying->burial->new_claim) {
        struct new_claim new_claim = inheriting(burying, false);

        err = new_claim_write_note(&burying->successor, change, &new_claim,
                                   successor_folder(burying));
    }
    if (err || (err = record_stamp(change, burying->dead, NULL)) ||
        (err = change_settle_note(&loaded_note, change, path)))
        return err;

    struct note note = loaded_note->note;

    if ((err = tombstone_mark(&note, burying, path, tombstone_keys(burying))) ||
        (err = change_write_note(&loaded_note, change, path, loaded_note, &note)))
        return err;
    *tombstone = loaded_note->whole;
    return NULL;
}

static size_t prose_before(const struct note *note, const struct claim *claim)
{
    size_t count = 0;

    for (const struct claim *earlier = note->claims.items; earlier < claim; earlier++)
        count += claim_is_prose(earlier);
    return count;
}

void bury_mend_frontmatter(struct note *note, struct arena *arena, const struct memory *dead)
{
    const struct note *old = &dead->loaded_note->note;
    struct stamping stamping = {.changes = stamp_identity_removal(arena)};

    if (dead->stamp_place != STAMP_IN_FRONTMATTER) {
        size_t extent =
            note_hash_extent(arena, old, json_get_text(old->stamp.keys, STAMP_TEXT_HASH));

        if (!claim_is_prose(dead->claim) || prose_before(old, dead->claim) >= extent)
            return;

        const char *covered =
            note_hash_of_first(arena, note, extent + note->prose_count - old->prose_count);

        stamping.changes = json_own(arena, json_pack("{ss}", STAMP_TEXT_HASH, covered));
    }
    note_stamp(note, arena, note, &stamping, 1);
}

/* An agent would read a link to a tombstone in every conversation, and learn nothing from it. */
static bool is_read_by_agents(const struct loaded_note *loaded_note)
{
    return loaded_note->rule.loaded_at_start || loaded_note->note.topic_type ||
           agent_file_kind(loaded_note->path) != AGENT_FILE_NONE;
}

static struct error *edit_note(struct note *out, const struct burying *burying, const char *grave)
{
    struct arena *arena = burying->change->arena;
    const struct memory *dead = burying->dead;
    const struct note *old = &dead->loaded_note->note;

    if (burying->burial->new_claim)
        return note_replace(out, arena, old, dead->claim, burying->burial->new_claim->text);
    if (is_read_by_agents(dead->loaded_note))
        return note_remove(out, arena, old, dead->claim);

    const char *label = burying->successor ? "Superseded" : "Retracted";

    return note_replace_with_link(out, arena, old, dead->claim,
                                  tombstone_link(arena, dead->path, label, grave));
}

static void warn_of_missing_cells(struct vault *vault, const struct memory *row)
{
    const char *columns = row->claim->columns;

    if (columns && row_cell_count(span_of(row->text)) < row_cell_count(span_of(columns)))
        vault_warn(
            vault,
            "%s:%zu: the new row fills only some of the columns '%s'; put | between its cells",
            row->path, row->line, columns);
}

static struct error *remove_from_note(struct burying *burying, const char *grave)
{
    struct change *change = burying->change;
    const struct memory *dead = burying->dead;
    const struct loaded_note *old = dead->loaded_note;
    struct loaded_note *loaded_note;
    struct note note;
    struct error *err = edit_note(&note, burying, grave);

    if (err)
        return error_context(err, "%s:%zu", dead->path, dead->line);
    bury_mend_frontmatter(&note, change->arena, dead);
    err = change_write_note(&loaded_note, change, dead->path, old, &note);
    if (err || !burying->burial->new_claim)
        return err;

    struct new_claim inherited = inheriting(burying, true);
    size_t position = (size_t)(dead->claim - old->note.claims.items);

    assert(position < loaded_note->claims.count);
    burying->successor = &loaded_note->claims.items[position];
    warn_of_missing_cells(change->vault, burying->successor);
    if (burying->successor->stamp_place == STAMP_IN_FRONTMATTER ||
        dead->stamp_place == STAMP_IN_COMMENT)
        burying->successor->stamp_place = STAMP_IN_COMMENT;
    return new_claim_record(change, burying->successor, &inherited);
}

static struct error *bury_claim(struct memory **tombstone, struct burying *burying)
{
    const struct memory *dead = burying->dead;
    const json_t *keys = grave_keys(burying->change, dead);
    const char *grave;
    struct error *err;

    if ((err = grave_place(&grave, burying, dead->text)) ||
        (err = remove_from_note(burying, grave)))
        return err;
    return grave_write(tombstone, burying, grave,
                       &(struct lost_claim){dead->id, dead->text, dead->path, keys});
}

struct error *bury_check(struct change *change, const struct memory *dead,
                         const struct burial *burial)
{
    const struct memory *end;
    struct memories same_text;
    struct error *err;

    if (dead->dead) {
        err = find_chain_end(&end, &change->note_cache, dead);
        return err ? err
                   : error_new(ERROR_INPUT, "%s is already a tombstone%s%s", dead->path,
                               end->dead ? "" : "; its live replacement is ",
                               end->dead ? "" : memory_ref(change->arena, end));
    }
    if (!dead->claim && !bury_is_own_note(dead))
        return error_new(ERROR_INPUT,
                         "%s takes no frontmatter, so name one of its claims as %s:LINE",
                         dead->path, dead->path);
    if (burial->by &&
        (burial->by == dead || burial->by->dead ||
         (burial->by->loaded_note == dead->loaded_note && (!dead->claim || !burial->by->claim))))
        return error_new(ERROR_INPUT, "%s cannot replace it: it is %s",
                         memory_ref(change->arena, burial->by),
                         burial->by->dead ? "a tombstone" : "the same memory");
    if (!burial->new_claim)
        return NULL;

    const char *words = burial->new_claim->text;

    if (dead->claim)
        words = note_words_for(change->arena, dead->claim, words);
    if (text_equal(text_as_rendered(change->arena, words),
                   text_as_rendered(change->arena, dead->text)))
        return error_new(ERROR_INPUT,
                         "the replacement has the same words; use 'doxa stamp' to renew them");
    if ((err = find_by_text(&same_text, &change->note_cache, words)))
        return err;
    return new_claim_check_unburied(burial->new_claim, change, &same_text);
}

/* Gives both an id that is on record, and leaves no stamp waiting in the note that is to be edited.
 */
static struct error *prepare(struct burying *burying)
{
    struct change *change = burying->change;
    const struct new_evidence *refutation = burying->burial->refutation;
    struct loaded_note *loaded_note;
    struct error *err = NULL;

    if (burying->successor && !burying->successor->id)
        err = record_stamp(change, burying->successor, NULL);
    if (err ||
        (err = refutation ? record_dispute(change, burying->dead, refutation)
                          : record_identity(change, burying->dead)) ||
        (err = change_settle_note(&loaded_note, change, burying->dead->path)))
        return err;

    const struct memory *seen = burying->dead;

    if (!(err = change_find(&burying->dead, change, seen)) && !burying->dead)
        err =
            error_new(ERROR_SYSTEM, "%s changed while it was being buried; try again", seen->path);
    return err;
}

/* What a burial means for the other claims that repeat, summarize or cite the dead one. */
static struct error *follow_up(const struct burying *burying, struct memory **replacement)
{
    struct change *change = burying->change;
    const struct burial *burial = burying->burial;

    if (burial->refines)
        return burial->by ? aftermath_keep_kind(change, burying->dead, *replacement) : NULL;

    struct error *err = aftermath_correct_summaries(change, burying->dead, replacement);

    if (!err)
        err = repetitions_put_on_trial(change, burying->dead, *replacement, burial->refutation);
    if (err || *replacement)
        return err;
    return evidence_withdraw_citing(change, burying->dead);
}

struct error *bury(struct memory **tombstone, struct memory **replacement, struct change *change,
                   struct memory *dead, const struct burial *burial)
{
    struct arena *arena = change->arena;
    struct burying burying = {change, burial, dead, burial->by,
                              .today = clock_format_day(arena, change->vault->today)};
    struct error *err;

    if (burial->reason && *burial->reason)
        burying.reason = text_fold(arena, secret_mask(arena, span_of(burial->reason)));
    if ((err = bury_check(change, dead, burial)) || (err = prepare(&burying)) ||
        (err = bury_is_own_note(burying.dead) &&
                       (burial->whole_note || !has_more_to_keep(burying.dead))
                   ? bury_note(tombstone, &burying)
                   : bury_claim(tombstone, &burying)))
        return err;
    *replacement = burying.successor;
    change_detail(change, "was: %s", dead->text);
    if (burying.successor)
        change_detail(change, "now: %s", burying.successor->text);
    if (burying.reason)
        change_detail(change, "why: %s", burying.reason);
    if ((err = tombstone_record(&burying, *tombstone)))
        return err;
    return follow_up(&burying, replacement);
}
