#include "world/symbols.h"

#include "base/text.h"

#include <string.h>

/* A longer line is minified or generated, and defines nothing that a note would speak of. */
enum { LONGEST_LINE = 1000 };

/* Lists of words, each between spaces. */
static const char type_words[] =
    " class struct enum interface trait type typedef typealias protocol"
    " object module mod namespace record actor union message model ";
static const char function_words[] = " def fn func function fun sub defp macro_rules! ";
static const char constant_words[] = " const final #define readonly constexpr val static ";
static const char variable_words[] = " let var mut export local ENV ARG ";
static const char statement_words[] = " return new await throw else yield case if while not in go"
                                      " defer assert raise with and or try ";
static const char literal_words[] = " true false True False ";

static bool is_one_of(const char *list, struct span word)
{
    for (const char *at = list + 1; word.length && (at = strchr(at, *word.data)) && *at; at++)
        if (at[-1] == ' ' && strncmp(at, word.data, word.length) == 0 && at[word.length] == ' ')
            return true;
    return false;
}

static struct span after(struct span text, size_t count)
{
    return span_trim(span_slice(text, count, text.length));
}

static char first_of(struct span text)
{
    if (!text.length)
        return '\0';
    return text.data[0];
}

static char last_of(struct span text)
{
    if (!text.length)
        return '\0';
    return text.data[text.length - 1];
}

static struct span last_word(struct span text)
{
    size_t start = text.length;

    while (start > 0 && !is_space(text.data[start - 1]))
        start--;
    return span_slice(text, start, text.length);
}

static bool has_word(struct span text, const char *list)
{
    while (text.length) {
        struct span word = last_word(text);

        if (is_one_of(list, word))
            return true;
        text = span_trim(span_slice(text, 0, text.length - word.length));
    }
    return false;
}

/* Returns the length of the number or product of numbers that `text` starts with. */
static size_t number_length(struct span text)
{
    size_t at = first_of(text) == '-', length = 0;

    while (at < text.length && is_digit(text.data[at])) {
        while (at < text.length && (is_name_byte(text.data[at]) || text.data[at] == '.'))
            at++;
        length = at;

        struct span rest = after(text, at);

        if (first_of(rest) != '*')
            break;
        rest = after(rest, 1);
        /* Go writes a duration as `30 * time.Second`. */
        if (span_starts_with(rest, "time.")) {
            length = (size_t)(rest.data - text.data) + strlen("time.");
            while (length < text.length && is_letter(text.data[length]))
                length++;
            break;
        }
        at = (size_t)(rest.data - text.data);
    }
    return length;
}

/* Takes the literal that `rest` starts with off it. Returns a span without data if there is none.
 */
static struct span take_literal(struct span *rest)
{
    struct span text = *rest;
    char first = first_of(text);
    size_t length = number_length(text);

    if (first == '"' || first == '\'' || first == '`') {
        const char *close = memchr(text.data + 1, first, text.length - 1);

        if (!close || close == text.data + 1)
            return (struct span){0};
        length = (size_t)(close - text.data);
        *rest = after(text, length + 1);
        return span_slice(text, 1, length);
    }
    if (!length) {
        while (length < text.length && is_letter(text.data[length]))
            length++;
        if (!is_one_of(literal_words, span_slice(text, 0, length)))
            return (struct span){0};
    }
    *rest = after(text, length);
    return span_slice(text, 0, length);
}

static bool ends_value(struct span rest)
{
    return !rest.length || strchr(",;)}]", first_of(rest)) || span_starts_with(rest, "as ") ||
           span_starts_with(rest, ".to_string()") || span_starts_with(rest, ".into()") ||
           span_starts_with(rest, ".freeze");
}

static struct span literal_after(struct span text, const char *mark)
{
    const char *found = text.length ? memmem(text.data, text.length, mark, strlen(mark)) : NULL;

    if (!found)
        return (struct span){0};

    struct span rest = after(text, (size_t)(found - text.data) + strlen(mark));
    struct span literal = take_literal(&rest);

    return ends_value(rest) ? literal : (struct span){0};
}

