/* Finds tasks, subcommands, flags and paths in a command line. */
#include "anchor/binding.h"
#include "base/path.h"

#include <string.h>

enum { MOST_WORDS = 64, MOST_SUBCOMMANDS = 2 };

/* One simple command, and how far it has been read. */
struct command_reader {
    struct binder *binder;
    struct note_passage *passage;
    const char *folder; /* where `cd` has led; may be NULL */
    struct span words[MOST_WORDS];
    size_t count, next;
    const char *program; /* where the program that is being read starts */
};

static struct span peek(const struct command_reader *reader)
{
    return reader->next < reader->count ? reader->words[reader->next] : span_of("");
}

static bool next_is(const struct command_reader *reader, const char *word)
{
    return span_equal(peek(reader), span_of(word));
}

static bool next_matches(const struct command_reader *reader, const char *pattern)
{
    return binder_matches(reader->binder, pattern, peek(reader));
}

static bool take(struct command_reader *reader, const char *word)
{
    bool found = next_is(reader, word);

    reader->next += found;
    return found;
}

static bool is_assignment(struct span word)
{
    const char *equals = memchr(word.data, '=', word.length);

    return equals && equals > word.data && is_letter(*word.data) &&
           !memchr(word.data, '/', (size_t)(equals - word.data));
}

/* Returns the command from its program to the end of `word`. */
static const char *phrase_to(const struct command_reader *reader, struct span word)
{
    return text_fold(
        reader->binder->arena,
        (struct span){reader->program, (size_t)(word.data - reader->program) + word.length});
}

static struct mention *add_task(struct command_reader *reader, const char *runner, struct span word)
{
    if (!binder_matches(reader->binder, "task-name", word))
        return NULL;

    struct mention *task = mention_add(reader->binder, reader->passage, MENTION_TASK, word, NULL);

    task->holder = runner;
    task->folder = reader->folder;
    task->phrase = text_equal(runner, "extra")
                       ? arena_printf(reader->binder->arena, "the extra %s", task->name)
                       : phrase_to(reader, word);
    task->is_marked = true;

    return task;
}

static struct mention *take_task(struct command_reader *reader, const char *runner)
{
    struct span word = peek(reader);

    reader->next++;
    return add_task(reader, runner, word);
}

/* Takes the next word as the folder that the rest of the command runs in. */
static void enter_next(struct command_reader *reader)
{
    struct arena *arena = reader->binder->arena;

    reader->folder = path_join(arena, text_or(reader->folder, ""), span_copy(arena, peek(reader)));
    reader->next++;
}

static void skip_options(struct command_reader *reader)
{
    while (reader->next < reader->count) {
        if (take(reader, "--extra") || take(reader, "--no-extra"))
            take_task(reader, "extra");
        else if (next_matches(reader, "folder-option") && ++reader->next < reader->count)
            enter_next(reader);
        else if (next_matches(reader, "runner-option"))
            reader->next += 2;
        else if (span_starts_with(peek(reader), "-") || is_assignment(peek(reader)))
            reader->next++;
        else
            break;
    }
}

/* Subcommands and flags. `program` is NULL where a task may pass them on to some other program. */
static void read_own_arguments(struct command_reader *reader, const char *script,
                               const char *program)
{
    const char *holder = script;
    size_t subcommands = 0;
    struct regex_match flag;

    take(reader, "--");
    for (size_t i = reader->next; i < reader->count; i++) {
        struct span word = reader->words[i];
        struct mention *mention = NULL;

        if (span_equal(word, span_of("--")))
            break;
        if (regex_find(&flag, binder_pattern(reader->binder, "flag"), word, 0) == REGEX_MATCH) {
            mention =
                mention_add(reader->binder, reader->passage, MENTION_FLAG, flag.groups[1], NULL);
            mention->holder = holder;
        } else if (i == reader->next + subcommands && subcommands < MOST_SUBCOMMANDS &&
                   binder_matches(reader->binder, "subcommand", word)) {
            mention = mention_add(reader->binder, reader->passage, MENTION_SUBCOMMAND, word, NULL);
            mention->phrase = phrase_to(reader, word);
            holder = text_or(script, mention->name);
            subcommands++;
        }
        if (!mention)
            continue;
        mention->is_marked = mention->is_guess = true;
        /* A second word is as often an argument. */
        if (mention->form == MENTION_FLAG || subcommands == 1)
            mention->program = program;
    }
}

static void read_program(struct command_reader *reader);

/* A manager that only installs or runs some tool is no part of the project. */
static void add_manager(struct command_reader *reader, struct span manager)
{
    struct span rest = span_slice(
        reader->passage->text, (size_t)(manager.data - reader->passage->text.data) + manager.length,
        reader->passage->text.length);

    if (passage_is_generic(reader->binder, reader->passage) ||
        binder_matches(reader->binder, "fetches-a-tool", rest))
        return;
    mention_add(reader->binder, reader->passage, MENTION_MANAGER, manager, NULL)->is_guess =
        span_equal(manager, span_of("npm")) && !next_is(reader, "ci") &&
        !next_is(reader, "install");
}

