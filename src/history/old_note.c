#include "history/old_note.h"

#include "vault/settings_notes.h"

/* Parsing a note costs about as much as searching its letters this many times. */
enum { MOST_SEARCHES = 256 };

struct old_note {
    struct arena *arena;
    const struct vault *vault;
    const char *path;
    struct span bytes;
    size_t searches;
    /* Each of these is worked out when it is first needed. */
    struct map *lines;
    struct span letters;
    struct map *claims; /* a text hash to its trace */
};

struct old_note *old_note_new(struct arena *arena, const struct vault *vault, const char *path,
                              struct span bytes)
{
    struct old_note *note = arena_alloc(arena, sizeof *note);

    *note = (struct old_note){.arena = arena, .vault = vault, .path = path};
    if (bytes.length <= NOTE_SIZE_LIMIT)
        note->bytes = bytes;
    return note;
}

/* The length of the `&amp;` or `&#38;` that starts at `at`, or 0. */
static size_t entity_length(struct span text, size_t at)
{
    size_t end = at + 1;

    while (end < text.length && (is_alphanumeric(text.data[end]) || text.data[end] == '#'))
        end++;
    return end < text.length && text.data[end] == ';' ? end + 1 - at : 0;
}

/* What stays the same however words are wrapped, quoted, emphasized or escaped. */
static struct span letters_of(struct arena *arena, struct span text)
{
    char *letters = arena_alloc(arena, text.length + 1);
    size_t count = 0;

    for (size_t at = 0; at < text.length; at++) {
        size_t skipped = text.data[at] == '&' ? entity_length(text, at) : 0;

        if (skipped)
            at += skipped - 1;
        else if (is_alphanumeric(text.data[at]))
            letters[count++] = text.data[at];
    }
    return (struct span){letters, count};
}

static struct strings lines_of(struct arena *arena, struct span text)
{
    struct strings lines = {0};

    for (struct span line; span_next_line(&line, &text);)
        ARRAY_PUSH(arena, &lines, span_copy(arena, line));
    return lines;
}

bool old_note_has_lines(struct old_note *note, const struct claim_trace *claim)
{
    if (!note->lines) {
        struct strings lines = lines_of(note->arena, note->bytes);

        note->lines = arena_alloc(note->arena, sizeof *note->lines);
        ARRAY_EACH (line, &lines)
            map_put(note->lines, note->arena, *line, *line);
    }
    ARRAY_EACH (line, &claim->lines)
        if (!map_get(note->lines, *line))
            return false;
    return claim->lines.count > 0;
}

static struct claim_trace *trace_of(struct arena *arena, const struct claim *claim,
                                    const struct strings *lines)
{
    struct claim_trace *trace = arena_alloc(arena, sizeof *trace);

    trace->text_hash = arena_strdup(arena, claim->text_hash);
    /* The text of any other claim may be put together from several places. */
    if (claim_is_prose(claim))
        trace->letters = letters_of(arena, span_of(claim->text)).data;
    for (size_t number = claim->line; number <= claim->end_line && number <= lines->count; number++)
        ARRAY_PUSH(arena, &trace->lines, lines->items[number - 1]);
    return trace;
}

static void parse_claims(struct old_note *old)
{
    struct arena *scratch = arena_new();
    struct note note;

    old->claims = arena_alloc(old->arena, sizeof *old->claims);
    if (!error_failed(
            settings_read_note(&note, scratch, &old->vault->settings, old->path, old->bytes))) {
        struct strings lines = lines_of(old->arena, note.text);

        ARRAY_EACH (claim, &note.claims) {
            struct claim_trace *trace = trace_of(old->arena, claim, &lines);

            map_put(old->claims, old->arena, trace->text_hash, trace);
        }
    }
    arena_free(scratch);
}

static bool surely_lacks(struct old_note *note, const struct claim_trace *claim)
{
    if (!claim->letters || ++note->searches > MOST_SEARCHES)
        return false;
    if (!note->letters.data)
        note->letters = letters_of(note->arena, note->bytes);
    return !memmem(note->letters.data, note->letters.length, claim->letters,
                   strlen(claim->letters));
}

const struct claim_trace *old_note_find(struct old_note *note, const struct claim_trace *claim)
{
    if (!note->bytes.data)
        return NULL;
    if (!note->claims) {
        if (surely_lacks(note, claim))
            return NULL;
        parse_claims(note);
    }
    return map_get(note->claims, claim->text_hash);
}

struct claim_trace claim_trace_copy(struct arena *arena, const struct claim_trace *trace)
{
    struct claim_trace copy = {.text_hash = arena_strdup(arena, trace->text_hash),
                               .letters = arena_strdup(arena, trace->letters)};

    ARRAY_EACH (line, &trace->lines)
        ARRAY_PUSH(arena, &copy.lines, arena_strdup(arena, *line));
    return copy;
}
