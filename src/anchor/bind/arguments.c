/* The subcommands and flags of a project's own programs. */
#include "anchor/binding.h"
#include "world/language.h"

#include <ctype.h>
#include <string.h>

enum { MOST_FILES_READ = 400, LINES_ABOVE = 4 };

/* Returns `dry-run` as it is, and as `dry_run`, `dryRun` and `DryRun`. */
static struct strings spellings_of(struct arena *arena, const char *name)
{
    char *snake = arena_strdup(arena, name), *camel = arena_alloc(arena, strlen(name) + 1), *pascal;
    struct strings spellings = {0};
    size_t length = 0;

    for (size_t i = 0; name[i]; i++) {
        if (name[i] == '-' || name[i] == '_')
            snake[i] = '_';
        else if (i > 0 && snake[i - 1] == '_')
            camel[length++] = (char)toupper((unsigned char)name[i]);
        else
            camel[length++] = name[i];
    }
    pascal = arena_strdup(arena, camel);
    *pascal = (char)toupper((unsigned char)*pascal);
    ARRAY_PUSH(arena, &spellings, name);
    ARRAY_PUSH(arena, &spellings, snake);
    ARRAY_PUSH(arena, &spellings, camel);
    ARRAY_PUSH(arena, &spellings, pascal);
    strings_sort_unique(&spellings);
    return spellings;
}

/* A word in a file, with the rest of its line on either side and the lines just above. */
struct word_site {
    struct span text, above, before, after;
};

static struct word_site site_at(struct span text, size_t start, size_t end)
{
    struct span line = text_line_around(text, start);
    size_t line_start = (size_t)(line.data - text.data), above = line_start;

    for (size_t lines = 0; above > 0 && lines <= LINES_ABOVE; above--)
        lines += text.data[above - 1] == '\n';
    return (struct word_site){text, span_slice(text, above, line_start),
                              span_slice(text, line_start, start),
                              span_slice(text, end, line_start + line.length)};
}

static bool opens_with_any(struct span text, const char *marks)
{
    return text.length && strchr(marks, *text.data);
}

static bool ends_with_any(struct span text, const char *marks)
{
    return text.length && strchr(marks, text.data[text.length - 1]);
}

enum sign { NO_SIGN, FAINT_SIGN, CLEAR_SIGN };

static enum sign sign_of_subcommand(struct binder *binder, const struct word_site *site)
{
    bool is_quoted = ends_with_any(site->before, "\"'`") && opens_with_any(site->after, "\"'` ");
    bool opens_line = !span_trim(site->before).length;

    if (is_quoted && binder_matches(binder, "declares-command", site->before))
        return CLEAR_SIGN;
    if (is_quoted && binder_matches(binder, "opens-arm", site->before) &&
        binder_matches(binder, "closes-arm", site->after))
        return strcasestr(site->text.data, "command") ? CLEAR_SIGN : FAINT_SIGN;
    if (binder_matches(binder, "opens-function", site->before))
        return binder_matches(binder, "marks-command", site->above) ? CLEAR_SIGN : FAINT_SIGN;
    /* A variant of an enum that clap derives from, or a branch of a shell's `case`. */
    if (opens_line && (!site->after.length || opens_with_any(span_trim(site->after), "({,")) &&
        isupper((unsigned char)site->before.data[site->before.length]))
        return span_contains(site->text, "Subcommand") ? CLEAR_SIGN : FAINT_SIGN;
    if ((opens_line || ends_with_any(site->before, "|")) && opens_with_any(site->after, ")|"))
        return span_contains(site->text, "esac") ? CLEAR_SIGN : NO_SIGN;
    if (is_quoted && opens_with_any(site->after, "\"'`"))
        return FAINT_SIGN;
    return opens_line && opens_with_any(site->after, ":(") ? FAINT_SIGN : NO_SIGN;
}

static enum sign sign_of_flag(struct binder *binder, const struct word_site *site)
{
    struct span line = {site->before.data,
                        (size_t)(site->after.data - site->before.data) + site->after.length};
    bool has_dashes = site->before.length >= 2 &&
                      memcmp(site->before.data + site->before.length - 2, "--", 2) == 0;
    bool is_quoted = ends_with_any(site->before, "\"'") && opens_with_any(site->after, "\"'");
    bool is_field =
        opens_with_any(site->after, ":=") && binder_matches(binder, "opens-field", site->before);

