/* Drawings of directory trees, with branches or with indentation alone. */
#include "note/code_block.h"

#include "note/inline.h"

enum { DEEPEST_TREE = 32, FEWEST_UNDRAWN_ENTRIES = 3 };

struct tree_line {
    size_t column;    /* of the name, in characters */
    struct span name; /* empty if the line has none */
    struct span rest; /* what is said about it */
    bool has_branch;
};

size_t tree_branches_length(struct span line)
{
    static const char *const pieces[] = {" ", "\t", "\u00a0", "│",   "├",   "└",   "─",
                                         "┬", "╰",  "┃",      "┣",   "┗",   "━",   "📁",
                                         "📂", "📄",  "|",      "`--", "+--", "\\--"};
    size_t length = 0;

    for (size_t i = 0; i < COUNT_OF(pieces);) {
        struct span rest = span_slice(line, length, line.length);

        if (span_starts_with(rest, pieces[i])) {
            length += strlen(pieces[i]);
            i = 0;
        } else if (span_starts_with(rest, "-") && length && strchr("|-", line.data[length - 1])) {
            length++;
        } else {
            i++;
        }
    }
    return length;
}

static struct tree_line read_line(const struct note *note, const struct line *line)
{
    struct span text = span_slice(note->text, line->start, line->end);
    size_t start = tree_branches_length(text), end = start;
    struct span branches = span_slice(text, 0, start);
    struct tree_line read = {.has_branch =
                                 span_contains(branches, "─") || span_contains(branches, "━") ||
                                 span_contains(branches, "--") || span_contains(branches, "├")};

    while (end < text.length && !is_space(text.data[end]))
        end++;
    for (; branches.length; read.column++)
        text_next_code_point(&branches);
    read.name = span_slice(text, start, end);
    read.rest = span_slice(text, end, text.length);
    if (span_starts_with(read.name, "#") || span_starts_with(read.name, "//") ||
        span_starts_with(read.name, "...") || span_starts_with(read.name, "…") ||
        (span_starts_with(read.name, "(") && !span_contains(read.name, "/")))
        read.name.length = 0;
    return read;
}

/* One word, after which comes nothing or a remark that is set off. */
static bool is_name(const struct tree_line *line)
{
    struct span rest = line->rest;

    if (line->name.data[line->name.length - 1] == ':' || !inline_has_prose(NULL, NULL, line->name))
        return false;
    if (!rest.length || span_starts_with(rest, "  ") || span_starts_with(rest, "\t"))
        return true;
    return !is_alphanumeric(rest.data[1]) || line->name.data[line->name.length - 1] == '/';
}

static bool looks_like_path(struct span name)
{
    return span_contains(name, "/") || span_contains(span_slice(name, 0, name.length - 1), ".");
}

/* Diagrams of flows and layers have branches too, but boxes, arrows and phrases for names. */
static bool is_tree(const struct note *note, const struct code_block *block)
{
    size_t entries = 0, names = 0, paths = 0, folders = 0, branches = 0, indented = 0;

    ARRAY_EACH (line, block) {
        struct span text = span_slice(note->text, line->start, line->end);
        struct tree_line read = read_line(note, line);

        if (span_contains(text, "┐") || span_contains(text, "┘") || span_contains(text, "▼"))
            return false;
        if (!read.name.length)
            continue;
        entries++;
        names += is_name(&read);
        paths += is_name(&read) && looks_like_path(read.name);
        folders += read.name.data[read.name.length - 1] == '/';
        branches += read.has_branch;
        indented += read.column > 0;
    }
    if (branches)
        return 4 * names >= 3 * entries && 3 * paths >= entries;
    return entries >= FEWEST_UNDRAWN_ENTRIES && folders && names == entries &&
           4 * paths >= 3 * entries && (indented || folders == entries);
}

static const char *remark_of(struct arena *arena, struct span rest)
{
    static const char *const marks[] = {"#", "//", "<-", "←", "—", "–", "→", "-", " "};

    for (size_t i = 0; i < COUNT_OF(marks);) {
        bool is_there = span_starts_with(rest, marks[i]);

        if (is_there)
            rest = span_slice(rest, strlen(marks[i]), rest.length);
        i = is_there ? 0 : i + 1;
    }
    return span_trim(rest).length ? text_fold(arena, rest) : NULL;
}

bool tree_drawing_read(struct note *note, struct arena *arena, const struct code_block *block)
{
    struct {
        size_t column;
        const char *path;
    } above[DEEPEST_TREE];
    size_t depth = 0;

    if (!is_tree(note, block))
        return false;
    ARRAY_EACH (line, block) {
        struct tree_line read = read_line(note, line);

        if (!read.name.length)
            continue;
        while (depth && above[depth - 1].column >= read.column)
            depth--;

        const char *name = text_valid(arena, read.name);
        const char *folder = depth ? above[depth - 1].path : "";
        bool is_top = text_equal(name, ".") || text_equal(name, "./") || text_equal(name, "/") ||
                      (!depth && !read.column && !is_name(&read));
        const char *slash = *folder && !text_ends_with(folder, "/") ? "/" : "";
        const char *path = is_top ? folder : arena_printf(arena, "%s%s%s", folder, slash, name);

        if (depth < DEEPEST_TREE) {
            above[depth].column = read.column;
            above[depth++].path = path;
        }
        if (is_top || !is_name(&read))
            continue;

        struct claim claim = code_block_claim(note, arena, block, line, line,
                                              (size_t)(read.name.data - note->text.data));

        claim.form = CLAIM_TREE_ENTRY;
        claim.code.code = name;
        claim.code.comment = remark_of(arena, read.rest);
        claim.code.path = path;
        claim.context = context_join(arena, claim.context, folder);
        ARRAY_PUSH(arena, &note->claims, claim);
    }
    return true;
}
