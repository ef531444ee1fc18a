#include "conflict/parsed_sentence.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"

#include <string.h>
#include <strings.h>

static bool lasts_one_day(const struct sentence *sentence)
{
    return sentence->starts && sentence->ends && sentence->valid_from == sentence->valid_until;
}

/* Where one ends on the day that the other starts, that is the day of the change. */
static bool ends_before(const struct sentence *a, const struct sentence *b)
{
    return a->ends && b->starts &&
           (a->valid_until < b->valid_from ||
            (a->valid_until == b->valid_from && !lasts_one_day(a) && !lasts_one_day(b)));
}

static bool in_sibling_projects(const struct sentence *a, const struct sentence *b)
{
    return a->project && b->project && !path_within(a->project, b->project) &&
           !path_within(b->project, a->project);
}

bool sentences_are_comparable(const struct sentence *a, const struct sentence *b)
{
    return text_equal(a->holder, b->holder) && text_equal(a->scope, b->scope) &&
           !ends_before(a, b) && !ends_before(b, a) && !in_sibling_projects(a, b);
}

static bool sums_up(const struct sentence *summary, const struct sentence *other)
{
    const char *name = other->path ? path_name(other->path) : "";

    return summary->sums_up && strncasecmp(name, summary->sums_up, strlen(summary->sums_up)) == 0 &&
           name[strlen(summary->sums_up)] == '.';
}

bool sentences_sum_up(const struct sentence *a, const struct sentence *b)
{
    return sums_up(a, b) || sums_up(b, a);
}

static void add_context(struct statement *out, struct arena *arena, const char *text)
{
    struct statements statements = statements_read(arena, text_or(text, ""), false);

    ARRAY_EACH (statement, &statements)
        ARRAY_EACH (term, statement)
            if (term->kind != TERM_RELATION && out->count < MOST_TERMS)
                ARRAY_PUSH(arena, out, *term);
}

static const char *path_as_words(struct arena *arena, const char *path)
{
    char *words = arena_strdup(arena, text_or(path, ""));

    if (text_ends_with(words, ".md"))
        words[strlen(words) - strlen(".md")] = '\0';
    for (char *at = words; *at; at++)
        if (strchr("/_.", *at))
            *at = ' ';
    return words;
}

static uint64_t hash_words(const struct tokens *tokens)
{
    uint64_t hash = 0;

    ARRAY_EACH (token, tokens)
        if (token->kind != TOKEN_MARK || !token_is(token, ". , ; : ! ( ) - – —"))
            hash = hash_quick(span_of(token->text), hash);
    return hash;
}

/* "2. Setup" is the same heading as "Setup". */
static const char *without_numbering(const char *heading)
{
    size_t length = strspn(heading, "0123456789.)");

    return heading[length] == ' ' ? heading + length : heading;
}

const char *sentence_nearest_context(struct arena *arena, const struct sentence *sentence)
{
    const char *heading = text_or(sentence->headings, "");

    for (const char *next; (next = strstr(heading, " > "));)
        heading = next + strlen(" > ");
    return arena_printf(arena, "%s . %s", without_numbering(heading), text_or(sentence->lead, ""));
}

static void add_words(struct topic *topic, struct arena *arena, const char *text)
{
    struct tokens tokens = tokens_read(arena, without_numbering(text_or(text, "")));

    topic_add(topic, arena, &tokens, 0, tokens.count, 0);
}

/* Such a name says when its claims held, and not what they are about. */
static bool is_named_by_day(struct arena *arena, const char *path)
{
    const char *name = path_name(path);

    return clock_parse_day(arena_strndup(arena, name, strcspn(name, "."))) != NO_DAY;
}

/* What an index line says after its link; all of any other claim. */
static struct tokens without_link(struct arena *arena, const struct sentence *sentence,
                                  const struct tokens *all)
{
    const char *target = sentence->sums_up ? strstr(sentence->text, "](") : NULL;
    const char *end = target ? strchr(target, ')') : NULL;

    if (*sentence->text != '[' || !end)
        return *all;

    struct tokens rest = tokens_read(arena, end + 1);

    if (rest.count < 2 || !token_is(token_at(&rest, 0), ": - – —"))
        return *all;
    return (struct tokens){rest.items + 1, rest.count - 1, 0};
}

