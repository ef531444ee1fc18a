#include "ingest/source.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_TURN = 4 * MIB, NAMING_BYTES = 128, KEY_DIGITS = 16, QUEUE_WAIT_MS = 10000 };

#define QUEUE "queue.jsonl"
#define FAILURE "failure.txt"
#define STANDARD_INPUT "standard input"

static struct error *name_parties(struct transcript *out, struct arena *arena,
                                  const struct vault *vault, const struct ingest_request *request)
{
    const char *user = json_get_text(json_object_get(vault->machine, "ingest"), "user");

    out->user = text_or(transcript_mind(arena, out->grammar, text_or(user, ""), "user"), "user");
    if (request->listener &&
        !(out->listener = transcript_mind(arena, out->grammar, request->listener, out->user)))
        return error_new(ERROR_INPUT, "--listener needs the name of a person, or 'self'");
    if (!request->speaker)
        return NULL;

    const char *speaker = transcript_mind(arena, out->grammar, request->speaker, out->user);

    if (!speaker)
        return error_new(ERROR_INPUT, "--speaker needs the name of a person, or 'self'");
    out->first_speaker = speaker;
    out->user = text_equal(speaker, MIND_SELF) ? text_or(out->listener, out->user) : speaker;
    return NULL;
}

/* Standard input, as a transcript of one message. */
static struct error *open_one_turn(FILE **out, struct arena *arena, const struct vault *vault,
                                   const struct transcript *parties)
{
    const char *when = clock_format(arena, vault->now), *speaker = parties->first_speaker;
    struct span text;
    struct error *err;

    if ((err = file_read_stream(&text, arena, STDIN_FILENO, STANDARD_INPUT, LONGEST_TURN)) ||
        (err = error_context(encoding_decode(&text, NULL, arena, text), STANDARD_INPUT)))
        return err;

    struct turn turn = {
        .speaker = speaker,
        .listener =
            text_or(parties->listener, text_equal(speaker, MIND_SELF) ? parties->user : MIND_SELF),
        .text = text.data,
        .key = hash_hex(arena, span_of(arena_printf(arena, "%s\n%s\n%s", speaker, when, text.data)),
                        KEY_DIGITS),
        .evidence = arena_printf(arena, "said by %s at %s", speaker, when),
        .setting = SETTING_ONE_TURN};

    transcript_set_time(&turn, vault->now);
    if (!(*out = tmpfile()))
        return error_new(ERROR_SYSTEM, "cannot make a temporary copy of " STANDARD_INPUT);
    if (file_write_all(fileno(*out), span_of(transcript_line(arena, &turn))))
        return NULL;
    err = error_errno("cannot make a temporary copy of " STANDARD_INPUT);
    fclose(*out);
    return err;
}

static struct error *open_file(FILE **out, const char *path)
{
    *out = path ? fopen(path, "rbe") : fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb");
    return *out ? NULL : error_errno("cannot read %s", text_or(path, STANDARD_INPUT));
}

static struct error *start(struct source_of_turns *source, struct arena *arena, FILE *file,
                           const char *name)
{
    struct error *err = records_open(&source->transcript.records, arena, file, name);

    source->transcript.name = text_valid(arena, span_of(path_name(name)));
    return err ? err : transcript_start(&source->transcript, arena);
}

struct error *source_open(struct source_of_turns **out, struct arena *arena, struct vault *vault,
                          struct grammar *grammar, const struct ingest_request *request)
{
    struct source_of_turns *source = *out = arena_alloc(arena, sizeof *source);
    struct transcript *transcript = &source->transcript;
    bool is_one_turn = request->speaker && !request->path;
    FILE *file = NULL;
    struct error *err;

