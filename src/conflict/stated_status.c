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

/* What is "not yet tested" is there. */
static bool says_absent(const struct tokens *tokens, size_t at, bool negated)
{
    const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);

    if (negated && token_is(token, "yet"))
        return !token_is_content(next) || token_is(next, "available supported created");
    if (token_is(token, "scope"))
        return token_is(token_at(tokens, at - 2), "out");
    return token_is(token, "planned unimplemented") ||
           (negated && token_is(token, "implemented started built done work"));
}

static bool says_wanted(const struct tokens *tokens, size_t at)
{
    const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);

    return token_says_pending(token) || token_is(token, "⬜ ⏳ 🔄 🚧 unfinished") ||
           (token_is(token, "next") && token_is(next, "steps")) ||
           (token_is(token, "left") && token_is(next, "to")) ||
           (at == 0 && token_is(token, "to") && token_is(next, "do"));
}

static bool says_done(const struct tokens *tokens, size_t at)
{
    const struct token *token = token_at(tokens, at), *next = token_at(tokens, at + 1);

    /* "Complete the migration" is an order. */
    if (token_is(token, "complete"))
        return !token_is_content(next) && !token_is(next, "the");
    return token_is(token, "✅ ✓ ✔ implemented completed done finished shipped merged landed works");
}

static enum work_progress progress_of(const struct tokens *tokens, struct token_range range)
{
    bool negated = false, partial = false, done = false, wanted = false, absent = false;

    for (size_t at = range.start; at < range.end; at++) {
        negated |= token_at(tokens, at)->grammar & WORD(NEGATION);
        partial |= token_is(token_at(tokens, at), "% partial partially ongoing");
        absent |= says_absent(tokens, at, negated);
        wanted |= says_wanted(tokens, at);
        done |= !negated && says_done(tokens, at);
    }
    if (partial || (done && (wanted || absent)))
        return PROGRESS_PARTIAL;
    if (absent)
        return PROGRESS_ABSENT;
    if (wanted)
        return PROGRESS_WANTED;
    return done ? PROGRESS_DONE : PROGRESS_UNSAID;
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
    if (token_is(token_at(tokens, reader->label_end), ":") && !is_listed_as_lacking(reader))
        keep_status(reader, work_named(reader, reader->label_end + 1), progress);
}
