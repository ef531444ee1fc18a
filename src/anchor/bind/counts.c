/* The length of a file, and how many and which things a folder, a key or a type holds. */
#include "anchor/bind/collections.h"

#include <math.h>
#include <string.h>

/* Files grow a little with every change. A length is right within the first share, and wrong only
 * beyond the second. */
#define LENGTH_RIGHT 0.10
#define LENGTH_WRONG 0.25

/* A folder holds a list if it has this many of its items. A larger one has no former count. */
enum { LEAST_IN_A_HOME = 4, MOST_FILES_READ = 80 };

enum { LONGEST_COUNTING = 300 };

static struct binding bind_length(struct binder *binder, const struct mention *mention, moment when)
{
    enum { REACH = 60 };
    struct file_version *version = NULL;

    ARRAY_EACH (other, &mention->passage->mentions)
        if ((*other)->form <= MENTION_TREE_ENTRY && (*other)->end <= mention->start &&
            (mention->start - (*other)->end < REACH || (*other)->form == MENTION_TREE_ENTRY))
            version = tree_version(mentioned_entry(binder, *other), when);
    if (!version)
        return (struct binding){.outcome = BINDING_UNSURE};

    struct span text = tree_text(&binder->tree, version);
    size_t lines = text.length ? text_line_at(text, text.length - 1) : 0;
    double off = fabs((double)lines - mention->number.number) / fmax(mention->number.number, 1);
    struct binding found = {.outcome = BINDING_UNSURE,
                            .is_firm = true,
                            .is_exact = off == 0,
                            .file = version->file,
                            .value = arena_printf(binder->arena, "%zu", lines)};

    if (off <= LENGTH_RIGHT)
        found.outcome = BINDING_HOLDS;
    else if (off > LENGTH_WRONG && lines)
        found.outcome = BINDING_DIFFERS;
    return found;
}

static void settle_length(struct binder *binder, const struct case_file *found,
                          struct anchor *anchor)
{
    if (found->when == NO_MOMENT)
        return;
    anchor->level = LEVEL_DEAD;
    anchor->now = anchor->fix = found->now.value;
    anchor->why = arena_printf(binder->arena, "is not the length of %s, which has %s lines",
                               found->now.file->path, found->now.value);
}

const struct mention_rules rules_for_lengths = {ANCHOR_COUNT, false, bind_length, settle_length};

static struct binding bind_count(struct binder *binder, const struct mention *mention, moment when)
{
    struct collections all = collections_for(binder, mention, when);
    struct binding best = {.outcome = all.count ? BINDING_DIFFERS : BINDING_UNSURE};

    ARRAY_EACH (collection, &all)
        if ((double)collection->members.count == mention->number.number && !best.is_firm)
            best = (struct binding){
                .outcome = BINDING_HOLDS,
                .is_firm = collection->is_plain,
                .file = collection->place,
                .name = collection->what,
                .value = arena_printf(binder->arena, "%zu", collection->members.count)};
    return best;
}

/* A count is often copied from an older text. Returns where it was right just before something was
 * added to a folder that is named after what is counted. */
static struct binding find_former_count(struct binder *binder, const struct mention *mention,
                                        const struct collections *all)
{
    const struct tree_entry *folder = all->count ? all->items[0].place : NULL;

    if (!folder || !text_equal_nocase(folder->name, mention->name) ||
        folder->children.count > MOST_FILES_READ)
        return (struct binding){0};
    ARRAY_EACH (child, &folder->children) {
        const struct tree_entry *file = *child;

        while (!file->versions.count && file->children.count)
            file = file->children.items[0];

        moment added = file->versions.count ? file->versions.items[file->versions.count - 1]->oldest
                                            : NO_MOMENT;
        struct collections then = {
            .binder = binder, .when = added + 1, .noun = mention->name, .singular = ""};

        if (added >= binder->tree.commits.count - 1)
            continue;
        collections_add_folder(&then, folder);
        if (then.count && (double)then.items[0].members.count == mention->number.number)
            return (struct binding){.is_firm = true, .file = folder, .name = then.items[0].what};
    }
    return (struct binding){0};
}

static void settle_count(struct binder *binder, const struct case_file *found,
                         struct anchor *anchor)
{
    struct collections all = collections_for(binder, found->mention, NOW);
    struct binding then = found->then;
    bool is_small = found->mention->number.number < LEAST_UNLIKELY_COUNT;

    if (found->when == NO_MOMENT && *all.singular)
        then = find_former_count(binder, found->mention, &all);

