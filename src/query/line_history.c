#include "query/line_history.h"

#include "base/file.h"
#include "base/hash.h"
#include "world/language.h"
#include "world/term_scan.h"

enum {
    FILES_IN_A_BATCH = 64,
    LARGEST_FILE = 512 * KIB,
    LARGEST_DATA_FILE = 64 * KIB,
    LONGEST_LINE = 300,
    FIRST_SLOTS = 1 << 16,
    MOST_LINES = 2000000, /* which bounds time and memory; the oldest versions go unread */
};

#define NO_PLACE UINT32_MAX

/* A line that has been read. `hash` is 0 in a free slot. */
struct line_slot {
    uint64_t hash;
    uint32_t place; /* in the history's `lines`, or NO_PLACE if it has no wanted term */
};

struct history_reader {
    struct line_history *history;
    struct arena *table_arena;
    struct line_slot *slots; /* open addressing; a power of two, and at most half full */
    size_t slot_count;
};

/* One text or line, while its terms are visited. */
struct term_walk {
    struct line_history *history;
    struct history_term *previous; /* the last whole name, or NULL if that is not wanted */
    uint16_t name_count;
};

struct history_pair *line_history_pair(const struct history_term *first,
                                       const struct history_term *second)
{
    if (!first || !second)
        return NULL;
    ARRAY_EACH (pair, &first->pairs)
        if (pair->second == second)
            return pair;
    return NULL;
}

static void want_term(void *context, const struct term_found *found)
{
    struct term_walk *walk = context;
    struct line_history *history = walk->history;
    struct history_term *term = map_get(&history->terms, found->key);

    if (!term && term_is_telling(found->key)) {
        term = map_ensure(&history->terms, history->arena, found->key, sizeof *term);
        term->number = (uint32_t)history->terms.count - 1;
    }
    if (found->is_part)
        return;
    if (term && walk->previous && !line_history_pair(walk->previous, term))
        ARRAY_PUSH(history->arena, &walk->previous->pairs, (struct history_pair){.second = term});
    walk->previous = term;
}

void line_history_want(struct line_history *history, const char *text)
{
    term_scan(span_of(text), want_term, &(struct term_walk){.history = history});
}

static struct line_slot *slot_of(const struct history_reader *reader, uint64_t hash)
{
    size_t mask = reader->slot_count - 1, at = hash & mask;

    while (reader->slots[at].hash && reader->slots[at].hash != hash)
        at = (at + 1) & mask;
    return &reader->slots[at];
}

static void grow_table(struct history_reader *reader)
{
    const struct history_reader old = *reader;

    reader->table_arena = arena_new();
    reader->slot_count = old.slot_count ? 2 * old.slot_count : FIRST_SLOTS;
    reader->slots = arena_array(reader->table_arena, reader->slot_count, sizeof *reader->slots);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].hash)
            *slot_of(reader, old.slots[i].hash) = old.slots[i];
    arena_free(old.table_arena);
}

/* Adds the line that is being read, which will take the next place in the history. Returns false if
 * it is there already. */
static bool post(struct line_history *history, struct line_numbers *lines)
{
    uint32_t place = (uint32_t)history->lines.count;

    if (lines->count && lines->items[lines->count - 1] == place)
        return false;
    ARRAY_PUSH(history->arena, lines, place);
    return true;
}

static void post_term(void *context, const struct term_found *found)
{
    struct term_walk *walk = context;
    struct line_history *history = walk->history;
    struct history_term *term = map_get(&history->terms, found->key);

    if (term && post(history, &term->lines))
        ARRAY_PUSH(history->arena, &history->line_terms, term->number);
    if (found->is_part)
        return;

    struct history_pair *pair = line_history_pair(walk->previous, term);

    if (pair)
        post(history, &pair->lines);
    walk->previous = term;
    walk->name_count++;
}

