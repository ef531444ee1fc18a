#include "change/add.h"

#include "change/append.h"
#include "change/evidence.h"
#include "change/link.h"
#include "change/states.h"

struct error *addition_read(struct addition *out, struct arena *arena, const struct vault *vault,
                            const json_t *fields, bool force)
{
    json_t *keys = json_own(arena, json_copy((json_t *)fields));
    struct error *err;

    *out = (struct addition){.to = json_get_text(fields, "to")};
    json_object_del(keys, "to");
    if ((err = new_claim_read(&out->new_claim, arena, vault, keys, force)))
        return err;
    return new_claim_check_text(&out->new_claim, arena);
}

static bool says_the_same(struct arena *arena, const struct memory *memory,
                          const struct new_claim *new_claim)
{
    const json_t *scope = json_object_get(new_claim->keys, STAMP_SCOPE);

    return !memory->dead &&
           text_equal(keys_mind(arena, memory->stamp), keys_mind(arena, new_claim->keys)) &&
           memory->is_state == keys_make_state(arena, new_claim->keys) &&
           (scope || json_object_get(memory->stamp, STAMP_SCOPE) ? json_equal(scope, memory->scope)
                                                                 : true);
}

struct adder {
    struct change *change;
    struct appender appender;
    struct roots roots;
    struct clash_finder *finder;
    struct map added; /* text to the memories that this change has made of it */
};

static struct error *find_known(struct memory **out, struct adder *adder,
                                const struct new_claim *new_claim)
{
    const struct memories *added = map_get(&adder->added, new_claim->text);
    struct memories same_text;
    struct error *err = find_by_text(&same_text, &adder->change->note_cache, new_claim->text);

    *out = NULL;
    for (size_t i = 0; added && i < added->count; i++)
        ARRAY_PUSH(adder->change->arena, &same_text, added->items[i]);
    for (size_t i = 0; !err && !*out && i < same_text.count; i++)
        if (says_the_same(adder->change->arena, same_text.items[i], new_claim) &&
            !(err = change_find(out, adder->change, same_text.items[i])) && *out && (*out)->dead)
            *out = NULL;
    /* Saying rejected words once more does not bring them back. */
    if (err || (*out && !text_equal((*out)->projection.status, "rejected")))
        return err;
    return new_claim_check_unburied(new_claim, adder->change, &same_text);
}

static struct error *add_one(struct adder *adder, struct addition *addition)
{
    struct change *change = adder->change;
    struct new_claim *new_claim = &addition->new_claim;
    struct memories *added =
        map_ensure(&adder->added, change->arena, new_claim->text, sizeof *added);
    struct memory *memory;
    struct error *err;

    if ((err = state_name_holders(new_claim, change)) ||
        (err = new_claim_attach_roots(new_claim, &adder->roots, change)) ||
        (err = evidence_check_allowed(change, new_claim)) ||
        (err = find_known(&memory, adder, new_claim)) ||
        (err = evidence_attach_premises(new_claim, change, memory)))
        return err;
    if ((addition->confirmed = memory != NULL))
        err = addition->only_confirms ? record_support(change, memory, &new_claim->new_evidence)
                                      : new_claim_confirm(change, memory, new_claim);
    else if (!addition->to)
        err =
            new_claim_write_note(&memory, change, new_claim, state_folder(change, new_claim->keys));
    else if (!(err = appender_place(&memory, &adder->appender, addition)))
        err = new_claim_record(change, memory, new_claim);
    if (err)
        return err;
    ARRAY_PUSH(change->arena, added, memory);
    change_report(change, memory);
    change_describe(change, "%s: %s", addition->confirmed ? "Confirm" : "Add", new_claim->text);
    change_detail(change, "%s, %s, in %s", memory->id,
                  verified_name(new_claim->new_evidence.verified), memory->path);
    if (addition->confirmed)
        return NULL;
    if (!keys_mind(change->arena, memory->stamp)) {
        err = record_clashes(&addition->clashes, change, adder->finder, memory);
        return err ? err
                   : new_claim_check_unburied(new_claim, change,
                                              clash_finder_buried(adder->finder));
    }
    err = clash_finder_check(&addition->clashes, adder->finder, memory);
    return err ? err : state_revise(change, memory, &addition->clashes);
}

struct error *record_additions(struct change *change, struct additions *additions)
{
    struct adder adder = {.change = change, .appender = appender_new(change, additions)};
    struct error *err = clash_finder_open(&adder.finder, &change->note_cache, additions->count);

    if (err)
        return err;
    ARRAY_EACH (addition, additions)
        if ((err = add_one(&adder, addition)))
            return addition->where ? error_context(err, "%s", addition->where) : err;
    if (additions->count > 1)
        change_describe(change, "Add %zu claims", additions->count);
    return NULL;
}

static struct error *add_all(struct change *change, void *request)
{
    return record_additions(change, request);
}

struct error *change_add(struct receipt *out, struct arena *arena, struct vault *vault,
                         struct additions *additions, bool dry_run)
{
    return change_run(out, arena, vault, "add", dry_run, add_all, additions);
}
