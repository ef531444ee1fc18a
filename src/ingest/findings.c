#include "ingest/findings.h"

#include "base/clock.h"
#include "change/add.h"
#include "change/bury.h"
#include "change/evidence.h"
#include "change/minds.h"
#include "change/states.h"
#include "conflict/conflict.h"
#include "index/keyword.h"
#include "ingest/phrasing.h"
#include "memory/recall_counts.h"

enum { EXCERPT_BYTES = 300, MOST_NEIGHBOURS = 20, LEAST_TO_REFINE = 3 };

/* The ledger would end a longer one with an ellipsis, which was never said. */
static const char *short_excerpt(struct arena *arena, const char *excerpt)
{
    size_t length = strnlen(excerpt, EXCERPT_BYTES);

    while ((excerpt[length] & 0xc0) == 0x80)
        length--;
    return arena_strndup(arena, excerpt, length);
}

static json_t *fields_of(struct arena *arena, const struct turn *turn, const struct item *item)
{
    json_t *fields = json_new_object(arena);
    bool is_put_on_agent = item->chain.count && text_equal(item->chain.items[0], MIND_SELF) &&
                           !text_equal(turn->speaker, MIND_SELF);

    json_set_text(fields, "text", item->text);
    json_set_text(fields, "kind", item->kind);
    json_set_text(fields, "verified", item->inferred || is_put_on_agent ? "inferred" : "claimed");
    json_set_text(fields, "verified_date", clock_format_day(arena, clock_day(turn->time)));
    json_set_text(fields, "evidence", turn->evidence);
    json_set_text(fields, "source", turn->speaker);
    json_set_present(fields, "ground", item->ground);
    if (item->chain.count)
        json_object_set(fields, "chain", strings_json(arena, &item->chain));
    return fields;
}

void findings_add(struct findings *findings, struct arena *arena, const struct turn *turn,
                  const struct item *item)
{
    json_t *more = json_new_object(arena);
    const char *key =
        text_lower(arena, arena_printf(arena, "%s\n%s\n%s\n%s", turn->speaker,
                                       text_or(item->ground, item->kind),
                                       strings_join(arena, &item->chain, "\t"), item->text));
    const json_t *first = json_object_get(findings->waiting, key);

    if (text_equal(json_get_text(json_object_get(first, "more"), "turn"), turn->key))
        return;
    if (first) {
        key = arena_printf(arena, "%s\nagain", key);
        json_object_del(findings->waiting, key);
    }
    json_set_text(more, "turn", turn->key);
    json_set_text(more, "expressed", clock_format(arena, turn->time));
    if (item->until)
        json_set_text(more, "until", clock_format(arena, item->until));
    if (item->credibility > 0)
        json_object_set_new(more, "credibility", json_rounded(item->credibility));
    json_object_set_new(findings->waiting, key,
                        json_pack("{sOsOso}", "fields", fields_of(arena, turn, item), "more", more,
                                  "excerpt", json_text(short_excerpt(arena, item->excerpt))));
}

struct writer {
    struct change *change;
    struct arena *arena;
    struct findings *findings;
    struct map recalled;
    struct additions additions;
    struct {
        ARRAY_OF(struct memories);
    } neighbours; /* for each addition */
};

static bool is_same_mind(struct arena *arena, const json_t *a, const json_t *b)
{
    return text_equal(keys_mind(arena, a), keys_mind(arena, b)) &&
           keys_make_state(arena, a) == keys_make_state(arena, b);
}

/* The memories with these words, then those that share their first two that matter. */
static struct error *find_neighbours(struct memories *out, const struct writer *writer,
                                     const char *text)
{
    struct change *change = writer->change;
    struct strings words = grammar_substance(writer->arena, writer->findings->grammar, text);
    struct error *err = find_by_text(out, &change->note_cache, text);
    struct loaded_note *loaded_note;

    words.count = words.count > 2 ? 2 : words.count;

    struct passages passages =
        index_containing(writer->arena, change->vault->index,
                         strings_join(writer->arena, &words, " "), MOST_NEIGHBOURS);

    ARRAY_EACH (passage, &passages)
        if (!err && passage->text_hash &&
            !(err = note_cache_load(&loaded_note, &change->note_cache, passage->path)) &&
            (size_t)passage->position < loaded_note->claims.count)
            ARRAY_PUSH(writer->arena, out, &loaded_note->claims.items[passage->position]);
    return err;
}

static bool say_the_same(const char *a, const char *b)
{
    struct arena *arena = arena_new();
    struct parsed_sentence first, second;

    sentence_parse(&first, arena, &(struct sentence){.text = a});
    sentence_parse(&second, arena, &(struct sentence){.text = b});

    bool same =
        text_equal_nocase(a, b) || sentences_compare(&first, &second).level == CONFLICT_DUPLICATE;

    arena_free(arena);
    return same;
}

