#include "upkeep/vanished.h"

#include "history/past.h"
#include "index/lookup.h"
#include "vault/scan.h"
#include "vault/settings_notes.h"

#include <sys/stat.h>

/* Too many files have vanished if they are at least FEWEST and half of all, at least SEVERAL and a
 * tenth of all, or at least MANY. */
enum { FEWEST = 3, SEVERAL = 10, MANY = 50 };

static bool is_many(size_t vanished, size_t left)
{
    size_t all = vanished + left;

    return vanished >= MANY || (vanished >= SEVERAL && 10 * vanished >= all) ||
           (vanished >= FEWEST && 2 * vanished >= all);
}

static bool is_gone_or_empty(struct change *change, const char *path)
{
    struct stat status;

    return lstat(vault_path(change->arena, change->vault, path), &status) < 0 || !status.st_size;
}

/* Whether most of the note's claims, or else a note of its name, can be found in the vault. */
static bool has_moved(struct change *change, struct arena *scratch, const char *path,
                      struct span bytes)
{
    struct index *index = change->vault->index;
    struct note note;
    size_t found = 0;

    if (error_failed(settings_read_note(&note, scratch, &change->vault->settings, path, bytes)) ||
        !note.claims.count) {
        struct strings namesakes =
            index_notes_named(scratch, index, note_link_name(scratch, span_of(path)));

        return namesakes.count && !strings_contain(&namesakes, path);
    }
    ARRAY_EACH (claim, &note.claims)
        found += index_notes_with_text(scratch, index, claim->text_hash).count > 0;
    return 2 * found > note.claims.count;
}

static bool has_vanished(struct change *change, const char *path)
{
    if (!is_gone_or_empty(change, path))
        return false;

    struct arena *scratch = arena_new();
    struct span committed = {0};

    error_free(
        past_read_committed(&committed, scratch, change->vault, txn_repository(change->txn), path));

    bool vanished = committed.length && !(vault_is_note(change->vault, path) &&
                                          has_moved(change, scratch, path, committed));

    arena_free(scratch);
    return vanished;
}

static struct error *refuse(struct arena *arena, const struct strings *vanished, const char *noun)
{
    return error_new(ERROR_SYSTEM,
                     "%s vanished at once, such as %s, so nothing was recorded; bring them back "
                     "('git restore'), or confirm with 'doxa commit --allow-deletions'",
                     text_count(arena, vanished->count, noun), vanished->items[0]);
}

struct error *refuse_if_many_vanished(struct change *change, const struct strings *edited)
{
    struct arena *arena = change->arena;
    struct strings notes = {0}, ledgers = {0};
    size_t notes_left = 0, ledgers_left = 0;
    struct scan scan;

    ARRAY_EACH (path, edited) {
        if (vault_is_note(change->vault, *path) && has_vanished(change, *path))
            ARRAY_PUSH(arena, &notes, *path);
        else if (vault_ledger_id(arena, *path) && has_vanished(change, *path))
            ARRAY_PUSH(arena, &ledgers, *path);
    }
    if (notes.count < FEWEST && ledgers.count < FEWEST)
        return NULL;

    struct error *err = vault_scan(&scan, arena, change->vault);

    if (err)
        return err;
    ARRAY_EACH (file, &scan) {
        if (vault_is_note(change->vault, file->path))
            notes_left += file->size > 0;
        else
            ledgers_left += file->size > 0;
    }
    if (is_many(notes.count, notes_left))
        return refuse(arena, &notes, "note");
    return is_many(ledgers.count, ledgers_left) ? refuse(arena, &ledgers, "ledger") : NULL;
}
