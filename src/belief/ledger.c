#include "belief/ledger.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/hash.h"
#include "base/map.h"
#include "belief/old_hashes.h"

#include <assert.h>
#include <string.h>

enum { ENTRY_ID_DIGITS = 16 };

/* `result` stands outside the hash: it records what the settings of the day made of the entry. */
static const char *id_of(struct arena *arena, json_t *json)
{
    struct arena *scratch = arena_new();
    json_t *content = json_own(scratch, json_copy(json));

    json_object_del(content, "id");
    json_object_del(content, "result");

    const char *id = hash_hex(arena, span_of(json_canonical(scratch, content)), ENTRY_ID_DIGITS);

    arena_free(scratch);
    return id;
}

static bool read_entry(struct entry *out, json_t *json)
{
    *out = (struct entry){.json = json,
                          .id = json_get_text(json, "id"),
                          .type = json_get_text(json, "type"),
                          .text_hash = json_get_text(json, "words"),
                          .channel = json_get_text(json, "channel"),
                          .day = clock_parse_day(json_get_text(json, "date")),
                          .order = json_integer_value(json_object_get(json, "order")),
                          .witnessed = json_get_flag(json, "witnessed", false)};
    if (!out->id || !out->type || out->order == INT64_MAX ||
        error_failed(clock_parse(&out->at, text_or(json_get_text(json, "at"), ""))))
        return false;
    if (out->day == NO_DAY)
        out->day = clock_day(out->at);
    return true;
}

static int by_order(const void *a, const void *b)
{
    const struct entry *first = a, *second = b;

    return first->order != second->order ? COMPARE(first->order, second->order)
                                         : strcmp(first->id, second->id);
}

/* Newest first, so that a withdrawal which is itself withdrawn cancels nothing. */
static void mark_withdrawn(struct ledger *ledger, struct arena *arena)
{
    struct map cancelled = {0};

    for (size_t i = ledger->count; i > 0; i--) {
        struct entry *entry = &ledger->items[i - 1];
        struct strings targets = json_strings(arena, json_object_get(entry->json, "withdraws"));

        entry->withdrawn = map_get(&cancelled, entry->id) != NULL;
        for (size_t k = 0; !entry->withdrawn && k < targets.count; k++)
            map_put(&cancelled, arena, targets.items[k], entry);
    }
}

/* What the purge entries of one ledger void. */
struct voided {
    struct map ids;
    bool all;
};

static void note_purge(struct voided *voided, struct arena *arena, const struct entry *entry)
{
    if (!text_equal(entry->type, ENTRY_PURGE))
        return;

    struct strings ids = json_strings(arena, json_object_get(entry->json, "erases"));

    ARRAY_EACH (id, &ids)
        map_put(&voided->ids, arena, *id, entry->json);
    voided->all |= json_get_flag(entry->json, "all", false);
}

static bool is_voided(const struct voided *voided, const char *type, const char *id)
{
    return (voided->all || map_get(&voided->ids, id)) && !text_equal(type, ENTRY_PURGE);
}

static struct voided find_voided(struct arena *arena, const struct ledger *ledger)
{
    struct voided voided = {0};

    ARRAY_EACH (entry, ledger)
        note_purge(&voided, arena, entry);
    ARRAY_EACH (entry, &ledger->later)
        note_purge(&voided, arena, entry);
    return voided;
}

static void drop_voided(struct ledger *ledger, struct arena *arena)
{
    struct voided voided = find_voided(arena, ledger);
    size_t kept = 0;

    ARRAY_EACH (entry, ledger)
        if (!is_voided(&voided, entry->type, entry->id))
            ledger->items[kept++] = *entry;
    ledger->returned = ledger->count - kept;
    ledger->count = kept;
}

struct span ledger_decode(struct arena *arena, struct span bytes)
{
    static const char bom[] = "\xef\xbb\xbf";
    struct span line, text;

    if (!bytes.length || (text_is_utf8(bytes) && !memchr(bytes.data, 0, bytes.length) &&
                          !memmem(bytes.data, bytes.length, bom, strlen(bom))))
        return bytes;
    if (memchr(bytes.data, 0, bytes.length) &&
        !error_failed(encoding_decode_as(&text, NULL, arena, bytes, encoding_in_format_1(bytes))))
        return text;

    /* After a merge, each line may have come from a file of another encoding. */
    struct buffer decoded = buffer_new(arena);

    while (span_next_line(&line, &bytes)) {
        bool is_text =
            !memchr(line.data, 0, line.length) &&
            !error_failed(encoding_decode_as(&text, NULL, arena, line, encoding_in_format_1(line)));

        buffer_add_span(&decoded, is_text ? text : line);
        buffer_add_char(&decoded, '\n');
    }
    return buffer_span(&decoded);
}

