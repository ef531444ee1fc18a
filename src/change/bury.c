#include "change/bury.h"

#include "base/clock.h"
#include "base/path.h"
#include "world/secret.h"
#include "change/evidence.h"
#include "note/edit.h"
#include "note/inline.h"

enum { LABEL_LENGTH = 60 };

struct funeral {
    struct change *change;
    const struct burial *burial;
    struct memory *dead, *successor;
    const char *reason, *today;
};

static const char *link_to(struct arena *arena, const char *from, const char *label,
                           const char *path)
{
    return inline_link(arena, text_shorten(arena, label, LABEL_LENGTH),
                       path_relative(arena, path_parent(arena, from), path));
}

/* A note of its own is named by its path; a claim inside a note, by its id. */
static bool is_own_note(const struct memory *memory)
{
    const struct sheet *sheet = memory->sheet;

    return memory == sheet->whole && (memory->home == HOME_FRONTMATTER ||
                                      (!memory->claim && sheet->rule.stamps == STAMPS_FRONTMATTER));
}

/* Code and tasks that stand beside a note's one claim are not wrong because the claim is. */
static bool has_more_to_keep(const struct memory *memory)
{
    ARRAY_EACH (context, &memory->sheet->note.contexts)
        if (context->form == CONTEXT_CODE ||
            (context->form == CONTEXT_OTHER && text_starts_with(context->text, "[ ]")))
            return memory->claim != NULL;
    return false;
}

static const char *pointer_to(const struct memory *memory)
{
    return is_own_note(memory) ? memory->path : memory->id;
}

static json_t *death_keys(const struct funeral *funeral)
{
    json_t *keys = json_new_object(funeral->change->arena);

    if (funeral->successor)
        json_set_text(keys, "superseded_by", pointer_to(funeral->successor));
    else
        json_set_text(keys, "retracted", funeral->today);
    json_set_present(keys, "reason", funeral->reason);
    json_set_text(keys, "stale_since", NULL);
    json_set_text(keys, "disputed_since", NULL);
    return keys;
}

/* Marks a note as dead, in its frontmatter and above its body. */
static struct error *engrave(struct note *note, const struct funeral *funeral, const char *path,
                             json_t *keys)
{
    struct arena *arena = funeral->change->arena;
    const struct memory *successor = funeral->successor;
    struct stamping stamping = {.changes = keys};

    if (strings_contain(&note->stamp.foreign, "reason"))
        json_object_del(keys, "reason");
    note_stamp(note, arena, note, &stamping, 1);
    if (stamping.refusal)
        return error_new(ERROR_INPUT, "%s cannot be marked as a tombstone: %s", path,
                         stamping.refusal);
    note_add_banner(
        note, arena, note,
        (struct banner){funeral->today,
                        successor ? link_to(arena, path, successor->text, successor->path) : NULL,
                        funeral->reason});
    return NULL;
}

static struct error *record_death(const struct funeral *funeral, struct memory *tombstone)
{
    json_t *entry = json_own(funeral->change->arena, json_pack("{ss}", "type", ENTRY_RETRACTION));

    if (funeral->successor) {
        json_set_text(entry, "by", funeral->successor->id);
        json_set_text(entry, "pointer", tombstone->superseded_by);
    }
    if (funeral->burial->refines)
        json_set_flag(entry, "refined", true);
    json_set_present(entry, "reason", funeral->reason);
    json_object_update(entry, (json_t *)funeral->burial->more);
    return record_entry(funeral->change, tombstone, entry);
}

static struct wording inheriting(const struct funeral *funeral, bool within_note)
{
    static const char *const kept[] = {"class",    "kind",  "load_bearing", "category",
                                       "entities", "scope", "holder",       "chain"};
    struct arena *arena = funeral->change->arena;
    const struct memory *dead = funeral->dead;
    struct wording wording = *funeral->burial->wording;
    json_t *more = json_own(
        arena, json_pack("{ss}", funeral->burial->refines ? "parent" : "supersedes", dead->id));

