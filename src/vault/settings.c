#include "vault/settings.h"

#include "base/encoding.h"
#include "base/path.h"
#include "note/note.h"
#include "vault/agent_files.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* `Commit: never` must not be passed over in silence. Names of a user's own keep their case. */
static json_t *with_proper_keys(struct arena *arena, json_t *written)
{
    json_t *settings = yaml_with_proper_keys(arena, written), *value;
    const char *key;

    json_object_foreach (settings, key, value)
        if (text_listed("model\nembeddings\nreranker\ningest\ncontext\nsearch\nminds\nhooks", key))
            json_object_set(settings, key, yaml_with_proper_keys(arena, value));
    return settings;
}

/* Only settings of format 1 may be in an encoding that nothing declares. */
static struct error *parse_yaml(struct yaml *out, struct arena *arena, struct span bytes)
{
    const char *charset = encoding_in_format_1(bytes);
    struct span text;

    if (charset && !error_failed(encoding_decode_as(&text, NULL, arena, bytes, charset)) &&
        !error_failed(yaml_parse(out, arena, text)) &&
        text_equal(json_get_text(out->value, "format"), "1"))
        return NULL;

    struct error *err = encoding_decode(&text, NULL, arena, bytes);

    return err ? err : yaml_parse(out, arena, text);
}

struct error *settings_parse_file(json_t **out, struct arena *arena, const char *name,
                                  struct span bytes)
{
    struct yaml yaml = {0};
    struct error *err = parse_yaml(&yaml, arena, bytes.data ? bytes : span_of(""));

    if (err && !yaml.error_line)
        return error_context(err, "%s", name);
    if (err)
        return error_context(err, "%s:%zu", name, yaml.error_line);
    if (yaml.value && !yaml.map)
        return error_new(ERROR_INPUT, "%s: expected keys and values", name);
    *out = yaml.map ? with_proper_keys(arena, yaml.value) : json_new_object(arena);

    json_t *vaults = json_object_get(*out, "vaults"), *own;
    const char *folder;

    json_object_foreach (vaults, folder, own)
        json_object_set(vaults, folder, with_proper_keys(arena, own));
    return NULL;
}

static bool parse_stamp_mode(enum stamp_mode *out, const json_t *holder)
{
    static const char *const names[] = {"frontmatter", "inline", "ledger"};
    const json_t *value = json_object_get(holder, "stamps");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equal_nocase(json_string_value(value), names[i])) {
            *out = (enum stamp_mode)i;
            return true;
        }
    }
    return !value;
}

static struct error *check_rule(const struct settings *settings, json_t *rule)
{
    enum stamp_mode mode;
    enum claim_role role;
    const char *key;
    json_t *value;
    bool flag;

    json_object_foreach (rule, key, value) {
        const char *text = json_string_value(value);
        bool valid = (text_equal(key, "glob") && (text || json_is_array(value))) ||
                     (text_equal(key, "class") && model_has_class(&settings->model, text)) ||
                     (text_equal(key, "kind") && model_has_kind(&settings->model, text)) ||
                     (text_equal(key, "scope") && json_is_object(value)) ||
                     (text_equal(key, "root") && text) ||
                     (text_equal(key, "encoding") && encoding_is_known(text)) ||
                     (text_equal(key, "role") && role_parse(&role, text)) ||
                     (text_equal(key, "load_bearing") && text_to_boolean(&flag, text)) ||
                     (text_equal(key, "write") &&
                      (text_equal_nocase(text, "never") || text_equal_nocase(text, "always"))) ||
                     (text_equal(key, "stamps") && parse_stamp_mode(&mode, rule));

        if (!valid)
            return error_new(ERROR_INPUT,
                             "'%s: %s' is not something that a rule can say; see doxa-config(1)",
                             key, text_or(text, "…"));
    }
    return json_object_get(rule, "glob") ? NULL : error_new(ERROR_INPUT, "a rule needs a 'glob'");
}

