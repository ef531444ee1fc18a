/* Observations: how they are shown and stored, and what may be quoted from them. */
#include "base/path.h"
#include "probe/prober.h"

#include <stdlib.h>
#include <string.h>

static const char *const state_names[] = {"complete", "empty", "cut", "refused", "error"};

const char *observation_state_name(enum observation_state state)
{
    return state_names[state];
}

char *observation_format(struct arena *arena, const struct observation *observation)
{
    static const char *const labels[] = {"", "Nothing found. ", "", "Refused: ", "Error: "};
    struct buffer text = buffer_new(arena);
    const char *remark =
        arena_printf(arena, "%s%s", labels[observation->state], text_or(observation->remark, ""));

    buffer_add_text(&text, observation->found);
    if (text.length && text.data[text.length - 1] != '\n')
        buffer_add_char(&text, '\n');
    if (*remark)
        buffer_printf(&text, "[%s]\n", span_copy(arena, span_trim(span_of(remark))));
    return text.data;
}

json_t *observation_to_json(struct arena *arena, const struct observation *observation)
{
    json_t *json = json_new_object(arena);

    json_set_text(json, "tool", observation->tool);
    json_set_text(json, "state", state_names[observation->state]);
    json_set_text(json, "request", observation->request);
    json_set_text(json, "found", observation->found);
    json_set_text(json, "target", observation->target);
    json_set_present(json, "remark", observation->remark);
    json_set_present(json, "root", observation->root);
    json_set_present(json, "host", observation->host);
    json_set_present(json, "pattern", observation->pattern);
    json_set_present(json, "own_text", observation->own_text);
    json_set_present(json, "without_world", observation->without_world);
    json_set_count(json, "first_line", observation->first_line);
    json_object_set(json, "paths", strings_json(arena, &observation->paths));
    return json;
}

struct error *observation_from_json(struct observation *out, struct arena *arena,
                                    const json_t *json)
{
    json_int_t first_line = json_integer_value(json_object_get(json, "first_line"));
    size_t state = text_position(json_get_text(json, "state"), state_names, COUNT_OF(state_names));

    *out = (struct observation){.tool = json_get_text(json, "tool"),
                                .state = (enum observation_state)state,
                                .request = json_get_text(json, "request"),
                                .found = json_get_text(json, "found"),
                                .target = json_get_text(json, "target"),
                                .remark = json_get_text(json, "remark"),
                                .root = json_get_text(json, "root"),
                                .host = json_get_text(json, "host"),
                                .pattern = json_get_text(json, "pattern"),
                                .own_text = json_get_text(json, "own_text"),
                                .without_world = json_get_text(json, "without_world"),
                                .first_line = first_line > 0 ? (size_t)first_line : 0,
                                .paths = json_strings(arena, json_object_get(json, "paths"))};
    if (state == COUNT_OF(state_names) || !out->tool || !out->request || !out->found ||
        !out->target)
        return error_new(ERROR_INPUT, "a stored observation is damaged");
    return NULL;
}

/* Lower-case words, each between two spaces. */
static const char *words_of(struct arena *arena, struct span text)
{
    struct buffer words = buffer_new(arena);

    buffer_add_char(&words, ' ');
    while (text.length) {
        int32_t code_point = text_next_code_point(&text);

        if (code_point_is_word(code_point) && code_point != '_')
            buffer_add_code_point(&words, code_point);
        else if (words.data[words.length - 1] != ' ')
            buffer_add_char(&words, ' ');
    }
    if (words.data[words.length - 1] != ' ')
        buffer_add_char(&words, ' ');
    return text_lower(arena, words.data);
}

static bool has_words(const char *words)
{
    return words[1] != '\0';
}

bool probe_is_echo(struct arena *arena, const char *text, const char *request)
{
    struct strings words = text_split(arena, words_of(arena, span_of(text)), ' ');
    const char *sent = words_of(arena, span_of(request));

    ARRAY_EACH (word, &words)
        if (!strstr(sent, arena_printf(arena, " %s ", *word)))
            return false;
    return words.count > 0;
}

/* Where a folded quote ends if it starts at `text`, or NULL. */
static const char *quote_end(const char *text, const char *quote)
{
    for (; *quote; quote++) {
        if (*quote == ' ' ? !is_space(*text) : *quote != *text)
            return NULL;
        for (text++; *quote == ' ' && is_space(*text);)
            text++;
    }
    return text;
}

/* `port: 80` does not stand in `port: 8080`. */
static struct span find_quote(const char *found, const char *quote)
{
    for (const char *start = found; *start; start++) {
        const char *end = quote_end(start, quote);

        if (end && !(is_digit(*start) && start > found && is_digit(start[-1])) &&
            !(is_digit(end[-1]) && is_digit(*end)))
            return (struct span){start, (size_t)(end - start)};
    }
    return (struct span){0};
}

