#include "conflict/conflict.h"

#include "conflict/subject.h"

#include <string.h>

/* A paragraph's later statements are left to the repeat check, which keeps a pair's cost bounded.
 */
enum { MOST_STATEMENTS = 12, FEW_STATEMENTS = 4, FEW_WORDS = 32, FEWEST_REPEATED_TERMS = 3 };

uint64_t conflict_version(void)
{
    /* Raise this with any change to how claims are read, keyed or compared. */
    enum { RULES_VERSION = 28 };

    return lexicon_version() + RULES_VERSION;
}

static bool has_term(const struct statement *statement, const struct term *wanted)
{
    ARRAY_EACH (term, statement)
        if (wanted->key ? term->key == wanted->key : terms_agree(term, wanted))
            return true;
    return false;
}

static bool says(const struct parsed_sentence *parsed, const struct term *term)
{
    ARRAY_EACH (statement, &parsed->statements)
        if (has_term(statement, term))
            return true;
    return false;
}

static bool mentions(const struct parsed_sentence *parsed, const struct term *term)
{
    return has_term(&parsed->surroundings, term) || has_term(&parsed->location, term) ||
           says(parsed, term);
}

/* What stands around one claim and nowhere around the other. */
struct conflict_setting {
    uint64_t scopes; /* a bit for each set of qualifiers, such as the environments */
    bool numbered;   /* "Worker 2", "v1.4", a date */
    bool headed;     /* any other word of its headings or title */
    bool filed;      /* any other word of its path */
};

static void add_setting(struct conflict_setting *setting, bool *other_words,
                        const struct statement *context, const struct parsed_sentence *own,
                        const struct parsed_sentence *other)
{
    ARRAY_EACH (term, context) {
        if (mentions(other, term) || (term->classes & WORD(GENERIC)) || says(own, term))
            continue;
        if (term->classes & WORD(SCOPE))
            setting->scopes |= UINT64_C(1) << (term->set % 64);
        *other_words = true;
    }
}

static struct conflict_setting setting_of(const struct parsed_sentence *own,
                                          const struct parsed_sentence *other)
{
    struct conflict_setting setting = {0};

    add_setting(&setting, &setting.headed, &own->surroundings, own, other);
    add_setting(&setting, &setting.filed, &own->location, own, other);
    ARRAY_EACH (term, &own->surroundings)
        setting.numbered |=
            (term->quantity || term->kind == TERM_LITERAL) && !mentions(other, term);
    /* The title of a note that is one whole sentence only sums that sentence up. */
    if (own->sentence.alone && own->statements.count &&
        own->statements.items->form <= CLAUSE_IMPERATIVE)
        setting.headed = setting.numbered = false;
    return setting;
}

/* Whether it names its subject, and so means the same wherever it stands. */
static bool is_anchored(const struct statement *statement)
{
    if (statement->form != CLAUSE_SENTENCE || statement->dependent)
        return false;
    ARRAY_EACH (term, statement)
        if (term->kind == TERM_NAME && !term->classes && !term->acronym &&
            term->zone == ZONE_SUBJECT)
            return true;
    return false;
}

/* "API port: 8443" says whose port it is; "Port: 8443" leaves that to its note. */
static bool names_its_owner(const struct statement *statement)
{
    return statement->form != CLAUSE_FRAGMENT && statement->count > 2 &&
           statement->items[1].zone == ZONE_SUBJECT;
}

struct pair {
    const struct parsed_sentence *a, *b;
    struct conflict_setting settings[2];
    bool same_note;
};

static bool is_long_winded(const struct pair *pair)
{
    return pair->a->statements.count + pair->b->statements.count > FEW_STATEMENTS ||
           pair->a->said.count + pair->b->said.count > FEW_WORDS;
}

/* `hosts/alpha.md` and `hosts/beta.md` say like things of unlike subjects. */
static bool are_of_a_collection(const struct pair *pair)
{
    const char *a = pair->a->sentence.path, *b = pair->b->sentence.path;

    return notes_are_named_apart(pair->a, pair->b) && strchr(a, '/') && strchr(b, '/') &&
           !text_starts_with(a, "memory/") && !pair->a->sentence.project;
}

