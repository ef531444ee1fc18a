#include "index/terms.h"

#include <string.h>
#include <utf8proc.h>

extern const char data_index_common_words_txt[];

enum { LONGEST_TERM = 96, LONGEST_FOLDING = 18, MOST_QUERY_TERMS = 64 };

struct index_term {
    char text[LONGEST_TERM + 4];
    size_t length;
};

struct terms_splitter {
    /* `also` marks another form of the term before, rather than a new one. */
    void (*emit)(void *receiver, const struct index_term *term, bool also);
    void *receiver;
    struct index_term part, whole;
    size_t parts;
};

static void append(struct index_term *term, int32_t code_point)
{
    if (term->length < LONGEST_TERM)
        term->length +=
            (size_t)utf8proc_encode_char(code_point, (uint8_t *)term->text + term->length);
}

/* Without case or accents. */
static void append_folded(struct terms_splitter *splitter, int32_t code_point)
{
    int32_t folded[LONGEST_FOLDING] = {is_letter((char)code_point) ? code_point | 0x20
                                                                   : code_point};
    utf8proc_ssize_t count = 1;

    if (code_point >= 0x80)
        count = utf8proc_decompose_char(
            code_point, folded, LONGEST_FOLDING,
            UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK, NULL);
    for (utf8proc_ssize_t i = 0; i < count && i < LONGEST_FOLDING; i++) {
        append(&splitter->part, folded[i]);
        append(&splitter->whole, folded[i]);
    }
}

static void end_part(struct terms_splitter *splitter)
{
    if (splitter->part.length) {
        splitter->emit(splitter->receiver, &splitter->part, false);
        splitter->parts++;
    }
    splitter->part.length = 0;
}

static void end_word(struct terms_splitter *splitter)
{
    end_part(splitter);
    if (splitter->parts > 1)
        splitter->emit(splitter->receiver, &splitter->whole, true);
    splitter->whole.length = splitter->parts = 0;
}

static void emit_ideograph(struct terms_splitter *splitter, int32_t previous, int32_t code_point)
{
    struct index_term single = {0}, pair = {0};

    append(&single, code_point);
    splitter->emit(splitter->receiver, &single, false);
    if (code_point_is_cjk(previous)) {
        append(&pair, previous);
        append(&pair, code_point);
        splitter->emit(splitter->receiver, &pair, true);
    }
}

static bool is_upper(int32_t code_point)
{
    return code_point >= 'A' && code_point <= 'Z';
}

static bool is_lower(int32_t code_point)
{
    return code_point >= 'a' && code_point <= 'z';
}

/* retryLimit and HTTPServer each have two parts; URLs has one. */
static bool starts_part(int32_t previous, int32_t code_point, struct span rest)
{
    return is_upper(code_point) &&
           (is_lower(previous) || (is_upper(previous) && rest.length > 1 &&
                                   is_lower(rest.data[0]) && is_lower(rest.data[1])));
}

/* Most text is runs of these, which need no folding and never start a part. */
static size_t take_plain_run(struct terms_splitter *splitter, struct span text)
{
    struct index_term *terms[] = {&splitter->part, &splitter->whole};
    size_t length = 0;

    while (length < text.length && (is_lower(text.data[length]) || is_digit(text.data[length])))
        length++;
    for (size_t i = 0; length && i < COUNT_OF(terms); i++) {
        size_t room = terms[i]->length < LONGEST_TERM ? LONGEST_TERM - terms[i]->length : 0;

        memcpy(terms[i]->text + terms[i]->length, text.data, length < room ? length : room);
        terms[i]->length += length < room ? length : room;
    }
    return length;
}

static void split(struct terms_splitter *splitter, struct span text)
{
    for (int32_t previous = 0, code_point; text.length; previous = code_point) {
        size_t run = take_plain_run(splitter, text);

        if (run) {
            code_point = (unsigned char)text.data[run - 1];
            text = (struct span){text.data + run, text.length - run};
            continue;
        }
        code_point = text_next_code_point(&text);

        bool joins = (code_point == '_' || code_point == '-' || code_point == '.') &&
                     splitter->part.length && text.length && is_alphanumeric(text.data[0]);

        if (joins || starts_part(previous, code_point, text))
            end_part(splitter);
        if (joins) {
            /* retry_limit is retryLimit, but 2.31 is not 23.1. */
            if (previous < 0x80 && is_digit((char)previous) && is_digit(text.data[0]))
                append(&splitter->whole, '.');
        } else if (!code_point_is_word(code_point)) {
            end_word(splitter);
        } else if (code_point_is_cjk(code_point)) {
            end_word(splitter);
            emit_ideograph(splitter, previous, code_point);
        } else {
            append_folded(splitter, code_point);
        }
    }
    end_word(splitter);
}

