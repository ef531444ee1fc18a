/* Whether a claim's anchors cover all that it says, so that they can measure or correct it. */
#include "anchor/binding.h"

#include <string.h>
#include <strings.h>

static const struct mention *mention_at(const struct note_passage *passage, size_t offset)
{
    ARRAY_EACH (mention, &passage->mentions)
        if ((*mention)->anchor.text && (*mention)->start <= offset && offset < (*mention)->end)
            return *mention;
    return NULL;
}

/* In "Run the tests: `make test`", the task's name says what the other words do. */
static bool repeats_a_task(const struct note_passage *passage, struct span word)
{
    ARRAY_EACH (mention, &passage->mentions) {
        const char *name = (*mention)->name;

        if ((*mention)->form != MENTION_TASK)
            continue;
        if (strncasecmp(word.data, name, strlen(name)) == 0 && word.length <= strlen(name) + 1)
            return true;
        if (span_equal(word, span_of((*mention)->holder)))
            return true;
    }
    return false;
}

/* In "Python 3.12", the name is covered by the version's anchor. */
static bool names_a_version(const struct note_passage *passage, struct span word,
                            struct arena *arena)
{
    ARRAY_EACH (mention, &passage->mentions)
        if ((*mention)->form == MENTION_VERSION && (*mention)->holder && (*mention)->anchor.text &&
            strstr((*mention)->holder, span_copy(arena, word)))
            return true;
    return false;
}

static bool has_only_glue(struct binder *binder, const struct note_passage *passage)
{
    struct regex_match word;

    for (size_t from = 0;
         regex_find(&word, binder_pattern(binder, "word"), passage->text, from) == REGEX_MATCH;
         from = word.end) {
        bool is_unit = false;

        /* A flag changes what a command does, whatever its letter. */
        if (word.start > 1 && memcmp(passage->text.data + word.start - 2, " -", 2) == 0)
            return false;
        ARRAY_EACH (mention, &passage->mentions)
            is_unit |= (*mention)->form == MENTION_SETTING && word.start >= (*mention)->end &&
                       word.end <= (*mention)->start + (*mention)->number.unit_end;
        if (!is_unit && !mention_at(passage, word.start) &&
            !binder_matches(binder, "glue", word.groups[0]) &&
            !repeats_a_task(passage, word.groups[0]) &&
            !names_a_version(passage, word.groups[0], binder->arena))
            return false;
    }
    return true;
}

/* How many anchors of each sort a claim has. */
struct anchor_tally {
    size_t paths, names, tasks, versions, settings, dependencies, others;
    const struct mention *path, *name, *setting;
};

static struct anchor_tally tally_of(const struct note_passage *passage)
{
    struct anchor_tally tally = {0};

    ARRAY_EACH (item, &passage->mentions) {
        const struct mention *mention = *item;

        if (!mention->anchor.text)
            continue;
        if (mention->form <= MENTION_TREE_ENTRY) {
            tally.paths++;
            tally.path = mention;
        } else if (mention->form == MENTION_NAME) {
            tally.names++;
            tally.name = mention;
        } else if (mention->form == MENTION_SETTING) {
            tally.settings++;
            tally.setting = mention;
        } else {
            tally.tasks += mention->form == MENTION_TASK;
            tally.versions += mention->form == MENTION_VERSION;
            tally.dependencies += mention->form == MENTION_DEPENDENCY;
            tally.others += mention->form != MENTION_TASK && mention->form != MENTION_VERSION &&
                            mention->form != MENTION_DEPENDENCY;
        }
    }
    return tally;
}

/* A name or a path that merely exists proves no relation, so only a few shapes of claim count. */
static bool has_provable_shape(const struct note_passage *passage, const struct anchor_tally *tally)
{
    bool is_in_path = tally->paths == 1 && tally->names == 1;

    if (tally->others || tally->paths > 1 || tally->names > 1 || tally->settings > 1)
        return false;
    if (tally->settings)
        return tally->setting->is_marked && !tally->tasks && !tally->versions &&
               (!tally->paths || text_equal(tally->path->anchor.file, tally->setting->anchor.file));
    if (is_in_path)
        return text_equal(tally->path->anchor.file, tally->name->anchor.file);
    if (tally->paths)
        return tally->path->form == MENTION_TREE_ENTRY && passage->mentions.count == 1;
    if (tally->names)
        return false;
    /* That a task is there does not show what it runs. */
    if (tally->tasks)
        return !tally->versions && !tally->dependencies && (tally->tasks == 1 || passage->is_code);
    return tally->versions && tally->dependencies <= tally->versions;
}

