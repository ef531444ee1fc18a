/* Paths, links, imports and the entries of directory trees. */
#include "anchor/bind/paths.h"

#include "base/path.h"
#include "vault/agent_files.h"

#include <string.h>

enum { MOST_IN_A_WAY = 6 };

const char *path_mentioned(const struct mention *mention)
{
    return mention->name + (*mention->name == '/');
}

struct strings paths_meant(struct binder *binder, const struct mention *mention)
{
    struct arena *arena = binder->arena;
    const char *name = path_mentioned(mention), *folder = mention->passage->folder;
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
    if (mention->form != MENTION_TREE_ENTRY)
        return paths;
    /* That name may come with the whole way to it on its writer's machine. */
    size_t skipped =
        binder_matches(binder, "home-folder", span_of(mention->name)) ? MOST_IN_A_WAY : 1;

    for (; skipped-- && (name = strchr(name, '/'));) {
        name++;
        if (!skipped ||
            map_get(&binder->tree.by_path, arena_strndup(arena, name, strcspn(name, "/"))))
            ARRAY_PUSH(arena, &paths, name);
    }
    return paths;
}

bool path_is_meant(struct binder *binder, const struct mention *mention, const char *path)
{
    struct strings paths = paths_meant(binder, mention);

    return strings_contain(&paths, path);
}

const char *path_without_dots(const char *name)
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

bool entry_has_tail(const struct tree_entry *entry, const char *tail)
{
    if (path_ends_with(span_of(entry->path), span_of(tail)))
        return true;
    if (text_ends_with(entry->name, ".md") && path_ends_with(stem_of(entry->path), span_of(tail)))
        return true;
    if (text_ends_with(tail, ".js") && strstr(entry->name, ".ts"))
        return path_ends_with(stem_of(entry->path), stem_of(tail));
    return strchr(tail, '/') && path_ends_with(stem_of(entry->path), span_of(tail));
}

static const struct tree_entry *find_by_tail(struct binder *binder, const char *tail,
                                             bool is_folder, moment when)
{
    struct tree_entries alike = tree_named(&binder->tree, path_name(tail));
    const struct tree_entry *best = NULL;

    ARRAY_EACH (entry, &alike)
        if (entry_has_tail(*entry, tail) && tree_exists(*entry, when) &&
            (!is_folder || tree_is_folder(*entry, when) ||
             path_is_beyond_sight(binder, (*entry)->path, when)) &&
            (!best || (*entry)->purpose < best->purpose))
            best = *entry;
    return best;
}

bool tree_has_namesake(struct binder *binder, const char *name)
{
    struct tree_entries alike = tree_named(&binder->tree, name);

    ARRAY_EACH (entry, &alike)
        if (tree_exists(*entry, NOW))
            return true;
    return false;
}

bool path_is_beyond_sight(struct binder *binder, const char *path, moment when)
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

static bool is_written_as_folder(const struct mention *mention)
{
    return mention->passage->text.data[mention->end - 1] == '/';
}

bool path_may_name_a_test(const struct mention *mention, const struct tree_entry *gone)
{
    return gone->purpose == PURPOSE_TEST && !text_equal(gone->name, path_name(mention->name));
}

bool path_is_run(struct binder *binder, const struct mention *mention)
{
    return binder_matches(binder, "runs-file",
                          span_slice(mention->passage->text, 0, mention->start));
}

struct binding bind_path(struct binder *binder, const struct mention *mention, moment when)
{
    struct strings paths = paths_meant(binder, mention);
    const char *name = path_without_dots(path_mentioned(mention));
    const struct tree_entry *found;
    /* `tools/` is no way to write `tools.ts`. */
    bool is_folder = is_written_as_folder(mention);
    bool once_had_it = false;

