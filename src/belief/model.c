#include "belief/model.h"

#include <string.h>

static const struct {
    const char *name;
    double weight;
} levels[] = {
    [VERIFIED_INFERRED] = {"inferred", 0.3},
    [VERIFIED_CLAIMED] = {"claimed", 0.45},
    [VERIFIED_MEASURED] = {"measured", 0.9},
};

const char *verified_name(enum verified verified)
{
    return levels[verified].name;
}

bool verified_parse(enum verified *out, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (text_equal_nocase(name, levels[i].name)) {
            *out = (enum verified)i;
            return true;
        }
    }
    return false;
}

double verified_weight(enum verified verified)
{
    return levels[verified].weight;
}

static struct error *read_half_life(json_t *half_lives, const char *name, const char *value)
{
    enum { LONGEST_DAYS = 365000 };
    int64_t days = 0;

    if (!text_equal_nocase(value, "never") &&
        (!text_to_integer(&days, value) || days < 1 || days > LONGEST_DAYS))
        return error_new(ERROR_INPUT, "half_lives.%s must be a whole number of days, or 'never'",
                         name);
    json_object_set_new(half_lives, name, json_integer(days));
    return NULL;
}

struct error *belief_model_load(struct belief_model *out, struct arena *arena,
                                const json_t *half_lives, const json_t *priors)
{
    const char *name;
    json_t *value;
    struct error *err;

    out->half_lives = json_own(arena, json_pack("{sisisisi}", "infrastructure", 30, "project", 60,
                                                "preference", 180, "permanent", 0));
    out->priors = json_own(
        arena, json_pack("{sfsfsfsfsfsfsfsfsfsfsf}", "fact", 0.5, "desire", 0.5, "intention", 0.5,
                         "event", 0.5, "procedure", 0.5, "observation", 0.55, "definition", 0.55,
                         "preference", 0.55, "decision", 0.55, "belief", 0.4, "hypothesis", 0.25));
    json_object_foreach ((json_t *)half_lives, name, value)
        if ((err = read_half_life(out->half_lives, text_lower(arena, name),
                                  json_string_value(value))))
            return err;
    json_object_foreach ((json_t *)priors, name, value) {
        double prior = json_get_number(priors, name, 0);

        if (prior <= 0 || prior >= 1)
            return error_new(ERROR_INPUT, "priors.%s must be a number between 0 and 1", name);
        json_object_set_new(out->priors, text_lower(arena, name), json_real(prior));
    }
    return NULL;
}

bool model_has_class(const struct belief_model *model, const char *name)
{
    return name && json_object_get(model->half_lives, name);
}

bool model_has_kind(const struct belief_model *model, const char *name)
{
    return name && json_object_get(model->priors, name);
}

int64_t model_half_life(const struct belief_model *model, const char *class_name)
{
    return json_integer_value(json_object_get(model->half_lives, class_name));
}

double model_prior(const struct belief_model *model, const char *kind)
{
    return json_get_number(model->priors, kind, 0.5);
}

const char *model_default_class(const char *kind)
{
    if (text_equal(kind, "event") || text_equal(kind, "definition"))
        return "permanent";
    return text_equal(kind, "preference") ? "preference" : "project";
}

struct error *model_check_category(const char *category)
{
    static const char *const tops[] = {"experiential", "factual",  "belief",   "hypothetical",
                                       "procedural",   "semantic", "episodic", "metacognitive",
                                       "fictional",    "uncertain"};
    size_t length = strcspn(category, "/");

    for (size_t i = 0; i < COUNT_OF(tops); i++)
        if (strlen(tops[i]) == length && text_starts_with(category, tops[i]) &&
            strchr(category, '/') == strrchr(category, '/'))
            return NULL;
    return error_new(
        ERROR_INPUT,
        "'%s' is not a category; use one or two levels, such as factual/technical (see doxa-vault(5))",
        category);
}
