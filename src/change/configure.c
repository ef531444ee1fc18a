#include "change/configure.h"

#include "base/file.h"
#include "base/path.h"
#include "history/diff.h"
#include "note/splice.h"
#include "world/secret.h"

extern const char data_change_vault_settings_txt[], data_change_machine_settings_txt[];

struct error *setting_is_machine(bool *out, struct arena *arena, const char *name)
{
    struct strings parts = text_split(arena, name, '.');
    const char *top = parts.count ? parts.items[0] : "";

    *out = text_listed(data_change_machine_settings_txt, top);
    if (*out || text_listed(data_change_vault_settings_txt, top))
        return NULL;
    return error_new(ERROR_INPUT, "'%s' is not a setting; see doxa-config(1)", name);
}

json_t *settings_in_force(struct arena *arena, const struct vault *vault)
{
    const struct settings *settings = &vault->settings;
    json_t *all = json_own(arena, json_pack("{sssssssssss[]s[]s[]}", "stamps", "frontmatter",
                                            "commit", "auto", "folder", settings->folder,
                                            "graveyard", settings->graveyard, "reports",
                                            settings->reports, "include", "exclude", "rules"));

    json_object_update(all, settings->all);
    json_set_count(all, "format", (size_t)json_get_number(settings->all, "format", VAULT_FORMAT));
    json_object_set(all, "half_lives", settings->model.half_lives);
    json_object_set(all, "priors", settings->model.priors);
    return all;
}

/* Lists and mappings are YAML; numbers and truth values stay bare; anything else is text. */
static struct error *read_value(json_t **out, struct arena *arena, const char *text)
{
    struct yaml yaml;
    struct error *err;

    *out = NULL;
    if (!text)
        return NULL;
    if (*text == '[' || *text == '{') {
        err = yaml_parse(&yaml, arena, span_of(text));
        *out = yaml.value;
        return error_context(err, "the value is not valid YAML");
    }
    if (error_failed(json_parse(out, arena, span_of(text))) || json_is_null(*out))
        *out = json_own(arena, json_text(text));
    return NULL;
}

/* Splicing reaches two levels down; below that, the second level is written whole. */
static json_t *with_value(struct arena *arena, json_t *holder, const struct strings *path,
                          size_t depth, json_t *value)
{
    if (depth == path->count)
        return value;

    json_t *copy =
        json_is_object(holder) ? json_own(arena, json_copy(holder)) : json_new_object(arena);
    json_t *inner =
        with_value(arena, json_object_get(holder, path->items[depth]), path, depth + 1, value);

    if (inner)
        json_object_set(copy, path->items[depth], inner);
    else
        json_object_del(copy, path->items[depth]);
    return json_object_size(copy) ? copy : NULL;
}

/* The key as the file spells it, if the file has it. */
static const char *spelled(struct arena *arena, const struct yaml_map *map, const char *key)
{
    for (size_t i = map && !yaml_find(map, key) ? map->count : 0; i > 0; i--)
        if (text_equal(yaml_proper_key(arena, map->items[i - 1].key), key))
            return map->items[i - 1].key;
    return key;
}

static struct error *edit_file(struct span *out, struct arena *arena, const char *name,
                               struct span bytes, const struct strings *path, const char *written)
{
    bool nested = path->count > 1;
    struct encoding encoding;
    struct span text;
    struct yaml yaml;
    json_t *all, *value;
    struct error *err;

    if ((err = read_value(&value, arena, written)) ||
        (err = settings_parse_file(&all, arena, name, bytes)) ||
        (err = encoding_decode_as(&text, &encoding, arena, bytes.data ? bytes : span_of(""),
                                  encoding_in_format_1(bytes))) ||
        (err = yaml_parse(&yaml, arena, text)))
        return err;
    if (nested)
        value =
            with_value(arena, json_object_get(json_object_get(all, path->items[0]), path->items[1]),
                       path, 2, value);

    const char *top = spelled(arena, yaml.map, path->items[0]);
    const struct yaml_entry *parent = yaml_find(yaml.map, top);
    const char *key = nested ? spelled(arena, parent ? parent->map : NULL, path->items[1]) : top;

    err = yaml_edit(
        &text, arena, text,
        (struct yaml_change){nested ? top : NULL, key, value, YAML_IN_FILE, line_ending(text)});
    return error_context(err ? err : encoding_encode(out, arena, encoding, text), "%s", name);
}

static struct error *set_in_vault(struct change *change, void *request)
{
    const struct setting *setting = request;
    struct strings path = text_split(change->arena, setting->name, '.');
    struct settings checked;
    struct span bytes;
    json_t *all;
    struct error *err;

    if ((err = vault_read(&bytes, change->arena, change->vault, VAULT_CONFIG)) ||
        (err = edit_file(&bytes, change->arena, VAULT_CONFIG, bytes, &path, setting->value)) ||
        (err = settings_parse_file(&all, change->arena, VAULT_CONFIG, bytes)) ||
        (err = settings_read(&checked, change->arena, all)))
        return err;
    change_describe(change, "%s %s%s%s", setting->value ? "Set" : "Unset", setting->name,
                    setting->value ? " to " : "", text_or(setting->value, ""));
    return change_write_file(change, VAULT_CONFIG, bytes);
}

struct error *change_setting(struct receipt *out, struct arena *arena, struct vault *vault,
                             struct setting *setting, bool dry_run)
{
    return change_run(out, arena, vault, "config", dry_run, set_in_vault, setting);
}

struct error *machine_settings_edit(struct span *bytes, struct arena *arena, const char *folder,
                                    const struct setting *setting)
{
    struct strings parts = text_split(arena, setting->name, '.'), path = {0};

    if (folder) {
        ARRAY_PUSH(arena, &path, "vaults");
        ARRAY_PUSH(arena, &path, folder);
    }
    ARRAY_EACH (part, &parts)
        ARRAY_PUSH(arena, &path, *part);
    return edit_file(bytes, arena, machine_settings_path(arena), *bytes, &path, setting->value);
}

const char *setting_root_folder(struct arena *arena, const struct setting *setting)
{
    struct strings parts = text_split(arena, setting->name, '.');
    json_t *value;

    if (parts.count < 2 || !text_equal(parts.items[0], "roots") ||
        (parts.count > 2 && !text_equal(parts.items[2], "path")) ||
        error_failed(read_value(&value, arena, setting->value)))
        return NULL;
    return text_or(json_string_value(value), json_get_text(value, "path"));
}

struct error *change_machine_setting(struct receipt *out, struct arena *arena, const char *folder,
                                     const struct setting *setting, bool dry_run)
{
    const char *name = machine_settings_path(arena),
               *secret = secret_kind(span_of(text_or(setting->value, ""))),
               *root = setting_root_folder(arena, setting);
    struct buffer diff = buffer_new(arena);
    struct span before, after;
    struct error *err;

    if (secret)
        return error_new(
            ERROR_INPUT,
            "the value looks like %s; keys are never written to a file, so name the variable that holds it",
            secret);
    if (root && *root != '/' && !path_within(root, "~"))
        return error_new(ERROR_INPUT, "a root needs an absolute path, not '%s'", root);
    if ((err = file_read_if_present(&before, arena, name, MIB)))
        return err;
    after = before;
    if ((err = machine_settings_edit(&after, arena, folder, setting)))
        return err;
    err = dry_run ? diff_format(&diff, name + 1, before, after) : file_replace(name, after, true);
    *out = (struct receipt){.diff = dry_run ? diff.data : NULL};
    return err;
}
