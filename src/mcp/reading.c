/* The tools that only read. */
#include "base/clock.h"
#include "context/context.h"
#include "falsify/fence.h"
#include "history/ages.h"
#include "mcp/tool.h"
#include "memory/anchoring.h"
#include "memory/standing.h"
#include "query/due.h"
#include "query/why.h"

enum { DEFAULT_LIMIT = 10, SHOWN_LENGTH = 20000, MOST_ENTRIES = 12 };

static size_t limit_of(const struct tool_call *call)
{
    return (size_t)json_get_number(call->arguments, "limit", DEFAULT_LIMIT);
}

struct error *tool_search(struct tool_call *call)
{
    const json_t *arguments = call->arguments;
    struct search_request request = {
        .query = json_get_text(arguments, "query"),
        .limit = limit_of(call),
        .keyword_only = json_get_flag(arguments, "keyword", false),
        .filter = {.counts_as = json_get_text(arguments, "counts_as"),
                   .path = json_get_text(arguments, "path"),
                   .role = json_get_text(arguments, "role"),
                   .all = json_get_flag(arguments, "all", false)},
    };
    struct hits hits;
    struct error *err = query_joint_search(&hits, call->arena, call->vault, &request);

    if (err)
        return err;
    ARRAY_EACH (hit, &hits) {
        tell_excerpt(call, hit->memory, hit_in_context(call->arena, hit), hit->line);
        tell_field(call, "DO NOT RELY ON IT", hit->seen_now);
        tell_field(call, "private, in", hit->other_vault ? hit->other_vault->folder : NULL);
        tell_field(call, "replaces the wrong", hit->replaces ? hit->replaces->text : NULL);
    }
    if (!hits.count)
        buffer_add_text(&call->text, "Nothing matches.\n");
    call->json = shown_without_secrets(call->arena, hits_json(call->arena, &hits, false));
    return NULL;
}

struct error *tool_context(struct tool_call *call)
{
    struct context_request request = {.message = json_get_text(call->arguments, "message"),
                                      .budget =
                                          (size_t)json_get_number(call->arguments, "budget", 0),
                                      .threshold = -1};
    struct prompt_context context;
    struct error *err = query_context(&context, call->arena, call->vault, &request);

    if (err)
        return err;
    buffer_add_text(&call->text,
                    *context.text ? context.text : "Nothing in memory bears on this.\n");
    call->json = prompt_context_json(call->arena, &context);
    return NULL;
}

static struct error *find_named(struct memory **out, struct tool_call *call)
{
    struct error *err =
        find_ref(out, &call->note_cache, tool_ref(call, json_get_text(call->arguments, "ref")));

    if (!err)
        anchoring_refresh_one(call->arena, call->vault, *out);
    return err;
}

static void tell_context(struct tool_call *call, const struct context *context)
{
    struct arena *arena = call->arena;

    if (context->form == CONTEXT_CODE)
        fence_add(&call->text, "Code",
                  text_printable(arena, text_shorten(arena, context->text, SHOWN_LENGTH), true));
    else
        tell_field(call, context->form == CONTEXT_HEADING ? "heading" : "also", context->text);
}

/* The rest of a note, in order. Each claim has a stamp and a ref of its own. */
static void tell_note(struct tool_call *call, const struct memory *whole)
{
    const struct loaded_note *loaded_note = whole->loaded_note;
    const struct context *contexts = loaded_note->note.contexts.items;
    size_t claims = whole->claim ? 0 : loaded_note->claims.count, claim = 0, context = 0;

    while (claim < claims || context < loaded_note->note.contexts.count) {
        if (call->text.length > SHOWN_LENGTH) {
            buffer_add_text(&call->text, "The note goes on; use search with its path.\n");
            return;
        }
        if (context < loaded_note->note.contexts.count &&
            (claim == claims || contexts[context].line < loaded_note->claims.items[claim].line))
            tell_context(call, &contexts[context++]);
        else
            tell_memory(call, "", &loaded_note->claims.items[claim++]);
    }
}

static void tell_details(struct tool_call *call, const struct memory *memory)
{
    static const char *const keys[] = {STAMP_SOURCE,     STAMP_VALID_FROM, STAMP_VALID_UNTIL,
                                       STAMP_SUPERSEDES, STAMP_RETRACTED,  STAMP_REASON};
    struct arena *arena = call->arena;

    tell_field(call, "evidence", memory->evidence);
    tell_field(call, "disputed because", json_get_text(memory->dispute, "reason"));
    tell_field(call, "seen instead", json_get_text(memory->dispute, "excerpt"));
    tell_field(call, "class",
               arena_printf(arena, "%s %s%s", memory->class_name, memory->kind,
                            memory_is_load_bearing(memory) ? ", load-bearing" : ""));
    tell_field(call, "due", clock_format_day(arena, memory_due_day(memory)));
    tell_field(call, "check", json_as_text(arena, memory->check));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        tell_field(call, keys[i], json_as_text(arena, json_object_get(memory->stamp, keys[i])));
}

struct error *tool_show(struct tool_call *call)
{
    const struct memory *end;
    struct memory *memory;
    struct error *err;

    if ((err = find_named(&memory, call)) ||
        (err = find_chain_end(&end, &call->note_cache, memory)))
        return err;
    call->json = shown_json(call->arena, memory, end);
    buffer_add_text(&call->text,
                    text_one_line(call->arena,
                                  memory->claim
                                      ? memory->text
                                      : text_or(memory->loaded_note->note.title, memory->path),
                                  SHOWN_LENGTH));
    tell_excerpt(call, memory, "", 0);
    tell_details(call, memory);
    if (end != memory)
        tell_memory(call, end->dead ? "Its replacement died too: " : "It now reads: ", end);
    else if (!memory->dead && memory == memory->loaded_note->whole)
        tell_note(call, memory);
    return NULL;
}

