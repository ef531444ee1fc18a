#include "change/minds.h"

#include "base/path.h"
#include "belief/revision.h"
#include "change/bury.h"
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
                                const struct sheet *old, const struct mind *more)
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
    struct sheet *old = NULL;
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

struct error *state_name_holders(struct wording *wording, struct change *change)
{
    struct arena *arena = change->arena;
    struct strings chain = json_strings(arena, json_object_get(wording->keys, "chain"));
    const char *holder = json_get_text(wording->keys, "holder");
    struct minds minds;
    struct error *err;

    if (!holder && !chain.count)
        return NULL;
    if ((err = query_minds(&minds, arena, change->vault)))
        return err;
    ARRAY_EACH (name, &chain)
        *name = minds_resolve(arena, &minds, *name);
    holder = holder ? minds_resolve(arena, &minds, holder) : chain.items[0];
    if (chain.count && !text_equal(chain.items[0], holder))
        return error_new(
            ERROR_INPUT,
            "a chain starts with its holder, but this one starts with %s and is held by %s",
            chain.items[0], holder);
    json_set_text(wording->keys, "holder", holder);
    json_object_del(wording->keys, "chain");
    if (chain.count > 1)
        json_object_set(wording->keys, "chain", strings_json(arena, &chain));
    else if (text_equal(holder, HOLDER_SELF))
        json_object_del(wording->keys, "holder");
    if (json_object_get(wording->keys, "holder") && !json_object_get(wording->keys, "kind"))
        json_set_text(wording->keys, "kind", "belief");
    return NULL;
}

const char *state_folder(struct change *change, const json_t *keys)
{
    const char *slug =
        text_slug(change->arena, text_or(json_get_text(keys, "holder"), HOLDER_SELF));

    return keys_make_state(change->arena, keys)
               ? path_join(change->arena, minds_folder(change->arena, change->vault),
                           *slug ? slug : "other")
               : NULL;
}

/* The beliefs that must go, and the premises of theirs that are in question. */
struct contraction {
    struct change *change;
    const char *mind;
    struct {
        ARRAY_OF(struct memory *);
    } doomed, premises;
    struct justifications justifications;
};

static size_t premise_index(struct contraction *contraction, struct memory *premise)
{
    for (size_t i = 0; i < contraction->premises.count; i++)
        if (text_equal(contraction->premises.items[i]->id, premise->id))
            return i;
    ARRAY_PUSH(contraction->change->arena, &contraction->premises, premise);
    return contraction->premises.count - 1;
}

static bool is_doomed(const struct contraction *contraction, const struct memory *memory)
{
    ARRAY_EACH (doomed, &contraction->doomed)
        if (text_equal((*doomed)->id, memory->id))
            return true;
    return false;
}

/* One that rests on a dead premise is broken already. Only the mind's own premises can be given up.
 */
static struct error *add_justification(struct contraction *contraction, const json_t *references,
                                       const struct memory *stated)
{
    struct arena *arena = contraction->change->arena;
    struct justification justification = {0};
    struct memory *premise;
    struct error *err;

    for (size_t i = 0; i < json_array_size(references); i++) {
        if ((err = web_follow(&premise, &contraction->change->shelf,
                              json_array_get(references, i))) ||
            !premise || premise->dead || is_doomed(contraction, premise))
            return err;
        if (text_equal(keys_mind(arena, premise->stamp), contraction->mind) &&
            !text_equal(premise->id, stated->id))
            ARRAY_PUSH(arena, &justification, premise_index(contraction, premise));
    }
    ARRAY_PUSH(arena, &contraction->justifications, justification);
    return NULL;
}

/* Adds to the doomed what it takes to stop those from `first` on from following. */
static struct error *contract(struct contraction *contraction, size_t first,
                              const struct memory *stated)
{
    struct arena *arena = contraction->change->arena;
    struct error *err = NULL;

    contraction->premises.count = contraction->justifications.count = 0;
    for (size_t i = first; i < contraction->doomed.count; i++)
        ARRAY_EACH (item, &contraction->doomed.items[i]->belief)
            if (!err && !item->against && contribution_is_derived(item))
                err = add_justification(contraction, json_object_get(item->entry, "premises"),
                                        stated);

    size_t count = contraction->premises.count;
    struct candidate *candidates = arena_array(arena, count, sizeof *candidates);

    for (size_t i = 0; i < count; i++)
        candidates[i] =
            (struct candidate){contraction->premises.items[i]->attribution.entrenchment,
                               contraction->premises.items[i]->attribution.expressed, false};
    revision_choose(candidates, count, arena, &contraction->justifications);
    for (size_t i = 0; i < count; i++)
        if (candidates[i].goes)
            ARRAY_PUSH(arena, &contraction->doomed, contraction->premises.items[i]);
    return err;
}

static struct error *give_up(struct change *change, const struct memory *belief,
                             const struct memory *stated, bool is_replaced)
{
    struct burial burial = {
        .reason = arena_printf(change->arena, "%s now holds: %s", stated->holder, stated->text)};
    struct memory *dead, *tombstone, *replacement;
    struct error *err;

    if ((err = change_find(&dead, change, belief)) || !dead || dead->dead ||
        error_failed(change_may_write(change, dead->path)) ||
        (is_replaced && (err = change_find(&burial.by, change, stated))))
        return err;
    return bury(&tombstone, &replacement, change, dead, &burial);
}

struct error *state_revise(struct change *change, struct memory *stated,
                           const struct conflicts *clashes)
{
    struct contraction contraction = {change, .mind = keys_mind(change->arena, stated->stamp)};
    struct error *err = NULL;

    ARRAY_EACH (clash, clashes) {
        if (clash->finding.level != CONFLICT_CERTAIN || clash->b->dead)
            continue;
        /* An old conversation that is read late tells what the mind has since given up. */
        if (clash->b->attribution.expressed > stated->attribution.expressed)
            return give_up(change, stated, clash->b, true);
        ARRAY_PUSH(change->arena, &contraction.doomed, clash->b);
    }

    size_t replaced = contraction.doomed.count;

    for (size_t first = 0, end; !err && first < (end = contraction.doomed.count); first = end)
        err = contract(&contraction, first, stated);
    for (size_t i = 0; !err && i < contraction.doomed.count; i++)
        err = give_up(change, contraction.doomed.items[i], stated, i < replaced);
    return err;
}
