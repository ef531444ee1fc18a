#include "setup/init.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "history/ages.h"
#include "history/creation.h"
#include "history/diff.h"
#include "history/past.h"
#include "index/index.h"
#include "sync/driver.h"
#include "vault/dates.h"
#include "vault/scan.h"
#include "vault/settings_notes.h"
#include "world/secret.h"

#include <sys/stat.h>

/* Paths and texts in turn. */
extern const char *const data_vault_template[];

struct new_file {
    const char *path;
    struct span bytes;
};

struct init_plan {
    struct init_result *result;
    ARRAY_OF(struct new_file);
};

static json_t *code_settings(struct arena *arena, const struct survey *survey)
{
    struct strings include = survey->nested_files;

    /* With an empty list, every page would be a note. */
    ARRAY_PUSH(arena, &include, "/AGENTS.md");
    ARRAY_PUSH(arena, &include, "/CLAUDE.md");
    strings_sort_unique(&include);
    return json_own(arena, json_pack("{sOsbssssss}", "include", strings_json(arena, &include),
                                     "agent_files", true, "folder", ".doxa/memory", "stamps",
                                     "ledger", "commit", "never"));
}

static json_t *chosen_settings(struct arena *arena, const struct survey *survey, const char *branch)
{
    json_t *chosen = json_new_object(arena);

    json_set_text(chosen, "branch", branch);
    if (survey->situation != SITUATION_EMPTY)
        json_object_update_new(chosen,
                               json_pack("{s[]s[]ssssss}", "exclude", "rules", "folder",
                                         survey->memory_is_link ? "notes" : "memory", "graveyard",
                                         ".doxa/graveyard", "reports", ".doxa/reports"));
    if (survey->situation == SITUATION_CODE)
        json_object_update(chosen, code_settings(arena, survey));
    return chosen;
}

static struct error *set_keys(struct span *yaml, struct arena *arena, json_t *values)
{
    const char *key;
    json_t *value;

    json_object_foreach (values, key, value) {
        struct error *err = yaml_edit(
            yaml, arena, *yaml, (struct yaml_change){.key = key, .value = value, .newline = "\n"});

        if (err)
            return err;
    }
    return NULL;
}

/* The branch that `origin` checks out by default, or else a local one of the usual names; or NULL.
 */
static const char *main_branch(struct arena *arena, git_repository *repository)
{
    static const char *const usual[] = {"main", "master"};
    git_reference *head = NULL;
    const char *branch = NULL;
    git_oid id;

    if (git_reference_lookup(&head, repository, "refs/remotes/origin/HEAD") == 0 &&
        git_reference_symbolic_target(head))
        branch = arena_strdup(
            arena, path_within(git_reference_symbolic_target(head), "refs/remotes/origin"));
    git_reference_free(head);
    for (size_t i = 0; !branch && i < COUNT_OF(usual); i++)
        if (git_reference_name_to_id(&id, repository, path_join(arena, "refs/heads", usual[i])) ==
            0)
            branch = usual[i];
    return branch;
}

/* Among code, the settings arrive by a pull request, whose branch is gone once it is merged. */
static const char *branch_for_jobs(struct arena *arena, git_repository *repository,
                                   const struct survey *survey)
{
    if (!repository)
        return "main";

    const char *current = repository_branch(arena, repository);

    return survey->situation == SITUATION_CODE ? text_or(main_branch(arena, repository), current)
                                               : current;
}

static struct error *plan_files(struct init_plan *plan, struct arena *arena, const char *folder,
                                const char *branch)
{
    const struct survey *survey = &plan->result->survey;
    json_t *chosen = chosen_settings(arena, survey, branch);
    struct error *err = NULL;

    for (const char *const *file = data_vault_template; *file; file += 2) {
        struct new_file planned = {file[0], span_of(file[1])};

        if (text_equal(planned.path, VAULT_CONFIG))
            err = set_keys(&planned.bytes, arena, chosen);
        if ((path_within(planned.path, ".doxa") || survey->situation == SITUATION_EMPTY) &&
            !file_exists(path_join(arena, folder, planned.path)))
            ARRAY_PUSH(arena, plan, planned);
    }
    return err;
}

