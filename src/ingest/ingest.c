#include "ingest/ingest.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "index/index.h"
#include "ingest/extract.h"
#include "ingest/findings.h"
#include "ingest/ground.h"
#include "ingest/lasting.h"
#include "ingest/relative_dates.h"
#include "ingest/source.h"
#include "query/minds.h"

enum {
    CONTEXT_TURNS = 12,
    MOST_MINDS = 50,
    ITEMS_IN_A_COMMIT = 500,
    CALL_LENGTH = 3000,     /* of the new turns in one call of the model */
    LONGEST_HEARD = 12000,  /* a model is shown this much of one turn */
    LONGEST_ANSWERED = 600, /* nobody can tell what "agreed" means after a longer turn */
    SHOWN_LINES = 256,
    SHOWN_LENGTH = 1000,
    WAIT_MS = 60 * 1000,
    PATIENT_WAIT_MS = 30 * WAIT_MS,
};

struct ingest_run {
    struct arena *arena;
    struct vault *vault;
    const struct ingest_request *request;
    struct ingest_tally *tally;
    struct grammar *grammar;
    struct map cast;
    struct strings minds;
    struct findings findings;
    struct source_of_turns *queue, *named;
    bool may_ask;
    size_t least_length;       /* of the text that a patient model is called for */
    struct error *model_error; /* returned once the rest is done */
};

/* One reading of one source. */
struct ingest_pass {
    struct ingest_run *run;
    struct source_of_turns *source;
    struct position starts[CONTEXT_TURNS + 1]; /* of the latest turns, in a ring */
    size_t spoken;
    char shown[SHOWN_LINES][SHOWN_LENGTH]; /* the latest lines that doxa put into the prompt */
    size_t shown_count;
    struct {
        ARRAY_OF(struct heard *);
    } heard;
    size_t earlier;        /* how many of those the model has had */
    size_t waiting, fresh; /* the length of the others, and of all that was new to it */
    struct mark latest;
    struct turn previous; /* no speaker unless it is short; its text is `previous_text` */
    char previous_text[LONGEST_ANSWERED];
    bool has_warned_of_date;
};

static void note_shown(struct ingest_pass *pass, const char *text)
{
    struct regex_match match = {0};
    struct span whole = span_of(strstr(text, RECALL_MARK) ? text : "");

    while (grammar_find(&match, pass->run->grammar, "RECALLED_LINE", whole, match.end))
        snprintf(pass->shown[pass->shown_count++ % SHOWN_LINES], SHOWN_LENGTH, "%.*s",
                 (int)match.groups[0].length, match.groups[0].data);
}

/* A hook does not repeat itself, so the agent may echo what it was given long before the bookmark.
 */
static void note_shown_before(struct ingest_pass *pass, int64_t end)
{
    struct transcript earlier = pass->source->transcript;
    struct transcript_record line;

    while (earlier.format == FORMAT_JSON_LINES && earlier.records->at.offset < end &&
           records_line(&line, earlier.records)) {
        if (!line.text.data ||
            !memmem(line.text.data, line.text.length, RECALL_MARK, strlen(RECALL_MARK)))
            continue;

        struct arena *arena = arena_new();
        struct turn turn;

        records_seek(earlier.records, line.start);
        if (transcript_next(&turn, arena, &earlier))
            note_shown(pass, turn.text);
        arena_free(arena);
    }
}

static bool echoes(const struct ingest_pass *pass, struct arena *arena, const struct item *item)
{
    struct grammar *grammar = pass->run->grammar;
    struct strings said = grammar_substance(arena, grammar, item->content);

    for (size_t i = 0; i < pass->shown_count && i < SHOWN_LINES; i++) {
        struct strings shown = grammar_words(arena, grammar, pass->shown[i]);

        if (words_shared(&said, &shown) == said.count)
            return true;
    }
    return false;
}

static void keep_items(struct ingest_pass *pass, struct arena *arena, const struct turn *turn,
                       const struct items *items)
{
    ARRAY_EACH (item, items)
        if (!text_equal(turn->speaker, MIND_SELF) || !echoes(pass, arena, item))
            findings_add(&pass->run->findings, arena, turn, item);
}

