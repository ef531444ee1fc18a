#include "change/migrate.h"

#include "change/examine.h"
#include "index/lookup.h"
#include "note/splice.h"
#include "vault/settings_notes.h"

/* A pattern for just this note. What a pattern or YAML could not hold is matched by a star. */
static const char *glob_of(struct arena *arena, const char *path)
{
    struct buffer glob = buffer_new(arena);
    bool is_valid = text_is_utf8(span_of(path));

    buffer_add_char(&glob, '/');
    for (const char *at = path; *at; at++) {
        if (strchr("*?[]\\", *at))
            buffer_add_char(&glob, '?');
        else if (is_valid || !(*at & 0x80))
            buffer_add_char(&glob, *at);
        else if (glob.data[glob.length - 1] != '*')
            buffer_add_char(&glob, '*');
    }
    return glob.data;
}

/* A rule for each note that format 1 read by guessing. One that cannot be read needs none. */
static json_t *encoding_rules(struct change *change)
{
    const struct settings *settings = &change->vault->settings;
    struct indexed_notes notes = index_notes(change->arena, change->vault->index);
    json_t *rules = json_new_array(change->arena);

    ARRAY_EACH (note, &notes) {
        struct arena *scratch = arena_new();
        struct span bytes = {0};

        error_free(vault_read(&bytes, scratch, change->vault, note->path));

        const char *charset = bytes.data && !note->problem ? encoding_in_format_1(bytes) : NULL;

        if (charset && !settings_rule(settings, note->path, NULL).encoding &&
            !vault_is_private(change->vault, note->path))
            json_array_append_new(rules, json_pack("{ssss}", "glob", glob_of(scratch, note->path),
                                                   "encoding", charset));
        arena_free(scratch);
    }
    return rules;
}

static const struct yaml_entry *find_setting(struct arena *arena, const struct yaml *yaml,
                                             const char *name)
{
    const struct yaml_entry *found = NULL;

    ARRAY_EACH (entry, yaml->map)
        if (text_equal(yaml_proper_key(arena, entry->key), name))
            found = entry;
    return found;
}

/* New lines at the top of a list of rules keep the comments within it. No data for another form. */
static struct span with_rule_lines(struct arena *arena, struct span text,
                                   const struct yaml_entry *old, const json_t *added)
{
    size_t dash = old->key_end;

    while (dash < text.length && text.data[dash] != '-') {
        dash = line_after(text, dash);
        dash += strspn(text.data + dash, " ");
    }
    if (!json_array_size(old->value) || dash >= old->value_end)
        return (struct span){0};

    size_t start = line_start(text, dash);
    struct buffer lines = buffer_new(arena);
    struct yaml after;

    for (size_t i = 0; i < json_array_size(added); i++)
        buffer_printf(&lines, "%*s- %s%s", (int)(dash - start), "",
                      yaml_format(arena, json_array_get(added, i), YAML_IN_FILE),
                      line_ending(text));
    text = splice_one(arena, text, (struct splice){start, start, lines.data});
    if (error_failed(yaml_parse(&after, arena, text)) ||
        json_array_size(json_object_get(after.value, old->key)) !=
            json_array_size(old->value) + json_array_size(added))
        return (struct span){0};
    return text;
}

/* Rules are a list, or a mapping from globs. */
static json_t *all_rules(struct arena *arena, json_t *old, const json_t *added)
{
    json_t *all =
        old && !json_is_null(old) ? json_own(arena, json_deep_copy(old)) : json_new_array(arena);

    for (size_t i = 0; i < json_array_size(added); i++) {
        json_t *rule = json_array_get(added, i);
        const char *glob = json_get_text(rule, "glob");

        if (json_is_array(all)) {
            json_array_append(all, rule);
            continue;
        }
        if (!json_is_object(json_object_get(all, glob)))
            json_object_set_new(all, glob, json_object());
        json_object_set(json_object_get(all, glob), "encoding", json_object_get(rule, "encoding"));
    }
    return all;
}

static struct error *add_rules(struct span *text, struct arena *arena, const json_t *added)
{
    struct yaml yaml;
    struct error *err = yaml_parse(&yaml, arena, *text);

    if (err || !json_array_size(added))
        return err;

    const struct yaml_entry *old = find_setting(arena, &yaml, "rules");
    struct span edited = old ? with_rule_lines(arena, *text, old, added) : (struct span){0};

    if (edited.data) {
        *text = edited;
        return NULL;
    }
    return yaml_edit(text, arena, *text,
                     (struct yaml_change){.key = old ? old->key : "rules",
                                          .value = all_rules(arena, old ? old->value : NULL, added),
                                          .newline = line_ending(*text)});
}

/* `was_due` is false if this change, or an earlier one of the command, has done it already. */
static struct error *migrate_settings(bool *was_due, struct change *change)
{
    struct arena *arena = change->arena;
    struct encoding encoding;
    struct span bytes, text;
    struct yaml yaml;
    struct error *err = vault_read(&bytes, arena, change->vault, VAULT_CONFIG);

    if (err || !bytes.data ||
        (err = encoding_decode_as(&text, &encoding, arena, bytes, encoding_in_format_1(bytes))))
        return err;
    /* Settings cannot declare their own encoding. */
    if (encoding_in_format_1(bytes)) {
        text = span_of(text_valid(arena, text));
        encoding = (struct encoding){0};
    }
    if ((err = yaml_parse(&yaml, arena, text)) || !yaml.map)
        return err;

    const struct yaml_entry *format = find_setting(arena, &yaml, "format");

    *was_due = format && json_get_number(yaml.value, format->key, 0) == 1;
    if (!*was_due)
        return NULL;

    struct yaml_change new_format = {.key = format->key,
                                     .value = json_own(arena, json_integer(VAULT_FORMAT)),
                                     .newline = line_ending(text)};

    if ((err = yaml_edit(&text, arena, text, new_format)) ||
        (err = add_rules(&text, arena, encoding_rules(change))) ||
        (err = encoding_encode(&bytes, arena, encoding, text)))
        return err;
    return change_write_file(change, VAULT_CONFIG, bytes);
}

struct error *migrate_within(struct change *change)
{
    if (change->vault->settings.format == VAULT_FORMAT)
        return NULL;

    bool was_due = false;
    struct error *err = migrate_settings(&was_due, change);

    if (err || !was_due)
        return error_context(err, "cannot bring " VAULT_CONFIG " to format %d", VAULT_FORMAT);
    change_detail(change, "the vault now has format %d", VAULT_FORMAT);
    vault_warn(change->vault,
               "this change brings the vault to format %d, so its other clones need doxa 0.2 too",
               VAULT_FORMAT);

    struct roots roots = {0};
    size_t demoted;

    err = roots_load(&roots, change->arena, change->vault, NULL);
    return err ? err : record_examinations(&demoted, change, &roots, true);
}

static struct error *migrate(struct change *change, void *unused)
{
    (void)unused;
    change_describe(change, "Bring the vault to format %d", VAULT_FORMAT);
    return migrate_within(change);
}

struct error *change_migrate(struct receipt *out, struct arena *arena, struct vault *vault,
                             bool dry_run)
{
    return change_run(out, arena, vault, "migrate", dry_run, migrate, NULL);
}
