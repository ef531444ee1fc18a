/* A file is read as evidence for a claim. The lines are the file's name, the claim and a check's
 * pattern. The rest is the file. */
#include "fuzz.h"

#include "check/correction.h"
#include "check/log_date.h"
#include "check/pattern.h"
#include "check/site.h"

enum { LINES_QUOTED = 4, LONGEST_CLAIM = 300, JULY_2026 = 1782864000 };

static void test_keys(struct evidence_file *file)
{
    const struct keys *keys = site_keys(file);

    for (size_t i = 0; keys && i < keys->count; i++) {
        const struct key_entry *entry = &keys->items[i];

        REQUIRE(entry->line >= 1 && entry->value && entry->path.count >= 1);
        REQUIRE(entry->parent == KEY_NO_PARENT || entry->parent < i);
        if (i < LINES_QUOTED)
            REQUIRE(sites_of_key(file, key_name(file->arena, entry)).count >= 1);
    }
}

static void test_fit(struct evidence_file *file)
{
    struct arena *arena = file->arena;
    struct exhibits evidence = {0};
    struct span rest = file->text, line;
    int64_t moment;

    for (size_t number = 1; number <= LINES_QUOTED && span_next_line(&line, &rest); number++) {
        site_add_quote(&evidence, file, number, span_copy(arena, line));
        log_date_find(&moment, arena, span_copy(arena, line), JULY_2026);
    }

    struct fit fit = fit_judge(arena, file->claim, NULL, &evidence);

    REQUIRE((fit.grade == FIT_WHOLE) == (fit.gap == NULL));
    ARRAY_EACH (exhibit, &evidence) {
        const char *corrected = correction_of(arena, file->claim, NULL, exhibit, "77");

        REQUIRE(!corrected || (!exhibit->hearsay && !text_equal(corrected, file->claim)));
    }
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct evidence_file file = {.arena = arena, .path = text_valid(arena, fuzz_line(&input))};
    struct check check = {.expects = EXPECTS_MATCH};
    struct pattern_match match;

    file.claim = text_shorten(arena, text_valid(arena, fuzz_line(&input)), LONGEST_CLAIM);
    check.pattern_text = text_valid(arena, fuzz_line(&input));
    file.text = span_of(text_valid(arena, input));
    test_keys(&file);
    test_fit(&file);
    sites_of_symbol(&file, check.pattern_text);
    if (fuzz_refused(regex_compile(&check.pattern, arena, check.pattern_text, REGEX_MULTILINE)) ||
        fuzz_refused(pattern_find(&match, arena, &check, file.text)) || !match.found)
        return;
    pattern_pinned_text(arena, check.pattern_text, match.whole);
}
