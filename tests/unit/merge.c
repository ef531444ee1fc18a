/* The merge of one file: worked cases, and what must hold for seeded random ones. */
#include "support.h"

#include "belief/ledger.h"
#include "merge/merge.h"
#include "note/edit.h"
#include "note/splice.h"

#include <stdlib.h>

#define STAMP(keys) " <!-- doxa {" keys "} -->"
#define GRAVE(by, label, path) \
    "---\ndoxa_id: k3\nsuperseded_by: " by "\n---\n> **Superseded** by [" label "](" path \
    ")\n\nOld.\n"

struct outcome {
    const char *text, *clash;
};

/* Merges both ways round, which must make no difference. */
static struct outcome merged(struct arena *arena, enum merge_kind kind, enum merge_keep keep,
                             const char *base, const char *ours, const char *theirs)
{
    struct merge one = {arena, "note.md", .keep = keep}, other = one;
    struct span first =
        merge_file(&one, kind, (struct span[]){span_of(base), span_of(ours), span_of(theirs)});
    struct span second =
        merge_file(&other, kind, (struct span[]){span_of(base), span_of(theirs), span_of(ours)});

    if (!text_equal(one.clash, other.clash) || (!one.clash && !span_equal(first, second)))
        fail_msg("not symmetric:\n%s\n-- ours\n%s\n-- theirs\n%s", base, ours, theirs);
    return (struct outcome){first.data ? span_copy(arena, first) : NULL, one.clash};
}

/* Base, ours, theirs, and the result; NULL for a clash. */
static const char *const note_cases[][4] = {
    {"Old.", "Old.\n\nAnt.", "Old.\n\nBee.\n", "Old.\n\nAnt.\n\nBee.\n"},
    {"Old.\n", "Ant.\n\nOld.\n", "Bee.\n\nOld.\n", "Ant.\n\nBee.\n\nOld.\n"},
    {"- a\n- b\n", "- a 1\n- b\n", "- a\n- b 2\n", "- a 1\n- b 2\n"},
    {"- a\n", "- a\n- z\n", "- a\n  - child\n", "- a\n  - child\n- z\n"},
    /* An addition stays under its own heading. */
    {"# Prod\n- a\n", "# Prod\n- a\n# Dev\n- b\n", "# Prod\n- a\n- z\n",
     "# Prod\n- a\n- z\n\n# Dev\n- b\n"},
    {"# Prod\n- a\n\n# Dev\n- b\n", "# Prod\n- a\n", "# Prod\n- a\n\n# Dev\n- b\n- c\n",
     "# Prod\n- a\n\n# Dev\n- c\n"},
    {"# A\n- a\n- a2\n\n# B\n- b\n", "# B\n- b\n\n# A\n- a\n- a2\n",
     "# A\n- a\n- a2\n\n# B\n- b\n- c\n", "# B\n- b\n- c\n\n# A\n- a\n- a2\n"},
    {"x\n", "x\n\n# A\n- done\n", "x\n\n# B\n- done\n", "x\n\n# A\n- done\n\n# B\n- done\n"},
    {"x\n", "x\n\n# Today\n\n- a\n", "x\n\n# Today\n\n- b\n", "x\n\n# Today\n\n- a\n- b\n"},
    /* A stamp follows its claim through a move, a new wrapping and a change of line ends. */
    {"- a\n- b\n- c\n", "- b\n- c\n- a\n", "- a" STAMP("id: k3") "\n- b\n- c\n",
     "- b\n- c\n- a" STAMP("id: k3") "\n"},
    {"One two.\n", "One\ntwo.\n", "One two." STAMP("id: k3") "\n",
     "One\ntwo." STAMP("id: k3") "\n"},
    {"- a\n- b\n", "- a\r\n- b\r\n", "- a\n- b\n- c\n", "- a\r\n- b\r\n- c\r\n"},
    {"- a ^x1\n", "- a" STAMP("id: k3, kind: event") " ^x1\n",
     "- a" STAMP("id: k3, later: yes") " ^x1\n",
     "- a" STAMP("id: k3, kind: event, later: \"yes\"") " ^x1\n"},
    /* One written by hand is tied to the words that it was written for. */
    {"Port is 1.\n", "Port is 2.\n", "Port is 1." STAMP("verified: measured") "\n",
     "Port is 2." STAMP("verified: measured, words: @") "\n"},
    {"a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"},
    {"```\na\n\nb\n```\n", "```\nA\n\nb\n```\n", "```\na\n\nB\n```\n", "```\nA\n\nB\n```\n"},
    {"x\n", "x\n\n```\na\n```\n", "x\n\n```\nb\n```\n", "x\n\n```\na\n```\n\n```\nb\n```\n"},
    {"---\na: 1\nb: 1\n---\nx\n", "---\na: 2\nb: 1\n---\nx\n", "---\na: 1\nb: 2 # why\n---\nx\n",
     "---\na: 2\nb: 2 # why\n---\nx\n"},
    {"---\ntags:\n  - a\n---\nx\n", "---\ntags:\n  - a\n  - b\n---\nx\n",
     "---\ntags:\n  - a\n  - c\n---\nx\n", "---\ntags:\n  - a\n  - b\n  - c\n---\nx\n"},
    /* One tombstone, made by both sides. */
    {NULL, GRAVE("a2", "z", "n.md"), GRAVE("b2", "y", "n.md"), GRAVE("a2", "z", "n.md")},
    {NULL, GRAVE("a2", "z", "n.md"), GRAVE("b2", "y", "m.md"),
     "---\ndoxa_id: k3\nsuperseded_by: a2\n---\n> **Superseded** by [y](m.md)\n\n"
     "> **Superseded** by [z](n.md)\n\nOld.\n"},
    {"- a\n", "- b\n", "- c\n", NULL},
    {"- a one\n- b\n", "- b\n", "- a two\n- b\n", NULL},
    {"```\na\n```\n", "```\na\nb\n```\n", "```\na\nc\n```\n", NULL},
    {"x\n", "---\na: 1\n---\nx\n", "---\na: 2\n---\nx\n", NULL},
    {"x\n\ny\n", "x\n\n```\n\ny\n", "x\n\ny\n\nz\n", NULL},
    {"a one\n", "---\nretracted: 2026-07-01\ndoxa_id: k3\n---\na one\n", "a two\n", NULL},
};

