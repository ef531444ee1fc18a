#include "support.h"

#include "world/values.h"

static bool stands(struct arena *arena, const char *const row[3])
{
    struct written_values said = values_in_prose(arena, row[0]);

    if (said.count != 1)
        fail_msg("'%s' has %zu values", row[0], said.count);
    return value_stands_in(arena, said.items, row[1], row[2]);
}

static void one_value_has_many_spellings(void **state)
{
    static const char *const same[][3] = {
        {"15%", "0.15"},
        {"60 seconds", "60000"},
        {"60 seconds", "60_000", "TIMEOUT_MS"},
        {"a 5-minute wait", "5 * time.Minute"},
        {"two hours", "\"120m\""},
        {"10KB", "10 * 1024"},
        {"1 MiB", "1 << 20"},
        {"512 MB", "512Mi"},
        {"12,000 rows", "12000L"},
        {"128k tokens", "128000"},
        {"Go 1.22", "go 1.22.3"},
        {"React 18", "^18.2", "dependencies.react"},
        {"v2", "2"},
        {"at 02:30", "30 2 * * *"},
        {"port 443", "[80,443]"},
        {"Neo4j on 7687", "127.0.0.1:7687"},
    };

    for (size_t i = 0; i < COUNT_OF(same); i++) {
        if (!stands(*state, same[i]))
            fail_msg("'%s' is not found in '%s'", same[i][0], same[i][1]);
    }
}

static void near_values_differ(void **state)
{
    static const char *const different[][3] = {
        {"80", "8080"},        {"60 seconds", "60", "timeoutMs"},
        {"60 seconds", "60m"}, {"Python 3.1", "3.10"},
        {"1.22", "1.2.2"},     {"8 workers", "8.5"},
        {"4 nodes", "neo4j"},  {"10 items", "10 * 1024"},
        {"-1", "1"},           {"2026-07-01", "2026-07-02"},
        {"15%", "1.5"},        {"at 02:00", "10 2 * * *"},
    };

    for (size_t i = 0; i < COUNT_OF(different); i++) {
        if (stands(*state, different[i]))
            fail_msg("'%s' is found in '%s'", different[i][0], different[i][1]);
    }
    assert_int_equal(values_in_prose(*state, "Neo4j, S3, 2FA, x86_64, two-factor").count, 0);
}

static void a_new_value_is_written_as_the_old_one_was(void **state)
{
    static const char *const rows[][4] = {
        {"60 seconds", "60000", "90000", "90"},
        {"15%", "0.15", "0.2", "20"},
        {"10KB", "10 * 1024", "64 * 1024", "64"},
        {"Go 1.22", "1.22.3", "1.24.0", "1.24"},
        {"12,000", "12000", "1500000", "1,500,000"},
        {"3.11", ">=3.11", ">=3.12", "3.12"},
        {"10KB", "10240", "10000", NULL},
        {"3.11", ">=3.11", "<3.12", NULL},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct written_values said = values_in_prose(*state, rows[i][0]);
        const char *now = value_restate(*state, said.items, rows[i][1], rows[i][2], NULL);

        assert_string_equal(text_or(now, "nothing"), text_or(rows[i][3], "nothing"));
    }
}

static void quotes_and_spacing_make_no_other_value(void **state)
{
    assert_true(values_same(*state, "'10 * 1024'", "10240"));
    assert_true(values_same(*state, "a = 'b'", "a=\"b\""));
    assert_true(values_same(*state, "True", "true"));
    assert_false(values_same(*state, "3.1", "3.10"));
    assert_false(values_same(*state, "Info", "info"));
    assert_false(values_same(*state, "a b", "ab"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(one_value_has_many_spellings),
        ARENA_TEST(near_values_differ),
        ARENA_TEST(a_new_value_is_written_as_the_old_one_was),
        ARENA_TEST(quotes_and_spacing_make_no_other_value),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
