/* The tasks of task runners, and the subcommands and flags of a project's own programs. */
#include "anchor/binding.h"
#include "base/path.h"
#include "world/language.h"

#include <ctype.h>
#include <string.h>

enum { MOST_FILES_READ = 400, LINES_ABOVE = 4 };

static const struct declaration *find_task(struct binder *binder, const char *runner,
                                           const char *name, moment when)
{
    struct declaration_list tasks = declarations_at(binder, DECLARED_TASK, runner, when);

    ARRAY_EACH (task, &tasks)
        if (text_equal(task->declared->name, name))
            return task;
    return NULL;
}

/* `docs:build` is the task `build` of a file that is included as `docs`, or of a namespace. */
static const char *last_part(const char *name)
{
    const char *colon = strrchr(name, ':');

    return colon ? colon + 1 : name;
}

/* Whether the task may come from a pattern such as `docs-%`, or from a list in a variable. */
static bool may_be_generated(struct binder *binder, const struct mention *mention, moment when)
{
    struct declaration_list others =
        declarations_at(binder, DECLARED_ANY_TASK, mention->holder, when);

    ARRAY_EACH (other, &others) {
        const char *pattern = other->declared->name, *wild = strchr(pattern, '%');
        size_t at = 0;

        if (wild && wild[wild == pattern] &&
            strncmp(pattern, mention->name, (size_t)(wild - pattern)) == 0 &&
            text_ends_with(mention->name, wild + 1))
            return true;
        if (!wild &&
            text_find_word(&at, tree_text(&binder->tree, other->version), last_part(mention->name)))
            return true;
    }
    return false;
}

static struct binding bind_task(struct binder *binder, const struct mention *mention, moment when)
{
    const char *runner = mention->holder;
    const struct declaration *task = find_task(binder, runner, mention->name, when);
    struct declaration_list tasks = declarations_at(binder, DECLARED_TASK, runner, when);
    bool takes_others = declarations_at(binder, DECLARED_ANY_TASK, runner, when).count ||
                        text_equal(runner, "mise");

