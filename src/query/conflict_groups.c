#include "query/conflict_groups.h"

#include "base/hash.h"
#include "memory/list.h"
#include "memory/sentence.h"

enum { ID_DIGITS = 12, LONGEST_CLAIM = 1200, LONGEST_CONTEXT = 200 };

static bool can_be_judged(const struct memory *memory, const void *context)
{
    (void)context;
    return memory_takes_part(memory) && !memory->dead && !memory->is_state;
}

static const char *place_name(struct arena *arena, const char *path, int64_t position)
{
    return arena_printf(arena, "%lld %s", (long long)position, path);
}

/* Whatever has been judged or dismissed since, so that an answer does not move the groups. */
static struct suspect_pairs find_suspects(struct arena *arena, struct vault *vault,
                                          const struct memories *claims)
{
    struct clashes clashes = clashes_list(arena, vault->index, NULL);
    struct suspect_pairs suspects = {0};
    struct map by_place = {0};

    ARRAY_EACH (claim, claims) {
        int64_t position = *claim - (*claim)->loaded_note->claims.items;

        map_put(&by_place, arena, place_name(arena, (*claim)->path, position), claim);
    }
    ARRAY_EACH (clash, &clashes) {
        const struct memory **a =
            map_get(&by_place, place_name(arena, clash->a.path, clash->a.position));
        const struct memory **b =
            map_get(&by_place, place_name(arena, clash->b.path, clash->b.position));

        if (a && b && clash->finding.level == CONFLICT_POSSIBLE)
            ARRAY_PUSH(
                arena, &suspects,
                (struct suspect_pair){(size_t)(a - claims->items), (size_t)(b - claims->items)});
    }
    return suspects;
}

/* The number of members, if the claim is not among them. */
static size_t position_in(const struct claim_group *group, size_t claim)
{
    size_t at = 0;

    while (at < group->count && group->items[at] != claim)
        at++;
    return at;
}

static struct conflict_group make_group(struct arena *arena, const struct claim_group *positions,
                                        const struct memories *claims,
                                        const struct suspect_pairs *suspects)
{
    struct conflict_group group = {0};
    struct buffer keys = buffer_new(arena);

    ARRAY_EACH (position, positions) {
        ARRAY_PUSH(arena, &group.members, claims->items[*position]);
        buffer_add_text(&keys, judged_claim_key(arena, claims->items[*position]));
    }
    group.id = hash_hex(arena, buffer_span(&keys), ID_DIGITS);
    ARRAY_EACH (pair, suspects) {
        struct suspect_pair within = {position_in(positions, pair->a),
                                      position_in(positions, pair->b)};

        if (within.a < positions->count && within.b < positions->count)
            ARRAY_PUSH(arena, &group.suspects, within);
    }
    return group;
}

struct error *query_conflict_groups(struct conflict_groups *out, struct arena *arena,
                                    struct vault *vault)
{
    struct memories claims;
    struct error *err;

    *out = (struct conflict_groups){0};
    if ((err = conflicts_update(vault)) ||
        (err = query_walk(&claims, arena, vault, (struct walk){.accepts = can_be_judged})))
        return err;

    struct sentence *sentences = arena_array(arena, claims.count, sizeof *sentences);
    struct suspect_pairs suspects = find_suspects(arena, vault, &claims);

    for (size_t i = 0; i < claims.count; i++)
        sentences[i] = memory_sentence(arena, vault, claims.items[i]);

    struct claim_groups groups = claims_group(arena, sentences, claims.count, &suspects);

    ARRAY_EACH (group, &groups)
        ARRAY_PUSH(arena, out, make_group(arena, group, &claims, &suspects));
    return index_error(vault->index);
}

json_t *conflict_groups_json(struct arena *arena, const struct conflict_groups *groups)
{
    json_t *json = json_new_object(arena), *all = json_new_array(arena);

    ARRAY_EACH (group, groups)
        json_array_append(all, memories_json(arena, &group->members));
    json_object_set(json, "groups", all);
    return json;
}

static void add_member(struct buffer *text, const struct memory *memory, size_t number)
{
    struct arena *arena = text->arena;
    const char *from = json_get_text(memory->stamp, STAMP_VALID_FROM);
    const char *until = json_get_text(memory->stamp, STAMP_VALID_UNTIL);

    buffer_printf(text, "  [%zu] %s", number, text_one_line(arena, memory->text, LONGEST_CLAIM));
    if (json_object_size(memory->scope))
        buffer_printf(text, " (scope: %s)", json_canonical(arena, memory->scope));
    if (from)
        buffer_printf(text, " (from %s)", text_one_line(arena, from, LONGEST_CONTEXT));
    if (until)
        buffer_printf(text, " (until %s)", text_one_line(arena, until, LONGEST_CONTEXT));
    buffer_add_char(text, '\n');
}

const char *conflict_group_text(struct arena *arena, const struct conflict_group *group)
{
    struct buffer text = buffer_new(arena);
    const char *path = NULL, *heading = NULL;

    for (size_t i = 0; i < group->members.count; i++) {
        const struct memory *memory = group->members.items[i];
        const char *context = memory_context(memory);

        if (memory->claim->columns)
            context = arena_printf(arena, "%s (%s)", context, memory->claim->columns);
        if (!text_equal(memory->path, path)) {
            buffer_printf(&text, "%s\n", text_one_line(arena, memory->path, LONGEST_CONTEXT));
            heading = "";
        }
        if (!text_equal(context, heading))
            buffer_printf(&text, " %s:\n",
                          *context ? text_one_line(arena, context, LONGEST_CONTEXT) : "(general)");
        path = memory->path;
        heading = context;
        add_member(&text, memory, i + 1);
    }
    return text.data;
}
