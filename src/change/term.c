#include "change/declare.h"

struct editor {
    struct change *change;
    const struct vocabulary *vocabulary;
    struct concept concept;
};

static struct error *find_term(const struct concept **out, const struct editor *editor,
                               const char *name)
{
    *out = vocabulary_find(editor->change->arena, editor->vocabulary, name);
    if (!*out)
        return error_new(ERROR_MISSING, "there is no term '%s'; add it with 'doxa term add'", name);
    if (text_equal((*out)->key, editor->concept.key))
        return error_new(ERROR_INPUT, "'%s' is the same term", name);
    return NULL;
}

static struct error *check_unclaimed(const struct editor *editor, const char *name)
{
    const struct concept *owner = vocabulary_find(editor->change->arena, editor->vocabulary, name);

    if (owner && !text_equal(owner->key, editor->concept.key))
        return error_new(ERROR_INPUT, "'%s' already names the term %s; see 'doxa term merge'", name,
                         owner->name);
    return NULL;
}

static struct strings without(struct arena *arena, const struct strings *names,
                              const char *unwanted)
{
    struct strings kept = {0};

    ARRAY_EACH (name, names)
        if (!text_equal_nocase(*name, unwanted))
            ARRAY_PUSH(arena, &kept, *name);
    return kept;
}

static void add_once(struct arena *arena, struct strings *names, const char *name)
{
    *names = without(arena, names, name);
    ARRAY_PUSH(arena, names, name);
    strings_sort_unique(names);
}

/* An unused key for a new term. A renamed term keeps its old key, so the name itself may be
 * taken. */
static const char *free_key(const struct editor *editor, const char *name)
{
    struct arena *arena = editor->change->arena;
    const char *key = text_lower(arena, name);

    for (unsigned attempt = 2; map_get(&editor->vocabulary->latest, key); attempt++)
        key = arena_printf(arena, "%s#%u", text_lower(arena, name), attempt);
    return key;
}

static struct error *edit_names(struct editor *editor, const struct term_request *request)
{
    struct arena *arena = editor->change->arena;
    struct concept *concept = &editor->concept;
    const char *name;
    struct error *err;

    ARRAY_EACH (alias, &request->aliases) {
        if ((err = declared_text(&name, arena, *alias)) || (err = check_unclaimed(editor, name)))
            return err;
        add_once(arena, &concept->aliases, name);
    }
    if ((err = declared_text(&name, arena, request->new_name)) ||
        (name && (err = check_unclaimed(editor, name))))
        return err;
    if (name) {
        add_once(arena, &concept->aliases, concept->name);
        concept->name = name;
    }
    concept->aliases = without(arena, &concept->aliases, concept->name);
    return NULL;
}

static struct error *edit_rules(struct editor *editor, const struct term_request *request)
{
    struct arena *arena = editor->change->arena;
    struct concept *concept = &editor->concept;
    const struct concept *other;
    struct error *err;

    concept->is_predicate |= request->is_predicate || request->valence != VALENCE_UNCHANGED;
    if (request->valence != VALENCE_UNCHANGED)
    concept->single_valued = request->valence == VALENCE_SINGLE;
    ARRAY_EACH (name, &request->excludes) {
        if ((err = find_term(&other, editor, *name)))
            return err;
        concept->is_predicate |= other->is_predicate;
        add_once(arena, &concept->excludes, other->key);
    }
    ARRAY_EACH (name, &request->dropped) {
        other = vocabulary_find(arena, editor->vocabulary, *name);
        concept->aliases = without(arena, &concept->aliases, *name);
        concept->excludes = without(arena, &concept->excludes, other ? other->key : *name);
    }
    if (!request->merge_into)
        return request->definition ? declared_text(&concept->definition, arena, request->definition)
                                   : NULL;
    if ((err = find_term(&other, editor, request->merge_into)))
        return err;
    concept->merged_into = other->key;
    return other->is_predicate == concept->is_predicate
               ? NULL
               : error_new(ERROR_INPUT, "an entity and a predicate cannot be merged");
}

static struct error *declare_term(struct change *change, void *context)
{
    struct term_request *request = context;
    struct arena *arena = change->arena;
    struct editor editor = {change, &graph_declarations(change->vault)->vocabulary, {0}};
    const char *name;
    struct error *err = declared_text(&name, arena, request->name);
    const struct concept *known = vocabulary_find(arena, editor.vocabulary, name);

    if (err || (!known && (request->new_name || request->merge_into) &&
                (err = find_term(&known, &editor, name))))
        return err;
    editor.concept =
        known ? *known : (struct concept){.key = free_key(&editor, name), .name = name};
    if ((err = edit_names(&editor, request)) || (err = edit_rules(&editor, request)))
        return err;

    json_t *fields = concept_fields(arena, &editor.concept);

    name = arena_strdup(arena, editor.concept.name);
    if (!known || !json_equal(fields, concept_fields(arena, known))) {
        json_set_text(fields, "type", ENTRY_TERM);
        change_describe(change, "%s the term %s", known ? "Revise" : "Add", name);
        if ((err = record_declaration(&request->entry, change, fields)))
            return err;
    }
    editor.vocabulary = &graph_declarations(change->vault)->vocabulary;
    request->term =
        concept_json(arena, editor.vocabulary, vocabulary_find(arena, editor.vocabulary, name));
    request->entry = json_get_text(request->term, "entry");
    return NULL;
}

struct error *change_term(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct term_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "term", dry_run, declare_term, request);
}
