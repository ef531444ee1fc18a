#include "conflict/summary.h"

#include "conflict/contrast.h"
#include "conflict/topic.h"

static struct topic words_of(struct arena *arena, const char *text)
{
    struct tokens tokens = tokens_read(arena, text);
    struct topic topic = {0};

    topic_add(&topic, arena, &tokens, 0, tokens.count, 0);
    return topic;
}

static bool is_negated(struct arena *arena, const char *text)
{
    struct tokens tokens = tokens_read(arena, text);

    ARRAY_EACH (token, &tokens)
        if (token->grammar & WORD(NEGATION))
            return true;
    return false;
}

/* Whether most of the shorter one's words are in the other. */
static bool say_much_the_same(const struct topic *a, const struct topic *b)
{
    size_t shared = topic_shared(a, b), fewer = a->count < b->count ? a->count : b->count;

    return shared >= 2 && 3 * shared >= 2 * fewer;
}

bool summary_repeats(struct arena *arena, const char *summary, const char *old, const char *new)
{
    struct topic said = words_of(arena, summary), was = words_of(arena, old);

    if (!new)
        return say_much_the_same(&said, &was);

    struct topic now = words_of(arena, new);
    bool has_dropped_word = false, has_dropped_name = false, has_new_word = false;

    ARRAY_EACH (word, &said) {
        bool dropped = topic_has(&was, word->key) && !topic_has(&now, word->key);

        has_dropped_word |= dropped;
        has_dropped_name |= dropped && word->names && !is_digit(*word->text);
        has_new_word |= topic_has(&now, word->key) && !topic_has(&was, word->key);
    }
    if (is_negated(arena, old) != is_negated(arena, new) && say_much_the_same(&said, &was))
        return is_negated(arena, summary) == is_negated(arena, old);
    return !has_new_word &&
           (has_dropped_name || (has_dropped_word && topic_shared(&said, &was) > 1));
}

bool summary_rests_on(struct arena *arena, const char *summary, const char *other, const char *old,
                      const char *new)
{
    struct topic said = words_of(arena, summary), kept = words_of(arena, other);
    struct topic was = words_of(arena, old), now = words_of(arena, text_or(new, ""));
    bool has_dropped_word = false;

    ARRAY_EACH (word, &said) {
        if (!topic_has(&was, word->key) || topic_has(&now, word->key))
            continue;
        if (!topic_has(&kept, word->key))
            return false;
        has_dropped_word = true;
    }
    return has_dropped_word && topic_shared(&said, &kept) > topic_shared(&said, &was);
}

static bool is_within_word(const char *at)
{
    return is_alphanumeric(*at) || (unsigned char)*at >= 0x80 || *at == '_' || *at == '/';
}

/* How often the words stand in the text, outside links' targets. `first` is the first place. */
static size_t count_places(const char **first, const char *text, const char *words)
{
    size_t count = 0, length = strlen(words);

    for (const char *at = text; *at; at++) {
        if (text_starts_with(at, "](") && strchr(at, ')'))
            at = strchr(at, ')');
        if (!text_starts_with(at, words) || is_within_word(at + length) ||
            (at > text && (is_within_word(at - 1) || at[-1] == '.')) ||
            (at[length] == '.' && is_within_word(at + length + 1)))
            continue;
        if (!count++)
            *first = at;
    }
    return count;
}

/* Whether a word next to the change in the old claim is in the summary too. */
static bool shares_neighbour(struct arena *arena, const struct pieces *old, size_t change,
                             const char *summary)
{
    struct topic said = words_of(arena, summary);
    struct topic before = words_of(arena, span_copy(arena, old->items[change - 1]));
    struct topic after = {0};

    if (change + 1 < old->count)
        after = words_of(arena, span_copy(arena, old->items[change + 1]));
    return (before.count && topic_has(&said, before.items[before.count - 1].key)) ||
           (after.count && topic_has(&said, after.items[0].key));
}

const char *summary_corrected(struct arena *arena, const char *summary, const char *old,
                              const char *new)
{
    struct contrast contrast = contrast_texts(arena, old, new);
    const struct pieces *was = &contrast.sides[0], *now = &contrast.sides[1];
    const char *corrected = summary;

    if (was->count != now->count)
        return NULL;
    for (size_t i = 1; i < was->count; i += 2) {
        const char *from = span_copy(arena, span_trim(was->items[i])), *at = NULL;
        const char *to = span_copy(arena, span_trim(now->items[i]));

        /* Otherwise the two changes are not in one place. */
        if (!*from || !*to || was->items[i - 1].length != now->items[i - 1].length)
            return NULL;

        size_t places = count_places(&at, corrected, from);

        if (!places)
            continue;
        if (places > 1 || !shares_neighbour(arena, was, i, summary))
            return NULL;
        corrected = arena_printf(arena, "%.*s%s%s", (int)(at - corrected), corrected, to,
                                 at + strlen(from));
    }
    if (corrected == summary || summary_repeats(arena, corrected, old, new))
        return NULL;
    return corrected;
}
