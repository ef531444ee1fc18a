/* Reading the saved anchors, and looking again at those whose files have changed. */
#include "anchor/saved_store.h"

#include "anchor/finding.h"
#include "anchor/git.h"
#include "anchor/ignore.h"
#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>

/* One row of `claims`. */
struct saved_line {
    size_t line;
    struct span json;
    struct saved_claim *claim; /* once it has been asked for */
};

struct saved_lines {
    ARRAY_OF(struct saved_line);
};

/* A note's row, as a reader holds it. */
struct saved_note {
    const json_t *about; /* NULL if it has no row, or its root is not there */
    bool is_current;     /* the note is as it was when it was saved */
    struct map lines;    /* from a key to the struct saved_lines of the claims that have it */
    bool has_all_lines;  /* else only those of the keys that have been asked for */
};

#define SAVED_CLAIMS "SELECT key, line, json FROM claims WHERE path = ?"

/* Takes rows of SAVED_CLAIMS, except those of keys that the note has already. */
static void add_lines(struct saved_note *note, struct arena *arena, struct db *db,
                      sqlite3_stmt *row)
{
    struct map added = {0};

    while (db_next(db, row)) {
        const char *key = text_or(db_text(arena, row, 0), "");

        if (map_get(&note->lines, key) && !map_get(&added, key))
            continue;

        struct saved_lines *lines = map_ensure(&note->lines, arena, key, sizeof *lines);

        map_put(&added, arena, key, lines);
        ARRAY_PUSH(arena, lines,
                   (struct saved_line){(size_t)sqlite3_column_int64(row, 1),
                                       span_of(text_or(db_text(arena, row, 2), "")), NULL});
    }
}

static void read_all_lines(struct saved_note *note, struct arena *arena,
                           struct saved_anchors *saved, const char *absolute)
{
    struct db *db = saved_db(saved);

    if (note->about && !note->has_all_lines)
        add_lines(note, arena, db, db_query(db, SAVED_CLAIMS, "s", absolute));
    note->has_all_lines = true;
}

/* Without its lines. */
static struct saved_note read_note(struct arena *arena, struct saved_anchors *saved,
                                   const char *absolute)
{
    struct saved_note note = {.about = saved_column(arena, saved, absolute, SAVED_ABOUT)};
    const char *top = json_get_text(note.about, "top");

    /* A disk that is not mounted today breaks no anchor. */
    if (!top || !folder_exists(top))
        return (struct saved_note){0};
    note.is_current = saved_signature(absolute, NULL) ==
                      json_integer_value(json_object_get(note.about, "signature"));
    return note;
}

static bool holds(const struct anchor *anchor)
{
    return anchor->state == ANCHOR_HOLDS || anchor->state == ANCHOR_CHANGED;
}

