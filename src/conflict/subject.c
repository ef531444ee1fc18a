#include "conflict/subject.h"

#include "base/path.h"

#include <string.h>

/* A label that more claims have comes from a template. */
enum { MOST_NOTES_FOR_FIELD = 4, MOST_CLAIMS_FOR_WORK = 8 };
enum { MOST_VALUES_OF_ONE_THING = 3 };

/* A stated value, with its claim. */
struct claimed_value {
    const struct parsed_sentence *claim;
    const struct stated_value *stated;
};

static bool knows(const struct parsed_sentence *claim, uint64_t key)
{
    return topic_has(&claim->said, key) || topic_has(&claim->lead, key) ||
           topic_has(&claim->headed, key) || topic_has(&claim->filed, key);
}

/* What some words around one claim say that is nowhere in or around the other. */
struct strangeness {
    uint64_t scopes; /* a bit for each set of qualifiers, such as the environments */
    bool names;      /* an identifier or a number */
    bool words;      /* any word that headings do not use of everything */
};

static void add_strange(struct strangeness *out, const struct topic *topic,
                        const struct parsed_sentence *other)
{
    ARRAY_EACH (word, topic) {
        if (knows(other, word->key) || (word->classes & (WORD(GENERIC) | WORD(SECTION))))
            continue;
        if (word->classes & WORD(SCOPE))
            out->scopes |= UINT64_C(1) << (word->set % 64);
        else
            out->names |= word->names;
        out->words = true;
    }
}

static struct strangeness strange_nearby(const struct parsed_sentence *claim,
                                         const struct parsed_sentence *other)
{
    struct strangeness strange = {0};

    add_strange(&strange, &claim->lead, other);
    return strange;
}

static struct strangeness strange_around(const struct parsed_sentence *claim,
                                         const struct parsed_sentence *other)
{
    struct strangeness strange = strange_nearby(claim, other), said = {0};

    add_strange(&strange, &claim->headed, other);
    add_strange(&strange, &claim->filed, other);
    add_strange(&said, &claim->said, other);
    strange.scopes |= said.scopes;
    return strange;
}

static bool in_one_note(const struct parsed_sentence *a, const struct parsed_sentence *b)
{
    return a->sentence.path && text_equal(a->sentence.path, b->sentence.path) &&
           !sentences_sum_up(&a->sentence, &b->sentence);
}

/* An agent's files are all about the project that they stand in, whatever their headings. Other
 * notes are each about what their names and headings say. */
static bool are_about_one_thing(const struct parsed_sentence *a, const struct parsed_sentence *b,
                                enum aspect aspect)
{
    struct strangeness x = strange_around(a, b), y = strange_around(b, a);

    if ((x.scopes & y.scopes) || (x.names && y.names))
        return false;
    if (sentences_sum_up(&a->sentence, &b->sentence))
        return true;
    /* One note has sections for what is done and what is not, under headings that differ. */
    if (a->sentence.project && b->sentence.project &&
        (aspect == ASPECT_STATUS || !in_one_note(a, b)))
        return true;
    return !x.words || !y.words;
}

bool notes_are_named_apart(const struct parsed_sentence *a, const struct parsed_sentence *b)
{
    struct strangeness x = {0}, y = {0};

    add_strange(&x, &a->filed, b);
    add_strange(&y, &b->filed, a);
    return x.words && y.words;
}

static bool has_class(const struct topic *topic, uint64_t classes)
{
    ARRAY_EACH (word, topic)
        if (word->classes & classes)
            return true;
    return false;
}

/* Whether it tells of one day or one task: by its own words, or because it stands in an agent's
 * file with a name such as `session_summary.md` or `task-12.md`. */
static bool is_of_its_day(const struct parsed_sentence *claim)
{
    const struct sentence *sentence = &claim->sentence;

    if (sentence->is_record || !sentence->project || !sentence->path)
        return sentence->is_record;

    const char *name = path_name(sentence->path), *digit = strpbrk(name, "0123456789");

    ARRAY_EACH (word, &claim->filed)
        if ((word->classes & WORD(DIARY)) && strcasestr(name, word->text))
            return true;
    return digit && is_digit(digit[1]);
}

static bool values_differ(const struct stated_value *a, const struct stated_value *b)
{
    switch (a->aspect) {
    case ASPECT_VERSION:
    case ASPECT_NUMBER:
    case ASPECT_TOTAL:
        return quantity_compare(&a->quantity, &b->quantity) == QUANTITIES_DIFFER;
    case ASPECT_CHOICE:
    case ASPECT_SCRIPT:
        return !text_equal(a->value, b->value);
    case ASPECT_FIELD:
    case ASPECT_LOCATION:
        return !path_ends_with(span_of(a->value), span_of(b->value)) &&
               !path_ends_with(span_of(b->value), span_of(a->value));
    default:
        return a->denied != b->denied;
    }
}

