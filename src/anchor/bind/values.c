/* Values: of a setting that a note names, and numbers that only the words around them explain. */
#include "anchor/bind/number_places.h"
#include "anchor/binding.h"
#include "world/keys.h"
#include "world/language.h"
#include "world/secret.h"
#include "world/symbols.h"

#include <string.h>

/* A name that more files have is too common to be one setting. */
enum { MOST_FILES_READ = 40, MOST_CANDIDATES = 12 };
enum { SAMPLED_VERSIONS = 8, LEAST_RARE_NUMBER = 100 };

static bool agrees(struct binder *binder, const struct mention *mention, const char *name,
                   const char *value)
{
    if (mention->number.digits)
        return value_stands_in(binder->arena, &mention->number, value, name);
    return values_same(binder->arena, mention->value, value);
}

/* Adds one file's definitions of a name to what has been found. It holds if any of them agrees, and
 * is exact while they all have one value. */
static void add_definitions(struct binding *best, struct binder *binder,
                            const struct mention *mention, struct file_version *version,
                            const char *name)
{
    if (!version || version->file->purpose != PURPOSE_LIVE || secret_path(version->file->path))
        return;

    struct definitions definitions =
        symbol_definitions(binder->arena, tree_text(&binder->tree, version), name);
    const struct language *language = language_of(version->file->path);

    ARRAY_EACH (definition, &definitions) {
        /* A number within a longer string, such as a range of versions, is not its value. */
        if (!definition->value ||
            (mention->form == MENTION_QUANTITY && !is_digit(*definition->value)))
            continue;

        struct binding found = {
            .outcome =
                agrees(binder, mention, name, definition->value) ? BINDING_HOLDS : BINDING_DIFFERS,
            .is_firm = (definition->is_constant || definition->is_default) && language &&
                       !language->is_settings,
            .is_exact = !best->file || (best->is_exact &&
                                        values_same(binder->arena, best->value, definition->value)),
            .file = version->file,
            .line = definition->line,
            .offset = definition->offset,
            .name = name,
            .value = definition->value,
        };

        if (found.outcome > best->outcome ||
            (found.outcome == best->outcome && found.is_firm && !best->is_firm))
            *best = found;
        best->is_exact = found.is_exact;
    }
}

static struct binding bind_setting(struct binder *binder, const struct mention *mention,
                                   moment when)
{
    struct file_versions files = word_index_find(binder->words, mention->name, when), named = {0};
    struct binding best = {.outcome = BINDING_UNSURE};

    ARRAY_EACH (version, &files)
        ARRAY_EACH (other, &mention->passage->mentions)
            if ((*other)->form <= MENTION_LINK &&
                text_ends_with((*version)->file->path, (*other)->name))
                ARRAY_PUSH(binder->arena, &named, *version);
    if (named.count)
        files = named;
    else if (!binder_matches(binder, "name", span_of(mention->name)) &&
             !strchr(mention->name, '-') &&
             !binder_matches(binder, "capitals", span_of(mention->name)))
        return best;
    while (files.count && files.items[files.count - 1]->file->purpose != PURPOSE_LIVE)
        files.count--;
    if (files.count > MOST_FILES_READ)
        return best;
    tree_load(&binder->tree, &files);
    ARRAY_EACH (version, &files)
        add_definitions(&best, binder, mention, *version, mention->name);

    /* A library for settings reads `LOG_LEVEL` into `log_level`, whose default is the one meant. */
    struct binding lower = {.outcome = BINDING_UNSURE};

    if (binder_matches(binder, "variable", span_of(mention->name)))
        ARRAY_EACH (version, &files)
            if (binder_matches_in(binder, "sets-prefix", *version)->count)
                add_definitions(&lower, binder, mention, *version,
                                text_lower(binder->arena, mention->name));
    return lower.outcome == BINDING_UNSURE ? best : lower;
}

/* Follows the place that agreed then to today. */
static struct binding follow_place(struct binder *binder, const struct case_file *found)
{
    const struct tree_entry *file = found->then.file;
    struct binding now = {.outcome = BINDING_UNSURE};
    bool is_sure;

    if (!tree_version(file, NOW))
        file = moved_to(&is_sure, binder, file);
    add_definitions(&now, binder, found->mention, tree_version(file, NOW), found->then.name);
    if (now.outcome == BINDING_UNSURE && text_equal(found->now.name, found->then.name))
        return found->now;
    return now;
}

