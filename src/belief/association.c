#include "belief/association.h"

#include "base/map.h"
#include "conflict/difference.h"

#include <inttypes.h>
#include <string.h>

static const double SAME_SORT = 0.6, ROUTINE = 0.8, LEAST_SHARE = 0.6, LEAST_LIFT = 1.5;
/* Base rates mean little over fewer days. The other two bound the work on a large vault. */
enum { SHORTEST_RECORD = 10, MOST_SORTS_FOR_WORD = 32, MOST_SORTS_IN_DAY = 64 };

struct sort {
    size_t number;
    struct statement terms;
    const char *text;
    struct occurrences days; /* the first on each day */
};

struct sorts {
    ARRAY_OF(struct sort *);
};

struct sorter {
    struct arena *arena;
    struct sorts all;
    struct map by_word; /* to struct sorts */
};

static struct statement terms_of(struct arena *arena, const char *text)
{
    struct statements statements = statements_read(arena, text, false);
    struct statement terms = {0};

    ARRAY_EACH (statement, &statements) {
        terms.negations += statement->negations;
        ARRAY_EACH (term, statement)
            if (!term->quantity && term->kind != TERM_RELATION && terms.count < MOST_TERMS)
                ARRAY_PUSH(arena, &terms, *term);
    }
    return terms;
}

/* "The build passed" and "the build failed" are two sorts, and so are worker-1 and worker-2. */
static bool sets_apart(const struct remainder *remainder)
{
    for (size_t i = 0; i < remainder->count; i++)
        if (remainder->items[i]->axis || remainder->items[i]->verb ||
            term_identifies(remainder->items[i]))
            return true;
    return false;
}

static bool is_of_sort(const struct statement *terms, const struct sort *sort)
{
    struct difference difference;

    difference_find(&difference, terms, &sort->terms);
    return terms->negations % 2 == sort->terms.negations % 2 &&
           !(sets_apart(&difference.sides[0]) && sets_apart(&difference.sides[1])) &&
           (double)difference.shared >=
               SAME_SORT * (double)(terms->count + sort->terms.count - difference.shared);
}

static struct sorts *sorts_with(struct sorter *sorter, const struct term *term)
{
    const char *key = arena_printf(sorter->arena, "%" PRIx64, term->key);

    return map_ensure(&sorter->by_word, sorter->arena, key, sizeof(struct sorts));
}

static struct sort *sort_for(struct sorter *sorter, const char *text)
{
    struct statement terms = terms_of(sorter->arena, text);

    ARRAY_EACH (term, &terms) {
        const struct sorts *candidates = sorts_with(sorter, term);

        ARRAY_EACH (candidate, candidates)
            if (is_of_sort(&terms, *candidate))
                return *candidate;
    }

    struct sort *sort = arena_alloc(sorter->arena, sizeof *sort);

    *sort = (struct sort){.number = sorter->all.count, .terms = terms, .text = text};
    ARRAY_PUSH(sorter->arena, &sorter->all, sort);
    ARRAY_EACH (term, &terms) {
        struct sorts *sorts = sorts_with(sorter, term);

        if (sorts->count < MOST_SORTS_FOR_WORD)
            ARRAY_PUSH(sorter->arena, sorts, sort);
    }
    return sort;
}

static int by_time(const void *a, const void *b)
{
    const struct occurrence *x = a, *y = b;

    if (x->day != y->day)
        return COMPARE(x->day, y->day);
    return x->order != y->order ? COMPARE(x->order, y->order) : strcmp(x->text, y->text);
}

static struct association relate(struct arena *arena, const struct sort *a, const struct sort *b,
                                 size_t *a_led)
{
    struct association result = {a->text, b->text, 0, a->days.count, b->days.count, {0}};

    *a_led = 0;
    for (size_t i = 0, j = 0; i < a->days.count && j < b->days.count;) {
        const struct occurrence *x = &a->days.items[i], *y = &b->days.items[j];

        if (x->day == y->day) {
            result.together++;
            *a_led += by_time(x, y) < 0;
            ARRAY_PUSH(arena, &result.evidence, *x);
            ARRAY_PUSH(arena, &result.evidence, *y);
        }
        i += x->day <= y->day;
        j += y->day <= x->day;
    }
    return result;
}

