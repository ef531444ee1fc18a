#include "change/batch.h"

#include "change/add.h"
#include "query/conflict_page.h"

/* A claim takes some 40 KiB while its round lasts. */
enum { LINES_IN_A_ROUND = 128 };

/* Straightens curly quotes on a line that has no straight one, as a word processor leaves it. */
static struct span with_straight_quotes(struct arena *arena, struct span line)
{
    if (memchr(line.data, '"', line.length))
        return line;

    struct buffer straight = buffer_new(arena);

    while (line.length) {
        int32_t code_point = text_next_code_point(&line);

        buffer_add_code_point(&straight,
                              code_point == U'“' || code_point == U'”' ? '"' : code_point);
    }
    return buffer_span(&straight);
}

static struct error *read_line(struct addition *out, struct arena *arena, const struct vault *vault,
                               const struct claim_batch *batch, struct span line)
{
    json_t *fields;
    struct error *err = json_parse(&fields, arena, with_straight_quotes(arena, line));

    if (err)
        return error_context(err, "expected one whole object on each line");
    fields = yaml_with_proper_keys(arena, fields);
    if (!json_get_text(fields, "text"))
        return error_new(ERROR_INPUT, "expected an object with a \"text\"");
    json_object_update_missing(fields, (json_t *)batch->defaults);
    return addition_read(out, arena, vault, fields, batch->force);
}

/* Where a line's memory stood at the end of its round. */
struct batch_place {
    const char *path, *id;
    size_t position, round;
};

struct batch_run {
    const struct claim_batch *batch;
    struct batch_result *result;
    struct arena *arena; /* the caller's, which outlasts the rounds */
    struct span rest;    /* the lines that have yet to be read */
    size_t line_number;  /* of the last that was */
    size_t round;
    struct map appended; /* a note as `to` names it, to how many lines have gone there */
    struct {
        ARRAY_OF(struct batch_place);
    } places; /* for each item that was listed before the last round */
};

/* A note that several rounds append to is read in each of them. So a round ends only before a line
 * that opens a new note, and only once it has done as much new work as reading again. */
static struct error *read_round(struct additions *out, struct arena *arena,
                                const struct vault *vault, struct batch_run *run)
{
    struct map opened = {0};
    size_t least = LINES_IN_A_ROUND;
    struct span rest = run->rest, line;

    *out = (struct additions){0};
    run->round++;
    for (; span_next_line(&line, &rest); run->rest = rest, run->line_number++) {
        const char *where = arena_printf(arena, "%s:%zu", run->batch->name, run->line_number + 1);
        struct addition addition;

        if (!span_trim(line).length)
            continue;

        struct error *err = read_line(&addition, arena, vault, run->batch, line);

        if (err)
            return error_context(err, "%s", where);
        if (out->count >= least && !map_get(&run->appended, addition.to))
            break;
        addition.where = where;
        ARRAY_PUSH(arena, out, addition);
        if (!addition.to)
            continue;

        size_t *appended = map_ensure(&run->appended, run->arena, addition.to, sizeof *appended);

        if (!map_get(&opened, addition.to))
            least += *appended;
        map_put(&opened, arena, addition.to, appended);
        ++*appended;
    }
    return NULL;
}

/* This also finds a bad line before any work is done. */
static struct error *count_rounds(size_t *out, const struct vault *vault, struct batch_run run)
{
    struct error *err = NULL;

    while (!err && run.rest.length) {
        struct arena *scratch = arena_new();

        err = read_round(&(struct additions){0}, scratch, vault, &run);
        arena_free(scratch);
    }
    *out = run.round;
    return err;
}

static const char *memory_as_text(struct arena *arena, const struct memory *memory)
{
    struct arena *scratch = arena_new();
    const char *text = arena_strdup(arena, json_format(scratch, memory_json(scratch, memory)));

    arena_free(scratch);
    return text;
}

static void list_conflicts(struct batch_run *run, struct arena *arena,
                           const struct conflicts *clashes)
{
    json_t *listed = conflicts_json(arena, clashes);

    for (size_t i = 0; i < json_array_size(listed); i++)
        ARRAY_PUSH(run->arena, &run->result->conflicts,
                   arena_strdup(run->arena, json_format(arena, json_array_get(listed, i))));
}

