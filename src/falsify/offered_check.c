#include "falsify/offered_check.h"

#include "base/regex.h"
#include "change/check.h"
#include "check/expectation.h"
#include "check/relevance.h"
#include "falsify/literals.h"
#include "world/glob.h"
#include "world/secret.h"

#include <string.h>

enum { LONGEST_CHECK = 4096, LONGEST_PINNED = 300, QUOTED_LENGTH = 100 };

#define WAY_OUT "; mend it, or leave the check out and then open a trial"
#define UNFIT(format, ...) \
    error_new(ERROR_INPUT, "nothing was written: the check " format WAY_OUT, __VA_ARGS__)

struct offer {
    struct arena *arena;
    struct prober *prober;
    const struct roots *roots;
    const char *claim;
    json_t *json;
    struct check check;
    struct check_result result;
};

/* What the check saw. */
struct sight {
    const char *pinned; /* it fails once this is no longer so */
    const char *place;  /* a path that is there */
    const char *around; /* the lines that lead up to what is pinned */
};

/* An absence, a bound, an age or a status fits too many claims. What a command or a server
 * says may be of the caller's own making, which a trial looks into. */
static bool shows_a_value(const struct check *check)
{
    if (check->source != SOURCE_FILE && check->source != SOURCE_GLOB)
        return false;
    if (check->expects == EXPECTS_COUNT)
        return check->least == check->most && check->least > 0;
    return check->expects == EXPECTS_EXISTS
               ? check->exists
               : check->expects == EXPECTS_EQUAL || check->expects == EXPECTS_MATCH;
}

static struct error *run(struct offer *offer)
{
    struct arena *arena = offer->arena;
    const char *text = json_format(arena, offer->json);
    struct error *err = check_parse(&offer->check, arena, offer->json);

    if (err)
        return UNFIT("is not valid: %s", error_take(arena, err));
    if (strlen(text) > LONGEST_CHECK || secret_kind(span_of(text)))
        return UNFIT("%s", "is too long, or holds what looks like a credential");
    if (!shows_a_value(&offer->check))
        return UNFIT(
            "%s",
            "must be of a file, with equals, matches or exists: true, or else an exact count of a glob");
    check_run(&offer->result, arena, offer->prober, offer->json);
    if (offer->result.outcome == CHECK_FAIL)
        return error_new(
            ERROR_INPUT,
            "nothing was written: the check fails, so the claim may be false; it saw: %s",
            offer->result.observed);
    if (offer->result.outcome == CHECK_UNKNOWN)
        return UNFIT("cannot be run: %s", offer->result.observed);
    err = check_can_fail(arena, offer->prober, offer->json);
    return err ? UNFIT("proves nothing: %s", error_take(arena, err)) : NULL;
}

static struct error *see_existence(struct sight *out, const struct offer *offer)
{
    struct regex *says_so =
        regex_builtin(offer->arena, "(?i)\\b(exists?|there (is|are)|is present)\\b", 0);

    *out = (struct sight){offer->result.path, offer->result.path,
                          "exists present file folder directory"};
    return regex_matches(says_so, offer->claim)
               ? NULL
               : UNFIT("%s", "shows only that a path exists, and the claim says something else");
}

static struct error *see_count(struct sight *out, const struct offer *offer)
{
    struct strings paths;
    struct error *err =
        glob_find(&paths, offer->arena, prober_world(offer->prober),
                  roots_find(offer->roots, offer->result.root), offer->check.target);

    if (err || !paths.count)
        return err ? err : UNFIT("%s", "no longer passes");
    *out = (struct sight){offer->result.observed, paths.items[0], "files"};
    return NULL;
}

/* Each number is tried alone: a pattern may pin one and let another be anything. */
static bool is_blind(const struct offer *offer, const char *file, const char *pinned)
{
    struct regex *numbers = regex_builtin(offer->arena, "\\d+", 0);
    struct regex_match match = {0};

    while (regex_find(&match, numbers, span_of(offer->claim), match.end) == REGEX_MATCH)
        if (relevance_check_is_blind(offer->arena, &offer->check, file,
                                     span_copy(offer->arena, match.groups[0]), pinned))
            return true;
    return relevance_check_is_blind(offer->arena, &offer->check, file, offer->claim, pinned);
}

static struct error *see_text(struct sight *out, const struct offer *offer)
{
    struct arena *arena = offer->arena;
    struct check_judgement seen = {0};
    const char *file;
    struct span line;
    struct error *err;

    if ((err = check_read_file(&file, arena, prober_world(offer->prober), offer->result.root,
                               offer->check.target)) ||
        (err = check_judge_text(&seen, arena, &offer->check, span_of(file))))
        return err;
    if (!seen.passed || !seen.value || !*seen.value || strlen(seen.value) > LONGEST_PINNED)
        return UNFIT("%s", "must pick out a few words");

