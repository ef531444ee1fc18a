/* Finding the keys and symbols of a file. site_evidence.c makes evidence of them. */
#include "check/site.h"

#include "check/hearsay.h"
#include "check/site_private.h"
#include "check/terms.h"
#include "note/splice.h"
#include "world/language.h"
#include "world/live.h"
#include "world/symbols.h"

/* A string of many lines may hold a script in another language, with comments of its own. */
static struct span without_embedded_comments(struct arena *arena, struct span live)
{
    if (!span_contains(live, "// "))
        return live;

    char *copy = span_copy(arena, live);
    struct span all = {copy, live.length}, rest = all, line;

    while (span_next_line(&line, &rest)) {
        if (span_starts_with(span_trim(line), "// "))
            memset(copy + (line.data - copy), ' ', line.length);
    }
    return all;
}

struct span site_live_text(struct evidence_file *file)
{
    if (file->live.data)
        return file->live;
    file->live = live_text(file->arena, file->path, file->text);
    if (language_of(file->path))
        file->live = without_embedded_comments(file->arena, file->live);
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

struct span site_line(struct span text, size_t number)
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
        !site_symbol_in_line(out, file, site_line(site_live_text(file), line)))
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
