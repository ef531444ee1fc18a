#include "conflict/rules.h"

#include <string.h>

static const struct finding NOTHING = {0};

static struct finding certain_if(bool sure, const char *rule)
{
    return (struct finding){.level = sure ? CONFLICT_CERTAIN : CONFLICT_POSSIBLE, .rule = rule};
}

static bool is_negative(const struct statement *statement)
{
    return statement->negations % 2;
}

static bool either_marked(const struct difference *difference, uint64_t classes)
{
    return (difference->sides[0].statement->marks | difference->sides[1].statement->marks) &
           classes;
}

static bool one_marked(const struct difference *difference, uint64_t classes)
{
    return !(difference->sides[0].statement->marks & classes) !=
           !(difference->sides[1].statement->marks & classes);
}

static bool nothing_left(const struct difference *difference)
{
    return !difference->sides[0].count && !difference->sides[1].count;
}

/* "A man is walking" tells of some man, and so excludes no other scene. */
static bool is_scene(const struct statement *statement)
{
    return statement->progressive && statement->items[0].kind != TERM_NAME &&
           statement->items[0].kind != TERM_LITERAL && !(statement->marks & WORD(DEFINITE));
}

static bool narrows(const struct term *term)
{
    return term->zone == ZONE_CONDITION ||
           ((term->classes & WORD(SCOPE)) && (term->preposition || term->zone == ZONE_SUBJECT)) ||
           (term->quantity && quantity_is_temporal(term->quantity));
}

/* Whether what `denial` rules out still covers the other side, with its one more term. */
static bool denial_covers(const struct statement *denial, const struct statement *other,
                          const struct term *extra)
{
    if (denial->existential)
        return !narrows(extra) || other->progressive;
    if (extra->verb || narrows(extra) || (extra->zone == ZONE_SUBJECT && !other->progressive))
        return false;
    /* A state that is denied in general may hold in some place. */
    if (extra->preposition && !other->progressive && !(denial->marks & WORD(TOTAL)) &&
        (denial->passive || !denial->verb_classes))
        return false;
    if (denial->marks & WORD(DUTY))
        return denial->marks & WORD(TOTAL);
    /* "a database client" is no database. */
    return other->progressive || extra == other->items || extra[-1].phrase != extra->phrase ||
           term_modifies(other, extra) || extra->preposition || extra->quantity;
}

static struct finding rule_negation(const struct difference *difference)
{
    size_t side = is_negative(difference->sides[1].statement);
    const struct remainder *denial = &difference->sides[side], *other = &difference->sides[!side];
    bool sure =
        denial->statement->negations + other->statement->negations == 1 || nothing_left(difference);

    if (denial->count || difference->shared < 2)
        return NOTHING;
    sure &= other->count <= difference->shared + 1 || other->statement->progressive ||
            !denial->statement->existential;
    for (size_t i = 0; i < other->count; i++)
        sure &= denial_covers(denial->statement, other->statement, other->items[i]);
    if (!sure && other->count > difference->shared)
        return NOTHING;
    return certain_if(sure, "negation");
}

/* "is open" describes its subject; "opens the file" and "has an open port" do not. */
static bool describes_subject(const struct statement *statement, const struct term *term)
{
    if (term->zone != ZONE_PREDICATE || term->excluded || term->kind == TERM_RELATION)
        return false;
    if (term->verb)
        return statement->passive || (term->classes & WORD(ACT)) ||
               term + 1 == statement->items + statement->count;
    if (term->preposition)
        return term_modifies(statement, term)
                   ? (term[1].classes & WORD(ATTRIBUTE)) && text_equal(term->preposition, "in")
                   : (text_equal(term->preposition, "as") ||
                      (statement->verb_classes & WORD(SINGLE)));
    return !term_modifies(statement, term) || !statement->verb_classes ||
           ((term[1].classes & WORD(ATTRIBUTE)) && !term->indefinite);
}

