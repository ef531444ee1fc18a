/* What a tombstone says, and where it is written. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"
#include "change/aftermath.h"
#include "change/bury_private.h"
#include "note/edit.h"
#include "note/inline.h"
#include "world/secret.h"

enum { LABEL_LENGTH = 60 };

const char *tombstone_link(struct arena *arena, const char *from, const char *label,
                           const char *path)
{
    return inline_link(arena, text_shorten(arena, secret_mask_text(arena, label), LABEL_LENGTH),
                       path_relative(arena, path_parent(arena, from), path));
}

/* A note of its own is named by its path; a claim inside a note, by its id. */
static const char *pointer_to(const struct memory *memory)
{
    if (bury_is_own_note(memory))
        return memory->path;
    /* A private burial gives nothing an id. */
    return text_or(memory->id, memory->path);
}

json_t *tombstone_keys(const struct burying *burying)
{
    json_t *keys = json_new_object(burying->change->arena);

    if (burying->successor)
        json_set_text(keys, STAMP_SUPERSEDED_BY, pointer_to(burying->successor));
    else
        json_set_text(keys, STAMP_RETRACTED, burying->today);
    json_set_present(keys, STAMP_REASON, burying->reason);
    json_set_text(keys, STAMP_STALE_SINCE, NULL);
    json_set_text(keys, STAMP_DISPUTED_SINCE, NULL);
    return keys;
}

struct error *tombstone_mark(struct note *note, const struct burying *burying, const char *path,
                             json_t *keys)
{
    struct arena *arena = burying->change->arena;
    const struct memory *successor = burying->successor;
    struct stamping stamping = {.changes = keys};

    if (strings_contain(&note->stamp.foreign, STAMP_REASON))
        json_object_del(keys, STAMP_REASON);
    note_stamp(note, arena, note, &stamping, 1);
    if (stamping.refusal)
        return error_new(ERROR_INPUT, "%s cannot be marked as a tombstone: %s", path,
                         stamping.refusal);
    note_add_banner(
        note, arena, note,
        (struct banner){burying->today,
                        successor ? tombstone_link(arena, path, successor->text, successor->path)
                                  : NULL,
                        burying->reason});
    return NULL;
}

struct error *tombstone_record(const struct burying *burying, struct memory *tombstone)
{
    json_t *entry = json_own(burying->change->arena, json_pack("{ss}", "type", ENTRY_RETRACTION));

    if (burying->successor) {
        json_set_text(entry, "by", burying->successor->id);
        json_set_text(entry, "pointer", memory_superseded_by(tombstone));
    }
    if (!burying->successor && burying->dead &&
        aftermath_pins_words(burying->change, burying->dead))
        json_set_flag(entry, ENTRY_PINS, true);
    if (burying->burial->refines)
        json_set_flag(entry, "refined", true);
    json_set_present(entry, "reason", burying->reason);
    json_object_update(entry, (json_t *)burying->burial->more);
    return record_entry(burying->change, tombstone, entry);
}

/* Where people make the commits, clones are merged by plain git, which could not merge two
 * tombstones of one claim. So there each has a name of its own. */
struct error *grave_place(const char **out, const struct burying *burying, const char *text)
{
    enum { TAG_DIGITS = 4 };
    struct change *change = burying->change;
    const struct vault *vault = change->vault;
    struct error *err = change_free_path(out, change, vault->settings.graveyard, text);

    if (err || vault->settings.commits)
        return err;

    const struct new_claim *successor = burying->burial->new_claim;
    const char *unique =
        arena_printf(change->arena, "%lld %s %s", (long long)vault->now,
                     text_or(burying->reason, ""), successor ? successor->text : "");
    const char *stem = arena_strndup(change->arena, *out, strlen(*out) - strlen(".md"));
    struct span taken;

    do {
        unique = hash_hex(change->arena, span_of(arena_printf(change->arena, "%s+", unique)),
                          HASH_DIGITS);
        *out = arena_printf(change->arena, "%s-%.*s.md", stem, TAG_DIGITS, unique);
        err = vault_read(&taken, change->arena, vault, *out);
    } while (!err && taken.data);
    return err;
}

json_t *grave_keys(struct change *change, const struct memory *dead)
{
    json_t *keys = json_own(change->arena,
                            json_pack("{ssssssssss}", STAMP_TEXT_HASH, dead->text_hash, STAMP_CLASS,
                                      dead->class_name, STAMP_KIND, dead->kind, STAMP_VERIFIED,
                                      verified_name(dead->stated), STAMP_VERIFIED_DATE,
                                      clock_format_day(change->arena, dead->stated_day)));
    json_t *stamp = json_own(change->arena, json_copy(dead->stamp));

    json_object_del(stamp, STAMP_CLASS);
    json_object_del(stamp, STAMP_KIND);
    json_object_update(keys, stamp);
    if (dead->role != ROLE_FACT)
        json_set_text(keys, STAMP_ROLE, role_name(dead->role));
    if (*dead->claim->context)
        json_set_text(keys, STAMP_CONTEXT, secret_mask_text(change->arena, dead->claim->context));
    return keys;
}

struct error *grave_compose(struct note *out, const struct burying *burying, const char *path,
                            const struct lost_claim *claim)
{
    struct arena *arena = burying->change->arena;
    json_t *keys = json_new_object(arena);

    json_object_update(keys, (json_t *)claim->keys);
    json_set_text(keys, STAMP_ID, claim->id);
    json_set_text(keys, STAMP_ORIGIN, claim->path);
    json_object_update(keys, tombstone_keys(burying));

    struct error *err = note_compose(out, arena, claim->text);

    return err ? err : tombstone_mark(out, burying, path, keys);
}

struct error *grave_write(struct memory **out, const struct burying *burying, const char *path,
                          const struct lost_claim *claim)
{
    struct change *change = burying->change;
    struct lost_claim masked = *claim;
    struct loaded_note *loaded_note;
    struct note note;
    struct error *err;

    masked.text = secret_mask_text(change->arena, claim->text);
    if ((err = grave_compose(&note, burying, path, &masked)) ||
        (err = change_write_note(&loaded_note, change, path, NULL, &note)))
        return err;
    *out = loaded_note->whole;
    return NULL;
}

struct error *bury_lost(struct change *change, const struct lost_claim *lost, const char *reason)
{
    const struct burying burying = {change, &(struct burial){0}, .reason = reason,
                                    .today = clock_format_day(change->arena, change->vault->today)};
    struct memory *tombstone;
    const char *grave;
    struct error *err;

    /* Words that somebody deleted must not come back as the name of a file. */
    const char *name = arena_printf(change->arena, "deleted %s", lost->id);

    if ((err = grave_place(&grave, &burying, name)) ||
        (err = grave_write(&tombstone, &burying, grave, lost)))
        return err;
    change_report(change, tombstone);
    change_detail(change, "buried %s: %s", lost->id, lost->text);
    return tombstone_record(&burying, tombstone);
}
