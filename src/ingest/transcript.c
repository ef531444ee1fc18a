#include "ingest/transcript.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "ingest/message.h"

#include <time.h>

enum { HEAD = 64 * KIB, KEY_DIGITS = 16, LONGEST_NAME = 30, LONGEST_TURN = 4 * MIB };
/* How much is read ahead to learn what kind of conversation it is, and how many turns with tools or
 * code make it a working session. */
enum { SURVEYED_BYTES = 4 * MIB, SURVEYED_TURNS = 400, SIGNS_OF_WORK = 4 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const setting_names[] = {
    [SETTING_TALK] = "talk", [SETTING_ONE_TURN] = "one turn", [SETTING_WORK] = "work"};

/* Reads ahead on a copy, since the first turns are already part of the work that follows them. */
static struct error *survey(struct transcript *transcript)
{
    struct transcript ahead = *transcript;
    size_t unknown = 0, known = 0;

    for (size_t turns = 0; turns < SURVEYED_TURNS && ahead.signs_of_work < SIGNS_OF_WORK &&
                           ahead.records->at.offset < SURVEYED_BYTES;
         turns++) {
        struct arena *arena = arena_new();
        struct turn turn;
        bool more = transcript_next(&turn, arena, &ahead);

        arena_free(arena);
        if (!more)
            break;
        if (turn.is_misencoded)
            return error_new(ERROR_INPUT, "%s:%lld is not UTF-8; save the file as UTF-8",
                             transcript->records->name, (long long)turn.start.line);
        known += turn.is_known;
        /* The last line may be only half written. */
        unknown += turn.is_unknown || (turn.is_broken && turns);
    }
    transcript->is_subagent = ahead.is_subagent;
    if (ahead.signs_of_work >= SIGNS_OF_WORK)
        transcript->signs_of_work = SIGNS_OF_WORK;
    if (transcript->format == FORMAT_NAMED_LINES || known || !unknown)
        return NULL;
    return error_new(ERROR_INPUT,
                     "%s is in no format that doxa knows: it reads the sessions of Claude Code, "
                     "Codex, pi and OpenClaw, and chat messages with `role` and `content`",
                     transcript->records->name);
}

struct error *transcript_start(struct transcript *transcript, struct arena *arena)
{
    struct span head = records_peek(arena, transcript->records, 0, HEAD);
    size_t start = span_starts_with(head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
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

    struct error *err = survey(transcript);

    records_seek(transcript->records, first);
    return err;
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

/* False for a record that is past the limit, or is not text. Drops a byte order mark. */
static bool is_text(struct transcript_record *record)
{
    if (span_starts_with(record->text, BYTE_ORDER_MARK))
        record->text = span_slice(record->text, strlen(BYTE_ORDER_MARK), record->text.length);
    return record->text.data && text_is_utf8(record->text) &&
           !memchr(record->text.data, 0, record->text.length);
}

/* Whether it would be sound but for its encoding, rather than damaged or cut short. */
static bool is_misencoded(struct arena *arena, struct span text, bool is_json)
{
    json_t *json;

    if (!text.data || text_is_utf8(text))
        return false;
    return !is_json || (!error_failed(json_check_size(text)) &&
                        !error_failed(json_parse(&json, arena, span_of(text_valid(arena, text)))));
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

void transcript_set_time(struct turn *turn, int64_t moment)
{
    time_t seconds = (time_t)moment;
    struct tm local;

    tzset();
    turn->time = moment;
    turn->day = clock_day(localtime_r(&seconds, &local) ? moment + local.tm_gmtoff : moment);
}

static void read_time(struct turn *turn, struct arena *arena, struct grammar *grammar,
                      const char *text)
{
    struct regex_match match;
    int64_t moment;

    turn->time = NO_TIME;
    if (!text)
        return;

    const char *trouble = error_take(arena, clock_parse(&moment, text));

    if (trouble) {
        turn->doubt = clock_is_ambiguous(text) ? trouble : NULL;
        return;
    }
    transcript_set_time(turn, moment);
    if (!grammar_find(&match, grammar, "LOCAL_DATE", span_of(text), 0))
        return;

    int64_t written = clock_parse_day(span_copy(arena, match.groups[0]));

    if (written != NO_DAY)
        turn->day = written;
}

/* What transcript_line added to a turn that waited in the queue. */
static void read_queued(struct turn *turn, const json_t *record)
{
    int64_t day = clock_parse_day(json_get_text(record, "doxa_day"));
    size_t setting = text_position(json_get_text(record, "doxa_setting"), setting_names,
                                   COUNT_OF(setting_names));

    turn->key = json_get_text(record, "doxa_turn");
    turn->evidence = json_get_text(record, "doxa_evidence");
    if (day != NO_DAY)
        turn->day = day;
    if (setting < COUNT_OF(setting_names))
        turn->setting = (enum turn_setting)setting;
}

/* `id` is set if the record has one. */
static void read_message(struct turn *turn, const char **id, struct arena *arena,
                         struct transcript *transcript, const json_t *record)
{
    struct grammar *grammar = transcript->grammar;
    struct chat_message message = message_read(arena, grammar, record);

    transcript->is_subagent |= message.starts_subagent;
    if (message.label && !(transcript->is_subagent && text_equal(message.label, "user")))
        turn->speaker = transcript_mind(arena, grammar, message.label, transcript->user);
    if (message.listener)
        turn->listener = transcript_mind(arena, grammar, message.listener, transcript->user);
    turn->text = without_styling(arena, span_of(message.text)).data;
    turn->acts = message.acts;
    turn->is_known = message.is_known;
    turn->is_unknown = !message.is_known;
    read_time(turn, arena, grammar, message.time);
    read_queued(turn, record);
    *id = message.id;
}

const char *transcript_line(struct arena *arena, const struct turn *turn)
{
    json_t *line = json_new_object(arena);

    json_set_text(line, "speaker", turn->speaker);
    json_set_text(line, "listener", turn->listener);
    json_set_text(line, "timestamp", clock_format(arena, turn->time));
    json_set_text(line, "text", turn->text);
    json_set_present(line, "stop_reason", turn->acts ? "tool_use" : NULL);
    json_set_text(line, "doxa_day", clock_format_day(arena, turn->day));
    json_set_text(line, "doxa_setting", setting_names[turn->setting]);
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
    if (is_misencoded(arena, record.text, true))
        out->is_misencoded = true;
    if (is_text(&record) && !error_failed(json_check_size(record.text)))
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
        if (!is_text(&line)) {
            out->is_misencoded |= is_misencoded(arena, line.text, false);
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
            read_time(out, arena, grammar, time_of_line(arena, &match));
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
    /* A turn from the queue has its key already, and the setting of its own conversation. */
    if (!out->key) {
        transcript->signs_of_work +=
            out->acts || (text_equal(out->speaker, MIND_SELF) && strstr(out->text, "```"));
        if (transcript->signs_of_work >= SIGNS_OF_WORK)
            out->setting = SETTING_WORK;
    }
    if (out->speaker) {
        find_listener(out, arena, transcript);
        identify(out, arena, transcript, id);
    }
    return true;
}
