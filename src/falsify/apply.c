#include "falsify/apply.h"

#include "base/clock.h"
#include "base/hash.h"
#include "change/bury.h"
#include "check/also_cited.h"
#include "falsify/fence.h"
#include "falsify/transcript.h"
#include "falsify/waiting.h"
#include "query/due.h"

#include <inttypes.h>
#include <unistd.h>

char *ruling_new_id(struct arena *arena, const struct memory *memory)
{
    static unsigned made;
    const char *seed = arena_printf(arena, "%s %s %" PRId64 " %d %u", memory->path,
                                    memory->text_hash, clock_elapsed_ms(), (int)getpid(), made++);
    return arena_printf(arena, "t%s", hash_hex(arena, span_of(seed), 9));
}

const char *ruling_claim_id(struct arena *arena, const char *trial, size_t number, size_t count)
{
    return count == 1 ? trial : arena_printf(arena, "%s-%02zu", trial, number);
}

char *ruling_transcript_path(struct arena *arena, const struct ruling *ruling)
{
    return arena_printf(arena, VAULT_TRIALS "/%.7s/%s.md", clock_format_day(arena, ruling->day),
                        ruling->trial);
}

static json_t *trial_fields(struct arena *arena, const struct ruling *ruling)
{
    json_t *fields = json_new_object(arena);
    json_set_present(fields, "trial", ruling->trial);
    json_set_text(fields, "reasoner", ruling->by);
    return fields;
}

/* Adds to an entry's fields the files that are cited after the first. */
static void add_further_citations(json_t *fields, struct change *change, const struct roots *roots,
                                  const struct citations *citations)
{
    struct world world = {
        .arena = change->arena, .vault = change->vault, .roots = roots, .now = change->vault->now};
    json_t *items = json_new_array(change->arena);

    for (size_t i = 1; i < citations->count; i++) {
        const struct citation *citation = &citations->items[i];
        const struct new_evidence cited = {
            .evidence = citation->pointer, .root = citation->root, .roots = roots};
        bool keeps_quote = !citation->absence && !record_is_private(change, &cited);
        json_t *item = also_cited_item(&world, citation->root, citation->pointer,
                                       keeps_quote ? citation->quote : NULL);

        if (item)
            json_array_append(items, item);
    }
    if (json_array_size(items))
        json_object_set(fields, "also_cited", items);
}

/* The first citation becomes the stamp's evidence. */
static struct new_evidence evidence_of(struct change *change, const struct roots *roots,
                                       const struct ruling *ruling, bool measured)
{
    const struct verdict *verdict = &ruling->verdict;
    const struct citation *first = verdict->citations.items;
    json_t *fields = trial_fields(change->arena, ruling);
    struct new_evidence new_evidence = {
        .verified = VERIFIED_CLAIMED, .reason = verdict->reason, .more = fields};

    if (ruling->day < change->vault->today)
        new_evidence.date = clock_format_day(change->arena, ruling->day);
    if (!measured || !verdict->citations.count)
        return new_evidence;
    new_evidence.verified = VERIFIED_MEASURED;
    new_evidence.witnessed = true;
    new_evidence.evidence = first->pointer;
    if (!first->absence && !text_equal(first->quote, QUOTE_NOT_KEPT))
        new_evidence.excerpt = first->quote;
    new_evidence.root = first->root;
    new_evidence.roots = roots;
    ARRAY_EACH (citation, &verdict->citations)
        new_evidence.host = text_or(new_evidence.host, citation->host);
    add_further_citations(fields, change, roots, &verdict->citations);
    return new_evidence;
}

static struct error *measure(struct change *change, struct memory *memory,
                             const struct roots *roots, const struct ruling *ruling)
{
    struct new_evidence new_evidence = evidence_of(change, roots, ruling, true);

    new_evidence.check = ruling->verdict.check;
    /* A failing check that an earlier trial left is outdated. One that a person wrote stands. */
    if (!memory_check_is_written(memory) &&
        text_equal(json_get_text(memory->dispute, "channel"), CHANNEL_CHECK)) {
        new_evidence.channel = CHANNEL_CHECK;
        new_evidence.check = new_evidence.check ? new_evidence.check : json_false();
    }
    change_describe(change, "Measure: %s", memory->text);
    change_detail(change, "seen: %s", new_evidence.evidence);
    return record_support(change, memory, &new_evidence);
}

static bool stands_alone(const struct memory *memory)
{
    return memory->loaded_note->claims.count == 1 && !*memory->claim->headings;
}

/* The live memory that already says the replacement, as a rival often does. Under a heading, or
 * among other claims, the same words may mean something else. */
