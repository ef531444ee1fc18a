/* Dependencies, and the versions of them, of languages and of the project itself. */
#include "anchor/bind/collections.h"
#include "anchor/binding.h"
#include "world/language.h"

#include <stdlib.h>
#include <string.h>

/* A lone number that is further than this from the major version is probably no version. */
enum { MOST_MAJORS_APART = 4, LONGEST_STATEMENT = 250, LONGEST_LABELLED = 40 };
/* More files than this do not name a package only in passing. */
enum { MOST_PASSING_USES = 2 };

static struct binding bind_dependency(struct binder *binder, const struct mention *mention,
                                      moment when)
{
    static const enum declared_kind kinds[] = {DECLARED_DEPENDENCY, DECLARED_PROGRAM,
                                               DECLARED_RUNTIME, DECLARED_TOOLCHAIN};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct declaration_list list = declarations_at(binder, kinds[i], mention->name, when);

        /* In prose, a program's name is the project's, which says nothing. */
        if (!list.count || (kinds[i] == DECLARED_PROGRAM && !mention->is_marked))
            continue;

        struct binding found = binding_of_declaration(list.items, BINDING_HOLDS);

        found.value = NULL;
        found.is_firm = found.file->purpose != PURPOSE_DOCUMENT &&
                        (kinds[i] == DECLARED_DEPENDENCY || kinds[i] == DECLARED_PROGRAM ||
                         strstr(found.file->name, "compose."));
        return found;
    }
    return (struct binding){.outcome = BINDING_ABSENT};
}

/* Whether it has the whole name that a manifest would give it, or is listed among packages. */
static bool is_given_as_dependency(struct binder *binder, const struct mention *mention)
{
    struct span text = mention_text(mention);

    if (memchr(text.data, '/', text.length))
        return !source_still_says(binder, span_copy(binder->arena, text), false);
    return mention_is_subject(mention) && is_listed_among_own(binder, mention);
}

/* Whether source imports it, or a script or some settings name it. A word in a message is no use.
 */
static bool is_still_used(struct binder *binder, const char *name)
{
    struct file_versions files = word_index_find(binder->words, name, NOW);
    size_t live = 0;

    ARRAY_EACH (version, &files) {
        if ((*version)->file->purpose != PURPOSE_LIVE)
            break;

        struct span text = tree_text(&binder->tree, *version);
        const struct language *language = language_of((*version)->file->path);
        const char *at = strcasestr(text.data, name);

        if (at && (++live > MOST_PASSING_USES || !language || language->is_settings ||
                   language->syntax == SYNTAX_HASH_COMMENTS))
            return true;
        for (; at; at = strcasestr(at + 1, name))
            if (binder_matches(binder, "uses-package",
                               text_line_around(text, (size_t)(at - text.data))))
                return true;
    }
    return false;
}

static void settle_dependency(struct binder *binder, const struct case_file *found,
                              struct anchor *anchor)
{
    struct span text = found->mention->passage->text;

    if (found->when == NO_MOMENT || !found->then.is_firm ||
        passage_is_generic(binder, found->mention->passage) ||
        declarations_are_in_doubt(binder, found->then.file))
        return;
    /* "Guard clauses come first" does not speak of the package Guard. */
    if (!found->mention->is_marked &&
        binder_matches(binder, "opens-sentence", span_slice(text, 0, found->mention->start)) &&
        binder_matches(binder, "qualifies-noun",
                       span_slice(text, found->mention->end, text.length)))
        return;
    /* It may still come with another package, or be installed in some other way. */
    if (!is_given_as_dependency(binder, found->mention) && is_still_used(binder, anchor->text)) {
        if (!found->mention->is_marked)
            return;
        anchor->level = LEVEL_SUSPECT;
    } else {
        /* A line that names it after it has gone knows that, as a rule. */
        anchor->level = found->is_as_written || is_given_as_dependency(binder, found->mention)
                            ? LEVEL_DEAD
                            : LEVEL_SUSPECT;
    }
    anchor->why = arena_printf(binder->arena, "is no longer in %s", found->then.file->path);
}

const struct mention_rules rules_for_dependencies = {ANCHOR_DEPENDENCY, false, bind_dependency,
                                                     settle_dependency};