static struct error *add_rule(struct settings *settings, struct arena *arena, json_t *written,
                              const char *glob)
{
    json_t *rule = yaml_with_proper_keys(arena, written);
    const char *const names[] = {"class", "kind", "role"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (json_get_text(rule, names[i]))
            json_set_text(rule, names[i], text_lower(arena, json_get_text(rule, names[i])));
    json_set_present(rule, "glob", glob);
    json_array_append(settings->rules, rule);
    return error_context(check_rule(settings, rule), "rule %zu", json_array_size(settings->rules));
}

/* Rules are a list with a `glob` in each, or a mapping from globs. */
static struct error *read_rules(struct settings *settings, struct arena *arena, json_t *rules)
{
    struct error *err = NULL;
    const char *glob;
    json_t *rule;

    settings->rules = json_new_array(arena);
    if (json_is_string(rules))
        return error_new(ERROR_INPUT, "rules must be a list");
    for (size_t i = 0; !err && i < json_array_size(rules); i++)
        err = add_rule(settings, arena, json_array_get(rules, i), NULL);
    json_object_foreach (rules, glob, rule)
        err = err ? err : add_rule(settings, arena, rule, glob);
    return err;
}

/* A cloned vault must not be able to send writes outside itself, or into git's own files. */
static struct error *read_folder(const char **out, struct arena *arena, const json_t *all,
                                 const char *key, const char *fallback)
{
    *out = path_normalize(arena, text_or(json_get_text(all, key), fallback));
    if (**out == '/' || path_within(*out, "..") ||
        path_matches("**/.git/**", text_lower(arena, *out)) || (*fallback && !**out))
        return error_new(ERROR_INPUT, "%s must be a folder within the vault", key);
    return NULL;
}

static struct error *read_format(int64_t *out, const json_t *all)
{
    int64_t format = VAULT_FORMAT;

    if (json_object_get(all, "format") &&
        (!text_to_integer(&format, json_get_text(all, "format")) || format < 1))
        return error_new(ERROR_INPUT, "format must be a whole number, such as %d", VAULT_FORMAT);
    if (format > VAULT_FORMAT)
        return error_new(ERROR_INPUT,
                         "the vault has format %lld, and this doxa reads up to %d; upgrade doxa",
                         (long long)format, VAULT_FORMAT);
    *out = format;
    return NULL;
}

static bool is_one_value(const json_t *value)
{
    return !json_is_array(value) && !json_is_object(value);
}

/* A value of the wrong shape would read as none, and `exclude` or `commit: never` would be lost. */
static struct error *check_shapes(const json_t *all)
{
    static const char *const single[] = {"commit",    "branch",  "folder",
                                         "graveyard", "reports", "agent_files"};
    static const char *const lists[] = {"include", "exclude"};

    for (size_t i = 0; i < COUNT_OF(single); i++)
        if (!is_one_value(json_object_get(all, single[i])))
            return error_new(ERROR_INPUT, "%s takes one value, not a list or a mapping", single[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *list = json_object_get(all, lists[i]);
        bool is_flat = !json_object_size(list);

        for (size_t at = 0; at < json_array_size(list); at++)
            is_flat &= is_one_value(json_array_get(list, at));
        if (!is_flat)
            return error_new(ERROR_INPUT,
                             "%s takes a list of patterns, as in [/drafts/, \"*.old.md\"]",
                             lists[i]);
    }
    return NULL;
}

struct error *settings_read(struct settings *out, struct arena *arena, json_t *all)
{
    const char *commit = text_or(json_get_text(all, "commit"), "auto");
    struct error *err;

    *out = (struct settings){.all = all,
                             .include = json_strings(arena, json_object_get(all, "include")),
                             .exclude = json_strings(arena, json_object_get(all, "exclude")),
                             .commits = text_equal_nocase(commit, "auto"),
                             .branch = json_get_text(all, "branch")};
    if ((err = read_format(&out->format, all)) || (err = check_shapes(all)))
        return err;
    if (!out->commits && !text_equal_nocase(commit, "never"))
        return error_new(ERROR_INPUT, "commit must be 'auto' or 'never'");
    if (!parse_stamp_mode(&out->stamps, all))
        return error_new(ERROR_INPUT, "stamps must be 'frontmatter', 'inline' or 'ledger'");
    if ((err = read_folder(&out->folder, arena, all, "folder", "")) ||
        (err = read_folder(&out->graveyard, arena, all, "graveyard", "graveyard")) ||
        (err = read_folder(&out->reports, arena, all, "reports", "reports")) ||
        (err = attribution_model_load(&out->minds, json_object_get(all, "minds"))) ||
        (err = belief_model_load(&out->model, arena, json_object_get(all, "half_lives"),
                                 json_object_get(all, "priors"))))
        return err;
    return read_rules(out, arena, json_object_get(all, "rules"));
}

bool settings_pattern_matches(const char *pattern, const char *path)
{
    const char *slash = strchr(pattern, '/');
    char whole[PATH_MAX];

    pattern += text_starts_with(pattern, "./") ? 2 : *pattern == '/';
    snprintf(whole, sizeof whole, "%s%s/**", slash && slash[1] ? "" : "**/", pattern);
    return path_matches(whole, path);
}

static bool is_dated_log(const char *path)
{
    return path_matches("[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]*", path_name(path));
}

static bool rule_matches(const json_t *rule, const char *path)
{
    const json_t *globs = json_object_get(rule, "glob");

    for (size_t i = 0; path && i < json_array_size(globs); i++)
        if (settings_pattern_matches(text_or(json_string_value(json_array_get(globs, i)), "/"),
                                     path))
            return true;
    return path && json_is_string(globs) &&
           settings_pattern_matches(json_string_value(globs), path);
}

static void apply_rule(struct rule *result, const json_t *rule)
{
    result->class_name = text_or(json_get_text(rule, "class"), result->class_name);
    result->kind = text_or(json_get_text(rule, "kind"), result->kind);
    result->encoding = text_or(json_get_text(rule, "encoding"), result->encoding);
    result->role = text_or(json_get_text(rule, "role"), result->role);
    result->root = text_or(json_get_text(rule, "root"), result->root);
    result->load_bearing = json_get_flag(rule, "load_bearing", result->load_bearing);
    parse_stamp_mode(&result->stamps, rule);
    if (json_object_get(rule, "scope"))
        result->scope = json_object_get(rule, "scope");
    if (json_object_get(rule, "write"))
        result->read_only = text_equal_nocase(json_get_text(rule, "write"), "never");
}

struct rule settings_rule(const struct settings *settings, const char *path, const char *alias)
{
    bool loaded = agent_file_is_loaded(path) || (alias && agent_file_is_loaded(alias));
    struct rule result = {.kind = is_dated_log(path) ? "event" : NULL,
                          .stamps = settings->stamps,
                          .loaded_at_start = loaded,
                          .load_bearing = loaded};

    for (size_t i = 0; i < json_array_size(settings->rules); i++) {
        const json_t *rule = json_array_get(settings->rules, i);

        if (rule_matches(rule, path) || rule_matches(rule, alias))
            apply_rule(&result, rule);
    }
    if (loaded && result.stamps == STAMPS_FRONTMATTER)
        result.stamps = STAMPS_INLINE;
    return result;
}