/* Whether two statements that clash as they stand are still about different things. */
static bool stand_apart(const struct pair *pair, const struct statement *a,
                        const struct statement *b)
{
    const struct conflict_setting *x = &pair->settings[0], *y = &pair->settings[1];
    const char *title = pair->a->sentence.title, *other_title = pair->b->sentence.title;
    bool filed_apart = x->filed && y->filed;
    bool leads = a == pair->a->statements.items && b == pair->b->statements.items;

    /* What a summary says is said of its own note, and of no other. */
    if (sentences_sum_up(&pair->a->sentence, &pair->b->sentence))
        return x->scopes || y->scopes || x->numbered || y->numbered;
    if (pair->a->is_after_link || pair->b->is_after_link)
        return !is_anchored(a) || !is_anchored(b);
    /* Two sections of one note that say like things are each about their own heading. */
    if ((x->scopes & y->scopes) || (pair->same_note && x->headed && y->headed))
        return true;
    /* The orders in one note are the steps of a task, or those of several tasks. */
    if (a->form == CLAUSE_IMPERATIVE && pair->same_note &&
        !((a->marks | b->marks) & WORD(NEGATION)))
        return true;
    /* Rows and fields repeat by design, each for the thing that heads it. */
    if (a->form > CLAUSE_IMPERATIVE || b->form > CLAUSE_IMPERATIVE) {
        bool titled_apart = title && other_title && !text_equal(title, other_title);

        if (filed_apart || pair->same_note || x->headed || y->headed ||
            ((titled_apart || x->filed || y->filed) && !names_its_owner(a)))
            return true;
    }
    if (is_anchored(a) && is_anchored(b))
        return false;
    return (x->numbered && y->numbered) || (x->headed && y->headed) || are_of_a_collection(pair) ||
           (filed_apart && (!leads || a->dependent || b->dependent)) ||
           (!leads && is_long_winded(pair));
}

/* Whether anything around two statements leaves room for both. */
static bool leave_doubt(const struct pair *pair, const struct statement *a,
                        const struct statement *b)
{
    const struct conflict_setting *x = &pair->settings[0], *y = &pair->settings[1];
    const struct sentence *first = &pair->a->sentence, *second = &pair->b->sentence;
    bool whole = a->form <= CLAUSE_IMPERATIVE && b->form <= CLAUSE_IMPERATIVE;
    bool leads = a == pair->a->statements.items && b == pair->b->statements.items;

    if (x->scopes || y->scopes || (x->numbered && y->numbered) || first->is_event ||
        second->is_event || first->is_rule != second->is_rule || pair->a->is_after_link ||
        pair->b->is_after_link)
        return true;
    if (!whole && (x->filed || y->filed || !names_its_owner(a) || !names_its_owner(b)))
        return true;
    if (a->form == CLAUSE_IMPERATIVE && x->filed && y->filed &&
        !((a->marks | b->marks) & WORD(NEGATION)))
        return true;
    if (is_anchored(a) && is_anchored(b))
        return false;
    return notes_are_named_apart(pair->a, pair->b) || (!leads && pair->same_note);
}

/* The most that a clash between two statements can count for, given where they stand. */
static enum conflict_level ceiling(const struct pair *pair, const struct statement *a,
                                   const struct statement *b, enum conflict_level found)
{
    bool leads = a == pair->a->statements.items && b == pair->b->statements.items;
    bool whole = a->form <= CLAUSE_IMPERATIVE && b->form <= CLAUSE_IMPERATIVE;
    bool headed = pair->settings[0].headed || pair->settings[1].headed;

    if (stand_apart(pair, a, b))
        return CONFLICT_NONE;
    /* A weak sign counts only between the main points of short claims that stand alone. */
    if (found < CONFLICT_CERTAIN &&
        (!leads || !whole || headed || pair->same_note || is_long_winded(pair)))
        return CONFLICT_NONE;
    if (!leave_doubt(pair, a, b))
        return CONFLICT_CERTAIN;
    return is_long_winded(pair) || (!leads && pair->same_note) ? CONFLICT_NONE : CONFLICT_POSSIBLE;
}

/* "On staging things differ. The API listens on 8080." */
static bool qualified_elsewhere(const struct parsed_sentence *own,
                                const struct statement *statement,
                                const struct parsed_sentence *other)
{
    for (const struct statement *earlier = own->statements.items; earlier < statement; earlier++)
        ARRAY_EACH (term, earlier)
            if (((term->classes & WORD(SCOPE)) || term->zone == ZONE_CONDITION) &&
                !mentions(other, term))
                return true;
    return false;
}

static bool restates(const struct parsed_sentence *parsed, const struct statement *statement)
{
    for (size_t i = 0; i < parsed->statements.count && i < MOST_STATEMENTS; i++)
        if (parsed->statements.items[i].count == statement->count &&
            rules_compare(&parsed->statements.items[i], statement).level == CONFLICT_DUPLICATE)
            return true;
    return false;
}

static struct finding compare_statements(struct pair *pair)
{
    const struct statements *left = &pair->a->statements, *right = &pair->b->statements;
    struct finding best = {0};
    bool settled = false;

