/* Reads a claim's versions and numbers. */
#include "conflict/stated.h"

#include "base/hash.h"

enum { LONGEST_NOUN_PHRASE = 3, MOST_NUMBER_WORDS = 6, MOST_FILED_WORDS = 2 };
enum { LONGEST_DECLARATION = 48 /* tokens */ };

/* Words that show that a value is not simply today's: "if", "e.g.", "used to", "will". */
static const uint64_t UNSURE = WORD(CONDITION) | WORD(HEDGE) | WORD(FORMER) | WORD(FUTURE) |
                               WORD(NEGATION) | WORD(CHANGE) | WORD(ABLE);

/* Reads "6.0", "v1.2.x" or "^4.1.0" as a label. */
static bool parse_version(struct stated_value *out, struct arena *arena, const char *text)
{
    size_t marks = strspn(text, "v^~=>");
    const char *digits = text + marks;
    size_t length = strspn(digits, "0123456789.");
    const char *rest = digits + length;

    if (!is_digit(*digits) || (*rest && !text_equal(rest, "x") && !text_equal(rest, "x.x")))
        return false;
    if (digits[length - 1] == '.')
        length--;
    out->aspect = ASPECT_VERSION;
    out->quantity.kind = QUANTITY_LABEL;
    out->quantity.label = arena_strndup(arena, digits, length);
    if (strcspn(text, "^>") < marks)
        out->quantity.bound = BOUND_LOWER;
    out->firm = *rest || strchr(out->quantity.label, '.') || (marks && *text != 'v');
    return strspn(digits, "0123456789") < 4;
}

/* A package goes by the last part of its path. */
static const char *short_name(const char *name)
{
    const char *slash = strrchr(name, '/');

    return slash && slash[1] && *name != '@' ? slash + 1 : name;
}

static void add_version(struct stated_reader *reader, struct stated_value stated, const char *name)
{
    stated.name = short_name(name);
    stated_keep(reader, stated,
                hash_quick(span_of(lexicon_meaning(reader->arena, stated.name).stem), 0));
}

/* "react@18.2" */
static void read_pinned(struct stated_reader *reader, const struct token *token)
{
    const char *at = strrchr(token->text, '@');
    struct stated_value stated = {0};

    if (!at || at == token->text || strchr(token->text, ' ') ||
        !parse_version(&stated, reader->arena, at + 1))
        return;
    stated.firm =
        reader->tokens->count <= LONGEST_DECLARATION &&
        !range_has(reader->tokens, (struct token_range){0, reader->tokens->count}, UNSURE);
    add_version(reader, stated,
                arena_strndup(reader->arena, token->text, (size_t)(at - token->text)));
}

static bool may_be_software(const struct token *token)
{
    uint64_t classes = token->meaning.classes;

    if (classes & WORD(SOFTWARE))
        return true;
    return token_is_content(token) && !is_digit(*token->text) && !strchr(token->text, ' ') &&
           !(classes & (WORD(LABEL) | WORD(VERB) | WORD(GENERIC) | WORD(PLAIN) | WORD(SECTION))) &&
           (token->capital || token->compound || token->kind != TOKEN_WORD);
}

/* "swift-sdk" has been split into two words. */
static const char *whole_name(struct arena *arena, const struct tokens *tokens, size_t at)
{
    const char *name = token_at(tokens, at)->text;

    while (token_at(tokens, at)->compound && token_at(tokens, at - 1)->compound)
        name = arena_printf(arena, "%s-%s", token_at(tokens, --at)->text, name);
    return name;
}

static bool is_followed_by_noun(const struct tokens *tokens, size_t at)
{
    const struct token *next = token_at(tokens, at + 1);

    return lexicon_unit(next->text) ||
           (next->kind == TOKEN_WORD && !next->grammar && text_ends_with(next->text, "s"));
}

/* "supports Python 3.11" leaves room for 3.12, unless it says "3.11+". */
static bool is_one_of_many(const struct tokens *tokens, size_t at)
{
    if (token_is(token_at(tokens, at + 1), "through to - – , or and /") &&
        is_digit(*token_at(tokens, at + 2)->text))
        return true;
    for (size_t word = sentence_around(tokens, at).start; word < at; word++)
        if (token_is(token_at(tokens, word),
                     "supports supported supporting tested compatible works"))
            return true;
    return false;
}

/* Notes also name versions in passing: deep in a paragraph, or to say since when a feature exists,
 * as in "`declare -A` (Bash 4.0+)". */
