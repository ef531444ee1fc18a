#include "anchor/word_index.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "world/language.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

enum { FILES_IN_A_BATCH = 64, MOST_THREADS = 8, MOST_NUMBERED_IN_A_FILE = 200 };

enum { FILTER_BYTES = 1 << 14, PARAGRAPHS_KEPT = 1 << 13, HASHED_BYTES = 48 };

enum { WANTS_LIVE = 1, WANTS_TESTS = 2 };

struct wanted_word {
    uint64_t key;
    struct file_versions found;
};

struct word_index {
    struct file_tree *tree;
    struct {
        ARRAY_OF(uint64_t);
    } keys;
    struct wanted_word *table; /* open addressing; made by the first scan */
    size_t mask;
    uint8_t filter[FILTER_BYTES]; /* a bit for each key, so that most words need no look-up */
    uint8_t *wanted_at;           /* by moment: WANTS_LIVE and WANTS_TESTS */
    struct numbered_lines numbered;
};

struct word_hit {
    struct wanted_word *word;
    struct file_version *version;
};

/* What one thread finds in some files. */
struct scan_batch {
    struct file_version **versions;
    size_t count;
    struct arena *arena;
    struct {
        ARRAY_OF(struct word_hit);
    } hits;
    struct numbered_lines numbered;
};

struct word_scan {
    const struct word_index *index;
    struct {
        ARRAY_OF(struct scan_batch);
    } batches;
    atomic_size_t next;
    atomic_bool has_failed;
};

static uint64_t add_to_key(uint64_t key, char c)
{
    return (key ^ (uint8_t)(c | 0x20)) * 0x100000001b3U + 1;
}

/* The key of a name with other marks in it, such as `a.b` or `/api/tools`, is that of its longest
 * word, leaving out a file's ending. */
static uint64_t key_of(const char *name)
{
    uint64_t key = 0, best = 0;
    size_t length = 0, best_length = 0;

    for (const char *at = name; *at; at++) {
        if (*at == '.' && best && strlen(at) <= strlen(".json"))
            break;
        if (is_alphanumeric(*at)) {
            key = add_to_key(key, *at);
            length++;
        } else if (*at != '-' && *at != '_') {
            key = length = 0;
        }
        if (length && length >= best_length) {
            best = key;
            best_length = length;
        }
    }
    return best;
}

static inline size_t filter_byte(uint64_t key)
{
    return (size_t)(key >> 3 ^ key >> 41) % FILTER_BYTES;
}

static inline uint8_t filter_bit(uint64_t key)
{
    return (uint8_t)(1U << key % 8);
}

static struct wanted_word *slot_of(const struct word_index *index, uint64_t key)
{
    size_t at = (size_t)(key ^ (key >> 29)) & index->mask;

    while (index->table[at].key && index->table[at].key != key)
        at = (at + 1) & index->mask;
    return &index->table[at];
}

struct word_index *word_index_new(struct file_tree *tree)
{
    struct word_index *index = arena_alloc(tree->arena, sizeof *index);

    index->tree = tree;
    index->wanted_at = arena_alloc(tree->arena, tree->commits.count);
    word_index_want_moment(index, NOW, true);
    return index;
}

void word_index_want(struct word_index *index, const char *name)
{
    assert(!index->table);
    ARRAY_PUSH(index->tree->arena, &index->keys, key_of(name));
}

static void make_table(struct word_index *index)
{
    size_t size = 1024;

    while (size < index->keys.count * 8)
        size *= 2;
    index->mask = size - 1;
    index->table = arena_array(index->tree->arena, size, sizeof *index->table);
    ARRAY_EACH (key, &index->keys) {
        slot_of(index, *key)->key = *key;
        index->filter[filter_byte(*key)] |= filter_bit(*key);
    }
}

