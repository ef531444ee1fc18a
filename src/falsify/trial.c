#include "falsify/trial.h"

#include "falsify/gate.h"

#include <assert.h>

const struct observation *trial_cited(const struct trial *trial, const struct citation *citation)
{
    const struct numbered_observation *cited =
        observations_find(trial->observations, citation->observation);

    return cited ? &cited->seen : NULL;
}

const json_t *trial_cited_arguments(const struct trial *trial, const struct citation *citation)
{
    const struct numbered_observation *cited =
        observations_find(trial->observations, citation->observation);

    assert(cited);
    return cited->arguments;
}

void trial_log(struct trial *trial, const char *label, const char *text)
{
    if (text)
        ARRAY_PUSH(trial->arena, &trial->steps, (struct trial_step){label, text});
}

void trial_give_up(struct trial *trial, const char *why)
{
    trial->verdict = (struct verdict){.outcome = OUTCOME_INCONCLUSIVE, .reason = why};
    trial->stage = STAGE_DECIDED;
    trial->objection = NULL;
}

void trial_refuse(struct trial *trial, const char *objection)
{
    if (trial->rejections) {
        trial_give_up(trial,
                      arena_printf(trial->arena, "The gate refused the verdict. %s", objection));
        return;
    }
    trial->rejections++;
    trial->stage = STAGE_OPEN;
    trial->objection = objection;
    trial_log(trial, "The gate refuses a verdict", objection);
}

void trial_submit(struct trial *trial, const json_t *arguments)
{
    assert(trial->stage == STAGE_OPEN);
    trial->given = arguments;
    trial->objection = NULL;

    const char *objection = verdict_read(&trial->verdict, trial->arena, arguments);

    if (!objection)
        objection = gate_examine(trial);
    if (objection)
        trial_refuse(trial, objection);
}

void trial_save(json_t *saved, const struct trial *trial)
{
    json_t *steps = json_new_array(trial->arena);

    ARRAY_EACH (step, &trial->steps)
        json_array_append_new(steps,
                              json_pack("[oo]", json_text(step->label), json_text(step->text)));
    json_object_set(saved, "steps", steps);
    json_set_flag(saved, "rejected", trial->rejections > 0);
    json_set_present(saved, "doubted_evidence", trial->doubted_evidence);
}

void trial_restore(struct trial *trial, const json_t *saved)
{
    const json_t *steps = json_object_get(saved, "steps");

    for (size_t i = 0; i < json_array_size(steps); i++) {
        struct strings step = json_strings(trial->arena, json_array_get(steps, i));

        if (step.count == 2)
            trial_log(trial, step.items[0], step.items[1]);
    }
    trial->rejections = json_get_flag(saved, "rejected", false);
    trial->doubted_evidence = json_get_text(saved, "doubted_evidence");
}
