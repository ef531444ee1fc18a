#include "history/ages.h"

#include "history/past.h"
#include "index/lookup.h"
#include "vault/dates.h"
#include "vault/settings_notes.h"

struct age_list {
    ARRAY_OF(struct claim_age *);
};

struct dating {
    struct arena *arena;
    struct vault *vault;
    struct map waiting; /* a note's path at the commit in hand, to the claims not yet dated */
    size_t left;
    const char *start;   /* NULL for HEAD */
    struct dating *next; /* for the claims that a merge brought in */
};

static void wait_at(struct dating *dating, const char *path, struct claim_age *age)
{
    struct age_list *list = map_ensure(&dating->waiting, dating->arena, path, sizeof *list);

    age->path = arena_strdup(dating->arena, path);
    ARRAY_PUSH(dating->arena, list, age);
}

static void add_words(struct map *words, struct arena *arena, const struct vault *vault,
                      struct span bytes, const char *path)
{
    struct arena *scratch = arena_new();
    struct note note = {0};

    if (bytes.data && bytes.length <= NOTE_SIZE_LIMIT)
        error_free(settings_read_note(&note, scratch, &vault->settings, path, bytes));
    ARRAY_EACH (claim, &note.claims)
        map_put(words, arena, arena_strdup(arena, claim->text_hash), path);
    arena_free(scratch);
}

/* The words that each file of one commit held before it, read at most once. */
struct earlier {
    struct arena *arena;
    const struct vault *vault;
    const git_commit *commit;
    struct map words_by_path;
};

static struct error *words_before(struct map **out, struct earlier *earlier,
                                  const struct changed_file *file)
{
    struct span bytes = {0};
    struct error *err = NULL;

    if ((*out = map_get(&earlier->words_by_path, file->path)))
        return NULL;
    map_put(&earlier->words_by_path, earlier->arena, file->path,
            *out = arena_alloc(earlier->arena, sizeof **out));
    if (vault_is_note(earlier->vault, file->path))
        err = past_read(&bytes, earlier->arena, earlier->vault, git_commit_owner(earlier->commit),
                        file->path, &file->before);
    add_words(*out, earlier->arena, earlier->vault, bytes, file->path);
    return err;
}

/* Takes the claims that this commit brought into the note off its waiting list. */
static struct error *take_arrivals(struct age_list *arrivals, struct dating *dating,
                                   struct earlier *earlier, const struct changed_file *file)
{
    struct age_list *list = map_get(&dating->waiting, file->path);
    struct map *before;
    size_t kept = 0;

    if (!list || !list->count)
        return NULL;

    struct error *err = words_before(&before, earlier, file);

    ARRAY_EACH (age, list) {
        if (map_get(before, (*age)->text_hash))
            list->items[kept++] = *age;
        else
            ARRAY_PUSH(earlier->arena, arrivals, *age);
    }
    list->count = kept;
    return err;
}

/* Where each of the words stood before, in these files. */
static struct error *find_places(struct map *out, struct earlier *earlier,
                                 const struct changed_files *files)
{
    struct map *before;
    struct error *err = NULL;

    for (size_t i = 0; !err && i < files->count; i++) {
        err = words_before(&before, earlier, &files->items[i]);
        for (size_t k = 0; k < before->capacity; k++)
            if (before->slots[k].key)
                map_put(out, earlier->arena, before->slots[k].key, files->items[i].path);
    }
    return err;
}

/* A merge makes no claim younger: those of its other side are dated along that side. */
static struct error *pass_to_other_side(struct age_list *arrivals, struct dating *dating,
                                        struct arena *scratch, const git_commit *merge)
{
    struct dating *other = arena_alloc(dating->arena, sizeof *other);
    struct earlier earlier = {scratch, dating->vault, .commit = merge};
    struct map places = {0}, differing = {0};
    struct changed_files files;
    size_t kept = 0;
    struct error *err = past_merged_files(&files, scratch, dating->vault, merge);

    if (err || (err = find_places(&places, &earlier, &files)))
        return err;
    ARRAY_EACH (file, &files)
        map_put(&differing, scratch, file->path, file);
    *other = (struct dating){
        dating->arena, dating->vault, .next = dating->next,
        .start = repository_format_id(dating->arena, git_commit_parent_id(merge, 1))};
    ARRAY_EACH (age, arrivals) {
        const char *path =
            map_get(&differing, (*age)->path) ? map_get(&places, (*age)->text_hash) : (*age)->path;

        if (path)
            wait_at(other, path, *age);
        else
            arrivals->items[kept++] = *age;
    }
    other->left = arrivals->count - kept;
    dating->left -= other->left;
    dating->next = other->left ? other : dating->next;
    arrivals->count = kept;
    return NULL;
}

