#include "change/record.h"

#include "base/clock.h"
#include "base/path.h"
#include "change/recheck.h"
#include "check/run.h"
#include "index/lookup.h"
#include "memory/cited.h"
#include "memory/graph.h"
#include "memory/twins.h"
#include "vault/ignore.h"
#include "world/secret.h"

#include <assert.h>

enum { EXCERPT_LENGTH = 300, WHOLE_NOTE_LENGTH = 2000 };

/* A ledger whose every entry was undone may be used again, as another clone would use it. */
static struct error *is_free(bool *out, struct ledger *ledger, struct change *change,
                             const char *id)
{
    struct error *err = vault_read_ledger(ledger, change->arena, change->vault, id);

    *out = !ledger_latest_with(ledger, "path", NULL) && !ledger_is_purged(ledger) &&
           !index_stamps_with_id(change->arena, change->vault->index, id).count &&
           !map_get(&change->minted, id);
    return err;
}

struct error *record_identity(struct change *change, struct memory *memory)
{
    struct error *err = change_may_write(change, memory->path);

    for (unsigned attempt = (unsigned)(memory->claim ? memory->occurrence : 0); !err && !memory->id;
         attempt++) {
        const char *id = stamp_mint_id(change->arena, memory->path, memory->text_hash, attempt);
        bool usable;

        if (!(err = is_free(&usable, &memory->ledger, change, id)) && usable) {
            memory->id = id;
            map_put(&change->minted, change->arena, id, memory);
            index_expect_location(
                change->vault->index, change->arena,
                (struct ledger_location){id, memory->path, memory->text_hash, memory->occurrence});
        }
    }
    return err;
}

static struct error *append(struct change *change, struct memory *memory, json_t *fields)
{
    struct arena *arena = change->arena;

    assert(!change_is_stale(change, memory));
    json_set_text(fields, "memory", memory->id);
    json_set_text(fields, "words", memory->text_hash);
    json_set_text(fields, "path", memory->path);
    if (memory->occurrence)
        json_object_set_new(fields, "occurrence", json_integer(memory->occurrence));
    if (memory->stamp_place == STAMP_IN_LEDGER || !memory->own_stamp)
        twins_describe(fields, arena, change->vault, memory);
    if (!ledger_latest_with(&memory->ledger, "text", memory->text_hash))
        json_set_text(fields, "text",
                      text_shorten(arena, secret_mask_text(arena, memory->text),
                                   memory->claim ? SIZE_MAX : WHOLE_NOTE_LENGTH));
    json_t *before =
        memory->ledger.count ? json_rounded(memory->projection.confidence) : json_null();

    ledger_add(&memory->ledger, arena, fields, change->vault->now);
    graph_keep_at_hand(change->vault, arena, memory);
    memory_reassess(memory, arena, change->vault);
    json_object_set(fields, "result", projection_json(arena, &memory->projection));
    json_object_set_new(json_object_get(fields, "result"), "before", before);
    return change_write_entry(change, memory->id, fields);
}

static json_t *new_entry(struct arena *arena, const char *type)
{
    return json_own(arena, json_pack("{ss}", "type", type));
}

static bool has_unrecorded_standing(const struct memory *memory)
{
    ARRAY_EACH (item, &memory->belief)
        if (!item->entry)
            return true;
    return memory->stamped_by && !ledger_latest_with(&memory->ledger, "adopted", memory->text_hash);
}

/* What a claim counted as before doxa knew it goes into the ledger, where no stamp can overwrite
 * it. */
static struct error *adopt(struct change *change, struct memory *memory)
{
    json_t *entry = new_entry(change->arena, ENTRY_ASSERTION);

    if (!has_unrecorded_standing(memory) ||
        recheck_left_stamp(change->arena, change->vault, memory))
        return NULL;
    json_set_flag(entry, "adopted", true);
    json_set_text(entry, "verified", verified_name(memory->stated));
    json_set_text(entry, "date", clock_format_day(change->arena, memory->stated_day));
    json_set_present(entry, "evidence", memory->text_changed ? NULL : memory->evidence);
    return append(change, memory, entry);
}

struct error *record_adoption(struct change *change, struct memory *memory)
{
    struct error *err = memory->id && memory->ledger.count ? NULL : record_identity(change, memory);

    return err || ledger_latest_with(&memory->ledger, "path", memory->text_hash)
               ? err
               : adopt(change, memory);
}

struct error *record_entry(struct change *change, struct memory *memory, json_t *fields)
{
    const char *type = json_get_text(fields, "type");
    bool is_first_saying = text_equal(type, ENTRY_ASSERTION) || text_equal(type, ENTRY_REFINEMENT);
    struct error *err;

