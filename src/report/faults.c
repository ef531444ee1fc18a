/* What is false, and what to do about it: the first thing that the report shows. */
#include "report/draft.h"

#include "anchor/audit.h"
#include "memory/anchoring.h"
#include "memory/list.h"

enum { FAULTS_ON_OVERVIEW = 5 };

static const struct anchor *dead_anchor(const struct memory *memory)
{
    return memory->anchored ? memory->anchored->dead : NULL;
}

/* A rule is never disputed, but one that names what is gone needs mending all the same. */
static bool is_fault(const struct memory *memory, const void *context)
{
    (void)context;
    if (memory->dead || memory->not_a_claim || !memory->claim)
        return false;
    return memory->dispute || (memory->role == ROLE_RULE && dead_anchor(memory));
}

static const char *reason_of(struct arena *arena, const struct memory *memory)
{
    const char *excerpt = json_get_text(memory->dispute, "excerpt");
    const char *evidence = json_get_text(memory->dispute, "evidence");
    const char *reason = json_get_text(memory->dispute, "reason");
    struct buffer text = buffer_new(arena);

    if (dead_anchor(memory))
        return anchor_describe(arena, dead_anchor(memory));
    buffer_add_text(&text, text_or(reason, "evidence speaks against it"));
    if (excerpt)
        buffer_printf(&text, " — saw “%s”", excerpt);
    if (evidence)
        buffer_printf(&text, " (%s)", evidence);
    return text.data;
}

/* The page has a sentence for each of these. */
static const char *remedy_of(const struct memory *memory)
{
    const struct anchor *dead = dead_anchor(memory);

    if (dead && anchor_violates(dead, memory->role))
        return "violated";
    if (dead && memory->anchored->correction && anchoring_applies(memory))
        return "fix";
    return dead ? "edit" : "try";
}

static json_t *fault_json(struct arena *arena, const struct vault *vault,
                          const struct memory *memory)
{
    const char *remedy = remedy_of(memory);
    json_t *json = json_new_object(arena);

    if (text_equal(remedy, "fix"))
        json = draft_correction(arena, vault, memory, memory->anchored->correction);
    else
        json_object_set(json, "a", draft_card(arena, vault, memory));
    json_set_text(json, "reason", reason_of(arena, memory));
    json_set_text(json, "context", memory_context(memory));
    json_set_text(json, "remedy", remedy);
    return json;
}

/* What an agent loads unasked comes first. */
static int by_harm(const void *left, const void *right)
{
    const struct memory *a = *(const struct memory *const *)left;
    const struct memory *b = *(const struct memory *const *)right;
    int order = strcmp(a->path, b->path);

    if (memory_is_load_bearing(a) != memory_is_load_bearing(b))
        return memory_is_load_bearing(a) ? -1 : 1;
    return order ? order : COMPARE(a->line, b->line);
}

/* A clone that has never been audited would report nothing false, however much is. */
static void audit_if_new(const struct report_draft *draft)
{
    struct arena *scratch = arena_new();
    struct vault *vault = draft->vault;
    struct error *err = NULL;

    if (draft->request->roots->count && saved_audited_at(saved_of_vault(vault)) == SAVED_NEVER)
        err = audit_vault(&(struct audit_report){0}, scratch, vault, draft->request->roots);
    if (err)
        vault_warn(vault, "not audited: %s", error_take(scratch, err));
    arena_free(scratch);
}

struct error *draft_faults(struct report_draft *draft)
{
    struct arena *scratch = arena_new();
    struct pile pile = pile_new(&draft->site);
    json_t *first = json_new_array(draft->arena);
    struct memories faults;
    size_t fixable = 0;

    audit_if_new(draft);

    struct error *err =
        query_walk(&faults, scratch, draft->vault, (struct walk){is_fault, .watched_only = true});

    ARRAY_SORT(&faults, by_harm);
    ARRAY_EACH (memory, &faults) {
        json_t *fault = fault_json(scratch, draft->vault, *memory);

        fixable += text_equal(remedy_of(*memory), "fix");
        if (pile_add(&pile, fault) < FAULTS_ON_OVERVIEW)
            json_array_append(first, fault);
    }
    json_object_set(draft->summary, "faults", first);
    json_set_count(draft->summary, "fixable", fixable);
    draft_keep(draft, "faults", &pile);
    arena_free(scratch);
    return err;
}
