/* Figures: numbers and versions that no name or manifest explains. One is bound to a line that has
 * the word beside it, or that stands in a file which the note names, and that gave just this figure
 * when the note was written. */
#include "anchor/bind/number_places.h"

#include <string.h>

/* A word that more lines or files have is too common to say what a figure is of. */
enum { MOST_PLACES = 60, MOST_FILES_READ = 24 };

static void add_places(struct number_places *all, struct arena *arena, struct number_places more)
{
    ARRAY_EACH (place, &more)
        ARRAY_PUSH(arena, all, *place);
}

static struct number_places places_for(struct binder *binder, const struct mention *mention)
{
    struct strings stems = stems_of(binder->arena, span_of(mention->name));
    struct number_places found = {0};

    ARRAY_EACH (other, &mention->passage->mentions)
        if (!mention->is_marked && (*other)->form == MENTION_PATH &&
            (*other)->anchor.state == ANCHOR_HOLDS)
            add_places(
                &found, binder->arena,
                number_places_in(binder, map_get(&binder->tree.by_path, (*other)->anchor.file)));
    ARRAY_EACH (stem, &stems) {
        struct number_places places = number_places_with(binder, *stem);

        if (places.count <= MOST_PLACES)
            add_places(&found, binder->arena, places);
    }
    return found;
}

static bool agrees(struct binder *binder, const struct mention *mention, const char *value,
                   const char *name)
{
    int order;

    if (strchr(value, '.') && mention->number.unit == UNIT_NONE)
        return version_compare(&order, NULL, mention->number.digits, value) && order == 0 &&
               strlen(value) >= strlen(mention->number.digits);
    /* One that is marked is a major version, which no plain number gives. */
    return !mention->is_marked && value_stands_in(binder->arena, &mention->number, value, name);
}

/* Returns what the lines with the place's lead gave at that moment. It is exact if there is one. */
static struct binding read_place(struct binder *binder, const struct mention *mention,
                                 const struct number_place *place, moment when)
{
    struct file_version *version = tree_version(place->version->file, when);
    struct span text = version ? tree_text(&binder->tree, version) : span_of("");
    struct binding found = {
        .outcome = BINDING_ABSENT, .file = place->version->file, .name = place->lead};
    struct regex_match figure;
    const char *at;

    for (struct span rest = text; (at = span_find(rest, span_of(place->lead)));) {
        size_t offset = (size_t)(at - text.data);
        struct span line = text_line_around(text, offset);
        size_t start = offset - (size_t)(line.data - text.data);

        rest = span_slice(text, offset + 1, text.length);
        if (span_trim(span_slice(line, 0, start)).length ||
            regex_find(&figure, binder_pattern(binder, "figure"),
                       span_slice(line, start + strlen(place->lead), line.length),
                       0) != REGEX_MATCH)
            continue;
        found.is_exact = found.outcome == BINDING_ABSENT;
        found.line = text_line_at(text, offset);
        found.value = span_copy(binder->arena, figure.groups[1]);
        found.outcome =
            agrees(binder, mention, found.value, place->name) ? BINDING_HOLDS : BINDING_DIFFERS;
        if (found.outcome == BINDING_HOLDS)
            break;
    }
    return found;
}

static bool load_places(struct binder *binder, const struct number_places *places, moment when)
{
    struct file_versions files = {0};

    ARRAY_EACH (place, places) {
        struct file_version *version = tree_version((*place)->version->file, when);

        if (version && (!files.count || files.items[files.count - 1] != version))
            ARRAY_PUSH(binder->arena, &files, version);
    }
    if (files.count > MOST_FILES_READ)
        return false;
    tree_load(&binder->tree, &files);
    return true;
}

/* Today it never holds, since a shared word is too little to vouch for a claim. */
static struct binding bind_figure(struct binder *binder, const struct mention *mention, moment when)
{
    struct binding unsure = {.outcome = BINDING_UNSURE};

    if (when == NOW && mention_is_explained_otherwise(mention))
        return unsure;

    struct number_places places = places_for(binder, mention);

    if (!places.count || !load_places(binder, &places, when))
        return unsure;
    ARRAY_EACH (place, &places) {
        struct binding found = read_place(binder, mention, *place, when);

        if (found.outcome != BINDING_HOLDS)
            continue;
        found.is_firm = true;
        return when == NOW ? unsure : found;
    }
    return (struct binding){.outcome = BINDING_ABSENT};
}

/* Returns the commit that ended a figure, which its place gave at `held` and does not give now. */
static const char *commit_that_changed(struct binder *binder, const struct mention *mention,
                                       const struct number_place *place, moment held)
{
    moment changed = NOW;

    while (held - changed > 1) {
        moment middle = (held + changed) / 2;

        if (read_place(binder, mention, place, middle).outcome == BINDING_HOLDS)
            held = middle;
        else
            changed = middle;
    }
    return binder->tree.commits.items[changed].id;
}

static void settle_figure(struct binder *binder, const struct case_file *found,
                          struct anchor *anchor)
{
    if (found->when == NO_MOMENT)
        return;

    struct number_place place = {
        tree_version(found->then.file, NOW), found->then.name, found->then.name, {0}};
    struct binding now = read_place(binder, found->mention, &place, NOW);

    if (now.outcome != BINDING_DIFFERS)
        return;

    struct span text = found->mention->passage->text;
    /* "1.16+" stays true of any later version. */
    bool is_told = (binder_matches(binder, "version-story", text) ||
                    span_starts_with(span_slice(text, found->mention->end, text.length), "+")) &&
                   found->mention->number.unit == UNIT_NONE;

    anchor->level = now.is_exact && !is_told ? LEVEL_DEAD : LEVEL_SUSPECT;
    anchor->name = NULL;
    anchor->commit = commit_that_changed(binder, found->mention, &place, found->when);
    anchor->now = now.value;
    anchor->evidence = arena_printf(binder->arena, "%s:%zu", now.file->path, now.line);
    anchor->why = arena_printf(binder->arena, "is no longer what %s gives; it has %s",
                               now.file->path, now.value);
}

const struct mention_rules rules_for_figures = {ANCHOR_VALUE, false, bind_figure, settle_figure};
