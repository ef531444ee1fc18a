/* Symbols, routes and environment variables. */
#include "anchor/binding.h"
#include "note/inline.h"
#include "world/language.h"
#include "world/symbols.h"

#include <ctype.h>
#include <string.h>

/* A name that this many files have is looked at no further for its definition. */
enum { MOST_FILES_READ = 60, MOST_PLACES_IN_A_FILE = 40, MOST_LEFT_BEHIND = 5 };

static bool is_quoted_at(struct span text, size_t start, size_t end)
{
    return start > 0 && end < text.length && strchr("\"'`", text.data[start - 1]) &&
           text.data[end] == text.data[start - 1];
}

/* `$NAME`, `${NAME}`, `$(NAME)`, `env.NAME`, or a name within a string or a tag. */
static bool is_read_at(struct span text, size_t start)
{
    return start > 0 && strchr("${(.\"", text.data[start - 1]);
}

/* A key of an object or an argument by name may belong to a library; a declaration cannot. */
static bool is_declared(struct binder *binder, const struct definition *definition,
                        struct span text)
{
    struct span line = text_line_around(text, definition->offset);

    line.length = definition->offset - (size_t)(line.data - text.data);
    if (definition->kind != DEFINES_VALUE)
        return !binder_matches(binder, "overrides", line);
    if (isupper((unsigned char)text.data[definition->offset]) &&
        (definition->is_constant ||
         (!span_trim(line).length &&
          binder_matches(binder, "assigned", span_slice(text, definition->offset, text.length)))))
        return true;
    return binder_matches(binder, "declares-value", line);
}

/* Returns where the file has the name. It is firm if the project gives the name its meaning there:
 * by defining it, or by spelling it out in a string, as tools, routes and variables are. */
static struct binding find_in_file(struct binder *binder, struct file_version *version,
                                   const char *name)
{
    struct span text = tree_text(&binder->tree, version);
    struct binding found = {.outcome = BINDING_ABSENT, .file = version->file, .name = name};
    const struct language *language = language_of(version->file->path);
    bool is_settings = language && language->is_settings;
    bool is_variable = binder_matches(binder, "variable", span_of(name));
    bool is_template = text_starts_with(version->file->name, ".env");
    /* A script or a makefile may only be setting a variable that another program reads. */
    bool declares =
        !is_settings && !(is_variable && (!language || language->syntax == SYNTAX_HASH_COMMENTS) &&
                          !text_ends_with(version->file->name, ".rb"));
    /* A workflow or a script only calls a route, which may be anybody's. */
    bool may_serve = !text_starts_with(version->file->path, ".github/") &&
                     !text_ends_with(version->file->name, ".sh");
    size_t places = 0, length = strlen(name);

    for (size_t at = 0; places++ < MOST_PLACES_IN_A_FILE && text_find_word(&at, text, name); at++) {
        struct definition definition;
        bool is_defined = symbol_defined_at(&definition, binder->arena, text, at, at + length);

        if (is_defined && declares && is_declared(binder, &definition, text)) {
            found.outcome = BINDING_HOLDS;
            found.is_firm = found.is_exact = true;
            found.offset = at;
            break;
        }

        bool is_spelled = *name == '/' ? may_serve
                                       : (is_quoted_at(text, at, at + length) && !is_settings) ||
                                             (is_variable && (is_template || is_read_at(text, at)));

        if (found.outcome == BINDING_ABSENT || (is_spelled && !found.is_firm)) {
            found.outcome = BINDING_HOLDS;
            found.is_firm = is_spelled && version->file->purpose == PURPOSE_LIVE;
            found.offset = at;
        }
    }
    if (found.outcome == BINDING_HOLDS)
        found.line = text_line_at(text, found.offset);
    return found;
}

/* Puts first the files that are named after the symbol, or that the passage names. */
static void put_likely_first(struct file_versions *files, struct binder *binder,
                             const struct mention *mention)
{
    struct tree_entries alike = tree_named(&binder->tree, mention->name);
    size_t front = 0;

    for (size_t i = 0; i < files->count; i++) {
        struct file_version *version = files->items[i];
        bool is_likely = false;

        ARRAY_EACH (entry, &alike)
            is_likely |= *entry == version->file;
        ARRAY_EACH (other, &mention->passage->mentions)
            is_likely |= (*other)->form <= MENTION_MODULE &&
                         text_ends_with(version->file->path, (*other)->name);
        if (is_likely) {
            files->items[i] = files->items[front];
            files->items[front++] = version;
        }
    }
}

static int strength_of(const struct binding *binding)
{
    if (binding->outcome != BINDING_HOLDS)
        return 0;
    return 1 + (binding->file->purpose == PURPOSE_LIVE) + 2 * binding->is_firm +
           4 * binding->is_exact;
}

