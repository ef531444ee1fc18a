#include "index/keyword.h"
#include "query/conflicts.h"
#include "query/sentences.h"

#include <inttypes.h>

enum { MOST_FOR_LEVEL = 8 };
/* How many claims are worth index of candidates to check one. */
enum { BACKLOG_FOR_EACH = 1000 };

struct newcomer {
    struct memory *memory;
    struct parsed_sentence parsed;
    const struct newcomer *last_met;
};

struct newcomers {
    ARRAY_OF(struct newcomer *);
};

struct clash_finder {
    struct note_cache *note_cache;
    struct map by_key; /* to the struct newcomers that were checked before */
    bool filed;
    struct memories buried;
};

struct error *clash_finder_open(struct clash_finder **out, struct note_cache *note_cache,
                                size_t expected)
{
    *out = arena_alloc(note_cache->arena, sizeof **out);
    (*out)->note_cache = note_cache;
    (*out)->filed = sentences_backlog(note_cache->vault) <= BACKLOG_FOR_EACH * expected;
    return (*out)->filed ? sentences_prepare(note_cache->vault, NO_DEADLINE, NULL) : NULL;
}

const struct memories *clash_finder_buried(const struct clash_finder *finder)
{
    return &finder->buried;
}

struct clash_finder_search {
    struct clash_finder *finder;
    struct arena *scratch;
    struct newcomer *newcomer;
    struct conflicts found[CONFLICT_CERTAIN + 1];
};

static struct finding compare(const struct clash_finder_search *search,
                              const struct parsed_sentence *other)
{
    struct finding finding = sentences_compare(&search->newcomer->parsed, other);
    bool wanted = !other->sentence.is_dead && finding.level >= CONFLICT_POSSIBLE &&
                  search->found[finding.level].count < MOST_FOR_LEVEL;

    return wanted ? finding : (struct finding){0};
}

static void keep(struct clash_finder_search *search, struct memory *other, struct finding finding)
{
    struct memory *memory = search->newcomer->memory;

    finding.about = arena_strdup(search->finder->note_cache->arena, finding.about);
    if (!other->dead && !text_equal(other->text_hash, memory->text_hash) &&
        !conflict_dismissal(search->scratch, search->finder->note_cache->vault, memory, other))
        ARRAY_PUSH(search->scratch, &search->found[finding.level],
                   (struct conflict){.a = memory, .b = other, .finding = finding});
}

/* The claims that have its subject and verb, taken for now to have its holder and scope too. */
static struct filed_claims neighbours_by_keyword(const struct clash_finder_search *search)
{
    struct vault *vault = search->finder->note_cache->vault;
    const struct parsed_sentence *parsed = &search->newcomer->parsed;
    struct filed_claims claims = {0};
    struct strings words = {0};

    if (!parsed->statements.count)
        return claims;
    ARRAY_EACH (term, parsed->statements.items)
        if (term->zone == ZONE_SUBJECT ||
            (term->verb && !term->axis && !(term->classes & WORD(LIGHT))) || words.count < 1)
            ARRAY_PUSH(search->scratch, &words, term->text);

    struct passages passages =
        index_containing(search->scratch, vault->index, strings_join(search->scratch, &words, " "),
                         2 * MOST_UNDER_LOOSE_KEY);

    ARRAY_EACH (passage, &passages) {
        struct sentence sentence = {
            .text = vocabulary_reword(search->scratch, &graph_declarations(vault)->vocabulary,
                                      passage->text),
            .path = passage->path,
            .alone = true,
            .is_dead = passage->dead,
            .holder = parsed->sentence.holder,
            .scope = parsed->sentence.scope};

        if (passage->text_hash)
            ARRAY_PUSH(search->scratch, &claims,
                       (struct filed_claim){.sentence = sentence, .position = passage->position});
    }
    return claims;
}

static bool is_buried_twin(const struct clash_finder_search *search,
                           const struct parsed_sentence *other)
{
    const struct parsed_sentence *own = &search->newcomer->parsed;

    return other->sentence.is_dead && sentence_repeats(own, other) && sentence_repeats(other, own);
}