void sentence_parse_bare(struct parsed_sentence *out, struct arena *arena,
                         const struct sentence *sentence)
{
    struct tokens tokens = tokens_read(arena, sentence->text);
    struct tokens stating = without_link(arena, sentence, &tokens);

    *out = (struct parsed_sentence){.sentence = *sentence,
                                    .statements =
                                        statements_of(arena, &stating, sentence->columns != NULL),
                                    .is_after_link = stating.count < tokens.count,
                                    .words = hash_words(&tokens)};

    struct tokens lead = tokens_read(arena, sentence_nearest_context(arena, sentence));
    struct tokens columns = tokens_read(arena, text_or(sentence->columns, ""));

    topic_add(&out->said, arena, &tokens, 0, tokens.count, 0);
    topic_add(&out->lead, arena, &lead, 0, lead.count, 0);

    struct tokens headings = tokens_read(arena, text_or(sentence->headings, ""));
    struct stated_source source = {&tokens,
                                   &lead,
                                   &headings,
                                   &columns,
                                   sentence->code,
                                   .is_about_project = sentence->project != NULL,
                                   .is_plan = sentence->is_plan};

    out->values = stated_values_read(arena, &source);
}

void sentence_parse(struct parsed_sentence *out, struct arena *arena,
                    const struct sentence *sentence)
{
    sentence_parse_bare(out, arena, sentence);
    add_context(&out->surroundings, arena, sentence->headings);
    add_context(&out->surroundings, arena, sentence->lead);
    if (!sentence->title || !text_starts_with(sentence->headings, sentence->title))
        add_context(&out->surroundings, arena, sentence->title);

    struct strings headings = text_split(arena, text_or(sentence->headings, ""), '>');
    const char *path = sentence->path;

    ARRAY_EACH (heading, &headings)
        add_words(&out->headed, arena, *heading + (**heading == ' '));
    if (!sentence->alone)
        add_words(&out->headed, arena, sentence->title);
    if (path && (sentence->alone || is_named_by_day(arena, path)))
        path = path_parent(arena, path);
    add_context(&out->location, arena, path_as_words(arena, path));
    add_words(&out->filed, arena, path_as_words(arena, path));
}

static void *copy_of(struct arena *arena, const void *items, size_t count, size_t size)
{
    return count ? memcpy(arena_array(arena, count, size), items, count * size) : NULL;
}

static void move_statement(struct statement *statement, struct arena *arena)
{
    statement->items = copy_of(arena, statement->items, statement->count, sizeof *statement->items);
    statement->capacity = statement->count;
    ARRAY_EACH (term, statement) {
        struct quantity *quantity =
            copy_of(arena, term->quantity, term->quantity != NULL, sizeof *quantity);

        term->text = arena_strdup(arena, term->text);
        term->preposition = arena_strdup(arena, term->preposition);
        term->quantity = quantity;
        if (quantity)
            quantity->label = arena_strdup(arena, quantity->label);
    }
}

void parsed_sentence_move(struct parsed_sentence *parsed, struct arena *arena)
{
    struct sentence *sentence = &parsed->sentence;
    struct statements *statements = &parsed->statements;
    struct strings *excludes = &sentence->triple.excludes;
    const char **texts[] = {&sentence->text,           &sentence->path,
                            &sentence->title,          &sentence->headings,
                            &sentence->holder,         &sentence->scope,
                            &sentence->triple.subject, &sentence->triple.predicate,
                            &sentence->triple.object,  &sentence->lead,
                            &sentence->columns,        &sentence->code,
                            &sentence->project,        &sentence->sums_up};

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    excludes->items = copy_of(arena, excludes->items, excludes->count, sizeof *excludes->items);
    excludes->capacity = excludes->count;
    ARRAY_EACH (text, excludes)
        *text = arena_strdup(arena, *text);
    statements->items =
        copy_of(arena, statements->items, statements->count, sizeof *statements->items);
    statements->capacity = statements->count;
    ARRAY_EACH (statement, statements)
        move_statement(statement, arena);
    move_statement(&parsed->surroundings, arena);
    move_statement(&parsed->location, arena);
    stated_values_move(&parsed->values, arena);
    topic_move(&parsed->said, arena);
    topic_move(&parsed->lead, arena);
    topic_move(&parsed->headed, arena);
    topic_move(&parsed->filed, arena);
}
