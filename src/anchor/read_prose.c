/* Finds paths and names in prose, and in the source that a note quotes. */
#include "anchor/binding.h"
#include "base/path.h"
#include "note/link.h"

#include <string.h>

enum { LONGEST_PATH = 300, LONGEST_CUE = 12, MOST_MARKUP = 5 };

static bool span_has(struct span text, char mark)
{
    return text.length && memchr(text.data, mark, text.length);
}

static struct span without_start(struct span text, size_t count)
{
    return span_slice(text, count, text.length);
}

struct mention *mention_path(struct binder *binder, struct note_passage *passage, struct span piece)
{
    struct regex_match position;
    bool has_placeholder = false;

    if (piece.length > LONGEST_PATH)
        return NULL;
    if (regex_find(&position, binder_pattern(binder, "position"), piece, 0) == REGEX_MATCH)
        piece.length = position.start;
    /* Of a pattern, only the folders before the first wildcard or placeholder are a path. */
    if (regex_find(&position, binder_pattern(binder, "wildcard"), piece, 0) == REGEX_MATCH) {
        has_placeholder = piece.data[position.start] != '*';
        piece.length = position.start;
        while (piece.length && piece.data[piece.length - 1] != '/')
            piece.length--;
    }
    if (!piece.length || binder_matches(binder, "placeholder", piece))
        return NULL;

    const char *name = path_normalize(binder->arena, span_copy(binder->arena, piece));
    bool has_slash = span_has(piece, '/'),
         has_ending = binder_matches(binder, "file-ending", piece);

    if (!*path_name(name) || text_equal(path_name(name), "..") || (!has_slash && !has_ending))
        return NULL;

    struct mention *mention = mention_add(binder, passage, MENTION_PATH, piece, name);

    /* `session.roots`, `owner/repo` and `/help` are paths only if the repository says so. */
    mention->is_guess = !has_slash || *name == '/' || has_placeholder ||
                        (!has_ending && piece.data[piece.length - 1] != '/');
    return mention;
}

struct mention *mention_dependency(struct binder *binder, struct note_passage *passage,
                                   struct span piece)
{
    const char *key = package_key(binder->arena, span_copy(binder->arena, piece));

    if (!map_get(&binder->packages, key))
        return NULL;

    struct mention *mention = mention_add(binder, passage, MENTION_DEPENDENCY, piece, key);

    mention->is_guess = true;
    return mention;
}

static void add_name(struct binder *binder, struct note_passage *passage, struct span piece,
                     bool is_sure)
{
    struct mention *mention = mention_add(binder, passage, MENTION_NAME, piece, NULL);

    mention->is_marked = is_sure;
    mention->is_guess = !is_sure;
}

static void add_names_in(struct binder *binder, struct note_passage *passage, struct span code)
{
    struct regex *identifier = binder_pattern(binder, "identifier");
    struct regex_match match;

    for (size_t from = 0; regex_find(&match, identifier, code, from) == REGEX_MATCH;
         from = match.end)
        if (binder_matches(binder, "name", match.groups[0]) && code.data[match.end - 1] != '_')
            add_name(binder, passage, match.groups[0], false);
}

void mentions_after_path(struct binder *binder, const struct mention *path, struct span word)
{
    struct span rest =
        without_start(word, (size_t)(path->passage->text.data + path->end - word.data));

    if (span_starts_with(rest, ":") && binder_matches(binder, "source-ending", mention_text(path)))
        add_names_in(binder, path->passage, rest);
}

/* Whether the repository has ever had that module, as a file or as a package. */
static bool was_python_module(struct binder *binder, const char *path)
{
    const char *file = arena_printf(binder->arena, "%s.py", path);
    struct tree_entries alike = tree_named(&binder->tree, path_name(path));

    ARRAY_EACH (entry, &alike)
        if (path_ends_with(span_of((*entry)->path), span_of(file)) ||
            (path_ends_with(span_of((*entry)->path), span_of(path)) &&
             map_get(&binder->tree.by_path,
                     path_join(binder->arena, (*entry)->path, "__init__.py"))))
            return true;
    return false;
}

/* `shop.cart.price` may be a module, or a name in `shop.cart`. The longest module counts. */
void mentions_of_modules(struct binder *binder, struct note_passage *passage, struct span piece)
{
    struct regex_match match;

    for (size_t from = 0;
         regex_find(&match, binder_pattern(binder, "dotted-name"), piece, from) == REGEX_MATCH;
         from = match.end) {
        char *path = span_copy(binder->arena, match.groups[0]), *cut;

        for (char *dot = path; (dot = strchr(dot, '.'));)
            *dot = '/';
        while ((cut = strrchr(path, '/')) && !was_python_module(binder, path))
            *cut = '\0';
        if (cut)
            mention_add(binder, passage, MENTION_MODULE,
                        span_slice(match.groups[0], 0, strlen(path)), path)
                ->is_guess = true;
    }
}

/* Returns the package that `@scope/name/part` or `name/part` is a part of. */
static struct span package_of(struct span module)
{
    size_t slashes = module.data[0] == '@' ? 2 : 1, length = 0;