/* Returns the number that the text starts with, or 0. */
static long number_at(const char *text)
{
    enum { LARGEST = 1000000000 };
    long number = strtol(text, NULL, 10);

    return number < LARGEST ? number : LARGEST;
}

static struct span lowest_of(const char *range)
{
    for (const char *at = range; *at; at++) {
        if (*at == '<' || *at == '!')
            at += strcspn(at, ",") - 1;
        else if (is_letter(*at) && *at != 'v')
            break;
        else if (is_digit(*at))
            return (struct span){at, strspn(at, "0123456789._")};
    }
    return (struct span){0};
}

static size_t parts_of(struct span version)
{
    size_t parts = 1;

    for (size_t i = 1; i + 1 < version.length; i++)
        parts += !is_digit(version.data[i]);
    return parts;
}

bool version_compare(int *order, struct span *lowest, const char *version, const char *range)
{
    struct span low = lowest_of(text_or(range, ""));
    const char *other = low.data;

    if (!low.data)
        return false;
    while (!is_digit(low.data[low.length - 1]))
        low.length--;
    if (lowest)
        *lowest = low;
    *order = 0;
    while (!*order && is_digit(*version) && other < low.data + low.length) {
        char *version_end, *other_end;
        unsigned long a = strtoul(version, &version_end, 10), b = strtoul(other, &other_end, 10);

        *order = COMPARE(a, b);
        version = version_end + (*version_end == '.');
        other = other_end + 1;
    }
    return true;
}

/* Returns what one declaration says of the mention. */
static struct binding judge_version(const struct mention *mention,
                                    const struct declaration *declaration)
{
    const struct declared *declared = declaration->declared;
    struct binding binding = binding_of_declaration(declaration, BINDING_DIFFERS);
    bool is_least = mention->number.bound == VALUE_AT_LEAST,
         is_runtime = declared->kind == DECLARED_RUNTIME;
    struct span lowest;
    int order;

    if (!version_compare(&order, &lowest, mention->value, declared->value))
        return (struct binding){.outcome = BINDING_ABSENT};

    bool allows_later =
        is_runtime || strpbrk(declared->value, ">") ||
        (strpbrk(declared->value, "^~") && number_at(mention->value) == number_at(lowest.data));

    if (order == 0) {
        binding.outcome = BINDING_HOLDS;
        binding.is_exact = parts_of(span_of(mention->value)) <= parts_of(lowest) ||
                           text_ends_with(mention->value, ".0");
        /* "Node 22+" says what is needed, which is not what happens to be used. */
        binding.is_exact &= !is_least || declared->kind != DECLARED_TOOLCHAIN;
    } else if (order < 0 && is_least && !is_runtime) {
        binding.outcome = BINDING_HOLDS;
        binding.is_firm = false;
    } else if (order > 0 && allows_later && !(is_least && is_runtime)) {
        binding.outcome = BINDING_UNSURE;
    }
    return binding;
}

/* For the upper end of "3.10 - 3.13", which `<3.14` agrees with, and for "<3.14" itself. */
static struct binding bind_highest(struct binder *binder, const struct mention *mention,
                                   moment when)
{
    struct declaration_list list = declarations_at(binder, DECLARED_RUNTIME, mention->name, when);
    const struct declaration *top = NULL;

    ARRAY_EACH (declaration, &list)
        if (declaration->version->file->parent == binder->tree.root)
            top = declaration;
    if (!top)
        return (struct binding){.outcome = BINDING_UNSURE};

    const char *limit = strchr(text_or(top->declared->value, ""), '<'),
               *dot = strrchr(mention->value, '.');
    const char *next = arena_printf(binder->arena, "%.*s.%ld", (int)(dot - mention->value),
                                    mention->value, number_at(dot + 1) + 1);
    bool is_below = strchr(span_copy(binder->arena, span_slice(mention->passage->text,
                                                               mention->start - 2, mention->start)),
                           '<');
    int order = 1;

    if (limit)
        version_compare(&order, NULL, is_below || limit[1] == '=' ? mention->value : next,
                        limit + 1);
    return binding_of_declaration(top, order == 0 ? BINDING_HOLDS : BINDING_DIFFERS);
}