/* `text` is what follows `=` or `:`. */
static const char *value_of(struct arena *arena, struct span text)
{
    static const char *const default_marks[] = {"default=", "default:", ".default(",   "??",
                                                "||",       " or ",     ".unwrap_or(", "Field("};
    struct span rest = text, literal = take_literal(&rest);

    if (literal.data)
        return ends_value(rest) ? span_copy(arena, literal) : NULL;
    for (size_t i = 0; !literal.data && i < COUNT_OF(default_marks); i++)
        literal = literal_after(text, default_marks[i]);
    if (!literal.data &&
        (span_contains(text, "env") || span_contains(text, "Env") || span_contains(text, "ENV"))) {
        literal = literal_after(text, "\",");
        if (!literal.data)
            literal = literal_after(text, "',");
    }
    return literal.data ? span_copy(arena, literal) : NULL;
}

/* Returns what follows the `=` in `= 5`, `: int = 5` or `int64 = 5`. No data if there is none. */
static struct span assigned_in(struct span rest)
{
    bool is_typed = first_of(rest) == ':' || is_letter(first_of(rest));

    for (size_t i = 0; i < rest.length; i++) {
        char c = rest.data[i];

        if (c == '=' && i + 1 < rest.length && strchr("=>~", rest.data[i + 1]))
            break;
        if (c == '=' && (i == 0 || !strchr("!<+-*|&", rest.data[i - 1])))
            return after(rest, i + 1);
        if (!is_name_byte(c) && !strchr(is_typed ? " :.?&'[]<>|" : " ?", c))
            break;
    }
    return (struct span){0};
}

static bool is_in_capitals(struct span name)
{
    for (size_t i = 0; i < name.length; i++)
        if (name.data[i] >= 'a' && name.data[i] <= 'z')
            return false;
    return name.length > 1;
}

/* `int parse(`, `async load(`, `func (s *Server) Start(`; but not a call. */
static bool opens_function(struct span before, struct span rest)
{
    if (span_starts_with(before, "func (") && last_of(before) == ')')
        return true;
    if (first_of(rest) != '(' || span_contains(before, "=") || span_contains(before, "(") ||
        has_word(before, statement_words))
        return false;
    if (!before.length)
        return last_of(rest) == '{' && !span_contains(rest, "=>") && !span_contains(rest, "({");
    if (last_of(before) == '&')
        return is_letter(first_of(before)) && !span_contains(before, "&&");
    return is_name_byte(last_of(before)) || strchr("*>]", last_of(before));
}

/* Returns what stands in for an environment variable that is read between these two, or NULL. */
static const char *fallback_of_variable(struct arena *arena, struct span before, struct span rest)
{
    static const char *const marks[] = {"||", "??", "or ", ".unwrap_or("};
    bool is_read =
        span_contains(last_word(before), "env") || span_contains(last_word(before), "ENV");

    while (rest.length && strchr(")]", *rest.data))
        rest = after(rest, 1);
    for (size_t i = 0; is_read && i < COUNT_OF(marks); i++) {
        struct span literal = literal_after(rest, marks[i]);

        if (span_starts_with(rest, marks[i]) && literal.data)
            return span_copy(arena, literal);
    }
    return NULL;
}

/* Returns the default that one of the lines under `name: int = Field(` gives, or NULL. */
static const char *default_below(struct arena *arena, struct span live, size_t offset)
{
    struct span rest = symbol_extent(live, offset), line;
    enum { MOST_LINES = 6 };

    for (size_t lines = 0; lines < MOST_LINES && span_next_line(&line, &rest); lines++)
        if (span_starts_with(span_trim(line), "default=") ||
            span_starts_with(span_trim(line), "default:"))
            return value_of(arena, after(span_trim(line), strlen("default=")));
    return NULL;
}

static bool defines_value(struct definition *out, struct arena *arena, struct span before,
                          struct span rest)
{
    bool is_quoted =
        first_of(rest) && strchr("\"'", first_of(rest)) && last_of(before) == first_of(rest);
    bool is_declared = has_word(before, constant_words) || has_word(before, variable_words);
    struct span value;

