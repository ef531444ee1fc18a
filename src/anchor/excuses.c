/* Sentences that stay true when what they mention is gone. */
#include "anchor/binding.h"
#include "base/path.h"
#include "vault/agent_files.h"

#include <string.h>

#define MARK "¤"

/* A longer passage is more often a story than a statement. */
enum { LONGEST_STATEMENT = 350 };

/* Returns the text with each code span, link target and path as one backtick, so that no word in
 * them is taken for a cue. The piece that has `mention`, which may be NULL, becomes MARK. */
static struct span prose_of(struct binder *binder, struct span text, const struct mention *mention)
{
    struct buffer prose = buffer_new(binder->arena);
    struct regex_match piece;
    size_t from = 0;

    for (; regex_find(&piece, binder_pattern(binder, "piece"), text, from) == REGEX_MATCH;
         from = piece.end) {
        struct span word = piece.groups[5];
        bool is_prose = word.data && !memchr(word.data, '/', word.length) &&
                        !memchr(word.data, '_', word.length) &&
                        !binder_matches(binder, "source-ending", word);

        buffer_add_span(&prose, span_slice(text, from, piece.start));
        if (mention && mention->start < piece.end && piece.start < mention->end)
            buffer_add_text(&prose,
                            word.data && word.data[word.length - 1] == '.' ? MARK "." : MARK);
        else
            buffer_add_span(&prose, is_prose ? word : span_of("`"));
    }
    buffer_add_span(&prose, span_slice(text, from, text.length));
    return span_of(text_fold(binder->arena, buffer_span(&prose)));
}

/* Returns the sentence that has the mark, and the one after it, which often says what became of it.
 */
static struct span sentences_around(struct binder *binder, struct span prose)
{
    const char *mark = strstr(prose.data, MARK);
    size_t at = mark ? (size_t)(mark - prose.data) : 0, start = 0, later = 0;
    struct regex_match stop;

    for (size_t from = 0;
         regex_find(&stop, binder_pattern(binder, "full-stop"), prose, from) == REGEX_MATCH;
         from = stop.end) {
        if (stop.end <= at)
            start = stop.end;
        else if (mark && ++later == 2)
            return span_slice(prose, start, stop.end);
    }
    return span_slice(prose, start, prose.length);
}

struct span mention_sentence(struct binder *binder, const struct mention *mention)
{
    struct span text = mention->passage->text;
    struct regex_match stop;
    size_t start = 0;

    for (; regex_find(&stop, binder_pattern(binder, "full-stop"), text, start) == REGEX_MATCH;
         start = stop.end)
        if (stop.end > mention->start)
            return span_slice(text, start, stop.end);
    return span_slice(text, start, text.length);
}

/* In a block of code, only the comments and the words that bring in the block are prose. */
static struct span words_of_code(struct binder *binder, const struct note_passage *passage)
{
    const char *text = span_copy(binder->arena, passage->text);
    const char *comment = text_or(strstr(text, "# "), text_or(strstr(text, "// "), ""));

    if (passage->claim && passage->claim->code.comment)
        comment = passage->claim->code.comment;
    return span_of(
        arena_printf(binder->arena, MARK " %s", prose_of(binder, span_of(comment), NULL).data));
}

static bool is_in_a_record(struct binder *binder, const struct note_passage *passage)
{
    const char *path = text_or(path_within(passage->note->absolute, binder->tree.top),
                               path_name(passage->note->absolute));
    struct span headings = prose_of(binder, span_of(passage->headings), NULL);

    return passage->role == ROLE_RECORD || passage->role == ROLE_PLAN ||
           binder_matches(binder, "sample-note", span_of(path)) ||
           binder_matches(binder, "date", span_of(path_name(path))) ||
           binder_matches(binder, "date", headings) ||
           binder_matches(binder, "past-heading", headings);
}

bool passage_is_generic(struct binder *binder, const struct note_passage *passage)
{
    const char *path = path_within(passage->note->absolute, binder->tree.top);

    return path &&
           (agent_file_kind(path) != AGENT_FILE_INSTRUCTIONS || text_starts_with(path, ".")) &&
           binder_matches(binder, "task-note", span_of(path));
}

bool passage_speaks_for(struct binder *binder, const struct note_passage *passage,
                        const struct tree_entry *file)
{
    const char *folder = passage->folder, *hidden = strstr(folder, "/.");

    if (hidden)
        folder = arena_strndup(binder->arena, folder, (size_t)(hidden - folder));
    return !*folder || *folder == '.' || path_within(file->path, folder);
}

bool passage_is_standing(const struct note_passage *passage)
{
    const struct bound_note *note = passage->note;

    return note->is_standing ||
           (passage->claim && note->stamped && map_get(note->stamped, passage->claim->text_hash));
}

bool mention_is_excused(struct binder *binder, const struct mention *mention,
                        enum mention_footing footing)
{
    const struct note_passage *passage = mention->passage;

    if (!passage_is_standing(passage) || is_in_a_record(binder, passage))
        return true;

    struct span own = passage->is_code
                          ? words_of_code(binder, passage)
                          : sentences_around(binder, prose_of(binder, passage->text, mention));
    const char *columns = passage->claim ? text_or(passage->claim->columns, "") : "";
    struct span lead = prose_of(
        binder, span_of(arena_printf(binder->arena, "%s %s", passage->lead, columns)), NULL);
    struct span above = span_of(arena_printf(binder->arena, "%s %s", passage->headings, lead.data));

    if (binder_matches(binder, "plain-excuse", own) || binder_matches(binder, "date", own) ||
        binder_matches(binder, "past-lead", lead))
        return true;
    if (span_starts_with(passage->text, "~~"))
        return true;
    if (footing == BOUND_AS_WRITTEN)
        return false;
    if (binder_matches(binder, "tells-of-a-change", own))
        return true;
    if (footing == PLAINLY_A_SLIP)
        return false;
    /* Its writer may know that it is gone: a story tells why, and a skill may bring it back. */
    if (footing == BOUND_ONCE &&
        (passage->text.length > LONGEST_STATEMENT || passage_is_generic(binder, passage) ||
         (passage->is_code && !passage->claim && !binder_matches(binder, "import", passage->text) &&
          !binder_matches(binder, "branch", passage->text))))
        return true;
    if (binder_matches(binder, "faint-excuse", own) || binder_matches(binder, "faint-lead", above))
        return true;
    if (footing == BOUND_ONCE)
        return false;
    /* What follows the name that opens an item says what the file does, and not what is to come. */
    return (binder_matches(binder, "yet-to-be", own) &&
            (!mention_is_subject(mention) || binder_matches(binder, "is-made", own))) ||
           (binder_matches(binder, "yet-to-be-lead", above) &&
            !binder_matches(binder, "changes-what-is-there", own));
}
