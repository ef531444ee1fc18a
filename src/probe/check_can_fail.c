/* Whether a check that a model proposes is worth keeping: it can fail, and reads what was cited. */
#include "probe/check.h"

#include "base/clock.h"
#include "base/path.h"
#include "check/runner.h"
#include "probe/command.h"
#include "world/glob.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_USEFUL_AGE = 10 * 365 * SECONDS_PER_DAY, REPEAT_LIMIT = 100 };

#define CANNOT_FAIL(why) error_new(ERROR_INPUT, "the check cannot fail: " why)

/* Texts that say nothing. A pattern that accepts both accepts almost anything. */
static const char *const nonsense[] = {"qzx 7 Wv\n", "Jk 30 hy\n"};

/* The end of the class, group or single character that starts at `atom`. */
static const char *atom_end(const char *atom)
{
    const char *end = atom + 1;

    if (*atom == '\\')
        return *end ? end + 1 : end;
    if (*atom != '(' && *atom != '[')
        return end;
    while (*end && *end != (*atom == '(' ? ')' : ']'))
        end = *atom == '(' || *end == '\\' ? atom_end(end) : end + 1;
    return *end ? end + 1 : end;
}

static void spell_sequence(struct buffer *text, const char *pattern);

static void spell_atom(struct buffer *text, const char *atom)
{
    const char *source = arena_strndup(text->arena, atom, (size_t)(atom_end(atom) - atom));
    struct regex *regex;

    if (*atom == '(') {
        if (atom[1] != '?')
            spell_sequence(text, atom + 1);
        else if (atom[2 + strspn(atom + 2, "imsx-")] == ':')
            spell_sequence(text, strchr(atom, ':') + 1);
    } else if (!strchr("\\[.^$", *atom)) {
        buffer_add_char(text, *atom);
    } else if (!error_failed(regex_compile(&regex, text->arena, source, 0))) {
        struct regex_match match;
        char choices[128] = "a1 \t\n";

        for (int c = '!'; c <= '~'; c++)
            choices[strlen(choices)] = (char)c;
        if (regex_find(&match, regex, span_of(choices), 0) == REGEX_MATCH)
            buffer_add_span(text, match.groups[0]);
    }
}

/* Writes a text that a plain pattern matches, by its first choices. The caller tests the result. */
static void spell_sequence(struct buffer *text, const char *pattern)
{
    while (*pattern && *pattern != '|' && *pattern != ')') {
        const char *next = atom_end(pattern);
        long times = 1;

        if (*next == '{' && is_digit(next[1]) && strchr(next, '}')) {
            times = strtol(next + 1, NULL, 10);
            next = strchr(next, '}') + 1;
        }
        for (long i = 0; i < times && i < REPEAT_LIMIT && text->length < KIB; i++)
            spell_atom(text, pattern);
        pattern = next + strspn(next, "*+?");
    }
}

/* What the check makes of a text. It fails if it cannot tell. */
static struct check_result judged(struct arena *arena, const struct check *check, struct span text)
{
    struct world no_world = {0};
    struct check_run run = {.arena = arena, .world = &no_world, .check = *check};

    if (error_failed(judge_text(&run, text)))
        run.result = (struct check_result){.outcome = CHECK_FAIL};
    return run.result;
}

static bool passes_on(struct arena *arena, const struct check *check, struct span text)
{
    return judged(arena, check, text).outcome == CHECK_PASS;
}

static struct error *text_can_fail(struct arena *arena, const struct check *check)
{
    struct buffer example = buffer_new(arena);

    if (check->expects != EXPECTS_LACK)
        return passes_on(arena, check, span_of(nonsense[0])) &&
                       passes_on(arena, check, span_of(nonsense[1]))
                   ? CANNOT_FAIL("its pattern accepts almost any text")
                   : NULL;
    spell_sequence(&example, check->expected);
    return passes_on(arena, check, buffer_span(&example))
               ? CANNOT_FAIL("no text was found that its pattern matches; use a plainer one")
               : NULL;
}

static struct error *command_can_fail(struct arena *arena, struct prober *prober,
                                      const struct check *check)
{
    struct command_run run;
    struct process_result emptied;
    struct error *err;

    if ((err = command_run(&run, arena, prober, check->root, check->words)))
        return err;
    if (check->expects != EXPECTS_STATUS && check->expects != EXPECTS_LACK &&
        passes_on(arena, check, run.result.output) &&
        probe_is_echo(arena, judged(arena, check, run.result.output).observed,
                      command_own_text(arena, &run.words)))
        return CANNOT_FAIL("it looks for words of the command itself");
    if (!run.root)
        return NULL;
    if ((err = command_run_emptied(&emptied, arena, prober, &run)))
        return err;

    bool complained = emptied.status && emptied.errors.length && !emptied.output.length;
    bool passes =
        check->expects == EXPECTS_STATUS
            ? emptied.status == check->least
            : !complained &&
                  passes_on(arena, check, emptied.output.length ? emptied.output : emptied.errors);

    return passes ? CANNOT_FAIL("the command passes with the root emptied too") : NULL;
}