/* Returns whether the anchor now reads otherwise than it was saved. */
static bool look_again(struct anchor *anchor, struct arena *arena, const char *top,
                       json_int_t signature, bool is_standing)
{
    const struct anchor before = *anchor;

    if (!anchor->file || saved_signature(path_join(arena, top, anchor->file), NULL) == signature)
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
                          const struct saved_note *note, const struct saved_line *line, int64_t now)
{
    json_t *json;

    if (error_failed(json_parse(&json, arena, line->json)))
        json = NULL;

    const char *top = json_get_text(note->about, "top");
    bool is_standing = json_get_flag(json, "standing", false), differs = false;
    const json_t *item;
    size_t i;

    *out = (struct saved_claim){.is_measured = json_get_flag(json, "measured", false),
                                .correction = json_get_text(json, "correction"),
                                .is_committed = json_get_flag(json, "committed", false),
                                .root = json_get_text(note->about, "root"),
                                .host = json_get_text(note->about, "host"),
                                .bound_at = json_integer_value(json_object_get(note->about, "at")),
                                .false_since =
                                    json_integer_value(json_object_get(json, "false_since"))};
    json_array_foreach (json_object_get(json, "anchors"), i, item) {
        struct anchor anchor = anchor_restore(item);

        differs |= look_again(&anchor, arena, top,
                              json_integer_value(json_object_get(item, "signature")), is_standing);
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

    note = map_ensure(&saved->notes, saved->arena, path, sizeof *note);
    *note = read_note(saved->arena, saved, vault_path(saved->arena, vault, path));
    return note;
}

/* Claims with the same words in the same context are told apart by their lines. Once the note has
 * been edited, that is known only of one that has stayed where it was. */
static struct saved_line *line_of(struct saved_lines *lines, const struct claim *claim)
{
    ARRAY_EACH (line, lines)
        if (line->line == claim->line)
            return line;
    return lines->count == 1 ? lines->items : NULL;
}

const struct saved_claim *saved_claim_of(struct vault *vault, const char *path,
                                         const struct note *note, const struct claim *claim)
{
    /* A search's hit comes without its note, and many are looked at. */
    if (!note->text.data && !saved_note_matters(vault, path))
        return NULL;

    struct saved_note *saved_note = note_of(vault, path);

    if (!saved_note->about)
        return NULL;

    struct arena *scratch = arena_new();
    struct saved_anchors *saved = saved_of_vault(vault);
    const char *key = saved_claim_key(scratch, claim), *absolute = vault_path(scratch, vault, path);

    /* Whoever has the whole note will ask about all its claims. */
    if (note->text.data)
        read_all_lines(saved_note, saved->arena, saved, absolute);
    else if (!saved_note->has_all_lines && !map_get(&saved_note->lines, key))
        add_lines(saved_note, saved->arena, saved_db(saved),
                  db_query(saved_db(saved), SAVED_CLAIMS " AND key = ?", "ss", absolute, key));

    struct saved_lines *lines = map_get(&saved_note->lines, key);
    struct saved_line *line = lines ? line_of(lines, claim) : NULL;

    if (line && !line->claim) {
        line->claim = arena_alloc(vault->arena, sizeof *line->claim);
        restore_claim(line->claim, vault->arena, saved_note, line, vault->now);
    }

    const struct saved_claim *found = line && line->claim->anchors.count ? line->claim : NULL;

    if (found && found->dead) {
        struct ignored_lines ignored = ignored_lines_of(scratch, note);

        if (lines_are_ignored(&ignored, claim->line, claim->end_line))
            found = NULL;
    }
    arena_free(scratch);
    return found;
}

struct saved_claims saved_other_lines(struct arena *arena, struct vault *vault, const char *path)
{
    struct saved_anchors *saved = saved_of_vault(vault);
    struct saved_note *note = note_of(vault, path);
    struct saved_claims found = {0};

    if (!note->is_current)
        return found;
    read_all_lines(note, saved->arena, saved, vault_path(arena, vault, path));

    const struct saved_lines *lines = map_get(&note->lines, SAVED_NO_CLAIM);

    for (size_t i = 0; lines && i < lines->count; i++) {
        struct saved_claim line;

        restore_claim(&line, arena, note, &lines->items[i], vault->now);
        if (line.anchors.count)
            ARRAY_PUSH(arena, &found, line);
    }
    return found;
}

bool saved_note_matters(struct vault *vault, const char *path)
{
    struct saved_anchors *saved = saved_of_vault(vault);

    if (!saved->mattering) {
        struct db *db = saved_db(saved);
        sqlite3_stmt *row = db ? db_query(db, "SELECT path FROM notes WHERE matters", "") : NULL;

        saved->mattering = arena_alloc(saved->arena, sizeof *saved->mattering);
        while (row && db_next(db, row)) {
            const char *note =
                path_within(text_or(db_text(saved->arena, row, 0), ""), vault->folder);

            if (note)
                map_put(saved->mattering, saved->arena, note, saved);
        }
    }
    return map_get(saved->mattering, path) != NULL;
}

bool saved_note_is_current(struct vault *vault, const char *path)
{
    return note_of(vault, path)->is_current;
}

static bool is_outdated(struct arena *arena, struct saved_anchors *saved, const char *absolute)
{
    struct saved_note note = read_note(arena, saved, absolute);
    struct saved_claim claim;

    if (note.about && !note.is_current)
        return true;
    read_all_lines(&note, arena, saved, absolute);
    for (size_t i = 0; i < note.lines.capacity; i++) {
        const struct saved_lines *lines = note.lines.slots[i].value;

        for (size_t k = 0; lines && k < lines->count; k++)
            if (restore_claim(&claim, arena, &note, &lines->items[k], saved->now))
                return true;
    }
    return false;
}

/* Returns the sum of the present signatures of a `watched` column's files, and sets `has_changed`
 * unless each is as it was saved. `known` keeps them, since many notes rest on the same files. */
static uint64_t look_at_watched(bool *has_changed, struct arena *arena, struct map *known,
                                struct span watched)
{
    uint64_t sum = 0;

    for (const char *field; (field = git_next_field(&watched));) {
        char *path;
        json_int_t was = strtoll(field, &path, 10), *signature = map_get(known, path);

        if (!signature) {
            signature = map_ensure(known, arena, path, sizeof *signature);
            *signature = saved_signature(path, NULL);
        }
        *has_changed |= *signature != was;
        sum += (uint64_t)*signature;
    }
    *has_changed |= watched.length > 0;
    return sum;
}

/* Adds to `changed` the notes that someone acts on and whose files have changed. Returns the sum of
 * the signatures of all such notes' files. */
static uint64_t look_at_standing(struct strings *changed, struct arena *arena,
                                 struct saved_anchors *saved)
{
    struct db *db = saved_db(saved);
    sqlite3_stmt *row =
        db ? db_query(db, "SELECT path, watched FROM notes WHERE standing", "") : NULL;
    struct map known = {0};
    uint64_t sum = 0;

    while (row && db_next(db, row)) {
        const char *watched = sqlite3_column_blob(row, 1);
        bool has_changed = false;

        sum += look_at_watched(&has_changed, arena, &known,
                               (struct span){watched, (size_t)sqlite3_column_bytes(row, 1)});
        if (has_changed)
            ARRAY_PUSH(arena, changed, text_or(db_text(arena, row, 0), ""));
    }
    return sum;
}

uint64_t saved_world_signature(struct saved_anchors *saved)
{
    struct arena *scratch = arena_new();
    uint64_t sum = look_at_standing(&(struct strings){0}, scratch, saved);

    arena_free(scratch);
    return sum + (uint64_t)saved_signature(saved->file, NULL);
}

struct strings saved_outdated_notes(struct arena *arena, struct saved_anchors *saved)
{
    struct strings changed = {0}, outdated = {0};

    look_at_standing(&changed, arena, saved);
    ARRAY_EACH (path, &changed) {
        struct arena *scratch = arena_new();

        if (is_outdated(scratch, saved, *path))
            ARRAY_PUSH(arena, &outdated, *path);
        arena_free(scratch);
    }
    return outdated;
}
