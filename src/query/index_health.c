#include "query/index_health.h"

#include "base/file.h"
#include "base/path.h"
#include "index/lookup.h"
#include "memory/loaded_note.h"
#include "note/link.h"
#include "note/splice.h"
#include "vault/agent_files.h"

#include <string.h>

#define INDEX_NAME "MEMORY.md"

/* What Claude Code loads of an index, and what OpenClaw loads. */
enum { CLAUDE_LINES = 200, CLAUDE_BYTES = 25000, OPENCLAW_CHARACTERS = 20000 };

static bool is_openclaw_workspace(struct arena *arena, const struct vault *vault, const char *index)
{
    return file_exists(
        vault_path(arena, vault, path_join(arena, path_parent(arena, index), "SOUL.md")));
}

size_t memory_index_cutoff(struct arena *arena, const struct vault *vault, const char *path,
                           struct span text)
{
    if (!text_equal(path_name(path), INDEX_NAME))
        return SIZE_MAX;

    bool by_characters = is_openclaw_workspace(arena, vault, path);
    size_t size = 0, number = 0;
    struct span line;

    while (span_next_line(&line, &text)) {
        for (size_t i = 0; i < line.length; i++)
            size += !by_characters || (line.data[i] & 0xc0) != 0x80;
        number++;

        bool is_past = by_characters ? size > OPENCLAW_CHARACTERS
                                     : size > CLAUDE_BYTES || number > CLAUDE_LINES;

        if (is_past && span_trim(line).length)
            return number;
        size++;
    }
    return SIZE_MAX;
}

struct index_review {
    struct index_problems *problems;
    struct arena *arena;
    struct vault *vault;
    const struct indexed_notes *notes;
    const struct loaded_note *index;
    const char *folder; /* the index's */
};

static void report(const struct index_review *review, size_t line, const char *rule,
                   const char *message)
{
    ARRAY_PUSH(review->arena, review->problems,
               (struct index_problem){review->index->path, line, rule, message});
}

static void review_length(const struct index_review *review)
{
    const struct loaded_note *index = review->index;
    size_t cutoff =
        memory_index_cutoff(review->arena, review->vault, index->path, index->note.text);

    if (cutoff == SIZE_MAX)
        return;
    report(
        review, cutoff, "index-too-long",
        is_openclaw_workspace(review->arena, review->vault, index->path)
            ? "OpenClaw loads only 20,000 characters of this file; move details into other notes"
            : "Claude Code loads only the first 200 lines or 25,000 bytes of an index, and nothing "
              "from here on; move details into other notes");
}

static bool is_tombstone(const struct index_review *review, const char *path)
{
    ARRAY_EACH (note, review->notes)
        if (note->dead && text_equal(note->path, path))
            return true;
    return false;
}

/* What is wrong with the link's target, or NULL. */
static const char *fault_of(const struct index_review *review, const struct note_link *link)
{
    struct arena *arena = review->arena;
    const char *path = path_normalize(arena, path_join(arena, review->folder, link->target));

    if (link->is_wikilink) {
        const char *name = note_link_name(arena, span_of(link->target));
        bool is_attachment = strchr(name, '.');

        if (is_attachment || index_notes_named(arena, review->vault->index, name).count)
            return NULL;
        return "does not exist";
    }
    /* What lies outside the vault may be written from another place, such as the project's top. */
    if (!text_ends_with(text_lower(arena, path), ".md") || *path == '/' || *link->target == '~' ||
        path_within(path, "..") || strchr(link->target, ':'))
        return NULL;
    if (is_tombstone(review, path))
        return "has been buried";
    if (file_exists(vault_path(arena, review->vault, path)) ||
        file_exists(vault_path(arena, review->vault, link->target)))
        return NULL;
    return "does not exist";
}

static void review_links(const struct index_review *review, const struct note_links *links)
{
    ARRAY_EACH (link, links) {
        const char *fault = *link->target ? fault_of(review, link) : NULL;

        if (fault)
            report(review, line_number(review->index->note.text, link->start), "index-dead-link",
                   arena_printf(review->arena, "the index points to %s, which %s", link->target,
                                fault));
    }
}

/* A note beside the index that an agent would find only through it. */
static bool is_topic(const struct index_review *review, const struct indexed_note *note)
{
    const char *name = path_within(note->path, review->folder);

    return name && !strchr(name, '/') && !note->dead && !note->problem && !is_digit(*name) &&
           !agent_file_is_loaded(note->path) && !text_equal_nocase(name, "README.md");
}

/* Claude Code gives each topic file a header that describes it and says what type it is. */
static bool has_topic_header(const struct index_review *review, const char *path)
{
    struct loaded_note *topic;

    if (error_failed(load_note(&topic, review->arena, review->vault, path)))
        return false;
    ARRAY_EACH (claim, &topic->note.claims)
        if (claim->form == CLAIM_DESCRIPTION)
            return true;
    return false;
}

static void review_omissions(const struct index_review *review, const struct note_links *links)
{
    struct arena *arena = review->arena;
    const char *text = span_copy(arena, review->index->note.text);
    struct strings left_out = {0};
    struct map linked = {0};
    size_t listed = 0;

    ARRAY_EACH (link, links)
        map_put(&linked, arena, note_link_name(arena, span_of(link->target)), link);
    ARRAY_EACH (note, review->notes) {
        if (!is_topic(review, note))
            continue;
        if (map_get(&linked, note_link_name(arena, span_of(note->path))) ||
            strstr(text, path_name(note->path)))
            listed++;
        else
            ARRAY_PUSH(arena, &left_out, note->path);
    }

    /* A MEMORY.md that names few of its neighbours is a note among others, and no index of them. */
    bool is_index = listed * 2 >= left_out.count;

    ARRAY_EACH (path, &left_out)
        if (is_index || has_topic_header(review, *path))
            report(review, 1, "index-leaves-out",
                   arena_printf(arena, "the index leaves out %s, so an agent will not find it",
                                *path));
}

struct error *query_index_health(struct index_problems *out, struct arena *arena,
                                 struct vault *vault)
{
    struct indexed_notes notes = index_notes(arena, vault->index);

    *out = (struct index_problems){0};
    ARRAY_EACH (note, &notes) {
        if (!text_equal(path_name(note->path), INDEX_NAME) || note->problem || note->dead)
            continue;

        struct loaded_note *index;
        struct error *err = load_note(&index, arena, vault, note->path);

        if (err)
            return err;

        struct index_review review = {out,    arena, vault,
                                      &notes, index, path_parent(arena, note->path)};
        struct note_links links = note_find_links(arena, &index->note);

        review_length(&review);
        review_links(&review, &links);
        review_omissions(&review, &links);
    }
    return index_error(vault->index);
}
