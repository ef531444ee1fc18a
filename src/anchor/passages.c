/* Splits a note into the passages whose mentions are bound. */
#include "anchor/binding.h"
#include "base/path.h"

#include <string.h>

/* A longer line is data, not something that a person says. */
enum { LONGEST_PASSAGE = 8000 };

struct passage_reader {
    struct binder *binder;
    struct bound_note *note;
    const char *folder;
    size_t next_claim, next_context;
    size_t claimed_until, code_until; /* the last lines of the latest claim and block of code */
    size_t block;
    const char *headings, *lead;
    enum claim_role role; /* of the latest claim under these headings */
    bool in_comment;
};

struct mention *mention_add(struct binder *binder, struct note_passage *passage,
                            enum mention_form form, struct span piece, const char *name)
{
    struct mention *mention = arena_alloc(binder->arena, sizeof *mention);

    mention->form = form;
    mention->passage = passage;
    mention->start = (size_t)(piece.data - passage->text.data);
    mention->end = mention->start + piece.length;
    mention->name = name ? name : span_copy(binder->arena, piece);
    ARRAY_PUSH(binder->arena, &passage->mentions, mention);
    return mention;
}

struct span mention_text(const struct mention *mention)
{
    return span_slice(mention->passage->text, mention->start, mention->end);
}

/* Returns the part of a line of code from its comment on, or an empty span at its end. */
static struct span comment_of(struct span line)
{
    for (size_t i = 0; i < line.length; i++) {
        bool opens_word = i == 0 || is_space(line.data[i - 1]);
        struct span rest = span_slice(line, i, line.length);

        if (opens_word && (span_starts_with(rest, "# ") || span_starts_with(rest, "// ")))
            return rest;
    }
    return span_slice(line, line.length, line.length);
}

static void read_tree_entry(struct binder *binder, struct note_passage *passage)
{
    const char *path = path_normalize(binder->arena, text_or(passage->claim->code.path, ""));
    const char *code = text_or(passage->claim->code.code, "");
    size_t length = strcspn(code, " ");
    const char *at = memmem(passage->text.data, passage->text.length, code, length);

    if (!at || !length)
        return;
    /* Under a label that is no folder, such as "Tools layer", only its own name is known. */
    if (strchr(path, ' ') && !strchr("~$<", *path))
        path = path_name(path);
    if (*path && !strchr(path, '*') && !binder_matches(binder, "placeholder", span_of(path)))
        mention_add(binder, passage, MENTION_TREE_ENTRY, (struct span){at, length}, path)
            ->is_marked = true;
    mentions_in_prose(binder, passage,
                      span_slice(passage->text, (size_t)(at - passage->text.data) + length,
                                 passage->text.length));
}

static void read_code(struct binder *binder, struct note_passage *passage)
{
    struct span comment = comment_of(passage->text);
    struct span code =
        span_trim(span_slice(passage->text, 0, passage->text.length - comment.length));

    if (passage->claim && passage->claim->form == CLAIM_COMMAND)
        mentions_in_command(binder, passage, code);
    else
        mentions_in_source(binder, passage, code);
    mentions_in_prose(binder, passage, comment);
}

static void read_passage(struct passage_reader *reader, struct note_passage found)
{
    struct binder *binder = reader->binder;
    struct note_passage *passage = arena_alloc(binder->arena, sizeof *passage);

    if (found.text.length > LONGEST_PASSAGE)
        return;
    *passage = found;
    passage->note = reader->note;
    passage->folder = reader->folder;
    passage->offset = (size_t)(found.text.data - reader->note->note->text.data);
    passage->block = reader->block;
    if (passage->claim && passage->claim->form == CLAIM_TREE_ENTRY)
        read_tree_entry(binder, passage);
    else if (passage->is_code)
        read_code(binder, passage);
    else
        mentions_in_prose(binder, passage, passage->text);
    mentions_of_values(binder, passage);
    mentions_of_parts(binder, passage);
    mentions_of_literals(binder, passage);
    passage->position = binder->passages.count;
    if (passage->mentions.count)
        ARRAY_PUSH(binder->arena, &binder->passages, passage);
}

static void read_claims_on(struct passage_reader *reader, size_t line)
{
    const struct note *note = reader->note->note;

    for (; reader->next_claim < note->claims.count; reader->next_claim++) {
        const struct claim *claim = &note->claims.items[reader->next_claim];

        if (claim->line > line)
            break;
        reader->claimed_until = claim->end_line;
        reader->role = claim->role;
        read_passage(reader, (struct note_passage){
                                 .claim = claim,
                                 .text = span_slice(note->text, claim->start, claim->end),
                                 .line = claim->line,
                                 .is_code = claim_is_code(claim),
                                 .role = claim->role,
                                 .headings = claim->headings,
                                 .lead = arena_printf(reader->binder->arena, "%s %s",
                                                      text_or(claim->lead_in, ""),
                                                      text_or(claim->parent, "")),
                             });
    }
}

static void follow_contexts(struct passage_reader *reader, size_t line)
{
    const struct note *note = reader->note->note;

    for (; reader->next_context < note->contexts.count; reader->next_context++) {
        const struct context *context = &note->contexts.items[reader->next_context];

        if (context->line > line)
            break;
        if (context->form == CONTEXT_HEADING) {
            reader->headings = arena_printf(reader->binder->arena, "%s > %s",
                                            text_or(context->headings, ""), context->text);
            reader->role = ROLE_FACT;
        }
        if (context->form == CONTEXT_CODE) {
            struct span text = span_of(context->text);

            reader->code_until =
                context->line - 1 + text_line_at(text, text.length ? text.length - 1 : 0);
        }
    }
}

/* Headings, labels, links, and lines of code that are no claims. */
static void read_other_line(struct passage_reader *reader, struct span text, size_t line)
{
    bool is_code = line <= reader->code_until;

    if (!is_code && span_starts_with(text, "<!--"))
        reader->in_comment = true;
    if (reader->in_comment) {
        reader->in_comment = !memmem(text.data, text.length, "-->", strlen("-->"));
        return;
    }
    read_passage(reader, (struct note_passage){.text = text,
                                               .line = line,
                                               .is_code = is_code,
                                               .role = reader->role,
                                               .headings = reader->headings,
                                               .lead = is_code ? reader->lead : ""});
}

void mentions_of_note(struct binder *binder, struct bound_note *note)
{
    const char *path = path_within(note->absolute, binder->tree.top);
    struct passage_reader reader = {.binder = binder,
                                    .note = note,
                                    .folder = path ? path_parent(binder->arena, path) : "",
                                    .headings = "",
                                    .lead = ""};
    struct span whole = note->note->text, rest = whole, text;
    struct span last_prose = span_of("");

    for (size_t line = 1; span_next_line(&text, &rest); line++) {
        bool in_header = (size_t)(text.data - whole.data) < note->note->body_start;

        text = span_trim(text);
        if (span_starts_with(text, "```") || span_starts_with(text, "~~~")) {
            reader.block = line;
            reader.lead = span_copy(binder->arena, last_prose);
            continue;
        }
        follow_contexts(&reader, line);
        read_claims_on(&reader, line);
        if (text.length && line > reader.code_until)
            last_prose = text;
        if (text.length && line > reader.claimed_until &&
            (!in_header || (note->is_standing && binder_matches(binder, "applies-to", text))))
            read_other_line(&reader, text, line);
    }
}
