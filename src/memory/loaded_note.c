#include "memory/loaded_note.h"

#include "base/clock.h"
#include "index/lookup.h"
#include "memory/rewind.h"
#include "memory/twins.h"

struct loader {
    struct sheet *sheet;
    struct arena *arena;
    struct vault *vault;
    struct map ages, occurrences;
    struct map *holders; /* by id: one note may hold very many copies of a stamp */
    bool is_draft;
    struct map originals; /* in a draft: an id to the stamp that keeps it */
};

/* The index knows where the stamps stood when the note was saved. In a draft, the first whose words
 * still match keeps an id, as it will there. */
static void find_originals(struct loader *loader)
{
    const struct note *note = &loader->sheet->note;

    if (json_get_text(note->stamp.keys, "id"))
        map_put(&loader->originals, loader->arena, json_get_text(note->stamp.keys, "id"),
                &note->stamp);
    for (int needs_match = 1; needs_match >= 0; needs_match--) {
        ARRAY_EACH (claim, &note->claims) {
            const char *id = json_get_text(claim->stamp.keys, "id");

            if (id && !map_get(&loader->originals, id) &&
                (!needs_match ||
                 text_equal(json_get_text(claim->stamp.keys, "words"), claim->words)))
                map_put(&loader->originals, loader->arena, id, &claim->stamp);
        }
    }
}

static struct places holders_of(const struct loader *loader, const char *id)
{
    struct places *holders = map_ensure(loader->holders, loader->arena, id, sizeof *holders);

    if (!holders->count)
        *holders = index_holders(loader->arena, loader->vault->index, id);
    return *holders;
}

static bool is_copy(const struct loader *loader, const struct stamp *stamp, int64_t position)
{
    const char *id = json_get_text(stamp->keys, "id");
    struct places holders = id ? holders_of(loader, id) : (struct places){0};

    if (id && loader->is_draft)
        return (holders.count && !text_equal(holders.items[0].path, loader->sheet->path)) ||
               map_get(&loader->originals, id) != stamp;
    return holders.count > 1 && !(text_equal(holders.items[0].path, loader->sheet->path) &&
                                  holders.items[0].position == position);
}

static bool speaks_for_a_memory(const json_t *keys)
{
    return json_object_get(keys, "id") || json_object_get(keys, "verified") ||
           json_object_get(keys, "check");
}

static void take_stamp(struct memory *memory, const struct loader *loader,
                       const struct stamp *stamp, int64_t position)
{
    const char *id = json_get_text(stamp->keys, "id");

    if (is_copy(loader, stamp, position)) {
        memory->copied_id = id;
    } else if (stamp->keys && (position != WHOLE_NOTE || speaks_for_a_memory(stamp->keys))) {
        memory->id = id;
        memory->own = json_own(loader->arena, json_copy(stamp->keys));
    }
}

/* A ledger that is about a twin which has gone is passed over, and its number with it. */
static struct error *trace_ledger(struct memory *memory, const struct loader *loader)
{
    const int64_t *twins = map_get(&loader->occurrences, memory->words);
    struct error *err;

    while ((memory->id = index_traced_id(
                loader->arena, loader->vault->index,
                (struct trace){NULL, memory->path, memory->words, memory->occurrence}))) {
        if ((err = vault_read_ledger(&memory->ledger, loader->arena, loader->vault, memory->id)) ||
            !twins_is_mistaken(loader->arena, memory))
            return err;
        memory->ledger = (struct ledger){0};
        memory->occurrence += *twins;
    }
    return NULL;
}

static struct error *take_ledger(struct memory *memory, const struct loader *loader)
{
    struct error *err =
        memory->id ? vault_read_ledger(&memory->ledger, loader->arena, loader->vault, memory->id)
                   : trace_ledger(memory, loader);

    if (err)
        return err;
    if (memory->ledger.damaged_lines.count)
        vault_warn(loader->vault, "%s:%zu: a damaged entry is left out; see 'doxa lint'",
                   vault_ledger_path(loader->arena, memory->id),
                   memory->ledger.damaged_lines.items[0]);

    const struct entry *held = ledger_latest(&memory->ledger, ENTRY_STAMP, memory->words);

    if (held && json_is_object(json_object_get(held->json, "stamp"))) {
        memory->own = json_own(loader->arena, json_copy(json_object_get(held->json, "stamp")));
        memory->home = HOME_LEDGER;
    }
    return NULL;
}