static void read_package_manager(struct command_reader *reader, struct span manager)
{
    bool is_npm = span_equal(manager, span_of("npm")), is_bun = span_equal(manager, span_of("bun"));

    skip_options(reader);
    if (take(reader, "exec") || take(reader, "dlx") || take(reader, "x")) {
        read_program(reader);
        return;
    }

    bool is_explicit = take(reader, "run") || take(reader, "run-script");

    skip_options(reader);
    if (next_matches(reader, "file-ending") ||
        memchr(peek(reader).data, '/', peek(reader).length)) {
        read_program(reader);
        return;
    }
    if (!is_explicit &&
        (next_matches(reader, "package-manager-command") || (is_npm && !next_is(reader, "test")) ||
         (is_bun && (next_is(reader, "test") || next_is(reader, "build")))))
        return;

    struct mention *task = take_task(reader, "npm");

    /* All but npm also run a dependency's program by that name. */
    if (task && !is_npm && !binder_matches(reader->binder, "script-name", span_of(task->name)))
        task->is_guess = true;
    read_own_arguments(reader, NULL, NULL);
}

/* For a name that the runner may also know by itself. */
static void take_optional(struct command_reader *reader, const char *runner)
{
    struct mention *task = take_task(reader, runner);

    if (task)
        task->is_guess = true;
}

static void read_cargo(struct command_reader *reader)
{
    bool runs = next_is(reader, "run");

    while (reader->next < reader->count && !next_is(reader, "--")) {
        if (take(reader, "-p") || take(reader, "--package"))
            take_task(reader, "crate");
        else if (take(reader, "--features"))
            take_optional(reader, "feature");
        else if (take(reader, "--profile"))
            take_optional(reader, "profile");
        else
            reader->next++;
    }
    if (runs)
        read_own_arguments(reader, NULL, "cargo run");
}

/* A service that was never there may be of a file that is not in the repository. */
static void read_compose(struct command_reader *reader)
{
    skip_options(reader);
    if (!next_matches(reader, "takes-service"))
        return;
    reader->next++;
    skip_options(reader);
    take_optional(reader, "compose");
}

static void read_cmake(struct command_reader *reader)
{
    while (reader->next < reader->count)
        if (take(reader, "--target"))
            take_optional(reader, "cmake");
        else
            reader->next++;
}

static void read_gradle(struct command_reader *reader)
{
    for (; reader->next < reader->count; reader->next++) {
        struct span word = peek(reader);

        for (size_t i = word.length; i > 0; i--)
            if (word.data[i - 1] == ':') {
                word = span_slice(word, i, word.length);
                break;
            }
        if (word.length && is_letter(*word.data) &&
            binder_matches(reader->binder, "name-in-prose", word))
            mention_add(reader->binder, reader->passage, MENTION_NAME, word, NULL)->is_guess = true;
    }
}

/* Returns false if the program is no task runner. */
static bool read_runner(struct command_reader *reader, const char *program)
{
    static const char *const plain[] = {"make", "just", "task", "rake", "poe"};
    static const char *const with_verb[][3] = {{"mise", "run", "mise"},
                                               {"deno", "task", "deno"},
                                               {"composer", "run", "composer"},
                                               {"composer", "run-script", "composer"}};
    size_t found = text_position(program, plain, COUNT_OF(plain));

    if (found < COUNT_OF(plain)) {
        skip_options(reader);
        take_task(reader, plain[found]);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(with_verb); i++) {
        if (text_equal(program, with_verb[i][0]) && take(reader, with_verb[i][1])) {
            skip_options(reader);
            take_task(reader, with_verb[i][2]);
            return true;
        }
    }
    return false;
}

static void read_program(struct command_reader *reader)
{
    static const char *const managers[] = {"npm", "pnpm", "yarn", "bun"};
    static const char *const environments[] = {"uv", "poetry", "pdm", "pipenv", "hatch"};

    while (reader->next < reader->count &&
           (next_matches(reader, "launcher") || is_assignment(peek(reader)) ||
            *peek(reader).data == '-'))
        reader->next++;
    if (reader->next >= reader->count)
        return;

    struct span word = reader->words[reader->next++];
    const char *typed = span_copy(reader->binder->arena, word), *program = path_name(typed);

    reader->program = word.data;
    if (read_runner(reader, program))
        return;
    if (text_position(program, managers, COUNT_OF(managers)) < COUNT_OF(managers)) {
        add_manager(reader, word);
        read_package_manager(reader, word);
    } else if (text_position(program, environments, COUNT_OF(environments)) <
               COUNT_OF(environments)) {
        add_manager(reader, word);

        bool runs = take(reader, "run");

        reader->next += !runs;
        skip_options(reader);
        if (runs)
            read_program(reader);
    } else if (text_equal(program, "tox") && take(reader, "-e")) {
        take_task(reader, "tox");
    } else if (text_equal(program, "docker-compose") ||
               (text_equal(program, "docker") && take(reader, "compose"))) {
        read_compose(reader);
    } else if (text_equal(program, "cargo")) {
        read_cargo(reader);
    } else if (text_equal(program, "cmake")) {
        read_cmake(reader);
    } else if (text_equal(program, "gradlew") || text_equal(program, "gradle")) {
        read_gradle(reader);
    } else if (text_equal(program, "swift") && take(reader, "run")) {
        skip_options(reader);
        take_task(reader, "swift");
        read_own_arguments(reader, NULL, "swift run");
    } else if (text_equal(program, "go") && take(reader, "run")) {
        reader->next++;
        read_own_arguments(reader, NULL, "go run");
    } else if (binder_matches(reader->binder, "source-ending", word)) {
        read_own_arguments(reader, program, NULL);
    } else {
        struct mention *tool = mention_dependency(reader->binder, reader->passage, word);

        if (tool)
            tool->is_marked = true;
        if (map_get(&reader->binder->programs, program))
            read_own_arguments(reader, NULL, program);
    }
}

