/* Reads what a claim says of the project as a whole: that it has or lacks tests, a linter or CI,
 * and how many tests it has. Notes say these in the most unlike words, and they soon go out of
 * date. */
#include "conflict/stated.h"

/* Each list is of words with spaces between them. */
struct facility {
    const char *name;
    const char *nouns; /* what follows "no" when the project lacks it */
    const char *tools; /* naming one shows that it has it; all are `software` in subjects.txt */
};

static const struct facility facilities[] = {
    {"tests", "tests test testing", "jest vitest mocha pytest rspec phpunit junit xctest"},
    {"linter", "linter linters linting linter/formatter",
     "eslint biome oxlint ruff flake8 pylint clippy swiftlint rubocop golangci-lint"},
    {"formatter", "formatter formatters formatting linter/formatter",
     "prettier rustfmt gofmt swiftformat clang-format"},
    {"database", "database", "postgres postgresql mysql mariadb sqlite mongodb"},
    {"ci", "ci ci/cd", "circleci jenkins travis"},
};

static const struct facility *const tests = &facilities[0], *const ci = &facilities[4];

#define RUNNERS "npm pnpm yarn bun deno cargo go swift dotnet flutter mix"
#define KINDS_OF_FACILITY \
    "framework frameworks suite suites setup runner pipeline tool tooling config"
/* What a count of only some tests is named by. */
#define PARTS \
    "unit integration e2e backend frontend api ui client server cli core module new added phase step task"

/* "no tests yet", "no linter is configured", "no test framework, so …", but not "no tests for X".
 */
static bool ends_denial(const struct tokens *tokens, size_t at)
{
    const struct token *next = token_at(tokens, at);

    while (token_is(next, "is are currently yet " KINDS_OF_FACILITY))
        next = token_at(tokens, ++at);
    if (token_is(next, "anywhere"))
        return true;
    if (token_is(next,
                 "configured present exist exists detected installed implemented written set"))
        return !token_is(token_at(tokens, at + 1), "for");
    return !*next->text || token_is(next, ". , ; : ( - – —");
}

static void keep_facility(struct stated_reader *reader, const struct facility *facility,
                          bool lacking)
{
    struct stated_value stated = {
        .aspect = ASPECT_FACILITY, .name = facility->name, .denied = lacking};

    stated_keep(reader, stated, (uint64_t)(facility - facilities));
}

static void read_lack(struct stated_reader *reader, size_t no)
{
    const struct tokens *tokens = reader->tokens;
    const struct token *before = token_at(tokens, no - 1);
    size_t noun = no + 1;

    while (token_is(token_at(tokens, noun), "automated explicit dedicated formal real"))
        noun++;
    if ((*before->text && !token_is(before, ". ; : has have is are currently still")) ||
        !ends_denial(tokens, noun + 1) ||
        range_has(tokens, sentence_around(tokens, no), WORD(CONDITION) | WORD(FORMER)))
        return;
    for (size_t i = 0; i < COUNT_OF(facilities); i++)
        if (token_is(token_at(tokens, noun), facilities[i].nouns))
            keep_facility(reader, &facilities[i], true);
}

static void read_tool(struct stated_reader *reader, size_t at)
{
    struct token word = {.text = token_at(reader->tokens, at)->text};

    for (size_t i = 0; i < COUNT_OF(facilities); i++)
        if (token_is(&word, facilities[i].tools) && stated_is_affirmed(reader, at))
            keep_facility(reader, &facilities[i], false);
}

/* `cargo test` or `npm run test`, with any arguments. */
static bool runs_tests(struct arena *arena, const char *command)
{
    if (!strstr(command, " test"))
        return false;

    struct strings words = text_split(arena, command, ' ');
    size_t task = words.count > 2 && text_equal(words.items[1], "run") ? 2 : 1;

    return task < words.count && token_is(&(struct token){.text = words.items[0]}, RUNNERS) &&
           text_equal(words.items[task], "test");
}

static bool names_a_part(const struct tokens *tokens, struct token_range range)
{
    for (size_t at = range.start; at < range.end; at++) {
        const struct token *token = token_at(tokens, at);

        if (token_is(token, PARTS) ||
            (token->kind != TOKEN_MARK && strpbrk(token->text, "/_") && !is_digit(*token->text)))
            return true;
    }
    return false;
}

/* "all 340 tests", "340 tests pass", "the project has 340 tests". `noun` is the place of "tests".
 */
static bool counts_all_tests(const struct stated_reader *reader, size_t number, size_t noun)
{
    const struct tokens *tokens = reader->tokens, *lead = reader->source->lead;
    struct token_range sentence = sentence_around(tokens, number);

    if (names_a_part(tokens, sentence) ||
        names_a_part(lead, (struct token_range){0, lead->count}) ||
        range_has(tokens, sentence, WORD(CONDITION) | WORD(FORMER) | WORD(CHANGE) | WORD(FUTURE)))
        return false;
    return token_is(token_at(tokens, number - 1), "all has") ||
           token_is(token_at(tokens, noun - 1), "passing total") ||
           token_is(token_at(tokens, noun + 1), "pass passing total across still");
}

static void read_test_total(struct stated_reader *reader, size_t at)
{
    struct stated_value stated = {.aspect = ASPECT_TOTAL, .name = "tests"};
    size_t length = quantity_read(&stated.quantity, reader->arena, reader->tokens, at);
    size_t noun = at + length;

    noun += token_is(token_at(reader->tokens, noun), "passing total");
    if (!length || stated.quantity.kind != QUANTITY_COUNT || stated.quantity.least < 1 ||
        !token_is(token_at(reader->tokens, noun), "tests"))
        return;
    if (stated_is_affirmed(reader, at))
        keep_facility(reader, tests, false);
    if (counts_all_tests(reader, at, noun))
        stated_keep(reader, stated, 0);
}

void read_facilities(struct stated_reader *reader)
{
    const struct tokens *tokens = reader->tokens;
    const char *code = reader->source->code;

    if (code && runs_tests(reader->arena, code) && stated_is_affirmed(reader, tokens->count - 1))
        keep_facility(reader, tests, false);
    for (size_t at = 0; at < tokens->count; at++) {
        const struct token *token = token_at(tokens, at);

        if (token_is(token, "no"))
            read_lack(reader, at);
        else if (token->meaning.classes & WORD(SOFTWARE))
            read_tool(reader, at);
        else if (is_digit(*token->text))
            read_test_total(reader, at);
        else if (token->kind == TOKEN_CODE && runs_tests(reader->arena, token->text) &&
                 stated_is_affirmed(reader, at))
            keep_facility(reader, tests, false);
        else if (token_is(token, "github") && token_is(token_at(tokens, at + 1), "actions") &&
                 stated_is_affirmed(reader, at))
            keep_facility(reader, ci, false);
    }
}
