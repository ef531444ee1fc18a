/* Reads whether a claim says that a piece of work is done, or is still to do. */
#include "conflict/stated.h"

enum { FEWEST_WORDS = 2, MOST_WORDS = 5 };

enum work_progress { PROGRESS_UNSAID, PROGRESS_DONE, PROGRESS_PENDING };

static enum work_progress progress_of(const struct tokens *tokens, struct token_range range)
{
    bool done = false, negated = false;

    for (size_t at = range.start; at < range.end; at++) {
        const struct token *token = token_at(tokens, at);

        if (token_says_pending(token))
            return PROGRESS_PENDING;
        negated |= token->grammar & WORD(NEGATION);
        if (negated && token_is(token, "yet implemented started built done work"))
            return PROGRESS_PENDING;
        done |= token_is(token, "✅ ✓ ✔ implemented completed done finished shipped works");
        /* "Complete the migration" is an order. */
        done |= token_is(token, "complete") && !token_is_content(token_at(tokens, at + 1)) &&
                !token_is(token_at(tokens, at + 1), "the");
    }
    return done && !negated ? PROGRESS_DONE : PROGRESS_UNSAID;
}

void read_status(struct stated_reader *reader)
{
    const struct tokens *tokens = reader->tokens, *lead = reader->source->lead;
    struct token_range sentence = sentence_around(tokens, 0);
    enum work_progress progress = progress_of(tokens, sentence);
    struct stated_value stated = {.aspect = ASPECT_STATUS};
    struct strings words = {0};
    uint64_t all = 0;

    if (progress == PROGRESS_UNSAID)
        progress = progress_of(lead, (struct token_range){0, lead->count});
    if (progress == PROGRESS_UNSAID || is_digit(*token_at(tokens, 0)->text) ||
        reader->source->code || range_has(tokens, sentence, WORD(CONDITION)))
        return;
    /* The work is named first: "CSV export (not started)". */
    topic_add(&stated.topic, reader->arena, tokens, 0, phrase_around(tokens, 0).end, WORD(WORK));
    if (stated.topic.count < FEWEST_WORDS || stated.topic.count > MOST_WORDS)
        return;
    ARRAY_EACH (word, &stated.topic) {
        all += word->key;
        ARRAY_PUSH(reader->arena, &words, word->text);
    }
    stated.name = strings_join(reader->arena, &words, " ");
    stated.denied = progress == PROGRESS_PENDING;
    stated_keep(reader, stated, all);
}
