/* A word in Latin letters is indexed as it stands, without accents, for SQLite's Porter stemmer.
 * In a passage that is in another language it is also indexed as "STEM:de:", and the passage as
 * ":de:" and ":foreign:". A word in another script is indexed by the stem that its script implies.
 * All of that depends on the passage alone, so that FTS5 can work it out again to delete it. */
#include "index/terms.h"

#include "index/languages.h"
#include "index/term_splitter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MOST_QUERY_TERMS = 64, TOKEN_ROOM = 2 * LONGEST_TERM, DOTLESS_I = 0x131 };
enum { THAI_START = 0x0e00, LAO_END = 0x0f00 };

#define FOREIGN "foreign"

typedef int token_function(void *context, int flags, const char *token, int length, int start,
                           int end);

struct fts_receiver {
    token_function *take;
    void *context;
    struct stemmers *stemmers;
    unsigned language; /* of the text */
    size_t terms;      /* so far */
    int status;
};

/* The marks that people leave out when they type: those of Latin, Greek, Hebrew and Arabic. */
static bool is_optional_mark(int32_t code_point)
{
    return code_point < 0x0700 && utf8proc_category(code_point) == UTF8PROC_CATEGORY_MN;
}

/* Writes at most LONGEST_TERM + 3 bytes, and returns how many. */
static size_t copy_without_accents(char *out, struct span word)
{
    size_t length = 0;

    while (word.length) {
        int32_t parts[8] = {text_next_code_point(&word)};
        utf8proc_ssize_t count = 1;

        if (parts[0] == DOTLESS_I)
            parts[0] = 'i';
        else if (parts[0] >= 0x80 && !code_point_is_cjk(parts[0]))
            count =
                utf8proc_decompose_char(parts[0], parts, COUNT_OF(parts), UTF8PROC_DECOMPOSE, NULL);
        for (utf8proc_ssize_t i = 0; i < count && length < LONGEST_TERM; i++)
            if (!is_optional_mark(parts[i]))
                length += (size_t)utf8proc_encode_char(parts[i], (uint8_t *)out + length);
    }
    return length;
}

static void give(struct fts_receiver *fts, struct span token, bool same_place)
{
    if (fts->status == SQLITE_OK)
        fts->status = fts->take(fts->context, same_place ? FTS5_TOKEN_COLOCATED : 0, token.data,
                                (int)token.length, 0, 0);
}

static void give_tagged(struct fts_receiver *fts, struct span stem, const char *tag)
{
    char token[TOKEN_ROOM];
    size_t length = copy_without_accents(token, stem);

    length += (size_t)snprintf(token + length, sizeof token - length, ":%s:", tag);
    give(fts, (struct span){token, length}, true);
}

static void give_word(struct fts_receiver *fts, struct span word, bool same_place)
{
    char token[TOKEN_ROOM];

    if (text_ascii_length(word) < word.length) {
        size_t length = copy_without_accents(
            token, stemmers_stem(fts->stemmers, language_of_script(word), word));

        if (length)
            word = (struct span){token, length};
    }
    give(fts, word, same_place);
}

static void give_stem(struct fts_receiver *fts, struct span word, unsigned language)
{
    if (language_has_latin_stemmer(language) && language_of_script(word) == LANGUAGE_UNKNOWN)
        give_tagged(fts, stemmers_stem(fts->stemmers, language, word), language_code(language));
}

static void give_term_of_passage(void *receiver, struct split_term term)
{
    struct fts_receiver *fts = receiver;

    give_word(fts, term.text, term_is_other_form(term));
    if (!language_is_foreign(fts->language))
        return;
    if (term.kind == SPLIT_WORD)
        give_stem(fts, term.text, fts->language);
    if (fts->terms++ == 0) {
        give_tagged(fts, span_of(""), FOREIGN);
        give_tagged(fts, span_of(""), language_code(fts->language));
    }
}

