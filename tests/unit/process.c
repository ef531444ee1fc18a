#include "support.h"

#include "base/process.h"

#include <stdlib.h>
#include <unistd.h>

static struct process_result shell(struct arena *arena, const char *script,
                                   struct process_request request)
{
    struct process_result result;

    request.arguments = process_arguments(arena, "sh", "-c", script, NULL);
    assert_ok(process_run(&result, arena, &request));
    return result;
}

static void streams_and_status_are_kept_apart(void **state)
{
    struct process_result result =
        shell(*state, "cat; pwd; echo oh >&2; echo no >&2; exit 3",
              (struct process_request){.input = span_of("in\n"), .folder = "/usr"});

    assert_string_equal(result.output.data, "in\n/usr\n");
    assert_string_equal(result.errors.data, "oh\nno\n");
    assert_string_equal(process_failure(*state, &result), "exit status 3: no");
}

static void arguments_are_never_expanded(void **state)
{
    struct process_request request = {.arguments =
                                          process_arguments(*state, "echo", "$HOME; *", NULL)};
    struct process_result result;

    assert_ok(process_run(&result, *state, &request));
    assert_string_equal(result.output.data, "$HOME; *\n");
}

static void the_environment_is_changed_or_emptied(void **state)
{
    struct process_request request = {.variables = process_arguments(*state, "A=new", "B", NULL)};

    setenv("A", "old", 1);
    setenv("B", "old", 1);
    setenv("AB", "kept", 1);
    assert_string_equal(shell(*state, "echo $A,$B,$AB", request).output.data, "new,,kept\n");
    request.empty_environment = true;
    assert_string_equal(shell(*state, "echo $A,$B,$AB", request).output.data, "new,,\n");
}

static void limits_end_the_child(void **state)
{
    struct process_result slow =
        shell(*state, "echo a; sleep 60", (struct process_request){.timeout_ms = 300});
    struct process_result loud = shell(*state, "yes", (struct process_request){.output_limit = 4});

    assert_true(slow.timed_out);
    assert_true(loud.cut);
    assert_string_equal(loud.output.data, "y\ny\n");
}

static void a_grandchild_does_not_hold_us_up(void **state)
{
    struct process_result result =
        shell(*state, "sleep 60 & echo done", (struct process_request){.timeout_ms = 30000});

    assert_false(result.timed_out);
    assert_string_equal(result.output.data, "done\n");
}

static void only_named_descriptors_are_passed(void **state)
{
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "piped", 5), 5);
    close(ends[1]);

    struct process_request request = {.descriptors = ends, .descriptor_count = 1};

    assert_string_equal(shell(*state, "cat <&3", request).output.data, "piped");
    assert_int_not_equal(
        shell(*state, arena_printf(*state, "cat <&%d", ends[0]), (struct process_request){0})
            .status,
        0);
    close(ends[0]);
}

static void a_failed_start_names_its_cause(void **state)
{
    struct process_request request = {.arguments = process_arguments(*state, "doxa-absent", NULL)};
    struct process_result result;

    assert_fails(process_run(&result, *state, &request), "no such program");
    request.arguments = process_arguments(*state, "/dev/null", NULL);
    assert_fails(process_run(&result, *state, &request), "Permission denied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(streams_and_status_are_kept_apart),
        ARENA_TEST(arguments_are_never_expanded),
        ARENA_TEST(the_environment_is_changed_or_emptied),
        ARENA_TEST(limits_end_the_child),
        ARENA_TEST(a_grandchild_does_not_hold_us_up),
        ARENA_TEST(only_named_descriptors_are_passed),
        ARENA_TEST(a_failed_start_names_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
