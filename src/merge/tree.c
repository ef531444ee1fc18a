#include "merge/tree.h"

#include "base/hash.h"
#include "base/path.h"
#include "belief/ledger.h"
#include "note/edit.h"
#include "note/inline.h"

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
            const char *text_hash = arena_strdup(merge->arena, text_or(entry->text_hash, ""));

            map_put(&merge->replacements, merge->arena, text_hash, text_hash);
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

struct merged_note {
    struct tree_file *file;
    struct note note;
};

struct merged_notes {
    ARRAY_OF(struct merged_note);
};

static struct merged_notes read_merged(const struct tree_merge *tree)
{
    struct merged_notes notes = {0};
    struct note note;

    ARRAY_EACH (file, tree)
        if ((*file)->kind == MERGE_NOTE && tree_read_note(&note, tree, *file, (*file)->merged))
            ARRAY_PUSH(tree->arena, &notes, (struct merged_note){*file, note});
    return notes;
}

static void rewrite(const struct merged_note *merged, struct arena *arena)
{
    struct span bytes;

    if (!error_failed(encoding_encode(&bytes, arena, merged->note.encoding, merged->note.text)))
        merged->file->merged = bytes;
}

/* One that leads to a replacement says more, and one that is still in its place has more. */
static int rank_of(const struct merged_note *tombstone)
{
    return 2 * (json_object_get(tombstone->note.stamp.keys, STAMP_SUPERSEDED_BY) != NULL) +
           !tombstone->file->in_graveyard;
}

static void give_way(struct merged_note *tombstone, struct arena *arena)
{
    struct stamping stamping = {.changes = stamp_identity_removal(arena)};

    note_stamp(&tombstone->note, arena, &tombstone->note, &stamping, 1);
    rewrite(tombstone, arena);
    if (tombstone->file->in_graveyard)
        tombstone->file->merged = (struct span){0};
}

/* Each side may have buried one memory in a place of its own. Its ledger tells of both burials.
 * Gives the tombstones that stay, by id. */
static struct map unite_tombstones(const struct merged_notes *notes, struct arena *arena)
{
    struct map by_id = {0};

    ARRAY_EACH (found, notes) {
        const char *id = json_get_text(found->note.stamp.keys, STAMP_ID);
        struct merged_note *known = map_get(&by_id, id);

        if (!id || !stamp_is_tombstone(found->note.stamp.keys))
            continue;
        if (known && rank_of(known) >= rank_of(found)) {
            give_way(found, arena);
            continue;
        }
        if (known)
            give_way(known, arena);
        map_put(&by_id, arena, id, found);
    }
    return by_id;
}

/* A claim that one side buried may have been moved to another note by the other. */
static void bury_strays(struct merged_note *live, const struct map *tombstones,
                        const struct tree_merge *tree)
{
    struct arena *arena = tree->arena;
    bool is_for_agents = live->note.topic_type ||
                         (tree->rules.is_agent_file && tree->rules.is_agent_file(live->file->path));

    for (size_t i = live->note.claims.count; i-- > 0;) {
        const struct claim *claim = &live->note.claims.items[i];
        const struct merged_note *grave =
            map_get(tombstones, json_get_text(claim->stamp.keys, STAMP_ID));

        if (!grave || grave->file->versions[BASE].data ||
            !text_equal(note_text_hash(arena, &grave->note), claim->text_hash))
            continue;

        const char *link = inline_link(
            arena,
            json_object_get(grave->note.stamp.keys, STAMP_SUPERSEDED_BY) ? "Superseded"
                                                                         : "Retracted",
            path_relative(arena, path_parent(arena, live->file->path), grave->file->path));

        struct note *note = &live->note;
        struct error *err = is_for_agents ? note_remove(note, arena, note, claim)
                                          : note_replace_with_link(note, arena, note, claim, link);

        if (!error_failed(err))
            rewrite(live, arena);
    }
}

/* Warns if each side has superseded one of two notes by the other, which buries both. */
static void remark_on_circle(struct tree_merge *tree, const struct merged_note *note,
                             const struct map *by_name)
{
    const struct merged_note *next =
        map_get(by_name, json_get_text(note->note.stamp.keys, STAMP_SUPERSEDED_BY));

    if (next && next > note &&
        map_get(by_name, json_get_text(next->note.stamp.keys, STAMP_SUPERSEDED_BY)) == note)
        ARRAY_PUSH(
            tree->arena, &tree->remarks,
            arena_printf(
                tree->arena,
                "%s: one side replaced it with %s, and the other did the reverse, so both are buried; take superseded_by and the banner out of one",
                note->file->path, next->file->path));
}

static void settle_burials(struct tree_merge *tree)
{
    struct merged_notes notes = read_merged(tree);
    struct map tombstones = unite_tombstones(&notes, tree->arena), by_name = {0};

    ARRAY_EACH (note, &notes) {
        map_put(&by_name, tree->arena, note->file->path, note);
        if (json_get_text(note->note.stamp.keys, STAMP_ID))
            map_put(&by_name, tree->arena, json_get_text(note->note.stamp.keys, STAMP_ID), note);
    }
    ARRAY_EACH (note, &notes) {
        if (stamp_is_tombstone(note->note.stamp.keys))
            remark_on_circle(tree, note, &by_name);
        else
            bury_strays(note, &tombstones, tree);
    }
}

void merge_tree(struct tree_merge *tree)
{
    struct merge merge = {
        .arena = tree->arena, .keep = tree->keep, .may_split = true, .rules = tree->rules};

    ARRAY_EACH (file, tree)
        for (int side = OURS; side <= THEIRS; side++)
            if ((*file)->kind == MERGE_LEDGER &&
                !span_equal((*file)->versions[side], (*file)->versions[BASE]))
                read_news(&merge, *file, side);
    tree_follow_renames(tree);
    tree_part_namesakes(tree);
    for (size_t i = 0, count = tree->count; i < count; i++)
        merge_one(tree, tree->items[i], merge);
    settle_burials(tree);
}
