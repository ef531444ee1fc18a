#include "history/reftable.h"

#include "history/git_command.h"

#include <git2/sys/refdb_backend.h>
#include <git2/sys/refs.h>
#include <stdlib.h>

/* libgit2 hands each callback the first member, in place of the whole. */
struct git_references {
    git_refdb_backend backend;
    git_repository *repository;
};

/* Returns the one line that git prints, or NULL if it fails. */
static const char *ask(struct arena *arena, git_repository *repository, struct strings arguments)
{
    struct span answer;

    if (error_failed(gitcli_ask(&answer, arena, repository, arguments)))
        return NULL;
    return span_copy(arena, span_trim(answer));
}

static git_reference *ask_for_reference(struct arena *arena, git_repository *repository,
                                        const char *name)
{
    const char *target = NULL;
    git_oid id;

    if (text_equal(name, "HEAD"))
        target =
            ask(arena, repository, process_arguments(arena, "git", "symbolic-ref", name, NULL));
    if (target)
        return git_reference__alloc_symbolic(name, target);
    target = ask(
        arena, repository,
        process_arguments(arena, "git", "rev-parse", "--verify", "--end-of-options", name, NULL));
    if (!target || git_oid_fromstr(&id, target) < 0)
        return NULL;
    return git_reference__alloc(name, &id, NULL);
}

static int look_up(git_reference **out, git_refdb_backend *backend, const char *name)
{
    /* libgit2 tries a short name as it is, before it tries "refs/heads/" and the like. */
    bool is_full_name = text_starts_with(name, "refs/") || text_ends_with(name, "HEAD");
    struct arena *scratch = arena_new();

    *out = NULL;
    if (is_full_name)
        *out = ask_for_reference(scratch, ((struct git_references *)backend)->repository, name);
    arena_free(scratch);
    return *out ? 0 : GIT_ENOTFOUND;
}

static int has_reference(int *exists, git_refdb_backend *backend, const char *name)
{
    git_reference *found;

    *exists = look_up(&found, backend, name) == 0;
    git_reference_free(found);
    return 0;
}

/* Only as doxa moves a branch: from `old`, which is NULL if there must be no such branch yet. */
static int move_reference(git_refdb_backend *backend, const git_reference *reference, int force,
                          const git_signature *who, const char *message, const git_oid *old,
                          const char *old_target)
{
    struct arena *scratch = arena_new();
    struct strings arguments = process_arguments(
        scratch, "git", "update-ref", "-m", message, git_reference_name(reference),
        repository_format_id(scratch, git_reference_target(reference)),
        old ? repository_format_id(scratch, old) : "", NULL);
    const char *failure = error_take(
        scratch, gitcli_run(NULL, scratch, ((struct git_references *)backend)->repository,
                            (struct process_request){.arguments = arguments}));
    int status = failure ? GIT_ERROR : 0;

    (void)force, (void)who, (void)old_target;
    if (failure)
        git_error_set_str(GIT_ERROR_REFERENCE, failure);
    arena_free(scratch);
    return status;
}

/* A user may name a commit in ways that need these two: `HEAD@{1}` and `:/text`. */
static int have_no_log(git_reflog **out, git_refdb_backend *backend, const char *name)
{
    (void)out, (void)backend, (void)name;
    return GIT_ENOTFOUND;
}

static int list_nothing(git_reference_iterator **out, git_refdb_backend *backend, const char *glob)
{
    (void)out, (void)backend, (void)glob;
    return GIT_ENOTFOUND;
}

static void release(git_refdb_backend *backend)
{
    free(backend);
}

/* libgit2 insists on every callback, though doxa never asks for what these do. */
#define NEVER_CALLED(name) .name = (__typeof__(((git_refdb_backend *)NULL)->name))abort

struct error *reftable_attach(struct arena *arena, git_repository *repository)
{
    if (!text_equal(repository_setting(arena, repository, "extensions.refStorage"), "reftable"))
        return NULL;

    struct git_references *references = memory_or_abort(malloc(sizeof *references));
    git_refdb *refdb = NULL;

    references->repository = repository;
    references->backend = (git_refdb_backend){
        .version = GIT_REFDB_BACKEND_VERSION,
        .exists = has_reference,
        .lookup = look_up,
        .write = move_reference,
        .reflog_read = have_no_log,
        .iterator = list_nothing,
        .free = release,
        NEVER_CALLED(rename),
        NEVER_CALLED(del),
        NEVER_CALLED(has_log),
        NEVER_CALLED(ensure_log),
        NEVER_CALLED(reflog_write),
        NEVER_CALLED(reflog_rename),
        NEVER_CALLED(reflog_delete),
    };

    bool attached = git_repository_refdb(&refdb, repository) == 0 &&
                    git_refdb_set_backend(refdb, &references->backend) == 0;

    git_refdb_free(refdb);
    if (attached)
        return NULL;
    free(references);
    return repository_error("cannot read the reftable");
}
