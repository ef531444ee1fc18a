#include "change/change.h"

#include "base/file.h"
#include "base/path.h"
#include "change/record.h"
#include "index/lookup.h"
#include "note/edit.h"
#include "vault/settings_notes.h"
#include "vault/shared_ledger.h"
#include "world/secret.h"

#include <assert.h>

enum { SUBJECT_LENGTH = 72, DETAIL_LENGTH = 200, CROWDED_FOLDER = 200 };

struct queued_stamps {
    ARRAY_OF(struct memory *);
    struct map listed;
};

void change_describe(struct change *change, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    change->subject = secret_safe_line(
        change->arena, arena_vprintf(change->arena, format, arguments), SUBJECT_LENGTH);
    va_end(arguments);
}

void change_detail(struct change *change, const char *format, ...)
{
    const char *line = "";
    va_list arguments;

    va_start(arguments, format);
    if (change->details.count < CHANGE_MOST_DETAILS)
        line = secret_safe_line(change->arena, arena_vprintf(change->arena, format, arguments),
                                DETAIL_LENGTH);
    va_end(arguments);
    ARRAY_PUSH(change->arena, &change->details, line);
}

void change_report(struct change *change, const struct memory *memory)
{
    ARRAY_PUSH(change->arena, &change->reported, memory);
}

void change_report_pair(struct change *change, const struct memory *memory,
                        const struct memory *other)
{
    assert(!change->reported.count);
    change_report(change, memory);
    change_report(change, other);
    change->other = other;
}

static struct memory *same_in(const struct loaded_note *loaded_note, const struct memory *seen)
{
    size_t position =
        seen->claim ? (size_t)(seen->claim - seen->loaded_note->note.claims.items) : SIZE_MAX;
    struct memory *there =
        position < loaded_note->claims.count ? &loaded_note->claims.items[position] : NULL;

    if (there == seen || (there && seen->id && text_equal(there->id, seen->id)))
        return there;
    if (seen->id)
        return loaded_note_find_id(loaded_note, seen->id);
    ARRAY_EACH (memory, &loaded_note->claims)
        if (memory->occurrence == seen->occurrence &&
            text_equal(memory->text_hash, seen->text_hash))
            return memory;
    return seen->claim ? NULL : loaded_note->whole;
}

struct error *change_find(struct memory **out, struct change *change, const struct memory *seen)
{
    struct loaded_note *loaded_note;
    struct error *err = note_cache_load(&loaded_note, &change->note_cache, seen->path);

    *out = err ? NULL : same_in(loaded_note, seen);
    if (err && err->kind != ERROR_MISSING)
        return err;
    error_free(err);
    err = !*out && seen->id ? find_id(out, &change->note_cache, seen->id) : NULL;
    if (*out && !text_equal((*out)->text_hash, seen->text_hash))
        *out = NULL;
    return err;
}

struct error *change_may_write(const struct change *change, const char *path)
{
    if (vault_rule(change->vault, path).read_only)
        return error_new(ERROR_INPUT, "%s is under 'write: never' in " VAULT_CONFIG, path);
    if (txn_held_back(change->txn, path))
        return error_new(ERROR_INPUT, "%s", txn_held_back(change->txn, path));
    if (txn_ignores(change->txn, path))
        return error_new(
            ERROR_INPUT,
            "git ignores %s, and a record of this change would carry its words into git; "
            "edit it by hand, or see .gitignore",
            path);
    return NULL;
}

/* False once the note has been written: editing the old copy would undo that write. */
static bool is_current(const struct change *change, const struct loaded_note *loaded_note)
{
    const struct span *written = map_get(&change->vault->pending, loaded_note->path);

    return !written || written->data == loaded_note->bytes.data ||
           span_equal(*written, loaded_note->bytes);
}

bool change_is_stale(const struct change *change, const struct memory *memory)
{
    return !is_current(change, memory->loaded_note);
}

void change_queue_stamp(struct change *change, struct memory *memory)
{
    assert(!change_is_stale(change, memory));

    struct queued_stamps *queue = map_get(&change->queues, memory->path);
    const char *key = arena_printf(change->arena, "%zu", memory->claim ? memory->line : 0);

    if (!queue) {
        map_put(&change->queues, change->arena, memory->path,
                queue = arena_alloc(change->arena, sizeof *queue));
        ARRAY_PUSH(change->arena, &change->queued_paths, memory->path);
    }
    if (!map_get(&queue->listed, key))
        ARRAY_PUSH(change->arena, queue, memory);
    map_put(&queue->listed, change->arena, key, memory);
}