bool version_is_source(const struct file_version *version)
{
    const struct tree_entry *file = version->file;

    if (version->is_opaque || file->purpose > PURPOSE_TEST ||
        text_starts_with(file->path, ".doxa/"))
        return false;
    if (strstr(file->name, "-lock.") || text_ends_with(file->name, ".lock.json"))
        return false;
    return language_of(file->path) || !strchr(file->name, '.');
}

/* A run of lines up to an empty one, with the wanted words that it holds. */
struct scanned_paragraph {
    struct span text;
    size_t first_word, word_count; /* in `words` of its struct file_scan */
};

/* The state of the scan of one batch, and of the file that it is at. The versions of a file follow
 * each other and have most of their paragraphs in common, so each paragraph is read only once. */
struct file_scan {
    const struct word_index *index;
    struct scan_batch *batch;
    struct arena *scratch;
    struct scanned_paragraph *paragraphs; /* by hash; a later one takes the place of an earlier */
    struct {
        ARRAY_OF(uint32_t);
    } words;                          /* as slots of the index's table */
    const struct file_version **seen; /* for each slot, the last file that held its word */

    struct file_version *version;
    size_t numbered, next_numbered; /* how many such lines were kept, and where the last ends */
    bool wants_numbers, is_settings;
};

static inline void note_word(struct file_scan *scan, uint64_t key)
{
    if (!(scan->index->filter[filter_byte(key)] & filter_bit(key)))
        return;

    const struct wanted_word *word = slot_of(scan->index, key);

    if (word->key)
        ARRAY_PUSH(scan->scratch, &scan->words, (uint32_t)(word - scan->index->table));
}

/* `at` is a word that starts with a digit, or with `v` and one. In a program, it must follow `=`,
 * `:` or a string and a comma. */
static void note_number(struct file_scan *scan, struct span text, size_t at)
{
    enum { SHORTEST_LEAD = 3, LONGEST_LEAD = 100 };
    size_t start = at, end = at;

    if (scan->numbered >= MOST_NUMBERED_IN_A_FILE || at < scan->next_numbered)
        return;
    while (end > 0 && strchr(" \"'^~", text.data[end - 1]))
        end--;
    if (end < SHORTEST_LEAD)
        return;

    bool is_argument = text.data[end - 1] == ',' && strchr("\"'", text.data[end - 2]);

    if (!strchr("=:", text.data[end - 1]) && !is_argument && !scan->is_settings)
        return;
    while (start > 0 && text.data[start - 1] != '\n' && at - start <= LONGEST_LEAD)
        start--;

    const char *line_end = memchr(text.data + at, '\n', text.length - at);

    scan->next_numbered = line_end ? (size_t)(line_end - text.data) : text.length;
    if (at - start > LONGEST_LEAD)
        return;
    while (is_blank(text.data[start]))
        start++;
    if (at - start < SHORTEST_LEAD)
        return;
    scan->numbered++;
    ARRAY_PUSH(scan->batch->arena, &scan->batch->numbered,
               (struct numbered_line){scan->version, arena_strndup(scan->batch->arena,
                                                                   text.data + start, at - start)});
}

/* Returns the key of the word at `*at`, and moves `*at` past it. */
static inline uint64_t take_key(size_t *at, struct span text, bool takes_hyphens)
{
    uint64_t key = 0;
    size_t i = *at;

    for (; i < text.length; i++) {
        char c = text.data[i];

        if (is_alphanumeric(c))
            key = add_to_key(key, c);
        else if (c != '_' && !(takes_hyphens && c == '-'))
            break;
    }
    *at = i;
    return key;
}

/* Looks up each run of letters, digits, `_` and `-`, and each part of it between hyphens. */
static void scan_words(struct file_scan *scan, struct span text, size_t start, size_t end)
{
    for (size_t at = start; at < end; at++) {
        if (!is_alphanumeric(text.data[at]))
            continue;
        if (scan->wants_numbers &&
            (is_digit(text.data[at]) ||
             (text.data[at] == 'v' && at + 1 < text.length && is_digit(text.data[at + 1]))))
            note_number(scan, text, at);

        size_t first = at;
        bool has_parts = false;

        for (;; at++) {
            note_word(scan, take_key(&at, text, false));
            if (at + 1 >= text.length || text.data[at] != '-' ||
                !is_alphanumeric(text.data[at + 1]))
                break;
            has_parts = true;
        }
        if (has_parts)
            note_word(scan, take_key(&first, span_slice(text, 0, at), true));
    }
}