    ARRAY_EACH (path, &paths) {
        found = map_get(&binder->tree.by_path, *path);
        if (**path && (is_folder ? tree_is_folder(found, when) : tree_exists(found, when)))
            return (struct binding){
                .outcome = BINDING_HOLDS, .is_firm = true, .is_exact = true, .file = found};
        once_had_it |= found != NULL;
    }
    /* `/deploy` is a command of an agent, whichever kind of file defines it. */
    if (when == NOW && *mention->name == '/' && !strchr(name, '/') &&
        tree_has_namesake(binder, name))
        return (struct binding){.outcome = BINDING_UNSURE};
    found = find_by_tail(binder, name, is_folder, when);
    if (!found && mention->form == MENTION_TREE_ENTRY && strchr(name, '/') &&
        !tree_named(&binder->tree, arena_strndup(binder->arena, name, strcspn(name, "/"))).count)
        found = find_by_tail(binder, strchr(name, '/') + 1, false, when);
    /* `a.js` is how `a.ts` is imported, unless the project has had a file of just that name. */
    if (found && when == NOW && !mention->passage->is_code && text_ends_with(name, ".js") &&
        !text_ends_with(found->name, ".js") &&
        map_get(&binder->tree.by_path,
                path_join(binder->arena, found->parent->path, path_name(name))))
        return (struct binding){.outcome = BINDING_ABSENT};
    if (found) {
        bool has_moved =
            when == NOW && once_had_it && text_ends_with(found->path, name) &&
            (strchr(name, '/') || is_strict_link(mention) || path_is_run(binder, mention) ||
             (is_folder && mention_is_subject(mention) && mention->form == MENTION_PATH) ||
             found->purpose == PURPOSE_TEST || found->purpose == PURPOSE_FIXTURE);

        return (struct binding){.outcome = has_moved ? BINDING_MOVED : BINDING_HOLDS,
                                .file = found};
    }
    ARRAY_EACH (path, &paths)
        if (path_is_beyond_sight(binder, *path, when))
            return (struct binding){.outcome = BINDING_UNSURE};
    if (text_starts_with(paths.items[0], "..") || !*paths.items[0])
        return (struct binding){.outcome = BINDING_UNSURE};
    return (struct binding){.outcome = BINDING_ABSENT};
}

const struct tree_entry *path_find_removed(struct binder *binder, const struct mention *mention)
{
    const char *name = path_without_dots(path_mentioned(mention));
    struct tree_entries alike = tree_named(&binder->tree, path_name(name));
    const struct tree_entry *latest = NULL;

    ARRAY_EACH (entry, &alike)
        if (entry_has_tail(*entry, name) && !tree_exists(*entry, NOW) &&
            (!latest || tree_last_seen(*entry) < tree_last_seen(latest)))
            latest = *entry;
    return latest && tree_last_seen(latest) != NO_MOMENT ? latest : NULL;
}

