#include "world/secret.h"

#include "base/regex.h"

#include <pthread.h>
#include <string.h>

extern const char data_world_secret_values_txt[], data_world_secret_innocent_txt[],
    data_world_secret_paths_txt[];

struct secret_rule {
    const char *kind;
    bool guess, weak;
    struct buffer source;
    struct regex *pattern;
};

struct secret_finding {
    size_t start, end;
    const char *kind;
};

struct secret_findings {
    ARRAY_OF(struct secret_finding);
};

/* Compiled on first use and kept for the life of the process. */
static struct {
    pthread_mutex_t lock;
    struct arena *arena;
    struct {
        ARRAY_OF(struct secret_rule);
    } rules;
    struct regex *innocent, *paths;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void compile_rules(struct arena *arena)
{
    struct span rest = span_of(data_world_secret_values_txt), line;

    while (span_next_line(&line, &rest)) {
        bool guess = span_starts_with(line, "?"), weak = span_starts_with(line, "!");

        if (span_starts_with(line, " "))
            buffer_add_span(&shared.rules.items[shared.rules.count - 1].source, line);
        else if (line.length && !span_starts_with(line, "#"))
            ARRAY_PUSH(arena, &shared.rules,
                       (struct secret_rule){
                           .kind = span_copy(arena, span_slice(line, guess || weak, line.length)),
                           .guess = guess,
                           .weak = weak,
                           .source = buffer_new(arena)});
    }
    ARRAY_EACH (rule, &shared.rules)
        rule->pattern = regex_builtin(arena, rule->source.data, REGEX_EXTENDED);
}

static void lock_patterns(void)
{
    pthread_mutex_lock(&shared.lock);
    if (shared.arena)
        return;
    shared.arena = arena_new();
    compile_rules(shared.arena);
    shared.innocent = regex_builtin(shared.arena, data_world_secret_innocent_txt, REGEX_EXTENDED);
    shared.paths =
        regex_builtin(shared.arena, data_world_secret_paths_txt, REGEX_EXTENDED | REGEX_CASELESS);
}

static void apply_rule(struct secret_findings *found, struct arena *arena,
                       const struct secret_rule *rule, struct span text)
{
    struct regex_match match;
    enum regex_result result;
    size_t from = 0;

    while ((result = regex_find(&match, rule->pattern, text, from)) == REGEX_MATCH) {
        struct span value = match.groups[1];
        size_t start = (size_t)(value.data - text.data);

        if (rule->guess && regex_find(NULL, shared.innocent, value, 0) == REGEX_MATCH) {
            from = start;
            continue;
        }
        ARRAY_PUSH(arena, found, (struct secret_finding){start, start + value.length, rule->kind});
        from = match.end;
    }
    /* What could not be searched is not known to be safe. */
    if (result == REGEX_GAVE_UP)
        ARRAY_PUSH(arena, found, (struct secret_finding){from, text.length, rule->kind});
}

static int compare_findings(const void *left, const void *right)
{
    const struct secret_finding *a = left, *b = right;

    return COMPARE(a->start, b->start);
}

/* In the order of the rules, which puts the surest kinds first. */
static struct secret_findings find_secrets(struct arena *arena, struct span text, bool weak_too)
{
    struct secret_findings found = {0};

    lock_patterns();
    ARRAY_EACH (rule, &shared.rules)
        if (weak_too || !rule->weak)
            apply_rule(&found, arena, rule, text);
    pthread_mutex_unlock(&shared.lock);
    return found;
}

const char *secret_kind(struct span text)
{
    struct arena *scratch = arena_new();
    struct secret_findings found = find_secrets(scratch, text, false);
    const char *kind = found.count ? found.items[0].kind : NULL;

    arena_free(scratch);
    return kind;
}

struct span secret_mask(struct arena *arena, struct span text)
{
    struct secret_findings found = find_secrets(arena, text, true);

    if (!found.count)
        return text;

    struct buffer masked = buffer_new(arena);
    size_t done = 0;

    ARRAY_SORT(&found, compare_findings);
    ARRAY_EACH (finding, &found) {
        if (finding->start >= done) {
            buffer_add_span(&masked, span_slice(text, done, finding->start));
            buffer_add_text(&masked, SECRET_MASK);
            done = finding->start;
        }
        for (; done < finding->end; done++)
            if (text.data[done] == '\n')
                buffer_add_char(&masked, '\n');
    }
    buffer_add_span(&masked, span_slice(text, done, text.length));
    return buffer_span(&masked);
}

bool secret_path(const char *path)
{
    lock_patterns();

    bool secret = regex_find(NULL, shared.paths, span_of(path), 0) != REGEX_NO_MATCH;

    pthread_mutex_unlock(&shared.lock);
    return secret;
}
