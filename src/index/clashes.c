#include "index/clashes.h"

#include "base/clock.h"
#include "conflict/subject.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Under an exact key with more claims than a loose one may have, each meets only those that follow
 * it most closely. */
enum { WINDOW = 8, MOST_READINGS_KEPT = 120000, KEYS_AT_ONCE = 100000 };
/* Two claims that each stand in several notes are compared in all their places, up to so many
 * pairs. Past that, each place meets only the nearest of the other's. */
enum { MOST_PAIRS_OF_COPIES = 16 };
/* A few pairs show that a subject has two values; the rest appear as those are mended. */
enum { MOST_UNDER_SUBJECT = 100, MOST_PAIRS_FOR_SUBJECT = 4 };
enum { QUIET_SLOTS = 1 << 20 };

struct member {
    int64_t id;
    uint64_t likeness;
    struct parsed_sentence parsed;
};

struct members {
    ARRAY_OF(const struct member *);
};

struct clashes_comparer {
    struct db *db;
    struct arena *kept; /* what the three maps hold */
    struct map members;
    struct map wordings, places; /* the two halves of a reading, which many members share */
    uint64_t *quiet; /* hashes of pairs that gave nothing, since a pair meets under several keys */
};

static const struct parsed_sentence *shared_reading(struct clashes_comparer *comparer,
                                                    struct arena *scratch, struct map *known,
                                                    const char *name,
                                                    const struct sentence *sentence)
{
    struct parsed_sentence *parsed = map_get(known, name);

    if (!parsed) {
        parsed = arena_alloc(comparer->kept, sizeof *parsed);
        sentence_parse(parsed, scratch, sentence);
        parsed_sentence_move(parsed, comparer->kept);
        map_put(known, comparer->kept, arena_strdup(comparer->kept, name), parsed);
    }
    return parsed;
}

static struct parsed_sentence reading_of(struct clashes_comparer *comparer, struct arena *scratch,
                                         const struct filed_claim *claim)
{
    struct sentence what = claim->sentence, where = {"", what.path, .alone = what.alone};

    what.path = NULL;

    const struct parsed_sentence *place =
        shared_reading(comparer, scratch, &comparer->places,
                       arena_printf(scratch, "%d%s", where.alone, where.path), &where);
    struct parsed_sentence parsed =
        *shared_reading(comparer, scratch, &comparer->wordings,
                        arena_printf(scratch, "%" PRIx64, claim->likeness), &what);

    parsed.sentence.path = place->sentence.path;
    parsed.location = place->location;
    parsed.filed = place->filed;
    return parsed;
}

static const struct member *member_for(struct clashes_comparer *comparer, int64_t id)
{
    char name[2 * sizeof id + 1];

    snprintf(name, sizeof name, "%" PRIx64, (uint64_t)id);

    struct member *member = map_get(&comparer->members, name);
    struct arena *scratch = member ? NULL : arena_new();
    struct filed_claim claim;

    if (!member && candidates_load(&claim, scratch, comparer->db, id)) {
        member = arena_alloc(comparer->kept, sizeof *member);
        member->id = id;
        member->likeness = claim.likeness;
        member->parsed = reading_of(comparer, scratch, &claim);
        map_put(&comparer->members, comparer->kept, arena_strdup(comparer->kept, name), member);
    }
    arena_free(scratch);
    return member;
}

static void keep(struct db *db, uint64_t key, const struct member *a, const struct member *b,
                 struct finding finding)
{
    db_run(db, "REPLACE INTO clash VALUES (?, ?, ?, ?, ?, ?)", "iiibss", (int64_t)key, a->id, b->id,
           (int)finding.level, finding.rule, finding.about);
}

/* Many copies of one claim need not be paired each with each, so `copied` skips all but the first.
 */