/* Whether the claim gives the subject that value too. "13+" allows 18, but does not give it. */
static bool also_gives(const struct parsed_sentence *claim, const struct stated_value *wanted)
{
    ARRAY_EACH (stated, &claim->values) {
        if (stated->subject != wanted->subject)
            continue;

        struct stated_value given = *stated;

        given.quantity.bound = wanted->quantity.bound;
        if (!values_differ(&given, wanted))
            return true;
    }
    return false;
}

/* Whether one note has both values, and so means each of something else. A note that has only these
 * two claims on a version may simply have been half brought up to date. */
static bool stand_together(const struct subject_claims *all, struct claimed_value a,
                           struct claimed_value b)
{
    ARRAY_EACH (first, all) {
        if (!also_gives(*first, a.stated))
            continue;
        ARRAY_EACH (second, all) {
            const struct sentence *x = &(*first)->sentence, *y = &(*second)->sentence;
            bool is_the_pair = *first == a.claim && *second == b.claim;

            if (!text_equal(x->path, y->path) || !also_gives(*second, b.stated))
                continue;
            if (!is_the_pair || a.stated->aspect != ASPECT_VERSION ||
                text_equal(x->headings, y->headings))
                return true;
        }
    }
    return false;
}

/* Whether the note that the claim stands in has that value anywhere. */
static bool note_gives(const struct subject_claims *all, const struct parsed_sentence *claim,
                       const struct stated_value *value)
{
    ARRAY_EACH (other, all)
        if (text_equal((*other)->sentence.path, claim->sentence.path) && also_gives(*other, value))
            return true;
    return false;
}

/* A subject with many values is a topic of discussion, or the name of many things. */
static bool has_many_values(const struct subject_claims *all, const struct sentence *near)
{
    const struct stated_value *distinct[MOST_VALUES_OF_ONE_THING];
    size_t count = 0;

    ARRAY_EACH (claim, all) {
        ARRAY_EACH (stated, &(*claim)->values) {
            size_t same = 0;

            if (stated->subject != all->subject ||
                !sentences_are_comparable(&(*claim)->sentence, near))
                continue;
            while (same < count && values_differ(distinct[same], stated))
                same++;
            if (same == COUNT_OF(distinct))
                return true;
            if (same == count)
                distinct[count++] = stated;
        }
    }
    return false;
}

/* How many of the value's words are nowhere in or around the other claim; many, if one of them
 * picks out one thing. */
static size_t count_unknown(const struct stated_value *stated, const struct parsed_sentence *other)
{
    size_t unknown = 0;

    ARRAY_EACH (word, &stated->topic)
        if (!knows(other, word->key))
            unknown += word->names ? MOST_TOPIC_WORDS : 1;
    return unknown;
}

static bool counts_the_same(const struct stated_value *a, const struct stated_value *b)
{
    if (a->counted && b->counted)
        return a->counted == b->counted;
    return (!a->counted || topic_has(&b->topic, a->counted)) &&
           (!b->counted || topic_has(&a->topic, b->counted));
}

/* "8081 (8080 in local mode)" knows of both. */
static bool has_number(const struct parsed_sentence *claim, const struct stated_value *number)
{
    ARRAY_EACH (word, &claim->said)
        if (is_digit(*word->text) && text_equal(word->text, number->value))
            return true;
    return false;
}

/* An identifier such as `MAX_RETRIES` means the same under any heading. */
static bool share_identifier(const struct stated_value *a, const struct stated_value *b)
{
    ARRAY_EACH (word, &a->topic)
        if (word->names && strchr(word->text, '_') && !strchr(word->text, '.') &&
            topic_has(&b->topic, word->key))
            return true;
    return false;
}

/* The fewer words two values share, the more their headings must agree. */
static bool topics_match(struct claimed_value a, struct claimed_value b)
{
    size_t shared = topic_shared(&a.stated->topic, &b.stated->topic);
    size_t unknown = count_unknown(a.stated, b.claim) + count_unknown(b.stated, a.claim);
    struct strangeness x = strange_nearby(a.claim, b.claim), y = strange_nearby(b.claim, a.claim);

    /* A summary words things in its own way. */
    if (sentences_sum_up(&a.claim->sentence, &b.claim->sentence))
        return unknown <= shared && !x.scopes && !y.scopes;
    if (in_one_note(a.claim, b.claim) || x.names || y.names || x.scopes || y.scopes)
        return false;
    if (shared >= 3 || share_identifier(a.stated, b.stated))
        return unknown <= 1;
    if (shared == 2)
        return !unknown && !(x.words && y.words);
    if (!a.claim->sentence.project || !b.claim->sentence.project) {
        x = strange_around(a.claim, b.claim);
        y = strange_around(b.claim, a.claim);
    }
    return !unknown && !x.words && !y.words;
}

