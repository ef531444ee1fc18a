#include "support.h"

#include "encoder/hub.h"
#include "encoder/mapping.h"
#include "encoder/safetensors.h"
#include "encoder/tokenizer.h"

static const char vocabulary[] =
    "[UNK] [SEP] the cafe café Café un ##aff ##able ##a ##s a , - $ 数 据 "
    "ᄒ ##ᅡ ##ᆫ “ [ ] sep";

static struct tokenizer make_table(struct arena *arena, const struct strings *pieces, bool uncased)
{
    struct tokenizer_source source = {.rules = {.piece_count = (uint32_t)pieces->count,
                                                .text_size = sizeof vocabulary,
                                                .literal_count = 1,
                                                .literals = {1},
                                                .lowercase = uncased,
                                                .strip_accents = uncased,
                                                .split_ideographs = true},
                                      .pieces = *pieces};
    struct tokenizer table =
        tokenizer_at(arena_alloc(arena, tokenizer_size(&source.rules)), &source.rules);

    tokenizer_fill(&table, &source);
    return table;
}

static const char *split(struct arena *arena, const char *text, size_t limit, bool uncased)
{
    struct strings pieces = text_split(arena, vocabulary, ' '), found = {0};
    struct tokenizer table = make_table(arena, &pieces, uncased);
    uint32_t *ids = arena_array(arena, limit, sizeof *ids);
    size_t count = tokenizer_split(ids, limit, &table, span_of(text));

    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(arena, &found, pieces.items[ids[i]]);
    return strings_join(arena, &found, " ");
}

static void text_splits_as_bert_splits_it(void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"The UNAFFABLE Cafés", "the un ##aff ##able cafe ##s"},
        {"cafe\u0301", "cafe"},
        {"unaffablex the", "[UNK] the"},
        {"a,a-$“a", "a , a - $ “ a"},
        {"a数据a", "a 数 据 a"},
        {"한", "ᄒ ##ᅡ ##ᆫ"},
        {"a\u00a0a\u2028a\ta\r\na", "a a a a a"},
        {"t\u200bh\x01\xff\ufffde", "the"},
        {"a[SEP]a [sep]", "a [SEP] a [ sep ]"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(split(*state, cases[i][0], 16, true), cases[i][1]);
    assert_string_equal(split(*state, "Café café The", 16, false), "Café café [UNK]");
}

/* Its character map turns Q into "a b". */
static const char *split_as_unigram(struct arena *arena, const char *text)
{
    enum { UNITS = 256, CHILD = 1 ^ 'Q', LEAF = CHILD ^ 2 };
    uint32_t units[UNITS] = {[0] = 1 << 10, [CHILD] = 2 << 10 | 1 << 8 | 'Q', [LEAF] = 1U << 31};
    double scores[] = {0, 0, -3, -2, -2, -2, -5, -3, -9};
    struct buffer map = buffer_new(arena);
    struct tokenizer_source source = {
        .rules = {9, 64, .literal_count = 1, .literals = {1}, .unigram = {6, UNITS, 4}},
        .pieces = text_split(arena, "<unk> </s> ▁ ▁a a b ▁ab bc c", ' '),
        .scores = {scores, COUNT_OF(scores), COUNT_OF(scores)}};
    struct tokenizer table =
        tokenizer_at(arena_alloc(arena, tokenizer_size(&source.rules)), &source.rules);
    struct strings found = {0};
    uint32_t ids[16];

    for (size_t i = 0; i < sizeof units; i++)
        buffer_add_char(&map, (char)(units[i / 4] >> i % 4 * 8));
    buffer_add_text(&map, "a b");
    source.character_map = buffer_span(&map);
    tokenizer_fill(&table, &source);

    size_t count = tokenizer_split(ids, COUNT_OF(ids), &table, span_of(text));

    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(arena, &found, source.pieces.items[ids[i]]);
    return strings_join(arena, &found, " ");
}

