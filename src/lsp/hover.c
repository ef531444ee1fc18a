/* Hover, and going to a replacement: what there is to know about the place under the cursor. */
#include "base/clock.h"
#include "lsp/remarks.h"
#include "lsp/session.h"
#include "memory/anchoring.h"
#include "memory/standing.h"
#include "note/inline.h"
#include "query/why.h"

enum { MOST_ENTRIES = 8, TEXT_LENGTH = 300 };

struct hover_spot {
    struct open_note view;
    size_t offset, start, end;
    struct memory *memory; /* the claim there, or the tombstone that a link there leads to */
    bool is_link;
};

static struct error *find_spot(struct hover_spot *out, struct exchange *exchange)
{
    struct document *document = named_document(exchange, exchange->params);
    struct dead_links links;
    struct error *err;

    *out = (struct hover_spot){0};
    if (document &&
        !view_offset(&out->offset, document, json_object_get(exchange->params, "position")))
        return refusal(exchange, LSP_INVALID_PARAMETERS, "expected a position");
    if ((err = view_open(&out->view, exchange, document)) || !out->view.document ||
        (err = view_load(&out->view)) ||
        (err = query_dead_links(&links, &out->view.note_cache, out->view.loaded_note)))
        return err;
    ARRAY_EACH (dead, &links) {
        if (dead->link.start <= out->offset && out->offset < dead->link.end) {
            out->memory = (struct memory *)dead->tombstone;
            out->start = dead->link.start;
            out->end = dead->link.end;
            out->is_link = true;
            return NULL;
        }
    }

    const struct loaded_note *loaded_note = out->view.loaded_note;

    out->memory = draft_memory_at(loaded_note, out->offset);
    if (!out->memory && loaded_note->whole->dead)
        out->memory = loaded_note->whole;
    if (out->memory && out->memory->claim && out->offset >= out->memory->claim->start &&
        out->offset <= out->memory->claim->end) {
        out->start = out->memory->claim->start;
        out->end = out->memory->claim->end;
    }
    return NULL;
}

/* The remarks on the claim under the cursor. */
static struct error *find_remarks(struct remarks *out, struct hover_spot *spot)
{
    const struct claim *claim = spot->is_link ? NULL : spot->memory->claim;
    struct remarks all = {0};
    struct error *err =
        claim ? remark_on_draft(&all, &spot->view.note_cache, spot->view.loaded_note) : NULL;

    *out = (struct remarks){0};
    ARRAY_EACH (remark, &all)
        if (remark->start == claim->start && remark->end == claim->end)
            ARRAY_PUSH(spot->view.note_cache.arena, out, *remark);
    return err;
}

struct page {
    struct buffer text;
    bool markdown;
};

/* Users' text shows as itself: no link, image or tag comes of it. */
static const char *literal(const struct page *page, const char *text)
{
    const char *line = text_one_line(page->text.arena, text, TEXT_LENGTH);

    return page->markdown ? inline_literal(page->text.arena, line) : line;
}

static void add_item(struct page *page, const char *label, const char *text)
{
    if (text && *text)
        buffer_printf(&page->text, "\n- %s%s%s", label, *label ? ": " : "", literal(page, text));
}

static const char *describe_entry(struct arena *arena, const json_t *entry)
{
    static const char *const parts[][2] = {{"source", ", by %s"},
                                           {"evidence", ", %s"},
                                           {"excerpt", ", saw \"%s\""},
                                           {"reason", ": %s"}};
    struct buffer text = buffer_new(arena);

    buffer_printf(&text, "%s %s%s", json_get_text(entry, "verified"), json_get_text(entry, "date"),
                  json_get_flag(entry, "witnessed", false) ? " by doxa" : "");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*text_or(json_get_text(entry, parts[i][0]), ""))
            buffer_printf(&text, parts[i][1], json_get_text(entry, parts[i][0]));
    buffer_printf(&text, " (strength %.2f)", json_get_number(entry, "strength", 0));
    return text.data;
}

