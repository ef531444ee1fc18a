/* Paths, links, imports and the entries of directory trees. */
#include "anchor/binding.h"
#include "base/path.h"
#include "base/process.h"
#include "vault/agent_files.h"

#include <string.h>

/* A drawing of a tree is taken to be of this repository if so many of its entries are found. */
enum { LEAST_TREE_ENTRIES = 3, LEAST_TREE_PERCENT = 40, SURE_TREE_PERCENT = 75 };

static const char *relative_name(const struct mention *mention)
{
    return mention->name + (*mention->name == '/');
}

/* Returns what the mention could mean in full: from the folder of a `cd`, from the note's folder
 * and those above it, and last from the top. A tree may open with the repository's own name. */
static struct strings full_paths(struct binder *binder, const struct mention *mention)
{
    struct arena *arena = binder->arena;
    const char *name = relative_name(mention), *folder = mention->passage->folder;
    struct strings paths = {0};

    for (bool more = true; more; folder = path_parent(arena, folder)) {
        if (mention->folder)
            ARRAY_PUSH(
                arena, &paths,
                path_normalize(arena,
                               path_join(arena, path_join(arena, folder, mention->folder), name)));
        ARRAY_PUSH(arena, &paths, path_normalize(arena, path_join(arena, folder, name)));
        more = *folder;
    }
    if (mention->form == MENTION_TREE_ENTRY && strchr(name, '/'))
        ARRAY_PUSH(arena, &paths, strchr(name, '/') + 1);
    return paths;
}

static bool is_named_in_full(struct binder *binder, const struct mention *mention, const char *path)
{
    struct strings paths = full_paths(binder, mention);

    return strings_contain(&paths, path);
}

static const char *without_dots(const char *name)
{
    while (text_starts_with(name, "../"))
        name += strlen("../");
    return name;
}

static struct span stem_of(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');

    return (struct span){path, dot && dot > path_name(path) ? (size_t)(dot - path) : strlen(path)};
}

/* A module or a note is named without its ending, and TypeScript's `a.ts` is imported as `a.js`. */
static bool has_tail(const struct tree_entry *entry, const char *tail)
{
    if (path_ends_with(span_of(entry->path), span_of(tail)))
        return true;
    if (text_ends_with(entry->name, ".md") && path_ends_with(stem_of(entry->path), span_of(tail)))
        return true;
    if (text_ends_with(tail, ".js") && strstr(entry->name, ".ts"))
        return path_ends_with(stem_of(entry->path), stem_of(tail));
    return strchr(tail, '/') && path_ends_with(stem_of(entry->path), span_of(tail));
}

static const struct tree_entry *find_by_tail(struct binder *binder, const char *tail, moment when)
{
    struct tree_entries alike = tree_named(&binder->tree, path_name(tail));
    const struct tree_entry *best = NULL;

    ARRAY_EACH (entry, &alike)
        if (has_tail(*entry, tail) && tree_exists(*entry, when) &&
            (!best || (*entry)->purpose < best->purpose))
            best = *entry;
    return best;
}

static bool has_namesake(struct binder *binder, const char *name)
{
    struct tree_entries alike = tree_named(&binder->tree, name);

    ARRAY_EACH (entry, &alike)
        if (tree_exists(*entry, NOW))
            return true;
    return false;
}

static bool is_beyond_sight(struct binder *binder, const char *path, moment when)
{
    for (; *path; path = path_parent(binder->arena, path)) {
        const struct file_version *version =
            tree_version(map_get(&binder->tree.by_path, path), when);

        if (version)
            return version->is_opaque;
        if (text_equal(path, ".git") || text_equal(path, "/"))
            return true;
    }
    return false;
}

/* In a vault a link may give only a note's name. Where agents read, it must give the way. */
static bool is_strict_link(const struct mention *mention)
{
    return mention->form == MENTION_LINK &&
           agent_file_kind(path_name(mention->passage->note->absolute)) == AGENT_FILE_INSTRUCTIONS;
}

static struct binding bind_path(struct binder *binder, const struct mention *mention, moment when)
{
    struct strings paths = full_paths(binder, mention);
    const char *name = without_dots(relative_name(mention));
    const struct tree_entry *found;
    /* `tools/` is no way to write `tools.ts`. */
    bool is_folder = mention_text(mention).data[mention->end - mention->start - 1] == '/';
    bool once_had_it = false;

