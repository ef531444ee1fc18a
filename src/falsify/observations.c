#include "falsify/observations.h"

#include "falsify/fence.h"

const struct numbered_observation *observations_probe(struct observations *observations,
                                                      struct arena *arena, struct prober *prober,
                                                      const char *tool, const json_t *arguments)
{
    if (observations->probes >= MOST_PROBES)
        return NULL;

    struct numbered_observation next = {.number = ++observations->probes,
                                        .arguments = json_own(arena, json_deep_copy(arguments))};

    probe_run(&next.seen, arena, prober, tool, arguments);
    ARRAY_PUSH(arena, observations, next);
    return &observations->items[observations->count - 1];
}

size_t observations_add_gathered(struct observations *observations, struct arena *arena,
                                 const struct observation *seen, const json_t *arguments)
{
    size_t number = MOST_PROBES + 1 + observations->count - observations->probes;

    ARRAY_PUSH(arena, observations, (struct numbered_observation){number, *seen, arguments});
    return number;
}

const struct numbered_observation *observations_find(const struct observations *observations,
                                                     size_t number)
{
    ARRAY_EACH (observation, observations)
        if (observation->number == number)
            return observation;
    return NULL;
}

void observation_add_to_prompt(struct buffer *prompt,
                               const struct numbered_observation *observation)
{
    struct arena *arena = prompt->arena;

    fence_add(prompt, arena_printf(arena, "Observation %zu", observation->number),
              arena_printf(arena, "> %s\n%s", observation->seen.request,
                           observation_format(arena, &observation->seen)));
}

json_t *observations_save(struct arena *arena, const struct observations *observations)
{
    json_t *saved = json_new_array(arena);

    ARRAY_EACH (observation, observations) {
        json_t *item = observation_to_json(arena, &observation->seen);

        json_set_count(item, "number", observation->number);
        json_object_set_new(item, "arguments", json_deep_copy(observation->arguments));
        json_array_append(saved, item);
    }
    return saved;
}

struct error *observations_restore(struct observations *out, struct arena *arena,
                                   const json_t *saved)
{
    *out = (struct observations){0};
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const json_t *item = json_array_get(saved, i);
        struct numbered_observation next = {
            .number = (size_t)json_integer_value(json_object_get(item, "number")),
            .arguments = json_object_get(item, "arguments")};
        struct error *err = observation_from_json(&next.seen, arena, item);

        if (err)
            return err;
        out->probes += !observation_was_gathered(&next);
        ARRAY_PUSH(arena, out, next);
    }
    return NULL;
}
