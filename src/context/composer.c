#include "context/composer.h"

#include "check/again.h"
#include "memory/displace.h"
#include "memory/standing.h"
#include "world/secret.h"

enum { QUOTED_LENGTH = 400, LOADED_LENGTH = 100, REASON_LENGTH = 160 };

static const char *ref_of(struct arena *arena, const struct prompt_item *item)
{
    return arena_printf(arena, "[doxa %s%s]",
                        text_one_line(arena, memory_ref(arena, item->memory), SIZE_MAX),
                        item->source->label);
}

/* A long context takes no room from the claim's own words. */
static const char *quoted_in_context(struct arena *arena, const struct memory *memory)
{
    return secret_safe_line(arena, memory_in_context(arena, memory),
                            QUOTED_LENGTH + strlen(memory_context(memory)));
}

const char *compose_citation(const struct composer *composer, const struct prompt_item *item,
                             const char *remark)
{
    struct arena *arena = composer->arena;
    const char *standing = describe_standing(arena, item->source->note_cache.vault, item->memory);

    return arena_printf(arena, "%s (%s%s%s) %s", quoted_in_context(arena, item->memory),
                        text_or(remark, ""), remark ? "; " : "",
                        text_one_line(arena, standing, SIZE_MAX), ref_of(arena, item));
}

const char *compose_belief(const struct composer *composer, const struct prompt_item *item)
{
    const struct memory *memory = item->memory;
    const char *remark = NULL;

    if (memory->role == ROLE_RULE && memory->dispute)
        remark = "a rule that is being violated";
    else if (memory_is_forming(memory))
        remark = "unconfirmed";
    return compose_citation(composer, item, remark);
}

void compose_line(struct composer *composer, enum section section, const struct prompt_item *item,
                  const struct prompt_item *other, const char *text)
{
    struct context_line line = {.section = section, .text = text};

    if (item) {
        line.memory = item->memory;
        line.vault = item->source->note_cache.vault;
        line.relevance = item->relevance;
    }
    if (other) {
        line.other = other->memory;
        line.other_vault = other->source->note_cache.vault;
    }
    ARRAY_PUSH(composer->arena, composer->context, line);
}

static const char *with_reason(struct arena *arena, const char *name, const char *reason)
{
    if (!reason)
        return name;
    return arena_printf(arena, "%s: %s", name, secret_safe_line(arena, reason, REASON_LENGTH));
}

const char *compose_doubt(const struct composer *composer, const struct prompt_item *item)
{
    struct arena *arena = composer->arena;
    const struct memory *memory = item->memory;

    if (memory->is_state || memory->not_a_claim || memory->unborn)
        return NULL;
    if (memory->dead)
        return with_reason(arena, memory_superseded_by(memory) ? "superseded" : "retracted",
                           json_get_text(memory->stamp, STAMP_REASON));
    if (memory->role == ROLE_RULE)
        return NULL;
    if (memory->dispute)
        return with_reason(arena, "disputed",
                           text_or(json_get_text(memory->dispute, "reason"),
                                   json_get_text(memory->dispute, "excerpt")));

    const char *seen =
        look_again(arena, item->source->note_cache.vault, &item->source->roots, memory);

    if (seen)
        return secret_safe_line(arena, seen, REASON_LENGTH);
    if (text_equal(memory->projection.status, "rejected"))
        return "retracted, and then written again";
    if (displacing_rival(&item->source->note_cache, memory))
        return "contested";
    if (!text_equal(memory->projection.status, "contested"))
        return NULL;

    /* Of two rivals, the one that displaces the other is not doubted for the other's sake. */
    ARRAY_EACH (id, &memory->rivals) {
        struct memory *rival;

        if (!error_failed(find_id(&rival, &item->source->note_cache, *id)) && rival &&
            !memory_outranks(arena, memory, rival))
            return "contested";
    }
    return memory->rivals.count ? NULL : "contested";
}

/* What stands in a doubted memory's place, or against it. NULL if nothing does. */
static struct error *find_correction(const struct memory **out, struct note_cache *note_cache,
                                     const struct memory *memory)
{
    struct memory *rival = NULL;
    struct error *err = NULL;

    if (memory->dead) {
        err = find_chain_end(out, note_cache, memory);
        if (err || (*out)->dead)
            *out = NULL;
        return err;
    }
    *out = displacing_rival(note_cache, memory);
    if (!*out && memory->rivals.count) {
        err = find_id(&rival, note_cache, memory->rivals.items[0]);
        *out = rival;
    }
    return err;
}

/* The agent has a loaded line before it, and needs only enough to know which is meant. The start
 * of a conversation has little more room for any other line of an agent file. */
static const char *doubted_words(const struct composer *composer, const struct prompt_item *item)
{
    struct arena *arena = composer->arena;
    const struct memory *memory = item->memory;
    size_t context_length = strlen(memory_context(memory));
    bool is_loaded = loaded_by_agent(composer, item);

    if (!is_loaded && (composer->request->message || !memory->rule->loaded_at_start))
        return quoted_in_context(arena, memory);
    if (is_loaded || context_length > LOADED_LENGTH)
        return secret_safe_line(arena, memory->text, LOADED_LENGTH);
    return secret_safe_line(arena, memory_in_context(arena, memory),
                            LOADED_LENGTH + context_length);
}

/* A live claim's standing is left out, since the doubt is newer than any measurement. */
static const char *quote_doubted(const struct composer *composer, const struct prompt_item *item,
                                 const char *doubt)
{
    struct arena *arena = composer->arena;
    const struct memory *memory = item->memory;

    if (memory->dead)
        return compose_citation(composer, item, doubt);

    return arena_printf(arena, "%s (%s) %s", doubted_words(composer, item), doubt,
                        ref_of(arena, item));
}

struct error *compose_warning(struct composer *composer, const struct prompt_item *item,
                              const char *doubt, const struct prompt_item *instead)
{
    struct arena *arena = composer->arena;
    const struct memory *memory = item->memory;
    struct prompt_item other = instead ? *instead : (struct prompt_item){.source = item->source};
    struct error *err = NULL;

    if (map_get(&composer->doubted, memory->text_hash))
        return NULL;
    if (!instead && (err = find_correction(&other.memory, &item->source->note_cache, memory)))
        return err;
    map_put(&composer->doubted, arena, memory->text_hash, memory);

    const char *text = quote_doubted(composer, item, doubt);

    if (other.memory) {
        const char *other_doubt = compose_doubt(composer, &other);

        if (other_doubt && !memory->dead)
            map_put(&composer->doubted, arena, other.memory->text_hash, other.memory);
        text = arena_printf(arena, "%s %s %s", text, memory->dead ? "Now:" : "Against it:",
                            other_doubt && !other.memory->rivals.count
                                ? quote_doubted(composer, &other, other_doubt)
                                : compose_citation(composer, &other, other_doubt));
    }
    compose_line(composer, SECTION_WARNINGS, item, other.memory ? &other : NULL, text);
    return NULL;
}
