#include "anchor/git.h"

#include "base/file.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

enum { PART_LIMIT = 48 * MIB, PART_TIME_MS = 60000, WHOLE_LIMIT = 1024 * MIB };

static struct error *run_git(struct process_result *out, struct arena *arena,
                             const struct strings *arguments, struct process_request request)
{
    request.arguments =
        process_arguments(arena, "git", "--no-optional-locks", "-c", "core.fsmonitor=false", NULL);
    ARRAY_EACH (argument, arguments)
        ARRAY_PUSH(arena, &request.arguments, *argument);
    /* A git hook sets GIT_DIR for its own folder, which need not be this one. Its GIT_INDEX_FILE
     * stays, since that holds what is about to be committed. */
    request.variables = process_arguments(arena, "GIT_DIR", "GIT_WORK_TREE", "LANGUAGE=en",
                                          "GIT_TERMINAL_PROMPT=0", "GIT_FLUSH=0", NULL);

    const char *failure = error_take(arena, process_run(out, arena, &request));

    if (failure)
        return error_new(ERROR_SYSTEM, "this needs the git program: %s", failure);
    return NULL;
}

struct error *git_read(struct span *out, struct arena *arena, const char *folder,
                       struct strings arguments, struct span input)
{
    struct process_request request = {
        .folder = folder, .input = input, .output_limit = WHOLE_LIMIT};
    struct process_result result;
    struct error *err = run_git(&result, arena, &arguments, request);
    struct span line;

    if (err)
        return err;
    *out = result.output;
    if (!result.status)
        return NULL;
    for (struct span rest = result.errors; span_next_line(&line, &rest);)
        if (span_starts_with(line, "fatal: "))
            return error_new(ERROR_SYSTEM, "git %s failed: %s", arguments.items[0],
                             text_fold(arena, span_slice(line, strlen("fatal: "), line.length)));
    return error_new(ERROR_SYSTEM, "git %s failed: %s", arguments.items[0],
                     process_failure(arena, &result));
}

struct error *git_read_part(struct span *out, bool *cut, struct arena *arena, const char *folder,
                            struct strings arguments, struct span input)
{
    struct process_request request = {
        .folder = folder, .input = input, .output_limit = PART_LIMIT, .timeout_ms = PART_TIME_MS};
    struct process_result result;
    struct error *err = run_git(&result, arena, &arguments, request);

    if (err)
        return err;
    *out = result.output;
    *cut = result.cut || result.timed_out || result.status > 1;
    return NULL;
}

const char *git_next_field(struct span *rest)
{
    const char *field = rest->data, *end = rest->length ? memchr(field, '\0', rest->length) : NULL;

    if (!end)
        return NULL;
    *rest = span_slice(*rest, (size_t)(end - field) + 1, rest->length);
    return field;
}

struct error *git_read_blobs(struct span *out, struct arena *arena, const char *folder,
                             const struct strings *ids)
{
    struct buffer asked = buffer_new(arena);
    struct span rest, header;

    if (!ids->count)
        return NULL;
    ARRAY_EACH (id, ids)
        buffer_printf(&asked, "%s\n", *id);

    struct error *err = git_read(&rest, arena, folder,
                                 process_arguments(arena, "cat-file", "--batch", "--buffer", NULL),
                                 buffer_span(&asked));

    /* Each answer is "ID blob SIZE", the content and a line feed; or else "ID missing". */
    for (size_t i = 0; i < ids->count; i++) {
        out[i] = (struct span){0};
        if (err || !span_next_line(&header, &rest))
            continue;

        const char *kind = memmem(header.data, header.length, " blob ", strlen(" blob "));
        size_t size = kind ? strtoull(kind + strlen(" blob "), NULL, 10) : 0;

        if (kind && size < rest.length) {
            out[i] = span_slice(rest, 0, size);
            rest = span_slice(rest, size + 1, rest.length);
        }
    }
    return err;
}
