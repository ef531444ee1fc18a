#include "context/context.h"

#include "memory/find.h"
#include "memory/recall_counts.h"
#include "memory/standing.h"
#include "query/due.h"
#include "query/minds.h"
#include "query/views.h"
#include "search/relevance.h"
#include "vault/job.h"

enum { BYTES_IN_TOKEN = 3, DEFAULT_BUDGET = 1000, QUOTED_LENGTH = 280, REASON_LENGTH = 120 };

struct composer {
    struct prompt_context *context;
    struct note_cache note_cache;
    struct map shown;  /* by ref */
    const char *label; /* follows each ref */
};

/* Its words, its stamp and age, and its ref. */
static const char *cite(struct composer *composer, const struct memory *memory, const char *remark)
{
    struct arena *arena = composer->note_cache.arena;

    map_put(&composer->shown, arena, memory_ref(arena, memory), memory);
    return arena_printf(
        arena, "%s (%s%s) [doxa %s%s]", text_one_line(arena, memory->text, QUOTED_LENGTH), remark,
        text_one_line(arena, describe_standing(arena, composer->note_cache.vault, memory),
                      SIZE_MAX),
        text_one_line(arena, memory_ref(arena, memory), SIZE_MAX), composer->label);
}

static bool is_shown(const struct composer *composer, const struct memory *memory)
{
    return map_get(&composer->shown, memory_ref(composer->note_cache.arena, memory));
}

static void add_line(struct composer *composer, struct context_line line)
{
    line.vault = composer->note_cache.vault;
    ARRAY_PUSH(composer->note_cache.arena, composer->context, line);
}

static bool is_in_doubt(const struct memory *memory)
{
    return !memory->is_state && !memory->not_a_claim && !memory->unborn &&
           (memory->dead || memory->dispute || text_equal(memory->projection.status, "contested"));
}

static const char *trouble_of(struct arena *arena, const struct memory *memory)
{
    const char *reason = memory->dead ? json_get_text(memory->stamp, "reason")
                                      : text_or(json_get_text(memory->dispute, "reason"),
                                                json_get_text(memory->dispute, "excerpt"));
    const char *name = memory->superseded_by ? "superseded"
                       : memory->dead        ? "retracted"
                       : memory->dispute     ? "disputed"
                                             : "contested";

    return arena_printf(arena, "%s%s%s; ", name, reason ? ": " : "",
                        text_one_line(arena, text_or(reason, ""), REASON_LENGTH));
}

/* With its replacement, or else a rival. */
static struct error *add_warning(struct composer *composer, const struct memory *memory,
                                 double relevance)
{
    struct arena *arena = composer->note_cache.arena;
    const struct memory *other;
    struct memory *rival = NULL;
    struct error *err;

    if (is_shown(composer, memory))
        return NULL;
    if ((err = find_chain_end(&other, &composer->note_cache, memory)) ||
        (!memory->dead && memory->rivals.count &&
         (err = find_id(&rival, &composer->note_cache, memory->rivals.items[0]))))
        return err;
    other = rival ? rival : other != memory && !other->dead ? other : NULL;

    const char *text = cite(composer, memory, trouble_of(arena, memory));

    if (other)
        text =
            arena_printf(arena, "%s %s %s", text, rival ? "Against it:" : "Now:",
                         cite(composer, other, is_in_doubt(other) ? trouble_of(arena, other) : ""));
    add_line(composer,
             (struct context_line){SECTION_WARNINGS, memory, other, relevance, .text = text});
    return NULL;
}

static bool was_only_reworded(const struct memory *memory)
{
    const struct entry *burial = ledger_latest(&memory->ledger, ENTRY_RETRACTION, NULL);

    return burial && json_get_flag(burial->json, "refined", false);
}

static bool is_confirmed(const struct memory *memory)
{
    return text_equal(status_stage(memory->projection.status), "held");
}

