/* The probe history, and whether history shows a removal. Neither shows what a file held. */
#include "base/clock.h"
#include "base/path.h"
#include "base/regex.h"
#include "history/changes.h"
#include "probe/check_kinds.h"
#include "world/secret.h"

enum { DEFAULT_COMMITS = 10, FILES_SHOWN = 8, SUBJECT_LIMIT = 120, SHORT_ID = 8 };

/* A place as its repository knows it. */
struct tracked {
    struct arena *arena;
    struct prober *prober;
    const struct root *root;
    git_repository *repository;
    const char *prefix, *path; /* of the root and of the place, within the work tree */
    int64_t deadline;
};

struct log {
    struct tracked place;
    struct buffer text, files;
    size_t file_count;
    int64_t room;
    bool touches_memory, has_more;
};

struct removal_search {
    struct tracked place;
    struct regex *pattern; /* NULL when the place itself is sought */
    const char *commit;
    bool still_there;
};

static struct error *track(struct tracked *out, struct arena *arena, struct prober *prober,
                           const struct place *place)
{
    *out = (struct tracked){.arena = arena,
                            .prober = prober,
                            .root = place->root,
                            .deadline = clock_elapsed_ms() + WORLD_TIME_LIMIT_MS};

    struct error *err = repository_open(&out->repository, arena, place->root->folder);

    if (err) {
        err->kind = ERROR_SYSTEM;
        return err;
    }
    out->prefix = path_within(place->root->folder, repository_folder(arena, out->repository));
    if (!out->prefix)
        return probe_fail("the root '%s' is not in its repository's work tree", place->root->name);
    out->path = path_join(arena, out->prefix, place->path);
    return NULL;
}

static enum access access_of(const struct tracked *place, const char *path)
{
    struct arena *scratch = arena_new();
    const char *top =
        arena_strndup(scratch, place->root->folder,
                      span_of(place->root->folder).length - span_of(place->prefix).length);
    struct root work_tree = {.folder = top};
    enum access access = place_access(scratch, &place->prober->world, &work_tree, path);

    arena_free(scratch);
    return access;
}

static char *shown_path(const struct tracked *place, const char *path)
{
    return text_printable(place->arena, path_within(path, place->prefix), false);
}

static const char *describe_move(const struct tracked *place, const struct tree_change *change)
{
    const char *moved = NULL;

    if (!change->after && text_equal(change->path, place->path))
        moved = tracked_renamed_by(place->arena, change->commit, change->path);
    if (!moved || !path_within(moved, place->prefix) || access_is_hidden(access_of(place, moved)))
        return "";
    return arena_printf(place->arena, ", moved to %s", shown_path(place, moved));
}

static void log_change(void *context, const struct tree_change *change)
{
    struct log *log = context;

    if (change->folder || access_is_hidden(access_of(&log->place, change->path)))
        return;
    if (++log->file_count <= FILES_SHOWN)
        buffer_printf(&log->files, "  %s %s%s\n",
                      !change->before ? "added"
                      : change->after ? "changed"
                                      : "removed",
                      shown_path(&log->place, change->path), describe_move(&log->place, change));
}

static void look_for_memory(void *context, const struct tree_change *change)
{
    struct log *log = context;

    if (!log->touches_memory && !change->folder)
        log->touches_memory = access_is_hidden(access_of(&log->place, change->path));
}

/* A commit that changed a note may repeat the note's words. */
static const char *safe_subject(struct log *log, const git_commit *commit)
{
    struct changes_visitor visitor = {.within = "", .change = look_for_memory, .context = log};
    struct span message = span_of(git_commit_message(commit)), subject = {0};
    struct arena *arena = log->place.arena;

    log->touches_memory = false;
    if (error_failed(changes_walk_commit(log->place.repository, git_commit_id(commit), &visitor)) ||
        log->touches_memory)
        return "";
    span_next_line(&subject, &message);
    return arena_printf(
        arena, " %s",
        text_shorten(arena, text_fold(arena, secret_mask(arena, subject)), SUBJECT_LIMIT));
}

static bool log_commit(void *context, const git_commit *commit)
{
    struct log *log = context;
    struct arena *arena = log->place.arena;

    log->has_more = log->file_count && log->room-- <= 0;
    if (log->file_count && !log->has_more) {
        buffer_printf(&log->text, "%.*s %s%s\n%s", SHORT_ID,
                      repository_format_id(arena, git_commit_id(commit)),
                      clock_format_day(arena, clock_day(git_commit_time(commit))),
                      safe_subject(log, commit), log->files.data);
        if (log->file_count > FILES_SHOWN)
            buffer_printf(&log->text, "  and %zu more\n", log->file_count - FILES_SHOWN);
    }
    log->file_count = 0;
    buffer_truncate(&log->files, 0);
    return !log->has_more && log->text.length <= PROBE_OUTPUT_LIMIT &&
           clock_elapsed_ms() <= log->place.deadline;
}

