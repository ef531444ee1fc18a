#include "history/diff.h"

#include "base/hash.h"
#include "base/map.h"
#include "history/repository.h"
#include "note/splice.h"

#include <string.h>

static struct error *make_patch(git_patch **out, const char *path, struct span before,
                                struct span after, uint32_t context)
{
    git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                .context_lines = context,
                                .flags = context ? 0 : GIT_DIFF_FORCE_TEXT};

    repository_start_library();
    if (git_patch_from_buffers(out, before.data, before.length, path, after.data, after.length,
                               path, &options) < 0)
        return repository_error("cannot compare the versions of %s", path);
    return NULL;
}

struct error *diff_format(struct buffer *out, const char *path, struct span before,
                          struct span after)
{
    git_patch *patch = NULL;
    git_buf text = {0};
    struct error *err = make_patch(&patch, path, before, after, 3);

    if (!err && git_patch_to_buf(&text, patch) < 0)
        err = repository_error("cannot show the change to %s", path);
    buffer_add(out, text.ptr, text.size);
    git_buf_dispose(&text);
    git_patch_free(patch);
    return err;
}

static int add_changed_line(const git_diff_delta *delta, const git_diff_hunk *hunk,
                            const git_diff_line *line, void *lines)
{
    struct span text = span_trim((struct span){line->content, line->content_len});

    (void)delta, (void)hunk;
    if (text.length &&
        (line->origin == GIT_DIFF_LINE_ADDITION || line->origin == GIT_DIFF_LINE_DELETION)) {
        buffer_add_char(lines, line->origin);
        buffer_add_span(lines, text);
        buffer_add_char(lines, '\n');
    }
    return 0;
}

struct span diff_changed_lines(struct arena *arena, struct span before, struct span after)
{
    const git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                      .flags =
                                          GIT_DIFF_FORCE_TEXT | GIT_DIFF_IGNORE_WHITESPACE_EOL};
    struct buffer lines = buffer_new(arena);

    repository_start_library();
    git_diff_buffers(before.data, before.length, NULL, after.data, after.length, NULL, &options,
                     NULL, NULL, NULL, add_changed_line, &lines);
    return buffer_span(&lines);
}

static size_t skip_lines(struct span text, size_t at, int count)
{
    for (; count > 0 && at < text.length; count--) {
        const char *end = memchr(text.data + at, '\n', text.length - at);

        at = end ? (size_t)(end - text.data) + 1 : text.length;
    }
    return at;
}

/* A hunk of no lines is numbered by the line before it. */
static struct span hunk_lines(struct span text, int start, int count)
{
    size_t first = skip_lines(text, 0, count ? start - 1 : start);

    return span_slice(text, first, skip_lines(text, first, count));
}

/* How often whole lines stand in `text`, up to twice. */
static int find_lines(size_t *out, struct span text, struct span lines)
{
    int found = 0;

    for (size_t at = 0; found < 2 && at < text.length; at = skip_lines(text, at, 1)) {
        if (text.length - at >= lines.length &&
            memcmp(text.data + at, lines.data, lines.length) == 0) {
            *out = at;
            found++;
        }
    }
    return found;
}

/* Lines that stand twice, or no lines at all, are told apart by those before them. */
static bool locate(size_t *out, struct span current, struct span after, struct span written)
{
    size_t start = (size_t)(written.data - after.data), end = start + written.length;

    for (size_t from = start;; from = line_start(after, from - 1)) {
        int found = from < end ? find_lines(out, current, span_slice(after, from, end)) : 2;

        if (found == 1)
            *out += start - from;
        else if (found && !from)
            *out = start;
        if (found < 2 || !from)
            return found == 1 ||
                   (found &&
                    span_equal(span_slice(current, 0, end < current.length ? end : current.length),
                               span_slice(after, 0, end)));
    }
}

struct error *diff_revert(struct span *out, struct arena *arena, struct span before,
                          struct span after, struct span current)
{
    struct splices splices = {0};
    git_patch *patch = NULL;
    size_t done = 0;

    *out = before;
    if (span_equal(current, after))
        return NULL;

    struct error *err = make_patch(&patch, "a note", before, after, 0);

    for (size_t i = 0; !err && i < git_patch_num_hunks(patch); i++) {
        const git_diff_hunk *hunk;
        size_t at = 0;

        git_patch_get_hunk(&hunk, NULL, patch, i);

        struct span written = hunk_lines(after, hunk->new_start, hunk->new_lines);

        if (!locate(&at, current, after, written) || at < done)
            err = error_new(
                ERROR_INPUT,
                "those lines have changed since; undo the later change first, or edit by hand");
        done = at + written.length;
        ARRAY_PUSH(
            arena, &splices,
            (struct splice){
                at, done, span_copy(arena, hunk_lines(before, hunk->old_start, hunk->old_lines))});
    }
    git_patch_free(patch);
    if (!err)
        *out = splice_all(arena, current, &splices);
    return err;
}

static void add_line(struct map *lines, struct arena *arena, struct span line)
{
    map_put(lines, arena, arena_printf(arena, "%llx", (unsigned long long)hash_quick(line, 0)), "");
}

/* A stamp counts as a line of its own, since it stays when the words before it are corrected. */
static struct map lines_of(struct arena *arena, struct span text)
{
    struct map lines = {0};
    struct span line;

    while (span_next_line(&line, &text)) {
        const char *stamp = memmem(line.data, line.length, "<!-- doxa", strlen("<!-- doxa"));

        if (span_trim(line).length)
            add_line(&lines, arena, span_trim(line));
        if (stamp)
            add_line(&lines, arena, span_slice(line, (size_t)(stamp - line.data), line.length));
    }
    return lines;
}

struct diff_tally {
    size_t lines, present;
};

/* The lines that only `these` has, and how many of them `current` has. */
static struct diff_tally count_own(const struct map *these, const struct map *those,
                                   const struct map *current)
{
    struct diff_tally tally = {0};

    for (size_t i = 0; i < these->capacity; i++) {
        const char *line = these->slots[i].key;

        if (line && !map_get(those, line)) {
            tally.lines++;
            tally.present += map_get(current, line) != NULL;
        }
    }
    return tally;
}

bool diff_is_kept(struct arena *arena, struct span before, struct span after, struct span current)
{
    struct map old = lines_of(arena, before), new = lines_of(arena, after),
               now = lines_of(arena, current);
    struct diff_tally added = count_own(&new, &old, &now), removed = count_own(&old, &new, &now);
    size_t kept = added.present + removed.lines - removed.present;

    return (added.lines ? added.present : kept) && 2 * kept >= added.lines + removed.lines;
}
