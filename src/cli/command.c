#include "cli/command.h"

#include "base/encoding.h"
#include "base/file.h"

#include <string.h>
#include <unistd.h>

static const struct flag dry_run_flags[] = {
    {"dry-run", NULL, "print the diff, and write nothing", 0}, {0}};

static const struct flag common_flags[] = {
    {"vault", "DIR", "the vault; else $DOXA_VAULT, else the nearest one above", 'C'},
    {"json", NULL, "print one JSON object", 0},
    {"help", NULL, "print this help", 'h'},
    {0},
};

const struct flag *command_flag(const struct command *command, size_t index)
{
    const struct flag *tables[] = {command->flags[0], command->flags[1], command->flags[2],
                                   command->writes ? dry_run_flags : NULL, common_flags};

    for (size_t table = 0; table < COUNT_OF(tables); table++)
        for (const struct flag *flag = tables[table]; flag && flag->name; flag++)
            if (!index--)
                return flag;
    return NULL;
}

const struct command *command_find(const struct command *const *commands, const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

const char *command_take_name(struct strings *words, struct arena *arena)
{
    struct strings rest = {0};
    const char *name = NULL, *previous = NULL;

    ARRAY_EACH (word, words) {
        if (!name && **word != '-' && !text_equal(previous, "-C") &&
            !text_equal(previous, "--vault"))
            name = *word;
        else
            ARRAY_PUSH(arena, &rest, *word);
        previous = *word;
    }
    *words = rest;
    return name;
}

const char *flag_key(struct arena *arena, const struct flag *flag)
{
    struct strings words = text_split(arena, flag->name, '-');

    return strings_join(arena, &words, "_");
}

const char *suggestion(struct arena *arena, const char *typed, const struct strings *candidates,
                       const char *prefix)
{
    size_t least = strlen(typed) > 4 ? 3 : 2;
    const char *nearest = NULL;

    ARRAY_EACH (candidate, candidates) {
        size_t distance = strlen(typed) > 2 && text_starts_with(*candidate, typed)
                              ? 1
                              : text_distance(typed, *candidate);

        if (distance < least) {
            least = distance;
            nearest = *candidate;
        }
    }
    return nearest ? arena_printf(arena, "; did you mean '%s%s'?", prefix, nearest) : "";
}

static struct error *find_flag(const struct flag **out, const struct call *call, const char *word)
{
    bool is_long = word[1] == '-';
    const char *name =
        is_long ? arena_strndup(call->arena, word + 2, strcspn(word + 2, "=")) : word + 1;
    struct strings names = {0};

    for (size_t i = 0; (*out = command_flag(call->command, i)); i++) {
        if (is_long ? text_equal((*out)->name, name)
                    : (*out)->letter == *name && ((*out)->value || !name[1]))
            return NULL;
        ARRAY_PUSH(call->arena, &names, (*out)->name);
    }

    const char *hint = suggestion(call->arena, name, &names, "--");

    return error_new(ERROR_INPUT, "%s has no flag '%s'%s", call->command->name, word,
                     *hint ? hint : "; see --help, or put -- before text that starts with a dash");
}

/* What follows in "--limit=5" or "-n5"; else NULL. */
static const char *attached_value(const char *word)
{
    const char *equals = strchr(word, '=');

    if (word[1] != '-')
        return word[2] ? word + 2 : NULL;
    return equals ? equals + 1 : NULL;
}

static struct error *take_flag(struct call *call, const struct strings *words, size_t *at)
{
    const char *word = words->items[*at], *value = attached_value(word);
    const struct flag *flag;
    struct error *err = find_flag(&flag, call, word);

    if (err)
        return err;
    if (flag->value && !value && ++*at < words->count)
        value = words->items[*at];
    if (flag->value && !value)
        return error_new(ERROR_INPUT, "--%s needs a value: %s", flag->name, flag->value);
    if (!flag->value && value)
        return error_new(ERROR_INPUT, "--%s takes no value", flag->name);

    struct strings *values = map_ensure(&call->values, call->arena, flag->name, sizeof *values);

    ARRAY_PUSH(call->arena, values, text_or(value, ""));
    return NULL;
}

/* "- a list item" and "-5 degrees" are text. */
static bool is_flag(const char *word)
{
    const char *name = word + 1 + (*word && word[1] == '-');

    return *word == '-' && is_letter(*name) && !memchr(name, ' ', strcspn(name, "="));
}

struct error *call_parse(struct call *call, const struct strings *words)
{
    bool flags_ended = false;
    struct error *err = NULL;

    for (size_t at = 0; !err && at < words->count; at++) {
        if (!flags_ended && text_equal(words->items[at], "--"))
            flags_ended = true;
        else if (!flags_ended && is_flag(words->items[at]))
            err = take_flag(call, words, &at);
        else
            ARRAY_PUSH(call->arena, &call->arguments, words->items[at]);
    }
    call->folder = call_value(call, "vault");
    call->json = call_has(call, "json");
    call->dry_run = call_has(call, "dry-run");
    return err;
}

const struct strings *call_values(const struct call *call, const char *flag)
{
    static const struct strings none;
    const struct strings *values = map_get(&call->values, flag);

    return values ? values : &none;
}

bool call_has(const struct call *call, const char *flag)
{
    return call_values(call, flag)->count > 0;
}

const char *call_value(const struct call *call, const char *flag)
{
    const struct strings *values = call_values(call, flag);

    return values->count ? values->items[values->count - 1] : NULL;
}

struct error *call_count(size_t *out, const struct call *call, const char *flag)
{
    int64_t count;

    if (!call_has(call, flag))
        return NULL;
    if (!text_to_integer(&count, call_value(call, flag)) || count < 1 || count > INT32_MAX)
        return error_new(ERROR_INPUT, "--%s needs a whole number from 1 up, not '%s'", flag,
                         call_value(call, flag));
    *out = (size_t)count;
    return NULL;
}

struct error *call_share(double *out, const struct call *call, const char *flag, double least)
{
    if (call_has(call, flag) &&
        (!text_to_number(out, call_value(call, flag)) || *out < least || *out > 1))
        return error_new(ERROR_INPUT, "--%s must be a number from %g to 1", flag, least);
    return NULL;
}

struct error *call_roots(struct roots *out, const struct call *call)
{
    return roots_load(out, call->arena, call->vault, call_values(call, "root"));
}

const char *call_argument(const struct call *call, size_t index)
{
    return index < call->arguments.count ? call->arguments.items[index] : NULL;
}

struct error *call_read(struct span *out, const struct call *call, const char *name, size_t limit)
{
    if (text_equal(name, "-") || text_equal(name, "/dev/stdin"))
        return file_read_stream(out, call->arena, STDIN_FILENO, "standard input", limit);
    return file_read(out, call->arena, name, limit);
}

struct error *call_read_text(struct span *out, const struct call *call, const char *name,
                             size_t limit)
{
    struct error *err = call_read(out, call, name, limit);

    if (err)
        return err;
    return error_context(encoding_decode(out, NULL, call->arena, *out), "%s",
                         text_equal(name, "-") ? "standard input" : name);
}

struct error *call_text(const char **out, const struct call *call, const char *argument)
{
    enum { TEXT_LIMIT = 16 * KIB + 2 };
    struct span text;
    struct error *err;

    *out = argument;
    if (!text_is_utf8(span_of(argument)))
        return error_new(ERROR_INPUT, "the text is not valid UTF-8");
    if (!text_equal(argument, "-"))
        return NULL;
    if ((err = call_read_text(&text, call, argument, TEXT_LIMIT)))
        return err;
    *out = span_copy(call->arena, span_trim(text));
    return NULL;
}