static void add_extras(struct command_reader *reader, struct span list)
{
    while (list.length) {
        const char *comma = memchr(list.data, ',', list.length);
        size_t length = comma ? (size_t)(comma - list.data) : list.length;

        add_task(reader, "extra", span_slice(list, 0, length));
        list = span_slice(list, length + (comma != NULL), list.length);
    }
}

static void add_from_argument(struct command_reader *reader, struct span word)
{
    struct binder *binder = reader->binder;
    const char *equals = memchr(word.data, '=', word.length);
    struct regex_match extras, test;

    if (regex_find(&extras, binder_pattern(binder, "extras"), word, 0) == REGEX_MATCH) {
        add_extras(reader, extras.groups[1]);
        return;
    }
    if (equals) {
        struct span name = span_slice(word, 0, (size_t)(equals - word.data));

        if (binder_matches(binder, "variable", name))
            mention_add(binder, reader->passage, MENTION_NAME, name, NULL)->is_guess = true;
        word = span_slice(word, name.length + 1, word.length);
    }
    while (word.length && word.data[word.length - 1] == ')' && !memchr(word.data, '(', word.length))
        word.length--;
    if (word.length > 2 && strchr("\"'", *word.data))
        word = span_slice(word, 1, word.length - 1);
    if (word.length > 4 && memcmp(word.data + word.length - 4, "/...", 4) == 0)
        word.length -= 3;
    if (binder_matches(binder, "snake-argument", word))
        mention_add(binder, reader->passage, MENTION_NAME, word, NULL)->is_guess = true;
    if (regex_find(&test, binder_pattern(binder, "names-test"), word, 0) == REGEX_MATCH)
        mention_add(binder, reader->passage, MENTION_NAME, test.groups[1], NULL)->is_guess = true;
    if (!word.length ||
        (!memchr(word.data, '/', word.length) && !binder_matches(binder, "source-ending", word) &&
         !span_starts_with(word, "Dockerfile")))
        return;

    /* After `cd ~/other`, nothing is a path of this root. */
    if (reader->folder && strchr("~/$<", *reader->folder))
        return;

    struct mention *path = mention_path(binder, reader->passage, word);

    if (path) {
        path->folder = reader->folder;
        path->is_marked = true;
        mentions_after_path(binder, path, word);
    }
}

static bool takes_output(struct span word)
{
    return span_equal(word, span_of(">")) || span_equal(word, span_of(">>")) ||
           span_equal(word, span_of("-o")) || span_starts_with(word, "--out");
}

static void read_command(struct command_reader *reader)
{
    /* Their arguments need not exist. */
    static const char *const makers[] = {"mkdir", "touch", "rm", "echo", "tee", "ls"};
    struct arena *arena = reader->binder->arena;

    if (!reader->count || text_position(span_copy(arena, reader->words[0]), makers,
                                        COUNT_OF(makers)) < COUNT_OF(makers))
        return;
    /* The last argument of a copy is yet to be made. */
    size_t count =
        reader->count - (reader->count > 2 && (next_is(reader, "cp") || next_is(reader, "mv")));

    for (size_t i = 0; i < count; i++)
        if (i == 0 || !takes_output(reader->words[i - 1]))
            add_from_argument(reader, reader->words[i]);
    if (take(reader, "cd")) {
        enter_next(reader);
        return;
    }

    const char *folder = reader->folder;

    read_program(reader);
    reader->folder = folder;
}

void mentions_in_command(struct binder *binder, struct note_passage *passage, struct span piece)
{
    struct command_reader reader = {.binder = binder,
                                    .passage = passage,
                                    .folder = passage->claim ? passage->claim->code.folder : NULL};
    struct regex *words = binder_pattern(binder, "command-word");
    struct regex_match match;

    mentions_of_modules(binder, passage, piece);
    for (size_t from = 0; regex_find(&match, words, piece, from) == REGEX_MATCH; from = match.end) {
        struct span word = match.groups[0];

        if (strchr("&|;", *word.data) || span_equal(word, span_of("$("))) {
            read_command(&reader);
            reader.count = reader.next = 0;
        } else if (reader.count < MOST_WORDS && !span_equal(word, span_of("\\"))) {
            reader.words[reader.count++] = word;
        }
    }
    read_command(&reader);
}
