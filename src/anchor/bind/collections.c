#include "anchor/bind/collections.h"

#include "world/keys.h"
#include "world/language.h"
#include "world/symbols.h"

#include <string.h>

enum {
    MOST_FILES_READ = 80,
    MOST_FILES_SEARCHED = 400,
    LEAST_IN_ONE_FILE = 6,
    MOST_FOLDERS_BY_NAME = 3
};

const struct tree_entry *mentioned_entry(struct binder *binder, const struct mention *mention)
{
    if (mention->form > MENTION_TREE_ENTRY || mention->anchor.state != ANCHOR_HOLDS)
        return NULL;
    return map_get(&binder->tree.by_path, mention->anchor.file);
}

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

void collections_add_folder(struct collections *all, const struct tree_entry *folder)
{
    struct arena *arena = all->binder->arena;
    struct strings files = {0}, folders = {0}, entries = {0}, named = {0};
    bool is_named = text_equal_nocase(folder->name, text_or(all->folder_name, all->noun));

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

    if (calls.count)
        files = calls;
    while (files.count && files.items[files.count - 1]->file->purpose != PURPOSE_LIVE)
        files.count--;
    if (files.count > MOST_FILES_SEARCHED)
        return;
    tree_load(&binder->tree, &files);
    ARRAY_EACH (version, &files) {
        const struct regex_matches *matches =
            binder_matches_in(binder, "declared-by-noun", *version);
        struct strings here = {0};

        ARRAY_EACH (match, matches) {
            if (!text_equal_nocase(span_copy(binder->arena, match->groups[1]), all->singular))
                continue;

            const char *name =
                match->groups[2].data
                    ? span_copy(binder->arena, match->groups[2])
                    : arena_printf(binder->arena, "%s %zu", (*version)->file->path, match->start);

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

/* Adds the folders that are named after what is counted. A small number agrees with one by chance,
 * so for that the heading must speak of the thing too. */
static void add_folders_named_so(struct collections *all, const struct mention *mention)
{
    struct binder *binder = all->binder;
    const char *name = all->noun;
    struct tree_entries folders = {0};

    if (mention->holder && binder_matches(binder, "any-things", span_of(name)))
        name = arena_printf(binder->arena, "%ss", mention->holder);
    if (mention->number.number < LEAST_UNLIKELY_COUNT &&
        !strcasestr(mention->passage->headings, noun_in_singular(binder->arena, name)))
        return;
    /* `tools/` at the top holds the project's own scripts, and not the tools that it offers. */
    if (text_equal(name, "tools") && map_get(&binder->tree.by_path, name))
        return;
    if (binder_matches(binder, "translations", span_of(name)))
        name = "locales";

    struct tree_entries alike = tree_named(&binder->tree, name);

    all->singular = "";
    all->folder_name = name;
    ARRAY_EACH (entry, &alike)
        if ((*entry)->purpose <= PURPOSE_TEST && tree_is_folder(*entry, NOW))
            ARRAY_PUSH(binder->arena, &folders, *entry);
    for (size_t i = 0; folders.count <= MOST_FOLDERS_BY_NAME && i < folders.count; i++)
        collections_add_folder(all, folders.items[i]);
}

struct collections collections_for(struct binder *binder, const struct mention *mention,
                                   moment when)
{
    const char *noun = mention->form == MENTION_COUNT ? mention->name : "";

    struct collections all = {.binder = binder,
                              .when = when,
                              .noun = noun,
                              .singular = noun_in_singular(binder->arena, noun)};

    ARRAY_EACH (other, &mention->passage->mentions) {
        const struct tree_entry *entry = mentioned_entry(binder, *other);

        if (tree_is_folder(entry, when))
            collections_add_folder(&all, entry);
        else if (tree_version(entry, when) && text_equal(noun, "tests"))
            add_tests_in(&all, tree_version(entry, when));
        else if (tree_version(entry, when))
            add_from_keys(&all, tree_version(entry, when), mention->passage);
        else if ((*other)->form == MENTION_NAME && (*other)->anchor.state == ANCHOR_HOLDS)
            add_from_type(&all, *other);
    }
    if (!all.count && binder_matches(binder, "declarable", span_of(noun)))
        add_declared(&all);
    if (!all.count && *noun)
        add_folders_named_so(&all, mention);
    return all;
}