/* The bookmarks move only once what lies before them is written. */
static struct error *write_findings(struct ingest_run *run)
{
    struct arena *arena = arena_new();
    struct findings *findings = &run->findings;
    bool any = json_object_size(findings->waiting), dry_run = run->request->dry_run;
    struct receipt receipt;
    struct error *err = any ? findings_write(&receipt, arena, run->vault, findings, dry_run) : NULL;

    if (any && !err) {
        run->tally->added += findings->added;
        run->tally->confirmed += findings->confirmed;
        run->tally->refined += findings->refined;
        run->tally->dropped += findings->dropped;
        if (run->request->report)
            run->request->report(run->request->context, &receipt);
    }
    if (!err && !dry_run)
        err = error_first(source_save(arena, run->vault, run->queue),
                          source_save(arena, run->vault, run->named));
    arena_free(arena);
    return err;
}

static void forget_heard(struct ingest_pass *pass, size_t keep)
{
    size_t gone = pass->heard.count > keep ? pass->heard.count - keep : 0;

    for (size_t i = 0; i < pass->heard.count; i++)
        if (i < gone)
            arena_free(pass->heard.items[i]->arena);
        else
            pass->heard.items[i - gone] = pass->heard.items[i];
    pass->earlier = pass->heard.count -= gone;
    pass->waiting = 0;
}

/* A model is trusted to know what lasts, except for the agent's own next steps and guesses. */
static void keep_found_by_model(struct ingest_pass *pass, const struct heard *heard)
{
    struct grammar *grammar = pass->run->grammar;
    const struct scene scene = states_scene(heard->arena, grammar, &pass->run->cast, &heard->turn);
    struct items kept = {0};

    ARRAY_EACH (item, &heard->found) {
        relative_dates_resolve(item, heard->arena, grammar, heard->turn.day);
        if (!text_equal(heard->turn.speaker, MIND_SELF) || !lasting_is_passing(&scene, item))
            ARRAY_PUSH(heard->arena, &kept, *item);
    }
    keep_items(pass, heard->arena, &heard->turn, &kept);
}

static void ask_model(struct ingest_pass *pass)
{
    struct ingest_run *run = pass->run;
    struct extraction extraction = {run->request->model,
                                    run->grammar,
                                    &run->cast,
                                    run->minds,
                                    pass->heard.items,
                                    pass->earlier,
                                    .count = pass->heard.count};

    if (pass->earlier < pass->heard.count) {
        if (!run->request->dry_run)
            model_note_call(run->arena, run->vault);
        run->model_error = extract(&extraction);
    }
    if (!(run->may_ask = !run->model_error))
        return;
    for (size_t i = pass->earlier; i < pass->heard.count; i++)
        keep_found_by_model(pass, pass->heard.items[i]);
    run->tally->dropped += extraction.rejected;
    run->tally->unanswered += extraction.unanswered;
    pass->source->bookmark.asked = pass->latest;
    forget_heard(pass, CONTEXT_TURNS);
}

static struct heard *hear(const struct ingest_run *run, const struct turn *turn)
{
    struct arena *arena = arena_new();
    struct heard *heard = arena_alloc(arena, sizeof *heard);
    struct buffer text = buffer_new(arena);
    struct arena *scratch = arena_new();
    struct prose prose = prose_open(scratch, run->grammar, turn->text);
    const struct scene scene = states_scene(arena, run->grammar, &run->cast, turn);
    struct spoken_sentence sentence;

    *heard = (struct heard){.arena = arena, .turn = *turn};
    heard->turn.speaker = arena_strdup(arena, turn->speaker);
    heard->turn.listener = arena_strdup(arena, turn->listener);
    heard->turn.key = arena_strdup(arena, turn->key);
    heard->turn.evidence = arena_strdup(arena, turn->evidence);
    while (text.length < LONGEST_HEARD && prose_next(&sentence, arena, &prose)) {
        buffer_printf(&text, "%s%s", text.length ? " " : "",
                      text_fold(arena, span_of(sentence.raw)));
        ARRAY_PUSH(arena, &heard->sentences, sentence);
        states_find(&heard->stated, arena, &scene, &sentence);
        lasting_find(&heard->stated, arena, &scene, &sentence);
    }
    heard->turn.text = text.data;
    arena_free(scratch);
    return heard;
}

