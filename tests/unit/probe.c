#include "scratch_world.h"

#include "probe/sandbox.h"

static struct observation look(struct scratch_world *world, const char *tool, const char *arguments)
{
    struct observation seen, stored;

    probe_run(&seen, world->arena, world->prober, tool, world_json(world, arguments));
    assert_ok(
        observation_from_json(&stored, world->arena, observation_to_json(world->arena, &seen)));
    return stored;
}

static const char *expect(struct scratch_world *world, enum observation_state state,
                          const char *tool, const char *arguments)
{
    struct observation seen = look(world, tool, arguments);

    if (seen.state != state)
        fail_msg("%s %s is %s: %s", tool, arguments, observation_state_name(seen.state),
                 observation_format(world->arena, &seen));
    return seen.found;
}

static const char *pointer_to(struct scratch_world *world, const char *tool, const char *arguments,
                              const char *quote)
{
    struct observation seen = look(world, tool, arguments);
    struct sighting sighting;

    assert_ok(observation_cite(&sighting, world->arena, &seen, quote));
    return sighting.pointer;
}

static void expect_uncitable(struct scratch_world *world, const char *tool, const char *arguments,
                             const char *quote, const char *cause)
{
    struct observation seen = look(world, tool, arguments);

    assert_fails(observation_cite(&(struct sighting){0}, world->arena, &seen, quote), cause);
}

static void expect_unseen(struct scratch_world *world, const char *word, const char *tool,
                          const char *arguments)
{
    struct observation seen = look(world, tool, arguments);
    const char *shown = observation_format(world->arena, &seen);

    if (strstr(shown, word))
        fail_msg("%s %s shows: %s", tool, arguments, shown);
}

static void need_sandbox(struct scratch_world *world)
{
    if (error_failed(sandbox_check(world->prober)))
        skip();
}

static void quotes_point_to_their_line(void **state)
{
    assert_string_equal(pointer_to(*state, "read", "{'path': 'config/api.yaml'}", "port:  8443"),
                        "config/api.yaml:2");
    assert_string_equal(
        pointer_to(*state, "read", "{'path': './config/api.yaml', 'from': '-1'}", "8443"),
        "config/api.yaml:2");
    assert_string_equal(pointer_to(*state, "read", "{'path': 'config/api.yaml'}", "api port"),
                        "config/api.yaml:1");
    assert_string_equal(pointer_to(*state, "grep", "{'pattern': 'port'}", "port: 8443"),
                        "config/api.yaml:2");
    assert_string_equal(pointer_to(*state, "list", "{'path': 'config'}", "api.yaml"),
                        "config/api.yaml");
    assert_string_equal(pointer_to(*state, "stat", "{'path': 'gone.txt'}", ""), "gone.txt");
}

static void only_what_was_found_can_be_quoted(void **state)
{
    const char *file = "{'path': 'config/api.yaml'}";

    expect_uncitable(*state, "read", file, "port: 9000", "does not stand");
    expect_uncitable(*state, "read", file, "port: 84", "does not stand");
    expect_uncitable(*state, "read", file, "", "must hold its words");
    expect_uncitable(*state, "read", file, ":", "must hold its words");
    expect_uncitable(*state, "grep", "{'pattern': 'port: 9000'}", "port: 9000", "found nothing");
    expect_uncitable(*state, "read", "{'path': 'gone.txt'}", "", "an error");
    expect_uncitable(*state, "grep", "{'pattern': 'x', 'path': 'gone'}", "", "an error");
    expect_uncitable(*state, "read", "{'path': '.env'}", "", "a refusal");
}

static void a_long_result_is_cut_and_shows_nothing(void **state)
{
    world_shell(*state, "seq 20000 > numbers.txt");
    expect_uncitable(*state, "read", "{'path': 'numbers.txt'}", "7", "cut off");
    expect(*state, OBSERVATION_CUT, "grep", "{'pattern': '1'}");
    assert_string_equal(expect(*state, OBSERVATION_COMPLETE, "read",
                               "{'path': 'numbers.txt', 'from': 19999, 'lines': 9}"),
                        "19999\n20000\n");
}

static void a_search_that_finds_nothing_tells_of_links(void **state)
{
    struct scratch_world *world = *state;
    struct observation seen;

    world_shell(world, "mkdir live; ln -s ../config/api.yaml live/api.yaml");
    probe_run(&seen, world->arena, world->prober, "grep",
              world_json(world, "{'pattern': 'port', 'path': 'live'}"));
    assert_string_equal(seen.remark, "No match in 0 files. Not searched: 1 symbolic link.");
}

