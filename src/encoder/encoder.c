#include "encoder/encoder.h"

#include "base/parallel.h"
#include "encoder/hub.h"
#include "encoder/pack.h"

#include <stdatomic.h>
#include <string.h>

enum { TEXTS_FOR_A_THREAD = 2 };

struct encoder {
    const char *name, *folder;
    struct pack pack;
    const struct kernel *kernel;
    size_t threads;
};

struct encoder_job {
    const struct bert *model;
    const struct kernel *kernel;
    float *out;
    const char *query; /* NULL unless scoring */
    const char *const *texts;
    size_t count;
    atomic_size_t next;
    atomic_bool damaged;
};

static struct error *choose_kernel(const struct kernel **out, struct arena *arena, const char *name)
{
    struct strings names = {0};

    for (const struct kernel *const *kernel = kernels; (*out = *kernel); kernel++) {
        if (!(*kernel)->runs_here())
            continue;
        if (!name || text_equal(name, (*kernel)->name))
            return NULL;
        ARRAY_PUSH(arena, &names, (*kernel)->name);
    }
    return error_new(ERROR_INPUT, "the kernel '%s' does not run on this processor; choose from %s",
                     name, strings_join(arena, &names, ", "));
}

struct error *encoder_open(struct encoder **out, struct arena *arena, const char *model,
                           struct encoder_options options)
{
    struct encoder *encoder = arena_alloc(arena, sizeof *encoder);
    struct error *err;

    encoder->name = arena_strdup(arena, model);
    encoder->threads = options.threads ? options.threads : parallel_processors();
    if ((err = choose_kernel(&encoder->kernel, arena, options.kernel)) ||
        (err = hub_find(&encoder->folder, arena, encoder->name)) ||
        (err = pack_open(&encoder->pack, arena, encoder->folder, encoder->kernel->quantized)))
        return err;
    *out = encoder;
    return NULL;
}

const char *encoder_id(const struct encoder *encoder)
{
    return encoder->pack.id;
}

const char *encoder_kernel(const struct encoder *encoder)
{
    return encoder->kernel->name;
}

size_t encoder_dimensions(const struct encoder *encoder)
{
    return bert_output_size(&encoder->pack.model);
}

/* [CLS] text [SEP] */
static size_t frame_text(uint32_t *out, const struct bert *model, const char *text)
{
    size_t count =
        tokenizer_split(out + 1, model->shape.longest - 2, &model->tokenizer, span_of(text));

    out[0] = model->tokenizer.rules.opening;
    out[count + 1] = model->tokenizer.rules.separator;
    return count + 2;
}

/* [CLS] query [SEP] text [SEP], cutting the longer first. `out` has room for two sequences. */
static size_t frame_pair(uint32_t *out, size_t *split, const struct bert *model, const char *query,
                         const char *text)
{
    uint32_t *second = out + model->shape.longest;
    size_t room = model->shape.longest - 3;
    size_t left = frame_text(out, model, query) - 2, right = frame_text(second, model, text) - 2;
    bool left_is_longer = left > right;

    while (left + right > room)
        if (left > right || (left == right && !left_is_longer))
            left--;
        else
            right--;
    *split = left + 2;
    memmove(out + *split, second + 1, right * sizeof *out);
    out[left + 1] = out[*split + right] = model->tokenizer.rules.separator;
    return *split + right + 1;
}

static void work(void *context)
{
    struct encoder_job *job = context;
    const struct bert *model = job->model;
    struct arena *arena = arena_new();
    struct bert_batch *batch = bert_batch_new(arena, model, job->kernel);
    uint32_t *tokens = arena_array(arena, model->shape.longest, 2 * sizeof *tokens);

    for (size_t i; !job->damaged && (i = job->next++) < job->count;) {
        size_t split = SIZE_MAX;
        size_t length = job->query ? frame_pair(tokens, &split, model, job->query, job->texts[i])
                                   : frame_text(tokens, model, job->texts[i]);

        if (!bert_batch_add(batch, job->out + i * bert_output_size(model), tokens, length, split))
            job->damaged = true;
    }
    bert_batch_flush(batch);
    arena_free(arena);
}

/* False if the model proved damaged. */
static bool share_work(struct encoder_job *job, size_t threads)
{
    size_t useful = job->count / TEXTS_FOR_A_THREAD;

    job->next = 0;
    job->damaged = false;
    parallel_run(work, job, useful < threads ? useful : threads);
    return !job->damaged;
}

static struct error *run(const struct encoder *encoder, struct encoder_job *job)
{
    job->model = &encoder->pack.model;
    job->kernel = encoder->kernel;
    if (share_work(job, encoder->threads))
        return NULL;

    struct arena *scratch = arena_new();
    struct pack fresh;

    pack_discard(&encoder->pack);
    struct error *err = pack_open(&fresh, scratch, encoder->folder, encoder->kernel->quantized);

    job->model = &fresh.model;
    if (!err && (!text_equal(fresh.id, encoder->pack.id) || !share_work(job, encoder->threads)))
        err = error_new(ERROR_SYSTEM, "%s is damaged; delete it and try again", encoder->pack.path);
    arena_free(scratch);
    return err;
}

struct error *encoder_embed(float *out, const struct encoder *encoder, const char *const *texts,
                            size_t count)
{
    struct encoder_job job = {.texts = texts, .count = count};

    if (encoder->pack.model.shape.head == HEAD_SCORE)
        return error_new(ERROR_INPUT, "%s is a cross-encoder: it gives scores, not vectors",
                         encoder->name);
    job.out = out;
    return run(encoder, &job);
}

struct error *encoder_score(float *out, const struct encoder *encoder, const char *query,
                            const char *const *texts, size_t count)
{
    struct encoder_job job = {.query = query, .texts = texts, .count = count};

    if (encoder->pack.model.shape.head != HEAD_SCORE)
        return error_new(ERROR_INPUT, "%s is not a cross-encoder, so it cannot rerank",
                         encoder->name);
    job.out = out;
    return run(encoder, &job);
}

size_t encoder_tokens(uint32_t **out, struct arena *arena, const struct encoder *encoder,
                      const char *text)
{
    *out = arena_array(arena, encoder->pack.model.shape.longest, sizeof **out);
    return frame_text(*out, &encoder->pack.model, text);
}
