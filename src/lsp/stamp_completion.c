#include "lsp/stamp_completion.h"

#include "base/clock.h"
#include "index/index.h"
#include "probe/check.h"
#include "query/minds.h"

extern const char data_lsp_completion_words_json[];

struct completer {
    struct completions found;
    struct arena *arena;
    const struct stamp_cursor *cursor;
    struct span text;
};

static void offer_value(struct completer *completer, const char *word, const char *meaning)
{
    bool touches_colon = completer->text.data[completer->cursor->start - 1] == ':';
    bool is_plain = text_equal(text_slug_whole(completer->arena, word), word);
    const char *value =
        is_plain ? word
                 : yaml_format(completer->arena, json_own(completer->arena, json_text(word)),
                               YAML_IN_COMMENT);

    ARRAY_PUSH(completer->arena, &completer->found,
               (struct completion){
                   word, arena_printf(completer->arena, "%s%s", touches_colon ? " " : "", value),
                   meaning && *meaning ? meaning : NULL});
}

static void offer_keys(struct completer *completer, json_t *meanings)
{
    const struct stamp_cursor *cursor = completer->cursor;
    const char *key;
    json_t *meaning;

    json_object_foreach (meanings, key, meaning) {
        size_t at = stamp_key_offset(cursor->stamp, key);

        if (at == SIZE_MAX || cursor->stamp.data + at == completer->text.data + cursor->start)
            ARRAY_PUSH(
                completer->arena, &completer->found,
                (struct completion){
                    key, cursor->has_colon ? key : arena_printf(completer->arena, "%s: ", key),
                    text_or(json_string_value(meaning), json_get_text(meaning, "description"))});
    }
}

static void offer_classes(struct completer *completer, const struct belief_model *model)
{
    const char *name;
    json_t *days;

    json_object_foreach (model->half_lives, name, days)
        offer_value(completer, name,
                    json_integer_value(days)
                        ? arena_printf(
                              completer->arena, "A measurement counts for %s.",
                              text_count(completer->arena, (size_t)json_integer_value(days), "day"))
                        : "Never ages.");
}

static void offer_minds(struct completer *completer, struct vault *vault)
{
    struct minds minds = {0};

    if (!error_failed(index_fresh(vault)))
        error_free(query_minds(&minds, completer->arena, vault));
    ARRAY_EACH (mind, &minds)
        offer_value(completer, mind->name, NULL);
}

static void offer_values(struct completer *completer, struct vault *vault, json_t *listed)
{
    const char *key = completer->cursor->key, *word;
    json_t *meaning;

    if (text_equal(key, "class"))
        offer_classes(completer, &vault->settings.model);
    else if (text_equal(key, "holder"))
        offer_minds(completer, vault);
    else if (text_listed("verified_date\nvalid_from\nvalid_until", key))
        offer_value(completer, clock_format_day(completer->arena, vault->today), "Today.");
    json_object_foreach (text_equal(key, "kind") ? vault->settings.model.priors
                                                 : json_object_get(listed, key),
                         word, meaning)
        offer_value(completer, word, json_string_value(meaning));
}

struct completions complete_stamp(struct arena *arena, struct vault *vault,
                                  const struct stamp_cursor *cursor, struct span text)
{
    struct completer completer = {.arena = arena, .cursor = cursor, .text = text};
    json_t *words, *keys = NULL;

    error_free(json_parse(&words, arena, span_of(data_lsp_completion_words_json)));
    if (!cursor->parent)
        keys = json_object_get(words, "keys");
    else if (text_equal(cursor->parent, "check"))
        keys = json_object_get(check_schema(arena), "properties");
    if (!cursor->key)
        offer_keys(&completer, keys);
    else if (json_object_get(keys, cursor->key))
        offer_values(&completer, vault, json_object_get(words, "values"));
    return completer.found;
}