/* A value is often copied from an older text, so that it was wrong already when it was written. A
 * bare small number has been the value of most things, and so has `false`. */
static bool was_its_value(struct binder *binder, const struct case_file *found)
{
    const struct mention *mention = found->mention;
    const struct file_versions *all = &found->now.file->versions;
    struct file_versions sample = {0};
    struct binding then = {.outcome = BINDING_UNSURE};

    if (mention->form == MENTION_QUANTITY
            ? mention->number.unit == UNIT_NONE && mention->number.number < LEAST_RARE_NUMBER
            : binder_matches(binder, "truth-value", span_of(mention->value)))
        return false;
    for (size_t i = 1; i < all->count; i += all->count / SAMPLED_VERSIONS + 1)
        ARRAY_PUSH(binder->arena, &sample, all->items[i]);
    tree_load(&binder->tree, &sample);
    ARRAY_EACH (version, &sample)
        add_definitions(&then, binder, mention, *version, found->now.name);
    return then.outcome == BINDING_HOLDS;
}

/* Whether the line has today's value too, as in "2 in tests, 10 in production". */
static bool is_given_beside(struct binder *binder, const struct mention *mention,
                            const struct binding *now)
{
    ARRAY_EACH (other, &mention->passage->mentions)
        if (mention->form == MENTION_QUANTITY && (*other)->form == MENTION_QUANTITY &&
            agrees(binder, *other, now->name, now->value))
            return true;
    return false;
}

static bool names_the_file(const struct mention *mention, const struct tree_entry *file)
{
    ARRAY_EACH (other, &mention->passage->mentions)
        if ((*other)->form <= MENTION_LINK && text_equal((*other)->anchor.file, file->path))
            return true;
    return false;
}

/* For a value that the setting never had. `before` is the passage up to it. */
static bool is_plainly_misstated(struct binder *binder, const struct mention *mention,
                                 struct span before, const char *value)
{
    /* A 0 often stands for "not set". */
    if (passage_is_generic(binder, mention->passage) || text_equal(value, "0"))
        return false;
    if (!binder_matches(binder, "like-values",
                        span_of(arena_printf(binder->arena, "%s %s", mention->value, value))))
        return false;
    return binder_matches(binder, "ends-in-default", before) ||
           (mention->number.digits && mention->passage->role == ROLE_FACT &&
            binder_matches(binder, "says-its-value", before));
}

static void settle_value(struct binder *binder, const struct case_file *found,
                         struct anchor *anchor)
{
    const struct mention *mention = found->mention;
    bool is_said = mention->is_marked || mention->form == MENTION_QUANTITY;
    struct span before = span_slice(mention->passage->text, 0, mention->start);
    struct binding now = found->now;
    bool was_so = found->when != NO_MOMENT;

    if (was_so)
        now = follow_place(binder, found);
    else if (is_said && now.is_exact && was_its_value(binder, found))
        was_so = true;
    else if (!mention->is_marked || !now.is_firm)
        return;
    if (now.outcome != BINDING_DIFFERS || !now.is_exact)
        return;
    /* A word in the place of a number is a key or a variable that holds the value. */
    if (strchr(now.value, '$') || (mention->number.digits && !strpbrk(now.value, "0123456789")))
        return;
    /* A workflow, or another package than the note's, gives a value only for its own use. */
    if (!names_the_file(mention, now.file) &&
        (text_starts_with(now.file->path, ".github/") ||
         !passage_speaks_for(binder, mention->passage, now.file)))
        return;
    /* `dry_run: false` is more often an argument of one call than a setting. */
    if (binder_matches(binder, "truth-value", span_of(now.value)) && !now.is_firm &&
        keys_format_of(now.file->path) == KEYS_NONE)
        return;
    /* `PORT=80` may only show how to set it; "`PORT` is 80" says what it is. */
    bool is_plain = was_so ? (is_said || now.is_firm || names_the_file(mention, now.file)) &&
                                 !binder_matches(binder, "tells-to-set", before)
                           : is_plainly_misstated(binder, mention, before, now.value);