    if (opens_with_any(site->after, "-"))
        return NO_SIGN;
    /* Within a longer string it is help text, or a flag that is passed to another program. */
    if (has_dashes && !binder_matches(binder, "opens-flag", site->before))
        return FAINT_SIGN;
    if (has_dashes) {
        struct span with_above = {site->above.data,
                                  (size_t)(line.data - site->above.data) + line.length};

        return binder_matches(binder, "takes-flag", with_above) ? CLEAR_SIGN : FAINT_SIGN;
    }
    if (is_quoted && binder_matches(binder, "names-flag", site->before))
        return CLEAR_SIGN;
    if (is_field && binder_matches(binder, "declares-flag", line))
        return CLEAR_SIGN;
    if (is_field && binder_matches(binder, "marks-flag", site->above))
        return CLEAR_SIGN;
    if (is_field &&
        binder_matches(binder, "typed-below",
                       span_slice(site->text, (size_t)(site->after.data - site->text.data),
                                  site->text.length)))
        return CLEAR_SIGN;
    return is_field || is_quoted ? FAINT_SIGN : NO_SIGN;
}

static bool is_holder(const struct file_version *version, const char *holder)
{
    const char *name = version->file->name;

    return holder && text_starts_with(name, holder) && strchr(".", name[strlen(holder)]);
}

/* Returns where the file declares the word; BINDING_UNSURE if it only may. */
static struct binding find_declared(struct binder *binder, const struct mention *mention,
                                    struct file_version *version, const struct strings *spellings)
{
    struct span text = tree_text(&binder->tree, version);
    struct binding found = {.outcome = BINDING_ABSENT};

    ARRAY_EACH (spelling, spellings) {
        for (size_t at = 0; text_find_word(&at, text, *spelling); at++) {
            /* A member or an argument, as most uses of a common word are. */
            if (at > 0 && strchr(".(", text.data[at - 1]))
                continue;

            struct word_site site = site_at(text, at, at + strlen(*spelling));
            enum sign sign = mention->form == MENTION_FLAG ? sign_of_flag(binder, &site)
                                                           : sign_of_subcommand(binder, &site);

            if (sign == CLEAR_SIGN)
                return (struct binding){.outcome = BINDING_HOLDS,
                                        .is_firm = true,
                                        .file = version->file,
                                        .line = text_line_at(text, at),
                                        .name = *spelling};
            if (sign == FAINT_SIGN)
                found.outcome = BINDING_UNSURE;
        }
    }
    return found;
}

static const char *bare_name(const struct mention *mention)
{
    return mention->name + strspn(mention->name, "-");
}

/* Returns the program source that has the word, with the file of its command first. */
static struct file_versions files_to_search(struct binder *binder, const struct mention *mention,
                                            moment when)
{
    struct file_versions all = word_index_find(binder->words, bare_name(mention), when),
                         files = {0};

    ARRAY_EACH (version, &all) {
        const struct language *language = language_of((*version)->file->path);
        bool is_own = is_holder(*version, mention->holder);

        if (language && language->is_settings)
            continue;
        if ((*version)->file->purpose != PURPOSE_LIVE && !is_own && !is_holder(*version, "main"))
            continue;
        ARRAY_PUSH(binder->arena, &files, *version);
        if (is_own || (is_holder(*version, bare_name(mention)) &&
                       !is_holder(files.items[0], mention->holder))) {
            files.items[files.count - 1] = files.items[0];
            files.items[0] = *version;
        }
    }
    return files;
}

static struct binding bind_argument(struct binder *binder, const struct mention *mention,
                                    moment when)
{
    struct file_versions files = files_to_search(binder, mention, when);
    struct strings spellings = spellings_of(binder->arena, bare_name(mention));

    if (files.count > MOST_FILES_READ)
        return (struct binding){.outcome = BINDING_UNSURE};
    ARRAY_EACH (version, &files) {
        struct binding found = find_declared(binder, mention, *version, &spellings);

        if (found.outcome != BINDING_HOLDS)
            continue;
        /* Another command may have a flag of the same name. */
        if (when == NOW && mention->holder &&
            !is_holder(strchr(mention->holder, '.') ? *version : files.items[0], mention->holder))
            found.outcome = BINDING_MOVED;
        return found;
    }
    return (struct binding){.outcome = BINDING_ABSENT};
}

/* Whether some file has come to have the word in a way that may be a declaration of a kind that is
 * not known here. A file that had it so all along is beside the point. */
