#include "check/hearsay.h"

#include "base/path.h"
#include "base/regex.h"
#include "check/terms.h"
#include "world/language.h"
#include "world/live.h"

#define COMMENT_WORDS \
    " comment comments commented docstring docstrings todo todos fixme shebang copyright spdx "
#define MESSAGE_WORDS \
    " help usage message messages description print prints printed says prompt text "
#define TELLING_WORDS \
    " says states lists names gives shows mentions describes explains covers has contains is are in "
#define DOCUMENT_WORDS " readme docs documentation documented "

/* .env.example, config.sample.yaml, example.env, php.ini.dist. */
#define SAMPLE_NAME \
    "[._-](?:example|sample|dist)$|env[._-]template$" \
    "|(?:^|[._-])(?:example|sample)(?:[._-][\\w.-]+)?\\.(?:env|json[c5]?|ya?ml|toml|ini|conf|cfg)$" \
    "|\\.(?:example|sample)\\."

/* A program and its first argument, at the start of a code span or of the claim. */
#define COMMAND_LINE \
    "(?:^|`)(?!(?:class|def|func|fn|function|import|from|const|let|var|type|struct|enum|interface|use" \
    "|export|async|pub|new|trait|impl|package) )([a-z][\\w-]* -{0,2}[a-z][\\w-]*)(?=[ `]|$)"

/* A call that hands its string to a shell. */
#define RUNS_STRING \
    "\\b(?:system|[pP]open|exec(?:Sync|Async)?|spawn(?:Sync)?|check_(?:call|output)|subprocess\\.\\w+)\\("

/* By a file's purpose, the words that make a claim one about such files. */
static const char *const words_about[] = {
    [PURPOSE_LIVE] = "",
    [PURPOSE_TEST] = " test tests testing spec specs e2e suite pytest jest vitest playwright ",
    [PURPOSE_FIXTURE] =
        " fixture fixtures example examples sample samples snapshot snapshots archive ",
    [PURPOSE_DOCUMENT] = DOCUMENT_WORDS,
    [PURPOSE_CHANGELOG] = " changelog ",
    [PURPOSE_VENDORED] = " vendor vendored bundled installed ",
};

/* A string of five words or more, with a word that only prose has; a help text; or a message of
 * three words or more that is printed. A quote before a comma or a bracket closes a string, and a
 * help text ends where the next named argument starts. */
static const char prose_pattern[] =
    "(?i)([\"'`])(?![,:)\\]}])(?=(?:(?!\\1)\\S)*(?: +(?:(?!\\1)\\S)+){4})(?:(?!\\1).)*?"
    "(?<![\\w-])(?:the|is|are|of|for|to|if|when|defaults?|please|must|use)(?![\\w-])(?:(?!\\1).)*\\1"
    "|\\b(?:help|description|usage)[\"']?\\s*[=:(]\\s*f?(?=[\"'`])"
    "(?:([\"'`])(?:\\\\.|(?!\\2).)*+\\2?|(?!, *[\"']?\\w+[\"']? *[=:]).)*+"
    "|\\b(?:echo|puts|print(?:ln|f)?!?|console\\.\\w+)[ (]+f?[\"'`](?=(?:[^\"'`= ]+ +){2}[^\"'`=]+[\"'`]).*";

/* Whether the claim names the file itself, and not merely a word that is also its name. */
static bool names_file(struct arena *arena, const char *path, const char *claim)
{
    const char *name = path_name(path);

    if (strchr(name, '.'))
        return strstr(claim, name) != NULL;
    return terms_any_listed(arena, arena_printf(arena, " %s ", text_lower(arena, name)), claim) ||
           (text_starts_with(name, "LICEN") && strcasestr(claim, "licen"));
}

/* A file that is there to be copied, such as .env.example, shows which settings exist. It does not
 * show their values, since no program reads it. */
static enum file_purpose purpose_as_evidence(struct arena *arena, const char *path)
{
    enum file_purpose purpose = file_purpose(path);

