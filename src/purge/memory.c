/* Removing the purged memories themselves. Each leaves a tombstone with no words, so that ids and
 * chains of replacement still lead somewhere. */
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "change/bury.h"
#include "note/edit.h"
#include "note/inline.h"
#include "purge/purging.h"

static bool ends_in_hash(const char *name, size_t length)
{
    return length > 5 && name[length - 5] == '-' &&
           strspn(name + length - 4, "0123456789abcdef") >= 4;
}

bool purge_name_quotes(const struct purging *purging, const char *path)
{
    const char *name = note_link_name(purging->arena, span_of(path));
    const char *slug = text_starts_with(name, "note-") ? name + strlen("note-") : name;
    size_t length = strlen(slug);

    return map_get(&purging->slugs, name) || map_get(&purging->slugs, slug) ||
           (ends_in_hash(slug, length) &&
            map_get(&purging->slugs, arena_strndup(purging->arena, slug, length - 5))) ||
           quotes_stand_in(purging->quotes, span_of(path_name(path)), IN_PROSE);
}

void purge_note_claim(struct purging *purging, const char *text, enum quote_reach reach)
{
    quotes_add(purging->quotes, text, reach);
    map_put(&purging->slugs, purging->arena, text_slug(purging->arena, text), purging);
}

bool purge_is_bare(const struct memory *memory)
{
    return memory->dead && !memory->loaded_note->claims.count && ledger_is_purged(&memory->ledger);
}

void purge_note_ledger(struct purging *purging, const struct ledger *ledger)
{
    ARRAY_EACH (entry, ledger) {
        const char *text = json_get_text(entry->json, "text"),
                   *trial = json_get_text(entry->json, "trial");
        const char *id = json_get_text(entry->json, "memory");
        const char *said =
            json_get_text(entry->json, "turn") ? json_get_text(entry->json, "excerpt") : NULL;

        if (text)
            purge_note_claim(purging, text, QUOTE_IF_PECULIAR);
        if (text && stamp_is_id(text_or(id, "")))
            map_put(&purging->graves, purging->arena, text_slug(purging->arena, text),
                    purge_grave_of(purging, id));
        if (said)
            quotes_add(purging->quotes, said, QUOTE_IF_PECULIAR);
        /* The trial that a replacement cites was about what it replaced. */
        if (trial && !json_object_get(entry->json, "supersedes") &&
            !json_object_get(entry->json, "parent"))
            map_put(&purging->trials, purging->arena, trial, purging);
    }
}

const char *purge_grave_of(const struct purging *purging, const char *id)
{
    return path_join(purging->arena, purging->vault->settings.graveyard,
                     arena_printf(purging->arena, "purged-%s.md", id));
}

static struct error *write_grave(struct purging *purging, const char *id, const char *successor)
{
    struct arena *arena = purging->arena;
    json_t *keys = json_own(arena, json_pack("{ss}", STAMP_ID, id));
    struct note note;

    if (successor)
        json_set_text(keys, STAMP_SUPERSEDED_BY, successor);
    else
        json_set_text(keys, STAMP_RETRACTED, clock_format_day(arena, purging->vault->today));
    json_set_text(keys, STAMP_REASON, PURGED_REASON);
    note_parse(&note, arena, span_of("# Purged\n"));
    note_stamp(&note, arena, &note, &(struct stamping){.changes = keys}, 1);
    return purge_write(purging, purge_grave_of(purging, id), note.text);
}

static struct error *void_ledger(struct purging *purging, const char *id)
{
    struct arena *arena = purging->arena;
    json_t *entry =
        json_own(arena, json_pack("{sssssb}", "type", ENTRY_PURGE, "memory", id, "all", true));
    struct ledger ledger;
    struct error *err = vault_read_ledger(&ledger, arena, purging->vault, id);