static bool negates_by_prefix(const struct term *negative, const struct term *plain)
{
    static const char *const prefixes[] = {"un", "non-", "non", "in", "im", "ir", "il", "dis"};

    if (!strchr("unid", *negative->text) || strlen(plain->text) < 4 ||
        !text_ends_with(negative->text, plain->text))
        return false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(negative->text, prefixes[i]) &&
            strlen(negative->text) == strlen(prefixes[i]) + strlen(plain->text))
            return true;
    return false;
}

static bool are_opposites(const struct term *a, const struct term *b)
{
    return (a->axis && a->axis == -b->axis) ||
           (!a->quantity && !b->quantity && (negates_by_prefix(a, b) || negates_by_prefix(b, a)));
}

/* Takes a pair of opposites out of the difference, if it has one. */
static bool take_opposites(struct difference *difference)
{
    struct remainder *a = &difference->sides[0], *b = &difference->sides[1];

    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++) {
            if (!are_opposites(a->items[i], b->items[j]) ||
                !describes_subject(a->statement, a->items[i]) ||
                !describes_subject(b->statement, b->items[j]))
                continue;
            remainder_remove(a, a->items[i]);
            remainder_remove(b, b->items[j]);
            return true;
        }
    }
    return false;
}

/* One side turns down what the other takes: "pnpm, not npm" against "npm". */
static struct finding rule_exclusion(const struct difference *difference, size_t side)
{
    const struct remainder *refuser = &difference->sides[side], *taker = &difference->sides[!side];
    bool sure = true, found = false;

    for (size_t i = 0; i < taker->count; i++) {
        const struct term *taken = taker->items[i], *refused = NULL;

        for (size_t j = 0; j < refuser->count && !taken->excluded && taken->key; j++)
            if (refuser->items[j]->excluded && refuser->items[j]->key == taken->key)
                refused = refuser->items[j];
        if (!refused && !taken->excluded)
            return NOTHING;
        found |= refused != NULL;
        /* A thing may work both with a key and without one. */
        sure &= !refused || !refused->preposition || either_marked(difference, WORD(EXCLUSIVE));
    }
    for (size_t j = 0; j < refuser->count; j++)
        sure &= refuser->items[j]->zone == ZONE_PREDICATE && !narrows(refuser->items[j]);
    return found ? certain_if(sure, "negation") : NOTHING;
}

/* Whether the only words left over are details that one side adds to its predicate. */
static bool only_adds_detail(const struct difference *difference)
{
    const struct remainder *longer = &difference->sides[!difference->sides[0].count];

    if (difference->sides[0].count && difference->sides[1].count)
        return false;
    for (size_t i = 0; i < longer->count; i++)
        if (!(longer->items[i]->classes & WORD(DETAIL)))
            return false;
    return true;
}

/* "runs before the commit" and "runs after the commit"; a thing may well do both. */
static bool differ_in_relation(const struct difference *difference)
{
    const struct remainder *a = &difference->sides[0], *b = &difference->sides[1];

    return a->count == 1 && b->count == 1 && a->items[0]->kind == TERM_RELATION &&
           a->items[0]->zone == ZONE_PREDICATE && a->items[0]->axis &&
           a->items[0]->axis == -b->items[0]->axis;
}

static struct finding compare_affirmations(struct difference *difference)
{
    struct finding finding = rule_exclusion(difference, 0);

    if (finding.level || (finding = rule_exclusion(difference, 1)).level)
        return finding;
    if (either_marked(difference, WORD(ADDITION)) || is_scene(difference->sides[0].statement) ||
        is_scene(difference->sides[1].statement))
        return NOTHING;
    difference_drop_light_verbs(difference);
    struct difference whole = *difference;
    const char *rule = take_opposites(difference) ? "opposite" : rule_take_quantities(difference);

    if (!rule && differ_in_relation(difference))
        return (struct finding){.level = CONFLICT_POSSIBLE, .rule = "opposite"};

    finding = rule_value(&whole);
    if (finding.level != CONFLICT_CERTAIN && !rule && rule_place(&whole).level)
        return rule_place(&whole);
    if (finding.level == CONFLICT_CERTAIN || (finding.level && !rule))
        return finding;
    if (rule && difference->shared && only_adds_detail(difference))
        return (struct finding){.level = CONFLICT_CERTAIN, .rule = rule};
    return finding;
}

