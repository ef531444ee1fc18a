#include "support.h"

#include "world/secret.h"

/* Made-up values, joined at run time so that no scanner takes this file for a leak. */
#define FILLER "q7Zk2LmX9vB4nR8tW1yC5dF3gH6jP0sA2eU4"

static void credentials_are_named_and_masked(void **state)
{
    static const struct {
        const char *before, *prefix, *value, *after, *kind;
    } cases[] = {
        {"Use ", "ghp_", FILLER, " to push.", "a GitHub token"},
        {"id=", "AKIA", "Q7ZK2LMX9VB4NR8T", "", "an AWS access key"},
        {"KEY ", "sk-ant-", "api03-" FILLER, "", "an API key"},
        {"postgres://app:", "", "s3cr3t@pw", "@db/main", "a password in an address"},
        {"db_password: ", "", "hunter2", "\nport: 1", "a password or key"},
        {"{\"apiKey\": \"", "", FILLER, "\"}", "a password or key"},
        {"AWS_SECRET_ACCESS_KEY=", "", "wJa/" FILLER, "", "a password or key"},
        {"password = '", "", "correct-horse-battery", "'", "a password or key"},
        {"password=", "", "Xk.*9fj\\w", "", "a password or key"},
        {"<password>", "", "Tr0ub4dor", "</password>", "a password or key"},
        {"Authorization: Bearer ", "", FILLER, "", "an authorization header"},
        {"The password for the staging db is ", "", "Tr0ub4dor&3", ".", "a password"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct span text = span_of(arena_printf(*state, "%s%s%s%s", cases[i].before,
                                                cases[i].prefix, cases[i].value, cases[i].after));

        assert_string_equal(text_or(secret_kind(text), text.data), cases[i].kind);
        assert_string_equal(
            secret_mask(*state, text).data,
            arena_printf(*state, "%s" SECRET_MASK "%s", cases[i].before, cases[i].after));
    }
}

static void a_plain_word_is_masked_but_raises_no_alarm(void **state)
{
    struct span settings = span_of("password: swordfish\r\nAPI_TOKEN=SOME_VALUE\ntoken: string\n");

    assert_null(secret_kind(settings));
    assert_string_equal(secret_mask(*state, settings).data,
                        "password: [masked]\r\nAPI_TOKEN=[masked]\ntoken: string\n");
}

static void a_masked_key_keeps_its_lines(void **state)
{
    const char *form = "-----BEGIN RSA %1$s-----\n%2$s\n-----END RSA %1$s-----\nport: 1\n";
    struct span key = span_of(arena_printf(*state, form, "PRIVATE KEY", FILLER "\n" FILLER));
    struct span masked = secret_mask(*state, key);

    assert_string_equal(masked.data, arena_printf(*state, form, "PRIVATE KEY", SECRET_MASK "\n"));
    assert_null(secret_kind(masked));
}

static void ordinary_text_is_left_alone(void **state)
{
    static const char *const texts[] = {
        "The API key lives in the ANTHROPIC_API_KEY variable.",
        "password: ${DB_PASSWORD}",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "max_tokens: 4096, token: 3600s",
        "api_key = os.environ[\"KEY\"]",
        "const token = this.session.token;",
        "{\"matches\": \"api_key=os\\\\.getenv\\\\(\"}",
        "grep -P 'token:\\s*\\w+' app.yaml",
        "(?s)API_KEY:.*USE_BEDROCK:.*USE_VERTEX:",
        "password: string;",
        "`OPENAI_API_KEY`: OpenAI key for embeddings",
        "DB_PASSWORD: ${DB_PASSWORD:?required}",
        "Password: stored in the team's vault",
        "The password is rotated every 90 days.",
        "private_key: /etc/app/server.pem",
        "api_key: <your key here>",
        "OPENAI_API_KEY=your-api-key-here",
        "postgres://user:password@localhost:5432/db",
        "The task-management-and-scheduling-service is at commit 9f56a23523aa41d7be01.",
        "Keys start with -----BEGIN PRIVATE KEY----- and a line break.",
        "password: [masked]",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (secret_kind(span_of(texts[i])))
            fail_msg("false alarm: %s", texts[i]);
}

static void secret_files_are_known_by_name(void **state)
{
    static const char *const secret[] = {".env",
                                         "app/.env.production",
                                         "prod.env",
                                         "deploy/id_ed25519",
                                         "tls/a.KEY",
                                         ".ssh/config",
                                         "credentials.json",
                                         "config/secrets.yml",
                                         ".aws/credentials",
                                         ".env.bak"};
    static const char *const plain[] = {".env.example", "id_rsa.pub",   "src/secret.c",   "keys.md",
                                        "environment",  "src/token.py", "config/api.yaml"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(secret); i++)
        if (!secret_path(secret[i]))
            fail_msg("missed: %s", secret[i]);
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (secret_path(plain[i]))
            fail_msg("false alarm: %s", plain[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(credentials_are_named_and_masked),
        ARENA_TEST(a_plain_word_is_masked_but_raises_no_alarm),
        ARENA_TEST(a_masked_key_keeps_its_lines),
        ARENA_TEST(ordinary_text_is_left_alone),
        ARENA_TEST(secret_files_are_known_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
