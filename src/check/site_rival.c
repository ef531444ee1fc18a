#include "check/site_rival.h"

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

/* The search for a setting that the claim is more about than the one that was cited. */
struct rival_search {
    struct arena *arena;
    const struct exhibit *cited;
    struct strings said, tokens; /* of the claim */
    size_t name_score, score; /* the claim's words in the cited name, and with what encloses it */
};

/* A number, or a version with its range: `>=3.11`. */
static bool is_numeric(const char *value)
{
    return is_digit(value[strspn(value, "v^~><= ")]);
}

/* One with the same value is a rival too: it is the one to watch. */
static bool may_rival(const struct rival_search *search, const char *name, const char *value)
{
    size_t score = count_shared(search->arena, &search->said, name);

    /* A claim may state several settings. */
    if (terms_spell(search->arena, &search->tokens, value) &&
        !values_same(search->arena, value, search->cited->value))
        return false;
    return score >= search->name_score && (score || strstr(search->cited->subject, name)) &&
           is_numeric(value) == is_numeric(search->cited->value);
}

/* How many of a name's words the claim does not have. */
static size_t count_unsaid(const struct rival_search *search, const char *name)
{
    struct strings parts = terms_telling_parts(search->arena, name);
    size_t count = 0;

    ARRAY_EACH (part, &parts)
        count += !terms_hold(&search->said, *part);
    return count;
}

static bool is_rival(const struct rival_search *search, const char *name, const char *scope,
                     const char *value)
{
    const char *both = arena_printf(search->arena, "%s %s", scope, name);
    bool is_same = values_same(search->arena, value, search->cited->value);
    size_t score = count_shared(search->arena, &search->said, both);

    /* `port` is more the port than `old_port` is. */
    return score > search->score ||
           (score == search->score && !is_same && count_unsaid(search, name) == 0 &&
            count_unsaid(search, search->cited->subject) > 0);
}

/* The words that say what the claim is about. Those of the value do not: "ESNext" is no reason to
 * prefer `esModuleInterop` to `module`. */
static struct strings words_of_subject(struct arena *arena, const char *claim, const char *value)
{
    const char *stated = *value ? strstr(claim, value) : NULL;

    /* Where the value stands twice, one of the two may be the subject. */
    if (stated && !strstr(stated + 1, value) && stated > claim && stated[-1] == '`' &&
        stated[strlen(value)] == '`')
        claim = arena_printf(arena, "%.*s%s", (int)(stated - claim), claim, stated + strlen(value));
    return terms_telling_parts(arena, claim);
}

const char *site_find_rival(struct evidence_file *file, const struct exhibit *cited,
                            const char *scope)
{
    struct arena *arena = file->arena;
    struct rival_search search = {.arena = arena,
                                  .cited = cited,
                                  .said = words_of_subject(arena, file->claim, cited->value),
                                  .tokens = terms_tokens(arena, file->claim)};
    struct span rest = site_live_text(file), line;
    size_t tried = 0;

    search.name_score = count_shared(arena, &search.said, cited->subject);
    search.score =
        count_shared(arena, &search.said, arena_printf(arena, "%s %s", scope, cited->subject));
    for (size_t i = 0; file->keys && i < file->keys->count && i < MOST_KEYS; i++) {
        const struct key_entry *entry = &file->keys->items[i];
        const char *name = entry->path.items[entry->path.count - 1];

        if (entry->kind == KEY_SCALAR && may_rival(&search, name, entry->value) &&
            is_rival(&search, name, key_name(arena, entry), entry->value))
            return arena_printf(arena, "%s: %s", key_name(arena, entry), entry->value);
    }
    while (!file->keys && tried < MOST_RIVALS && span_next_line(&line, &rest)) {
        size_t offset = (size_t)(line.data - file->live.data);
        struct setting_site site;

        if (!site_symbol_in_line(&site, file, line) || !may_rival(&search, site.symbol, site.value))
            continue;
        tried++;
        if (is_rival(&search, site.symbol, site_scope_at(arena, file->live, offset), site.value))
            return span_copy(arena, span_trim(line));
    }
    return NULL;
}