/* A comment need not repeat the class or kind that its note gives it. */
static void drop_inherited(json_t *own, const json_t *frontmatter)
{
    static const char *const keys[] = {STAMP_CLASS, STAMP_KIND};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_equal(json_object_get(own, keys[i]), json_object_get(frontmatter, keys[i])))
            json_object_del(own, keys[i]);
}

/* Writes the stamps whose home is `place`, and moves each that is refused to the next home. */
static void stamp_at(struct note *note, struct arena *arena, const struct queued_stamps *queue,
                     enum stamp_place place)
{
    struct stamping *stampings = arena_array(arena, queue->count, sizeof *stampings);
    size_t count = 0;

    ARRAY_EACH (item, queue) {
        const struct memory *memory = *item;
        const struct claim *claim =
            place == STAMP_IN_COMMENT && memory->claim
                ? &note->claims.items[memory->claim - memory->loaded_note->note.claims.items]
                : NULL;

        if (memory->stamp_place == place && claim && !claim->stamp.keys)
            drop_inherited(memory->own_stamp, note->stamp.keys);
        if (memory->stamp_place == place)
            stampings[count++] = (struct stamping){
                claim,
                stamp_differences(arena, claim ? claim->stamp.keys : note->stamp.keys,
                                  memory->own_stamp),
                NULL};
    }
    if (count)
        note_stamp(note, arena, note, stampings, count);
    ARRAY_EACH (item, queue)
        if ((*item)->stamp_place == place && (stampings++)->refusal)
            (*item)->stamp_place = place == STAMP_IN_FRONTMATTER && (*item)->claim &&
                                           !(*item)->loaded_note->note.stamp.keys
                                       ? STAMP_IN_COMMENT
                                       : STAMP_IN_LEDGER;
}

static struct error *write_queued(struct change *change, const char *path)
{
    const struct queued_stamps *queue = map_get(&change->queues, path);
    struct error *err = NULL;

    if (!queue)
        return NULL;
    map_put(&change->queues, change->arena, path, NULL);

    const struct loaded_note *loaded_note = queue->items[0]->loaded_note;
    struct arena *scratch = arena_new();
    struct note note = loaded_note->note;

    stamp_at(&note, scratch, queue, STAMP_IN_FRONTMATTER);
    stamp_at(&note, scratch, queue, STAMP_IN_COMMENT);
    for (size_t i = 0; !err && i < queue->count; i++)
        if (queue->items[i]->stamp_place == STAMP_IN_LEDGER)
            err = record_stamp_in_ledger(change, queue->items[i]);
    if (note.stamp.problem)
        vault_warn(
            change->vault,
            "%s:%zu: the frontmatter does not parse (%s), so the stamp is kept in the ledger", path,
            note.stamp.problem_line, note.stamp.problem);
    err = err ? err : change_write_note(NULL, change, path, loaded_note, &note);
    arena_free(scratch);
    return err;
}

struct error *change_settle(struct change *change)
{
    struct error *err = NULL;

    for (size_t i = 0; !err && i < change->queued_paths.count; i++)
        err = write_queued(change, change->queued_paths.items[i]);
    return err;
}

struct error *change_settle_note(struct loaded_note **out, struct change *change, const char *path)
{
    struct error *err = write_queued(change, path);

    return err ? err : note_cache_load(out, &change->note_cache, path);
}

struct error *change_write_note(struct loaded_note **out, struct change *change, const char *path,
                                const struct loaded_note *old, const struct note *note)
{
    struct span bytes;
    struct encoding encoding =
        old ? note->encoding
            : settings_encoding_for_new(&change->vault->settings, path, note->text);
    struct error *err;

    assert(!old || is_current(change, old));
    if ((err = error_context(encoding_encode(&bytes, change->arena, encoding, note->text), "%s",
                             path)))
        return err;
    if (bytes.length > NOTE_SIZE_LIMIT)
        return error_new(ERROR_INPUT, "%s would be larger than the limit of 16 MiB", path);
    if ((err = change_may_write(change, path)) ||
        (err = txn_write(change->txn, path, old ? old->bytes : (struct span){0}, bytes)))
        return err;
    /* Even if only its ledger changed, the words that were stamped must be in git. */
    txn_adopt(change->txn, path);
    map_put(&change->note_cache.loaded_notes, change->arena, path, NULL);
    return out ? note_cache_load(out, &change->note_cache, path) : NULL;
}

/* A code repository would gain a file for each trial. The ledger has its verdict and evidence. */
static struct error *keep_transcripts_local(struct change *change)
{
    const struct vault *vault = change->vault;

