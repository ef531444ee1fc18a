#include "change/add.h"
#include "base/file.h"
#include "change/receipt.h"
#include "cli/pairs.h"
#include "cli/writing.h"

enum { BATCH_LIMIT = 256 * MIB };

static const struct flag flags[] = {
    {"to", "NOTE", "append the claim to this note", 0},
    {"from", "REF", "a claim that it follows from; may be repeated", 0},
    {"batch", "FILE", "add each line of JSON Lines, in one commit; - is standard input", 0},
    {0},
};

static struct error *read_additions(struct additions *out, const struct call *call)
{
    const char *batch = call_value(call, "batch"), *text;
    struct addition addition;
    struct span bytes;
    json_t *fields;
    struct error *err;

    if (!batch == !call->arguments.count)
        return error_new(ERROR_INPUT, "give either TEXT or --batch FILE");
    if ((err = call_keys(&fields, call)))
        return err;
    json_set_present(fields, "to", call_value(call, "to"));
    if (call_has(call, "from"))
        json_object_set(fields, "from", strings_json(call->arena, call_values(call, "from")));
    if (batch) {
        err = call_read(&bytes, call, batch, BATCH_LIMIT);
        return err ? err
                   : additions_read(out, call->arena, call->vault, batch, bytes, fields,
                                    call_has(call, "force"));
    }
    if ((err = call_text(&text, call, call_argument(call, 0))))
        return err;
    json_set_text(fields, "text", text);
    if (!(err =
              addition_read(&addition, call->arena, call->vault, fields, call_has(call, "force"))))
        ARRAY_PUSH(call->arena, out, addition);
    return err;
}

static void print_added(const struct call *call, const struct additions *additions,
                        const struct receipt *receipt)
{
    struct conflicts clashes = additions_clashes(call->arena, additions);
    size_t confirmed = 0;

    ARRAY_EACH (addition, additions)
        confirmed += addition->confirmed;
    if (call_has(call, "batch")) {
        say("Added %s, and confirmed %zu.\n",
            text_count(call->arena, additions->count - confirmed, "claim"), confirmed);
        if (clashes.count)
            say_in(STYLE_DOUBT, "%s may clash; see 'doxa conflicts'.\n",
                   text_count(call->arena, clashes.count, "pair"));
    } else {
        const struct memory *memory = receipt->memories.items[0];

        say("%s: ", confirmed ? "Confirmed" : "Added");
        print_memory(call, memory);
        print_clashes(call, &clashes);
        if (call_has(call, "check") && !memory->witnessed && !call->dry_run)
            say("Its check has not run yet; 'doxa check %s' runs it.\n",
                memory_ref(call->arena, memory));
    }
    print_receipt(call, receipt);
}

static struct error *run(struct call *call)
{
    struct additions additions = {0};
    struct receipt receipt;
    struct error *err;

    if ((err = read_additions(&additions, call)) ||
        (err = change_add(&receipt, call->arena, call->vault, &additions, call->dry_run)))
        return err;
    if (!call->json) {
        print_added(call, &additions, &receipt);
        return NULL;
    }
    if (!call_has(call, "batch")) {
        print_json(call->arena, addition_json(call->arena, &receipt, additions.items));
        return NULL;
    }

    json_t *json = receipt_json(call, &receipt, NULL);
    struct conflicts clashes = additions_clashes(call->arena, &additions);

    json_object_set(json, "items", memories_json(call->arena, &receipt.memories));
    json_object_set(json, "conflicts", conflicts_json(call->arena, &clashes));
    print_json(call->arena, json);
    return NULL;
}

const struct command command_add = {
    .name = "add",
    .usage = "TEXT\n--batch FILE",
    .summary = "remember a claim; - reads it from standard input",
    .needs = NEEDS_VAULT,
    .most = 1,
    .writes = true,
    .flags = {flags, verified_flags, key_flags},
    .run = run,
};
