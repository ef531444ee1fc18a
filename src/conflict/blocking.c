#include "conflict/blocking.h"

#include "base/hash.h"

#include <stdlib.h>

/* Two statements that share most words share two of the few whose hashes are lowest. */
enum { SKETCH = 4, MOST_KEYED_STATEMENTS = 6 };

struct blocking_collector {
    struct arena *arena;
    struct blocking_keys keys;
    uint64_t seed; /* claims of other holders or scopes never meet */
};

static uint64_t seed_of(const struct sentence *sentence)
{
    return hash_quick(span_of(text_or(sentence->holder, "")),
                      hash_quick(span_of(text_or(sentence->scope, "")), 0));
}

static uint64_t make_key(uint64_t seed, enum key_kind kind, uint64_t value)
{
    uint64_t key = hash_quick((struct span){(const char *)&value, sizeof value}, seed);

    return (key & ~UINT64_C(3)) | kind;
}

static void add_key(struct blocking_collector *collector, enum key_kind kind, uint64_t value)
{
    ARRAY_PUSH(collector->arena, &collector->keys, make_key(collector->seed, kind, value));
}

uint64_t blocking_subject_key(const struct sentence *sentence, const struct stated_value *stated)
{
    return make_key(seed_of(sentence), KEY_SUBJECT, stated->subject);
}

static int compare_keys(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static size_t sort_unique(uint64_t *keys, size_t count)
{
    size_t kept = 0;

    array_sort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++)
        if (!kept || keys[kept - 1] != keys[i])
            keys[kept++] = keys[i];
    return kept;
}

void blocking_keys_sort(struct blocking_keys *keys)
{
    keys->count = sort_unique(keys->items, keys->count);
}

/* Whether a rival may have something else in its place. */
static bool may_vary(const struct term *term)
{
    return term->quantity || term->excluded || (term->verb && (term->classes & WORD(LIGHT))) ||
           (term->zone == ZONE_PREDICATE && (term->axis || term->set));
}

static uint64_t label_key(const struct term *term)
{
    return term->quantity && term->quantity->label && term->zone == ZONE_SUBJECT
               ? hash_quick(span_of(term->quantity->label), 0)
               : 0;
}

/* Sums, so that the order of the words is nothing. */
static void add_frames(struct blocking_collector *collector, const struct statement *statement)
{
    uint64_t frame = 0, subject = 0, predicate = 0, verb = 0, sort = 0;

    ARRAY_EACH (term, statement) {
        uint64_t key = may_vary(term) ? label_key(term) : term->key;

        frame += key;
        subject += term->zone == ZONE_SUBJECT ? key : 0;
        predicate += term->zone == ZONE_PREDICATE ? key : 0;
        verb += term->verb ? key : 0;
        sort = sort ? sort : (uint64_t)term->set;
    }
    if (frame)
        add_key(collector, KEY_EXACT, frame);
    if (subject + verb)
        add_key(collector, KEY_EXACT,
                subject + (statement->verb_classes & WORD(LOCATING) ? 0 : verb));
    /* "Use pnpm" and "Use npm" */
    if (sort && !frame)
        add_key(collector, KEY_EXACT, sort);
    /* "Oren owns billing" and "Mei owns billing" */
    if (predicate && subject &&
        (!statement->verb_classes || (statement->verb_classes & WORD(HOLDER))))
        add_key(collector, KEY_LOOSE, predicate);
}

static void add_sketch(struct blocking_collector *collector, const struct statement *statement)
{
    uint64_t words[MOST_TERMS];
    size_t count = 0;

    ARRAY_EACH (term, statement)
        if (!may_vary(term) && term->kind != TERM_RELATION)
            words[count++] = term->key;
    count = sort_unique(words, count);
    for (size_t i = 0; i < count && i < SKETCH; i++)
        for (size_t j = i + 1; j < count && j < SKETCH; j++)
            add_key(collector, KEY_LOOSE, words[i] + words[j]);
}

struct blocking_keys blocking_keys(struct arena *arena, const struct parsed_sentence *parsed)
{
    const struct sentence *sentence = &parsed->sentence;
    const struct statements *statements = &parsed->statements;
    struct blocking_collector collector = {.arena = arena};

    collector.seed = seed_of(sentence);
    ARRAY_EACH (stated, &parsed->values)
        if (!sentence->is_dead)
            add_key(&collector, KEY_SUBJECT, stated->subject);
    add_key(&collector, KEY_EXACT, parsed->words);
    if (sentence->triple.subject)
        add_key(&collector, KEY_EXACT, hash_quick(span_of(sentence->triple.subject), 1));
    for (size_t i = 0; i < statements->count && i < MOST_KEYED_STATEMENTS; i++) {
        const struct statement *statement = &statements->items[i];

        if (statement->count > MOST_TERMS || statement->unfinished || sentence->code)
            continue;
        add_frames(&collector, statement);
        if (statement->form <= CLAUSE_IMPERATIVE)
            add_sketch(&collector, statement);
    }
    blocking_keys_sort(&collector.keys);
    return collector.keys;
}
