#include "world/secret.h"

#include "base/regex.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

extern const char data_world_secret_values_txt[], data_world_secret_innocent_txt[],
    data_world_secret_paths_txt[];

/* The mark before a rule's kind. secret_values.txt explains them. */
enum secret_trust {
    TRUST_SURE = 0,
    TRUST_UNLESS_INNOCENT = '?',
    TRUST_IF_GENERATED = '~',
    TRUST_TO_MASK = '!',
    TRUST_NO_RULE = '=',
};

enum { SHORTEST_CELL = 6, MOST_COLUMNS = 64 };

struct secret_rule {
    const char *kind, *words;
    enum secret_trust trust;
    struct buffer source;
    struct strings triggers;
    struct regex *pattern; /* NULL until a text holds one of the triggers */
};

/* Kept for the life of the process. Compiling every pattern would cost more than a whole search. */
static struct {
    pthread_mutex_t lock;
    struct arena *arena;
    struct {
        ARRAY_OF(struct secret_rule);
    } rules;
    struct regex *innocent, *paths, *column;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Replaces each {{name}} with the trigger words, or the pattern, of the entry of that name. */
static const char *expand(const char *text, bool with_words)
{
    struct buffer expanded = buffer_new(shared.arena);

    for (const char *open; (open = strstr(text, "{{"));) {
        const char *close = strstr(open, "}}");

        assert(close);

        const char *name = arena_strndup(shared.arena, open + 2, (size_t)(close - open - 2));

        buffer_add(&expanded, text, (size_t)(open - text));
        ARRAY_EACH (rule, &shared.rules)
            if (text_equal(rule->kind, name))
                buffer_add_text(&expanded, with_words ? rule->words : rule->source.data);
        text = close + 2;
    }
    buffer_add_text(&expanded, text);
    return expanded.data;
}

static struct secret_rule read_rule_heading(struct span line)
{
    struct secret_rule rule = {.source = buffer_new(shared.arena)};
    const char *heading = span_copy(shared.arena, line);

    if (!is_letter(*heading))
        rule.trust = (enum secret_trust) * heading++;
    rule.kind = arena_strndup(shared.arena, heading, strcspn(heading, ":"));
    rule.words = heading + strlen(rule.kind) + 1;
    rule.triggers = text_split(shared.arena, expand(rule.words, true), ' ');
    return rule;
}

static void lock_rules(void)
{
    struct span rest = span_of(data_world_secret_values_txt), line;

    pthread_mutex_lock(&shared.lock);
    if (shared.arena)
        return;
    shared.arena = arena_new();
    while (span_next_line(&line, &rest)) {
        if (span_starts_with(line, " "))
            buffer_add_span(&shared.rules.items[shared.rules.count - 1].source, line);
        else if (line.length && !span_starts_with(line, "#"))
            ARRAY_PUSH(shared.arena, &shared.rules, read_rule_heading(line));
    }
}

static bool is_innocent(struct span value)
{
    if (!shared.innocent)
        shared.innocent =
            regex_builtin(shared.arena, data_world_secret_innocent_txt, REGEX_EXTENDED);
    return regex_find(NULL, shared.innocent, value, 0) == REGEX_MATCH;
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* Random letters and digits change between digit, capital and small letter at nearly every other
 * step. A name such as `OAuth2ClientFactory` or `release-2024-01` does so much more rarely. */
static bool looks_generated(struct span value)
{
    size_t changes = 0, digits = 0, separators = 0;

    for (size_t i = 0; i < value.length; i++) {
        char c = value.data[i], before = value.data[i ? i - 1 : 0];

        digits += is_digit(c);
        separators += !is_alphanumeric(c) && c != '=';
        if (is_alphanumeric(c) && is_alphanumeric(before))
            changes += is_digit(c) != is_digit(before) || (is_lower(before) && !is_lower(c));
    }
    if (!digits || changes < 4 || 7 * separators > value.length)
        return false;
    /* One digit may be a name's version, as in `enableExportV2`. */
    return (digits > 1 ? 10 : 7) * changes >= 2 * value.length;
}

static bool is_trusted(const struct secret_rule *rule, struct span value)
{
    if (rule->trust == TRUST_IF_GENERATED)
        return looks_generated(value);
    return rule->trust != TRUST_UNLESS_INNOCENT || !is_innocent(value);
}

static void apply_rule(struct secrets *found, struct arena *arena, struct secret_rule *rule,
                       struct span text)
{
    struct regex_match match;
    enum regex_result result;
    size_t from = 0;

    if (!rule->pattern)
        rule->pattern =
            regex_builtin(shared.arena, expand(rule->source.data, false), REGEX_EXTENDED);
    while ((result = regex_find(&match, rule->pattern, text, from)) == REGEX_MATCH) {
        struct span value = match.groups[1];
        size_t start = (size_t)(value.data - text.data);

        from = start;
        if (!is_trusted(rule, value))
            continue;
        ARRAY_PUSH(arena, found, (struct secret){start, start + value.length, rule->kind});
        from = match.end;
    }
    /* What could not be searched is not known to be safe. */
    if (result == REGEX_GAVE_UP)
        ARRAY_PUSH(arena, found, (struct secret){from, text.length, rule->kind});
}

/* Takes the next cell off a table's row, without the spaces and backticks around it. */
static bool next_cell(struct span *cell, struct span *row)
{
    if (row->length < 2)
        return false;

    const char *end = memchr(row->data + 1, '|', row->length - 1);
    size_t length = end ? (size_t)(end - row->data) : row->length;

    *cell = span_trim(span_slice(*row, 1, length));
    *row = span_slice(*row, length, row->length);
    if (cell->length > 2 && span_starts_with(*cell, "`"))
        *cell = span_slice(*cell, 1, cell->length - 1);
    return true;
}

static bool heads_secrets(struct span cell)
{
    if (!shared.column)
        shared.column = regex_builtin(
            shared.arena, "^\\W*(\\w+ )?(pass(word|phrase)?|pwd?|secret|token|api key)\\W*$",
            REGEX_CASELESS);
    return regex_find(NULL, shared.column, cell, 0) == REGEX_MATCH;
}

static bool could_be_password(struct span cell)
{
    bool has_digit = false;

    for (size_t i = 0; i < cell.length; i++) {
        if (is_space(cell.data[i]))
            return false;
        has_digit |= is_digit(cell.data[i]);
    }
    return cell.length >= SHORTEST_CELL && has_digit && is_alphanumeric(*cell.data) &&
           !is_innocent(cell);
}

/* In a table, the word that gives a secret away stands in another row. */
static void search_tables(struct secrets *found, struct arena *arena, struct span text)
{
    bool is_secret[MOST_COLUMNS], in_table = false;
    struct span rest = text, row, cell;

    while (span_next_line(&row, &rest)) {
        bool is_header = !in_table;

        row = span_trim(row);
        in_table = span_starts_with(row, "|");
        if (in_table && is_header)
            memset(is_secret, 0, sizeof is_secret);
        for (size_t i = 0; in_table && i < MOST_COLUMNS && next_cell(&cell, &row); i++) {
            size_t start = (size_t)(cell.data - text.data);

            if (is_header)
                is_secret[i] = heads_secrets(cell);
            else if (is_secret[i] && could_be_password(cell))
                ARRAY_PUSH(arena, found, (struct secret){start, start + cell.length, "a password"});
        }
    }
}

static bool is_triggered(const struct secret_rule *rule, struct span lowered)
{
    ARRAY_EACH (word, &rule->triggers)
        if (memmem(lowered.data, lowered.length, *word, strlen(*word)))
            return true;
    return false;
}

static struct span ascii_lowered(struct arena *arena, struct span text)
{
    char *lowered = arena_alloc(arena, text.length + 1);

    for (size_t i = 0; i < text.length; i++)
        lowered[i] = (char)(is_letter(text.data[i]) ? text.data[i] | 0x20 : text.data[i]);
    return (struct span){lowered, text.length};
}

/* Of two that start together, the one from the earlier rule comes first: its kind is surer. */
static int by_start(const void *left, const void *right)
{
    const struct secret *a = *(const struct secret *const *)left;
    const struct secret *b = *(const struct secret *const *)right;

    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a, b);
}

static struct secrets without_overlaps(struct arena *arena, struct arena *scratch,
                                       const struct secrets *found)
{
    struct {
        ARRAY_OF(const struct secret *);
    } sorted = {0};
    struct secrets joined = {0};

    ARRAY_EACH (secret, found)
        ARRAY_PUSH(scratch, &sorted, secret);
    ARRAY_SORT(&sorted, by_start);
    ARRAY_EACH (item, &sorted) {
        struct secret *last = joined.count ? &joined.items[joined.count - 1] : NULL;

        if (!last || (*item)->start >= last->end)
            ARRAY_PUSH(arena, &joined, **item);
        else if ((*item)->end > last->end)
            last->end = (*item)->end;
    }
    return joined;
}

static struct secrets find_secrets(struct arena *arena, struct span text, bool to_mask)
{
    struct arena *scratch = arena_new();
    struct span lowered = ascii_lowered(scratch, text);
    struct secrets found = {0};

