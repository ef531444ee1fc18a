#include "lsp/draft.h"

#include "change/recheck.h"

struct error *draft_load(struct loaded_note **out, struct note_cache *note_cache,
                         struct draft draft)
{
    struct error *err =
        load_draft_note(out, note_cache->arena, note_cache->vault, draft.path, draft.text);

    if (!err)
        recheck_preview(*out, note_cache->arena, note_cache->vault);
    return err;
}

/* The claim that the frontmatter was made for keeps it when others are written after it. */
static struct memory *frontmatter_memory(const struct loaded_note *loaded_note)
{
    ARRAY_EACH (memory, &loaded_note->claims)
        if (memory->own_stamp && memory->stamp_place == STAMP_IN_FRONTMATTER)
            return memory;
    return loaded_note->whole;
}

struct memory *draft_memory_at(const struct loaded_note *loaded_note, size_t offset)
{
    size_t line = line_number(loaded_note->note.text, offset);

    if (offset < loaded_note->note.body_start)
        return frontmatter_memory(loaded_note);
    ARRAY_EACH (memory, &loaded_note->claims)
        if (line >= memory->line && line <= memory->claim->end_line)
            return memory;
    return NULL;
}

const char *draft_cannot_stamp(struct arena *arena, const struct memory *memory)
{
    if (memory->rule->read_only)
        return "the note is under 'write: never'";
    if (memory->loaded_note->note.stamp.problem || (memory->claim && memory->claim->stamp.problem))
        return "the stamp does not parse";
    if (memory->stamp_place != STAMP_IN_LEDGER && !memory->not_a_claim)
        return NULL;
    return arena_printf(arena, "only the ledger can hold this stamp; use 'doxa stamp %s'",
                        text_shell_word(arena, memory_ref(arena, memory)));
}

const char *draft_evidence(const struct memory *memory)
{
    if (!text_equal(json_get_text(memory->stamp, STAMP_VERIFIED), "measured"))
        return "";
    return text_or(json_get_text(memory->stamp, STAMP_EVIDENCE), "");
}

static bool splits_character(struct span text, size_t at)
{
    return at && at < text.length &&
           ((text.data[at] & 0xc0) == 0x80 || (text.data[at] == '\n' && text.data[at - 1] == '\r'));
}

/* The smallest edit that turns one text into the other, so that cursors and marks stay where they
 * are. */
static struct splice difference(struct arena *arena, struct span before, struct span after)
{
    size_t start = 0, end = before.length, new_end = after.length;

    if (span_equal(before, after))
        return (struct splice){0};
    while (start < end && start < new_end && before.data[start] == after.data[start])
        start++;
    while (splits_character(before, start) || splits_character(after, start))
        start--;
    while (end > start && new_end > start && before.data[end - 1] == after.data[new_end - 1]) {
        end--;
        new_end--;
    }
    while (splits_character(before, end) || splits_character(after, new_end)) {
        end++;
        new_end++;
    }
    return (struct splice){start, end, span_copy(arena, span_slice(after, start, new_end))};
}

/* A dry run of a change, with the draft in the place of the saved note. */
struct draft_rehearsal {
    struct draft draft;
    size_t offset;
    struct error *(*act)(struct change *change, struct memory *memory, void *context);
    void *context;
    struct memory *memory; /* set to what it was run on, as it left that */
    json_t *stamp_before;
    struct splice edit;
};

static struct error *rehearse(struct change *change, void *context)
{
    struct draft_rehearsal *rehearsal = context;
    struct loaded_note *loaded_note, *edited;
    struct error *err = draft_load(&loaded_note, &change->note_cache, rehearsal->draft);

    if (err)
        return err;
    if (!(rehearsal->memory = draft_memory_at(loaded_note, rehearsal->offset)) ||
        rehearsal->memory->dead)
        return error_new(ERROR_INPUT, "no live claim stands there");
    map_put(&change->note_cache.loaded_notes, change->arena, loaded_note->path, loaded_note);
    /* The index does not know the ids that are not saved yet. */
    ARRAY_EACH (memory, &loaded_note->claims)
        if (memory->id)
            map_put(&change->minted, change->arena, memory->id, memory);
    rehearsal->stamp_before = json_own(change->arena, json_copy(rehearsal->memory->own_stamp));
    if ((err = rehearsal->act(change, rehearsal->memory, rehearsal->context)) ||
        (err = change_settle_note(&edited, change, loaded_note->path)))
        return err;
    rehearsal->edit = difference(change->arena, loaded_note->note.text, edited->note.text);
    return NULL;
}

static struct error *run(struct draft_rehearsal *rehearsal, struct arena *arena,
                         struct vault *vault)
{
    return change_run(&(struct receipt){0}, arena, vault, "lsp", true, rehearse, rehearsal);
}

static struct error *stamp(struct change *change, struct memory *memory, void *context)
{
    struct new_evidence new_evidence = {.verified = *(enum verified *)context, .lowers = true};
    const char *obstacle = draft_cannot_stamp(change->arena, memory);

    if (obstacle)
        return error_new(ERROR_INPUT, "%s", obstacle);
    if (new_evidence.verified == VERIFIED_MEASURED)
        new_evidence.evidence = draft_evidence(memory);
    return record_support(change, memory, &new_evidence);
}

struct error *draft_stamp(struct splice *out, struct arena *arena, struct vault *vault,
                          struct draft draft, size_t offset, enum verified verified)
{
    struct draft_rehearsal rehearsal = {draft, offset, stamp, .context = &verified};
    struct error *err = run(&rehearsal, arena, vault);

    *out = rehearsal.edit;
    if (err || rehearsal.memory->stamp_place != STAMP_IN_LEDGER)
        return err;
    return error_new(ERROR_INPUT,
                     "a stamp there would change how the page reads; use 'doxa stamp'");
}

struct recheck {
    struct roots roots;
    struct measurement measurement;
};

static struct error *check(struct change *change, struct memory *memory, void *context)
{
    struct recheck *recheck = context;
    struct prober *prober =
        prober_new(change->arena, change->vault, &recheck->roots, change->vault->now);

    recheck->measurement = measure_memory(change->arena, prober, &recheck->roots, memory);
    return record_measurement(change, &recheck->measurement, &recheck->roots);
}

struct error *draft_recheck(struct draft_recheck *out, struct arena *arena, struct vault *vault,
                            struct draft draft, size_t offset)
{
    struct recheck *recheck = arena_alloc(arena, sizeof *recheck);
    struct draft_rehearsal rehearsal = {draft, offset, check, .context = recheck};
    struct error *err;

    if ((err = roots_load(&recheck->roots, arena, vault, NULL)) ||
        (err = run(&rehearsal, arena, vault)))
        return err;
    *out = (struct draft_recheck){recheck->measurement.result, rehearsal.edit,
                                  recheck->measurement.recorded};
    return out->waits ? recheck_keep(arena, vault, rehearsal.stamp_before, rehearsal.memory,
                                     rehearsal.memory->stamp_place != STAMP_IN_LEDGER)
                      : NULL;
}
