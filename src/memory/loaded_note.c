#include "memory/loaded_note.h"

#include "base/clock.h"
#include "belief/old_hashes.h"
#include "index/lookup.h"

#include "memory/stamp_copy.h"
#include "memory/twins.h"
#include "vault/settings_notes.h"
#include "vault/shared_ledger.h"

struct note_loader {
    struct loaded_note *loaded_note;
    struct arena *arena;
    struct vault *vault;
    struct map ages, occurrences;
    struct map *stamps; /* by id: one note may hold very many copies of a stamp */
    bool is_draft;
    struct map originals; /* in a draft: an id to the stamp that keeps it */
};

/* The index knows where the stamps stood when the note was saved. In a draft, the first whose words
 * still match keeps an id, as it will there. */
static void find_originals(struct note_loader *loader)
{
    const struct note *note = &loader->loaded_note->note;

    if (json_get_text(note->stamp.keys, STAMP_ID))
        map_put(&loader->originals, loader->arena, json_get_text(note->stamp.keys, STAMP_ID),
                &note->stamp);
    for (int needs_match = 1; needs_match >= 0; needs_match--) {
        ARRAY_EACH (claim, &note->claims) {
            const char *id = json_get_text(claim->stamp.keys, STAMP_ID);

            if (id && !map_get(&loader->originals, id) &&
                (!needs_match ||
                 text_equal(json_get_text(claim->stamp.keys, STAMP_TEXT_HASH), claim->text_hash)))
                map_put(&loader->originals, loader->arena, id, &claim->stamp);
        }
    }
}

static struct claim_places stamps_with_id(const struct note_loader *loader, const char *id)
{
    struct claim_places *stamps = map_ensure(loader->stamps, loader->arena, id, sizeof *stamps);

    if (!stamps->count)
        *stamps = index_stamps_with_id(loader->arena, loader->vault->index, id);
    return *stamps;
}

static bool is_copy(const struct note_loader *loader, const struct stamp *stamp, int64_t position)
{
    const char *id = json_get_text(stamp->keys, STAMP_ID);
    struct claim_places stamps = id ? stamps_with_id(loader, id) : (struct claim_places){0};

    if (id && loader->is_draft)
        return (stamps.count && !text_equal(stamps.items[0].path, loader->loaded_note->path)) ||
               map_get(&loader->originals, id) != stamp;
    return stamps.count > 1 && !(text_equal(stamps.items[0].path, loader->loaded_note->path) &&
                                 stamps.items[0].position == position);
}

static bool speaks_for_a_memory(const json_t *keys)
{
    return json_object_get(keys, STAMP_ID) || json_object_get(keys, STAMP_VERIFIED) ||
           json_object_get(keys, STAMP_CHECK);
}

static void take_stamp(struct memory *memory, const struct note_loader *loader,
                       const struct stamp *stamp, int64_t position)
{
    const char *id = json_get_text(stamp->keys, STAMP_ID);

    if (is_copy(loader, stamp, position)) {
        memory->copied_id = id;
    } else if (stamp->keys && (position != WHOLE_NOTE || speaks_for_a_memory(stamp->keys))) {
        memory->id = id;
        memory->own_stamp = json_own(loader->arena, json_copy(stamp->keys));
    }
}

/* Finds the ledger of a memory that no stamp in the note names. Ledgers whose duplicate claim was
 * deleted are skipped, so that they do not take an occurrence number. */
static struct error *locate_ledger(struct memory *memory, const struct note_loader *loader,
                                   const char *text_hash)
{
    const int64_t *twins = map_get(&loader->occurrences, memory->text_hash);

    for (;;) {
        struct ledger_location here = {NULL, memory->path, text_hash, memory->occurrence};

        memory->id = index_id_at_location(loader->arena, loader->vault->index, here);
        if (!memory->id)
            return NULL;

        struct error *err =
            vault_read_ledger(&memory->ledger, loader->arena, loader->vault, memory->id);

        if (err || !twins_is_mistaken(loader->arena, memory))
            return err;
        memory->ledger = (struct ledger){0};
        memory->occurrence += *twins;
    }
}