    wording.keys = json_new_object(arena);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        json_object_set(wording.keys, kept[i],
                        json_object_get(within_note ? dead->own : dead->stamp, kept[i]));
    if (!within_note)
        json_set_text(wording.keys, "class", dead->class_name);
    if (!within_note && (json_object_get(wording.keys, "kind") || !text_equal(dead->kind, "fact")))
        json_set_text(wording.keys, "kind", dead->kind);
    json_object_update(wording.keys, funeral->burial->wording->keys);
    json_set_text(wording.keys, "supersedes", within_note ? dead->id : dead->path);
    json_object_update(more, (json_t *)wording.testimony.more);
    wording.testimony.more = more;
    wording.testimony.type = funeral->burial->refines ? ENTRY_REFINEMENT : ENTRY_ASSERTION;
    return wording;
}

/* Beside the old note, unless a new class or the settings call for another folder. */
static const char *successor_folder(const struct funeral *funeral)
{
    struct arena *arena = funeral->change->arena;
    const char *folder = path_parent(arena, funeral->dead->path);
    const char *class_name =
        text_or(json_get_text(funeral->burial->wording->keys, "class"), funeral->dead->class_name);

    return text_equal(class_name, funeral->dead->class_name) &&
                   vault_is_note(funeral->change->vault, path_join(arena, folder, "new.md"))
               ? folder
               : NULL;
}

static struct error *bury_note(struct memory **tombstone, struct funeral *funeral)
{
    struct change *change = funeral->change;
    const char *path = funeral->dead->path;
    struct sheet *sheet;
    struct error *err = NULL;

    if (funeral->burial->wording) {
        struct wording wording = inheriting(funeral, false);

        err = wording_write_note(&funeral->successor, change, &wording, successor_folder(funeral));
    }
    if (err || (err = record_stamp(change, funeral->dead, NULL)) ||
        (err = change_settle_note(&sheet, change, path)))
        return err;

    struct note note = sheet->note;

    if ((err = engrave(&note, funeral, path, death_keys(funeral))) ||
        (err = change_write_note(&sheet, change, path, sheet, &note)))
        return err;
    *tombstone = sheet->whole;
    return NULL;
}

static struct error *write_grave(struct memory **out, const struct funeral *funeral,
                                 const char *path, const struct lost_claim *claim)
{
    struct change *change = funeral->change;
    json_t *keys = json_new_object(change->arena);
    struct sheet *sheet;
    struct note note;
    struct error *err;

    json_object_update(keys, (json_t *)claim->keys);
    json_set_text(keys, "id", claim->id);
    json_set_text(keys, "origin", claim->path);
    json_object_update(keys, death_keys(funeral));
    if ((err = note_compose(&note, change->arena, claim->text)) ||
        (err = engrave(&note, funeral, path, keys)) ||
        (err = change_write_note(&sheet, change, path, NULL, &note)))
        return err;
    *out = sheet->whole;
    return NULL;
}

void bury_mend_frontmatter(struct note *note, struct arena *arena, const struct memory *dead)
{
    const struct note *old = &dead->sheet->note;
    size_t extent = note_words_extent(arena, old, json_get_text(old->stamp.keys, "words"));
    struct stamping stamping = {.changes = stamp_identity_removal(arena)};
    struct note covered = *note;

    if (dead->home != HOME_FRONTMATTER) {
        if ((size_t)(dead->claim - old->claims.items) >= extent)
            return;
        covered.claims.count = extent + note->claims.count - old->claims.count;
        stamping.changes = json_own(arena, json_pack("{ss}", "words", note_words(arena, &covered)));
    }
    note_stamp(note, arena, note, &stamping, 1);
}

static struct error *vacate(struct funeral *funeral, const char *grave)
{
    struct change *change = funeral->change;
    const struct memory *dead = funeral->dead;
    const struct sheet *old = dead->sheet;
    const struct wording *wording = funeral->burial->wording;
    struct sheet *sheet;
    struct note note;
    struct error *err =
        wording ? note_replace(&note, change->arena, &old->note, dead->claim, wording->text)
                : note_replace_with_link(&note, change->arena, &old->note, dead->claim,
                                         link_to(change->arena, dead->path,
                                                 funeral->successor ? "Superseded" : "Retracted",
                                                 grave));