    ARRAY_EACH (path, &paths) {
        found = map_get(&binder->tree.by_path, *path);
        if (**path && (is_folder ? tree_is_folder(found, when) : tree_exists(found, when)))
            return (struct binding){
                .outcome = BINDING_HOLDS, .is_firm = true, .is_exact = true, .file = found};
        once_had_it |= found != NULL;
    }
    /* `/deploy` is a command of an agent, whichever kind of file defines it. */
    if (when == NOW && *mention->name == '/' && !strchr(name, '/') && has_namesake(binder, name))
        return (struct binding){.outcome = BINDING_UNSURE};
    found = find_by_tail(binder, name, when);
    if (is_folder && !tree_is_folder(found, when) &&
        !(found && is_beyond_sight(binder, found->path, when)))
        found = NULL;
    if (!found && mention->form == MENTION_TREE_ENTRY && strchr(name, '/') &&
        !tree_named(&binder->tree, arena_strndup(binder->arena, name, strcspn(name, "/"))).count)
        found = find_by_tail(binder, strchr(name, '/') + 1, when);
    if (found) {
        bool has_moved =
            when == NOW && once_had_it && text_ends_with(found->path, name) &&
            (strchr(name, '/') || is_strict_link(mention) ||
             (is_folder && mention_is_subject(mention) && mention->form == MENTION_PATH) ||
             found->purpose == PURPOSE_TEST || found->purpose == PURPOSE_FIXTURE);

        return (struct binding){.outcome = has_moved ? BINDING_MOVED : BINDING_HOLDS,
                                .file = found};
    }
    ARRAY_EACH (path, &paths)
        if (is_beyond_sight(binder, *path, when))
            return (struct binding){.outcome = BINDING_UNSURE};
    if (text_starts_with(paths.items[0], "..") || !*paths.items[0])
        return (struct binding){.outcome = BINDING_UNSURE};
    return (struct binding){.outcome = BINDING_ABSENT};
}

/* Returns what history has at that path, if it is gone today: the most recent, if there are more.
 */
static const struct tree_entry *find_removed(struct binder *binder, const struct mention *mention)
{
    const char *name = without_dots(relative_name(mention));
    struct tree_entries alike = tree_named(&binder->tree, path_name(name));
    const struct tree_entry *latest = NULL;

    ARRAY_EACH (entry, &alike)
        if (has_tail(*entry, name) && !tree_exists(*entry, NOW) &&
            (!latest || tree_last_seen(*entry) < tree_last_seen(latest)))
            latest = *entry;
    return latest && tree_last_seen(latest) != NO_MOMENT ? latest : NULL;
}

/* Paths that git may ignore: as they are written, and where they once were. */
static struct strings paths_to_ask_about(struct binder *binder, const struct mention *mention)
{
    struct strings paths = full_paths(binder, mention), inside = {0};
    const struct tree_entry *removed = find_removed(binder, mention);

    if (removed)
        ARRAY_PUSH(binder->arena, &paths, removed->path);
    ARRAY_EACH (path, &paths)
        if (**path && !strchr("/:", **path) && !text_starts_with(*path, "..") &&
            !is_beyond_sight(binder, *path, NOW))
            ARRAY_PUSH(binder->arena, &inside, *path);
    return inside;
}

struct error *paths_find_ignored(struct binder *binder)
{
    struct buffer asked = buffer_new(binder->arena);
    struct span answer;
    bool cut;

    ARRAY_EACH (passage, &binder->passages) {
        ARRAY_EACH (mention, &(*passage)->mentions) {
            if ((*mention)->form > MENTION_TREE_ENTRY ||
                bind_path(binder, *mention, NOW).outcome != BINDING_ABSENT)
                continue;

            struct strings paths = paths_to_ask_about(binder, *mention);

            ARRAY_EACH (path, &paths) {
                buffer_add(&asked, *path, strlen(*path) + 1);
                buffer_add_text(&asked, *path);
                buffer_add(&asked, "/", sizeof "/");
            }
        }
    }
    if (!asked.length || !binder->tree.in_git)
        return NULL;