/* Whether `code` has all the words of `part`, one after another. */
static bool has_words(const char *code, const char *part)
{
    for (const char *at = code; (at = strstr(at, part)); at++) {
        char after = at[strlen(part)];

        if ((at == code || at[-1] == ' ') && (!after || after == ' '))
            return true;
    }
    return false;
}

static bool uses_what_is_gone(struct claimed_value user, struct claimed_value denier)
{
    if (denier.stated->firm && !text_starts_with(user.stated->value, denier.stated->value))
        return false;
    return denier.stated->denied && !is_of_its_day(user.claim) &&
           has_words(user.stated->value, denier.stated->value) &&
           !in_one_note(user.claim, denier.claim);
}

/* What speaks for and against one piece of work being meant by a claim that it is still to do and
 * another that it is there. The points were set by reading what real memory folders give. */
enum {
    POINTS_ABSENT = 3,       /* "not started", where a list of next steps may want more of it */
    POINTS_DONE = 1,         /* "done", where a description may only be a design */
    POINTS_NO_MORE = 1,      /* what is there is named by no other word */
    POINTS_WORD_NEARBY = -1, /* for each word of the work that is only around the other name */
    POINTS_WORD_MISSING = -2,
    POINTS_ENDLESS = -3, /* they share only words such as "error handling" */
    POINTS_FURTHER = -5, /* "better search" is more of what is there */
    POINTS_GOAL = -5, /* a list of goals describes what is not there yet, with ticks for bullets */
    POINTS_ONE_NOTE = -3, /* a note may describe what it says elsewhere is still to come */
    POINTS_NEEDED = 2,
};

static int points_for_words(struct claimed_value done, struct claimed_value undone)
{
    bool is_particular = false;
    int points = count_unknown(done.stated, undone.claim) ? 0 : POINTS_NO_MORE;

    ARRAY_EACH (word, &undone.stated->topic) {
        if (topic_has(&done.stated->topic, word->key))
            is_particular |= !(word->classes & (WORD(ENDLESS) | WORD(SECTION) | WORD(GENERIC)));
        else
            points += knows(done.claim, word->key) ? POINTS_WORD_NEARBY : POINTS_WORD_MISSING;
    }
    if (has_class(&undone.stated->topic, WORD(FURTHER)))
        points += POINTS_FURTHER;
    return is_particular ? points : points + POINTS_ENDLESS;
}

static int points_for_places(struct claimed_value done, struct claimed_value undone)
{
    const struct parsed_sentence *claim = done.claim;
    int points = !done.stated->firm && in_one_note(claim, undone.claim) ? POINTS_ONE_NOTE : 0;

    if (has_class(&claim->headed, WORD(GOAL)) || has_class(&claim->lead, WORD(GOAL)) ||
        (!done.stated->firm && has_class(&claim->filed, WORD(GOAL))))
        points += POINTS_GOAL;
    return points;
}

/* "Phase 2" is one in every plan. */
static bool is_only_numbered(const struct stated_value *work)
{
    return work->topic.count == 2 && is_digit(*work->topic.items[1].text);
}

static bool is_done_and_undone(struct claimed_value done, struct claimed_value undone)
{
    const struct sentence *there = &done.claim->sentence;

    if (!undone.stated->denied || (!done.stated->firm && !undone.stated->firm) ||
        is_of_its_day(undone.claim))
        return false;
    if (is_only_numbered(undone.stated) &&
        (!done.stated->firm || there->columns || undone.claim->sentence.columns))
        return false;

    int points = points_for_words(done, undone) + points_for_places(done, undone);

    points += undone.stated->firm ? POINTS_ABSENT : 0;
    points += done.stated->firm ? POINTS_DONE : 0;
    return points >= POINTS_NEEDED;
}

static bool has_and_lacks(struct claimed_value has, struct claimed_value lacks)
{
    return lacks.stated->denied && !is_of_its_day(lacks.claim) && !has.claim->sentence.is_plan &&
           !has_class(&has.claim->headed, WORD(GOAL));
}

