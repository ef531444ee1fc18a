/* The length of a file, and how many and which things a folder, a key or a type holds. */
#include "anchor/binding.h"
#include "base/path.h"
#include "world/keys.h"
#include "world/language.h"
#include "world/symbols.h"

#include <math.h>
#include <string.h>

/* Files grow a little with every change. A length is right within the first share, and wrong only
 * beyond the second. */
#define LENGTH_RIGHT 0.10
#define LENGTH_WRONG 0.25

enum {
    MOST_FILES_READ = 80,
    MOST_FILES_SEARCHED = 400,
    LEAST_IN_ONE_FILE = 6,
    LEAST_IN_A_HOME = 4,
    MOST_FOLDERS_BY_NAME = 3
};

/* So large a count does not agree with a folder by chance. */
enum { LEAST_UNLIKELY = 8 };

/* Returns the file or folder that a path of the passage means, if it is there today. */
static const struct tree_entry *entry_of(struct binder *binder, const struct mention *mention)
{
    if (mention->form > MENTION_TREE_ENTRY || mention->anchor.state != ANCHOR_HOLDS)
        return NULL;
    return map_get(&binder->tree.by_path, mention->anchor.file);
}

static struct binding bind_length(struct binder *binder, const struct mention *mention, moment when)
{
    enum { REACH = 60 };
    struct file_version *version = NULL;

