#include "anchor/audit.h"

#include "anchor/inventory.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/regex.h"
#include "note/inline.h"
#include "vault/settings.h"

#include <string.h>

extern const char data_anchor_audit_cues_txt[];

/* In the order of audit_cues.txt. */
enum cue { CUE_INSTRUCTIONS, CUE_MEMORY, CUE_SAMPLE, CUE_DATE, CUE_HEADING, CUE_PROSE, CUE_COUNT };

#define USUAL_NAMES "CLAUDE.md AGENTS.md CLAUDE.local.md"

struct auditor {
    struct arena *arena;
    git_repository *repository;
    const char *top;
    struct inventory *inventory;
    struct reference_finder *finder;
    struct regex *cues[CUE_COUNT];
};

/* A claim, or a piece of context such as a link or a block of code. */
struct audit_passage {
    const struct claim *claim; /* NULL for context */
    size_t line;
    const char *headings, *prose;
    bool is_code;
};

struct audit_reading {
    struct auditor *auditor;
    const struct audit_note *source;
    const char *path; /* within the work tree; NULL for a note that is kept elsewhere */
    struct audit_findings found;
    struct {
        ARRAY_OF(struct span);
    } lines;
    const struct claim **lead_ins;
    struct map earlier; /* from a commit to the note's folded text just before it */
};

const char *audit_level_name(enum audit_level level)
{
    static const char *const names[] = {"missing", "suspect", "dead"};

    return names[level];
}

static void compile_cues(struct auditor *auditor)
{
    struct span rest = span_of(data_anchor_audit_cues_txt), line;
    struct buffer sources[CUE_COUNT];
    size_t count = 0;

    while (span_next_line(&line, &rest)) {
        if (span_starts_with(line, " "))
            buffer_add_span(&sources[count - 1], line);
        else if (!span_starts_with(line, "#"))
            sources[count++] = buffer_new(auditor->arena);
    }
    for (size_t i = 0; i < count; i++)
        auditor->cues[i] =
            regex_builtin(auditor->arena, sources[i].data, REGEX_EXTENDED | REGEX_CASELESS);
}

struct error *audit_open(struct auditor **out, struct arena *arena, const char *folder)
{
    struct auditor *auditor = *out = arena_alloc(arena, sizeof *auditor);
    struct error *err = repository_open(&auditor->repository, arena, folder);

    if (err)
        return err;
    auditor->arena = arena;
    auditor->top = repository_folder(arena, auditor->repository);
    auditor->finder = reference_finder_new(arena);
    compile_cues(auditor);
    return inventory_open(&auditor->inventory, arena, auditor->repository);
}

const char *audit_top(const struct auditor *auditor)
{
    return auditor->top;
}

bool audit_is_shallow(const struct auditor *auditor)
{
    return git_repository_is_shallow(auditor->repository) == 1;
}

static bool has_cue(const struct auditor *auditor, enum cue cue, const char *text)
{
    return regex_matches(auditor->cues[cue], text);
}

static bool is_instructions(const struct auditor *auditor, const char *path)
{
    return (settings_is_agent_file(path) && text_ends_with(path, ".md")) ||
           has_cue(auditor, CUE_INSTRUCTIONS, path);
}

static void add_agent_file(struct strings *files, struct auditor *auditor, const char *absolute)
{
    const char *real = path_real(auditor->arena, absolute);

    if (real && path_within(real, auditor->top) && !folder_exists(real))
        ARRAY_PUSH(auditor->arena, files, real);
}

struct strings audit_agent_files(struct auditor *auditor, const char *folder)
{
    struct strings files = {0}, untracked = text_split(auditor->arena, USUAL_NAMES, ' ');
    const char *prefix = text_or(path_within(folder, auditor->top), "");

    ARRAY_EACH (path, inventory_paths(auditor->inventory))
        if (path_within(*path, prefix) &&
            (is_instructions(auditor, *path) || has_cue(auditor, CUE_MEMORY, *path)))
            add_agent_file(&files, auditor, path_join(auditor->arena, auditor->top, *path));
    ARRAY_EACH (name, &untracked)
        add_agent_file(&files, auditor, path_join(auditor->arena, folder, *name));
    strings_sort_unique(&files);
    return files;
}

static const json_t *stamp_value(const struct audit_reading *reading,
                                 const struct audit_passage *passage, const char *key)
{
    const json_t *own = passage->claim ? json_object_get(passage->claim->stamp.keys, key) : NULL;

    return own ? own : json_object_get(reading->source->note->stamp.keys, key);
}

static bool is_linked_as_instructions(const struct audit_reading *reading)
{
    struct arena *arena = reading->auditor->arena;
    struct strings names = text_split(arena, USUAL_NAMES, ' ');

    ARRAY_EACH (name, &names)
        if (text_equal(path_real(arena, path_join(arena, reading->auditor->top, *name)),
                       reading->source->absolute))
            return true;
    return false;
}

