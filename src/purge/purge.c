#include "base/file.h"
#include "index/index.h"
#include "index/lookup.h"
#include "memory/list.h"
#include "purge/purging.h"

enum { MOST_OTHER_NOTES = 20, SHORTEST_TEXT = 4 };

/* The ids of the purge entries that have been carried out in this clone. */
#define DONE_FILE "purges"

struct error *purge_write(struct purging *purging, const char *path, struct span bytes)
{
    if (vault_is_note(purging->vault, path) &&
        error_failed(change_may_write(purging->change, path)))
        return NULL;
    path = arena_strdup(purging->arena, path);
    map_put(&purging->written, purging->arena, path, purging);
    ARRAY_PUSH(purging->arena, &purging->result->files, path);
    return change_write_file(purging->change, path, bytes);
}

static struct error *begin(struct purging *purging, struct change *change,
                           struct purge_result *result)
{
    *purging = (struct purging){change, change->arena, change->vault, result,
                                .quotes = quotes_new(change->arena)};
    result->ids = result->files = result->commands = (struct strings){0};
    result->left.count = 0;
    txn_fold_hand_edits(change->txn);
    return vault_scan(&purging->scan, change->arena, change->vault);
}

static bool has_properties(struct arena *arena, const struct note *note)
{
    struct yaml header = {0};

    error_free(yaml_parse(&header, arena, note->stamp.yaml));
    return json_object_size(header.value) > json_object_size(note->stamp.keys);
}

/* A note of one claim is that claim, unless it has code or properties to keep, or is loaded by an
 * agent. */
static bool fills_its_note(struct arena *arena, const struct memory *memory)
{
    if (!memory->claim)
        return true;
    if (!memory->dead && has_properties(arena, &memory->loaded_note->note))
        return false;
    ARRAY_EACH (context, &memory->loaded_note->note.contexts)
        if (!memory->dead && (context->form == CONTEXT_CODE || context->form == CONTEXT_OTHER))
            return false;
    return memory == memory->loaded_note->whole && memory->stamp_place == STAMP_IN_FRONTMATTER;
}

/* Finds a memory again and purges it. An earlier removal may have moved it up, or deleted its
 * note. */
static struct error *purge_seen(struct purging *purging, const struct memory *seen, bool whole)
{
    struct memory *memory = NULL;
    struct loaded_note *loaded_note;
    struct error *err = note_cache_load(&loaded_note, &purging->change->note_cache, seen->path);

    if (err && err->kind == ERROR_MISSING) {
        error_free(err);
        return NULL;
    }
    for (size_t i = 0; !err && !whole && i < loaded_note->claims.count; i++)
        if (text_equal(loaded_note->claims.items[i].text_hash, seen->text_hash) &&
            (!memory || loaded_note->claims.items[i].line <= seen->line))
            memory = &loaded_note->claims.items[i];
    if (!err && whole)
        memory = loaded_note->whole;
    if (err || !memory)
        return err;
    /* Its id may be known only by its place, which an earlier removal has changed. */
    if (!memory->id && !whole)
        memory->id = seen->id;
    return purge_memory(purging, memory, whole);
}

static struct error *purge_twins(struct purging *purging, const struct memory *named)
{
    bool is_slight = !quotes_stand_in(purging->quotes, span_of(named->text), IN_PROSE);
    struct memories same_text = {0};
    struct error *err =
        is_slight ? NULL : find_by_text(&same_text, &purging->change->note_cache, named->text);

    if (!err)
        err = purge_seen(purging, named, fills_its_note(purging->arena, named));
    for (size_t i = same_text.count; !err && i > 0; i--) {
        const struct memory *twin = same_text.items[i - 1];

        if (twin->claim == named->claim ||
            error_failed(change_may_write(purging->change, twin->path)))
            continue;
        purging->other_notes += twin->loaded_note != named->loaded_note;
        err = purge_seen(purging, twin, fills_its_note(purging->arena, twin));
    }
    return err;
}

static bool came_from(const struct memory *memory, const void *path)
{
    return memory->dead &&
           text_equal(json_get_text(memory->loaded_note->note.stamp.keys, STAMP_ORIGIN), path);
}

static struct error *purge_whole_note(struct purging *purging, const struct memory *named)
{
    struct memories buried;
    struct error *err = query_walk(
        &buried, purging->arena, purging->vault,
        (struct walk){came_from, named->path, .path = purging->vault->settings.graveyard});

    if (!err)
        err = purge_seen(purging, named, true);
    for (size_t i = 0; !err && i < buried.count; i++)
        err = purge_seen(purging, buried.items[i], true);
    return err;
}

