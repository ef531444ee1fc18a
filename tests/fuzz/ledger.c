/* A ledger is read and projected. A line without an id is given its hash, so that mutations of it
 * still count, and in it `@3` stands for the id of line 3. */
#include "fuzz.h"

#include "base/clock.h"
#include "base/hash.h"
#include "belief/attribution.h"
#include "belief/sources.h"
#include "belief/vocabulary.h"
#include "falsify/verdict.h"

#include <math.h>

enum { TODAY = 20640, HALF_LIFE = 30, ID_DIGITS = 16 };

static const char *signed_line(struct strings *ids, struct arena *arena, struct span line)
{
    struct buffer text = buffer_new(arena);
    const char *id = "";
    json_t *json;

    for (size_t at = 0; at < line.length; at++) {
        size_t number = at + 1 < line.length ? (size_t)(line.data[at + 1] - '1') : SIZE_MAX;

        if (line.data[at] == '@' && number < ids->count) {
            buffer_add_text(&text, ids->items[number]);
            at++;
        } else {
            buffer_add_char(&text, line.data[at]);
        }
    }
    error_free(json_parse(&json, arena, buffer_span(&text)));
    if (json_is_object(json) && !json_object_get(json, "id")) {
        id = hash_hex(arena, span_of(json_canonical(arena, json)), ID_DIGITS);
        json_set_text(json, "id", id);
    }
    ARRAY_PUSH(arena, ids, id);
    return *id ? json_format(arena, json) : text.data;
}

static bool is_share(double number)
{
    return number >= 0 && number <= 1;
}

static json_t *project(struct arena *arena, const struct ledger *ledger,
                       const struct sources *sources)
{
    struct belief belief = {.prior = 0.5, .half_life = HALF_LIFE, .id = "a"}, other = belief;
    struct attribution_model minds;

    other.id = "b";
    belief_add_ledger(&belief, arena, ledger, "aaaaaaaa");
    belief_add_stamp(&belief, arena, ledger, "aaaaaaaa", VERIFIED_MEASURED, TODAY - 5);
    belief_add_history(&other, arena, ledger, "bbbbbbbb");
    belief_apply_sources(&belief, arena, sources);
    belief_apply_sources(&other, arena, sources);
    ARRAY_EACH (item, &belief)
        if (contribution_is_derived(item))
            ARRAY_PUSH(arena, &item->premises, &other);
    ARRAY_EACH (item, &other)
        if (contribution_is_derived(item))
            ARRAY_PUSH(arena, &item->premises, &belief);
    if (ledger_latest(ledger, ENTRY_LINK, NULL))
        ARRAY_PUSH(arena, &belief.rivals, &other);
    belief_dispute(&belief);

    struct projection projection = belief_project(arena, &belief, TODAY);
    json_t *json = projection_json(arena, &projection);

    REQUIRE(json && is_share(projection.confidence));
    REQUIRE(is_share(projection.support) && is_share(projection.opposition));
    ARRAY_EACH (weighing, &projection.weighings)
        REQUIRE(isfinite(weighing->strength));
    fuzz_must(attribution_model_load(&minds, NULL));
    REQUIRE(is_share(attribute(&minds, (struct state){&belief, "desire", NULL, 1, 1},
                               (int64_t)TODAY * SECONDS_PER_DAY)
                         .confidence));
    return json;
}

/* All that the ledger says, as text. */
static const char *meaning(struct arena *arena, const struct ledger *ledger)
{
    json_t *all = json_new_array(arena);
    struct vocabulary vocabulary;
    struct sources sources;
    struct verdict verdict;

    sources_read(&sources, arena, ledger);
    sources_add_outcomes(&sources, arena, ledger_outcomes(arena, ledger), 1);
    json_array_append(all, project(arena, ledger, &sources));
    vocabulary_read(&vocabulary, arena, ledger);
    ARRAY_EACH (concept, &vocabulary) {
        json_array_append(all, concept_json(arena, &vocabulary, concept));
        json_array_append_new(all,
                              json_text(vocabulary_identity(arena, &vocabulary, concept->name)));
    }
    ARRAY_EACH (entry, ledger) {
        const char *text = text_or(json_get_text(entry->json, "text"), "");

        json_array_append_new(all, json_text(vocabulary_reword(arena, &vocabulary, text)));
        vocabulary_forbids(arena, &vocabulary, text);
        vocabulary_triple(arena, &vocabulary, entry->json, json_object_get(entry->json, "terms"));
        vocabulary_pin(arena, &vocabulary, entry->json);
        verdict_from_json(&verdict, arena, json_object_get(entry->json, "verdict"));
        verdict_to_json(arena, &verdict);
    }
    return json_format(arena, all);
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct strings lines = {0}, ids = {0};
    struct buffer reversed = buffer_new(arena);
    struct ledger ledger, merged;

    ledger_parse(&ledger, arena, input, (int64_t)TODAY * SECONDS_PER_DAY);
    for (struct span line; span_next_line(&line, &input);)
        ARRAY_PUSH(arena, &lines, signed_line(&ids, arena, line));
    /* The ledger is a set: order and repeats mean nothing. */
    for (size_t i = lines.count; i > 0; i--)
        buffer_printf(&reversed, "\r\n%s\r\n%s", lines.items[i - 1], lines.items[lines.count - 1]);
    ledger_parse(&merged, arena, buffer_span(&reversed), INT64_MAX);
    ledger_parse(&ledger, arena,
                 span_of(arena_printf(arena, "\n%s", strings_join(arena, &lines, "\n"))),
                 INT64_MAX);
    REQUIRE(text_equal(meaning(arena, &ledger), meaning(arena, &merged)));

    ledger_parse(&merged, arena, ledger_without_purged(arena, buffer_span(&reversed)), INT64_MAX);
    REQUIRE(merged.count == ledger.count && !merged.returned);

    /* Whatever it holds, what is added next can be read again. */
    const struct entry *added =
        ledger_add(&ledger, arena, json_own(arena, json_pack("{ss}", "type", ENTRY_ASSERTION)), 1);

    ledger_parse(&merged, arena, span_of(json_format(arena, added->json)), INT64_MAX);
    REQUIRE(merged.count == 1);
}
