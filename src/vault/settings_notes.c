#include "vault/settings_notes.h"

#include "base/hash.h"
#include "vault/agent_files.h"

/* What to give encoding_decode_as for a note's bytes. */
static const char *settings_encoding_of(const struct settings *settings, const char *path,
                                        struct span bytes)
{
    const char *declared = settings_rule(settings, path, NULL).encoding;

    return declared || settings->format > 1 ? declared : encoding_in_format_1(bytes);
}

struct error *settings_read_note(struct note *out, struct arena *arena,
                                 const struct settings *settings, const char *path,
                                 struct span bytes)
{
    const char *charset = settings_encoding_of(settings, path, bytes);
    struct error *err = note_read_as(out, arena, bytes, charset);

    if (!err || charset || !encoding_in_format_1(bytes))
        return err;
    return error_new(ERROR_INPUT,
                     "%s, or name its encoding in a rule of .doxa/config.yaml, such as "
                     "{glob: %s, encoding: %s}",
                     error_take(arena, err),
                     yaml_format(arena,
                                 json_own(arena, json_text(arena_printf(arena, "/%s", path))),
                                 YAML_IN_FILE),
                     memchr(bytes.data, 0, bytes.length) ? "UTF-16LE" : "windows-1252");
}

struct encoding settings_encoding_for_new(const struct settings *settings, const char *path,
                                          struct span text)
{
    struct encoding declared = {settings_rule(settings, path, NULL).encoding, NULL};

    if (!declared.charset)
        return declared;

    struct arena *scratch = arena_new();
    bool fits = !error_failed(encoding_encode(&(struct span){0}, scratch, declared, text));

    arena_free(scratch);
    return fits ? declared : (struct encoding){NULL, "\xef\xbb\xbf"};
}

int64_t settings_encodings_signature(const struct settings *settings)
{
    struct arena *scratch = arena_new();
    uint64_t signature = (uint64_t)settings->format;

    for (size_t i = 0; i < json_array_size(settings->rules); i++) {
        const json_t *rule = json_array_get(settings->rules, i);

        if (json_object_get(rule, "encoding"))
            signature = hash_quick(span_of(json_canonical(scratch, rule)), signature);
    }
    arena_free(scratch);
    return (int64_t)signature;
}

static const char *encoding_of(const void *settings, const char *path, struct span bytes)
{
    return settings_encoding_of(settings, path, bytes);
}

static bool is_agent_file(const char *path)
{
    return agent_file_kind(path) != AGENT_FILE_NONE;
}

struct merge_rules settings_merge_rules(const struct settings *settings)
{
    return (struct merge_rules){encoding_of, settings, is_agent_file};
}
