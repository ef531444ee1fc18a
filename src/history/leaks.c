#include "history/leaks.h"

#include "base/encoding.h"
#include "base/json.h"
#include "history/changes.h"
#include "history/past.h"
#include "history/stored.h"
#include "world/secret.h"

#include <string.h>

enum { MOST_NAMED = 10 };

/* Secrets are made of ASCII, which every encoding keeps, at most with zero bytes in between. A file
 * that has those and is no note is taken for a picture or the like. */
static struct span as_text(struct arena *arena, const char *path, struct span bytes)
{
    struct buffer narrowed = buffer_new(arena);
    struct span text;

    if (!error_failed(encoding_decode(&text, NULL, arena, bytes)))
        return text;
    if (!memchr(bytes.data, '\0', bytes.length))
        return bytes;
    for (size_t i = 0; text_ends_with(path, ".md") && i < bytes.length; i++)
        if (bytes.data[i])
            buffer_add_char(&narrowed, bytes.data[i]);
    return buffer_span(&narrowed);
}

static void search_text(struct leaks *leaks, struct arena *arena, const char *path,
                        struct span text)
{
    struct secrets found = secret_find(arena, text);
    size_t line = 1, counted = 0;

    ARRAY_EACH (secret, &found) {
        for (; counted < secret->start; counted++)
            line += text.data[counted] == '\n' ||
                    (text.data[counted] == '\r' && text.data[counted + 1] != '\n');
        ARRAY_PUSH(
            arena, leaks,
            (struct leak){path, line, secret->kind, span_slice(text, secret->start, secret->end)});
    }
}

