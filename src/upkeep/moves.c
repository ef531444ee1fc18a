#include "upkeep/moves.h"

#include "base/file.h"
#include "base/path.h"
#include "change/record.h"
#include "index/lookup.h"
#include "note/edit.h"
#include "note/inline.h"
#include "note/link.h"
#include "note/paragraph.h"
#include "note/splice.h"

const char *moved_from(struct shelf *shelf, const struct memory *memory)
{
    const struct entry *last = ledger_latest_with(&memory->ledger, "path", NULL);
    const char *path = last ? json_get_text(last->json, "path") : NULL;

    return path && !memory->dead && !text_equal(path, memory->path) &&
                   !index_holders(shelf->arena, shelf->vault->index, memory->id).count
               ? path
               : NULL;
}

static bool stands_where_traced(struct change *change, const struct trace *trace)
{
    struct strings paths = index_notes_saying(change->arena, change->vault->index, trace->words);

    return trace->occurrence == WHOLE_NOTE ? index_has_note(change->vault->index, trace->path)
                                           : !paths.count || strings_contain(&paths, trace->path);
}

struct error *record_moves(struct change *change)
{
    struct traces traces = index_loose_traces(change->arena, change->vault->index, NULL);
    struct memory *memory;
    struct error *err = NULL;

    for (size_t i = 0; !err && i < traces.count; i++) {
        if (stands_where_traced(change, &traces.items[i]) ||
            (err = find_id(&memory, &change->shelf, traces.items[i].id)) || !memory)
            continue;

        const char *from = moved_from(&change->shelf, memory);

        if (!from || error_failed(change_may_write(change, memory->path)))
            continue;
        change_detail(change, "%s has moved from %s to %s", memory->id, from, memory->path);
        txn_adopt(change->txn, memory->path);
        err = record_entry(change, memory,
                           json_own(change->arena, json_pack("{ssso}", "type", ENTRY_MOVE, "from",
                                                             json_text(from))));
    }
    return err;
}

/* From the note's own folder, or from the vault's. */
static bool names_no_file(struct shelf *shelf, const char *note, const char *path)
{
    struct arena *arena = shelf->arena;
    const char *beside = path_normalize(arena, path_join(arena, path_parent(arena, note), path));

    return text_ends_with(path, ".md") && !file_exists(vault_path(arena, shelf->vault, path)) &&
           !file_exists(vault_path(arena, shelf->vault, beside));
}

static bool has_stale_pointer(struct shelf *shelf, const struct memory *tombstone)
{
    struct memory *found;

    return names_no_file(shelf, tombstone->path, tombstone->superseded_by) ||
           (!error_failed(find_pointer(&found, shelf, tombstone->path, tombstone->superseded_by)) &&
            !found);
}

/* The link in the line that marks the note as superseded, if it leads nowhere. */
static const struct note_link *dead_banner_link(struct shelf *shelf, const struct sheet *sheet)
{
    struct span text = sheet->note.text;
    struct note_links links = note_find_links(shelf->arena, &sheet->note);

    ARRAY_EACH (link, &links)
        if (span_starts_with(span_slice(text, line_start(text, link->start), text.length),
                             "> " BANNER_SUPERSEDED))
            return !link->is_wikilink && names_no_file(shelf, sheet->path, link->target) ? link
                                                                                         : NULL;
    return NULL;
}

const struct memory *moved_successor(struct shelf *shelf, const struct memory *tombstone)
{
    struct memory *successor;

    if (!json_object_get(tombstone->own, "superseded_by") || tombstone != tombstone->sheet->whole ||
        error_failed(find_successor(&successor, shelf, tombstone)) || !successor)
        return NULL;
    return has_stale_pointer(shelf, tombstone) || dead_banner_link(shelf, tombstone->sheet)
               ? successor
               : NULL;
}

static struct error *mend_banner(struct change *change, const char *path, const char *successor)
{
    struct arena *arena = change->arena;
    struct sheet *sheet;
    struct note note;
    struct error *err = change_settle_note(&sheet, change, path);
    const struct note_link *link = err ? NULL : dead_banner_link(&change->shelf, sheet);

    if (!link)
        return err;

    const char *fresh =
        inline_link_target(arena, path_relative(arena, path_parent(arena, path), successor));

    note = note_reread(arena, &sheet->note,
                       splice_one(arena, sheet->note.text,
                                  (struct splice){link->target_start, link->target_end, fresh}));
    return change_write_note(NULL, change, path, sheet, &note);
}

struct error *point_to_moved(struct change *change, const char *path)
{
    struct sheet *sheet;
    struct error *err = shelf_load(&sheet, &change->shelf, path);
    const struct memory *moved = err ? NULL : moved_successor(&change->shelf, sheet->whole);
    json_t *changes = json_new_object(change->arena);

    if (!moved)
        return err;

    const char *origin = json_get_text(sheet->whole->own, "origin");

    if (has_stale_pointer(&change->shelf, sheet->whole))
        json_set_text(changes, "superseded_by",
                      moved->home == HOME_FRONTMATTER || !moved->id ? moved->path : moved->id);
    /* A replacement inside a note took the dead words' place, so that note is the one they left. */
    if (origin && moved->home != HOME_FRONTMATTER && names_no_file(&change->shelf, "", origin))
        json_set_text(changes, "origin", moved->path);
    err = record_stamp_keys(change, sheet->whole, changes);
    return err ? err : mend_banner(change, path, moved->path);
}
