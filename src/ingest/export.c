#include "ingest/export.h"

#include "base/clock.h"
#include "change/add.h"

/* What there is to warn of, said once with a count and the first place. */
enum caveat { CAVEAT_DISPUTED, CAVEAT_SECRET, CAVEAT_BAD_KEY, CAVEAT_BAD_TEXT, CAVEAT_COUNT };

static const char *const caveats[] = {
    [CAVEAT_DISPUTED] = "a dispute does not travel, so a disputed measurement goes as claimed",
    [CAVEAT_SECRET] = "what looks like a credential is included, and 'add' will need --force",
    [CAVEAT_BAD_KEY] = "a key whose value 'add' would refuse is left out",
    [CAVEAT_BAD_TEXT] = "a claim that 'add' would refuse is left out",
};

struct exporter {
    struct vault *vault;
    const struct filter *filter;
    void (*take)(void *context, struct arena *arena, json_t *line);
    void *context;
    size_t counts[CAVEAT_COUNT];
    const char *firsts[CAVEAT_COUNT];
};

static void note(struct exporter *exporter, enum caveat caveat, const struct memory *memory)
{
    if (!exporter->counts[caveat]++)
        exporter->firsts[caveat] =
            arena_printf(exporter->vault->arena, "%s:%zu", memory->path, memory->line);
}

/* What the stamp is worth, not what it says: in a new vault it is tied to these very words. */
static void add_verification(json_t *line, struct arena *arena, const struct memory *memory)
{
    bool is_doubted = memory->dispute && memory->stated == VERIFIED_MEASURED;

    json_set_text(line, "verified", verified_name(is_doubted ? VERIFIED_CLAIMED : memory->stated));
    json_set_text(line, "verified_date", clock_format_day(arena, memory->stated_day));
    if (!memory->text_changed) {
        json_set_present(line, "evidence",
                         memory->evidence && *memory->evidence ? memory->evidence : NULL);
        json_object_set(line, "check", memory->check);
    }
}

static json_t *line_of(struct arena *arena, const struct memory *memory)
{
    static const char *const keys[] = {STAMP_CATEGORY,   STAMP_SOURCE,       STAMP_ENTITIES,
                                       STAMP_VALID_FROM, STAMP_VALID_UNTIL,  STAMP_SUBJECT,
                                       STAMP_PREDICATE,  STAMP_OBJECT,       STAMP_HOLDER,
                                       STAMP_CHAIN,      STAMP_ENTRENCHMENT, STAMP_GROUND};
    json_t *line = json_new_object(arena);

    json_set_text(line, "text", memory->text);
    add_verification(line, arena, memory);
    json_set_text(line, "class", memory->class_name);
    json_set_text(line, "kind", memory->kind);
    if (memory_is_load_bearing(memory))
        json_set_flag(line, "load_bearing", true);
    json_object_set(line, "scope", memory->scope);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_set(line, keys[i], json_object_get(memory->stamp, keys[i]));
    /* An event in a dated log has its day from the file's name. */
    if (text_equal(memory->kind, "event") && !json_object_get(line, "valid_from"))
        json_set_present(line, "valid_from",
                         clock_format_day(arena, memory_happened_on(arena, memory)));
    return line;
}

static bool is_accepted(struct arena *arena, const struct vault *vault, const json_t *line,
                        bool force)
{
    return !error_failed(addition_read(&(struct addition){0}, arena, vault, line, force));
}

/* Keeps each key that `add` accepts along with those before it. A measurement needs its evidence,
 * so `verified` is tried last. */
static json_t *accepted_part(struct arena *arena, const struct vault *vault, json_t *line)
{
    json_t *kept = json_new_object(arena), *value;
    const char *key;

    json_object_foreach (line, key, value) {
        json_object_set(kept, key, text_equal(key, "verified") ? json_null() : value);
        if (!is_accepted(arena, vault, kept, true))
            json_object_del(kept, key);
    }
    json_object_set(kept, "verified", json_object_get(line, "verified"));
    if (!is_accepted(arena, vault, kept, true))
        json_set_text(kept, "verified", verified_name(VERIFIED_CLAIMED));
    return json_object_get(kept, "text") ? kept : NULL;
}

static void export_one(struct exporter *exporter, struct arena *arena, const struct memory *memory)
{
    json_t *line = line_of(arena, memory);

    if (!is_accepted(arena, exporter->vault, line, false)) {
        if (!is_accepted(arena, exporter->vault, line, true)) {
            line = accepted_part(arena, exporter->vault, line);
            note(exporter, line ? CAVEAT_BAD_KEY : CAVEAT_BAD_TEXT, memory);
        }
        if (line && !is_accepted(arena, exporter->vault, line, false))
            note(exporter, CAVEAT_SECRET, memory);
    }
    if (memory->dispute)
        note(exporter, CAVEAT_DISPUTED, memory);
    if (line)
        exporter->take(exporter->context, arena, line);
}

/* Exports a memory. It returns false so that none is collected, and the walk holds one note at a
 * time. */
static bool visit(const struct memory *memory, const void *context)
{
    struct exporter *exporter = (struct exporter *)context;

    if (!memory->dead && !memory->not_a_claim && filter_accepts(exporter->filter, memory)) {
        struct arena *arena = arena_new();

        export_one(exporter, arena, memory);
        arena_free(arena);
    }
    return false;
}

struct error *export_claims(struct vault *vault, const struct filter *filter,
                            void (*take)(void *context, struct arena *arena, json_t *line),
                            void *context)
{
    struct exporter exporter = {vault, filter, take, .context = context};
    struct error *err = filter_check(vault->arena, vault, filter);

    if (err)
        return err;
    if (text_listed("superseded\nrejected", text_or(filter->status, "live")))
        return error_new(ERROR_INPUT,
                         "tombstones are not exported, since 'add' would bring them back to life");
    err = query_walk(&(struct memories){0}, vault->arena, vault,
                     (struct walk){visit, &exporter, .path = filter->path});
    for (size_t i = 0; i < CAVEAT_COUNT; i++)
        if (exporter.counts[i])
            vault_warn(vault, "%s (%s, first at %s)", caveats[i],
                       text_count(vault->arena, exporter.counts[i], "claim"), exporter.firsts[i]);
    return err;
}
