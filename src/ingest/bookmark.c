#include "ingest/bookmark.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/state_file.h"

#include <unistd.h>

enum { SAMPLE = 4 * KIB, DIGITS = 16 };

const char *ingest_state_path(struct arena *arena, const struct vault *vault, const char *name)
{
    const char *folder = vault_state_path(arena, vault, "ingest");

    return path_join(arena, folder ? folder : vault_path(arena, vault, VAULT_CACHE "/ingest"),
                     name);
}

static const char *bookmark_path(struct arena *arena, const struct vault *vault, const char *name)
{
    return ingest_state_path(
        arena, vault, arena_printf(arena, "%s.json", hash_hex(arena, span_of(name), DIGITS)));
}

/* Stands for the bytes before `end`, by the first and the last of them. */
static const char *fingerprint(struct arena *arena, struct records *records, int64_t end)
{
    int64_t length = end < SAMPLE ? end : SAMPLE;

    return arena_printf(
        arena, "%s%s", hash_hex(arena, records_peek(arena, records, 0, (size_t)length), DIGITS),
        hash_hex(arena, records_peek(arena, records, end - length, (size_t)length), DIGITS));
}

static struct mark read_mark(struct arena *arena, struct records *records, const json_t *json)
{
    struct mark mark = {json_integer_value(json_object_get(json, "end")),
                        {json_integer_value(json_object_get(json, "offset")),
                         json_integer_value(json_object_get(json, "line"))}};

    return mark.end > 0 &&
                   text_equal(json_get_text(json, "before"), fingerprint(arena, records, mark.end))
               ? mark
               : (struct mark){0};
}

static json_t *mark_json(struct arena *arena, struct records *records, const struct mark *mark)
{
    return json_pack("{sIsIsIss}", "end", (json_int_t)mark->end, "offset",
                     (json_int_t)mark->resume.offset, "line", (json_int_t)mark->resume.line,
                     "before", fingerprint(arena, records, mark->end));
}

struct bookmark bookmark_load(struct arena *arena, const struct vault *vault, const char *name,
                              struct records *records)
{
    const json_t *json = state_file_read(arena, bookmark_path(arena, vault, name), SAMPLE);

    return (struct bookmark){read_mark(arena, records, json_object_get(json, "read")),
                             read_mark(arena, records, json_object_get(json, "asked"))};
}

struct error *bookmark_save(struct arena *arena, const struct vault *vault, const char *name,
                            struct records *records, const struct bookmark *bookmark)
{
    json_t *json =
        json_own(arena, json_pack("{soso}", "read", mark_json(arena, records, &bookmark->read),
                                  "asked", mark_json(arena, records, &bookmark->asked)));

    return file_replace(bookmark_path(arena, vault, name), span_of(json_format(arena, json)),
                        false);
}

void bookmark_forget(struct arena *arena, const struct vault *vault, const char *name)
{
    unlink(bookmark_path(arena, vault, name));
}

bool model_called_within(struct arena *arena, const struct vault *vault, int64_t seconds)
{
    const json_t *at = json_object_get(
        state_file_read(arena, ingest_state_path(arena, vault, "called.json"), SAMPLE), "at");

    return at && json_integer_value(at) <= vault->now &&
           json_integer_value(at) > vault->now - seconds;
}

void model_note_call(struct arena *arena, const struct vault *vault)
{
    error_free(file_replace(ingest_state_path(arena, vault, "called.json"),
                            span_of(arena_printf(arena, "{\"at\": %lld}", (long long)vault->now)),
                            false));
}
