#include "change/recheck.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/state_file.h"
#include "change/record.h"
#include "memory/cited_local.h"

#include <unistd.h>

/* Each file there is named after a memory's id, and has:
 *   words, check   what was tested, as hashes
 *   follows        the check's last entry in the ledger. Any later one, this outcome's own among
 *                  them, makes the file void.
 *   entry          the fields of the entry to be
 *   before, after  what the stamp said of its verification
 *   is_edit        whether the outcome counts only while the note has `after` */
#define FOLDER "rechecks"

enum { KEPT_DAYS = 30 };

static const char *const verification[] = {STAMP_VERIFIED, STAMP_VERIFIED_DATE, STAMP_EVIDENCE};
static const char *const entry_fields[] = {"type",      "verified", "evidence", "excerpt",
                                           "reason",    "channel",  "root",     "host",
                                           "witnessed", "cited",    "fits",     "site"};

/* Keys that `from` lacks become null if `keeps_gaps`, so that merging removes them. */
static json_t *pick(struct arena *arena, const json_t *from, const char *const *keys, size_t count,
                    bool keeps_gaps)
{
    json_t *picked = json_new_object(arena);

    for (size_t i = 0; i < count; i++)
        if (json_object_get(from, keys[i]) || keeps_gaps)
            json_object_set(picked, keys[i],
                            json_object_get(from, keys[i]) ? json_object_get(from, keys[i])
                                                           : json_null());
    return picked;
}

static json_t *verification_of(struct arena *arena, const json_t *stamp)
{
    return pick(arena, stamp, verification, COUNT_OF(verification), true);
}

static const char *file_of(struct arena *arena, const struct vault *vault, const char *id)
{
    return stamp_is_id(id) ? vault_state_path(arena, vault, path_join(arena, FOLDER, id)) : NULL;
}

static json_t *load(struct arena *arena, const struct vault *vault, const char *id)
{
    return state_file_read(arena, file_of(arena, vault, id), MIB);
}

static int64_t day_of(const json_t *kept)
{
    return clock_parse_day(json_get_text(json_object_get(kept, "entry"), "date"));
}

static bool is_recent(const json_t *kept, const struct vault *vault)
{
    return day_of(kept) >= vault->today - KEPT_DAYS && day_of(kept) <= vault->today;
}

static bool has_passed(const json_t *kept)
{
    return text_equal(json_get_text(json_object_get(kept, "entry"), "type"), ENTRY_CONFIRMATION);
}

static const char *last_outcome(const struct ledger *ledger)
{
    const char *id = "";

    ARRAY_EACH (entry, ledger)
        if (text_equal(entry->channel, CHANNEL_CHECK))
            id = entry->id;
    return id;
}

/* Whether the stamp still shows the kept outcome. It does not if the edit was undone or never
 * saved. */
static bool has_its_stamp(struct arena *arena, const json_t *kept, const struct memory *memory)
{
    if (!json_get_flag(kept, "is_edit", true))
        return true;
    return has_passed(kept) ? json_equal(json_object_get(kept, "after"),
                                         verification_of(arena, memory->own_stamp))
                            : json_object_get(memory->own_stamp, STAMP_DISPUTED_SINCE) != NULL;
}

/* The outcome that waits for the memory and is about it as it stands, or NULL. */
static json_t *waiting_for(struct arena *arena, const struct vault *vault,
                           const struct memory *memory)
{
    json_t *kept = memory->check ? load(arena, vault, memory->id) : NULL;

    return kept && is_recent(kept, vault) && !memory->dead && !memory->text_changed &&
                   text_equal(json_get_text(kept, "words"), memory->text_hash) &&
                   text_equal(json_get_text(kept, "check"),
                              cited_check_hash(arena, memory->check)) &&
                   text_equal(json_get_text(kept, "follows"), last_outcome(&memory->ledger)) &&
                   has_its_stamp(arena, kept, memory)
               ? kept
               : NULL;
}

bool recheck_left_stamp(struct arena *arena, const struct vault *vault, const struct memory *memory)
{
    const json_t *kept = waiting_for(arena, vault, memory);

    return has_passed(kept) &&
           json_equal(json_object_get(kept, "after"), verification_of(arena, memory->own_stamp));
}

void recheck_forget(struct arena *arena, const struct vault *vault, const char *id)
{
    const char *path = file_of(arena, vault, id);

    if (path)
        unlink(path);
}

static struct strings kept_ids(struct arena *arena, const struct vault *vault)
{
    struct strings ids = {0};