static void add_understanding(struct composer *composer, const struct hits *hits)
{
    const struct hit *forming = NULL;

    ARRAY_EACH (hit, hits) {
        const struct memory *memory = hit->memory;

        if (memory->dead || memory->unborn || !memory->applies || memory->is_state ||
            is_in_doubt(memory) || is_shown(composer, memory))
            continue;
        if (is_confirmed(memory))
            add_line(composer,
                     (struct context_line){SECTION_UNDERSTANDING, memory, NULL, hit->score,
                                           .text = cite(composer, memory, "")});
        else if (!forming)
            add_line(composer, (struct context_line){
                                   SECTION_UNDERSTANDING, memory, NULL, (forming = hit)->score,
                                   .text = cite(composer, memory, "unconfirmed; ")});
    }
}

static void add_view(struct composer *composer, const struct view *theirs, const struct views *mine,
                     double relevance)
{
    const char *ground = json_get_text(theirs->memory->stamp, "ground");
    struct context_line line = {text_equal(ground, "established") ? SECTION_AGREEMENTS
                                : text_equal(ground, "disputed")  ? SECTION_DIFFERENCES
                                                                  : SECTION_VIEWS,
                                theirs->memory, NULL, relevance,
                                .text = cite(composer, theirs->memory, "")};

    ARRAY_EACH (own, mine) {
        enum conflict_level level = views_compare(theirs, own).level;

        if (level == CONFLICT_CERTAIN ||
            (level == CONFLICT_DUPLICATE && line.section == SECTION_VIEWS &&
             is_confirmed(own->memory))) {
            line.section = level == CONFLICT_CERTAIN ? SECTION_DIFFERENCES : SECTION_AGREEMENTS;
            line.other = own->memory;
        }
    }
    if (line.other && line.section == SECTION_DIFFERENCES)
        line.text = arena_printf(
            composer->note_cache.arena, "You: %s Me: %s", line.text,
            cite(composer, line.other, is_confirmed(line.other) ? "" : "unconfirmed; "));
    add_line(composer, line);
}

static bool is_view_of(struct arena *arena, const struct minds *minds, const struct memory *memory,
                       const char *with)
{
    const char *holder = minds_resolve(arena, minds, memory->holder);

    return memory->is_state && memory_is_held(memory) && !memory->attribution.level &&
           (text_equal(holder, HOLDER_SELF) ? is_ground(json_get_text(memory->stamp, "ground"))
                                            : text_equal(holder, with));
}

static struct error *add_views(struct composer *composer, const struct hits *hits, const char *with)
{
    struct arena *arena = composer->note_cache.arena;
    struct memories own = {0};
    struct views mine = {0};
    struct minds minds;
    struct error *err = query_minds(&minds, arena, composer->note_cache.vault);

    with = minds_resolve(arena, &minds, text_or(with, "user"));
    ARRAY_EACH (hit, hits)
        if (!hit->memory->is_state && memory_is_held(hit->memory) &&
            hit->memory->counts_as != VERIFIED_INFERRED)
            ARRAY_PUSH(arena, &own, hit->memory);
    ARRAY_EACH (hit, hits) {
        if (!is_view_of(arena, &minds, hit->memory, with))
            continue;
        if (!mine.count)
            mine = views_of(arena, composer->note_cache.vault, &own);
        add_view(composer,
                 views_of(arena, composer->note_cache.vault, &(struct memories){&hit->memory, 1, 1})
                     .items,
                 &mine, hit->score);
    }
    return err;
}

static struct error *compose_for_message(struct composer *composer,
                                         const struct context_request *request, double threshold)
{
    struct hits hits;
    struct error *err =
        query_relevant(&hits, composer->note_cache.arena, composer->note_cache.vault,
                       request->message, &(struct filter){.all = true}, threshold);

    for (size_t i = 0; !err && i < hits.count; i++)
        if (is_in_doubt(hits.items[i].memory) && !was_only_reworded(hits.items[i].memory))
            err = add_warning(composer, hits.items[i].memory, hits.items[i].score);
    /* A correction stands among the beliefs too, so that it is there even if it is only skimmed. */
    composer->shown = (struct map){0};
    add_understanding(composer, &hits);
    return err ? err : add_views(composer, &hits, request->with);
}