/* A query arrives already split: one quoted term at a time, then the codes of its languages. */
static void give_term_of_query(struct fts_receiver *fts, struct span text)
{
    const char *end = text.data + text.length, *space = memchr(text.data, ' ', text.length);
    struct span word = {text.data, (size_t)((space ? space : end) - text.data)};

    give_word(fts, word, false);
    while (space) {
        const char *code = space + 1;

        space = memchr(code, ' ', (size_t)(end - code));
        give_stem(fts, word,
                  language_with_code((struct span){code, (size_t)((space ? space : end) - code)}));
    }
}

static int tokenize(Fts5Tokenizer *tokenizer, void *context, int flags, const char *bytes,
                    int length, token_function *take)
{
    struct fts_receiver fts = {take, context, (struct stemmers *)tokenizer, .status = SQLITE_OK};
    struct span text = {bytes, (size_t)length};

    if (!length)
        return SQLITE_OK;
    if (flags & FTS5_TOKENIZE_QUERY) {
        give_term_of_query(&fts, text);
        return fts.status;
    }
    if (flags & FTS5_TOKENIZE_DOCUMENT)
        fts.language = language_of_text(text);
    term_splitter_run(text, give_term_of_passage, &fts);
    return fts.status;
}

static int create_tokenizer(void *context, const char **arguments, int count, Fts5Tokenizer **out)
{
    (void)context;
    (void)arguments;
    (void)count;
    *out = memory_or_abort(calloc(1, sizeof(struct stemmers)));
    return SQLITE_OK;
}

static void delete_tokenizer(Fts5Tokenizer *tokenizer)
{
    stemmers_release((struct stemmers *)tokenizer);
    free(tokenizer);
}

void terms_register(struct db *db)
{
    static fts5_tokenizer tokenizer = {create_tokenizer, delete_tokenizer, tokenize};
    fts5_api *api = db_fts5(db);

    if (api)
        db_check(db, api->xCreateTokenizer(api, "doxa", NULL, &tokenizer, NULL));
}

struct term_list {
    struct arena *arena;
    unsigned language;
    struct strings terms;
    size_t unpaired; /* how many at the end are characters that no pair has followed yet */
    struct span last_pair;
};

static void list_in_order(void *receiver, struct split_term term)
{
    struct term_list *list = receiver;

    if (!term_is_other_form(term))
        ARRAY_PUSH(list->arena, &list->terms, span_copy(list->arena, term.text));
}

struct strings terms_in_order(struct arena *arena, const char *text)
{
    struct term_list list = {.arena = arena};

    term_splitter_run(span_of(text), list_in_order, &list);
    return list.terms;
}

static int add_stem(void *stems, int flags, const char *token, int length, int start, int end)
{
    (void)start;
    (void)end;
    if (!(flags & FTS5_TOKEN_COLOCATED)) {
        buffer_add(stems, token, (size_t)length);
        buffer_add_char(stems, ' ');
    }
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
        porter.xTokenize(stemmer, &stems, FTS5_TOKENIZE_AUX, text, (int)strlen(text), add_stem);
        porter.xDelete(stemmer);
    }
    return stems.data;
}

struct query_terms {
    struct term_list telling;
    size_t places; /* taken by those */
};

static void list_for_query(void *receiver, struct split_term term)
{
    struct query_terms *query = receiver;
    struct term_list *list = &query->telling;

    if (query->places == MOST_QUERY_TERMS || list->terms.count == 2 * (size_t)MOST_QUERY_TERMS ||
        language_is_common_word(list->language, term.text))
        return;

    const char *text = span_copy(list->arena, term.text);

    if (!strings_contain(&list->terms, text)) {
        ARRAY_PUSH(list->arena, &list->terms, text);
        query->places += term.kind != SPLIT_PAIR;
    }
}

struct strings terms_of_query(struct arena *arena, const char *query)
{
    struct query_terms terms = {.telling = {arena, .language = language_of_text(span_of(query))}};

    term_splitter_run(term_splitter_blank_common(arena, span_of(query), false), list_for_query,
                      &terms);
    if (terms.telling.terms.count)
        return terms.telling.terms;