static struct error *list_item(struct batch_run *run, struct change *change,
                               const struct memory *added)
{
    struct memory *now;
    struct error *err = change_find(&now, change, added);

    if (err)
        return err;
    if (now && now->rivals.count)
        memory_reassess(now, change->arena, change->vault);

    const struct memory *memory = now ? now : added;

    ARRAY_PUSH(run->arena, &run->result->items, memory_as_text(run->arena, memory));
    if (!change->whole)
        return NULL;

    struct batch_place place = {.path = arena_strdup(run->arena, memory->path),
                                .id = arena_strdup(run->arena, memory->id),
                                .round = run->round};

    if (memory->claim)
        place.position = (size_t)(memory->claim - memory->loaded_note->note.claims.items);
    ARRAY_PUSH(run->arena, &run->places, place);
    return NULL;
}

static struct error *add_round(struct change *change, void *context)
{
    struct batch_run *run = context;
    struct batch_result *result = run->result;
    struct additions additions;
    struct error *err;

    if ((err = read_round(&additions, change->arena, change->vault, run)) ||
        (err = record_additions(change, &additions)))
        return err;
    ARRAY_EACH (addition, &additions) {
        result->added += !addition->confirmed;
        result->confirmed += addition->confirmed;
        result->clashes += addition->clashes.count;
        if (run->batch->wants_json)
            list_conflicts(run, change->arena, &addition->clashes);
    }

    struct memories reported = change->reported;

    change->reported = (struct memories){0};
    if (!run->batch->wants_json)
        return NULL;
    err = change_settle(change);
    for (size_t i = 0; !err && i < reported.count; i++)
        err = list_item(run, change, reported.items[i]);
    return err;
}

static struct error *find_at(struct memory **out, struct note_cache *note_cache,
                             const struct batch_place *place)
{
    struct loaded_note *note;
    struct error *err = note_cache_load(&note, note_cache, place->path);

    if (err)
        return err;
    if (place->position < note->claims.count &&
        text_equal(note->claims.items[place->position].id, place->id))
        *out = &note->claims.items[place->position];
    else
        *out = loaded_note_find_id(note, place->id);
    return NULL;
}

/* Brings the items' JSON up to date, since a later round may have confirmed one or given it a
 * rival. */
static struct error *list_again(struct batch_run *run, struct vault *vault)
{
    struct error *err = NULL;

    for (size_t i = 0; !err && i < run->places.count;) {
        struct note_cache note_cache = {.arena = arena_new(), .vault = vault};

        for (size_t round = run->places.items[i].round;
             !err && i < run->places.count && run->places.items[i].round == round; i++) {
            const char **item = &run->result->items.items[i];
            struct memory *memory;

            err = find_at(&memory, &note_cache, &run->places.items[i]);
            if (!err && memory && !text_equal(memory_as_text(note_cache.arena, memory), *item))
                *item = memory_as_text(run->arena, memory);
        }
        arena_free(note_cache.arena);
    }
    return err;
}

struct batch_request {
    struct batch_run start;
    size_t rounds;
};

static struct error *add_all(struct change *change, void *context)
{
    const struct batch_request *request = context;
    struct batch_run run = request->start;
    struct batch_result *result = run.result;
    struct error *err = NULL;

    *result = (struct batch_result){0};
    for (size_t round = 1; !err && round < request->rounds; round++)
        err = change_run_round(change, add_round, &run);
    if (err || (err = add_round(change, &run)) || (err = list_again(&run, change->vault)))
        return err;
    if (result->added + result->confirmed > 1)
        change_describe(change, "Add %zu claims", result->added + result->confirmed);
    return NULL;
}

struct error *change_add_batch(struct receipt *out, struct batch_result *result,
                               struct arena *arena, struct vault *vault,
                               const struct claim_batch *batch, bool dry_run)
{
    struct batch_request request = {.start = {.batch = batch, .result = result, .arena = arena}};
    struct error *err = encoding_decode(&request.start.rest, NULL, arena, batch->bytes);

    if (err)
        return error_context(err, "%s", batch->name);
    err = count_rounds(&request.rounds, vault, request.start);
    return err ? err : change_run(out, arena, vault, "add", dry_run, add_all, &request);
}
