/* Notes that one side renamed, and new notes to which both sides gave the same name. */
#include "merge/tree.h"

#include "base/path.h"
#include "merge/sides.h"
#include "note/edit.h"
#include "note/inline.h"
#include "note/splice.h"

bool tree_read_note(struct note *out, const struct tree_merge *tree, const struct tree_file *file,
                    struct span bytes)
{
    if (!bytes.data || bytes.length > NOTE_SIZE_LIMIT)
        return false;

    const char *charset = merge_encoding_of(&tree->rules, file->path, bytes);

    return !error_failed(note_read_as(out, tree->arena, bytes, charset));
}

static bool is_added(const struct tree_file *file, int side)
{
    return file->kind == MERGE_NOTE && !file->versions[BASE].data && file->versions[side].data;
}

/* The notes that one side added, by their ids, their words as a whole, and each claim's. */
struct arrivals {
    struct map files;
    bool is_read;
};

static void read_arrivals(struct arrivals *arrivals, struct tree_merge *tree, int side)
{
    struct arena *arena = tree->arena;
    struct note note;

    arrivals->is_read = true;
    ARRAY_EACH (file, tree) {
        if (!is_added(*file, side) || (*file)->in_graveyard ||
            !tree_read_note(&note, tree, *file, (*file)->versions[side]))
            continue;
        if (json_get_text(note.stamp.keys, STAMP_ID))
            map_put(&arrivals->files, arena, json_get_text(note.stamp.keys, STAMP_ID), *file);
        map_put(&arrivals->files, arena, note_text_hash(arena, &note), *file);
        ARRAY_EACH (claim, &note.claims)
            map_put(&arrivals->files, arena, claim->text_hash, *file);
    }
}

/* The new note that has the old one's id, or its words, or at least half of its claims. */
static struct tree_file *find_new_name(struct arrivals *arrivals, struct tree_merge *tree,
                                       const struct note *old, int side)
{
    struct map votes = {0};

    if (!arrivals->is_read)
        read_arrivals(arrivals, tree, side);

    struct tree_file *file = map_get(&arrivals->files, json_get_text(old->stamp.keys, STAMP_ID));

    file = file ? file : map_get(&arrivals->files, note_text_hash(tree->arena, old));
    for (size_t i = 0; !file && i < old->claims.count; i++) {
        struct tree_file *holder = map_get(&arrivals->files, old->claims.items[i].text_hash);
        size_t *count =
            holder ? map_ensure(&votes, tree->arena, holder->path, sizeof *count) : NULL;

        if (count && 2 * ++*count >= old->claims.count)
            file = holder;
    }
    return file && is_added(file, side) ? file : NULL;
}

static void move_version(struct tree_file *to, struct tree_file *from, int version)
{
    struct span bytes = from->versions[version];

    from->versions[version] = (struct span){0};
    to->versions[version] = bytes;
}

static const char *link_target(struct arena *arena, const char *from, const char *to)
{
    return inline_link(arena, "", path_relative(arena, path_parent(arena, from), to)) + strlen("[");
}

static void repoint_links(struct note *note, struct arena *arena, const char *old, const char *new)
{
    struct splices splices = {0};

    for (const char *at = note->text.data; (at = strstr(at, old)); at += strlen(old)) {
        size_t start = (size_t)(at - note->text.data);

        ARRAY_PUSH(arena, &splices, (struct splice){start, start + strlen(old), new});
    }
    /* A claim's words must stay those that were stamped. */
    ARRAY_EACH (claim, &note->claims)
        ARRAY_EACH (splice, &splices)
            if (splice->start >= claim->start && splice->start < claim->end)
                splice->text = old;
    *note = note_reread(arena, note, splice_all(arena, note->text, &splices));
}

/* A quick look, before a note is parsed. Names that doxa makes are spelled alike in links, if they
 * are ASCII, and only UTF-16 has zeros. */
static bool may_name(struct span bytes, const char *path)
{
    struct span name = span_of(path_name(path));

    return bytes.data &&
           (memmem(bytes.data, bytes.length, name.data, name.length) ||
            text_ascii_length(name) < name.length || memchr(bytes.data, 0, bytes.length));
}