/* Whether the memory has this turn on record, or a later one of the same speaker. */
static bool has_heard(const struct memory *memory, const struct new_evidence *new_evidence)
{
    ARRAY_EACH (entry, &memory->ledger) {
        const char *turn = json_get_text(entry->json, "turn");
        const char *expressed = json_get_text(entry->json, "expressed");

        if (text_equal(turn, json_get_text(new_evidence->more, "turn")) ||
            (turn && expressed &&
             text_equal(json_get_text(entry->json, "source"), new_evidence->source) &&
             strcmp(expressed, json_get_text(new_evidence->more, "expressed")) > 0))
            return true;
    }
    return false;
}

static bool repeats_recalled(const struct writer *writer, const struct new_claim *new_claim,
                             const struct memory *memory)
{
    if (!text_equal(new_claim->new_evidence.source, MIND_SELF) ||
        !map_get(&writer->recalled, memory->text_hash))
        return false;

    struct grammar *grammar = writer->findings->grammar;
    struct strings said = grammar_substance(writer->arena, grammar, new_claim->text);
    struct strings shown = grammar_words(writer->arena, grammar, memory->text);

    return words_shared(&said, &shown) == said.count &&
           grammar_matches(grammar, "NEGATIVE", new_claim->text) ==
               grammar_matches(grammar, "NEGATIVE", memory->text);
}

/* A repeat in other words takes the words that the vault has, so that it confirms them. */
static bool is_new_evidence(struct new_claim *new_claim, const struct writer *writer,
                            const struct memories *neighbours)
{
    struct memories buried = {0};
    const struct memory *known = NULL;

    ARRAY_EACH (item, neighbours) {
        const struct memory *memory = *item;

        if (repeats_recalled(writer, new_claim, memory))
            return false;
        if (!is_same_mind(writer->arena, memory->stamp, new_claim->keys) ||
            !say_the_same(memory->text, new_claim->text))
            continue;
        if (has_heard(memory, &new_claim->new_evidence))
            return false;
        if (memory->dead)
            ARRAY_PUSH(writer->arena, &buried, memory);
        else if (!known && !json_object_size(memory->scope))
            known = memory;
    }
    if (!known)
        return !error_failed(new_claim_check_unburied(new_claim, writer->change, &buried));
    new_claim->text = known->text;
    /* Hearing a fact again does not turn it into an opinion. */
    if (!known->is_state)
        json_object_del(new_claim->keys, STAMP_KIND);
    return !error_failed(change_may_write(writer->change, known->path));
}

static struct error *consider(struct writer *writer, const json_t *finding)
{
    struct change *change = writer->change;
    struct addition addition;
    struct new_claim *new_claim = &addition.new_claim;
    struct memories neighbours;
    struct error *err;

    if (error_failed(addition_read(&addition, writer->arena, change->vault,
                                   json_object_get(finding, "fields"), false)) ||
        error_failed(evidence_check_allowed(change, new_claim))) {
        writer->findings->dropped++;
        return NULL;
    }
    new_claim->new_evidence.excerpt = json_get_text(finding, "excerpt");
    new_claim->new_evidence.more = json_object_get(finding, "more");
    if ((err = state_name_holders(new_claim, change)) ||
        (err = find_neighbours(&neighbours, writer, new_claim->text)) ||
        !is_new_evidence(new_claim, writer, &neighbours))
        return err;
    /* It has passed its checks, and must not fail the others for what this change buries. */
    new_claim->force = true;
    ARRAY_PUSH(writer->arena, &writer->additions, addition);
    ARRAY_PUSH(writer->arena, &writer->neighbours, neighbours);
    return NULL;
}

/* Whether `sharp` has all the words of `vague`, in order, and others that only narrow them. */
static bool sharpens(struct grammar *grammar, const struct strings *sharp,
                     const struct strings *vague)
{
    size_t matched = 0, after = 0;

    if (vague->count < LEAST_TO_REFINE || sharp->count <= vague->count)
        return false;
    ARRAY_EACH (word, sharp) {
        if (matched < vague->count && text_equal(*word, vague->items[matched])) {
            matched++;
            continue;
        }
        /* "a dog bed" is no dog, and "a cat and a dog" is more than one. */
        if (!matched || grammar_matches(grammar, "CHANGES_SENSE", *word) ||
            (matched == vague->count ? !after++ && !grammar_matches(grammar, "NARROWS", *word)
                                     : grammar_lists(grammar, "FUNCTION_WORDS", *word)))
            return false;
    }
    return matched == vague->count;
}

/* Whether `sharp` may replace `vague`, which must itself have been ingested from the same speaker,
 * and be neither newer nor better verified. */