    if ((err = record_identity(change, memory)) ||
        (!is_first_saying && (err = adopt(change, memory))))
        return err;
    if (!json_object_get(fields, "source"))
        json_set_present(fields, "source", change->vault->source);
    return append(change, memory, fields);
}

struct error *record_stamp_in_ledger(struct change *change, struct memory *memory)
{
    const struct entry *held = ledger_latest(&memory->ledger, ENTRY_STAMP, memory->text_hash);
    json_t *entry = new_entry(change->arena, ENTRY_STAMP);

    if (!memory->id ||
        (held && json_equal(json_object_get(held->json, "stamp"), memory->own_stamp)))
        return NULL;
    json_object_set_new(entry, "stamp", json_deep_copy(memory->own_stamp));
    return append(change, memory, entry);
}

struct error *record_stamp_keys(struct change *change, struct memory *memory, const json_t *changes)
{
    struct error *err = change_may_write(change, memory->path);

    if (err)
        return err;
    stamp_merge(memory->own_stamp, changes);
    memory_reassess(memory, change->arena, change->vault);
    change_queue_stamp(change, memory);
    return NULL;
}

/* Frontmatter may already hold a class or a scope, which stay; a copy's claims to be checked go. */
static json_t *first_stamp(struct arena *arena, const struct memory *memory)
{
    const json_t *written =
        memory->stamp_place == STAMP_IN_FRONTMATTER ? memory->loaded_note->note.stamp.keys : NULL;
    json_t *own = written ? json_own(arena, json_copy((json_t *)written)) : json_new_object(arena);

    stamp_merge(own, stamp_identity_removal(arena));
    return own;
}

struct error *record_stamp(struct change *change, struct memory *memory, const json_t *changes)
{
    struct error *err = record_identity(change, memory);
    json_t *keys = json_new_object(change->arena);

    if (err)
        return err;
    if (!memory->own_stamp)
        memory->own_stamp = first_stamp(change->arena, memory);
    json_set_text(keys, STAMP_ID, memory->id);
    if (!json_object_get(memory->own_stamp, STAMP_VERIFIED)) {
        json_set_text(keys, STAMP_VERIFIED, verified_name(memory->stated));
        json_set_text(keys, STAMP_VERIFIED_DATE,
                      clock_format_day(change->arena, memory->stated_day));
        json_set_present(keys, STAMP_EVIDENCE, memory->text_changed ? NULL : memory->evidence);
    }
    if (!json_object_get(memory->own_stamp, STAMP_TEXT_HASH))
        json_set_text(keys, STAMP_TEXT_HASH, memory->text_hash);
    json_object_update(keys, (json_t *)changes);
    return record_stamp_keys(change, memory, keys);
}

static const char *fit_to_keep(struct arena *arena, const char *text, size_t limit)
{
    return text ? text_shorten(arena, span_copy(arena, secret_mask(arena, span_of(text))), limit)
                : NULL;
}

bool record_is_private(struct change *change, const struct new_evidence *new_evidence)
{
    struct cited_place place;

    if (!new_evidence->roots || !new_evidence->evidence ||
        !cited_place_find(&place, change->arena, change->vault, new_evidence->roots,
                          new_evidence->root, new_evidence->evidence))
        return false;

    /* A tracked link may lead to an ignored file. */
    struct arena *scratch = arena_new();
    const char *folder = place.root->folder;
    const char *path =
        path_within(path_resolve(scratch, path_join(scratch, folder, place.path)), folder);
    bool is_ignored = path && *path && ignores_file(ignores_new(scratch, folder), path);

    arena_free(scratch);
    return is_ignored;
}

static json_t *entry_of(struct change *change, const struct memory *memory,
                        const struct new_evidence *new_evidence, const char *type)
{
    struct arena *arena = change->arena;
    json_t *entry = new_entry(arena, text_or(new_evidence->type, type));

    json_set_text(entry, "verified", verified_name(new_evidence->verified));
    json_set_present(entry, "date", new_evidence->date);
    json_set_present(entry, "evidence", new_evidence->evidence);
    if (new_evidence->excerpt && !record_is_private(change, new_evidence))
        json_set_text(entry, "excerpt", fit_to_keep(arena, new_evidence->excerpt, EXCERPT_LENGTH));
    json_set_present(entry, "reason", fit_to_keep(arena, new_evidence->reason, WHOLE_NOTE_LENGTH));
    json_set_present(entry, "source", new_evidence->source);
    json_set_present(entry, "channel", new_evidence->channel);
    json_set_present(entry, "root", new_evidence->root);
    json_set_present(entry, "host", new_evidence->host);
    if (new_evidence->witnessed)
        json_set_flag(entry, "witnessed", true);
    if (new_evidence->check)
        json_object_set_new(entry, "check", json_deep_copy(new_evidence->check));
    if (new_evidence->roots && new_evidence->evidence &&
        new_evidence->verified == VERIFIED_MEASURED && !new_evidence->date &&
        !new_evidence->is_unwatched)
        json_object_set(entry, "cited",
                        cited_file(arena, change->vault, new_evidence->roots,
                                   text_or(new_evidence->root, memory->rule->root),
                                   new_evidence->evidence));
    if (!ledger_latest_with(&memory->ledger, "terms", memory->text_hash))
        json_object_set(
            entry, "terms",
            vocabulary_pin(arena, &graph_declarations(change->vault)->vocabulary, memory->stamp));
    json_object_update(entry, (json_t *)new_evidence->more);
    return entry;
}

