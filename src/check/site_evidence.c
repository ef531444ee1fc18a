/* A setting, a line or a quote of a file, described as evidence for the test of fit. */
#include "base/regex.h"
#include "check/hearsay.h"
#include "check/site_private.h"
#include "check/terms.h"
#include "world/language.h"

enum { LINES_BEFORE = 2, LONGEST_QUOTED_LINE = 400 };

/* `name = 5` or `"name": "word"` as a whole line, in a file that no parser of ours reads. */
#define SETTING \
    "^[\\s\"'-]*(?:\\w+ )?([A-Za-z_][\\w.-]*)[\"']?\\s*[:?]?[=:]\\s*[\"']?([\\w./@:-]+)[\"']?[,;]?\\s*$"

#define COMPARISON " (?:[=!]==?|[<>]=?) |^(?:case|when) "

/* A key without the positions in lists, which are no numbers that it pins. */
static const char *without_positions(struct arena *arena, const char *key)
{
    struct strings parts = text_split(arena, key, '.'), named = {0};

    ARRAY_EACH (part, &parts) {
        if ((*part)[strspn(*part, "0123456789")])
            ARRAY_PUSH(arena, &named, *part);
    }
    return strings_join(arena, &named, ".");
}

/* The words of the enclosing lines: their numbers are not pinned by what stands within. */
static const char *scope_words(struct arena *arena, struct span live, size_t offset)
{
    struct strings tokens = terms_tokens(arena, site_scope_at(arena, live, offset)), kept = {0};
    struct strings words = terms_words(arena, site_scope_at(arena, live, offset));

    ARRAY_EACH (token, &tokens) {
        if (!is_digit(**token))
            ARRAY_PUSH(arena, &kept, *token);
    }
    ARRAY_EACH (word, &words)
        ARRAY_PUSH(arena, &kept, *word);
    return strings_join(arena, &kept, " ");
}

/* The part of a key before its last; NULL if it has only one. */
static const char *owner_of(struct arena *arena, const char *key)
{
    struct strings parts = text_split(arena, key, '.');

    return parts.count > 1 ? parts.items[parts.count - 2] : NULL;
}

/* Whether a pattern picks its value out of a list's item that says whose it is, as in
 * "sphinx==7.2.6". The list's own name then says little. */
static bool is_named_within(const struct exhibit *exhibit, const struct setting_site *site)
{
    if (!site->is_in_list || !site->value || !exhibit->value || !is_letter(*site->value))
        return false;

    const char *within = strstr(site->value, exhibit->value);

    return within && within > site->value;
}

/* `site` is what stands on the line; all zeros if nothing is set there. */
static void describe(struct exhibit *exhibit, struct evidence_file *file, size_t line,
                     const struct setting_site *site)
{
    struct arena *arena = file->arena;

    exhibit->place = arena_printf(arena, "%s %s", file->path, text_or(exhibit->place, ""));
    if (!exhibit->hearsay)
        exhibit->hearsay = hearsay_of_file(arena, file->path, file->claim);
    if (!line || exhibit->hearsay)
        return;

    struct span live = site_live_text(file), own = site_line(live, line);
    struct span first = site_line(live, line > LINES_BEFORE ? line - LINES_BEFORE : 1);
    const char *scope = "", *setting = "";

    if (site->key) {
        scope = without_positions(arena, site->key);
        setting = arena_printf(arena, "%s: \"%s\"", site_leaf(arena, site->key),
                               text_or(site->value, ""));
    } else if (own.length && own.length <= LONGEST_LINE) {
        scope = scope_words(arena, live, (size_t)(own.data - live.data));
        setting = span_copy(arena, own);
        if (own.data - first.data < LONGEST_LINE)
            exhibit->around =
                arena_strndup(arena, first.data, (size_t)(own.data - first.data) + own.length);
    }
    if (!exhibit->subject && (site->key || site->symbol) && !is_named_within(exhibit, site)) {
        exhibit->subject = site_leaf(arena, text_or(site->key, site->symbol));
        exhibit->owner = site->key ? owner_of(arena, scope) : NULL;
    }
    exhibit->place = arena_printf(arena, "%s %s", exhibit->place, scope);
    exhibit->hearsay = hearsay_of_line(arena, file->path, setting,
                                       exhibit->value ? NULL : exhibit->pinned, file->claim);
    if (file->claim && exhibit->value && exhibit->subject && file->text.length < FARTHEST_SCOPE)
        exhibit->rival = site_find_rival(file, exhibit, scope);
}