static void add_entries(struct page *page, const json_t *entries)
{
    size_t count = json_array_size(entries);

    for (size_t i = count; i-- && i + MOST_ENTRIES >= count;) {
        const json_t *entry = json_array_get(entries, i);

        add_item(page, text_equal(json_get_text(entry, "side"), "for") ? "For" : "Against",
                 describe_entry(page->text.arena, entry));
    }
    if (count > MOST_ENTRIES)
        buffer_printf(&page->text, "\n- And %zu earlier", count - MOST_ENTRIES);
}

static void add_standing(struct page *page, const struct vault *vault, const struct memory *memory)
{
    struct arena *arena = page->text.arena;
    const char *bold = page->markdown ? "**" : "";

    buffer_printf(&page->text, "%s%s%s", bold, memory->projection.status, bold);
    if (!memory->dead)
        buffer_printf(&page->text, ", confidence %.2f: %s", memory->projection.confidence,
                      literal(page, describe_standing(arena, vault, memory)));
    buffer_add_char(&page->text, '\n');
}

static void add_death(struct page *page, const struct hover_spot *spot, const json_t *live)
{
    add_item(page, "It said", spot->is_link ? spot->memory->text : NULL);
    add_item(page, "Reason", json_get_text(spot->memory->stamp, STAMP_REASON));
    add_item(page, "Now", json_get_text(live, "text"));
    add_item(page, "In", json_get_text(live, "path"));
}

static void add_outlook(struct page *page, const struct memory *memory)
{
    struct arena *arena = page->text.arena;

    add_item(page, "Class", memory->class_name);
    add_item(page, "Due", clock_format_day(arena, memory_due_day(memory)));
    add_item(page, "Check", memory->check ? yaml_format(arena, memory->check, YAML_IN_FILE) : NULL);
    add_item(page, "Id", memory->id);
}

static void add_anchors(struct page *page, const struct memory *memory)
{
    if (memory->anchored)
        ARRAY_EACH (anchor, &memory->anchored->anchors)
            add_item(page, "Anchor", anchoring_line(page->text.arena, memory, anchor));
}

static void add_relatives(struct page *page, const struct remarks *remarks)
{
    ARRAY_EACH (remark, remarks)
        if (remark->related)
            add_item(page, "",
                     arena_printf(page->text.arena, "It %s, in %s", remark->message,
                                  remark->related->path));
}

struct error *answer_hover(json_t **out, struct exchange *exchange)
{
    struct page page = {buffer_new(exchange->arena), exchange->server->client.markdown};
    struct remarks remarks;
    struct hover_spot spot;
    json_t *why;
    struct error *err = find_spot(&spot, exchange);

    if (err || !spot.memory ||
        !(spot.memory->claim || spot.memory->own_stamp || spot.memory->dead) ||
        (err = query_why(&why, &spot.view.note_cache, spot.memory)) ||
        (err = find_remarks(&remarks, &spot)))
        return err;
    add_standing(&page, spot.view.note_cache.vault, spot.memory);
    if (spot.memory->dead) {
        add_death(&page, &spot, json_object_get(why, "live"));
    } else {
        add_relatives(&page, &remarks);
        add_anchors(&page, spot.memory);
        add_entries(&page, json_object_get(why, "entries"));
        add_outlook(&page, spot.memory);
    }
    *out = json_own(exchange->arena, json_pack("{s{ssso}}", "contents", "kind",
                                               page.markdown ? "markdown" : "plaintext", "value",
                                               json_text(page.text.data)));
    if (spot.end)
        json_object_set_new(*out, "range", view_range(spot.view.document, spot.start, spot.end));
    return NULL;
}

struct error *answer_definition(json_t **out, struct exchange *exchange)
{
    const struct memory *target = NULL;
    struct remarks remarks = {0};
    struct hover_spot spot;
    struct error *err = find_spot(&spot, exchange);

    if (err || !spot.memory ||
        (err = spot.memory->dead ? find_live_end(&target, &spot.view.note_cache, spot.memory)
                                 : find_remarks(&remarks, &spot)))
        return err;
    ARRAY_EACH (remark, &remarks)
        target = target ? target : remark->live;
    if (!target && spot.is_link)
        target = spot.memory;
    if (target)
        *out = json_own(exchange->arena, view_location(&spot.view, exchange, target));
    return NULL;
}