/* A first commit takes all that the notes may need, but no likely secret and nothing huge. */
static struct error *adopt_everything(struct change *change)
{
    struct strings paths;
    struct stat status;
    struct error *err =
        past_uncommitted(&paths, change->arena, change->vault, txn_repository(change->txn));

    ARRAY_EACH (path, &paths)
        if (vault_is_note(change->vault, *path) ||
            (!secret_path(*path) &&
             lstat(vault_path(change->arena, change->vault, *path), &status) == 0 &&
             status.st_size <= NOTE_SIZE_LIMIT))
            txn_adopt(change->txn, *path);
    change->hand_subject = "Record the notes as doxa found them";
    return err;
}

static struct error *keep_commit_time(bool *done, struct arena *scratch, const git_commit *commit,
                                      void *context)
{
    (void)scratch;
    *done = false;
    *(int64_t *)context = git_commit_author(commit)->when.time;
    return NULL;
}

/* Records the time of each note that is older than git's knowledge of it: one that is not committed
 * yet, or that was there before the repository. */
static struct error *record_file_times(struct change *change)
{
    struct arena *arena = change->arena;
    struct vault *vault = change->vault;
    git_repository *repository = txn_repository(change->txn);
    struct strings lines = {0}, uncommitted;
    struct map is_uncommitted = {0};
    int64_t first_commit = vault->now;
    struct scan scan;
    struct error *err;

    if ((err = vault_scan(&scan, arena, vault)) ||
        (err = past_uncommitted(&uncommitted, arena, vault, repository)) ||
        (vault->settings.commits &&
         (err = past_each_commit(repository, keep_commit_time, &first_commit))))
        return err;
    ARRAY_EACH (path, &uncommitted)
        map_put(&is_uncommitted, arena, *path, *path);
    ARRAY_EACH (file, &scan) {
        bool is_new = map_get(&is_uncommitted, file->path);

        if ((!is_new && !vault->settings.commits) ||
            clock_day(file->modified) >= clock_day(is_new ? vault->now : first_commit) ||
            vault_is_private(vault, file->path))
            continue;

        struct arena *scratch = arena_new();
        const char *line = NULL;
        struct span bytes;
        struct note note;

        if (!error_failed(vault_read(&bytes, scratch, vault, file->path)) && bytes.data &&
            !error_failed(
                settings_read_note(&note, scratch, &vault->settings, file->path, bytes)) &&
            note.claims.count)
            line = note_adoption_line(scratch, file->path, &note, file->modified);
        if (line)
            ARRAY_PUSH(arena, &lines, arena_printf(arena, "%s\n", line));
        arena_free(scratch);
    }
    strings_sort_unique(&lines);
    if (!lines.count)
        return NULL;
    return change_write_file(change, VAULT_ADOPTED, span_of(strings_join(arena, &lines, "")));
}

static struct error *write_first_files(struct change *change, void *context)
{
    const struct init_plan *plan = context;
    struct error *err = plan->result->made_repository ? adopt_everything(change) : NULL;

    for (size_t i = 0; !err && i < plan->count; i++)
        err = change_write_file(change, plan->items[i].path, plan->items[i].bytes);
    if (!err && !plan->result->was_vault)
        err = record_file_times(change);
    change_describe(change, "Make this folder a doxa vault");
    return err;
}

static struct error *choose_situation(struct survey *out, struct arena *arena,
                                      const struct init_request *request, const char *folder,
                                      bool in_repository)
{
    *out = survey_folder(arena, folder, in_repository);
    if (request->treat_as && !text_equal(request->treat_as, "notes") &&
        !text_equal(request->treat_as, "code"))
        return error_new(ERROR_INPUT, "--as takes 'notes' or 'code'");
    if (request->treat_as)
        out->situation = text_equal(request->treat_as, "code") ? SITUATION_CODE : SITUATION_NOTES;
    return NULL;
}