void site_describe(struct exhibit *exhibit, struct evidence_file *file,
                   const struct setting_site *site)
{
    describe(exhibit, file, site->line, site);
}

void site_describe_line(struct exhibit *exhibit, struct evidence_file *file, size_t line)
{
    struct setting_site site;

    if (!line || !site_on_line(&site, file, line))
        site = (struct setting_site){0};
    describe(exhibit, file, line, &site);
}

/* The part of a quoted line that also stands in the live line: a comment after it is left out. */
static const char *live_part(struct arena *arena, const char *quoted, struct span live_line)
{
    const char *live = text_fold(arena, live_line);

    if (strstr(live, quoted))
        return quoted;
    for (const char *start = live; *start; start++) {
        if (text_starts_with(quoted, start) && (start == live || strlen(start) > 3))
            return start;
    }
    return "";
}

/* The code without its strings and numbers. */
static const char *names_in(struct arena *arena, const char *code)
{
    struct regex *literal = regex_builtin(arena, "\"[^\"]*\"|'[^']*'|\\b\\d[\\w.]*", 0);
    struct regex_match match = {0};
    char *names = arena_strdup(arena, code);

    while (regex_find(&match, literal, span_of(code), match.end) == REGEX_MATCH)
        memset(names + match.start, ' ', match.end - match.start);
    return names;
}

static void add_quoted_line(struct exhibits *out, struct evidence_file *file, size_t line,
                            const char *quoted)
{
    struct arena *arena = file->arena;
    struct exhibit exhibit = {
        .pinned = live_part(arena, quoted, site_line(site_searched_text(file), line))};
    struct strings tokens = terms_tokens(arena, exhibit.pinned);
    struct regex_match match;
    struct setting_site site;

    if (!tokens.count) {
        if (!terms_tokens(arena, quoted).count)
            return;
        exhibit.hearsay = arena_printf(arena, "a comment in %s", file->path);
    } else if (!site_keys(file) && site_line(file->text, line).length > LONGEST_QUOTED_LINE) {
        /* A record of an issue tracker, or a bundle: almost any words can be found in it. */
        exhibit.hearsay = arena_printf(arena, "a long line of data in %s", file->path);
    } else if (site_on_line(&site, file, line)) {
        /* A value that the quote leaves out is there all the same. */
        exhibit.value = site.value;
    } else if (language_of(file->path) &&
               regex_matches(regex_builtin(arena, COMPARISON, 0), exhibit.pinned)) {
        /* A name is used there, but what it is compared with is not its value. */
        exhibit.pinned = names_in(arena, exhibit.pinned);
    } else if (regex_find(&match, regex_builtin(arena, SETTING, 0), span_of(exhibit.pinned), 0) ==
                   REGEX_MATCH &&
               !language_of(file->path)) {
        exhibit.subject = span_copy(arena, match.groups[1]);
        exhibit.value = span_copy(arena, match.groups[2]);
    }
    site_describe_line(&exhibit, file, line);
    ARRAY_PUSH(arena, out, exhibit);
}

void site_add_quote(struct exhibits *out, struct evidence_file *file, size_t line,
                    const char *quote)
{
    const char *rest = text_fold(file->arena, span_of(quote));
    struct span text = span_slice(file->text,
                                  (size_t)(site_line(file->text, line).data - file->text.data),
                                  file->text.length),
                raw;

    /* A quote has its line breaks folded, so each line of the file takes its share off the front.
     */
    for (; *rest && span_next_line(&raw, &text); line++) {
        const char *folded = text_fold(file->arena, raw),
                   *share = strstr(folded, rest) ? rest : NULL;

        for (const char *start = folded; !share && *start; start++) {
            if (text_starts_with(rest, start))
                share = start;
        }
        if (!share && *folded)
            return;
        if (!share)
            continue;
        add_quoted_line(out, file, line, share);
        rest += strlen(share);
        rest += *rest == ' ';
    }
}
