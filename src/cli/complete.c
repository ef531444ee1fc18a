#include "cli/complete.h"

#include "base/path.h"
#include "base/regex.h"
#include "cli/output.h"
#include "index/lookup.h"
#include "memory/list.h"

#include <stdio.h>

extern const char data_change_vault_settings_txt[], data_change_machine_settings_txt[];

enum { MOST_IDS = 500, MEANING_LENGTH = 70 };
enum shell_adds { ADDS_NOTHING, ADDS_FOLDERS, ADDS_FILES };

struct word_completion {
    struct call call;  /* what stands before the cursor */
    const char *typed; /* the start of the word at the cursor */
    enum shell_adds adds;
    struct map offered;
    struct strings lines;
};

/* Stands in until a command is named, for the flags that all of them take. */
static const struct command any_command = {.name = "doxa"};

static void offer(struct word_completion *completion, const char *word, const char *meaning)
{
    struct arena *arena = completion->call.arena;

    if (!text_starts_with(word, completion->typed) || map_get(&completion->offered, word) ||
        strpbrk(word, "\t\n") || !text_equal(text_printable(arena, word, false), word))
        return;
    map_put(&completion->offered, arena, word, word);
    meaning = text_one_line(arena, meaning, MEANING_LENGTH);
    ARRAY_PUSH(arena, &completion->lines, arena_printf(arena, "%s\t%s", word, meaning));
}

static void offer_each(struct word_completion *completion, const char *list, char separator)
{
    struct strings words = text_split(completion->call.arena, list, separator);

    ARRAY_EACH (word, &words)
        offer(completion, *word, "");
}

static void offer_keys(struct word_completion *completion, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        offer(completion, json_object_iter_key(at), "");
}

/* NULL where there is none: a shell has no use for an error. */
static struct vault *vault_at_hand(struct word_completion *completion)
{
    struct call *call = &completion->call;

    if (!call->vault && error_failed(vault_open(&call->vault, call->arena, call->folder)))
        call->vault = NULL;
    return call->vault;
}

static struct belief_model model_at_hand(struct word_completion *completion)
{
    struct belief_model model = {0};

    if (vault_at_hand(completion))
        return completion->call.vault->settings.model;
    error_free(belief_model_load(&model, completion->call.arena, NULL, NULL));
    return model;
}

/* Inside the vault the shell's own files are the notes, and it goes a folder at a time. */
static void offer_notes(struct word_completion *completion, bool with_ids)
{
    struct arena *arena = completion->call.arena;
    struct vault *vault = vault_at_hand(completion);
    const char *here = path_real(arena, ".");

    if (!vault || error_failed(index_fresh(vault)))
        return;
    if (here && path_within(here, vault->folder)) {
        completion->adds = ADDS_FILES;
    } else {
        struct indexed_notes notes = index_notes(arena, vault->index);

        ARRAY_EACH (note, &notes)
            offer(completion, note->path, "");
    }
    if (!with_ids)
        return;

    struct titled_ids ids = index_titled_ids(arena, vault->index, completion->typed, MOST_IDS + 1);

    /* Part of a list would pass for the whole. */
    for (size_t i = 0; ids.count <= MOST_IDS && i < ids.count; i++)
        offer(completion, ids.items[i].id, ids.items[i].title);
}

/* `name` is what a usage line or a flag calls the value. */
static void offer_value(struct word_completion *completion, const char *name)
{
    if (*name >= 'a' && *name <= 'z')
        offer_each(completion, name, '|');
    else if (text_listed("REF\nA\nB\n", name) || text_equal(name, "NOTE"))
        offer_notes(completion, !text_equal(name, "NOTE"));
    else if (text_listed("FILE\nPATH\nGLOB\nPOINTER\n", name))
        completion->adds = ADDS_FILES;
    else if (text_equal(name, "DIR") && completion->adds == ADDS_NOTHING)
        completion->adds = ADDS_FOLDERS;
    else if (text_equal(name, "CLASS"))
        offer_keys(completion, model_at_hand(completion).half_lives);
    else if (text_equal(name, "KIND"))
        offer_keys(completion, model_at_hand(completion).priors);
    else if (text_equal(name, "STATUS"))
        offer_each(completion, FILTER_STATUSES, ' ');
    if (text_equal(name, "KEY")) {
        offer_each(completion, data_change_vault_settings_txt, '\n');
        offer_each(completion, data_change_machine_settings_txt, '\n');
    }
}

/* A help that ends in "a, b or c" lists the flag's values. */
static void offer_flag_value(struct word_completion *completion, const struct flag *flag)
{
    struct arena *arena = completion->call.arena;
    struct regex *choice = regex_builtin(
        arena, "[a-z-]+(?=(, [a-z-]+)+ or [a-z-]+$)|(?<=, )[a-z-]+(?= or [a-z-]+$)", 0);
    struct regex_match match = {0};

    while (regex_find(&match, choice, span_of(flag->help), match.end) == REGEX_MATCH) {
        offer(completion, span_copy(arena, match.groups[0]), "");
        offer(completion, strrchr(flag->help, ' ') + 1, "");
    }
    offer_value(completion, flag->value);
}