static bool shows_without_world(struct arena *arena, const char *words, const char *without_world)
{
    struct span rest = span_of(without_world), line;

    while (span_next_line(&line, &rest)) {
        const char *anyway = words_of(arena, line);

        if (has_words(anyway) && (strstr(anyway, words) || strstr(words, anyway)))
            return true;
    }
    return false;
}

/* Line by line, so that a real line cannot carry an invented one. */
static struct error *require_world(struct arena *arena, const struct observation *observation,
                                   struct span quoted)
{
    for (struct span line; span_next_line(&line, &quoted);) {
        const char *words = words_of(arena, line), *text = span_copy(arena, line);

        if (!has_words(words))
            continue;
        if (observation->without_world &&
            (strstr(observation->without_world, text) ||
             shows_without_world(arena, words, observation->without_world)))
            return error_new(ERROR_INPUT,
                             "the command prints the quoted words with the root emptied too, so "
                             "they do not depend on the world; quote its result");
        if (observation->own_text && probe_is_echo(arena, text, observation->own_text))
            return error_new(ERROR_INPUT, "the quote only repeats words of the request");
    }
    return NULL;
}

/* The file that a line of what was found speaks of. */
static void place_line(struct sighting *out, struct arena *arena,
                       const struct observation *observation, struct span line, size_t index)
{
    const struct strings *paths = &observation->paths;

    if (text_equal(observation->tool, "grep")) {
        ARRAY_EACH (path, paths) {
            const char *prefix = arena_printf(arena, "%s:", text_printable(arena, *path, false));

            if (span_starts_with(line, prefix)) {
                out->path = *path;
                out->line = strtoul(line.data + strlen(prefix), NULL, 10);
            }
        }
    } else if (text_equal(observation->tool, "list")) {
        out->path = index < paths->count ? paths->items[index] : NULL;
    } else if (paths->count == 1) {
        out->path = paths->items[0];
        out->line = observation->first_line ? observation->first_line + index : 0;
    }
}

static void place_quote(struct sighting *out, struct arena *arena,
                        const struct observation *observation, struct span quoted)
{
    struct span rest = span_of(observation->found), line;

    for (size_t index = 0; span_next_line(&line, &rest); index++) {
        if (line.data + line.length <= quoted.data || line.data >= quoted.data + quoted.length)
            continue;
        if (line.data <= quoted.data)
            place_line(out, arena, observation, line, index);
        if (text_equal(observation->tool, "vault") && span_starts_with(line, "- "))
            ARRAY_PUSH(arena, &out->notes, span_copy(arena, span_slice(line, 2, line.length)));
    }
}

static const char *point_to(struct arena *arena, const struct observation *observation,
                            const struct sighting *sighting)
{
    const char *tool = observation->tool, *root = observation->root;

    if (text_equal(tool, "get"))
        return observation->target;
    if (text_equal(tool, "run") || text_equal(tool, "vault"))
        return observation->request;
    if (text_equal(tool, "history"))
        return arena_printf(arena, "history of %s",
                            place_pointer(arena, root, observation->target, 0));
    return place_pointer(arena, root, text_or(sighting->path, observation->target), sighting->line);
}

struct error *observation_cite(struct sighting *out, struct arena *arena,
                               const struct observation *observation, const char *quote)
{
    const char *folded = text_fold(arena, span_of(text_or(quote, "")));
    struct error *err;

    *out = (struct sighting){.absence = observation->state == OBSERVATION_EMPTY};
    if (observation->state == OBSERVATION_CUT)
        return error_new(ERROR_INPUT, "it was cut off, so it shows nothing; ask for less");
    if (observation->state > OBSERVATION_CUT)
        return error_new(ERROR_INPUT, "it is %s, so it shows nothing",
                         observation->state == OBSERVATION_ERROR ? "an error" : "a refusal");
    if (out->absence && *folded)
        return error_new(ERROR_INPUT, "it found nothing, which is cited with an empty quote");
    if (!out->absence) {
        if (!has_words(words_of(arena, span_of(folded))))
            return error_new(ERROR_INPUT, "it found something, so the quote must hold its words");

        struct span quoted = find_quote(observation->found, folded);

        if (!quoted.data)
            return error_new(ERROR_INPUT, "the quote does not stand in what it found");
        if ((err = require_world(arena, observation, quoted)))
            return err;
        place_quote(out, arena, observation, quoted);
    }
    out->pointer = point_to(arena, observation, out);
    return NULL;
}
