#include "change/declare.h"

#include "change/evidence.h"
#include "world/secret.h"

#include <string.h>
#include <strings.h>

enum { LONGEST_DECLARED = 2000 };

struct error *record_declaration(const char **out, struct change *change, json_t *fields)
{
    struct ledger ledger;
    struct error *err = vault_read_ledger(&ledger, change->arena, change->vault, VAULT_LEDGER_ID);

    if (err)
        return err;
    json_set_present(fields, "source", change->vault->source);
    *out = ledger_add(&ledger, change->arena, fields, change->vault->now)->id;
    err = change_write_entry(change, VAULT_LEDGER_ID, fields);
    graph_forget(change->vault);
    return err;
}

struct error *declared_text(const char **out, struct arena *arena, const char *text)
{
    const char *secret = text ? secret_kind(span_of(text)) : NULL;

    *out = text ? text_fold(arena, span_of(text)) : NULL;
    if (text && (!**out || strlen(text) > LONGEST_DECLARED))
        return error_new(ERROR_INPUT, "a name or a text must have from 1 to %d bytes",
                         LONGEST_DECLARED);
    return secret
               ? error_new(ERROR_INPUT, "that looks like %s, which git would keep for ever", secret)
               : NULL;
}

static struct error *kept_or_given(const char **out, struct arena *arena, const char *given,
                                   const char *kept)
{
    *out = given ? NULL : kept;
    return given && *given ? declared_text(out, arena, given) : NULL;
}

static struct error *check_origin(const struct sources *sources, const char *name,
                                  const char *origin)
{
    for (size_t steps = 0; origin && steps <= sources->count; steps++) {
        const struct source *next = sources_find(sources, origin);

        if (text_equal_nocase(origin, name))
            return error_new(ERROR_INPUT, "%s cannot be its own origin", name);
        origin = next ? next->origin : NULL;
    }
    return NULL;
}

static bool is_reserved_group(const char *name)
{
    return name && (text_equal_nocase(name, GROUP_UNDECLARED) ||
                    strncasecmp(name, GROUP_PROBE, strlen(GROUP_PROBE)) == 0);
}

static struct error *declare_source(struct change *change, void *context)
{
    struct source_request *request = context;
    struct arena *arena = change->arena;
    const struct sources *sources = &graph_declarations(change->vault)->sources;
    const char *origin, *authority;
    struct error *err = declared_text(&request->name, arena, request->name);
    const struct source *known = sources_find(sources, request->name);

    if (err ||
        (err = kept_or_given(&origin, arena, request->origin, known ? known->origin : NULL)) ||
        (err = kept_or_given(&authority, arena, request->authority,
                             known ? known->authority : NULL)) ||
        (err = check_origin(sources, request->name, origin)) ||
        (authority && (err = model_check_category(authority))))
        return err;
    if (is_reserved_group(request->name) || is_reserved_group(origin))
        return error_new(ERROR_INPUT,
                         "'" GROUP_UNDECLARED "' and names that start with '" GROUP_PROBE
                         "' are doxa's own");
    if (known && text_equal(origin, known->origin) && text_equal(authority, known->authority)) {
        request->entry = arena_strdup(arena, known->entry);
        return NULL;
    }

    json_t *fields =
        json_own(arena, json_pack("{ssss}", "type", ENTRY_SOURCE, "name", request->name));

    json_set_present(fields, "origin", origin);
    json_set_present(fields, "authority", authority);
    change_describe(change, "Declare the source %s", request->name);
    return record_declaration(&request->entry, change, fields);
}

struct error *change_source(struct receipt *out, struct arena *arena, struct vault *vault,
                            struct source_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "source", dry_run, declare_source, request);
}

static struct error *lift(struct change *change, struct correction_request *request)
{
    const struct entry *entry;
    struct strings ids = {0};
    struct error *err = find_entry(&entry, &graph_declarations(change->vault)->ledger, request->a,
                                   "doxa correct list");

    if (err)
        return err;
    if (!text_equal(entry->type, ENTRY_CORRECTION) && !text_equal(entry->type, ENTRY_DISMISSAL) &&
        !text_equal(entry->type, ENTRY_SOURCE))
        return error_new(ERROR_INPUT, "%s is a %s, not a correction; see 'doxa correct list'",
                         entry->id, entry->type);
    ARRAY_PUSH(change->arena, &ids, entry->id);
    change_describe(change, "Lift the %s %.8s", entry->type, entry->id);
    return record_declaration(&request->entry, change,
                              record_withdrawal_entry(change->arena, &ids, NULL));
}

static bool is_about(const struct correction *correction, const char *a, const char *b)
{
    return (text_equal_nocase(correction->a, a) && text_equal_nocase(correction->b, b)) ||
           (text_equal_nocase(correction->a, b) && text_equal_nocase(correction->b, a));
}

static struct error *correct(struct change *change, void *context)
{
    struct correction_request *request = context;
    struct arena *arena = change->arena;
    struct strings reversed = {0};
    const char *a, *b;
    struct error *err;

    if (text_equal(request->action, "lift"))
        return lift(change, request);
    if ((err = declared_text(&a, arena, request->a)) ||
        (err = declared_text(&b, arena, request->b)))
        return err;
    if (text_equal_nocase(a, b))
        return error_new(ERROR_INPUT, "give two different names");
    ARRAY_EACH (known, &graph_declarations(change->vault)->vocabulary.corrections) {
        if (is_about(known, a, b) && text_equal(known->action, request->action)) {
            request->entry = arena_strdup(arena, known->entry->id);
            return NULL;
        }
        if (is_about(known, a, b))
            ARRAY_PUSH(arena, &reversed, known->entry->id);
    }

    json_t *fields =
        json_own(arena, json_pack("{ssss}", "type", ENTRY_CORRECTION, "action", request->action));

    json_set_text(fields, b ? "a" : "text", a);
    json_set_present(fields, "b", b);
    /* The later of `same` and `different` holds. */
    if (reversed.count)
        json_object_set(fields, "withdraws", strings_json(arena, &reversed));
    change_describe(change, "Correct: %s %s %s", request->action, a, text_or(b, ""));
    return record_declaration(&request->entry, change, fields);
}

struct error *change_correct(struct receipt *out, struct arena *arena, struct vault *vault,
                             struct correction_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "correct", dry_run, correct, request);
}
