#include "anchor/binding.h"

#include <assert.h>
#include <string.h>

extern const char data_anchor_patterns_txt[];

struct named_pattern {
    struct buffer source;
    struct regex *compiled; /* when it is first used */
    struct map found;       /* a version's moment and path to its struct regex_matches */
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

const struct regex_matches *binder_matches_in(struct binder *binder, const char *name,
                                              struct file_version *version)
{
    struct regex *regex = binder_pattern(binder, name);
    struct named_pattern *pattern = map_get(&binder->patterns, name);
    const char *key = arena_printf(binder->arena, "%zu %s", version->newest, version->file->path);
    struct regex_matches *found = map_get(&pattern->found, key);
    struct regex_match match;

    if (found)
        return found;
    found = map_ensure(&pattern->found, binder->arena, key, sizeof *found);

    struct span text = tree_text(&binder->tree, version);

    for (size_t from = 0; regex_find(&match, regex, text, from) == REGEX_MATCH; from = match.end)
        ARRAY_PUSH(binder->arena, found, match);
    return found;
}
