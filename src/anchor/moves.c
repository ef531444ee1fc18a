/* Following a file, or a name within one, forward through history. */
#include "anchor/binding.h"
#include "base/path.h"
#include "base/process.h"

#include <string.h>

enum { MOST_MOVES = 8, MOST_VERSIONS_READ = 400, SURE_FOLDER_PERCENT = 90 };

struct file_move {
    const char *to;
    bool is_sure;
};

static void add_move(struct map *renames, struct arena *arena, const char *from,
                     struct file_move move)
{
    *(struct file_move *)map_ensure(renames, arena, from, sizeof move) = move;
}

/* Git sees no rename before it is staged, nor where most of the file was rewritten. A file that
 * came as another of its name went is taken for one, but is sure only if it has the same text. */
static void add_moves_by_name(struct map *renames, struct binder *binder, moment made)
{
    ARRAY_EACH (file, &binder->tree.files) {
        struct file_version *gone = tree_version(*file, made + 1), *found = NULL;
        size_t count = 0;

        if (!gone || tree_version(*file, made) || map_get(renames, (*file)->path))
            continue;

        struct tree_entries alike = tree_named(&binder->tree, (*file)->name);

        ARRAY_EACH (entry, &alike) {
            if (text_equal((*entry)->name, (*file)->name) && tree_version(*entry, made) &&
                !tree_version(*entry, made + 1)) {
                found = tree_version(*entry, made);
                count++;
            }
        }
        if (count != 1)
            continue;

        bool is_same = made == NOW &&
                       span_equal(tree_text(&binder->tree, gone), tree_text(&binder->tree, found));

        add_move(renames, binder->arena, (*file)->path,
                 (struct file_move){found->file->path, is_same});
    }
}

/* Returns a map from each path that was renamed at that moment to its struct file_move. */
static const struct map *renames_at(struct binder *binder, moment made)
{
    struct arena *arena = binder->arena;
    const struct tree_commit *commits = binder->tree.commits.items;
    const char *key = text_or(commits[made].id, "");
    struct map *renames = map_get(&binder->renames, key);
    struct span rest = {0};

    if (renames)
        return renames;
    renames = map_ensure(&binder->renames, arena, key, sizeof *renames);

    struct strings arguments =
        process_arguments(arena, made == NOW ? "diff-index" : "diff-tree", "-r", "-z", "-M",
                          "-l3000", "--name-status", "--diff-filter=R", NULL);

    if (made == NOW && binder->request->staged)
        ARRAY_PUSH(arena, &arguments, "--cached");
    ARRAY_PUSH(arena, &arguments,
               made + 1 < binder->tree.commits.count ? commits[made + 1].id
                                                     : arena_printf(arena, "%s^", key));
    if (made != NOW)
        ARRAY_PUSH(arena, &arguments, key);
    error_free(git_read(&rest, arena, binder->tree.top, arguments, (struct span){0}));
    while (git_next_field(&rest)) {
        const char *from = git_next_field(&rest), *to = git_next_field(&rest);

        if (to)
            add_move(renames, arena, from, (struct file_move){to, true});
    }
    add_moves_by_name(renames, binder, made);
    return renames;
}

struct folder_move {
    const char *from;
    moment before;
    const struct map *renames;
    struct map votes; /* a new folder to how many files went there */
    const char *best;
    size_t files, best_votes;
    bool has_guess;
};

static void count_moves(struct folder_move *move, struct arena *arena,
                        const struct tree_entry *entry)
{
    ARRAY_EACH (child, &entry->children)
        count_moves(move, arena, *child);
    if (!tree_version(entry, move->before))
        return;

    const struct file_move *renamed = map_get(move->renames, entry->path);

    move->files++;
    if (!renamed)
        return;
    move->has_guess |= !renamed->is_sure;

    const char *to = renamed->to, *folder = to, *tail = entry->path + strlen(move->from);

    /* A folder may have been rearranged on its way, and is then known by its name. */
    while (*folder && !text_equal(path_name(folder), path_name(move->from)))
        folder = path_parent(arena, folder);
    if (!*folder && text_ends_with(to, tail))
        folder = arena_strndup(arena, to, strlen(to) - strlen(tail));
    if (!*folder)
        return;

    size_t *votes = map_ensure(&move->votes, arena, folder, sizeof *votes);

    if (++*votes > move->best_votes) {
        move->best = folder;
        move->best_votes = *votes;
    }
}

const struct tree_entry *moved_to(bool *is_sure, struct binder *binder,
                                  const struct tree_entry *gone)
{
    *is_sure = true;
    for (size_t moves = 0; gone && moves < MOST_MOVES; moves++) {
        moment before = tree_last_seen(gone);

        if (before == NOW)
            return gone;
        if (before == NO_MOMENT)
            break;

        struct folder_move move = {
            .from = gone->path, .before = before, .renames = renames_at(binder, before - 1)};

        count_moves(&move, binder->arena, gone);
        if (move.best_votes * 2 <= move.files)
            break;
        *is_sure &= !move.has_guess && move.best_votes * 100 >= move.files * SURE_FOLDER_PERCENT;
        gone = map_get(&binder->tree.by_path, move.best);
    }
    return NULL;
}

static bool stands_in(struct binder *binder, const struct anchor *anchor,
                      struct file_version *version)
{
    return anchor_read_in(binder->arena, binder->formats, anchor, version->file->path,
                          tree_bytes(&binder->tree, version))
               .outcome == BINDING_HOLDS;
}

