#include "change/new_claim.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "belief/scope.h"
#include "change/purged.h"
#include "check/pointer.h"
#include "memory/list.h"
#include "memory/stamp_copy.h"
#include "note/edit.h"
#include "probe/check.h"
#include "world/secret.h"

#include <string.h>

enum { CLAIM_LIMIT = 16 * KIB };

struct new_claim_reader {
    struct new_claim *new_claim;
    struct arena *arena;
    const struct vault *vault;
};

static bool is_either(const char *key, const char *one, const char *other)
{
    return text_equal(key, one) || text_equal(key, other);
}

static struct error *read_date(const char **out, struct arena *arena, const char *text)
{
    int64_t moment = 0;
    struct error *err = clock_parse(&moment, text);

    *out = clock_format_day(arena, clock_day(moment));
    return err;
}

static json_t *read_list(struct arena *arena, const json_t *value)
{
    struct strings names = json_is_string(value) ? text_split(arena, json_string_value(value), ',')
                                                 : json_strings(arena, value);
    json_t *list = json_new_array(arena);

    ARRAY_EACH (name, &names)
        json_array_append_new(list, json_text(text_fold(arena, span_of(*name))));
    return list;
}

static struct error *read_evidence(const struct new_claim_reader *reader, const char *key,
                                   const char *text)
{
    struct new_evidence *new_evidence = &reader->new_claim->new_evidence;
    struct error *err = NULL;

    if (text_equal(key, STAMP_EVIDENCE))
        new_evidence->evidence = text;
    else if (text_equal(key, STAMP_VERIFIED) && !verified_parse(&new_evidence->verified, text))
        err = error_new(ERROR_INPUT, "'%s' is not measured, claimed or inferred", text);
    else if (text_equal(key, STAMP_VERIFIED_DATE) &&
             !(err = read_date(&new_evidence->date, reader->arena, text)) &&
             clock_parse_day(new_evidence->date) > reader->vault->today + 1)
        err = error_new(ERROR_INPUT, "%s is in the future", new_evidence->date);
    return err;
}

/* Checks the text of a key that holds one word, number or date, and gives it as it is stored. */
static struct error *read_scalar(const char **text, const struct new_claim_reader *reader,
                                 const char *key)
{
    struct arena *arena = reader->arena;

    if (is_either(key, STAMP_VALID_FROM, STAMP_VALID_UNTIL))
        return read_date(text, arena, *text);
    if (text_equal(key, STAMP_CATEGORY))
        return model_check_category(*text);
    if (text_equal(key, STAMP_ENTRENCHMENT) && !text_to_number(&(double){0}, *text))
        return error_new(ERROR_INPUT, "expected a number");
    if (is_either(key, STAMP_CLASS, STAMP_KIND) || is_either(key, STAMP_ROLE, STAMP_GROUND))
        *text = text_lower(arena, *text);
    if (text_equal(key, STAMP_ROLE))
        return filter_check(arena, reader->vault, &(struct filter){.role = *text});
    if (text_equal(key, STAMP_CLASS))
        return filter_check(arena, reader->vault, &(struct filter){.class_name = *text});
    if (text_equal(key, STAMP_KIND))
        return filter_check(arena, reader->vault, &(struct filter){.kind = *text});
    if (text_equal(key, STAMP_GROUND) && !is_ground(*text))
        return error_new(ERROR_INPUT, "expected established, pending or disputed");
    return NULL;
}

static struct error *read_key(json_t **out, const struct new_claim_reader *reader, const char *key,
                              const json_t *value, const char *text)
{
    struct arena *arena = reader->arena;
    struct error *err;

    if (is_either(key, STAMP_SCOPE, STAMP_CHECK)) {
        /* Passing through YAML makes every scalar a string, as when the stamp is read back. */
        err = scope_read(out, arena, json_as_text(arena, value));
        return err || text_equal(key, STAMP_SCOPE) ? err : check_validate(arena, *out);
    }
    if (is_either(key, STAMP_ENTITIES, STAMP_CHAIN)) {
        *out = read_list(arena, value);
        return NULL;
    }
    if (text_equal(key, STAMP_LOAD_BEARING)) {
        bool flag;

        if (!text_to_boolean(&flag, text))
            return error_new(ERROR_INPUT, "expected true or false");
        *out = json_boolean(flag);
        return NULL;
    }
    if ((err = read_scalar(&text, reader, key)))
        return err;
    *out = json_own(arena, json_text(text));
    return NULL;
}

