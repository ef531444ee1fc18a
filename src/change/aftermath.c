#include "change/aftermath.h"

#include "base/path.h"
#include "change/bury.h"
#include "conflict/summary.h"
#include "index/references.h"
#include "note/edit.h"

struct summary_fix {
    struct change *change;
    const struct memory *dead;
    const struct memory *successor; /* NULL after a retraction */
    struct memories buried;         /* the claim, or each claim of a whole note */
};

static bool is_summary(const struct memory *memory)
{
    return memory->claim &&
           (memory->claim->form == CLAIM_INDEX_LINE || memory->claim->form == CLAIM_DESCRIPTION);
}

static bool sums_up(struct arena *arena, const struct memory *memory, const char *path)
{
    if (!is_summary(memory) || memory->dead)
        return false;
    if (memory->claim->form == CLAIM_DESCRIPTION)
        return text_equal(memory->path, path);

    const char *target = memory->claim->target;

    /* A wikilink has only a name, while a relative link may lead to a namesake in another folder.
     */
    if (text_ends_with(target, ".md") && !strchr(target, '%') && !strstr(target, "./") &&
        !strstr(memory->text, "[["))
        return text_equal(path_join(arena, path_parent(arena, memory->path), target), path);
    return text_equal(note_link_name(arena, span_of(target)), note_link_name(arena, span_of(path)));
}

static struct error *find_summaries(struct memories *out, struct change *change, const char *path)
{
    struct arena *arena = change->arena;
    struct strings paths =
        index_notes_linking_to(arena, change->vault->index, note_link_name(arena, span_of(path)));

    ARRAY_PUSH(arena, &paths, path);
    strings_sort_unique(&paths);
    ARRAY_EACH (linking, &paths) {
        struct loaded_note *loaded_note;
        struct error *err;

        if (error_failed(change_may_write(change, *linking)))
            continue;
        if ((err = note_cache_load(&loaded_note, &change->note_cache, *linking)))
            return err;
        ARRAY_EACH (memory, &loaded_note->claims)
            if (sums_up(arena, memory, path))
                ARRAY_PUSH(arena, out, memory);
    }
    return NULL;
}

/* Where the whole note has died, its index line should lead to the new one. */
static const char *with_new_target(const struct summary_fix *fix, const struct memory *summary,
                                   const char *text)
{
    struct arena *arena = fix->change->arena;
    const char *link = arena_printf(arena, "](%s)", text_or(summary->claim->target, ""));
    const char *at = strstr(text, link);
    const char *path =
        path_relative(arena, path_parent(arena, summary->path), fix->successor->path);
    struct loaded_note *old_note;

    if (!at || strpbrk(path, " ()<>") ||
        error_failed(note_cache_load(&old_note, &fix->change->note_cache, fix->dead->path)) ||
        !old_note->whole->dead)
        return text;
    return arena_printf(arena, "%.*s](%s)%s", (int)(at - text), text, path, at + strlen(link));
}

/* NULL if it cannot be corrected word for word. */
static const char *correction_for(const struct summary_fix *fix, const struct memory *summary,
                                  const struct memory *repeated)
{
    struct change *change = fix->change;
    struct note trial;

    if (!fix->successor || !fix->successor->claim ||
        vault_is_private(change->vault, fix->successor->path))
        return NULL;

    const char *text =
        summary_corrected(change->arena, summary->text, repeated->text, fix->successor->text);

    if (!text)
        return NULL;
    text = with_new_target(fix, summary, text);
    if (error_failed(
            note_replace(&trial, change->arena, &summary->loaded_note->note, summary->claim, text)))
        return NULL;
    return text;
}

static struct error *correct(const struct summary_fix *fix, struct memory *summary,
                             const char *text)
{
    struct arena *arena = fix->change->arena;
    /* A value may return, as it just has in the note. */
    struct new_claim new_claim = {
        .text = text,
        .keys = json_new_object(arena),
        .new_evidence = {.verified = VERIFIED_CLAIMED, .evidence = fix->successor->id},
        .force = true};
    struct burial burial = {.new_claim = &new_claim, .reason = "what it sums up was corrected"};
    struct memory *tombstone, *replacement;

    return bury(&tombstone, &replacement, fix->change, summary, &burial);
}

