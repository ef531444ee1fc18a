#include "scratch_world.h"

#include "probe/sandbox.h"

static struct check_result expect(struct scratch_world *world, enum check_outcome outcome,
                                  const char *check)
{
    struct check_result result;

    check_run_for(&result, world->arena, world->prober, world_json(world, check),
                  &(struct check_claim){0});
    if (result.outcome != outcome)
        fail_msg("%s is %s: %s", check, check_outcome_name(result.outcome), result.observed);
    return result;
}

static void mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"'file'", "is a map"},
        {"{'exists': true}", "needs one probe"},
        {"{'file': 'a'}", "needs one expectation"},
        {"{'file': 'a', 'glob': 'b', 'count': 1}", "not file and glob"},
        {"{'file': 'a', 'contains': 'b'}", "no key 'contains'"},
        {"{'file': 'a', 'count': 1}", "does not go with"},
        {"{'file': 'a', 'exists': 'maybe'}", "true or false"},
        {"{'file': 'a', 'matches': '('}", "bad pattern"},
        {"{'file': 'a', 'matches': ['a-z']}", "in quotes"},
        {"{'file': 'a', 'capture': 'a', 'equals': 'a'}", "needs a group"},
        {"{'glob': '*', 'count': '=> 1'}", "a bound"},
        {"{'run': 'ls -l', 'status': 0}", "list of arguments"},
        {"{'url': 'file:///a', 'status': 200}", "http://"},
        {"{'vault': 'size', 'equals': '1'}", "one of notes"},
    };
    struct scratch_world *world = *state;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(check_validate(world->arena, world_json(world, cases[i][0])), cases[i][1]);
        expect(world, CHECK_UNKNOWN, cases[i][0]);
    }
}

static void files_are_measured(void **state)
{
    struct check_result changed =
        expect(*state, CHECK_FAIL,
               "{'file': 'config/api.yaml', 'capture': 'port: (\\\\d+)', 'equals': 9000}");

    assert_string_equal(changed.expected, "9000");
    assert_string_equal(changed.value, "8443");
    assert_string_equal(changed.pointer, "config/api.yaml:2");
    expect(*state, CHECK_PASS,
           "{'file': 'config/api.yaml', 'matches': '^port: 8443$', 'url': null}");
    expect(*state, CHECK_FAIL, "{'file': 'config/api.yaml', 'lacks': 'port'}");
    expect(*state, CHECK_PASS, "{'file': 'gone', 'exists': 'no'}");
    expect(*state, CHECK_FAIL, "{'file': 'gone', 'exists': true}");
    assert_null(expect(*state, CHECK_FAIL, "{'file': 'gone', 'equals': 'a'}").value);
    expect(*state, CHECK_FAIL, "{'file': 'gone', 'lacks': 'a'}");
    world_shell(*state, "touch -d '3 days ago' config/api.yaml");
    expect(*state, CHECK_FAIL, "{'file': 'config/api.yaml', 'newer_than': '2d'}");
    expect(*state, CHECK_PASS, "{'file': 'config/api.yaml', 'newer_than': '1w'}");
}

static void files_are_read_as_people_save_them(void **state)
{
    world_shell(*state, "printf 'a\\r\\ncafé\\r\\n' | iconv -f UTF-8 -t UTF-16 > wide.txt;"
                        "printf 'a\\r\\ncaf\\351\\r\\n' > narrow.txt");
    expect(*state, CHECK_PASS, "{'file': 'wide.txt', 'equals': 'a\\ncafé'}");
    expect(*state, CHECK_UNKNOWN, "{'file': 'narrow.txt', 'lacks': 'café'}");
    expect(*state, CHECK_UNKNOWN, "{'file': 'narrow.txt', 'capture': '^(c.*)$', 'equals': 'cafe'}");
    expect(*state, CHECK_PASS, "{'file': 'narrow.txt', 'matches': '^a$'}");
    expect(*state, CHECK_PASS, "{'file': 'narrow.txt', 'encoding': 'latin1', 'matches': 'café'}");
}

