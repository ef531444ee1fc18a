#include "change/receipt.h"

#include "memory/anchoring.h"
#include "query/conflict_page.h"
#include "query/repeats.h"

void receipt_bind_anchors(struct arena *arena, struct vault *vault, const struct receipt *receipt)
{
    if (!receipt->diff)
        anchoring_refresh(arena, vault, &receipt->memories);
}

json_t *change_json(struct arena *arena, const struct receipt *receipt, const struct memory *memory)
{
    json_t *json = json_new_object(arena);

    if (memory)
        json_object_set(json, "memory", memory_json(arena, memory));
    json_set_text(json, "commit", receipt->commit);
    json_set_present(json, "diff", receipt->diff);
    return json;
}

json_t *addition_json(struct arena *arena, const struct receipt *receipt,
                      const struct addition *addition)
{
    json_t *json = change_json(arena, receipt, receipt->memory);

    json_set_flag(json, "confirmed", addition->confirmed);
    json_object_set(json, "conflicts", conflicts_json(arena, &addition->clashes));
    return json;
}

static const struct memory *what_stands(const struct receipt *receipt)
{
    return receipt->replacement ? receipt->replacement : receipt->memory;
}

struct passages burial_repeats(struct arena *arena, struct vault *vault,
                               const struct receipt *receipt)
{
    struct passages repeats = {0};
    struct error *err = receipt->diff ? NULL
                                      : query_repeats(&repeats, arena, vault, receipt->memory,
                                                      what_stands(receipt));

    if (err)
        vault_warn(vault, "cannot look for repeats of the buried words: %s",
                   error_take(arena, err));
    return repeats;
}

static json_t *repeats_json(struct arena *arena, const struct passages *repeats)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (repeat, repeats)
        json_array_append_new(items,
                              json_pack("{sosIso}", "path", json_text(repeat->path), "line",
                                        (json_int_t)repeat->line, "text", json_text(repeat->text)));
    return items;
}

json_t *burial_json(struct arena *arena, const struct receipt *receipt,
                    const struct passages *repeats)
{
    json_t *json = change_json(arena, receipt, what_stands(receipt));

    json_object_set(json, "tombstone", memory_json(arena, receipt->memory));
    json_object_set(json, "repeats", repeats_json(arena, repeats));
    return json;
}