    ARRAY_EACH (other, &mention->passage->mentions)
        if ((*other)->form <= MENTION_TREE_ENTRY && (*other)->end <= mention->start &&
            (mention->start - (*other)->end < REACH || (*other)->form == MENTION_TREE_ENTRY))
            version = tree_version(entry_of(binder, *other), when);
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

/* Some things that can be counted or listed. */
struct collection {
    const struct tree_entry *place;
    const char *what; /* "files", "folders": with `place`, the same at every moment */
    bool is_plain;    /* the noun that is counted is plainly these */
    struct strings members;
};

struct collections {
    struct binder *binder;
    moment when;
    const char *noun, *singular; /* "" for a list */
    ARRAY_OF(struct collection);
};

static void add_collection(struct collections *all, struct collection collection)
{
    if (collection.members.count)
        ARRAY_PUSH(all->binder->arena, all, collection);
}

static void add_types_in_folder(struct collections *all, const struct tree_entry *folder)
{
    struct binder *binder = all->binder;
    struct file_versions files = {0};
    struct strings types = {0};
    struct regex_match match;

    ARRAY_EACH (child, &folder->children)
        if (tree_version(*child, all->when) && (*child)->purpose == PURPOSE_LIVE)
            ARRAY_PUSH(binder->arena, &files, tree_version(*child, all->when));
    if (files.count > MOST_FILES_READ)
        return;
    tree_load(&binder->tree, &files);
    ARRAY_EACH (version, &files) {
        for (size_t from = 0; regex_find(&match, binder_pattern(binder, "type"), (*version)->text,
                                         from) == REGEX_MATCH;
             from = match.end) {
            const char *name = span_copy(binder->arena, match.groups[1]);

            if (text_ends_with(text_lower(binder->arena, name), all->singular))
                ARRAY_PUSH(binder->arena, &types, name);
        }
    }
    add_collection(all,
                   (struct collection){
                       folder,
                       arena_printf(binder->arena, "types whose names end in '%s'", all->singular),
                       true, types});
}

static void gather_sources(struct strings *names, struct collections *all,
                           const struct tree_entry *folder)
{
    ARRAY_EACH (child, &folder->children) {
        const struct file_version *version = tree_version(*child, all->when);
        const struct language *language = version ? language_of((*child)->path) : NULL;

        if (language && !language->is_settings)
            ARRAY_PUSH(all->binder->arena, names, (*child)->name);
        gather_sources(names, all, *child);
    }
}

static void add_files_below(struct collections *all, const struct tree_entry *folder)
{
    struct strings sources = {0}, tests = {0};

    gather_sources(&sources, all, folder);
    ARRAY_EACH (name, &sources)
        if (strcasestr(*name, "test") && !text_equal(*name, "conftest.py"))
            ARRAY_PUSH(all->binder->arena, &tests, *name);
    add_collection(all, (struct collection){folder, "files of source", true, sources});
    add_collection(all, (struct collection){folder, "files of tests", true, tests});
}

static void add_tests_in(struct collections *all, struct file_version *version)
{
    struct span text = tree_text(&all->binder->tree, version);
    struct strings tests = {0};
    struct regex_match match;

    for (size_t from = 0;
         regex_find(&match, binder_pattern(all->binder, "opens-test"), text, from) == REGEX_MATCH;
         from = match.end)
        ARRAY_PUSH(all->binder->arena, &tests, "");
    add_collection(all, (struct collection){version->file, "tests", true, tests});
}

static void add_from_folder(struct collections *all, const struct tree_entry *folder)
{
    struct arena *arena = all->binder->arena;
    struct strings files = {0}, folders = {0}, entries = {0}, named = {0};
    bool is_named = text_equal_nocase(folder->name, all->noun);

    ARRAY_EACH (child, &folder->children) {
        const char *name = (*child)->name;

        if (!tree_exists(*child, all->when))
            continue;
        if (*all->singular && strcasestr(name, all->singular))
            ARRAY_PUSH(arena, &named, name);
        if (!tree_version(*child, all->when))
            ARRAY_PUSH(arena, &folders, name);
        else
            ARRAY_PUSH(arena, &files, name);
        if (!binder_matches(all->binder, "no-member", span_of(name)))
            ARRAY_PUSH(arena, &entries, name);
    }
    add_collection(all, (struct collection){folder, "entries",
                                            is_named || text_equal(all->noun, "modules"), entries});
    add_collection(all, (struct collection){
                            folder, "folders",
                            is_named || binder_matches(all->binder, "folders", span_of(all->noun)),
                            folders});
    add_collection(all, (struct collection){folder, "files",
                                            is_named || text_equal(all->noun, "files"), files});
    add_collection(all, (struct collection){
                            folder,
                            arena_printf(arena, "entries with '%s' in their names", all->singular),
                            true, named});
    if (text_equal(all->noun, "files"))
        add_files_below(all, folder);
    if (*all->singular)
        add_types_in_folder(all, folder);
}

static bool is_named_by_passage(const struct note_passage *passage, const char *name)
{
    ARRAY_EACH (mention, &passage->mentions)
        if ((*mention)->form == MENTION_NAME && text_equal((*mention)->name, name))
            return true;
    return false;
}

static void add_from_keys(struct collections *all, struct file_version *version,
                          const struct note_passage *passage)
{
    struct arena *arena = all->binder->arena;
    enum keys_format format = keys_format_of(version->file->path);
    struct keys keys;

    if (format == KEYS_NONE ||
        error_failed(keys_parse(&keys, arena, format, tree_bytes(&all->binder->tree, version))))
        return;
    for (size_t i = 0; i < keys.count; i++) {
        const struct key_entry *key = &keys.items[i];
        const char *name = key->path.items[key->path.count - 1];
        struct strings members = {0};

        if (!text_equal_nocase(name, all->noun) && !is_named_by_passage(passage, name))
            continue;
        for (const struct key_entry *item = key + 1;
             item < keys.items + keys.count && members.count < key->size; item++)
            if (item->parent == i)
                ARRAY_PUSH(arena, &members,
                           key->kind == KEY_LIST ? item->value
                                                 : item->path.items[item->path.count - 1]);
        add_collection(
            all, (struct collection){version->file,
                                     arena_printf(arena, "entries under %s", key_name(arena, key)),
                                     true, members});
    }
}

/* The members of an enum are the names that open the outermost lines of its body. */
static void add_from_type(struct collections *all, const struct mention *name)
{
    struct binder *binder = all->binder;
    struct file_version *version =
        tree_version(map_get(&binder->tree.by_path, name->anchor.file), all->when);

    if (!version || !name->is_exact)
        return;

    struct span text = tree_text(&binder->tree, version);
    struct definitions found = symbol_definitions(binder->arena, text, name->name);
    struct strings members = {0};
    struct regex_match match;
    size_t indent = 0;

    if (found.count != 1 ||
        !binder_matches(binder, "enum", text_line_around(text, found.items[0].offset)))
        return;

    struct span body = symbol_extent(text, found.items[0].offset);

    for (size_t from = 0;
         regex_find(&match, binder_pattern(binder, "member"), body, from) == REGEX_MATCH;
         from = match.end) {
        if (!indent)
            indent = match.groups[1].length;
        if (match.groups[1].length == indent)
            ARRAY_PUSH(binder->arena, &members, span_copy(binder->arena, match.groups[2]));
    }
    add_collection(all, (struct collection){
                            version->file, arena_printf(binder->arena, "members of %s", name->name),
                            true, members});
}

/* Things that source declares by the noun itself: `CREATE TABLE`, `@server.tool`, `registerTool(`,
 * and a manifest's `kind: CronJob`. They are counted in each file, and in all of them together. */
static void add_declared(struct collections *all)
{
    struct binder *binder = all->binder;
    struct file_versions files = word_index_find(binder->words, all->singular, all->when);
    struct file_versions calls = word_index_find(
        binder->words, arena_printf(binder->arena, "register%s", all->singular), all->when);
    struct strings everywhere = {0};
    struct regex *pattern = binder_pattern(binder, "declared-by-noun");
    struct regex_match match;

    if (calls.count)
        files = calls;
    while (files.count && files.items[files.count - 1]->file->purpose != PURPOSE_LIVE)
        files.count--;
    if (files.count > MOST_FILES_SEARCHED)
        return;
    tree_load(&binder->tree, &files);
    ARRAY_EACH (version, &files) {
        struct strings here = {0};

        for (size_t from = 0; regex_find(&match, pattern, (*version)->text, from) == REGEX_MATCH;
             from = match.end) {
            if (!text_equal_nocase(span_copy(binder->arena, match.groups[1]), all->singular))
                continue;

            const char *name =
                match.groups[2].data
                    ? span_copy(binder->arena, match.groups[2])
                    : arena_printf(binder->arena, "%s %zu", (*version)->file->path, match.start);

            ARRAY_PUSH(binder->arena, &here, name);
            ARRAY_PUSH(binder->arena, &everywhere, name);
        }
        strings_sort_unique(&here);
        if (here.count >= LEAST_IN_ONE_FILE)
            add_collection(all, (struct collection){(*version)->file, all->noun, true, here});
    }
    strings_sort_unique(&everywhere);
    add_collection(all, (struct collection){binder->tree.root, all->noun, true, everywhere});
}

const char *noun_in_singular(struct arena *arena, const char *noun)
{
    if (text_ends_with(noun, "ies"))
        return arena_printf(arena, "%.*sy", (int)(strlen(noun) - strlen("ies")), noun);
    return arena_strndup(arena, noun, strlen(noun) - text_ends_with(noun, "s"));
}

static struct collections collections_for(struct binder *binder, const struct mention *mention,
                                          moment when)
{
    const char *noun = mention->form == MENTION_COUNT ? mention->name : "";

    struct collections all = {.binder = binder,
                              .when = when,
                              .noun = noun,
                              .singular = noun_in_singular(binder->arena, noun)};
    struct tree_entries alike = tree_named(&binder->tree, noun), folders = {0};

    ARRAY_EACH (other, &mention->passage->mentions) {
        const struct tree_entry *entry = entry_of(binder, *other);

        if (tree_is_folder(entry, when))
            add_from_folder(&all, entry);
        else if (tree_version(entry, when) && text_equal(noun, "tests"))
            add_tests_in(&all, tree_version(entry, when));
        else if (tree_version(entry, when))
            add_from_keys(&all, tree_version(entry, when), mention->passage);
        else if ((*other)->form == MENTION_NAME && (*other)->anchor.state == ANCHOR_HOLDS)
            add_from_type(&all, *other);
    }
    if (!all.count && binder_matches(binder, "declarable", span_of(noun)))
        add_declared(&all);
    /* A folder that is only named after the noun counts where the heading speaks of it too. */
    if (all.count || !*noun ||
        !(strcasestr(mention->passage->headings, all.singular) ||
          binder_matches(binder, "folders", span_of(noun))))
        return all;
    all.singular = "";
    ARRAY_EACH (entry, &alike)
        if ((*entry)->purpose == PURPOSE_LIVE && tree_is_folder(*entry, NOW))
            ARRAY_PUSH(binder->arena, &folders, *entry);
    for (size_t i = 0; folders.count <= MOST_FOLDERS_BY_NAME && i < folders.count; i++)
        add_from_folder(&all, folders.items[i]);
    return all;
}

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
        add_from_folder(&then, folder);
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