static bool declares_version(const struct tokens *tokens, size_t at)
{
    size_t bracket = at;

    while (bracket && !token_is(token_at(tokens, bracket), "( )"))
        bracket--;
    if (token_is(token_at(tokens, bracket), "(") && token_at(tokens, 0)->kind == TOKEN_CODE &&
        token_is(token_at(tokens, at + 1), "+"))
        return false;
    if (sentence_around(tokens, at).start == 0 &&
        !range_has(tokens, (struct token_range){0, at}, WORD(CONDITION)))
        return at <= LONGEST_DECLARATION;
    return tokens->count <= LONGEST_DECLARATION &&
           !(token_at(tokens, 0)->grammar & WORD(CONDITION));
}

/* Returns whether the token at `at` is the version of what is named before it. */
static bool read_version(struct stated_reader *reader, size_t at)
{
    const struct tokens *tokens = reader->tokens;
    struct stated_value stated = {0};
    size_t name = at - 1;

    if (!parse_version(&stated, reader->arena, token_at(tokens, at)->text))
        return false;
    for (; token_is(token_at(tokens, name), ": ( | ^ ~ = >= ≥ version is at css lts"); name--) {
        if (token_is(token_at(tokens, name), "^ >= ≥"))
            stated.quantity.bound = BOUND_LOWER;
        stated.firm |= token_is(token_at(tokens, name), "version");
    }
    if (token_is(token_at(tokens, at + 1), "+ orabove"))
        stated.quantity.bound = BOUND_LOWER;

    const struct token *named = token_at(tokens, name), *before = token_at(tokens, name - 1);
    bool known = named->meaning.classes & WORD(SOFTWARE);

    if (!may_be_software(named) || lexicon_unit(token_at(tokens, at + 1)->text) ||
        (!stated.firm &&
         ((is_digit(*token_at(tokens, at)->text) && is_followed_by_noun(tokens, at)) ||
          (!known && name + 1 < at))))
        return false;
    /* "Node 3 has 64 GB" is about one of several nodes. */
    if (!stated.firm && (named->meaning.classes & WORD(LABEL)) &&
        ((token_at(tokens, at + 1)->grammar & (WORD(COPULA) | WORD(HAVE))) ||
         (token_at(tokens, at + 1)->meaning.classes & WORD(VERB))))
        return false;
    if (!stated.firm && !known)
        return false;
    if (range_has(tokens, sentence_around(tokens, at), WORD(CHANGE) | WORD(FORMER)))
        return true;
    stated.firm = declares_version(tokens, at) &&
                  !range_has(tokens, phrase_around(tokens, at), UNSURE) &&
                  !(is_one_of_many(tokens, at) && stated.quantity.bound == BOUND_EXACT);
    /* "Expo Router" is not "React Router". */
    if (!known && !named->compound && before->capital)
        topic_add(&stated.topic, reader->arena, tokens, name - 1, name, WORD(PLAIN));
    add_version(reader, stated, whole_name(reader->arena, tokens, name));
    return true;
}

/* The position of the noun that the number before `at` counts, or 0. */
static size_t find_counted(const struct tokens *tokens, size_t at)
{
    for (size_t end = at + LONGEST_NOUN_PHRASE; at < end; at++) {
        const struct token *token = token_at(tokens, at);

        if (token->kind != TOKEN_WORD || token->grammar)
            break;
        if (text_ends_with(token->text, "s") || token_is(token, "char character"))
            return at;
    }
    return 0;
}

/* The name of the column in which the token stands. */
static void add_column(struct topic *topic, struct stated_reader *reader, size_t at)
{
    const struct tokens *columns = reader->source->columns;
    size_t bars = 0;

    for (size_t i = 1; i < at; i++)
        bars += token_is(token_at(reader->tokens, i), "|");
    for (size_t i = 0; i < columns->count; i++) {
        if (i && token_is(token_at(columns, i), "|") && !bars--)
            return;
        if (!bars)
            topic_add(topic, reader->arena, columns, i, i + 1, WORD(PLAIN));
    }
}

/* The words beside the number. Where they say little, those before them, as in "Timeout: 30 s". */
static struct topic topic_of_number(struct stated_reader *reader, struct token_range number)
{
    const struct tokens *tokens = reader->tokens;
    struct token_range own = phrase_around(tokens, number.start);
    struct topic topic = {0};

    topic_add(&topic, reader->arena, tokens, own.start, number.start, WORD(PLAIN) | WORD(LIGHT));
    topic_add(&topic, reader->arena, tokens, number.end, own.end, WORD(PLAIN) | WORD(LIGHT));
    if (reader->source->columns->count)
        add_column(&topic, reader, number.start);

    bool follows_label = reader->label_end && own.start == reader->label_end + 1;