/* Returns the text that names `moved` in the way that the mention named `gone`, or NULL. */
static const char *restate_path(struct binder *binder, const struct mention *mention,
                                const struct tree_entry *gone, const struct tree_entry *moved)
{
    struct arena *arena = binder->arena;
    const char *written = span_copy(arena, mention_text(mention)), *name = path_mentioned(mention);
    const char *slash = text_ends_with(written, "/") ? "/" : "";

    if (strpbrk(moved->path, " \t\r\n`|<>*\\\"'") || mention->form == MENTION_MODULE ||
        !text_ends_with(gone->path, path_without_dots(name)))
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

void path_say_removed(struct binder *binder, const struct mention *mention,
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
    /* What was only put away in `.old/` or `archive/` is no longer what the note means. Nor is what
     * has both another folder and another name sure to be. */
    if (is_sure && (moved->parent == gone->parent || text_equal(moved->name, gone->name)) &&
        !binder_matches(binder, "put-away", span_of(moved->path)))
        anchor->fix = restate_path(binder, mention, gone, moved);
}

/* Whether it is a name for the top of a drawing, or what a command is given only to show how. */
static bool may_stand_for_another(struct binder *binder, const struct mention *mention)
{
    const struct note_passage *own = mention->passage;

    if (binder_matches(binder, "example-file", span_of(mention->name)) &&
        !mention_is_subject(mention))
        return true;
    if (mention->form == MENTION_PATH && own->is_code && own->claim &&
        own->claim->form == CLAIM_COMMAND)
        return binder_matches(binder,
                              passage_is_generic(binder, own) ? "usual-source" : "usual-input",
                              span_of(mention->name));
    if (mention->form != MENTION_TREE_ENTRY || strchr(mention->name, '/') ||
        own->position + 1 == binder->passages.count)
        return false;

    const struct mention *next = binder->passages.items[own->position + 1]->mentions.items[0];

    return next->anchor.state == ANCHOR_HOLDS && path_within(next->name, mention->name) &&
           next->is_exact;
}

/* In "`web/src/cart/` and `src/tax/`", the second path starts where the first does. */
static bool line_gives_the_start(struct binder *binder, const struct mention *mention,
                                 const struct tree_entry *file)
{
    const char *start =
        arena_strndup(binder->arena, file->path,
                      strlen(file->path) - strlen(path_without_dots(path_mentioned(mention))));

    ARRAY_EACH (other, &mention->passage->mentions)
        if ((*other)->form <= MENTION_TREE_ENTRY && (*other)->is_exact && *start &&
            text_starts_with((*other)->anchor.file, start))
            return true;
    return false;
}

/* For a path that bound, and whose file or folder is gone. */
static void settle_gone(struct binder *binder, const struct case_file *found, struct anchor *anchor)
{
    const struct mention *mention = found->mention;
    const struct tree_entry *gone = found->then.file;
    bool is_listed = is_listed_among_own(binder, mention);

    /* A bare name that is still somewhere is wrong only in a list of what one place holds. */
    if (found->now.outcome == BINDING_MOVED && found->now.file->purpose == PURPOSE_LIVE &&
        !strchr(mention->name, '/') && mention->form == MENTION_PATH && !is_listed &&
        !path_is_run(binder, mention))
        return;

    if (found->now.outcome == BINDING_MOVED &&
        line_gives_the_start(binder, mention, found->now.file))
        return;

    /* A name that only some sample had is of a file made elsewhere. */
    bool is_sample = !found->then.is_firm && !is_listed &&
                     (gone->purpose == PURPOSE_FIXTURE || gone->purpose == PURPOSE_VENDORED);
    bool lacks_ending = mention->form == MENTION_PATH && path_may_name_a_test(mention, gone);

    path_say_removed(binder, mention, gone, anchor);
    anchor->level = is_sample || lacks_ending ? LEVEL_SUSPECT : LEVEL_DEAD;
}

/* A skill may be written for any repository, and many a one has had some `src/App.tsx`. */
static bool may_be_of_another_root(struct binder *binder, const struct case_file *found,
                                   const char *file)
{
    const struct mention *mention = found->mention;

    if (mention->form == MENTION_LINK || !passage_is_generic(binder, mention->passage))
        return false;
    return !path_is_meant(binder, mention, file) || !strchr(file, '/') || *mention->name == '/' ||
           (found->when == NO_MOMENT && mention->passage->is_code);
}

/* What source still names may be made at run time, unless it was a file of just that path. */
static bool may_be_made_at_run_time(struct binder *binder, const struct case_file *found)
{
    const struct mention *mention = found->mention;
    bool is_plainly_meant =
        strchr(path_mentioned(mention), '/') ||
        (found->then.is_firm && (mention->passage->is_code || is_written_as_folder(mention) ||
                                 is_listed_among_own(binder, mention)));

    if (binder_matches(binder, "source-in-a-folder", span_of(mention->name)))
        return false;
    if (found->is_as_written && is_plainly_meant &&
        !binder_matches(binder, "tool-folder", span_of(mention->name)))
        return false;
    return mention->form == MENTION_PATH &&
           source_still_says(binder, path_mentioned(mention), false);
}

/* In a drawing, what has moved with a folder above it is right as soon as that line is. */
static bool went_with_its_folder(struct binder *binder, const struct mention *mention,
                                 const struct anchor *anchor)
{
    const struct note_passage *own = mention->passage;

    if (mention->form != MENTION_TREE_ENTRY || !anchor->now || !anchor->file)
        return false;
    for (size_t i = own->position; i-- > 0;) {
        const struct note_passage *above = binder->passages.items[i];
        const struct anchor *folder = &above->mentions.items[0]->anchor;

        if (above->note != own->note || above->block != own->block)
            break;
        if (folder->level != LEVEL_DEAD || !folder->now || !folder->file)
            continue;

        const char *rest = path_within(anchor->file, folder->file);

        if (rest && text_equal(rest, path_within(anchor->now, folder->now)))
            return true;
    }
    return false;
}

static void settle_path(struct binder *binder, const struct case_file *found, struct anchor *anchor)
{
    const struct mention *mention = found->mention;

    if (found->now.outcome == BINDING_ABSENT && path_is_ignored(binder, found))
        return;
    /* A module's name may be that of a task, or of a class that has gone into another file. */
    if (mention->form == MENTION_MODULE &&
        (found->when == NO_MOMENT ||
         (!mention->passage->is_code && source_still_says(binder, anchor->text, false))))
        return;
    if (found->when == NO_MOMENT)
        settle_unbound_path(binder, mention, anchor);
    else if (!tree_exists(found->then.file, NOW))
        settle_gone(binder, found, anchor);
    if (anchor->level == LEVEL_DEAD && went_with_its_folder(binder, mention, anchor))
        anchor->level = LEVEL_FINE;
    if (anchor->level != LEVEL_DEAD)
        return;

    /* A first slash means the top. If it was not there, this is an address, or another machine's.
     */
    bool is_of_elsewhere = *mention->name == '/' && mention->form == MENTION_PATH &&
                           !path_is_meant(binder, mention, text_or(anchor->file, ""));

    if (is_of_elsewhere || may_stand_for_another(binder, mention) ||
        may_be_of_another_root(binder, found, anchor->file) ||
        ((!anchor->now || !strchr(mention->name, '/')) && may_be_made_at_run_time(binder, found)))
        anchor->level = LEVEL_SUSPECT;
}

const struct mention_rules rules_for_paths = {ANCHOR_PATH, false, bind_path, settle_path};