    struct strings common = terms_in_order(arena, query);

    strings_sort_unique(&common);
    return common;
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

/* Thai and Lao have so few letters that a long text has many of any message's pairs by chance. So
 * two pairs that overlap count as one word of three characters. */
static struct span widen_pair(struct term_list *list, struct span pair)
{
    struct span last = list->last_pair, rest = pair;
    int32_t first = text_next_code_point(&rest);

    list->last_pair = pair;
    if (first < THAI_START || first >= LAO_END || !last.data ||
        pair.data >= last.data + last.length)
        return pair;
    /* The first pair of a run is listed by itself until a second one follows. */
    if (strlen(list->terms.items[list->terms.count - 1]) == last.length)
        list->terms.count--;
    return (struct span){last.data, (size_t)(pair.data - last.data) + pair.length};
}

static void list_telling(void *receiver, struct split_term term)
{
    struct term_list *list = receiver;

    if (term.kind == SPLIT_IDENTIFIER ||
        (term.kind == SPLIT_WORD && language_is_common_word(list->language, term.text)))
        return;
    /* A pair takes the place of its characters, so only one that stands alone is left. */
    if (term.kind == SPLIT_PAIR) {
        list->terms.count -= list->unpaired < 2 ? list->unpaired : 2;
        term.text = widen_pair(list, term.text);
    }
    list->unpaired = term.kind == SPLIT_CHARACTER ? list->unpaired + 1 : 0;
    ARRAY_PUSH(list->arena, &list->terms, span_copy(list->arena, term.text));
}

struct strings terms_telling(struct arena *arena, const char *text, unsigned language)
{
    struct term_list list = {arena, .language = language};

    term_splitter_run(term_splitter_blank_common(arena, span_of(text), true), list_telling, &list);
    return list.terms;
}

struct strings terms_stems_in(struct arena *arena, struct db *db, const struct strings *words,
                              unsigned language)
{
    struct stemmers stemmers = {0};
    struct strings stems = {0}, english = {0};

    ARRAY_EACH (word, words) {
        unsigned script = language_of_script(span_of(*word));
        unsigned own = script == LANGUAGE_UNKNOWN ? language : script;
        bool is_ascii = text_ascii_length(span_of(*word)) == strlen(*word);

        if (language_is_foreign(own) && (!is_ascii || language_has_latin_stemmer(own)))
            ARRAY_PUSH(arena, &stems,
                       span_copy(arena, stemmers_stem(&stemmers, own, span_of(*word))));
        else
            ARRAY_PUSH(arena, &english, *word);
    }
    stemmers_release(&stemmers);
    english = text_split(arena, terms_stems(arena, db, strings_join(arena, &english, " ")), ' ');
    ARRAY_EACH (stem, &english)
        ARRAY_PUSH(arena, &stems, *stem);
    strings_sort_unique(&stems);
    return stems;
}

static bool has_more_tagged(struct arena *arena, struct db *db, const char *tag, int64_t count)
{
    return db_run(db, "SELECT 1 FROM passage_terms WHERE passage_terms MATCH ? LIMIT 1 OFFSET ?",
                  "si", arena_printf(arena, "\":%s:\"", tag), count);
}

bool terms_any_foreign(struct arena *arena, struct db *db)
{
    return has_more_tagged(arena, db, FOREIGN, 0);
}

const char *terms_language_suffix(struct arena *arena, struct db *db, const char *query,
                                  int64_t few)
{
    struct buffer suffix = buffer_new(arena);
    unsigned own = language_of_text(span_of(query));
    bool has_many_foreign = has_more_tagged(arena, db, FOREIGN, few);

    for (unsigned language = 0; language < LANGUAGE_COUNT; language++) {
        const char *code = language_code(language);

        if (language_has_latin_stemmer(language) &&
            (language == own || (has_many_foreign && has_more_tagged(arena, db, code, few))))
            buffer_printf(&suffix, " %s", code);
    }
    return suffix.data;
}
