/* Live text, and the definitions in it. */
#include "support.h"

#include "base/text.h"
#include "world/live.h"
#include "world/symbols.h"

static void comments_go_and_strings_stay(void **state)
{
    static const char *const cases[][3] = {
        {"a.c", "a /* b */ \"// c\" // d", "a \"// c\""},
        {"a.rs", "fn f<'a>(x: &'a str) // it's", "fn f<'a>(x: &'a str)"},
        {"a.go", "x := `a\\` // b", "x := `a\\`"},
        {"a.js", "u = `http://a\n/* b */` // c", "u = `http://a /* b */`"},
        {"a.py", "def f():\n  \"\"\"a\"\"\"\n  x = \"\"\"#b\"\"\" # c",
         "def f(): x = \"\"\"#b\"\"\""},
        {"a.sh", "echo $# a#b # c", "echo $# a#b"},
        {"a.yaml", "a: it's # b\n# c: 1", "a: it's"},
        {"a.php", "#[Route] # a", "#[Route]"},
        {"deploy", "#!/bin/sh\nx=1 # a", "x=1"},
        {"a.unknown", "  # a\nb # c", "b # c"},
        {"a.md", "# a", "# a"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_fold(*state, live_text(*state, cases[i][0], span_of(cases[i][1]))),
                            cases[i][2]);
}

static void a_path_tells_what_a_file_is_for(void **state)
{
    (void)state;
    assert_int_equal(file_purpose("src/main/java/com/example/App.java"), PURPOSE_LIVE);
    assert_int_equal(file_purpose("requirements.txt"), PURPOSE_LIVE);
    assert_int_equal(file_purpose("backup.log.1"), PURPOSE_LIVE);
    assert_int_equal(file_purpose("pkg/cart_test.go"), PURPOSE_TEST);
    assert_int_equal(file_purpose("tests/fixtures/app.toml"), PURPOSE_FIXTURE);
    assert_int_equal(file_purpose("app.toml.bak"), PURPOSE_FIXTURE);
    assert_int_equal(file_purpose("README"), PURPOSE_DOCUMENT);
    assert_int_equal(file_purpose("CHANGELOG.md"), PURPOSE_CHANGELOG);
    assert_int_equal(file_purpose("web/node_modules/a/b.js"), PURPOSE_VENDORED);
}

static void values_are_read_as_each_language_writes_them(void **state)
{
    static const char *const cases[][2] = {
        {"#define LIMIT 50", "50"},
        {"pub const LIMIT: usize = 10 * 1024;", "10 * 1024"},
        {"\tLIMIT time.Duration = 30 * time.Second", "30 * time.Second"},
        {"private static final int LIMIT = 5_000;", "5_000"},
        {"static let LIMIT: Double = 0.5", "0.5"},
        {"LIMIT = int(os.getenv(\"L\", \"8\"))", "8"},
        {"    LIMIT: int = Field(default=3, ge=1)", "3"},
        {"const LIMIT = Number(process.env.L) || 9;", "9"},
        {"  'LIMIT' => 'high',", "high"},
        {"  \"LIMIT\": true,", "true"},
        {"LIMIT = 5 + extra", NULL},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct definitions found = symbol_definitions(*state, span_of(cases[i][0]), "LIMIT");

        assert_int_equal(found.count, 1);
        assert_true(text_equal(found.items[0].value, cases[i][1]));
    }
}

static void a_use_is_no_definition(void **state)
{
    static const char *const uses[] = {"if LIMIT == 5:",  "x = LIMIT(3)",        "return LIMIT(3)",
                                       "LIMIT += 1",      "from a import LIMIT", "NO_LIMIT = 5",
                                       "const x = LIMIT;"};

    for (size_t i = 0; i < COUNT_OF(uses); i++)
        assert_int_equal(symbol_definitions(*state, span_of(uses[i]), "LIMIT").count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(comments_go_and_strings_stay),
        ARENA_TEST(a_path_tells_what_a_file_is_for),
        ARENA_TEST(values_are_read_as_each_language_writes_them),
        ARENA_TEST(a_use_is_no_definition),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