static struct error *dispute(const struct summary_fix *fix, struct memory *summary)
{
    struct new_evidence objection = {.verified = VERIFIED_CLAIMED,
                                     .reason = fix->successor
                                                   ? "it sums up a claim that has been corrected"
                                                   : "it sums up a claim that has been retracted"};

    change_detail(fix->change, "disputed %s:%zu, which sums it up", summary->path, summary->line);
    vault_warn(fix->change->vault,
               "%s:%zu sums up the buried words, so it is disputed; correct it too", summary->path,
               summary->line);
    return record_dispute(fix->change, summary, &objection);
}

static bool rests_on_another(const struct summary_fix *fix, const struct memory *summary,
                             const struct memory *buried)
{
    const char *new = fix->successor ? fix->successor->text : NULL;

    if (!fix->dead->claim)
        return false;
    ARRAY_EACH (other, &buried->loaded_note->claims)
        if (!is_summary(other) && !other->dead && !text_equal(other->text, buried->text) &&
            summary_rests_on(fix->change->arena, summary->text, other->text, buried->text, new))
            return true;
    return false;
}

static struct error *follow(const struct summary_fix *fix, const struct memory *seen)
{
    const char *new = fix->successor ? fix->successor->text : NULL;
    struct memory *summary;
    struct error *err = change_find(&summary, fix->change, seen);
    bool repeats = false;

    if (err || !summary || (fix->successor && text_equal(summary->text, new)))
        return err;
    ARRAY_EACH (buried, &fix->buried) {
        if (!summary_repeats(fix->change->arena, summary->text, (*buried)->text, new))
            continue;

        const char *text = correction_for(fix, summary, *buried);

        if (text)
            return correct(fix, summary, text);
        repeats |= !rests_on_another(fix, summary, *buried);
    }
    return repeats ? dispute(fix, summary) : NULL;
}

struct error *aftermath_correct_summaries(struct change *change, const struct memory *dead,
                                          struct memory **successor)
{
    struct summary_fix fix = {.change = change, .dead = dead, .successor = *successor};
    struct memories summaries = {0};
    struct error *err;

    /* Correcting a summary is itself a burial, and ends here. */
    if (is_summary(dead) && dead != dead->loaded_note->whole)
        return NULL;
    if (dead->claim)
        ARRAY_PUSH(change->arena, &fix.buried, dead);
    else
        ARRAY_EACH (claim, &dead->loaded_note->claims)
            ARRAY_PUSH(change->arena, &fix.buried, claim);
    if ((err = find_summaries(&summaries, change, dead->path)))
        return err;
    ARRAY_EACH (summary, &summaries)
        if ((err = follow(&fix, *summary)))
            return err;
    if (!*successor || !summaries.count)
        return NULL;
    return change_find(successor, change, fix.successor);
}

bool aftermath_pins_words(struct change *change, const struct memory *dead)
{
    struct memories same_text;

    if (error_failed(find_by_text(&same_text, &change->note_cache, dead->text)))
        return false;
    ARRAY_EACH (twin, &same_text)
        if (!(*twin)->dead)
            return false;
    return true;
}

void aftermath_inherit_refined(struct new_claim *refinement, const struct memory *vague)
{
    static const char *const kept[] = {STAMP_ROLE, STAMP_VALID_FROM, STAMP_VALID_UNTIL};
    struct new_evidence *evidence = &refinement->new_evidence;

    for (size_t i = 0; i < COUNT_OF(kept); i++)
        json_object_set(refinement->keys, kept[i], json_object_get(vague->stamp, kept[i]));
    if (vague->role != ROLE_FACT)
        json_set_text(refinement->keys, STAMP_ROLE, role_name(vague->role));
    if (vague->stated == VERIFIED_INFERRED && evidence->verified == VERIFIED_CLAIMED &&
        !evidence->evidence)
        evidence->verified = VERIFIED_INFERRED;
}

struct error *aftermath_keep_kind(struct change *change, const struct memory *vague,
                                  struct memory *refinement)
{
    json_t *keys = json_new_object(change->arena);

    if (!text_equal(refinement->kind, "fact") ||
        json_object_get(refinement->own_stamp, STAMP_KIND) || text_equal(vague->kind, "fact") ||
        error_failed(change_may_write(change, refinement->path)))
        return NULL;
    json_set_text(keys, STAMP_KIND, vague->kind);
    return record_stamp(change, refinement, keys);
}