    if (is_quoted) {
        before = span_trim(span_slice(before, 0, before.length - 1));
        rest = after(rest, 1);
    }
    out->kind = DEFINES_VALUE;
    if (is_one_of(" #define ", last_word(before))) {
        out->value = value_of(arena, rest);
        return true;
    }
    /* A shell's `${PORT:-80}` */
    if (last_of(before) == '{' && span_starts_with(rest, ":-")) {
        out->value = value_of(arena, after(rest, 2));
        return out->value != NULL;
    }
    /* `process.env.PORT || 80`, `os.getenv("PORT") or 80` */
    out->value = out->is_constant ? fallback_of_variable(arena, before, rest) : NULL;
    if (out->value)
        return true;
    if (has_word(before, statement_words) || (is_declared && span_contains(before, "=")))
        return false;
    value = assigned_in(rest);
    if (!value.data && first_of(rest) == ':' && !span_starts_with(rest, "::") &&
        (!before.length || strchr("{,(", last_of(before)) || is_declared))
        value = after(rest, 1);
    /* `SetDefault("wait", "30s")`, `getenv("PORT", 80)` */
    if (!value.data && is_quoted && first_of(rest) == ',' && last_of(before) == '(' &&
        (span_contains(before, "Default(") || span_contains(before, "env") ||
         span_contains(before, "Env")))
        value = after(rest, 1);

    if (!value.data && is_quoted && span_starts_with(rest, "=>"))
        value = after(rest, 2);
    if (!value.data)
        return is_one_of(constant_words, last_word(before)) ||
               is_one_of(variable_words, last_word(before));
    out->value = value_of(arena, value);
    return true;
}

bool symbol_defined_at(struct definition *out, struct arena *arena, struct span live, size_t start,
                       size_t end)
{
    size_t line_start = start, line_end = end;

    while (line_start > 0 && live.data[line_start - 1] != '\n' && start - line_start < LONGEST_LINE)
        line_start--;
    while (line_end < live.length && live.data[line_end] != '\n' && line_end - end < LONGEST_LINE)
        line_end++;
    *out = (struct definition){.offset = start};
    if (line_end - line_start >= LONGEST_LINE)
        return false;

    struct span before = span_trim(span_slice(live, line_start, start));
    struct span rest = span_trim(span_slice(live, end, line_end)), keyword = last_word(before);
    bool is_import = span_starts_with(before, "import ") || span_starts_with(before, "from ");

    if (is_import)
        return false;
    if (is_one_of(type_words, keyword) && (!rest.length || !strchr("*),", first_of(rest)))) {
        out->kind = DEFINES_TYPE;
        return !span_contains(before, "\"");
    }
    if (is_one_of(function_words, keyword) || opens_function(before, rest)) {
        out->kind = DEFINES_FUNCTION;
        return !span_contains(before, "\"");
    }
    out->is_constant =
        has_word(before, constant_words) || is_in_capitals(span_slice(live, start, end));
    if (!defines_value(out, arena, before, rest))
        return false;
    if (!out->value && last_of(rest) == '(')
        out->value = default_below(arena, live, start);
    out->is_default = out->value && (last_of(rest) == '(' || span_contains(rest, "default"));
    return true;
}

struct definitions symbol_definitions(struct arena *arena, struct span live, const char *name)
{
    struct definitions found = {0};
    size_t length = strlen(name), line = 1, counted = 0;
    const char *at = live.data, *end = live.data + live.length;

    for (; length && (at = span_find((struct span){at, (size_t)(end - at)}, span_of(name)));
         at += length) {
        size_t start = (size_t)(at - live.data);
        struct definition definition;

        if ((start > 0 && is_name_byte(at[-1])) ||
            (at + length < end && is_name_byte(at[length])) ||
            !symbol_defined_at(&definition, arena, live, start, start + length))
            continue;
        for (; counted < start; counted++)
            line += live.data[counted] == '\n';
        definition.line = line;
        ARRAY_PUSH(arena, &found, definition);
    }
    return found;
}

struct span symbol_extent(struct span live, size_t offset)
{
    while (offset > 0 && live.data[offset - 1] != '\n')
        offset--;

    struct span rest = span_slice(live, offset, live.length), line, first;
    size_t end;

    if (!span_next_line(&first, &rest))
        return rest;
    end = offset + first.length;
    while (span_next_line(&line, &rest)) {
        char mark = first_of(span_trim(line));

        if (!mark)
            continue;
        /* A bracket at the definition's own depth opens or closes a part of it. */
        if (span_indent(line) < span_indent(first) ||
            (span_indent(line) == span_indent(first) && !strchr("{})]", mark)))
            break;
        end = (size_t)(line.data - live.data) + line.length;
    }
    return span_slice(live, offset, end);
}