static bool may_be_given(const char *key)
{
    static const char *const only_doxas[] = {
        STAMP_ID,         STAMP_TEXT_HASH,     STAMP_STALE_SINCE, STAMP_DISPUTED_SINCE,
        STAMP_SUPERSEDES, STAMP_SUPERSEDED_BY, STAMP_RETRACTED,   STAMP_REASON,
        STAMP_ORIGIN,     STAMP_CONTEXT};

    return stamp_is_key(key) &&
           text_position(key, only_doxas, COUNT_OF(only_doxas)) == COUNT_OF(only_doxas);
}

static struct error *read_field(const struct new_claim_reader *reader, const char *key,
                                const json_t *value)
{
    const char *text =
        text_fold(reader->arena, span_of(text_or(json_as_text(reader->arena, value), "")));
    const char *secret = reader->new_claim->force ? NULL : secret_kind(span_of(text));
    json_t *read;
    struct error *err;

    if (!may_be_given(key))
        return error_new(ERROR_INPUT, "not a key that can be given; see doxa-add(1)");
    if (!*text)
        return NULL;
    if (strlen(text) > CLAIM_LIMIT)
        return error_new(ERROR_INPUT, "longer than the limit of 16 KiB");
    if (secret)
        return error_new(
            ERROR_INPUT,
            "it looks like %s, which git would keep for ever; use --force if it is none", secret);
    if (is_either(key, STAMP_VERIFIED, STAMP_VERIFIED_DATE) || text_equal(key, STAMP_EVIDENCE))
        return read_evidence(reader, key, text);
    if (!(err = read_key(&read, reader, key, value, text)))
        json_object_set(reader->new_claim->keys, key, read);
    return err;
}

struct error *new_claim_read(struct new_claim *out, struct arena *arena, const struct vault *vault,
                             const json_t *fields, bool force)
{
    const struct new_claim_reader reader = {out, arena, vault};
    const char *key;
    json_t *value;
    struct error *err;

    *out = (struct new_claim){.text = json_get_text(fields, "text"),
                              .keys = json_new_object(arena),
                              .premises = json_strings(arena, json_object_get(fields, "from")),
                              .force = force};
    out->new_evidence.verified = out->premises.count ? VERIFIED_INFERRED : VERIFIED_CLAIMED;
    json_object_foreach ((json_t *)fields, key, value)
        if (!text_listed("text\nfrom", key) && (err = read_field(&reader, key, value)))
            return error_context(err, "%s", key);
    out->new_evidence.source = json_get_text(out->keys, STAMP_SOURCE);
    if (out->new_evidence.verified == VERIFIED_MEASURED && !out->new_evidence.evidence)
        return error_new(ERROR_INPUT,
                         "a measurement needs evidence: say what you inspected with --evidence");

    const char *from = json_get_text(out->keys, STAMP_VALID_FROM),
               *until = json_get_text(out->keys, STAMP_VALID_UNTIL);

    return from && until && strcmp(from, until) > 0
               ? error_new(ERROR_INPUT, "valid_from is after valid_until")
               : NULL;
}

struct error *new_claim_check_text(struct new_claim *new_claim, struct arena *arena)
{
    struct span raw = span_of(text_or(new_claim->text, ""));

    if (raw.length > CLAIM_LIMIT)
        return error_new(ERROR_INPUT, "the text is longer than the limit of 16 KiB for one claim");
    if (!text_is_utf8(raw))
        return error_new(ERROR_INPUT, "the text is not valid UTF-8");

    const char *secret = new_claim->force ? NULL : secret_kind(raw);

    if (secret)
        return error_new(
            ERROR_INPUT,
            "the text looks like it holds %s, which git would keep for ever; use --force if it does not",
            secret);
    new_claim->text = text_fold(arena, raw);
    return *new_claim->text ? NULL : error_new(ERROR_INPUT, "the text is empty");
}

struct error *new_claim_check_unburied(const struct new_claim *new_claim, struct change *change,
                                       const struct memories *same_text)
{
    const struct memory *end;
    struct error *err;

    if (!new_claim->force && (err = purged_refuse_text(change, new_claim->text)))
        return err;
    /* A mind may come back to what it gave up, and may hold what the agent knows to be false. */
    if (new_claim->force || new_claim->new_evidence.verified == VERIFIED_MEASURED ||
        keys_make_state(change->arena, new_claim->keys))
        return NULL;
    ARRAY_EACH (item, same_text) {
        const struct memory *memory = *item;
        const char *reason = json_get_text(memory->stamp, STAMP_REASON);

        if (!memory->dead || memory->is_state)
            continue;
        if ((err = find_chain_end(&end, &change->note_cache, memory)))
            return err;
        return error_new(
            ERROR_INPUT,
            "those words are buried in the tombstone %s (%s)%s; measure them, or use --force",
            memory->path, text_or(reason, memory->projection.status),
            end->dead ? ""
                      : arena_printf(change->arena, ", and now read \"%s\"",
                                     text_shorten(change->arena, end->text, 120)));
    }
    return NULL;
}