static bool may_refine(struct arena *arena, const struct memory *sharp, const struct memory *vague)
{
    return strlen(sharp->text) > strlen(vague->text) && text_equal(sharp->kind, vague->kind) &&
           sharp->stated >= vague->stated && sharp->stated_day >= vague->stated_day &&
           text_equal(json_get_text(sharp->stamp, STAMP_SOURCE),
                      json_get_text(vague->stamp, STAMP_SOURCE)) &&
           vague->ledger.count && json_get_text(vague->ledger.items[0].json, "turn") &&
           is_same_mind(arena, sharp->stamp, vague->stamp);
}

static struct error *refine(struct writer *writer, const struct memory *sharp,
                            const struct memory *vague)
{
    struct burial burial = {.reason = "said more exactly", .refines = true};
    struct memory *dead, *tombstone, *replacement;
    struct error *err;

    if ((err = change_find(&dead, writer->change, vague)) ||
        (err = change_find(&burial.by, writer->change, sharp)) || !dead || dead->dead ||
        !burial.by || burial.by->dead || error_failed(change_may_write(writer->change, dead->path)))
        return err;
    writer->findings->refined++;
    return bury(&tombstone, &replacement, writer->change, dead, &burial);
}

static const struct strings *words_of(struct writer *writer, struct map *cache, const char *text)
{
    struct strings *words = map_get(cache, text);

    if (!words) {
        map_put(cache, writer->arena, text, words = arena_alloc(writer->arena, sizeof *words));
        *words = grammar_words(writer->arena, writer->findings->grammar, text);
    }
    return words;
}

/* Each new memory is held against its neighbours, and against those written just before it. */
static struct error *refine_all(struct writer *writer)
{
    const struct memories *written = &writer->change->reported;
    struct error *err = NULL;
    struct map cache = {0};

    for (size_t i = 0; !err && i < writer->additions.count; i++) {
        const struct memories *older = &writer->neighbours.items[i];
        const struct memory *sharp = written->items[i];

        for (size_t j = 0; !err && !writer->additions.items[i].confirmed && j < older->count + i;
             j++) {
            const struct memory *vague =
                j < older->count ? older->items[j] : written->items[j - older->count];

            if (sharpens(writer->findings->grammar, words_of(writer, &cache, sharp->text),
                         words_of(writer, &cache, vague->text)) &&
                may_refine(writer->arena, sharp, vague))
                err = refine(writer, sharp, vague);
        }
    }
    return err;
}

static struct error *record_people(struct writer *writer)
{
    struct error *err = NULL;
    struct minds known;

    if ((err = query_minds(&known, writer->arena, writer->change->vault)))
        return err;
    ARRAY_EACH (addition, &writer->additions) {
        const json_t *keys = addition->new_claim.keys, *chain = json_object_get(keys, STAMP_CHAIN);
        struct strings names =
            json_strings(writer->arena, chain ? chain : json_object_get(keys, STAMP_HOLDER));

        /* Only a model's word, which has a credibility, makes someone known. */
        if (!json_object_get(addition->new_claim.new_evidence.more, "credibility"))
            continue;
        ARRAY_EACH (name, &names)
            if (!err && !text_equal(*name, MIND_SELF) &&
                !minds_find(writer->arena, &known, *name) &&
                !text_equal(*name, addition->new_claim.new_evidence.source))
                err = record_mind(writer->change, phrase_name(writer->arena, *name));
    }
    return err;
}

/* A memory that was added and then confirmed is reported once. */
static void report_once(struct change *change)
{
    struct memories all = change->reported;
    struct map seen = {0};

    change->reported = (struct memories){0};
    ARRAY_EACH (memory, &all) {
        if (!map_get(&seen, (*memory)->id))
            change_report(change, *memory);
        map_put(&seen, change->arena, (*memory)->id, *memory);
    }
}

static struct error *write_step(struct change *change, void *request)
{
    struct findings *findings = request;
    struct writer writer = {change, change->arena, findings,
                            .recalled = recall_load(change->arena, change->vault)};
    const char *key;
    json_t *finding;
    struct error *err;

    findings->added = findings->confirmed = findings->refined = findings->dropped = 0;
    json_object_foreach (findings->waiting, key, finding)
        if ((err = consider(&writer, finding)))
            return err;
    if (!writer.additions.count)
        return NULL;
    if ((err = record_additions(change, &writer.additions)) || (err = refine_all(&writer)) ||
        (err = record_people(&writer)))
        return err;
    ARRAY_EACH (addition, &writer.additions)
        ++*(addition->confirmed ? &findings->confirmed : &findings->added);
    report_once(change);
    change_describe(change, "Ingest %s from a conversation",
                    text_count(change->arena, change->reported.count, "item"));
    return NULL;
}

struct error *findings_write(struct receipt *out, struct arena *arena, struct vault *vault,
                             struct findings *findings, bool dry_run)
{
    struct error *err = change_run(out, arena, vault, "ingest", dry_run, write_step, findings);

    /* The receipt may borrow from them. */
    json_own(arena, json_copy(findings->waiting));
    json_object_clear(findings->waiting);
    return err;
}