    transcript->grammar = grammar;
    if ((err = name_parties(transcript, arena, vault, request)) ||
        (err = is_one_turn ? open_one_turn(&file, arena, vault, transcript)
                           : open_file(&file, request->path)) ||
        (err = start(source, arena, file, text_or(request->path, STANDARD_INPUT))) || is_one_turn)
        return err;
    /* A pipe has no name, and is known by how it starts. */
    source->name = request->path ? path_real(arena, request->path) : NULL;
    if (!source->name)
        source->name =
            hash_hex(arena, records_peek(arena, transcript->records, 0, NAMING_BYTES), KEY_DIGITS);
    source->bookmark = bookmark_load(arena, vault, source->name, transcript->records);
    return NULL;
}

struct error *source_save(struct arena *arena, const struct vault *vault,
                          const struct source_of_turns *source)
{
    return source && source->name ? bookmark_save(arena, vault, source->name,
                                                  source->transcript.records, &source->bookmark)
                                  : NULL;
}

struct error *queue_open(struct source_of_turns **out, struct arena *arena, struct vault *vault,
                         struct grammar *grammar)
{
    const char *path = ingest_state_path(arena, vault, QUEUE);
    struct source_of_turns *source = arena_alloc(arena, sizeof *source);
    FILE *file;
    struct error *err;

    *out = NULL;
    *source = (struct source_of_turns){{.grammar = grammar, .user = "user"}, .name = QUEUE};
    if (!file_exists(path))
        return NULL;
    if ((err = open_file(&file, path)) || (err = start(source, arena, file, path)))
        return err;
    source->bookmark = bookmark_load(arena, vault, QUEUE, source->transcript.records);
    *out = source;
    return NULL;
}

static struct error *lock_queue(struct arena *arena, const struct vault *vault)
{
    const char *path = ingest_state_path(arena, vault, "queue.lock");
    struct error *err = folder_make(path_parent(arena, path));

    return err ? err : file_lock(arena, path, QUEUE_WAIT_MS);
}

struct error *queue_clear(struct vault *vault, int64_t end)
{
    struct arena *arena = arena_new();
    const char *path = ingest_state_path(arena, vault, QUEUE);
    struct error *err = lock_queue(arena, vault);
    struct stat status;

    if (!err && stat(path, &status) == 0 && status.st_size <= end) {
        bookmark_forget(arena, vault, QUEUE);
        unlink(path);
    }
    arena_free(arena);
    return err;
}

/* Each starts on a line of its own, even after one that a crash cut short. */
static bool append_turns(int fd, const struct vault *vault, struct transcript *transcript)
{
    bool written = true, more = true;

    while (written && more) {
        struct arena *arena = arena_new();
        struct turn turn;

        if ((more = transcript_next(&turn, arena, transcript)) && turn.speaker) {
            if (turn.time == NO_TIME)
                transcript_set_time(&turn, vault->now);
            written = file_write_all(
                fd, span_of(arena_printf(arena, "\n%s", transcript_line(arena, &turn))));
        }
        arena_free(arena);
    }
    return written && fsync(fd) == 0;
}

struct error *ingest_enqueue(struct vault *vault, const struct ingest_request *request)
{
    struct arena *arena = arena_new();
    const char *path = ingest_state_path(arena, vault, QUEUE);
    struct source_of_turns *source;
    struct error *err;

    if (!(err = source_open(&source, arena, vault, grammar_load(arena), request)) &&
        !(err = lock_queue(arena, vault))) {
        int fd =
            open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);

        if (fd < 0 || !append_turns(fd, vault, &source->transcript))
            err = error_errno("cannot write %s", path);
        if (fd >= 0)
            close(fd);
    }
    arena_free(arena);
    return err;
}

void ingest_keep_failure(struct vault *vault, const struct error *failure)
{
    const char *path = ingest_state_path(vault->arena, vault, FAILURE);

    if (failure)
        error_free(file_replace(path, span_of(failure->message), false));
}

void ingest_warn_of_failure(struct vault *vault)
{
    const char *path = ingest_state_path(vault->arena, vault, FAILURE);
    struct span message;

    if (error_failed(file_read(&message, vault->arena, path, MIB)))
        return;
    vault_warn(vault, "an ingest in the background failed: %s", message.data);
    unlink(path);
}
