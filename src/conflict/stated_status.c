/* Reads whether a claim says that a piece of work is done, or is still to do. */
#include "conflict/stated.h"

enum { FEWEST_WORDS = 2, MOST_WORDS = 5 };

enum work_progress {
    PROGRESS_UNSAID,
    PROGRESS_PARTIAL,
    PROGRESS_DONE,
    PROGRESS_WANTED, /* it is on a list of things to do, and may be more of what is there */
    PROGRESS_ABSENT, /* there is none of it yet */
};

static enum work_progress progress_of(const struct tokens *tokens, struct token_range range)
{
    enum work_progress progress = PROGRESS_UNSAID;
    bool negated = false, partial = false;

    for (size_t at = range.start; at < range.end; at++) {
        const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);

        negated |= token->grammar & WORD(NEGATION);
        partial |= token_is(token, "% partial partially ongoing");
        /* What is "not yet tested" is there. */
        if ((negated && token_is(token, "implemented started built done work")) ||
            (negated && token_is(token, "yet") &&
             (!token_is_content(next) || token_is(next, "available supported created"))) ||
            token_is(token, "planned unimplemented") ||
            (token_is(token, "scope") && token_is(token_at(tokens, at - 2), "out")))
            return PROGRESS_ABSENT;
        if (token_says_pending(token) || token_is(token, "⬜ ⏳ 🔄 🚧 unfinished") ||
            (token_is(token, "next") && token_is(next, "steps")) ||
            (token_is(token, "left") && token_is(next, "to")) ||
            (at == 0 && token_is(token, "to") && token_is(next, "do")))
            progress = PROGRESS_WANTED;

        /* "Complete the migration" is an order. */
        bool done =
            token_is(token,
                     "✅ ✓ ✔ implemented completed done finished shipped merged landed works") ||
            (token_is(token, "complete") && !token_is_content(next) && !token_is(next, "the"));

        if (done && !negated && progress == PROGRESS_UNSAID)
            progress = PROGRESS_DONE;
    }
    return partial ? PROGRESS_PARTIAL : progress;
}

/* "No rate limiting", in a list of what the project lacks. */
static bool is_listed_as_lacking(const struct stated_reader *reader)
{
    const struct tokens *lead = reader->source->lead;

    for (size_t at = 0; token_is(token_at(reader->tokens, 0), "no") && at < lead->count; at++)
        if (token_is(token_at(lead, at), "limitations debt gaps yet"))
            return true;
    return false;
}

static enum work_progress progress_of_claim(const struct stated_reader *reader)
{
    const struct tokens *tokens = reader->tokens, *lead = reader->source->lead;
    enum work_progress own = progress_of(tokens, sentence_around(tokens, 0));

    if (own != PROGRESS_UNSAID)
        return own;
    if (is_listed_as_lacking(reader))
        return PROGRESS_ABSENT;
    return progress_of(lead, (struct token_range){0, lead->count});
}

/* Work such as "error handling" or "more tests" is never finished. */
static bool can_be_finished(const struct topic *work)
{
    bool is_particular = false;

    ARRAY_EACH (word, work) {
        if (word->classes & WORD(FURTHER))
            return false;
        is_particular |= !(word->classes & (WORD(ENDLESS) | WORD(SECTION) | WORD(GENERIC)));
    }
    return is_particular && work->count >= FEWEST_WORDS && work->count <= MOST_WORDS;
}

/* "Rate limiting: a token bucket for each key" takes the thing's existence for granted. */
static bool describes_as_present(const struct stated_reader *reader)
{
    const struct tokens *tokens = reader->tokens;
    uint64_t unsure = WORD(NEGATION) | WORD(DUTY) | WORD(HEDGE) | WORD(FUTURE) | WORD(CHANGE);

    return reader->source->is_about_project && reader->source->is_fact &&
           phrase_around(tokens, 0).end < tokens->count &&
           !range_has(tokens, (struct token_range){0, tokens->count}, unsure);
}

/* The work is named first: "CSV export (not started)", "CSV export is planned". */
static struct topic work_named(const struct stated_reader *reader, size_t start)
{
    const struct tokens *tokens = reader->tokens;
    size_t end = phrase_around(tokens, start).end;
    struct topic work = {0};

    for (size_t at = start + 1; at < end; at++)
        if ((token_at(tokens, at)->grammar & (WORD(COPULA) | WORD(AUXILIARY))) ||
            token_is(token_at(tokens, at), "with via using"))
            end = at;
    topic_add(&work, reader->arena, tokens, start, end, WORD(WORK));
    return work;
}

static void keep_status(struct stated_reader *reader, struct topic work,
                        enum work_progress progress)
{
    struct stated_value stated = {.aspect = ASPECT_STATUS,
                                  .topic = work,
                                  .denied =
                                      progress == PROGRESS_WANTED || progress == PROGRESS_ABSENT,
                                  .firm = progress == PROGRESS_DONE || progress == PROGRESS_ABSENT};
    struct strings words = {0};
    uint64_t all = 0;

    if (!can_be_finished(&work))
        return;
    ARRAY_EACH (word, &work) {
        all += word->key;
        ARRAY_PUSH(reader->arena, &words, word->text);
    }
    stated.name = strings_join(reader->arena, &words, " ");
    stated_keep(reader, stated, all);
}

void read_status(struct stated_reader *reader)
{
    const struct tokens *tokens = reader->tokens;

    if (is_digit(*token_at(tokens, 0)->text) || reader->source->code ||
        range_has(tokens, sentence_around(tokens, 0), WORD(CONDITION)))
        return;

    enum work_progress progress = progress_of_claim(reader);

    if (progress == PROGRESS_PARTIAL ||
        (progress == PROGRESS_UNSAID && !describes_as_present(reader)))
        return;
    keep_status(reader, work_named(reader, 0), progress);
    if (reader->label_end && !reader->source->columns->count)
        keep_status(reader, work_named(reader, reader->label_end + 1), progress);
}
