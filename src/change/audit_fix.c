#include "change/audit_fix.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "change/audit.h"
#include "history/diff.h"
#include "index/index.h"
#include "memory/anchoring.h"
#include "note/splice.h"

/* The findings of one note: those from `first` up to `end`. */
struct note_fixer {
    struct arena *arena;
    const struct audit_request *request;
    const struct audit_finding *findings;
    size_t first, end;
    const char *vault_path; /* NULL unless its claims leave tombstones */
    bool *applied;
    struct buffer *diff;
    bool dry_run;
};

static bool leaves_tombstone(const struct note_fixer *fixer, const struct audit_finding *finding)
{
    return fixer->vault_path && finding->claim_hash;
}

static bool overlaps(const struct splices *splices, const struct anchor *anchor)
{
    ARRAY_EACH (splice, splices)
        if (splice->start < anchor->end && anchor->start < splice->end)
            return true;
    return false;
}

/* Returns the splice for a fix. Where a gap of several spaces follows the word, as before the
 * comments of a drawn tree, the gap takes up the change of length and the column stays straight. */
static struct splice splice_of(struct arena *arena, struct span text, const struct anchor *anchor)
{
    size_t gap_start = anchor->end, end;

    while (gap_start < text.length && text.data[gap_start] == '`')
        gap_start++;
    for (end = gap_start; end < text.length && text.data[end] == ' ';)
        end++;
    if (end - gap_start < 2 || end == text.length || !strchr("#/|", text.data[end]))
        return (struct splice){anchor->start, anchor->end, anchor->fix};

    const char *word = arena_printf(arena, "%s%.*s", anchor->fix, (int)(gap_start - anchor->end),
                                    text.data + anchor->end);

    return (struct splice){anchor->start, end,
                           arena_printf(arena, "%-*s ", (int)(end - anchor->start - 1), word)};
}

static struct error *edit_in_place(const struct note_fixer *fixer, struct span bytes)
{
    struct arena *arena = fixer->arena;
    const struct audit_finding *place = &fixer->findings[fixer->first];
    struct splices splices = {0};
    struct span text, edited;
    struct encoding encoding;
    struct error *err = encoding_decode_as(&text, &encoding, arena, bytes, place->charset);

    if (err)
        return error_context(err, "%s", place->path);

    for (size_t i = fixer->first; i < fixer->end; i++) {
        const struct audit_finding *finding = &fixer->findings[i];

        if (leaves_tombstone(fixer, finding))
            continue;
        for (; finding && finding->can_be_fixed; finding = finding->repeat) {
            const struct anchor *anchor = &finding->anchor;

            if (overlaps(&splices, anchor))
                continue;
            ARRAY_PUSH(arena, &splices, splice_of(arena, text, anchor));
            fixer->applied[i] = true;
        }
    }
    if (!splices.count)
        return NULL;
    if ((err = encoding_encode(&edited, arena, encoding, splice_all(arena, text, &splices))))
        return error_context(err, "%s", place->path);
    if (fixer->dry_run)
        return diff_format(fixer->diff, place->path, bytes, edited);
    return file_replace(place->absolute, edited, true);
}

static const struct memory *claim_of(const struct loaded_note *loaded_note,
                                     const struct audit_finding *finding)
{
    ARRAY_EACH (memory, &loaded_note->claims)
        if (text_equal(memory->text_hash, finding->claim_hash) &&
            memory->line <= finding->anchor.line && finding->anchor.line <= memory->claim->end_line)
            return memory;
    return NULL;
}

static struct error *supersede_claims(const struct note_fixer *fixer)
{
    struct vault *vault = fixer->request->vault;
    const struct audit_orders orders = {fixer->request->roots, "audit", .dry_run = fixer->dry_run};
    struct audit_action action = {0};
    const struct memory *last = NULL;
    struct loaded_note *loaded_note;
    struct error *err;

    if ((err = index_fresh(vault)) ||
        (err = load_note(&loaded_note, fixer->arena, vault, fixer->vault_path)))
        return err;
    for (size_t i = fixer->first; i < fixer->end; i++) {
        const struct audit_finding *finding = &fixer->findings[i];
        const struct memory *memory = claim_of(loaded_note, finding);

        if (!finding->can_be_fixed || !memory || memory->role != ROLE_FACT || memory->not_a_claim)
            continue;
        if (memory != last) {
            action = (struct audit_action){
                .memory = memory, .root = finding->root, .dead = &finding->anchor};
            if ((err = audit_correct(&action, fixer->arena, vault, finding->corrected, &orders)))
                return err;
            buffer_add_text(fixer->diff, text_or(action.diff, ""));
        }
        last = memory;
        fixer->applied[i] = action.replacement != NULL;
    }
    return NULL;
}

static struct error *fix_note(struct note_fixer *fixer)
{
    const struct audit_finding *place = &fixer->findings[fixer->first];
    const struct vault *vault = fixer->request->vault;
    const char *path = vault ? path_within(place->absolute, vault->folder) : NULL;
    bool has_fix = false;
    struct span bytes;
    struct error *err;

    for (size_t i = fixer->first; i < fixer->end; i++)
        has_fix |= fixer->findings[i].can_be_fixed;
    if (!has_fix)
        return NULL;
    if ((err = file_read_if_present(&bytes, fixer->arena, place->absolute, NOTE_SIZE_LIMIT)))
        return err;
    if (!bytes.data || !text_equal(hash_hex(fixer->arena, bytes, HASH_DIGITS), place->bytes_hash))
        return NULL;
    /* A tombstone would carry the words of a note that git ignores into a tracked file. */
    if (path && (!vault_is_note(vault, path) || vault_is_private(vault, path)))
        path = NULL;
    fixer->vault_path = path;
    if ((err = edit_in_place(fixer, bytes)) || !fixer->vault_path)
        return err;
    return supersede_claims(fixer);
}

struct error *audit_fix(struct audit_fixes *out, struct arena *arena,
                        const struct audit_request *request, const struct audit_report *report,
                        bool dry_run)
{
    const struct audit_findings *findings = &report->findings;
    struct buffer diff = buffer_new(arena);
    struct note_fixer fixer = {arena, request, findings->items, .diff = &diff, .dry_run = dry_run};
    struct error *err = NULL;

    fixer.applied = arena_array(arena, findings->count + 1, sizeof *fixer.applied);
    for (; !err && fixer.first < findings->count; fixer.first = fixer.end) {
        while (fixer.end < findings->count &&
               findings->items[fixer.end].absolute == findings->items[fixer.first].absolute)
            fixer.end++;
        err = fix_note(&fixer);
    }
    *out = (struct audit_fixes){fixer.applied, dry_run ? diff.data : NULL};
    return err;
}
