#include "falsify/offered_check.h"

#include "change/check.h"
#include "falsify/verdict.h"
#include "world/secret.h"

enum { LONGEST_CHECK = 4096 };

struct offer {
    struct arena *arena;
    struct vault *vault;
    struct roots *roots;
    const struct new_claim *new_claim;
    json_t *check;
    struct check_result result;
    struct fit fit;
};

/* Each of the next two returns why the check measures nothing, in words that follow "the check"; or
 * NULL. */

static const char *obstacle_to(const struct offer *offer, const json_t *keys)
{
    struct arena *arena = offer->arena;
    const char *host = json_get_text(json_object_get(keys, STAMP_SCOPE), "host");
    const char *text = offer->check ? json_format(arena, offer->check) : "";
    const char *mistake = error_take(arena, check_validate(arena, offer->check));

    if (offer->new_claim->premises.count)
        return "was left out: a claim is either inferred from others or measured";
    if (keys_make_state(arena, keys))
        return "cannot measure a state of mind";
    if (!roots_on_host(offer->roots, host))
        return arena_printf(arena, "cannot run here: the claim belongs to the host %s", host);
    if (strlen(text) > LONGEST_CHECK || secret_kind(span_of(text)))
        return "is too long, or holds what looks like a credential";
    return mistake ? arena_printf(arena, "is not valid: %s", mistake) : NULL;
}

static const char *run(struct offer *offer)
{
    struct arena *arena = offer->arena;
    struct prober *prober = prober_new(arena, offer->vault, offer->roots, offer->vault->now);
    const char *claim = offer->new_claim->text;

    check_run_for(&offer->result, arena, prober, offer->check,
                  &(struct check_claim){.text = claim});
    if (offer->result.outcome == CHECK_UNKNOWN)
        return arena_printf(arena, "cannot be run: %s",
                            offer->roots->count ? offer->result.observed : NO_ROOT_ADVICE);
    offer->fit = fit_judge(arena, claim, NULL, &offer->result.evidence);
    if (offer->result.outcome == CHECK_FAIL)
        return arena_printf(arena, "fails, so the claim may be false; it saw: %s",
                            offer->result.observed);

    const char *idle = error_take(arena, check_can_fail(arena, prober, offer->check));

    if (idle)
        return arena_printf(arena, "proves nothing: %s", idle);
    if (offer->result.is_computed)
        return "reads what its writer could have made up; use a file, a key or a symbol";
    return offer->fit.gap;
}

/* Whether the check found another value than the claim gives. One that finds nothing, or finds the
 * claim's value in another spelling, is only miswritten. */
static bool refutes(const struct offer *offer)
{
    const struct check_result *result = &offer->result;

    if (result->outcome != CHECK_FAIL || !result->value || offer->fit.grade < FIT_LOOSE)
        return false;

    struct exhibit seen = result->evidence.items[0];

    seen.value = result->value;
    return fit_judge(offer->arena, offer->new_claim->text, NULL, &(struct exhibits){&seen, 1, 1})
               .grade != FIT_WHOLE;
}

struct error *measure_by_offered_check(struct new_claim *new_claim, struct arena *arena,
                                       struct vault *vault, json_t *check, const json_t *keys)
{
    struct offer offer = {.arena = arena,
                          .vault = vault,
                          .roots = arena_alloc(arena, sizeof *offer.roots),
                          .new_claim = new_claim,
                          .check = verdict_check(arena, check),
                          .result.outcome = CHECK_UNKNOWN};
    struct error *err = roots_load(offer.roots, arena, vault, NULL);

    if (err)
        return err;

    const char *fault = obstacle_to(&offer, keys);

    if (!fault)
        fault = run(&offer);
    if (refutes(&offer))
        return error_new(ERROR_INPUT, "nothing was written: the check %s", fault);
    if (fault) {
        vault_warn(vault, "kept without its check: the check %s", fault);
        return NULL;
    }
    /* The note's rules, or a root added later, could make another one the default. */
    if (!json_object_get(offer.check, "all"))
        json_set_present(offer.check, "root", offer.result.root);
    new_claim->new_evidence = measure_evidence(arena, &offer.result, offer.check, offer.roots);
    new_claim->new_evidence.check = offer.check;
    /* As after a trial: it must not stand in for the word of a check that the claim has already. */
    new_claim->new_evidence.channel = NULL;
    return NULL;
}
