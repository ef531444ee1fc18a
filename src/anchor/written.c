/* When a line of a note was written, from the note's own versions. Unlike blame, this sees through
 * a rewrapped line, and follows text from one agent file to another. */
#include "anchor/binding.h"
#include "base/path.h"

#include <string.h>

enum { MOST_VERSIONS = 400 };

struct note_history {
    struct binder *binder;
    struct file_versions own, kin; /* oldest first */
    moment dated;                  /* for a note that history lacks; else NO_MOMENT */
};

static void add_versions(struct file_versions *list, struct binder *binder,
                         const struct tree_entry *file)
{
    size_t count = file ? file->versions.count : 0;

    for (size_t i = count < MOST_VERSIONS ? count : MOST_VERSIONS; i-- > 0;)
        if (file->versions.items[i]->oldest != NOW && !file->versions.items[i]->is_opaque)
            ARRAY_PUSH(binder->arena, list, file->versions.items[i]);
}

/* Returns the last commit that was made by that time, or NO_MOMENT. */
static moment moment_of(const struct file_tree *tree, int64_t time)
{
    for (moment when = 1; when < tree->commits.count; when++)
        if (tree->commits.items[when].time <= time)
            return when;
    return NO_MOMENT;
}

struct note_history *note_history_open(struct binder *binder, const struct bound_note *note)
{
    static const char *const usual_names[] = {"CLAUDE.md", "AGENTS.md"};
    struct note_history *history = arena_alloc(binder->arena, sizeof *history);
    const char *path = path_within(note->absolute, binder->tree.top);
    const struct tree_entry *file = map_get(&binder->tree.by_path, path);

    history->binder = binder;
    history->dated = NO_MOMENT;
    add_versions(&history->own, binder, file);
    if (!history->own.count) {
        if (note->written)
            history->dated = moment_of(&binder->tree, note->written);
        return history;
    }

    /* It may have been renamed, or have taken over from another agent file. */
    struct tree_entries alike = tree_named(&binder->tree, file->name);
    moment born = history->own.items[0]->oldest;

    ARRAY_EACH (other, &alike)
        if (born != NO_MOMENT && *other != file && tree_last_seen(*other) == born + 1)
            add_versions(&history->kin, binder, *other);
    for (size_t i = 0; i < COUNT_OF(usual_names); i++) {
        const struct tree_entry *beside = map_get(
            &binder->tree.by_path, path_join(binder->arena, file->parent->path, usual_names[i]));
        const struct tree_entry *at_top = map_get(&binder->tree.by_path, usual_names[i]);

        if (beside != file)
            add_versions(&history->kin, binder, beside);
        if (at_top != file && at_top != beside)
            add_versions(&history->kin, binder, at_top);
    }
    tree_load(&binder->tree, &history->own);
    tree_load(&binder->tree, &history->kin);
    return history;
}

/* Returns the moment of the oldest of the versions that has the text, or NO_MOMENT. */
static moment first_with(const struct note_history *history, const struct file_versions *versions,
                         struct span text)
{
    moment first = NO_MOMENT, last_known = history->binder->tree.commits.count - 1;

    ARRAY_EACH (version, versions) {
        moment made = (*version)->oldest < last_known ? (*version)->oldest : last_known;

        if ((first == NO_MOMENT || made > first) &&
            memmem((*version)->text.data, (*version)->text.length, text.data, text.length))
            first = made;
    }
    return first;
}

static moment earliest(const struct note_history *history, struct span text)
{
    moment own = first_with(history, &history->own, text),
           kin = first_with(history, &history->kin, text);

    return own == NO_MOMENT || (kin != NO_MOMENT && kin > own) ? kin : own;
}

struct written_at mention_written_at(struct note_history *history, const struct mention *mention)
{
    /* A short value needs some of its surroundings to be known again. */
    enum { SHORT = 6, AROUND = 12 };
    const struct note_passage *passage = mention->passage;
    struct span line = span_trim(text_line_around(passage->text, mention->start)),
                text = mention_text(mention);

    if (!history->own.count) {
        const struct map *times = passage->note->claims_written;
        const int64_t *time =
            times && passage->claim ? map_get(times, passage->claim->text_hash) : NULL;
        moment when = time ? moment_of(&history->binder->tree, *time) : history->dated;

        return (struct written_at){when, when};
    }
    if (text.length < SHORT || mention->form >= MENTION_VERSION) {
        const char *start = text.data - line.data > AROUND ? text.data - AROUND : line.data;

        text = (struct span){start, (size_t)(text.data - start) + text.length};
    }
    return (struct written_at){earliest(history, line), earliest(history, text)};
}