    struct error *err = git_read_part(
        &answer, &cut, binder->arena, binder->tree.top,
        process_arguments(binder->arena, "check-ignore", "--no-index", "--stdin", "-z", NULL),
        buffer_span(&asked));

    for (const char *path; !err && (path = git_next_field(&answer));)
        map_put(&binder->ignored, binder->arena, path_normalize(binder->arena, path), binder);
    return err;
}

/* What git ignores is made at run time, so its absence shows nothing. */
static bool is_ignored(struct binder *binder, const struct mention *mention)
{
    struct strings paths = paths_to_ask_about(binder, mention);

    ARRAY_EACH (path, &paths)
        if (map_get(&binder->ignored, *path))
            return true;
    return false;
}

/* Returns the text that names `moved` in the way that the mention named `gone`, or NULL. */
static const char *restate_path(struct binder *binder, const struct mention *mention,
                                const struct tree_entry *gone, const struct tree_entry *moved)
{
    struct arena *arena = binder->arena;
    const char *written = span_copy(arena, mention_text(mention)), *name = relative_name(mention);
    const char *slash = text_ends_with(written, "/") ? "/" : "";

    if (strpbrk(moved->path, " \t\r\n`|<>*\\\"'") || mention->form == MENTION_MODULE ||
        !text_ends_with(gone->path, without_dots(name)))
        return NULL;
    if (mention->form == MENTION_TREE_ENTRY) {
        bool stays =
            gone->parent == moved->parent && text_equal(path_normalize(arena, written), gone->name);

        return stays ? arena_printf(arena, "%s%s", moved->name, slash) : NULL;
    }
    if (text_starts_with(name, "../"))
        return arena_printf(arena, "%s%s",
                            path_relative(arena, mention->passage->folder, moved->path), slash);

    size_t base = strlen(gone->path) - strlen(name);
    const char *start = text_starts_with(written, "./") ? "./" : *written == '/' ? "/" : "";

    if (strncmp(moved->path, gone->path, base) == 0)
        return arena_printf(arena, "%s%s%s", start, moved->path + base, slash);
    if (mention->form == MENTION_LINK)
        return arena_printf(arena, "%s%s",
                            path_relative(arena, mention->passage->folder, moved->path), slash);
    return mention->folder ? NULL : arena_printf(arena, "%s%s", moved->path, slash);
}

static void say_removed(struct binder *binder, const struct mention *mention,
                        const struct tree_entry *gone, struct anchor *anchor)
{
    bool is_sure = false;
    /* Following a move starts git, which is too dear for each old link of a large vault. */
    bool is_followed = mention->form != MENTION_LINK || passage_is_standing(mention->passage);
    const struct tree_entry *moved = is_followed ? moved_to(&is_sure, binder, gone) : NULL;

    anchor->file = anchor->evidence = gone->path;
    anchor->commit = binder->tree.commits.items[tree_last_seen(gone) - 1].id;
    anchor->why = "was removed";
    if (!moved)
        return;
    anchor->now = anchor->evidence = moved->path;
    anchor->why = arena_printf(binder->arena, "moved to %s", moved->path);
    /* What was only put away in `.old/` or `archive/` is no longer what the note means. */
    if (is_sure && !binder_matches(binder, "put-away", span_of(moved->path)))
        anchor->fix = restate_path(binder, mention, gone, moved);
}

/* Returns the one folder that the path's last part is said to be in, or NULL. */
static const struct tree_entry *folder_of(struct binder *binder, const struct mention *mention)
{
    struct mention folder = *mention;

    folder.name = path_parent(binder->arena, mention->name);
    if (!*folder.name)
        return NULL;

    struct binding found = bind_path(binder, &folder, NOW);

    return found.outcome == BINDING_HOLDS && tree_is_folder(found.file, NOW) ? found.file : NULL;
}

/* Whether two endings are of one kind of file: `.yml` and `.yaml`, `.js` and `.mjs`. */
static bool have_like_endings(struct binder *binder, const char *a, const char *b)
{
    return binder_matches(binder, "like-endings",
                          span_of(arena_printf(binder->arena, "%s/%s", a, b)));
}

/* Returns what stands in the same folder under nearly the same name: in another case, with `_` for
 * `-`, with another ending, or as a folder. A bare name must differ only in the spelling of its
 * ending. */