static void show_to_model(struct ingest_pass *pass, const struct turn *turn)
{
    struct heard *heard = hear(pass->run, turn);
    size_t length = strlen(heard->turn.text);

    if (!length) {
        arena_free(heard->arena);
        return;
    }
    ARRAY_PUSH(pass->run->arena, &pass->heard, heard);
    if (turn->end <= pass->source->bookmark.asked.end) {
        forget_heard(pass, CONTEXT_TURNS);
        return;
    }
    pass->waiting += length;
    pass->fresh += length;
    if (pass->waiting >= CALL_LENGTH && pass->fresh >= pass->run->least_length)
        ask_model(pass);
}

static void apply_patterns(struct ingest_pass *pass, struct arena *arena, const struct turn *turn)
{
    /* Nothing that the agent says at work is kept, and it says most of what is said. */
    if (turn->setting == SETTING_WORK && text_equal(turn->speaker, MIND_SELF))
        return;

    const struct scene scene = states_scene(arena, pass->run->grammar, &pass->run->cast, turn);
    struct prose prose = prose_open(arena, scene.grammar, turn->text);
    struct items ground = {0};

    if (text_equal(pass->previous.speaker, turn->listener))
        ground_find(&ground, arena, &scene, &pass->previous);
    keep_items(pass, arena, turn, &ground);
    for (bool more = true; more;) {
        struct arena *scratch = arena_new();
        struct spoken_sentence sentence;
        struct items items = {0};

        if ((more = prose_next(&sentence, scratch, &prose)))
            lasting_find(&items, scratch, &scene, &sentence);
        keep_items(pass, scratch, turn, &items);
        arena_free(scratch);
    }
}

/* Whoever takes part is a person, and known from then on. */
static const char *introduce(struct ingest_run *run, const char *name)
{
    const char *mind = text_equal(name, MIND_SELF) ? MIND_SELF : map_get(&run->cast, name);

    if (!mind) {
        mind = arena_strdup(run->arena, name);
        map_put(&run->cast, run->arena, mind, mind);
    }
    return mind;
}

static void keep_as_previous(struct ingest_pass *pass, const struct turn *turn)
{
    size_t size = strlen(turn->text) + 1;

    pass->previous = (struct turn){0};
    if (size <= sizeof pass->previous_text)
        pass->previous = (struct turn){.speaker = turn->speaker,
                                       .listener = turn->listener,
                                       .text = memcpy(pass->previous_text, turn->text, size),
                                       .day = turn->day,
                                       .setting = turn->setting};
}

static void take_turn(struct ingest_pass *pass, struct arena *arena, struct turn *turn)
{
    struct ingest_run *run = pass->run;
    struct bookmark *bookmark = &pass->source->bookmark;
    size_t size = COUNT_OF(pass->starts);

    run->tally->broken += turn->is_broken && turn->end > bookmark->read.end;
    note_shown(pass, turn->text);
    if (!turn->speaker)
        return;
    pass->starts[pass->spoken++ % size] = turn->start;
    pass->latest =
        (struct mark){turn->end, pass->starts[pass->spoken < size ? 0 : pass->spoken % size]};
    turn->speaker = introduce(run, turn->speaker);
    turn->listener = introduce(run, turn->listener);
    if (turn->time == NO_TIME || turn->time > run->vault->now)
        transcript_set_time(turn, run->vault->now);
    if (turn->end > bookmark->read.end) {
        if (turn->doubt && !pass->has_warned_of_date)
            vault_warn(run->vault, "%s: %s; such turns count as said now", turn->evidence,
                       turn->doubt);
        pass->has_warned_of_date |= turn->doubt != NULL;
        run->tally->turns++;
        apply_patterns(pass, arena, turn);
        bookmark->read = pass->latest;
    }
    if (run->may_ask)
        show_to_model(pass, turn);
    keep_as_previous(pass, turn);
}

static struct error *check_understood(const struct ingest_pass *pass, bool has_text)
{
    const struct transcript *transcript = &pass->source->transcript;

    if (pass->spoken || !has_text || transcript->format != FORMAT_NAMED_LINES)
        return records_error(transcript->records);
    return error_new(ERROR_INPUT,
                     "%s: no line says who speaks; write 'Name: text', or give --speaker NAME",
                     transcript->records->name);
}

static struct error *read_source(struct ingest_run *run, struct source_of_turns *source)
{
    struct ingest_pass *pass = arena_alloc(run->arena, sizeof *pass);
    struct error *err = NULL;
    bool has_text = false;

    if (!source)
        return NULL;

