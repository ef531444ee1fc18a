/* Reads the tools, files and other literals that a claim names. */
#include "conflict/stated.h"

#include "base/hash.h"
#include "base/path.h"

enum {
    MOST_LABEL_WORDS = 4,
    SHORTEST_LITERAL = 3,
    MOST_CODE_WORDS = 6,
    MOST_WORDS_BEFORE_SCRIPT = 3
};

static const uint64_t UNSURE = WORD(CONDITION) | WORD(HEDGE) | WORD(FORMER) | WORD(FUTURE);

static uint64_t hash_text(const char *text)
{
    return hash_quick(span_of(text), 0);
}

/* "never use X", "not X", "instead of X", "migrated from X" */
static bool is_refused_before(const struct tokens *tokens, size_t at)
{
    size_t word = at - 1;

    if (token_is(token_at(tokens, word), "from"))
        return token_is(token_at(tokens, word - 1), "migrated migration moved switched renamed");
    if (token_is(token_at(tokens, word), "the"))
        word--;
    if (token_is(token_at(tokens, word), "replaces replaced removed dropped"))
        return true;
    if (token_is(token_at(tokens, word), "use using uses run"))
        return token_is(token_at(tokens, word - 1), "not never");
    return token_is(token_at(tokens, word), "not never") &&
           (token_at(tokens, at)->meaning.classes & WORD(RIVAL));
}

/* "X does not work", "X directly will not work" */
static bool is_broken_after(const struct tokens *tokens, size_t at)
{
    size_t word = at + 1 + token_is(token_at(tokens, at + 1), "directly");

    return token_is(token_at(tokens, word), "does will") &&
           token_is(token_at(tokens, word + 1), "not") &&
           token_is(token_at(tokens, word + 2), "work") &&
           token_at(tokens, word + 3)->kind == TOKEN_MARK;
}

/* "X was renamed to Y", "X is deprecated", "X is no longer used" */
static bool is_gone_after(const struct tokens *tokens, size_t at)
{
    size_t word = at + 1;

    if (token_is_content(token_at(tokens, word)) &&
        (token_at(tokens, word + 1)->grammar & (WORD(COPULA) | WORD(HAVE))))
        word++;
    if (!(token_at(tokens, word)->grammar & (WORD(COPULA) | WORD(HAVE))))
        return token_is(token_at(tokens, word), "(") &&
               token_is(token_at(tokens, word + 1), "deprecated removed");
    while (token_at(tokens, word)->grammar & (WORD(COPULA) | WORD(HAVE) | WORD(FILLER)))
        word++;
    if (token_is(token_at(tokens, word), "not"))
        return token_is(token_at(tokens, word + 1), "used");
    return token_is(token_at(tokens, word),
                    "renamed removed deleted deprecated replaced dropped retired obsolete gone");
}

/* "Never use X for tests" leaves X in use elsewhere. */
static bool is_qualified(const struct tokens *tokens, size_t at)
{
    const struct token *next = token_at(tokens, at + 1);

    return next->kind != TOKEN_MARK && !token_is(next, "to complete completed directly anymore");
}

static bool is_denied(const struct tokens *tokens, size_t at)
{
    if (range_has(tokens, sentence_around(tokens, at), UNSURE & ~WORD(FUTURE)))
        return false;
    if (is_broken_after(tokens, at))
        return true;
    if (range_has(tokens, sentence_around(tokens, at), WORD(FUTURE)))
        return false;

    /* "What lies outside X is dropped" and "no X is renamed" leave X where it is. */
    bool is_subject = !(token_at(tokens, at - 1)->grammar & (WORD(PREPOSITION) | WORD(NEGATION)));

    return (is_subject && is_gone_after(tokens, at)) ||
           (is_refused_before(tokens, at) && !is_qualified(tokens, at));
}

/* `pnpm install` declares the project's package manager; `npm install -g` does not. */
static void read_command_choice(struct stated_reader *reader, const char *code)
{
    struct strings words = text_split(reader->arena, code, ' ');

    if (words.count < 2 || strings_contain(&words, "-g") || strings_contain(&words, "--global") ||
        !text_listed("install\nrun\ndev\nbuild\ntest\nsync", words.items[1]))
        return;

    struct meaning tool = lexicon_meaning(reader->arena, words.items[0]);
    struct stated_value stated = {
        .aspect = ASPECT_CHOICE, .name = words.items[0], .value = tool.stem, .firm = true};

    if (tool.classes & WORD(RIVAL))
        stated_keep(reader, stated, (uint64_t)tool.set);
}

/* A name that a project has in many folders says nothing of which is meant. */
static bool is_telling_file(struct arena *arena, const char *name)
{
    const char *dot = strchr(name, '.');

    if (!dot || dot == name || !is_letter(dot[1]))
        return false;

    const char *stem = arena_strndup(arena, name, (size_t)(dot - name));

    return !(lexicon_meaning(arena, stem).classes & (WORD(GENERIC) | WORD(SECTION) | WORD(USUAL)));
}

/* `uv run scripts/seed.py` gives the script a place, even where that is the top folder. */
static void read_script(struct stated_reader *reader, const struct strings *words)
{
    for (size_t i = 1; i < words->count && i <= MOST_WORDS_BEFORE_SCRIPT; i++) {
        const char *path = words->items[i], *name = path_name(path), *ending = strrchr(name, '.');

        if (!ending || !text_listed(".py\n.sh\n.js\n.mjs\n.ts\n.rb", ending))
            continue;
        if (text_starts_with(path, "./"))
            path += strlen("./");
        if (!strpbrk(path, "*<>{}$:~@") && !text_starts_with(path, "../") && *path != '/' &&
            text_listed("python\npython3\nuv\nnode\nbash\nsh\nbun\nruby", words->items[0]) &&
            is_telling_file(reader->arena, name))
            stated_keep(reader,
                        (struct stated_value){.aspect = ASPECT_SCRIPT, .name = name, .value = path},
                        hash_text(name));
        return;
    }
}

