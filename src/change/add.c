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
    if ((err = wording_read(&out->wording, arena, vault, keys, force)))
        return err;
    return wording_check_text(&out->wording, arena);
}

/* A word processor turns every quotation mark on the line. */
static struct span with_straight_quotes(struct arena *arena, struct span line)
{
    if (memchr(line.data, '"', line.length))
        return line;

    struct buffer straight = buffer_new(arena);

    while (line.length) {
        int32_t code_point = text_next_code_point(&line);

        buffer_add_code_point(&straight,
                              code_point == U'“' || code_point == U'”' ? '"' : code_point);
    }
    return buffer_span(&straight);
}

static struct error *read_line(struct addition *out, struct arena *arena, const struct vault *vault,
                               struct span line, const json_t *defaults, bool force)
{
    json_t *fields;
    struct error *err = json_parse(&fields, arena, with_straight_quotes(arena, line));

    if (err)
        return error_context(err, "expected one whole object on each line");
    fields = yaml_with_proper_keys(arena, fields);
    if (!json_get_text(fields, "text"))
        return error_new(ERROR_INPUT, "expected an object with a \"text\"");
    json_object_update_missing(fields, (json_t *)defaults);
    return addition_read(out, arena, vault, fields, force);
}

struct error *additions_read(struct additions *out, struct arena *arena, const struct vault *vault,
                             const char *name, struct span bytes, const json_t *defaults,
                             bool force)
{
    struct span text, line;
    struct error *err = error_context(encoding_decode(&text, NULL, arena, bytes), "%s", name);

    *out = (struct additions){0};
    for (size_t number = 1; !err && span_next_line(&line, &text); number++) {
        const char *where = arena_printf(arena, "%s:%zu", name, number);
        struct addition addition;

        if (span_trim(line).length &&
            !(err = error_context(read_line(&addition, arena, vault, line, defaults, force), "%s",
                                  where))) {
            addition.where = where;
            ARRAY_PUSH(arena, out, addition);
        }
    }
    return err;
}

static bool says_the_same(struct arena *arena, const struct memory *memory,
                          const struct wording *wording)
{
    const json_t *scope = json_object_get(wording->keys, "scope");

    return !memory->dead &&
           text_equal(keys_mind(arena, memory->stamp), keys_mind(arena, wording->keys)) &&
           memory->is_state == keys_make_state(arena, wording->keys) &&
           (scope || json_object_get(memory->stamp, "scope") ? json_equal(scope, memory->scope)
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
                                const struct wording *wording)
{
    const struct memories *added = map_get(&adder->added, wording->text);
    struct memories saying;
    struct error *err = find_saying(&saying, &adder->change->shelf, wording->text);

    *out = NULL;
    for (size_t i = 0; added && i < added->count; i++)
        ARRAY_PUSH(adder->change->arena, &saying, added->items[i]);
    for (size_t i = 0; !err && !*out && i < saying.count; i++)
        if (says_the_same(adder->change->arena, saying.items[i], wording) &&
            !(err = change_find(out, adder->change, saying.items[i])) && *out && (*out)->dead)
            *out = NULL;
    return err || *out ? err : wording_check_unburied(wording, adder->change, &saying);
}

static struct error *add_one(struct adder *adder, struct addition *addition)
{
    struct change *change = adder->change;
    struct wording *wording = &addition->wording;
    struct memories *added = map_ensure(&adder->added, change->arena, wording->text, sizeof *added);
    struct memory *memory;
    struct error *err;

    if ((err = state_name_holders(wording, change)) ||
        (err = wording_attach_roots(wording, &adder->roots, change)) ||
        (err = evidence_check_allowed(change, wording)) ||
        (err = find_known(&memory, adder, wording)) ||
        (err = evidence_attach_premises(wording, change, memory)))
        return err;
    if ((addition->confirmed = memory != NULL))
        err = addition->only_confirms ? record_support(change, memory, &wording->testimony)
                                      : wording_confirm(change, memory, wording);
    else if (!addition->to)
        err = wording_write_note(&memory, change, wording, state_folder(change, wording->keys));
    else if (!(err = appender_place(&memory, &adder->appender, addition)))
        err = wording_record(change, memory, wording);
    if (err)
        return err;
    ARRAY_PUSH(change->arena, added, memory);
    change_report(change, memory);
    change_describe(change, "%s: %s", addition->confirmed ? "Confirm" : "Add", wording->text);
    change_detail(change, "%s, %s, in %s", memory->id, verified_name(wording->testimony.verified),
                  memory->path);
    if (addition->confirmed)
        return NULL;
    if (!keys_mind(change->arena, memory->stamp)) {
        err = record_clashes(&addition->clashes, change, adder->finder, memory);
        return err ? err
                   : wording_check_unburied(wording, change, clash_finder_buried(adder->finder));
    }
    err = clash_finder_check(&addition->clashes, adder->finder, memory);
    return err ? err : state_revise(change, memory, &addition->clashes);
}

struct error *record_additions(struct change *change, struct additions *additions)
{
    struct adder adder = {.change = change, .appender = appender_new(change, additions)};
    struct error *err = clash_finder_open(&adder.finder, &change->shelf, additions->count);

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
