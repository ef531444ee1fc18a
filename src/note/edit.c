#include "note/edit.h"

#include "base/hash.h"
#include "note/inline.h"
#include "note/markdown.h"
#include "note/paragraph.h"
#include "note/splice.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES_TRIED = 4 * NOTE_SIZE_LIMIT };

struct note note_reread(struct arena *arena, const struct note *note, struct span text)
{
    struct note edited;

    note_parse(&edited, arena, text);
    edited.encoding = note->encoding;
    return edited;
}

/* The hash of the page as HTML, less the stamps that came out as comments. */
static const char *rendered(struct arena *arena, const struct note *note)
{
    cmark_node *document =
        markdown_parse(span_slice(note->text, note->body_start, note->text.length));
    char *html = cmark_render_html(document, CMARK_OPT_UNSAFE), *kept = html;
    struct span rest = span_of(html);
    const char *close = html; /* NULL once no comment is closed any more */
    size_t at = 0;

    cmark_node_free(document);
    while (at < rest.length) {
        struct span here = span_slice(rest, at, rest.length);

        if (close && html[at] == '<' && inline_opens_stamp(here) &&
            (close = strstr(here.data, "-->"))) {
            while (kept > html && is_space(kept[-1]))
                kept--;
            at = (size_t)(close - html) + strlen("-->");
        } else {
            *kept++ = html[at++];
        }
    }

    const char *hash = hash_hex(arena, (struct span){html, (size_t)(kept - html)}, HASH_DIGITS);

    free(html);
    return hash;
}

/* Whether the claims agree, apart from `removed` old ones and `added` new ones at `index`. */
static bool same_claims(const struct note *before, const struct note *after, size_t index,
                        size_t removed, size_t added)
{
    if (after->excess || after->claims.count + removed != before->claims.count + added)
        return false;
    for (size_t i = 0; i < before->claims.count; i++)
        if ((i < index || i >= index + removed) &&
            !text_equal(before->claims.items[i].text_hash,
                        after->claims.items[i < index ? i : i + added - removed].text_hash))
            return false;
    return true;
}

static struct error *plan_frontmatter(struct splice *out, struct arena *arena,
                                      const struct note *note, const json_t *changes)
{
    const struct span old = note->stamp.yaml;
    struct span yaml;
    struct error *err;

    if (note->has_other_header)
        return error_new(ERROR_INPUT, "its header is not YAML");
    if ((err = stamp_edit(&yaml, arena, &note->stamp, STAMP_FRONTMATTER, changes, note->newline)))
        return err;

    size_t start = old.data ? (size_t)(old.data - note->text.data) : 0;
    const char *fence = old.data || !yaml.length ? "" : arena_printf(arena, "---%s", note->newline);

    *out = (struct splice){start, start + old.length,
                           arena_printf(arena, "%s%s%s", fence, span_copy(arena, yaml), fence)};
    return NULL;
}

/* Newer renderers than cmark 0.30 would close it at the stamp's end, and hide the words between. */
static bool has_open_comment(const struct note *note, const struct claim *claim)
{
    bool open = false;

    for (size_t at = claim->start; at < claim->stamp_start; at++) {
        struct span rest = span_slice(note->text, at, claim->stamp_start);

        at += rest.data[0] == '\\';
        open = span_starts_with(rest, "<!--") || (open && !span_starts_with(rest, "-->"));
    }
    return open;
}

static struct error *plan_comment(struct splice *out, struct arena *arena, const struct note *note,
                                  const struct claim *claim, const json_t *changes)
{
    struct span yaml;
    struct error *err =
        stamp_edit(&yaml, arena, &claim->stamp, STAMP_COMMENT, changes, note->newline);

    if (err)
        return err;
    if (has_open_comment(note, claim))
        return error_new(ERROR_INPUT, "the claim opens a comment that a stamp would close");
    if (text_equal(yaml.data, "{}")) {
        *out =
            (struct splice){claim->stamp_start - (note->text.data[claim->stamp_start - 1] == ' '),
                            claim->stamp_end, ""};
        return NULL;
    }
    *out = (struct splice){claim->stamp_start, claim->stamp_end,
                           arena_printf(arena, "%s<!-- doxa %s -->",
                                        claim->stamp.yaml.data ? "" : " ", span_copy(arena, yaml))};
    return NULL;
}

static bool reads_back(const struct note *before, const struct note *after,
                       const struct stamping *stamping)
{
    const struct stamp *stamp =
        stamping->claim ? &after->claims.items[stamping->claim - before->claims.items].stamp
                        : &after->stamp;
    const char *id = json_get_text(stamping->changes, "id");

    return !stamp->problem && (!id || text_equal(json_get_text(stamp->keys, "id"), id));
}

