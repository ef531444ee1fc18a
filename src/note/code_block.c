#include "note/code_block.h"

#include "base/path.h"
#include "note/inline.h"
#include "note/shape.h"

/* A longer block is a listing, and not something that its author vouches for line by line. */
enum { MOST_LINES = 500, LONGEST_COMMENT = 120 };

static const char shell_languages[] = "sh\nbash\nshell\nzsh\nfish\nconsole\nshell-session\n"
                                      "sh-session\nterminal\npowershell\npwsh\nps1\ncmd\nbat\n";
static const char setting_languages[] = "env\ndotenv\n.env\nini\nproperties\n";
static const char plain_languages[] = "text\ntxt\nplain\nplaintext\ntree\n";

/* In a block that names no language, only a prompt or one of these shows a line to be a command. */
static const char programs[] =
    "npm\nnpx\npnpm\nyarn\nbun\nbunx\nnode\ndeno\nmake\ncmake\njust\ntask\nmise\nrake\nbundle\n"
    "cargo\ngo\npython\npython3\npip\npip3\nuv\nuvx\npoetry\npytest\ntox\nruff\nmypy\nmvn\ngradle\n"
    "dotnet\nswift\nxcodebuild\nmix\nrebar3\ncomposer\nphp\nflutter\ndocker\ndocker-compose\n"
    "kubectl\nhelm\nterraform\ngit\ngh\ncd\nsudo\nbash\nsh\ncurl\nbrew\napt\napt-get\nsystemctl\n";
static const char shell_keywords[] = "if\nthen\nelif\nelse\nfi\nfor\nwhile\nuntil\ndo\ndone\ncase\n"
                                     "esac\nfunction\nend\n";

struct shell_reader {
    struct note *note;
    struct arena *arena;
    const struct code_block *block;
    bool is_shell;        /* by its language */
    bool has_prompts;     /* so that the other lines are output */
    const char *comment;  /* of the comment lines since the last blank one, or a warning; or NULL */
    bool comment_is_open; /* the line above was a comment too */
    const char *folder;
    bool folder_is_recent; /* no blank line has come since the `cd` */
};

static struct span text_of(const struct note *note, const struct line *line)
{
    return span_trim(span_slice(note->text, line->start, line->end));
}

struct claim code_block_claim(const struct note *note, struct arena *arena,
                              const struct code_block *block, const struct line *first,
                              const struct line *last, size_t start)
{
    struct claim claim = claim_within(block->around, CLAIM_COMMAND);
    struct buffer joined = buffer_new(arena);

    for (const struct line *line = first; line <= last; line++) {
        size_t end = line->end;

        if (line < last && end > line->start && note->text.data[end - 1] == '\\')
            end--;
        buffer_add_span(&joined, span_slice(note->text, line == first ? start : line->start, end));
        buffer_add_char(&joined, ' ');
    }
    claim.text = text_fold(arena, buffer_span(&joined));
    claim.text_hash = text_hash_of(arena, claim.text);
    claim.code.language = block->language;
    claim.line = first->number;
    claim.end_line = last->number;
    claim.start = start;
    claim.end = claim.stamp_start = claim.stamp_end = last->end;
    return claim;
}

/* Where the comment begins, or the length. `quote` is the quote that is open, before and after. */
static size_t find_comment(char *quote, struct span text)
{
    for (size_t at = 0; at < text.length; at++) {
        char here = text.data[at];

        if (here == '\\' && *quote != '\'')
            at++;
        else if (*quote && here == *quote)
            *quote = 0;
        else if (!*quote && (here == '"' || here == '\''))
            *quote = here;
        else if (!*quote && here == '#' && (!at || is_space(text.data[at - 1])))
            return at;
    }
    return text.length;
}

/* The last line of the command that starts at `first`. A quote that never closes is an apostrophe.
 */
static const struct line *last_line_of(const struct shell_reader *reader, const struct line *first)
{
    const struct line *end = reader->block->items + reader->block->count;
    char quote = 0;

    for (const struct line *line = first; line < end; line++) {
        struct span text = text_of(reader->note, line);
        size_t length = find_comment(&quote, text);
        bool goes_on = length && length == text.length && strchr("\\|", text.data[length - 1]);

        if (!text.length && !quote)
            return line - 1;
        if (!quote && !goes_on)
            return line;
    }
    return quote ? first : end - 1;
}

/* The last line of the here-document that the command opens, or `last` if it opens none. */
static const struct line *after_here_document(const struct shell_reader *reader, const char *code,
                                              const struct line *last)
{
    const struct line *end = reader->block->items + reader->block->count;
    const char *arrows = strstr(code, "<<");

    if (!arrows)
        return last;

    const char *word = arrows + 2 + strspn(arrows + 2, "-'\" ");
    struct span marker = {word, strcspn(word, "'\" )")};

    for (const struct line *line = last + 1; marker.length && line < end; line++)
        if (span_equal(text_of(reader->note, line), marker))
            return line;
    return last;
}

/* `KEY=value` or `export KEY=value`, and no command after it. */
static bool is_setting(const struct shell_reader *reader, const char *code)
{
    bool is_settings_file = text_listed(setting_languages, reader->block->language);
    const char *name = code + (text_starts_with(code, "export ") ? strlen("export ") : 0);
    size_t length = 0;

    while (is_alphanumeric(name[length]) || name[length] == '_' ||
           (is_settings_file && name[length] && strchr(".- ", name[length])))
        length++;
    if (!length || name[length] != '=')
        return false;

    const char *value = name + length + 1;

    if (is_settings_file || !strchr(value, ' '))
        return true;
    return (*value == '"' || *value == '\'') &&
           strchr(value + 1, *value) == value + strlen(value) - 1;
}