    if (follows_label || reader->source->columns->count) {
        topic_add(&topic, reader->arena, tokens, 0, reader->label_end, WORD(PLAIN));
    } else if (own.start && (topic.count < 2 || token_is(token_at(tokens, own.start - 1), "( :"))) {
        struct token_range before = phrase_around(tokens, own.start - 1);

        if (token_is(token_at(tokens, own.start - 1), "( : = - – —"))
            topic_add(&topic, reader->arena, tokens, before.start, before.end, WORD(PLAIN));
    }
    return topic;
}

/* It is filed under its lowest words, of which two like topics nearly always share one. */
static void add_number(struct stated_reader *reader, struct stated_value stated)
{
    uint64_t dimension = hash_quick(span_of(text_or(stated.quantity.dimension, "")), 0);
    struct strings words = {0};

    ARRAY_EACH (word, &stated.topic)
        ARRAY_PUSH(reader->arena, &words, word->text);
    stated.aspect = ASPECT_NUMBER;
    stated.name = strings_join(reader->arena, &words, " ");
    ARRAY_EACH (word, &stated.topic) {
        size_t lower = 0;

        ARRAY_EACH (other, &stated.topic)
            lower += other->key < word->key;
        if (lower < MOST_FILED_WORDS)
            stated_keep(reader, stated, word->key + dimension);
    }
}

/* Returns how many tokens the number at `at` takes, or 0 if there is none. */
static size_t read_number(struct stated_reader *reader, size_t at)
{
    const struct tokens *tokens = reader->tokens;
    struct stated_value stated = {0};
    size_t length = quantity_read(&stated.quantity, reader->arena, tokens, at);
    const struct token *before = token_at(tokens, at - 1);
    enum quantity_kind kind = stated.quantity.kind;

    if (!length || quantity_is_temporal(&stated.quantity) ||
        token_is(token_at(tokens, at), "one a an first second") ||
        range_has(tokens, sentence_around(tokens, at), UNSURE | WORD(VARYING)))
        return length;
    /* "Step 2" and "issue 14" name something else each time; a port or a pin belongs to a thing. */
    if (kind == QUANTITY_LABEL && !token_is(before, "port") &&
        (!before->acronym || (before->meaning.classes & WORD(LABEL)) ||
         token_is(before, "http rfc iso")))
        return length;

    size_t counted = kind == QUANTITY_COUNT ? find_counted(tokens, at + length) : 0;

    if (counted)
        stated.counted = token_key(token_at(tokens, counted));
    else if (kind == QUANTITY_COUNT && before->kind != TOKEN_CODE &&
             !token_is(before, ": | = is are of to at"))
        return length;
    stated.value = token_at(tokens, at)->text;
    stated.topic = topic_of_number(reader, (struct token_range){at, at + length});
    if (stated.topic.count && stated.topic.count <= MOST_NUMBER_WORDS)
        add_number(reader, stated);
    return length;
}

/* "http://localhost:3000" says what "port 3000" does. */
static void read_local_port(struct stated_reader *reader, size_t at)
{
    const char *host = strstr(token_at(reader->tokens, at)->text, "localhost:");
    const char *digits = host ? host + strlen("localhost:") : "";
    size_t length = strspn(digits, "0123456789");
    struct stated_value stated = {.quantity.kind = QUANTITY_LABEL};

    if (!length || (digits[length] && !text_equal(digits + length, "/")))
        return;

    struct tokens port = tokens_read(reader->arena, "port");

    stated.quantity.label = arena_strndup(reader->arena, digits, length);
    stated.topic = topic_of_number(reader, (struct token_range){at, at + 1});
    topic_add(&stated.topic, reader->arena, &port, 0, 1, 0);
    if (stated.topic.count <= MOST_NUMBER_WORDS)
        add_number(reader, stated);
}

void read_quantities(struct stated_reader *reader)
{
    const struct tokens *lead = reader->source->lead;

    /* Under "Original settings" or "Breaking changes in the upgrade", no value is today's. */
    if (range_has(lead, (struct token_range){0, lead->count}, WORD(CHANGE) | WORD(FORMER)))
        return;
    for (size_t at = 0; at < reader->tokens->count; at++) {
        read_pinned(reader, token_at(reader->tokens, at));
        if (!reader->source->code)
            read_local_port(reader, at);
        if (read_version(reader, at))
            continue;
        /* The name of a version may be followed by a sign that would start a number. */
        if (token_is(token_at(reader->tokens, at), ">= ≥ ~") && read_version(reader, at + 1)) {
            at++;
            continue;
        }

        size_t length = reader->source->code ? 0 : read_number(reader, at);

        if (length)
            at += length - 1;
    }
}
