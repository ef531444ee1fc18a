#include "net/embeddings.h"

#include "base/hash.h"
#include "net/dialect.h"

#include <math.h>

enum {
    BATCH = 64,
    ID_DIGITS = 16,
    /* Servers refuse long texts rather than cut them, and llama.cpp's limit is 512 tokens. */
    LONGEST_TEXT = 1000,
    SHORTEST_CUT = 100,
    MOST_DIMENSIONS = 16384,
};

/* The exchange's retries and errors are those of a conversation, whose task carries this. */
struct embeddings_exchange {
    const struct strings *texts;
    size_t longest;
    struct embedding *out;
};

static json_t *request(const struct model_conversation *conversation)
{
    const struct embeddings_exchange *exchange = conversation->task->context;
    json_t *input = json_array();

    ARRAY_EACH (text, exchange->texts) {
        const char *cut = text_shorten(conversation->arena, *text, exchange->longest);

        json_array_append_new(input, json_text(*cut ? cut : " "));
    }
    return json_pack("{s:o, s:o}", "model", json_text(conversation->model->name), "input", input);
}

static bool read_row(float *out, const json_t *numbers, size_t dimensions)
{
    double squares = 0;

    if (json_array_size(numbers) != dimensions)
        return false;
    for (size_t i = 0; i < dimensions; i++) {
        if (!json_is_number(json_array_get(numbers, i)))
            return false;
        squares += pow(json_number_value(json_array_get(numbers, i)), 2);
    }
    for (size_t i = 0; isnormal(squares) && i < dimensions; i++)
        out[i] = (float)(json_number_value(json_array_get(numbers, i)) / sqrt(squares));
    return isnormal(squares);
}

/* Rows may come in any order, and each must come once. */
static bool read_reply(struct model_reply *reply, struct model_conversation *conversation,
                       json_t *body)
{
    const struct embeddings_exchange *exchange = conversation->task->context;
    const json_t *data = json_object_get(body, "data");
    size_t count = exchange->texts->count;
    size_t dimensions = json_array_size(json_object_get(json_array_get(data, 0), "embedding"));

    if (json_array_size(data) != count || !dimensions || dimensions > MOST_DIMENSIONS)
        return false;

    float *values = arena_array(conversation->arena, count, dimensions * sizeof(float));
    bool *seen = arena_array(conversation->arena, count, sizeof(bool));

    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(data, i), *index = json_object_get(item, "index");
        size_t row = index ? (size_t)json_integer_value(index) : i;

        if (row >= count || seen[row] ||
            !read_row(values + row * dimensions, json_object_get(item, "embedding"), dimensions))
            return false;
        seen[row] = true;
    }
    *exchange->out = (struct embedding){values, dimensions};
    reply->input_tokens = usage_count(json_object_get(body, "usage"), "prompt_tokens");
    return true;
}

static const struct dialect dialect = {
    .provider = "embeddings",
    .default_url = "https://api.openai.com/v1",
    .endpoint = "/embeddings",
    .url_variable = "OPENAI_BASE_URL",
    .key_variable = "OPENAI_API_KEY",
    .key_header = "Authorization: Bearer ",
    .request = request,
    .read_reply = read_reply,
};

static struct error *embed(struct embedding *out, struct arena *arena, void *model,
                           const struct strings *texts)
{
    struct embeddings_exchange exchange = {texts, LONGEST_TEXT, out};
    struct model_task task = {.context = &exchange};
    struct model_conversation conversation = {.arena = arena, .model = model, .task = &task};
    struct model_reply reply;

    for (; exchange.longest >= SHORTEST_CUT; exchange.longest /= 2) {
        struct error *err = conversation_exchange(&reply, &conversation);

        if (err || !reply.unfinished)
            return error_context(err, "embeddings.url");
    }
    return error_new(ERROR_SYSTEM, "%s: the server finds even short texts too long",
                     model_label(arena, model));
}

struct error *embedding_server_open(struct embedder *out, struct arena *arena,
                                    const json_t *settings)
{
    struct model *model;
    struct error *err = model_configure_as(&model, arena, &dialect, settings);

    if (err)
        return err;

    const char *identity = arena_printf(arena, "%s %s", model->url, model->name);

    *out =
        (struct embedder){hash_hex(arena, span_of(identity), ID_DIGITS), BATCH, embed, model, NULL};
    return NULL;
}
