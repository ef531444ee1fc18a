/* Paths that did not bind when they were written: which of them are plainly of this root. */
#include "anchor/bind/paths.h"
#include "base/path.h"

#include <string.h>

/* A drawing of a tree is taken to be of this repository if so many of its entries are found. */
enum { LEAST_TREE_ENTRIES = 3, LEAST_TREE_PERCENT = 40, SURE_TREE_PERCENT = 75 };

/* A path that lacks more folders than this was shortened on purpose. */
enum { MOST_LEFT_OUT = 2 };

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
    const char *name = path_mentioned(mention),
               *folder = path_parent(binder->arena, path_without_dots(name));
    struct tree_entries alike = tree_named(&binder->tree, path_name(name));
    const struct tree_entry *found = NULL;

    ARRAY_EACH (entry, &alike) {
        bool is_near =
            *folder ? entry_has_tail((*entry)->parent, folder) ||
                          text_equal_nocase((*entry)->path, name)
                    : !passage_is_generic(binder, mention->passage) &&
                          path_is_meant(binder, mention,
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

/* Whether two names differ by a final `s`, a first dot, or one letter of many. */
static bool is_a_slip_for(struct binder *binder, const char *written, const char *real)
{
    enum { LEAST_FOR_A_TYPO = 10 };
    size_t length = strlen(written);

    if (text_equal(real, arena_printf(binder->arena, "%ss", written)) ||
        text_equal(written, arena_printf(binder->arena, "%ss", real)))
        return true;
    if (*written == '.' && strchr(written + 1, '.') && text_equal(written + 1, real))
        return true;
    return length >= LEAST_FOR_A_TYPO && !strpbrk(written, "0123456789") && *written == *real &&
           text_equal(strrchr(written, '.'), strrchr(real, '.')) &&
           text_distance(written, real) == 1;
}

/* Returns what stands in its folder under the same name but for a slip. */
static const struct tree_entry *find_slip(struct binder *binder, const struct mention *mention)
{
    struct strings paths = paths_meant(binder, mention);

    if (!strchr(mention->name, '/') && *mention->name != '.')
        return NULL;
    ARRAY_EACH (path, &paths) {
        const char *above = path_parent(binder->arena, *path);
        const struct tree_entry *folder =
            *above ? map_get(&binder->tree.by_path, above) : binder->tree.root;

        if (!folder)
            continue;
        ARRAY_EACH (entry, &folder->children)
            if (is_a_slip_for(binder, path_name(*path), (*entry)->name) && tree_exists(*entry, NOW))
                return *entry;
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
    return wanted.count > 2 && found == wanted.count && all.count <= wanted.count + MOST_LEFT_OUT &&
           text_equal(all.items[0], wanted.items[0]) &&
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
    /* A rule may say where things are to go, once there are any. */
    if (mention->passage->role == ROLE_RULE &&
        !binder_matches(binder, "file-ending", span_of(mention->name)))
        return false;
    if (!strchr(mention->name, '/'))
        return binder_matches(binder, "file-of-source", span_of(mention->name)) &&
               !tree_has_namesake(binder, mention->name) &&
               (stands_alone
                    ? is_listed_among_own(binder, mention)
                    : binder_matches(binder, "runs-tests", before) && strpbrk(mention->name, "-_"));
    bool is_run = binder_matches(binder, "runs-tests", before) || path_is_run(binder, mention);

    if (!folder)
        return ((stands_alone || is_run) && starts_in_source(binder, mention)) ||
               (stands_alone && mention_is_subject(mention) &&
                is_listed_among_own(binder, mention) &&
                binder_matches(binder, "folder-of-source", mention_text(mention)));
    /* A folder of one word that is found deep in the tree may be any namesake. */
    if (!path_is_meant(binder, mention,
                       path_join(binder->arena, folder->path, path_name(mention->name))) &&
        !strchr(path_parent(binder->arena, mention->name), '/'))
        return false;
    if (binder_matches(binder, "written-by-hand", span_of(mention->name)))
        return stands_alone || is_run;
    return stands_alone && (is_listed_among_own(binder, mention) ||
                            (binder_matches(binder, "folder-of-source", mention_text(mention)) &&
                             folder->purpose <= PURPOSE_TEST));
}

/* `./deploy.sh`, as the program of a command, in a folder that is there. */
static bool is_a_script_to_run(struct binder *binder, const struct mention *mention)
{
    struct strings paths = paths_meant(binder, mention);
    struct span before = span_slice(mention->passage->text, 0, mention->start);

    return span_starts_with(mention_text(mention), "./") && text_ends_with(mention->name, ".sh") &&
           binder_matches(binder, "opens-command", before) &&
           !passage_is_generic(binder, mention->passage) &&
           tree_is_folder(
               map_get(&binder->tree.by_path, path_parent(binder->arena, paths.items[0])), NOW);
}

/* A command that is written for any repository asks for `@requirements.txt` in case there is one.
 */
static bool is_an_import_if_any(struct binder *binder, const struct mention *link)
{
    return link->phrase && *link->phrase == '@' && !strchr(link->name, '/') &&
           passage_is_generic(binder, link->passage);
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

/* Whether it is a file of source in a drawing that is headed as the project's own, however little
 * of that is right. */
static bool is_source_of_the_layout(struct binder *binder, const struct mention *mention)
{
    return !passage_is_generic(binder, mention->passage) &&
           binder_matches(binder, "layout-heading", span_of(mention->passage->headings)) &&
           binder_matches(binder, "source-in-a-folder", span_of(mention->name)) &&
           path_is_meant(binder, mention,
                         path_join(binder->arena, folder_of(binder, mention)->path,
                                   path_name(mention->name)));
}

/* Whether an entry is missing from a folder that is there, in a drawing that is mostly right. The
 * drawing's first line may be a name for the top. */
static bool is_missed_by_its_tree(struct binder *binder, const struct mention *mention)
{
    const char *folder = path_parent(binder->arena, mention->name);

    if (folder_of(binder, mention))
        return is_tree_of_this_root(binder, mention->passage) ||
               is_source_of_the_layout(binder, mention);
    return !strchr(folder, '/') && !tree_named(&binder->tree, folder).count &&
           tree_share_found(binder, mention->passage) >= SURE_TREE_PERCENT;
}

void settle_unbound_path(struct binder *binder, const struct mention *mention,
                         struct anchor *anchor)
{
    const struct tree_entry *removed = path_find_removed(binder, mention),
                            *near = find_near_miss(binder, mention);
    bool has_parts = strchr(path_without_dots(path_mentioned(mention)), '/');

    /* `shop/cart.Line` and `shop/cart_*` name something in or beside a file. */
    if (binder_matches(binder, "no-file-name", span_of(mention->name)))
        near = NULL;
    if (!near)
        near = find_longer_way(binder, path_mentioned(mention));
    if (!near)
        near = find_slip(binder, mention);
    /* An address, or a folder on a user's machine, is no slip for what the repository has. */
    if (mention->form == MENTION_PATH && near &&
        !text_equal_nocase(near->path, path_mentioned(mention)) &&
        (*mention->name == '/' || binder_matches(binder, "tool-folder", span_of(mention->name))))
        near = NULL;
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
        bool is_sure = has_parts || mention->form == MENTION_LINK ||
                       (binder_matches(binder, "file-of-source", span_of(mention->name)) &&
                        is_listed_among_own(binder, mention)) ||
                       (mention->form == MENTION_TREE_ENTRY &&
                        tree_share_found(binder, mention->passage) >= SURE_TREE_PERCENT);

        is_sure &= !path_may_name_a_test(mention, removed);
        path_say_removed(binder, mention, removed, anchor);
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
                (*mention->name != '/' ||
                 (text_ends_with(mention->name, ".md") && folder_of(binder, mention))) &&
                !is_an_import_if_any(binder, mention)) ||
               is_plainly_a_file_here(binder, mention) || is_a_script_to_run(binder, mention)) {
        anchor->level = LEVEL_DEAD;
    }
    if (!anchor->file)
        anchor->file = paths_meant(binder, mention).items[0];
}