/* A folder that the repository above it ignores, such as one in a home under git, gets its own. */
static struct error *find_repository(git_repository **out, struct arena *arena, const char *folder)
{
    const char *existing = folder;
    int ignored = 0;

    while (!folder_exists(existing))
        existing = path_parent(arena, existing);

    struct error *err = repository_open(out, arena, existing);

    if (err && err->kind != ERROR_MISSING)
        return err;

    const char *within =
        error_failed(err) ? NULL : path_within(folder, repository_folder(arena, *out));

    if (within && *within)
        git_ignore_path_is_ignored(&ignored, *out, arena_printf(arena, "%s/", within));
    if (!within || ignored)
        *out = NULL;
    return NULL;
}

/* An init that died may have left half of its files, which would mislead this one. */
static struct error *settle_earlier(struct arena *arena, const char *folder)
{
    struct vault *vault;
    struct error *err = vault_assume(&vault, arena, folder, json_new_object(arena));

    return err ? err : txn_recover(vault);
}

static struct error *settings_of(json_t **out, struct arena *arena, const struct init_plan *plan,
                                 const char *folder)
{
    const char *path = path_join(arena, folder, VAULT_CONFIG);
    struct span bytes;
    struct error *err = file_read_if_present(&bytes, arena, path, MIB);

    ARRAY_EACH (file, plan)
        if (text_equal(file->path, VAULT_CONFIG))
            bytes = file->bytes;
    return err ? err : settings_parse_file(out, arena, path, bytes);
}

static struct error *describe_plan(struct receipt *out, struct arena *arena,
                                   const struct init_plan *plan)
{
    struct buffer diff = buffer_new(arena);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < plan->count; i++)
        err = diff_format(&diff, plan->items[i].path, (struct span){0}, plan->items[i].bytes);
    out->diff = diff.data;
    return err;
}

struct error *change_init(struct init_result *out, struct arena *arena,
                          const struct init_request *request)
{
    const char *folder = path_resolve(arena, path_normalize(arena, request->folder));
    struct init_plan plan = {.result = out};
    git_repository *repository = NULL;
    json_t *settings;
    struct error *err;

    *out = (struct init_result){0};
    if (file_exists(folder) && !folder_exists(folder))
        return error_new(ERROR_INPUT, "%s is not a folder", folder);
    if (((!request->own_repository || file_exists(path_join(arena, folder, ".git"))) &&
         (err = find_repository(&repository, arena, folder))) ||
        (repository && !request->dry_run && (err = settle_earlier(arena, folder))))
        return err;
    out->was_vault = file_exists(path_join(arena, folder, VAULT_CONFIG));
    out->made_repository =
        !repository || (creation_is_unfinished(arena, repository) &&
                        text_equal(repository_folder(arena, repository), folder));
    if ((err = choose_situation(&out->survey, arena, request, folder, !out->made_repository)) ||
        (out->made_repository && !request->dry_run &&
         (err = creation_begin(&repository, arena, folder))))
        return err;
    if ((!out->was_vault && (err = plan_files(&plan, arena, folder,
                                              branch_for_jobs(arena, repository, &out->survey)))) ||
        (err = settings_of(&settings, arena, &plan, folder)) ||
        (err = vault_assume(&out->vault, arena, folder, settings)))
        return err;
    if (request->dry_run)
        return describe_plan(&out->receipt, arena, &plan);
    if ((err =
             change_run(&out->receipt, arena, out->vault, "init", false, write_first_files, &plan)))
        return err;
    creation_finish(arena, repository);
    out->vault->adopted = NULL; /* it was read before it was written */
    if (out->vault->settings.commits)
        driver_offer(arena, out->vault, repository);
    err = index_fresh(out->vault);
    return err ? err : history_date_claims(out->vault);
}
