#include "conflict/topic.h"

#include "base/hash.h"

bool token_is_content(const struct token *token)
{
    return token->kind != TOKEN_MARK && !token->grammar && *token->text;
}

uint64_t token_key(const struct token *token)
{
    return hash_quick(span_of(text_or(token->meaning.stem, token->text)), 0);
}

bool topic_has(const struct topic *topic, uint64_t key)
{
    ARRAY_EACH (word, topic)
        if (word->key == key)
            return true;
    return false;
}

void topic_add(struct topic *topic, struct arena *arena, const struct tokens *tokens, size_t start,
               size_t end, uint64_t skipped)
{
    for (size_t at = start; at < end && topic->count < MOST_TOPIC_WORDS; at++) {
        const struct token *token = token_at(tokens, at);
        uint64_t classes = token->meaning.classes;

        if (!token_is_content(token) || (classes & skipped) || topic_has(topic, token_key(token)))
            continue;
        ARRAY_PUSH(arena, topic,
                   (struct topic_word){token_key(token), token->text, classes, token->meaning.set,
                                       token->kind != TOKEN_WORD || (classes & WORD(SCOPE))});
    }
}

size_t topic_shared(const struct topic *a, const struct topic *b)
{
    size_t shared = 0;

    ARRAY_EACH (word, a)
        shared += topic_has(b, word->key);
    return shared;
}

void topic_move(struct topic *topic, struct arena *arena)
{
    struct topic_word *words = arena_array(arena, topic->count, sizeof *words);

    for (size_t i = 0; i < topic->count; i++) {
        words[i] = topic->items[i];
        words[i].text = arena_strdup(arena, words[i].text);
    }
    *topic = (struct topic){words, topic->count, topic->count};
}
