#include "anchor/git.h"

#include "base/file.h"
#include "base/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PART_LIMIT = 48 * MIB, PART_TIME_MS = 60000, WHOLE_LIMIT = 1024 * MIB };

/* So few requests fit in a socket's buffer, and so never wait for their answers to be read. */
enum { REQUESTS_AT_ONCE = 64, LONGEST_HEADER = 128 };

static void prepare_git(struct process_request *request, struct arena *arena,
                        const struct strings *arguments)
{
    /* Objects are read in an order in which a larger cache would only cost time to fill. */
    request->arguments =
        process_arguments(arena, "git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c",
                          "core.deltaBaseCacheLimit=24m", NULL);
    ARRAY_EACH (argument, arguments)
        ARRAY_PUSH(arena, &request->arguments, *argument);
    /* A git hook sets GIT_DIR for its own folder, which need not be this one. Its GIT_INDEX_FILE
     * stays, since that holds what is about to be committed. */
    request->variables = process_arguments(arena, "GIT_DIR", "GIT_WORK_TREE", "LANGUAGE=en",
                                           "GIT_TERMINAL_PROMPT=0", "GIT_FLUSH=0", NULL);
}

static struct error *run_git(struct process_result *out, struct arena *arena,
                             const struct strings *arguments, struct process_request request)
{
    prepare_git(&request, arena, arguments);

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

struct blob_reader {
    struct arena *arena;
    const char *folder;
    int socket;
    FILE *answers; /* NULL until git has started */
    bool has_failed;
};

struct blob_reader *blob_reader_new(struct arena *arena, const char *folder)
{
    struct blob_reader *reader = arena_alloc(arena, sizeof *reader);

    reader->arena = arena;
    reader->folder = folder;
    return reader;
}

static void close_stream(void *stream)
{
    fclose(stream);
}

static bool start_reader(struct blob_reader *reader)
{
    struct process_request request = {.folder = reader->folder};
    struct strings arguments = process_arguments(reader->arena, "cat-file", "--batch", NULL);

    prepare_git(&request, reader->arena, &arguments);
    if (error_failed(process_start(&reader->socket, reader->arena, &request)))
        return false;
    reader->answers = fdopen(dup(reader->socket), "r");
    if (reader->answers)
        arena_defer(reader->arena, close_stream, reader->answers);
    return reader->answers;
}

/* An answer is "ID blob SIZE", the content and a line feed; or else "ID missing". */
static bool read_answer(struct span *out, struct arena *arena, FILE *answers, size_t limit)
{
    char header[LONGEST_HEADER];

    if (!fgets(header, sizeof header, answers))
        return false;
    if (!strstr(header, " blob "))
        return text_ends_with(header, " missing\n");

    size_t size = strtoull(strrchr(header, ' '), NULL, 10);
    char *content = arena_alloc(arena, (size < limit ? size : limit) + 1);

    for (size_t left = size + 1, part; left > 0; left -= part) {
        part = left <= limit ? left : limit + 1;
        if (fread(content, 1, part, answers) != part)
            return false;
    }
    if (size <= limit)
        *out = (struct span){content, size};
    return true;
}

void blob_reader_read(struct span *out, struct arena *arena, struct blob_reader *reader,
                      const struct strings *ids, size_t limit)
{
    for (size_t i = 0; i < ids->count; i++)
        out[i] = (struct span){0};
    if (ids->count && !reader->answers && !reader->has_failed)
        reader->has_failed = !start_reader(reader);
    for (size_t start = 0; start < ids->count && !reader->has_failed; start += REQUESTS_AT_ONCE) {
        size_t end = start + REQUESTS_AT_ONCE < ids->count ? start + REQUESTS_AT_ONCE : ids->count;
        struct buffer asked = buffer_new(arena);

        for (size_t i = start; i < end; i++)
            buffer_printf(&asked, "%s\n", ids->items[i]);
        reader->has_failed =
            send(reader->socket, asked.data, asked.length, MSG_NOSIGNAL) != (ssize_t)asked.length;
        for (size_t i = start; i < end && !reader->has_failed; i++)
            reader->has_failed = !read_answer(&out[i], arena, reader->answers, limit);
    }
}

bool blob_reader_has_failed(const struct blob_reader *reader)
{
    return reader->has_failed;
}
