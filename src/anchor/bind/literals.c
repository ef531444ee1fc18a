/* Literals: any other text that a note quotes from source or settings, such as an image's name, an
 * API's version or a profile. All that is known of one is whether live text has it. */
#include "anchor/binding.h"
#include "note/inline.h"
#include "world/keys.h"

#include <string.h>

/* A word that more files have is too common to look through them all. */
enum { MOST_FILES_READ = 60 };

static struct binding bind_literal(struct binder *binder, const struct mention *mention,
                                   moment when)
{
    /* What is or was a file of this root is for the rules on paths to judge. */
    if (map_get(&binder->tree.by_path, mention->name) ||
        (when == NOW && mention_is_explained_otherwise(mention)))
        return (struct binding){.outcome = BINDING_UNSURE};

    struct file_versions files = word_index_find(binder->words, mention->name, when);

    if (files.count > MOST_FILES_READ)
        return (struct binding){.outcome = BINDING_UNSURE};
    ARRAY_EACH (version, &files) {
        struct span text = tree_text(&binder->tree, *version);
        size_t at = 0;

        if (!text_find_word(&at, text, mention->name))
            continue;
        if ((*version)->file->purpose != PURPOSE_LIVE)
            return (struct binding){.outcome = BINDING_UNSURE};
        return (struct binding){.outcome = BINDING_HOLDS,
                                .is_firm = true,
                                .file = (*version)->file,
                                .line = text_line_at(text, at),
                                .offset = at,
                                .name = mention->name};
    }
    return (struct binding){.outcome = BINDING_ABSENT};
}

/* Whether the source gave it as a whole: as a string, or as all of a key's value. */
static bool was_given_whole(struct binder *binder, const struct binding *then, struct span line,
                            size_t start)
{
    size_t end = start + strlen(then->name);

    return binder_matches(binder, "opens-literal", span_slice(line, 0, start)) &&
           binder_matches(binder, "closes-literal", span_slice(line, end, line.length));
}

/* Whether the note gives it for its own sake, and not as a part of some command or sample. */
static bool stands_alone(struct binder *binder, const struct mention *mention)
{
    struct span text = mention->passage->text;

    if (mention->passage->is_code)
        return strstr(mention->name, "::") ||
               (mention->passage->claim &&
                binder_matches(binder, "task-with-parts", mention_text(mention)));
    if (!inline_is_code_at(text, mention->start))
        return true;
    return binder_matches(binder, "opens-span", span_slice(text, 0, mention->start)) &&
           binder_matches(binder, "closes-span", span_slice(text, mention->end, text.length));
}

static void settle_literal(struct binder *binder, const struct case_file *found,
                           struct anchor *anchor)
{
    const struct binding *then = &found->then;

    if (found->when == NO_MOMENT || !then->is_firm || text_ends_with(then->file->name, ".html") ||
        binder_matches(binder, "name-of-a-style", span_of(then->name)))
        return;
    /* A repository or a route that a workflow used is somebody else's, and is still there. */
    if (text_starts_with(then->file->path, ".github/") && strchr(then->name, '/') &&
        !strchr(then->name, '.'))
        return;

    struct span text = tree_text(&binder->tree, tree_version(then->file, found->when));
    struct span line = text_line_around(text, then->offset);

    moment broken = case_broken_at(binder, found, anchor);
    bool is_whole =
        strstr(then->name, "::") ||
        was_given_whole(binder, then, line, (size_t)(text.data + then->offset - line.data));

    anchor->now = broken == NO_MOMENT ? NULL : replaced_by(binder, then, broken);
    if (anchor->now) {
        anchor->level =
            is_whole || stands_alone(binder, found->mention) ? LEVEL_DEAD : LEVEL_SUSPECT;
        anchor->why =
            arena_printf(binder->arena, "was replaced by %s in %s", anchor->now, then->file->path);
    } else if (stands_alone(binder, found->mention)) {
        /* What source spelled out, it as often puts together in some other way now. */
        bool was_a_setting =
            is_whole && keys_format_of(then->file->path) != KEYS_NONE && strpbrk(then->name, "/:");

        anchor->level = was_a_setting ? LEVEL_DEAD : LEVEL_SUSPECT;
        anchor->why = arena_printf(binder->arena, "is no longer in the source; it was in %s",
                                   then->file->path);
    }
}

const struct mention_rules rules_for_literals = {ANCHOR_VALUE, true, bind_literal, settle_literal};
