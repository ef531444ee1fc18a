/* Finds the names that a passage gives as parts of a file, a folder, an enum or a function. */
#include "anchor/binding.h"

#include <string.h>

static void add_part(struct binder *binder, const struct mention *whole, struct span name)
{
    struct mention *part = mention_add(binder, whole->passage, MENTION_PART, name, NULL);

    part->whole = whole;
    part->is_guess = true;
}

const struct mention *place_given(struct binder *binder, const struct mention *name)
{
    struct span text = name->passage->text;

    ARRAY_EACH (other, &name->passage->mentions) {
        const struct mention *path = *other;

        if (path->form != MENTION_PATH)
            continue;
        if (path->start > name->end &&
            binder_matches(binder, "name-then-file", span_slice(text, name->end, path->start)))
            return path;
        if (path->end <= name->start &&
            binder_matches(binder, "file-then-name", span_slice(text, path->end, name->start)))
            return path;
    }
    return NULL;
}

/* Returns the entry of a drawing whose comment only lists names, this one among them; or NULL. */
static const struct mention *entry_that_lists(struct binder *binder, const struct mention *name)
{
    const struct mention *entry = name->passage->mentions.items[0];

    if (entry->form != MENTION_TREE_ENTRY || entry->end > name->start ||
        !binder_matches(binder, "lists-names",
                        span_slice(name->passage->text, entry->end, name->start)))
        return NULL;
    return entry;
}

/* `Colour.RED` and `paint(wall, colour)`. In a block of code, only `paint(colour=…)` is sure to
 * name a parameter. */
static void add_parts_after(struct binder *binder, const struct mention *whole)
{
    const struct note_passage *passage = whole->passage;
    struct span rest = span_slice(passage->text, whole->end, passage->text.length);
    struct regex *parameter =
        binder_pattern(binder, passage->is_code ? "named-argument" : "parameter");
    struct regex_match match, part;

    if (regex_find(&match, binder_pattern(binder, "part-after"), rest, 0) != REGEX_MATCH)
        return;
    if (match.groups[1].data)
        add_part(binder, whole, match.groups[1]);
    for (size_t from = 0;
         match.groups[2].data && regex_find(&part, parameter, match.groups[2], from) == REGEX_MATCH;
         from = part.end)
        add_part(binder, whole, part.groups[1]);
}

void mentions_of_parts(struct binder *binder, struct note_passage *passage)
{
    if (!passage_is_standing(passage))
        return;
    for (size_t i = 0, count = passage->mentions.count; i < count; i++) {
        const struct mention *name = passage->mentions.items[i], *place;

        if (name->form != MENTION_NAME)
            continue;
        if ((place = place_given(binder, name)) || (place = entry_that_lists(binder, name)))
            add_part(binder, place, mention_text(name));
        add_parts_after(binder, name);
    }
}