static double share_of(const struct association *association)
{
    return (double)association->together / (double)association->cause_days;
}

static bool is_striking(const struct association *association, size_t least_days, double span)
{
    return association->together >= least_days && share_of(association) >= LEAST_SHARE &&
           (span < (double)SHORTEST_RECORD ||
            share_of(association) >= LEAST_LIFT * (double)association->effect_days / span);
}

static int by_strength(const void *a, const void *b)
{
    const struct association *x = a, *y = b;
    int order = COMPARE((double)y->together * share_of(y), (double)x->together * share_of(x));

    order = order ? order : strcmp(x->cause, y->cause);
    return order ? order : strcmp(x->effect, y->effect);
}

struct association_finder {
    struct arena *arena;
    size_t least_days;
    double span;
    struct map meetings; /* a pair of sorts to the days on which they have met so far */
    struct associations found;
};

static void meet(struct association_finder *finder, const struct sort *a, const struct sort *b)
{
    const char *key = arena_printf(finder->arena, "%zu %zu", a->number, b->number);
    size_t *days = map_ensure(&finder->meetings, finder->arena, key, sizeof *days), a_led;

    if (++*days != finder->least_days)
        return;

    struct association association = relate(finder->arena, a, b, &a_led);

    if (2 * a_led < association.together)
        association = relate(finder->arena, b, a, &a_led);
    if (is_striking(&association, finder->least_days, finder->span))
        ARRAY_PUSH(finder->arena, &finder->found, association);
}

static void meet_by_day(struct association_finder *finder, const struct sorts *sorts)
{
    struct map days = {0};

    ARRAY_EACH (sort, sorts) {
        double count = (double)(*sort)->days.count;

        if ((*sort)->days.count < finder->least_days ||
            (finder->span >= (double)SHORTEST_RECORD && count > ROUTINE * finder->span))
            continue;
        ARRAY_EACH (occurrence, &(*sort)->days) {
            const char *key = arena_printf(finder->arena, "%" PRId64, occurrence->day);
            struct sorts *present = map_ensure(&days, finder->arena, key, sizeof *present);

            ARRAY_EACH (earlier, present)
                meet(finder, *earlier, *sort);
            if (present->count < MOST_SORTS_IN_DAY)
                ARRAY_PUSH(finder->arena, present, *sort);
        }
    }
}

struct associations associations_find(struct arena *arena, struct occurrences occurrences,
                                      size_t least_days)
{
    struct sorter sorter = {.arena = arena};
    struct association_finder finder = {.arena = arena, .least_days = least_days};

    if (!occurrences.count)
        return finder.found;
    ARRAY_SORT(&occurrences, by_time);
    finder.span =
        (double)(occurrences.items[occurrences.count - 1].day - occurrences.items[0].day + 1);
    ARRAY_EACH (occurrence, &occurrences) {
        struct sort *sort = sort_for(&sorter, occurrence->text);

        if (strlen(occurrence->text) < strlen(sort->text))
            sort->text = occurrence->text;
        if (!sort->days.count || sort->days.items[sort->days.count - 1].day != occurrence->day)
            ARRAY_PUSH(arena, &sort->days, *occurrence);
    }
    meet_by_day(&finder, &sorter.all);
    ARRAY_SORT(&finder.found, by_strength);
    return finder.found;
}

static const char *without_full_stop(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text) - text_ends_with(text, "."));
}

char *association_explain(struct arena *arena, const struct association *association,
                          enum explanation explanation)
{
    const char *cause = without_full_stop(arena, association->cause);
    const char *effect = without_full_stop(arena, association->effect);

    if (explanation == EXPLANATION_COMMON_CAUSE)
        return arena_printf(arena, "Events like (%s) and (%s) may have a common origin.", cause,
                            effect);
    if (explanation == EXPLANATION_COINCIDENCE)
        return arena_printf(arena, "Events like (%s) and (%s) may coincide by chance.", cause,
                            effect);
    return arena_printf(arena, "Events like (%s) may cause events like (%s).",
                        explanation == EXPLANATION_CAUSE ? cause : effect,
                        explanation == EXPLANATION_CAUSE ? effect : cause);
}
