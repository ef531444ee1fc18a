#include "memory/loaded_note.h"

#include "base/clock.h"
#include "index/lookup.h"
#include "memory/rewind.h"
#include "memory/stamp_copy.h"
#include "memory/twins.h"

struct loaded_note_loader {
    struct loaded_note *loaded_note;
    struct arena *arena;
    struct vault *vault;
    struct map ages, occurrences;
    struct map *holders; /* by id: one note may hold very many copies of a stamp */
    bool is_draft;
    struct map originals; /* in a draft: an id to the stamp that keeps it */
};

/* The index knows where the stamps stood when the note was saved. In a draft, the first whose words
 * still match keeps an id, as it will there. */
static void find_originals(struct loaded_note_loader *loader)
{
    const struct note *note = &loader->loaded_note->note;

    if (json_get_text(note->stamp.keys, "id"))
        map_put(&loader->originals, loader->arena, json_get_text(note->stamp.keys, "id"),
                &note->stamp);
    for (int needs_match = 1; needs_match >= 0; needs_match--) {
        ARRAY_EACH (claim, &note->claims) {
            const char *id = json_get_text(claim->stamp.keys, "id");

            if (id && !map_get(&loader->originals, id) &&
                (!needs_match ||
                 text_equal(json_get_text(claim->stamp.keys, "words"), claim->text_hash)))
                map_put(&loader->originals, loader->arena, id, &claim->stamp);
        }
    }
}

static struct claim_places holders_of(const struct loaded_note_loader *loader, const char *id)
{
    struct claim_places *holders = map_ensure(loader->holders, loader->arena, id, sizeof *holders);

    if (!holders->count)
        *holders = index_stamps_with_id(loader->arena, loader->vault->index, id);
    return *holders;
}

static bool is_copy(const struct loaded_note_loader *loader, const struct stamp *stamp,
                    int64_t position)
{
    const char *id = json_get_text(stamp->keys, "id");
    struct claim_places holders = id ? holders_of(loader, id) : (struct claim_places){0};

    if (id && loader->is_draft)
        return (holders.count && !text_equal(holders.items[0].path, loader->loaded_note->path)) ||
               map_get(&loader->originals, id) != stamp;
    return holders.count > 1 && !(text_equal(holders.items[0].path, loader->loaded_note->path) &&
                                  holders.items[0].position == position);
}

static bool speaks_for_a_memory(const json_t *keys)
{
    return json_object_get(keys, "id") || json_object_get(keys, "verified") ||
           json_object_get(keys, "check");
}

static void take_stamp(struct memory *memory, const struct loaded_note_loader *loader,
                       const struct stamp *stamp, int64_t position)
{
    const char *id = json_get_text(stamp->keys, "id");

    if (is_copy(loader, stamp, position)) {
        memory->copied_id = id;
    } else if (stamp->keys && (position != WHOLE_NOTE || speaks_for_a_memory(stamp->keys))) {
        memory->id = id;
        memory->own_stamp = json_own(loader->arena, json_copy(stamp->keys));
    }
}

/* A ledger that is about a twin which has gone is passed over, and its number with it. */
static struct error *locate_ledger(struct memory *memory, const struct loaded_note_loader *loader)
{
    const int64_t *twins = map_get(&loader->occurrences, memory->text_hash);
    struct error *err;

    while ((memory->id =
                index_id_at_location(loader->arena, loader->vault->index,
                                     (struct ledger_location){NULL, memory->path, memory->text_hash,
                                                              memory->occurrence}))) {
        if ((err = vault_read_ledger(&memory->ledger, loader->arena, loader->vault, memory->id)) ||
            !twins_is_mistaken(loader->arena, memory))
            return err;
        memory->ledger = (struct ledger){0};
        memory->occurrence += *twins;
    }
    return NULL;
}

static struct error *take_ledger(struct memory *memory, const struct loaded_note_loader *loader)
{
    struct error *err =
        memory->id ? vault_read_ledger(&memory->ledger, loader->arena, loader->vault, memory->id)
                   : locate_ledger(memory, loader);

    if (err)
        return err;
    if (memory->ledger.damaged_lines.count)
        vault_warn(loader->vault, "%s:%zu: a damaged entry is left out; see 'doxa lint'",
                   vault_ledger_path(loader->arena, memory->id),
                   memory->ledger.damaged_lines.items[0]);