static void add_line(struct history_reader *reader, struct span text, struct history_line line)
{
    struct line_history *history = reader->history;

    if (2 * history->lines_read >= reader->slot_count)
        grow_table(reader);

    uint64_t hash = hash_quick(text, line.is_live) | (uint64_t)1 << 63;
    struct line_slot *slot = slot_of(reader, hash);

    if (slot->hash && slot->place != NO_PLACE) {
        struct history_line *known = &history->lines.items[slot->place];

        if (line.newest < known->newest)
            known->newest = line.newest;
        if (line.oldest > known->oldest)
            known->oldest = line.oldest;
    }
    if (slot->hash)
        return;
    *slot = (struct line_slot){hash, NO_PLACE};
    history->lines_read++;

    struct term_walk walk = {.history = history};

    line.first_term = (uint32_t)history->line_terms.count;
    term_scan(text, post_term, &walk);
    line.name_count = walk.name_count;
    line.term_count = (uint32_t)history->line_terms.count - line.first_term;
    if (!line.term_count)
        return;
    slot->place = (uint32_t)history->lines.count;
    ARRAY_PUSH(history->arena, &history->lines, line);
}

static uint32_t narrowed(moment when)
{
    return when < UINT32_MAX ? (uint32_t)when : UINT32_MAX;
}

static bool looks_like_comment(struct span line)
{
    return span_starts_with(line, "# ") || span_starts_with(line, "//") ||
           span_starts_with(line, "/*") || span_starts_with(line, "* ") ||
           span_starts_with(line, "-- ") || span_starts_with(line, "\"\"\"");
}

static void add_text(struct history_reader *reader, const struct file_version *version,
                     struct span text)
{
    const struct tree_entry *file = version->file;
    bool is_data = text_ends_with(file->name, ".json") || text_ends_with(file->name, ".txt");
    struct history_line found = {.newest = narrowed(version->newest),
                                 .oldest = narrowed(version->oldest)};

    if (text.length > (is_data ? LARGEST_DATA_FILE : LARGEST_FILE))
        return;
    for (struct span line; span_next_line(&line, &text);) {
        line = span_trim(line);
        found.is_live = file->purpose == PURPOSE_LIVE && !looks_like_comment(line);
        if (line.length && line.length <= LONGEST_LINE)
            add_line(reader, line, found);
    }
}

static bool is_worth_reading(const struct tree_entry *file)
{
    if (text_starts_with(file->path, ".doxa/") || strstr(file->name, "lock."))
        return false;
    return file->purpose <= PURPOSE_TEST && language_of(file->path);
}

static bool stood_at_any(const struct file_version *version, const moment *moments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (version_stood_at(version, moments[i]))
            return true;
    return version_stood_at(version, NOW);
}

static int by_recency(const void *left, const void *right)
{
    const struct file_version *const *a = left, *const *b = right;

    if ((*a)->newest != (*b)->newest)
        return COMPARE((*a)->newest, (*b)->newest);
    return strcmp((*a)->file->path, (*b)->file->path);
}

static void add_paths(struct history_reader *reader, const struct file_tree *tree)
{
    ARRAY_EACH (item, &tree->files) {
        const struct tree_entry *file = *item;
        const struct file_versions *versions = &file->versions;

        if (!versions->count || file->purpose == PURPOSE_VENDORED ||
            text_starts_with(file->path, ".doxa/"))
            continue;
        add_line(
            reader, span_of(file->path),
            (struct history_line){.newest = narrowed(versions->items[0]->newest),
                                  .oldest = narrowed(versions->items[versions->count - 1]->oldest),
                                  .is_live = true});
    }
}

void line_history_read(struct line_history *history, struct file_tree *tree, const moment *moments,
                       size_t count)
{
    struct history_reader reader = {.history = history};
    struct file_versions versions = {0};

    ARRAY_EACH (file, &tree->files) {
        if (!is_worth_reading(*file))
            continue;
        ARRAY_EACH (version, &(*file)->versions)
            if (stood_at_any(*version, moments, count))
                ARRAY_PUSH(history->arena, &versions, *version);
    }
    /* The present comes first, in case there are too many lines to read. */
    ARRAY_SORT(&versions, by_recency);
    add_paths(&reader, tree);
    for (size_t start = 0; start < versions.count && history->lines_read < MOST_LINES;
         start += FILES_IN_A_BATCH) {
        struct arena *scratch = arena_new();
        struct span texts[FILES_IN_A_BATCH];
        size_t size = versions.count - start;

        if (size > FILES_IN_A_BATCH)
            size = FILES_IN_A_BATCH;
        tree_read(texts, scratch, tree, tree->blobs, versions.items + start, size);
        for (size_t i = 0; i < size; i++)
            add_text(&reader, versions.items[start + i], texts[i]);
        arena_free(scratch);
    }
    arena_free(reader.table_arena);
}