/* Filed under each of its words, since any may be the last of something that is gone. */
static void add_use(struct stated_reader *reader, const char *code)
{
    struct strings words = text_split(reader->arena, code, ' ');
    struct stated_value stated = {.aspect = ASPECT_USE, .name = code, .value = code};

    read_command_choice(reader, code);
    read_script(reader, &words);
    for (size_t i = 0; i < words.count && i < MOST_CODE_WORDS; i++)
        if (strlen(words.items[i]) >= SHORTEST_LITERAL)
            stated_keep(reader, stated, hash_text(words.items[i]));
}

static void add_denial(struct stated_reader *reader, size_t at)
{
    const char *code = token_at(reader->tokens, at)->text, *space = strrchr(code, ' ');
    struct stated_value stated = {.aspect = ASPECT_USE,
                                  .name = code,
                                  .value = code,
                                  .denied = true,
                                  .firm = token_is(token_at(reader->tokens, at + 1), "directly")};

    /* A keyword such as `any` is named in many ways that are no use of it. */
    if (!lexicon_grammar(code))
        stated_keep(reader, stated, hash_text(space ? space + 1 : code));
}

/* "Database: SQLite", "uses SQLite", "SQLite for storage", "stored in SQLite" */
static bool declares_choice(const struct stated_reader *reader, size_t at)
{
    const struct tokens *tokens = reader->tokens;
    const struct token *next = token_at(tokens, at + 1);

    if (reader->label_end && at > reader->label_end && at <= reader->label_end + 2)
        return true;
    if (token_is(token_at(tokens, at - 1), "use uses using") || token_is(next, "based"))
        return true;
    if (token_is(token_at(tokens, at - 1), "on in with to") &&
        token_is(token_at(tokens, at - 2), "deployed hosted stored built"))
        return true;
    return !at && (token_is(next, "for : ( -") || !*next->text || is_digit(*next->text));
}

static void read_choice(struct stated_reader *reader, size_t at)
{
    const struct token *token = token_at(reader->tokens, at);
    struct stated_value stated = {.aspect = ASPECT_CHOICE,
                                  .name = token->text,
                                  .value = token->meaning.stem,
                                  .denied = !stated_is_affirmed(reader, at),
                                  .firm = declares_choice(reader, at)};

    stated_keep(reader, stated, (uint64_t)token->meaning.set);
}

static void read_location(struct stated_reader *reader, size_t at)
{
    const char *path = token_at(reader->tokens, at)->text, *name = path_name(path);

    while (text_starts_with(path, "./") || text_starts_with(path, "../"))
        path = strchr(path, '/') + 1;
    /* A tool's own folder, such as `.claude/`, often holds a namesake of one of the project's
     * files. */
    if (name == path || *path == '.' || strpbrk(path, " *<>{}$:~@") ||
        !is_telling_file(reader->arena, name))
        return;
    stated_keep(reader,
                (struct stated_value){.aspect = ASPECT_LOCATION,
                                      .name = name,
                                      .value = path + (*path == '/'),
                                      .denied = !stated_is_affirmed(reader, at)},
                hash_text(name));
}

static void read_field(struct stated_reader *reader)
{
    const struct tokens *tokens = reader->tokens;
    size_t at = reader->label_end + 1;
    const struct token *value = token_at(tokens, at), *next = token_at(tokens, at + 1);
    struct stated_value stated = {.aspect = ASPECT_FIELD, .value = value->text};
    struct strings words = {0};
    uint64_t label = 0;

    if (!reader->label_end || reader->source->columns->count || is_digit(*value->text) ||
        !token_is(token_at(tokens, reader->label_end), ":") ||
        (value->kind != TOKEN_CODE && value->kind != TOKEN_SYMBOL) || strchr(value->text, ' ') ||
        (*next->text && !token_is(next, "( .")) || !stated_is_affirmed(reader, at))
        return;
    topic_add(&stated.topic, reader->arena, tokens, 0, reader->label_end, 0);
    ARRAY_EACH (word, &stated.topic) {
        label += word->key;
        ARRAY_PUSH(reader->arena, &words, word->text);
    }
    stated.name = strings_join(reader->arena, &words, " ");
    /* "Type:" and "Default:" belong to whatever their note describes; "Bundle ID:" says more. */
    if (stated.topic.count > 1 && stated.topic.count <= MOST_LABEL_WORDS)
        stated_keep(reader, stated, label);
}

void read_names(struct stated_reader *reader)
{
    if (reader->source->code) {
        if (stated_is_affirmed(reader, reader->tokens->count - 1))
            add_use(reader, text_lower(reader->arena, reader->source->code));
        return;
    }
    read_field(reader);
    for (size_t at = 0; at < reader->tokens->count; at++) {
        const struct token *token = token_at(reader->tokens, at);
        bool is_tool = token->meaning.classes & WORD(RIVAL);

        if (is_tool)
            read_choice(reader, at);
        if (token->kind == TOKEN_CODE || token->kind == TOKEN_SYMBOL)
            read_location(reader, at);
        if (!is_tool && token->kind != TOKEN_CODE)
            continue;
        if (is_denied(reader->tokens, at))
            add_denial(reader, at);
        else if (stated_is_affirmed(reader, at))
            add_use(reader, token->text);
    }
}
