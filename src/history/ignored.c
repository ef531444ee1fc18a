#include "history/ignored.h"

#include "base/path.h"
#include "base/process.h"

bool git_ignores(const char *absolute_path)
{
    struct arena *scratch = arena_new();
    /* A tracked link may lead to an ignored file. */
    const char *path = path_resolve(scratch, absolute_path);
    struct process_request request = {
        .arguments = process_arguments(scratch, "git", "-c", "core.fsmonitor=false", "check-ignore",
                                       "--quiet", "--",
                                       arena_printf(scratch, "./%s", path_name(path)), NULL),
        .folder = path_parent(scratch, path),
        .variables =
            process_arguments(scratch, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", NULL)};
    struct process_result result;
    bool ignored = !error_failed(process_run(&result, scratch, &request)) && result.status == 0;

    arena_free(scratch);
    return ignored;
}