    while (length < module.length && (module.data[length] != '/' || --slashes))
        length++;
    return span_slice(module, 0, length);
}

static void add_import(struct binder *binder, struct note_passage *passage,
                       const struct regex_match *import)
{
    struct span module = import->groups[1].data ? import->groups[1] : import->groups[2];

    if (module.data) {
        char *path = span_copy(binder->arena, module);

        for (char *dot = path; import->groups[1].data && (dot = strchr(dot, '.'));)
            *dot = '/';
        mention_add(binder, passage, MENTION_MODULE, module, path)->is_guess = true;
        return;
    }
    mention_dependency(binder, passage, package_of(import->groups[3]));
}

void mentions_in_source(struct binder *binder, struct note_passage *passage, struct span piece)
{
    struct regex_match import;

    if (regex_find(&import, binder_pattern(binder, "branch"), piece, 0) == REGEX_MATCH) {
        struct mention *path = mention_path(binder, passage, import.groups[1]);

        if (path)
            path->is_guess = true;
        return;
    }
    if (regex_find(&import, binder_pattern(binder, "import"), piece, 0) == REGEX_MATCH) {
        add_import(binder, passage, &import);
        if (import.groups[1].data)
            piece = without_start(piece, import.end);
        else
            piece.length = import.start;
    }
    add_names_in(binder, passage, piece);
    mentions_of_modules(binder, passage, piece);
    for (size_t from = 0;
         regex_find(&import, binder_pattern(binder, "path-in-code"), piece, from) == REGEX_MATCH;
         from = import.end) {
        struct mention *path = mention_path(binder, passage, import.groups[0]);

        if (path)
            path->is_guess = true;
    }
}

static bool add_flag(struct binder *binder, struct note_passage *passage, struct span word)
{
    struct regex_match flag;

    if (regex_find(&flag, binder_pattern(binder, "flag"), word, 0) != REGEX_MATCH)
        return false;
    mention_add(binder, passage, MENTION_FLAG, flag.groups[1], NULL)->is_guess = true;
    return true;
}

static bool looks_like_path(struct binder *binder, struct span word)
{
    return span_has(word, '/') || word.data[0] == '.' ||
           binder_matches(binder, "source-ending", word) ||
           tree_named(&binder->tree, span_copy(binder->arena, word)).count;
}

/* Whether the word opens an item or a row under words such as "Commands". */
static bool is_listed_as_command(struct binder *binder, const struct note_passage *passage,
                                 struct span word)
{
    if (!passage->claim || word.data - passage->text.data > MOST_MARKUP ||
        !binder_matches(binder, "subcommand", word))
        return false;
    return strcasestr(passage->claim->context, "command") ||
           strcasestr(text_or(passage->claim->columns, ""), "command");
}

/* `org.shop.util.Clock`, `Shop\Util\Clock` and Gradle's `:core:api` name a file or a folder. */
static void add_qualified(struct binder *binder, struct note_passage *passage, struct span word)
{
    struct regex_match match;

    if (regex_find(&match, binder_pattern(binder, "qualified-name"), word, 0) != REGEX_MATCH)
        return;

    char *path = span_copy(binder->arena, match.groups[1]);

    for (char *at = path; (at = strpbrk(at, ".:\\"));)
        *at = '/';
    mention_add(binder, passage, MENTION_MODULE, match.groups[1], path)->is_guess = true;
}

/* An item of a list of packages, skills or agents opens with the name of its folder or its file. */
static void add_if_named_after_a_file(struct binder *binder, struct note_passage *passage,
                                      struct span word)
{
    if (word.data - passage->text.data <= MOST_MARKUP && !passage_is_generic(binder, passage) &&
        tree_named(&binder->tree, span_copy(binder->arena, word)).count)
        mention_add(binder, passage, MENTION_MODULE, word, NULL)->is_guess = true;
}

/* A code span of one word, or of a call with its arguments. */
static bool add_lone_code(struct binder *binder, struct note_passage *passage, struct span code)
{
    struct regex_match name;
    struct mention *path;

    if (code.data[0] == '@' && binder_matches(binder, "source-ending", code))
        code = without_start(code, 1);
    /* `@/cart/line` is how a module is imported from the top of the source. */
    if (span_starts_with(code, "@/") &&
        (path = mention_path(binder, passage, without_start(code, 2)))) {
        path->form = MENTION_MODULE;
        path->is_guess = true;
        return true;
    }
    if (is_listed_as_command(binder, passage, code))
        mention_add(binder, passage, MENTION_SUBCOMMAND, code, NULL)->is_guess = true;
    if (!binder_matches(binder, "source-ending", code) && code.data[0] != '.' &&
        code.data[code.length - 1] != '/' && mention_dependency(binder, passage, code))
        return true;
    /* A part of a package with a scope: `@shop/cart/types`. */
    if (code.data[0] == '@' && span_has(code, '/') &&
        mention_dependency(binder, passage, package_of(code)))
        return true;
    if (looks_like_path(binder, code) && (path = mention_path(binder, passage, code))) {
        path->is_marked = true;
        mentions_after_path(binder, path, code);
        return true;
    }
    if (binder_matches(binder, "dashed-name", code)) {
        add_name(binder, passage, code, false);
        add_if_named_after_a_file(binder, passage, code);
        return true;
    }
    if (regex_find(&name, binder_pattern(binder, "lone-name"), code, 0) != REGEX_MATCH)
        return false;

    struct span last = name.groups[1];

    mentions_of_modules(binder, passage, code);
    add_names_in(binder, passage, span_slice(code, 0, (size_t)(last.data - code.data)));
    add_name(binder, passage, last, binder_matches(binder, "name", last) || span_has(code, '('));
    return true;
}