    struct span text = span_of(file);

    for (size_t number = 1; number < seen.line; number++)
        span_next_line(&line, &text);

    size_t start = (size_t)(text.data - file);

    *out = (struct sight){seen.value, offer->result.path,
                          relevance_surroundings(arena, file, start, start)};
    if (relevance_repeats(arena, offer->claim, text_fold(arena, span_of(out->around))) ||
        relevance_repeats(arena, offer->claim, text_fold(arena, span_of(out->pinned))))
        return UNFIT("%s", "reads a text that only says the claim again");
    return is_blind(offer, file, seen.value)
               ? UNFIT("%s", "would still pass if the claim's values changed")
               : NULL;
}

/* In `level: info` the last word is the value. Whether yes or no is the right one is seen later. */
static bool claim_says_value(struct arena *arena, const char *claim, const char *pinned)
{
    struct regex_match match;

    if (regex_find(&match, regex_builtin(arena, "([\\p{L}\\p{N}]++)[^\\p{L}\\p{N}]*+\\z", 0),
                   span_of(pinned), 0) != REGEX_MATCH)
        return false;

    const char *value = span_copy(arena, match.groups[1]);

    return (!is_digit(*value) && text_to_boolean(&(bool){false}, value)) ||
           regex_matches(
               regex_builtin(
                   arena,
                   arena_printf(arena, "(?i)(?<![a-z0-9])%s(?![a-z0-9])|(?<!\\d)(?=\\d)%s(?!\\d)",
                                value, value),
                   0),
               claim);
}

static struct error *judge(const struct offer *offer, const struct sight *sight)
{
    struct arena *arena = offer->arena;
    /* A code span may name the key beside the value. A number has to be pinned. */
    const char *around =
        arena_printf(arena, "%s\n%s\n%s", offer->result.root, sight->place, sight->around);
    const char *pinned = text_one_line(arena, sight->pinned, QUOTED_LENGTH);
    struct citation citation = {.quote = sight->pinned, .path = around};
    const char *lacking =
        literals_lacking(arena, offer->claim, &(struct citations){&citation, 1, 1});

    if (lacking)
        return UNFIT("pins \"%s\", which lacks the claim's %s", pinned, lacking);
    if (!claim_says_value(arena, offer->claim, sight->pinned))
        return UNFIT("pins \"%s\", a value that the claim does not state", pinned);
    lacking = relevance_gap(arena, offer->claim, sight->pinned, around);
    return lacking ? UNFIT("reads something that lacks %s", lacking) : NULL;
}

static struct error *check_measurable(struct arena *arena, const struct roots *roots,
                                      const json_t *keys)
{
    const char *host = json_get_text(json_object_get(keys, "scope"), "host");

    if (keys_make_state(arena, keys))
        return error_new(ERROR_INPUT, "a check cannot measure a state of mind; leave it out");
    return roots_on_host(roots, host)
               ? NULL
               : error_new(ERROR_INPUT, "it belongs to the host %s, so it cannot be measured here",
                           host);
}

struct error *measure_by_offered_check(struct new_claim *new_claim, struct arena *arena,
                                       struct vault *vault, json_t *check, const json_t *keys)
{
    struct roots *roots = arena_alloc(arena, sizeof *roots);
    struct offer offer = {arena, NULL, roots, new_claim->text, .json = verdict_check(arena, check)};
    struct sight sight = {"", "", ""};
    struct error *err;

    if (new_claim->premises.count)
        return error_new(ERROR_INPUT,
                         "a claim is either inferred from others or measured by a check");
    if ((err = roots_load(roots, arena, vault, NULL)) ||
        (err = check_measurable(arena, roots, keys)))
        return err;
    if (!roots->count)
        return error_new(ERROR_INPUT, "leave the check out: " NO_ROOT_ADVICE);
    offer.prober = prober_new(arena, vault, roots, vault->now);
    if ((err = run(&offer)) ||
        (err = offer.check.expects == EXPECTS_EXISTS  ? see_existence(&sight, &offer)
               : offer.check.expects == EXPECTS_COUNT ? see_count(&sight, &offer)
                                                      : see_text(&sight, &offer)) ||
        (err = judge(&offer, &sight)))
        return err;
    /* The note's rules, or a root added later, could make another one the default. */
    json_set_present(offer.json, "root", offer.result.root);
    new_claim->new_evidence = measure_evidence(&offer.result, roots);
    new_claim->new_evidence.check = offer.json;
    /* As after a trial: it must not stand in for the word of a check that the claim has already. */
    new_claim->new_evidence.channel = NULL;
    return NULL;
}