static struct scanned_paragraph *place_of(struct file_scan *scan, struct span paragraph)
{
    size_t sample = paragraph.length < HASHED_BYTES ? paragraph.length : HASHED_BYTES;
    uint64_t hash = hash_quick(span_slice(paragraph, 0, sample), paragraph.length);

    return &scan->paragraphs[hash % PARAGRAPHS_KEPT];
}

static void scan_paragraph(struct file_scan *scan, struct span text, size_t start, size_t end)
{
    struct span paragraph = span_slice(text, start, end);
    struct scanned_paragraph *known = place_of(scan, paragraph);

    if (scan->wants_numbers || !span_equal(known->text, paragraph)) {
        size_t first = scan->words.count;

        scan_words(scan, text, start, end);
        *known = (struct scanned_paragraph){paragraph, first, scan->words.count - first};
    }
    for (size_t i = 0; i < known->word_count; i++) {
        uint32_t slot = scan->words.items[known->first_word + i];

        if (scan->seen[slot] == scan->version)
            continue;
        scan->seen[slot] = scan->version;
        ARRAY_PUSH(scan->batch->arena, &scan->batch->hits,
                   (struct word_hit){&scan->index->table[slot], scan->version});
    }
}

static void scan_file(struct file_scan *scan, struct file_version *version, struct span text)
{
    const struct language *language = language_of(version->file->path);

    scan->version = version;
    scan->numbered = scan->next_numbered = 0;
    scan->wants_numbers = version->newest == NOW && version->file->purpose == PURPOSE_LIVE;
    scan->is_settings = language && language->is_settings;
    for (size_t start = 0, end; start < text.length; start = end) {
        const char *gap = span_find(span_slice(text, start, text.length), span_of("\n\n"));

        end = gap ? (size_t)(gap - text.data) + strlen("\n\n") : text.length;
        scan_paragraph(scan, text, start, end);
    }
}

static void scan_batches(void *context)
{
    struct word_scan *scan = context;
    struct arena *own = arena_new();
    struct blob_reader *blobs = blob_reader_new(own, scan->index->tree->top);
    const struct file_version **seen =
        arena_array(own, scan->index->mask + 1, sizeof(struct file_version *));

    for (size_t next; (next = atomic_fetch_add(&scan->next, 1)) < scan->batches.count;) {
        struct scan_batch *batch = &scan->batches.items[next];
        struct file_scan files = {scan->index, batch, arena_new(), .seen = seen};
        struct span *texts = arena_array(files.scratch, batch->count, sizeof *texts);

        batch->arena = arena_new();
        files.paragraphs = arena_array(files.scratch, PARAGRAPHS_KEPT, sizeof *files.paragraphs);
        tree_read(texts, files.scratch, scan->index->tree, blobs, batch->versions, batch->count);
        for (size_t i = 0; i < batch->count; i++)
            scan_file(&files, batch->versions[i], texts[i]);
        arena_free(files.scratch);
    }
    if (blob_reader_has_failed(blobs))
        atomic_store(&scan->has_failed, true);
    arena_free(own);
}

void word_index_want_moment(struct word_index *index, moment when, bool with_tests)
{
    index->wanted_at[when] |= with_tests ? WANTS_LIVE | WANTS_TESTS : WANTS_LIVE;
}

static bool is_wanted(const struct word_index *index, const struct file_version *version)
{
    unsigned needed = version->file->purpose == PURPOSE_TEST ? WANTS_TESTS : WANTS_LIVE;

    for (moment when = version->newest;
         when <= version->oldest && when < index->tree->commits.count; when++)
        if (index->wanted_at[when] & needed)
            return true;
    return false;
}

