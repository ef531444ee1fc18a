/* The search for a setting that a claim fits better than the one which was cited. */
#include "check/site_private.h"
#include "check/terms.h"
#include "world/values.h"

enum { MOST_KEYS = 20000, MOST_RIVALS = 200 };

static size_t count_shared(struct arena *arena, const struct strings *said, const char *names)
{
    struct strings words = terms_words(arena, names);
    size_t count = 0;

    ARRAY_EACH (word, said)
        count += terms_hold(&words, *word);
    return count;
}

struct rival_search {
    struct arena *arena;
    const struct exhibit *cited;
    struct strings said, tokens; /* of the claim */
    size_t name_score, score; /* the claim's words in the cited name, and with what encloses it */
    struct strings other_tokens; /* without those of the cited value */
    const char *phrase;          /* the claim's words apart from the value, between spaces */
    bool states_number;          /* the claim has a number of the cited value */
};

/* A number, or a version with its range: `>=3.11`. */
static bool is_numeric(const char *value)
{
    return is_digit(value[strspn(value, "v^~><= ")]);
}

/* A claim may state several settings. A value that only repeats its name is not one of them. */
static bool states_value(const struct rival_search *search, const char *name, const char *value)
{
    struct strings own_words = terms_words(search->arena, name);

    return terms_spell(search->arena, &search->other_tokens, value) &&
           !terms_spell(search->arena, &own_words, value);
}

/* How many letters the name has, if the claim says it word for word; else 0. */
static size_t spelled_length(const struct rival_search *search, const char *name)
{
    struct strings parts = terms_parts(search->arena, name);
    const char *letters = strings_join(search->arena, &parts, "");

    for (const char *start = search->phrase; (start = strchr(start, ' ')); start++) {
        const char *said = start, *wanted = letters;

        /* Where the words divide does not matter: `SQLDialect` may be said "sqldialect". */
        for (; *wanted && (*said == ' ' || *said == *wanted); said++)
            wanted += *said != ' ';
        if (!*wanted && *said == ' ')
            return strlen(letters);
    }
    return 0;
}

/* Whether the claim says this name word for word, and no more of the cited one. "The default limit"
 * is DEFAULT_LIMIT and not MAX_LIMIT, though only filler tells them apart. */
static bool is_said_outright(const struct rival_search *search, const char *name, const char *value)
{
    struct arena *arena = search->arena;
    size_t length = spelled_length(search, name);

    if (length <= spelled_length(search, search->cited->subject) ||
        terms_parts(arena, name).count < 2)
        return false;
    return count_shared(arena, &search->said, name) >= search->name_score &&
           !states_value(search, name, value) && !values_same(arena, value, search->cited->value);
}

/* One with the same value is a rival too: it is the one to watch. `whole` is the name with the keys
 * above it. */
static bool may_rival(const struct rival_search *search, const char *name, const char *whole,
                      const char *value)
{
    struct arena *arena = search->arena;
    size_t score = count_shared(arena, &search->said, name);

    if (score < search->name_score || (!score && !strstr(search->cited->subject, name)))
        return false;
    if (is_numeric(value) != is_numeric(search->cited->value) ||
        (search->states_number && !strpbrk(value, "0123456789")))
        return false;

    return !states_value(search, whole, value) || values_same(arena, value, search->cited->value);
}

/* How many of a name's words the claim does not have. Filler counts here, since it may be all that
 * tells DEFAULT_MODE from REQUIRED_MODE. */
static size_t count_unsaid(const struct rival_search *search, const char *name)
{
    struct strings parts = terms_parts(search->arena, name);
    size_t count = 0;

    ARRAY_EACH (part, &parts)
        count += !terms_hold(&search->said, *part) && !strings_contain(&search->tokens, *part);
    return count;
}

static bool is_rival(const struct rival_search *search, const char *name, const char *scope,
                     const char *value)
{
    const char *both = arena_printf(search->arena, "%s %s", scope, name);
    bool is_same = values_same(search->arena, value, search->cited->value);
    size_t score = count_shared(search->arena, &search->said, both);
    size_t unsaid = count_unsaid(search, name);

    if (score != search->score)
        return score > search->score;
    /* `port` is more the port than `admin_port` is. While the two agree, that matters only to a
     * claim that has the one's very name, since a check would then watch the wrong one. */
    return unsaid < count_unsaid(search, search->cited->subject) &&
           (!is_same || terms_spell(search->arena, &search->tokens, name));
}

/* The part of the claim that says what it is about. The value does not: "ESNext" is no reason to
 * prefer `esModuleInterop` to `module`. */
static const char *without_value(struct arena *arena, const char *claim, const char *value)
{
    const char *stated = *value ? strstr(claim, value) : NULL;

    /* Where the value stands twice, one of the two may be the subject. */
    if (stated && !strstr(stated + 1, value) && stated > claim && stated[-1] == '`' &&
        stated[strlen(value)] == '`')
        claim = arena_printf(arena, "%.*s%s", (int)(stated - claim), claim, stated + strlen(value));
    return claim;
}

const char *site_find_rival(struct evidence_file *file, const struct exhibit *cited,
                            const char *scope)
{
    struct arena *arena = file->arena;
    const char *subject = without_value(arena, file->claim, cited->value);
    struct strings parts = terms_parts(arena, subject);
    struct rival_search search = {.arena = arena,
                                  .cited = cited,
                                  .said = terms_telling_parts(arena, subject),
                                  .phrase =
                                      arena_printf(arena, " %s ", strings_join(arena, &parts, " ")),
                                  .tokens = terms_tokens(arena, file->claim),
                                  .other_tokens = terms_tokens(arena, subject)};
    struct span rest = site_live_text(file), line;
    struct written_values numbers = values_in_prose(arena, file->claim);
    size_t tried = 0;

    ARRAY_EACH (number, &numbers)
        search.states_number |= value_stands_in(arena, number, cited->value, NULL);
    search.name_score = count_shared(arena, &search.said, cited->subject);
    search.score =
        count_shared(arena, &search.said, arena_printf(arena, "%s %s", scope, cited->subject));
    for (size_t i = 0; file->keys && i < file->keys->count && i < MOST_KEYS; i++) {
        const struct key_entry *entry = &file->keys->items[i];
        const char *name = entry->path.items[entry->path.count - 1];

        if (entry->kind != KEY_SCALAR)
            continue;

        const char *key = key_name(arena, entry);

        if (is_said_outright(&search, name, entry->value) ||
            (may_rival(&search, name, key, entry->value) &&
             is_rival(&search, name, key, entry->value)))
            return arena_printf(arena, "%s: %s", key, entry->value);
    }
    while (!file->keys && tried < MOST_RIVALS && span_next_line(&line, &rest)) {
        size_t offset = (size_t)(line.data - file->live.data);
        struct setting_site site;

        if (!site_symbol_in_line(&site, file, line))
            continue;
        if (is_said_outright(&search, site.symbol, site.value))
            return span_copy(arena, span_trim(line));
        if (!may_rival(&search, site.symbol, site.symbol, site.value))
            continue;
        tried++;
        if (is_rival(&search, site.symbol, site_scope_at(arena, file->live, offset), site.value))
            return span_copy(arena, span_trim(line));
    }
    return NULL;
}
