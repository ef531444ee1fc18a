#include "anchor/reference.h"

#include "base/path.h"
#include "base/regex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

extern const char data_anchor_reference_command_txt[];

enum { REFERENCE_LIMIT = 500 };

/* A code span (2), a link's target (3 or 4), an address, or a word with a slash or an `@` (5). */
#define PIECE \
    "(?<!`)(`++)((?s).{1,1000}?)(?<!`)\\1(?!`)|\\]\\((?:<([^>\\n]++)>|([^\\s)]++))|\\b\\w++://\\S++" \
    "|(?<![\\w./@~$:-])(@[\\w./-]++|[\\w.-]*+/[\\w./@-]*+)(?![*]\\.|[<{$])"
/* What follows a path to point inside it: a line, an anchor, a symbol. */
#define POSITION "(?::[\\w:.,()-]*|#\\S*)$"
#define PLACEHOLDER "[*?<>{}$|=\"'\\\\~,:]|\\.\\.\\.|…|^-"
#define EXTENSION "\\.[A-Za-z][\\w-]*$"

struct reference_finder {
    struct arena *arena;
    struct regex *piece, *position, *placeholder, *extension, *command;
    struct references found;
};

struct reference_finder *reference_finder_new(struct arena *arena)
{
    struct reference_finder *finder = arena_alloc(arena, sizeof *finder);

    finder->arena = arena;
    finder->piece = regex_builtin(arena, PIECE, 0);
    finder->position = regex_builtin(arena, POSITION, 0);
    finder->placeholder = regex_builtin(arena, PLACEHOLDER, 0);
    finder->extension = regex_builtin(arena, EXTENSION, 0);
    finder->command = regex_builtin(arena, data_anchor_reference_command_txt, REGEX_EXTENDED);
    return finder;
}

static void add(struct reference_finder *finder, struct reference reference)
{
    ARRAY_PUSH(finder->arena, &finder->found, reference);
}

/* A bare word is taken for a path only where the writer marked it as one. */
enum needs { NEEDS_NOTHING, NEEDS_SLASH_OR_EXTENSION, NEEDS_SLASH, NEEDS_SLASH_AND_ENDING };

static bool add_path(struct reference_finder *finder, struct span word, size_t line,
                     enum needs needs)
{
    struct regex_match position;

    if (word.length > REFERENCE_LIMIT)
        return false;
    if (regex_find(&position, finder->position, word, 0) == REGEX_MATCH)
        word.length = position.start;

    const char *text = span_copy(finder->arena, word);
    const char *name = path_normalize(finder->arena, text + (text[0] == '@'));
    bool slash = strchr(text, '/'), extension = regex_matches(finder->extension, text);
    bool enough[] = {true, slash || extension, slash,
                     slash && (extension || text_ends_with(text, "/"))};

    if (!enough[needs] || regex_matches(finder->placeholder, text) || !*path_name(name) ||
        text_equal(path_name(name), ".."))
        return false;
    add(finder, (struct reference){REFERENCE_PATH, text, name, line});
    return true;
}

static void add_commands(struct reference_finder *finder, struct span code, size_t line)
{
    struct regex_match match;

    for (size_t from = 0; regex_find(&match, finder->command, code, from) == REGEX_MATCH;
         from = match.end) {
        bool make = match.groups[1].data;

        add(finder, (struct reference){make ? REFERENCE_TARGET : REFERENCE_SCRIPT,
                                       span_copy(finder->arena, match.groups[0]),
                                       span_copy(finder->arena, match.groups[make ? 1 : 2]), line});
    }
}

static void add_from_command_line(struct reference_finder *finder, struct span code, size_t line)
{
    struct strings words = text_split(finder->arena, text_fold(finder->arena, code), ' ');

    add_commands(finder, code, line);
    ARRAY_EACH (word, &words)
        add_path(finder, span_of(*word), line,
                 text_starts_with(*word, "./") ? NEEDS_SLASH : NEEDS_SLASH_AND_ENDING);
}

static void add_from_code_span(struct reference_finder *finder, struct span code, size_t line)
{
    const char *text = text_fold(finder->arena, code);

    /* A first word that ends no name and has a slash begins a path with spaces, not a command. */
    size_t first = strcspn(text, " ");
    bool spaced_path = memchr(text, '/', first) && !memchr(text, '.', first) &&
                       (regex_matches(finder->extension, text) || text_ends_with(text, "/")) &&
                       !strstr(text, " -");

    if (!text[first] || spaced_path)
        add_path(finder, span_of(text), line, NEEDS_SLASH_OR_EXTENSION);
    else
        add_from_command_line(finder, span_of(text), line);
}

static struct span decode_link(struct arena *arena, struct span target)
{
    struct buffer path = buffer_new(arena);

    for (const char *c = span_copy(arena, target); *c; c++) {
        bool escape = *c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);

        buffer_add_char(&path,
                        escape ? (char)strtol(arena_strndup(arena, c + 1, 2), NULL, 16) : *c);
        c += escape ? 2 : 0;
    }
    return buffer_span(&path);
}

/* Whether the piece is a reference, code or an address, and so no part of the prose. */
static bool add_from_piece(struct reference_finder *finder, const struct regex_match *piece,
                           size_t line)
{
    struct span target = piece->groups[3].data ? piece->groups[3] : piece->groups[4];
    struct span word = piece->groups[5];

    if (piece->groups[2].data)
        add_from_code_span(finder, piece->groups[2], line);
    if (target.data && !span_starts_with(target, "mailto:"))
        add_path(finder, decode_link(finder->arena, target), line, NEEDS_NOTHING);
    if (!word.data)
        return true;
    while (word.length && word.data[word.length - 1] == '.')
        word.length--;
    return add_path(finder, word, line,
                    span_starts_with(word, "@") && memchr(word.data, '.', word.length)
                        ? NEEDS_SLASH_OR_EXTENSION
                        : NEEDS_SLASH_AND_ENDING);
}

struct references references_in_prose(const char **prose, struct reference_finder *finder,
                                      struct span markdown)
{
    struct buffer words = buffer_new(finder->arena);
    struct regex_match piece;
    size_t line = 0, counted = 0, from = 0;

    finder->found = (struct references){0};
    for (; regex_find(&piece, finder->piece, markdown, from) == REGEX_MATCH; from = piece.end) {
        for (; counted < piece.start; counted++)
            line += markdown.data[counted] == '\n' ||
                    (markdown.data[counted] == '\r' && markdown.data[counted + 1] != '\n');
        buffer_add_span(&words, span_slice(markdown, from, piece.start));
        buffer_add_span(&words,
                        add_from_piece(finder, &piece, line) ? span_of("`") : piece.groups[0]);
    }
    buffer_add_span(&words, span_slice(markdown, from, markdown.length));
    *prose = text_fold(finder->arena, buffer_span(&words));
    return finder->found;
}

struct references references_in_code(struct reference_finder *finder, struct span code)
{
    struct span line;

    finder->found = (struct references){0};
    for (size_t number = 0; span_next_line(&line, &code); number++) {
        const char *comment = memchr(line.data, '#', line.length);

        if (comment)
            line.length = (size_t)(comment - line.data);
        add_from_command_line(finder, line, number);
    }
    return finder->found;
}