static void inherit(json_t *stamp, const json_t *from, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (json_object_get(from, keys[i]))
            json_object_set(stamp, keys[i], json_object_get(from, keys[i]));
}

void sheet_reassess(struct memory *memory, struct arena *arena, struct vault *vault)
{
    static const char *const shared[] = {"class", "kind",          "load_bearing", "category",
                                         "scope", "valid_from",    "valid_until",  "holder",
                                         "chain", "superseded_by", "retracted",    "reason"};
    static const char *const verification[] = {"verified", "verified_date", "evidence"};
    const char *stamped_words = json_get_text(memory->own, "words");

    if (json_object_get(memory->own, "verified"))
        memory->cover = NULL;
    if (!memory->cover)
        memory->words_changed = stamped_words && !text_equal(stamped_words, memory->words);
    memory->stamp = json_new_object(arena);
    inherit(memory->stamp, memory->sheet->note.stamp.keys, shared, COUNT_OF(shared));
    if (memory->cover)
        inherit(memory->stamp, memory->cover->stamp, verification, COUNT_OF(verification));
    json_object_update(memory->stamp, memory->own);
    if (vault->until != INT64_MAX)
        rewind_memory(memory, arena, vault->today);
    memory_assess(memory, arena, vault);
}

static enum stamp_home default_home(const struct sheet *sheet, bool is_whole)
{
    const struct note *note = &sheet->note;

    if (sheet->rule.stamps == STAMPS_LEDGER || note->stamp.problem)
        return HOME_LEDGER;
    return is_whole && sheet->rule.stamps == STAMPS_FRONTMATTER && !note->has_other_header &&
                   !stamp_is_crowded(&note->stamp)
               ? HOME_FRONTMATTER
               : HOME_COMMENT;
}

static struct memory bare_claim(struct loader *loader, const struct claim *claim)
{
    const struct sheet *sheet = loader->sheet;
    const int64_t *since = map_get(&loader->ages, claim->words);
    int64_t *seen = map_ensure(&loader->occurrences, loader->arena, claim->words, sizeof *seen),
            today = loader->vault->today;

    return (struct memory){
        .sheet = sheet,
        .claim = claim,
        .path = sheet->path,
        .text = claim->text,
        .words = claim->words,
        .line = claim->line,
        .occurrence = (*seen)++,
        .since = since && clock_day(*since) < today ? clock_day(*since) : today,
        .unborn = loader->vault->until != INT64_MAX && (!since || clock_day(*since) > today),
        .home = claim->stamp.yaml.data ? HOME_COMMENT
                                       : default_home(sheet, sheet->note.claims.count == 1)};
}

static struct memory *bare_whole(const struct loader *loader)
{
    const struct sheet *sheet = loader->sheet;
    struct memory *whole = arena_alloc(loader->arena, sizeof *whole);
    struct strings texts = {0};

    *whole = (struct memory){
        .sheet = sheet,
        .path = sheet->path,
        .words = note_words(loader->arena, &sheet->note),
        .line = sheet->claims.count ? sheet->claims.items[0].line : 1,
        .occurrence = WHOLE_NOTE,
        .since = sheet->claims.count ? NO_DAY : loader->vault->today,
        .home = default_home(sheet, true) == HOME_FRONTMATTER ? HOME_FRONTMATTER : HOME_LEDGER};
    ARRAY_EACH (claim, &sheet->claims) {
        ARRAY_PUSH(loader->arena, &texts, claim->text);
        whole->unborn = claim->unborn && (whole->unborn || claim == sheet->claims.items);
        whole->since = claim->since > whole->since ? claim->since : whole->since;
    }
    whole->text =
        texts.count ? strings_join(loader->arena, &texts, "\n") : text_or(sheet->note.title, "");
    return whole;
}

/* The claim that the frontmatter was made for, even if others have been written since. */
static struct memory *frontmatter_owner(const struct sheet *sheet)
{
    const char *words = json_get_text(sheet->note.stamp.keys, "words");

    ARRAY_EACH (memory, &sheet->claims)
        if (!memory->claim->stamp.yaml.data &&
            (sheet->claims.count == 1 || text_equal(memory->words, words)))
            return memory;
    return NULL;
}

static void take_frontmatter(struct memory *memory, const struct loader *loader)
{
    const struct stamp *stamp = &loader->sheet->note.stamp;

    take_stamp(memory, loader, stamp, WHOLE_NOTE);
    if ((memory->own || memory->copied_id) && !strings_contain(&stamp->foreign, "verified"))
        memory->home = HOME_FRONTMATTER;
}

