#include "check/site.h"

#include "base/regex.h"
#include "check/hearsay.h"
#include "check/site_rival.h"
#include "check/terms.h"
#include "note/splice.h"
#include "world/language.h"
#include "world/live.h"
#include "world/symbols.h"

enum { LINES_BEFORE = 2, LONGEST_LINE = 1000, LONGEST_QUOTED_LINE = 400, FARTHEST_SCOPE = 200000 };

/* `name = 5` or `"name": "word"` as a whole line, in a file that no parser of ours reads. */
#define SETTING \
    "^[\\s\"'-]*(?:\\w+ )?([A-Za-z_][\\w.-]*)[\"']?\\s*[:?]?[=:]\\s*[\"']?([\\w./@:-]+)[\"']?[,;]?\\s*$"

#define COMPARISON " (?:[=!]==?|[<>]=?) |^(?:case|when) "

struct span site_live_text(struct evidence_file *file)
{
    if (!file->live.data)
        file->live = live_text(file->arena, file->path, file->text);
    return file->live;
}

struct span site_searched_text(struct evidence_file *file)
{
    return hearsay_allows_comments(file->arena, file->claim) ? file->text : site_live_text(file);
}

const struct keys *site_keys(struct evidence_file *file)
{
    enum keys_format format = keys_format_of(file->path);

    if (file->keys || file->keys_problem)
        return file->keys;
    if (format == KEYS_NONE) {
        file->keys_problem = "its name is not that of a JSON, YAML, TOML, INI or .env file";
        return NULL;
    }

    struct keys *keys = arena_alloc(file->arena, sizeof *keys);

    file->keys_problem = error_take(file->arena, keys_parse(keys, file->arena, format, file->text));
    if (!file->keys_problem)
        file->keys = keys;
    return file->keys;
}

/* The line of that number, from 1. It is empty past the end. */
static struct span line_of(struct span text, size_t number)
{
    struct span line = {text.data + text.length, 0};

    for (size_t i = 0; i < number; i++) {
        if (!span_next_line(&line, &text))
            return (struct span){line.data + line.length, 0};
    }
    return line;
}

static size_t indent_at(struct span text, size_t offset)
{
    return strspn(text.data + line_start(text, offset), " \t");
}

/* The lines that enclose the one at `offset`: each that is indented less, and a section's header.
 */
const char *site_scope_at(struct arena *arena, struct span live, size_t offset)
{
    struct buffer scope = buffer_new(arena);
    size_t start = line_start(live, offset), depth = indent_at(live, offset);

    while (start && offset - start < FARTHEST_SCOPE) {
        size_t end = start - 1;

        start = line_start(live, end);

        struct span line = span_trim(span_slice(live, start, end));
        size_t indent = indent_at(live, start);

        if (!line.length || line.length > LONGEST_LINE || strchr(")]}{", line.data[0]))
            continue;
        if (indent < depth || (!indent && line.data[0] == '['))
            buffer_printf(&scope, "%.*s\n", (int)line.length, line.data);
        if (indent < depth)
            depth = indent;
        if (!depth)
            break;
    }
    return scope.data;
}

static struct setting_site site_of_entry(struct evidence_file *file, const struct key_entry *entry)
{
    struct setting_site site = {
        .key = key_name(file->arena, entry), .line = entry->line, .size = entry->size};
    const struct key_entry *entries = file->keys->items;

    if (entry->kind == KEY_SCALAR)
        site.value = entry->value;
    for (; entry->parent != KEY_NO_PARENT; entry = &entries[entry->parent])
        site.is_in_list |= entries[entry->parent].kind == KEY_LIST;
    site.is_in_list |= is_digit(site.key[0]);
    return site;
}

/* A list of plain values as one text: "[a, b]". NULL for any other list. */
static const char *list_text(struct evidence_file *file, const struct key_entry *list)
{
    const struct key_entry *end = file->keys->items + file->keys->count;
    struct strings items = {0};

    for (const struct key_entry *item = list + 1; item < end && items.count < list->size; item++) {
        if (item->kind != KEY_SCALAR)
            return NULL;
        ARRAY_PUSH(file->arena, &items, item->value);
    }
    return arena_printf(file->arena, "[%s]", strings_join(file->arena, &items, ", "));
}

struct setting_sites sites_of_key(struct evidence_file *file, const char *key)
{
    struct setting_sites sites = {0};

    if (!site_keys(file))
        return sites;

    struct key_matches matches = keys_find(file->arena, file->keys, key);

    ARRAY_EACH (entry, &matches) {
        struct setting_site site = site_of_entry(file, *entry);

        if ((*entry)->kind == KEY_LIST)
            site.value = list_text(file, *entry);
        ARRAY_PUSH(file->arena, &sites, site);
    }
    return sites;
}

/* A formatter may put a value on the line after its `=`. */
static const char *value_on_next_line(struct arena *arena, struct span live, size_t offset,
                                      const char *name)
{
    struct span rest = span_slice(live, offset, live.length), first, second;
    struct definition joined;

    if (!span_next_line(&first, &rest) || !span_next_line(&second, &rest))
        return NULL;

    const char *head = span_copy(arena, span_trim(first));

    if (!text_ends_with(head, "=") && !text_ends_with(head, "= ("))
        return NULL;

    const char *line = arena_printf(arena, "%s = %s", name, span_copy(arena, span_trim(second)));

    return symbol_defined_at(&joined, arena, span_of(line), 0, strlen(name)) ? joined.value : NULL;
}