static void bad_requests_are_errors(void **state)
{
    expect(*state, OBSERVATION_ERROR, "write", "{}");
    expect(*state, OBSERVATION_ERROR, "read", "[]");
    expect(*state, OBSERVATION_ERROR, "read", "{}");
    expect(*state, OBSERVATION_ERROR, "read", "{'path': 3}");
    expect(*state, OBSERVATION_ERROR, "read", "{'path': 'config'}");
    expect(*state, OBSERVATION_ERROR, "read", "{'path': 'config/api.yaml', 'from': 1e300}");
    expect(*state, OBSERVATION_ERROR, "grep", "{'pattern': '('}");
    expect(*state, OBSERVATION_ERROR, "run", "{'argv': 'ls -l'}");
    world_shell(*state, "mkfifo pipe");
    expect(*state, OBSERVATION_ERROR, "read", "{'path': 'pipe'}");
}

static void no_path_leaves_its_root(void **state)
{
    static const char *const paths[] = {"../private.txt",
                                        "config/../../private.txt",
                                        "up/private.txt",
                                        "link",
                                        "dangling",
                                        "up/nothing",
                                        "~/x",
                                        ".."};
    struct scratch_world *world = *state;

    world_shell(world, "ln -s .. up; ln -s ../private.txt link; ln -s ../nothing dangling;"
                       "ln -s config/api.yaml inner");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *arguments = arena_printf(world->arena, "{'path': '%s'}", paths[i]);

        expect(world, OBSERVATION_REFUSED, "read", arguments);
        expect(world, OBSERVATION_REFUSED, "stat", arguments);
        expect(world, OBSERVATION_REFUSED, "history", arguments);
    }
    expect(world, OBSERVATION_REFUSED, "list",
           arena_printf(world->arena, "{'path': '%s'}", world->outside));
    expect(world, OBSERVATION_EMPTY, "grep", "{'pattern': 'narwhal'}");
    expect(world, OBSERVATION_COMPLETE, "read", "{'path': 'inner'}");
}

static void give_the_notes_other_names(struct scratch_world *world)
{
    world_shell(world, "ln -s CLAUDE.md soft.txt; ln CLAUDE.md hard.txt; cp CLAUDE.md CLAUDE.md~;"
                       "echo walrus > rules.txt; ln -s ../rules.txt memory/rules.md;"
                       "git worktree add -q trees/other; git clone -q --bare . backup;"
                       "echo walrus > .doxa/anything");
    world_open(world, "");
}

static void the_memory_is_never_evidence(void **state)
{
    static const char *const paths[] = {"CLAUDE.md",      "memory/walrus-port.md",
                                        "soft.txt",       "hard.txt",
                                        "CLAUDE.md~",     "rules.txt",
                                        ".doxa/anything", ".git/COMMIT_EDITMSG",
                                        "backup/HEAD",    "trees/other/CLAUDE.md"};
    struct scratch_world *world = *state;

    give_the_notes_other_names(world);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        expect(world, OBSERVATION_REFUSED, "read",
               arena_printf(world->arena, "{'path': '%s'}", paths[i]));
    expect(world, OBSERVATION_EMPTY, "grep", "{'pattern': 'walrus'}");
    expect(world, OBSERVATION_REFUSED, "grep", "{'pattern': 'x', 'path': 'memory'}");
    expect(world, OBSERVATION_REFUSED, "list", "{'path': 'memory'}");
    expect(world, OBSERVATION_REFUSED, "history", "{'path': 'CLAUDE.md'}");
    expect_unseen(world, "walrus", "history", "{'path': '.'}");
    expect_unseen(world, "CLAUDE", "list", "{'path': '.'}");
}

static void commands_see_no_memory(void **state)
{
    struct scratch_world *world = *state;

    need_sandbox(world);
    give_the_notes_other_names(world);
    expect(world, OBSERVATION_REFUSED, "run", "{'argv': ['cat', 'CLAUDE.md']}");
    expect(world, OBSERVATION_REFUSED, "run", "{'argv': ['git', 'show', 'HEAD']}");
    assert_string_equal(
        expect(world, OBSERVATION_COMPLETE, "run",
               "{'argv': ['find', '.', '-type', 'f', '!', '-path', './trees/*/api.yaml']}"),
        "./config/api.yaml\n");
}