static void compare_pair(struct clashes_comparer *comparer, uint64_t key, const struct member *a,
                         const struct member *b, bool *copied)
{
    uint64_t pair = (uint64_t)a->id + (uint64_t)b->id,
             *quiet = &comparer->quiet[pair % QUIET_SLOTS];
    struct db *db = comparer->db;

    /* Copies meet under the exact key of their words, so other keys need not find them again. */
    if (*quiet == pair || (a->likeness == b->likeness && (*copied || key_kind(key) != KEY_EXACT)))
        return;
    if (a->parsed.sentence.is_dead || b->parsed.sentence.is_dead) {
        const struct member *live = a->parsed.sentence.is_dead ? b : a, *dead = live == a ? b : a;

        if (!live->parsed.sentence.is_dead && sentence_repeats(&live->parsed, &dead->parsed))
            keep(db, key, live, dead,
                 (struct finding){.level = CONFLICT_DUPLICATE, .rule = RULE_ECHO});
        return;
    }

    struct finding finding = statements_compare(&a->parsed, &b->parsed);

    if (finding.level > CONFLICT_DUPLICATE || (finding.level && !*copied))
        keep(db, key, a->id < b->id ? a : b, a->id < b->id ? b : a, finding);
    *copied |= finding.level == CONFLICT_DUPLICATE;
    if (!finding.level)
        *quiet = pair;
}

/* Tombstones come first, and meet every claim: however many repeat one, each is an echo. */
static int by_words(const void *a, const void *b)
{
    const struct member *x = *(const struct member *const *)a,
                        *y = *(const struct member *const *)b;

    if (x->parsed.sentence.is_dead != y->parsed.sentence.is_dead)
        return x->parsed.sentence.is_dead ? -1 : 1;
    if (x->parsed.words != y->parsed.words)
        return COMPARE(x->parsed.words, y->parsed.words);
    return x->likeness != y->likeness ? COMPARE(x->likeness, y->likeness) : COMPARE(x->id, y->id);
}

static size_t most_under(uint64_t key)
{
    if (key_kind(key) == KEY_SUBJECT)
        return MOST_UNDER_SUBJECT;
    return key_kind(key) == KEY_EXACT ? MOST_READINGS_KEPT : MOST_UNDER_LOOSE_KEY;
}

/* The copies of the member at `at`, itself among them. */
static struct members copies_around(const struct members *members, size_t at)
{
    size_t first = at, end = at;

    while (first && members->items[first - 1]->likeness == members->items[at]->likeness)
        first--;
    while (end < members->count && members->items[end]->likeness == members->items[at]->likeness)
        end++;
    return (struct members){members->items + first, end - first, 0};
}

/* The one whose path starts most like the member's. */
static const struct member *nearest(const struct members *copies, const struct member *member)
{
    const struct member *best = copies->items[0];
    const char *path = member->parsed.sentence.path;
    size_t longest = 0;

    ARRAY_EACH (copy, copies) {
        size_t length = 0;

        while (path[length] && path[length] == (*copy)->parsed.sentence.path[length])
            length++;
        if (length > longest) {
            longest = length;
            best = *copy;
        }
    }
    return best;
}

static void compare_all(struct clashes_comparer *comparer, uint64_t key,
                        const struct members *members, size_t at)
{
    const struct member *a = members->items[at];
    struct members own = copies_around(members, at), others = own;
    bool copied = false;

    for (size_t j = at + 1; j < members->count; j++) {
        const struct member *b = members->items[j];

        if (b->likeness != others.items[0]->likeness)
            others = copies_around(members, j);
        if (a->likeness == b->likeness || own.count * others.count <= MOST_PAIRS_OF_COPIES ||
            nearest(&others, a) == b || nearest(&own, b) == a)
            compare_pair(comparer, key, a, b, &copied);
    }
}

static void compare_window(struct clashes_comparer *comparer, uint64_t key,
                           const struct members *members, size_t at)
{
    bool copied = false, all = members->items[at]->parsed.sentence.is_dead && at < WINDOW;

    for (size_t j = at + 1; j < members->count && (all || j <= at + WINDOW); j++)
        compare_pair(comparer, key, members->items[at], members->items[j], &copied);
}