    if (purpose == PURPOSE_LIVE &&
        regex_matches(regex_builtin(arena, SAMPLE_NAME, REGEX_CASELESS), path_name(path)))
        return PURPOSE_FIXTURE;
    return purpose;
}

const char *hearsay_of_file(struct arena *arena, const char *path, const char *claim)
{
    enum file_purpose purpose = purpose_as_evidence(arena, path);
    struct strings said = terms_tokens(arena, text_or(claim, ""));
    bool is_prose = purpose == PURPOSE_DOCUMENT || purpose == PURPOSE_CHANGELOG;

    if (purpose == PURPOSE_LIVE)
        return NULL;
    /* A command that is given a document's name says nothing of its text. */
    if (claim && names_file(arena, path, claim) &&
        (!is_prose || terms_any_listed(arena, TELLING_WORDS, claim)))
        return NULL;
    ARRAY_EACH (token, &said) {
        if (terms_listed(words_about[purpose], *token))
            return NULL;
    }
    return arena_printf(arena, "%s (%s)", file_purpose_name(purpose), path);
}

/* The line without its strings of prose, or NULL if it has none. */
static const char *without_prose(struct arena *arena, const char *line)
{
    struct regex *prose = regex_builtin(arena, prose_pattern, 0);
    struct regex_match match = {0};
    char *code = arena_strdup(arena, line);

    while (regex_find(&match, prose, span_of(line), match.end) == REGEX_MATCH)
        memset(code + match.start, ' ', match.end - match.start);
    return text_equal(code, line) ? NULL : code;
}

/* Whether a program's source has a command line of the claim, which it can only be telling people
 * of. Scripts and settings run theirs. */
static bool tells_of_command(struct arena *arena, const char *path, const char *line,
                             const char *claim)
{
    const struct language *language = language_of(path);
    struct regex_match match;

    if (language->is_settings || text_equal(language->name, "shell"))
        return false;
    if (regex_matches(regex_builtin(arena, RUNS_STRING, 0), line))
        return false;
    for (size_t from = 0; regex_find(&match, regex_builtin(arena, COMMAND_LINE, 0), span_of(claim),
                                     from) == REGEX_MATCH;
         from = match.end) {
        if (strstr(line, span_copy(arena, match.groups[1])))
            return true;
    }
    return false;
}

const char *hearsay_of_line(struct arena *arena, const char *path, const char *line,
                            const char *pinned, const char *claim)
{
    if (!claim || !language_of(path) || terms_any_listed(arena, MESSAGE_WORDS, claim))
        return NULL;
    if (tells_of_command(arena, path, line, claim))
        return arena_printf(arena, "help text in %s", path);
    if (!strpbrk(line, "\"'`"))
        return NULL;

    const char *code = without_prose(arena, line);

    if (!code)
        return NULL;

    struct strings in_code = terms_tokens(arena, code);

    if (pinned && terms_spell(arena, &in_code, pinned))
        return NULL;

    /* It is hearsay if the prose has a number or a name of the claim that the code lacks. */
    struct strings said = terms_tokens(arena, claim), on_line = terms_tokens(arena, line);
    bool code_shares = false, prose_adds = false;

    ARRAY_EACH (token, &said) {
        bool is_telling = is_digit(**token) || !terms_is_filler(*token);

        if (is_telling && strings_contain(&in_code, *token))
            code_shares = true;
        else if (is_digit(**token) || strchr(*token, '_'))
            prose_adds |= strings_contain(&on_line, *token);
    }
    return code_shares && !prose_adds ? NULL : arena_printf(arena, "help text in %s", path);
}

const char *hearsay_of_command(struct arena *arena, const struct strings *words, const char *claim)
{
    if (!strings_contain(words, "--help") && !text_equal(words->items[0], "man"))
        return NULL;
    return claim && terms_any_listed(arena, MESSAGE_WORDS, claim) ? NULL : "help text";
}

bool hearsay_allows_comments(struct arena *arena, const char *claim)
{
    struct strings said = terms_tokens(arena, text_or(claim, ""));

    ARRAY_EACH (token, &said) {
        if (terms_listed(COMMENT_WORDS, *token))
            return true;
    }
    return false;
}
