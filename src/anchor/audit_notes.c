#include "anchor/audit_notes.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "index/lookup.h"
#include "vault/agent_files.h"
#include "vault/project.h"
#include "vault/scan.h"
#include "vault/settings_notes.h"
#include "world/live.h"

#include <assert.h>
#include <sys/stat.h>

static bool is_wanted(const struct note_choice *choice, const char *absolute)
{
    const struct audit_request *request = choice->request;

    return path_within(absolute, request->folder) &&
           (!request->only || strings_contain(request->only, absolute));
}

static void add_note(struct note_choice *choice, struct audited_note note)
{
    size_t *position =
        map_ensure(&choice->positions, choice->arena, note.absolute, sizeof *position);

    *position = choice->notes.count;
    ARRAY_PUSH(choice->arena, &choice->notes, note);
}

static void read_ledger_stamp(struct note_choice *choice, const char *path)
{
    struct arena *scratch = arena_new();
    const char *id = vault_ledger_id(scratch, path);
    struct ledger ledger = {0};

    if (id)
        error_free(vault_read_ledger(&ledger, scratch, choice->request->vault, id));

    const struct entry *stamp = ledger_latest(&ledger, ENTRY_STAMP, NULL);

    if (stamp && stamp->text_hash)
        map_put(&choice->stamped, choice->arena, arena_strdup(choice->arena, stamp->text_hash),
                choice);
    arena_free(scratch);
}

/* A note with no root of its own is held against the vault's repository. */
static void add_vault_note(struct note_choice *choice, const char *path)
{
    struct vault *vault = choice->request->vault;
    struct audited_note note = {.absolute = vault_path(choice->arena, vault, path),
                                .vault_path = path,
                                .rule = vault_rule(vault, path)};
    const struct root *root = roots_find(choice->request->roots, note.rule.root);

    if (root) {
        note.folder = root->folder;
        note.root = root->name;
    } else if (!note.rule.root) {
        note.folder = vault->work_tree;
        note.root = ROOT_REPO;
    }
    if (note.folder && is_wanted(choice, note.absolute))
        add_note(choice, note);
}

static struct error *add_vault_notes(struct note_choice *choice)
{
    struct vault *vault = choice->request->vault;
    struct scan scan;
    struct error *err = vault_scan(&scan, choice->arena, vault);

    if (err)
        return err;
    ARRAY_EACH (file, &scan) {
        if (!vault_is_note(vault, file->path))
            read_ledger_stamp(choice, file->path);
        else if (!path_within(file->path, vault->settings.graveyard))
            add_vault_note(choice, file->path);
    }
    return NULL;
}

static struct error *list_paths(struct strings *out, const struct note_choice *choice,
                                struct strings arguments)
{
    struct span listing = {0};
    struct error *err = git_read(&listing, choice->arena, choice->top, arguments, (struct span){0});

    *out = (struct strings){0};
    for (const char *path; !err && (path = git_next_field(&listing));)
        ARRAY_PUSH(choice->arena, out, path);
    return err;
}

static struct error *list_staged(struct strings *indexed, struct note_choice *choice)
{
    struct arena *arena = choice->arena;
    struct strings unstaged;
    struct error *err;

    if ((err = list_paths(indexed, choice, process_arguments(arena, "ls-files", "-z", NULL))) ||
        (err = list_paths(&unstaged, choice,
                          process_arguments(arena, "ls-files", "-z", "--modified", NULL))))
        return err;
    ARRAY_EACH (path, indexed)
        map_put(&choice->indexed, arena, *path, choice);
    ARRAY_EACH (path, &unstaged)
        map_put(&choice->unstaged, arena, *path, choice);
    return NULL;
}

static struct error *add_agent_files(struct note_choice *choice)
{
    struct arena *arena = choice->arena;
    const char *top = choice->top;
    struct strings paths;
    struct error *err;

    if (!top)
        return error_new(ERROR_MISSING, "%s is not in a git repository", choice->request->folder);
    if (choice->request->staged)
        err = list_staged(&paths, choice);
    else
        err = list_paths(&paths, choice,
                         process_arguments(arena, "ls-files", "-z", "--cached", "--others",
                                           "--exclude-standard", NULL));
    if (err)
        return err;

    struct agent_files files = agent_files_among(arena, top, &paths);

    ARRAY_EACH (file, &files) {
        const char *real = path_real(arena, path_join(arena, top, file->path));

        if (!real || !path_within(real, top) || folder_exists(real) || !is_wanted(choice, real))
            continue;
        if (!map_get(&choice->positions, real))
            add_note(choice, (struct audited_note){real, .folder = top, .root = ROOT_REPO});

        const size_t *position = map_get(&choice->positions, real);

        choice->notes.items[*position].is_instructions |= file->kind != AGENT_FILE_MEMORY;
    }
    return NULL;
}