/* A check that was written for the old words is kept only if it fits the new ones. */
static void drop_outgrown_check(json_t *changes, struct change *change, const struct memory *memory)
{
    const json_t *check = json_object_get(memory->own_stamp, STAMP_CHECK);

    if (!memory->text_changed || !check)
        return;

    struct exhibits promise = check_promise(change->arena, check);

    if (fit_judge(change->arena, memory->text, memory_context(memory), &promise).grade == FIT_WHOLE)
        return;
    json_object_set_new(changes, STAMP_CHECK, json_null());
    vault_warn(
        change->vault,
        "%s:%zu: removed the check that was written for its earlier words; to keep it, use 'doxa stamp %s measured --check '%s''",
        memory->path, memory->line, memory->id, yaml_format(change->arena, check, YAML_IN_FILE));
}

struct error *record_support(struct change *change, struct memory *memory,
                             const struct new_evidence *new_evidence)
{
    const char *date =
        text_or(new_evidence->date, clock_format_day(change->arena, change->vault->today));
    bool outranks = !memory->verified || memory->text_changed ||
                    new_evidence->verified > memory->stated ||
                    (new_evidence->verified == memory->stated &&
                     (!new_evidence->date || clock_parse_day(date) >= memory->stated_day));
    json_t *changes = json_new_object(change->arena);
    struct error *err =
        record_entry(change, memory, entry_of(change, memory, new_evidence, ENTRY_CONFIRMATION));

    if (err)
        return err;
    if (outranks || new_evidence->lowers) {
        json_set_text(changes, STAMP_VERIFIED, verified_name(new_evidence->verified));
        json_set_text(changes, STAMP_VERIFIED_DATE, date);
        if (new_evidence->evidence || new_evidence->verified != memory->stated ||
            memory->text_changed)
            json_set_text(changes, STAMP_EVIDENCE, new_evidence->evidence);
        json_set_text(changes, STAMP_TEXT_HASH, memory->text_hash);
        json_set_text(changes, STAMP_STALE_SINCE, NULL);
        if (!text_equal(new_evidence->channel, CHANNEL_CHECK))
            drop_outgrown_check(changes, change, memory);
    }
    if (!memory->dispute)
        json_set_text(changes, STAMP_DISPUTED_SINCE, NULL);
    return record_stamp(change, memory, changes);
}

struct error *record_dispute(struct change *change, struct memory *memory,
                             const struct new_evidence *new_evidence)
{
    json_t *changes = json_new_object(change->arena);
    struct error *err =
        record_entry(change, memory, entry_of(change, memory, new_evidence, ENTRY_DEFEATER));

    if (!json_object_get(memory->own_stamp, STAMP_DISPUTED_SINCE))
        json_set_text(changes, STAMP_DISPUTED_SINCE,
                      clock_format_day(change->arena, change->vault->today));
    return err ? err : record_stamp(change, memory, changes);
}

json_t *record_withdrawal_entry(struct arena *arena, const struct strings *entries,
                                const char *reason)
{
    json_t *entry = new_entry(arena, ENTRY_WITHDRAWAL);

    json_object_set(entry, "withdraws", strings_json(arena, entries));
    json_set_present(entry, "reason", reason);
    return entry;
}

struct error *record_withdrawal(struct change *change, struct memory *memory,
                                const struct strings *entries, const char *reason)
{
    struct error *err =
        entries->count
            ? record_entry(change, memory, record_withdrawal_entry(change->arena, entries, reason))
            : NULL;

    if (err || memory->dispute || !json_object_get(memory->own_stamp, STAMP_DISPUTED_SINCE))
        return err;
    return record_stamp_keys(change, memory,
                             json_own(change->arena, json_pack("{sn}", STAMP_DISPUTED_SINCE)));
}
