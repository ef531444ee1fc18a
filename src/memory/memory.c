/* How a memory is named, and its JSON. */
#include "memory/memory.h"

#include "base/clock.h"
#include "belief/old_hashes.h"
#include "memory/anchoring.h"
#include "memory/loaded_note.h"

#include <math.h>
#include <string.h>

const char *memory_ref(struct arena *arena, const struct memory *memory)
{
    if (memory->id || !memory->claim)
        return text_or(memory->id, memory->path);
    return arena_printf(arena, "%s:%zu", memory->path, memory->line);
}

const char *memory_holder(const struct memory *memory)
{
    const json_t *chain = json_object_get(memory->stamp, STAMP_CHAIN);
    const char *first_of_chain = json_string_value(json_array_get(chain, 0));

    return text_or(json_get_text(memory->stamp, STAMP_HOLDER),
                   text_or(first_of_chain, HOLDER_SELF));
}

bool memory_is_load_bearing(const struct memory *memory)
{
    return json_get_flag(memory->stamp, STAMP_LOAD_BEARING, memory->rule->load_bearing);
}

const char *memory_superseded_by(const struct memory *memory)
{
    return json_get_text(memory->stamp, STAMP_SUPERSEDED_BY);
}

bool memory_check_is_written(const struct memory *memory)
{
    return json_object_get(memory->own_stamp, STAMP_CHECK) != NULL;
}

int64_t memory_disputed_day(const struct memory *memory)
{
    if (!memory->dispute)
        return NO_DAY;
    ARRAY_EACH (item, &memory->belief)
        if (item->entry == memory->dispute)
            return item->day;
    return NO_DAY;
}

bool memory_has_hash(const struct memory *memory, const char *stored)
{
    return text_equal(stored, memory->text_hash) ||
           text_equal(ledger_update_hash(&memory->ledger, stored), memory->text_hash);
}

const char *memory_context(const struct memory *memory)
{
    return memory->claim ? text_or(memory->claim->context, "") : "";
}

const char *memory_in_context(struct arena *arena, const struct memory *memory)
{
    return memory->claim ? claim_in_context(arena, memory->claim) : memory->text;
}

static size_t last_line(const struct memory *memory)
{
    if (memory->claim)
        return memory->claim->end_line;

    const struct note *note = &memory->loaded_note->note;

    if (!note->claims.count)
        return memory->line;
    return note->claims.items[note->claims.count - 1].end_line;
}

static void set_optional_keys(json_t *json, const struct memory *memory)
{
    static const char *const keys[] = {
        STAMP_CATEGORY,   STAMP_SOURCE,    STAMP_ENTITIES, STAMP_VALID_FROM,   STAMP_VALID_UNTIL,
        STAMP_SUBJECT,    STAMP_PREDICATE, STAMP_OBJECT,   STAMP_ENTRENCHMENT, STAMP_GROUND,
        STAMP_SUPERSEDES, STAMP_RETRACTED, STAMP_REASON,   STAMP_ORIGIN};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(memory->stamp, keys[i]))
            json_object_set(json, keys[i], json_object_get(memory->stamp, keys[i]));
    if (memory->scope)
        json_object_set(json, "scope", memory->scope);
    if (memory->check)
        json_object_set(json, "check", memory->check);
}

json_t *memory_json(struct arena *arena, const struct memory *memory)
{
    json_t *json = json_new_object(arena), *chain = json_object_get(memory->stamp, STAMP_CHAIN);

    json_set_text(json, "id", memory->id);
    json_set_text(json, "path", memory->path);
    json_set_count(json, "line", memory->line);
    json_set_count(json, "end_line", last_line(memory));
    json_set_text(json, "text", memory->text);
    json_set_text(json, "context", memory_context(memory));
    json_set_text(json, "role", role_name(memory->role));
    json_set_text(json, "kind", memory->kind);
    json_set_text(json, "class", memory->class_name);
    json_set_text(json, "holder", memory_holder(memory));
    json_object_set_new(json, "chain",
                        chain ? json_incref(chain) : json_pack("[s]", memory_holder(memory)));
    json_set_flag(json, "load_bearing", memory_is_load_bearing(memory));
    json_set_text(json, "verified", memory->verified);
    json_set_text(json, "verified_date", clock_format_day(arena, memory->verified_day));
    json_set_text(json, "evidence", memory->evidence);
    json_set_flag(json, "witnessed", memory->witnessed);
    json_set_flag(json, "words_changed", memory->text_changed);
    json_set_text(json, "counts_as", verified_name(memory->counts_as));
    json_set_text(json, "dated", clock_format_day(arena, memory->stated_day));
    json_set_text(json, "due_date", clock_format_day(arena, memory_due_day(memory)));
    json_set_flag(json, "disputed", memory->dispute != NULL);
    json_set_flag(json, "not_a_claim", memory->not_a_claim);
    json_set_text(json, "status", memory->projection.status);
    json_set_text(json, "grade", memory->projection.grade);
    json_object_set_new(json, "confidence", json_rounded(memory->projection.confidence));
    json_set_text(json, "superseded_by", memory_superseded_by(memory));
    json_set_flag(json, "applies", memory->applies);
    json_object_set(json, "rivals", strings_json(arena, &memory->rivals));
    json_object_set(json, "anchors", anchoring_json(arena, memory));
    set_optional_keys(json, memory);
    if (memory->is_state) {
        json_set_count(json, "level", memory->attribution.level);
        json_set_text(json, "expressed", clock_format(arena, memory->attribution.expressed));
        json_set_flag(json, "lapsed", memory->attribution.lapsed);
        json_object_set_new(json, "entrenchment", json_rounded(memory->attribution.entrenchment));
    }
    return json;
}

json_t *memories_json(struct arena *arena, const struct memories *memories)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (memory, memories)
        json_array_append(items, memory_json(arena, *memory));
    return items;
}

json_t *shown_json(struct arena *arena, const struct memory *memory, const struct memory *end)
{
    json_t *json = json_own(arena, json_pack("{sO}", "memory", memory_json(arena, memory)));

    if (memory->dead)
        json_object_set(json, "live", end->dead ? json_null() : memory_json(arena, end));
    return json;
}