static bool is_command(const struct shell_reader *reader, const char *code)
{
    const char *program = arena_strndup(reader->arena, code, strcspn(code, " ;"));

    if (!reader->is_shell && !reader->has_prompts)
        return !text_listed(setting_languages, reader->block->language) &&
               (text_listed(programs, program) || text_starts_with(program, "./"));
    if (text_listed(shell_keywords, program) || text_ends_with(code, "{"))
        return false;
    return is_alphanumeric(*code) || (strchr("./~$(", *code) && !text_starts_with(code, ".."));
}

/* A `cd` after a blank line starts again from the top, as a reader of the page would. */
static void follow_cd(struct shell_reader *reader, const char *code)
{
    if (!text_starts_with(code, "cd ") || strpbrk(code + strlen("cd "), " ;&|"))
        return;

    const char *to = code + strlen("cd ");
    bool is_relative = reader->folder && !strchr("/~$", *to) &&
                       (reader->folder_is_recent || text_starts_with(to, ".."));
    const char *joined = is_relative ? path_join(reader->arena, reader->folder, to) : to;
    const char *folder = path_normalize(reader->arena, joined);

    reader->folder = *folder && !text_equal(folder, ".") ? folder : NULL;
    reader->folder_is_recent = true;
}

static const char *comment_words(struct arena *arena, struct span comment)
{
    if (span_starts_with(comment, "// "))
        comment = span_slice(comment, 2, comment.length);
    while (comment.length && strchr("#;=-", *comment.data))
        comment = span_slice(comment, 1, comment.length);
    return text_fold(arena, comment);
}

static void take_comment_line(struct shell_reader *reader, struct span line)
{
    const char *words = comment_words(reader->arena, line);

    if (reader->comment_is_open && reader->comment)
        words = arena_printf(reader->arena, "%s %s", reader->comment, words);
    words = text_fold(reader->arena, span_of(text_shorten(reader->arena, words, LONGEST_COMMENT)));
    reader->comment = *words ? words : NULL;
    reader->comment_is_open = true;
}

/* Adds the command or setting that starts on the line. Returns the last line that it used. */
static const struct line *take_statement(struct shell_reader *reader, const struct line *first,
                                         struct span text)
{
    struct arena *arena = reader->arena;
    const struct line *last = last_line_of(reader, first);
    struct claim claim = code_block_claim(reader->note, arena, reader->block, first, last,
                                          (size_t)(text.data - reader->note->text.data));
    struct span whole = span_of(claim.text);
    size_t comment = find_comment(&(char){0}, whole);
    const char *code = text_fold(arena, span_slice(whole, 0, comment));

    if (is_setting(reader, code))
        claim.form = CLAIM_SETTING;
    else if (!inline_has_prose(NULL, NULL, span_of(code)) || !is_command(reader, code))
        return first;
    claim.code.code = code;
    claim.code.folder = reader->folder;
    claim.code.comment = reader->comment;
    if (comment < whole.length)
        claim.code.comment = comment_words(arena, span_slice(whole, comment, whole.length));
    if (reader->comment)
        claim.context = context_join(arena, claim.context, reader->comment);
    ARRAY_PUSH(arena, &reader->note->claims, claim);
    follow_cd(reader, code);
    return after_here_document(reader, code, last);
}

/* Not only the shell's own: samples are also captioned with "// Bad" or "Wrong:". */
static bool is_comment_line(const struct shell_reader *reader, struct span text)
{
    enum { LONGEST_CAPTION = 24 };

    if (span_starts_with(text, "#") || span_starts_with(text, ";") || span_starts_with(text, "// "))
        return true;
    if (!text.length || text.length > LONGEST_CAPTION || reader->has_prompts)
        return false;
    if (text.data[text.length - 1] == ':' && !(*text.data >= 'a' && *text.data <= 'z'))
        return true;
    return shape_is_warning_label(span_copy(reader->arena, text));
}

static void read_statements(struct shell_reader *reader)
{
    const struct line *end = reader->block->items + reader->block->count;

    for (const struct line *line = reader->block->items; line < end; line++) {
        struct span text = text_of(reader->note, line);

        if (is_comment_line(reader, text)) {
            take_comment_line(reader, text);
            continue;
        }
        reader->comment_is_open = false;
        if (!text.length) {
            if (reader->comment && !shape_is_warning_label(reader->comment))
                reader->comment = NULL;
            reader->folder_is_recent = false;
        } else if (span_starts_with(text, "$ ")) {
            line = take_statement(reader, line, span_trim(span_slice(text, 1, text.length)));
        } else if (!reader->has_prompts) {
            line = take_statement(reader, line, text);
        }
    }
}

void code_block_read(struct note *note, struct arena *arena, const struct code_block *block)
{
    struct shell_reader reader = {note, arena, block,
                                  .is_shell = text_listed(shell_languages, block->language)};
    bool is_plain = !*block->language || text_listed(plain_languages, block->language);

    if (!block->count || block->count > MOST_LINES ||
        span_starts_with(text_of(note, block->items), "#!"))
        return;
    if ((is_plain || reader.is_shell) && tree_drawing_read(note, arena, block))
        return;
    if (!is_plain && !reader.is_shell && !text_listed(setting_languages, block->language))
        return;
    ARRAY_EACH (line, block)
        reader.has_prompts |= span_starts_with(text_of(note, line), "$ ");
    read_statements(&reader);
}