struct stamp_run {
    const struct note *note;
    const char *page;
    struct stamping *stampings;
    struct splice *planned;
    size_t tried; /* bytes */
};

static struct span text_with(const struct stamp_run *run, struct arena *arena, size_t first,
                             size_t end)
{
    struct splices splices = {0};

    for (size_t i = first; i < end; i++)
        if (!run->stampings[i].refusal)
            ARRAY_PUSH(arena, &splices, run->planned[i]);
    return splice_all(arena, run->note->text, &splices);
}

static bool is_harmless(struct stamp_run *run, size_t first, size_t end)
{
    /* A large note that many stamps would harm is given up on, and its stamps go to the ledger. */
    if ((run->tried += run->note->text.length) > MOST_BYTES_TRIED)
        return false;

    struct arena *scratch = arena_new();
    struct note after = note_reread(scratch, run->note, text_with(run, scratch, first, end));
    bool harmless =
        same_claims(run->note, &after, 0, 0, 0) && text_equal(rendered(scratch, &after), run->page);

    for (size_t i = first; harmless && i < end; i++)
        harmless = run->stampings[i].refusal || reads_back(run->note, &after, &run->stampings[i]);
    arena_free(scratch);
    return harmless;
}

/* Halving finds the rare stamp that does harm without rendering the page once for each. */
static void refuse_harmful(struct stamp_run *run, size_t first, size_t end)
{
    if (is_harmless(run, first, end))
        return;
    if (end - first > 1) {
        refuse_harmful(run, first, (first + end) / 2);
        refuse_harmful(run, (first + end) / 2, end);
        if (is_harmless(run, first, end))
            return;
    }
    for (size_t i = first; i < end; i++)
        run->stampings[i].refusal = "a stamp there would change how the page reads";
}

void note_stamp(struct note *out, struct arena *arena, const struct note *note,
                struct stamping *stampings, size_t count)
{
    struct arena *scratch = arena_new();
    struct stamp_run run = {note, rendered(scratch, note), stampings,
                            arena_array(scratch, count, sizeof *run.planned), 0};

    for (size_t i = 0; i < count; i++)
        stampings[i].refusal = error_take(
            arena, stampings[i].claim
                       ? plan_comment(&run.planned[i], scratch, note, stampings[i].claim,
                                      stampings[i].changes)
                       : plan_frontmatter(&run.planned[i], scratch, note, stampings[i].changes));
    refuse_harmful(&run, 0, count);
    *out = note_reread(arena, note, text_with(&run, arena, 0, count));
    arena_free(scratch);
}

struct placement {
    struct splice range; /* its text goes before the claim */
    const char *after;
    size_t index, removed;
};

/* Writes the text as it is if it then reads as one claim of just those words; else escaped. */
static struct error *place_claim(struct note *out, struct arena *arena, const struct note *note,
                                 struct placement place, const char *text)
{
    const char *spellings[] = {text, inline_escape(arena, text)};

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct splice splice = place.range;

        splice.text = arena_printf(arena, "%s%s%s", place.range.text, spellings[i], place.after);

        struct note edited = note_reread(arena, note, splice_one(arena, note->text, splice));

        if (edited.excess)
            return error_new(ERROR_INPUT, "the note would have %s", edited.excess);
        if (same_claims(note, &edited, place.index, place.removed, 1) &&
            text_equal(edited.claims.items[place.index].text, text)) {
            /* The new words must not inherit it. */
            if (edited.claims.items[place.index].stamp.yaml.data)
                return error_new(ERROR_INPUT, "the claim has two stamps; remove one first");
            *out = edited;
            return NULL;
        }
    }
    if (!inline_has_prose(NULL, arena, span_of(text)))
        return error_new(ERROR_INPUT, "the text has no words of its own, so it claims nothing");
    return error_new(
        ERROR_INPUT,
        "the text would not read as one claim there; is a code block or comment left open?");
}

struct error *note_compose(struct note *out, struct arena *arena, const char *text)
{
    struct note empty;

    note_parse(&empty, arena, span_of(""));
    return note_append(out, arena, &empty, text);
}

/* The marker of the list that ends the note, or 0. */
static char final_bullet(const struct note *note)
{
    for (size_t end = note->text.length; end > note->body_start;) {
        size_t start = line_start(note->text, end - 1);
        struct span line = span_slice(note->text, start, end);

        if (line.length > 2 && strchr("-*+", line.data[0]) && line.data[1] == ' ')
            return line.data[0];
        if (!is_space(line.data[0]))
            break;
        end = start;
    }
    return 0;
}