/* Returns the declarations in the manifests that the mention's line names; all, if it names none.
 */
static struct declaration_list those_named(struct binder *binder, const struct mention *mention,
                                           struct declaration_list all)
{
    struct declaration_list named = {0};

    ARRAY_EACH (declaration, &all)
        ARRAY_EACH (other, &mention->passage->mentions)
            if ((*other)->form == MENTION_PATH && strchr((*other)->name, '/') &&
                text_equal((*other)->name, declaration->version->file->path))
                ARRAY_PUSH(binder->arena, &named, *declaration);
    return named.count ? named : all;
}

/* `is_alone` says that no other manifest declares the same thing. */
static bool speaks_for(const struct declaration *declaration, const struct mention *mention,
                       bool is_alone)
{
    const struct tree_entry *file = declaration->version->file;
    bool is_beside_the_note = text_equal(file->parent->path, mention->passage->folder);

    if (file->purpose != PURPOSE_LIVE && !is_beside_the_note)
        return false;
    /* A range is what a manifest asks for, and not what was installed. */
    if (mention->number.bound == VALUE_ROUGHLY && text_ends_with(file->name, ".lock"))
        return false;
    return *mention->name || is_beside_the_note || !*file->parent->path || is_alone;
}

static struct binding bind_version(struct binder *binder, const struct mention *mention,
                                   moment when)
{
    static const enum declared_kind kinds[] = {DECLARED_VERSION, DECLARED_RUNTIME,
                                               DECLARED_DEPENDENCY, DECLARED_TOOLCHAIN};
    struct binding best = {.outcome = BINDING_ABSENT};
    struct binding allowing = {0}; /* a range that has room for it */
    bool all_agree = true, has_runtime = false;

    if (mention->number.bound == VALUE_AT_MOST)
        return bind_highest(binder, mention, when);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct declaration_list list =
            those_named(binder, mention, declarations_at(binder, kinds[i], mention->name, when));

        /* `golang:1.22` is an image, whatever the language's own manifest allows. */
        if (mention->is_marked && kinds[i] != DECLARED_TOOLCHAIN)
            continue;
        /* What is needed is for the manifest to say, where one does. */
        if (has_runtime && mention->number.bound == VALUE_AT_LEAST)
            break;
        ARRAY_EACH (declaration, &list) {
            struct binding found = speaks_for(declaration, mention, list.count == 1)

                                       ? judge_version(mention, declaration)
                                       : (struct binding){.outcome = BINDING_ABSENT};

            if (found.outcome == BINDING_ABSENT)
                continue;
            has_runtime |= kinds[i] == DECLARED_RUNTIME;
            if (found.outcome == BINDING_UNSURE)
                allowing = found;
            all_agree &= found.outcome == BINDING_HOLDS && found.is_firm;
            if (found.outcome == BINDING_DIFFERS && best.outcome == BINDING_DIFFERS)
                best.is_exact &= text_equal(found.value, best.value);
            else if (found.outcome == BINDING_DIFFERS)
                found.is_exact = true;
            if (found.outcome > best.outcome)
                best = found;
        }
    }
    if (best.outcome == BINDING_HOLDS) {
        best.is_exact &= all_agree;
        return best;
    }
    /* That is too little to vouch for it today, but shows that it was right once. */
    if (allowing.file && when != NOW) {
        allowing.outcome = BINDING_HOLDS;
        return allowing;
    }
    if (allowing.file || best.outcome == BINDING_ABSENT)
        return (struct binding){.outcome = BINDING_UNSURE};
    return best;
}

/* Returns as many parts of the version as the mention had. */
static const char *restate_version(struct arena *arena, const char *said, struct span version)
{
    char *text = span_copy(arena, version);
    size_t parts = parts_of(span_of(said));

    for (char *at = text; *at; at++) {
        if (is_digit(*at))
            continue;
        *at = --parts ? '.' : '\0';
        if (!parts)
            break;
    }
    return text;
}