static bool may_be_declared_anew(struct binder *binder, const struct case_file *found)
{
    const struct mention *mention = found->mention;
    struct file_versions files = files_to_search(binder, mention, NOW);
    struct strings spellings = spellings_of(binder->arena, bare_name(mention));

    /* `--no-cache` is often declared as `cache`. */
    if (text_starts_with(mention->name, "--no-"))
        return tree_version(found->then.file, NOW) &&
               strstr(tree_text(&binder->tree, tree_version(found->then.file, NOW)).data,
                      mention->name + strlen("--no-"));
    bool is_understood = mention->program && has_own_peers_in_note(binder, mention);

    ARRAY_EACH (version, &files) {
        struct file_version *earlier = tree_version((*version)->file, found->when);

        if (is_understood && (*version)->file == found->then.file &&
            find_declared(binder, mention, *version, &spellings).outcome == BINDING_UNSURE)
            return true;
        if (is_understood)
            continue;
        /* A program in another language may be a rewrite, if it has commands at all. */
        if (language_of((*version)->file->path) != language_of(found->then.file->path) &&
            !binder_matches_in(binder, "has-commands", *version)->count)
            continue;
        if (find_declared(binder, mention, *version, &spellings).outcome == BINDING_UNSURE &&
            (!earlier ||
             find_declared(binder, mention, earlier, &spellings).outcome != BINDING_UNSURE))
            return true;
    }
    return false;
}

/* When a script is gone, that is said once, and not again for each of its flags. */
static bool is_of_a_lost_script(const struct case_file *found)
{
    return !tree_exists(found->then.file, NOW) &&
           text_equal(found->mention->holder, found->then.file->name);
}

static bool has_file_beside(struct binder *binder, const struct case_file *found)
{
    struct tree_entries alike = tree_named(&binder->tree, found->mention->name);

    ARRAY_EACH (entry, &alike)
        if ((*entry)->parent == found->then.file->parent && *entry != found->then.file &&
            tree_version(*entry, NOW))
            return true;
    return false;
}

/* Whether a flag that is still declared somewhere has left the file of the command that had it. It
 * may have gone to shared code, unless its new place is plainly another command's. */
static bool has_left_its_command(struct binder *binder, const struct case_file *found)
{
    struct file_version *own = tree_version(found->then.file, NOW);

    if (!own || !is_holder(own, found->mention->holder))
        return false;

    struct span other = tree_text(&binder->tree, tree_version(found->now.file, NOW));
    const char *name = found->now.file->name;

    return binder_matches(binder, "is-a-command", other) &&
           binder_matches(binder, "is-a-command", tree_text(&binder->tree, own)) &&
           !binder_matches(binder, "shared-file", span_of(name));
}

/* One that was never declared is dead if no source so much as hints at it, while the program's
 * other subcommands or flags are found. */
static void settle_unbound(struct binder *binder, const struct mention *mention,
                           struct anchor *anchor)
{
    if (!mention->program || passage_is_generic(binder, mention->passage) ||
        binder_matches(binder, "given-by-parser", span_of(mention->name)) ||
        binder_matches(binder, "made-up", span_of(mention->name)))
        return;

    struct file_versions files = files_to_search(binder, mention, NOW);
    struct strings spellings = spellings_of(binder->arena, bare_name(mention));

    ARRAY_EACH (version, &files)
        if (find_declared(binder, mention, *version, &spellings).outcome != BINDING_ABSENT)
            return;
    if (!has_own_peers_in_note(binder, mention))
        return;
    anchor->level = LEVEL_DEAD;
    anchor->why = "is declared nowhere in the source";
}

static void settle_argument(struct binder *binder, const struct case_file *found,
                            struct anchor *anchor)
{
    if (found->when == NO_MOMENT) {
        settle_unbound(binder, found->mention, anchor);
        return;
    }
    if (found->now.outcome == BINDING_MOVED ? !has_left_its_command(binder, found)
                                            : may_be_declared_anew(binder, found))
        return;
    if (is_of_a_lost_script(found) || text_equal(found->mention->name, "--version") ||
        text_equal(found->mention->name, "--help"))
        return;
    /* A library may now declare it, around a file of its name. */
    if (found->mention->form == MENTION_SUBCOMMAND && has_file_beside(binder, found))
        return;
    /* A shell script has its own arguments, whatever another one took. */
    if (text_ends_with(text_or(found->mention->holder, ""), ".sh") &&
        !text_equal(found->mention->holder, found->then.file->name))
        return;
    /* In a skill, a flag or a word on its own is most often the skill's. */
    if (!found->mention->is_marked && passage_is_generic(binder, found->mention->passage))
        return;
    anchor->level = LEVEL_DEAD;
    anchor->why =
        arena_printf(binder->arena, "is no longer declared; it was in %s", found->then.file->path);
}

const struct mention_rules rules_for_subcommands = {ANCHOR_COMMAND, true, bind_argument,
                                                    settle_argument};
const struct mention_rules rules_for_flags = {ANCHOR_FLAG, true, bind_argument, settle_argument};
