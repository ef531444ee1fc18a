/* The tasks of task runners. */
#include "anchor/binding.h"
#include "base/path.h"

#include <string.h>

static const struct declaration *find_task(struct binder *binder, const char *runner,
                                           const char *name, moment when)
{
    struct declaration_list tasks = declarations_at(binder, DECLARED_TASK, runner, when);

    ARRAY_EACH (task, &tasks)
        if (text_equal(task->declared->name, name))
            return task;
    return NULL;
}

static bool is_in_its_folder(struct binder *binder, const struct mention *mention,
                             const struct declaration *task)
{
    const char *bases[] = {mention->passage->folder, ""};

    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        const char *folder = path_join(binder->arena, bases[i], text_or(mention->folder, ""));

        if (text_equal(task->version->file->parent->path, path_normalize(binder->arena, folder)))
            return true;
    }
    return false;
}

/* Returns the task as the runner's file in the command's own folder has it, or NULL. */
static const struct declaration *find_nearest_task(struct binder *binder,
                                                   const struct mention *mention, moment when)
{
    struct declaration_list tasks = declarations_at(binder, DECLARED_TASK, mention->holder, when);

    ARRAY_EACH (task, &tasks)
        if (text_equal(task->declared->name, mention->name) &&
            is_in_its_folder(binder, mention, task))
            return task;
    return NULL;
}

/* Returns a file of the runner's that stands in the folder which the command names, or NULL. */
static const struct tree_entry *runner_file_in_folder(struct binder *binder,
                                                      const struct mention *mention, moment when)
{
    struct declaration_list tasks = declarations_at(binder, DECLARED_TASK, mention->holder, when);

    ARRAY_EACH (task, &tasks)
        if (is_in_its_folder(binder, mention, task))
            return task->version->file;
    return NULL;
}

/* `docs:build` is the task `build` of a file that is included as `docs`, or of a namespace. */
static const char *last_part(const char *name)
{
    const char *colon = strrchr(name, ':');

    return colon ? colon + 1 : name;
}

static bool may_list_task(struct binder *binder, struct span text, const char *name)
{
    for (size_t at = 0; text_find_word(&at, text, name); at++)
        if (!binder_matches(binder, "only-names-tasks", text_line_around(text, at)))
            return true;
    return false;
}

/* Whether the task may come from a pattern such as `docs-%`, or from a list in a variable. */
static bool may_be_generated(struct binder *binder, const struct mention *mention, moment when)
{
    struct declaration_list others =
        declarations_at(binder, DECLARED_ANY_TASK, mention->holder, when);

    ARRAY_EACH (other, &others) {
        const char *pattern = other->declared->name, *wild = strchr(pattern, '%');

        if (wild && wild[wild == pattern] &&
            strncmp(pattern, mention->name, (size_t)(wild - pattern)) == 0 &&
            text_ends_with(mention->name, wild + 1))
            return true;
        if (!wild && may_list_task(binder, tree_text(&binder->tree, other->version),
                                   last_part(mention->name)))
            return true;
    }
    return false;
}

/* Whether the runner may take tasks from a place that was not read, in that file's folder or at the
 * top. */
static bool takes_others_there(struct binder *binder, const char *runner,
                               const struct tree_entry *file, moment when)
{
    struct declaration_list others = declarations_at(binder, DECLARED_ANY_TASK, runner, when);

    ARRAY_EACH (other, &others)
        if (other->version->file->parent == file->parent || !*other->version->file->parent->path)
            return true;
    return text_equal(runner, "mise");
}

/* Whether the file takes tasks from elsewhere. A pattern such as `docs-%` does not count. */
static bool includes_others(struct binder *binder, const char *runner,
                            const struct tree_entry *file, moment when)
{
    struct declaration_list others = declarations_at(binder, DECLARED_ANY_TASK, runner, when);

    ARRAY_EACH (other, &others)
        if (other->version->file == file && !strchr(other->declared->name, '%'))
            return true;
    return false;
}

static bool has_task_file(struct binder *binder, const char *name, moment when)
{
    struct tree_entries alike = tree_named(&binder->tree, name);

    ARRAY_EACH (entry, &alike)
        if (tree_exists(*entry, when) && !text_starts_with((*entry)->path, ".github/"))
            return true;
    return false;
}

/* Whether the command, as it is written, finds no task but those in its own folder's file. */
static bool takes_only_the_nearest(struct binder *binder, const struct mention *mention)
{
    static const char *const runners[] = {"make", "just", "npm"};
    const struct tree_entry *file = runner_file_in_folder(binder, mention, NOW);

    return file && text_position(mention->holder, runners, COUNT_OF(runners)) < COUNT_OF(runners) &&
           !mention->is_guess && !strstr(mention->phrase, " -") &&
           !span_contains(mention->passage->text, " --workspace") &&
           !takes_others_there(binder, mention->holder, file, NOW);
}

