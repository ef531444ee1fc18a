#include "base/file.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "upkeep/indexing.h"
#include "vault/machine.h"

#include <math.h>

enum { LARGEST_BATCH = 64 * MIB };

static const struct flag flags[] = {
    {"keyword", NULL, "build the keyword index only, without a model", 0},
    {"rebuild", NULL, "throw the keyword index away first", 0},
    {"model", "NAME", "use this model for the vault from now on: OWNER/NAME or a folder", 0},
    {"rerank", NULL, "also fetch the model that 'search --rerank' needs", 0},
    {"embed", "TEXT", "print a text's vector as JSON, and index nothing", 0},
    {"embed-lines", "FILE", "the same for each line of a file; - is standard input", 0},
    {0},
};

static void announce(void *context, const char *name, const char *source, const char *destination)
{
    (void)context;
    complain("downloading %s from %s into %s", name, source, destination);
}

static struct error *read_texts(struct strings *out, const struct call *call)
{
    struct span text, line;
    struct error *err;

    *out = (struct strings){0};
    if (call_has(call, "embed")) {
        ARRAY_PUSH(call->arena, out, call_value(call, "embed"));
        return NULL;
    }
    if ((err = call_read_text(&text, call, call_value(call, "embed-lines"), LARGEST_BATCH)))
        return error_context(err, "--embed-lines");
    while (span_next_line(&line, &text))
        ARRAY_PUSH(call->arena, out, span_copy(call->arena, line));
    return NULL;
}

static json_t *vector_json(struct arena *arena, const struct embedder *embedder, const char *text,
                           const float *values, size_t dimensions)
{
    json_t *vector = json_array(), *tokens = embedder->encoder ? json_array() : json_null();
    uint32_t *ids = NULL;
    size_t count = embedder->encoder ? encoder_tokens(&ids, arena, embedder->encoder, text) : 0;

    for (size_t i = 0; i < dimensions; i++)
        json_array_append_new(vector, json_real(round(values[i] * 1e8) / 1e8));
    for (size_t i = 0; i < count; i++)
        json_array_append_new(tokens, json_integer(ids[i]));
    return json_pack("{sososs?}", "vector", vector, "tokens", tokens, "kernel",
                     embedder->encoder ? encoder_kernel(embedder->encoder) : NULL);
}

static struct error *print_vectors(const struct call *call, json_t *machine,
                                   const struct indexing_request *request)
{
    struct arena *arena = call->arena;
    json_t *items = json_new_array(arena);
    struct embedder embedder;
    struct embedding rows;
    struct strings texts;
    struct error *err;

    if ((err = read_texts(&texts, call)) ||
        (err = indexing_open_embedder(&embedder, arena, machine, request)))
        return err;
    for (size_t start = 0; start < texts.count; start += embedder.batch) {
        size_t left = texts.count - start;
        struct strings batch = {texts.items + start, left < embedder.batch ? left : embedder.batch,
                                0};

        if ((err = embedder.embed(&rows, arena, embedder.source, &batch)))
            return err;
        for (size_t i = 0; i < batch.count; i++)
            json_array_append_new(items,
                                  vector_json(arena, &embedder, batch.items[i],
                                              rows.values + i * rows.dimensions, rows.dimensions));
    }
    if (call_has(call, "embed"))
        print_json(arena, json_array_get(items, 0));
    else
        print_items(arena, items);
    return NULL;
}

static json_t *result_json(struct arena *arena, const struct indexing_result *result)
{
    json_t *json = json_new_object(arena);

    json_set_count(json, "notes", result->notes);
    json_set_count(json, "claims", result->claims);
    json_set_text(json, "model", result->model);
    json_set_count(json, "encoded", result->encoded);
    json_set_count(json, "vectors", result->vectors);
    json_set_present(json, "report", result->report);
    json_set_present(json, "conflicts", result->conflicts);
    return json;
}

static struct error *index_vault(const struct call *call, const struct indexing_request *request)
{
    struct arena *arena = call->arena;
    struct indexing_result result;
    struct error *err = indexing_run(&result, arena, call->vault, request);

    if (err)
        return err;
    if (call->json) {
        print_json(arena, result_json(arena, &result));
        return NULL;
    }
    say("Indexed %s in %s.\n", text_count(arena, result.claims, "claim"),
        text_count(arena, result.notes, "note"));
    if (result.model)
        say("Encoded %s with %s.\n", text_count(arena, result.encoded, "new text"), result.model);
    if (result.report)
        say("Found %s; see %s.\n", result.conflicts, result.report);
    return NULL;
}

static struct error *carry_out(struct call *call, const struct indexing_request *request)
{
    bool prints = call_has(call, "embed") || call_has(call, "embed-lines");
    json_t *machine;

    if (request->keyword_only && (prints || request->model || request->rerank))
        return error_new(ERROR_INPUT, "--keyword uses no model, so it goes only with --rebuild");

    struct error *err = vault_open(&call->vault, call->arena, call->folder);

    if (!err)
        return prints ? print_vectors(call, call->vault->machine, request)
                      : index_vault(call, request);
    if (!prints || err->kind != ERROR_MISSING)
        return err;
    error_free(err);
    err = machine_settings_load(&machine, call->arena, NULL);
    return err ? err : print_vectors(call, machine, request);
}

static struct error *run(struct call *call)
{
    struct progress downloading = {.label = "Downloading"}, encoding = {.label = "Encoding"};
    const struct indexing_request request = {.keyword_only = call_has(call, "keyword"),
                                             .rebuild = call_has(call, "rebuild"),
                                             .rerank = call_has(call, "rerank"),
                                             .model = call_value(call, "model"),
                                             .downloading = {announce, progress_show, &downloading},
                                             .encoding = {progress_show, &encoding}};
    struct error *err = carry_out(call, &request);

    progress_end(&downloading);
    progress_end(&encoding);
    return err;
}

const struct command command_index = {
    .name = "index",
    .summary = "fetch the model, encode new claims, and date claims from git",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_NOTHING,
    .flags = {flags},
    .run = run,
};