    if (err)
        return error_context(err, "%s:%zu", dead->path, dead->line);
    if (wording && dead->claim->form == CLAIM_ROW &&
        row_cell_count(span_of(wording->text)) < row_cell_count(span_of(dead->claim->columns)))
        vault_warn(
            change->vault,
            "%s:%zu: the new row fills only some of the columns '%s'; put | between its cells",
            dead->path, dead->line, dead->claim->columns);
    bury_mend_frontmatter(&note, change->arena, dead);
    if ((err = change_write_note(&sheet, change, dead->path, old, &note)) || !wording)
        return err;

    struct wording inherited = inheriting(funeral, true);

    funeral->successor = &sheet->claims.items[dead->claim - old->note.claims.items];
    if (funeral->successor->home == HOME_FRONTMATTER || dead->home == HOME_COMMENT)
        funeral->successor->home = HOME_COMMENT;
    return wording_record(change, funeral->successor, &inherited);
}

static struct error *bury_claim(struct memory **tombstone, struct funeral *funeral)
{
    struct change *change = funeral->change;
    const struct memory *dead = funeral->dead;
    json_t *keys =
        json_own(change->arena,
                 json_pack("{ssssssssss}", "words", dead->words, "class", dead->class_name, "kind",
                           dead->kind, "verified", verified_name(dead->stated), "verified_date",
                           clock_format_day(change->arena, dead->stated_day)));
    json_t *stamp = json_own(change->arena, json_copy(dead->stamp));
    const char *grave;
    struct error *err;

    json_object_del(stamp, "class");
    json_object_del(stamp, "kind");
    json_object_update(keys, stamp);
    if ((err = change_free_path(&grave, change, change->vault->settings.graveyard, dead->text)) ||
        (err = vacate(funeral, grave)))
        return err;
    return write_grave(tombstone, funeral, grave,
                       &(struct lost_claim){dead->id, dead->text, dead->path, keys});
}

static struct error *check_burial(struct change *change, const struct memory *dead,
                                  const struct burial *burial)
{
    const struct memory *end;
    struct memories saying;
    struct error *err;

    if (dead->dead) {
        err = find_chain_end(&end, &change->shelf, dead);
        return err ? err
                   : error_new(ERROR_INPUT, "%s is already a tombstone%s%s", dead->path,
                               end->dead ? "" : "; its live replacement is ",
                               end->dead ? "" : memory_ref(change->arena, end));
    }
    if (!dead->claim && !is_own_note(dead))
        return error_new(ERROR_INPUT,
                         "%s takes no frontmatter, so name one of its claims as %s:LINE",
                         dead->path, dead->path);
    if (burial->by && (burial->by == dead || burial->by->dead ||
                       (burial->by->sheet == dead->sheet && (!dead->claim || !burial->by->claim))))
        return error_new(ERROR_INPUT, "%s cannot replace it: it is %s",
                         memory_ref(change->arena, burial->by),
                         burial->by->dead ? "a tombstone" : "the same memory");
    if (!burial->wording)
        return NULL;
    if (text_equal(burial->wording->text, dead->text))
        return error_new(ERROR_INPUT,
                         "the replacement has the same words; use 'doxa stamp' to renew them");
    if ((err = find_saying(&saying, &change->shelf, burial->wording->text)))
        return err;
    return wording_check_unburied(burial->wording, change, &saying);
}

/* Gives both an id that is on record, and leaves no stamp waiting in the note that is to be edited.
 */
static struct error *prepare(struct funeral *funeral)
{
    struct change *change = funeral->change;
    const struct testimony *refutation = funeral->burial->refutation;
    struct sheet *sheet;
    struct error *err = NULL;