    for (size_t i = 0; i < left->count && i < MOST_STATEMENTS; i++) {
        for (size_t j = 0; j < right->count && j < MOST_STATEMENTS; j++) {
            const struct statement *a = &left->items[i], *b = &right->items[j];
            struct finding found = rules_compare(a, b);

            /* The box may stand in the basket; but a mind has one place for a thing. */
            if (found.level == CONFLICT_CERTAIN && text_equal(found.rule, RULE_PLACE) &&
                !pair->a->sentence.holder)
                found.level = CONFLICT_POSSIBLE;
            /* A claim that makes both statements itself is drawing a distinction. */
            if (found.level < CONFLICT_POSSIBLE || restates(pair->a, b) || restates(pair->b, a))
                continue;
            if (!settled) {
                pair->settings[0] = setting_of(pair->a, pair->b);
                pair->settings[1] = setting_of(pair->b, pair->a);
                settled = true;
            }

            enum conflict_level most = ceiling(pair, a, b, found.level);

            if (most == CONFLICT_CERTAIN && (qualified_elsewhere(pair->a, a, pair->b) ||
                                             qualified_elsewhere(pair->b, b, pair->a)))
                most = CONFLICT_POSSIBLE;
            found.level = found.level < most ? found.level : most;
            if (found.level > best.level)
                best = found;
        }
    }
    return best;
}

static bool says_all_of(const struct parsed_sentence *whole, const struct parsed_sentence *part)
{
    size_t terms = 0;

    ARRAY_EACH (statement, &part->statements) {
        if (!restates(whole, statement))
            return false;
        terms += statement->count;
    }
    return terms > 1;
}

bool sentence_repeats(const struct parsed_sentence *live, const struct parsed_sentence *buried)
{
    return sentences_are_comparable(&live->sentence, &buried->sentence) &&
           (live->words == buried->words || says_all_of(live, buried)) &&
           !(setting_of(live, buried).scopes & setting_of(buried, live).scopes);
}

static struct finding find_duplicate(const struct parsed_sentence *a,
                                     const struct parsed_sentence *b)
{
    bool identical = a->words == b->words;
    size_t terms = 0;

    /* An index line is meant to repeat its note. */
    if (!identical && (a->is_after_link || b->is_after_link))
        return (struct finding){0};
    if (!a->statements.count || !b->statements.count ||
        (!identical && !(says_all_of(a, b) && says_all_of(b, a))))
        return (struct finding){0};
    ARRAY_EACH (statement, &a->statements)
        terms += statement->count;

    struct conflict_setting x = setting_of(a, b), y = setting_of(b, a);
    const struct statement *first = a->statements.items;
    bool apart = x.headed || y.headed || (x.filed && y.filed);
    bool in_two_sections = text_equal(a->sentence.path, b->sentence.path) && x.headed && y.headed;

    /* The same few words under other headings are said of other things. */
    if ((in_two_sections && !is_anchored(first)) || x.scopes || y.scopes || first->unfinished ||
        (apart && !is_anchored(first) &&
         (first->form != CLAUSE_SENTENCE || first->dependent || terms < FEWEST_REPEATED_TERMS)))
        return (struct finding){0};
    return (struct finding){.level = CONFLICT_DUPLICATE,
                            .rule = identical ? "identical" : "reworded"};
}

static bool rules_out(const struct triple *a, const struct triple *b)
{
    if (text_equal(a->predicate, b->predicate))
        return !text_equal(a->object, b->object) &&
               (a->single_valued || strings_contain(&a->excludes, b->object));
    return text_equal(a->object, b->object) && strings_contain(&a->excludes, b->predicate);
}

static bool is_structured(const struct triple *triple)
{
    return triple->subject && triple->predicate && triple->object;
}

struct finding statements_compare(const struct parsed_sentence *a, const struct parsed_sentence *b)
{
    if (strcmp(a->sentence.text, b->sentence.text) > 0)
        return statements_compare(b, a);

    const struct triple *x = &a->sentence.triple, *y = &b->sentence.triple;
    bool structured = is_structured(x) && is_structured(y);
    struct pair pair = {.a = a, .b = b};

    if (!sentences_are_comparable(&a->sentence, &b->sentence) ||
        (structured && !text_equal(x->subject, y->subject)))
        return (struct finding){0};
    if (structured && (rules_out(x, y) || rules_out(y, x)))
        return (struct finding){.level = CONFLICT_CERTAIN, .rule = "predicate"};
    /* The vocabulary says that this predicate takes several objects. */
    if (structured && x->registered && text_equal(x->predicate, y->predicate) &&
        !text_equal(x->object, y->object))
        return (struct finding){0};

    struct finding finding = find_duplicate(a, b);

    if (finding.level || a->words == b->words)
        return finding;
    if (a->sentence.code || b->sentence.code || a->sentence.is_plan != b->sentence.is_plan)
        return (struct finding){0};
    /* Records that are comparable only because their days are unknown. */
    if (a->sentence.is_record && b->sentence.is_record &&
        !(a->sentence.starts && b->sentence.starts) && a->sentence.headings &&
        *a->sentence.headings)
        return (struct finding){0};
    pair.same_note = a->sentence.path && text_equal(a->sentence.path, b->sentence.path);
    return compare_statements(&pair);
}

struct finding sentences_compare(const struct parsed_sentence *a, const struct parsed_sentence *b)
{
    struct finding finding = statements_compare(a, b);

    return finding.level ? finding : subjects_compare(a, b, NULL);
}