void ledger_parse(struct ledger *out, struct arena *arena, struct span text, int64_t until)
{
    struct map seen = {0};
    struct span line;

    *out = (struct ledger){0};
    text = ledger_decode(arena, text);
    for (size_t number = 1; span_next_line(&line, &text); number++) {
        struct entry entry;
        json_t *json;

        if (!span_trim(line).length)
            continue;
        if (error_failed(json_parse(&json, arena, line)) || !read_entry(&entry, json) ||
            !text_equal(entry.id, id_of(arena, json))) {
            ARRAY_PUSH(arena, &out->damaged_lines, number);
        } else if (entry.at > until) {
            ARRAY_PUSH(arena, &out->later, entry);
        } else if (!map_get(&seen, entry.id)) {
            map_put(&seen, arena, entry.id, json);
            ARRAY_PUSH(arena, out, entry);
        }
    }
    drop_voided(out, arena);
    ARRAY_SORT(out, by_order);
    ARRAY_SORT(&out->later, by_order);
    mark_withdrawn(out, arena);
    ledger_update_hashes(out, arena);
}

const struct entry *ledger_add(struct ledger *ledger, struct arena *arena, json_t *fields,
                               int64_t now)
{
    int64_t next = ledger->count ? ledger->items[ledger->count - 1].order + 1 : now;
    struct entry entry;

    assert(json_get_text(fields, "type"));
    json_set_text(fields, "at", clock_format(arena, now));
    json_object_set_new(fields, "order", json_integer(next > now ? next : now));
    json_set_text(fields, "id", id_of(arena, fields));
    read_entry(&entry, fields);
    ARRAY_PUSH(arena, ledger, entry);
    if (json_object_get(fields, "withdraws"))
        mark_withdrawn(ledger, arena);
    return &ledger->items[ledger->count - 1];
}

bool ledger_is_purged(const struct ledger *ledger)
{
    ARRAY_EACH (entry, ledger)
        if (text_equal(entry->type, ENTRY_PURGE) && json_get_flag(entry->json, "all", false))
            return true;
    return false;
}

struct span ledger_without_purged(struct arena *arena, struct span text)
{
    struct buffer kept = buffer_new(arena);
    struct span line, rest = ledger_decode(arena, text);
    struct ledger ledger;

    ledger_parse(&ledger, arena, text, INT64_MAX);
    if (!ledger.returned)
        return text;

    struct voided voided = find_voided(arena, &ledger);

    for (const char *start = rest.data; span_next_line(&line, &rest); start = rest.data) {
        json_t *json;

        error_free(json_parse(&json, arena, line));
        if (!is_voided(&voided, json_get_text(json, "type"), json_get_text(json, "id")))
            buffer_add(&kept, start, (size_t)(rest.data - start));
    }
    return buffer_span(&kept);
}

bool entry_supports(const struct entry *entry)
{
    return text_equal(entry->type, ENTRY_ASSERTION) ||
           text_equal(entry->type, ENTRY_CONFIRMATION) ||
           text_equal(entry->type, ENTRY_REFINEMENT) || text_equal(entry->type, ENTRY_DERIVATION);
}

bool entry_stands_for(const struct entry *entry, const char *text_hash)
{
    return !entry->withdrawn && entry_supports(entry) && text_equal(entry->text_hash, text_hash);
}

enum verified entry_verified(const struct entry *entry)
{
    enum verified verified = VERIFIED_CLAIMED;

    verified_parse(&verified, json_get_text(entry->json, "verified"));
    return verified;
}

bool entry_measures_words(const struct entry *entry, const char *text_hash)
{
    return !entry->channel && entry_stands_for(entry, text_hash) &&
           entry_verified(entry) == VERIFIED_MEASURED;
}

static const struct entry *latest(const struct ledger *ledger, const char *type, const char *key,
                                  const char *text_hash)
{
    for (size_t i = ledger->count; i > 0; i--) {
        const struct entry *entry = &ledger->items[i - 1];

        if (!entry->withdrawn && (!type || text_equal(entry->type, type)) &&
            (!key || json_object_get(entry->json, key)) &&
            (!text_hash || text_equal(entry->text_hash, text_hash)))
            return entry;
    }
    return NULL;
}

const struct entry *ledger_latest(const struct ledger *ledger, const char *type,
                                  const char *text_hash)
{
    return latest(ledger, type, NULL, text_hash);
}

const struct entry *ledger_latest_with(const struct ledger *ledger, const char *key,
                                       const char *text_hash)
{
    return latest(ledger, NULL, key, text_hash);
}
