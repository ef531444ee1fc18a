#include "anchor/audit.h"

#include "anchor/audit_notes.h"
#include "anchor/ignore.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "note/splice.h"

#include <time.h>

/* Notes go to the binder in batches of about this much text, which bounds the memory. */
enum { BATCH_BYTES = 4 * MIB };

struct audit_sweep {
    struct arena *arena;
    const struct audit_request *request;
    struct audit_report *report;
    struct note_choice choice;
    struct strings passed_over; /* absolute paths: tombstones, and what cannot be read */
    struct timespec started;
};

/* Notes of one root, as they go through the binder together. */
struct audit_batch {
    struct arena *arena;
    struct audited_notes notes;
    struct bound_notes bound; /* one for each of those */
    size_t bytes;
    const char *top;
    struct strings *uncommitted; /* the root's changed paths, once they have been needed */
};

static void take_note(struct audit_sweep *sweep, struct audit_batch *batch,
                      struct audited_note source)
{
    struct bound_note bound;
    struct error *err = audit_read_note(&bound, batch->arena, &sweep->choice, &source);

    if (err) {
        ARRAY_PUSH(sweep->arena, &sweep->report->unread, error_take(sweep->arena, err));
        sweep->report->missed_instructions |= bound.is_standing;
    }
    if (!bound.note) {
        ARRAY_PUSH(sweep->arena, &sweep->passed_over, source.absolute);
        return;
    }
    sweep->report->notes++;
    batch->bytes += bound.note->text.length;
    ARRAY_PUSH(batch->arena, &batch->notes, source);
    ARRAY_PUSH(batch->arena, &batch->bound, bound);
}

/* Outside a repository nothing is uncommitted. */
static const struct strings *uncommitted_paths(struct audit_batch *batch)
{
    struct arena *arena = batch->arena;
    struct span status;

    if (batch->uncommitted)
        return batch->uncommitted;
    batch->uncommitted = arena_alloc(arena, sizeof *batch->uncommitted);
    if (error_failed(git_read(&status, arena, batch->top,
                              process_arguments(arena, "status", "--porcelain", "-z",
                                                "--no-renames", "--untracked-files=all", NULL),
                              (struct span){0})))
        return batch->uncommitted;
    for (const char *entry; (entry = git_next_field(&status));)
        ARRAY_PUSH(arena, batch->uncommitted, entry + strlen("XY "));
    return batch->uncommitted;
}

static bool rests_on(const struct anchor *anchor, const char *path)
{
    size_t length = strlen(path);

    if (anchor->file && path_within(path, anchor->file))
        return true;
    if (anchor->kind == ANCHOR_PATH && anchor->now && path_within(path, anchor->now))
        return true;
    if (text_starts_with(text_or(anchor->evidence, ""), path) &&
        strchr(":", anchor->evidence[length]))
        return true;
    return !anchor->commit && !anchor->file && !text_ends_with(path, ".md") &&
           !strstr(path, ".doxa/");
}

static bool is_committed(struct audit_batch *batch, const struct anchored *passage)
{
    ARRAY_EACH (anchor, &passage->anchors) {
        if (anchor->level != LEVEL_DEAD)
            continue;

        const struct strings *paths = uncommitted_paths(batch);

        ARRAY_EACH (path, paths)
            if (rests_on(anchor, *path))
                return false;
    }
    return true;
}

/* Takes out the passages that a comment silences, and masks what the others have read. */
static void sift(struct audit_sweep *sweep, struct audit_batch *batch, struct bound_note *bound)
{
    struct ignored_lines ignored = ignored_lines_of(batch->arena, bound->note);
    struct anchored_list kept = {0};

    ARRAY_EACH (passage, &bound->found) {
        const struct claim *claim = passage->claim;
        struct anchors anchors = {0};

        ARRAY_EACH (anchor, &passage->anchors) {
            size_t first = claim ? claim->line : anchor->line;
            size_t last = claim ? claim->end_line : anchor->line;
            bool had_fix = anchor->fix != NULL;

            if (lines_are_ignored(&ignored, first, last)) {
                sweep->report->ignored += anchor->level >= LEVEL_SUSPECT;
                continue;
            }
            anchor_hide_secrets(anchor, batch->arena);
            if (had_fix && !anchor->fix)
                passage->correction = NULL;
            sweep->report->held += anchor->state == ANCHOR_HOLDS || anchor->state == ANCHOR_CHANGED;
            ARRAY_PUSH(batch->arena, &anchors, *anchor);
        }
        passage->anchors = anchors;
        if (anchors.count)
            ARRAY_PUSH(batch->arena, &kept, *passage);
        sweep->report->measured += anchors.count && passage->is_measured;
    }
    bound->found = kept;
}

