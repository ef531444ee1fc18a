#include "anchor/audit.h"

#include "anchor/ignore.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "note/splice.h"
#include "vault/agent_files.h"
#include "vault/project.h"
#include "vault/scan.h"
#include "world/live.h"

#include <sys/stat.h>
#include <time.h>

/* Notes go to the binder in batches of about this much text, which bounds the memory. */
enum { BATCH_BYTES = 4 * MIB };

/* A note that is to be audited. */
struct audited_note {
    const char *absolute;
    const char *vault_path;    /* NULL if it is no note of the vault */
    const char *folder, *root; /* what it is held against, and that root's name */
    bool is_instructions;
    struct rule rule;
    const char *bytes_hash; /* set once it has been read */
};

struct audited_notes {
    ARRAY_OF(struct audited_note);
};

struct audit_sweep {
    struct arena *arena;
    const struct audit_request *request;
    struct audit_report *report;
    struct audited_notes notes;
    struct map positions;       /* from an absolute path to its size_t place in `notes` */
    struct map stamped;         /* the hashes of the claims that have a stamp */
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

static bool is_wanted(const struct audit_sweep *sweep, const char *absolute)
{
    const struct audit_request *request = sweep->request;

    return path_within(absolute, request->folder) &&
           (!request->only || strings_contain(request->only, absolute));
}

static void add_note(struct audit_sweep *sweep, struct audited_note note)
{
    size_t *position = map_ensure(&sweep->positions, sweep->arena, note.absolute, sizeof *position);

    *position = sweep->notes.count;
    ARRAY_PUSH(sweep->arena, &sweep->notes, note);
}

static void read_ledger_stamp(struct audit_sweep *sweep, const char *path)
{
    struct arena *scratch = arena_new();
    const char *id = vault_ledger_id(scratch, path);
    struct ledger ledger = {0};

    if (id)
        error_free(vault_read_ledger(&ledger, scratch, sweep->request->vault, id));

    const struct entry *stamp = ledger_latest(&ledger, ENTRY_STAMP, NULL);

    if (stamp && stamp->text_hash)
        map_put(&sweep->stamped, sweep->arena, arena_strdup(sweep->arena, stamp->text_hash), sweep);
    arena_free(scratch);
}

/* A note with no root of its own is held against the vault's repository. */
static void add_vault_note(struct audit_sweep *sweep, const char *path)
{
    struct vault *vault = sweep->request->vault;
    struct audited_note note = {.absolute = vault_path(sweep->arena, vault, path),
                                .vault_path = path,
                                .rule = vault_rule(vault, path)};
    const struct root *root = roots_find(sweep->request->roots, note.rule.root);

    if (root) {
        note.folder = root->folder;
        note.root = root->name;
    } else if (!note.rule.root) {
        note.folder = vault->work_tree;
        note.root = ROOT_REPO;
    }
    if (note.folder && is_wanted(sweep, note.absolute))
        add_note(sweep, note);
}

static struct error *add_vault_notes(struct audit_sweep *sweep)
{
    struct vault *vault = sweep->request->vault;
    struct scan scan;
    struct error *err = vault_scan(&scan, sweep->arena, vault);

    if (err)
        return err;
    ARRAY_EACH (file, &scan) {
        if (!vault_is_note(vault, file->path))
            read_ledger_stamp(sweep, file->path);
        else if (!path_within(file->path, vault->settings.graveyard))
            add_vault_note(sweep, file->path);
    }
    return NULL;
}

static struct strings split_at_nuls(struct arena *arena, struct span text)
{
    struct strings parts = {0};

    for (const char *field; (field = git_next_field(&text));)
        ARRAY_PUSH(arena, &parts, field);
    return parts;
}

static struct error *add_agent_files(struct audit_sweep *sweep)
{
    struct arena *arena = sweep->arena;
    const char *top = project_nearest_with(arena, sweep->request->folder, ".git");
    struct span listing;

    if (!top)
        return error_new(ERROR_MISSING, "%s is not in a git repository", sweep->request->folder);

