#include "anchor/binding.h"

#include <assert.h>
#include <string.h>

extern const char data_anchor_patterns_txt[];

struct named_pattern {
    struct buffer source;
    struct regex *compiled; /* when it is first used */
};

static void read_patterns(struct binder *binder)
{
    struct span rest = span_of(data_anchor_patterns_txt), line;
    struct named_pattern *pattern = NULL;

    while (span_next_line(&line, &rest)) {
        if (!line.length || span_starts_with(line, "#"))
            continue;
        if (span_starts_with(line, " ")) {
            assert(pattern);
            buffer_add_span(&pattern->source, line);
            continue;
        }

        const char *name = arena_strndup(binder->arena, line.data, strcspn(line.data, ":\n"));

        pattern = map_ensure(&binder->patterns, binder->arena, name, sizeof *pattern);
        pattern->source = buffer_new(binder->arena);
    }
}

struct regex *binder_pattern(struct binder *binder, const char *name)
{
    if (!binder->patterns.count)
        read_patterns(binder);

    struct named_pattern *pattern = map_get(&binder->patterns, name);

    assert(pattern);
    if (!pattern->compiled)
        pattern->compiled = regex_builtin(binder->arena, pattern->source.data, REGEX_EXTENDED);
    return pattern->compiled;
}

bool binder_matches(struct binder *binder, const char *name, struct span text)
{
    return text.data && regex_find(NULL, binder_pattern(binder, name), text, 0) == REGEX_MATCH;
}