bool passage_is_measured(struct binder *binder, const struct note_passage *passage)
{
    struct anchor_tally tally = tally_of(passage);

    if (!passage->claim || passage->role != ROLE_FACT || !has_provable_shape(passage, &tally))
        return false;
    ARRAY_EACH (item, &passage->mentions) {
        const struct mention *mention = *item;
        bool holds =
            mention->anchor.state == ANCHOR_HOLDS || mention->anchor.state == ANCHOR_CHANGED;
        bool only_names = mention->form == MENTION_DEPENDENCY ||
                          (mention->form == MENTION_NAME && tally.settings);

        if (!mention->anchor.text)
            continue;
        if (!holds || mention->anchor.is_excused || !(mention->is_exact || only_names))
            return false;
    }
    /* A command's comment says more of it, even from the line above. */
    if (passage->is_code && passage->claim->code.comment &&
        !strstr(passage->claim->text, passage->claim->code.comment))
        return false;
    /* Under "Staging", a value is not the one that the source gives. */
    if ((tally.settings || tally.versions) &&
        binder_matches(binder, "other-place", span_of(passage->claim->context)))
        return false;
    return has_only_glue(binder, passage);
}

/* Returns how often `text` stands in the passage before the mention. */
static size_t times_before(const struct mention *mention, const char *text)
{
    const char *at = mention->passage->text.data, *end = at + mention->start;
    size_t times = 0;

    while (at < end &&
           (at = memmem(at, (size_t)(end - at) + strlen(text) - 1, text, strlen(text)))) {
        times++;
        at++;
    }
    return times;
}

static bool may_be_corrected(struct binder *binder, const struct note_passage *passage)
{
    size_t broken = 0, values = 0;

    ARRAY_EACH (mention, &passage->mentions) {
        const struct anchor *anchor = &(*mention)->anchor;

        if (anchor->level == LEVEL_SUSPECT || (anchor->state == ANCHOR_BROKEN && !anchor->fix))
            return false;
        broken += anchor->state == ANCHOR_BROKEN;
        values += anchor->state == ANCHOR_BROKEN && (*mention)->form >= MENTION_VERSION;
    }
    if (!values)
        return broken;

    /* A new value may upset a reason, or a number that was worked out from the old one. */
    struct written_values numbers =
        values_in_prose(binder->arena, span_copy(binder->arena, passage->text));

    ARRAY_EACH (number, &numbers)
        if (!mention_at(passage, number->start))
            return false;
    return !binder_matches(binder, "reason", passage->text);
}

const char *passage_correction(struct binder *binder, const struct note_passage *passage)
{
    if (!passage->claim || passage->role != ROLE_FACT || !may_be_corrected(binder, passage))
        return NULL;

    const char *text = passage->claim->text, *copied = text;
    struct buffer corrected = buffer_new(binder->arena);

    /* The claim's text is on one line, so each anchor is found in it by counting. */
    ARRAY_EACH (mention, &passage->mentions) {
        const struct anchor *anchor = &(*mention)->anchor;

        if (anchor->state != ANCHOR_BROKEN)
            continue;

        const char *at = strstr(text, anchor->text);

        for (size_t times = times_before(*mention, anchor->text); at && times > 0; times--)
            at = strstr(at + 1, anchor->text);
        if (!at || at < copied)
            return NULL;
        buffer_add(&corrected, copied, (size_t)(at - copied));
        buffer_add_text(&corrected, anchor->fix);
        copied = at + strlen(anchor->text);
    }
    buffer_add_text(&corrected, copied);
    return corrected.data;
}
