/* Three versions of a file are merged. The first line is its kind, and form feeds part the base,
 * ours and theirs. */
#include "fuzz.h"

#include "belief/ledger.h"
#include "merge/merge.h"

struct outcome {
    struct span bytes;
    bool clashed;
};

static struct outcome merged(struct arena *arena, enum merge_kind kind, enum merge_keep keep,
                             struct span base, struct span ours, struct span theirs)
{
    struct merge merge = {arena, "a.md", keep, .may_split = true};
    struct span bytes = merge_file(&merge, kind, (struct span[]){base, ours, theirs});

    return (struct outcome){bytes, merge.clash != NULL};
}

static struct span take_version(struct arena *arena, struct span *rest)
{
    const char *mark = memchr(rest->data, '\f', rest->length);
    struct span version = span_slice(*rest, 0, mark ? (size_t)(mark - rest->data) : rest->length);

    *rest = span_slice(*rest, version.length + (mark != NULL), rest->length);
    return (struct span){version.length ? span_copy(arena, version) : NULL, version.length};
}

static void check_entries_kept(struct arena *arena, struct span side, struct span result)
{
    struct ledger before, after;

    ledger_parse(&before, arena, side, INT64_MAX);
    ledger_parse(&after, arena, result, INT64_MAX);
    if (!ledger_latest(&after, ENTRY_PURGE, NULL))
        ARRAY_EACH (entry, &before)
            REQUIRE(memmem(result.data, result.length, entry->id, strlen(entry->id)) &&
                    after.count >= before.count);
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct span name = fuzz_line(&input);
    enum merge_kind kind = span_starts_with(name, "ledger")     ? MERGE_LEDGER
                           : span_starts_with(name, "settings") ? MERGE_SETTINGS
                                                                : MERGE_NOTE;
    struct span base = take_version(arena, &input), ours = take_version(arena, &input);
    struct span theirs = take_version(arena, &input);
    struct outcome here = merged(arena, kind, KEEP_MARKED, base, ours, theirs);
    struct outcome there = merged(arena, kind, KEEP_MARKED, base, theirs, ours);

    /* Two clones must come to the same file. */
    REQUIRE(here.clashed == there.clashed);
    REQUIRE(here.clashed || span_equal(here.bytes, there.bytes));
    if (here.clashed)
        merged(arena, kind, (enum merge_keep)(KEEP_OURS + name.length % 3), base, ours, theirs);
    if (kind == MERGE_LEDGER && !base.data && ours.data && theirs.data &&
        !span_equal(ours, theirs)) {
        check_entries_kept(arena, ours, here.bytes);
        check_entries_kept(arena, theirs, here.bytes);
    }
    if (kind != MERGE_LEDGER)
        REQUIRE(span_equal(merged(arena, kind, KEEP_MARKED, base, ours, base).bytes, ours));
}