struct error *note_append(struct note *out, struct arena *arena, const struct note *note,
                          const char *text)
{
    size_t end = note->text.length, content_end = end;
    char bullet = final_bullet(note);
    struct buffer before = buffer_new(arena);

    while (content_end && is_space(note->text.data[content_end - 1]))
        content_end--;
    if (line_start(note->text, end) != end)
        buffer_add_text(&before, note->newline);
    if (bullet)
        buffer_printf(&before, "%c ", bullet);
    else if (content_end > note->body_start && line_after(note->text, content_end) == end)
        buffer_add_text(&before, note->newline);
    return place_claim(
        out, arena, note,
        (struct placement){{end, end, before.data}, note->newline, note->claims.count, 0}, text);
}

/* The claim's text and stamp go; what another tool put between them stays. */
static struct placement in_place_of(struct arena *arena, const struct note *note,
                                    const struct claim *claim)
{
    struct placement place = {
        {claim->start, claim->end, ""}, "", (size_t)(claim - note->claims.items), 1};

    if (claim->stamp.yaml.data && claim->stamp_end > claim->end) {
        struct span between = span_slice(note->text, claim->end, claim->stamp_start);

        while (between.length &&
               (is_space(between.data[between.length - 1]) ||
                (between.data[between.length - 1] == '>' &&
                 (between.length < 2 || between.data[between.length - 2] != '-'))))
            between.length--;
        place.after = span_copy(arena, between);
        place.range.end = claim->stamp_end;
    }
    return place;
}

struct error *note_replace(struct note *out, struct arena *arena, const struct note *note,
                           const struct claim *claim, const char *text)
{
    if (claim->form == CLAIM_ROW) {
        size_t columns = row_cell_count(span_of(claim->columns));

        if (text_starts_with(text, "|") && row_cell_count(span_of(text)) > columns)
            text = span_copy(arena, row_inner(span_of(text)));
        if (row_cell_count(span_of(text)) > columns)
            return error_new(
                ERROR_INPUT,
                "the table has only the columns '%s'; write a pipe within a cell as \\|",
                claim->columns);
    }
    return place_claim(out, arena, note, in_place_of(arena, note, claim), text);
}

struct error *note_replace_with_link(struct note *out, struct arena *arena, const struct note *note,
                                     const struct claim *claim, const char *link)
{
    struct placement place = in_place_of(arena, note, claim);

    place.range.text = arena_printf(arena, "%s%s", link, place.after);

    struct note edited = note_reread(arena, note, splice_one(arena, note->text, place.range));

    if (!same_claims(note, &edited, place.index, 1, 0))
        return error_new(ERROR_INPUT, "removing the claim would change the claims around it");
    *out = edited;
    return NULL;
}

/* To markdown, a form feed or a vertical tab is not blank. */
static bool is_blank_line(struct span line)
{
    for (size_t at = 0; at < line.length; at++)
        if (!strchr(" \t\r\n", line.data[at]))
            return false;
    return true;
}

void note_add_banner(struct note *out, struct arena *arena, const struct note *note,
                     struct banner banner)
{
    struct buffer line = buffer_new(arena);
    size_t at = note->body_start;
    struct span first_line = span_slice(note->text, at, line_after(note->text, at));

    buffer_add_text(&line, line_start(note->text, at) == at ? "" : note->newline);
    if (banner.successor)
        buffer_printf(&line, "> " BANNER_SUPERSEDED " on %s by %s", banner.date, banner.successor);
    else
        buffer_printf(&line, "> " BANNER_RETRACTED " on %s", banner.date);
    if (banner.reason)
        buffer_printf(&line, ": %s", inline_literal(arena, banner.reason));
    /* A lone CR would join the LF of a blank line into one line end, and the body to the banner. */
    buffer_add_text(&line, text_equal(note->newline, "\r") && span_starts_with(first_line, "\n")
                               ? "\n"
                               : note->newline);
    buffer_add_text(&line, is_blank_line(first_line) ? "" : note->newline);
    *out =
        note_reread(arena, note, splice_one(arena, note->text, (struct splice){at, at, line.data}));
}

bool line_is_banner(struct span line)
{
    return span_starts_with(line, "> " BANNER_SUPERSEDED) ||
           span_starts_with(line, "> " BANNER_RETRACTED);
}
