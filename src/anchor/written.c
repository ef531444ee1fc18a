/* When a line of a note was written, from the note's own versions. Unlike blame, this sees through
 * a rewrapped line, and follows text from one agent file to another. */
#include "anchor/binding.h"
#include "base/path.h"

#include <string.h>

enum { MOST_VERSIONS = 400, OLDER_TRIES = 12 };

struct note_history {
    struct binder *binder;
    const struct tree_entry *own; /* NULL for a note that history lacks */
    struct tree_entries kin;      /* the files that it may have taken text from */
    moment dated;                 /* when a note that history lacks was written, or NO_MOMENT */
    struct map earliest;          /* a text to the moment at which it was written */
};

/* Loads the committed versions of a file, and returns whether it has any. */
static bool load_versions(struct binder *binder, const struct tree_entry *file)
{
    if (!file || !file->versions.count ||
        file->versions.items[file->versions.count - 1]->oldest == NOW)
        return false;

    struct file_versions recent = file->versions;

    if (recent.count > MOST_VERSIONS)
        recent.count = MOST_VERSIONS;
    tree_load(&binder->tree, &recent);
    return true;
}

static void add_kin(struct note_history *history, struct tree_entry *file)
{
    if (file && file != history->own)
        ARRAY_PUSH(history->binder->arena, &history->kin, file);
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
    if (!load_versions(binder, file)) {
        if (note->written)
            history->dated = moment_of(&binder->tree, note->written);
        return history;
    }
    history->own = file;

    /* It may have been renamed, or have taken over from another agent file. */
    struct tree_entries alike = tree_named(&binder->tree, file->name);
    moment born = file->versions.items[file->versions.count - 1]->oldest;

    ARRAY_EACH (other, &alike)
        if (born != NO_MOMENT && tree_last_seen(*other) == born + 1)
            add_kin(history, *other);
    for (size_t i = 0; i < COUNT_OF(usual_names); i++) {
        add_kin(history, map_get(&binder->tree.by_path,
                                 path_join(binder->arena, file->parent->path, usual_names[i])));
        if (file->parent != binder->tree.root)
            add_kin(history, map_get(&binder->tree.by_path, usual_names[i]));
    }
    return history;
}

static bool has_text(struct binder *binder, struct file_version *version, struct span text)
{
    return span_find(tree_text(&binder->tree, version), text);
}

/* Returns the moment since which a file had had the text at `when`, or NO_MOMENT if it lacked it.
 */
static moment had_since(struct binder *binder, const struct tree_entry *file, moment when,
                        struct span text)
{
    struct file_version **versions = file->versions.items;
    size_t has = 0,
           lacks = file->versions.count < MOST_VERSIONS ? file->versions.count : MOST_VERSIONS;
    moment last_known = binder->tree.commits.count - 1;

    while (has < lacks && !version_stood_at(versions[has], when))
        has++;
    if (when > last_known || has == lacks || !load_versions(binder, file) ||
        !has_text(binder, versions[has], text))
        return NO_MOMENT;
    /* It may have been taken out for a while, so a few older versions are tried first. */
    for (size_t step = (lacks - has) / OLDER_TRIES + 1, i = has + step; i < lacks; i += step)
        if (has_text(binder, versions[i], text))
            has = i;
    while (lacks - has > 1) {
        size_t middle = (has + lacks) / 2;

        if (has_text(binder, versions[middle], text))
            has = middle;
        else
            lacks = middle;
    }
    return versions[has]->oldest < last_known ? versions[has]->oldest : last_known;
}

static moment find_earliest(const struct note_history *history, struct span text)
{
    moment first = had_since(history->binder, history->own, 1, text);

    /* An uncommitted edit may have put an older line back. */
    if (first == NO_MOMENT)
        first = had_since(history->binder, history->own, 2, text);

    moment before = first == NO_MOMENT ? 1 : first + 1;

    ARRAY_EACH (file, &history->kin) {
        moment there = had_since(history->binder, *file, before, text);

        if (there != NO_MOMENT && (first == NO_MOMENT || there > first))
            first = there;
    }
    return first;
}

/* A line has many mentions, and a name stands on many lines. */
static moment earliest(struct note_history *history, struct span text)
{
    const char *key = span_copy(history->binder->arena, text);
    moment *known = map_get(&history->earliest, key);

    if (!known) {
        known = map_ensure(&history->earliest, history->binder->arena, key, sizeof *known);
        *known = find_earliest(history, text);
    }
    return *known;
}

struct written_at mention_written_at(struct note_history *history, const struct mention *mention)
{
    /* A short value needs some of its surroundings to be known again. */
    enum { SHORT = 6, AROUND = 12 };
    const struct note_passage *passage = mention->passage;
    struct span line = span_trim(text_line_around(passage->text, mention->start)),
                text = mention_text(mention);

    if (!history->own) {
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
