#include "support.h"

#include "change/new_value.h"

static void the_old_value_must_stand_once_as_a_whole_word(void **state)
{
    static const char *const cases[][4] = {
        {"It listens on port 8443.", "8443", "9000", "It listens on port 9000."},
        {"Use `localhost:8443/api`.", "8443", "9000", "Use `localhost:9000/api`."},
        {"Use 10.0.0.1:8443.", "8443", "9000", "Use 10.0.0.1:9000."},
        {"There are 12 tests, not 120.", "12", "13", "There are 13 tests, not 120."},
        {"端口是8443。", "8443", "9000", "端口是9000。"},
        {"It needs Python 3.11.", "3.11", "3.12", "It needs Python 3.12."},
        {"It needs Python 3.11.2.", "3.11", "3.12", NULL},
        {"It needs Python 3.12.", "12", "13", NULL},
        {"It runs at 02:30.", "30", "45", NULL},
        {"It holds 12,000 rows.", "12", "13", NULL},
        {"Run 4 workers on 4 cores.", "4", "8", NULL},
        {"The café is open.", "caf", "bar", NULL},
        {"It has four workers.", "4", "8", NULL},
        {"It has 4 workers.", "4", "0", NULL},
        {"It has 4 workers.", "4", "4.0", NULL},
        {"It has 4 workers.", "4", "${WORKERS}", NULL},
        {"It logs at info.", "info", "'INFO'", NULL},
        {"It logs at info.", "info", "debug", "It logs at debug."},
        {"It needs Go 1.2.", "1.2", "1.20", "It needs Go 1.20."},
        {"It has 4 workers.", "4", NULL, NULL},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct memory memory = {
            .claim = &(struct claim){0}, .text = cases[i][0], .check_is_written = true};
        struct measurement measurement = {
            .memory = &memory,
            .result = {.outcome = CHECK_FAIL, .expected = cases[i][1], .value = cases[i][2]}};

        assert_string_equal(text_or(new_value_wording(*state, &measurement), memory.text),
                            text_or(cases[i][3], memory.text));
        memory.check_is_written = false;
        assert_null(new_value_wording(*state, &measurement));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(the_old_value_must_stand_once_as_a_whole_word)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