static const struct tree_entry *find_near_miss(struct binder *binder, const struct mention *mention)
{
    const char *name = relative_name(mention),
               *folder = path_parent(binder->arena, without_dots(name));
    struct tree_entries alike = tree_named(&binder->tree, path_name(name));
    const struct tree_entry *found = NULL;

    ARRAY_EACH (entry, &alike) {
        bool is_near =
            *folder
                ? has_tail((*entry)->parent, folder)
                : !passage_is_generic(binder, mention->passage) &&
                      is_named_in_full(binder, mention,
                                       path_join(binder->arena, (*entry)->parent->path, name)) &&
                      have_like_endings(binder, name, (*entry)->name);

        if (!is_near || !tree_exists(*entry, NOW))
            continue;
        if (found)
            return NULL;
        found = *entry;
    }
    return found;
}

/* Returns what stands in its folder under the same name but for a final `s` or a first dot. */
static const struct tree_entry *find_slip(struct binder *binder, const struct mention *mention)
{
    struct arena *arena = binder->arena;
    struct strings paths = full_paths(binder, mention);

    ARRAY_EACH (path, &paths) {
        const char *name = path_name(*path), *folder = path_parent(arena, *path);
        const char *others[] = {
            arena_printf(arena, "%ss", name),
            arena_strndup(arena, name, strlen(name) - text_ends_with(name, "s")),
            name + (*name == '.' && strchr(name + 1, '.'))};

        for (size_t i = 0; i < COUNT_OF(others); i++) {
            const struct tree_entry *entry =
                map_get(&binder->tree.by_path, path_join(arena, folder, others[i]));

            if (*others[i] && (*folder || *name == '.') && tree_exists(entry, NOW))
                return entry;
        }
    }
    return NULL;
}

/* Whether `path` has the parts of `shorter` in their order, with the same first and last. */
static bool has_parts_of(struct arena *arena, const char *path, const char *shorter)
{
    struct strings all = text_split(arena, path, '/'), wanted = text_split(arena, shorter, '/');
    size_t found = 0;

    ARRAY_EACH (part, &all)
        found += found < wanted.count && text_equal(*part, wanted.items[found]);
    return wanted.count > 2 && found == wanted.count && text_equal(all.items[0], wanted.items[0]) &&
           text_equal(path_name(path), path_name(shorter));
}

/* Returns the one path that is this one with a folder more somewhere. */
static const struct tree_entry *find_longer_way(struct binder *binder, const char *name)
{
    struct tree_entries alike = tree_named(&binder->tree, path_name(name));
    const struct tree_entry *found = NULL;

    ARRAY_EACH (entry, &alike) {
        if (!tree_exists(*entry, NOW) || !has_parts_of(binder->arena, (*entry)->path, name))
            continue;
        if (found)
            return NULL;
        found = *entry;
    }
    return found;
}

/* Whether it leads from a folder of source that is there, such as `src/`, into one that is not. */
static bool starts_in_source(struct binder *binder, const struct mention *mention)
{
    struct mention top = *mention;

    top.name = arena_strndup(binder->arena, mention->name, strcspn(mention->name, "/"));
    return binder_matches(binder, "source-folder", span_of(top.name)) &&
           bind_path(binder, &top, NOW).is_exact &&
           (binder_matches(binder, "written-by-hand", span_of(mention->name)) ||
            binder_matches(binder, "folder-of-source", span_of(mention->name)));
}

/* Whether it names a file of source or a document, or is listed among paths that are there, in a
 * folder that is there. A skill or a command is left out, since it often tells of files that it
 * will make. */
