#include "ingest/transcript.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/hash.h"

enum { HEAD = 64 * KIB, KEY_DIGITS = 16, LONGEST_NAME = 30, LONGEST_TURN = 4 * MIB };

struct error *transcript_start(struct transcript *transcript, struct arena *arena)
{
    struct span head = records_peek(arena, transcript->records, 0, HEAD);
    size_t start = span_starts_with(head, "\xef\xbb\xbf") ? 3 : 0;
    struct position first = {(int64_t)start, 1};
    struct regex_match match;

    head = span_slice(head, start, head.length);
    if (grammar_find(&match, transcript->grammar, "ARRAY_START", head, 0)) {
        transcript->format = FORMAT_ARRAY;
        first.offset += (int64_t)match.end;
        for (size_t i = 0; i < match.end; i++)
            first.line += head.data[i] == '\n';
    } else if (grammar_find(NULL, transcript->grammar, "JSON_LINES", head, 0) &&
               !grammar_find(NULL, transcript->grammar, "SPEAKER_LINE", head, 0)) {
        transcript->format = FORMAT_JSON_LINES;
    } else if (memchr(head.data, 0, head.length)) {
        return error_new(ERROR_INPUT, "%s holds NUL bytes, so it is not a conversation",
                         transcript->records->name);
    } else {
        transcript->format = FORMAT_NAMED_LINES;
    }
    records_seek(transcript->records, first);
    return NULL;
}

const char *transcript_mind(struct arena *arena, const struct grammar *grammar, const char *label,
                            const char *user)
{
    const char *name = text_lower(arena, text_fold(arena, span_of(label)));

    if (!*name || grammar_lists(grammar, "SILENT_ROLES", name))
        return NULL;
    if (grammar_lists(grammar, "AGENT_ROLES", name))
        return MIND_SELF;
    return grammar_lists(grammar, "USER_ROLES", name) ? user
                                                      : text_shorten(arena, name, LONGEST_NAME);
}

/* False for a record that is past the limit, or is not text. */
static bool decode(struct transcript_record *record, struct arena *arena)
{
    return record->text.data &&
           ((text_is_utf8(record->text) && !memchr(record->text.data, 0, record->text.length)) ||
            !error_failed(encoding_decode(&record->text, NULL, arena, record->text)));
}

static size_t colour_code_length(struct span text)
{
    size_t at = strlen("\x1b[");

    if (!span_starts_with(text, "\x1b["))
        return 0;
    while (at < text.length && (is_digit(text.data[at]) || text.data[at] == ';'))
        at++;
    return at < text.length && text.data[at] == 'm' ? at + 1 : 0;
}

/* Without the no-break spaces of a graph page and the colours of a terminal. */
static struct span without_styling(struct arena *arena, struct span text)
{
    if (!memchr(text.data, '\x1b', text.length) && !memmem(text.data, text.length, "\u00a0", 2))
        return text;

    struct buffer plain = buffer_new(arena);

    while (text.length) {
        size_t colour = colour_code_length(text);

        if (colour) {
            text = span_slice(text, colour, text.length);
        } else {
            int32_t code_point = text_next_code_point(&text);

            buffer_add_code_point(&plain, code_point == U'\u00a0' ? ' ' : code_point);
        }
    }
    return buffer_span(&plain);
}

static void read_time(struct turn *turn, struct arena *arena, const char *text)
{
    turn->time = NO_TIME;
    if (text && clock_is_ambiguous(text))
        turn->doubt = error_take(arena, clock_parse(&turn->time, text));
    else if (text)
        error_free(clock_parse(&turn->time, text));
}

static const json_t *first_of(const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_object_get(object, *keys) && !json_is_null(json_object_get(object, *keys)))
            return json_object_get(object, *keys);
    return NULL;
}

#define FIRST_OF(object, ...) first_of(object, (const char *const[]){__VA_ARGS__, NULL})

/* Thinking, tool calls and tool results are not speech. */
static void add_speech(struct buffer *text, bool *acts, const json_t *content)
{
    const char *type = json_get_text(content, "type");

    if (json_is_string(content) && text->length < LONGEST_TURN)
        buffer_printf(text, "%s%.*s", text->length ? "\n\n" : "", LONGEST_TURN,
                      json_string_value(content));
    for (size_t i = 0; i < json_array_size(content); i++)
        add_speech(text, acts, json_array_get(content, i));
    if (json_is_object(content) && (!type || text_listed("text\ninput_text\noutput_text", type)) &&
        !json_get_flag(content, "thought", false))
        add_speech(text, acts, FIRST_OF(content, "text", "parts"));
    *acts |= text_equal(type, "tool_use");
}

