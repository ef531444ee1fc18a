/* The probe grep. */
#include "base/clock.h"
#include "base/path.h"
#include "base/regex.h"
#include "probe/prober.h"
#include "world/secret.h"

/* Folders of other people's code, searched only when they are asked for by name. */
extern const char data_probe_unsearched_txt[];

enum { LONG_LINE = 400, BEFORE_MATCH = 100 };

struct grep_search {
    struct probing *probing;
    struct regex *pattern;
    struct buffer hits;
    int64_t deadline;
    size_t searched, notes, secrets, binaries, dependencies, links;
    const char *gap; /* why the search is not complete */
};

static void add_hit(struct grep_search *search, const char *path, size_t number, struct span line,
                    size_t match_start)
{
    size_t start =
        line.length > LONG_LINE && match_start > BEFORE_MATCH ? match_start - BEFORE_MATCH : 0;
    size_t end = line.length - start > LONG_LINE ? start + LONG_LINE : line.length;
    struct arena *arena = search->probing->arena;

    buffer_printf(&search->hits, "%s:%zu:%s%s%s\n", text_printable(arena, path, false), number,
                  start ? "…" : "", text_valid(arena, span_slice(line, start, end)),
                  end < line.length ? "…" : "");
}

static bool is_over(struct grep_search *search)
{
    if (clock_elapsed_ms() > search->deadline)
        search->gap = "time ran out";
    return search->hits.length > PROBE_OUTPUT_LIMIT || clock_elapsed_ms() > search->deadline;
}

/* Counts the lines that match, and adds them as hits of `path`. Without one, stops at the first. */
static size_t match_lines(struct grep_search *search, struct span text, const char *path)
{
    struct regex_match match;
    struct span line;
    size_t count = 0;

    for (size_t number = 1; span_next_line(&line, &text) && !is_over(search); number++) {
        enum regex_result result = regex_find(&match, search->pattern, line, 0);

        if (result == REGEX_GAVE_UP)
            search->gap = "the pattern takes too long";
        if (result != REGEX_MATCH)
            continue;
        count++;
        if (!path)
            break;
        add_hit(search, path, number, line, match.start);
    }
    return count;
}

static struct error *search_file(struct grep_search *search, const struct place *file)
{
    struct arena *scratch = arena_new(), *arena = search->probing->arena;
    struct span text;
    struct error *err = place_read(&text, scratch, file);

    search->binaries += !err && !text.data;
    search->searched += text.data != NULL;
    /* Hits come from the masked text, so that a pattern cannot spell a secret out. */
    if (text.data && match_lines(search, text, NULL) &&
        match_lines(search, secret_mask(scratch, text), file->path))
        ARRAY_PUSH(arena, &search->probing->seen->paths, arena_strdup(arena, file->path));
    arena_free(scratch);
    return err;
}

static struct error *search_folder(struct grep_search *search, const struct place *folder)
{
    struct arena *scratch = arena_new();
    struct places children;
    struct error *err = place_children(&children, scratch, &search->probing->prober->world, folder);

    for (size_t i = 0; i < children.count && !is_over(search); i++) {
        const struct place *child = &children.items[i];
        struct error *failure = NULL;

        search->notes += child->access == ACCESS_MEMORY;
        search->secrets += child->access == ACCESS_SECRET;
        if (child->access != ACCESS_OPEN)
            continue;
        if (S_ISREG(child->status.st_mode))
            failure = search_file(search, child);
        else if (text_listed(data_probe_unsearched_txt, path_name(child->path)))
            search->dependencies++;
        else if (S_ISDIR(child->status.st_mode))
            failure = search_folder(search, child);
        else
            search->links += S_ISLNK(child->status.st_mode);
        if (failure)
            search->gap = error_take(search->probing->arena, failure);
    }
    arena_free(scratch);
    return err;
}

static void remark_on_skipped(struct probing *probing, size_t count, const char *noun)
{
    if (count)
        probing_remark(probing, "Not searched: %s.", text_count(probing->arena, count, noun));
}

static struct error *conclude(struct grep_search *search, const struct place *place)
{
    struct probing *probing = search->probing;

    if (!search->searched && !search->gap && (search->notes || search->secrets || search->binaries))
        return probe_refuse("%s holds only notes, likely secrets or what is not text",
                            place_name(place));
    probing_found(probing, buffer_span(&search->hits), "Narrow the pattern or the path.");
    if (search->gap) {
        probing->seen->state = OBSERVATION_CUT;
        probing_remark(probing, "The search is not complete (%s), so it cannot be cited.",
                       search->gap);
    } else if (!search->hits.length) {
        probing_remark(probing, "No match in %s.",
                       text_count(probing->arena, search->searched, "file"));
        remark_on_skipped(probing, search->secrets, "likely secret");
        remark_on_skipped(probing, search->binaries, "binary file");
        remark_on_skipped(probing, search->dependencies, "dependency folder");
        remark_on_skipped(probing, search->links, "symbolic link");
    }
    return NULL;
}

struct error *probe_grep(struct probing *probing)
{
    struct grep_search search = {.probing = probing,
                                 .hits = buffer_new(probing->arena),
                                 .deadline = clock_elapsed_ms() + WORLD_TIME_LIMIT_MS};
    struct place place;
    struct error *err;

    probing->seen->pattern = json_get_text(probing->arguments, "pattern");
    if ((err = regex_compile(&search.pattern, probing->arena, probing->seen->pattern, 0))) {
        err->kind = ERROR_SYSTEM;
        return err;
    }
    if ((err = probing_find_place(&place, probing)))
        return err;
    err = place.exists && S_ISDIR(place.status.st_mode) ? search_folder(&search, &place)
                                                        : search_file(&search, &place);
    return err ? err : conclude(&search, &place);
}
