#include "falsify/gather.h"

#include "base/path.h"
#include "base/regex.h"
#include "falsify/line_search.h"
#include "world/live.h"

#include <stdlib.h>
#include <string.h>

enum {
    BYTES_FOR_A_CLAIM = 1000,
    BYTES_FOR_A_LONE_CLAIM = 2000,
    BYTES_OF_A_HEADING = 60, /* what an observation costs beside what it found */
    LONGEST_LISTING = 500,
    MOST_LINES_FOUND = 3,
    MOST_PATHS = 4,
    MOST_MISSING_NAMES = 2,
    LINES_BEFORE = 1,
    FEWEST_LINES = 3,
};

/* A word with a slash in it, or with the ending of a file. Addresses are passed over. */
static const char path_pattern[] =
    "\\w+://\\S+(*SKIP)(*F)|(?<![\\w/~$*{}<>.@-])(?:\\./)?"
    "((?:[\\w.@()\\[\\]-]*\\w[)\\]]*/)+(?:[\\w.-]*\\w)?|[\\w.-]*\\w\\.[a-z]{1,6})(?![\\w*{<(/-])";
/* A name of several words: parse_args, maxItems, or in a code span also dry-run. */
static const char name_pattern[] =
    "(?<![\\w./])(?:[A-Za-z]\\w*_[A-Za-z]\\w*|[A-Za-z]+[a-z][A-Z][a-z]\\w*|"
    "(?<=`|--)[a-z]+(?:-[a-z]+)+)(?![\\w/-]|\\.\\w)";

struct gathering {
    struct arena *arena;
    struct joint_trial *joint;
    struct line_search *search;
    struct map numbers; /* a probe and its arguments, to its observation's number */
    /* Of the claim at hand. */
    struct trial *trial;
    struct line_query *query;
    size_t room; /* in bytes */
};

static void refer_to(struct gathering *gathering, size_t number)
{
    const char *text = arena_printf(gathering->arena, "%zu", number);

    if (!strings_contain(&gathering->trial->gathered, text))
        ARRAY_PUSH(gathering->arena, &gathering->trial->gathered, text);
}

/* Runs a probe, and keeps it if it can be cited and found at most `limit` bytes. Takes over the
 * reference to `arguments`. */
static bool look(struct gathering *gathering, const char *tool, json_t *arguments, size_t limit)
{
    struct arena *arena = gathering->arena;

    /* A path that is not UTF-8 makes no JSON. */
    if (!arguments)
        return false;

    const char *key =
        arena_printf(arena, "%s %s", tool, json_format(arena, json_own(arena, arguments)));
    size_t *number = map_ensure(&gathering->numbers, arena, key, sizeof *number);

    if (!*number) {
        struct observation seen;

        probe_run(&seen, arena, gathering->joint->prober, tool, arguments);

        size_t size = strlen(seen.found), cost = size + BYTES_OF_A_HEADING;

        if (seen.state > OBSERVATION_EMPTY || size > limit || cost > gathering->room)
            return false;
        gathering->room -= cost;
        *number =
            observations_add_gathered(gathering->joint->observations, arena, &seen, arguments);
    }
    refer_to(gathering, *number);
    return true;
}

static bool look_at_path(struct gathering *gathering, const char *tool, const char *path)
{
    return look(gathering, tool, json_pack("{ss}", "path", *path ? path : "."), LONGEST_LISTING);
}

/* The gathered reading that shows this line, or NULL. */
static const struct numbered_observation *reading_of(const struct gathering *gathering,
                                                     const struct found_line *found)
{
    ARRAY_EACH (observation, gathering->joint->observations) {
        size_t lines = (size_t)json_get_number(observation->arguments, "lines", 0);

        if (text_equal(observation->seen.target, found->path) &&
            observation->seen.first_line <= found->line &&
            found->line < observation->seen.first_line + lines)
            return observation;
    }
    return NULL;
}

/* Shows the line with its block if there is room, else with its neighbours, else alone. */
static void look_at_line(struct gathering *gathering, const struct found_line *found)
{
    const struct numbered_observation *shown = reading_of(gathering, found);
    size_t first = found->line > LINES_BEFORE ? found->line - LINES_BEFORE : 1;
    size_t block = found->line - first + found->extent;
    const struct {
        size_t first, lines, limit;
    } windows[] = {
        {first, block > FEWEST_LINES ? block : FEWEST_LINES, gathering->room / 2},
        {first, FEWEST_LINES, gathering->room / 2},
        {found->line, 1, gathering->room},
    };

    if (shown) {
        refer_to(gathering, shown->number);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(windows); i++)
        if (look(gathering, "read",
                 json_pack("{ss sI sI}", "path", found->path, "from", (json_int_t)windows[i].first,
                           "lines", (json_int_t)windows[i].lines),
                 windows[i].limit))
            return;
}

/* The shortest path of the root that ends as `named` does, preferably a live one under the note's
 * folder. */
static const char *resolve_path(const struct gathering *gathering, const char *named)
{
    const char *ending = arena_printf(gathering->arena, "/%s", named), *best = NULL;
    const char *folder = text_or(gathering->query->folder, "");
    size_t best_cost = SIZE_MAX;

    ARRAY_EACH (path, line_search_paths(gathering->search)) {
        if (!text_equal(*path, named) && !text_ends_with(*path, ending))
            continue;

        size_t cost = strlen(*path);

        if (!path_within(*path, folder))
            cost += KIB;
        if (!text_equal(*path, named) && file_purpose(*path) != PURPOSE_LIVE)
            cost += KIB / 2;

        if (cost < best_cost) {
            best = *path;
            best_cost = cost;
        }
    }
    return best;
}