static struct error *purge_named(struct purging *purging, const struct memory *memory, bool as_note)
{
    struct error *err = NULL;

    if (purge_is_bare(memory))
        return NULL;
    if (memory->claim)
        purge_note_claim(purging, memory->text, QUOTE_CLAIM);
    if (as_note || !memory->claim)
        err = purge_whole_note(purging, memory);
    return err || !memory->claim ? err : purge_twins(purging, memory);
}

/* The ledgers of claims that were deleted by hand still have their words. */
static struct error *purge_loose(struct purging *purging)
{
    struct ledger_locations locations =
        index_unstamped_locations(purging->arena, purging->vault->index, NULL);
    struct error *err = NULL;

    ARRAY_EACH (location, &locations) {
        bool is_ours = strings_contain(&purging->wordings, location->text_hash);
        struct memory *standing = NULL;

        ARRAY_EACH (moved, &purging->moved)
            is_ours |= text_equal(moved->from, location->path);
        if (!err && is_ours && !map_get(&purging->ids, location->id) &&
            !error_failed(find_id(&standing, &purging->change->note_cache, location->id)) &&
            !standing)
            err = purge_ledger_of(purging, location->id);
    }
    return err;
}

/* Drops deleted files from the result, since even a purged note's name must not be shown. */
static void list_files_that_stand(struct purging *purging)
{
    struct strings *files = &purging->result->files;
    size_t kept = 0;

    strings_sort_unique(files);
    ARRAY_EACH (path, files) {
        const struct span *bytes = map_get(&purging->vault->pending, *path);

        if (bytes && bytes->data)
            files->items[kept++] = *path;
    }
    files->count = kept;
}

static void describe(struct purging *purging)
{
    const struct strings *ids = &purging->result->ids;

    if (ids->count == 1)
        change_describe(purging->change, "Purge %s", ids->items[0]);
    else
        change_describe(purging->change, "Purge %s",
                        ids->count ? arena_printf(purging->arena, "%zu memories", ids->count)
                                   : "some text");
    list_files_that_stand(purging);
}

struct purge_order {
    const struct purge_request *request;
    struct purge_result *result;
    bool dry_run;
};

static struct error *purge_asked(struct change *change, void *context)
{
    const struct purge_order *order = context;
    const struct strings *refs = &order->request->refs;
    struct memory **named = arena_array(change->arena, refs->count + 1, sizeof(struct memory *));
    bool *as_note = arena_array(change->arena, refs->count + 1, sizeof *as_note);
    struct purging purging;
    struct error *err = begin(&purging, change, order->result);

    ARRAY_EACH (text, &order->request->texts)
        quotes_add(purging.quotes, *text, QUOTE_TEXT);
    /* All are found first, since lines move. */
    for (size_t i = 0; !err && i < refs->count; i++) {
        as_note[i] = find_note_path(change->arena, change->vault, refs->items[i]);
        err = find_ref(&named[i], &change->note_cache, refs->items[i]);
    }
    for (size_t i = 0; !err && i < refs->count; i++)
        err = purge_named(&purging, named[i], as_note[i]);
    if (err || (err = purge_loose(&purging)) || (err = purge_notes(&purging)))
        return err;
    if (purging.other_notes > MOST_OTHER_NOTES && !order->request->force && !order->dry_run)
        return error_new(
            ERROR_INPUT,
            "the words also stand in %zu other notes; see them with --dry-run, and erase them all with --force",
            purging.other_notes);
    if ((err = purge_records(&purging)) || (err = purge_trace_history(&purging)))
        return err;
    purge_list_left(&purging);
    describe(&purging);
    return order->dry_run ? NULL : purge_local_files(&purging);
}

static struct strings not_done(struct arena *arena, const struct vault *vault,
                               const struct ledger *purges)
{
    struct strings ids = {0};
    struct span done = {0};

    error_free(
        file_read_if_present(&done, arena, vault_state_path(arena, vault, DONE_FILE), 16 * MIB));
    ARRAY_EACH (entry, purges)
        if (!text_listed(text_or(done.data, ""), entry->id))
            ARRAY_PUSH(arena, &ids, entry->id);
    return ids;
}

/* Purges the cache, and records that this clone has carried out every purge but those in `owed`. */
static struct error *finish(struct arena *arena, struct vault *vault, const struct strings *owed)
{
    struct buffer done = buffer_new(arena);
    struct ledger purges;
    struct error *err;