/* Libraries for settings read `APP_LOG_LEVEL` into what the source calls `log_level`. */
const char *variable_without_prefix(struct binder *binder, const char *name)
{
    const char *rest = strchr(name, '_');

    if (!rest || !binder_matches(binder, "variable", span_of(name)))
        return NULL;
    return text_lower(binder->arena, rest + 1);
}

static struct binding bind_as_setting(struct binder *binder, const char *snake, moment when)
{
    struct binding none = {.outcome = BINDING_ABSENT};

    if (!snake)
        return none;

    struct file_versions files = word_index_find(binder->words, snake, when);
    char *dashed = arena_strdup(binder->arena, snake);

    for (char *at = dashed; (at = strchr(at, '_'));)
        *at = '-';
    for (size_t i = 0;
         i < files.count && i < MOST_FILES_READ && files.items[i]->file->purpose == PURPOSE_LIVE;
         i++) {
        if (!binder_matches_in(binder, "sets-prefix", files.items[i])->count)
            continue;

        struct binding found = find_in_file(binder, files.items[i], snake);

        if (found.outcome != BINDING_HOLDS)
            found = find_in_file(binder, files.items[i], dashed);
        if (found.outcome == BINDING_HOLDS) {
            found.is_firm = true;
            found.is_exact = false;
            return found;
        }
    }
    return none;
}

static struct binding bind_name(struct binder *binder, const struct mention *mention, moment when)
{
    struct file_versions files = word_index_find(binder->words, mention->name, when);
    struct binding best = {.outcome = BINDING_ABSENT};
    bool is_plain_word =
        !binder_matches(binder, "name", span_of(mention->name)) && !strpbrk(mention->name, "-/:");

    put_likely_first(&files, binder, mention);
    for (size_t i = 0; i < files.count && !best.is_exact; i++) {
        if (i >= MOST_FILES_READ && (best.outcome == BINDING_HOLDS || when != NOW))
            break;

        struct binding found = find_in_file(binder, files.items[i], mention->name);

        if (strength_of(&found) > strength_of(&best))
            best = found;
        /* In a block of code, all that matters is whether the name is still in use. */
        if (when == NOW && mention->passage->is_code && strength_of(&best) > 1)
            break;
    }
    if (strength_of(&best) <= 1 && binder_matches(binder, "variable", span_of(mention->name))) {
        struct binding setting =
            bind_as_setting(binder, text_lower(binder->arena, mention->name), when);

        if (setting.outcome != BINDING_HOLDS)
            setting = bind_as_setting(binder, variable_without_prefix(binder, mention->name), when);
        if (setting.outcome == BINDING_HOLDS)
            return setting;
    }
    /* An ordinary word that is only used somewhere is no sign of anything. */
    if (is_plain_word && !mention->is_marked && !best.is_firm)
        return (struct binding){.outcome = BINDING_UNSURE};
    if (when != NOW)
        return best;
    /* A few tests may have been left behind. What many use is as real as ever. */
    if (best.outcome == BINDING_HOLDS && best.file->purpose == PURPOSE_TEST && !best.is_exact &&
        files.count <= MOST_LEFT_BEHIND)
        best.outcome = BINDING_MOVED;
    if (best.outcome == BINDING_HOLDS)
        return best;

    struct tree_entries alike = tree_named(&binder->tree, mention->name);

    ARRAY_EACH (entry, &alike)
        if (text_starts_with((*entry)->name, mention->name) && tree_exists(*entry, NOW))
            return (struct binding){.outcome = BINDING_UNSURE};
    return best;
}

bool source_still_says(struct binder *binder, const char *text, bool any_case)
{
    struct file_versions files = word_index_find(binder->words, text, NOW);

    ARRAY_EACH (version, &files) {
        if ((*version)->file->purpose != PURPOSE_LIVE)
            break;

        struct span live = tree_text(&binder->tree, *version);
        size_t at = 0;

        if (any_case ? strcasestr(live.data, text) != NULL : text_find_word(&at, live, text))
            return true;
    }
    return false;
}

struct strings names_much_like(struct binder *binder, const struct mention *mention)
{
    struct arena *arena = binder->arena;
    struct span name = span_of(mention->name);
    struct strings alike = {0};
    struct regex_match part;

    if (mention->form != MENTION_NAME || !mention->is_marked || mention->passage->is_code)
        return alike;

    struct span text = mention->passage->text;

