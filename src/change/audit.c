#include "change/audit.h"

#include "base/file.h"
#include "base/path.h"
#include "vault/scan.h"

#include <string.h>

struct audit_sweep {
    struct arena *arena;
    struct audit_report *report;
    struct map auditors; /* by folder */
    struct map read;     /* the notes that were audited, by absolute path */
    const char *base;    /* only notes under this folder are read, and named from it */
};

static struct error *auditor_of(struct auditor **out, struct audit_sweep *sweep, const char *folder)
{
    if ((*out = map_get(&sweep->auditors, folder)))
        return NULL;

    struct error *err = audit_open(out, sweep->arena, folder);

    if (err)
        return err;
    map_put(&sweep->auditors, sweep->arena, folder, *out);
    if (audit_is_shallow(*out) && !strings_contain(&sweep->report->shallow, audit_top(*out)))
        ARRAY_PUSH(sweep->arena, &sweep->report->shallow, audit_top(*out));
    return NULL;
}

static struct error *read_note(struct audit_sweep *sweep, struct auditor *auditor,
                               struct audit_note source)
{
    struct arena *scratch = arena_new();
    struct span bytes;
    struct note note;
    struct error *err;

    map_put(&sweep->read, sweep->arena, source.absolute, sweep);
    source.path = path_relative(scratch, sweep->base, source.absolute);
    source.note = &note;
    if ((err = file_read(&bytes, scratch, source.absolute, NOTE_SIZE_LIMIT)) ||
        (err = error_context(note_read(&note, scratch, bytes), "%s", source.path))) {
        ARRAY_PUSH(sweep->arena, &sweep->report->warnings,
                   error_take(sweep->arena, error_context(err, "not audited")));
        err = NULL;
    } else if (!stamp_is_tombstone(note.stamp.keys)) {
        sweep->report->notes++;
        err = audit_read(&sweep->report->findings, auditor, &source);
    }
    arena_free(scratch);
    return err;
}

/* The words of the claims whose stamps only a ledger holds. */
static struct map words_stamped_in_ledgers(struct arena *arena, const struct vault *vault,
                                           const struct scan *scan)
{
    struct map words = {0};

    ARRAY_EACH (file, scan) {
        struct arena *scratch = arena_new();
        const char *id = vault_ledger_id(scratch, file->path);
        struct ledger ledger = {0};

        if (id)
            error_free(vault_read_ledger(&ledger, scratch, vault, id));

        const struct entry *stamp = ledger_latest(&ledger, ENTRY_STAMP, NULL);

        if (stamp && stamp->text_hash)
            map_put(&words, arena, arena_strdup(arena, stamp->text_hash), vault);
        arena_free(scratch);
    }
    return words;
}

static int by_path(const void *left, const void *right)
{
    const struct scanned_file *a = left, *b = right;

    return strcmp(a->path, b->path);
}

static struct error *read_vault_note(struct audit_sweep *sweep, struct vault *vault,
                                     const struct roots *roots, const char *path,
                                     const struct map *stamped)
{
    struct rule rule = vault_rule(vault, path);
    const struct root *root = roots_find(roots, rule.root);
    const char *folder = root ? root->folder : rule.root ? NULL : vault->work_tree;
    struct audit_note source = {.absolute = vault_path(sweep->arena, vault, path),
                                .load_bearing = rule.load_bearing,
                                .is_log = text_equal(rule.kind, "event"),
                                .stamped_words = stamped};
    struct auditor *auditor;
    struct error *err;

    if (!folder || !path_within(source.absolute, sweep->base))
        return NULL;
    if ((err = auditor_of(&auditor, sweep, folder))) {
        /* A root need not be a repository. */
        if (err->kind != ERROR_MISSING)
            vault_warn(vault, "not audited: %s", err->message);
        error_free(err);
        return NULL;
    }
    if (!audit_is_shallow(auditor))
        map_put(&sweep->report->roots, sweep->arena, path, root ? root->name : ROOT_REPO);
    return read_note(sweep, auditor, source);
}

static struct error *read_vault(struct audit_sweep *sweep, struct vault *vault,
                                const struct roots *roots)
{
    struct scan scan;
    struct error *err = vault_scan(&scan, sweep->arena, vault);
    struct map stamped = words_stamped_in_ledgers(sweep->arena, vault, &scan);

    ARRAY_SORT(&scan, by_path);
    for (size_t i = 0; !err && i < scan.count; i++) {
        const char *path = scan.items[i].path;

        if (vault_is_note(vault, path) && !path_within(path, vault->settings.graveyard))
            err = read_vault_note(sweep, vault, roots, path, &stamped);
    }
    return err;
}

struct error *audit_vault(struct audit_report *out, struct arena *arena, struct vault *vault,
                          const struct roots *roots)
{
    *out = (struct audit_report){0};
    return read_vault(&(struct audit_sweep){arena, out, .base = vault->folder}, vault, roots);
}

static struct error *read_vault_around(struct audit_sweep *sweep, const struct strings *flags)
{
    struct vault *vault;
    struct roots roots;
    struct error *err = vault_open(&vault, sweep->arena, sweep->base);

    if (err && err->kind == ERROR_MISSING && !(flags && flags->count)) {
        error_free(err);
        return NULL;
    }
    if (err || (err = roots_load(&roots, sweep->arena, vault, flags)) ||
        (err = read_vault(sweep, vault, &roots)))
        return err;
    ARRAY_EACH (warning, &vault->warnings)
        ARRAY_PUSH(sweep->arena, &sweep->report->warnings, *warning);
    return NULL;
}

struct error *audit_folder(struct audit_report *out, struct arena *arena, const char *folder,
                           const struct strings *flags)
{
    struct audit_sweep sweep = {arena, out, .base = path_real(arena, folder)};
    struct auditor *auditor;
    struct error *err;

    *out = (struct audit_report){0};
    if (!sweep.base)
        return error_errno("cannot open %s", folder);
    if (!folder_exists(sweep.base))
        return error_new(ERROR_INPUT, "%s is not a folder; name the one that holds it", folder);
    if ((err = auditor_of(&auditor, &sweep, sweep.base)) ||
        (err = read_vault_around(&sweep, flags)))
        return err;

    struct strings files = audit_agent_files(auditor, sweep.base);

    for (size_t i = 0; !err && i < files.count; i++)
        if (!map_get(&sweep.read, files.items[i]))
            err = read_note(&sweep, auditor, (struct audit_note){.absolute = files.items[i]});
    return err;
}

size_t audit_count(const struct audit_report *report, enum audit_level level)
{
    size_t count = 0;

    ARRAY_EACH (finding, &report->findings)
        count += finding->level == level;
    return count;
}

char *audit_describe(struct arena *arena, const struct audit_finding *finding)
{
    return arena_printf(arena, "%s %s%s", finding->reference,
                        finding->moved_to ? "has moved to " : "is gone",
                        text_or(finding->moved_to, ""));
}

json_t *audit_finding_json(struct arena *arena, const struct audit_finding *finding)
{
    json_t *json = json_new_object(arena);

    json_set_text(json, "path", finding->path);
    json_set_count(json, "line", finding->line);
    json_set_text(json, "reference", finding->reference);
    json_set_text(json, "level", audit_level_name(finding->level));
    json_set_text(json, "commit", finding->commit);
    json_set_text(json, "moved_to", finding->moved_to);
    return json;
}
