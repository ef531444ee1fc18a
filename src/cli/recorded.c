#include "cli/recorded.h"

#include "index/index.h"
#include "memory/anchoring.h"

struct error *call_expect(const struct call *call, size_t count, const char *form)
{
    return call->arguments.count == count
               ? NULL
               : error_new(ERROR_INPUT, "expected 'doxa %s %s'", call->command->name, form);
}

/* Leaves NULL as it is, and a memory that cannot be found. */
static struct error *read_again(const struct memory **memory, struct note_cache *note_cache)
{
    struct memory *now = NULL;
    struct error *err = *memory && (*memory)->id ? find_id(&now, note_cache, (*memory)->id) : NULL;

    if (!now)
        return err;
    anchoring_refresh_one(note_cache->arena, note_cache->vault, now);
    *memory = now;
    return NULL;
}

static void bring_up_to_date(const struct memory **memory, const struct memory **other,
                             const struct call *call)
{
    struct note_cache note_cache = {.arena = call->arena, .vault = call->vault};
    struct error *err;

    /* The change stands, so this is no failure. */
    if ((err = index_fresh(call->vault)) || (err = read_again(memory, &note_cache)) ||
        (err = read_again(other, &note_cache)))
        vault_warn_of(call->vault, err);
}

void print_recorded(const struct call *call, const struct receipt *receipt, const char *verb,
                    const char *entry)
{
    const struct memory *memory = receipt->memory, *other = receipt->other;

    if (memory && !call->dry_run)
        bring_up_to_date(&memory, &other, call);
    if (call->json) {
        json_t *json = receipt_json(call, receipt, memory);

        if (other)
            json_object_set(json, "other", memory_json(call->arena, other));
        json_set_text(json, "entry", entry);
        print_json(call->arena, json);
        return;
    }
    say("%s %.8s.\n", receipt->changed ? verb : "Nothing new: it stands as", entry);
    if (memory)
        print_memory(call, memory);
    if (other)
        print_memory(call, other);
    print_receipt(call, receipt);
}