static void what_cannot_be_seen_is_unknown(void **state)
{
    world_write(*state, ".env", "A=1\n");
    world_write(*state, "db.yaml", "password: beluga99\nport: 1\n");
    expect(*state, CHECK_UNKNOWN, "{'file': 'a', 'root': 'absent', 'exists': true}");
    expect(*state, CHECK_UNKNOWN, "{'file': '../nothing', 'exists': false}");
    expect(*state, CHECK_UNKNOWN, "{'file': 'CLAUDE.md', 'matches': '9000'}");
    expect(*state, CHECK_UNKNOWN, "{'glob': 'memory/*.md', 'count': 1}");
    expect(*state, CHECK_UNKNOWN, "{'glob': '../*', 'count': 1}");
    expect(*state, CHECK_UNKNOWN, "{'file': '.env', 'lacks': 'B'}");
    expect(*state, CHECK_UNKNOWN, "{'file': 'db.yaml', 'lacks': 'beluga'}");
    expect(*state, CHECK_UNKNOWN, "{'file': 'db.yaml', 'capture': 'word: (.*)', 'equals': 'x'}");
    expect(*state, CHECK_PASS, "{'file': 'db.yaml', 'matches': 'port: 1'}");
    expect(*state, CHECK_PASS, "{'file': '.env', 'exists': true}");
}

static void globs_count_as_a_shell_does(void **state)
{
    world_shell(*state, "mkdir -p src/deep/er; touch src/a.c src/a.h src/.keep src/deep/er/b.c;"
                        "ln -s .. src/deep/loop");
    expect(*state, CHECK_PASS, "{'glob': 'src/*', 'count': '3'}");
    expect(*state, CHECK_PASS, "{'glob': 'src/*/', 'count': 1}");
    expect(*state, CHECK_PASS, "{'glob': '**/*.c', 'count': 2}");
    expect(*state, CHECK_PASS, "{'glob': './src/*.{c,h}', 'count': 2}");
    expect(*state, CHECK_PASS, "{'glob': 'src/a.c', 'count': 1}");
    expect(*state, CHECK_PASS, "{'glob': 'gone/*', 'count': '< 1'}");
    assert_null(expect(*state, CHECK_FAIL, "{'glob': 'src/*.c', 'count': '> 1'}").value);
    assert_string_equal(expect(*state, CHECK_FAIL, "{'glob': 'src/**/*.c', 'count': 5}").value,
                        "2");
    expect(*state, CHECK_PASS, "{'vault': 'notes', 'count': 2}");
    expect(*state, CHECK_PASS, "{'vault': 'claims:memory/', 'equals': '2'}");
}

static void a_hindered_command_proves_nothing(void **state)
{
    struct scratch_world *world = *state;

    if (error_failed(sandbox_check(world->prober)))
        skip();
    expect(world, CHECK_PASS, "{'run': ['grep', '-c', 'port', 'config/api.yaml'], 'equals': 1}");
    expect(world, CHECK_FAIL, "{'run': ['test', '-f', 'gone'], 'status': '0'}");
    assert_null(expect(world, CHECK_FAIL, "{'run': ['cat', 'gone'], 'equals': '1'}").value);
    expect(world, CHECK_UNKNOWN, "{'run': ['cat', 'gone'], 'lacks': 'x'}");
    expect(world, CHECK_UNKNOWN, "{'run': ['no-such-program'], 'status': 0}");
    expect(world, CHECK_UNKNOWN, "{'run': ['sh', '-c', 'no-such-program | wc -l'], 'equals': 3}");
    expect(world, CHECK_UNKNOWN, "{'run': ['sh', '-c', 'ls memory | wc -l'], 'equals': 1}");
    expect(world, CHECK_UNKNOWN, "{'run': ['sh', '-c', 'ls *.md | wc -l'], 'equals': 1}");
    expect(world, CHECK_UNKNOWN, "{'run': ['touch', 'new'], 'status': 0}");
    expect(world, CHECK_UNKNOWN, "{'run': ['git', 'log'], 'matches': 'x'}");
    expect(world, CHECK_UNKNOWN, "{'run': ['test', '-f', 'CLAUDE.md'], 'status': 0}");
}