/* What the side wrote about a note follows that note to its new name. */
static void repoint(struct tree_file *file, const struct tree_merge *tree, int side,
                    const char *old, const char *new)
{
    static const char *const pointers[] = {STAMP_SUPERSEDED_BY, STAMP_SUPERSEDES, STAMP_ORIGIN};
    struct arena *arena = tree->arena;
    json_t *changes = json_new_object(arena);
    struct stamping stamping = {.changes = changes};
    struct span bytes;
    struct note note;

    if (file->kind != MERGE_NOTE || span_equal(file->versions[side], file->versions[BASE]) ||
        !may_name(file->versions[side], old) ||
        !tree_read_note(&note, tree, file, file->versions[side]))
        return;
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        if (text_equal(json_get_text(note.stamp.keys, pointers[i]), old))
            json_set_text(changes, pointers[i], new);
    if (json_object_size(changes))
        note_stamp(&note, arena, &note, &stamping, 1);
    repoint_links(&note, arena, link_target(arena, file->path, old),
                  link_target(arena, file->path, new));
    if (!error_failed(encoding_encode(&bytes, arena, note.encoding, note.text)))
        file->versions[side] = bytes;
}

/* Brings all three versions under one name: of two new ones, the first in the alphabet. */
static void gather(struct tree_merge *tree, struct tree_file *old,
                   struct tree_file *const now[VERSIONS])
{
    int namer =
        now[OURS] == old || (now[THEIRS] != old && strcmp(now[THEIRS]->path, now[OURS]->path) < 0)
            ? THEIRS
            : OURS;
    int other = other_side(namer);

    if (now[namer] == old || (now[namer] != now[other] && now[namer]->versions[other].data))
        return;
    move_version(now[namer], now[other], other);
    move_version(now[namer], old, BASE);
    /* Links in live notes are the renamer's to mend, but it never saw these tombstones. */
    ARRAY_EACH (file, tree)
        if ((*file)->in_graveyard && now[namer] != now[other])
            repoint(*file, tree, other, now[other]->path, now[namer]->path);
}

void tree_follow_renames(struct tree_merge *tree)
{
    struct arrivals arrivals[VERSIONS] = {0};
    struct note note;

    ARRAY_EACH (file, tree) {
        const struct span *versions = (*file)->versions;
        struct tree_file *now[VERSIONS] = {0};

        if ((*file)->kind != MERGE_NOTE || (versions[OURS].data && versions[THEIRS].data) ||
            span_equal(versions[OURS], versions[BASE]) ||
            span_equal(versions[THEIRS], versions[BASE]) ||
            !tree_read_note(&note, tree, *file, versions[BASE]))
            continue;
        for (int side = OURS; side <= THEIRS; side++) {
            now[side] =
                versions[side].data ? NULL : find_new_name(&arrivals[side], tree, &note, side);
            now[side] = now[side] ? now[side] : *file;
        }
        gather(tree, *file, now);
    }
}

static bool clashes(const struct tree_merge *tree, const struct tree_file *file)
{
    struct merge trial = {
        .arena = tree->arena, .path = file->path, .may_split = true, .rules = tree->rules};

    merge_file(&trial, MERGE_NOTE, file->versions);
    return trial.clash != NULL;
}

void tree_part_namesakes(struct tree_merge *tree)
{
    for (size_t i = 0, count = tree->count; i < count; i++) {
        struct tree_file *file = tree->items[i];

        if (!is_added(file, OURS) || !is_added(file, THEIRS) || !clashes(tree, file))
            continue;

        int side = comes_first(file->versions[OURS], file->versions[THEIRS]) ? THEIRS : OURS;
        struct tree_file *moved = tree_add_beside(tree, file, file->versions[side]);

        move_version(moved, file, side);
        ARRAY_EACH (other, tree)
            repoint(*other, tree, side, file->path, moved->path);
        ARRAY_PUSH(tree->arena, &tree->remarks,
                   arena_printf(tree->arena,
                                "%s: both sides made a note of this name; one is now %s",
                                file->path, moved->path));
    }
}
