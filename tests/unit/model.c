/* Settings only: nothing here sends a request. */
#include "support.h"

#include "net/http.h"
#include "net/model.h"

#include <stdlib.h>

/* Single quotes stand for double ones. */
static json_t *object(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    json_t *value;
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    assert_ok(json_parse(&value, arena, span_of(copy)));
    return value;
}

static struct model *configured(struct arena *arena, const char *settings, const char *flags)
{
    struct model *model;
    assert_ok(model_configure(&model, arena, object(arena, settings), object(arena, flags)));
    return model;
}

static void addresses_are_completed(void **state)
{
    const char *cases[][3] = {
        {"openai", "http://localhost:1", "http://localhost:1/v1/chat/completions"},
        {"openai", "http://localhost:1/v1/", "http://localhost:1/v1/chat/completions"},
        {"openai", "http://localhost/x?v=1", "http://localhost/x/chat/completions?v=1"},
        {"openai-responses", "http://localhost/v1/responses", "http://localhost/v1/responses"},
        {"anthropic", "http://localhost:1", "http://localhost:1/v1/messages"},
        {"anthropic", "http://localhost:1/v1", "http://localhost:1/v1/messages"},
        {"anthropic", "http://localhost/proxy", "http://localhost/proxy/v1/messages"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *flags = arena_printf(*state, "{'provider': '%s', 'url': '%s', 'model': 'm'}",
                                         cases[i][0], cases[i][1]);
        assert_string_equal(configured(*state, "{}", flags)->url, cases[i][2]);
    }
}

static void a_key_goes_only_where_it_was_meant_to(void **state)
{
    const char *settings = "{'url': 'https://a.invalid/v1', 'model': 'm', 'key_variable': 'A_KEY'}";
    setenv("A_KEY", "made-up", 1);
    assert_string_equal(configured(*state, settings, "{'model': 'n'}")->key_variable, "A_KEY");
    assert_null(configured(*state, settings, "{'url': 'https://b.invalid/v1'}")->key_variable);

    struct model *model;
    unsetenv("ANTHROPIC_API_KEY");
    assert_fails(model_configure(&model, *state, object(*state, settings),
                                 object(*state, "{'provider': 'anthropic', 'model': 'm'}")),
                 "$ANTHROPIC_API_KEY is not set");
}

static void a_gateways_key_is_kept_from_the_maker(void **state)
{
    const char *maker = "{'url': 'https://api.openai.com/v1', 'model': 'm'}";
    struct model *model;

    setenv("OPENAI_API_KEY", "made-up", 1);
    setenv("OPENAI_BASE_URL", "https://gateway.invalid/v1", 1);
    assert_string_equal(configured(*state, "{'provider': 'openai', 'model': 'm'}", "{}")->url,
                        "https://gateway.invalid/v1/chat/completions");
    assert_fails(model_configure(&model, *state, object(*state, maker), NULL), "gateway.invalid");
    unsetenv("OPENAI_BASE_URL");
    assert_string_equal(configured(*state, maker, "{}")->key_variable, "OPENAI_API_KEY");
    assert_null(configured(*state, maker, "{'url': 'http://api.openai.com/v1'}")->key_variable);
    unsetenv("OPENAI_API_KEY");
}

static void an_address_overrides_an_agent_program(void **state)
{
    const struct model *model =
        configured(*state, "{'command': 'sh'}", "{'url': 'http://localhost:1', 'model': 'm'}");
    assert_string_equal(model->provider, "openai");
    assert_int_equal(model->command.count, 0);
}

static void bad_settings_name_their_cause(void **state)
{
    const char *cases[][2] = {
        {"{'model': 'm'}", "--provider"},
        {"{'provider': 'olama', 'model': 'm'}", "no provider 'olama'"},
        {"{'url': 'http://localhost'}", "--model"},
        {"{'url': 'localhost:1', 'model': 'm'}", "http://"},
        {"{'url': 'http://localhost', 'model': 'm', 'key_variable': 'sk-abc'}", "never the key"},
        {"{'url': 'http://localhost', 'model': 'm', 'timeout': 'soon'}", "timeout: 'soon'"},
        {"{'url': 'http://localhost', 'model': 'm', 'retries': -1}", "retries"},
        {"{'provider': 'command'}", "--command"},
        {"{'command': 'no-such-agent --quiet'}", "no-such-agent"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct model *model;
        assert_fails(model_configure(&model, *state, object(*state, cases[i][0]), NULL),
                     cases[i][1]);
    }
    assert_null(configured(*state, "{'timeout': 5}", "{}"));
}

static void loopback_is_known_by_address_not_by_prefix(void **state)
{
    (void)state;
    assert_true(http_is_loopback("127.0.0.2"));
    assert_true(http_is_loopback("[::1]"));
    assert_false(http_is_loopback("127.0.0.1.invalid"));
    assert_false(http_is_loopback("localhost.invalid"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(addresses_are_completed),
        ARENA_TEST(a_key_goes_only_where_it_was_meant_to),
        ARENA_TEST(a_gateways_key_is_kept_from_the_maker),
        ARENA_TEST(an_address_overrides_an_agent_program),
        ARENA_TEST(bad_settings_name_their_cause),
        ARENA_TEST(loopback_is_known_by_address_not_by_prefix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