/* The JSON of a memory names it by id or by line. */
static void tell_other(struct tool_call *call, const char *label, const json_t *other)
{
    const char *ref =
        text_or(json_get_text(other, "id"),
                arena_printf(call->arena, "%s:%.0f", text_or(json_get_text(other, "path"), ""),
                             json_get_number(other, "line", 0)));
    struct memory *memory;

    if (json_is_object(other) &&
        !error_failed(find_ref(&memory, &call->note_cache, tool_ref(call, ref))))
        tell_memory(call, label, memory);
    else
        buffer_printf(&call->text, "%sa claim that is gone or reworded\n", label);
}

static void tell_entry(struct tool_call *call, const json_t *entry)
{
    bool witnessed = json_get_flag(entry, "witnessed", false);
    const char *verified = json_get_text(entry, "verified");
    const char *source = witnessed ? "doxa" : json_get_text(entry, "source");
    const json_t *premises = json_object_get(entry, "premises");

    buffer_printf(&call->text, "%s %.3f: %s %s%s%s%s%s\n",
                  text_equal(json_get_text(entry, "side"), "for") ? "For" : "Against",
                  json_get_number(entry, "strength", 0), verified, json_get_text(entry, "date"),
                  source ? " by " : "", text_one_line(call->arena, text_or(source, ""), 100),
                  !witnessed && text_equal(verified, "measured") ? ", self-reported" : "",
                  json_get_flag(entry, "counts", false) ? "" : " (adds nothing)");
    tell_field(call, "evidence", json_get_text(entry, "evidence"));
    tell_field(call, "seen", json_get_text(entry, "excerpt"));
    tell_field(call, "reason", json_get_text(entry, "reason"));
    for (size_t i = 0; i < json_array_size(premises); i++)
        tell_other(call, "  needs: ", json_object_get(json_array_get(premises, i), "memory"));
}

/* Newest first, and those that count before those that do not. */
static void tell_entries(struct tool_call *call, const json_t *entries)
{
    size_t told = 0, count = json_array_size(entries);

    for (int counts = 1; counts >= 0; counts--)
        for (size_t i = count; i--;)
            if (json_get_flag(json_array_get(entries, i), "counts", false) == counts &&
                (counts || told < MOST_ENTRIES)) {
                tell_entry(call, json_array_get(entries, i));
                told++;
            }
    if (told < count)
        buffer_printf(&call->text, "And %zu more that add nothing.\n", count - told);
}

static void tell_related(struct tool_call *call, const char *list, const char *key,
                         const char *label)
{
    const json_t *items = json_object_get(call->json, list), *item;
    size_t i;

    json_array_foreach (items, i, item) {
        const char *relation = json_get_text(item, "relation");
        const char *form = json_get_flag(item, "incoming", false) ? "this one %s it" : "%s";

        tell_other(call,
                   relation ? arena_printf(call->arena, "%s (%s): ", label,
                                           arena_printf(call->arena, form, relation))
                            : arena_printf(call->arena, "%s: ", label),
                   json_object_get(item, key));
    }
}

struct error *tool_why(struct tool_call *call)
{
    struct memory *memory;
    struct error *err;

    if ((err = find_named(&memory, call)) ||
        (err = query_why(&call->json, &call->note_cache, memory)))
        return err;

    const json_t *formula = json_object_get(call->json, "formula");

    tell_memory(call, "", memory);
    buffer_printf(&call->text,
                  "Confidence %.3f, from prior %g, support %.3f x diversity %g, opposition %.3f.\n",
                  memory->projection.confidence, json_get_number(formula, "prior", 0),
                  json_get_number(formula, "support", 0), json_get_number(formula, "diversity", 0),
                  json_get_number(formula, "opposition", 0));
    tell_entries(call, json_object_get(call->json, "entries"));
    tell_related(call, "rivals", "memory", "Rival");
    tell_related(call, "conflicts", "b", "May conflict with");
    tell_related(call, "alternatives", "memory", "Alternative");
    tell_related(call, "links", "memory", "Link");
    if (json_is_object(json_object_get(call->json, "live")))
        tell_other(call, "It now reads: ", json_object_get(call->json, "live"));
    return NULL;
}

static void tell_due(struct tool_call *call, const struct due_item *item)
{
    tell_memory(call, "", item->memory);
    tell_field(
        call, "due",
        arena_printf(call->arena, "%s%s", due_explanation(item->why),
                     item->memory->check && !item->memory->text_changed ? "; it has a check" : ""));
    tell_field(call, "its last trial settled nothing, so it rests until",
               clock_format_day(call->arena, item->rests_until));
}

struct error *tool_due(struct tool_call *call)
{
    json_t *items = json_new_array(call->arena);
    struct due_queue queue;
    struct roots roots;
    struct error *err;

    if ((err = roots_load(&roots, call->arena, call->vault, NULL)) ||
        (err = history_date_claims(call->vault)) ||
        (err = query_due(&queue, call->arena, call->vault, &roots, false)))
        return err;
    for (size_t i = 0; i < queue.count && i < limit_of(call); i++) {
        json_array_append(items, due_item_json(call->arena, &queue.items[i]));
        tell_due(call, &queue.items[i]);
    }
    if (queue.count > limit_of(call))
        buffer_printf(&call->text, "And %zu more.\n", queue.count - limit_of(call));
    if (!queue.count)
        buffer_add_text(&call->text, "Nothing is due.\n");
    call->json = json_own(call->arena, json_pack("{sO}", "items", items));
    json_set_count(call->json, "total", queue.count);
    return NULL;
}
