/* The final search: where the words still stand once a purge has erased what it may. */
#include "base/path.h"
#include "purge/purging.h"
#include "vault/reports.h"

static void leave(const struct purging *purging, const char *path, size_t line)
{
    ARRAY_PUSH(purging->arena, &purging->result->left, (struct purge_place){path, line});
}

static void search_file(const struct purging *purging, const char *path)
{
    struct arena *scratch = arena_new();
    bool is_record = path_within(path, VAULT_LEDGERS) || path_within(path, VAULT_TRIALS);
    struct span text = {0};

    /* Records repeat whatever the notes still say, and the notes are listed. */
    enum quote_search search = is_record ? TELLING : WHOLE_OR_ODD;
    bool unread = error_failed(vault_read(&text, scratch, purging->vault, path));

    if ((unread || text.data) && quotes_stand_in(purging->quotes, span_of(path), search))
        leave(purging, path, 0);
    if (!unread && text.data && !error_failed(encoding_decode(&text, NULL, scratch, text))) {
        struct splices found = quotes_find(scratch, purging->quotes, text, search);
        size_t line = 1, next = line_after(text, 0);

        ARRAY_EACH (range, &found) {
            for (; next <= range->start; line++)
                next = line_after(text, next);
            leave(purging, path, line);
        }
    }
    arena_free(scratch);
}

static int by_place(const void *a, const void *b)
{
    const struct purge_place *first = a, *second = b;
    int order = strcmp(first->path, second->path);

    return order ? order : COMPARE(first->line, second->line);
}

static void sort_places(struct purge_result *result)
{
    size_t kept = 0;

    ARRAY_SORT(&result->left, by_place);
    ARRAY_EACH (place, &result->left)
        if (!kept || by_place(place, &result->left.items[kept - 1]) != 0)
            result->left.items[kept++] = *place;
    result->left.count = kept;
}

static bool lies_in_any(const char *path, const struct strings *places)
{
    ARRAY_EACH (place, places)
        if (path_within(path, *place))
            return true;
    return false;
}

void purge_list_left(const struct purging *purging)
{
    struct strings files = purge_list_files(purging, "");
    struct strings reports = reports_made(purging->arena, purging->vault);

    ARRAY_EACH (file, &purging->scan)
        ARRAY_PUSH(purging->arena, &files, file->path);
    ARRAY_EACH (moved, &purging->moved)
        ARRAY_PUSH(purging->arena, &files, moved->to);
    strings_sort_unique(&files);
    ARRAY_EACH (path, &files)
        if (!lies_in_any(*path, &reports))
            search_file(purging, *path);
    sort_places(purging->result);
}