/* A note that a commit brings in whole may have been written long before. */
static struct error *moment_of_arrival(int64_t *out, struct dating *dating, struct arena *scratch,
                                       const git_commit *commit, const struct changed_file *file)
{
    struct span bytes;
    struct note note;

    *out = git_commit_author(commit)->when.time;
    if (!git_oid_is_zero(&file->before))
        return NULL;

    struct error *err = past_read(&bytes, scratch, dating->vault, git_commit_owner(commit),
                                  file->path, &file->after);

    if (!err && bytes.data && bytes.length <= NOTE_SIZE_LIMIT &&
        !error_failed(
            settings_read_note(&note, scratch, &dating->vault->settings, file->path, bytes)))
        *out = note_first_date(dating->vault, file->path, &note, *out);
    return err;
}

/* Dates the claims whose words were first written in this commit. */
static struct error *date_arrivals(struct dating *dating, const struct age_list *arrivals,
                                   const git_commit *commit, const struct changed_files *files)
{
    size_t next = 0;

    /* The arrivals come in the order of the files. */
    ARRAY_EACH (file, files) {
        if (next == arrivals->count || !text_equal(arrivals->items[next]->path, file->path))
            continue;

        struct arena *scratch = arena_new();
        int64_t since;
        struct error *err = moment_of_arrival(&since, dating, scratch, commit, file);

        arena_free(scratch);
        if (err)
            return err;
        for (; next < arrivals->count && text_equal(arrivals->items[next]->path, file->path);
             next++) {
            arrivals->items[next]->since = since;
            arrivals->items[next]->found = true;
            dating->left--;
        }
    }
    return NULL;
}

static struct error *date_by_commit(bool *done, struct arena *scratch, const git_commit *commit,
                                    void *context)
{
    struct dating *dating = context;
    struct earlier earlier = {scratch, dating->vault, .commit = commit};
    struct age_list arrivals = {0}, new_words = {0};
    struct map elsewhere = {0};
    struct changed_files files;
    struct error *err = past_changed_files(&files, scratch, dating->vault, commit);

    for (size_t i = 0; !err && i < files.count; i++)
        err = take_arrivals(&arrivals, dating, &earlier, &files.items[i]);
    if (!err && arrivals.count && git_commit_parentcount(commit) > 1)
        err = pass_to_other_side(&arrivals, dating, scratch, commit);
    /* Words that came from another note, or a renamed one, are older than this commit. */
    if (!err && arrivals.count)
        err = find_places(&elsewhere, &earlier, &files);
    ARRAY_EACH (age, &arrivals) {
        const char *source = map_get(&elsewhere, (*age)->text_hash);

        if (source)
            wait_at(dating, source, *age);
        else
            ARRAY_PUSH(scratch, &new_words, *age);
    }
    if (!err)
        err = date_arrivals(dating, &new_words, commit, &files);
    *done = !dating->left;
    return err;
}

static struct error *wait_for_committed(struct dating *dating, git_repository *repository,
                                        struct claim_ages *ages)
{
    struct error *err = NULL;

    for (size_t first = 0, end = 0; !err && first < ages->count; first = end) {
        struct arena *scratch = arena_new();
        const char *path = ages->items[first].path;
        struct map committed = {0};
        struct span bytes = {0}, current = {0};

        err = past_read_committed(&bytes, scratch, dating->vault, repository, path);
        error_free(vault_read(&current, scratch, dating->vault, path));

        bool unedited = bytes.data && span_equal(bytes, current);

        if (!unedited)
            add_words(&committed, scratch, dating->vault, bytes, path);
        for (; end < ages->count && text_equal(ages->items[end].path, path); end++) {
            if (unedited || map_get(&committed, ages->items[end].text_hash)) {
                wait_at(dating, path, &ages->items[end]);
                dating->left++;
            }
        }
        arena_free(scratch);
    }
    return err;
}

static struct error *date_all(struct dating *dating, git_repository *repository)
{
    struct error *err = NULL;

    for (; !err && dating; dating = dating->next)
        err = past_each_commit_from(repository, dating->start, date_by_commit, dating);
    return err;
}

struct error *history_date_claims(struct vault *vault)
{
    struct dating dating = {.arena = arena_new(), .vault = vault};
    struct claim_ages ages = index_undated(dating.arena, vault->index);
    git_repository *repository;
    struct error *err = NULL;

    if (ages.count && vault->work_tree &&
        !(err = repository_open(&repository, dating.arena, vault->folder)) &&
        !(err = wait_for_committed(&dating, repository, &ages)) && dating.left &&
        !(err = date_all(&dating, repository)))
        index_set_ages(vault->index, &ages);
    if (err)
        vault_warn(vault, "claims are dated by their files, and not by git: %s",
                   error_take(dating.arena, err));
    arena_free(dating.arena);
    return index_error(vault->index);
}