/* Shows that a path is there: by its folder's listing if that is short, which neighbours share. */
static void look_at_present_path(struct gathering *gathering, const char *path)
{
    ARRAY_PUSH(gathering->arena, &gathering->query->named_files, path);
    if (!look_at_path(gathering, "list", path_parent(gathering->arena, path)))
        look_at_path(gathering, "stat", path);
    look_at_path(gathering, "list", path);
}

static void look_at_anchors(struct gathering *gathering)
{
    const struct strings *paths = line_search_paths(gathering->search);

    ARRAY_EACH (place, &gathering->trial->brief.places) {
        const char *colon = strrchr(*place, ':');
        int64_t line = 0;

        if (strings_contain(paths, *place)) {
            look_at_present_path(gathering, *place);
            continue;
        }
        if (!colon || !text_to_integer(&line, colon + 1) || line < 1)
            continue;

        struct found_line found = {
            arena_strndup(gathering->arena, *place, (size_t)(colon - *place)), (size_t)line, 1};

        if (strings_contain(paths, found.path))
            look_at_line(gathering, &found);
    }
}

/* Shows that it is not there, what is there in its place, and where else its name stands. */
static void look_at_missing_path(struct gathering *gathering, const char *named)
{
    struct arena *arena = gathering->arena;
    const char *parent = path_parent(arena, named);
    const char *folder = *parent ? resolve_path(gathering, parent) : NULL;
    const char *elsewhere = resolve_path(gathering, path_name(named));

    /* Without a folder that is there or a file's ending, it may be words such as "and/or". */
    if (!folder && !strchr(path_name(named), '.'))
        return;
    if (*parent)
        look_at_path(gathering, "stat",
                     folder ? path_join(arena, folder, path_name(named)) : named);
    if (folder)
        look_at_path(gathering, "list", folder);
    if (elsewhere)
        look_at_path(gathering, "stat", elsewhere);
}

static struct strings matches_of(struct arena *arena, const char *pattern, const char *text,
                                 size_t group)
{
    struct regex *regex = regex_builtin(arena, pattern, 0);
    struct regex_match match = {0};
    struct strings found = {0};

    while (regex_find(&match, regex, span_of(text), match.end) == REGEX_MATCH) {
        const char *one = span_copy(arena, match.groups[group]);

        if (!strings_contain(&found, one))
            ARRAY_PUSH(arena, &found, one);
    }
    return found;
}

/* The path of a tree entry, from the first of its folders that the root has. */
static const char *without_drawn_top(const struct gathering *gathering, const char *drawn)
{
    const char *slash = strchr(drawn, '/');

    if (!slash || !slash[1] ||
        resolve_path(gathering, arena_strndup(gathering->arena, drawn, (size_t)(slash - drawn))))
        return drawn;
    return slash + 1;
}

/* Lines that merely mention a path that is there say nothing more about it. */
static void leave_out_of_query(struct gathering *gathering, const char *path)
{
    char *text = arena_strdup(gathering->arena, gathering->query->text);
    char *at = strstr(text, path);

    if (at)
        memset(at, ' ', strlen(path));
    gathering->query->text = text;
}

static void look_at_paths(struct gathering *gathering)
{
    struct arena *arena = gathering->arena;
    const char *drawn = gathering->trial->brief.named_path;
    struct strings paths = {0};

    if (drawn)
        ARRAY_PUSH(arena, &paths, without_drawn_top(gathering, drawn));
    else
        paths = matches_of(arena, path_pattern, gathering->trial->wording, 1);
    for (size_t i = 0; i < paths.count && i < MOST_PATHS; i++) {
        const char *named = path_normalize(arena, paths.items[i]);
        const char *path = resolve_path(gathering, named);

        if (path) {
            look_at_present_path(gathering, path);
            leave_out_of_query(gathering, paths.items[i]);
        } else if (drawn && !strchr(named, '/')) {
            look_at_path(gathering, "stat", named);
        } else {
            look_at_missing_path(gathering, named);
        }
    }
}

static void look_for_missing_names(struct gathering *gathering)
{
    struct strings names = matches_of(gathering->arena, name_pattern, gathering->trial->wording, 0);
    size_t missing = 0;

    ARRAY_EACH (name, &names) {
        if (line_search_has_name(gathering->search, *name) || ++missing > MOST_MISSING_NAMES)
            continue;
        look(gathering, "grep", json_pack("{ss}", "pattern", *name), LONGEST_LISTING);
    }
}

static void gather_for_claim(struct gathering *gathering)
{
    look_at_anchors(gathering);
    look_for_missing_names(gathering);
    look_at_paths(gathering);

    struct found_lines lines =
        line_search_best(gathering->search, gathering->query, MOST_LINES_FOUND);

    ARRAY_EACH (line, &lines)
        look_at_line(gathering, line);
}

void gather_evidence(struct joint_trial *joint)
{
    struct arena *scratch = arena_new();
    size_t count = joint->claims.count;
    struct line_query *queries = arena_array(scratch, count, sizeof *queries);
    struct gathering gathering = {.arena = joint->arena, .joint = joint};

    for (size_t i = 0; i < count; i++) {
        const struct trial *trial = joint->claims.items[i];

        queries[i] =
            (struct line_query){trial->wording, trial->brief.topic, .folder = trial->brief.folder};
    }
    gathering.search = line_search_new(scratch, prober_world(joint->prober), queries, count);
    for (size_t i = 0; gathering.search && i < count; i++) {
        gathering.trial = joint->claims.items[i];
        gathering.query = &queries[i];
        gathering.room = count == 1 ? BYTES_FOR_A_LONE_CLAIM : BYTES_FOR_A_CLAIM;
        gather_for_claim(&gathering);
    }
    arena_free(scratch);
}
