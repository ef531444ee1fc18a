#include "falsify/line_search.h"

#include "base/clock.h"
#include "base/path.h"
#include "note/inline.h"
#include "vault/ignore.h"
#include "world/live.h"
#include "world/symbols.h"
#include "world/term_scan.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

extern const char data_falsify_line_search_manifests_txt[];

enum {
    LARGEST_FILE = 512 * KIB,
    LARGEST_DATA_FILE = 64 * KIB,
    LONGEST_LINE = 240,
    MOST_LINES_FOR_A_TERM = 20000,
    LONGEST_BLOCK = 14,
    NEARBY_LINES = 6,
};

/* What a term is worth to a query, by how it stands there. */
static const double NAME_WEIGHT = 1.7, PROPER_WEIGHT = 1.2, WORD_WEIGHT = 0.7, PART_WEIGHT = 0.3,
                    CONTEXT_WEIGHT = 0.2;
/* What is left of that for a term in a file's path, and for one that an earlier line has shown. */
static const double IN_PATH = 0.5, ALREADY_SHOWN = 0.35;
/* Beside a line's best term the others count for less, so that long lines do not win. */
static const double BESIDE_THE_BEST = 0.6;
/* A line is worth showing from this score, and from this share of the best line's. */
static const double LOWEST_SCORE = 0.8, LOWEST_SHARE = 0.25;

struct term_place {
    uint32_t place; /* in `lines`, or in `files` */
    bool defines;
};

struct term_places {
    ARRAY_OF(struct term_place);
};

struct search_term {
    struct term_places lines, files;
};

struct searched_file {
    const char *path;
    double weight;
};

struct searched_line {
    uint32_t file, number;
    uint8_t extent;
    bool imports;
};

struct line_search {
    struct arena *arena;
    struct world *world;
    int64_t deadline;
    struct ignores *ignores;
    struct map terms; /* of all the queries */
    struct strings paths;
    size_t lines_read;
    struct {
        ARRAY_OF(struct searched_file);
    } files;
    struct {
        ARRAY_OF(struct searched_line);
    } lines; /* only those that hold a term */
};

/* ---- Reading the root ---- */

static void want_term(void *context, const struct term_found *term)
{
    struct line_search *search = context;

    if (term_is_telling(term->key))
        map_ensure(&search->terms, search->arena, term->key, sizeof(struct search_term));
}

static struct term_place *post(struct arena *arena, struct term_places *postings, size_t place)
{
    if (!postings->count || postings->items[postings->count - 1].place != place)
        ARRAY_PUSH(arena, postings, (struct term_place){.place = (uint32_t)place});
    return &postings->items[postings->count - 1];
}

static void note_path_term(void *context, const struct term_found *found)
{
    struct line_search *search = context;
    struct search_term *term = map_get(&search->terms, found->key);

    if (term)
        post(search->arena, &term->files, search->files.count - 1);
}

struct line_reading {
    struct line_search *search;
    struct arena *scratch;
    struct span live; /* the whole file */
    size_t offset;    /* of the line */
    bool has_term;
};

static void note_line_term(void *context, const struct term_found *found)
{
    struct line_reading *reading = context;
    struct line_search *search = reading->search;
    struct search_term *term = map_get(&search->terms, found->key);
    struct definition definition;

    if (!term || term->lines.count >= MOST_LINES_FOR_A_TERM)
        return;

    struct term_place *posting = post(search->arena, &term->lines, search->lines.count);

    reading->has_term = true;
    if (!found->is_part)
        posting->defines |=
            symbol_defined_at(&definition, reading->scratch, reading->live,
                              reading->offset + found->start, reading->offset + found->end);
}

/* The line and those that are indented under it, as far as LONGEST_BLOCK. */
static uint8_t block_extent(struct span line, struct span rest)
{
    uint8_t extent = 1;

    for (struct span next; extent < LONGEST_BLOCK && span_next_line(&next, &rest); extent++)
        if (span_indent(next) <= span_indent(line) || next.length > LONGEST_LINE)
            break;
    return extent;
}

static bool is_import(struct span line)
{
    line = span_trim(line);
    return span_starts_with(line, "import ") || span_starts_with(line, "from ") ||
           span_starts_with(line, "use ") || span_starts_with(line, "#include");
}

static void read_lines(struct line_search *search, const struct place *file)
{
    struct line_reading reading = {.search = search, .scratch = arena_new()};
    struct span text, line;

    if (!error_failed(place_read(&text, reading.scratch, file)) && text.data)
        reading.live = live_text(reading.scratch, file->path, text);

    struct span rest = reading.live;

    for (uint32_t number = 1; span_next_line(&line, &rest); number++) {
        search->lines_read++;
        if (line.length > LONGEST_LINE)
            continue;
        reading.offset = (size_t)(line.data - reading.live.data);
        reading.has_term = false;
        term_scan(line, note_line_term, &reading);
        if (reading.has_term)
            ARRAY_PUSH(search->arena, &search->lines,
                       (struct searched_line){(uint32_t)search->files.count - 1, number,
                                              block_extent(line, rest), is_import(line)});
    }
    arena_free(reading.scratch);
}