/* Each string is set apart, so that one field's words are not taken to label the next one's id. */
static void add_strings(struct buffer *out, json_t *value)
{
    const char *key;
    json_t *item;

    if (json_is_string(value))
        buffer_printf(out, "%s\n.\n", json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        add_strings(out, json_array_get(value, i));
    json_object_foreach (value, key, item)
        add_strings(out, item);
}

static struct span strings_of_entry(struct arena *arena, struct span line)
{
    struct buffer strings = buffer_new(arena);
    json_t *entry;

    if (error_failed(json_parse(&entry, arena, line)))
        return line;
    add_strings(&strings, entry);
    return buffer_span(&strings);
}

static void search_ledger(struct leaks *leaks, struct arena *arena, const char *path,
                          struct span text)
{
    struct span line;

    for (size_t number = 1; span_next_line(&line, &text); number++) {
        size_t first = leaks->count;

        search_text(leaks, arena, path, strings_of_entry(arena, line));
        for (size_t i = first; i < leaks->count; i++)
            leaks->items[i].line = number;
    }
}

void leaks_find(struct leaks *leaks, struct arena *arena, const char *path, struct span bytes)
{
    bool is_ledger = text_ends_with(path, ".jsonl");

    if (!bytes.data)
        return;
    if (is_ledger)
        search_ledger(leaks, arena, path, as_text(arena, path, bytes));
    else if (!text_ends_with(path, ".md") && secret_path(path))
        ARRAY_PUSH(arena, leaks, (struct leak){path, 0, "secrets", {0}});
    else
        search_text(leaks, arena, path, as_text(arena, path, bytes));
}

static bool holds(struct arena *arena, struct span text, struct span value)
{
    /* In a ledger, quotes and backslashes are escaped. */
    const char *quoted = json_format(arena, json_own(arena, json_text(span_copy(arena, value))));

    return memmem(text.data, text.length, value.data, value.length) ||
           memmem(text.data, text.length, quoted + 1, strlen(quoted) - 2);
}

void leaks_drop_known(struct leaks *leaks, struct arena *arena, const char *path,
                      struct span earlier)
{
    if (!leaks->count || !earlier.data)
        return;

    struct span text = as_text(arena, path, earlier);
    size_t kept = 0;

    ARRAY_EACH (leak, leaks) {
        bool is_known = leak->line ? holds(arena, text, leak->value) : text_equal(leak->path, path);

        if (!is_known)
            leaks->items[kept++] = *leak;
    }
    leaks->count = kept;
}

const char *leaks_describe(struct arena *arena, const struct leaks *leaks)
{
    struct strings places = {0};

    ARRAY_EACH (leak, leaks) {
        const char *place =
            leak->line ? arena_printf(arena, "%s:%zu", leak->path, leak->line) : leak->path;

        if (!places.count || !text_equal(places.items[places.count - 1], place))
            ARRAY_PUSH(arena, &places, place);
    }
    if (places.count == 1)
        return arena_printf(arena, "%s looks like it holds %s", places.items[0],
                            leaks->items[0].kind);
    if (places.count > MOST_NAMED) {
        places.items[MOST_NAMED] = arena_printf(arena, "and %zu more", places.count - MOST_NAMED);
        places.count = MOST_NAMED + 1;
    }
    return arena_printf(arena, "%s look like they hold secrets",
                        strings_join(arena, &places, ", "));
}

struct outgoing_commit {
    struct arena *arena;
    struct stored_changes files;
};

static void note_changed_file(void *context, const struct tree_change *change)
{
    struct outgoing_commit *outgoing = context;
    struct stored_change file = {.path = arena_strdup(outgoing->arena, change->path)};

    if (change->before)
        file.before = (struct stored_file){*change->before, GIT_FILEMODE_BLOB};
    if (change->after)
        file.after = (struct stored_file){*change->after, GIT_FILEMODE_BLOB};
    if (!change->folder)
        ARRAY_PUSH(outgoing->arena, &outgoing->files, file);
}

/* As it would travel, which for an encrypted note is not readable. A submodule has no bytes. */
static struct span stored_bytes(struct arena *arena, git_repository *repository,
                                struct stored_file file)
{
    struct span bytes = {0};

    if (file.mode)
        error_free(repository_read_blob(&bytes, arena, repository, &file.id));
    return bytes;
}

static struct error *find_added(struct leaks *out, struct arena *arena, const git_commit *commit,
                                const char *known)
{
    git_repository *repository = git_commit_owner(commit);
    const char *id = repository_format_id(arena, git_commit_id(commit));
    struct outgoing_commit outgoing = {.arena = arena};
    git_tree *remote_tree, *merged_tree = NULL;
    struct error *err =
        changes_walk_commit(repository, git_commit_id(commit),
                            &(struct changes_visitor){"", note_changed_file, .context = &outgoing});

    search_text(out, arena, "its message", span_of(git_commit_message(commit)));
    ARRAY_EACH (file, &outgoing.files)
        leaks_find(out, arena, file->path, stored_bytes(arena, repository, file->after));
    if (err || !out->count)
        return err;
    if ((err = repository_tree_of(&remote_tree, arena, repository, known)))
        return err;
    if (git_commit_parentcount(commit) > 1)
        err = repository_tree_of(&merged_tree, arena, repository, arena_printf(arena, "%s^2", id));
    ARRAY_EACH (file, &outgoing.files) {
        struct stored_file versions[] = {file->before, stored_find(remote_tree, file->path),
                                         stored_find(merged_tree, file->path)};

        for (size_t i = 0; out->count && i < COUNT_OF(versions); i++)
            leaks_drop_known(out, arena, file->path, stored_bytes(arena, repository, versions[i]));
    }
    return err;
}

static struct error *refuse_commit(struct arena *arena, git_repository *repository, const char *id,
                                   const char *known)
{
    struct leaks leaks = {0};
    git_commit *commit;
    struct error *err = repository_resolve(&commit, arena, repository, id);

    if (err || past_trailer(arena, commit, TRAILER_SECRETS))
        return err;
    if ((err = find_added(&leaks, arena, commit, known)) || !leaks.count)
        return err;
    return error_new(ERROR_INPUT,
                     "nothing was pushed: in commit %.8s, %s; take that out of the history "
                     "(doxa-purge(1)), or use 'doxa sync --allow-secrets'",
                     id, leaks_describe(arena, &leaks));
}

struct error *leaks_refuse_outgoing(git_repository *repository, const struct strings *commits,
                                    const char *known)
{
    struct error *err = NULL;

    for (size_t i = 0; !err && i < commits->count; i++) {
        struct arena *scratch = arena_new();

        err = refuse_commit(scratch, repository, commits->items[i], known);
        arena_free(scratch);
    }
    return err;
}
