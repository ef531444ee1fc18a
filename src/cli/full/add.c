#include "change/add.h"
#include "base/file.h"
#include "change/batch.h"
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

static void print_list(const char *key, const struct strings *items)
{
    print_json_text(key);
    for (size_t i = 0; i < items->count; i++) {
        print_json_text(i ? "," : "");
        print_json_text(items->items[i]);
    }
    print_json_text("]");
}

static void print_batch_json(const struct call *call, const struct receipt *receipt,
                             const struct batch_result *result)
{
    char *opening = json_format(call->arena, receipt_json(call, receipt, NULL));

    *strrchr(opening, '}') = '\0';
    print_json_text(opening);
    print_list(",\"items\":[", &result->items);
    print_list(",\"conflicts\":[", &result->conflicts);
    print_json_text("}\n");
}

static struct error *add_batch(const struct call *call, const json_t *defaults)
{
    struct claim_batch batch = {.name = call_value(call, "batch"),
                                .defaults = defaults,
                                .force = call_has(call, "force"),
                                .wants_json = call->json};
    struct batch_result result;
    struct receipt receipt;
    struct error *err;

    if ((err = call_read(&batch.bytes, call, batch.name, BATCH_LIMIT)) ||
        (err =
             change_add_batch(&receipt, &result, call->arena, call->vault, &batch, call->dry_run)))
        return err;
    if (call->json) {
        print_batch_json(call, &receipt, &result);
        return NULL;
    }
    say("Added %s, and confirmed %zu.\n", text_count(call->arena, result.added, "claim"),
        result.confirmed);
    if (result.clashes)
        say_in(STYLE_DOUBT, "%s may clash; see 'doxa conflicts'.\n",
               text_count(call->arena, result.clashes, "pair"));
    print_receipt(call, &receipt);
    return NULL;
}

static struct error *add_one(const struct call *call, json_t *fields)
{
    struct addition addition;
    struct receipt receipt;
    const char *text;
    struct error *err = call_text(&text, call, call_argument(call, 0));

    if (err)
        return err;
    json_set_text(fields, "text", text);
    if ((err =
             addition_read(&addition, call->arena, call->vault, fields, call_has(call, "force"))) ||
        (err = change_add(&receipt, call->arena, call->vault, &(struct additions){&addition, 1, 1},
                          call->dry_run)))
        return err;
    if (call->json) {
        receipt_bind_anchors(call->arena, call->vault, &receipt);
        print_json(call->arena, addition_json(call->arena, &receipt, &addition));
        return NULL;
    }
    say("%s: ", addition.confirmed ? "Confirmed" : "Added");
    print_memory(call, receipt.memory);
    print_clashes(call, &addition.clashes);
    if (call_has(call, "check") && !receipt.memory->witnessed && !call->dry_run)
        say("Its check has not run yet; 'doxa check %s' runs it.\n",
            memory_ref(call->arena, receipt.memory));
    print_receipt(call, &receipt);
    return NULL;
}

static struct error *run(struct call *call)
{
    bool is_batch = call_has(call, "batch");
    json_t *fields;

    if (is_batch == (call->arguments.count > 0))
        return error_new(ERROR_INPUT, "give either TEXT or --batch FILE");

    struct error *err = call_keys(&fields, call);

    if (err)
        return err;
    json_set_present(fields, "to", call_value(call, "to"));
    if (call_has(call, "from"))
        json_object_set(fields, "from", strings_json(call->arena, call_values(call, "from")));
    return is_batch ? add_batch(call, fields) : add_one(call, fields);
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
