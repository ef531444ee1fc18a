#include "history/fingerprint.h"

#include "base/hash.h"
#include "history/diff.h"
#include "history/git_command.h"
#include "history/past.h"
#include "history/txn.h"

#include <string.h>

enum { PATCH_DIGITS = 12 };

const char *fingerprint_of(struct arena *arena, const struct file_write *writes, size_t count)
{
    struct arena *scratch = arena_new();
    struct strings hashes = {0};

    for (size_t i = 0; i < count; i++) {
        struct arena *for_file = arena_new();
        struct span lines = diff_changed_lines(for_file, writes[i].before, writes[i].after);

        ARRAY_PUSH(scratch, &hashes, hash_hex(scratch, lines, HASH_DIGITS));
        arena_free(for_file);
    }
    strings_sort_unique(&hashes);

    const char *value =
        arena_printf(arena, "%zu %s", count,
                     hash_hex(scratch, span_of(strings_join(scratch, &hashes, "")), PATCH_DIGITS));

    arena_free(scratch);
    return value;
}

/* Whether this clone's reflog shows that doxa made this very commit. */
static bool is_logged_as_ours(struct arena *arena, const git_commit *commit)
{
    const char *id = repository_format_id(arena, git_commit_id(commit));
    struct reflog log = gitcli_reflog(arena, git_commit_owner(commit), "HEAD");

    ARRAY_EACH (entry, &log)
        if (text_equal(entry->commit, id) && text_starts_with(entry->message, "doxa: ") &&
            !text_equal(entry->message, "doxa: sync"))
            return true;
    return false;
}

/* For a commit without a fingerprint: rewriting gives it a later time, and squashing gives it
 * lines that doxa does not write. */
static bool looks_untouched(const git_commit *commit)
{
    struct span rest = span_of(git_commit_message(commit)), line;
    size_t changes = 0;

    span_next_line(&line, &rest);
    while (span_next_line(&line, &rest)) {
        changes += span_starts_with(line, TRAILER_CHANGE);
        if (line.length && !span_starts_with(line, "- ") && !span_starts_with(line, "Doxa-"))
            return false;
    }
    return changes == 1 &&
           git_commit_author(commit)->when.time == git_commit_committer(commit)->when.time;
}

static bool is_exact(struct arena *arena, const git_commit *commit, const struct file_write *writes,
                     size_t count)
{
    const char *recorded = past_trailer(arena, commit, TRAILER_PATCH);

    if (!recorded)
        return looks_untouched(commit);
    if (text_equal(recorded, fingerprint_of(arena, writes, count)))
        return true;
    /* A hook may have reformatted the files on their way into the commit. */
    return text_starts_with(recorded, arena_printf(arena, "%zu ", count)) &&
           is_logged_as_ours(arena, commit);
}

struct error *fingerprint_check(struct arena *arena, const git_commit *commit,
                                const struct file_write *writes, size_t count)
{
    if (text_equal(past_trailer(arena, commit, TRAILER_PATCH), PATCH_MIXED))
        return error_new(ERROR_INPUT, "it holds hand edits as well as doxa's change; use 'doxa "
                                      "retract' or 'doxa supersede'");
    if (is_exact(arena, commit, writes, count))
        return NULL;
    return error_new(ERROR_INPUT,
                     "it was amended or squashed, and may now hold work that doxa never wrote; use "
                     "'doxa retract' or 'doxa supersede', or 'git revert' for all of it");
}
