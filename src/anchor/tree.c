#include "anchor/tree.h"

#include "anchor/git.h"
#include "base/file.h"
#include "base/path.h"
#include "world/keys.h"

#include <ctype.h>
#include <string.h>

/* A larger file is data or generated, and is passed over. */
enum { LARGEST_SOURCE = 2 * MIB, LONGEST_NAME = 256, LOAD_BATCH = 256 };

/* Writes the name in lower case, without `-`, `_` and its ending. */
static void fold_name(char out[LONGEST_NAME], const char *name)
{
    const char *dot = strrchr(name, '.'), *end = dot && dot > name ? dot : name + strlen(name);
    size_t length = 0;

    for (; name < end && length < LONGEST_NAME - 1; name++)
        if (*name != '-' && *name != '_')
            out[length++] = (char)tolower((unsigned char)*name);
    out[length] = '\0';
}

struct tree_entry *tree_add(struct file_tree *tree, const char *path)
{
    struct tree_entry *entry = map_get(&tree->by_path, path);
    char folded[LONGEST_NAME];

    if (entry)
        return entry;
    entry = arena_alloc(tree->arena, sizeof *entry);
    entry->path = path;
    entry->name = path_name(path);
    map_put(&tree->by_path, tree->arena, path, entry);
    if (!*path)
        return entry;
    entry->purpose = file_purpose(path);
    entry->parent = tree_add(tree, path_parent(tree->arena, path));
    ARRAY_PUSH(tree->arena, &entry->parent->children, entry);
    fold_name(folded, entry->name);

    struct tree_entries *alike = map_ensure(&tree->by_name, tree->arena, folded, sizeof *alike);

    ARRAY_PUSH(tree->arena, alike, entry);
    return entry;
}

struct tree_entries tree_named(const struct file_tree *tree, const char *name)
{
    char folded[LONGEST_NAME];

    fold_name(folded, name);

    const struct tree_entries *alike = map_get(&tree->by_name, folded);

    return alike ? *alike : (struct tree_entries){0};
}

struct file_version *tree_version(const struct tree_entry *entry, moment when)
{
    if (!entry)
        return NULL;
    ARRAY_EACH (version, &entry->versions)
        if (when <= (*version)->oldest)
            return when >= (*version)->newest ? *version : NULL;
    return NULL;
}

bool tree_is_folder(const struct tree_entry *entry, moment when)
{
    if (!entry)
        return false;
    ARRAY_EACH (child, &entry->children)
        if (tree_exists(*child, when))
            return true;
    return false;
}

bool tree_exists(const struct tree_entry *entry, moment when)
{
    return tree_version(entry, when) || tree_is_folder(entry, when);
}

moment tree_last_seen(const struct tree_entry *entry)
{
    moment latest = entry->versions.count ? entry->versions.items[0]->newest : NO_MOMENT;

    ARRAY_EACH (child, &entry->children) {
        moment seen = tree_last_seen(*child);

        if (seen < latest)
            latest = seen;
    }
    return latest;
}

void tree_read(struct span *out, struct arena *arena, const struct file_tree *tree,
               struct blob_reader *reader, struct file_version *const *versions, size_t count)
{
    struct span *blobs = arena_array(arena, count, sizeof *blobs);
    struct strings ids = {0};

    for (size_t i = 0; i < count; i++)
        if (!versions[i]->on_disk && !versions[i]->is_opaque)
            ARRAY_PUSH(arena, &ids, versions[i]->blob);
    blob_reader_read(blobs, arena, reader, &ids, LARGEST_SOURCE);
    for (size_t i = 0; i < count; i++) {
        out[i] = (struct span){0};
        if (versions[i]->is_opaque)
            continue;
        if (versions[i]->on_disk)
            error_free(file_read(&out[i], arena,
                                 path_join(arena, tree->top, versions[i]->file->path),
                                 LARGEST_SOURCE));
        else
            out[i] = *blobs++;
        if (!out[i].data || out[i].length > LARGEST_SOURCE ||
            memchr(out[i].data, '\0', out[i].length))
            out[i] = (struct span){0};
    }
}

static void load_batch(struct file_tree *tree, struct file_version *const *versions, size_t count)
{
    struct arena *scratch = arena_new();
    struct span *bytes = arena_array(scratch, count, sizeof *bytes);

    tree_read(bytes, scratch, tree, tree->blobs, versions, count);
    for (size_t i = 0; i < count; i++) {
        if (span_starts_with(bytes[i], "\xef\xbb\xbf"))
            bytes[i] = span_slice(bytes[i], 3, bytes[i].length);
        versions[i]->text = live_text(tree->arena, versions[i]->file->path, bytes[i]);
        versions[i]->bytes = versions[i]->text;
        if (bytes[i].data && keys_format_of(versions[i]->file->path) != KEYS_NONE)
            versions[i]->bytes.data = span_copy(tree->arena, bytes[i]);
    }
    arena_free(scratch);
}

void tree_load(struct file_tree *tree, const struct file_versions *versions)
{
    struct file_version *batch[LOAD_BATCH];
    size_t count = 0;

    ARRAY_EACH (version, versions) {
        if ((*version)->is_loaded)
            continue;
        (*version)->is_loaded = true;
        batch[count++] = *version;
        if (count == LOAD_BATCH) {
            load_batch(tree, batch, count);
            count = 0;
        }
    }
    if (count)
        load_batch(tree, batch, count);
}

struct span tree_text(struct file_tree *tree, struct file_version *version)
{
    tree_load(tree, &(struct file_versions){.items = &version, .count = 1});
    return version->text;
}

struct span tree_bytes(struct file_tree *tree, struct file_version *version)
{
    tree_text(tree, version);
    return version->bytes;
}
