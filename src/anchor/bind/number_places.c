#include "anchor/bind/number_places.h"

#include <ctype.h>
#include <string.h>

/* Words agree by their start. */
enum { STEM_LENGTH = 5 };

/* Parts of a name that say nothing of what it is about. */
static const char empty_parts[] =
    "default\nmax\nmin\nmaxim\nminim\nms\nsec\nsecs\nsecon\nmilli\nminut\nhours\ndays\n"
    "num\ncount\nin\nof\nper\nto\nthe\nis\nbytes\nmb\nkb\nvalue\n";

struct strings stems_of(struct arena *arena, struct span text)
{
    struct strings stems = {0};

    for (size_t start = 0, end; start < text.length; start = end) {
        end = start + 1;
        if (!is_letter(text.data[start]))
            continue;
        while (
            end < text.length && is_letter(text.data[end]) &&
            !(isupper((unsigned char)text.data[end]) && islower((unsigned char)text.data[end - 1])))
            end++;

        char *stem =
            text_lower(arena, arena_strndup(arena, text.data + start,
                                            end - start < STEM_LENGTH ? end - start : STEM_LENGTH));

        if (end - start < 2 || text_listed(empty_parts, stem))
            continue;
        if (end - start <= STEM_LENGTH && end - start > 3 && text_ends_with(stem, "s"))
            stem[strlen(stem) - 1] = '\0';
        ARRAY_PUSH(arena, &stems, stem);
    }
    strings_sort_unique(&stems);
    return stems;
}

static struct span name_in(const char *lead)
{
    size_t end = strcspn(lead, "=:"), start;

    while (end > 0 && strchr(" \"'", lead[end - 1]))
        end--;
    for (start = end; start > 0 && (is_name_byte(lead[start - 1]) || lead[start - 1] == '-');)
        start--;
    return (struct span){lead + start, end - start};
}

/* A file's key is its path after a slash, which no stem has. */
static const char *key_of_file(struct arena *arena, const struct tree_entry *file)
{
    return arena_printf(arena, "/%s", file->path);
}

static void file_under(struct binder *binder, const char *key, const struct number_place *place)
{
    struct number_places *places =
        map_ensure(&binder->numbered, binder->arena, key, sizeof *places);

    ARRAY_PUSH(binder->arena, places, place);
}

static void file_places(struct binder *binder)
{
    struct arena *arena = binder->arena;
    const struct file_version *version = NULL;
    const char *file_key = NULL;
    struct map leads = {0}; /* to the last version that had it */

    map_ensure(&binder->numbered, arena, "", sizeof(struct number_places));
    ARRAY_EACH (line, word_index_numbered(binder->words)) {
        if (map_get(&leads, line->lead) == line->version)
            continue;
        map_put(&leads, arena, line->lead, line->version);
        if (line->version != version) {
            version = line->version;
            file_key = key_of_file(arena, version->file);
        }

        struct number_place *place = arena_alloc(arena, sizeof *place);
        struct span name = name_in(line->lead);
        struct strings stems = stems_of(arena, span_of(line->lead));

        *place = (struct number_place){line->version, line->lead, span_copy(arena, name),
                                       stems_of(arena, name)};
        file_under(binder, file_key, place);
        ARRAY_EACH (stem, &stems)
            file_under(binder, *stem, place);
    }
}

struct number_places number_places_with(struct binder *binder, const char *stem)
{
    if (!binder->numbered.count)
        file_places(binder);

    const struct number_places *places = map_get(&binder->numbered, stem);

    return places ? *places : (struct number_places){0};
}

struct number_places number_places_in(struct binder *binder, const struct tree_entry *file)
{
    return number_places_with(binder, key_of_file(binder->arena, file));
}
