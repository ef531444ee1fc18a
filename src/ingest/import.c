#include "ingest/import.h"

#include "base/clock.h"
#include "change/bury.h"
#include "change/purged.h"
#include "ingest/imported.h"

struct error *import_take(struct import *import, struct arena *arena, const struct vault *vault,
                          const struct listing *listing, struct import_options options)
{
    ARRAY_EACH (listed, listing) {
        struct import_item item = {.changed = options.saved, .has_identity = listed->has_identity};
        struct error *err = listed->time ? clock_parse(&item.changed, listed->time) : NULL;

        if (err)
            return error_context(err, "%s", listed->where);
        json_object_update(listed->fields, (json_t *)options.keys);
        json_set_text(listed->fields, "verified_date",
                      clock_format(arena, item.changed < vault->now ? item.changed : vault->now));
        if ((err = addition_read(&item.addition, arena, vault, listed->fields, options.force))) {
            ARRAY_PUSH(arena, &import->refused,
                       (struct left_out){listed->where, error_take(arena, err)});
            continue;
        }
        item.addition.where = listed->where;
        item.addition.new_claim.new_evidence.more =
            json_own(arena, json_pack("{ss}", FIELD_IMPORTED, clock_format(arena, item.changed)));
        /* What may come back from a tombstone is settled here, item by item. */
        item.addition.new_claim.force = true;
        ARRAY_PUSH(arena, import, item);
    }
    return NULL;
}

struct replacement {
    const struct import_item *item;
    const struct version *earlier;
};

struct importer {
    struct change *change;
    struct import *import;
    struct imported *past;
    struct map newest; /* an origin to its item, since listings of several days may be given */
    struct map listed, taken; /* the words of the items that count, and of those dealt with */
    struct {
        ARRAY_OF(struct replacement);
    } replacements;
};

static const char *origin_of(const struct import_item *item)
{
    return item->addition.new_claim.new_evidence.evidence;
}

static const char *words_of(const struct importer *importer, const struct import_item *item)
{
    return text_hash_of(importer->change->arena, item->addition.new_claim.text);
}

static bool is_newest(const struct importer *importer, const struct import_item *item)
{
    return !item->has_identity || map_get(&importer->newest, origin_of(item)) == item;
}

static void survey(struct importer *importer)
{
    struct arena *arena = importer->change->arena;

    ARRAY_EACH (item, importer->import) {
        const struct import_item *other = map_get(&importer->newest, origin_of(item));

        if (item->has_identity && (!other || item->changed >= other->changed))
            map_put(&importer->newest, arena, origin_of(item), item);
    }
    ARRAY_EACH (item, importer->import)
        if (is_newest(importer, item))
            map_put(&importer->listed, arena, words_of(importer, item), item);
}

/* What someone has measured or reworded since is no longer the other tool's to replace. */
static struct error *find_replaceable(struct memory **out, struct importer *importer,
                                      const struct version *earlier)
{
    struct error *err = find_id(out, &importer->change->note_cache, earlier->id);
    const struct memory *memory = *out;

    if (err || !memory || memory->dead || memory->stated == VERIFIED_MEASURED ||
        !text_equal(memory->text_hash, earlier->text_hash) ||
        map_get(&importer->listed, earlier->text_hash) ||
        error_failed(change_may_write(importer->change, memory->path)))
        *out = NULL;
    return err;
}

static struct error *sort_item(struct importer *importer, const struct import_item *item)
{
    struct arena *arena = importer->change->arena;
    struct import *import = importer->import;
    const char *text = item->addition.new_claim.text;
    const struct version *earlier =
        item->has_identity ? imported_version(importer->past, origin_of(item)) : NULL;
    bool is_later = earlier && item->changed > earlier->changed;
    struct memory *replaced = NULL;
    enum fate fate = FATE_HELD;
    struct error *err = NULL;

    if (is_newest(importer, item) && !map_get(&importer->taken, text) &&
        (err = imported_fate(&fate, importer->past, text)))
        return err;
    if (fate == FATE_BURIED ||
        (fate != FATE_HELD && error_failed(purged_refuse_text(importer->change, text)))) {
        import->buried++;
    } else if (fate == FATE_HELD || (earlier ? !is_later : fate == FATE_OUTDATED)) {
        import->known++;
    } else {
        map_put(&importer->taken, arena, text, item);
        err = earlier ? find_replaceable(&replaced, importer, earlier) : NULL;
        if (replaced)
            ARRAY_PUSH(arena, &importer->replacements, (struct replacement){item, earlier});
        else
            ARRAY_PUSH(arena, &import->added, item->addition);
    }
    return err;
}

static struct error *replace(struct importer *importer, const struct replacement *replacement)
{
    struct change *change = importer->change;
    const struct new_claim *new_claim = &replacement->item->addition.new_claim;
    struct burial burial = {
        .new_claim = new_claim,
        .reason = arena_printf(change->arena, "changed in %s", new_claim->new_evidence.source),
        .more = new_claim->new_evidence.more};
    struct memory *dead, *tombstone, *successor;
    struct error *err = find_replaceable(&dead, importer, replacement->earlier);

    if (err || !dead || (err = bury(&tombstone, &successor, change, dead, &burial)))
        return error_context(err, "%s", replacement->item->addition.where);
    change_report(change, successor);
    importer->import->replaced++;
    return NULL;
}

static struct error *import_all(struct change *change, void *request)
{
    struct import *import = request;
    struct importer importer = {.change = change, .import = import};
    struct error *err = imported_load(&importer.past, change->arena, change->vault);

    import->added = (struct additions){0};
    import->replaced = import->known = import->buried = 0;
    survey(&importer);
    for (size_t i = 0; !err && i < import->count; i++)
        err = sort_item(&importer, &import->items[i]);
    if (!err && import->added.count)
        err = record_additions(change, &import->added);
    for (size_t i = 0; !err && i < importer.replacements.count; i++)
        err = replace(&importer, &importer.replacements.items[i]);
    if (!import->lists_memories)
        change->reported.count = 0;
    change_describe(change, "Import %s",
                    text_count(change->arena, import->added.count + import->replaced, "claim"));
    return err;
}

struct error *change_import(struct receipt *out, struct arena *arena, struct vault *vault,
                            struct import *import, bool dry_run)
{
    return change_run(out, arena, vault, "import", dry_run, import_all, import);
}