    struct strings arguments = process_arguments(arena, "ls-files", "-z", "--cached", NULL);

    if (!sweep->request->staged) {
        ARRAY_PUSH(arena, &arguments, "--others");
        ARRAY_PUSH(arena, &arguments, "--exclude-standard");
    }

    struct error *err = git_read(&listing, arena, top, arguments, (struct span){0});

    if (err)
        return err;

    struct strings paths = split_at_nuls(arena, listing);
    struct agent_files files = agent_files_among(arena, top, &paths);

    ARRAY_EACH (file, &files) {
        const char *real = path_real(arena, path_join(arena, top, file->path));

        if (!real || !path_within(real, top) || folder_exists(real) || !is_wanted(sweep, real))
            continue;
        if (!map_get(&sweep->positions, real))
            add_note(sweep, (struct audited_note){real, .folder = top, .root = ROOT_REPO});

        const size_t *position = map_get(&sweep->positions, real);

        sweep->notes.items[*position].is_instructions |= file->kind != AGENT_FILE_MEMORY;
    }
    return NULL;
}

/* Instructions in a template or an example speak of some other repository. */
static bool is_sample(struct arena *arena, const char *path)
{
    enum file_purpose purpose = file_purpose(path_join(arena, path_parent(arena, path), "file"));

    return purpose == PURPOSE_FIXTURE || purpose == PURPOSE_VENDORED;
}

static const char *name_in_root(const struct audited_note *note)
{
    return text_or(note->vault_path, text_or(path_within(note->absolute, note->folder), ""));
}

/* Whether someone is meant to act on it today. `header` is its frontmatter, and may be NULL. */
static bool is_standing(struct arena *arena, const struct audited_note *note, const json_t *header)
{
    const char *name = name_in_root(note);
    enum agent_file_kind kind = agent_file_kind(name);

    if (json_object_get(header, "verified"))
        return true;
    if (is_sample(arena, name))
        return false;
    return note->is_instructions || kind == AGENT_FILE_INSTRUCTIONS || kind == AGENT_FILE_TASK ||
           json_get_flag(header, "load_bearing", note->rule.load_bearing);
}

/* What a claim's stamp says of it counts for more than its grammar. */
static void obey_stamps(struct audit_sweep *sweep, const struct audited_note *source,
                        struct note *note)
{
    const char *kind = text_or(json_get_text(note->stamp.keys, "kind"), source->rule.kind);

    ARRAY_EACH (claim, &note->claims) {
        const json_t *keys = claim->stamp.keys;

        if (text_equal(text_or(json_get_text(keys, "kind"), kind), "event"))
            claim->role = ROLE_RECORD;
        role_parse(&claim->role, json_get_text(note->stamp.keys, "role"));
        role_parse(&claim->role, json_get_text(keys, "role"));
        if (json_object_get(keys, "verified") || json_get_flag(keys, "load_bearing", false))
            map_put(&sweep->stamped, sweep->arena, arena_strdup(sweep->arena, claim->text_hash),
                    sweep);
    }
}

/* When a note that lies outside its root was written, as far as it tells. */
static int64_t written_at(const struct audited_note *source, const struct note *note)
{
    int64_t day = clock_parse_day(json_get_text(note->stamp.keys, "verified_date"));
    struct stat status;

    if (path_within(source->absolute, source->folder) || stat(source->absolute, &status) != 0)
        return 0;
    if (day != NO_DAY && day < clock_day(status.st_mtime))
        return (day + 1) * SECONDS_PER_DAY - 1;
    return status.st_mtime;
}

/* `out` has no data for a note of the repository that is not in git's index. */
static struct error *read_staged(struct span *out, struct arena *arena,
                                 const struct audited_note *note)
{
    const char *path = path_within(note->absolute, note->folder);
    struct span reply;

    if (!path)
        return file_read(out, arena, note->absolute, NOTE_SIZE_LIMIT);

    struct error *err =
        git_read(&reply, arena, note->folder, process_arguments(arena, "cat-file", "--batch", NULL),
                 span_of(arena_printf(arena, ":0:./%s\n", path)));
    size_t start = err ? 0 : line_after(reply, 0);

    *out = (struct span){0};
    if (!err && start < reply.length) {
        struct span blob = span_slice(reply, start, reply.length - 1);

        *out = (struct span){span_copy(arena, blob), blob.length};
    }
    return err;
}

/* Returns false for a note that is not to be audited after all. */
static bool read_note(struct audit_sweep *sweep, struct audit_batch *batch,
                      struct audited_note source)
{
    struct arena *arena = batch->arena;
    struct note *note = arena_alloc(arena, sizeof *note);
    const char *path = path_relative(arena, sweep->request->folder, source.absolute);
    struct span bytes;
    struct error *err = sweep->request->staged
                            ? read_staged(&bytes, arena, &source)
                            : file_read(&bytes, arena, source.absolute, NOTE_SIZE_LIMIT);