/* Whether someone is meant to act on it today. */
static bool is_standing(const struct audit_reading *reading, const struct audit_passage *passage)
{
    const struct audit_note *source = reading->source;
    const char *path = text_or(reading->path, source->path);
    bool load_bearing = source->load_bearing;

    if (passage->claim && source->stamped_words &&
        map_get(source->stamped_words, passage->claim->text_hash))
        return true;
    text_to_boolean(&load_bearing, json_as_text(reading->auditor->arena,
                                                stamp_value(reading, passage, "load_bearing")));
    if (stamp_value(reading, passage, "verified"))
        return true;
    return !has_cue(reading->auditor, CUE_SAMPLE, path) &&
           (load_bearing || is_instructions(reading->auditor, path) ||
            is_linked_as_instructions(reading));
}

static const char *prose_of(struct auditor *auditor, struct span markdown)
{
    const char *prose;

    references_in_prose(&prose, auditor->finder, markdown);
    return prose;
}

static struct span line_at(const struct audit_reading *reading, size_t number)
{
    return number && number <= reading->lines.count ? reading->lines.items[number - 1]
                                                    : span_of("");
}

/* For each line, the claim that brings in the list or the block of code there: "These are gone:".
 */
static const struct claim **find_lead_ins(struct arena *arena, const struct note *note,
                                          size_t lines)
{
    const struct claim **leads = arena_array(arena, lines + 2, sizeof(const struct claim *)),
                       *lead = NULL;
    size_t next = 0;

    for (size_t line = 1; line <= lines; line++) {
        leads[line] = lead;
        for (; next < note->claims.count && note->claims.items[next].line <= line; next++) {
            const struct claim *claim = &note->claims.items[next];

            if (claim->form == CLAIM_PARAGRAPH)
                leads[line] = lead = NULL;
            if (text_ends_with(claim->text, ":") || text_ends_with(claim->text, ":**"))
                lead = claim;
        }
    }
    return leads;
}

static const char *lead_in(const struct audit_reading *reading, const struct audit_passage *passage)
{
    const struct claim *lead =
        passage->line <= reading->lines.count ? reading->lead_ins[passage->line] : NULL;

    return lead && text_equal(lead->headings, passage->headings) ? lead->text : "";
}

/* Whether it is a log or a plan, or itself speaks of removal, the past or an example. */
static bool is_excused(const struct audit_reading *reading, const struct audit_passage *passage,
                       size_t line)
{
    struct auditor *auditor = reading->auditor;
    struct arena *arena = auditor->arena;
    const char *headings = prose_of(auditor, span_of(passage->headings));
    const char *around = arena_printf(arena, "%s %s", lead_in(reading, passage),
                                      passage->claim ? text_or(passage->claim->columns, "") : "");
    const char *own = passage->prose;

    if (passage->is_code) {
        const char *above = span_copy(arena, span_trim(line_at(reading, line - 1)));

        own = arena_printf(arena, "%s %s", above[0] == '#' ? above : "",
                           text_or(strchr(span_copy(arena, line_at(reading, line)), '#'), ""));
    }

    const char *prose = arena_printf(arena, "%s %s", prose_of(auditor, span_of(around)), own);

    return reading->source->is_log ||
           text_equal(json_string_value(stamp_value(reading, passage, "kind")), "event") ||
           has_cue(auditor, CUE_DATE, path_name(reading->source->path)) ||
           has_cue(auditor, CUE_DATE, headings) || has_cue(auditor, CUE_HEADING, headings) ||
           has_cue(auditor, CUE_DATE, prose) || has_cue(auditor, CUE_PROSE, prose);
}

static const char *text_before(const struct audit_reading *reading, const char *id)
{
    struct arena *scratch = arena_new();
    struct strings names = text_split(scratch, USUAL_NAMES, ' ');
    struct buffer all = buffer_new(scratch);
    struct span bytes, text;
    git_commit *commit;
    git_tree *tree = NULL;

    if (!error_failed(repository_resolve(&commit, scratch, reading->auditor->repository, id)))
        error_free(repository_tree(&tree, scratch, repository_parent(scratch, commit)));
    /* Instructions often move from one of the usual names to another. */
    ARRAY_PUSH(scratch, &names, path_name(reading->path));
    strings_sort_unique(&names);
    ARRAY_EACH (name, &names) {
        const char *path = path_join(scratch, path_parent(scratch, reading->path), *name);

        if (!error_failed(repository_read(&bytes, scratch, tree, path)) && bytes.data &&
            !error_failed(encoding_decode(&text, NULL, scratch, bytes)))
            buffer_printf(&all, "%s\n", text.data);
    }

    const char *folded = text_fold(reading->auditor->arena, buffer_span(&all));

    arena_free(scratch);
    return folded;
}

/* Whether the line stood in the note just before that commit. */
static bool stood_before(struct audit_reading *reading, const git_oid *commit, size_t line)
{
    struct arena *arena = reading->auditor->arena;
    const char *id = repository_format_id(arena, commit), *earlier = map_get(&reading->earlier, id);
    struct span text = line_at(reading, line);
    size_t stamp_end;

    if (!earlier)
        map_put(&reading->earlier, arena, id, earlier = text_before(reading, id));
    inline_find_stamp(&text.length, &stamp_end, text, 0);
    return strstr(earlier, text_fold(arena, text));
}