struct subject_clash {
    size_t a, b; /* positions among the members */
    struct finding finding;
    size_t length; /* of both claims */
};

struct subject_clashes {
    ARRAY_OF(struct subject_clash);
};

static struct subject_claims claims_under(struct arena *arena, uint64_t key,
                                          const struct members *members)
{
    struct subject_claims all = {0};

    ARRAY_EACH (member, members) {
        const struct parsed_sentence *parsed = &(*member)->parsed;

        ARRAY_EACH (stated, &parsed->values)
            if (blocking_subject_key(&parsed->sentence, stated) == key)
                all.subject = stated->subject;
        ARRAY_PUSH(arena, &all, parsed);
    }
    return all;
}

/* A short claim is the likeliest to be about the subject, and the easiest to check. */
static int by_length(const void *a, const void *b)
{
    const struct subject_clash *x = a, *y = b;

    if (x->length != y->length)
        return COMPARE(x->length, y->length);
    return x->a != y->a ? COMPARE(x->a, y->a) : COMPARE(x->b, y->b);
}

static bool notes_are_paired(const struct subject_clashes *kept, const struct subject_claims *all,
                             const struct subject_clash *clash)
{
    const char *a = all->items[clash->a]->sentence.path, *b = all->items[clash->b]->sentence.path;

    ARRAY_EACH (other, kept) {
        const char *x = all->items[other->a]->sentence.path,
                   *y = all->items[other->b]->sentence.path;

        if ((text_equal(a, x) && text_equal(b, y)) || (text_equal(a, y) && text_equal(b, x)))
            return true;
    }
    return false;
}

/* Keeps one pair for any two notes. None of the members may be a tombstone. */
static void compare_subject(struct db *db, struct arena *arena, uint64_t key,
                            const struct members *members)
{
    struct subject_claims all = claims_under(arena, key, members);
    struct subject_clashes found = {0}, kept = {0};

    for (size_t a = 0; a < all.count; a++) {
        for (size_t b = a + 1; b < all.count; b++) {
            struct subject_clash clash = {a, b, subjects_compare(all.items[a], all.items[b], &all),
                                          all.items[a]->said.count + all.items[b]->said.count};

            if (clash.finding.level)
                ARRAY_PUSH(arena, &found, clash);
        }
    }
    ARRAY_SORT(&found, by_length);
    ARRAY_EACH (clash, &found) {
        if (kept.count == MOST_PAIRS_FOR_SUBJECT || notes_are_paired(&kept, &all, clash))
            continue;
        keep(db, key, members->items[clash->a], members->items[clash->b], clash->finding);
        ARRAY_PUSH(arena, &kept, *clash);
    }
}

static void compare_members(struct clashes_comparer *comparer, uint64_t key,
                            const struct members *members)
{
    bool windowed = members->count > MOST_UNDER_LOOSE_KEY && key_kind(key) == KEY_EXACT;

    for (size_t at = 0; at < members->count; at++)
        (windowed ? compare_window : compare_all)(comparer, key, members, at);
}

static void compare_under(struct clashes_comparer *comparer, uint64_t key)
{
    struct arena *arena = arena_new();
    size_t most = most_under(key);
    struct blocking_keys ids = candidates_members(arena, comparer->db, key, most + 1);
    struct members members = {0};

    db_run(comparer->db, "DELETE FROM clash WHERE key = ?", "i", (int64_t)key);
    if (comparer->wordings.count > MOST_READINGS_KEPT) {
        arena_free(comparer->kept);
        comparer->kept = arena_new();
        comparer->members = comparer->wordings = comparer->places = (struct map){0};
    }
    for (size_t i = 0; ids.count > 1 && ids.count <= most && i < ids.count; i++) {
        const struct member *member = member_for(comparer, (int64_t)ids.items[i]);

        if (member)
            ARRAY_PUSH(arena, &members, member);
    }
    ARRAY_SORT(&members, by_words);
    if (key_kind(key) == KEY_SUBJECT)
        compare_subject(comparer->db, arena, key, &members);
    else
        compare_members(comparer, key, &members);
    arena_free(arena);
}