static struct binding bind_task(struct binder *binder, const struct mention *mention, moment when)
{
    const char *runner = mention->holder;
    const struct declaration *nearest = find_nearest_task(binder, mention, when);
    const struct declaration *task =
        nearest ? nearest : find_task(binder, runner, mention->name, when);
    struct declaration_list tasks = declarations_at(binder, DECLARED_TASK, runner, when);
    bool takes_others = declarations_at(binder, DECLARED_ANY_TASK, runner, when).count ||
                        text_equal(runner, "mise");

    if (!task && (takes_others || text_equal(runner, "just")))
        task = find_task(binder, runner, last_part(mention->name), when);
    if (task) {
        bool is_out_of_reach = when == NOW && !nearest && takes_only_the_nearest(binder, mention);
        struct binding found =
            binding_of_declaration(task, is_out_of_reach ? BINDING_MOVED : BINDING_HOLDS);

        found.value = NULL;
        found.is_exact = nearest != NULL;
        return found;
    }
    if (may_be_generated(binder, mention, when))
        return (struct binding){.outcome = BINDING_UNSURE};
    /* A dependency's program can be run like a script, and mise also runs files as tasks. */
    if (mention->is_guess && declarations_at(binder, DECLARED_DEPENDENCY,
                                             package_key(binder->arena, mention->name), when)
                                 .count)
        return (struct binding){.outcome = BINDING_UNSURE};
    if (text_equal(runner, "mise") && has_task_file(binder, last_part(mention->name), when))
        return (struct binding){.outcome = BINDING_UNSURE};
    const struct tree_entry *file = tasks.count ? tasks.items[0].version->file : NULL;

    /* After `cd`, or with `-C`, the runner's file may be one that is not in the repository. */
    if (mention->folder)
        file = runner_file_in_folder(binder, mention, when);
    return (struct binding){.outcome = BINDING_ABSENT,
                            .is_firm = file && !takes_others_there(binder, runner, file, when),
                            .file = file};
}

static bool has_runner_file(struct binder *binder, const char *runner)
{
    return declarations_at(binder, DECLARED_TASK, runner, NOW).count ||
           declarations_at(binder, DECLARED_ANY_TASK, runner, NOW).count;
}

static void settle_task(struct binder *binder, const struct case_file *found, struct anchor *anchor)
{
    static const char *const runners[][2] = {{"make", "make"},
                                             {"just", "just"},
                                             {"task", "task"},
                                             {"mise", "mise run"},
                                             {"npm", "npm run"}};
    const struct mention *mention = found->mention;
    const struct tree_entry *file = found->when == NO_MOMENT ? found->now.file : found->then.file;

    if (declarations_are_in_doubt(binder, file))
        return;
    if (found->now.outcome == BINDING_MOVED) {
        if (found->is_as_written && found->then.is_exact) {
            anchor->level = LEVEL_DEAD;
            anchor->why = arena_printf(binder->arena, "was removed from %s; %s has one", file->path,
                                       found->now.file->path);
        }
        return;
    }
    if (found->when != NO_MOMENT) {
        /* It may have gone to a file that is included from outside the repository. */
        bool may_be_included = includes_others(binder, mention->holder, file, NOW) &&
                               (binder_matches(binder, "usual-target", span_of(mention->name)) ||
                                !includes_others(binder, mention->holder, file, found->when));

        anchor->level = may_be_included ? LEVEL_SUSPECT : LEVEL_DEAD;
        anchor->why = arena_printf(binder->arena, "was removed from %s", file->path);
    } else if (!mention->is_guess && !strchr(mention->name, '/') &&
               !binder_matches(binder, "variable", span_of(mention->name)) &&
               !binder_matches(binder, "made-up", span_of(mention->name))) {
        bool has_no_runner = !mention->folder &&
                             (binder_matches(binder, "script-name", span_of(mention->name)) ||
                              (mention->passage->is_code && text_equal(mention->holder, "make"))) &&
                             !has_runner_file(binder, mention->holder);

        anchor->level =
            (found->now.is_firm || has_no_runner) && !passage_is_generic(binder, mention->passage)
                ? LEVEL_DEAD
                : LEVEL_MISSING;
        anchor->why =
            file ? arena_printf(binder->arena, "is in no %s", file->name) : "is defined nowhere";
        if (file && !mention->folder &&
            tree_version(map_get(&binder->tree.by_path, file->name), NOW))
            file = map_get(&binder->tree.by_path, file->name);
        anchor->evidence = anchor->file = file ? file->path : NULL;
        anchor->name = mention->name;
    }
    for (size_t i = 0; anchor->level == LEVEL_DEAD && i < COUNT_OF(runners); i++) {
        if (find_task(binder, runners[i][0], mention->name, NOW)) {
            anchor->now = arena_printf(binder->arena, "%s %s", runners[i][1], mention->name);
            anchor->why =
                arena_printf(binder->arena, "%s; there is `%s`", anchor->why, anchor->now);
            break;
        }
    }
}

const struct mention_rules rules_for_tasks = {ANCHOR_COMMAND, false, bind_task, settle_task};
