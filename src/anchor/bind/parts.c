/* A name as a part of something else that the sentence names: a definition in a file, a file in a
 * folder, a member of an enum, or a parameter of a function. The name may be as real as ever
 * elsewhere, so only history can show that it has left. */
#include "anchor/binding.h"
#include "world/symbols.h"

#include <string.h>

static const struct tree_entry *file_of(struct binder *binder, const struct mention *mention)
{
    if (mention->anchor.state != ANCHOR_HOLDS)
        return NULL;
    return map_get(&binder->tree.by_path, mention->anchor.file);
}

/* Returns what stands in the first round brackets after the offset. */
static struct span parameters_at(struct span text, size_t offset)
{
    const char *open = memchr(text.data + offset, '(', text.length - offset);
    size_t start = open ? (size_t)(open - text.data) : text.length, depth = 0;

    for (size_t at = start; at < text.length; at++) {
        depth += text.data[at] == '(';
        if (text.data[at] == ')' && !--depth)
            return span_slice(text, start + 1, at);
    }
    return (struct span){0};
}

/* Returns the members of an enum or the parameters of a function. It has no data for any other
 * name, nor for a function that takes whatever it is given. */
static struct span inside_of(struct binder *binder, struct span text, const char *name)
{
    struct definitions found = symbol_definitions(binder->arena, text, name);

    if (found.count != 1)
        return (struct span){0};

    size_t offset = found.items[0].offset;

    if (found.items[0].kind == DEFINES_FUNCTION) {
        struct span parameters = parameters_at(text, offset);

        return parameters.data && binder_matches(binder, "takes-any", parameters) ? (struct span){0}
                                                                                  : parameters;
    }
    return binder_matches(binder, "enum", text_line_around(text, offset))
               ? symbol_extent(text, offset)
               : (struct span){0};
}

static enum binding_outcome find_in_symbol(struct binder *binder, const struct mention *mention,
                                           struct span text)
{
    struct span inside = inside_of(binder, text, mention->whole->name);

    if (!inside.data || !mention->whole->is_exact)
        return BINDING_UNSURE;
    return text_find_word(&(size_t){0}, inside, mention->name) ? BINDING_HOLDS : BINDING_ABSENT;
}

static enum binding_outcome find_in_file(struct binder *binder, const struct mention *mention,
                                         struct span text)
{
    struct definitions found = symbol_definitions(binder->arena, text, mention->name);

    ARRAY_EACH (definition, &found)
        if (definition->kind != DEFINES_VALUE || definition->is_constant)
            return BINDING_HOLDS;
    /* A file that imports the name, or all of another's, may still be the way to it. */
    if (!text.length || text_find_word(&(size_t){0}, text, mention->name) ||
        binder_matches(binder, "passes-all-on", text))
        return BINDING_UNSURE;
    return BINDING_ABSENT;
}

static enum binding_outcome find_in_folder(struct binder *binder, const struct mention *mention,
                                           const struct tree_entry *folder, moment when)
{
    struct tree_entries alike = tree_named(&binder->tree, mention->name);
    enum binding_outcome outcome = BINDING_UNSURE;

    ARRAY_EACH (entry, &alike) {
        if (!tree_version(*entry, when) || !text_starts_with((*entry)->name, mention->name))
            continue;
        for (const struct tree_entry *above = (*entry)->parent; above; above = above->parent)
            if (above == folder)
                return BINDING_HOLDS;
        outcome = BINDING_ABSENT;
    }
    return outcome;
}

static struct binding find_part(struct binder *binder, const struct mention *mention, moment when)
{
    const struct tree_entry *whole = file_of(binder, mention->whole);
    struct file_version *version = tree_version(whole, when);
    struct binding found = {.outcome = BINDING_UNSURE, .is_firm = true, .file = whole};

    if (mention->whole->form == MENTION_NAME && version)
        found.outcome = find_in_symbol(binder, mention, tree_text(&binder->tree, version));
    else if (version && version_is_source(version))
        found.outcome = find_in_file(binder, mention, tree_text(&binder->tree, version));
    else if (tree_is_folder(whole, when))
        found.outcome = find_in_folder(binder, mention, whole, when);
    return found;
}

/* What holds today is left to the rules for names, which give it its anchor. */
static struct binding bind_part(struct binder *binder, const struct mention *mention, moment when)
{
    struct binding found = find_part(binder, mention, when);

    if (when == NOW && found.outcome == BINDING_HOLDS)
        found.outcome = BINDING_UNSURE;
    return found;
}

/* Returns the same text, read as a name of its own, or NULL. */
static const struct mention *as_a_name(const struct mention *part)
{
    ARRAY_EACH (other, &part->passage->mentions)
        if ((*other)->form == MENTION_NAME && (*other)->start == part->start)
            return *other;
    return NULL;
}

static void settle_part(struct binder *binder, const struct case_file *found, struct anchor *anchor)
{
    const struct mention *mention = found->mention, *name = as_a_name(mention);
    bool is_of_symbol = mention->whole->form == MENTION_NAME;

    if (found->when == NO_MOMENT)
        return;
    anchor->level = LEVEL_DEAD;
    anchor->commit = commit_that_broke(binder, found, find_part);
    anchor->why = arena_printf(binder->arena, "is no longer in %s",
                               is_of_symbol ? mention->whole->name : found->then.file->path);
    if (!is_of_symbol && name && name->is_exact && name->anchor.state == ANCHOR_HOLDS)
        anchor->why = arena_printf(binder->arena, "%s; %s has one", anchor->why, name->anchor.file);
}

const struct mention_rules rules_for_parts = {ANCHOR_SYMBOL, false, bind_part, settle_part};
