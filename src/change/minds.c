#include "change/minds.h"

#include "note/splice.h"

static struct error *add_to_list(struct span *header, struct arena *arena, const char *key,
                                 struct strings known, const struct strings *more,
                                 const char *newline)
{
    size_t before = known.count;

    ARRAY_EACH (item, more)
        if (!strings_contain(&known, text_fold(arena, span_of(*item))))
            ARRAY_PUSH(arena, &known, text_fold(arena, span_of(*item)));
    if (known.count == before)
        return NULL;
    return yaml_edit(
        header, arena, *header,
        (struct yaml_change){.key = key, .value = strings_json(arena, &known), .newline = newline});
}

static struct error *write_mind(struct change *change, const struct mind *known,
                                const struct loaded_note *old, const struct mind *more)
{
    struct arena *arena = change->arena;
    const char *newline = old ? old->note.newline : "\n";
    struct span text = old ? old->note.text : span_of(""),
                written = old ? old->note.stamp.yaml : (struct span){0};
    struct span header = written.data ? written : span_of("");
    struct note note;
    struct error *err =
        old ? NULL
            : yaml_edit(&header, arena, header,
                        (struct yaml_change){.key = "name",
                                             .value = json_own(arena, json_text(known->title)),
                                             .newline = newline});

    if (err ||
        (err = add_to_list(&header, arena, "aliases", known->aliases, &more->aliases, newline)) ||
        (err = add_to_list(&header, arena, "relationships", known->relationships,
                           &more->relationships, newline)) ||
        (err = add_to_list(&header, arena, "interests", known->interests, &more->interests,
                           newline)) ||
        (err = add_to_list(&header, arena, "gaps", known->gaps, &more->gaps, newline)))
        return error_context(err, "%s", known->path);

    size_t start = written.data ? (size_t)(written.data - text.data) : 0;
    const char *fence = written.data || !header.length ? "" : arena_printf(arena, "---%s", newline);

    note_parse(&note, arena,
               splice_one(arena, text,
                          (struct splice){start, start + written.length,
                                          arena_printf(arena, "%s%s%s", fence,
                                                       span_copy(arena, header), fence)}));
    note.encoding = old ? old->note.encoding : note.encoding;
    return change_write_note(NULL, change, known->path, old, &note);
}

static struct error *check_names(struct arena *arena, const struct minds *minds,
                                 const struct mind *known, const struct mind *more)
{
    if (!*known->name || text_equal(known->name, HOLDER_SELF))
        return error_new(ERROR_INPUT,
                         "a mind needs a name other than 'self', which is the agent's");
    ARRAY_EACH (alias, &more->aliases) {
        const struct mind *other = minds_find(arena, minds, *alias);

        if ((other && other != known) || text_equal_nocase(*alias, HOLDER_SELF))
            return error_new(ERROR_INPUT, "'%s' already means %s", *alias,
                             other ? other->title : "the agent");
    }
    return NULL;
}

static struct error *add_mind(struct change *change, void *request)
{
    struct mind *more = request;
    struct arena *arena = change->arena;
    struct loaded_note *old = NULL;
    struct minds minds;
    struct error *err = query_minds(&minds, arena, change->vault);
    struct mind fresh = {minds_resolve(arena, &minds, more->title),
                         text_fold(arena, span_of(more->title)), .path = NULL};
    const struct mind *known = minds_find(arena, &minds, more->title);

    if (err || (err = check_names(arena, &minds, known ? known : &fresh, more)) ||
        (err = known ? change_settle_note(&old, change, known->path)
                     : change_free_path(&fresh.path, change, minds_folder(arena, change->vault),
                                        fresh.name)))
        return err;
    known = known ? known : &fresh;
    if (!vault_is_note(change->vault, known->path))
        return error_new(
            ERROR_INPUT,
            "the settings leave out %s, where minds go; set 'folder' with 'doxa config'",
            known->path);
    more->name = known->name;
    more->path = known->path;
    return write_mind(change, known, old, more);
}

struct error *record_mind(struct change *change, const char *name)
{
    const char *key = arena_printf(change->arena, "mind %s", text_lower(change->arena, name));

    if (map_get(&change->minted, key))
        return NULL;
    map_put(&change->minted, change->arena, key, name);
    return add_mind(change, &(struct mind){.title = name});
}

static struct error *add_requested_mind(struct change *change, void *request)
{
    change_describe(change, "Know %s", ((struct mind *)request)->title);
    return add_mind(change, request);
}

struct error *change_mind(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct mind *mind, bool dry_run)
{
    return change_run(out, arena, vault, "mind", dry_run, add_requested_mind, mind);
}