struct error *new_claim_attach_roots(struct new_claim *new_claim, struct roots *roots,
                                     struct change *change)
{
    if (new_claim->new_evidence.verified != VERIFIED_MEASURED)
        return NULL;

    struct error *err = roots->host ? NULL : roots_load(roots, change->arena, change->vault, NULL);

    new_claim->new_evidence.roots = roots;
    return err;
}

struct new_evidence new_claim_vet_evidence(struct change *change, const struct memory *memory,
                                           const struct new_claim *new_claim)
{
    struct new_evidence evidence = new_claim->new_evidence;
    struct world world = {.arena = change->arena, .vault = change->vault, .roots = evidence.roots};
    const struct pointer_claim claim = {.text = memory->text,
                                        .evidence = evidence.evidence,
                                        .root = memory->rule->root,
                                        .is_new = true};

    if (new_claim->force)
        txn_allow_secrets(change->txn);
    if (evidence.verified != VERIFIED_MEASURED || evidence.witnessed || !evidence.roots ||
        memory->is_state ||
        !roots_on_host(evidence.roots,
                       json_get_text(json_object_get(new_claim->keys, STAMP_SCOPE), "host")))
        return evidence;

    const char *fault = pointer_fault(change->arena, &world, &claim);

    if (fault) {
        evidence.verified = VERIFIED_CLAIMED;
        vault_warn(change->vault, "%s:%zu: kept as claimed: its evidence %s", memory->path,
                   memory->line, fault);
    }
    return evidence;
}

struct error *new_claim_record(struct change *change, struct memory *memory,
                               const struct new_claim *new_claim)
{
    struct new_evidence new_evidence = new_claim_vet_evidence(change, memory, new_claim);
    struct error *err;

    /* It takes nothing over from a note's stamp, or from earlier words in the same place. */
    memory->id = memory->verified = memory->evidence = NULL;
    memory->own_stamp = NULL;
    memory->stamped_by = NULL;
    memory->ledger = (struct ledger){0};
    new_evidence.type = text_or(new_evidence.type, ENTRY_ASSERTION);
    new_evidence.lowers = true;
    if ((err = record_stamp(change, memory, new_claim->keys)))
        return err;
    json_set_text(memory->own_stamp, STAMP_VERIFIED, verified_name(new_evidence.verified));
    json_set_text(
        memory->own_stamp, STAMP_VERIFIED_DATE,
        text_or(new_evidence.date, clock_format_day(change->arena, change->vault->today)));
    json_set_present(memory->own_stamp, STAMP_EVIDENCE, new_evidence.evidence);
    new_evidence.more =
        stamp_copy_fields(change->arena, memory->own_stamp, NULL, new_evidence.more);
    return record_support(change, memory, &new_evidence);
}

struct error *new_claim_write_note(struct memory **out, struct change *change,
                                   const struct new_claim *new_claim, const char *folder)
{
    const char *class_name =
        text_or(json_get_text(new_claim->keys, STAMP_CLASS),
                model_default_class(json_get_text(new_claim->keys, STAMP_KIND)));
    struct new_claim classed = *new_claim;
    struct loaded_note *loaded_note;
    struct note note;
    const char *path;
    struct error *err;

    classed.keys = json_own(change->arena, json_pack("{ss}", STAMP_CLASS, class_name));
    json_object_update(classed.keys, new_claim->keys);
    folder = folder ? folder
                    : path_join(change->arena, change->vault->settings.folder,
                                text_slug(change->arena, class_name));
    if ((err = note_compose(&note, change->arena, new_claim->text)) ||
        (err = change_free_path(&path, change, folder, new_claim->text)))
        return err;
    if (!vault_is_note(change->vault, path))
        return error_new(
            ERROR_INPUT,
            "the settings leave out %s, where new notes go; set 'folder' with 'doxa config'", path);
    if ((err = change_write_note(&loaded_note, change, path, NULL, &note)))
        return err;
    *out = loaded_note->claims.items;
    return new_claim_record(change, *out, &classed);
}

struct error *new_claim_confirm(struct change *change, struct memory *memory,
                                const struct new_claim *new_claim)
{
    json_t *keys = json_own(change->arena, json_copy(new_claim->keys));
    struct new_evidence evidence = new_claim_vet_evidence(change, memory, new_claim);

    /* The stamp goes on naming who said it first; the ledger names the others. */
    json_object_del(keys, STAMP_SOURCE);
    evidence.more = stamp_copy_fields(
        change->arena, memory->text_changed ? NULL : memory->own_stamp, keys, evidence.more);

    struct error *err = record_support(change, memory, &evidence);

    return err ? err : record_stamp(change, memory, keys);
}