    if (change->dry_run || vault->settings.commits || !path_within(vault->settings.folder, ".doxa"))
        return NULL;
    return vault_hide_from_git(change->arena, vault_path(change->arena, vault, VAULT_TRIALS));
}

struct error *change_write_file(struct change *change, const char *path, struct span bytes)
{
    struct span before;
    struct error *err = vault_read(&before, change->arena, change->vault, path);

    if (err)
        return err;
    map_put(&change->note_cache.loaded_notes, change->arena, path, NULL);
    if (text_equal(path, SHARED_LEDGER))
        shared_ledger_forget(change->vault);
    err = txn_write(change->txn, path, before, bytes);
    /* Only now is it known that no link leads this folder out of the vault. */
    if (!err && !before.data && path_within(path, VAULT_TRIALS))
        err = keep_transcripts_local(change);
    return err;
}

/* Whoever encrypts a note would not have its words stand beside it in the clear. */
static void warn_of_unfiltered_ledger(struct change *change, const char *note, const char *ledger)
{
    const char *filter = note ? txn_hiding_filter(change->txn, note) : NULL;

    change->discreet |= filter != NULL;
    if (filter && !txn_hiding_filter(change->txn, ledger))
        vault_warn(
            change->vault,
            "ledgers quote notes that git stores through the filter '%s'; if that hides them, give .doxa/ledger/**, .doxa/trials/** and %s/** the same filter",
            filter, change->vault->settings.graveyard);
}

struct error *change_write_entry(struct change *change, const char *id, const json_t *entry)
{
    const char *path = ledger_file_for_entry(change->arena, change->vault, id);
    struct buffer *ledger = map_get(&change->ledgers, path);
    struct span before = ledger ? buffer_span(ledger) : (struct span){0};
    const struct span *pending = map_get(&change->vault->pending, path);
    struct error *err;

    warn_of_unfiltered_ledger(change, json_get_text(entry, "path"), path);
    if (change->whole && text_equal(path, SHARED_LEDGER))
        ARRAY_PUSH(change->arena, &change->shared_ledgers, vault_ledger_path(change->arena, id));
    /* While nothing else rewrites a ledger it grows in place, rather than by a copy for each entry.
     */
    if (!ledger || !pending || pending->data != ledger->data) {
        if ((err = vault_read(&before, change->arena, change->vault, path)))
            return err;
        map_put(&change->ledgers, change->arena, path,
                ledger = arena_alloc(change->arena, sizeof *ledger));
        *ledger = buffer_new(change->arena);
        buffer_add_span(ledger, ledger_decode(change->arena, before));
    }
    if (ledger->length && ledger->data[ledger->length - 1] != '\n')
        buffer_add_char(ledger, '\n');

    struct arena *scratch = arena_new();

    buffer_add_text(ledger, arena_printf(scratch, "%s\n", json_format(scratch, entry)));
    arena_free(scratch);
    return txn_write(change->txn, path, before, buffer_span(ledger));
}

/* Git rewrites a folder's whole listing with each commit, so a large one is not added to. */
static bool is_crowded(struct change *change, const char *folder)
{
    struct change *whole = change->whole ? change->whole : change;
    size_t *count = map_get(&whole->folder_sizes, folder);

    if (!count) {
        struct strings names;

        error_free(
            folder_list(&names, change->arena, vault_path(change->arena, change->vault, folder)));
        count = map_ensure(&whole->folder_sizes, whole->arena, folder, sizeof *count);
        *count = names.count;
    }
    return ++*count > CROWDED_FOLDER;
}

struct error *change_free_path(const char **out, struct change *change, const char *folder,
                               const char *text)
{
    struct arena *arena = change->arena;
    const char *slug = text_slug(arena, secret_mask_text(arena, text)),
               *words = text_hash_of(arena, text);
    struct span taken;
    struct error *err;

    /* A name that starts with a date would make the note a log. */
    if (!*slug || is_digit(*slug))
        slug = arena_printf(arena, "note-%s", *slug ? slug : words);
    if (is_crowded(change, folder))
        folder = path_join(arena, folder, arena_strndup(arena, words, 2));
    for (unsigned attempt = 0;; attempt++) {
        const char *suffix = attempt > 1 ? arena_printf(arena, "-%.4s-%u", words, attempt)
                             : attempt   ? arena_printf(arena, "-%.4s", words)
                                         : "";

        *out = path_join(arena, folder, arena_printf(arena, "%s%s.md", slug, suffix));
        if ((err = vault_read(&taken, arena, change->vault, *out)) && err->kind == ERROR_SYSTEM)
            return err;
        if (!error_failed(err) && !taken.data)
            return NULL;
    }
}