    lock_rules();
    ARRAY_EACH (rule, &shared.rules) {
        bool applies = rule->trust != TRUST_NO_RULE && (to_mask || rule->trust != TRUST_TO_MASK);

        if (applies && is_triggered(rule, lowered))
            apply_rule(&found, scratch, rule, text);
    }
    search_tables(&found, scratch, text);
    pthread_mutex_unlock(&shared.lock);
    found = without_overlaps(arena, scratch, &found);
    arena_free(scratch);
    return found;
}

struct secrets secret_find(struct arena *arena, struct span text)
{
    return find_secrets(arena, text, false);
}

const char *secret_kind(struct span text)
{
    struct arena *scratch = arena_new();
    struct secrets found = secret_find(scratch, text);
    const char *kind = found.count ? found.items[0].kind : NULL;

    arena_free(scratch);
    return kind;
}

struct span secret_mask(struct arena *arena, struct span text)
{
    struct secrets found = find_secrets(arena, text, true);

    if (!found.count)
        return text;

    struct buffer masked = buffer_new(arena);
    size_t done = 0;

    ARRAY_EACH (secret, &found) {
        buffer_add_span(&masked, span_slice(text, done, secret->start));
        buffer_add_text(&masked, SECRET_MASK);
        for (done = secret->start; done < secret->end; done++)
            if (text.data[done] == '\n')
                buffer_add_char(&masked, '\n');
    }
    buffer_add_span(&masked, span_slice(text, done, text.length));
    return buffer_span(&masked);
}

const char *secret_mask_text(struct arena *arena, const char *text)
{
    return secret_mask(arena, span_of(text)).data;
}

const char *secret_safe_line(struct arena *arena, const char *text, size_t limit)
{
    return text_one_line(arena, secret_mask_text(arena, text), limit);
}

bool secret_path(const char *path)
{
    lock_rules();
    if (!shared.paths)
        shared.paths = regex_builtin(shared.arena, data_world_secret_paths_txt,
                                     REGEX_EXTENDED | REGEX_CASELESS);

    bool secret = regex_find(NULL, shared.paths, span_of(path), 0) != REGEX_NO_MATCH;

    pthread_mutex_unlock(&shared.lock);
    return secret;
}
