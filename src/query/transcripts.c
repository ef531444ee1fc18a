#include "query/transcripts.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"

#define EXTENSION ".md"

static bool is_own(struct arena *arena, const char *path)
{
    return text_equal(path_real(arena, path), path);
}

static struct error *add_folder(struct strings *out, struct arena *arena, const struct vault *vault,
                                const char *folder)
{
    struct strings names;
    struct error *err = folder_list(&names, arena, vault_path(arena, vault, folder));

    for (size_t i = 0; !err && i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        const char *absolute = vault_path(arena, vault, path);

        if (*names.items[i] == '.' || !is_own(arena, absolute))
            continue;
        if (folder_exists(absolute))
            err = add_folder(out, arena, vault, path);
        else if (text_ends_with(path, EXTENSION))
            ARRAY_PUSH(arena, out, path);
    }
    return err;
}

struct error *query_transcripts(struct strings *out, struct arena *arena, const struct vault *vault)
{
    *out = (struct strings){0};
    return folder_exists(vault_path(arena, vault, VAULT_TRIALS))
               ? add_folder(out, arena, vault, VAULT_TRIALS)
               : NULL;
}

/* The width of the fence that the line is, or 0. */
static size_t fence_width(struct span line)
{
    line = span_trim(line);
    for (size_t i = 0; i < line.length; i++)
        if (line.data[i] != '`')
            return 0;
    return line.length >= 3 ? line.length : 0;
}

static const char *take_fenced(struct arena *arena, struct span *rest, size_t width)
{
    struct strings lines = {0};

    for (struct span line; span_next_line(&line, rest) && fence_width(line) < width;)
        ARRAY_PUSH(arena, &lines, span_copy(arena, line));
    return strings_join(arena, &lines, "\n");
}

static void read_record(json_t *record, struct arena *arena, const char *text)
{
    struct strings lines = text_split(arena, text, '\n');

    ARRAY_EACH (line, &lines) {
        const char *colon = strchr(*line, ':');

        if (colon)
            json_set_text(record, text_fold(arena, (struct span){*line, (size_t)(colon - *line)}),
                          span_copy(arena, span_trim(span_of(colon + 1))));
    }
}

static void add_step(json_t *trial, struct arena *arena, struct span label, const char *text)
{
    json_t *record = json_object_get(trial, "record");

    if (label.length && label.data[label.length - 1] == ':')
        label.length--;
    if (span_equal(label, span_of("Record")) && !json_object_size(record))
        read_record(record, arena, text);
    else
        json_array_append_new(json_object_get(trial, "steps"),
                              json_pack("{soso}", "label",
                                        json_text(label.length ? span_copy(arena, label) : NULL),
                                        "text", json_text(text)));
}

/* A label is the line before a fence. */
static void read_steps(json_t *trial, struct arena *arena, struct span rest)
{
    struct span line, label = {0};

    while (span_next_line(&line, &rest)) {
        line = span_trim(line);
        if (!line.length || span_starts_with(line, "# Trial "))
            continue;
        if (fence_width(line))
            add_step(trial, arena, label, take_fenced(arena, &rest, fence_width(line)));
        else if (label.length)
            add_step(trial, arena, (struct span){0}, span_copy(arena, label));
        label = fence_width(line) ? (struct span){0} : line;
    }
    if (label.length)
        add_step(trial, arena, (struct span){0}, span_copy(arena, label));
}

struct error *query_transcript(json_t **out, struct arena *arena, const struct vault *vault,
                               const char *path)
{
    const char *name = path_name(path);
    struct span bytes, text;
    struct error *err = vault_read(&bytes, arena, vault, path);

    if (err)
        return err;
    if ((err = encoding_decode(&text, NULL, arena, bytes.data ? bytes : span_of(""))))
        return error_context(err, "%s", path);
    *out = json_own(
        arena, json_pack("{sosos{}s[]}", "trial",
                         json_text(arena_strndup(arena, name, strlen(name) - strlen(EXTENSION))),
                         "transcript", json_text(path), "record", "steps"));
    read_steps(*out, arena, text);
    return NULL;
}