    ARRAY_EACH (collection, &all) {
        if (collection->place != then.file || !text_equal(collection->what, then.name))
            continue;
        anchor->evidence = anchor->file = then.file->path;
        anchor->level =
            then.is_firm || (found->is_as_written && !is_small) ? LEVEL_DEAD : LEVEL_SUSPECT;
        /* In a long passage or a skill, a number may be of anything in it. */
        if ((is_small && found->mention->passage->text.length > LONGEST_COUNTING) ||
            (!then.is_firm && passage_is_generic(binder, found->mention->passage)))
            anchor->level = LEVEL_SUSPECT;
        anchor->now = arena_printf(binder->arena, "%zu", collection->members.count);
        anchor->why = arena_printf(binder->arena, "is no longer the count: %s has %s %s",
                                   *then.file->path ? then.file->path : "the source", anchor->now,
                                   collection->what);
    }
}

const struct mention_rules rules_for_counts = {ANCHOR_COUNT, true, bind_count, settle_count};

/* Whether a list may call that member of a place so. For `parsers/json_parser.py`, `json` will do.
 */
static bool is_called(struct arena *arena, const char *member, const struct tree_entry *place,
                      const char *name)
{
    const char *stem = package_key(arena, arena_strndup(arena, member, strcspn(member, ".")));
    const char *key = package_key(arena, name);

    return text_starts_with(stem, key) &&
           (!stem[strlen(key)] ||
            text_equal_nocase(stem + strlen(key), noun_in_singular(arena, place->name)));
}

static bool has_member(struct arena *arena, const struct collection *collection, const char *name)
{
    ARRAY_EACH (member, &collection->members)
        if (is_called(arena, *member, collection->place, name))
            return true;
    return false;
}

/* Adds the folders that hold the most items of a list, which may name no folder. */
static void add_homes_of_items(struct collections *all, const struct mention *mention)
{
    struct binder *binder = all->binder;
    struct map votes = {0};

    ARRAY_EACH (item, &mention->passage->mentions) {
        struct tree_entries alike = tree_named(&binder->tree, (*item)->name);

        if ((*item)->form != MENTION_MEMBER || *item == mention)
            continue;
        ARRAY_EACH (entry, &alike) {
            size_t *count =
                map_ensure(&votes, binder->arena, (*entry)->parent->path, sizeof *count);

            if (tree_exists(*entry, all->when) && (*entry)->purpose <= PURPOSE_TEST &&
                ++*count == LEAST_IN_A_HOME)
                collections_add_folder(all, (*entry)->parent);
        }
    }
}

/* A list is of a collection that has most of the list's other items. */
static struct binding bind_member(struct binder *binder, const struct mention *mention, moment when)
{
    struct collections all = collections_for(binder, mention, when);
    struct binding best = {.outcome = BINDING_UNSURE};

    if (!all.count)
        add_homes_of_items(&all, mention);
    ARRAY_EACH (collection, &all) {
        size_t others = 0, found = 0;

        ARRAY_EACH (other, &mention->passage->mentions) {
            if ((*other)->form != MENTION_MEMBER || *other == mention)
                continue;
            others++;
            found += has_member(binder->arena, collection, (*other)->name);
        }
        if (found < 2 || found * 2 < others)
            continue;
        if (has_member(binder->arena, collection, mention->name))
            return (struct binding){.outcome = BINDING_HOLDS,
                                    .is_firm = true,
                                    .file = collection->place,
                                    .name = mention->name,
                                    .value = collection->what};
        if (!best.is_firm)
            best = (struct binding){.outcome = BINDING_ABSENT,
                                    .is_firm = found >= LEAST_IN_A_HOME && found * 5 >= others * 4,
                                    .file = collection->place,
                                    .value = collection->what};
    }
    return best;
}

static void settle_member(struct binder *binder, const struct case_file *found,
                          struct anchor *anchor)
{
    bool was_bound = found->when != NO_MOMENT;
    const struct binding *home = was_bound ? &found->then : &found->now;

    /* An ordinary word may only describe what is there. */
    if (!was_bound && !(found->now.is_firm && strpbrk(found->mention->name, "-_")))
        return;

    /* What a file of that name held may now be in one of its neighbours. */
    bool may_live_on =
        tree_is_folder(home->file, NOW) &&
        source_still_says(binder, found->mention->name, !was_bound || !found->now.is_firm);

    anchor->level = may_live_on ? LEVEL_SUSPECT : LEVEL_DEAD;
    anchor->evidence = home->file->path;
    ARRAY_EACH (entry, &home->file->children)
        if (was_bound && tree_exists(*entry, found->when) && tree_last_seen(*entry) != NOW &&
            is_called(binder->arena, (*entry)->name, home->file, found->mention->name))
            anchor->commit = binder->tree.commits.items[tree_last_seen(*entry) - 1].id;
    anchor->why = arena_printf(binder->arena, "is %s among the %s in %s",
                               was_bound ? "no longer" : "not", home->value, home->file->path);
    if (may_live_on && !was_bound)
        anchor->level = LEVEL_FINE;
}

const struct mention_rules rules_for_members = {ANCHOR_LIST, false, bind_member, settle_member};