    if (!err && !bytes.data)
        return false;
    if (err || (err = error_context(note_read(note, arena, bytes), "%s", path))) {
        ARRAY_PUSH(sweep->arena, &sweep->report->unread, error_take(sweep->arena, err));
        sweep->report->missed_instructions |= is_standing(arena, &source, NULL);
        return false;
    }
    if (stamp_is_tombstone(note->stamp.keys))
        return false;
    note_assign_roles(note, name_in_root(&source));
    obey_stamps(sweep, &source, note);
    source.bytes_hash = hash_hex(sweep->arena, bytes, HASH_DIGITS);
    batch->bytes += bytes.length;
    sweep->report->notes++;
    ARRAY_PUSH(arena, &batch->notes, source);
    ARRAY_PUSH(arena, &batch->bound,
               (struct bound_note){.absolute = source.absolute,
                                   .note = note,
                                   .is_standing = is_standing(arena, &source, note->stamp.keys),
                                   .stamped = &sweep->stamped,
                                   .written = written_at(&source, note)});
    return true;
}

/* Outside a repository nothing is uncommitted. */
static const struct strings *uncommitted_paths(struct audit_batch *batch)
{
    struct arena *arena = batch->arena;
    struct span status;

    if (batch->uncommitted)
        return batch->uncommitted;
    batch->uncommitted = arena_alloc(arena, sizeof *batch->uncommitted);
    if (!error_failed(git_read(&status, arena, batch->top,
                               process_arguments(arena, "status", "--porcelain", "-z",
                                                 "--no-renames", "--untracked-files=all", NULL),
                               (struct span){0})))
        *batch->uncommitted = split_at_nuls(arena, status);
    ARRAY_EACH (entry, batch->uncommitted)
        *entry += strlen("XY ");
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
    const char *folder = sweep->notes.items[*next].folder;

    while (*next < sweep->notes.count && batch.bytes < BATCH_BYTES &&
           text_equal(sweep->notes.items[*next].folder, folder)) {
        struct audited_note note = sweep->notes.items[(*next)++];

        if (!read_note(sweep, &batch, note))
            ARRAY_PUSH(sweep->arena, &sweep->passed_over, note.absolute);
    }

    struct error *err = batch.notes.count ? judge_batch(sweep, &batch) : NULL;

    arena_free(batch.arena);
    return err;
}

static int by_root_and_path(const void *left, const void *right)
{
    const struct audited_note *a = left, *b = right;
    int order = strcmp(a->folder, b->folder);

    return order ? order : strcmp(a->absolute, b->absolute);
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
    struct error *err = NULL;

    *out = (struct audit_report){0};
    clock_gettime(CLOCK_REALTIME, &sweep.started);
    /* Marked first, so that hooks which fire meanwhile do not all start one. */
    if (request->saved && !request->only)
        saved_mark_audited(request->saved);
    if (request->vault)
        err = add_vault_notes(&sweep);
    if (!err && request->reads_agent_files)
        err = add_agent_files(&sweep);
    ARRAY_SORT(&sweep.notes, by_root_and_path);
    for (size_t next = 0; !err && next < sweep.notes.count;)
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