static size_t column_of(struct span text, size_t offset)
{
    size_t column = 1;

    for (size_t at = line_start(text, offset); at < offset; at++)
        column += (text.data[at] & 0xc0) != 0x80;
    return column;
}

/* `first` is the first finding of the same passage. */
static void add_finding(struct audit_sweep *sweep, size_t first, struct audit_finding finding)
{
    struct audit_findings *findings = &sweep->report->findings;

    for (size_t i = first; i < findings->count; i++) {
        struct audit_finding *known = &findings->items[i];

        if (known->anchor.line != finding.anchor.line ||
            known->anchor.level != finding.anchor.level ||
            !text_equal(known->anchor.text, finding.anchor.text) ||
            !text_equal(known->anchor.now, finding.anchor.now))
            continue;
        finding.repeat = known->repeat;
        known->repeat = arena_alloc(sweep->arena, sizeof finding);
        *known->repeat = finding;
        return;
    }
    ARRAY_PUSH(sweep->arena, findings, finding);
}

static void add_findings(struct audit_sweep *sweep, const struct audited_note *source,
                         const struct note *note, const struct anchored *passage, bool is_new)
{
    struct arena *arena = sweep->arena;
    const struct claim *claim = passage->claim;
    enum anchor_level lowest = sweep->request->keeps_missing ? LEVEL_MISSING : LEVEL_SUSPECT;
    size_t first = sweep->report->findings.count;

    ARRAY_EACH (anchor, &passage->anchors) {
        if (anchor->level < lowest)
            continue;

        bool is_dead = anchor->level == LEVEL_DEAD;
        /* What is no claim may be a rule's lead-in, so no value in it is touched. */
        bool is_certain = claim ? passage->correction != NULL : anchor->kind == ANCHOR_PATH;
        struct span covered = span_slice(note->text, anchor->start, anchor->end);
        struct audit_finding finding = {
            .path = path_relative(arena, sweep->request->folder, source->absolute),
            .absolute = source->absolute,
            .bytes_hash = source->bytes_hash,
            .root = source->root,
            .charset = arena_strdup(arena, note->encoding.charset),
            .anchor = anchor_restore(anchor_save(arena, anchor)),
            .column = column_of(note->text, anchor->start),
            .end_line = anchor->line - 1 + line_number(covered, covered.length),
            .end_column = column_of(note->text, anchor->end),
            .role = claim ? claim->role : ROLE_FACT,
            .claim_hash = claim ? arena_strdup(arena, claim->text_hash) : NULL,
            .corrected = is_dead ? arena_strdup(arena, passage->correction) : NULL,
            .can_be_fixed = is_dead && anchor->fix && is_certain && !source->rule.read_only,
            .is_new = is_dead && is_new};

        add_finding(sweep, first, finding);
    }
}

static const bool *save_note(struct audit_sweep *sweep, struct audit_batch *batch,
                             const struct audited_note *source, const struct bound_note *bound)
{
    const struct audit_request *request = sweep->request;
    bool *committed = arena_array(batch->arena, bound->found.count + 1, sizeof *committed);

    for (size_t i = 0; i < bound->found.count; i++)
        committed[i] = is_committed(batch, &bound->found.items[i]);
    return saved_put(batch->arena, request->saved,
                     &(struct note_to_save){.bound = bound,
                                            .root = source->root,
                                            .top = batch->top,
                                            .host = request->roots ? request->roots->host : NULL,
                                            .started = &sweep->started,
                                            .is_committed = committed});
}

static void add_once(struct strings *strings, struct arena *arena, const char *text)
{
    if (!strings_contain(strings, text))
        ARRAY_PUSH(arena, strings, arena_strdup(arena, text));
}

static struct error *judge_batch(struct audit_sweep *sweep, struct audit_batch *batch)
{
    const struct audit_request *request = sweep->request;
    struct audit_report *report = sweep->report;
    struct binder_result result;
    struct error *err =
        binder_run(&result, batch->arena, &batch->bound,
                   &(struct binder_request){.folder = batch->notes.items->folder,
                                            .since = request->since,
                                            .staged = request->staged,
                                            .finds_changes = request->saved && request->vault});

