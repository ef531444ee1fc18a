#include "world/live.h"

#include "base/path.h"
#include "base/text.h"
#include "world/language.h"

#include <string.h>
#include <strings.h>

/* Lists of words, each between spaces, and compared in any case. */
static const char vendored_folders[] =
    " vendor vendored third_party third-party thirdparty node_modules bower_components pods"
    " site-packages .venv venv .yarn dist __pycache__ ";
static const char fixture_folders[] =
    " fixtures fixture __fixtures__ testdata test-data test_data __snapshots__ snapshots __mocks__"
    " cassettes golden examples example samples sample archive archived ";
static const char fixture_endings[] = " .snap .bak .orig .old .rej .golden .patch .diff ";
static const char document_folders[] = " docs doc documentation ";
static const char document_endings[] =
    " .md .mdx .mdc .markdown .rst .adoc .org .tex .ipynb .pod .1 .5 .7 .8 .cursorrules ";
static const char document_names[] =
    " readme license licence notice contributing authors todo notes help usage llms llms-full faq ";
static const char changelog_names[] = " changelog changes news release-notes release_notes ";
static const char changelog_data_names[] = " changelog release-notes release_notes ";
static const char data_endings[] = " .json .xml .html ";
static const char test_folders[] =
    " test tests __tests__ spec specs e2e testing androidtest benches ";

static bool is_among(const char *list, const char *word, size_t length)
{
    for (const char *at = list; length && (at = strchr(at, ' ')) && at[1]; at++)
        if (strncasecmp(at + 1, word, length) == 0 && at[1 + length] == ' ')
            return true;
    return false;
}

static bool is_under(const char *folders, const char *path)
{
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1)
        if (is_among(folders, path, (size_t)(slash - path)))
            return true;
    return false;
}

static bool is_named_as_test(const char *name)
{
    return text_starts_with(name, "test_") || strstr(name, "_test.") || strstr(name, ".test.") ||
           strstr(name, ".spec.") || strstr(name, "_spec.") || strstr(name, "Test.") ||
           strstr(name, "Tests.") || text_equal(name, "conftest.py");
}

enum file_purpose file_purpose(const char *path)
{
    const char *name = path_name(path), *ending = text_or(strrchr(name, '.'), "");
    size_t stem = strcspn(name, ".");
    bool is_plain = !*ending || text_equal(ending, ".txt");
    bool is_document = is_among(document_endings, ending, strlen(ending)) && !strstr(name, ".log.");

    if (is_under(vendored_folders, path) || strstr(name, ".min."))
        return PURPOSE_VENDORED;
    if ((is_plain || is_document) && is_among(changelog_names, name, stem))
        return PURPOSE_CHANGELOG;
    if (is_among(data_endings, ending, strlen(ending)) &&
        is_among(changelog_data_names, name, stem))
        return PURPOSE_CHANGELOG;
    if (is_document || (is_plain && is_among(document_names, name, stem)))
        return PURPOSE_DOCUMENT;
    /* In src/main/java/com/example/, `example` is a package's name. */
    if (is_under(fixture_folders, path) && !strstr(path, "com/example/"))
        return PURPOSE_FIXTURE;
    if (is_among(fixture_endings, ending, strlen(ending)) || text_ends_with(name, "~"))
        return PURPOSE_FIXTURE;
    /* Under `internal/` or `pkg/`, `docs` is a package of Go's like any other. */
    if (is_under(document_folders, path) &&
        !(is_under(" internal pkg ", path) && text_equal(ending, ".go")))
        return PURPOSE_DOCUMENT;
    if (is_under(test_folders, path) || strstr(path, "Tests/") || is_named_as_test(name))
        return PURPOSE_TEST;
    return PURPOSE_LIVE;
}

const char *file_purpose_name(enum file_purpose purpose)
{
    static const char *const names[] = {"live text",     "a test",      "a fixture or an example",
                                        "documentation", "a changelog", "vendored code"};

    return names[purpose];
}

struct comment_scanner {
    char *text; /* terminated */
    size_t length;
    unsigned syntax;
};

static bool stands_at(const struct comment_scanner *scanner, size_t at, const char *mark)
{
    return strncmp(scanner->text + at, mark, strlen(mark)) == 0;
}

/* Returns the offset just after the next `mark`, or the end of the text. */
static size_t after_next(const struct comment_scanner *scanner, size_t from, const char *mark)
{
    const char *found = memmem(scanner->text + from, scanner->length - from, mark, strlen(mark));

    return found ? (size_t)(found - scanner->text) + strlen(mark) : scanner->length;
}

static size_t end_of_line(const struct comment_scanner *scanner, size_t from)
{
    return from + strcspn(scanner->text + from, "\r\n");
}

/* Returns the last character before `at` on its line that is not blank, or a line feed. */
static char mark_before(const struct comment_scanner *scanner, size_t at)
{
    while (at > 0 && is_blank(scanner->text[at - 1]))
        at--;
    if (at == 0 || scanner->text[at - 1] == '\r')
        return '\n';
    return scanner->text[at - 1];
}

/* A triple-quoted string is a docstring unless it is a value: an argument, or on the right of `=`.
 */
static bool is_docstring(const struct comment_scanner *scanner, size_t at)
{
    if (at > 0 && scanner->text[at - 1] == 'r')
        at--;
    if (mark_before(scanner, at) != '\n')
        return false;
    while (at > 0 && is_space(scanner->text[at - 1]))
        at--;
    return at == 0 || !strchr("(,[=+\\", scanner->text[at - 1]);
}

