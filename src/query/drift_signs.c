#include "query/drift_signs.h"

#include "note/inline.h"
#include "world/term_scan.h"

#include <ctype.h>
#include <math.h>

enum {
    MOST_TERMS = 64,         /* so that a set of them fits in a term_set */
    MOST_LINES_TO_TRY = 1500 /* a commoner term does not lead to the lines that a claim is about */
};

/* How a term stands in the claim, from least telling to most. */
enum term_role { IN_CONTEXT, AS_PART, AS_WORD, AS_PROPER, AS_NUMBER, AS_CODE, AS_COMPOUND_CODE };

static const double role_weights[] = {
    [IN_CONTEXT] = 0.25, [AS_PART] = 0.45, [AS_WORD] = 0.75,        [AS_PROPER] = 1,
    [AS_NUMBER] = 0.9,   [AS_CODE] = 1.1,  [AS_COMPOUND_CODE] = 1.3};

struct claim_term {
    const struct history_term *term;
    enum term_role role;
    double weight;
};

/* A bit for each of the claim's terms. */
typedef uint64_t term_set;

struct term_sets {
    ARRAY_OF(term_set);
};

struct drift_reading {
    struct arena *arena;
    const struct line_history *history;
    moment then;
    struct claim_term terms[MOST_TERMS];
    size_t term_count;
    struct drift drift;

    /* The text that is being scanned. */
    struct span text;
    size_t code_length; /* how much of its start is code without being marked so */
    bool is_context;
    const struct history_term *previous; /* the last whole name, if it is wanted */
    size_t previous_end;
};

static void raise_sign(struct drift_reading *reading, enum drift_sign sign, double strength)
{
    reading->drift.signs[sign] = fmax(reading->drift.signs[sign], fmin(strength, 1));
}

struct line_counts {
    size_t then, now, live_now;
};

static struct line_counts count_lines(const struct drift_reading *reading,
                                      const struct line_numbers *lines)
{
    struct line_counts counts = {0};

    ARRAY_EACH (place, lines) {
        const struct history_line *line = &reading->history->lines.items[*place];

        counts.then += line->newest <= reading->then && reading->then <= line->oldest;
        counts.now += line->newest == NOW;
        counts.live_now += line->newest == NOW && line->is_live;
    }
    return counts;
}

/* The share of the lines that are gone. It is surer, and so higher, where there were many. */
static double share_lost(struct line_counts counts)
{
    if (counts.now >= counts.then)
        return 0;
    return (double)(counts.then - counts.now) / (double)(counts.then + 1);
}

/* From 0 for a term on every line to 1 for one on none. */
static double rarity(const struct line_history *history, const struct history_term *term)
{
    double all = (double)history->lines_read + 100;

    return log(all / (double)(term->lines.count + 1)) / log(all);
}

static bool is_in_code(const struct drift_reading *reading, size_t offset)
{
    return offset < reading->code_length || inline_is_code_at(reading->text, offset);
}

static enum term_role role_of(const struct drift_reading *reading, const struct term_found *found)
{
    char first = reading->text.data[found->start];

    if (reading->is_context)
        return IN_CONTEXT;
    if (found->is_part)
        return AS_PART;
    if (is_digit(first))
        return AS_NUMBER;
    if (is_in_code(reading, found->start))
        return found->is_compound ? AS_COMPOUND_CODE : AS_CODE;
    return found->is_compound || isupper((unsigned char)first) ? AS_PROPER : AS_WORD;
}

/* Two words of prose are no name, unless they are written as one: `5-second`, `config/v2`. */
static bool follows_closely(const struct drift_reading *reading, const struct term_found *found)
{
    size_t gap = found->start - reading->previous_end;

    if (!memchr(reading->text.data + reading->previous_end, ' ', gap))
        return true;
    return is_in_code(reading, reading->previous_end - 1) && is_in_code(reading, found->start);
}

static void weigh_pair(struct drift_reading *reading, const struct history_term *term,
                       const struct term_found *found)
{
    const struct history_pair *pair = line_history_pair(reading->previous, term);

    if (!pair || !follows_closely(reading, found))
        return;

    double lost = share_lost(count_lines(reading, &pair->lines));

    raise_sign(reading, DRIFT_PAIR_LOST, 2 * lost * lost);
}

static void take_term(void *context, const struct term_found *found)
{
    struct drift_reading *reading = context;
    const struct history_term *term = map_get(&reading->history->terms, found->key);

    if (!found->is_part && !reading->is_context) {
        weigh_pair(reading, term, found);
        reading->previous = term;
        reading->previous_end = found->end;
    }
    if (!term)
        return;

    enum term_role role = role_of(reading, found);
    size_t at = 0;

    while (at < reading->term_count && reading->terms[at].term != term)
        at++;
    if (at == MOST_TERMS || (at < reading->term_count && reading->terms[at].role >= role))
        return;
    reading->terms[at] =
        (struct claim_term){term, role, role_weights[role] * rarity(reading->history, term)};
    if (at == reading->term_count)
        reading->term_count++;
}