/* "Use iterators (Go 1.23+)" says since when that can be done. */
static bool is_aside(struct binder *binder, const struct mention *mention)
{
    struct span text = mention->passage->text;

    return mention->holder &&
           text_ends_with(span_copy(binder->arena, span_slice(text, 0, mention->start)),
                          arena_printf(binder->arena, "(%s ", mention->holder)) &&
           binder_matches(binder, "closes-aside", span_slice(text, mention->end, text.length));
}

/* Whether the project's own version was once this one. A note's own may well be 1.0.0 too. */
static bool was_own_version(struct binder *binder, const struct case_file *found)
{
    const char *value = found->mention->value;

    return !*found->mention->name && parts_of(span_of(value)) > 2 &&
           !text_ends_with(value, ".0.0") &&
           manifest_once_declared(binder, found->now.file, DECLARED_VERSION, value);
}

/* Whether its line names some other file, which gives just this version. */
static bool is_in_a_named_file(struct binder *binder, const struct case_file *found)
{
    ARRAY_EACH (other, &found->mention->passage->mentions) {
        if ((*other)->form != MENTION_PATH)
            continue;

        struct file_version *version = tree_version(mentioned_entry(binder, *other), NOW);

        if (version && version->file != found->now.file && strchr(found->mention->value, '.') &&
            text_find_word(&(size_t){0}, tree_text(&binder->tree, version), found->mention->value))
            return true;
    }
    return false;
}

/* Whether the version is named for what came with it, or in the story of some fault. For one that
 * the manifest had when the line was written, only its own sentence can say so. */
static bool is_in_a_story(struct binder *binder, const struct case_file *found)
{
    const struct mention *mention = found->mention;
    struct span text = mention->passage->text;
    bool was_exact = found->is_as_written && found->then.is_exact;

    if (binder_matches(binder, "version-story",
                       was_exact ? mention_sentence(binder, mention) : text))
        return true;
    return !(was_exact && mention->passage->role == ROLE_FACT) &&
           mention->number.bound == VALUE_AT_LEAST &&
           binder_matches(binder, "since-then", span_slice(text, mention->end, text.length));
}

static void settle_version(struct binder *binder, const struct case_file *found,
                           struct anchor *anchor)
{
    const struct mention *mention = found->mention;
    bool was_bound =
        found->when != NO_MOMENT ? found->then.is_firm : was_own_version(binder, found);
    struct span lowest;
    int order;

    if (declarations_are_in_doubt(binder, found->now.file) || is_in_a_named_file(binder, found))
        return;
    if (mention->number.bound == VALUE_AT_MOST && was_bound) {
        anchor->level = LEVEL_DEAD;
        anchor->why = arena_printf(binder->arena, "is not the limit in %s, which has %s",
                                   found->now.file->path, found->now.value);
    }
    if (mention->number.bound == VALUE_AT_MOST ||
        !version_compare(&order, &lowest, mention->value, found->now.value))
        return;
    if (!was_bound && labs(number_at(mention->value) - number_at(lowest.data)) > MOST_MAJORS_APART)
        return;

    /* Here an old version is often no statement of what is used. */
    bool is_told =
        passage_is_generic(binder, mention->passage) ||
        (mention->passage->role == ROLE_RULE && mention->passage->text.length > LONGEST_LABELLED) ||
        (mention->passage->is_code && !mention->passage->claim) ||
        mention->passage->text.length > LONGEST_STATEMENT;

    bool is_plain = (was_bound && !passage_is_generic(binder, mention->passage)) ||
                    (*mention->name && order < 0 && !is_told);

    anchor->level = is_plain && !is_aside(binder, mention) && !is_in_a_story(binder, found)
                        ? LEVEL_DEAD
                        : LEVEL_SUSPECT;
    anchor->now = restate_version(binder->arena, mention->value, lowest);
    anchor->why = arena_printf(binder->arena, "is not the version in %s, which has %s",
                               found->now.file->path, found->now.value);
    /* From `>=2.0` nobody can tell which version is used. */
    if (found->now.is_exact &&
        (mention->number.bound == VALUE_AT_LEAST || !strchr(found->now.value, '>')))
        anchor->fix = anchor->now;
}

const struct mention_rules rules_for_versions = {ANCHOR_VERSION, false, bind_version,
                                                 settle_version};