static struct error *read_ledger(struct memory *memory, const struct note_loader *loader)
{
    if (memory->id)
        return vault_read_ledger(&memory->ledger, loader->arena, loader->vault, memory->id);

    struct error *err = locate_ledger(memory, loader, memory->text_hash);

    if (err || memory->id || memory->claim || !index_has_whole_note_ledgers(loader->vault->index))
        return err;
    return locate_ledger(memory, loader,
                         note_hash_as_typed(loader->arena, &loader->loaded_note->note));
}

/* A ledger has too little of a whole note's text to update the hashes of format 1 by itself. */
static void update_whole_note_hashes(struct memory *memory, struct arena *arena)
{
    const char *stored = memory->text_hash, *today = stored;

    ARRAY_EACH (entry, &memory->ledger) {
        if (!entry->text_hash ||
            json_integer_value(json_object_get(entry->json, "occurrence")) >= 0)
            continue;
        if (!text_equal(entry->text_hash, stored)) {
            stored = entry->text_hash;
            today = note_update_hash(arena, &memory->loaded_note->note, stored);
        }
        entry->text_hash = today;
    }
}

static struct error *take_ledger(struct memory *memory, const struct note_loader *loader)
{
    struct arena *arena = loader->arena;
    struct error *err = read_ledger(memory, loader);

    if (err)
        return err;
    if (memory->ledger.damaged_lines.count)
        vault_warn(loader->vault, "%s: a damaged entry is left out; see 'doxa lint'",
                   ledger_place_of_line(arena, loader->vault, memory->id,
                                        memory->ledger.damaged_lines.items[0]));
    update_whole_note_hashes(memory, arena);

    const struct entry *held = ledger_latest(&memory->ledger, ENTRY_STAMP, memory->text_hash);
    json_t *in_ledger = held ? json_object_get(held->json, "stamp") : NULL;

    if (json_is_object(in_ledger)) {
        memory->own_stamp = json_own(arena, json_copy(in_ledger));
        memory->stamp_place = STAMP_IN_LEDGER;
    }

    const char *stamped = json_get_text(memory->own_stamp, STAMP_TEXT_HASH);

    if (stamped && !text_equal(stamped, memory->text_hash))
        json_set_text(memory->own_stamp, STAMP_TEXT_HASH,
                      ledger_update_hash(&memory->ledger, stamped));
    if (!json_is_object(in_ledger))
        memory->own_stamp =
            stamp_copy_restore(arena, memory->own_stamp, &memory->ledger, memory->text_hash);
    return NULL;
}

static enum stamp_place default_stamp_place(const struct loaded_note *loaded_note, bool is_whole)
{
    const struct note *note = &loaded_note->note;

    if (loaded_note->rule.stamps == STAMPS_LEDGER || note->stamp.problem)
        return STAMP_IN_LEDGER;
    return is_whole && loaded_note->rule.stamps == STAMPS_FRONTMATTER && !note->has_other_header &&
                   !stamp_is_crowded(&note->stamp)
               ? STAMP_IN_FRONTMATTER
               : STAMP_IN_COMMENT;
}

static bool has_own_stamp(const struct claim *claim)
{
    return claim->stamp.yaml.data || claim->typed.keys;
}

static enum stamp_place stamp_place_of(const struct loaded_note *loaded_note,
                                       const struct claim *claim)
{
    const struct note *note = &loaded_note->note;

    if (!claim_is_prose(claim))
        return STAMP_IN_LEDGER;
    if (has_own_stamp(claim))
        return STAMP_IN_COMMENT;
    return default_stamp_place(loaded_note,
                               note->prose_count == 1 && note->prose_blocks.count == 1);
}