static bool is_plainly_a_file_here(struct binder *binder, const struct mention *mention)
{
    const struct tree_entry *folder = folder_of(binder, mention);
    struct span before = span_slice(mention->passage->text, 0, mention->start);
    bool stands_alone =
        !mention->passage->is_code && before.length && before.data[before.length - 1] == '`';

    if (passage_is_generic(binder, mention->passage))
        return false;
    if (!strchr(mention->name, '/'))
        return binder_matches(binder, "file-of-source", span_of(mention->name)) &&
               !has_namesake(binder, mention->name) &&
               (stands_alone
                    ? is_listed_among_own(binder, mention)
                    : binder_matches(binder, "runs-tests", before) && strpbrk(mention->name, "-_"));
    if (!folder)
        return (stands_alone || binder_matches(binder, "runs-tests", before)) &&
               starts_in_source(binder, mention);
    /* A folder of one word that is found deep in the tree may be any namesake. */
    if ((!is_named_in_full(binder, mention,
                           path_join(binder->arena, folder->path, path_name(mention->name))) &&
         !strchr(path_parent(binder->arena, mention->name), '/')))
        return false;
    if (binder_matches(binder, "written-by-hand", span_of(mention->name)))
        return stands_alone || binder_matches(binder, "runs-tests", before);
    return stands_alone && (is_listed_among_own(binder, mention) ||
                            (binder_matches(binder, "folder-of-source", mention_text(mention)) &&
                             folder->purpose <= PURPOSE_TEST));
}

/* `./deploy.sh`, as the program of a command, in a folder that is there. */
static bool is_a_script_to_run(struct binder *binder, const struct mention *mention)
{
    struct strings paths = full_paths(binder, mention);
    struct span before = span_slice(mention->passage->text, 0, mention->start);

    return span_starts_with(mention_text(mention), "./") && text_ends_with(mention->name, ".sh") &&
           binder_matches(binder, "opens-command", before) &&
           !passage_is_generic(binder, mention->passage) &&
           tree_is_folder(
               map_get(&binder->tree.by_path, path_parent(binder->arena, paths.items[0])), NOW);
}

/* Returns the share of a drawing's entries that are found, in per cent; 0 if they are too few. */
static size_t tree_share_found(struct binder *binder, const struct note_passage *own)
{
    size_t entries = 0, found = 0;

    ARRAY_EACH (passage, &binder->passages) {
        const struct mention *first = (*passage)->mentions.items[0];

        if ((*passage)->note != own->note || (*passage)->block != own->block ||
            first->form != MENTION_TREE_ENTRY)
            continue;
        entries++;
        found += first->anchor.state == ANCHOR_HOLDS;
    }
    return found >= LEAST_TREE_ENTRIES ? found * 100 / entries : 0;
}

static bool is_tree_of_this_root(struct binder *binder, const struct note_passage *passage)
{
    return tree_share_found(binder, passage) >= LEAST_TREE_PERCENT;
}

/* Whether an entry is missing from a folder that is there, in a drawing that is mostly right. The
 * drawing's first line may be a name for the top. */
static bool is_missed_by_its_tree(struct binder *binder, const struct mention *mention)
{
    const char *folder = path_parent(binder->arena, mention->name);

    if (folder_of(binder, mention))
        return is_tree_of_this_root(binder, mention->passage);
    return !strchr(folder, '/') && !tree_named(&binder->tree, folder).count &&
           tree_share_found(binder, mention->passage) >= SURE_TREE_PERCENT;
}

/* For a path that did not bind when it was written. */
static void settle_unbound(struct binder *binder, const struct mention *mention,
                           struct anchor *anchor)
{
    const struct tree_entry *removed = find_removed(binder, mention),
                            *near = find_near_miss(binder, mention);
    bool has_parts = strchr(without_dots(relative_name(mention)), '/');