    if (vault->git_folder)
        error_free(folder_list(&ids, arena, vault_state_path(arena, vault, FOLDER)));
    return ids;
}

static void forget_old(struct arena *arena, const struct vault *vault)
{
    struct strings ids = kept_ids(arena, vault);

    ARRAY_EACH (id, &ids)
        if (!is_recent(load(arena, vault, *id), vault))
            recheck_forget(arena, vault, *id);
}

struct error *recheck_keep(struct arena *arena, struct vault *vault, const json_t *before,
                           const struct memory *after, bool is_edit)
{
    const struct entry *outcome = ledger_latest_with(&after->ledger, "channel", after->text_hash);
    json_t *entry = pick(arena, outcome->json, entry_fields, COUNT_OF(entry_fields), false);
    json_t *earlier = load(arena, vault, after->id), *kept = json_new_object(arena);
    json_t *stamped = verification_of(arena, before);
    struct ledger recorded;
    struct error *err = vault_read_ledger(&recorded, arena, vault, after->id);

    if (err)
        return err;
    /* A stamp that an outcome left, which is not on record yet, is nobody's own word. */
    if (json_equal(stamped, json_object_get(earlier, "after")) &&
        text_equal(json_get_text(earlier, "follows"), last_outcome(&recorded)))
        stamped = json_object_get(earlier, "before");
    json_set_text(entry, "date", clock_format_day(arena, outcome->day));
    json_set_text(kept, "words", after->text_hash);
    json_set_text(kept, "check", cited_check_hash(arena, after->check));
    json_set_text(kept, "follows", last_outcome(&recorded));
    json_object_set(kept, "entry", entry);
    json_object_set(kept, "before", stamped);
    json_object_set(kept, "after", verification_of(arena, after->own_stamp));
    json_set_flag(kept, "is_edit", is_edit);
    forget_old(arena, vault);
    return file_replace(file_of(arena, vault, after->id), span_of(json_format(arena, kept)), false);
}

static bool preview(struct memory *memory, struct arena *arena, struct vault *vault)
{
    json_t *kept = waiting_for(arena, vault, memory), *entry = json_object_get(kept, "entry");

    if (!json_get_text(entry, "type"))
        return false;
    json_set_text(entry, "memory", memory->id);
    json_set_text(entry, "words", memory->text_hash);
    ledger_add(&memory->ledger, arena, entry, vault->now);
    if (memory->own_stamp && has_passed(kept))
        stamp_merge(memory->own_stamp, json_object_get(kept, "after"));
    memory_reassess(memory, arena, vault);
    return true;
}

void recheck_preview(struct loaded_note *loaded_note, struct arena *arena, struct vault *vault)
{
    bool covers = !loaded_note->whole->claim && preview(loaded_note->whole, arena, vault);

    ARRAY_EACH (memory, &loaded_note->claims)
        if (!preview(memory, arena, vault) && covers)
            memory_reassess(memory, arena, vault);
}

static struct error *record_outcome(struct change *change, struct memory *memory, json_t *kept)
{
    json_t *entry = json_object_get(kept, "entry");
    struct new_evidence new_evidence = {.verified = VERIFIED_MEASURED,
                                        .evidence = json_get_text(entry, "evidence"),
                                        .date = json_get_text(entry, "date"),
                                        .more = entry};

    verified_parse(&new_evidence.verified, json_get_text(entry, "verified"));
    change_detail(change, "%s %s:%zu, as checked from an editor: %s",
                  has_passed(kept) ? "renewed" : "disputed", memory->path, memory->line,
                  memory->text);
    if (!has_passed(kept))
        return record_dispute(change, memory, &new_evidence);
    /* Otherwise the stamp would count a second time, as a person's measurement. */
    if (json_get_flag(kept, "is_edit", true)) {
        stamp_merge(memory->own_stamp, json_object_get(kept, "before"));
        memory_reassess(memory, change->arena, change->vault);
    }
    return record_support(change, memory, &new_evidence);
}

struct error *record_rechecks(struct change *change)
{
    struct strings ids = kept_ids(change->arena, change->vault);
    struct memory *memory;
    struct error *err = NULL;

    for (size_t i = 0; !err && i < ids.count; i++) {
        if ((err = find_id(&memory, &change->note_cache, ids.items[i])) || !memory)
            continue;

        json_t *kept = waiting_for(change->arena, change->vault, memory);

        if (kept && !error_failed(change_may_write(change, memory->path)))
            err = record_outcome(change, memory, kept);
    }
    return err;
}