/* The first of the note's prose claims, or NULL. */
static struct memory *first_prose(const struct loaded_note *loaded_note)
{
    ARRAY_EACH (memory, &loaded_note->claims)
        if (claim_is_prose(memory->claim))
            return memory;
    return NULL;
}

static struct memory unassessed_claim(struct note_loader *loader, const struct claim *claim)
{
    const struct loaded_note *loaded_note = loader->loaded_note;
    const int64_t *since = map_get(&loader->ages, claim->text_hash);
    int64_t *seen = map_ensure(&loader->occurrences, loader->arena, claim->text_hash, sizeof *seen),
            today = loader->vault->today;

    return (struct memory){.loaded_note = loaded_note,
                           .rule = &loaded_note->rule,
                           .claim = claim,
                           .path = loaded_note->path,
                           .text = claim->text,
                           .text_hash = claim->text_hash,
                           .line = claim->line,
                           .occurrence = (*seen)++,
                           .since = since && clock_day(*since) < today ? clock_day(*since) : today,
                           .unborn = loader->vault->until != INT64_MAX &&
                                     (!since || clock_day(*since) > today),
                           .stamp_place = stamp_place_of(loaded_note, claim)};
}

static struct memory *unassessed_whole(const struct note_loader *loader)
{
    const struct loaded_note *loaded_note = loader->loaded_note;
    struct memory *whole = arena_alloc(loader->arena, sizeof *whole);
    const struct memory *first = first_prose(loaded_note);
    struct strings texts = {0};

    *whole = (struct memory){.loaded_note = loaded_note,
                             .rule = &loaded_note->rule,
                             .path = loaded_note->path,
                             .text_hash = note_text_hash(loader->arena, &loaded_note->note),
                             .line = first ? first->line : 1,
                             .occurrence = WHOLE_NOTE,
                             .since = first ? NO_DAY : loader->vault->today,
                             .stamp_place =
                                 default_stamp_place(loaded_note, true) == STAMP_IN_FRONTMATTER
                                     ? STAMP_IN_FRONTMATTER
                                     : STAMP_IN_LEDGER};
    ARRAY_EACH (claim, &loaded_note->claims) {
        if (!claim_is_prose(claim->claim))
            continue;
        ARRAY_PUSH(loader->arena, &texts, claim->text);
        whole->unborn = claim->unborn && (whole->unborn || claim == first);
        whole->since = claim->since > whole->since ? claim->since : whole->since;
    }
    whole->text = texts.count ? strings_join(loader->arena, &texts, "\n")
                              : text_or(loaded_note->note.title, "");
    return whole;
}

/* The claim that the frontmatter was made for, even if others have been written since. */
static struct memory *frontmatter_owner(const struct loaded_note *loaded_note)
{
    const char *text_hash = json_get_text(loaded_note->note.stamp.keys, STAMP_TEXT_HASH);

    ARRAY_EACH (memory, &loaded_note->claims)
        if (claim_is_prose(memory->claim) && !has_own_stamp(memory->claim) &&
            (loaded_note->note.prose_count == 1 || text_equal(memory->text_hash, text_hash)))
            return memory;
    return NULL;
}

static void take_frontmatter(struct memory *memory, const struct note_loader *loader)
{
    const struct stamp *stamp = &loader->loaded_note->note.stamp;

    take_stamp(memory, loader, stamp, WHOLE_NOTE);
    if ((memory->own_stamp || memory->copied_id) &&
        !strings_contain(&stamp->foreign, STAMP_VERIFIED))
        memory->stamp_place = STAMP_IN_FRONTMATTER;
}

/* A note's stamp covers the claims that it was made for; after an edit, it covers all and is void.
 */
static void inherit_stamp(const struct note_loader *loader)
{
    struct loaded_note *loaded_note = loader->loaded_note;
    const struct memory *whole = loaded_note->whole;
    size_t extent = whole->text_changed
                        ? note_hash_extent(loader->arena, &loaded_note->note,
                                           json_get_text(whole->own_stamp, STAMP_TEXT_HASH))
                        : 0;

    size_t left = extent ? extent : loaded_note->claims.count;

    ARRAY_EACH (memory, &loaded_note->claims) {
        if (left && claim_is_prose(memory->claim)) {
            memory->stamped_by = whole;
            memory->text_changed = whole->text_changed && !extent;
            left--;
        }
    }
}

