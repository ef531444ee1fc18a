#include "anchor/anchor.h"

static const char *const kind_names[] = {"path",  "symbol", "command", "flag",       "value",
                                         "count", "list",   "version", "dependency", "variable"};
static const char *const state_names[] = {"unknown", "holds", "changed", "broken"};
static const char *const level_names[] = {"fine", "missing", "suspect", "dead"};

const char *anchor_kind_name(enum anchor_kind kind)
{
    return kind_names[kind];
}

const char *anchor_state_name(enum anchor_state state)
{
    return state_names[state];
}

const char *anchor_level_name(enum anchor_level level)
{
    return level_names[level];
}

json_t *anchor_json(struct arena *arena, const struct anchor *anchor)
{
    json_t *json = json_new_object(arena);

    json_set_text(json, "text", anchor->text);
    json_set_text(json, "kind", anchor_kind_name(anchor->kind));
    json_set_text(json, "state", anchor_state_name(anchor->state));
    json_set_text(json, "evidence", anchor->evidence);
    json_set_text(json, "now", anchor->now);
    json_set_text(json, "commit", anchor->commit);
    return json;
}

json_t *anchor_save(struct arena *arena, const struct anchor *anchor)
{
    json_t *json = anchor_json(arena, anchor);

    json_set_count(json, "line", anchor->line);
    json_set_text(json, "level", anchor_level_name(anchor->level));
    json_set_count(json, "start", anchor->start);
    json_set_count(json, "end", anchor->end);
    json_set_flag(json, "excused", anchor->is_excused);
    json_set_present(json, "phrase", anchor->phrase);
    json_set_present(json, "fix", anchor->fix);
    json_set_present(json, "why", anchor->why);
    json_set_present(json, "file", anchor->file);
    json_set_present(json, "name", anchor->name);
    json_set_present(json, "value", anchor->value);
    return json;
}

/* A name that is not among them reads as the first. */
static size_t position_of(const json_t *saved, const char *key, const char *const *names,
                          size_t count)
{
    return text_position(json_get_text(saved, key), names, count) % count;
}

struct anchor anchor_restore(const json_t *saved)
{
    return (struct anchor){
        .text = text_or(json_get_text(saved, "text"), ""),
        .line = (size_t)json_integer_value(json_object_get(saved, "line")),
        .kind = (enum anchor_kind)position_of(saved, "kind", kind_names, COUNT_OF(kind_names)),
        .state = (enum anchor_state)position_of(saved, "state", state_names, COUNT_OF(state_names)),
        .level = (enum anchor_level)position_of(saved, "level", level_names, COUNT_OF(level_names)),
        .evidence = json_get_text(saved, "evidence"),
        .now = json_get_text(saved, "now"),
        .commit = json_get_text(saved, "commit"),
        .start = (size_t)json_integer_value(json_object_get(saved, "start")),
        .end = (size_t)json_integer_value(json_object_get(saved, "end")),
        .is_excused = json_get_flag(saved, "excused", false),
        .phrase = json_get_text(saved, "phrase"),
        .fix = json_get_text(saved, "fix"),
        .why = json_get_text(saved, "why"),
        .file = json_get_text(saved, "file"),
        .name = json_get_text(saved, "name"),
        .value = json_get_text(saved, "value"),
    };
}
