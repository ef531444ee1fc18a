#include "check/pointer.h"

#include "check/assertions.h"
#include "check/hearsay.h"
#include "check/runner.h"
#include "check/terms.h"
#include "note/splice.h"
#include "world/secret.h"

enum { LONGEST_LINE = 300, SHOWN_LENGTH = 80, MOST_LINES = 20000 };

/* Whether the line is about what the clause is, and has a value of its kind. */
static bool speaks_of(struct arena *arena, const struct assertion *clause, const char *line)
{
    struct strings words = terms_words(arena, line);
    struct strings said = terms_telling_parts(arena, clause->text);
    bool has_value =
        clause->values.count ? values_in_code(arena, line).count > 0 : strpbrk(line, "=:") != NULL;

    ARRAY_EACH (word, &said) {
        if (has_value && terms_hold(&words, *word))
            return true;
    }
    return false;
}

/* Whether the text has one of the clause's numbers, or for a clause without any, all of its names.
 */
static bool bears_out(struct arena *arena, const struct assertion *clause, const char *text)
{
    struct strings tokens = terms_tokens(arena, text);
    bool has_names = true;

    ARRAY_EACH (value, &clause->values) {
        if (value_stands_in(arena, value, text, NULL) || value_stands_in(arena, value, text, text))
            return true;
    }
    ARRAY_EACH (name, &clause->names)
        has_names &= terms_spell(arena, &tokens, *name);
    return !clause->values.count && has_names;
}

/* The line that gives another value than the clause does, or NULL. It is the one that is pointed
 * to, or else the first that speaks of the same thing, provided that no such line agrees. */
static const char *line_against(struct arena *arena, const struct assertion *clause,
                                struct evidence_file *file, size_t pointed, bool trusts_line)
{
    struct span rest = site_searched_text(file), span;
    const char *against = NULL;
    bool is_borne_out = false;

    for (size_t number = 1; number < MOST_LINES && span_next_line(&span, &rest); number++) {
        if (span.length > LONGEST_LINE || !span_trim(span).length)
            continue;

        const char *line = span_copy(arena, span_trim(span));
        bool agrees = bears_out(arena, clause, line);

        is_borne_out |= agrees;
        if (agrees || (against && number != pointed) || !speaks_of(arena, clause, line))
            continue;
        against = line;
        if (number == pointed && trusts_line && clause->values.count)
            return against;
    }
    if (!clause->values.count)
        is_borne_out |= bears_out(
            arena, clause, arena_printf(arena, "%s %s", file->path, site_searched_text(file).data));
    return is_borne_out ? NULL : against;
}

static const char *fault_in_text(struct arena *arena, struct evidence_file *file,
                                 const struct pointer_claim *claim, size_t line)
{
    struct assertions clauses = assertions_of(arena, claim->text);
    const char *live = text_fold(arena, site_searched_text(file));
    struct exhibits quoted = {0};

    if (claim->is_new &&
        line > line_number(file->text, file->text.length - (file->text.length > 0)))
        return arena_printf(arena, "points past the end of %s", file->path);
    if (claim->is_new && line) {
        struct span rest = file->text, raw = {0};

        for (size_t i = 0; i < line; i++)
            span_next_line(&raw, &rest);
        site_add_quote(&quoted, file, line, span_copy(arena, raw));
    }
    ARRAY_EACH (clause, &clauses) {
        bool states_something =
            !claim->asks_only_hearsay && (clause->values.count || clause->names.count);
        const char *against = states_something && !clause->denies
                                  ? line_against(arena, clause, file, line, claim->is_new)
                                  : NULL;

        if (against)
            return arena_printf(arena, "gives another value: %s has \"%s\"", file->path,
                                secret_safe_line(arena, against, SHOWN_LENGTH));
    }
    if (quoted.count == 1 && quoted.items[0].hearsay)
        return arena_printf(arena, "is %s, which is hearsay", quoted.items[0].hearsay);

    /* An excerpt may end in a comment, so its first words are looked for. */
    const char *excerpt = claim->excerpt ? text_fold(arena, span_of(claim->excerpt)) : "";
    const char *start = arena_strndup(arena, excerpt, strcspn(excerpt, " "));

    if (*start && strstr(text_fold(arena, file->text), excerpt) && !strstr(live, excerpt) &&
        (strchr("#/*;", *start) || !strpbrk(excerpt, "#/")))
        return arena_printf(arena, "is a comment in %s, which is hearsay", file->path);
    return NULL;
}

static const char *fault_of(struct arena *arena, struct world *world,
                            const struct pointer_claim *claim)
{
    struct cited_place cited;
    struct place place;
    struct span text;

    if (!cited_place_find(&cited, arena, world->vault, world->roots, claim->root,
                          claim->evidence) ||
        error_failed(place_find(&place, arena, world, cited.root->name, cited.path)))
        return NULL;
    if (!place.exists) {
        /* That a file is not there is what shows "X is gone". */
        if (claim->asks_only_hearsay || text_denies(arena, claim->text))
            return NULL;
        return arena_printf(arena, "points to %s, which the root '%s' does not have", cited.path,
                            cited.root->name);
    }
    if (!S_ISREG(place.status.st_mode))
        return NULL;

    const char *hearsay = hearsay_of_file(arena, place.path, claim->text);

    if (hearsay)
        return arena_printf(arena, "is %s, which is hearsay", hearsay);
    if (place.status.st_size > MIB || error_failed(place_read(&text, arena, &place)) || !text.data)
        return NULL;

    struct evidence_file file = {.arena = arena,
                                 .path = place.path,
                                 .text = judge_with_line_feeds(arena, text),
                                 .claim = claim->text};

    return fault_in_text(arena, &file, claim, cited.line);
}

const char *pointer_fault(struct arena *arena, struct world *world,
                          const struct pointer_claim *claim)
{
    struct arena *scratch = arena_new();
    const char *fault =
        claim->evidence ? arena_strdup(arena, fault_of(scratch, world, claim)) : NULL;

    arena_free(scratch);
    return fault;
}
