/* A note is read, stamped and edited. What follows a form feed is the text that the edits write. */
#include "fuzz.h"

#include "base/clock.h"
#include "note/edit.h"

static void check_claims(const struct note *note)
{
    size_t previous_end = 0;

    ARRAY_EACH (claim, &note->claims) {
        REQUIRE(previous_end <= claim->start && claim->start <= claim->end);
        REQUIRE(claim->start <= claim->stamp_start && claim->stamp_start <= claim->stamp_end);
        REQUIRE(claim->end <= claim->stamp_start || claim->stamp_end <= claim->end);
        previous_end = claim->end > claim->stamp_end ? claim->end : claim->stamp_end;
        REQUIRE(previous_end <= note->text.length);
        REQUIRE(claim->line <= claim->end_line);
        REQUIRE(text_is_utf8(span_of(claim->text)) && !strchr(claim->text, '\n'));
        clock_parse_day(json_get_text(claim->stamp.keys, "verified_date"));
    }
    ARRAY_EACH (context, &note->contexts)
        REQUIRE(text_is_utf8(span_of(context->text)));
    clock_parse_day(json_get_text(note->stamp.keys, "verified_date"));
}

/* The body without each claim's stamp, and the space before it. */
static struct span other_bytes(struct arena *arena, const struct note *note)
{
    struct buffer bytes = buffer_new(arena);
    size_t copied = note->body_start;

    ARRAY_EACH (claim, &note->claims) {
        size_t start = claim->stamp_start;

        if (!claim_is_prose(claim))
            continue;
        start -= claim->stamp.yaml.data && start > copied && note->text.data[start - 1] == ' ';
        buffer_add_span(&bytes, span_slice(note->text, copied, start));
        copied = claim->typed.keys ? claim->typed.end : claim->stamp_end;
    }
    buffer_add_span(&bytes, span_slice(note->text, copied, note->text.length));
    return buffer_span(&bytes);
}

/* Each key of the frontmatter that was not set has the value that it had. */
static void check_other_keys(struct arena *arena, const struct note *before,
                             const struct note *after)
{
    struct yaml old, new;
    const char *key;
    json_t *value;

    if (before->stamp.problem) {
        REQUIRE(span_equal(before->stamp.yaml, after->stamp.yaml));
        return;
    }
    fuzz_must(yaml_parse(&old, arena, before->stamp.yaml));
    fuzz_must(yaml_parse(&new, arena, after->stamp.yaml));
    json_object_foreach (old.value, key, value)
        if (!text_listed("doxa_id\nverified\nverified_date\nevidence\nmetadata",
                         text_lower(arena, key)) &&
            !strpbrk(key, "- "))
            REQUIRE(json_equal(value, json_object_get(new.value, key)));
}

/* As the write path does: to bytes in the note's own encoding, and back. */
static void check_saved(struct arena *arena, const struct note *note)
{
    struct span bytes, text;

    if (fuzz_refused(encoding_encode(&bytes, arena, note->encoding, note->text)))
        return;
    fuzz_must(
        encoding_decode_as(&text, NULL, arena, bytes, text_or(note->encoding.charset, "UTF-8")));
    REQUIRE(span_equal(text, note->text) || span_starts_with(note->text, "\ufeff"));
}

