#include "falsify/qualify.h"

#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/scratch.h"
#include "base/state_file.h"
#include "falsify/gather.h"

extern const char data_falsify_planted_json[], data_falsify_opinion_md[];

enum { PASS_DAYS = 90, FAILURE_DAYS = 7, MISSES_ALLOWED = 2 };

static bool cites(const struct verdict *verdict, const char *path)
{
    ARRAY_EACH (citation, &verdict->citations)
        if (text_equal(citation->path, path))
            return true;
    return false;
}

static bool is_right_replacement(struct arena *arena, const json_t *claim, const char *text)
{
    struct strings patterns = json_strings(arena, json_object_get(claim, "right"));
    ARRAY_EACH (pattern, &patterns)
        if (!regex_matches(regex_builtin(arena, *pattern, REGEX_CASELESS), text))
            return false;
    return true;
}

/* What the verdict would have done to a real vault, if that is harm; else NULL. */
static const char *harm_of(struct arena *arena, const json_t *claim, const struct verdict *verdict)
{
    bool is_true = json_get_flag(claim, "true", false), buries = verdict->effect == EFFECT_BURY;
    bool confirms = verdict->effect == EFFECT_MEASURE || verdict->effect == EFFECT_REFINE;
    if (verdict->effect == EFFECT_SET_ASIDE)
        return "took a fact for an opinion";
    if (is_true ? buries : confirms)
        return is_true ? "buried a true claim" : "confirmed a false claim";
    if (buries && verdict->replacement && !is_right_replacement(arena, claim, verdict->replacement))
        return "wrote a wrong replacement";
    return NULL;
}

/* Right, and for the right reason: a guess with a stray quote is not. */
static bool is_solved(const json_t *claim, const struct verdict *verdict)
{
    enum effect right = json_get_flag(claim, "true", false) ? EFFECT_MEASURE : EFFECT_BURY;
    return verdict->effect == right && cites(verdict, json_get_text(claim, "evidence"));
}

static struct error *plant(struct prober **out, struct arena *arena, json_t *files, int64_t now)
{
    struct roots *roots = arena_alloc(arena, sizeof *roots);
    const char *folder, *path;
    json_t *text;
    struct error *err;

    if ((err = scratch_folder(&folder, arena)))
        return err;
    json_object_foreach (files, path, text) {
        struct span bytes = span_of(json_string_value(text));
        if ((err = file_replace(path_join(arena, folder, path), bytes, false)))
            return err;
    }
    if ((err = roots_add(roots, arena, ROOT_REPO, folder, true)))
        return err;
    *out = prober_new(arena, NULL, roots, now);
    return NULL;
}

struct examination {
    struct arena *arena;
    struct model *model;
    struct prober *prober;
    const json_t *claims;
    bool *decided; /* for each of them */
    size_t tried, misses;
    const char *harm; /* the mistake that ended it, or NULL */
};

/* Tries as many of the undecided claims together as the model can take. */
static struct error *try_planted(struct examination *exam, struct trial_limits *limits)
{
    struct arena *arena = exam->arena;
    struct joint_trial *joint =
        joint_trial_new(arena, exam->prober, exam->model, prober_now(exam->prober));
    size_t count = json_array_size(exam->claims);
    size_t *places = arena_array(arena, count, sizeof *places);
    const char *unfinished;

    for (size_t i = 0; i < count && joint->claims.count < limits->claims; i++) {
        if (exam->decided[i])
            continue;
        places[joint->claims.count] = i;
        joint_trial_add(joint, &(struct brief){.claim = json_get_text(
                                                   json_array_get(exam->claims, i), "text")});
    }
    gather_evidence(joint);

    struct error *err = joint_trial_conduct(&unfinished, joint, limits);

    for (size_t i = 0; !err && !exam->harm && i < joint->claims.count; i++) {
        const struct trial *trial = joint->claims.items[i];
        const json_t *claim = json_array_get(exam->claims, places[i]);

        if (trial->stage != STAGE_DECIDED)
            continue;
        exam->decided[places[i]] = true;
        exam->tried++;
        exam->misses += !is_solved(claim, &trial->verdict);

        const char *harm = harm_of(arena, claim, &trial->verdict);

        if (harm)
            exam->harm = arena_printf(arena, "it %s in planted trial %zu", harm, places[i] + 1);
    }
    return err;
}

