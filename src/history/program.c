#include "history/program.h"

struct error *program_run(struct span *output, struct arena *arena, git_repository *repository,
                          struct process_request request)
{
    static const char *const misleading[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"};
    struct process_result result;

    request.folder = git_repository_workdir(repository);
    request.foreground = true;
    request.output_limit = SIZE_MAX / 2;
    for (size_t i = 0; i < COUNT_OF(misleading); i++)
        ARRAY_PUSH(arena, &request.variables, misleading[i]);

    const char *failure = error_take(arena, process_run(&result, arena, &request));

    if (failure)
        return error_new(
            ERROR_SYSTEM,
            "this repository's signing, filters, hooks or index need the git program: %s", failure);
    if (output)
        *output = result.output;
    return result.status ? error_new(ERROR_SYSTEM, "git %s failed: %s", request.arguments.items[1],
                                     process_failure(arena, &result))
                         : NULL;
}

bool program_filters(git_repository *repository, const char *path)
{
    const char *names[] = {"filter", "working-tree-encoding"}, *values[COUNT_OF(names)];

    return git_attr_get_many(values, repository, GIT_ATTR_CHECK_FILE_THEN_INDEX, path,
                             COUNT_OF(names), names) < 0 ||
           git_attr_value(values[0]) == GIT_ATTR_VALUE_STRING ||
           git_attr_value(values[1]) == GIT_ATTR_VALUE_STRING;
}

struct error *program_list_dirty(struct strings *out, struct arena *arena,
                                 git_repository *repository)
{
    enum { STATUS_WIDTH = 3 };
    struct span status = {0};
    struct error *err =
        program_run(&status, arena, repository,
                    (struct process_request){.arguments = process_arguments(
                                                 arena, "git", "status", "--porcelain", "-z",
                                                 "--no-renames", "--untracked-files=all", NULL)});

    *out = (struct strings){0};
    for (size_t at = 0; !err && at + STATUS_WIDTH < status.length;
         at += span_of(status.data + at).length + 1)
        ARRAY_PUSH(arena, out, status.data + at + STATUS_WIDTH);
    return err;
}
