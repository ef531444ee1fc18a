#include "merge/tree.h"

#include "base/hash.h"
#include "base/path.h"
#include "belief/ledger.h"
#include "merge/stamps.h"
#include "note/edit.h"

enum { SUFFIX_DIGITS = 4 };

static bool is_free(const struct tree_merge *tree, const char *path)
{
    ARRAY_EACH (file, tree)
        if (text_equal((*file)->path, path))
            return false;
    return !tree->is_taken(path, tree->context);
}

struct tree_file *tree_add_beside(struct tree_merge *tree, const struct tree_file *like,
                                  struct span bytes)
{
    struct tree_file *file = arena_alloc(tree->arena, sizeof *file);
    const char *extension = strrchr(like->path, '.');

    *file = (struct tree_file){like->path, like->kind, .in_graveyard = like->in_graveyard};
    for (size_t digits = SUFFIX_DIGITS; !is_free(tree, file->path); digits++)
        file->path = arena_printf(
            tree->arena, "%.*s-%s%s", (int)(extension - like->path), like->path,
            hash_hex(tree->arena,
                     span_of(arena_printf(tree->arena, "%s %zu",
                                          hash_hex(tree->arena, bytes, HASH_DIGITS), digits)),
                     SUFFIX_DIGITS),
            extension);
    ARRAY_PUSH(tree->arena, tree, file);
    return file;
}

static void add_names(struct map *names, struct arena *arena, const json_t *list)
{
    struct strings strings = json_strings(arena, list);

    ARRAY_EACH (name, &strings)
        map_put(names, arena, arena_strdup(arena, *name), names);
}

/* Finds what the sides have purged, and the words with which they have replaced others. */
static void read_news(struct merge *merge, const struct tree_file *file, int side)
{
    struct arena *scratch = arena_new();
    struct ledger ledger;

    ledger_parse(&ledger, scratch, file->versions[side], INT64_MAX);
    ARRAY_EACH (entry, &ledger) {
        if (text_equal(entry->type, ENTRY_PURGE)) {
            add_names(&merge->purged, merge->arena, json_object_get(entry->json, "memories"));
            add_names(&merge->purged, merge->arena, json_object_get(entry->json, "wordings"));
        } else if (!entry->withdrawn && (json_object_get(entry->json, "supersedes") ||
                                         json_object_get(entry->json, "parent"))) {
            add_names(&merge->replacements, merge->arena, json_object_get(entry->json, "words"));
        }
    }
    arena_free(scratch);
}

static void merge_one(struct tree_merge *tree, struct tree_file *file, struct merge merge)
{
    struct arena *arena = tree->arena;

    merge.path = file->path;
    file->merged = merge_file(&merge, file->kind, file->versions);
    if (merge.clash)
        ARRAY_PUSH(arena, &tree->clashes, arena_printf(arena, "%s: %s", file->path, merge.clash));
    ARRAY_EACH (remark, &merge.remarks)
        ARRAY_PUSH(arena, &tree->remarks, arena_printf(arena, "%s: %s", file->path, *remark));
    ARRAY_EACH (alias, &merge.aliases)
        ARRAY_PUSH(arena, &tree->aliases, *alias);
    if (!merge.survivors.data)
        return;

    struct tree_file *rest = tree_add_beside(tree, file, merge.survivors);

    rest->merged = merge.survivors;
    ARRAY_PUSH(arena, &tree->remarks,
               arena_printf(arena, "%s: one side buried it; what the other added is now in %s",
                            file->path, rest->path));
}

struct tombstone {
    struct tree_file *file;
    struct note note;
};

/* One that leads to a replacement says more, and one that is still in its place has more. */
static int rank_of(const struct tombstone *tombstone)
{
    return 2 * (json_object_get(tombstone->note.stamp.keys, "superseded_by") != NULL) +
           !tombstone->file->in_graveyard;
}

static void give_way(struct tombstone *tombstone, struct arena *arena)
{
    struct stamping stamping = {.changes = stamp_identity_removal(arena)};
    struct note note;
    struct span bytes;

    if (tombstone->file->in_graveyard) {
        tombstone->file->merged = (struct span){0};
        return;
    }
    note_stamp(&note, arena, &tombstone->note, &stamping, 1);
    if (!error_failed(encoding_encode(&bytes, arena, note.encoding, note.text)))
        tombstone->file->merged = bytes;
}

/* Each side may have buried one memory in a place of its own. Its ledger tells of both burials. */
static void unite_tombstones(struct tree_merge *tree)
{
    struct map by_id = {0};

    ARRAY_EACH (file, tree) {
        struct tombstone *found = arena_alloc(tree->arena, sizeof *found);

        found->file = *file;
        if ((*file)->kind != MERGE_NOTE || !(*file)->merged.data ||
            (*file)->merged.length > NOTE_SIZE_LIMIT ||
            error_failed(note_read(&found->note, tree->arena, (*file)->merged)))
            continue;

        const char *id = json_get_text(found->note.stamp.keys, "id");
        struct tombstone *known = map_get(&by_id, id);

        if (!id || !stamp_is_dead(found->note.stamp.keys))
            continue;
        if (known && rank_of(known) >= rank_of(found)) {
            give_way(found, tree->arena);
            continue;
        }
        if (known)
            give_way(known, tree->arena);
        map_put(&by_id, tree->arena, id, found);
    }
}

void merge_tree(struct tree_merge *tree)
{
    struct merge merge = {.arena = tree->arena, .keep = tree->keep, .may_split = true};

    ARRAY_EACH (file, tree)
        for (int side = OURS; side <= THEIRS; side++)
            if ((*file)->kind == MERGE_LEDGER &&
                !span_equal((*file)->versions[side], (*file)->versions[BASE]))
                read_news(&merge, *file, side);
    tree_follow_renames(tree);
    tree_part_namesakes(tree);
    for (size_t i = 0, count = tree->count; i < count; i++)
        merge_one(tree, tree->items[i], merge);
    unite_tombstones(tree);
}
