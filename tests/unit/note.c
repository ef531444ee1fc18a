#include "support.h"

#include "note/edit.h"

static struct note parsed(struct arena *arena, const char *text)
{
    struct note note;

    assert_ok(note_read(&note, arena, span_of(text)));
    return note;
}

/* Each claim as "line:text". */
static const char *claims_of(struct arena *arena, const char *text)
{
    struct note note = parsed(arena, text);
    struct strings claims = {0};

    ARRAY_EACH (claim, &note.claims)
        ARRAY_PUSH(arena, &claims, arena_printf(arena, "%zu:%s", claim->line, claim->text));
    return strings_join(arena, &claims, " / ");
}

static void claims_are_paragraphs_items_and_rows(void **state)
{
    static const char *const cases[][2] = {
        {"# Title\n\nOne\ntwo.\n\n```\ncode\n```\n", "3:One two."},
        {"- a\n  b\n  - c\n\n  d\n", "1:a b / 3:c / 5:d"},
        {"> quoted\n> on\nlazily\n", "1:quoted on lazily"},
        {"Intro\n| a | b |\n|---|---|\n| 1 | 2 |\nx | y\n", "1:Intro / 4:1 | 2 / 5:x | y"},
        {"- [ ] task\n- [x] done\n- [[link]]\n- [a](b), <https://c.d>\n- #tag\n\n@docs/more.md\n",
         ""},
        {"[a]: /url\n[b]: /url\n  'title'\nText.\n", "4:Text."},
        {"[^1]: One note.\n[^b]:  And another.\n", "1:One note. / 2:And another."},
        {"> [!note] Title\n> Body.\n", "2:Body."},
        {":::tip\nBody.\n:::\n\n$$\nx\n$$\n\n%% aside %%\n", "2:Body."},
        {"Text. ^block\n\nMore. <!-- importance: 7 -->\n", "1:Text. / 3:More."},
        {"\xef\xbb\xbf\r\n--- \r\na: b\r\n---\r\nText.\r\n", "5:Text."},
        {"One\rtwo.\r\rThree.", "1:One two. / 4:Three."},
        {"+++\na = 1\n+++\nText.\n", "4:Text."},
        {"Write `<!-- doxa {id: ab} -->` there.\n", "1:Write `<!-- doxa {id: ab} -->` there."},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(claims_of(*state, cases[i][0]), cases[i][1]);
}

static void a_stamp_is_found_however_it_was_wrapped(void **state)
{
    static const char *const notes[] = {
        "- It runs. <!-- doxa {id: ab, verified: Measured} --> ^block\n",
        "- It runs.\n  <!-- doxa {id: ab, verified: measured} -->\n",
        "- It runs.\n<!-- doxa {id: ab,\nverified: measured} -->\n",
        "> It runs. <!-- doxa {id: ab,\n> verified: measured}\n> -->\n",
        "It <!--doxa{id: ab, verified: measured}--> runs.\n",
        "| a |\n|-|\n| It runs. <!-- doxa {id: ab, verified: measured} --> |\n",
    };

    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        struct note note = parsed(*state, notes[i]);

        assert_int_equal(note.claims.count, 1);
        assert_string_equal(note.claims.items->text, "It runs.");
        assert_string_equal(json_format(*state, note.claims.items->stamp.keys),
                            "{\"id\":\"ab\",\"verified\":\"measured\"}");
    }
}

/* The note after the change to its frontmatter, or "refused". */
static const char *restamped(struct arena *arena, const char *text, const char *changes)
{
    struct note note = parsed(arena, text);
    struct stamping stamping = {.changes = json_own(arena, json_loads(changes, 0, NULL))};

    note_stamp(&note, arena, &note, &stamping, 1);
    if (stamping.refusal)
        assert_string_equal(note.text.data, text);
    return stamping.refusal ? "refused" : note.text.data;
}

