#include "belief/attribution.h"

#include "base/clock.h"

#include <math.h>

static const char *const kinds[STATE_KINDS] = {"belief", "desire", "intention", "preference"};
static const char *const grounds[GROUNDS] = {"established", "pending", "disputed"};

static const double LIKELY_FROM = 0.6;

static size_t kind_index(const char *kind)
{
    return text_position(kind, kinds, STATE_KINDS) % STATE_KINDS;
}

const char *state_kind(const char *kind)
{
    return kinds[kind_index(kind)];
}

bool is_ground(const char *name)
{
    return text_position(name, grounds, GROUNDS) < GROUNDS;
}

static struct error *read_share(double *out, const json_t *value, const char *name)
{
    if (value && !(text_to_number(out, json_string_value(value)) && *out >= 0 && *out <= 1))
        return error_new(ERROR_INPUT, "minds.%s takes numbers from 0 to 1", name);
    return NULL;
}

static struct error *read_half_life(int64_t *out, const json_t *value, const char *kind)
{
    struct error *err =
        value ? clock_parse_duration(out, text_or(json_string_value(value), "")) : NULL;

    if (!err && *out < 1)
        err = error_new(ERROR_INPUT, "it must be a second or more");
    return error_context(err, "minds.half_lives.%s", kind);
}

struct error *attribution_model_load(struct attribution_model *out, const json_t *settings)
{
    *out = (struct attribution_model){
        .bases = {0.9, 0.8, 0.7, 0.6},
        .step = 0.05,
        .grounds = {0.9, 0.5, 0.3},
        .half_lives = {7 * SECONDS_PER_DAY, SECONDS_PER_DAY, 4 * 3600, 180 * SECONDS_PER_DAY},
        .lapse = 0.1};

    struct error *err =
        error_first(read_share(&out->step, json_object_get(settings, "step"), "step"),
                    read_share(&out->lapse, json_object_get(settings, "lapse"), "lapse"));

    for (size_t i = 0; !err && i < LISTED_LEVELS; i++)
        err = read_share(&out->bases[i], json_array_get(json_object_get(settings, "bases"), i),
                         "bases");
    for (size_t i = 0; !err && i < GROUNDS; i++)
        err =
            read_share(&out->grounds[i],
                       json_object_get(json_object_get(settings, "ground"), grounds[i]), "ground");
    for (size_t i = 0; !err && i < STATE_KINDS; i++)
        err = read_half_life(&out->half_lives[i],
                             json_object_get(json_object_get(settings, "half_lives"), kinds[i]),
                             kinds[i]);
    return err;
}

/* The time of the turn, if it is known; else of the entry, unless that reports an earlier day. */
static int64_t moment_of(const struct contribution *contribution)
{
    const char *written = json_get_text(contribution->entry, "expressed");
    int64_t moment = 0;

    if (!written && !json_object_get(contribution->entry, "date"))
        written = json_get_text(contribution->entry, "at");
    return written && !error_failed(clock_parse(&moment, written))
               ? moment
               : contribution->day * SECONDS_PER_DAY;
}

/* A plan for next week is still held until then. */
static int64_t fading_start(const struct belief *belief, int64_t expressed)
{
    int64_t start = expressed, until;

    ARRAY_EACH (item, belief) {
        const char *written = json_get_text(item->entry, "until");

        if (written && !item->against && !error_failed(clock_parse(&until, written)) &&
            until > start)
            start = until;
    }
    return start;
}

static double base_of(const struct attribution_model *model, const struct state *state)
{
    if (is_ground(state->ground))
        return model->grounds[text_position(state->ground, grounds, GROUNDS)];
    if (state->level < LISTED_LEVELS)
        return model->bases[state->level];
    return fmax(0, model->bases[LISTED_LEVELS - 1] -
                       model->step * (double)(state->level - LISTED_LEVELS + 1));
}

double attribution_at(const struct attribution *attribution, int64_t moment)
{
    int64_t age = moment > attribution->fades_from ? moment - attribution->fades_from : 0;

    return attribution->base * exp2(-(double)age / (double)attribution->half_life);
}

struct attribution attribute(const struct attribution_model *model, struct state state, int64_t now)
{
    struct attribution result = {.level = state.level,
                                 .half_life = model->half_lives[kind_index(state.kind)],
                                 .base = base_of(model, &state),
                                 .entrenchment = state.entrenchment};
    size_t expressions = 0;

    ARRAY_EACH (item, state.belief)
        if (!item->against && (!expressions++ || moment_of(item) > result.expressed))
            result.expressed = moment_of(item);
    result.fades_from = fading_start(state.belief, result.expressed);
    result.entrenchment += expressions ? (double)(expressions - 1) : 0;
    result.confidence = attribution_at(&result, now);
    result.lapsed = result.confidence < model->lapse;
    return result;
}

void attribution_apply(struct projection *projection, const struct attribution *attribution)
{
    bool follows_confidence = text_equal(projection->status, "accepted") ||
                              text_equal(projection->status, "likely") ||
                              text_equal(projection->status, "tentative");

    projection->confidence = attribution->confidence;
    if (follows_confidence)
        projection->status = attribution->confidence >= LIKELY_FROM ? "likely" : "tentative";
}
