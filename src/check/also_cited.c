#include "check/also_cited.h"

#include "check/terms.h"
#include "memory/cited.h"
#include "world/live.h"
#include "world/secret.h"

enum { LONGEST_EXCERPT = 300, SHOWN_LENGTH = 80 };

/* The names and numbers of a text, each between spaces. */
static const char *spaced_tokens(struct arena *arena, const char *text)
{
    struct strings tokens = terms_tokens(arena, text);

    return arena_printf(arena, " %s ", strings_join(arena, &tokens, " "));
}

enum quote_standing { QUOTE_STANDS, QUOTE_IS_GONE, QUOTE_NOT_READ };

static enum quote_standing look_for(const char *quote, const struct place *file)
{
    struct arena *scratch = arena_new();
    enum quote_standing standing = QUOTE_NOT_READ;
    struct span text;

    if (file->status.st_size <= MIB && !error_failed(place_read(&text, scratch, file)) &&
        text.data) {
        const char *live = spaced_tokens(scratch, live_text(scratch, file->path, text).data);

        standing = strstr(live, spaced_tokens(scratch, quote)) ? QUOTE_STANDS : QUOTE_IS_GONE;
    }
    arena_free(scratch);
    return standing;
}

static struct error *find_file(struct place *out, struct world *world, const json_t *item)
{
    return place_find(out, world->arena, world, json_get_text(item, "root"),
                      text_or(json_get_text(item, "path"), ""));
}

json_t *also_cited_item(struct world *world, const char *root, const char *pointer,
                        const char *quote)
{
    json_t *item = cited_file(world->arena, world->vault, world->roots, root, pointer);
    struct place file;

    if (!item)
        return NULL;
    json_set_text(item, "evidence", pointer);
    if (!quote || strlen(quote) > LONGEST_EXCERPT || secret_kind(span_of(quote)))
        return item;
    if (!error_failed(find_file(&file, world, item)) && look_for(quote, &file) == QUOTE_STANDS)
        json_set_text(item, "excerpt", quote);
    return item;
}

/* The items that can be looked at on this machine, or NULL. */
static const json_t *watched_items(const struct world *world, const struct memory *memory)
{
    if (memory->stated != VERIFIED_MEASURED || !memory->measurement)
        return NULL;

    const json_t *entry = memory->measurement->json;

    if (!roots_on_host(world->roots, json_get_text(entry, "host")))
        return NULL;
    return json_object_get(entry, "also_cited");
}

static bool has_changed(struct world *world, const json_t *item)
{
    const char *root = json_get_text(item, "root"), *pointer = json_get_text(item, "evidence");

    if (!pointer || !roots_find(world->roots, root))
        return false;

    const json_t *now = cited_file(world->arena, world->vault, world->roots, root, pointer);

    return !text_equal(json_get_text(now, "hash"), json_get_text(item, "hash"));
}

bool also_cited_changed(struct world *world, const struct memory *memory)
{
    const json_t *items = watched_items(world, memory);

    for (size_t i = 0; i < json_array_size(items); i++)
        if (has_changed(world, json_array_get(items, i)))
            return true;
    return false;
}

const char *also_cited_fault(struct world *world, const struct memory *memory)
{
    const json_t *items = watched_items(world, memory);
    struct arena *arena = world->arena;

    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        const char *excerpt = json_get_text(item, "excerpt");
        struct place file;

        if (!has_changed(world, item) || error_failed(find_file(&file, world, item)))
            continue;
        if (!file.exists)
            return arena_printf(arena, "included %s, which is gone", file.path);
        if (excerpt && look_for(excerpt, &file) == QUOTE_IS_GONE)
            return arena_printf(arena, "included \"%s\", which %s no longer has",
                                text_one_line(arena, excerpt, SHOWN_LENGTH), file.path);
    }
    return NULL;
}
