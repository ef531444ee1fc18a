#include "falsify/transcript.h"

#include "base/path.h"
#include "falsify/fence.h"
#include "falsify/gate.h"
#include "history/ignored.h"

#include <string.h>

enum { SHORTEST_PRIVATE_WORD = 4, REQUESTS_CHARACTERS = 2000 };

#define WITHHELD "[not kept]"

/* Which of the words that the reasoner has seen may be committed. */
struct privacy {
    struct trial *trial;
    struct map *ignored;
    struct map private_words; /* from files that git ignores */
    struct map public_words;  /* from the claim, and from everything else that was seen */
};

static bool is_word_byte(char byte)
{
    return is_alphanumeric(byte) || (unsigned char)byte >= 0x80;
}

/* Takes the next word, or the next run of what is between words, off `rest`. */
static struct span next_piece(struct span *rest)
{
    size_t length = 1;

    while (length < rest->length && is_word_byte(rest->data[length]) == is_word_byte(rest->data[0]))
        length++;

    struct span piece = span_slice(*rest, 0, length);

    *rest = span_slice(*rest, length, rest->length);
    return piece;
}

static void add_words(struct map *words, struct arena *arena, struct span text)
{
    while (text.length) {
        struct span piece = next_piece(&text);

        if (is_word_byte(*piece.data))
            map_ensure(words, arena, text_lower(arena, span_copy(arena, piece)), 1);
    }
}

static bool is_ignored(struct privacy *privacy, const char *root_name, const char *path)
{
    struct arena *arena = privacy->trial->arena;
    const struct root *root = roots_find(prober_world(privacy->trial->prober)->roots, root_name);

    if (!root_name || !root || !path)
        return false;

    const char *absolute = path_join(arena, root->folder, path);
    bool *known = map_get(privacy->ignored, absolute);

    if (!known) {
        known = map_ensure(privacy->ignored, arena, absolute, sizeof *known);
        *known = file_exists(absolute) && git_ignores(absolute);
    }
    return *known;
}

/* A command can read any file of the root, so its output counts as private unless each of its
 * arguments is an option, a pattern, or a file that git does not ignore. */
static bool command_may_read_ignored(struct privacy *privacy,
                                     const struct numbered_observation *observation)
{
    struct arena *arena = privacy->trial->arena;
    const struct root *root =
        roots_find(prober_world(privacy->trial->prober)->roots, observation->seen.root);
    struct strings words = json_strings(arena, json_object_get(observation->arguments, "argv"));
    bool names_a_file = false;

    if (!observation->seen.root || !root)
        return false;
    for (size_t i = 1; i < words.count; i++) {
        const char *path = path_join(arena, root->folder, words.items[i]);

        if (folder_exists(path) || is_ignored(privacy, root->name, words.items[i]))
            return true;
        names_a_file |= file_exists(path);
    }
    return !names_a_file;
}

static bool line_is_private(struct privacy *privacy, const struct numbered_observation *observation,
                            struct span line)
{
    const struct observation *seen = &observation->seen;

    if (text_equal(seen->tool, "run"))
        return command_may_read_ignored(privacy, observation);
    /* doxa itself reads no ignored file, and each question costs a run of git. */
    if (text_equal(seen->tool, "read"))
        return !observation_was_gathered(observation) &&
               is_ignored(privacy, seen->root, seen->target);
    if (!text_equal(seen->tool, "grep"))
        return false;
    ARRAY_EACH (path, &seen->paths)
        if (span_starts_with(line, text_printable(privacy->trial->arena, *path, false)) &&
            is_ignored(privacy, seen->root, *path))
            return true;
    return false;
}

static void sort_words(struct privacy *privacy, const struct numbered_observation *observation)
{
    struct arena *arena = privacy->trial->arena;
    struct span rest = span_of(observation->seen.found), line;

    ARRAY_EACH (path, &observation->seen.paths)
        add_words(&privacy->public_words, arena, span_of(*path));
    while (span_next_line(&line, &rest)) {
        bool is_private = line_is_private(privacy, observation, line);

        add_words(is_private ? &privacy->private_words : &privacy->public_words, arena, line);
    }
}

static bool is_private_word(const struct privacy *privacy, struct span word)
{
    const char *key = text_lower(privacy->trial->arena, span_copy(privacy->trial->arena, word));

    if (word.length < SHORTEST_PRIVATE_WORD && !strpbrk(key, "0123456789"))
        return false;
    return map_get(&privacy->private_words, key) && !map_get(&privacy->public_words, key);
}