    if (err)
        return err;
    batch->top = result.top;
    if (result.is_shallow)
        add_once(&report->shallow, sweep->arena, result.top);
    ARRAY_EACH (file, &result.unparsed)
        add_once(&report->unparsed, sweep->arena, *file);
    if (request->saved)
        saved_begin(request->saved);
    for (size_t i = 0; i < batch->notes.count; i++) {
        const struct audited_note *source = &batch->notes.items[i];
        struct bound_note *bound = &batch->bound.items[i];

        sift(sweep, batch, bound);

        const bool *is_new = request->saved ? save_note(sweep, batch, source, bound) : NULL;

        for (size_t k = 0; k < bound->found.count; k++)
            add_findings(sweep, source, bound->note, &bound->found.items[k], is_new && is_new[k]);
        if (source->vault_path && !result.is_shallow)
            map_put(&report->roots, sweep->arena, source->vault_path, source->root);
    }
    if (request->saved)
        saved_end(request->saved);
    return NULL;
}

/* Audits the notes from `*next` on that share a root and fit in a batch, and moves past them. */
static struct error *audit_next_batch(struct audit_sweep *sweep, size_t *next)
{
    struct audit_batch batch = {.arena = arena_new()};
    const char *folder = sweep->choice.notes.items[*next].folder;

    while (*next < sweep->choice.notes.count && batch.bytes < BATCH_BYTES &&
           text_equal(sweep->choice.notes.items[*next].folder, folder))
        take_note(sweep, &batch, sweep->choice.notes.items[(*next)++]);

    struct error *err = batch.notes.count ? judge_batch(sweep, &batch) : NULL;

    arena_free(batch.arena);
    if (!err || sweep->request->reads_agent_files)
        return err;
    /* One root that cannot be read must not stop a vault's daily job. */
    vault_warn(sweep->request->vault, "%s was not audited: %s", folder,
               error_take(sweep->arena, err));
    return NULL;
}

static int by_place(const void *left, const void *right)
{
    const struct audit_finding *a = left, *b = right;
    int order = strcmp(a->path, b->path);

    if (order)
        return order;
    if (a->anchor.line != b->anchor.line)
        return COMPARE(a->anchor.line, b->anchor.line);
    return strcmp(a->anchor.text, b->anchor.text);
}

struct error *audit_run(struct audit_report *out, struct arena *arena,
                        const struct audit_request *request)
{
    struct audit_sweep sweep = {.arena = arena, .request = request, .report = out};
    struct error *err;

    *out = (struct audit_report){0};
    clock_gettime(CLOCK_REALTIME, &sweep.started);
    /* Marked first, so that hooks which fire meanwhile do not all start one. */
    if (request->saved && !request->only)
        saved_mark_audited(request->saved);
    err = audit_choose_notes(&sweep.choice, arena, request);
    for (size_t next = 0; !err && next < sweep.choice.notes.count;)
        err = audit_next_batch(&sweep, &next);
    if (!err && request->saved) {
        saved_begin(request->saved);
        ARRAY_EACH (path, &sweep.passed_over)
            saved_drop(request->saved, *path);
        saved_prune(request->saved);
        saved_end(request->saved);
    }
    ARRAY_SORT(&out->findings, by_place);
    return err;
}

struct error *audit_vault(struct audit_report *out, struct arena *arena, struct vault *vault,
                          const struct roots *roots)
{
    return audit_run(out, arena,
                     &(struct audit_request){.folder = vault->folder,
                                             .vault = vault,
                                             .roots = roots,
                                             .saved = saved_of_vault(vault)});
}

struct error *audit_notes(struct arena *arena, struct vault *vault, const struct roots *roots,
                          const struct strings *paths)
{
    struct strings only = {0};
    struct audit_report report;

    ARRAY_EACH (path, paths)
        ARRAY_PUSH(arena, &only, vault_path(arena, vault, *path));
    return audit_run(&report, arena,
                     &(struct audit_request){.folder = vault->folder,
                                             .vault = vault,
                                             .roots = roots,
                                             .only = &only,
                                             .saved = saved_of_vault(vault)});
}

size_t audit_count(const struct audit_report *report, enum anchor_level level)
{
    size_t count = 0;

    ARRAY_EACH (finding, &report->findings)
        count += finding->anchor.level == level;
    return count;
}

struct strings audit_gaps(struct arena *arena, const struct audit_report *report)
{
    struct strings gaps = {0};

    ARRAY_EACH (note, &report->unread)
        ARRAY_PUSH(arena, &gaps, arena_printf(arena, "not audited: %s", *note));
    ARRAY_EACH (file, &report->unparsed)
        ARRAY_PUSH(
            arena, &gaps,
            arena_printf(arena, "does not parse, so what rests on it is unknown: %s", *file));
    ARRAY_EACH (folder, &report->shallow)
        ARRAY_PUSH(arena, &gaps,
                   arena_printf(arena,
                                "%s is a shallow clone, which cannot tell what changed before it "
                                "begins; run 'git fetch --unshallow', or use --since",
                                *folder));
    return gaps;
}
