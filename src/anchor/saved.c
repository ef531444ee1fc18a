/* Reading the saved anchors, and looking again at those whose files have changed. */
#include "anchor/saved_store.h"

#include "anchor/finding.h"
#include "anchor/ignore.h"
#include "base/file.h"
#include "base/path.h"

/* A note's row, as a reader holds it. */
struct saved_note {
    const json_t *row;  /* NULL if it has none, or its root is not there */
    struct map changed; /* the absolute paths of the files that differ from when it was saved */
    struct map claims;  /* by key: those that have been asked for */
};

static struct map changed_files(struct arena *arena, json_t *files)
{
    struct map changed = {0};
    const json_t *signature;
    const char *path;

    json_object_foreach (files, path, signature)
        if (saved_signature(path, NULL) != json_integer_value(signature))
            map_put(&changed, arena, path, signature);
    return changed;
}

static struct saved_note read_note(struct arena *arena, struct saved_anchors *saved,
                                   const char *absolute, struct map changed)
{
    const json_t *row = saved_column(arena, saved, absolute, SAVED_CLAIMS);
    const char *top = json_get_text(row, "top");

    /* A disk that is not mounted today breaks no anchor. */
    if (!top || !folder_exists(top))
        return (struct saved_note){0};
    return (struct saved_note){.row = row, .changed = changed};
}

static bool holds(const struct anchor *anchor)
{
    return anchor->state == ANCHOR_HOLDS || anchor->state == ANCHOR_CHANGED;
}

/* Returns whether the anchor now reads otherwise than it was saved. */
static bool look_again(struct anchor *anchor, struct arena *arena, const struct saved_note *note,
                       bool is_standing)
{
    const char *top = json_get_text(note->row, "top");
    const struct anchor before = *anchor;

    if (!anchor->file || !note->changed.count ||
        !map_get(&note->changed, path_join(arena, top, anchor->file)))
        return false;
    anchor_look_again(anchor, arena, top);
    anchor_hide_secrets(anchor, arena);
    if (!is_standing && anchor->level == LEVEL_DEAD)
        anchor->level = LEVEL_SUSPECT;
    return holds(anchor) != holds(&before) || anchor->level != before.level ||
           !text_equal(anchor->now, before.now);
}

/* Returns whether any of its anchors now reads otherwise than it was saved. */
static bool restore_claim(struct saved_claim *out, struct arena *arena,
                          const struct saved_note *note, const json_t *json, int64_t now)
{
    bool is_standing = json_get_flag(json, "standing", false), differs = false;
    const json_t *item;
    size_t i;

    *out = (struct saved_claim){.is_measured = json_get_flag(json, "measured", false),
                                .correction = json_get_text(json, "correction"),
                                .is_committed = json_get_flag(json, "committed", false),
                                .root = json_get_text(note->row, "root"),
                                .host = json_get_text(note->row, "host"),
                                .bound_at = json_integer_value(json_object_get(note->row, "at")),
                                .false_since =
                                    json_integer_value(json_object_get(json, "false_since"))};
    json_array_foreach (json_object_get(json, "anchors"), i, item) {
        struct anchor anchor = anchor_restore(item);

        differs |= look_again(&anchor, arena, note, is_standing);
        ARRAY_PUSH(arena, &out->anchors, anchor);
    }
    ARRAY_EACH (anchor, &out->anchors)
        if (!out->dead && anchor->level == LEVEL_DEAD)
            out->dead = anchor;
    if (differs) {
        out->is_measured = out->is_committed = false;
        out->correction = NULL;
        out->false_since = now;
    }
    return differs;
}

static struct saved_note *note_of(struct vault *vault, const char *path)
{
    struct saved_anchors *saved = saved_of_vault(vault);
    struct saved_note *note = map_get(&saved->notes, path);

    if (note)
        return note;

    struct arena *arena = saved->arena;
    const char *absolute = vault_path(arena, vault, path);
    json_t *files = saved_column(arena, saved, absolute, SAVED_FILES);

    note = map_ensure(&saved->notes, arena, path, sizeof *note);
    if (files)
        *note = read_note(arena, saved, absolute, changed_files(arena, files));
    return note;
}

const struct saved_claim *saved_claim_of(struct vault *vault, const char *path,
                                         const struct note *note, const struct claim *claim)
{
    struct saved_note *saved_note = note_of(vault, path);

    if (!saved_note->row)
        return NULL;

    struct arena *scratch = arena_new();
    const char *key = saved_claim_key(scratch, claim);
    const json_t *json = json_object_get(json_object_get(saved_note->row, "claims"), key);
    struct saved_claim *found = map_get(&saved_note->claims, key);

    if (json && !found) {
        found = map_ensure(&saved_note->claims, vault->arena, key, sizeof *found);
        restore_claim(found, vault->arena, saved_note, json, vault->now);
    }
    if (found && found->dead) {
        struct ignored_lines ignored = ignored_lines_of(scratch, note);

        if (lines_are_ignored(&ignored, claim->line, claim->end_line))
            found = NULL;
    }
    arena_free(scratch);
    return found;
}

bool saved_note_matters(struct vault *vault, const char *path)
{
    struct db *db = saved_db(saved_of_vault(vault));

    if (!db)
        return false;

    struct arena *scratch = arena_new();
    bool matters = db_run(db, "SELECT matters FROM notes WHERE path = ?", "s",
                          vault_path(scratch, vault, path));

    arena_free(scratch);
    return matters;
}

bool saved_note_is_current(struct vault *vault, const char *path)
{
    const struct saved_note *note = note_of(vault, path);

    return note->row && !map_get(&note->changed, vault_path(vault->arena, vault, path));
}

static bool is_outdated(struct arena *arena, struct saved_anchors *saved, const char *absolute)
{
    struct map changed = changed_files(arena, saved_column(arena, saved, absolute, SAVED_FILES));

    if (!changed.count)
        return false;
    if (map_get(&changed, absolute))
        return true;

    struct saved_note note = read_note(arena, saved, absolute, changed);
    struct saved_claim claim;
    const json_t *json;
    const char *key;

    json_object_foreach (json_object_get(note.row, "claims"), key, json)
        if (restore_claim(&claim, arena, &note, json, saved->now))
            return true;
    return false;
}

static struct strings standing_notes(struct arena *arena, struct saved_anchors *saved)
{
    struct db *db = saved_db(saved);

    if (!db)
        return (struct strings){0};
    return db_first_column(arena, db, db_query(db, "SELECT path FROM notes WHERE standing", ""));
}

uint64_t saved_world_signature(struct saved_anchors *saved)
{
    struct arena *scratch = arena_new();
    struct strings standing = standing_notes(scratch, saved);
    uint64_t sum = (uint64_t)saved_signature(saved->file, NULL);
    const json_t *signature;
    const char *path;

    ARRAY_EACH (note, &standing) {
        json_t *files = saved_column(scratch, saved, *note, SAVED_FILES);

        json_object_foreach (files, path, signature)
            sum += (uint64_t)saved_signature(path, NULL);
    }
    arena_free(scratch);
    return sum;
}

struct strings saved_outdated_notes(struct arena *arena, struct saved_anchors *saved)
{
    struct strings standing = standing_notes(arena, saved), outdated = {0};

    ARRAY_EACH (path, &standing) {
        struct arena *scratch = arena_new();

        if (is_outdated(scratch, saved, *path))
            ARRAY_PUSH(arena, &outdated, *path);
        arena_free(scratch);
    }
    return outdated;
}