    if (err || map_get(&purging->ids, id))
        return err;
    purge_note_ledger(purging, &ledger);
    map_put(&purging->ids, arena, id, purging);
    ARRAY_PUSH(arena, &purging->result->ids, id);
    if (ledger_is_purged(&ledger))
        return NULL;
    ledger_add(&ledger, arena, entry, purging->vault->now);
    return purge_write(purging, vault_ledger_path(arena, id),
                       span_of(arena_printf(arena, "%s\n", json_format(arena, entry))));
}

struct error *purge_ledger_of(struct purging *purging, const char *id)
{
    struct error *err = void_ledger(purging, id);

    return err ? err : write_grave(purging, id, NULL);
}

/* Voids its ledger, and leaves a tombstone with no words. A copy of a purged memory that has come
 * back goes under the id that it was purged with. */
static struct error *bury_bare(const char **id, struct purging *purging, struct memory *memory)
{
    struct change *change = purging->change;
    struct memory *successor = NULL;
    struct ledger copied = {0};
    struct error *err = change_may_write(change, memory->path);

    if (!err && memory->copied_id)
        err = vault_read_ledger(&copied, purging->arena, purging->vault, memory->copied_id);
    if (!memory->id && ledger_is_purged(&copied))
        memory->id = memory->copied_id;
    if (err || (err = record_identity(change, memory)) ||
        (err = find_successor(&successor, &change->note_cache, memory)))
        return err;
    *id = memory->id;

    bool has_returned = ledger_is_purged(&memory->ledger) || ledger_is_purged(&copied);
    const char *grave = vault_path(purging->arena, purging->vault, purge_grave_of(purging, *id));

    err = void_ledger(purging, *id);
    if (err || (has_returned && file_exists(grave)))
        return err;
    if (has_returned || !successor)
        return write_grave(purging, *id, NULL);
    return write_grave(purging, *id, text_or(successor->id, successor->path));
}

static struct error *remove_claim(struct purging *purging, struct memory *memory)
{
    struct arena *arena = purging->arena;
    const struct loaded_note *old = memory->loaded_note;
    const char *id;
    struct span bytes;
    struct note note;
    struct error *err = bury_bare(&id, purging, memory);

    if (err)
        return err;

    const char *grave =
        path_relative(arena, path_parent(arena, old->path), purge_grave_of(purging, id));

    if ((err = note_replace_with_link(&note, arena, &old->note, memory->claim,
                                      inline_link(arena, "Purged", grave))))
        return error_context(err, "%s:%zu", old->path, memory->line);
    bury_mend_frontmatter(&note, arena, memory);
    err = encoding_encode(&bytes, arena, note.encoding, note.text);
    return err ? err : purge_write(purging, old->path, bytes);
}

static struct error *remove_note(struct purging *purging, const struct loaded_note *loaded_note)
{
    struct arena *arena = purging->arena;
    const char *id, *inner;
    struct error *err = bury_bare(&id, purging, loaded_note->whole);

    ARRAY_EACH (memory, &loaded_note->claims) {
        purge_note_claim(purging, memory->text, QUOTE_IF_PECULIAR);
        ARRAY_PUSH(arena, &purging->wordings, memory->text_hash);
        if (!err && memory->id && memory != loaded_note->whole)
            err = bury_bare(&inner, purging, memory);
    }
    /* A tombstone's banner quotes its replacement, which stays. */
    ARRAY_EACH (context, &loaded_note->note.contexts)
        if (!loaded_note->whole->dead || !text_starts_with(context->text, "**"))
            quotes_add(purging->quotes, context->text, QUOTE_IF_PECULIAR);
    if (err)
        return err;
    ARRAY_PUSH(arena, &purging->wordings, loaded_note->whole->text_hash);
    ARRAY_PUSH(arena, &purging->moved,
               (struct moved_note){loaded_note->path, purge_grave_of(purging, id), NULL});
    return purge_write(purging, loaded_note->path, (struct span){0});
}

struct error *purge_memory(struct purging *purging, struct memory *memory, bool whole)
{
    if (whole)
        return remove_note(purging, memory->loaded_note);
    ARRAY_PUSH(purging->arena, &purging->wordings, memory->text_hash);
    return remove_claim(purging, memory);
}