static void add_jobs(struct composer *composer)
{
    struct arena *arena = composer->note_cache.arena;
    struct job_health health = job_health(arena, composer->note_cache.vault);

    for (const struct job *job = health.jobs; job < health.jobs + JOB_COUNT; job++)
        if (job->scheduled_at != NEVER || job->succeeded_at != NEVER || job->problem)
            add_line(composer,
                     (struct context_line){
                         job->overdue || job->problem ? SECTION_WARNINGS : SECTION_UNDERSTANDING,
                         .text = text_one_line(
                             arena,
                             arena_printf(arena, "doxa's %s job: %s", job->name,
                                          job_describe(arena, composer->note_cache.vault, job)),
                             QUOTED_LENGTH)});
    ARRAY_EACH (stuck, &health.stuck)
        add_line(composer, (struct context_line){
                               SECTION_WARNINGS,
                               .text = arena_printf(arena, "A check cannot run: %s [doxa %s%s]",
                                                    text_one_line(arena, stuck->why, REASON_LENGTH),
                                                    text_one_line(arena, stuck->ref, SIZE_MAX),
                                                    composer->label)});
}

static bool is_wanted_at_start(const struct memory *memory, const void *context)
{
    (void)context;
    return memory_is_held(memory) && !memory->is_state &&
           (memory->load_bearing || memory->loaded_note->rule.loaded_at_start);
}

/* What the agent loads anyway is mentioned only where it cannot be trusted. */
static struct error *compose_for_start(struct composer *composer)
{
    struct arena *arena = composer->note_cache.arena;
    struct vault *vault = composer->note_cache.vault;
    struct memories memories;
    struct roots roots;
    struct error *err;

    if ((err = roots_load(&roots, arena, vault, NULL)) ||
        (err = query_walk(&memories, arena, vault,
                          (struct walk){is_wanted_at_start, .watched_only = true})))
        return err;
    for (size_t i = 0; !err && i < memories.count; i++)
        if (is_in_doubt(memories.items[i]))
            err = add_warning(composer, memories.items[i], 1);
    add_jobs(composer);
    /* A measurement that has run out says more than a line that nobody ever looked at. */
    for (int measured = 1; measured >= 0; measured--) {
        ARRAY_EACH (item, &memories) {
            const struct memory *memory = *item;

            if (is_shown(composer, memory) || (memory->stated == VERIFIED_MEASURED) != measured)
                continue;

            bool overdue = due_reason(arena, vault, &roots, memory),
                 loaded = memory->loaded_note->rule.loaded_at_start;

            if (overdue || !loaded)
                add_line(composer,
                         (struct context_line){
                             loaded ? SECTION_WARNINGS : SECTION_UNDERSTANDING, memory, NULL, 1,
                             .text = cite(composer, memory,
                                          overdue                ? "overdue; "
                                          : is_confirmed(memory) ? ""
                                                                 : "unconfirmed; ")});
        }
    }
    return err;
}

static struct error *read_setting(double *out, const json_t *holder, const char *key, double most)
{
    if (json_object_get(holder, key) &&
        !(text_to_number(out, json_get_text(holder, key)) && *out >= 0 && *out <= most))
        return error_new(ERROR_INPUT, VAULT_CONFIG ": context's %s must be a number from 0 to %.0f",
                         key, most);
    return NULL;
}

