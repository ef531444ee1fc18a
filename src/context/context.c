#include "context/composer.h"
#include "memory/recall_counts.h"
#include "search/agent_lines.h"
#include "search/relevance.h"

#include <string.h>

enum { BYTES_IN_TOKEN = 3, DEFAULT_BUDGET = 1000, FOLDER_LENGTH = 300 };

static struct error *read_setting(double *out, const json_t *holder, const char *key, double most)
{
    if (json_object_get(holder, key) &&
        !(text_to_number(out, json_get_text(holder, key)) && *out >= 0 && *out <= most))
        return error_new(ERROR_INPUT, VAULT_CONFIG ": context's %s must be a number from 0 to %.0f",
                         key, most);
    return NULL;
}

static struct error *read_limits(size_t limits[SECTIONS], size_t *budget, const struct vault *vault,
                                 const struct context_request *request)
{
    const json_t *settings = json_object_get(vault->settings.all, "context");
    double tokens = DEFAULT_BUDGET, most[SECTIONS] = {3, 2, 2, 1, 3, 0};
    struct error *err = read_setting(&tokens, settings, "budget", INT32_MAX);

    /* The lines of agent files are short, and an answer is often spread over a list. */
    if (agent_lines_fill(vault))
        most[SECTION_UNDERSTANDING] = 5;
    for (size_t i = 0; i < SECTIONS; i++) {
        err = error_first(err, read_setting(&most[i], json_object_get(settings, "limits"),
                                            section_name((enum section)i), INT32_MAX));
        limits[i] = request->message && !err ? (size_t)most[i] : SIZE_MAX;
    }
    *budget = request->budget || err ? request->budget : (size_t)tokens;
    if (request->most_bytes && *budget > request->most_bytes / BYTES_IN_TOKEN)
        *budget = request->most_bytes / BYTES_IN_TOKEN;
    return err;
}

static struct error *compose(struct composer *composer, const struct vaults *vaults)
{
    const struct context_request *request = composer->request;
    const json_t *settings = json_object_get(vaults->items[0]->settings.all, "context");
    double threshold = ON_TOPIC;
    struct error *err = read_setting(&threshold, settings, "threshold", 1);

    for (size_t i = 0; !err && i < vaults->count; i++) {
        struct prompt_source source = {
            .note_cache = {.arena = composer->arena, .vault = vaults->items[i]},
            .label = i ? arena_printf(composer->arena, ", vault %zu", i + 1) : ""};

        err = roots_load(&source.roots, composer->arena, vaults->items[i], NULL);
        ARRAY_PUSH(composer->arena, &composer->sources, source);
    }
    if (err)
        return err;
    if (!request->message)
        return compose_for_start(composer);
    return compose_for_message(composer, request->threshold < 0 ? threshold : request->threshold);
}

/* It comes after the limits, or the same message would bring ever less relevant lines. */
static void drop_known(struct prompt_context *context, struct arena *arena,
                       const size_t limits[SECTIONS], const struct context_request *request)
{
    struct prompt_context news = {.budget = context->budget};

    ARRAY_EACH (line, context)
        if (!request->is_known(line, request->asker))
            ARRAY_PUSH(arena, &news, *line);
    if (news.count == context->count)
        return;
    news.omitted = context->omitted;
    context_fit(&news, arena, limits);
    *context = news;
}

static void note_recalled(const struct prompt_context *context, struct arena *arena,
                          const struct vault *vault)
{
    struct memories recalled = {0};

    ARRAY_EACH (line, context) {
        if (line->vault == vault && line->memory)
            ARRAY_PUSH(arena, &recalled, line->memory);
        if (line->other_vault == vault && line->other)
            ARRAY_PUSH(arena, &recalled, line->other);
    }
    recall_note(arena, vault, &recalled);
}

struct error *query_joint_context(struct prompt_context *out, struct arena *arena,
                                  const struct vaults *vaults,
                                  const struct context_request *request)
{
    size_t limits[SECTIONS];

    *out = (struct prompt_context){0};

    struct composer composer = {arena, request, limits, .context = out};
    struct error *err;

    if ((err = read_limits(limits, &out->budget, vaults->items[0], request)) ||
        (err = compose(&composer, vaults)))
        return err;
    context_fit(out, arena, limits);
    if (request->is_known)
        drop_known(out, arena, limits, request);
    ARRAY_EACH (vault, vaults)
        note_recalled(out, arena, *vault);
    return NULL;
}

const char *context_legend(struct arena *arena, const struct vaults *vaults, const char *text)
{
    struct buffer legend = buffer_new(arena);

    for (size_t i = 1; i < vaults->count; i++) {
        const char *folder = text_shell_word(arena, vaults->items[i]->folder);

        if (!text || strstr(text, arena_printf(arena, ", vault %zu]", i + 1)))
            buffer_printf(&legend, "For a [doxa REF, vault %zu], add -C %s\n", i + 1,
                          text_one_line(arena, folder, FOLDER_LENGTH));
    }
    return legend.data;
}

struct error *query_context(struct prompt_context *out, struct arena *arena, struct vault *vault,
                            const struct context_request *request)
{
    struct vaults vaults = joint_vaults(arena, vault);
    struct error *err = query_joint_context(out, arena, &vaults, request);

    if (!err)
        out->text =
            arena_printf(arena, "%s%s", out->text, context_legend(arena, &vaults, out->text));
    return err;
}