    if (!near)
        near = find_longer_way(binder, relative_name(mention));
    if (!near)
        near = find_slip(binder, mention);
    /* A lone name at a drawing's margin may be the repository's own. */
    if (mention->form == MENTION_TREE_ENTRY && !has_parts && !near && !removed)
        return;
    if (mention->is_guess && !is_a_script_to_run(binder, mention) &&
        !is_plainly_a_file_here(binder, mention) &&
        !((removed || near) && (has_parts || mention->is_marked)))
        return;
    anchor->level = LEVEL_MISSING;
    anchor->why = "is not in the repository";
    if (binder_matches(binder, "made-up", span_of(mention->name)))
        return;
    if (removed && removed->purpose <= PURPOSE_CHANGELOG && removed->purpose != PURPOSE_FIXTURE) {
        say_removed(binder, mention, removed, anchor);
        bool is_sure = has_parts || mention->form == MENTION_LINK ||
                       (mention->form == MENTION_TREE_ENTRY &&
                        tree_share_found(binder, mention->passage) >= SURE_TREE_PERCENT);

        anchor->level = is_sure ? LEVEL_DEAD : LEVEL_SUSPECT;
    } else if (near && (mention->form != MENTION_TREE_ENTRY ||
                        is_tree_of_this_root(binder, mention->passage))) {
        bool only_case = text_equal_nocase(near->name, path_name(mention->name)) &&
                         !text_equal(near->name, path_name(mention->name)) &&
                         text_ends_with(span_copy(binder->arena, mention_text(mention)),
                                        path_name(mention->name));

        anchor->level = LEVEL_DEAD;
        anchor->now = anchor->evidence = near->path;
        anchor->why = arena_printf(binder->arena, "is not there, but %s is", near->path);
        if (only_case && mention->form != MENTION_TREE_ENTRY)
            anchor->fix = arena_printf(binder->arena, "%.*s%s",
                                       (int)(mention->end - mention->start - strlen(near->name)),
                                       mention_text(mention).data, near->name);
    } else if (mention->form == MENTION_TREE_ENTRY) {
        if (is_missed_by_its_tree(binder, mention))
            anchor->level = LEVEL_DEAD;
    } else if ((mention->form == MENTION_LINK && !mention->passage->is_code &&
                *mention->name != '/') ||
               is_plainly_a_file_here(binder, mention) || is_a_script_to_run(binder, mention)) {
        anchor->level = LEVEL_DEAD;
    }
    if (!anchor->file)
        anchor->file = full_paths(binder, mention).items[0];
}

static void settle_path(struct binder *binder, const struct case_file *found, struct anchor *anchor)
{
    const struct mention *mention = found->mention;
    const struct tree_entry *gone = found->then.file;

    if (found->now.outcome == BINDING_ABSENT && is_ignored(binder, mention))
        return;
    if (found->when == NO_MOMENT) {
        if (mention->form != MENTION_MODULE)
            settle_unbound(binder, mention, anchor);
    } else if (!tree_exists(gone, NOW)) {
        /* A name that only some sample had, or that code still uses, is of a file made elsewhere.
         */
        bool is_sample = !found->then.is_firm && !is_listed_among_own(binder, mention) &&
                         (gone->purpose == PURPOSE_FIXTURE || gone->purpose == PURPOSE_VENDORED);
        /* `Suite/Case` may name a test, wherever its file is. */
        bool lacks_ending = mention->form == MENTION_PATH && gone->purpose == PURPOSE_TEST &&
                            !text_equal(gone->name, path_name(mention->name));

        /* A bare name that is still somewhere is wrong only in a list of what stands in one place.
         */
        if (found->now.outcome == BINDING_MOVED && found->now.file->purpose == PURPOSE_LIVE &&
            !strchr(mention->name, '/') && mention->form == MENTION_PATH &&
            !is_listed_among_own(binder, mention))
            return;
        say_removed(binder, mention, gone, anchor);
        anchor->level = is_sample || lacks_ending ? LEVEL_SUSPECT : LEVEL_DEAD;
    }
    /* Many a repository has had some `src/App.tsx`. */
    if (anchor->level == LEVEL_DEAD && mention->form != MENTION_LINK &&
        passage_is_generic(binder, mention->passage) &&
        (!is_named_in_full(binder, mention, anchor->file) || !strchr(anchor->file, '/') ||
         (found->when == NO_MOMENT && mention->passage->is_code)))
        anchor->level = LEVEL_SUSPECT;
    /* A module's name may be that of a task, or of a class that has gone into another file. */
    if (mention->form == MENTION_MODULE && !mention->passage->is_code &&
        source_still_says(binder, anchor->text, false))
        anchor->level = LEVEL_FINE;

    /* What source still names may be made at run time, unless it was a file of just that path. */
    bool was_tracked = found->is_as_written &&
                       !binder_matches(binder, "tool-folder", span_of(mention->name)) &&
                       (strchr(relative_name(mention), '/') ||
                        (found->then.is_firm &&
                         (mention->passage->is_code || is_listed_among_own(binder, mention))));

    if (anchor->level == LEVEL_DEAD && mention->form == MENTION_PATH && !anchor->now &&
        !was_tracked && source_still_says(binder, relative_name(mention), false))
        anchor->level = LEVEL_SUSPECT;
}

const struct mention_rules rules_for_paths = {ANCHOR_PATH, false, bind_path, settle_path};