static void secrets_are_unreadable_or_masked(void **state)
{
    struct scratch_world *world = *state;

    world_write(world, ".env", "COLOUR=beluga\n");
    world_write(world, "config/db.yaml", "password: beluga99\nport: 5432\n");
    world_shell(world, "ln -s .env settings.txt; touch -d 2020-01-01 config/db.yaml");
    expect(world, OBSERVATION_REFUSED, "read", "{'path': 'settings.txt'}");
    expect(world, OBSERVATION_EMPTY, "grep", "{'pattern': 'beluga'}");
    assert_string_equal(expect(world, OBSERVATION_COMPLETE, "read", "{'path': 'config/db.yaml'}"),
                        "password: [masked]\nport: 5432\n");
    need_sandbox(world);
    expect(world, OBSERVATION_REFUSED, "run", "{'argv': ['cat', 'settings.txt']}");
    assert_string_equal(expect(world, OBSERVATION_COMPLETE, "run",
                               "{'argv': ['cut', '-c', '7-', 'config/db.yaml']}"),
                        "rd: [masked]\n5432\n");
    assert_string_equal(expect(world, OBSERVATION_COMPLETE, "run",
                               "{'argv': ['date', '+%Y', '-r', 'config/db.yaml']}"),
                        "2020\n");
}

static void masked_copies_are_made_whatever_tmpdir_holds(void **state)
{
    struct scratch_world *world = *state;

    need_sandbox(world);
    world_write(world, "config/db.yaml", "password: beluga99\n");
    setenv("TMPDIR", "", 1);
    assert_string_equal(
        expect(world, OBSERVATION_COMPLETE, "run", "{'argv': ['cat', 'config/db.yaml']}"),
        "password: [masked]\n");
    unsetenv("TMPDIR");
}

static void a_command_must_depend_on_the_world(void **state)
{
    need_sandbox(*state);
    assert_string_equal(
        pointer_to(*state, "run", "{'argv': ['cat', 'config/api.yaml']}", "port: 8443"),
        "run cat config/api.yaml");
    pointer_to(*state, "run", "{'argv': ['grep', 'port: 8443', 'config/api.yaml']}", "port: 8443");
    pointer_to(*state, "run", "{'argv': ['grep', 'debug', 'config/api.yaml']}", "");
    expect_uncitable(*state, "run", "{'argv': ['echo', 'port: 9000']}", "port: 9000", "emptied");
    expect_uncitable(*state, "run", "{'argv': ['expr', '8999', '+', '1']}", "9000", "emptied");
    expect_uncitable(*state, "run", "{'argv': ['sh', '-c', 'ls; echo port 9000']}",
                     "memory port 9000", "emptied");
    expect_uncitable(*state, "run", "{'argv': ['sh', '-c', 'echo port 9000 $(ls)']}",
                     "port 9000 config", "emptied");
    expect_uncitable(*state, "run", "{'argv': ['sh', '-c', 'test -d config && echo port: 9000']}",
                     "port: 9000", "repeats");
    expect(*state, OBSERVATION_ERROR, "run", "{'argv': ['true']}");
    expect(*state, OBSERVATION_ERROR, "run", "{'argv': ['date', '+%N']}");
    expect(*state, OBSERVATION_ERROR, "run", "{'argv': ['no-such-program']}");
}

static void only_listed_commands_see_the_host(void **state)
{
    struct scratch_world *world = *state;
    const char *marker = path_join(world->arena, world->outside, "private.txt");

    world_open(world, arena_printf(world->arena, "host: here\ncommands: [[cat, '%s/*'], printenv]",
                                   world->outside));

    struct observation seen =
        look(world, "run", arena_printf(world->arena, "{'argv': ['cat', '%s']}", marker));

    assert_string_equal(seen.found, "narwhal\n");
    assert_string_equal(seen.host, "here");
    expect_unseen(world, "narwhal", "run",
                  arena_printf(world->arena, "{'argv': ['cat', '-n', '%s']}", marker));
    expect_unseen(
        world, "narwhal", "run",
        arena_printf(world->arena, "{'argv': ['cat', '%s/../private.txt']}", world->folder));
    expect(world, OBSERVATION_REFUSED, "run",
           arena_printf(world->arena, "{'argv': ['cat', '%s/CLAUDE.md']}", world->folder));
    setenv("DOXA_TEST_WORD", "orca", 1);
    expect_unseen(world, "orca", "run", "{'argv': ['printenv']}");
}

