#include "change/repetitions.h"

#include "base/regex.h"
#include "check/terms.h"
#include "index/keyword.h"
#include "query/due.h"

#include <string.h>

enum {
    MOST_CHANGED_WORDS = 3, /* more than these are a rewriting, not the change of a value */
    MOST_VALUES = 4,
    MOST_SUBJECT_WORDS = 8,
    MOST_PASSAGES = 40,
    MOST_REPETITIONS = 20,
};

/* Words that set one instance of a thing apart from another. */
static const char qualifiers[] =
    " production prod staging stage development dev test testing local remote old legacy former"
    " previous primary secondary replica backup admin internal external public private minimum"
    " maximum min max client server not no never ";

/* A word, a number, a version, a name or a path. */
static const char token_pattern[] = "[\\p{L}\\p{N}_](?:[\\p{L}\\p{N}_./:@-]*[\\p{L}\\p{N}_])?";

/* What the burial has shown to be wrong, and what that was said of. */
struct dead_statement {
    struct arena *arena;
    const struct memory *dead, *replacement;
    struct strings tokens;     /* of its text, in order */
    struct strings values;     /* those that the replacement lacks */
    struct strings new_values; /* and those that only the replacement has */
    struct strings subject;    /* its other telling words */
};

/* In lower case, and without filler. */
static struct strings tokens_of(struct arena *arena, const char *text)
{
    struct regex *pattern = regex_builtin(arena, token_pattern, 0);
    struct span lowered = span_of(text_lower(arena, text));
    struct regex_match match = {0};
    struct strings tokens = {0};

    while (regex_find(&match, pattern, lowered, match.end) == REGEX_MATCH) {
        const char *token = span_copy(arena, match.groups[0]);

        if (is_digit(*token) || !terms_is_filler(token))
            ARRAY_PUSH(arena, &tokens, token);
    }
    return tokens;
}

static bool is_literal(const char *token)
{
    return strpbrk(token, "0123456789_./") != NULL;
}

/* A name or a path means the same wherever it stands. A number or a word does not. */
static bool is_distinctive(const char *token)
{
    return is_letter(*token) && strpbrk(token, "_./") && strlen(token) > 4;
}

static struct strings tokens_not_in(struct arena *arena, const struct strings *tokens,
                                    const struct strings *others)
{
    struct strings rest = {0};

    ARRAY_EACH (token, tokens)
        if (!strings_contain(others, *token) && !strings_contain(&rest, *token))
            ARRAY_PUSH(arena, &rest, *token);
    return rest;
}

static struct dead_statement read_burial(struct arena *arena, const struct memory *dead,
                                         const struct memory *replacement)
{
    struct dead_statement statement = {arena, dead, replacement,
                                       .tokens = tokens_of(arena, dead->text)};
    struct strings now = tokens_of(arena, replacement ? replacement->text : "");
    struct strings gone = tokens_not_in(arena, &statement.tokens, &now);
    bool takes_words = replacement && gone.count <= MOST_CHANGED_WORDS;

    ARRAY_EACH (token, &gone)
        if ((takes_words || is_literal(*token)) && statement.values.count < MOST_VALUES)
            ARRAY_PUSH(arena, &statement.values, *token);
    statement.new_values = tokens_not_in(arena, &now, &statement.tokens);
    statement.subject = tokens_not_in(arena, &statement.tokens, &statement.values);
    return statement;
}

static size_t count_held(const struct strings *words, const struct strings *tokens)
{
    size_t count = 0;

    ARRAY_EACH (word, words)
        count += terms_hold(tokens, *word);
    return count;
}

static bool repeats(const struct dead_statement *statement, const char *value,
                    const struct strings *tokens)
{
    size_t needed = is_literal(value) ? 1 : 2;

    if (!strings_contain(tokens, value))
        return false;
    /* "It went from 6 to 10" knows of the change. */
    ARRAY_EACH (new_value, &statement->new_values)
        if (is_literal(*new_value) && strings_contain(tokens, *new_value))
            return false;
    /* A retraction does not say which of its values was wrong, so most of it must be repeated. */
    if (!statement->replacement)
        return 3 * count_held(&statement->tokens, tokens) > 2 * statement->tokens.count;
    return is_distinctive(value) || count_held(&statement->subject, tokens) >= needed;
}

static bool has_other_qualifier(struct arena *arena, const struct memory *one,
                                const struct memory *other)
{
    struct strings own = terms_tokens(arena, memory_in_context(arena, one));
    struct strings others = terms_tokens(arena, memory_in_context(arena, other));

    ARRAY_EACH (word, &own)
        if (terms_listed(qualifiers, *word) && !strings_contain(&others, *word))
            return true;
    return false;
}

/* Whether one has a word of its own just where the other has another: "the red API", "the blue
 * API". */