static void take_terms(struct drift_reading *reading, const struct claim *claim)
{
    reading->text = span_of(claim->text);
    if (claim_is_code(claim)) {
        const char *comment = strstr(claim->text, " # ");

        reading->code_length = comment ? (size_t)(comment - claim->text) : reading->text.length;
    }
    term_scan(reading->text, take_term, reading);
    reading->is_context = true;
    reading->text = span_of(claim->context);
    term_scan(reading->text, take_term, reading);
}

static void weigh_terms(struct drift_reading *reading)
{
    for (size_t i = 0; i < reading->term_count; i++) {
        const struct claim_term *own = &reading->terms[i];

        if (own->role == IN_CONTEXT)
            continue;

        struct line_counts counts = count_lines(reading, &own->term->lines);

        raise_sign(reading, DRIFT_TERM_LOST, 1.5 * own->weight * share_lost(counts));
        if (own->role == AS_COMPOUND_CODE && !counts.live_now)
            raise_sign(reading, DRIFT_NAME_ABSENT, 1);
    }
}

static double weight_of(const struct drift_reading *reading, term_set set)
{
    double weight = 0;

    for (; set; set &= set - 1)
        weight += reading->terms[__builtin_ctzll(set)].weight;
    return weight;
}

static term_set terms_in_role(const struct drift_reading *reading, enum term_role role)
{
    term_set set = 0;

    for (size_t i = 0; i < reading->term_count; i++)
        if (reading->terms[i].role == role)
            set |= (term_set)1 << i;
    return set;
}

/* The live lines that have one of the claim's rarer terms. A line may be listed more than once. */
static struct line_numbers lines_to_try(const struct drift_reading *reading)
{
    struct line_numbers found = {0};

    for (size_t i = 0; i < reading->term_count; i++) {
        const struct line_numbers *lines = &reading->terms[i].term->lines;

        if (reading->terms[i].role == IN_CONTEXT || lines->count > MOST_LINES_TO_TRY)
            continue;
        ARRAY_EACH (place, lines)
            if (reading->history->lines.items[*place].is_live)
                ARRAY_PUSH(reading->arena, &found, *place);
    }
    return found;
}

/* `sets` has the term_set of each wanted term, by its number. */
static term_set terms_of_line(const struct line_history *history, const term_set *sets,
                              const struct history_line *line)
{
    term_set set = 0;

    for (uint32_t i = 0; i < line->term_count; i++)
        set |= sets[history->line_terms.items[line->first_term + i]];
    return set;
}

/* Keeps only sets that no other one holds, so that there are few. */
static void add_widest(struct term_sets *widest, struct arena *arena, term_set set)
{
    ARRAY_EACH (known, widest) {
        if ((*known & set) == set)
            return;
        if ((*known & set) == *known) {
            *known = set;
            return;
        }
    }
    ARRAY_PUSH(arena, widest, set);
}

/* Returns the terms of `set` that the line of today which is most like it lacks. */
static term_set terms_lost(const struct drift_reading *reading, const struct term_sets *standing,
                           term_set set)
{
    term_set lost = set;
    double least = weight_of(reading, set);

    ARRAY_EACH (other, standing) {
        double weight = weight_of(reading, set & ~*other);

        if (weight < least) {
            least = weight;
            lost = set & ~*other;
        }
    }
    return lost;
}

static void weigh_lines(struct drift_reading *reading)
{
    const struct line_history *history = reading->history;
    term_set *sets = arena_array(reading->arena, history->terms.count + 1, sizeof *sets);
    term_set numbers = terms_in_role(reading, AS_NUMBER);
    struct line_numbers places = lines_to_try(reading);
    struct term_sets standing = {0};

    for (size_t i = 0; i < reading->term_count; i++)
        sets[reading->terms[i].term->number] = (term_set)1 << i;
    ARRAY_EACH (place, &places)
        if (history->lines.items[*place].newest == NOW)
            add_widest(&standing, reading->arena,
                       terms_of_line(history, sets, &history->lines.items[*place]));
    ARRAY_EACH (place, &places) {
        const struct history_line *line = &history->lines.items[*place];

        if (line->newest == NOW || line->newest > reading->then)
            continue;

        term_set set = terms_of_line(history, sets, line);
        term_set lost = terms_lost(reading, &standing, set);
        double weight = weight_of(reading, set);
        /* A long line has many words by chance. */
        double density = fmin(1, (double)__builtin_popcountll(set) / line->name_count);

        if (!lost)
            continue;
        raise_sign(reading, DRIFT_LINE_LOST, weight * density / 2);
        if (lost & numbers)
            raise_sign(reading, DRIFT_NUMBER_LOST, weight * sqrt(density) / 1.5);
    }
}

struct drift drift_of_claim(const struct line_history *history, const struct claim *claim,
                            moment then)
{
    struct drift_reading reading = {.arena = arena_new(), .history = history, .then = then};

    take_terms(&reading, claim);
    weigh_terms(&reading);
    weigh_lines(&reading);
    arena_free(reading.arena);
    return reading.drift;
}