    const struct mark *mark = run->may_ask ? &source->bookmark.asked : &source->bookmark.read;

    pass->run = run;
    pass->source = source;
    if (mark->end) {
        note_shown_before(pass, mark->resume.offset);
        records_seek(source->transcript.records, mark->resume);
    }
    for (bool more = true; more && !err;) {
        struct arena *arena = arena_new();
        struct turn turn;

        if ((more = transcript_next(&turn, arena, &source->transcript))) {
            has_text |= span_trim(span_of(turn.text)).length > 0;
            take_turn(pass, arena, &turn);
        }
        arena_free(arena);
        if (json_object_size(run->findings.waiting) >= ITEMS_IN_A_COMMIT)
            err = write_findings(run);
    }
    if (!err && run->may_ask && pass->fresh >= run->least_length)
        ask_model(pass);
    forget_heard(pass, 0);
    return err ? err : check_understood(pass, has_text);
}

static struct error *load_cast(struct ingest_run *run)
{
    struct minds minds;
    struct error *err;

    if ((err = index_fresh(run->vault)) || (err = query_minds(&minds, run->arena, run->vault)))
        return err;
    ARRAY_EACH (mind, &minds) {
        const char *aliases = strings_join(run->arena, &mind->aliases, ", ");

        map_put(&run->cast, run->arena, mind->name, mind->name);
        ARRAY_EACH (alias, &mind->aliases)
            map_put(&run->cast, run->arena, text_lower(run->arena, *alias), mind->name);
        if (run->minds.count < MOST_MINDS)
            ARRAY_PUSH(
                run->arena, &run->minds,
                arena_printf(run->arena, "%s%s%s", mind->name, *aliases ? ", also " : "", aliases));
    }
    return NULL;
}

static struct error *read_settings(struct ingest_run *run)
{
    const json_t *settings = json_object_get(run->vault->machine, "ingest");
    const char *characters = text_or(json_get_text(settings, "characters"), "2000");
    const char *interval = text_or(json_get_text(settings, "interval"), "5m");
    int64_t least, interval_ms = 0;
    struct error *err = text_equal(interval, "0") ? NULL : model_parse_time(&interval_ms, interval);

    if (err)
        return error_context(err, "the setting ingest.interval");
    if (!text_to_integer(&least, characters) || least < 0)
        return error_new(ERROR_INPUT, "the setting ingest.characters is '%s', not a whole number",
                         characters);
    run->least_length = run->request->patient ? (size_t)least : 0;
    run->may_ask =
        run->request->model &&
        !(run->request->patient && model_called_within(run->arena, run->vault, interval_ms / 1000));
    return NULL;
}

/* Two runs over one conversation would each ask the model about it. */
static struct error *take_lock(const struct ingest_run *run)
{
    const char *path = ingest_state_path(run->arena, run->vault, "lock");
    struct error *err = folder_make(path_parent(run->arena, path));

    return err ? err
               : error_context(
                     file_lock(run->arena, path, run->request->patient ? PATIENT_WAIT_MS : WAIT_MS),
                     "another ingest is running");
}

static struct error *read_all(struct ingest_run *run)
{
    const struct ingest_request *request = run->request;
    struct error *err;

    if ((!request->dry_run && (err = take_lock(run))) || (err = read_settings(run)) ||
        (err = queue_open(&run->queue, run->arena, run->vault, run->grammar)) ||
        (!request->only_queued &&
         (err = source_open(&run->named, run->arena, run->vault, run->grammar, request))) ||
        (err = load_cast(run)) || (err = read_source(run, run->queue)) ||
        (err = read_source(run, run->named)) || (err = write_findings(run)) || !run->queue ||
        request->dry_run)
        return err;
    return queue_clear(run->vault, request->model ? run->queue->bookmark.asked.end
                                                  : run->queue->bookmark.read.end);
}

struct error *ingest(struct ingest_tally *out, struct vault *vault,
                     const struct ingest_request *request)
{
    struct arena *arena = arena_new();
    struct ingest_run run = {arena, vault, request, out, .grammar = grammar_load(arena)};

    *out = (struct ingest_tally){0};
    run.findings = (struct findings){.grammar = run.grammar, .waiting = json_new_object(arena)};

    struct error *err = read_all(&run);

    arena_free(arena);
    return error_first(err, error_context(run.model_error,
                                          "only the patterns' items were kept; the model failed"));
}
