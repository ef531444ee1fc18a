#include "note/header.h"

#include "note/inline.h"
#include "note/splice.h"

static bool is_fence(struct span line, const char *fence)
{
    return span_starts_with(line, fence) && span_trim(line).length == strlen(fence);
}

static void add_about(struct note *note, struct arena *arena, const json_t *frontmatter)
{
    static const char *const keys[] = {"title",   "name",    "description", "desc",
                                       "summary", "aliases", "alias",       "tags"};
    struct strings parts = {0};

    note->title = text_or(json_get_text(frontmatter, "title"), json_get_text(frontmatter, "name"));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct strings values = json_strings(arena, json_object_get(frontmatter, keys[i]));

        if (note->claims.count && text_equal(keys[i], "description"))
            continue;
        ARRAY_EACH (value, &values)
            if (**value)
                ARRAY_PUSH(arena, &parts, *value);
    }

    struct span about =
        note->stamp.problem ? note->stamp.yaml : span_of(strings_join(arena, &parts, " · "));

    if (about.length)
        ARRAY_PUSH(arena, &note->contexts,
                   (struct context){CONTEXT_ABOUT, text_fold(arena, about), "", 1});
}

static bool looks_like_a_key(struct span line)
{
    size_t at = 0;

    while (at < line.length && (is_alphanumeric(line.data[at]) || strchr("_-", line.data[at])))
        at++;
    return at && at < line.length && line.data[at] == ':';
}

/* Tools that join or save files again leave byte order marks in the text. */
static size_t after_marks(struct span text, size_t at)
{
    while (span_starts_with(span_slice(text, at, text.length), "\ufeff"))
        at += strlen("\ufeff");
    return at;
}

/* An agent's memory keeps a file for each topic, and shows the agent its description first. */
static void add_description(struct note *note, struct arena *arena, const struct yaml *header)
{
    const json_t *metadata = json_object_get(header->value, "metadata");
    const char *type =
        text_or(json_get_text(header->value, "type"), json_get_text(metadata, "type"));
    const struct yaml_entry *entry = yaml_find(header->map, "description");

    if (!type || !text_listed("user\nfeedback\nproject\nreference\n", type) || !entry ||
        !json_is_string(entry->value) || !json_get_text(header->value, "name"))
        return;

    size_t offset = (size_t)(note->stamp.yaml.data - note->text.data);
    struct span value =
        span_trim(span_slice(note->stamp.yaml, entry->value_start, entry->value_end));
    struct claim claim = {.form = CLAIM_DESCRIPTION, .headings = "", .context = ""};

    note->topic_type = type;
    claim.text = text_fold(arena, span_of(json_string_value(entry->value)));
    claim.text_hash = text_hash_of(arena, claim.text);
    claim.start = (size_t)(value.data - note->text.data);
    claim.end = claim.stamp_start = claim.stamp_end = claim.start + value.length;
    claim.line = line_number(note->text, offset + entry->key_start);
    claim.end_line = line_number(note->text, claim.end);
    if (inline_has_prose(NULL, arena, span_of(claim.text)))
        ARRAY_PUSH(arena, &note->claims, claim);
}

static void read_frontmatter(struct note *note, struct arena *arena)
{
    struct span line = {0},
                rest = span_slice(note->text, after_marks(note->text, 0), note->text.length);
    struct yaml parsed;

    while (span_next_line(&line, &rest) && !span_trim(line).length)
        continue;

    bool is_toml = is_fence(line, "+++");
    size_t start = note->text.length - rest.length;

    if (!is_toml && !is_fence(line, "---"))
        return;
    while (span_next_line(&line, &rest)) {
        if (is_toml ? !is_fence(line, "+++") : !is_fence(line, "---") && !is_fence(line, "..."))
            continue;
        note->body_start = note->text.length - rest.length;
        note->has_other_header = is_toml;
        if (!is_toml) {
            struct span yaml = span_slice(note->text, start, (size_t)(line.data - note->text.data));

            note->stamp =
                stamp_read(&parsed, arena, yaml, STAMP_FRONTMATTER, line_number(note->text, start));
            add_description(note, arena, &parsed);
            add_about(note, arena, parsed.value);
        }
        return;
    }
    if (!is_toml && looks_like_a_key(span_slice(note->text, start, note->text.length)))
        note->stamp = (struct stamp){.problem = "no line of --- closes it",
                                     .problem_line = line_number(note->text, start) - 1};
}

void note_read_header(struct note *note, struct arena *arena)
{
    read_frontmatter(note, arena);
    note->body_start = after_marks(note->text, note->body_start);
}
