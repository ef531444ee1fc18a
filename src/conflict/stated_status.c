/* Reads whether a claim says that a piece of work is done, or is still to do. */
#include "conflict/stated.h"

enum { MOST_WORDS = 6, MOST_PHRASES = 4 };

enum work_progress {
    PROGRESS_UNSAID,
    PROGRESS_UNCLEAR, /* it is partly done, or the words may mean something else */
    PROGRESS_DONE,
    PROGRESS_WANTED, /* it is on a list of things to do, and may be more of what is there */
    PROGRESS_ABSENT, /* there is none of it yet */
};

/* What is "not yet tested" is there. */
static bool says_absent(const struct tokens *tokens, size_t at, bool negated)
{
    const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);

    if (negated && token_is(token, "yet"))
        return !token_is_content(next) || token_is(next, "available supported created generated");
    if (negated && token_is(token, "work"))
        return token_is(next, "yet");
    if (token_is(token, "absent"))
        return token_is(token_at(tokens, at - 1), "currently still");
    /* "The planned layout" may well have been built. */
    if (token_is(token, "planned"))
        return !token_is_content(next);
    return token_is(token, "unimplemented") ||
           (negated && !token->compound && token_is(token, "implemented started built done"));
}

static bool says_wanted(const struct tokens *tokens, size_t at)
{
    const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);

    return token_says_pending(token) || token_is(token, "⬜ ⏳ 🔄 🚧 unfinished") ||
           (token_is(token, "next") && token_is(next, "up milestones priorities focus")) ||
           (token_is(token, "left") && (token_is(next, "to") || !*next->text)) ||
           (at == 0 && token_is(token, "to") && token_is(next, "do"));
}

static bool says_done(const struct tokens *tokens, size_t at)
{
    const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);

    /* "Complete the migration" is an order. */
    if (token_is(token, "complete"))
        return !token_is_content(next) && !token_is(next, "the");
    if (token_is(token, "added created built configured installed"))
        return at == 0;
    if (token_is(token, "works working"))
        return next->kind == TOKEN_MARK && !token_is(token_at(tokens, 0), "how");
    return token_is(token, "✅ ✓ ✔ implemented completed done finished shipped merged landed");
}

static enum work_progress progress_of(const struct tokens *tokens, struct token_range range)
{
    bool negated = false, partial = false, done = false, wanted = false, absent = false;

    for (size_t at = range.start; at < range.end; at++) {
        negated |= token_at(tokens, at)->grammar & WORD(NEGATION);
        partial |= token_is(token_at(tokens, at), "% partial partially ongoing") &&
                   !token_is(token_at(tokens, at - 1), "0 100");
        absent |= says_absent(tokens, at, negated);
        wanted |= says_wanted(tokens, at);
        done |= !negated && says_done(tokens, at);
    }
    if (partial || (done && (wanted || absent)))
        return PROGRESS_UNCLEAR;
    if (absent)
        return PROGRESS_ABSENT;
    if (wanted)
        return PROGRESS_WANTED;
    return done ? PROGRESS_DONE : PROGRESS_UNSAID;
}

static enum work_progress progress_of_all(const struct tokens *tokens)
{
    return progress_of(tokens, (struct token_range){0, tokens->count});
}

/* "No rate limiting", in a list of what the project lacks. */
static bool is_listed_as_lacking(const struct stated_reader *reader, size_t at)
{
    if (!token_is(token_at(reader->tokens, at), "no"))
        return false;
    ARRAY_EACH (token, reader->source->headings)
        if (token_is(token, "limitations debt gaps issues yet"))
            return true;
    return false;
}

/* In "shows upcoming events" or "fails on a missing key", the word describes something else. */
static bool is_wanted_in_passing(const struct tokens *tokens, struct token_range sentence)
{
    for (size_t at = sentence.start; at < sentence.end; at++)
        if (says_wanted(tokens, at) &&
            (at == sentence.start || !token_is_content(token_at(tokens, at + 1))))
            return false;
    return true;
}

static bool stands_under_negation(const struct stated_reader *reader)
{
    const struct tokens *lead = reader->source->lead, *headings = reader->source->headings;

    return range_has(lead, (struct token_range){0, lead->count}, WORD(NEGATION)) ||
           range_has(headings, (struct token_range){0, headings->count}, WORD(NEGATION));
}

/* A sentence's own words count first, then what leads it, and then the headings above that. */
static enum work_progress progress_of_sentence(const struct stated_reader *reader,
                                               struct token_range sentence)
{
    enum work_progress progress = progress_of(reader->tokens, sentence);