static void offer_flags(struct word_completion *completion)
{
    const struct flag *flag;

    for (size_t i = 0; (flag = command_flag(completion->call.command, i)); i++)
        offer(completion, arena_printf(completion->call.arena, "--%s", flag->name), flag->help);
}

/* The flag that `word` names, if it takes a value. */
static const struct flag *valued_flag(const struct command *command, const char *word)
{
    const struct flag *flag;

    for (size_t i = 0; word[0] == '-' && word[1] && (flag = command_flag(command, i)); i++)
        if (flag->value && (word[1] == '-' ? text_equal(word + 2, flag->name)
                                           : word[1] == flag->letter && !word[2]))
            return flag;
    return NULL;
}

/* The arguments of a usage line, without its brackets and its flags. */
static struct strings arguments_of(struct arena *arena, const struct command *command,
                                   const char *form)
{
    struct strings words = text_split(arena, form, ' '), names = {0};
    bool is_value = false;

    ARRAY_EACH (word, &words) {
        const char *start = *word + strspn(*word, "[");
        const char *name = arena_strndup(arena, start, strcspn(start, "]"));

        if (!is_value && *name != '-')
            ARRAY_PUSH(arena, &names, name);
        is_value = valued_flag(command, name);
    }
    return names;
}

/* What the usage line calls the argument at the cursor, or NULL if it does not fit those before. */
static const char *next_argument(const struct call *call, const char *form)
{
    struct strings names = arguments_of(call->arena, call->command, form);
    size_t at = call->arguments.count;

    for (size_t i = 0; i < at && i < names.count; i++) {
        struct strings choices = text_split(call->arena, names.items[i], '|');

        if (*names.items[i] >= 'a' && !strings_contain(&choices, call->arguments.items[i]))
            return NULL;
    }
    if (!names.count || (at >= names.count && !strstr(names.items[names.count - 1], "...")))
        return NULL;

    const char *name = names.items[at < names.count ? at : names.count - 1];

    return arena_strndup(call->arena, name, strcspn(name, "."));
}

static void offer_argument(struct word_completion *completion)
{
    const struct call *call = &completion->call;
    struct strings forms = text_split(call->arena, call->command->usage, '\n');

    ARRAY_EACH (form, &forms) {
        const char *name = next_argument(call, *form);

        if (name)
            offer_value(completion, name);
    }
}

static void offer_commands(struct word_completion *completion,
                           const struct command *const *commands)
{
    for (const struct command *const *command = commands; *command; command++)
        offer(completion, (*command)->name, (*command)->summary);
}

static void offer_at_cursor(struct word_completion *completion,
                            const struct command *const *commands, const struct strings *before,
                            const char *name)
{
    const struct call *call = &completion->call;
    const char *typed = completion->typed, *equals = strchr(typed, '=');
    const char *last = before->count ? before->items[before->count - 1] : "";
    bool flags_ended = strings_contain(before, "--");
    const struct flag *flag = flags_ended ? NULL : valued_flag(call->command, last);

    if (!flag && !flags_ended && equals &&
        (flag = valued_flag(call->command,
                            arena_strndup(call->arena, typed, (size_t)(equals - typed)))))
        completion->typed = equals + 1;
    if (flag)
        offer_flag_value(completion, flag);
    else if (*typed == '-' && !flags_ended)
        offer_flags(completion);
    else if (call->command != &any_command)
        offer_argument(completion);
    else if (!name || (text_equal(name, "help") && !call->arguments.count))
        offer_commands(completion, commands);
    if (!flag && !name && *typed == '-')
        offer(completion, "--version", "print the version");
}

void complete(struct arena *arena, const struct command *const *commands,
              const struct strings *words)
{
    static const char *const additions[] = {
        [ADDS_NOTHING] = "words", [ADDS_FOLDERS] = "folders", [ADDS_FILES] = "files"};
    struct word_completion completion = {.call = {.arena = arena}, .typed = ""};
    struct strings before = *words;

    if (before.count)
        completion.typed = before.items[--before.count];

    const char *name = command_take_name(&before, arena);
    const struct command *command = command_find(commands, name);

    completion.call.command = command ? command : &any_command;
    /* The line is unfinished, so a flag may still lack its value. */
    error_free(call_parse(&completion.call, &before));
    offer_at_cursor(&completion, commands, &before, name);
    puts(additions[completion.adds]);
    ARRAY_EACH (line, &completion.lines)
        puts(*line);
}