/* Whether two different values of one subject are both given as today's, and of the same thing. */
static bool compete(struct claimed_value a, struct claimed_value b)
{
    const struct stated_value *x = a.stated, *y = b.stated;
    const struct sentence *first = &a.claim->sentence, *second = &b.claim->sentence;
    /* A folder's own file may make an exception to what the file above it says. */
    bool same_folder =
        !first->project || !second->project || text_equal(first->project, second->project);

    if (x->in_passing || y->in_passing)
        return false;
    if (x->aspect == ASPECT_STATUS)
        return is_done_and_undone(a, b) || is_done_and_undone(b, a);
    if (x->aspect == ASPECT_FACILITY)
        return same_folder && (has_and_lacks(a, b) || has_and_lacks(b, a));
    if (first->is_plan || second->is_plan)
        return false;
    if (x->aspect == ASPECT_USE)
        return same_folder && (uses_what_is_gone(a, b) || uses_what_is_gone(b, a));
    if (x->denied || y->denied || (is_of_its_day(a.claim) && is_of_its_day(b.claim)))
        return false;
    switch (x->aspect) {
    case ASPECT_VERSION:
        return x->firm && y->firm &&
               (!x->topic.count || !y->topic.count || topic_shared(&x->topic, &y->topic));
    case ASPECT_NUMBER:
        /* A project's logs are full of what one run or one change came to. */
        if (first->project && second->project &&
            (is_of_its_day(a.claim) || is_of_its_day(b.claim)) && !sentences_sum_up(first, second))
            return false;
        return !has_number(a.claim, y) && !has_number(b.claim, x) && counts_the_same(x, y) &&
               topics_match(a, b);
    case ASPECT_TOTAL:
        return same_folder && !is_of_its_day(a.claim) && !is_of_its_day(b.claim) &&
               !in_one_note(a.claim, b.claim);
    case ASPECT_FIELD:
        return topics_match(a, b);
    case ASPECT_CHOICE:
        return x->firm && y->firm && text_equal(first->project, second->project);
    case ASPECT_SCRIPT:
        return same_folder;
    default:
        return true;
    }
}

/* Whether the subject's other claims show that it takes several values. */
static bool has_room_for_both(const struct subject_claims *all, struct claimed_value a,
                              struct claimed_value b)
{
    switch (a.stated->aspect) {
    case ASPECT_STATUS:
        return all->count > MOST_CLAIMS_FOR_WORK;
    case ASPECT_USE:
    case ASPECT_NUMBER:
        return false;
    case ASPECT_TOTAL:
        return stand_together(all, a, b);
    case ASPECT_FIELD:
        return all->count > MOST_NOTES_FOR_FIELD || stand_together(all, a, b);
    case ASPECT_FACILITY:
        return a.stated->denied ? note_gives(all, a.claim, b.stated)
                                : note_gives(all, b.claim, a.stated);
    default:
        return has_many_values(all, &a.claim->sentence) || stand_together(all, a, b);
    }
}

static const char *const rule_names[] = {
    [ASPECT_VERSION] = "version", [ASPECT_NUMBER] = "number",     [ASPECT_CHOICE] = "choice",
    [ASPECT_FIELD] = "value",     [ASPECT_LOCATION] = "location", [ASPECT_SCRIPT] = "location",
    [ASPECT_USE] = "gone",        [ASPECT_STATUS] = "status",     [ASPECT_FACILITY] = "status",
    [ASPECT_TOTAL] = "number"};

static bool values_clash(struct claimed_value a, struct claimed_value b,
                         const struct subject_claims *all)
{
    if (a.stated->subject != b.stated->subject || !values_differ(a.stated, b.stated) ||
        also_gives(a.claim, b.stated) || also_gives(b.claim, a.stated))
        return false;
    return compete(a, b) && are_about_one_thing(a.claim, b.claim, a.stated->aspect) &&
           !(all && has_room_for_both(all, a, b));
}

struct finding subjects_compare(const struct parsed_sentence *a, const struct parsed_sentence *b,
                                const struct subject_claims *all)
{
    if (strcmp(a->sentence.text, b->sentence.text) > 0)
        return subjects_compare(b, a, all);
    /* The vocabulary decides between structured claims. */
    if (a->sentence.triple.registered && b->sentence.triple.registered)
        return (struct finding){0};
    if (!sentences_are_comparable(&a->sentence, &b->sentence))
        return (struct finding){0};
    ARRAY_EACH (x, &a->values) {
        if (all && x->subject != all->subject)
            continue;
        ARRAY_EACH (y, &b->values)
            if (values_clash((struct claimed_value){a, x}, (struct claimed_value){b, y}, all))
                return (struct finding){CONFLICT_POSSIBLE, rule_names[x->aspect],
                                        y->denied ? y->name : x->name};
    }
    return (struct finding){0};
}