    if (progress == PROGRESS_WANTED && is_wanted_in_passing(reader->tokens, sentence))
        return PROGRESS_UNCLEAR;
    if (progress || sentence.start)
        return progress;
    if (is_listed_as_lacking(reader, 0) ||
        (reader->label_end && is_listed_as_lacking(reader, reader->label_end + 1)))
        return PROGRESS_ABSENT;
    progress = progress_of_all(reader->source->lead);
    if (!progress)
        progress = progress_of_all(reader->source->headings);
    /* "Notes for future sessions" lists no work. */
    if (progress == PROGRESS_WANTED && !reader->source->is_plan)
        return PROGRESS_UNCLEAR;
    if (progress == PROGRESS_ABSENT && !stands_under_negation(reader))
        return PROGRESS_WANTED;
    return progress;
}

/* "Rate limiting: a token bucket for each key" takes the thing's existence for granted. A bare
 * name in a list does not. */
static bool describes_as_present(const struct stated_reader *reader, struct token_range sentence)
{
    const struct tokens *tokens = reader->tokens, *lead = reader->source->lead;
    uint64_t unsure = WORD(NEGATION) | WORD(DUTY) | WORD(HEDGE) | WORD(FUTURE) | WORD(CHANGE);

    return reader->source->is_about_project && !reader->source->is_plan &&
           phrase_around(tokens, 0).end < tokens->count && !range_has(tokens, sentence, unsure) &&
           !range_has(lead, (struct token_range){0, lead->count}, unsure);
}

/* "CSV export" of "CSV export is planned" and of "Add CSV export with headers". */
static struct topic work_named(const struct stated_reader *reader, struct token_range phrase)
{
    const struct tokens *tokens = reader->tokens;
    struct topic work = {0};

    for (size_t at = phrase.start + 1; at < phrase.end; at++)
        if ((token_at(tokens, at)->grammar & (WORD(COPULA) | WORD(AUXILIARY))) ||
            token_is(token_at(tokens, at), "with via using not"))
            phrase.end = at;
    topic_add(&work, reader->arena, tokens, phrase.start, phrase.end, WORD(WORK));
    return work;
}

/* Filed under each two words that stand together, and under each name such as `vat.c` or Redis. */
static void keep_status(struct stated_reader *reader, struct stated_value stated)
{
    const struct topic *work = &stated.topic;
    struct strings words = {0};

    ARRAY_EACH (word, work)
        ARRAY_PUSH(reader->arena, &words, word->text);
    stated.name = strings_join(reader->arena, &words, " ");
    for (size_t i = 0; i < work->count && i < MOST_WORDS; i++) {
        const struct topic_word *word = &work->items[i];
        bool is_name =
            word->names ? !is_digit(*word->text) : stated.firm && (word->classes & WORD(SOFTWARE));

        if (is_name && (!stated.denied || work->count == 1))
            stated_keep(reader, stated, word->key);
        if (i)
            stated_keep(reader, stated, work->items[i - 1].key + word->key);
    }
}

/* Work that is still to do is what the sentence starts with, or what stands with the word for it.
 */
static bool names_the_undone(const struct stated_reader *reader, struct token_range phrase,
                             bool leads)
{
    return leads || progress_of(reader->tokens, phrase) >= PROGRESS_WANTED;
}

static void read_sentence(struct stated_reader *reader, struct token_range sentence)
{
    const struct tokens *tokens = reader->tokens;
    enum work_progress progress = progress_of_sentence(reader, sentence);
    struct stated_value stated = {.aspect = ASPECT_STATUS,
                                  .denied = progress >= PROGRESS_WANTED,
                                  .firm = progress == PROGRESS_DONE || progress == PROGRESS_ABSENT};
    size_t phrases = 0;

    if (progress == PROGRESS_UNCLEAR || range_has(tokens, sentence, WORD(CONDITION)) ||
        (progress == PROGRESS_UNSAID && !describes_as_present(reader, sentence)))
        return;
    for (size_t at = sentence.start; at < sentence.end && phrases < MOST_PHRASES;) {
        struct token_range phrase = phrase_around(tokens, at);

        at = phrase.end + 1;
        stated.topic = work_named(reader, phrase);
        if (!stated.topic.count)
            continue;

        bool leads = !phrases++ || phrase.start == reader->label_end + 1;

        if (stated.denied ? names_the_undone(reader, phrase, leads)
                          : !range_has(tokens, phrase, WORD(NEGATION) | WORD(LACKING)))
            keep_status(reader, stated);
    }
}

void read_status(struct stated_reader *reader)
{
    for (size_t at = 0; !reader->source->code && at < reader->tokens->count;) {
        struct token_range sentence = sentence_around(reader->tokens, at);

        read_sentence(reader, sentence);
        at = sentence.end + 1;
    }
}