/* Whether a ledger is about the whole of a note that format 1 saw more claims in, or none. */
static bool is_recorded_as_whole(const struct note_loader *loader)
{
    const struct loaded_note *loaded_note = loader->loaded_note;
    const struct note *note = &loaded_note->note;

    if (!note->blockless_hash && !(note->kept && note->prose_blocks.count > 1))
        return false;
    return index_whole_note_ids(loader->arena, loader->vault->index, loaded_note->path).count > 0;
}

static struct error *load_whole(const struct note_loader *loader, struct memory *owner)
{
    struct loaded_note *loaded_note = loader->loaded_note;
    struct error *err;

    if (loaded_note->note.prose_count == 1 && !is_recorded_as_whole(loader) &&
        (owner || !speaks_for_a_memory(loaded_note->note.stamp.keys))) {
        loaded_note->whole = first_prose(loaded_note);
        return NULL;
    }
    loaded_note->whole = unassessed_whole(loader);
    if (!owner)
        take_frontmatter(loaded_note->whole, loader);
    else
        loaded_note->whole->stamp_place = STAMP_IN_LEDGER;
    if ((err = take_ledger(loaded_note->whole, loader)))
        return err;
    memory_reassess(loaded_note->whole, loader->arena, loader->vault);
    if (loaded_note->whole->verified)
        inherit_stamp(loader);
    return NULL;
}

static void take_later_triage(const struct entry **latest, const struct ledger *ledger,
                              bool is_claims)
{
    ARRAY_EACH (entry, ledger) {
        bool is_about_note = !is_claims || json_get_flag(entry->json, "whole_note", false);

        if (!entry->withdrawn && text_equal(entry->type, ENTRY_TRIAGE) && is_about_note &&
            (!*latest || entry->order >= (*latest)->order))
            *latest = entry;
    }
}

/* `stamp NOTE not-a-claim` is about the file, and so outlasts changes to its words. */
static struct error *find_whether_set_aside(const struct note_loader *loader)
{
    struct loaded_note *loaded_note = loader->loaded_note;
    struct strings ids =
        index_whole_note_ids(loader->arena, loader->vault->index, loaded_note->path);
    const struct entry *latest = NULL;

    ARRAY_EACH (id, &ids) {
        struct ledger earlier;

        if (text_equal(*id, loaded_note->whole->id))
            continue;

        struct error *err = vault_read_ledger(&earlier, loader->arena, loader->vault, *id);

        if (err)
            return err;
        take_later_triage(&latest, &earlier, false);
    }
    ARRAY_EACH (memory, &loaded_note->claims)
        take_later_triage(&latest, &memory->ledger, true);
    if (!loaded_note->whole->claim)
        take_later_triage(&latest, &loaded_note->whole->ledger, false);
    loaded_note->is_set_aside = latest && json_get_flag(latest->json, "not_a_claim", true);
    return NULL;
}

static struct error *load_memories(struct note_loader *loader)
{
    struct loaded_note *loaded_note = loader->loaded_note;
    size_t count = loaded_note->note.claims.count;
    struct error *err;

    loaded_note->claims.items =
        arena_array(loader->arena, count, sizeof *loaded_note->claims.items);
    loaded_note->claims.count = loaded_note->claims.capacity = count;
    for (size_t i = 0; i < count; i++) {
        loaded_note->claims.items[i] = unassessed_claim(loader, &loaded_note->note.claims.items[i]);
        take_stamp(&loaded_note->claims.items[i], loader, &loaded_note->note.claims.items[i].stamp,
                   (int64_t)i);
    }

    struct memory *owner = frontmatter_owner(loaded_note);