    /* A function that was private may have been made public. */
    if (*name.data == '_' && span_starts_with(span_slice(text, mention->end, text.length), "("))
        ARRAY_PUSH(arena, &alike, name.data + 1);
    for (size_t from = 0;
         regex_find(&part, binder_pattern(binder, "name-part"), name, from) == REGEX_MATCH;
         from = part.end) {
        const char *rest = name.data + part.end;

        if (!*rest)
            break;
        if (part.start > 0)
            ARRAY_PUSH(arena, &alike,
                       arena_printf(arena, "%.*s%s", (int)part.start, name.data, rest));
        if (rest[-1] == 's')
            ARRAY_PUSH(arena, &alike,
                       arena_printf(arena, "%.*s%s", (int)part.end - 1, name.data, rest));
        else
            ARRAY_PUSH(arena, &alike,
                       arena_printf(arena, "%.*ss%s", (int)part.end, name.data, rest));
    }
    return alike;
}

/* Returns where the project has a name of its own that differs in one part. */
static struct binding find_near_miss(struct binder *binder, const struct mention *mention)
{
    struct strings alike = names_much_like(binder, mention);
    struct mention other = *mention;

    ARRAY_EACH (name, &alike) {
        other.name = *name;

        struct binding found = bind_name(binder, &other, NOW);

        if (found.outcome == BINDING_HOLDS && found.is_firm &&
            found.file->purpose == PURPOSE_LIVE && binder_matches(binder, "name", span_of(*name)))
            return found;
    }
    return (struct binding){.outcome = BINDING_ABSENT};
}

/* Returns the file of source that the sentence gives as the name's place, or NULL. */
static const char *source_given(struct binder *binder, const struct mention *name)
{
    const struct mention *path = place_given(binder, name);

    return path && path->anchor.state == ANCHOR_HOLDS && language_of(path->anchor.file)
               ? path->anchor.file
               : NULL;
}

static bool is_in_live_source_in_any_spelling(struct binder *binder, const char *name)
{
    struct file_versions files = word_index_find(binder->words, name, NOW);

    return files.count && files.items[0]->file->purpose == PURPOSE_LIVE;
}

/* Whether a fact's first name, such as `RefundJob`, ends as several files of the project do. */
static bool is_named_like_own_types(struct binder *binder, const struct mention *mention)
{
    enum { LEAST_ALIKE = 3 };
    struct regex_match last;
    size_t alike = 0;

    if (mention->passage->role != ROLE_FACT || !mention_is_subject(mention) ||
        regex_find(&last, binder_pattern(binder, "type-name"), span_of(mention->name), 0) !=
            REGEX_MATCH)
        return false;

    const char *ending =
        arena_printf(binder->arena, "%s.", span_copy(binder->arena, last.groups[1]));

    ARRAY_EACH (file, &binder->tree.files)
        alike += (*file)->purpose == PURPOSE_LIVE && strcasestr((*file)->name, ending) &&
                 tree_version(*file, NOW);
    return alike >= LEAST_ALIKE;
}

/* A name that never bound is dead only where the note plainly means one of the project's own. */
static void settle_unbound(struct binder *binder, const struct mention *mention,
                           struct anchor *anchor)
{
    if (mention->is_guess || binder_matches(binder, "made-up", span_of(mention->name)))
        return;
    /* "`SHOP_HOST` / `_PORT`" leaves out what the two names share. */
    if (*mention->name == '_' && isupper((unsigned char)mention->name[1]))
        return;
    anchor->level = LEVEL_MISSING;
    anchor->why = "is not in the source";
    /* `os.Open` is a name of whatever stands before the dot. */
    if (mention->passage->is_code || passage_is_generic(binder, mention->passage) ||
        (mention->start > 0 && mention->passage->text.data[mention->start - 1] == '.'))
        return;

    struct binding near = find_near_miss(binder, mention);
    const char *place = source_given(binder, mention);

    if (near.outcome == BINDING_HOLDS) {
        anchor->level = LEVEL_DEAD;
        anchor->now = near.name;
        anchor->evidence = arena_printf(binder->arena, "%s:%zu", near.file->path, near.line);
        anchor->why = arena_printf(binder->arena, "is not in the source, but %s is", near.name);
    } else if (is_in_live_source_in_any_spelling(binder, mention->name)) {
        return;
    } else if (place) {
        anchor->level = LEVEL_DEAD;
        anchor->evidence = anchor->file = place;
        anchor->name = mention->name;
        anchor->why = arena_printf(binder->arena, "is not in %s, nor in any other source", place);
    } else if (is_listed_among_own(binder, mention) || is_named_like_own_types(binder, mention) ||
               (anchor->kind == ANCHOR_SYMBOL && has_own_family(binder, mention))) {
        anchor->level = LEVEL_DEAD;
        anchor->why = "is not in the source, though others like it are";
    }
}

/* Whether it was imported, or was a key of some settings. */
static bool was_brought_in(struct binder *binder, const struct case_file *found)
{
    struct span text = tree_text(&binder->tree, tree_version(found->then.file, found->when));
    struct span line = text_line_around(text, found->then.offset);

    return binder_matches(binder, "brings-in", line);
}