struct error *check_can_fail(struct arena *arena, struct prober *prober, const json_t *check)
{
    struct check parsed;
    struct place file;
    struct error *err = check_parse(&parsed, arena, check);

    if (!err && parsed.source == SOURCE_ALL) {
        for (size_t i = 0; !err && i < json_array_size(parsed.words); i++)
            err = check_can_fail(arena, prober, check_part(arena, &parsed, i));
        return err;
    }
    if (err || (check_expects_text(&parsed) && (err = text_can_fail(arena, &parsed))))
        return err;
    if (parsed.expects == EXPECTS_COUNT && parsed.least <= 0 && isinf(parsed.most))
        return CANNOT_FAIL("every count is at least 0");
    if (parsed.expects == EXPECTS_ABOUT && parsed.most - parsed.least > fabs(parsed.number.number))
        return CANNOT_FAIL("it allows a value that is off by more than half");
    if (parsed.expects == EXPECTS_NEWER && parsed.most > LONGEST_USEFUL_AGE)
        return CANNOT_FAIL("every file is newer than that");
    if (parsed.expects == EXPECTS_EXISTS && parsed.source == SOURCE_FILE) {
        if ((err = place_find(&file, arena, &prober->world, parsed.root, parsed.target)))
            return err;
        return *file.path ? NULL : CANNOT_FAIL("the root always exists");
    }
    return parsed.source == SOURCE_RUN ? command_can_fail(arena, prober, &parsed) : NULL;
}

/* Whether the citation rests on this path: a file that was quoted or named, a folder above it, or
 * for an absence anything in the place that was searched. */
static bool rests_on(const struct observation *observation, const struct sighting *sighting,
                     const char *path)
{
    if (text_equal(observation->tool, "run"))
        return strings_contain(&observation->paths, path);
    if (sighting->absence)
        return path_within(path, observation->target) != NULL;
    if (*path && sighting->path && path_within(sighting->path, path))
        return true;
    return text_equal(path, sighting->path) || text_equal(path, observation->target);
}

static bool glob_reads(struct arena *arena, struct prober *prober, const struct root *root,
                       const char *pattern, const struct observation *observation,
                       const struct sighting *sighting)
{
    struct strings matches;

    if (rests_on(observation, sighting, glob_base(arena, path_normalize(arena, pattern))))
        return true;
    if (error_failed(glob_find(&matches, arena, &prober->world, root, pattern)))
        return false;
    ARRAY_EACH (match, &matches)
        if (rests_on(observation, sighting, *match))
            return true;
    return false;
}

static bool command_reads(struct arena *arena, struct prober *prober, const struct root *root,
                          const struct strings *words, const struct observation *observation,
                          const struct sighting *sighting)
{
    struct strings paths = command_paths(arena, prober, root, words);

    ARRAY_EACH (path, &paths)
        if (rests_on(observation, sighting, *path) ||
            (sighting->path && path_within(sighting->path, *path)))
            return true;
    return false;
}

bool check_reads(struct arena *arena, struct prober *prober, const json_t *check,
                 const struct observation *observation, const struct sighting *sighting)
{
    const struct root *root;
    struct check parsed;
    struct place file;

    if (error_failed(check_parse(&parsed, arena, check)))
        return false;
    if (parsed.source == SOURCE_ALL) {
        for (size_t i = 0; i < json_array_size(parsed.words); i++) {
            if (check_reads(arena, prober, check_part(arena, &parsed, i), observation, sighting))
                return true;
        }
        return false;
    }
    if (parsed.source == SOURCE_SYMBOL && !parsed.target)
        return observation->root && (strstr(observation->found, site_leaf(arena, parsed.name)) ||
                                     strstr(observation->request, site_leaf(arena, parsed.name)));
    if (parsed.source == SOURCE_VAULT)
        return text_equal(observation->tool, "vault");
    if (parsed.source == SOURCE_URL)
        return text_equal(observation->tool, "get") &&
               text_equal(observation->target, parsed.target);
    if (parsed.source != SOURCE_RUN && parsed.source != SOURCE_GLOB)
        return !error_failed(
                   place_find(&file, arena, &prober->world, parsed.root, parsed.target)) &&
               text_equal(file.root->name, observation->root) &&
               rests_on(observation, sighting, file.path);

    struct strings words = command_words(arena, parsed.words);
    bool same_command = words.count && text_equal(observation->tool, "run") &&
                        text_equal(observation->target, command_format(arena, &words));

    if (!observation->root)
        return same_command;
    if (error_failed(place_root(&root, arena, &prober->world, parsed.root)) ||
        !text_equal(root->name, observation->root))
        return false;
    if (parsed.source == SOURCE_GLOB)
        return glob_reads(arena, prober, root, parsed.target, observation, sighting);
    return same_command || command_reads(arena, prober, root, &words, observation, sighting);
}