/* Returns the newest moment at which the anchor stood in this file, given that it did at `held`. */
static moment last_stood(struct binder *binder, const struct anchor *anchor,
                         const struct tree_entry *file, moment held)
{
    struct file_version **versions = file->versions.items;
    size_t gone = 0, stood = 0;

    while (stood + 1 < file->versions.count && !version_stood_at(versions[stood], held))
        stood++;
    if (stood == 0 || stands_in(binder, anchor, versions[0]))
        return versions[0]->newest;
    while (stood - gone > 1) {
        size_t middle = (gone + stood) / 2;

        if (stands_in(binder, anchor, versions[middle]))
            stood = middle;
        else
            gone = middle;
    }
    return versions[stood]->newest;
}

/* Returns a source file that the commit of that moment wrote, and that has the anchor. */
static const struct tree_entry *find_new_home(struct binder *binder, const struct anchor *anchor,
                                              moment made)
{
    struct file_versions written = {0};

    ARRAY_EACH (file, &binder->tree.files) {
        struct file_version *version = tree_version(*file, made);

        if (version && version->oldest == made && (*file)->purpose == PURPOSE_LIVE &&
            version_is_source(version) && written.count < MOST_VERSIONS_READ)
            ARRAY_PUSH(binder->arena, &written, version);
    }
    tree_load(&binder->tree, &written);
    ARRAY_EACH (version, &written)
        if (stands_in(binder, anchor, *version))
            return (*version)->file;
    return NULL;
}

static moment broken_at(struct binder *binder, const struct anchor *anchor,
                        const struct tree_entry *file, moment held)
{
    for (size_t moves = 0; moves < MOST_MOVES && file->versions.count; moves++) {
        moment last = last_stood(binder, anchor, file, held);

        if (last == NOW)
            break;
        held = last - 1;

        /* Only a name can move to another file; a value that differs is still in its own. */
        const struct tree_entry *home = NULL;

        if (held != NOW && (anchor->kind == ANCHOR_SYMBOL || anchor->kind == ANCHOR_VARIABLE ||
                            !tree_version(file, held)))
            home = find_new_home(binder, anchor, held);
        if (!home)
            return held;
        file = home;
    }
    return NO_MOMENT;
}

moment case_broken_at(struct binder *binder, const struct case_file *found,
                      const struct anchor *anchor)
{
    return binder_is_of_one_change(binder)
               ? NOW
               : broken_at(binder, anchor, found->then.file, found->when);
}

static struct span line_below(struct span text, struct span line)
{
    struct span rest = span_slice(text, (size_t)(line.data - text.data), text.length), next = {0};

    span_next_line(&next, &rest);
    while (span_next_line(&next, &rest) && !span_trim(next).length)
        continue;
    return span_trim(next);
}

/* Whether one name is the other in another spelling, or with a part more or less or different. */
static bool are_alike(struct arena *arena, const char *old_name, const char *new_name)
{
    const char *a = package_key(arena, old_name), *b = package_key(arena, new_name);

    return strstr(a, b) || strstr(b, a) || text_distance(a, b) * 2 <= strlen(a);
}

/* Returns the new word that stands between the same text as `name` did on `line`, above the same
 * next line, if there is just one. */
static const char *find_in_its_place(struct binder *binder, struct span before, struct span after,
                                     size_t at, const char *name)
{
    struct span line = text_line_around(before, at), rest = after, candidate;
    size_t lead = at - (size_t)(line.data - before.data);
    struct span tail = span_slice(line, lead + strlen(name), line.length);
    const char *found = NULL;

    while (span_next_line(&candidate, &rest)) {
        if (candidate.length <= lead + tail.length ||
            memcmp(candidate.data, line.data, lead) != 0 ||
            !span_equal(span_slice(candidate, candidate.length - tail.length, candidate.length),
                        tail))
            continue;

        const char *word =
            span_copy(binder->arena, span_slice(candidate, lead, candidate.length - tail.length));

        if (!binder_matches(binder, "one-token", span_of(word)) ||
            text_find_word(&(size_t){0}, before, word) ||
            !span_equal(line_below(after, candidate), line_below(before, line)))
            continue;
        if (found)
            return NULL;
        found = word;
    }
    return found;
}

const char *replaced_by(struct binder *binder, const struct binding *then, moment made)
{
    struct file_version *before = tree_version(then->file, made + 1),
                        *after = tree_version(then->file, made);

    if (!before || !after || !then->name)
        return NULL;

    struct span old_text = tree_text(&binder->tree, before),
                new_text = tree_text(&binder->tree, after);
    const char *found = NULL;

    for (size_t at = 0; text_find_word(&at, old_text, then->name); at++) {
        const char *word = find_in_its_place(binder, old_text, new_text, at, then->name);

        if (word && found && !text_equal(word, found))
            return NULL;
        found = text_or(word, found);
    }
    return found;
}

const char *renamed_to(struct binder *binder, const struct binding *then, moment made)
{
    struct file_version *today = tree_version(then->file, NOW);
    const char *found = today ? replaced_by(binder, then, made) : NULL;

    /* With an underscore before it, a name has been put out of use. */
    if (!found || (*found == '_' && *then->name != '_') ||
        !are_alike(binder->arena, then->name, found) ||
        !text_find_word(&(size_t){0}, tree_text(&binder->tree, today), found))
        return NULL;
    return found;
}
