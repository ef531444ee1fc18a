#include "falsify/literals.h"

#include "base/regex.h"

#include <string.h>

static const char literal_pattern[] = "(`+)\\s*(.+?)\\s*\\1|\\d+(?:[.:,]\\d+)*";

/* 80 does not stand in 8080, nor 1.2 in 1.2.3, nor `log` in `login`. */
static bool continues(char edge, char next, char after_next)
{
    if (is_digit(edge))
        return is_digit(next) || (next == '.' && is_digit(after_next));
    return is_letter(edge) && (is_alphanumeric(next) || next == '_');
}

static bool stands_in(const char *literal, const char *text)
{
    size_t length = strlen(literal);
    for (const char *at = text; at && (at = strstr(at, literal)); at++) {
        const char *end = at + length;
        bool before = at > text && continues(*at, at[-1], at - text > 1 ? at[-2] : ' ');
        if (!before && !(*end && continues(end[-1], *end, end[1])))
            return true;
    }
    return false;
}

const char *literals_lacking(struct arena *arena, const char *claim,
                             const struct citations *citations)
{
    struct regex *literals = regex_builtin(arena, literal_pattern, 0);
    struct span words = span_of(text_fold(arena, span_of(claim)));
    struct regex_match match = {0};
    bool quoted = false;

    ARRAY_EACH (citation, citations)
        quoted |= !citation->absence;
    if (!quoted)
        return "any text";
    while (regex_find(&match, literals, words, match.end) == REGEX_MATCH) {
        bool is_code = match.groups[2].data != NULL, stands = false;
        const char *literal = span_copy(arena, match.groups[is_code ? 2 : 0]);
        ARRAY_EACH (citation, citations)
            stands |= stands_in(literal, citation->quote) ||
                      (is_code && !citation->absence && stands_in(literal, citation->path));
        if (!stands)
            return span_copy(arena, match.groups[0]);
    }
    return NULL;
}
