/* SentencePiece's Unigram tokenizer, as Hugging Face's tokenizers library runs it: characters are
 * normalised, the text is cut at white space, and each word becomes its likeliest row of pieces. */
#include "encoder/tokenizer.h"

#include <string.h>
#include <utf8proc.h>

enum {
    WORD_MARK = 0x2581,  /* stands before each word */
    LONGEST_CLUSTER = 5, /* in bytes; a longer one is normalised a character at a time */
    NEXT_LINE = 0x85,    /* white space, though its category is that of a control */
    LABEL_MASK = 0xff,   /* the rest describe a unit of the trie, which is a double array */
    HAS_LEAF = 1 << 8,
    HAS_WIDE_OFFSET = 1 << 9,
    OFFSET_SHIFT = 10,
};

static const uint32_t IS_LEAF = 1U << 31;

/* The likeliest way to split a word up to some byte. */
struct unigram_path {
    double score;
    size_t start; /* of its last piece */
    uint32_t id;  /* of that piece */
    bool reached;
};

struct unigram_splitter {
    const struct tokenizer *tokenizer;
    struct token_list *out;
    struct buffer word;
};

static size_t children_of(size_t node, uint32_t unit)
{
    return node ^ ((size_t)(unit >> OFFSET_SHIFT) << (unit & HAS_WIDE_OFFSET ? 8 : 0));
}

/* What replaces the characters, going by the shortest start of them that the trie has. A span
 * without data if it has none. The trie comes from a file, so each step is checked. */
static struct span rewriting_of(const struct tokenizer *tokenizer, struct span characters)
{
    const struct unigram_rules *rules = &tokenizer->rules.unigram;
    size_t node = children_of(0, tokenizer->trie[0]);

    for (size_t i = 0; i < characters.length && characters.data[i]; i++) {
        uint8_t byte = (uint8_t)characters.data[i];

        node ^= byte;
        if (node >= rules->trie_count || (tokenizer->trie[node] & (IS_LEAF | LABEL_MASK)) != byte)
            break;

        uint32_t unit = tokenizer->trie[node];

        node = children_of(node, unit);
        if (!(unit & HAS_LEAF) || node >= rules->trie_count)
            continue;

        size_t at = tokenizer->trie[node] & ~IS_LEAF;

        if (at >= rules->rewritten_size)
            break;
        return (struct span){tokenizer->rewritten + at,
                             strnlen(tokenizer->rewritten + at, rules->rewritten_size - at)};
    }
    return (struct span){0};
}

static size_t next_character(struct span word, size_t at)
{
    do
        at++;
    while (at < word.length && (word.data[at] & 0xc0) == 0x80);
    return at;
}

static void offer(struct unigram_path *paths, size_t start, size_t end, uint32_t id, double score)
{
    score += paths[start].score;
    if (!paths[end].reached || score > paths[end].score)
        paths[end] = (struct unigram_path){score, start, id, true};
}

/* Viterbi's algorithm. `paths` is zeroed, and has one item more than the word has bytes. */
static void find_paths(struct unigram_path *paths, const struct tokenizer *tokenizer,
                       struct span word)
{
    const struct tokenizer_rules *rules = &tokenizer->rules;

    for (size_t start = 0; start < word.length; start = next_character(word, start)) {
        size_t first_end = next_character(word, start);

        for (size_t end = first_end; end <= word.length; end = next_character(word, end)) {
            uint32_t id;

            if (tokenizer_find(&id, tokenizer, span_slice(word, start, end)))
                offer(paths, start, end, id, tokenizer->scores[id]);
            else if (end == first_end)
                offer(paths, start, end, rules->unknown, tokenizer->scores[rules->piece_count]);
            if (end - start >= rules->unigram.longest_piece)
                break;
        }
    }
}

static void end_word(struct unigram_splitter *splitter)
{
    struct span word = buffer_span(&splitter->word);
    uint32_t unknown = splitter->tokenizer->rules.unknown;

    if (!word.length)
        return;

    struct arena *scratch = arena_new();
    struct unigram_path *paths = arena_array(scratch, word.length + 1, sizeof *paths);
    uint32_t *backwards = arena_array(scratch, word.length, sizeof *backwards);
    size_t count = 0;

    find_paths(paths, splitter->tokenizer, word);
    for (size_t end = word.length; end; end = paths[end].start) {
        bool goes_on_unknown = paths[end].id == unknown && count && backwards[count - 1] == unknown;

        if (!goes_on_unknown)
            backwards[count++] = paths[end].id;
    }
    while (count)
        token_list_add(splitter->out, backwards[--count]);
    buffer_truncate(&splitter->word, 0);
    arena_free(scratch);
}

static bool is_white_space(int32_t code_point)
{
    utf8proc_category_t category = utf8proc_category(code_point);

    return (code_point < 0x80 && is_space((char)code_point)) || code_point == NEXT_LINE ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

static void add_normalised(struct unigram_splitter *splitter, struct span text)
{
    while (text.length) {
        int32_t code_point = text_next_code_point(&text);

        if (is_white_space(code_point)) {
            end_word(splitter);
            continue;
        }
        if (code_point == WORD_MARK)
            end_word(splitter);
        else if (!splitter->word.length)
            buffer_add_code_point(&splitter->word, WORD_MARK);
        buffer_add_code_point(&splitter->word, code_point);
    }
}

/* False, having added nothing, if the character map has no entry for them. */
static bool add_rewritten(struct unigram_splitter *splitter, struct span characters)
{
    struct span rewritten = rewriting_of(splitter->tokenizer, characters);

    add_normalised(splitter, rewritten);
    return rewritten.data != NULL;
}

static void add_cluster(struct unigram_splitter *splitter, struct span cluster)
{
    if (cluster.length <= LONGEST_CLUSTER && add_rewritten(splitter, cluster))
        return;
    while (cluster.length) {
        struct span character = cluster;

        text_next_code_point(&cluster);
        character.length -= cluster.length;
        if (!add_rewritten(splitter, character))
            add_normalised(splitter, character);
    }
}

/* Takes the next grapheme cluster off a text that is not empty. */
static struct span take_cluster(struct span *rest)
{
    struct span whole = *rest;
    int32_t last = text_next_code_point(rest), state = 0;

    for (struct span ahead = *rest; ahead.length; *rest = ahead) {
        int32_t next = text_next_code_point(&ahead);

        if (utf8proc_grapheme_break_stateful(last, next, &state))
            break;
        last = next;
    }
    return span_slice(whole, 0, whole.length - rest->length);
}

void unigram_split(struct token_list *out, const struct tokenizer *tokenizer, struct span text)
{
    struct arena *scratch = arena_new();
    struct unigram_splitter splitter = {tokenizer, out, buffer_new(scratch)};

    while (text.length && out->count < out->limit)
        add_cluster(&splitter, take_cluster(&text));
    end_word(&splitter);
    arena_free(scratch);
}