    const struct entry *held = ledger_latest(&memory->ledger, ENTRY_STAMP, memory->text_hash);

    if (held && json_is_object(json_object_get(held->json, "stamp"))) {
        memory->own_stamp =
            json_own(loader->arena, json_copy(json_object_get(held->json, "stamp")));
        memory->stamp_place = STAMP_IN_LEDGER;
    } else {
        memory->own_stamp = stamp_copy_restore(loader->arena, memory->own_stamp, &memory->ledger,
                                               memory->text_hash);
    }
    return NULL;
}

static void inherit(json_t *stamp, const json_t *from, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (json_object_get(from, keys[i]))
            json_object_set(stamp, keys[i], json_object_get(from, keys[i]));
}

static enum claim_role role_of(const struct memory *memory)
{
    enum claim_role role = memory->claim ? memory->claim->role : ROLE_FACT;

    role_parse(&role, json_get_text(memory->stamp, "role"));
    return role;
}

void memory_reassess(struct memory *memory, struct arena *arena, struct vault *vault)
{
    static const char *const shared[] = {"class", "kind",          "load_bearing", "category",
                                         "scope", "valid_from",    "valid_until",  "holder",
                                         "chain", "superseded_by", "retracted",    "reason"};
    static const char *const verification[] = {"verified", "verified_date", "evidence"};
    const char *stamped_words = json_get_text(memory->own_stamp, "words");

    if (json_object_get(memory->own_stamp, "verified"))
        memory->stamped_by = NULL;
    if (!memory->stamped_by)
        memory->text_changed = stamped_words && !text_equal(stamped_words, memory->text_hash);
    memory->stamp = json_new_object(arena);
    inherit(memory->stamp, memory->loaded_note->note.stamp.keys, shared, COUNT_OF(shared));
    if (memory->stamped_by)
        inherit(memory->stamp, memory->stamped_by->stamp, verification, COUNT_OF(verification));
    json_object_update(memory->stamp, memory->own_stamp);
    if (vault->until != INT64_MAX)
        rewind_memory(memory, arena, vault->today);
    memory->role = role_of(memory);
    memory_assess(memory, arena, vault);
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

static struct memory bare_claim(struct loaded_note_loader *loader, const struct claim *claim)
{
    const struct loaded_note *loaded_note = loader->loaded_note;
    const int64_t *since = map_get(&loader->ages, claim->text_hash);
    int64_t *seen = map_ensure(&loader->occurrences, loader->arena, claim->text_hash, sizeof *seen),
            today = loader->vault->today;

    return (struct memory){
        .loaded_note = loaded_note,
        .claim = claim,
        .path = loaded_note->path,
        .text = claim->text,
        .text_hash = claim->text_hash,
        .line = claim->line,
        .occurrence = (*seen)++,
        .since = since && clock_day(*since) < today ? clock_day(*since) : today,
        .unborn = loader->vault->until != INT64_MAX && (!since || clock_day(*since) > today),
        .stamp_place = claim->stamp.yaml.data
                           ? STAMP_IN_COMMENT
                           : default_stamp_place(loaded_note, loaded_note->note.claims.count == 1)};
}

static struct memory *bare_whole(const struct loaded_note_loader *loader)
{
    const struct loaded_note *loaded_note = loader->loaded_note;
    struct memory *whole = arena_alloc(loader->arena, sizeof *whole);
    struct strings texts = {0};

    *whole = (struct memory){
        .loaded_note = loaded_note,
        .path = loaded_note->path,
        .text_hash = note_text_hash(loader->arena, &loaded_note->note),
        .line = loaded_note->claims.count ? loaded_note->claims.items[0].line : 1,
        .occurrence = WHOLE_NOTE,
        .since = loaded_note->claims.count ? NO_DAY : loader->vault->today,
        .stamp_place = default_stamp_place(loaded_note, true) == STAMP_IN_FRONTMATTER
                           ? STAMP_IN_FRONTMATTER
                           : STAMP_IN_LEDGER};
    ARRAY_EACH (claim, &loaded_note->claims) {
        ARRAY_PUSH(loader->arena, &texts, claim->text);
        whole->unborn = claim->unborn && (whole->unborn || claim == loaded_note->claims.items);
        whole->since = claim->since > whole->since ? claim->since : whole->since;
    }
    whole->text = texts.count ? strings_join(loader->arena, &texts, "\n")
                              : text_or(loaded_note->note.title, "");
    return whole;
}

/* The claim that the frontmatter was made for, even if others have been written since. */
static struct memory *frontmatter_owner(const struct loaded_note *loaded_note)
{
    const char *text_hash = json_get_text(loaded_note->note.stamp.keys, "words");

    ARRAY_EACH (memory, &loaded_note->claims)
        if (!memory->claim->stamp.yaml.data &&
            (loaded_note->claims.count == 1 || text_equal(memory->text_hash, text_hash)))
            return memory;
    return NULL;
}

static void take_frontmatter(struct memory *memory, const struct loaded_note_loader *loader)
{
    const struct stamp *stamp = &loader->loaded_note->note.stamp;

    take_stamp(memory, loader, stamp, WHOLE_NOTE);
    if ((memory->own_stamp || memory->copied_id) && !strings_contain(&stamp->foreign, "verified"))
        memory->stamp_place = STAMP_IN_FRONTMATTER;
}

/* A note's stamp covers the claims that it was made for; after an edit, it covers all and is void.
 */
static void inherit_stamp(const struct loaded_note_loader *loader)
{
    struct loaded_note *loaded_note = loader->loaded_note;
    const struct memory *whole = loaded_note->whole;
    size_t extent = whole->text_changed ? note_hash_extent(loader->arena, &loaded_note->note,
                                                           json_get_text(whole->own_stamp, "words"))
                                        : 0;

    for (size_t i = 0; i < (extent ? extent : loaded_note->claims.count); i++) {
        loaded_note->claims.items[i].stamped_by = whole;
        loaded_note->claims.items[i].text_changed = whole->text_changed && !extent;
    }
}

static struct error *load_whole(const struct loaded_note_loader *loader, struct memory *owner)
{
    struct loaded_note *loaded_note = loader->loaded_note;
    struct error *err;

    if (loaded_note->claims.count == 1 &&
        (owner || !speaks_for_a_memory(loaded_note->note.stamp.keys))) {
        loaded_note->whole = loaded_note->claims.items;
        return NULL;
    }
    loaded_note->whole = bare_whole(loader);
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

static struct error *load_memories(struct loaded_note_loader *loader)
{
    struct loaded_note *loaded_note = loader->loaded_note;
    size_t count = loaded_note->note.claims.count;
    struct error *err;

    loaded_note->claims.items =
        arena_array(loader->arena, count, sizeof *loaded_note->claims.items);
    loaded_note->claims.count = loaded_note->claims.capacity = count;
    for (size_t i = 0; i < count; i++) {
        loaded_note->claims.items[i] = bare_claim(loader, &loaded_note->note.claims.items[i]);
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
        memory_reassess(memory, loader->arena, loader->vault);
    }
    return NULL;
}

static struct error *load(struct loaded_note **out, struct loaded_note_loader *loader,
                          const char *path, struct span bytes)
{
    struct arena *arena = loader->arena;
    struct loaded_note *loaded_note = loader->loaded_note = arena_alloc(arena, sizeof *loaded_note);
    struct error *err = note_read(&loaded_note->note, arena, bytes);

    if (err)
        return error_context(err, "%s", path);
    loaded_note->path = arena_strdup(arena, path);
    note_assign_roles(&loaded_note->note, path);
    loaded_note->bytes = bytes;
    loaded_note->rule = vault_rule(loader->vault, path);
    *out = loaded_note;
    loader->holders = arena_alloc(arena, sizeof *loader->holders);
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
    return load(out, &(struct loaded_note_loader){.arena = arena, .vault = vault}, path, bytes);
}

struct error *load_draft_note(struct loaded_note **out, struct arena *arena, struct vault *vault,
                              const char *path, struct span bytes)
{
    return load(out, &(struct loaded_note_loader){.arena = arena, .vault = vault, .is_draft = true},
                path, bytes);
}

struct memory *loaded_note_find_id(const struct loaded_note *loaded_note, const char *id)
{
    ARRAY_EACH (memory, &loaded_note->claims)
        if (text_equal(memory->id, id))
            return memory;
    return text_equal(loaded_note->whole->id, id) ? loaded_note->whole : NULL;
}

bool loaded_note_has_own_memory(const struct loaded_note *loaded_note)
{
    return !loaded_note->whole->claim && (loaded_note->whole->id || loaded_note->whole->own_stamp);
}