static void add_from_code_span(struct binder *binder, struct note_passage *passage,
                               struct span code)
{
    struct regex_match match;

    if (!code.length || add_flag(binder, passage, code))
        return;
    if (regex_find(&match, binder_pattern(binder, "route"), code, 0) == REGEX_MATCH) {
        add_name(binder, passage, match.groups[1], false);
        return;
    }
    if (regex_find(&match, binder_pattern(binder, "requirement"), code, 0) == REGEX_MATCH &&
        mention_dependency(binder, passage, match.groups[1]))
        return;
    if (strchr("~$", *code.data) && span_has(code, '/'))
        return;
    add_qualified(binder, passage, code);
    if (add_lone_code(binder, passage, code))
        return;
    if (span_has(code, ' ') && !binder_matches(binder, "import", code) &&
        !binder_matches(binder, "assignment", code) && !span_has(code, '('))
        mentions_in_command(binder, passage, code);
    else
        mentions_in_source(binder, passage, code);
}

static void add_link(struct binder *binder, struct note_passage *passage, struct span target)
{
    const char *end = memchr(target.data, '#', target.length);

    if (end)
        target.length = (size_t)(end - target.data);
    if (span_starts_with(target, "mdc:"))
        target = without_start(target, strlen("mdc:"));

    const char *path = path_normalize(binder->arena, percent_decode(binder->arena, target));

    if (!*path || strpbrk(path, ":?<>{}$*|~") || strstr(path, "...") ||
        text_equal(path_name(path), ".."))
        return;

    struct mention *link = mention_add(binder, passage, MENTION_LINK, target, path);

    const char *decoded = percent_decode(binder->arena, target);

    if (target.data > passage->text.data && target.data[-1] == '@')
        link->phrase = arena_printf(binder->arena, "@%s", decoded);
    else if (strlen(decoded) != target.length)
        link->phrase = decoded;
    link->is_marked = true;
    link->is_guess =
        !binder_matches(binder, "file-ending", target) && target.data[target.length - 1] != '/';
}

static void add_from_word(struct binder *binder, struct note_passage *passage, struct span word)
{
    bool is_call = word.data[word.length - 1] == ')';

    while (word.length && strchr(".-()_", word.data[word.length - 1]))
        word.length--;
    if (word.length < 2 || add_flag(binder, passage, word))
        return;
    if (word.data[0] == '@' && binder_matches(binder, "source-ending", word)) {
        add_link(binder, passage, without_start(word, 1));
        return;
    }
    /* In lower case, `open` and `requests` are ordinary words. */
    size_t start = (size_t)(word.data - passage->text.data);
    bool is_label = start == 2 && span_starts_with(passage->text, "**");

    bool is_tool = binder_matches(
        binder, "before-a-tool",
        span_slice(passage->text, start > LONGEST_CUE ? start - LONGEST_CUE : 0, start));

    if ((is_label || is_tool || word.data[0] < 'a' || span_has(word, '/') || span_has(word, '-')) &&
        mention_dependency(binder, passage, word))
        return;
    if (span_has(word, '/') || binder_matches(binder, "source-ending", word)) {
        if (binder_matches(binder, "file-ending", word) || word.data[word.length - 1] == '/')
            mention_path(binder, passage, word);
        return;
    }
    add_qualified(binder, passage, word);
    if (is_label && binder_matches(binder, "dashed-name", word))
        add_if_named_after_a_file(binder, passage, word);

    bool is_listed = is_label && binder_matches(binder, "listed-constant", passage->text);

    if (is_listed || binder_matches(binder, "name-in-prose", word) ||
        (is_call && !span_has(word, '.')))
        add_name(binder, passage, word, false);
}

void mentions_in_prose(struct binder *binder, struct note_passage *passage, struct span piece)
{
    struct regex *pieces = binder_pattern(binder, "piece");
    struct regex_match match;

    if (regex_find(&match, binder_pattern(binder, "link-definition"), piece, 0) == REGEX_MATCH) {
        add_link(binder, passage, match.groups[1]);
        return;
    }
    for (size_t from = 0; regex_find(&match, pieces, piece, from) == REGEX_MATCH;
         from = match.end) {
        if (match.groups[2].data)
            add_from_code_span(binder, passage, span_trim(match.groups[2]));
        else if (match.groups[3].data)
            add_link(binder, passage, match.groups[3]);
        else if (match.groups[4].data)
            add_link(binder, passage, match.groups[4]);
        else if (match.groups[5].data)
            add_from_word(binder, passage, match.groups[5]);
    }
}
