#include "base/clock.h"
#include "cli/anchors.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "memory/anchoring.h"
#include "memory/find.h"

static void print_field(const char *name, const char *value)
{
    if (!value)
        return;
    say_in(STYLE_DIM, "  %-12s", name);
    say("%s\n", value);
}

static void print_keys(struct arena *arena, const struct memory *memory)
{
    static const char *const keys[] = {
        STAMP_SOURCE,     STAMP_CATEGORY,  STAMP_ENTITIES, STAMP_VALID_FROM, STAMP_VALID_UNTIL,
        STAMP_SUBJECT,    STAMP_PREDICATE, STAMP_OBJECT,   STAMP_HOLDER,     STAMP_CHAIN,
        STAMP_SUPERSEDES, STAMP_RETRACTED, STAMP_REASON,   STAMP_ORIGIN};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(memory->stamp, keys[i]);

        print_field(keys[i], json_is_array(value) ? yaml_format(arena, value, YAML_IN_FILE)
                                                  : json_string_value(value));
    }
}

static void print_page(const struct call *call, const struct memory *memory)
{
    struct arena *arena = call->arena;
    const struct projection *projection = &memory->projection;
    const char *ageing =
        memory->belief.half_life
            ? arena_printf(arena, "half-life %lld days", (long long)memory->belief.half_life)
            : "never ages";

    say_in(STYLE_BOLD, "%s\n\n", memory->text);
    print_field("id", memory->id);
    print_field("at", arena_printf(arena, "%s:%zu", text_printable(arena, memory->path, false),
                                   memory->line));
    say_in(STYLE_DIM, "  %-12s", "stamp");
    print_standing(call, memory);
    say(" (%s)\n", clock_format_day(arena, memory->stated_day));
    print_field("evidence", memory->evidence);
    print_field("disputed", memory->dispute
                                ? text_or(json_get_text(memory->dispute, "reason"),
                                          text_or(json_get_text(memory->dispute, "excerpt"), "yes"))
                                : NULL);
    print_field("should read",
                memory->dispute && memory->anchored ? memory->anchored->correction : NULL);
    print_field("anchors", anchoring_summary(arena, memory));
    print_anchors(arena, memory, "                ");
    print_field("belief", arena_printf(arena, "%s, %s, confidence %.3f", projection->status,
                                       projection->grade, projection->confidence));
    print_field("class",
                arena_printf(arena, "%s %s, %s%s", memory->class_name, memory->kind, ageing,
                             memory_is_load_bearing(memory) ? ", load-bearing" : ""));
    print_field("due", clock_format_day(arena, memory_due_day(memory)));
    print_field("check", memory->check ? yaml_format(arena, memory->check, YAML_IN_FILE) : NULL);
    print_field("scope", memory->scope ? yaml_format(arena, memory->scope, YAML_IN_FILE) : NULL);
    print_keys(arena, memory);
}

static struct error *print_rivals(const struct call *call, struct note_cache *note_cache,
                                  const struct memory *memory)
{
    struct memory *rival;
    struct error *err = NULL;

    if (memory->rivals.count)
        say_in(STYLE_BOLD, "\nAgainst it stand%s:\n", memory->rivals.count == 1 ? "s" : "");
    for (size_t i = 0; !err && i < memory->rivals.count; i++)
        if (!(err = find_id(&rival, note_cache, memory->rivals.items[i])) && rival)
            print_memory(call, rival);
    return err;
}

static struct error *run(struct call *call)
{
    struct note_cache note_cache = {.arena = call->arena, .vault = call->vault};
    const struct memory *end;
    struct memory *memory;
    struct error *err;

    if ((err = find_ref(&memory, &note_cache, call_argument(call, 0))) ||
        (err = find_chain_end(&end, &note_cache, memory)))
        return err;
    anchoring_refresh_one(call->arena, call->vault, memory);
    if (call->json) {
        print_json(call->arena, shown_json(call->arena, memory, end));
        return NULL;
    }
    print_page(call, memory);
    if (end != memory) {
        say_in(STYLE_BOLD, "\n%s\n", end->dead ? "Its replacement died too:" : "It now reads:");
        print_memory(call, end);
    } else if (memory_superseded_by(memory)) {
        say_in(STYLE_BOLD, "\nIts replacement cannot be found; see 'doxa lint'.\n");
    }
    return print_rivals(call, &note_cache, end);
}

const struct command command_show = {
    .name = "show",
    .usage = "REF",
    .summary = "show one memory, by id, path or path:line",
    .least = 1,
    .most = 1,
    .flags = {as_of_flags},
    .run = run,
};