static void unigram_takes_the_likeliest_pieces_not_the_longest(void **state)
{
    static const char *const cases[][2] = {
        {" \t", ""},
        {"ab", "▁a b"},
        {"abc\u00a0b", "▁a bc ▁ b"},
        {"a数据\xff"
         "a",
         "▁a <unk> a"},
        {"Qc", "▁a ▁ bc"},
        {"a</s>a▁a", "▁a </s> ▁a ▁a"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(split_as_unigram(*state, cases[i][0]), cases[i][1]);
}

static void long_text_and_long_words_are_cut(void **state)
{
    char word[102] = {0};

    assert_string_equal(split(*state, "the unaffable cafe", 3, true), "the un ##aff");
    assert_string_equal(split(*state, "the unaffablex", 2, true), "the [UNK]");
    assert_string_equal(split(*state, memset(word, 'a', 100), 2, true), "a ##a");
    assert_string_equal(split(*state, memset(word, 'a', 101), 2, true), "[UNK]");
}

static struct span tensor_file(struct arena *arena, const char *type, struct span data)
{
    const char *header = arena_printf(
        arena,
        "{\"__metadata__\":{},\"t\":{\"dtype\":\"%s\",\"shape\":[2],\"data_offsets\":[0,%zu]}}",
        type, data.length);
    uint64_t length = strlen(header);
    struct buffer file = buffer_new(arena);

    buffer_add(&file, (const char *)&length, sizeof length);
    buffer_add_text(&file, header);
    buffer_add_span(&file, data);
    return buffer_span(&file);
}

static struct error *read_pair(float out[2], struct arena *arena, const char *type,
                               const char *data, size_t length)
{
    struct safetensors file;

    assert_ok(
        safetensors_parse(&file, arena, tensor_file(arena, type, (struct span){data, length})));
    assert_fails(safetensors_read(out, &file, "u", 1, 2), "no tensor u");
    return safetensors_read(out, &file, "t", 1, 2);
}

static void tensors_are_widened_and_checked(void **state)
{
    float pair[2];

    assert_ok(read_pair(pair, *state, "F32", "\0\0\xc0\x3f\0\0\0\xc0", 8));
    assert_true(pair[0] == 1.5F && pair[1] == -2);
    assert_ok(read_pair(pair, *state, "BF16", "\xc0\x3f\0\xc0", 4));
    assert_true(pair[0] == 1.5F && pair[1] == -2);
    assert_ok(read_pair(pair, *state, "F16", "\0\xbe\x01\0", 4));
    assert_true(pair[0] == -1.5F && pair[1] == 0x1p-24F);
    assert_fails(read_pair(pair, *state, "F16", "\0\0\0\x7c", 4), "not a number");
    assert_fails(read_pair(pair, *state, "F32", "\0\0\0\0", 4), "not 1 by 2");
    assert_fails(read_pair(pair, *state, "I8", "\0\0", 2), "is I8");
}

static void a_file_cut_anywhere_is_refused(void **state)
{
    struct span whole = tensor_file(*state, "F32", span_of("12345678"));
    struct safetensors file;

    for (size_t length = 0; length < whole.length; length++) {
        struct span cut = {arena_strndup(*state, whole.data, length), length};

        assert_fails(safetensors_parse(&file, *state, cut), "damaged");
    }
    assert_fails(safetensors_parse(&file, *state, span_of("version https://git-lfs.github.com/")),
                 "git lfs pull");
}

static void the_checksum_sees_any_flipped_bit_and_swapped_lines(void **state)
{
    enum { LINE = 64, SIZE = 3 * LINE + 5 };
    unsigned char *bytes = arena_alloc(*state, SIZE);
    struct span span = {(const char *)bytes, SIZE};

    bytes[0] = 1;
    uint64_t before = mapping_checksum(span);

    for (size_t bit = 0; bit < 8 * (size_t)SIZE; bit++) {
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        assert_true(mapping_checksum(span) != before);
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
    }
    bytes[0] = 0;
    bytes[LINE] = 1;
    assert_true(mapping_checksum(span) != before);
}

static void names_are_told_from_folders(void **state)
{
    static const char *const folders[] = {"",     "model", "./model", "../a",
                                          "/a/b", "a/b/c", "a/..",    "a/"};

    assert_true(hub_is_name(DEFAULT_EMBEDDING_MODEL));
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_false(hub_is_name(folders[i]));
    assert_true(hub_checksum_matches(*state, "ce013625030ba8dba906f756967f9e9ca394464a",
                                     span_of("hello\n")));
    assert_false(
        hub_checksum_matches(*state, "ce013625030ba8dba906f756967f9e9ca394464a", span_of("hello")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(text_splits_as_bert_splits_it),
        ARENA_TEST(unigram_takes_the_likeliest_pieces_not_the_longest),
        ARENA_TEST(long_text_and_long_words_are_cut),
        ARENA_TEST(tensors_are_widened_and_checked),
        ARENA_TEST(a_file_cut_anywhere_is_refused),
        ARENA_TEST(the_checksum_sees_any_flipped_bit_and_swapped_lines),
        ARENA_TEST(names_are_told_from_folders),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