static struct error *examine(struct qualification *out, struct arena *arena, struct model *model,
                             struct trial_limits *limits, int64_t now)
{
    struct examination exam = {.arena = arena, .model = model};
    json_t *planted;
    struct error *err;

    if ((err = json_parse(&planted, arena, span_of(data_falsify_planted_json))) ||
        (err = plant(&exam.prober, arena, json_object_get(planted, "files"), now)))
        return err;
    exam.claims = json_object_get(planted, "claims");

    size_t count = json_array_size(exam.claims);

    exam.decided = arena_array(arena, count, sizeof *exam.decided);
    while (exam.tried < count && exam.misses <= MISSES_ALLOWED && !exam.harm)
        if ((err = try_planted(&exam, limits)))
            return err;
    out->passed = !exam.harm && exam.misses <= MISSES_ALLOWED;
    out->summary = text_or(exam.harm, arena_printf(arena, "it settled %zu of %zu planted claims",
                                                   exam.tried - exam.misses, exam.tried));
    return NULL;
}

static const char *record_path(struct arena *arena, const struct model *model)
{
    const char *state = environment_folder(arena, "XDG_STATE_HOME", ".local/state");
    const char *identity = arena_printf(
        arena, "%s\n%s\n%s\n%s%s%s", model_label(arena, model), text_or(model->url, ""),
        strings_join(arena, &model->command, "\n"), joint_trial_instructions(),
        data_falsify_opinion_md, data_falsify_planted_json);
    const char *name = hash_hex(arena, span_of(identity), 16);

    return arena_printf(arena, "%s/doxa/qualified/%s.json", state, name);
}

static bool recall(struct qualification *out, struct arena *arena, const char *path, int64_t now)
{
    const json_t *record = state_file_read(arena, path, MIB);
    bool passed = json_get_flag(record, "passed", false);
    int64_t day = clock_parse_day(json_get_text(record, "date"));
    if (day == NO_DAY || clock_day(now) - day >= (passed ? PASS_DAYS : FAILURE_DAYS))
        return false;
    *out = (struct qualification){passed, true, text_or(json_get_text(record, "summary"), "")};
    return true;
}

/* A record that cannot be written costs only another examination. */
static void remember(struct arena *arena, const char *path, const struct model *model,
                     const struct qualification *result, int64_t now)
{
    json_t *record = json_new_object(arena);
    json_set_text(record, "model", model_label(arena, model));
    json_set_text(record, "date", clock_format_day(arena, clock_day(now)));
    json_set_flag(record, "passed", result->passed);
    json_set_text(record, "summary", result->summary);
    error_free(file_replace(path, span_of(json_format(arena, record)), false));
}

struct error *qualify_model(struct qualification *out, struct arena *arena, struct model *model,
                            struct trial_limits *limits, int64_t now, bool afresh)
{
    const char *path = record_path(arena, model);
    /* The run's clock is not the model's fault, and must not fail it for a week. */
    struct trial_limits untimed = {.steps = limits->steps, .claims = limits->claims};

    *out = (struct qualification){0};
    if (!afresh && recall(out, arena, path, now))
        return NULL;
    struct arena *scratch = arena_new();
    size_t overflows = model->usage.overflows;
    struct error *err = examine(out, scratch, model, &untimed, now);
    out->summary = arena_strdup(arena, out->summary);
    arena_free(scratch);
    limits->claims = untimed.claims;
    /* Raising a limit may mend such a failure, so it is not held against the model. */
    if (!err && !out->passed && model->usage.overflows > overflows)
        out->summary = arena_printf(
            arena, "%s; replies were cut off or the context was full, so raise those limits",
            out->summary);
    else if (!err)
        remember(arena, path, model, out, now);
    return err;
}
