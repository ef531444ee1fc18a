#include "support.h"

#include "base/file.h"
#include "base/path.h"
#include "conflict/blocking.h"

static bool share_a_key(struct arena *arena, const struct parsed_sentence *a,
                        const struct parsed_sentence *b)
{
    struct blocking_keys left = blocking_keys(arena, a), right = blocking_keys(arena, b);

    ARRAY_EACH (x, &left)
        ARRAY_EACH (y, &right)
            if (*x == *y)
                return true;
    return false;
}

/* Also checks that the order is nothing, and that an index would bring the two together. */
static struct finding compare(struct arena *arena, struct sentence a, struct sentence b)
{
    struct parsed_sentence left, right;

    sentence_parse(&left, arena, &a);
    sentence_parse(&right, arena, &b);

    struct finding finding = sentences_compare(&left, &right);

    assert_int_equal(finding.level, sentences_compare(&right, &left).level);
    if (finding.level == CONFLICT_CERTAIN && !share_a_key(arena, &left, &right))
        fail_msg("no key in common: %s / %s", a.text, b.text);
    return finding;
}

static bool meets(enum conflict_level level, const char *expected)
{
    if (text_equal(expected, "reported"))
        return level >= CONFLICT_POSSIBLE;
    if (text_equal(expected, "uncertain"))
        return level != CONFLICT_CERTAIN;
    if (text_equal(expected, "none"))
        return level < CONFLICT_POSSIBLE;
    return level == (text_equal(expected, "certain") ? CONFLICT_CERTAIN : CONFLICT_DUPLICATE);
}

static void each_listed_pair_gets_its_level(void **state)
{
    const char *path = path_join(*state, path_parent(*state, __FILE__), "conflict_pairs.tsv");
    struct span rest, line;
    size_t pairs = 0, wrong = 0;

    assert_ok(file_read(&rest, *state, path, MIB));
    while (span_next_line(&line, &rest)) {
        struct strings cells = text_split(*state, span_copy(*state, line), '\t');

        if (line.data[0] == '#')
            continue;

        struct finding finding = compare(*state, (struct sentence){.text = cells.items[1]},
                                         (struct sentence){.text = cells.items[2]});

        pairs++;
        if (!meets(finding.level, cells.items[0])) {
            print_error("level %d for %.*s\n", finding.level, (int)line.length, line.data);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
    assert_true(pairs > 100);
}

#define PORT(number, ...) \
    (struct sentence) \
    { \
        .text = "The API listens on port " #number ".", __VA_ARGS__ \
    }
#define assert_level(a, b, expected) assert_int_equal(compare(*state, a, b).level, expected)

static void headings_and_paths_qualify_a_claim(void **state)
{
    assert_level(PORT(1, .headings = "Staging"), PORT(2, .headings = "Production"), CONFLICT_NONE);
    assert_level(PORT(1, .headings = "worker-1"), PORT(2, .headings = "worker-2"), CONFLICT_NONE);
    assert_level(PORT(1, .path = "staging/api.md", .alone = true),
                 PORT(2, .path = "prod/api.md", .alone = true), CONFLICT_NONE);
    assert_level(PORT(1, .headings = "Billing"), PORT(2, .headings = "Search"), CONFLICT_NONE);
    assert_level(PORT(1, .headings = "Staging"), PORT(2, ), CONFLICT_POSSIBLE);
    assert_level(PORT(1, .headings = "Infrastructure"), PORT(2, .headings = "Recent notes"),
                 CONFLICT_CERTAIN);
    assert_level(PORT(1, .headings = "Staging"), PORT(2, .path = "staging.md"), CONFLICT_CERTAIN);
    assert_level(PORT(1, .headings = "Staging"), PORT(1, .headings = "Production"), CONFLICT_NONE);
}

static void rows_and_fields_belong_to_what_heads_them(void **state)
{
    struct sentence a = {.text = "Default: 10", .path = "a.md", .headings = "retries"};
    struct sentence b = {.text = "Default: 30", .path = "a.md", .headings = "timeout"};

    assert_level(a, b, CONFLICT_NONE);
    a = (struct sentence){.text = "| `port` | 80 |", .path = "a.md", .columns = "| Key | Value |"};
    b = (struct sentence){.text = "| `port` | 443 |", .path = "a.md", .columns = "| Key | Value |"};
    assert_level(a, b, CONFLICT_NONE);
}

static void holder_scope_and_validity_must_meet(void **state)
{
    assert_level(PORT(1, .holder = "ana"), PORT(2, ), CONFLICT_NONE);
    assert_level(PORT(1, .scope = "env=a"), PORT(2, ), CONFLICT_NONE);
    assert_level(PORT(1, .scope = "env=a"), PORT(2, .scope = "env=a"), CONFLICT_CERTAIN);
    assert_level(PORT(1, .ends = true, .valid_until = 9), PORT(2, .starts = true, .valid_from = 10),
                 CONFLICT_NONE);
    assert_level(PORT(1, .ends = true, .valid_until = 9), PORT(2, ), CONFLICT_CERTAIN);
}

static void the_vocabulary_decides_for_structured_claims(void **state)
{
    struct sentence a = {.text = "One way to put it.",
                         .triple = {"api", "engine", "x", true, true, {0}}};
    struct sentence b = {.text = "Other words.", .triple = {"api", "engine", "y", true, true, {0}}};

    assert_string_equal(compare(*state, a, b).rule, "predicate");
    a = PORT(1, .triple = {"api", "port", "1", true, false, {0}});
    b = PORT(2, .triple = {"api", "port", "2", true, false, {0}});
    assert_level(a, b, CONFLICT_NONE);
    b.triple = (struct triple){.subject = "api", .predicate = "shuns", .object = "1"};
    ARRAY_PUSH(*state, &b.triple.excludes, "port");
    assert_string_equal(compare(*state, a, b).rule, "predicate");
}

static void any_text_gives_a_bounded_number_of_keys(void **state)
{
    static const char *const pieces[] = {"not ", "is ",  "`",   "[[",   "<!--", "1,", "000", ".",
                                         " ",    "the ", "'s ", "-",    "é",    "数", "if ", "n't",
                                         "May ", "5 ",   "pm ", "and ", "it ",  "|",  ":",   "1e9"};
    uint64_t random = 1;

    for (size_t round = 0; round < 400; round++) {
        struct buffer text = buffer_new(*state);
        struct parsed_sentence reading;

        for (size_t i = 0; i < (round % 100 ? 12U : 4000U); i++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            buffer_add_text(&text, pieces[(random >> 33) % COUNT_OF(pieces)]);
        }
        sentence_parse(&reading, *state, &(struct sentence){.text = text.data});
        assert_in_range(blocking_keys(*state, &reading).count, 1, 64);
        assert_true(sentences_compare(&reading, &reading).level < CONFLICT_POSSIBLE);
        compare(*state, reading.sentence, (struct sentence){.text = text.data + text.length / 2});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_listed_pair_gets_its_level),
        ARENA_TEST(headings_and_paths_qualify_a_claim),
        ARENA_TEST(rows_and_fields_belong_to_what_heads_them),
        ARENA_TEST(holder_scope_and_validity_must_meet),
        ARENA_TEST(the_vocabulary_decides_for_structured_claims),
        ARENA_TEST(any_text_gives_a_bounded_number_of_keys),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