/* Adds the keys of every claim that is new to `disturbed`. */
static void disturb_new(struct db *db)
{
    if (!db_run(db, "SELECT 1 FROM filed WHERE compared = 0 LIMIT 1", ""))
        return;

    struct arena *arena = arena_new();
    struct blocking_keys keys = {0};

    db_script(db, "BEGIN IMMEDIATE");

    sqlite3_stmt *row = db_query(db, "SELECT keys FROM filed WHERE compared = 0", "");

    while (db_next(db, row))
        candidates_add_keys(&keys, arena, row, 0);
    blocking_keys_sort(&keys);
    ARRAY_EACH (key, &keys)
        db_run(db, "INSERT OR IGNORE INTO disturbed VALUES (?)", "i", (int64_t)*key);
    db_script(db, "UPDATE filed SET compared = 1 WHERE compared = 0; COMMIT");
    arena_free(arena);
}

static void compare_some(struct clashes_comparer *comparer, int64_t deadline)
{
    struct db *db = comparer->db;
    int64_t last = INT64_MIN;

    db_script(db, "BEGIN IMMEDIATE");

    sqlite3_stmt *row = db_query(db, "SELECT key FROM disturbed LIMIT ?", "b", KEYS_AT_ONCE);

    while (db_next(db, row)) {
        compare_under(comparer, (uint64_t)(last = sqlite3_column_int64(row, 0)));
        if (clock_elapsed_ms() >= deadline)
            break;
    }
    sqlite3_reset(row);
    db_run(db, "DELETE FROM disturbed WHERE key <= ?", "i", last);
    db_script(db, "COMMIT");
}

void clashes_update(struct index *index, int64_t deadline)
{
    struct db *db = &index->db;
    struct clashes_comparer comparer = {
        db, arena_new(), .quiet = memory_or_abort(calloc(QUIET_SLOTS, sizeof(uint64_t)))};

    disturb_new(db);
    while (db_run(db, "SELECT 1 FROM disturbed LIMIT 1", "")) {
        compare_some(&comparer, deadline);
        if (clock_elapsed_ms() >= deadline)
            break;
    }
    free(comparer.quiet);
    arena_free(comparer.kept);
}

bool clashes_are_level(struct index *index)
{
    return !db_run(
        &index->db,
        "SELECT 1 FROM disturbed UNION ALL SELECT 1 FROM filed WHERE compared = 0 LIMIT 1", "");
}

struct clashes clashes_list(struct arena *arena, struct index *index, const char *path)
{
    sqlite3_stmt *row =
        db_query(&index->db,
                 "SELECT x.path, x.position, y.path, y.position, level, rule, about "
                 "FROM (SELECT DISTINCT a, b, level, rule, about FROM clash WHERE ?1 IS NULL "
                 "OR a IN (SELECT id FROM filed WHERE path = ?1) "
                 "OR b IN (SELECT id FROM filed WHERE path = ?1)) JOIN filed x ON x.id = a "
                 "JOIN filed y ON y.id = b ORDER BY level DESC, 1, 2, 3, 4, about DESC, rule",
                 "s", path);
    struct clashes clashes = {0};

    while (db_next(&index->db, row))
        ARRAY_PUSH(arena, &clashes,
                   (struct clash){{db_text(arena, row, 0), sqlite3_column_int64(row, 1)},
                                  {db_text(arena, row, 2), sqlite3_column_int64(row, 3)},
                                  {(enum conflict_level)sqlite3_column_int(row, 4),
                                   db_text(arena, row, 5), db_text(arena, row, 6)}});
    return clashes;
}
