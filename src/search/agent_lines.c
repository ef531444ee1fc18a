#include "search/agent_lines.h"

#include "base/path.h"
#include "vault/agent_files.h"

#include <math.h>

static const double SCRIPT_SHARE = 0.88;

/* What each thing adds to the logarithm of the odds: a logistic regression on labelled lines.
 * `being_best` is set higher than that gave, since the best line is the likeliest to be the answer.
 */
struct odds_weights {
    double base, being_best;
    double score, ample_score; /* more than that adds nothing */
    double gap_to_best, section_cosine;
    double share_of_hits; /* that come from the same note */
    double rarest_word, rarest_word_of_best, rarest_word_of_name;
    double log_of_words, under_two_words;
    double being_rule, being_in_script;
};

static const struct odds_weights BY_MEANING = {
    .base = -5.5,
    .being_best = 0.8,
    .ample_score = 0.5,
    .score = 5.6,
    .gap_to_best = -5.0,
    .section_cosine = 4.2,
    .share_of_hits = 0.5,
    .rarest_word = 2.7,
    .rarest_word_of_best = -1.3,
    .rarest_word_of_name = 0.7,
    .under_two_words = -0.7,
    .being_rule = 0.3,
    .being_in_script = -1.1,
};

static const struct odds_weights BY_WORDS_ALONE = {
    .base = -4.6,
    .being_best = 0.8,
    .ample_score = 1,
    .score = 3.1,
    .gap_to_best = -1.8,
    .share_of_hits = 1.5,
    .rarest_word = 0.6,
    .log_of_words = 0.9,
    .under_two_words = -1.1,
    .being_rule = 0.3,
    .being_in_script = -1.1,
};

bool agent_lines_fill(const struct vault *vault)
{
    const struct settings *settings = &vault->settings;

    return settings->include.count && path_within(settings->folder, ".doxa");
}

/* A command or a subagent's brief tells how to do one job, and says little about the project. */
static bool is_script(const char *path)
{
    return agent_file_kind(path) == AGENT_FILE_TASK && !text_equal(path_name(path), "SKILL.md");
}

double agent_lines_share(const char *path)
{
    return is_script(path) ? SCRIPT_SHARE : 1;
}

/* The first live one, or else `fallback`. */
static const struct hit *best_of(const struct hits *hits, const struct hit *fallback)
{
    ARRAY_EACH (hit, hits)
        if (!hit->memory->dead)
            return hit;
    return fallback;
}

static double share_from_note(const struct hits *hits, const char *path)
{
    double count = 0;

    ARRAY_EACH (hit, hits)
        count += text_equal(hit->memory->path, path);
    return count / (double)hits->count;
}

double agent_lines_relevance(const struct hits *hits, const struct hit *hit)
{
    const struct odds_weights *weights = hits->by_meaning ? &BY_MEANING : &BY_WORDS_ALONE;
    const struct hit *best = best_of(hits, hit);
    const struct memory *memory = hit->memory;
    double odds = weights->base + weights->score * fmin(hit->score, weights->ample_score) +
                  weights->gap_to_best * fmax(0, best->score - hit->score) +
                  weights->section_cosine * hit->section_cosine +
                  weights->share_of_hits * share_from_note(hits, memory->path) +
                  weights->rarest_word * hit->overlap.rarest +
                  weights->rarest_word_of_best * best->overlap.rarest +
                  weights->rarest_word_of_name * hit->name_overlap.rarest +
                  weights->log_of_words * log1p((double)hit->overlap.shared);

    if (memory == best->memory)
        odds += weights->being_best;
    if (hit->overlap.shared < 2)
        odds += weights->under_two_words;
    if (memory->role == ROLE_RULE)
        odds += weights->being_rule;
    if (is_script(memory->path))
        odds += weights->being_in_script;
    return 1 / (1 + exp(-odds));
}