static void add_recalled(struct buffer *text, const json_t *value)
{
    const char *key;
    json_t *inner;

    if (json_is_string(value) && strstr(json_string_value(value), RECALL_MARK))
        buffer_printf(text, "%.*s\n", HEAD, json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        add_recalled(text, json_array_get(value, i));
    json_object_foreach ((json_t *)value, key, inner)
        add_recalled(text, inner);
}

static const char *speaker_of(struct arena *arena, const struct transcript *transcript,
                              const json_t *record, const json_t *message)
{
    static const char *const skipped[] = {"isMeta", "isCompactSummary", "isSidechain",
                                          "isApiErrorMessage"};
    const char *role =
        message == record
            ? json_string_value(FIRST_OF(record, "role", "speaker", "from", "author", "name"))
            : json_get_text(record, "type");
    const char *name = json_string_value(FIRST_OF(record, "speaker", "name"));

    for (size_t i = 0; i < COUNT_OF(skipped); i++)
        if (json_get_flag(record, skipped[i], false))
            return NULL;
    if (!role || (message != record && !text_listed("user\nassistant", role)))
        return NULL;
    return transcript_mind(arena, transcript->grammar,
                           name && text_equal_nocase(role, "user") ? name : role, transcript->user);
}

/* `id` is set if the record has one. */
static void read_message(struct turn *turn, const char **id, struct arena *arena,
                         const struct transcript *transcript, const json_t *record)
{
    const json_t *inner = json_object_get(record, "message");
    const json_t *message = json_is_object(inner) ? inner : record;
    const json_t *time = FIRST_OF(record, "timestamp", "created_at", "time", "date");
    const char *listener = json_get_text(record, "listener");
    struct buffer text = buffer_new(arena);

    turn->speaker = speaker_of(arena, transcript, record, message);
    turn->acts = text_equal(json_get_text(message, "stop_reason"), "tool_use") ||
                 json_array_size(json_object_get(message, "tool_calls"));
    if (turn->speaker)
        add_speech(&text, &turn->acts,
                   FIRST_OF(message, "content", "text", "message", "value", "parts"));
    if (!text.length) {
        turn->speaker = NULL;
        add_recalled(&text, record);
    }
    turn->text = without_styling(arena, buffer_span(&text)).data;
    read_time(turn, arena,
              json_is_number(time) ? arena_printf(arena, "%.0f", json_number_value(time))
                                   : json_string_value(time));
    if (listener)
        turn->listener = transcript_mind(arena, transcript->grammar, listener, transcript->user);
    turn->key = json_get_text(record, "doxa_turn");
    turn->evidence = json_get_text(record, "doxa_evidence");
    *id = json_as_text(arena, FIRST_OF(record, "uuid", "id", "dia_id"));
}

const char *transcript_line(struct arena *arena, const struct turn *turn)
{
    json_t *line = json_new_object(arena);

    json_set_text(line, "speaker", turn->speaker);
    json_set_text(line, "listener", turn->listener);
    json_set_text(line, "timestamp", clock_format(arena, turn->time));
    json_set_text(line, "text", turn->text);
    json_set_present(line, "stop_reason", turn->acts ? "tool_use" : NULL);
    json_set_text(line, "doxa_turn", turn->key);
    json_set_text(line, "doxa_evidence", turn->evidence);
    return json_format(arena, line);
}

static bool next_message(struct turn *out, const char **id, struct arena *arena,
                         struct transcript *transcript)
{
    struct transcript_record record;
    json_t *json = NULL;

    if (!(transcript->format == FORMAT_ARRAY ? records_object : records_line)(&record,
                                                                              transcript->records))
        return false;
    *out = (struct turn){.text = "", .start = record.start, .end = record.end};
    if (record.text.data && !span_trim(record.text).length)
        return true;
    if (decode(&record, arena) && !error_failed(json_check_size(record.text)))
        json = json_loadb(record.text.data, record.text.length,
                          JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    if (json_is_object(json))
        read_message(out, id, arena, transcript, json_own(arena, json_incref(json)));
    else
        out->is_broken = true;
    json_decref(json);
    return true;
}

/* Whether the line starts a turn; if so, `label` is who speaks and `match` ends before the words.
 */
static bool names_speaker(const char **label, struct regex_match *match, struct arena *arena,
                          struct grammar *grammar, struct span line)
{
    if (!grammar_find(match, grammar, "SPEAKER_LINE", line, 0))
        return false;
    *label = text_lower(arena, span_copy(arena, match->groups[2]));
    return !grammar_lists(grammar, "LABELS", *label);
}

static const char *time_of_line(struct arena *arena, const struct regex_match *match)
{
    struct span time = match->groups[1].data ? match->groups[1] : match->groups[3];

    return time.data ? span_copy(arena, time) : NULL;
}

/* A turn runs up to the next line that names a speaker, outside a code fence. */
static bool next_named(struct turn *out, struct arena *arena, struct transcript *transcript)
{
    struct grammar *grammar = transcript->grammar;
    struct buffer text = buffer_new(arena);
    struct regex_match match;
    struct transcript_record line;
    const char *label = NULL;
    bool fenced = false, begun = false;

    *out = (struct turn){
        .speaker = transcript->first_speaker, .time = NO_TIME, .start = transcript->records->at};
    for (; records_line(&line, transcript->records); begun = true) {
        if (!decode(&line, arena)) {
            out->is_broken = true;
            continue;
        }
        line.text = without_styling(arena, line.text);
        if (!fenced && names_speaker(&label, &match, arena, grammar, line.text)) {
            const char *mind = transcript_mind(arena, grammar, label, transcript->user);

            if (begun) {
                if (!*transcript->last_speaker && !text_equal(mind, out->speaker))
                    out->listener = mind;
                records_seek(transcript->records, line.start);
                break;
            }
            out->speaker = mind;
            read_time(out, arena, time_of_line(arena, &match));
            line.text = span_slice(line.text, match.end, line.text.length);
        }
        fenced ^= grammar_find(NULL, grammar, "FENCE_MARK", line.text, 0);
        if (span_trim(line.text).length)
            out->end = line.end;
        if (text.length < LONGEST_TURN) {
            buffer_add_span(&text, line.text);
            buffer_add_char(&text, '\n');
        }
    }
    out->text = text.data;
    return begun;
}

/* "You" is whoever else spoke last. */
static void find_listener(struct turn *turn, struct arena *arena, struct transcript *transcript)
{
    if (!text_equal(turn->speaker, transcript->last_speaker)) {
        memcpy(transcript->last_other, transcript->last_speaker, sizeof transcript->last_other);
        snprintf(transcript->last_speaker, sizeof transcript->last_speaker, "%s", turn->speaker);
    }
    if (!turn->listener && *transcript->last_other)
        turn->listener = arena_strdup(arena, transcript->last_other);
    if (!turn->listener && !text_equal(transcript->listener, turn->speaker))
        turn->listener = transcript->listener;
    if (!turn->listener)
        turn->listener = text_equal(turn->speaker, MIND_SELF) ? transcript->user : MIND_SELF;
}

/* A turn's own words are not in its key, so that it keeps the key while it grows. */
static void identify(struct turn *turn, struct arena *arena, struct transcript *transcript,
                     const char *id)
{
    const char *place =
        arena_printf(arena, "%s\n%s\n%lld\n%s", turn->speaker, text_or(id, ""),
                     (long long)turn->time, turn->time == NO_TIME ? transcript->previous : "");

    if (!turn->key)
        turn->key = hash_hex(arena, span_of(place), KEY_DIGITS);
    if (!turn->evidence)
        turn->evidence =
            arena_printf(arena, "%s:%lld%s%.40s", transcript->name, (long long)turn->start.line,
                         id ? ", turn " : "", text_or(id, ""));
    snprintf(transcript->previous, sizeof transcript->previous, "%s",
             hash_hex(arena, span_trim(span_of(turn->text)), KEY_DIGITS));
}

bool transcript_next(struct turn *out, struct arena *arena, struct transcript *transcript)
{
    const char *id = NULL;

    if (transcript->format == FORMAT_NAMED_LINES ? !next_named(out, arena, transcript)
                                                 : !next_message(out, &id, arena, transcript))
        return false;
    if (out->speaker) {
        find_listener(out, arena, transcript);
        identify(out, arena, transcript, id);
    }
    return true;
}