static struct error *find_twin(struct memory **out, struct change *change,
                               const struct memory *dead, const char *text)
{
    struct memories saying = {0};
    struct error *err =
        stands_alone(dead) ? find_by_text(&saying, &change->note_cache, text) : NULL;

    ARRAY_EACH (item, &saying) {
        const struct memory *other = *item;

        if (!err && !other->dead && other->loaded_note != dead->loaded_note &&
            stands_alone(other) && !other->rule->read_only &&
            text_equal(memory_holder(other), memory_holder(dead)) &&
            (other->scope == dead->scope || json_equal(other->scope, dead->scope)))
            return change_find(out, change, other);
    }
    return err;
}

static struct error *replace(struct change *change, struct memory *memory,
                             const struct roots *roots, const struct ruling *ruling)
{
    const struct verdict *verdict = &ruling->verdict;
    bool refines = verdict->effect == EFFECT_REFINE;
    struct new_evidence refutation = evidence_of(change, roots, ruling, true);
    struct new_claim new_claim = {
        .text = verdict->replacement,
        .new_evidence = evidence_of(change, roots, ruling, verdict->replacement_measured)};
    struct burial burial = {.reason = verdict->reason,
                            .refines = refines,
                            .refutation = refines ? NULL : &refutation,
                            .more = trial_fields(change->arena, ruling)};
    struct memory *tombstone, *replacement;
    struct error *err;

    new_claim.new_evidence.check = verdict->check;
    change_describe(change, "%s: %s", refines ? "Refine" : "Refute", memory->text);
    if (new_claim.text && ((err = new_claim_check_text(&new_claim, change->arena)) ||
                           (err = find_twin(&burial.by, change, memory, new_claim.text))))
        return err;
    burial.new_claim = new_claim.text && !burial.by ? &new_claim : NULL;
    if ((burial.by && (err = record_support(change, burial.by, &new_claim.new_evidence))) ||
        (err = bury(&tombstone, &replacement, change, memory, &burial)))
        return err;
    change_report(change, tombstone);
    if (replacement)
        change_report(change, replacement);
    return NULL;
}

/* The gate did not take it as proof, so it weighs as a claim against, not as a measurement. */
static struct error *dispute(struct change *change, struct memory *memory,
                             const struct roots *roots, const struct ruling *ruling)
{
    struct new_evidence new_evidence = evidence_of(change, roots, ruling, true);

    new_evidence.verified = VERIFIED_CLAIMED;
    change_describe(change, "Dispute: %s", memory->text);
    return record_dispute(change, memory, &new_evidence);
}

static struct error *set_aside(struct change *change, struct memory *memory,
                               const struct ruling *ruling)
{
    json_t *entry = trial_fields(change->arena, ruling);

    json_set_text(entry, "type", ENTRY_TRIAGE);
    json_set_flag(entry, "not_a_claim", true);
    change_describe(change, "Set aside: %s", memory->text);
    return record_entry(change, memory, entry);
}

struct error *ruling_enact(struct change *change, struct memory *memory, const struct roots *roots,
                           const struct ruling *ruling)
{
    enum effect effect = ruling->verdict.effect;

    if (verdict_buries(&ruling->verdict))
        return replace(change, memory, roots, ruling);

    struct error *err = effect == EFFECT_MEASURE     ? measure(change, memory, roots, ruling)
                        : effect == EFFECT_DISPUTE   ? dispute(change, memory, roots, ruling)
                        : effect == EFFECT_SET_ASIDE ? set_aside(change, memory, ruling)
                                                     : NULL;
    change_report(change, memory);
    return err;
}

struct error *ruling_note(struct change *change, struct memory *memory, const struct ruling *ruling,
                          bool waiting, bool fruitless)
{
    json_t *entry = trial_fields(change->arena, ruling);

    json_set_text(entry, "type", ENTRY_TRIAL);
    json_set_text(entry, "outcome", outcome_name(ruling->verdict.outcome));
    json_set_flag(entry, "waiting", waiting);
    json_set_flag(entry, "fruitless", fruitless);
    if (waiting && ruling->verdict.watches_meanwhile && !memory->check && !memory->dispute)
        json_object_set_new(entry, "check", json_deep_copy(ruling->verdict.check));
    return record_entry(change, memory, entry);
}

static struct error *write_transcript(struct change *change, const struct ruling *ruling,
                                      const struct result *result)
{
    struct buffer page = buffer_new(change->arena);

    buffer_printf(&page, "# Trial %s\n\n", ruling->trial);
    fence_add(&page, "Record",
              arena_printf(change->arena,
                           "note: %s:%zu\ndate: %s\nby: %s\noutcome: %s\neffect: %s%s",
                           ruling->seen->path, ruling->seen->line,
                           clock_format_day(change->arena, ruling->day), ruling->by,
                           outcome_name(ruling->verdict.outcome), effect_name(result->effect),
                           result->waiting ? ", and waits for review" : ""));
    buffer_add_text(&page, ruling->transcript);
    buffer_truncate(&page, page.length - 1);
    return change_write_file(change, result->transcript, buffer_span(&page));
}