typedef int token_function(void *context, int flags, const char *token, int length, int start,
                           int end);

struct fts_receiver {
    token_function *take;
    void *context;
    int status;
};

static void emit_to_fts(void *receiver, const struct index_term *term, bool also)
{
    struct fts_receiver *fts = receiver;

    if (fts->status == SQLITE_OK)
        fts->status = fts->take(fts->context, also ? FTS5_TOKEN_COLOCATED : 0, term->text,
                                (int)term->length, 0, 0);
}

static int tokenize(Fts5Tokenizer *tokenizer, void *context, int flags, const char *text,
                    int length, token_function *take)
{
    struct fts_receiver fts = {take, context, SQLITE_OK};

    (void)tokenizer;
    /* A query arrives already split, one quoted term at a time. */
    if (flags & FTS5_TOKENIZE_QUERY)
        return take(context, 0, text, length, 0, length);
    split(&(struct terms_splitter){.emit = emit_to_fts, .receiver = &fts},
          (struct span){text, (size_t)length});
    return fts.status;
}

static int create_tokenizer(void *context, const char **arguments, int count, Fts5Tokenizer **out)
{
    (void)arguments;
    (void)count;
    *out = context;
    return SQLITE_OK;
}

static void delete_tokenizer(Fts5Tokenizer *tokenizer)
{
    (void)tokenizer;
}

void terms_register(struct db *db)
{
    static fts5_tokenizer tokenizer = {create_tokenizer, delete_tokenizer, tokenize};
    fts5_api *api = db_fts5(db);

    if (api)
        db_check(db, api->xCreateTokenizer(api, "doxa", &tokenizer, &tokenizer, NULL));
}

struct term_list {
    struct arena *arena;
    struct strings terms;
};

static void emit_to_list(void *receiver, const struct index_term *term, bool also)
{
    struct term_list *list = receiver;

    if (!also)
        ARRAY_PUSH(list->arena, &list->terms, arena_strndup(list->arena, term->text, term->length));
}

struct strings terms_in_order(struct arena *arena, const char *text)
{
    struct term_list list = {.arena = arena};

    split(&(struct terms_splitter){.emit = emit_to_list, .receiver = &list}, span_of(text));
    return list.terms;
}

static int add_stem(void *stems, int flags, const char *token, int length, int start, int end)
{
    (void)start;
    (void)end;
    if (!(flags & FTS5_TOKEN_COLOCATED))
        buffer_printf(stems, "%.*s ", length, token);
    return SQLITE_OK;
}

char *terms_stems(struct arena *arena, struct db *db, const char *text)
{
    struct buffer stems = buffer_new(arena);
    fts5_api *api = db_fts5(db);
    fts5_tokenizer porter;
    Fts5Tokenizer *stemmer;
    void *context;

    buffer_add_char(&stems, ' ');
    if (api && db_check(db, api->xFindTokenizer(api, "porter", &context, &porter)) &&
        db_check(db, porter.xCreate(context, (const char *[]){"doxa"}, 1, &stemmer))) {
        porter.xTokenize(stemmer, &stems, FTS5_TOKENIZE_DOCUMENT, text, (int)strlen(text),
                         add_stem);
        porter.xDelete(stemmer);
    }
    return stems.data;
}

struct query_terms {
    struct arena *arena;
    struct strings telling, common;
};

static void emit_to_query(void *receiver, const struct index_term *term, bool also)
{
    struct query_terms *terms = receiver;
    const char *text = arena_strndup(terms->arena, term->text, term->length);
    struct strings *list =
        text_listed(data_index_common_words_txt, text) ? &terms->common : &terms->telling;

    (void)also;
    if (list->count < MOST_QUERY_TERMS && !strings_contain(list, text))
        ARRAY_PUSH(terms->arena, list, text);
}

struct strings terms_of_query(struct arena *arena, const char *query)
{
    struct query_terms terms = {.arena = arena};

    split(&(struct terms_splitter){.emit = emit_to_query, .receiver = &terms}, span_of(query));
    return terms.telling.count ? terms.telling : terms.common;
}

char *terms_match(struct arena *arena, const struct strings *terms, const char *joiner)
{
    struct buffer match = buffer_new(arena);

    ARRAY_EACH (term, terms) {
        buffer_printf(&match, " %s \"", match.length ? joiner : "");
        for (const char *at = *term; *at; at++)
            buffer_add(&match, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        buffer_add_char(&match, '"');
    }
    return terms->count ? match.data : NULL;
}