/* A file's versions stay together, since git stores each as a change to the next. */
static struct file_versions take_unscanned(struct word_index *index)
{
    struct file_versions versions = {0};

    ARRAY_EACH (file, &index->tree->files) {
        ARRAY_EACH (version, &(*file)->versions) {
            if ((*version)->is_scanned || !is_wanted(index, *version))
                continue;
            (*version)->is_scanned = true;
            if (version_is_source(*version))
                ARRAY_PUSH(index->tree->arena, &versions, *version);
        }
    }
    return versions;
}

void word_index_scan(struct word_index *index)
{
    struct arena *arena = index->tree->arena;
    struct file_versions versions = take_unscanned(index);
    struct word_scan scan = {.index = index};
    size_t threads = parallel_processors();

    if (!index->table)
        make_table(index);
    for (size_t start = 0, size; start < versions.count; start += size) {
        size = FILES_IN_A_BATCH;
        if (size > versions.count - start)
            size = versions.count - start;
        ARRAY_PUSH(arena, &scan.batches,
                   (struct scan_batch){.versions = versions.items + start, .count = size});
    }
    parallel_run(scan_batches, &scan, threads < MOST_THREADS ? threads : MOST_THREADS);
    index->tree->is_cut |= atomic_load(&scan.has_failed);
    ARRAY_EACH (batch, &scan.batches) {
        ARRAY_EACH (hit, &batch->hits)
            ARRAY_PUSH(arena, &hit->word->found, hit->version);
        ARRAY_EACH (found, &batch->numbered)
            ARRAY_PUSH(arena, &index->numbered,
                       (struct numbered_line){found->version, arena_strdup(arena, found->lead)});
        arena_free(batch->arena);
    }
}

struct file_versions word_index_find(struct word_index *index, const char *name, moment when)
{
    const struct wanted_word *word = slot_of(index, key_of(name));
    struct file_versions found = {0};

    for (enum file_purpose purpose = PURPOSE_LIVE; purpose <= PURPOSE_TEST; purpose++)
        ARRAY_EACH (version, &word->found)
            if ((*version)->file->purpose == purpose && version_stood_at(*version, when))
                ARRAY_PUSH(index->tree->arena, &found, *version);
    return found;
}

const struct numbered_lines *word_index_numbered(const struct word_index *index)
{
    return &index->numbered;
}

bool text_find_word(size_t *at, struct span text, const char *word)
{
    size_t length = strlen(word);
    bool has_hyphen = strchr(word, '-');

    for (; length && *at < text.length; ++*at) {
        const char *found =
            span_find(span_slice(text, *at, text.length), (struct span){word, length});

        if (!found)
            return false;
        *at = (size_t)(found - text.data);

        const char *end = found + length;
        bool starts = *at == 0 || !is_name_byte(*word) || !is_name_byte(found[-1]);
        bool ends = *at + length == text.length || !is_name_byte(end[-1]) ||
                    !(is_name_byte(*end) || (has_hyphen && *end == '-'));

        if (starts && ends)
            return true;
    }
    return false;
}

size_t text_line_at(struct span text, size_t offset)
{
    enum { BLOCK = 128 };
    size_t at = 0, end = offset < text.length ? offset : text.length, line = 1;

    /* Compilers count in a block of fixed size many bytes at a time. */
    for (; at + BLOCK <= end; at += BLOCK) {
        uint8_t count = 0;

        for (size_t i = 0; i < BLOCK; i++)
            count = (uint8_t)(count + (text.data[at + i] == '\n'));
        line += count;
    }
    for (; at < end; at++)
        line += text.data[at] == '\n';
    return line;
}

struct span text_line_around(struct span text, size_t offset)
{
    size_t start = offset, end = offset;

    while (start > 0 && text.data[start - 1] != '\n')
        start--;
    while (end < text.length && text.data[end] != '\n' && text.data[end] != '\r')
        end++;
    return span_slice(text, start, end);
}