static struct error *read_limits(size_t limits[SECTIONS], size_t *budget, const struct vault *vault,
                                 const struct context_request *request)
{
    const json_t *settings = json_object_get(vault->settings.all, "context");
    double tokens = DEFAULT_BUDGET, most[SECTIONS] = {3, 2, 2, 1, 3};
    struct error *err = read_setting(&tokens, settings, "budget", INT32_MAX);

    for (size_t i = 0; i < SECTIONS; i++) {
        err = error_first(err, read_setting(&most[i], json_object_get(settings, "limits"),
                                            section_name((enum section)i), INT32_MAX));
        limits[i] = request->message && !err ? (size_t)most[i] : SIZE_MAX;
    }
    *budget = request->budget || err ? request->budget : (size_t)tokens;
    if (request->most_bytes && *budget > request->most_bytes / BYTES_IN_TOKEN)
        *budget = request->most_bytes / BYTES_IN_TOKEN;
    return err;
}

static struct error *compose(struct composer *composer, const struct context_request *request)
{
    double threshold = ON_TOPIC;
    struct error *err = read_setting(
        &threshold, json_object_get(composer->note_cache.vault->settings.all, "context"),
        "threshold", 1);

    if (err || !request->message)
        return err ? err : compose_for_start(composer);
    return compose_for_message(composer, request,
                               request->threshold < 0 ? threshold : request->threshold);
}

/* The more relevant go first, and equals take turns, so that no vault crowds out the other. */
static void merge_lines(struct prompt_context *context, struct arena *arena,
                        const struct prompt_context *more)
{
    struct prompt_context merged = {.budget = context->budget};

    for (size_t section = 0; section < SECTIONS; section++) {
        for (size_t i = 0, k = 0, turn = 0;; turn++) {
            while (i < context->count && context->items[i].section != section)
                i++;
            while (k < more->count && more->items[k].section != section)
                k++;
            if (i == context->count && k == more->count)
                break;

            int order = i == context->count ? -1
                        : k == more->count
                            ? 1
                            : COMPARE(context->items[i].relevance, more->items[k].relevance);

            ARRAY_PUSH(arena, &merged,
                       order > 0 || (!order && turn % 2 == 0) ? context->items[i++]
                                                              : more->items[k++]);
        }
    }
    *context = merged;
}

/* It comes after the limits, or the same message would bring ever less relevant lines. */
static void drop_known(struct prompt_context *context, struct arena *arena,
                       const size_t limits[SECTIONS], const struct context_request *request)
{
    struct prompt_context news = {.budget = context->budget};

    ARRAY_EACH (line, context)
        if (!request->is_known(line, request->asker))
            ARRAY_PUSH(arena, &news, *line);
    if (news.count == context->count)
        return;
    news.omitted = context->omitted;
    context_fit(&news, arena, limits);
    *context = news;
}

static void note_recalled(const struct prompt_context *context, struct arena *arena,
                          const struct vault *vault)
{
    struct memories recalled = {0};

    ARRAY_EACH (line, context) {
        if (line->vault == vault && line->memory)
            ARRAY_PUSH(arena, &recalled, line->memory);
        if (line->vault == vault && line->other)
            ARRAY_PUSH(arena, &recalled, line->other);
    }
    recall_note(arena, vault, &recalled);
}

struct error *query_joint_context(struct prompt_context *out, struct arena *arena,
                                  const struct vaults *vaults,
                                  const struct context_request *request)
{
    size_t limits[SECTIONS];

    *out = (struct prompt_context){0};

    struct error *err = read_limits(limits, &out->budget, vaults->items[0], request);

    for (size_t i = 0; !err && i < vaults->count; i++) {
        struct prompt_context own = {0};
        struct composer composer = {&own,
                                    {.arena = arena, .vault = vaults->items[i]},
                                    .label = i ? arena_printf(arena, ", vault %zu", i + 1) : ""};

        err = compose(&composer, request);
        merge_lines(out, arena, &own);
    }
    if (err)
        return err;
    context_fit(out, arena, limits);
    if (request->is_known)
        drop_known(out, arena, limits, request);
    ARRAY_EACH (vault, vaults)
        note_recalled(out, arena, *vault);
    return NULL;
}

struct error *query_context(struct prompt_context *out, struct arena *arena, struct vault *vault,
                            const struct context_request *request)
{
    return query_joint_context(out, arena, &(struct vaults){&vault, 1, 1}, request);
}