struct application {
    const struct ruling *ruling;
    const struct roots *roots;
    struct result *result;
};

static struct error *apply_step(struct change *change, void *context)
{
    const struct application *application = context;
    const struct ruling *ruling = application->ruling;
    const struct verdict *verdict = &ruling->verdict;
    struct result *result = application->result;
    struct memory *memory;
    struct error *err = change_find(&memory, change, ruling->seen);

    *result = (struct result){
        .memory = ruling->seen, .by = "trial", .trial = ruling->trial, .verdict = *verdict};
    if (err || !memory || memory->dead) {
        result->verdict.remark = VERDICT_DROPPED;
        return err;
    }
    result->transcript = ruling_transcript_path(change->arena, ruling);
    result->effect = verdict->needs_review ? EFFECT_NONE : verdict->effect;
    /* A person may yet accept a refutation that the gate only let dispute. */
    result->waiting = verdict->effect != EFFECT_NONE &&
                      (verdict->needs_review ||
                       (verdict->effect == EFFECT_DISPUTE && verdict->outcome == OUTCOME_REFUTED));

    change_describe(change, "%s: %s", result->waiting ? "For review" : "Inconclusive",
                    memory->text);
    change_detail(change, "trial: %s, by %s", result->transcript, ruling->by);
    if (result->effect == EFFECT_NONE)
        change_report(change, memory);
    else if ((err = ruling_enact(change, memory, application->roots, ruling)))
        return err;

    bool buried = result->effect == EFFECT_BURY || result->effect == EFFECT_REFINE;
    bool fruitless =
        !buried && !verdict->needs_review && (verdict->effect == EFFECT_NONE || memory->dispute);
    if ((!buried && (err = ruling_note(change, memory, ruling, result->waiting, fruitless))) ||
        (result->waiting && (err = waiting_add(change, memory, ruling))))
        return err;
    return write_transcript(change, ruling, result);
}

struct error *ruling_apply(struct result *out, struct arena *arena, struct vault *vault,
                           const struct roots *roots, const struct ruling *ruling, bool dry_run)
{
    struct ruling held = *ruling;
    struct application application = {&held, roots, out};
    struct receipt receipt;
    struct error *err;

    held.verdict.needs_review &= held.verdict.effect != EFFECT_NONE;
    err = change_run(&receipt, arena, vault, "falsify", dry_run, apply_step, &application);
    if (err && err->kind == ERROR_INPUT && !held.verdict.needs_review &&
        held.verdict.effect != EFFECT_NONE) {
        held.verdict.needs_review = true;
        held.verdict.remark =
            arena_printf(arena, "It could not be applied: %s.", error_take(arena, err));
        err = change_run(&receipt, arena, vault, "falsify", dry_run, apply_step, &application);
    }
    if (!err)
        result_take(out, &receipt);
    return err;
}

void result_take(struct result *result, const struct receipt *receipt)
{
    if (receipt->memory)
        result->memory = receipt->memory;
    result->replacement = receipt->replacement;
    result->commit = receipt->commit;
    result->diff = receipt->diff;
}

const char *result_outcome(const struct result *result)
{
    return result->by ? outcome_name(result->verdict.outcome) : "skipped";
}

/* Whether the outcome had its full effect: a refutation that only disputed did not. */
static bool result_applied(const struct result *result)
{
    return result->effect != EFFECT_NONE && result->effect != EFFECT_DISPUTE;
}

json_t *result_json(struct arena *arena, const struct result *result)
{
    json_t *json = json_new_object(arena);

    json_object_set(json, "memory",
                    result->memory ? memory_json(arena, result->memory) : json_null());
    json_set_text(json, "outcome", result_outcome(result));
    json_set_flag(json, "applied", result_applied(result));
    json_object_set(json, "replacement",
                    result->replacement ? memory_json(arena, result->replacement) : json_null());
    json_set_text(json, "effect", effect_name(result->effect));
    json_set_flag(json, "waiting", result->waiting);
    json_set_text(json, "by", result->by);
    json_set_text(json, "reason", result->verdict.reason);
    json_set_text(json, "remark", result->verdict.remark);
    json_set_text(json, "trial", result->trial);
    json_set_text(json, "transcript", result->transcript);
    if (result->trial)
        json_object_set(json, "verdict", verdict_to_json(arena, &result->verdict));
    json_set_text(json, "commit", result->commit);
    json_set_present(json, "diff", result->diff);
    return json;
}
