#include "search/agent_lines.h"

#include "base/path.h"
#include "vault/agent_files.h"

#include <math.h>

static const float LOSS_WITHOUT_OWN_WORDS = 0.35F, LOSS_FOR_BREVITY = 0.1F;
static const double SCRIPT_SHARE = 0.8;

/* What each thing adds to the logarithm of the odds: a logistic regression on labelled lines. */
struct odds_weights {
    double base, being_best, score, gap_to_best, cosine;
    double rarest_word, log_of_words, under_two_words;
    double being_code, being_rule, being_in_script;
};

static const struct odds_weights BY_MEANING = {
    .base = -6.8,
    .being_best = 0.8,
    .score = 5.2,
    .gap_to_best = -7.5,
    .cosine = 5.2,
    .rarest_word = 4.7,
    .under_two_words = -1.1,
    .being_code = -0.8,
    .being_rule = 0.5,
    .being_in_script = -1.6,
};

static const struct odds_weights BY_WORDS_ALONE = {
    .base = -5.6,
    .being_best = 0.4,
    .score = 3.8,
    .gap_to_best = -4.8,
    .rarest_word = 3.2,
    .log_of_words = 1.6,
    .under_two_words = -1.4,
    .being_code = -0.7,
    .being_rule = 0.4,
    .being_in_script = -1.7,
};

bool agent_lines_fill(const struct vault *vault)
{
    const struct settings *settings = &vault->settings;

    return settings->include.count && path_within(settings->folder, ".doxa");
}

void agent_lines_adjust(struct rank_weights *weights)
{
    weights->own_words = LOSS_WITHOUT_OWN_WORDS;
    weights->length = LOSS_FOR_BREVITY;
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

double agent_lines_relevance(const struct hit *hit, const struct hit *best, bool by_meaning)
{
    const struct odds_weights *weights = by_meaning ? &BY_MEANING : &BY_WORDS_ALONE;
    const struct memory *memory = hit->memory;
    double odds = weights->base + weights->score * hit->score +
                  weights->gap_to_best * fmax(0, best->score - hit->score) +
                  weights->rarest_word * hit->overlap.rarest +
                  weights->log_of_words * log1p((double)hit->overlap.shared);
    double cosine = isnan(hit->parts.cosine) ? hit->parts.meaning : hit->parts.cosine;

    if (!isnan(cosine))
        odds += weights->cosine * cosine;
    if (hit == best)
        odds += weights->being_best;
    if (hit->overlap.shared < 2)
        odds += weights->under_two_words;
    if (claim_is_code(memory->claim))
        odds += weights->being_code;
    if (memory->role == ROLE_RULE)
        odds += weights->being_rule;
    if (is_script(memory->path))
        odds += weights->being_in_script;
    return 1 / (1 + exp(-odds));
}