    if (funeral->successor && !funeral->successor->id)
        err = record_stamp(change, funeral->successor, NULL);
    if (err ||
        (err = refutation ? record_dispute(change, funeral->dead, refutation)
                          : record_identity(change, funeral->dead)) ||
        (err = change_settle_note(&sheet, change, funeral->dead->path)))
        return err;

    const struct memory *seen = funeral->dead;

    if (!(err = change_find(&funeral->dead, change, seen)) && !funeral->dead)
        err =
            error_new(ERROR_SYSTEM, "%s changed while it was being buried; try again", seen->path);
    return err;
}

struct error *bury(struct memory **tombstone, struct memory **replacement, struct change *change,
                   struct memory *dead, const struct burial *burial)
{
    struct arena *arena = change->arena;
    struct funeral funeral = {change, burial, dead, burial->by,
                              .today = clock_format_day(arena, change->vault->today)};
    struct error *err;

    if (burial->reason && *burial->reason)
        funeral.reason = text_fold(arena, secret_mask(arena, span_of(burial->reason)));
    if ((err = check_burial(change, dead, burial)) || (err = prepare(&funeral)) ||
        (err = is_own_note(funeral.dead) && (burial->whole_note || !has_more_to_keep(funeral.dead))
                   ? bury_note(tombstone, &funeral)
                   : bury_claim(tombstone, &funeral)))
        return err;
    *replacement = funeral.successor;
    change_detail(change, "was: %s", dead->text);
    if (funeral.successor)
        change_detail(change, "now: %s", funeral.successor->text);
    if (funeral.reason)
        change_detail(change, "why: %s", funeral.reason);
    if ((err = record_death(&funeral, *tombstone)) || funeral.successor)
        return err;
    return evidence_withdraw_citing(change, funeral.dead);
}

struct error *bury_lost(struct change *change, const struct lost_claim *lost, const char *reason)
{
    const struct funeral funeral = {change, &(struct burial){0}, .reason = reason,
                                    .today = clock_format_day(change->arena, change->vault->today)};
    struct memory *tombstone;
    const char *grave;
    struct error *err;

    if ((err = change_free_path(&grave, change, change->vault->settings.graveyard, lost->text)) ||
        (err = write_grave(&tombstone, &funeral, grave, lost)))
        return err;
    change_report(change, tombstone);
    change_detail(change, "buried %s: %s", lost->id, lost->text);
    return record_death(&funeral, tombstone);
}

/* Leaving out `--by` would put an id where the claim stood. */
static struct error *refuse_ref_as_text(struct change *change, const struct wording *wording)
{
    const char *text = wording->text;
    struct memory *named;

    if (wording->force || error_failed(find_ref(&named, &change->shelf, text)) ||
        !(text_equal(named->id, text) || strstr(text, ".md")))
        return NULL;
    return error_new(ERROR_INPUT,
                     "the new text, '%s', names a memory; use --by to make that the replacement",
                     text);
}

static struct error *bury_requested(struct change *change, void *context)
{
    const struct bury_request *request = context;
    struct burial burial = {.reason = request->reason, .refines = request->refines};
    struct memory *dead, *tombstone, *replacement;
    struct wording wording;
    struct roots roots = {0};
    struct error *err = NULL;

    burial.whole_note = find_note_path(change->arena, change->vault, request->ref) != NULL;
    if (request->wording) {
        wording = *request->wording;
        burial.wording = &wording;
        if (!(err = refuse_ref_as_text(change, &wording)))
            err = wording_attach_roots(&wording, &roots, change);
    }
    if (err || (err = find_ref(&dead, &change->shelf, request->ref)) ||
        (request->by && (err = find_ref(&burial.by, &change->shelf, request->by))) ||
        (err = bury(&tombstone, &replacement, change, dead, &burial)))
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
    struct error *err = request->wording ? wording_check_text(request->wording, arena) : NULL;

    return err ? err
               : change_run(out, arena, vault,
                            request->wording || request->by ? "supersede" : "retract", dry_run,
                            bury_requested, request);
}