static void notes_merge_as_a_person_would(void **state)
{
    for (size_t i = 0; i < COUNT_OF(note_cases); i++) {
        const char *const *texts = note_cases[i], *wanted = texts[3];
        struct outcome outcome =
            merged(*state, MERGE_NOTE, KEEP_MARKED, texts[0], texts[1], texts[2]);
        const char *hole = wanted ? strchr(wanted, '@') : NULL;

        if (hole)
            wanted = arena_printf(
                *state, "%.*s%s%s", (int)(hole - wanted), wanted,
                yaml_format(*state, json_own(*state, json_text(text_hash_of(*state, "Port is 1."))),
                            YAML_IN_COMMENT),
                hole + 1);
        if (wanted ? outcome.clash || !text_equal(outcome.text, wanted) : !outcome.clash)
            fail_msg("case %zu: %s\n%s", i, text_or(outcome.clash, "no clash"), outcome.text);
    }
}

static size_t pick(unsigned *seed, size_t count)
{
    *seed = *seed * 1103515245U + 12345U;
    return (*seed >> 8) % count;
}

static const char *random_note(struct arena *arena, unsigned *seed)
{
    static const char *const forms[] = {"Fact %u stands\nalone.\n\n",
                                        "- Item %u.\n- Next.\n  - Child.\n\n",
                                        "1. Step %u. ^id\n\n",
                                        "| A | B |\n|---|---|\n| row %u | x |\n| last | y |\n\n",
                                        "## Part %u\n\n",
                                        "> Quote %u.\n\n",
                                        "```\ncode %u\n```\n\n"};
    struct buffer text = buffer_new(arena);

    buffer_add_text(&text, pick(seed, 2) ? "---\ntitle: T\n---\nFirst.\n\n" : "First.\n\n");
    for (unsigned i = (unsigned)pick(seed, 6); i > 0; i--) {
        const char *form = forms[pick(seed, COUNT_OF(forms))], *hole = strchr(form, '%');

        buffer_printf(&text, "%.*s%u%s", (int)(hole - form), form, i, hole + strlen("%u"));
    }
    return text.data;
}

