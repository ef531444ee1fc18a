#include "cli/output.h"

#include "base/clock.h"
#include "base/environment.h"
#include "memory/loaded_note.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXCERPT_LENGTH = 300 };

static bool has_colour(void)
{
    static int known = -1;

    if (known < 0)
        known = isatty(STDOUT_FILENO) && !environment_get("NO_COLOR") &&
                !text_equal(getenv("TERM"), "dumb");
    return known;
}

PRINTF_LIKE(2, 0)
static void print_styled(enum style style, const char *format, va_list arguments)
{
    static const char *const codes[] = {[STYLE_BOLD] = "1",
                                        [STYLE_DIM] = "2",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_DOUBT] = "33",
                                        [STYLE_BAD] = "31"};
    struct arena *scratch = arena_new();
    const char *text = text_printable(scratch, arena_vprintf(scratch, format, arguments), true);

    if (codes[style] && has_colour())
        printf("\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, stdout);
    arena_free(scratch);
}

void say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_styled(STYLE_PLAIN, format, arguments);
    va_end(arguments);
}

void say_in(enum style style, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_styled(style, format, arguments);
    va_end(arguments);
}

void complain(const char *format, ...)
{
    struct arena *scratch = arena_new();
    va_list arguments;

    fflush(stdout);
    va_start(arguments, format);
    fprintf(stderr, "doxa: %s\n",
            text_printable(scratch, arena_vprintf(scratch, format, arguments), false));
    va_end(arguments);
    arena_free(scratch);
}

void print_json_text(const char *text)
{
    struct span rest = span_of(text);

    /* JSON lets the C1 controls stand as they are, and some terminals obey them. */
    while (rest.length) {
        const char *start = rest.data;
        int32_t code_point = text_next_code_point(&rest);

        if (code_point >= 0x7f && code_point < 0xa0)
            printf("\\u%04x", (unsigned)code_point);
        else
            for (; start < rest.data; start++)
                putchar_unlocked(*start);
    }
}

void print_json(struct arena *arena, const json_t *value)
{
    print_json_text(json_format(arena, value));
    putchar('\n');
}

void print_items(struct arena *arena, json_t *items)
{
    print_json(arena, json_own(arena, json_pack("{sO}", "items", items)));
}

void print_standing(const struct call *call, const struct memory *memory)
{
    const char *alarm = memory_alarm(memory);
    enum style style = memory->counts_as == VERIFIED_MEASURED ? STYLE_GOOD : STYLE_DOUBT;

    if (alarm)
        say_in(STYLE_BAD, "%s, ", alarm);
    say_in(memory->not_a_claim ? STYLE_DIM : style, "%s",
           describe_standing(call->arena, call->vault, memory));
}

void print_excerpt(const struct call *call, const struct memory *memory, const char *text,
                   size_t line)
{
    struct arena *arena = call->arena;
    size_t limit = EXCERPT_LENGTH;

    if (!text || text_equal(text, memory->text)) {
        text = memory_in_context(arena, memory);
        limit += strlen(memory_context(memory));
    }
    say("%s\n    ", text_excerpt(arena, text, limit));
    print_standing(call, memory);
    say_in(STYLE_DIM, " · %s %.2f · %s%s%s:%zu", memory->projection.status,
           memory->projection.confidence, text_or(memory->id, ""), memory->id ? " · " : "",
           text_printable(arena, memory->path, false), line ? line : memory->line);
    say("\n");
}

void print_memory(const struct call *call, const struct memory *memory)
{
    print_excerpt(call, memory, NULL, 0);
}