/* The text with each private word replaced. NULL stays NULL. */
static const char *withhold(const struct privacy *privacy, const char *text)
{
    if (!text || !privacy->private_words.count)
        return text;

    struct buffer kept = buffer_new(privacy->trial->arena);

    for (struct span rest = span_of(text); rest.length;) {
        struct span piece = next_piece(&rest);

        buffer_add_span(&kept, is_private_word(privacy, piece) ? span_of(WITHHELD) : piece);
    }
    return kept.data;
}

static bool has_private_words(const struct privacy *privacy, const char *text)
{
    return !text_equal(withhold(privacy, text), text);
}

/* Only its values can come from a file. */
static bool check_is_private(const struct privacy *privacy, const json_t *check)
{
    struct strings values = {0};
    struct arena *arena = privacy->trial->arena;
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)check, key, value)
        ARRAY_PUSH(arena, &values,
                   json_is_boolean(value) ? "" : text_or(json_as_text(arena, value), ""));
    return has_private_words(privacy, strings_join(arena, &values, " "));
}

static void withhold_from_verdict(struct privacy *privacy)
{
    struct trial *trial = privacy->trial;
    struct verdict *verdict = &trial->verdict;

    verdict->reason = withhold(privacy, verdict->reason);
    verdict->remark = withhold(privacy, verdict->remark);
    ARRAY_EACH (citation, &verdict->citations) {
        const char *tool = trial_cited(trial, citation)->tool;
        bool quotes_content = text_equal(tool, "read") || text_equal(tool, "grep");

        if (citation->absence)
            continue;
        if (quotes_content && is_ignored(privacy, citation->root, citation->path))
            citation->quote = QUOTE_NOT_KEPT;
        else
            citation->quote = withhold(privacy, citation->quote);
        if (text_equal(tool, "run"))
            citation->pointer = withhold(privacy, citation->pointer);
    }
    if (has_private_words(privacy, verdict->replacement)) {
        verdict->replacement = NULL;
        verdict->check = NULL;
        verdict->replacement_measured = false;
        if (verdict->outcome == OUTCOME_REFUTED) {
            gate_only_dispute(trial, "The new words come from a file that git ignores, so they "
                                     "were not kept; write them with 'doxa supersede'.");
        } else {
            verdict->effect = EFFECT_ASK;
            verdict->needs_review = true;
        }
    }
    if (verdict->check && check_is_private(privacy, verdict->check)) {
        verdict->check = NULL;
        verdict_remark(verdict, trial->arena,
                       "The check was dropped: it quotes a file that git ignores.");
    }
}

static const char *probes_asked(const struct trial *trial)
{
    struct strings requests = {0};

    ARRAY_EACH (observation, trial->observations)
        if (!observation_was_gathered(observation))
            ARRAY_PUSH(trial->arena, &requests, observation->seen.request);
    return requests.count ? strings_join(trial->arena, &requests, "\n") : NULL;
}

static void add_verdict(struct buffer *page, const struct trial *trial)
{
    const struct verdict *verdict = &trial->verdict;
    struct arena *arena = trial->arena;

    ARRAY_EACH (citation, &verdict->citations)
        fence_add(page, arena_printf(arena, "Observation %zu", citation->observation),
                  arena_printf(arena, "> %s\n%s", citation->pointer,
                               citation->absence ? "[Nothing found.]" : citation->quote));
    fence_add(page, "Verdict",
              arena_printf(arena, "%s: %s", outcome_name(verdict->outcome), verdict->reason));
    fence_add(page, "Replacement", verdict->replacement);
    fence_add(page, "Check", verdict->check ? json_format(arena, verdict->check) : NULL);
    fence_add(page, "The gate remarks", verdict->remark);
}

const char *transcript_close(struct trial *trial, struct map *ignored)
{
    struct arena *arena = trial->arena;
    struct privacy privacy = {.trial = trial, .ignored = ignored};
    struct buffer page = buffer_new(arena);

    add_words(&privacy.public_words, arena, span_of(trial->brief.claim));
    add_words(&privacy.public_words, arena, span_of(trial->brief.topic));
    for (const struct observations *round = trial->observations; round; round = round->earlier)
        ARRAY_EACH (observation, round)
            sort_words(&privacy, observation);
    withhold_from_verdict(&privacy);

    const char *asked = withhold(&privacy, probes_asked(trial));

    fence_add(&page, "Claim", trial->brief.claim);
    fence_add(&page, "In doubt because", withhold(&privacy, trial->brief.doubt));
    fence_add(&page, "Probes", asked ? text_shorten(arena, asked, REQUESTS_CHARACTERS) : NULL);
    ARRAY_EACH (step, &trial->steps)
        fence_add(&page, step->label, withhold(&privacy, step->text));
    add_verdict(&page, trial);
    return page.data;
}