static void stamp(struct note *note, struct arena *arena, size_t index, const char *supersedes,
                  unsigned *seed)
{
    static const char *const kinds[] = {"measured", "claimed", "inferred"};
    const struct claim *claim = &note->claims.items[index];
    struct stamping stamping = {
        claim,
        json_own(arena, json_pack("{ssssssssssss*}", "id",
                                  stamp_mint_id(arena, "note.md", claim->text_hash, 0), "verified",
                                  kinds[pick(seed, 3)], "verified_date",
                                  pick(seed, 2) ? "2026-07-01" : "2026-07-02", "evidence", "seen",
                                  "words", claim->text_hash, "supersedes", supersedes)),
        NULL};

    note_stamp(note, arena, note, &stamping, 1);
}

/* What doxa itself does to a note. */
static struct note changed(struct arena *arena, const char *base, unsigned *seed)
{
    struct note note;

    note_parse(&note, arena, span_of(base));
    for (size_t left = 1 + pick(seed, 5); left > 0 && note.claims.count; left--) {
        size_t index = pick(seed, note.claims.count), action = pick(seed, 7);
        const struct claim *claim = &note.claims.items[index];
        const char *id = stamp_mint_id(arena, "note.md", claim->text_hash, 0);
        const char *text = arena_printf(arena, "New %zu.", pick(seed, 100000));

        if (action < 2)
            stamp(&note, arena, index, NULL, seed);
        else if (action < 4 && !error_failed(note_append(&note, arena, &note, text)))
            stamp(&note, arena, note.claims.count - 1, NULL, seed);
        else if (action < 6 && !error_failed(note_replace(&note, arena, &note, claim, text)))
            stamp(&note, arena, index, id, seed);
        else
            error_free(note_replace_with_link(&note, arena, &note, claim,
                                              arena_printf(arena, "[Retracted](%s.md)", id)));
    }
    return note;
}

static size_t count_of(const struct note *note, const char *words, bool stamped)
{
    size_t count = 0;

    ARRAY_EACH (claim, &note->claims)
        count += text_equal(claim->text_hash, words) && (!stamped || claim->stamp.keys);
    return count;
}

/* What is wrong with the result, as far as one side's claims go, or NULL. */
static const char *fault_in(const struct note *result, const struct note *base,
                            const struct note *side, const struct note *other)
{
    ARRAY_EACH (claim, &side->claims) {
        size_t before = count_of(base, claim->text_hash, false);
        bool lives = !before || count_of(other, claim->text_hash, false);

        if (before <= 1 && count_of(result, claim->text_hash, false) != lives)
            return claim->text;
        if (before <= 1 && lives && claim->stamp.keys && !count_of(result, claim->text_hash, true))
            return claim->text;
    }
    ARRAY_EACH (claim, &result->claims)
        if (claim->stamp.keys &&
            !text_equal(json_get_text(claim->stamp.keys, "words"), claim->text_hash))
            return claim->text;
    return NULL;
}

static unsigned rounds(void)
{
#ifdef DOXA_SANITIZE
    enum { USUAL = 100 };
#else
    enum { USUAL = 600 };
#endif

    return getenv("DOXA_THOROUGH") ? 20000 : USUAL;
}