/* Returns the end of the comment that starts at `at`, or `at` if none does. */
static size_t comment_end(const struct comment_scanner *scanner, size_t at)
{
    const char *text = scanner->text;
    unsigned syntax = scanner->syntax;
    bool opens_word = at == 0 || is_space(text[at - 1]);

    /* Just after a name or a mark of a pattern, a slash and a star are a glob's or a regex's. */
    if ((syntax & SYNTAX_SLASH_COMMENTS) && stands_at(scanner, at, "/*") &&
        (at == 0 || (!is_name_byte(text[at - 1]) && !strchr(".*^]\\", text[at - 1])) ||
         stands_at(scanner, at, "/* ")))
        return after_next(scanner, at + 2, "*/");
    /* `//go:build` is read by the compiler. */
    if ((syntax & SYNTAX_SLASH_COMMENTS) && stands_at(scanner, at, "//") &&
        !stands_at(scanner, at, "//go:") && (at == 0 || text[at - 1] != ':'))
        return end_of_line(scanner, at);
    if ((syntax & SYNTAX_HASH_COMMENTS) && text[at] == '#' && opens_word &&
        !((syntax & SYNTAX_SLASH_COMMENTS) && text[at + 1] == '['))
        return end_of_line(scanner, at);
    if ((syntax & SYNTAX_DASH_COMMENTS) && stands_at(scanner, at, "--"))
        return end_of_line(scanner, at);
    if ((syntax & SYNTAX_SEMICOLON_COMMENTS) && text[at] == ';' && opens_word)
        return end_of_line(scanner, at);
    if ((syntax & SYNTAX_MARKUP_COMMENTS) && stands_at(scanner, at, "<!--"))
        return after_next(scanner, at, "-->");
    if ((syntax & SYNTAX_DOCSTRINGS) && stands_at(scanner, at, "\"\"\"") &&
        is_docstring(scanner, at))
        return after_next(scanner, at + 3, "\"\"\"");
    if ((syntax & SYNTAX_DOCSTRINGS) && stands_at(scanner, at, "'''") && is_docstring(scanner, at))
        return after_next(scanner, at + 3, "'''");
    return at;
}

/* Returns the end of the string that starts at `at`. A quote that is not closed where it must be,
 * such as an apostrophe, is only itself. */
static size_t string_end(const struct comment_scanner *scanner, size_t at)
{
    const char *text = scanner->text;
    unsigned syntax = scanner->syntax;
    char quote = text[at], triple[] = {quote, quote, quote, '\0'};
    bool may_span = quote == '`' || (quote == '"' && (syntax & SYNTAX_LONG_STRINGS));
    bool is_raw = quote == '`' && (syntax & SYNTAX_CHARACTERS);

    if (quote == '`' && !(syntax & SYNTAX_BACKTICK_STRINGS))
        return at + 1;
    if ((syntax & SYNTAX_TRIPLE_QUOTES) && stands_at(scanner, at, triple))
        return after_next(scanner, at + 3, triple);
    if (quote == '\'' && (syntax & SYNTAX_CHARACTERS) && text[at + 1] && text[at + 1] != '\\' &&
        text[at + 2] != '\'')
        return at + 1;
    for (size_t i = at + 1; i < scanner->length; i++) {
        if (text[i] == quote)
            return i + 1;
        if (text[i] == '\n' && !may_span)
            break;
        if (text[i] == '\\' && !is_raw)
            i++;
    }
    return at + 1;
}

static void blank(char *text, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        if (text[i] != '\n' && text[i] != '\r')
            text[i] = ' ';
}

static void blank_comments(struct comment_scanner *scanner)
{
    size_t at = 0;

    while ((at += strcspn(scanner->text + at, "/#-;<\"'`\\")) < scanner->length) {
        char mark = scanner->text[at];
        size_t end = comment_end(scanner, at);

        if (end > at)
            blank(scanner->text, at, end);
        else if (mark == '"' || mark == '\'' || mark == '`')
            end = string_end(scanner, at);
        else if (mark == '\\' && at + 1 < scanner->length)
            end = at + 2;
        else
            end = at + 1;
        at = end;
    }
}

static void blank_commented_lines(struct comment_scanner *scanner)
{
    for (size_t at = 0; at < scanner->length; at = end_of_line(scanner, at) + 1) {
        at += strspn(scanner->text + at, " \t");
        if (stands_at(scanner, at, "#") || stands_at(scanner, at, "//"))
            blank(scanner->text, at, end_of_line(scanner, at));
    }
}

/* A script without an ending names its interpreter on its first line. */
static const struct language *language_of_script(struct span text)
{
    struct span line;

    if (!span_starts_with(text, "#!") || !span_next_line(&line, &text))
        return NULL;
    if (memmem(line.data, line.length, "python", strlen("python")))
        return language_of(".py");
    if (memmem(line.data, line.length, "node", strlen("node")))
        return language_of(".js");
    return language_of(".sh");
}

struct span live_text(struct arena *arena, const char *path, struct span text)
{
    const struct language *language = language_of(path);
    struct comment_scanner scanner = {arena_alloc(arena, text.length + 1), text.length, 0};

    if (text.length)
        memcpy(scanner.text, text.data, text.length);
    if (!language)
        language = language_of_script(text);
    if (language) {
        scanner.syntax = language->syntax;
        blank_comments(&scanner);
    } else if (file_purpose(path) != PURPOSE_DOCUMENT && file_purpose(path) != PURPOSE_CHANGELOG) {
        blank_commented_lines(&scanner);
    }
    return (struct span){scanner.text, scanner.length};
}