    if ((err = purge_cache(vault)) || (err = purged_read(&purges, arena, vault)))
        return err;
    ARRAY_EACH (entry, &purges)
        if (!strings_contain(owed, entry->id))
            buffer_printf(&done, "%s\n", entry->id);
    /* If this is cut short, some purges are only carried out again. */
    return file_write(vault_state_path(arena, vault, DONE_FILE), buffer_span(&done), 0666, false);
}

struct error *change_purge(struct purge_result *out, struct arena *arena, struct vault *vault,
                           const struct purge_request *request, bool dry_run)
{
    struct ledger purges;
    struct error *err = purged_read(&purges, arena, vault);
    struct strings owed = vault->git_folder ? not_done(arena, vault, &purges) : (struct strings){0};

    *out = (struct purge_result){0};
    ARRAY_EACH (text, &request->texts)
        if (!err && span_trim(span_of(*text)).length < SHORTEST_TEXT)
            err = error_new(ERROR_INPUT,
                            "a text of fewer than %d characters stands in too many places to purge",
                            SHORTEST_TEXT);
    if (!err)
        err = change_run(&out->receipt, arena, vault, "purge", dry_run, purge_asked,
                         &(struct purge_order){request, out, dry_run});
    if (err || dry_run)
        return err;
    return error_context(
        finish(arena, vault, &owed),
        "the change stands, but the cache may still hold the words; delete " VAULT_CACHE);
}

/* Finds purged memories that are in the notes again. One that has been reworded is left alone. */
static struct error *find_returned(struct memories *out, struct note_cache *note_cache,
                                   const struct ledger *purges)
{
    struct strings ids = purged_list(note_cache->arena, purges, "memories"),
                   wordings = purged_list(note_cache->arena, purges, "wordings");
    struct loaded_note *loaded_note;
    struct error *err = NULL;

    *out = (struct memories){0};
    strings_sort_unique(&ids);
    ARRAY_EACH (id, &ids) {
        struct claim_places holders =
            index_stamps_with_id(note_cache->arena, note_cache->vault->index, *id);

        for (size_t i = 0; !err && i < holders.count; i++) {
            int64_t position = holders.items[i].position;

            if ((err = note_cache_load(&loaded_note, note_cache, holders.items[i].path)) ||
                !loaded_note->claims.count || position >= (int64_t)loaded_note->claims.count)
                continue;

            const struct memory *memory =
                position == WHOLE_NOTE ? loaded_note->whole : &loaded_note->claims.items[position];

            if ((strings_contain(&wordings, memory->text_hash) ||
                 strings_contain(&wordings, text_hash_as_typed(note_cache->arena, memory->text))) &&
                !loaded_note->rule.read_only)
                ARRAY_PUSH(note_cache->arena, out, memory);
        }
    }
    return err;
}

static struct error *purge_merged(struct change *change, void *result)
{
    struct purging purging;
    struct memories returned;
    struct ledger purges;
    struct error *err;

    if ((err = begin(&purging, change, result)) ||
        (err = purged_read(&purges, change->arena, change->vault)) ||
        (err = find_returned(&returned, &change->note_cache, &purges)))
        return err;

    struct strings owed = not_done(change->arena, change->vault, &purges),
                   ids = purged_list(change->arena, &purges, "memories");

    purging.wordings = purged_list(change->arena, &purges, "wordings");
    for (size_t i = 0; !err && i < returned.count; i++) {
        purge_note_claim(&purging, returned.items[i]->text, QUOTE_IF_PECULIAR);
        err = purge_seen(&purging, returned.items[i],
                         fills_its_note(purging.arena, returned.items[i]));
    }
    ARRAY_EACH (id, &ids)
        map_put(&purging.ids, change->arena, *id, change);
    if (err || (err = purge_recall_words(&purging, &owed)) || (err = purge_notes(&purging)) ||
        (err = purge_local_files(&purging)))
        return err;
    change_describe(change, "Purge what a merge brought back");
    /* They are on record already. The new entry only tells other clones to clean their caches. */
    purging.wordings = (struct strings){0};
    return purge_records(&purging);
}

struct error *change_purge_again(struct receipt *out, struct arena *arena, struct vault *vault)
{
    struct note_cache note_cache = {.arena = arena, .vault = vault};
    struct purge_result result = {0};
    struct memories returned;
    struct ledger purges;
    struct error *err = purged_read(&purges, arena, vault);

    *out = (struct receipt){0};
    if (err || !purges.count || (err = index_fresh(vault)) ||
        (err = find_returned(&returned, &note_cache, &purges)) ||
        (!returned.count && !not_done(arena, vault, &purges).count))
        return err;
    err = change_run(out, arena, vault, "purge", false, purge_merged, &result);
    return err ? err : finish(arena, vault, &(struct strings){0});
}
