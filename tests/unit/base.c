#include "support.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/map.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/text.h"

static void dates_are_read_as_people_write_them(void **state)
{
    static const char *const spellings[] = {"2026-07-01",
                                            "2026/07/01",
                                            "2026.7.1",
                                            "1 July 2026",
                                            "July 1st, 2026",
                                            "1-Jul-2026",
                                            "01.07.2026",
                                            "20260701",
                                            "2026-07-01T23:59:59.5Z",
                                            "2026-07-02 01:00 +02:00",
                                            "1782864000000"};

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(
            text_or(clock_format_day(*state, clock_parse_day(spellings[i])), spellings[i]),
            "2026-07-01");
    assert_string_equal(clock_format_day(*state, clock_parse_day("13/04/2026")), "2026-04-13");
    assert_string_equal(clock_format_day(*state, clock_parse_day("04/13/2026")), "2026-04-13");
}

static void unclear_dates_are_refused(void **state)
{
    static const char *const wrong[] = {"2026-02-30", "2026-13-01", "soon",
                                        "",           "2026-07",    "2026-07-01T25:00"};
    int64_t moment;

    (void)state;
    assert_fails(clock_parse(&moment, "03/04/2026"), "ambiguous");
    assert_fails(clock_parse(&moment, "7/1/26"), "ambiguous");
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_fails(clock_parse(&moment, wrong[i]), "not a date");
}

static void encodings_come_back_to_the_same_bytes(void **state)
{
    static const struct span saved[] = {{"caf\xc3\xa9", 5},
                                        {"\xef\xbb\xbf"
                                         "caf\xc3\xa9",
                                         8},
                                        {"caf\xe9", 4},
                                        {"\xff\xfe"
                                         "c\0a\0f\0\xe9\0",
                                         10},
                                        {"\0c\0a\0f\0\xe9", 8}};

    static const char *const declared[] = {NULL, "KOI8-R", "latin1", NULL, "UTF-16BE"};

    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        struct encoding encoding;
        struct span text, bytes;

        assert_ok(encoding_decode_as(&text, &encoding, *state, saved[i], declared[i]));
        assert_string_equal(text.data, "café");
        assert_ok(encoding_encode(&bytes, *state, encoding, text));
        assert_true(span_equal(bytes, saved[i]));
    }
}

static void globs_keep_to_their_folders(void **state)
{
    (void)state;
    assert_true(path_matches("**/*.md", "a.md"));
    assert_true(path_matches("a/**/c/*.md", "a/b/c/c/d.md"));
    assert_true(path_matches("a/**", "a/b/c"));
    assert_false(path_matches("*.md", "a/b.md"));
    assert_false(path_matches("a/*", "a"));
}

static void paths_are_made_normal_and_relative(void **state)
{
    assert_string_equal(path_normalize(*state, "a//./b/../../../c/"), "../c");
    assert_string_equal(path_normalize(*state, "/../a"), "/a");
    assert_string_equal(path_relative(*state, "a/b", "a/c/d.md"), "../c/d.md");
    assert_null(path_within("/notes-old/a", "/notes"));
}

static void text_cannot_steer_a_terminal(void **state)
{
    assert_string_equal(text_printable(*state, "a\x1b[2J\n\xc2\x9b", false), "a\\x1b[2J\\x0a\\x9b");
    assert_string_equal(text_shorten(*state, "数据库端口", 3), "数据…");
    assert_string_equal(text_fold(*state, span_of(" a \r\n\tb ")), "a b");
}

static void a_runaway_pattern_gives_up(void **state)
{
    struct regex *regex = regex_builtin(*state, "^(a+)+$", 0);

    assert_int_equal(
        regex_find(NULL, regex, span_of("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"), 0),
        REGEX_GAVE_UP);
}

static void a_map_keeps_every_key_as_it_grows(void **state)
{
    struct map map = {0};

    for (int i = 0; i < 1000; i++)
        map_put(&map, *state, arena_printf(*state, "%d", i), arena_printf(*state, "%d", -i));
    for (int i = 0; i < 1000; i++)
        assert_string_equal(map_get(&map, arena_printf(*state, "%d", i)),
                            arena_printf(*state, "%d", -i));
    assert_null(map_get(&map, "1000"));
}

/* Of two letters, so that nearly every place looks likely at first. */
static void a_part_is_found_at_its_first_place(void **state)
{
    enum { LENGTH = 300 };
    char *text = arena_alloc(*state, LENGTH);

    for (size_t i = 0; i < LENGTH; i++)
        text[i] = i * i % 47 < 9 ? 'b' : 'a';
    for (size_t start = 0; start < LENGTH; start++) {
        for (size_t length = 1; length < 40 && start + length <= LENGTH; length++) {
            struct span part = {text + start, length};

            for (size_t end = start + length - 1; end <= LENGTH; end += 23)
                assert_ptr_equal(span_find((struct span){text, end}, part),
                                 memmem(text, end, part.data, length));
        }
    }
    assert_null(span_find((struct span){0}, span_of("a")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(dates_are_read_as_people_write_them),
        ARENA_TEST(unclear_dates_are_refused),
        ARENA_TEST(encodings_come_back_to_the_same_bytes),
        ARENA_TEST(globs_keep_to_their_folders),
        ARENA_TEST(paths_are_made_normal_and_relative),
        ARENA_TEST(text_cannot_steer_a_terminal),
        ARENA_TEST(a_runaway_pattern_gives_up),
        ARENA_TEST(a_map_keeps_every_key_as_it_grows),
        ARENA_TEST(a_part_is_found_at_its_first_place),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