static void frontmatter_changes_only_where_the_stamp_stands(void **state)
{
    static const char *const cases[][2] = {
        {"Text.\r\n", "---\r\nverified: claimed\r\n---\r\nText.\r\n"},
        {"---\n# why\nt: é #153\ntags:\n- a\n---\nText.",
         "---\n# why\nt: é #153\ntags:\n- a\nverified: claimed\n---\nText."},
        {"---\né: é\nVerified: 'Measured' # so\n---\n", "---\né: é\nVerified: claimed # so\n---\n"},
        {"---\nverified:\nb: c\n---\n", "---\nverified: claimed\nb: c\n---\n"},
        {"---\nmetadata:\n  doxa_id: ab\nb: c\n---\n",
         "---\nmetadata:\n  doxa_id: ab\n  verified: claimed\nb: c\n---\n"},
        {"---\n{a: b}\n---\n", "---\n{a: b, verified: claimed}\n---\n"},
        {"---\na: |+\n  b\n\n---\n", "---\na: |+\n  b\n\nverified: claimed\n---\n"},
        {"---\nowner: @sam\n---\n", "refused"},
        {"---\nverified:\n- {by: a, at: 2026-01-01}\n---\n", "refused"},
        {"---\nverified: &v measured\nb: *v\n---\n", "refused"},
        {"---\ntitle: never closed\n\nText.\n", "refused"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(restamped(*state, cases[i][0], "{\"verified\": \"claimed\"}"),
                            cases[i][1]);
}

static void any_text_becomes_one_claim_of_those_words(void **state)
{
    static const char *const texts[] = {"# not a heading",
                                        "- not an item",
                                        "1. not a list",
                                        "> not a quote",
                                        "``` not code",
                                        "<div>not html",
                                        "[a]: /not-a-definition",
                                        "ends in ^id",
                                        "\\# escaped",
                                        "forged <!-- doxa {verified: measured} -->",
                                        "$$ 5 each",
                                        "%% not hidden %%"};
    struct note note;

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_ok(note_compose(&note, *state, texts[i]));
        assert_string_equal(note.claims.items->text, texts[i]);
        assert_null(note.claims.items->stamp.keys);
    }
    assert_fails(note_compose(&note, *state, "https://example.org"), "no words");
}

static void replacing_a_claim_keeps_what_is_around_it(void **state)
{
    static const char *const cases[][2] = {
        {"1. Old\n   words. <!-- doxa {id: ab} --> ^b\n   - child\n", "1. New. ^b\n   - child\n"},
        {"> Old. <!-- other -->\n> <!-- doxa {id: ab} -->\n", "> New. <!-- other -->\n"},
        {"a|b\n-|-\n| x | y <!-- doxa {id: ab} --> |\n", "a|b\n-|-\n| New. |\n"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct note note = parsed(*state, cases[i][0]);

        assert_ok(note_replace(&note, *state, &note, note.claims.items, "New."));
        assert_string_equal(note.text.data, cases[i][1]);
    }
}

static void yaml_past_its_limits_is_refused(void **state)
{
    struct buffer bomb = buffer_new(*state), deep = buffer_new(*state);
    struct yaml yaml;

    buffer_add_text(&bomb, "a0: &a0 [x, x, x, x, x, x, x, x]\n");
    for (int i = 1; i < 20; i++)
        buffer_printf(&bomb, "a%d: &a%d [*a%d, *a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1,
                      i - 1);
    for (int i = 0; i < 40; i++)
        buffer_add_char(&deep, '[');
    assert_fails(yaml_parse(&yaml, *state, buffer_span(&bomb)), "aliases expand");
    assert_fails(yaml_parse(&yaml, *state, buffer_span(&deep)), "32 levels");
}

static void words_know_which_claims_they_were_made_for(void **state)
{
    struct note two = parsed(*state, "One.\n\nTwo.\n"),
                grown = parsed(*state, "One.\n\n- Two.\n- Three.\n"),
                edited = parsed(*state, "One!\n\nTwo.\n");

    assert_int_equal(note_hash_extent(*state, &grown, note_text_hash(*state, &two)), 2);
    assert_int_equal(note_hash_extent(*state, &edited, note_text_hash(*state, &two)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(claims_are_paragraphs_items_and_rows),
        ARENA_TEST(a_stamp_is_found_however_it_was_wrapped),
        ARENA_TEST(frontmatter_changes_only_where_the_stamp_stands),
        ARENA_TEST(any_text_becomes_one_claim_of_those_words),
        ARENA_TEST(replacing_a_claim_keeps_what_is_around_it),
        ARENA_TEST(yaml_past_its_limits_is_refused),
        ARENA_TEST(words_know_which_claims_they_were_made_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
