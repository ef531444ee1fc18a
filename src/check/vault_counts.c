#include "check/vault_counts.h"

#include "base/path.h"
#include "note/note.h"
#include "vault/scan.h"
#include "vault/settings_notes.h"

#include <string.h>

enum field { NOTES, CLAIMS, TOMBSTONES, INDEX_ENTRIES, PATHS };
_Static_assert((int)PATHS == VAULT_COUNTS, "each field before PATHS is a count");

const char *const vault_field_names[] = {"notes", "claims", "tombstones", "index_entries",
                                         VAULT_FIELD_PATHS};

#define INDEX_NAME "MEMORY.md"

static bool is_tombstone(const struct vault *vault, const char *path, const struct note *note)
{
    const json_t *keys = note->stamp.keys;

    return path_within(path, vault->settings.graveyard) ||
           json_get_text(keys, STAMP_SUPERSEDED_BY) ||
           json_get_flag(keys, STAMP_RETRACTED, json_get_text(keys, STAMP_RETRACTED) != NULL);
}

static struct error *count_note(struct vault_counts *counts, struct arena *arena,
                                const struct vault *vault, const char *path)
{
    struct arena *scratch = arena_new();
    struct span bytes;
    struct note note;
    struct error *err = vault_read(&bytes, scratch, vault, path);

    if (!err && bytes.data &&
        !(err = settings_read_note(&note, scratch, &vault->settings, path, bytes))) {
        bool dead = is_tombstone(vault, path, &note);

        counts->counts[dead ? TOMBSTONES : NOTES]++;
        if (!dead) {
            counts->counts[CLAIMS] += note.claims.count;
            ARRAY_PUSH(arena, &counts->paths, text_printable(arena, path, false));
        }
        strings_sort_unique(&note.links);
        if (text_equal(path_name(path), INDEX_NAME))
            counts->counts[INDEX_ENTRIES] += note.links.count;
    }
    arena_free(scratch);
    return err;
}

struct error *vault_counts_take(struct vault_counts *out, struct arena *arena, struct world *world,
                                const char *pattern)
{
    struct scan scan;
    struct error *err;

    *out = (struct vault_counts){0};
    if (!world->vault)
        return error_new(ERROR_INPUT, "there is no vault here");
    if ((err = vault_scan(&scan, arena, world->vault)))
        return err;
    /* What cannot be read as a note is not in the index either. */
    ARRAY_EACH (file, &scan)
        if (vault_is_note(world->vault, file->path) &&
            (!pattern || !*pattern || settings_pattern_matches(pattern, file->path)))
            error_free(count_note(out, arena, world->vault, file->path));
    strings_sort_unique(&out->paths);
    return NULL;
}

static struct error *find_field(size_t *out, struct arena *arena, const char *field)
{
    const char *name = arena_strndup(arena, field, strcspn(field, ":"));
    struct strings names = {0};

    for (*out = 0; *out < COUNT_OF(vault_field_names); ++*out) {
        if (text_equal(vault_field_names[*out], name))
            return NULL;
        ARRAY_PUSH(arena, &names, vault_field_names[*out]);
    }
    return error_new(ERROR_INPUT, "`vault` is one of %s; not '%s'",
                     strings_join(arena, &names, ", "), name);
}

struct error *vault_field_require(struct arena *arena, const char *field)
{
    return find_field(&(size_t){0}, arena, field);
}

struct error *vault_field_read(const char **out, struct arena *arena, struct world *world,
                               const char *field)
{
    const char *colon = strchr(field, ':');
    struct vault_counts counts;
    size_t index;
    struct error *err;

    if ((err = find_field(&index, arena, field)) ||
        (err = vault_counts_take(&counts, arena, world,
                                 colon ? text_fold(arena, span_of(colon + 1)) : NULL)))
        return err;
    *out = index == PATHS ? strings_join(arena, &counts.paths, "\n")
                          : arena_printf(arena, "%zu", counts.counts[index]);
    return NULL;
}