/* Whether the definition stands within `owner`, or its own line names it, as a Go method's does. */
static bool belongs_to(struct arena *arena, struct span live, size_t offset, const char *owner)
{
    struct span before = span_slice(live, line_start(live, offset), offset);
    struct strings tokens =
        terms_tokens(arena, arena_printf(arena, "%s %s", site_scope_at(arena, live, offset),
                                         span_copy(arena, before)));

    return terms_spell(arena, &tokens, owner);
}

struct setting_sites sites_of_symbol(struct evidence_file *file, const char *symbol)
{
    struct arena *arena = file->arena;
    struct span live = site_live_text(file);
    size_t owner_length = strlen(symbol), least_indent = SIZE_MAX;
    struct setting_sites sites = {0};

    while (owner_length && !strchr(".:#", symbol[owner_length - 1]))
        owner_length--;

    const char *name = symbol + owner_length, *owner = arena_strndup(arena, symbol, owner_length);
    struct definitions definitions = symbol_definitions(arena, live, name);

    ARRAY_EACH (definition, &definitions) {
        size_t indent = indent_at(live, definition->offset);
        struct setting_site site = {
            .symbol = symbol, .value = definition->value, .line = definition->line};

        if (indent > least_indent ||
            (*owner && !belongs_to(arena, live, definition->offset, owner)))
            continue;
        if (indent < least_indent)
            sites.count = 0;
        least_indent = indent;
        if (!site.value && definition->kind == DEFINES_VALUE)
            site.value = value_on_next_line(arena, live, definition->offset, name);
        ARRAY_PUSH(arena, &sites, site);
    }
    return sites;
}

static bool key_on_line(struct setting_site *out, struct evidence_file *file, size_t line)
{
    const struct key_entry *found = NULL;

    ARRAY_EACH (entry, file->keys) {
        if (entry->line != line || entry->kind != KEY_SCALAR)
            continue;
        /* An alias lists the same line again. */
        if (found && !text_equal(found->path.items[found->path.count - 1],
                                 entry->path.items[entry->path.count - 1]))
            return false;
        if (!found)
            found = entry;
    }
    if (found)
        *out = site_of_entry(file, found);
    return found != NULL;
}

/* Each word before an `=` seems to be defined. The last is the name, as in `static int max = 5`,
 * except in `max: int = 5` and Go's `const max int = 5`. */
static bool is_followed_by_type(const struct evidence_file *file, const char *word, struct span gap)
{
    if (text_ends_with(file->path, ".go"))
        return !terms_listed(" const var ", word);
    return memchr(gap.data, ':', gap.length) != NULL;
}

bool site_symbol_in_line(struct setting_site *out, struct evidence_file *file, struct span line)
{
    struct span live = site_live_text(file);
    size_t at = (size_t)(line.data - live.data), end = at + line.length, found = 0, name_end = 0;

    while (at < end && line.length < LONGEST_LINE) {
        size_t start = at;
        struct definition definition;

        while (at < end && (is_alphanumeric(live.data[at]) || live.data[at] == '_'))
            at++;
        if (at == start) {
            at++;
        } else if (symbol_defined_at(&definition, file->arena, live, start, at) &&
                   definition.value) {
            bool is_same = found && text_equal(out->value, definition.value);

            if (is_same &&
                is_followed_by_type(file, out->symbol, span_slice(live, name_end, start)))
                continue;
            *out =
                (struct setting_site){.symbol = span_copy(file->arena, span_slice(live, start, at)),
                                      .value = definition.value};
            name_end = at;
            found += !is_same;
        }
    }
    return found == 1;
}

bool site_on_line(struct setting_site *out, struct evidence_file *file, size_t line)
{
    if (site_keys(file))
        return key_on_line(out, file, line);
    if (!language_of(file->path) ||
        !site_symbol_in_line(out, file, line_of(site_live_text(file), line)))
        return false;
    out->line = line;
    return true;
}

const char *site_leaf(struct arena *arena, const char *key)
{
    char *dotted = arena_strdup(arena, key);

    for (char *mark = dotted; (mark = strpbrk(mark, ":#[]\""));)
        *mark = '.';

    struct strings parts = text_split(arena, dotted, '.');

    while (parts.count > 1 && is_digit(parts.items[parts.count - 1][0]))
        parts.count--;
    return parts.count ? parts.items[parts.count - 1] : key;
}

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

    struct span live = site_live_text(file), own = line_of(live, line);
    struct span first = line_of(live, line > LINES_BEFORE ? line - LINES_BEFORE : 1);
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
    exhibit->hearsay = hearsay_of_line(arena, file->path, setting, file->claim);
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
        .pinned = live_part(arena, quoted, line_of(site_searched_text(file), line))};
    struct strings tokens = terms_tokens(arena, exhibit.pinned);
    struct regex_match match;
    struct setting_site site;

    if (!tokens.count) {
        if (!terms_tokens(arena, quoted).count)
            return;
        exhibit.hearsay = arena_printf(arena, "a comment in %s", file->path);
    } else if (!site_keys(file) && line_of(file->text, line).length > LONGEST_QUOTED_LINE) {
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
                                  (size_t)(line_of(file->text, line).data - file->text.data),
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