/* How much its lines count; 0 for a file that is not read. */
static double file_weight(const struct place *file)
{
    const char *name = path_name(file->path);
    enum file_purpose purpose = file_purpose(file->path);
    bool is_data = text_ends_with(name, ".json") || text_ends_with(name, ".jsonl") ||
                   text_ends_with(name, ".csv") || text_ends_with(name, ".txt");
    bool is_generated = text_ends_with(name, ".lock") || strstr(name, "-lock.") ||
                        text_ends_with(name, ".sum") || text_ends_with(name, ".svg");

    if (file->access != ACCESS_OPEN || is_generated ||
        file->status.st_size > (is_data ? LARGEST_DATA_FILE : LARGEST_FILE))
        return 0;
    if (purpose == PURPOSE_TEST)
        return 0.75;
    if (purpose != PURPOSE_LIVE)
        return 0;
    if (text_listed(data_falsify_line_search_manifests_txt, name))
        return name == file->path ? 1.5 : 1.2;
    return 1;
}

static bool is_ignored(const struct line_search *search, const struct place *place)
{
    if (S_ISDIR(place->status.st_mode))
        return ignores_folder(search->ignores, place->path);
    return ignores_file(search->ignores, place->path);
}

static void read_folder(struct line_search *search, const struct place *folder)
{
    struct arena *scratch = arena_new();
    struct places children = {0};

    /* A folder that cannot be read offers no evidence; the reasoner can still probe it. */
    error_free(place_children(&children, scratch, search->world, folder));
    for (size_t i = 0; i < children.count && clock_elapsed_ms() < search->deadline; i++) {
        const struct place *child = &children.items[i];
        const char *inside = arena_printf(scratch, "%s/", child->path);

        if (child->access == ACCESS_MACHINERY || is_ignored(search, child))
            continue;

        const char *path = arena_strdup(search->arena, child->path);
        double weight = S_ISREG(child->status.st_mode) ? file_weight(child) : 0;

        ARRAY_PUSH(search->arena, &search->paths, path);
        ARRAY_PUSH(search->arena, &search->files, (struct searched_file){path, weight});
        term_scan(span_of(path), note_path_term, search);
        if (weight > 0)
            read_lines(search, child);
        else if (S_ISDIR(child->status.st_mode) && file_purpose(inside) != PURPOSE_VENDORED)
            read_folder(search, child);
    }
    arena_free(scratch);
}

struct line_search *line_search_new(struct arena *arena, struct world *world,
                                    const struct line_query *queries, size_t count)
{
    struct place top;

    if (error_failed(place_find(&top, arena, world, NULL, ".")))
        return NULL;

    struct line_search *search = arena_alloc(arena, sizeof *search);

    *search =
        (struct line_search){arena, world, .deadline = clock_elapsed_ms() + WORLD_TIME_LIMIT_MS};
    for (size_t i = 0; i < count; i++) {
        term_scan(span_of(queries[i].text), want_term, search);
        term_scan(span_of(queries[i].context), want_term, search);
    }
    search->ignores = ignores_new(arena, top.absolute);
    read_folder(search, &top);
    return search;
}

const struct strings *line_search_paths(const struct line_search *search)
{
    return &search->paths;
}

bool line_search_has_name(const struct line_search *search, const char *name)
{
    char key[LONGEST_TERM_KEY + 1];

    if (!term_key(key, span_of(name)))
        return true;

    const struct search_term *term = map_get(&search->terms, key);

    /* One that was not looked for may be anywhere. */
    return !term || term->lines.count || term->files.count;
}

/* ---- Ranking ---- */

struct weighted_term {
    const struct search_term *term;
    double weight;
    bool is_name; /* so the place that defines it is worth most */
};

struct line_ranking {
    struct line_search *search;
    struct arena *arena;
    const char *text;     /* the query's, while that is being read; NULL for its context */
    bool name_is_missing; /* the name whose parts are being read stands nowhere */
    struct {
        ARRAY_OF(struct weighted_term);
    } terms;
    double *preferences; /* for each file */
};

/* From 0 for a term on every line to 1 for one that stands once. */
static double rarity(const struct line_search *search, const struct search_term *term)
{
    double all = (double)search->lines_read + 100;

    return log(all / (double)(term->lines.count + 1)) / log(all / 2);
}

