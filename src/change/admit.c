#include "change/admit.h"

#include "change/link.h"
#include "change/new_claim.h"

enum { MOST_CITED = 6 };

static const char *describe_evidence(struct arena *arena, const struct proposal *proposal)
{
    struct strings refs = {0};

    for (size_t i = 0; i < proposal->evidence.count && i < MOST_CITED; i++)
        ARRAY_PUSH(arena, &refs, memory_ref(arena, proposal->evidence.items[i]));
    return arena_printf(arena, "together on %zu of %s (%s)", proposal->association.together,
                        text_count(arena, proposal->association.cause_days, "day"),
                        strings_join(arena, &refs, ", "));
}

/* An alternative may have come in with another hypothesis. NULL if it is buried or forbidden. */
static struct error *hold(struct memory **out, struct change *change, const char *text,
                          const char *evidence)
{
    struct new_claim new_claim = {
        .text = text,
        .keys = json_own(change->arena, json_pack("{ss}", STAMP_KIND, "hypothesis")),
        .new_evidence = {.verified = VERIFIED_INFERRED, .evidence = evidence}};
    struct memories same_text;
    struct error *err = find_by_text(&same_text, &change->note_cache, text);

    *out = NULL;
    if (err ||
        vocabulary_forbids(change->arena, &graph_declarations(change->vault)->vocabulary, text))
        return err;
    if (same_text.count)
        return same_text.items[0]->dead ? NULL : change_find(out, change, same_text.items[0]);
    return new_claim_write_note(out, change, &new_claim, NULL);
}

static struct error *admit(struct change *change, const struct proposal *proposal)
{
    const char *evidence = describe_evidence(change->arena, proposal);
    struct memory *hypothesis, *alternative;
    struct error *err =
        hold(&hypothesis, change, proposal->explanations[EXPLANATION_CAUSE], evidence);

    if (err || !hypothesis)
        return err;
    change_report(change, hypothesis);
    change_detail(change, "%s", hypothesis->text);
    for (int i = EXPLANATION_CAUSE + 1; !err && i < EXPLANATION_COUNT; i++) {
        if ((err = hold(&alternative, change, proposal->explanations[i], evidence)) || !alternative)
            continue;
        change_report(change, alternative);
        err = record_link(change, alternative, hypothesis,
                          &(struct link){.relation = RELATION_ALTERNATIVE, .confidence = 0.5});
    }
    return err;
}

static struct error *choose(struct admit_request *request, struct arena *arena,
                            const struct proposals *proposals)
{
    struct map chosen = {0};

    request->admitted = request->ids.count ? (struct proposals){0} : *proposals;
    ARRAY_EACH (id, &request->ids) {
        const struct proposal *found = NULL;
        size_t matches = 0;

        ARRAY_EACH (proposal, proposals) {
            found = text_starts_with(proposal->id, *id) ? proposal : found;
            matches += found == proposal;
        }
        if (matches != 1)
            return error_new(ERROR_INPUT, "'%s' is %s; see 'doxa associate'", *id,
                             matches ? "ambiguous" : "no proposal");
        if (!map_get(&chosen, found->id))
            ARRAY_PUSH(arena, &request->admitted, *found);
        map_put(&chosen, arena, found->id, found);
    }
    return NULL;
}

static struct error *admit_chosen(struct change *change, void *context)
{
    struct admit_request *request = context;
    struct proposals proposals;
    struct error *err;

    if ((err = query_associate(&proposals, &change->note_cache, request->least_days)) ||
        (err = choose(request, change->arena, &proposals)))
        return err;
    ARRAY_EACH (proposal, &request->admitted)
        if ((err = admit(change, proposal)))
            return err;
    change_describe(change, "Admit %zu %s", request->admitted.count,
                    request->admitted.count == 1 ? "hypothesis" : "hypotheses");
    return NULL;
}

struct error *change_admit(struct receipt *out, struct arena *arena, struct vault *vault,
                           struct admit_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "associate", dry_run, admit_chosen, request);
}