static bool same_literals(const struct statement *a, const struct statement *b)
{
    ARRAY_EACH (x, a)
        ARRAY_EACH (y, b)
            if (x->kind == TERM_LITERAL && y->kind == TERM_LITERAL && x->key == y->key &&
                !text_equal(x->text, y->text))
                return false;
    return true;
}

static struct finding compare_words(struct difference *difference)
{
    const struct statement *a = difference->sides[0].statement, *b = difference->sides[1].statement;

    if (is_negative(a) == is_negative(b) && nothing_left(difference))
        return same_literals(a, b)
                   ? (struct finding){.level = CONFLICT_DUPLICATE, .rule = "reworded"}
                   : NOTHING;
    if (is_negative(a) && is_negative(b))
        return NOTHING;
    if (!is_negative(a) && !is_negative(b))
        return compare_affirmations(difference);
    return rule_negation(difference);
}

/* "was merged" and "has been merged" are one time; "was slow" and "is fast" are two. */
static bool same_tense(const struct difference *difference)
{
    return !one_marked(difference, WORD(FUTURE)) &&
           (!one_marked(difference, WORD(PAST)) || either_marked(difference, WORD(HAVE)));
}

static bool is_dated(const struct statement *statement)
{
    ARRAY_EACH (term, statement)
        if ((statement->marks & WORD(PAST)) && (narrows(term) || text_equal(term->text, "last")))
            return true;
    return false;
}

/* The most that a finding can be, given how firmly and of what time each side speaks. */
static enum conflict_level ceiling(const struct difference *difference)
{
    const struct statement *a = difference->sides[0].statement, *b = difference->sides[1].statement;
    uint64_t weak = WORD(VAGUE) | WORD(HEDGE);

    if (difference->reversed || a->reported != b->reported ||
        one_marked(difference, WORD(FORMER)) ||
        ((a->marks & weak) && (b->marks & weak) &&
         (!nothing_left(difference) || is_negative(a) != is_negative(b))))
        return CONFLICT_NONE;
    /* "had 3 engineers in 2022" says nothing of today. */
    if (!same_tense(difference) && (is_dated(a) || is_dated(b)))
        return CONFLICT_NONE;
    /* "There is no dog running" denies "some dogs are running". */
    if (either_marked(difference, weak) && !either_marked(difference, WORD(TOTAL)))
        return CONFLICT_POSSIBLE;
    if (!same_tense(difference) || either_marked(difference, WORD(HEDGE) | WORD(FORMER)) ||
        one_marked(difference, WORD(DUTY)) || one_marked(difference, WORD(ABLE)) || a->dependent ||
        b->dependent)
        return CONFLICT_POSSIBLE;
    return CONFLICT_CERTAIN;
}

/* No rule applies where each has this many more words of its own than they share. */
static bool share_too_little(const struct statement *a, const struct statement *b)
{
    int most_own = 2 + __builtin_popcountll(a->sketch & b->sketch);

    return most_own == 2 || (__builtin_popcountll(a->sketch & ~b->sketch) > most_own &&
                             __builtin_popcountll(b->sketch & ~a->sketch) > most_own);
}

struct finding rules_compare(const struct statement *a, const struct statement *b)
{
    struct difference difference;

    if (a->count > MOST_TERMS || b->count > MOST_TERMS || a->unfinished || b->unfinished ||
        share_too_little(a, b))
        return NOTHING;
    difference_find(&difference, a, b);

    enum conflict_level most = ceiling(&difference);

    if (!most || !difference.shared)
        return NOTHING;

    struct finding finding = compare_words(&difference);

    if (finding.level == CONFLICT_DUPLICATE &&
        (!same_tense(&difference) || one_marked(&difference, WORD(DUTY)) ||
         one_marked(&difference, WORD(ABLE)) || one_marked(&difference, WORD(VAGUE) | WORD(HEDGE))))
        return NOTHING;
    if (finding.level > most)
        finding.level = most;
    return finding;
}