static void doxas_own_changes_never_clash_and_lose_nothing(void **state)
{
    (void)state;
    for (unsigned round = 0, seed = 1; round < rounds(); round++) {
        struct arena *arena = arena_new();
        const char *text = random_note(arena, &seed);
        struct note base, result, ours = changed(arena, text, &seed),
                                  theirs = changed(arena, text, &seed);
        struct outcome outcome =
            merged(arena, MERGE_NOTE, KEEP_MARKED, text, ours.text.data, theirs.text.data);

        note_parse(&base, arena, span_of(text));
        note_parse(&result, arena, span_of(outcome.text));

        const char *fault =
            text_or(outcome.clash, text_or(fault_in(&result, &base, &ours, &theirs),
                                           fault_in(&result, &base, &theirs, &ours)));

        if (fault)
            fail_msg("%s\n%s-- ours\n%s-- theirs\n%s-- merged\n%s", fault, text, ours.text.data,
                     theirs.text.data, outcome.text);
        arena_free(arena);
    }
}

static const char *scrambled(struct arena *arena, const char *base, unsigned *seed)
{
    static const char *const junk[] = {"",
                                       "\n",
                                       "\r\n",
                                       "\r",
                                       "---\n",
                                       "```\n",
                                       "> ",
                                       "    ",
                                       "# H\n",
                                       "- ",
                                       "|",
                                       "a: [1\n",
                                       "a: 1\n",
                                       "===\n",
                                       "<!-- doxa {id: k3} -->",
                                       "\n<!-- doxa {\nid: k4} -->\n",
                                       "> **Retracted** on\n"};
    struct span text = span_of(base);

    for (size_t left = 1 + pick(seed, 4); left > 0; left--) {
        size_t start = pick(seed, text.length + 1);

        start = pick(seed, 2) ? line_start(text, start) : start;
        text = splice_one(arena, text,
                          (struct splice){start, pick(seed, 3) ? start : line_after(text, start),
                                          junk[pick(seed, COUNT_OF(junk))]});
    }
    return text.data;
}

static void any_edits_merge_symmetrically(void **state)
{
    (void)state;
    for (unsigned round = 0, seed = 2; round < rounds(); round++) {
        struct arena *arena = arena_new();
        const char *base =
            scrambled(arena, changed(arena, random_note(arena, &seed), &seed).text.data, &seed);
        const char *ours = pick(&seed, 10) ? scrambled(arena, base, &seed) : NULL;
        const char *theirs = scrambled(arena, base, &seed);

        base = pick(&seed, 10) ? base : NULL;
        for (enum merge_kind kind = MERGE_NOTE; kind <= MERGE_TEXT; kind++) {
            merged(arena, kind, KEEP_MARKED, base, ours, theirs);
            merged(arena, kind, KEEP_BOTH, base, ours, theirs);
        }
        arena_free(arena);
    }
}

static void ledgers_come_out_the_same_in_any_order(void **state)
{
    const char *lines[4];

    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        json_t *entry =
            json_own(*state, json_pack("{sssi}", "type", "from-the-future", "n", (int)i));

        ledger_add(&(struct ledger){0}, *state, entry, (int64_t)(1000 - i));
        lines[i] = arena_printf(*state, "%s%s\n", i ? lines[0] : "", json_format(*state, entry));
    }

    const char *results[3];

    for (size_t i = 0; i < COUNT_OF(results); i++) {
        const char *two = merged(*state, MERGE_LEDGER, KEEP_MARKED, lines[0], lines[1 + i],
                                 lines[1 + (i + 1) % 3])
                              .text;

        results[i] =
            merged(*state, MERGE_LEDGER, KEEP_MARKED, lines[0], two, lines[1 + (i + 2) % 3]).text;
        assert_string_equal(results[i], results[0]);
    }
    assert_int_equal(text_split(*state, results[0], '\n').count, COUNT_OF(lines));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(notes_merge_as_a_person_would),
        ARENA_TEST(doxas_own_changes_never_clash_and_lose_nothing),
        ARENA_TEST(any_edits_merge_symmetrically),
        ARENA_TEST(ledgers_come_out_the_same_in_any_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