/* A note's stamp covers the claims that it was made for; after an edit, it covers all and is void.
 */
static void spread_cover(const struct loader *loader)
{
    struct sheet *sheet = loader->sheet;
    const struct memory *whole = sheet->whole;
    size_t extent = whole->words_changed ? note_words_extent(loader->arena, &sheet->note,
                                                             json_get_text(whole->own, "words"))
                                         : 0;

    for (size_t i = 0; i < (extent ? extent : sheet->claims.count); i++) {
        sheet->claims.items[i].cover = whole;
        sheet->claims.items[i].words_changed = whole->words_changed && !extent;
    }
}

static struct error *load_whole(const struct loader *loader, struct memory *owner)
{
    struct sheet *sheet = loader->sheet;
    struct error *err;

    if (sheet->claims.count == 1 && (owner || !speaks_for_a_memory(sheet->note.stamp.keys))) {
        sheet->whole = sheet->claims.items;
        return NULL;
    }
    sheet->whole = bare_whole(loader);
    if (!owner)
        take_frontmatter(sheet->whole, loader);
    else
        sheet->whole->home = HOME_LEDGER;
    if ((err = take_ledger(sheet->whole, loader)))
        return err;
    sheet_reassess(sheet->whole, loader->arena, loader->vault);
    if (sheet->whole->verified)
        spread_cover(loader);
    return NULL;
}

static struct error *load_memories(struct loader *loader)
{
    struct sheet *sheet = loader->sheet;
    size_t count = sheet->note.claims.count;
    struct error *err;

    sheet->claims.items = arena_array(loader->arena, count, sizeof *sheet->claims.items);
    sheet->claims.count = sheet->claims.capacity = count;
    for (size_t i = 0; i < count; i++) {
        sheet->claims.items[i] = bare_claim(loader, &sheet->note.claims.items[i]);
        take_stamp(&sheet->claims.items[i], loader, &sheet->note.claims.items[i].stamp, (int64_t)i);
    }

    struct memory *owner = frontmatter_owner(sheet);

    if (owner)
        take_frontmatter(owner, loader);
    if ((err = twins_renumber(sheet, loader->arena, loader->vault)) ||
        (err = load_whole(loader, owner)))
        return err;
    ARRAY_EACH (memory, &sheet->claims) {
        if ((err = take_ledger(memory, loader)))
            return err;
        sheet_reassess(memory, loader->arena, loader->vault);
    }
    return NULL;
}

static struct error *load(struct sheet **out, struct loader *loader, const char *path,
                          struct span bytes)
{
    struct arena *arena = loader->arena;
    struct sheet *sheet = loader->sheet = arena_alloc(arena, sizeof *sheet);
    struct error *err = note_read(&sheet->note, arena, bytes);

    if (err)
        return error_context(err, "%s", path);
    sheet->path = arena_strdup(arena, path);
    sheet->bytes = bytes;
    sheet->rule = vault_rule(loader->vault, path);
    *out = sheet;
    loader->holders = arena_alloc(arena, sizeof *loader->holders);
    loader->ages = index_ages(arena, loader->vault->index, path);
    if (loader->is_draft)
        find_originals(loader);
    err = load_memories(loader);
    return error_first(err, index_error(loader->vault->index));
}

struct error *sheet_load(struct sheet **out, struct arena *arena, struct vault *vault,
                         const char *path)
{
    struct span bytes;
    struct error *err = vault_read(&bytes, arena, vault, path);

    if (err)
        return err;
    if (!bytes.data)
        return error_new(ERROR_MISSING, "%s: no such note", path);
    return load(out, &(struct loader){.arena = arena, .vault = vault}, path, bytes);
}

struct error *sheet_load_draft(struct sheet **out, struct arena *arena, struct vault *vault,
                               const char *path, struct span bytes)
{
    return load(out, &(struct loader){.arena = arena, .vault = vault, .is_draft = true}, path,
                bytes);
}

struct memory *sheet_find_id(const struct sheet *sheet, const char *id)
{
    ARRAY_EACH (memory, &sheet->claims)
        if (text_equal(memory->id, id))
            return memory;
    return text_equal(sheet->whole->id, id) ? sheet->whole : NULL;
}

bool sheet_has_own_memory(const struct sheet *sheet)
{
    return !sheet->whole->claim && (sheet->whole->id || sheet->whole->own);
}