    anchor->level =
        is_plain && !is_given_beside(binder, mention, &now) ? LEVEL_DEAD : LEVEL_SUSPECT;
    anchor->file = now.file->path;
    anchor->evidence = arena_printf(binder->arena, "%s:%zu", now.file->path, now.line);
    anchor->now = now.value;
    anchor->why =
        arena_printf(binder->arena, "is not the value of %s, which is now %s", now.name, now.value);
    if (found->when == NO_MOMENT)
        return;
    if (mention->number.digits)
        anchor->fix =
            value_restate(binder->arena, &mention->number, found->then.value, now.value, now.name);
    else if (!strpbrk(now.value, " `|<>*\\"))
        anchor->fix = now.value;
}

const struct mention_rules rules_for_settings = {ANCHOR_VALUE, true, bind_setting, settle_value};

struct named_numbers {
    ARRAY_OF(const struct number_place *);
};

/* Returns today's names of numbers that share the most words with the text around this one: two at
 * least, and all but one of their own. */
static struct named_numbers candidates_for(struct binder *binder, const struct mention *mention)
{
    enum { REACH = 70 };
    struct span text = mention->passage->text;
    size_t end = mention->end + REACH < text.length ? mention->end + REACH : text.length;
    struct strings words = stems_of(
        binder->arena, span_slice(text, mention->start > REACH ? mention->start - REACH : 0, end));
    struct named_numbers found = {0};

    ARRAY_EACH (word, &words) {
        struct number_places places = number_places_with(binder, *word);

        ARRAY_EACH (place, &places) {
            const struct strings *stems = &(*place)->name_stems;
            const char *first_shared = NULL;
            size_t shared = 0;

            ARRAY_EACH (stem, stems)
                if (strings_contain(&words, *stem) && !shared++)
                    first_shared = *stem;
            if (text_equal(first_shared, *word) && shared >= 2 && shared + 1 >= stems->count)
                ARRAY_PUSH(binder->arena, &found, *place);
        }
    }
    return found;
}

static struct binding bind_quantity(struct binder *binder, const struct mention *mention,
                                    moment when)
{
    struct named_numbers candidates = candidates_for(binder, mention);
    struct binding best = {.outcome = BINDING_UNSURE};
    struct file_versions files = {0};

    if (candidates.count > MOST_CANDIDATES)
        return best;
    ARRAY_EACH (candidate, &candidates)
        if (tree_version((*candidate)->version->file, when))
            ARRAY_PUSH(binder->arena, &files, tree_version((*candidate)->version->file, when));
    tree_load(&binder->tree, &files);
    ARRAY_EACH (candidate, &candidates)
        add_definitions(&best, binder, mention, tree_version((*candidate)->version->file, when),
                        (*candidate)->name);
    /* Nothing but shared words ties the number to the name, which is too little to measure by. */
    best.is_exact &= best.outcome != BINDING_HOLDS;
    return best;
}

const struct mention_rules rules_for_quantities = {ANCHOR_VALUE, false, bind_quantity,
                                                   settle_value};

/* Today a port holds wherever live text has its number. In the past it must have been a port. */
static struct binding bind_port(struct binder *binder, const struct mention *mention, moment when)
{
    struct file_versions files = word_index_find(binder->words, mention->name, when);
    struct binding found = {.outcome = BINDING_ABSENT};

    ARRAY_EACH (version, &files) {
        if ((*version)->file->purpose != PURPOSE_LIVE)
            break;

        struct span text = tree_text(&binder->tree, *version);

        for (size_t at = 0; text_find_word(&at, text, mention->name); at++) {
            if (binder_matches(binder, "sets-port", text_line_around(text, at)))
                return (struct binding){.outcome = BINDING_HOLDS,
                                        .is_firm = true,
                                        .file = (*version)->file,
                                        .line = text_line_at(text, at),
                                        .name = mention->name};
            found.outcome = BINDING_UNSURE;
        }
    }
    return found;
}

static void settle_port(struct binder *binder, const struct case_file *found, struct anchor *anchor)
{
    if (found->when == NO_MOMENT || passage_is_generic(binder, found->mention->passage))
        return;
    anchor->level = LEVEL_DEAD;
    anchor->why = arena_printf(binder->arena, "is no longer a port in the source; it was in %s",
                               found->then.file->path);
}

const struct mention_rules rules_for_ports = {ANCHOR_VALUE, true, bind_port, settle_port};
