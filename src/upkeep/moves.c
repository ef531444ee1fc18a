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

const char *moved_from(struct note_cache *note_cache, const struct memory *memory)
{
    const struct entry *last = ledger_latest_with(&memory->ledger, "path", NULL);
    const char *path = last ? json_get_text(last->json, "path") : NULL;

    if (!path || memory->dead || text_equal(path, memory->path))
        return NULL;
    if (index_stamps_with_id(note_cache->arena, note_cache->vault->index, memory->id).count)
        return NULL;
    return path;
}

static bool stands_where_recorded(struct change *change, const struct ledger_location *location)
{
    struct strings paths =
        index_notes_with_text(change->arena, change->vault->index, location->text_hash);

    if (location->occurrence == WHOLE_NOTE)
        return index_has_note(change->vault->index, location->path);
    return !paths.count || strings_contain(&paths, location->path);
}

struct error *record_moves(struct change *change)
{
    struct ledger_locations locations =
        index_unstamped_locations(change->arena, change->vault->index, NULL);
    struct memory *memory;
    struct error *err = NULL;

    for (size_t i = 0; !err && i < locations.count; i++) {
        if (stands_where_recorded(change, &locations.items[i]) ||
            (err = find_id(&memory, &change->note_cache, locations.items[i].id)) || !memory)
            continue;

        const char *from = moved_from(&change->note_cache, memory);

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

/* Whether the path of a note leads nowhere, both from the linking note's folder and from the
 * vault's. */
static bool names_no_file(struct note_cache *note_cache, const char *note, const char *path)
{
    struct arena *arena = note_cache->arena;
    const char *beside = path_normalize(arena, path_join(arena, path_parent(arena, note), path));

    return text_ends_with(path, ".md") &&
           !file_exists(vault_path(arena, note_cache->vault, path)) &&
           !file_exists(vault_path(arena, note_cache->vault, beside));
}

static bool has_stale_pointer(struct note_cache *note_cache, const struct memory *tombstone)
{
    struct memory *found;

    return names_no_file(note_cache, tombstone->path, memory_superseded_by(tombstone)) ||
           (!error_failed(find_pointer(&found, note_cache, tombstone->path,
                                       memory_superseded_by(tombstone))) &&
            !found);
}

/* The link in the line that marks the note as superseded, if it leads nowhere. */
static const struct note_link *dead_banner_link(struct note_cache *note_cache,
                                                const struct loaded_note *loaded_note)
{
    struct span text = loaded_note->note.text;
    struct note_links links = note_find_links(note_cache->arena, &loaded_note->note);

    ARRAY_EACH (link, &links)
        if (span_starts_with(span_slice(text, line_start(text, link->start), text.length),
                             "> " BANNER_SUPERSEDED))
            return !link->is_wikilink && names_no_file(note_cache, loaded_note->path, link->target)
                       ? link
                       : NULL;
    return NULL;
}

const struct memory *moved_successor(struct note_cache *note_cache, const struct memory *tombstone)
{
    struct memory *successor;

    if (!json_object_get(tombstone->own_stamp, STAMP_SUPERSEDED_BY) ||
        tombstone != tombstone->loaded_note->whole ||
        error_failed(find_successor(&successor, note_cache, tombstone)) || !successor)
        return NULL;
    if (has_stale_pointer(note_cache, tombstone) ||
        dead_banner_link(note_cache, tombstone->loaded_note))
        return successor;
    return NULL;
}

static struct error *mend_banner(struct change *change, const char *path, const char *successor)
{
    struct arena *arena = change->arena;
    struct loaded_note *loaded_note;
    struct note note;
    struct error *err = change_settle_note(&loaded_note, change, path);
    const struct note_link *link = err ? NULL : dead_banner_link(&change->note_cache, loaded_note);

    if (!link)
        return err;

    const char *fresh =
        inline_link_target(arena, path_relative(arena, path_parent(arena, path), successor));

    note = note_reread(arena, &loaded_note->note,
                       splice_one(arena, loaded_note->note.text,
                                  (struct splice){link->target_start, link->target_end, fresh}));
    return change_write_note(NULL, change, path, loaded_note, &note);
}

struct error *point_to_moved(struct change *change, const char *path)
{
    struct loaded_note *loaded_note;
    struct error *err = note_cache_load(&loaded_note, &change->note_cache, path);
    const struct memory *moved =
        err ? NULL : moved_successor(&change->note_cache, loaded_note->whole);
    json_t *changes = json_new_object(change->arena);

    if (!moved)
        return err;

    const char *origin = json_get_text(loaded_note->whole->own_stamp, STAMP_ORIGIN);

    if (has_stale_pointer(&change->note_cache, loaded_note->whole))
        json_set_text(changes, STAMP_SUPERSEDED_BY,
                      moved->stamp_place == STAMP_IN_FRONTMATTER || !moved->id ? moved->path
                                                                               : moved->id);
    /* A replacement inside a note took the dead words' place, so that note is the one they left. */
    if (origin && moved->stamp_place != STAMP_IN_FRONTMATTER &&
        names_no_file(&change->note_cache, "", origin))
        json_set_text(changes, STAMP_ORIGIN, moved->path);
    err = record_stamp_keys(change, loaded_note->whole, changes);
    return err ? err : mend_banner(change, path, moved->path);
}
