#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

enum { STEP_LIMIT = 5000000, HEAP_LIMIT_KIB = 32 * 1024, USES_BEFORE_JIT = 8, LONG_TEXT = 4096 };

/* PCRE2's own limit starts afresh at each place in the text, and takes a scan of any length for one
 * step. So a user's pattern also has an allowance of work, about a second's, which moving on
 * through the text earns back. */
enum { MOST_WORK = 1000000000, WORK_FOR_AN_ITEM = 8, WORK_EARNED_BY_A_BYTE = 64 };

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    size_t uses;
    size_t work, start, position;
};

static void release(void *resource)
{
    struct regex *regex = resource;

    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
}

/* Called before each item of the pattern. */
static int count_work(pcre2_callout_block *block, void *context)
{
    struct regex *regex = context;
    size_t here = block->current_position;

    if (block->start_match > regex->start) {
        size_t earned = (block->start_match - regex->start) * WORK_EARNED_BY_A_BYTE;

        regex->work -= earned < regex->work ? earned : regex->work;
        regex->start = block->start_match;
    }
    regex->work += WORK_FOR_AN_ITEM + (here > regex->position ? here - regex->position : 0);
    regex->position = here;
    return regex->work > MOST_WORK ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static struct error *compile(struct regex **out, struct arena *arena, const char *pattern,
                             unsigned options, uint32_t more_flags)
{
    uint32_t flags = more_flags | PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF |
                     PCRE2_NEVER_BACKSLASH_C | (options & REGEX_CASELESS ? PCRE2_CASELESS : 0) |
                     (options & REGEX_MULTILINE ? PCRE2_MULTILINE : 0) |
                     (options & REGEX_EXTENDED ? PCRE2_EXTENDED : 0);
    pcre2_compile_context *context = memory_or_abort(pcre2_compile_context_create(NULL));
    struct regex *regex = arena_alloc(arena, sizeof *regex);
    PCRE2_UCHAR cause[256];
    size_t offset;
    int code;

    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    regex->code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, flags, &code, &offset, context);
    pcre2_compile_context_free(context);
    if (!regex->code) {
        pcre2_get_error_message(code, cause, sizeof cause);
        return error_new(ERROR_INPUT, "bad pattern '%s' at character %zu: %s", pattern, offset,
                         (const char *)cause);
    }
    regex->match = memory_or_abort(pcre2_match_data_create(REGEX_GROUPS, NULL));
    regex->limits = memory_or_abort(pcre2_match_context_create(NULL));
    pcre2_set_match_limit(regex->limits, STEP_LIMIT);
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KIB);
    pcre2_set_callout(regex->limits, count_work, regex);
    arena_defer(arena, release, regex);
    *out = regex;
    return NULL;
}

struct error *regex_compile(struct regex **out, struct arena *arena, const char *pattern,
                            unsigned options)
{
    return compile(out, arena, pattern, options, PCRE2_AUTO_CALLOUT);
}

struct regex *regex_builtin(struct arena *arena, const char *pattern, unsigned options)
{
    struct regex *regex = NULL;

    if (compile(&regex, arena, pattern, options, 0))
        abort();
    return regex;
}

size_t regex_group_count(const struct regex *regex)
{
    uint32_t count = 0;

    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

static int run(struct regex *regex, struct span text, size_t from, uint32_t flags)
{
    return pcre2_match(regex->code, (PCRE2_SPTR)(text.data ? text.data : ""), text.length, from,
                       flags, regex->match, regex->limits);
}

enum regex_result regex_find(struct regex_match *out, struct regex *regex, struct span text,
                             size_t from)
{
    if (from > text.length)
        return REGEX_NO_MATCH;
    regex->start = regex->position = from;
    /* Compiling to machine code costs more than a few short searches. */
    if (regex->uses < USES_BEFORE_JIT &&
        (++regex->uses == USES_BEFORE_JIT || text.length > LONG_TEXT))
        pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);

    int count = run(regex, text, from, 0);

    if (count == PCRE2_ERROR_JIT_STACKLIMIT)
        count = run(regex, text, from, PCRE2_NO_JIT);
    if (count < 0)
        return count == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_GAVE_UP;
    if (out) {
        const size_t *offsets = pcre2_get_ovector_pointer(regex->match);

        *out = (struct regex_match){.start = offsets[0], .end = offsets[1]};
        for (size_t i = 0; i < (count ? (size_t)count : REGEX_GROUPS); i++)
            if (offsets[2 * i] != PCRE2_UNSET)
                out->groups[i] = span_slice(text, offsets[2 * i], offsets[2 * i + 1]);
    }
    return REGEX_MATCH;
}

bool regex_matches(struct regex *regex, const char *text)
{
    return regex_find(NULL, regex, span_of(text), 0) == REGEX_MATCH;
}