static void check_stamping(struct arena *arena, const struct note *note, const char *evidence)
{
    size_t count = note->claims.count + 1;
    struct stamping *stampings = arena_array(arena, count, sizeof *stampings);
    json_t *changes =
        json_own(arena, json_pack("{ss ss ss so}", "id", "k3f9x2ab", "verified", "measured",
                                  "verified_date", "2026-07-01", "evidence",
                                  json_text(arena_printf(arena, "see %s.", evidence))));
    struct note stamped;

    for (size_t i = 0; i < count; i++)
        stampings[i] = (struct stamping){i ? &note->claims.items[i - 1] : NULL, changes, NULL};
    note_stamp(&stamped, arena, note, stampings, count);
    check_claims(&stamped);
    REQUIRE(stamped.claims.count == note->claims.count);
    REQUIRE(span_equal(other_bytes(arena, note), other_bytes(arena, &stamped)));
    for (size_t i = 0; i < count; i++) {
        const struct stamp *old = i ? &note->claims.items[i - 1].stamp : &note->stamp;
        const struct stamp *new = i ? &stamped.claims.items[i - 1].stamp : &stamped.stamp;
        const char *key;
        json_t *value;

        REQUIRE(!i || text_equal(stamped.claims.items[i - 1].text, stampings[i].claim->text));
        REQUIRE(!stampings[i].refusal || span_equal(old->yaml, new->yaml));
        json_object_foreach (changes, key, value)
            REQUIRE(stampings[i].refusal || json_equal(value, json_object_get(new->keys, key)));
    }
    check_other_keys(arena, note, &stamped);
    check_saved(arena, &stamped);
}

/* The claims before and after the one at `index` keep their words and their stamps. */
static void check_neighbours(struct arena *arena, const struct note *note,
                             const struct note *edited, size_t index, size_t removed, size_t added)
{
    check_claims(edited);
    REQUIRE(edited->claims.count + removed == note->claims.count + added);
    for (size_t i = 0; i < note->claims.count; i++) {
        if (i >= index && i < index + removed)
            continue;

        const struct claim *kept = &edited->claims.items[i < index ? i : i + added - removed];

        REQUIRE(text_equal(kept->text, note->claims.items[i].text));
        REQUIRE(span_equal(kept->stamp.yaml, note->claims.items[i].stamp.yaml));
    }
    REQUIRE(span_equal(edited->stamp.yaml, note->stamp.yaml) ||
            (removed && note->claims.items[index].form == CLAIM_DESCRIPTION));
    check_saved(arena, edited);
}

static void check_edits(struct arena *arena, const struct note *note, const char *text)
{
    size_t count = note->claims.count, index = count ? note->text.length % count : 0;
    struct note edited;

    if (!fuzz_refused(note_append(&edited, arena, note, text))) {
        check_neighbours(arena, note, &edited, count, 0, 1);
        REQUIRE(text_equal(edited.claims.items[count].text, text));
    }
    if (!count)
        return;
    if (!fuzz_refused(note_replace(&edited, arena, note, &note->claims.items[index], text))) {
        check_neighbours(arena, note, &edited, index, 1, 1);
        REQUIRE(!edited.claims.items[index].stamp.yaml.data);
    }
    if (!fuzz_refused(note_replace_with_link(&edited, arena, note, &note->claims.items[index],
                                             "[Retracted](graveyard/a.md)")))
        check_neighbours(arena, note, &edited, index, 1, 0);
    /* A label that loses its last child may become a claim. */
    if (!fuzz_refused(note_remove(&edited, arena, note, &note->claims.items[index])))
        check_neighbours(arena, note, &edited, index, 1, edited.claims.count == count);
    note_add_banner(&edited, arena, note, (struct banner){"2026-07-01", "[b](b.md)", text});
    check_neighbours(arena, note, &edited, 0, 0, 0);
}

void fuzz_one(struct arena *arena, struct span input)
{
    const char *mark = memchr(input.data, '\f', input.length);
    size_t length = mark ? (size_t)(mark - input.data) : input.length;
    const char *text = text_fold(arena, span_slice(input, length, input.length));
    struct span bytes = span_slice(input, 0, length), saved;
    struct note note;

    if (fuzz_refused(note_read_as(&note, arena, bytes, encoding_in_format_1(bytes))))
        return;
    fuzz_must(encoding_encode(&saved, arena, note.encoding, note.text));
    REQUIRE(span_equal(saved, bytes));
    note_assign_roles(&note, "a.md");
    check_claims(&note);
    REQUIRE(!note.prose_count || note_hash_extent(arena, &note, note_text_hash(arena, &note)));
    text = *text ? text : "The port is 9000.";
    check_stamping(arena, &note, text);
    check_edits(arena, &note, text);
}
