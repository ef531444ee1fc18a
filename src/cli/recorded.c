#include "cli/recorded.h"

#include "index/index.h"

struct error *call_expect(const struct call *call, size_t count, const char *form)
{
    return call->arguments.count == count
               ? NULL
               : error_new(ERROR_INPUT, "expected 'doxa %s %s'", call->command->name, form);
}

static struct error *read_again(struct memories *out, const struct call *call,
                                const struct receipt *receipt)
{
    struct note_cache note_cache = {.arena = call->arena, .vault = call->vault};
    struct error *err = call->dry_run || !receipt->memories.count ? NULL : index_fresh(call->vault);

    ARRAY_EACH (before, &receipt->memories) {
        struct memory *now = NULL;

        if (!err && !call->dry_run && (*before)->id)
            err = find_id(&now, &note_cache, (*before)->id);
        ARRAY_PUSH(call->arena, out, now ? now : *before);
    }
    return err;
}

void print_recorded(const struct call *call, const struct receipt *receipt, const char *verb,
                    const char *entry)
{
    struct memories memories = {0};
    struct error *err = read_again(&memories, call, receipt);

    /* The change stands, so this is no failure. */
    vault_warn_of(call->vault, err);
    if (call->json) {
        json_t *json = receipt_json(call, receipt, memories.count ? memories.items[0] : NULL);

        if (memories.count > 1)
            json_object_set(json, "other", memory_json(call->arena, memories.items[1]));
        json_set_text(json, "entry", entry);
        print_json(call->arena, json);
        return;
    }
    say("%s %.8s.\n", receipt->changed ? verb : "Nothing new: it stands as", entry);
    ARRAY_EACH (memory, &memories)
        print_memory(call, *memory);
    print_receipt(call, receipt);
}