/* A note is read only if what the index knows of its claim gives cause. */
static struct error *meet(struct clash_finder_search *search, const struct filed_claim *neighbour)
{
    struct note_cache *note_cache = search->finder->note_cache;
    struct parsed_sentence parsed;
    struct loaded_note *loaded_note;
    struct error *err;

    sentence_parse(&parsed, search->scratch, &neighbour->sentence);
    if (!compare(search, &parsed).level && !is_buried_twin(search, &parsed))
        return NULL;
    if ((err = note_cache_load(&loaded_note, note_cache, neighbour->sentence.path)) ||
        (size_t)neighbour->position >= loaded_note->claims.count)
        return err;

    struct memory *other = &loaded_note->claims.items[neighbour->position];
    struct sentence sentence = memory_sentence(search->scratch, note_cache->vault, other);

    if (!memory_takes_part(other) || !text_equal(sentence.text, neighbour->sentence.text))
        return NULL;
    sentence_parse(&parsed, search->scratch, &sentence);
    if (is_buried_twin(search, &parsed))
        ARRAY_PUSH(note_cache->arena, &search->finder->buried, other);

    struct finding finding = compare(search, &parsed);

    if (finding.level)
        keep(search, other, finding);
    return NULL;
}

static struct error *meet_vault(struct clash_finder_search *search,
                                const struct blocking_keys *keys)
{
    struct index *index = search->finder->note_cache->vault->index;
    struct filed_claims neighbours = search->finder->filed
                                         ? candidates_neighbours(search->scratch, index, keys)
                                         : neighbours_by_keyword(search);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < neighbours.count; i++)
        err = meet(search, &neighbours.items[i]);
    return error_first(err, index_error(index));
}

static void meet_newcomers(struct clash_finder_search *search, uint64_t key)
{
    struct arena *arena = search->finder->note_cache->arena;
    const char *name = arena_printf(search->scratch, "%" PRIx64, key);
    struct newcomers *earlier = map_ensure(&search->finder->by_key, arena, name, sizeof *earlier);

    if (earlier->count >= MOST_UNDER_LOOSE_KEY && key_kind(key) != KEY_EXACT)
        return;
    for (size_t i = earlier->count; i-- && i + MOST_UNDER_LOOSE_KEY >= earlier->count;) {
        struct newcomer *other = earlier->items[i];
        struct finding finding = other->last_met == search->newcomer
                                     ? (struct finding){0}
                                     : compare(search, &other->parsed);

        other->last_met = search->newcomer;
        if (finding.level)
            keep(search, other->memory, finding);
    }
    ARRAY_PUSH(arena, earlier, search->newcomer);
}

struct error *clash_finder_check(struct conflicts *out, struct clash_finder *finder,
                                 struct memory *memory)
{
    struct arena *arena = finder->note_cache->arena;

    *out = (struct conflicts){0};
    finder->buried = (struct memories){0};
    if (!memory_takes_part(memory) || memory->dead)
        return NULL;

    struct clash_finder_search search = {
        finder, arena_new(), arena_alloc(arena, sizeof *search.newcomer), {{0}}};
    struct sentence sentence = memory_sentence(search.scratch, finder->note_cache->vault, memory);

    search.newcomer->memory = memory;
    sentence_parse(&search.newcomer->parsed, search.scratch, &sentence);
    parsed_sentence_move(&search.newcomer->parsed, arena);

    struct blocking_keys keys = blocking_keys(search.scratch, &search.newcomer->parsed);
    struct error *err = meet_vault(&search, &keys);

    ARRAY_EACH (key, &keys)
        meet_newcomers(&search, *key);
    for (int level = CONFLICT_CERTAIN; level >= CONFLICT_POSSIBLE; level--)
        ARRAY_EACH (conflict, &search.found[level])
            ARRAY_PUSH(arena, out, *conflict);
    arena_free(search.scratch);
    return err;
}
