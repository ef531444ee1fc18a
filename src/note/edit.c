#include "note/edit.h"

#include "base/hash.h"
#include "note/compare.h"
#include "note/inline.h"
#include "note/markdown.h"
#include "note/paragraph.h"
#include "note/splice.h"
#include "note/typed_stamp.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES_TRIED = 4 * NOTE_SIZE_LIMIT };

static struct span body_without_typed_stamps(struct arena *arena, const struct note *note)
{
    struct splices typed = {0};

    ARRAY_EACH (claim, &note->claims)
        if (claim->typed.keys)
            ARRAY_PUSH(arena, &typed, (struct splice){claim->typed.start, claim->typed.end, ""});

    struct span text = typed.count ? splice_all(arena, note->text, &typed) : note->text;

    return span_slice(text, note->body_start, text.length);
}

/* The hash of the page as HTML, less its stamps. */
static const char *rendered(struct arena *arena, const struct note *note)
{
    cmark_node *document = markdown_parse(body_without_typed_stamps(arena, note));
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

/* The keys that the author typed as lines are changed there, and the others in the comment. */
static struct error *plan_claim(struct splice *out, struct arena *arena, const struct note *note,
                                const struct claim *claim, const json_t *changes)
{
    if (!claim_is_prose(claim))
        return error_new(ERROR_INPUT, "a comment cannot stand in code or in a header");
    if (!claim->typed.keys)
        return plan_comment(out, arena, note, claim, changes);

    json_t *others = json_new_object(arena), *value;
    const char *key;

    json_object_foreach ((json_t *)changes, key, value)
        if (!typed_stamp_has_key(key))
            json_object_set(others, key, value);

    struct error *err = plan_comment(out, arena, note, claim, others);

    if (err)
        return err;
    out->text = arena_printf(arena, "%s%s%s", out->text,
                             span_copy(arena, span_slice(note->text, out->end, claim->typed.start)),
                             typed_stamp_edit(arena, note, &claim->typed, changes));
    out->end = claim->typed.end;
    return NULL;
}

static bool reads_back(const struct note *before, const struct note *after,
                       const struct stamping *stamping)
{
    const struct stamp *stamp =
        stamping->claim ? &after->claims.items[stamping->claim - before->claims.items].stamp
                        : &after->stamp;
    const char *id = json_get_text(stamping->changes, STAMP_ID);

    return !stamp->problem && (!id || text_equal(json_get_text(stamp->keys, STAMP_ID), id));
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
    run->tried += run->note->text.length;
    if (run->tried > MOST_BYTES_TRIED)
        return false;

    struct arena *scratch = arena_new();
    struct note after = note_reread(scratch, run->note, text_with(run, scratch, first, end));
    bool harmless = note_has_same_claims(run->note, &after, 0, 0, 0) &&
                    text_equal(rendered(scratch, &after), run->page);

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
                       ? plan_claim(&run.planned[i], scratch, note, stampings[i].claim,
                                    stampings[i].changes)
                       : plan_frontmatter(&run.planned[i], scratch, note, stampings[i].changes));
    refuse_harmful(&run, 0, count);
    *out = note_reread(arena, note, text_with(&run, arena, 0, count));
    arena_free(scratch);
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

static bool has_gained(const struct note *before, const struct note *after, const char *text)
{
    size_t index = before->claims.count;

    if (!note_has_same_claims(before, after, index, 0, 1))
        return false;

    const struct claim *added = &after->claims.items[index];

    return claim_is_prose(added) && text_equal(added->text, text) && !added->stamp.yaml.data;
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

    const char *spellings[] = {text, inline_escape(arena, text)};

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *added = arena_printf(arena, "%s%s%s", before.data, spellings[i], note->newline);
        struct note edited = note_reread(
            arena, note, splice_one(arena, note->text, (struct splice){end, end, added}));

        if (edited.excess)
            return error_new(ERROR_INPUT, "the note would have %s", edited.excess);
        if (has_gained(note, &edited, text)) {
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