static bool has_substitution(const struct strings *first, const struct strings *second)
{
    for (size_t i = 0; i < first->count; i++) {
        for (size_t k = 0; k < second->count; k++) {
            if (terms_hold(second, first->items[i]) || terms_hold(first, second->items[k]))
                continue;
            if (i && k && text_equal(first->items[i - 1], second->items[k - 1]))
                return true;
            /* Any verb or label may lead up to a value, so that is no common place. */
            if (i + 1 < first->count && k + 1 < second->count &&
                text_equal(first->items[i + 1], second->items[k + 1]) &&
                !is_literal(first->items[i + 1]))
                return true;
        }
    }
    return false;
}

/* Whether the evidence against the dead claim plainly speaks against this one too. */
static bool is_same_statement(const struct dead_statement *statement, const struct memory *other,
                              const struct strings *tokens)
{
    const struct memory *dead = statement->dead;
    size_t shared = count_held(&statement->subject, tokens);

    if (!statement->replacement || statement->values.count != 1 || other->check)
        return false;
    /* Under another heading, or in another note, the same words may be about another thing. */
    if (!text_equal(other->path, dead->path) ||
        !text_equal(memory_context(other), memory_context(dead)) ||
        (other->scope != dead->scope && !json_equal(other->scope, dead->scope)))
        return false;
    if (shared < 2 || 2 * shared <= statement->subject.count ||
        !terms_hold(tokens, statement->subject.items[0]))
        return false;
    return !has_other_qualifier(statement->arena, dead, other) &&
           !has_other_qualifier(statement->arena, other, dead) &&
           !has_substitution(&statement->tokens, tokens);
}

static bool may_be_tried(const struct change *change, const struct dead_statement *statement,
                         const struct memory *memory)
{
    const struct memory *replacement = statement->replacement;

    if (memory->dead || memory->dispute || memory->not_a_claim || memory->is_state ||
        memory->role != ROLE_FACT || due_repetition(memory))
        return false;
    if (replacement && text_equal(memory->text_hash, replacement->text_hash))
        return false;
    if (memory->witnessed && memory->stated_day >= change->vault->today)
        return false;
    return !error_failed(change_may_write(change, memory->path));
}

static struct error *put_on_trial(struct change *change, const struct dead_statement *statement,
                                  struct memory *memory, const char *value,
                                  const struct new_evidence *refutation)
{
    struct arena *arena = change->arena;
    struct strings tokens = tokens_of(arena, memory->text);
    const char *reason = arena_printf(arena, "it repeats \"%s\" from %s, which was wrong", value,
                                      statement->dead->id);

    change_detail(change, "repeated at: %s:%zu", memory->path, memory->line);
    if (refutation && is_same_statement(statement, memory, &tokens))
        return record_dispute(change, memory,
                              &(struct new_evidence){.verified = VERIFIED_CLAIMED,
                                                     .evidence = refutation->evidence,
                                                     .excerpt = refutation->excerpt,
                                                     .reason = reason});

    json_t *entry = json_new_object(arena);

    json_set_text(entry, "type", ENTRY_REPETITION);
    json_set_text(entry, "reason", reason);
    return record_entry(change, memory, entry);
}

/* The notes with a line that may repeat the value. */
static struct strings notes_with(struct change *change, const struct dead_statement *statement,
                                 const char *value)
{
    struct arena *arena = change->arena;
    struct strings queries = {0}, paths = {0};

    if (is_distinctive(value))
        ARRAY_PUSH(arena, &queries, value);
    for (size_t i = 0; i < statement->subject.count && i < MOST_SUBJECT_WORDS; i++)
        ARRAY_PUSH(arena, &queries,
                   arena_printf(arena, "%s %s", value, statement->subject.items[i]));
    ARRAY_EACH (query, &queries) {
        struct passages found =
            index_containing(arena, change->vault->index, *query, MOST_PASSAGES);

        ARRAY_EACH (passage, &found) {
            struct strings tokens = tokens_of(arena, passage->text);

            if (!passage->dead && passage->text_hash && repeats(statement, value, &tokens))
                ARRAY_PUSH(arena, &paths, passage->path);
        }
    }
    strings_sort_unique(&paths);
    return paths;
}

struct error *repetitions_put_on_trial(struct change *change, const struct memory *dead,
                                       const struct memory *replacement,
                                       const struct new_evidence *refutation)
{
    if (!dead->claim || dead->role != ROLE_FACT || dead->is_state)
        return NULL;

    struct dead_statement statement = read_burial(change->arena, dead, replacement);
    size_t found = 0;

    ARRAY_EACH (value, &statement.values) {
        struct strings paths = notes_with(change, &statement, *value);

        ARRAY_EACH (path, &paths) {
            struct loaded_note *note;

            /* The index still has the note that has just been moved to the graveyard. */
            if (error_failed(note_cache_load(&note, &change->note_cache, *path)))
                continue;
            ARRAY_EACH (memory, &note->claims) {
                if (found >= MOST_REPETITIONS || !strcasestr(memory->text, *value))
                    continue;

                struct strings tokens = tokens_of(change->arena, memory->text);

                if (!repeats(&statement, *value, &tokens) ||
                    !may_be_tried(change, &statement, memory))
                    continue;
                found++;

                struct error *err = put_on_trial(change, &statement, memory, *value, refutation);

                if (err)
                    return err;
            }
        }
    }
    return index_error(change->vault->index);
}