static double weight_in(const struct line_ranking *ranking, const struct term_found *found)
{
    const char *text = ranking->text;

    if (!text)
        return CONTEXT_WEIGHT;
    /* Its parts may lead to what a missing name has become. */
    if (found->is_part)
        return ranking->name_is_missing ? PROPER_WEIGHT : PART_WEIGHT;
    if (found->is_compound || inline_is_code_at(span_of(text), found->start))
        return NAME_WEIGHT;
    if (is_digit(text[found->start]) || isupper((unsigned char)text[found->start]))
        return PROPER_WEIGHT;
    return WORD_WEIGHT;
}

static void weigh_term(void *context, const struct term_found *found)
{
    struct line_ranking *ranking = context;
    const struct search_term *term = map_get(&ranking->search->terms, found->key);

    if (!term || term->lines.count >= MOST_LINES_FOR_A_TERM)
        return;
    if (found->is_compound)
        ranking->name_is_missing = !term->lines.count && !term->files.count;

    double weight = weight_in(ranking, found);
    struct weighted_term weighted = {term, weight * rarity(ranking->search, term),
                                     weight >= PROPER_WEIGHT};

    ARRAY_EACH (known, &ranking->terms) {
        if (known->term != term)
            continue;
        if (weighted.weight > known->weight)
            *known = weighted;
        return;
    }
    ARRAY_PUSH(ranking->arena, &ranking->terms, weighted);
}

static double file_preference(const struct searched_file *file, const struct line_query *query)
{
    if (strings_contain(&query->named_files, file->path))
        return 1.6;
    if (query->folder && *query->folder && path_within(file->path, query->folder))
        return file->weight * 1.3;
    return file->weight;
}

static bool is_near_any(const struct line_search *search, const struct searched_line *line,
                        const struct found_lines *found)
{
    ARRAY_EACH (other, found)
        if (other->path == search->files.items[line->file].path &&
            line->number + NEARBY_LINES > other->line &&
            line->number < other->line + other->extent + NEARBY_LINES / 2)
            return true;
    return false;
}

/* Sets `place` to the best line that is not near one already found, and returns its score. */
static double best_line(size_t *place, const struct line_ranking *ranking,
                        const struct found_lines *found)
{
    const struct line_search *search = ranking->search;
    struct arena *scratch = arena_new();
    double *by_line = arena_array(scratch, search->lines.count, sizeof(double));
    double *by_best_term = arena_array(scratch, search->lines.count, sizeof(double));
    double *by_file = arena_array(scratch, search->files.count, sizeof(double));
    double best = 0;

    ARRAY_EACH (term, &ranking->terms) {
        ARRAY_EACH (posting, &term->term->lines) {
            double worth = term->weight * (posting->defines && term->is_name ? 2 : 1);

            by_line[posting->place] += worth;
            by_best_term[posting->place] = fmax(by_best_term[posting->place], worth);
        }
        ARRAY_EACH (posting, &term->term->files)
            by_file[posting->place] += term->weight * IN_PATH;
    }
    for (size_t i = 0; i < search->lines.count; i++) {
        const struct searched_line *line = &search->lines.items[i];
        double score = by_best_term[i] + BESIDE_THE_BEST * (by_line[i] - by_best_term[i]);

        /* A well-named file does not make up for a line that says nothing. */
        score += fmin(by_file[line->file], score) / 2;
        score *= ranking->preferences[line->file] * (line->imports ? 0.7 : 1);
        if (score > best && !is_near_any(search, line, found)) {
            best = score;
            *place = i;
        }
    }
    arena_free(scratch);
    return best;
}

static void discount_shown_terms(struct line_ranking *ranking, size_t place)
{
    ARRAY_EACH (term, &ranking->terms)
        ARRAY_EACH (posting, &term->term->lines)
            if (posting->place == place)
                term->weight *= ALREADY_SHOWN;
}

struct found_lines line_search_best(struct line_search *search, const struct line_query *query,
                                    size_t most)
{
    struct line_ranking ranking = {.search = search, .arena = arena_new(), .text = query->text};
    struct found_lines found = {0};
    double lowest = LOWEST_SCORE;

    term_scan(span_of(query->text), weigh_term, &ranking);
    ranking.text = NULL;
    term_scan(span_of(query->context), weigh_term, &ranking);
    ranking.preferences = arena_array(ranking.arena, search->files.count, sizeof(double));
    for (size_t i = 0; i < search->files.count; i++)
        ranking.preferences[i] = file_preference(&search->files.items[i], query);

    while (found.count < most) {
        size_t place = 0;
        double score = best_line(&place, &ranking, &found);

        if (score < lowest)
            break;

        const struct searched_line *line = &search->lines.items[place];

        ARRAY_PUSH(
            search->arena, &found,
            (struct found_line){search->files.items[line->file].path, line->number, line->extent});
        lowest = fmax(lowest, score * LOWEST_SHARE);
        discount_shown_terms(&ranking, place);
    }
    arena_free(ranking.arena);
    return found;
}
