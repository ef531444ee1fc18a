/* Whatever a model answers: in a trial, through the gate; for ingest; or with embeddings. The first
 * line names the provider and the task. Each other is one reply, after a line with its HTTP status
 * if that is not 200. The linker puts the stand-ins here in place of the network and programs. */
#include "fuzz.h"

#include "base/process.h"
#include "falsify/joint_trial.h"
#include "ingest/extract.h"
#include "net/embeddings.h"
#include "net/http.h"

#include <math.h>
#include <stdlib.h>

enum { NOW = 1782907200, MOST_STEPS = 8 };

static struct span replies;

struct error *serve_reply(struct http_response *out, struct arena *arena,
                          const struct http_request *request) __asm__("__wrap_http_send");
struct error *serve_output(struct process_result *out, struct arena *arena,
                           const struct process_request *request) __asm__("__wrap_process_run");
void skip_pause(int64_t milliseconds) __asm__("__wrap_clock_sleep_ms");

struct error *serve_reply(struct http_response *out, struct arena *arena,
                          const struct http_request *request)
{
    struct span line = fuzz_line(&replies);

    /* Nothing that a model said may spoil the next request. */
    REQUIRE(span_starts_with(request->body, "{") && text_is_utf8(request->body));
    *out = (struct http_response){.status = 200};
    if (line.length >= 3 && is_digit(line.data[0])) {
        out->status = (int)strtol(arena_strndup(arena, line.data, 3), NULL, 10);
        ARRAY_PUSH(arena, &out->headers,
                   span_copy(arena, span_trim(span_slice(line, 3, line.length))));
        line = fuzz_line(&replies);
    }
    out->body = (struct span){span_copy(arena, line), line.length};
    return NULL;
}

struct error *serve_output(struct process_result *out, struct arena *arena,
                           const struct process_request *request)
{
    struct span output = {span_copy(arena, replies), replies.length};

    (void)request;
    *out = (struct process_result){
        .status = (int)(output.length % 2), .output = output, .errors = output};
    return NULL;
}

void skip_pause(int64_t milliseconds)
{
    REQUIRE(milliseconds > 0);
}

static const struct roots *world(void)
{
    static struct roots roots = {.host = "here"};
    struct arena *arena = fuzz_lasting_arena();

    if (!roots.count) {
        fuzz_file(arena, "config/api.yaml", span_of("host: localhost\nport: 8443\n"));
        fuzz_file(arena, "package.json", span_of("{\"name\": \"api\", \"port\": [8443]}\n"));
        ARRAY_PUSH(arena, &roots, (struct root){.name = "repo", .folder = fuzz_folder()});
    }
    return &roots;
}

/* `other` is tried together with `claim`, unless it is NULL. */
static void try_claims(struct arena *arena, struct model *model, const char *claim,
                       const char *other)
{
    struct joint_trial *joint =
        joint_trial_new(arena, prober_new(arena, NULL, world(), NOW), model, NOW);
    struct trial_limits limits = {.steps = MOST_STEPS, .claims = 2};
    const char *unfinished;

    joint_trial_add(joint, &(struct brief){.claim = claim, .path = "api.md"});
    if (other)
        joint_trial_add(joint, &(struct brief){.claim = other, .path = "api.md"});
    if (fuzz_refused(joint_trial_conduct(&unfinished, joint, &limits)))
        return;
    /* A run must get on: with a verdict, or with smaller trials. */
    REQUIRE(joint_trial_remaining(joint).count < joint->claims.count ||
            (other && limits.claims == 1));
    ARRAY_EACH (trial, &joint->claims) {
        const struct verdict *verdict = &(*trial)->verdict;

        REQUIRE((*trial)->stage != STAGE_AWAITS_OPINION);
        if ((*trial)->stage == STAGE_OPEN)
            continue;
        REQUIRE(verdict_to_json(arena, verdict));
        /* The gate's first promise: no measurement and no burial without evidence. */
        if (verdict->effect == EFFECT_MEASURE || verdict->effect == EFFECT_BURY)
            REQUIRE(verdict->citations.count);
    }
    ARRAY_EACH (observation, joint->observations)
        REQUIRE(text_is_utf8(span_of(observation->seen.found)));
}

static void extract_items(struct arena *arena, struct model *model)
{
    static struct grammar *grammar;
    struct heard heard = {
        .arena = arena,
        .turn = {.speaker = "dana",
                 .listener = MIND_SELF,
                 .text = "The staging database moved to port 5433. Sam does not trust the "
                         "nightly backup. I prefer short commit messages. Is it Friday?"}};
    struct heard *turns[] = {&heard};
    struct map cast = {0};
    struct spoken_sentence sentence;

    grammar = grammar ? grammar : grammar_load(fuzz_lasting_arena());

    struct extraction extraction = {model, grammar, &cast, .turns = turns, .count = 1};
    struct prose prose = prose_open(arena, grammar, heard.turn.text);

    while (prose_next(&sentence, arena, &prose)) {
        ARRAY_PUSH(arena, &heard.sentences, sentence);
        states_find(&heard.stated, arena, &(struct scene){grammar, &cast, .turn = &heard.turn},
                    &sentence);
    }
    fuzz_refused(extract(&extraction));
    ARRAY_EACH (item, &heard.found)
        REQUIRE(strstr(heard.turn.text, item->excerpt) && item->credibility > 0 &&
                item->credibility <= 1);
}

static void embed_texts(struct arena *arena, const json_t *settings)
{
    struct strings texts = process_arguments(arena, "one", "two", NULL);
    struct embedding embedding;
    struct embedder embedder;

    fuzz_must(embedding_server_open(&embedder, arena, settings));
    if (fuzz_refused(embedder.embed(&embedding, arena, embedder.source, &texts)))
        return;
    for (size_t i = 0; i < texts.count * embedding.dimensions; i++)
        REQUIRE(fabsf(embedding.values[i]) <= 1);
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct strings words = text_split(arena, span_copy(arena, fuzz_line(&input)), ' ');
    json_t *settings = json_new_object(arena);
    struct model *model;

    replies = input;
    if (words.count != 2)
        return;
    json_set_text(settings, "model", "scripted");
    setenv("DOXA_FUZZ_KEY", "made-up", 0);
    json_set_text(settings, "key_variable", "DOXA_FUZZ_KEY");
    json_set_text(settings, "url", "http://model.invalid/v1");
    if (text_equal(words.items[1], "embed")) {
        embed_texts(arena, settings);
        return;
    }
    json_set_text(settings, "provider", words.items[0]);
    if (text_equal(words.items[0], "command"))
        json_set_text(settings, "command", "true");
    if (error_failed(model_configure(&model, arena, settings, NULL)) || !model)
        return;

    const char *truth = "The API listens on port 8443.";
    const char *falsehood = "The API in `api.ini` listens on port 9000.";

    if (text_equal(words.items[1], "ingest"))
        extract_items(arena, model);
    else if (text_equal(words.items[1], "both"))
        try_claims(arena, model, truth, falsehood);
    else
        try_claims(arena, model, text_equal(words.items[1], "true") ? truth : falsehood, NULL);
}
