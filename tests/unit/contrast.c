#include "support.h"

#include "conflict/contrast.h"

static const char *bracketed(struct arena *arena, const struct pieces *pieces)
{
    struct buffer text = buffer_new(arena);

    for (size_t i = 0; i < pieces->count; i++)
        buffer_printf(&text, i % 2 ? "[%s]" : "%s", span_copy(arena, pieces->items[i]));
    return text.data;
}

static void whole_words_are_marked(void **state)
{
    static const char *const cases[][4] = {
        {"It is on port 8443.", "It is on port 8444.", "It is on port [8443].",
         "It is on port [8444]."},
        {"It is on.", "it is not on.", "It is on.", "it is [not] on."},
        {"Use v2.3, or worker-1.", "Use v2.4, or worker-2.", "Use [v2.3], or [worker-1].",
         "Use [v2.4], or [worker-2]."},
        {"It lasts 12 hours here.", "So it lasts 30 days", "It lasts [12 hours here.]",
         "[So] it lasts [30 days]"},
        {"倉庫は東京にある。", "倉庫は大阪にある。", "倉庫は[東京]にある。",
         "倉庫は[大阪]にある。"},
        {"Same.", "Same.", "Same.", "Same."},
        {"", "New \xff words", "", "[New \xff words]"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct contrast contrast = contrast_texts(*state, cases[i][0], cases[i][1]);

        assert_string_equal(bracketed(*state, &contrast.sides[0]), cases[i][2]);
        assert_string_equal(bracketed(*state, &contrast.sides[1]), cases[i][3]);
    }
}

static void very_long_texts_keep_their_shared_ends(void **state)
{
    struct buffer middle = buffer_new(*state);

    for (int i = 0; i < 2000; i++)
        buffer_add_text(&middle, " word");

    struct contrast contrast =
        contrast_texts(*state, arena_printf(*state, "The a%s b end", middle.data),
                       arena_printf(*state, "The c%s d end", middle.data));

    assert_string_equal(bracketed(*state, &contrast.sides[1]),
                        arena_printf(*state, "The [c%s d] end", middle.data));
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(whole_words_are_marked),
                                       ARENA_TEST(very_long_texts_keep_their_shared_ends)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