/* A short name that was not there when the line was written probably means something else. */
static bool is_what_was_removed(struct audit_reading *reading, const struct audit_passage *passage,
                                const struct reference *reference, const struct removal *removal)
{
    size_t line = passage->line + reference->line;
    int64_t stamped =
        clock_parse_day(json_string_value(stamp_value(reading, passage, "verified_date")));

    if (reference->kind != REFERENCE_PATH)
        return true;
    /* A dependency's name outlives the vendored copy of it. */
    if (has_cue(reading->auditor, CUE_SAMPLE, removal->path) &&
        !has_cue(reading->auditor, CUE_SAMPLE, reference->text))
        return false;
    /* Code shows usage, with made-up paths as often as real ones. */
    if (passage->is_code)
        return false;
    if (strchr(reference->name + 1, '/'))
        return true;
    if (reading->path)
        return stood_before(reading, &removal->commit, line) &&
               !stood_before(reading, &removal->added_in, line);
    return stamped != NO_DAY && stamped <= clock_day(removal->time);
}

/* Without history to vouch for it, `session.roots` or `owner/repo` is no path. */
static bool is_plainly_a_path(const struct reference *reference)
{
    return text_ends_with(reference->text, "/") ||
           (strchr(reference->name, '/') && strchr(path_name(reference->name), '.'));
}

static bool is_reported(const struct audit_reading *reading, const struct audit_finding *finding)
{
    for (size_t i = reading->found.count;
         i > 0 && reading->found.items[i - 1].line == finding->line; i--)
        if (text_equal(reading->found.items[i - 1].reference, finding->reference))
            return true;
    return false;
}

static struct error *judge(struct audit_reading *reading, const struct audit_passage *passage,
                           const struct reference *reference)
{
    struct auditor *auditor = reading->auditor;
    const char *folder = reading->path ? path_parent(auditor->arena, reading->path) : "";
    bool is_path = reference->kind == REFERENCE_PATH;
    struct audit_finding finding = {.path = arena_strdup(auditor->arena, reading->source->path),
                                    .line = passage->line + reference->line,
                                    .reference = reference->text,
                                    .claim_line = passage->claim ? passage->claim->line : 0};
    const struct removal *removal;
    struct error *err;

    if (is_reported(reading, &finding) || inventory_resolves(auditor->inventory, folder, reference))
        return NULL;
    if ((err = inventory_find_removal(&removal, auditor->inventory, folder, reference)))
        return err;
    if (is_path && (removal ? inventory_covers(auditor->inventory, removal->path)
                            : !is_plainly_a_path(reference)))
        return NULL;
    if (removal) {
        bool dead = is_standing(reading, passage) && !is_excused(reading, passage, finding.line) &&
                    is_what_was_removed(reading, passage, reference, removal);

        finding.level = dead ? AUDIT_DEAD : AUDIT_SUSPECT;
        finding.commit = repository_format_id(auditor->arena, &removal->commit);
        finding.moved_to = is_path ? inventory_moved_to(auditor->inventory, removal) : NULL;
    }
    ARRAY_PUSH(auditor->arena, &reading->found, finding);
    return NULL;
}

static struct error *read_passage(struct audit_reading *reading, struct audit_passage passage,
                                  struct span text)
{
    struct reference_finder *finder = reading->auditor->finder;
    struct references references = passage.is_code
                                       ? references_in_code(finder, text)
                                       : references_in_prose(&passage.prose, finder, text);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < references.count; i++)
        err = judge(reading, &passage, &references.items[i]);
    return err;
}

static int compare_findings(const void *left, const void *right)
{
    const struct audit_finding *a = left, *b = right;

    return a->line != b->line ? COMPARE(a->line, b->line) : strcmp(a->reference, b->reference);
}

struct error *audit_read(struct audit_findings *findings, struct auditor *auditor,
                         const struct audit_note *note)
{
    struct audit_reading reading = {
        .auditor = auditor, .source = note, .path = path_within(note->absolute, auditor->top)};
    struct span rest = note->note->text, line;
    struct error *err;

    while (span_next_line(&line, &rest))
        ARRAY_PUSH(auditor->arena, &reading.lines, line);
    reading.lead_ins = find_lead_ins(auditor->arena, note->note, reading.lines.count);
    ARRAY_EACH (claim, &note->note->claims) {
        struct audit_passage passage = {
            .claim = claim, .line = claim->line, .headings = claim->headings};

        if ((err = read_passage(&reading, passage,
                                span_slice(note->note->text, claim->start, claim->end))))
            return err;
    }
    ARRAY_EACH (context, &note->note->contexts) {
        struct audit_passage passage = {.line = context->line,
                                        .headings = text_or(context->headings, ""),
                                        .is_code = context->form == CONTEXT_CODE};

        if (context->form != CONTEXT_ABOUT &&
            (err = read_passage(&reading, passage, span_of(context->text))))
            return err;
    }
    ARRAY_SORT(&reading.found, compare_findings);
    ARRAY_EACH (finding, &reading.found)
        ARRAY_PUSH(auditor->arena, findings, *finding);
    return NULL;
}