static void checks_that_cannot_fail_are_known(void **state)
{
    static const char *const idle[] = {
        "{'glob': '*.c', 'count': '>= 0'}",
        "{'file': '.', 'exists': true}",
        "{'file': 'config/api.yaml', 'matches': '.*'}",
        "{'file': 'config/api.yaml', 'matches': '8443|\\\\w'}",
        "{'file': 'config/api.yaml', 'capture': '(x?)', 'equals': ''}",
        "{'file': 'config/api.yaml', 'lacks': '(?!)'}",
        "{'file': 'config/api.yaml', 'lacks': 'a^b'}",
        "{'file': 'config/api.yaml', 'newer_than': '99999d'}",
        "{'run': ['true'], 'status': 0}",
        "{'run': ['expr', '1', '+', '1'], 'equals': '2'}",
        "{'run': ['sh', '-c', 'test -d config && echo 9000'], 'equals': '9000'}"};
    static const char *const useful[] = {
        "{'glob': '*.c', 'count': '>= 1'}", "{'file': 'config/api.yaml', 'matches': 'port: 8443'}",
        "{'file': 'config/api.yaml', 'lacks': '(?i)^\\\\s*(?:debug|trace):\\\\s+[0-9]{2,}\\\\b$'}",
        "{'run': ['grep', '-q', '8443', 'config/api.yaml'], 'status': 0}"};
    struct scratch_world *world = *state;
    bool runs = !error_failed(sandbox_check(world->prober));

    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (runs || !strstr(idle[i], "run"))
            assert_fails(check_can_fail(world->arena, world->prober, world_json(world, idle[i])),
                         "cannot fail");
    for (size_t i = 0; i < COUNT_OF(useful); i++)
        if (runs || !strstr(useful[i], "run"))
            assert_ok(check_can_fail(world->arena, world->prober, world_json(world, useful[i])));
}

static void a_check_reads_what_was_cited(void **state)
{
    static const struct {
        const char *tool, *arguments, *quote, *check;
        bool reads;
    } cases[] = {
        {"grep", "{'pattern': '.'}", "8443", "{'file': './config/api.yaml', 'matches': '8'}", true},
        {"grep", "{'pattern': '.'}", "8443", "{'file': 'other.txt', 'matches': '8'}", false},
        {"grep", "{'pattern': '.'}", "8443", "{'vault': 'notes', 'count': 2}", false},
        {"grep", "{'pattern': '.'}", "8443", "{'run': ['cat', 'other.txt'], 'status': 0}", false},
        {"grep", "{'pattern': 'x9'}", "", "{'file': 'other.txt', 'lacks': 'x9'}", true},
        {"list", "{'path': 'config'}", "api.yaml", "{'glob': 'config/*', 'count': 1}", true},
        {"list", "{'path': 'config'}", "api.yaml", "{'glob': '*.txt', 'count': 1}", false},
        {"stat", "{'path': 'gone'}", "", "{'file': 'gone', 'exists': false}", true},
    };
    struct scratch_world *world = *state;

    world_write(world, "other.txt", "8\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct observation seen;
        struct sighting sighting;

        probe_run(&seen, world->arena, world->prober, cases[i].tool,
                  world_json(world, cases[i].arguments));
        assert_ok(observation_cite(&sighting, world->arena, &seen, cases[i].quote));
        if (check_reads(world->arena, world->prober, world_json(world, cases[i].check), &seen,
                        &sighting) != cases[i].reads)
            fail_msg("wrong for %s", cases[i].check);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(mistakes_are_named),
        WORLD_TEST(files_are_measured),
        WORLD_TEST(files_are_read_as_people_save_them),
        WORLD_TEST(what_cannot_be_seen_is_unknown),
        WORLD_TEST(globs_count_as_a_shell_does),
        WORLD_TEST(a_hindered_command_proves_nothing),
        WORLD_TEST(checks_that_cannot_fail_are_known),
        WORLD_TEST(a_check_reads_what_was_cited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