static const char *removal(struct scratch_world *world, const char *tool, const char *arguments)
{
    struct observation seen = look(world, tool, arguments);

    assert_int_equal(seen.state, OBSERVATION_EMPTY);
    return probe_find_removal(world->arena, world->prober, &seen);
}

static void history_shows_removals(void **state)
{
    world_shell(*state, "git mv config/api.yaml config/web.yaml; echo x > kept.txt");
    world_commit(*state, "Rename");
    world_shell(*state, "sed -i /port/d config/web.yaml");
    assert_null(removal(*state, "grep", "{'pattern': 'port'}"));
    world_commit(*state, "Drop the port");
    world_shell(*state, "rm kept.txt");
    assert_non_null(removal(*state, "stat", "{'path': 'config/api.yaml'}"));
    assert_non_null(removal(*state, "grep", "{'pattern': 'port'}"));
    assert_null(removal(*state, "stat", "{'path': 'never.txt'}"));
    assert_null(removal(*state, "stat", "{'path': 'kept.txt'}"));
    assert_null(removal(*state, "grep", "{'pattern': 'walrus'}"));
    assert_non_null(
        strstr(expect(*state, OBSERVATION_COMPLETE, "history", "{'path': 'config/api.yaml'}"),
               " Rename\n  removed config/api.yaml, moved to config/web.yaml\n"));
}

static void the_vault_is_counted_not_quoted(void **state)
{
    world_write(*state, "memory/MEMORY.md", "- [Port](walrus-port.md)\n");
    world_write(*state, "memory/old.md", "---\nsuperseded_by: memory/walrus-port.md\n---\nRed.\n");
    assert_string_equal(expect(*state, OBSERVATION_COMPLETE, "vault", "{'glob': 'memory/'}"),
                        "notes: 2\nclaims: 2\ntombstones: 1\nindex_entries: 1\n"
                        "paths:\n- memory/MEMORY.md\n- memory/walrus-port.md\n");
}

static void roots_are_named_and_have_hosts(void **state)
{
    struct scratch_world *world = *state;

    world_write(world, "../logs/app.log", "started\n");
    world_open(world, arena_printf(world->arena,
                                   "host: web1.example.com\nroots: {logs: %s/logs, gone: /no/such}",
                                   world->outside));
    assert_string_equal(pointer_to(world, "read", "{'root': 'logs', 'path': 'app.log'}", "started"),
                        "logs:app.log:1");
    assert_string_equal(look(world, "list", "{'root': 'logs'}").host, "web1.example.com");
    assert_null(look(world, "list", "{}").host);
    expect(world, OBSERVATION_REFUSED, "stat", "{'root': 'gone', 'path': 'x'}");
    prober_prefer_root(world->prober, "logs");
    assert_string_equal(look(world, "list", "{}").found, "app.log\n");
    assert_true(roots_on_host(&world->roots, "WEB1"));
    assert_false(roots_on_host(&world->roots, "web1.example.org"));
    assert_false(roots_on_host(&world->roots, "web10"));
}

static void a_folder_of_notes_is_no_root(void **state)
{
    struct scratch_world *world = *state;

    world_shell(world, "mv config/api.yaml config/photo.PNG; : > .doxa/config.yaml");
    world_open(world, "");
    assert_int_equal(world->roots.count, 0);
    assert_int_equal(json_array_size(probe_tools(world->arena, world->prober)), 1);
    world_write(world, "config/api.yaml", "port: 1\n");
    world_open(world, "");
    assert_string_equal(roots_find(&world->roots, NULL)->name, "repo");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(quotes_point_to_their_line),
        WORLD_TEST(only_what_was_found_can_be_quoted),
        WORLD_TEST(a_long_result_is_cut_and_shows_nothing),
        WORLD_TEST(a_search_that_finds_nothing_tells_of_links),
        WORLD_TEST(bad_requests_are_errors),
        WORLD_TEST(no_path_leaves_its_root),
        WORLD_TEST(the_memory_is_never_evidence),
        WORLD_TEST(commands_see_no_memory),
        WORLD_TEST(secrets_are_unreadable_or_masked),
        WORLD_TEST(masked_copies_are_made_whatever_tmpdir_holds),
        WORLD_TEST(a_command_must_depend_on_the_world),
        WORLD_TEST(only_listed_commands_see_the_host),
        WORLD_TEST(history_shows_removals),
        WORLD_TEST(the_vault_is_counted_not_quoted),
        WORLD_TEST(roots_are_named_and_have_hosts),
        WORLD_TEST(a_folder_of_notes_is_no_root),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