static int by_root_and_path(const void *left, const void *right)
{
    const struct audited_note *a = left, *b = right;
    int order = strcmp(a->folder, b->folder);

    return order ? order : strcmp(a->absolute, b->absolute);
}

struct error *audit_choose_notes(struct note_choice *out, struct arena *arena,
                                 const struct audit_request *request)
{
    struct error *err = NULL;

    assert(request->reads_agent_files || !request->staged);
    *out = (struct note_choice){.arena = arena,
                                .request = request,
                                .top = project_nearest_with(arena, request->folder, ".git")};
    if (request->vault)
        err = add_vault_notes(out);
    if (!err && request->reads_agent_files)
        err = add_agent_files(out);
    ARRAY_SORT(&out->notes, by_root_and_path);
    return err;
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

    if (json_object_get(header, STAMP_VERIFIED))
        return true;
    if (is_sample(arena, name))
        return false;
    return note->is_instructions || kind == AGENT_FILE_INSTRUCTIONS || kind == AGENT_FILE_TASK ||
           json_get_flag(header, STAMP_LOAD_BEARING, note->rule.load_bearing);
}

/* What a claim's stamp says of it counts for more than its grammar. */
static void obey_stamps(struct note_choice *choice, const struct audited_note *source,
                        struct note *note)
{
    const char *kind = text_or(json_get_text(note->stamp.keys, STAMP_KIND), source->rule.kind);

    ARRAY_EACH (claim, &note->claims) {
        const json_t *keys = claim->stamp.keys;

        if (text_equal(text_or(json_get_text(keys, STAMP_KIND), kind), "event"))
            claim->role = ROLE_RECORD;
        role_parse(&claim->role, source->rule.role);
        role_parse(&claim->role, json_get_text(note->stamp.keys, STAMP_ROLE));
        role_parse(&claim->role, json_get_text(keys, STAMP_ROLE));
        if (json_object_get(keys, STAMP_VERIFIED) || json_get_flag(keys, STAMP_LOAD_BEARING, false))
            map_put(&choice->stamped, choice->arena, arena_strdup(choice->arena, claim->text_hash),
                    choice);
    }
}

/* The root's history dates the lines of the notes that it holds. The vault dates the others. */
static struct error *date_claims(struct bound_note *bound, struct arena *arena, struct vault *vault,
                                 const struct audited_note *source)
{
    struct stat status;

    if (!source->vault_path || stat(source->absolute, &status) != 0 ||
        (path_within(source->absolute, source->folder) &&
         !vault_is_private(vault, source->vault_path)))
        return NULL;

    struct error *err = vault->index ? NULL : index_fresh(vault);
    struct map *ages = arena_alloc(arena, sizeof *ages);

    if (err)
        return err;
    *ages = index_ages(arena, vault->index, source->vault_path);
    bound->claims_written = ages;
    bound->written = status.st_mtime;
    return NULL;
}

/* Under `staged`, `out` has no data for a note of the repository that is not in git's index. */
static struct error *read_bytes(struct span *out, struct arena *arena,
                                const struct note_choice *choice, const struct audited_note *note)
{
    const char *path = choice->request->staged ? path_within(note->absolute, choice->top) : NULL;

    *out = (struct span){0};
    if (path && !map_get(&choice->indexed, path))
        return NULL;
    if (!map_get(&choice->unstaged, path))
        return file_read(out, arena, note->absolute, NOTE_SIZE_LIMIT);
    return git_read(
        out, arena, choice->top,
        process_arguments(arena, "cat-file", "blob", arena_printf(arena, ":0:%s", path), NULL),
        (struct span){0});
}

struct error *audit_read_note(struct bound_note *out, struct arena *arena,
                              struct note_choice *choice, struct audited_note *source)
{
    struct note *note = arena_alloc(arena, sizeof *note);
    struct span bytes;
    struct error *err = read_bytes(&bytes, arena, choice, source);

    *out = (struct bound_note){.absolute = source->absolute,
                               .is_standing = is_standing(arena, source, NULL),
                               .stamped = &choice->stamped};
    if (err || !bytes.data)
        return err;
    if (source->vault_path)
        err = settings_read_note(note, arena, &choice->request->vault->settings, source->vault_path,
                                 bytes);
    else
        err = note_read(note, arena, bytes);
    if (err)
        return error_context(err, "%s",
                             path_relative(arena, choice->request->folder, source->absolute));
    if (stamp_is_tombstone(note->stamp.keys))
        return NULL;
    note_assign_roles(note, name_in_root(source));
    obey_stamps(choice, source, note);
    source->bytes_hash = hash_hex(choice->arena, bytes, HASH_DIGITS);
    out->note = note;
    out->is_standing = is_standing(arena, source, note->stamp.keys);
    return date_claims(out, arena, choice->request->vault, source);
}