    if (owner)
        take_frontmatter(owner, loader);
    if ((err = twins_renumber(loaded_note, loader->arena, loader->vault)) ||
        (err = load_whole(loader, owner)))
        return err;
    ARRAY_EACH (memory, &loaded_note->claims) {
        if ((err = take_ledger(memory, loader)))
            return err;
    }
    if ((err = find_whether_set_aside(loader)))
        return err;
    if (loaded_note->is_set_aside && !loaded_note->whole->claim)
        memory_reassess(loaded_note->whole, loader->arena, loader->vault);
    ARRAY_EACH (memory, &loaded_note->claims)
        memory_reassess(memory, loader->arena, loader->vault);
    return NULL;
}

/* The index has worked out which blocks a ledger keeps whole, and both must count claims alike. */
static void keep_recorded_blocks(const struct note_loader *loader, const char *path)
{
    struct strings hashes = index_kept_blocks(loader->arena, loader->vault->index, path);
    struct map *kept = arena_alloc(loader->arena, sizeof *kept);

    ARRAY_EACH (text_hash, &hashes)
        map_put(kept, loader->arena, *text_hash, *text_hash);
    if (hashes.count)
        note_keep_whole(&loader->loaded_note->note, loader->arena, kept);
}

static struct error *load(struct loaded_note **out, struct note_loader *loader, const char *path,
                          struct span bytes)
{
    struct arena *arena = loader->arena;
    struct loaded_note *loaded_note = loader->loaded_note = arena_alloc(arena, sizeof *loaded_note);
    const struct settings *settings = &loader->vault->settings;
    /* An editor hands over text that it has decoded. */
    struct error *err = loader->is_draft
                            ? note_read_as(&loaded_note->note, arena, bytes, "UTF-8")
                            : settings_read_note(&loaded_note->note, arena, settings, path, bytes);

    if (err)
        return error_context(err, "%s", path);
    loaded_note->path = arena_strdup(arena, path);
    keep_recorded_blocks(loader, path);
    note_assign_roles(&loaded_note->note, path);
    loaded_note->bytes = bytes;
    loaded_note->rule = vault_rule(loader->vault, path);
    *out = loaded_note;
    loader->stamps = arena_alloc(arena, sizeof *loader->stamps);
    loader->ages = index_ages(arena, loader->vault->index, path);
    if (loader->is_draft)
        find_originals(loader);
    err = load_memories(loader);
    return error_first(err, index_error(loader->vault->index));
}

struct error *load_note(struct loaded_note **out, struct arena *arena, struct vault *vault,
                        const char *path)
{
    struct span bytes;
    struct error *err = vault_read(&bytes, arena, vault, path);

    if (err)
        return err;
    if (!bytes.data)
        return error_new(ERROR_MISSING, "%s: no such note", path);
    return load(out, &(struct note_loader){.arena = arena, .vault = vault}, path, bytes);
}

struct error *load_draft_note(struct loaded_note **out, struct arena *arena, struct vault *vault,
                              const char *path, struct span bytes)
{
    return load(out, &(struct note_loader){.arena = arena, .vault = vault, .is_draft = true}, path,
                bytes);
}

struct memory *loaded_note_find_id(const struct loaded_note *loaded_note, const char *id)
{
    ARRAY_EACH (memory, &loaded_note->claims)
        if (text_equal(memory->id, id))
            return memory;
    return text_equal(loaded_note->whole->id, id) ? loaded_note->whole : NULL;
}

struct memory *loaded_note_find_same(const struct loaded_note *loaded_note,
                                     const struct memory *memory)
{
    ARRAY_EACH (claim, &loaded_note->claims)
        if (claim->line == memory->line && text_equal(claim->text_hash, memory->text_hash))
            return claim;
    return NULL;
}

bool loaded_note_has_own_memory(const struct loaded_note *loaded_note)
{
    return !loaded_note->whole->claim && (loaded_note->whole->id || loaded_note->whole->own_stamp);
}