static struct error *write_log(struct probing *probing, struct log *log, const struct place *place)
{
    struct changes_visitor visitor = {log->place.path, log_change, log_commit, log};
    struct error *err = changes_walk(log->place.repository, &visitor);

    if (err)
        return err;
    probing_found(probing, buffer_span(&log->text), "Ask for fewer commits.");
    if (log->has_more) {
        probing_remark(probing, "There are older commits.");
    } else if (clock_elapsed_ms() > log->place.deadline) {
        probing->seen->state = OBSERVATION_CUT;
        probing_remark(probing, "Time ran out, so it cannot be cited.");
    } else if (git_repository_is_shallow(log->place.repository) == 1) {
        if (!log->text.length)
            return probe_fail("the clone is shallow, so its history cannot tell");
        probing_remark(probing, "The clone is shallow: there may be older commits.");
    } else if (!log->text.length) {
        probing_remark(probing, "No commit has touched it%s.",
                       place->exists ? ", but it exists" : "");
    }
    return NULL;
}

struct error *probe_history(struct probing *probing)
{
    struct arena *scratch = arena_new();
    struct log log = {.text = buffer_new(scratch),
                      .files = buffer_new(scratch),
                      .room = probing_integer(probing, "limit", DEFAULT_COMMITS)};
    struct place place;
    struct error *err;

    if (log.room < 1)
        log.room = DEFAULT_COMMITS;
    if (!(err = probing_find_place(&place, probing)) &&
        !(err = track(&log.place, scratch, probing->prober, &place)))
        err = write_log(probing, &log, &place);
    arena_free(scratch);
    return err;
}

static bool has_match(const struct removal_search *search, const git_oid *id)
{
    struct arena *scratch = arena_new();
    struct span text = {0}, line;
    bool found = false;

    if (id && !error_failed(repository_read_blob(&text, scratch, search->place.repository, id)))
        while (!found && span_next_line(&line, &text))
            found = regex_find(NULL, search->pattern, line, 0) == REGEX_MATCH;
    arena_free(scratch);
    return found;
}

static void look_for_removal(void *context, const struct tree_change *change)
{
    struct removal_search *search = context;

    if (change->folder || access_of(&search->place, change->path) != ACCESS_OPEN)
        return;
    if (search->pattern ? has_match(search, change->after) : change->after != NULL)
        search->still_there = true;
    else if (!search->commit && (!search->pattern || has_match(search, change->before)))
        search->commit = repository_format_id(search->place.arena, git_commit_id(change->commit));
}

static bool keep_looking(void *context, const git_commit *commit)
{
    const struct removal_search *search = context;

    (void)commit;
    return !search->commit && !search->still_there && clock_elapsed_ms() <= search->place.deadline;
}

static struct error *search_history(struct removal_search *search, struct arena *arena,
                                    struct prober *prober, const struct observation *observation)
{
    struct place place;
    struct error *err;
    int ignored = 0;

    if ((err = place_find(&place, arena, &prober->world, observation->root, observation->target)) ||
        (err = track(&search->place, arena, prober, &place)) ||
        (observation->pattern &&
         (err = regex_compile(&search->pattern, arena, observation->pattern, 0))))
        return err;

    struct changes_visitor visitor = {search->place.path, look_for_removal, keep_looking, search};

    /* What was only untracked may be there in other checkouts. */
    if (*place.path)
        git_ignore_path_is_ignored(&ignored, search->place.repository, search->place.path);
    /* What the newest commit still holds has not been removed, whatever the work tree lacks. */
    if (ignored || (err = changes_walk_head(search->place.repository, &visitor)) ||
        search->still_there)
        return err;
    return changes_walk(search->place.repository, &visitor);
}

const char *probe_find_removal(struct arena *arena, struct prober *prober,
                               const struct observation *observation)
{
    if (observation->state != OBSERVATION_EMPTY ||
        !text_listed("stat\nlist\ngrep\n", observation->tool))
        return NULL;

    struct arena *scratch = arena_new();
    struct removal_search search = {0};
    bool failed = error_failed(search_history(&search, scratch, prober, observation));
    const char *commit = failed || search.still_there ? NULL : arena_strdup(arena, search.commit);

    arena_free(scratch);
    return commit;
}
