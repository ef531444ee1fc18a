#include "falsify/joint_trial.h"

#include "base/clock.h"
#include "falsify/fence.h"
#include "probe/check.h"

#include <string.h>

extern const char data_falsify_trial_md[], data_falsify_verdict_tool_json[];

enum { NOTE_CHARACTERS = 2500, LAYOUT_CHARACTERS = 600, DOUBT_CHARACTERS = 400 };

struct joint_trial *joint_trial_new(struct arena *arena, struct prober *prober, struct model *model,
                                    int64_t now)
{
    struct joint_trial *joint = arena_alloc(arena, sizeof *joint);

    *joint = (struct joint_trial){arena, prober, model, now,
                                  .observations = arena_alloc(arena, sizeof *joint->observations)};
    return joint;
}

struct trial *joint_trial_add(struct joint_trial *joint, const struct brief *brief)
{
    struct trial *trial = arena_alloc(joint->arena, sizeof *trial);

    *trial = (struct trial){.arena = joint->arena,
                            .prober = joint->prober,
                            .model = joint->model,
                            .now = joint->now,
                            .brief = *brief,
                            .wording = brief->claim,
                            .observations = joint->observations};
    ARRAY_PUSH(joint->arena, &joint->claims, trial);
    return trial;
}

struct strings joint_trial_remaining(const struct joint_trial *joint)
{
    struct strings numbers = {0};

    for (size_t i = 0; i < joint->claims.count; i++)
        if (joint->claims.items[i]->stage == STAGE_OPEN)
            ARRAY_PUSH(joint->arena, &numbers, arena_printf(joint->arena, "%zu", i + 1));
    return numbers;
}

struct trial *joint_trial_claim(const struct joint_trial *joint, const json_t *name)
{
    double number = 0;

    if (!text_to_number(&number, text_or(json_as_text(joint->arena, name), "")))
        return NULL;
    for (size_t i = 0; i < joint->claims.count; i++)
        if (number == (double)(i + 1))
            return joint->claims.items[i];
    return NULL;
}

const char *joint_trial_instructions(void)
{
    return data_falsify_trial_md;
}

/* The note as it would read with the present wording. NULL if it says no more than that. */
static const char *note_for(const struct trial *trial)
{
    const struct brief *brief = &trial->brief;
    struct arena *arena = trial->arena;

    if (!brief->note ||
        text_equal(text_fold(arena, span_of(brief->note)), text_fold(arena, span_of(brief->claim))))
        return NULL;

    const char *note = brief->note, *at = strstr(note, brief->claim);

    if (at)
        note = arena_printf(arena, "%.*s%s%s", (int)(at - note), note, trial->wording,
                            at + strlen(brief->claim));
    return text_shorten(arena, note, NOTE_CHARACTERS);
}

/* Saves a good model a step, and keeps a weak one from guessing at paths. */
static const char *layout_of(const struct joint_trial *joint)
{
    struct arena *arena = joint->arena;
    struct observation listing;

    probe_run(&listing, arena, joint->prober, "list",
              json_own(arena, json_pack("{ss}", "path", ".")));
    return *listing.found ? text_excerpt(arena, listing.found, LAYOUT_CHARACTERS) : NULL;
}

/* The doubt was about the first wording. */
static const char *doubt_of(const struct trial *trial)
{
    return trial->rewordings ? NULL : trial->brief.doubt;
}

static void add_lone_claim(struct buffer *prompt, const struct trial *trial)
{
    fence_add(prompt, "The claim to refute", trial->wording);
    fence_add(prompt, "It stands under", trial->brief.topic);
    fence_add(prompt, "Its note, which explains the words and is not evidence", note_for(trial));
    fence_add(prompt, "It is in doubt because", doubt_of(trial));
}

static void add_claims(struct buffer *prompt, const struct joint_trial *joint)
{
    struct arena *arena = joint->arena;
    struct buffer list = buffer_new(arena);
    const char *heading = NULL;

    for (size_t i = 0; i < joint->claims.count; i++) {
        const struct trial *trial = joint->claims.items[i];
        const struct brief *brief = &trial->brief;
        const char *under = arena_printf(arena, "%s%s%s", text_or(brief->path, "The note"),
                                         brief->topic ? ": " : "", text_or(brief->topic, ""));

        if (!text_equal(under, heading))
            buffer_printf(&list, "# %s\n", text_fold(arena, span_of(under)));
        heading = under;
        buffer_printf(&list, "%zu. %s\n", i + 1, text_fold(arena, span_of(trial->wording)));
        if (brief->named_path)
            buffer_printf(&list, "   that is: %s\n", brief->named_path);
        if (doubt_of(trial))
            buffer_printf(&list, "   in doubt: %s\n",
                          text_excerpt(arena, doubt_of(trial), DOUBT_CHARACTERS));
        if (trial->gathered.count)
            buffer_printf(&list, "   see: %s\n", strings_join(arena, &trial->gathered, " "));
    }
    fence_add(prompt, "The claims to refute", list.data);
}

char *joint_trial_prompt(const struct joint_trial *joint)
{
    struct buffer prompt = buffer_new(joint->arena);
    bool is_lone = joint->claims.count == 1;

    if (is_lone)
        add_lone_claim(&prompt, joint->claims.items[0]);
    else
        add_claims(&prompt, joint);
    fence_add(&prompt, "The root holds", layout_of(joint));
    ARRAY_EACH (observation, joint->observations)
        observation_add_to_prompt(&prompt, observation);
    buffer_printf(&prompt, "Today is %s. ", clock_format_day(joint->arena, clock_day(joint->now)));
    if (joint->observations->count)
        buffer_add_text(&prompt, "Those observations were picked by their words alone. Cite them "
                                 "where they settle a claim, and probe where they do not.");
    else
        buffer_add_text(&prompt, "You have no observations yet: begin with a probe such as `grep` "
                                 "or `read`, unless none is needed.");
    if (!is_lone)
        buffer_add_text(&prompt, " Give one `verdict` for each claim, with its number as `claim`. "
                                 "Make many calls in each reply.");
    return prompt.data;
}

json_t *joint_trial_tools(const struct joint_trial *joint)
{
    struct arena *arena = joint->arena;
    json_t *tools = json_own(arena, json_copy(probe_tools(arena, joint->prober)));
    json_t *verdict = memory_or_abort(json_loads(data_falsify_verdict_tool_json, 0, NULL));
    json_t *parameters = json_object_get(verdict, "parameters");
    json_t *properties = json_object_get(parameters, "properties");

    json_object_set(properties, "check", check_schema_for_trials(arena));
    if (joint->claims.count == 1)
        json_object_del(properties, "claim");
    else
        json_array_insert_new(json_object_get(parameters, "required"), 0, json_string("claim"));
    json_array_append_new(tools, verdict);
    return tools;
}