static bool is_item_of_a_list(const struct mention *mention)
{
    ARRAY_EACH (other, &mention->passage->mentions)
        if ((*other)->form == MENTION_MEMBER && (*other)->start == mention->start)
            return true;
    return false;
}

/* Whether the file that spelled out `SHOP_LOG_LEVEL` now has "shop" and "LOG_LEVEL", to be joined.
 */
static bool is_spelled_in_parts(struct binder *binder, const struct case_file *found)
{
    struct file_version *version = tree_version(found->then.file, NOW);
    const char *name = found->mention->name, *rest = strchr(name, '_');

    if (!version || !rest)
        return false;

    struct span text = tree_text(&binder->tree, version);

    return span_contains(text, arena_printf(binder->arena, "\"%s\"", rest + 1)) &&
           strcasestr(text.data, arena_printf(binder->arena, "\"%.*s", (int)(rest - name), name));
}

/* Whether the name that the project once had may be the note's only by chance. */
static bool may_be_a_namesake(struct binder *binder, const struct case_file *found,
                              enum anchor_kind kind)
{
    const struct mention *mention = found->mention;
    const struct note_passage *passage = mention->passage;
    bool is_sample = passage->is_code && !passage->claim;
    bool was_declared = found->then.is_exact;

    /* Skills are full of worked examples, which stay good when their names are gone. */
    if (passage_is_generic(binder, passage))
        return true;
    /* A word of a sample of code happened to stand in some string. */
    if (is_sample && !was_declared && kind != ANCHOR_VARIABLE &&
        !is_quoted_at(passage->text, mention->start, mention->end))
        return true;
    if (is_sample && !passage_speaks_for(binder, passage, found->then.file))
        return true;
    /* Tests and scripts are full of names that they only try out or look for. */
    if (is_sample && !strcasestr(passage->folder, "test") &&
        (found->then.file->purpose == PURPOSE_TEST ||
         (kind != ANCHOR_VARIABLE && text_ends_with(found->then.file->name, ".sh"))))
        return true;
    if (mention->is_marked || mention_is_subject(mention) || is_item_of_a_list(mention) ||
        inline_is_code_at(passage->text, mention->start))
        return false;
    /* In passing, a short name is as often a library's, or one that the writer made up. */
    return binder_matches(binder, "short-name", span_of(mention->name)) &&
           (!passage->is_code || !was_declared);
}

/* Whether the note says that the project has the name, whoever defined it. */
static bool is_said_to_be_used(struct binder *binder, const struct case_file *found)
{
    const struct mention *mention = found->mention;

    if (!(mention->is_marked || mention_is_subject(mention)) || !found->is_as_written ||
        mention->passage->is_code || passage_is_generic(binder, mention->passage))
        return false;
    if (mention->passage->role == ROLE_FACT && was_brought_in(binder, found))
        return true;
    return source_given(binder, mention) || is_listed_among_own(binder, mention) ||
           has_own_family(binder, mention);
}

/* Whether a folder above the file is gone, and a package of its name is depended on instead. */
static bool went_to_a_dependency(struct binder *binder, const struct tree_entry *file)
{
    for (const struct tree_entry *above = file->parent; above->parent && !tree_exists(above, NOW);
         above = above->parent)
        if (declarations_at(binder, DECLARED_DEPENDENCY, package_key(binder->arena, above->name),
                            NOW)
                .count)
            return true;
    return false;
}

static void settle_name(struct binder *binder, const struct case_file *found, struct anchor *anchor)
{
    const struct mention *mention = found->mention;

    if (found->when == NO_MOMENT) {
        if (found->now.outcome == BINDING_ABSENT || is_listed_among_own(binder, mention))
            settle_unbound(binder, mention, anchor);
        return;
    }
    if (binder_matches(binder, "name-of-a-style", span_of(mention->name)) ||
        (anchor->kind == ANCHOR_VARIABLE && is_spelled_in_parts(binder, found)))
        return;

    /* What the project only used may be a library's, and as real as ever. */
    bool was_own = found->then.is_firm && !may_be_a_namesake(binder, found, anchor->kind);

    if ((was_own || (anchor->kind != ANCHOR_VARIABLE && is_said_to_be_used(binder, found))) &&
        !went_to_a_dependency(binder, found->then.file))
        anchor->level = LEVEL_DEAD;
    else
        anchor->level = mention->is_marked || found->then.is_firm ? LEVEL_SUSPECT : LEVEL_MISSING;
    anchor->why = arena_printf(binder->arena, "is no longer in the source; it was in %s",
                               found->then.file->path);
}

const struct mention_rules rules_for_names = {ANCHOR_SYMBOL, true, bind_name, settle_name};