    if (!task && (takes_others || text_equal(runner, "just")))
        task = find_task(binder, runner, last_part(mention->name), when);
    if (task) {
        struct binding found = binding_of_declaration(task, BINDING_HOLDS);

        found.value = NULL;
        found.is_exact = text_equal(task->declared->name, mention->name) &&
                         (text_equal(task->version->file->parent->path, mention->passage->folder) ||
                          task->version->file->parent == binder->tree.root);
        return found;
    }
    if (may_be_generated(binder, mention, when))
        return (struct binding){.outcome = BINDING_UNSURE};
    /* A dependency's program can be run like a script, and mise also runs files as tasks. */
    if (mention->is_guess && declarations_at(binder, DECLARED_DEPENDENCY,
                                             package_key(binder->arena, mention->name), when)
                                 .count)
        return (struct binding){.outcome = BINDING_UNSURE};
    if (text_equal(runner, "mise") && tree_named(&binder->tree, last_part(mention->name)).count)
        return (struct binding){.outcome = BINDING_UNSURE};
    return (struct binding){.outcome = BINDING_ABSENT,
                            .is_firm = tasks.count && !takes_others,
                            .file = tasks.count ? tasks.items[0].version->file : NULL};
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
    if (found->when != NO_MOMENT) {
        anchor->level = LEVEL_DEAD;
        anchor->why = arena_printf(binder->arena, "was removed from %s", file->path);
    } else if (!mention->is_guess && !binder_matches(binder, "made-up", span_of(mention->name))) {
        anchor->level = found->now.is_firm ? LEVEL_DEAD : LEVEL_MISSING;
        anchor->why =
            file ? arena_printf(binder->arena, "is in no %s", file->name) : "is defined nowhere";
        if (file && tree_version(map_get(&binder->tree.by_path, file->name), NOW))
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

/* Returns `dry-run` as it is, and as `dry_run`, `dryRun` and `DryRun`. */
static struct strings spellings_of(struct arena *arena, const char *name)
{
    char *snake = arena_strdup(arena, name), *camel = arena_alloc(arena, strlen(name) + 1), *pascal;
    struct strings spellings = {0};
    size_t length = 0;

    for (size_t i = 0; name[i]; i++) {
        if (name[i] == '-' || name[i] == '_')
            snake[i] = '_';
        else if (i > 0 && snake[i - 1] == '_')
            camel[length++] = (char)toupper((unsigned char)name[i]);
        else
            camel[length++] = name[i];
    }
    pascal = arena_strdup(arena, camel);
    *pascal = (char)toupper((unsigned char)*pascal);
    ARRAY_PUSH(arena, &spellings, name);
    ARRAY_PUSH(arena, &spellings, snake);
    ARRAY_PUSH(arena, &spellings, camel);
    ARRAY_PUSH(arena, &spellings, pascal);
    strings_sort_unique(&spellings);
    return spellings;
}

/* A word in a file, with the rest of its line on either side and the lines just above. */
struct word_site {
    struct span text, above, before, after;
};

static struct word_site site_at(struct span text, size_t start, size_t end)
{
    struct span line = text_line_around(text, start);
    size_t line_start = (size_t)(line.data - text.data), above = line_start;

    for (size_t lines = 0; above > 0 && lines <= LINES_ABOVE; above--)
        lines += text.data[above - 1] == '\n';
    return (struct word_site){text, span_slice(text, above, line_start),
                              span_slice(text, line_start, start),
                              span_slice(text, end, line_start + line.length)};
}

static bool opens_with_any(struct span text, const char *marks)
{
    return text.length && strchr(marks, *text.data);
}

static bool ends_with_any(struct span text, const char *marks)
{
    return text.length && strchr(marks, text.data[text.length - 1]);
}

enum sign { NO_SIGN, FAINT_SIGN, CLEAR_SIGN };

static enum sign sign_of_subcommand(struct binder *binder, const struct word_site *site)
{
    bool is_quoted = ends_with_any(site->before, "\"'`") && opens_with_any(site->after, "\"'` ");
    bool opens_line = !span_trim(site->before).length;

    if (is_quoted && binder_matches(binder, "declares-command", site->before))
        return CLEAR_SIGN;
    if (binder_matches(binder, "opens-function", site->before))
        return binder_matches(binder, "marks-command", site->above) ? CLEAR_SIGN : FAINT_SIGN;
    /* A variant of an enum that clap derives from, or a branch of a shell's `case`. */
    if (opens_line && (!site->after.length || opens_with_any(span_trim(site->after), "({,")) &&
        isupper((unsigned char)site->before.data[site->before.length]))
        return strstr(site->text.data, "Subcommand") ? CLEAR_SIGN : FAINT_SIGN;
    if ((opens_line || ends_with_any(site->before, "|")) && opens_with_any(site->after, ")|"))
        return strstr(site->text.data, "esac") ? CLEAR_SIGN : NO_SIGN;
    if (is_quoted && opens_with_any(site->after, "\"'`"))
        return FAINT_SIGN;
    return opens_line && opens_with_any(site->after, ":(") ? FAINT_SIGN : NO_SIGN;
}

static enum sign sign_of_flag(struct binder *binder, const struct word_site *site)
{
    struct span line = {site->before.data,
                        (size_t)(site->after.data - site->before.data) + site->after.length};
    bool has_dashes = site->before.length >= 2 &&
                      memcmp(site->before.data + site->before.length - 2, "--", 2) == 0;
    bool is_quoted = ends_with_any(site->before, "\"'") && opens_with_any(site->after, "\"'");
    bool is_field =
        opens_with_any(site->after, ":=") && binder_matches(binder, "opens-field", site->before);

    if (opens_with_any(site->after, "-"))
        return NO_SIGN;
    /* Within a longer string it is help text, or a flag that is passed to another program. */
    if (has_dashes)
        return binder_matches(binder, "opens-flag", site->before) ? CLEAR_SIGN : FAINT_SIGN;
    if ((is_quoted || is_field) && binder_matches(binder, "declares-flag", line))
        return CLEAR_SIGN;
    if (is_field && binder_matches(binder, "marks-flag", site->above))
        return CLEAR_SIGN;
    return is_field && binder_matches(binder, "marks-command", site->text) ? FAINT_SIGN : NO_SIGN;
}

static bool is_holder(const struct file_version *version, const char *holder)
{
    const char *name = version->file->name;

    return holder && text_starts_with(name, holder) && strchr(".", name[strlen(holder)]);
}

/* Returns where the file declares the word; BINDING_UNSURE if it only may. */
static struct binding find_declared(struct binder *binder, const struct mention *mention,
                                    struct file_version *version, const struct strings *spellings)
{
    struct span text = tree_text(&binder->tree, version);
    struct binding found = {.outcome = BINDING_ABSENT};

    ARRAY_EACH (spelling, spellings) {
        for (size_t at = 0; text_find_word(&at, text, *spelling); at++) {
            struct word_site site = site_at(text, at, at + strlen(*spelling));
            enum sign sign = mention->form == MENTION_FLAG ? sign_of_flag(binder, &site)
                                                           : sign_of_subcommand(binder, &site);

            if (sign == CLEAR_SIGN)
                return (struct binding){.outcome = BINDING_HOLDS,
                                        .is_firm = true,
                                        .file = version->file,
                                        .line = text_line_at(text, at),
                                        .name = *spelling};
            if (sign == FAINT_SIGN)
                found.outcome = BINDING_UNSURE;
        }
    }
    return found;
}

static struct binding bind_argument(struct binder *binder, const struct mention *mention,
                                    moment when)
{
    const char *name = mention->name + strspn(mention->name, "-");
    struct file_versions all = word_index_find(binder->words, name, when), files = {0};
    struct strings spellings = spellings_of(binder->arena, name);
    struct binding best = {.outcome = BINDING_ABSENT};

    /* `--no-cache` is often declared as `cache`. */
    if (text_starts_with(name, "no-") && when == NOW && !all.count)
        best.outcome = BINDING_UNSURE;
    ARRAY_EACH (version, &all) {
        const struct language *language = language_of((*version)->file->path);
        bool is_own = is_holder(*version, mention->holder);

        if ((language && language->is_settings) ||
            ((*version)->file->purpose != PURPOSE_LIVE && !is_own && !is_holder(*version, "main")))
            continue;
        ARRAY_PUSH(binder->arena, &files, *version);
        if (is_own || (is_holder(*version, name) && !is_holder(files.items[0], mention->holder))) {
            files.items[files.count - 1] = files.items[0];
            files.items[0] = *version;
        }
    }
    if (files.count > MOST_FILES_READ) {
        files.count = MOST_FILES_READ;
        best.outcome = BINDING_UNSURE;
    }
    if (when != NOW)
        tree_load(&binder->tree, &files);
    ARRAY_EACH (version, &files) {
        struct binding found = find_declared(binder, mention, *version, &spellings);

        /* Another command may have a flag of the same name. */
        if (found.outcome == BINDING_HOLDS && when == NOW && mention->holder &&
            !is_holder(files.items[0], mention->holder))
            found.outcome = BINDING_MOVED;
        if (found.outcome >= BINDING_HOLDS)
            return found;
        if (found.outcome == BINDING_UNSURE)
            best = found;
    }
    return best;
}

/* Whether a flag that is still declared somewhere has left the file of the command that had it. It
 * may have gone to shared code, unless its new place is plainly another command's. */
static bool has_left_its_command(struct binder *binder, const struct case_file *found)
{
    struct file_version *own = tree_version(found->then.file, NOW);

    if (!own || !is_holder(own, found->mention->holder))
        return false;

    struct span other = tree_text(&binder->tree, tree_version(found->now.file, NOW));
    const char *name = found->now.file->name;

    return binder_matches(binder, "is-a-command", other) &&
           binder_matches(binder, "is-a-command", tree_text(&binder->tree, own)) &&
           !binder_matches(binder, "shared-file", span_of(name));
}

static void settle_argument(struct binder *binder, const struct case_file *found,
                            struct anchor *anchor)
{
    if (found->when == NO_MOMENT)
        return;
    if (found->now.outcome == BINDING_MOVED && !has_left_its_command(binder, found))
        return;
    anchor->level = LEVEL_DEAD;
    anchor->why =
        arena_printf(binder->arena, "is no longer declared; it was in %s", found->then.file->path);
}

const struct mention_rules rules_for_subcommands = {ANCHOR_COMMAND, true, bind_argument,
                                                    settle_argument};
const struct mention_rules rules_for_flags = {ANCHOR_FLAG, true, bind_argument, settle_argument};
