#include "support.h"

#include "check/correction.h"
#include "check/site.h"

/* A claim, and a quote from the last line of a file. */
struct quoted_case {
    const char *claim, *path, *text;
};

static struct fit fit_of(struct arena *arena, const struct quoted_case *row)
{
    struct evidence_file file = {arena, row->path, span_of(row->text), .claim = row->claim};
    struct exhibits evidence = {0};
    const char *last = row->text;
    size_t line = 1;

    for (; strchr(last, '\n'); line++)
        last = strchr(last, '\n') + 1;
    site_add_quote(&evidence, &file, line, last);
    return fit_judge(arena, row->claim, NULL, &evidence);
}

static void evidence_that_pins_a_claim_fits(void **state)
{
    static const struct quoted_case rows[] = {
        {"The API listens on port 8443.", "app.py", "PORT = 8443"},
        {"Requests time out after 60 seconds.", "a.ts", "const REQUEST_TIMEOUT_MS = 60_000;"},
        {"Uploads are limited to 10KB.", "a.go", "const maxUploadBytes = 10 * 1024"},
        {"Backups are kept for 90 days.", "app.toml", "[backup]\ndays = 90"},
        {"The discount is 15%.", "a.rb", "DISCOUNT = 0.15 # was 0.1"},
        {"Neo4j has 4 workers.", "neo4j.yaml", "workers: 4"},
        {"TypeScript's strict mode is on.", "tsconfig.yaml", "strict: true"},
        {"Password login is disabled.", "sshd_config", "PasswordAuthentication no"},
        {"The database is PostgreSQL 15.", "compose.yml", "db:\n  image: postgres:15-alpine"},
        {"`parse` is in `src/io.c`.", "src/io.c", "int parse(void)"},
        {"`Client.retries` defaults to three.", "a.py", "class Client:\n    retries: int = 3"},
        {"The README says that the port is 80.", "README.md", "Port: 80"},
        {"The API listens on port 8443.", "app.py", "SERVER_PORT = 8443"},
        {"Titles are cut at 32 characters.", "a.py", "TITLE_LENGTH = 32"},
        {"The tests use port 81.", "a.py", "TEST_PORT = 81"},
        {"The example file sets the port to 80.", ".env.example", "PORT=80"},
        {"The database is Postgres 15.", "c.yml", "db:\n  POSTGRES_DB: a\n  image: postgres:15"},
        {"Lint with `make lint`.", "Makefile", "lint: ruff"},
        {"The output dir is `dist`.", "a.yml", "outDir: dist"},
        {"The base image is `alpine`.", "Dockerfile", "FROM alpine"},
        {"Backups are deleted after 30 days.", "a.yml", "backup:\n  days: 30"},
        {"A page holds at most 20 results.", "a.go", "const MaximumResults = 20"},
        {"`KIND_DRAFT` is `draft`.", "a.py", "KIND_DRAFT = 'draft'"},
        {"The default size of a page is 9.", "a.py", "DEFAULT_SIZE = 3\nPAGE_SIZE = 9"},
        {"Die Anwendung nutzt Port 8443.", "app.env", "PORT=8443"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fit fit = fit_of(*state, &rows[i]);

        if (fit.grade != FIT_WHOLE)
            fail_msg("%s: it %s", rows[i].claim, fit.gap);
    }
}

static void each_gap_is_named(void **state)
{
    static const struct {
        struct quoted_case row;
        const char *gap;
    } rows[] = {
        {{"The moon is made of cheese.", "state", "active"}, "shares nothing"},
        {{"The port is 80.", "a.yaml", "port: 8080"}, "does not pin 80"},
        {{"Port 80 has 4 workers.", "a.yaml", "port: 80"}, "does not pin 4"},
        {{"The log level is debug.", "a.yaml", "log:\n  level: info"}, "pins \"info\""},
        {{"The region is us-west-1.", "a.yaml", "region: us-east-1"}, "`us-west-1`"},
        {{"The target is ES2020.", "a.yaml", "target: ES2022"}, "ES2022"},
        {{"Strict mode is on.", "a.yaml", "strict: false"}, "says no"},
        {{"The port is not 80.", "a.yaml", "port: 80"}, "denial"},
        {{"`MAX` is 50.", "a.py", "OLD_MAX = 50"}, "`MAX`"},
        {{"Backups are kept for 30 days.", "a.toml", "[backup]\nretries = 30"}, "shows nothing"},
        {{"The port is 80 and all is encrypted.", "a.yaml", "port: 80"}, "encrypted"},
        {{"It is on port 80 behind nginx.", "a.yaml", "port: 80"}, "nginx"},
        {{"`PriceBasket` adds up the cart.", "a.py", "class PriceBasket:"}, "cart"},
        {{"The read timeout is 30.", "a.py", "READ_TIMEOUT = 5\nCONNECT_TIMEOUT = 30"}, "READ_"},
        {{"The API's port is 80.", "a.yml", "api:\n  port: 90\nweb:\n  port: 80"}, "api.port"},
        {{"The database listens on port 80.", "api.yaml", "port: 80"}, "database"},
        {{"The billing service listens on port 80.", "api.yaml", "port: 80"}, "billing"},
        {{"The port is 80.", "a.py", "LEGACY_PORT = 80"}, "legacy"},
        {{"The upload window is 300 ms.", "a.ts", "const DEBOUNCE_MS = 300"}, "upload"},
        {{"The search tool is named `edit`.", "a.go", "const EditToolName = \"edit\""}, "search"},
        {{"The linter's command is `node`.", "a.yml", "docs:\n  command: node"}, "docs"},
        {{"The worker's name is `shop`.", "a.yml", "name: shop"}, "worker"},
        {{"The feed format is `xml`.", "a.py", "FEED_FORMAT = 'atom'\nMAP_FORMAT = 'xml'"}, "FEED"},
        {{"The default depth is 2.", "a.py", "DEFAULT_DEPTH = 3\nREQUIRED_DEPTH = 2"}, "DEFAULT_"},
        {{"The default limit is 90.", "a.py", "DEFAULT_LIMIT = 20\nMAX_LIMIT = 90"}, "DEFAULT_"},
        {{"The app file is `b.ini`.", "a.py", "APP_FILE = 'app.ini'\nSKIN_FILE = 'b.ini'"}, "APP_"},
        {{"The dialect is `mysql`.", "a.go", "const DialectMysql = \"mysql\""}, "only gives"},
        {{"The backups were deleted after 30 days.", "a.yml", "backup:\n  days: 30"}, "denial"},
        {{"The fallback is `a.yml`.", ".gitignore", "a.yml"}, "fallback"},
        {{"There are 64 workers.", "a.yml", "worker_connections: 64"}, "connections"},
        {{"The short name is `Shop`.", "a.tsx", "<h1 className={big}>\n  Shop"}, "short"},
        {{"The root dir is `dist`.", "a.yml", "outDir: dist"}, "root"},
        {{"The port is 80.", ".env.example", "PORT=80"}, "an example"},
        {{"The port is 80.", "app.sample.yaml", "port: 80"}, "an example"},
        {{"`tags.draft` is `new`.", "a.yml", "tags:\n  draft: new\n  my-draft: new"}, "tags.draft"},
        {{"Lint with `make lint`.", "Makefile", "all: lint"}, "`make lint`"},
        {{"`TOOL` is `write`.", "write.go", "const TOOL = \"edit\""}, "`write`"},
        {{"The tool name is write.", "write.go", "const toolName = \"edit\""}, "edit"},
        {{"`MODE` is `fast`.", "a.py", "if MODE == 'fast':"}, "`fast`"},
        {{"The image type is `svg`.", "a.yml", "image:\n  type: png\n  old_type: svg"}, "png"},
        {{"`app mail reply` exists.", "a.go", "  app mail reply <id>"}, "help text"},
        {{"Lint runs on `arm`.", "a.yml", "lint:\n  on: arm\nbuild:\n  on: arm"}, "lint"},
        {{"The port is 80.", "a.py", "# PORT = 80"}, "a comment"},
        {{"The port is 80.", "a.py", "PORT = 90  # was 80"}, "does not pin 80"},
        {{"The port is 80.", "a.swift", "let js = \"\"\"\n  // const PORT = 80"}, "a comment"},
        {{"The port is 80.", "docs/a.md", "port: 80"}, "documentation"},
        {{"The port is 80.", "tests/data/a.yml", "port: 80"}, "a test"},
        {{"The port is 80.", "a.py", "add('--port', help='The port (80)')"}, "help text"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fit fit = fit_of(*state, &rows[i].row);

        if (fit.grade == FIT_WHOLE || !strstr(fit.gap, rows[i].gap))
            fail_msg("%s: it %s", rows[i].row.claim, text_or(fit.gap, "fits"));
    }
}

static void only_a_plain_fact_is_corrected(void **state)
{
    static const char *const rows[][5] = {
        {"It listens on port 8443.", "port", "8443", "9000", "It listens on port 9000."},
        {"The timeout is 60 seconds.", "timeout_ms", "60000", "90000",
         "The timeout is 90 seconds."},
        {"It needs Go 1.2.", "go", "1.2", "1.20", "It needs Go 1.20."},
        {"It has four workers.", "workers", "4", "8", "It has 8 workers."},
        {"It logs at info.", "log", "info", "debug", "It logs at debug."},
        {"Port是8443。", "port", "8443", "9000", "Port是9000。"},
        {"`debug` must always be `no`.", "debug", "no", "yes"},
        {"We pin Python 3.11 because it is fast.", "python", "3.11", "3.12"},
        {"The port is 443, so it needs root.", "port", "443", "8443"},
        {"There are 12 tests, not 120.", "tests", "12", "13"},
        {"Run 4 workers on 4 cores.", "workers", "4", "8"},
        {"It needs Python 3.12.", "python", "12", "13"},
        {"The café is open.", "caf", "caf", "bar"},
        {"It has 4 workers.", "retries", "4", "8"},
        {"It has 4 workers.", "workers", "4", "0"},
        {"It has 4 workers.", "workers", "4", "4.0"},
        {"It has 4 workers.", "workers", "4", "${WORKERS}"},
        {"It has 4 workers.", "workers", "4", "auto"},
        {"It logs at info.", "log", "info", "'INFO'"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct exhibit was = {.subject = rows[i][1], .value = rows[i][2]};
        const char *corrected = correction_of(*state, rows[i][0], NULL, &was, rows[i][3]);

        assert_string_equal(text_or(corrected, rows[i][0]), text_or(rows[i][4], rows[i][0]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(evidence_that_pins_a_claim_fits),
        ARENA_TEST(each_gap_is_named),
        ARENA_TEST(only_a_plain_fact_is_corrected),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