    if (found->when == NO_MOMENT && *all.singular)
        then = find_former_count(binder, found->mention, &all);

    ARRAY_EACH (collection, &all) {
        if (collection->place != then.file || !text_equal(collection->what, then.name))
            continue;
        anchor->evidence = anchor->file = then.file->path;
        anchor->level = then.is_firm || (found->is_as_written &&
                                         found->mention->number.number >= LEAST_UNLIKELY)
                            ? LEVEL_DEAD
                            : LEVEL_SUSPECT;
        anchor->now = arena_printf(binder->arena, "%zu", collection->members.count);
        anchor->why = arena_printf(binder->arena, "is no longer the count: %s has %s %s",
                                   *then.file->path ? then.file->path : "the source", anchor->now,
                                   collection->what);
    }
}

const struct mention_rules rules_for_counts = {ANCHOR_COUNT, true, bind_count, settle_count};

static bool has_member(struct arena *arena, const struct collection *collection, const char *name)
{
    const char *key = package_key(arena, name);

    ARRAY_EACH (member, &collection->members)
        if (text_equal(key,
                       package_key(arena, arena_strndup(arena, *member, strcspn(*member, ".")))))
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
                add_from_folder(all, (*entry)->parent);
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
    struct tree_entries alike = tree_named(&binder->tree, found->mention->name);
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
    ARRAY_EACH (entry, &alike)
        if ((*entry)->parent == home->file && was_bound && tree_exists(*entry, found->when) &&
            tree_last_seen(*entry) != NOW)
            anchor->commit = binder->tree.commits.items[tree_last_seen(*entry) - 1].id;
    anchor->why = arena_printf(binder->arena, "is %s among the %s in %s",
                               was_bound ? "no longer" : "not", home->value, home->file->path);
    if (may_live_on && !was_bound)
        anchor->level = LEVEL_FINE;
}

const struct mention_rules rules_for_members = {ANCHOR_LIST, false, bind_member, settle_member};
