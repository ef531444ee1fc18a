/* Code actions. Each ends in an edit that the editor applies to its own buffer. */
#include "anchor/saved.h"
#include "base/clock.h"
#include "lsp/remarks.h"
#include "lsp/session.h"
#include "query/dead_links.h"

#define KIND_FIX "quickfix"
#define KIND_REWRITE "refactor.rewrite"

struct lister {
    struct exchange *exchange;
    struct open_note view;
    struct strings only;
    json_t *actions;
};

/* A new reference. With its version, an editor refuses an edit to text that has moved on. */
static json_t *edit_json(const struct exchange *exchange, const struct document *document,
                         struct splice splice)
{
    json_t *edits =
        splice.text ? json_pack("[{soso}]", "range", view_range(document, splice.start, splice.end),
                                "newText", json_text(splice.text))
                    : json_array();

    if (!exchange->server->client.versioned_edits)
        return json_pack("{s{so}}", "changes", document->uri, edits);
    return json_pack("{s[{s{sssI}so}]}", "documentChanges", "textDocument", "uri", document->uri,
                     "version", document->version, "edits", edits);
}

/* A new reference to what names a place in this version of the document. */
static json_t *place_json(const struct document *document, size_t offset)
{
    return json_pack("{s{sssI}so}", "textDocument", "uri", document->uri, "version",
                     document->version, "range", view_range(document, offset, offset));
}

static struct error *open_place(struct open_note *out, size_t *offset, struct exchange *exchange,
                                const json_t *place)
{
    struct document *document = named_document(exchange, place);
    const json_t *version = json_object_get(json_object_get(place, "textDocument"), "version");

    if (!document ||
        !view_offset(offset, document, json_object_get(json_object_get(place, "range"), "start")))
        return refusal(exchange, LSP_INVALID_PARAMETERS, "expected a place in an open document");
    if (json_is_integer(version) && json_integer_value(version) != document->version)
        return refusal(exchange, LSP_CONTENT_MODIFIED, "the note has changed since; ask again");

    struct error *err = view_open(out, exchange, document);

    return err || out->document ? err : error_new(ERROR_INPUT, "this is not a note of a vault");
}

/* `refactor` takes in `refactor.rewrite`. */
static bool is_wanted(const struct lister *lister, const char *kind)
{
    ARRAY_EACH (wanted, &lister->only)
        if (text_starts_with(kind, *wanted) && (!**wanted || strchr(".", kind[strlen(*wanted)])))
            return true;
    return !lister->only.count;
}

static json_t *add_action(struct lister *lister, const char *kind, const char *title)
{
    json_t *action = json_pack("{soss}", "title", json_text(title), "kind", kind);

    json_array_append_new(lister->actions, action);
    return action;
}

static struct error *offer_repointing(struct lister *lister, size_t start, size_t end)
{
    struct open_note *view = &lister->view;
    struct dead_links links = {0};
    struct error *err = is_wanted(lister, KIND_FIX)
                            ? query_dead_links(&links, &view->note_cache, view->loaded_note)
                            : NULL;

    ARRAY_EACH (dead, &links) {
        const char *target = dead->link.start <= end && start <= dead->link.end && !dead->is_record
                                 ? dead_link_mended(&view->note_cache, view->draft.path, dead)
                                 : NULL;

        if (!target)
            continue;

        json_t *action =
            add_action(lister, KIND_FIX,
                       arena_printf(view->note_cache.arena, "Point the link at %s",
                                    text_one_line(view->note_cache.arena, dead->live->path, 80)));

        json_set_flag(action, "isPreferred", true);
        json_object_set_new(
            action, "edit",
            edit_json(lister->exchange, view->document,
                      (struct splice){dead->link.target_start, dead->link.target_end, target}));
    }
    return err;
}

/* One edit for all of the claim's fixes, from the first of them to the last. */
static void offer_correction(struct lister *lister, const struct memory *memory)
{
    struct arena *arena = lister->view.note_cache.arena;
    struct span text = lister->view.draft.text;
    struct splice edit = {.start = text.length};
    struct splices fixes = {0};
    size_t start;

    if (!memory->anchored || !memory->anchored->correction || !memory->dispute)
        return;
    ARRAY_EACH (anchor, &memory->anchored->anchors) {
        if (anchor->level != LEVEL_DEAD || !anchor->fix)
            continue;
        if (!remark_find_anchor(&start, memory, anchor))
            return;

        struct splice fix = {start, start + anchor->end - anchor->start, anchor->fix};

        edit.start = fix.start < edit.start ? fix.start : edit.start;
        edit.end = fix.end > edit.end ? fix.end : edit.end;
        ARRAY_PUSH(arena, &fixes, fix);
    }
    if (!fixes.count || edit.end > text.length)
        return;

    struct span fixed = splice_all(arena, span_slice(text, 0, edit.end), &fixes);

    edit.text = span_copy(arena, span_slice(fixed, edit.start, fixed.length));

    json_t *action =
        add_action(lister, KIND_FIX,
                   arena_printf(arena, "Correct it to %s", text_one_line(arena, edit.text, 80)));

    json_set_flag(action, "isPreferred", true);
    json_object_set_new(action, "edit", edit_json(lister->exchange, lister->view.document, edit));
}

static const char *stamp_title(struct arena *arena, const struct memory *memory,
                               enum verified verified)
{
    struct buffer title = buffer_new(arena);

    buffer_printf(&title, "Stamp %sas %s today", memory->claim ? "" : "the note ",
                  verified_name(verified));
    if (verified == VERIFIED_MEASURED && *draft_evidence(memory))
        buffer_printf(&title, ", from %s", text_one_line(arena, draft_evidence(memory), 40));
    if (memory->text_changed && memory_check_is_written(memory))
        buffer_add_text(&title, ", and remove its outdated check");
    return title.data;
}

/* What needs no mending gets no light bulb. */
static const char *kind_for(const struct lister *lister, const struct memory *memory)
{
    bool is_due = memory_is_stale(memory, lister->view.note_cache.vault->today);

    return is_due || memory->dispute || memory->text_changed ? KIND_FIX : KIND_REWRITE;
}

static void offer_stamp(struct lister *lister, const struct memory *memory, size_t offset,
                        enum verified verified)
{
    struct open_note *view = &lister->view;
    struct arena *arena = view->note_cache.arena;
    const struct abilities *client = &lister->exchange->server->client;
    const char *title = stamp_title(arena, memory, verified), *kind = kind_for(lister, memory);
    const char *obstacle = draft_cannot_stamp(arena, memory);
    struct splice edit = {0};

    if (!obstacle && !client->resolves_edits)
        obstacle = error_take(arena, draft_stamp(&edit, arena, view->note_cache.vault, view->draft,
                                                 offset, verified));
    if (obstacle) {
        if (client->disabled_actions)
            json_object_set_new(add_action(lister, kind, title), "disabled",
                                json_pack("{so}", "reason", json_text(obstacle)));
    } else if (client->resolves_edits) {
        json_t *data = place_json(view->document, offset);

        json_set_text(data, "verified", verified_name(verified));
        json_object_set_new(add_action(lister, kind, title), "data", data);
    } else if (edit.text) {
        json_object_set_new(add_action(lister, kind, title), "edit",
                            edit_json(lister->exchange, view->document, edit));
    }
}

/* Only the command runs a probe. A claim that its note's stamp covers has that note's check. */
static void offer_recheck(struct lister *lister, const struct memory *memory, size_t offset)
{
    const struct memory *checked =
        memory->check || !memory->stamped_by ? memory : memory->stamped_by;
    const char *title = checked->claim ? "Run its check" : "Run the note's check";

    if (checked->check && !checked->text_changed && lister->exchange->server->client.applies_edits)
        json_object_set_new(
            add_action(lister, kind_for(lister, memory), title), "command",
            json_pack("{sssss[o]}", "title", title, "command", COMMAND_RECHECK, "arguments",
                      place_json(lister->view.document, checked == memory ? offset : 0)));
}

struct error *answer_actions(json_t **out, struct exchange *exchange)
{
    static const enum verified stamps[] = {VERIFIED_MEASURED, VERIFIED_CLAIMED, VERIFIED_INFERRED};
    const json_t *range = json_object_get(exchange->params, "range");
    struct document *document = named_document(exchange, exchange->params);
    struct lister lister = {
        .exchange = exchange,
        .only = json_strings(exchange->arena,
                             json_object_get(json_object_get(exchange->params, "context"), "only")),
        .actions = *out = json_new_array(exchange->arena)};
    size_t start = 0, end = 0;
    struct error *err;

    if (document && !(view_offset(&start, document, json_object_get(range, "start")) &&
                      view_offset(&end, document, json_object_get(range, "end"))))
        return refusal(exchange, LSP_INVALID_PARAMETERS, "expected a range");
    if ((err = view_open(&lister.view, exchange, document)) || !lister.view.document ||
        (err = view_load(&lister.view)) || lister.view.loaded_note->whole->dead ||
        (err = offer_repointing(&lister, start, end)))
        return err;

    const struct memory *memory = draft_memory_at(lister.view.loaded_note, start);

    if (!memory || memory->dead || !is_wanted(&lister, kind_for(&lister, memory)))
        return NULL;
    offer_correction(&lister, memory);
    offer_recheck(&lister, memory, start);
    for (size_t i = 0; i < COUNT_OF(stamps); i++)
        offer_stamp(&lister, memory, start, stamps[i]);
    return NULL;
}

struct error *answer_resolve(json_t **out, struct exchange *exchange)
{
    const json_t *data = json_object_get(exchange->params, "data");
    enum verified verified;
    struct splice edit;
    struct open_note view;
    size_t offset;
    struct error *err;

    *out = json_own(exchange->arena, json_copy((json_t *)exchange->params));
    if (!json_is_object(*out))
        return refusal(exchange, LSP_INVALID_PARAMETERS, "expected a code action");
    if (!verified_parse(&verified, json_get_text(data, "verified")))
        return NULL;
    if ((err = open_place(&view, &offset, exchange, data)) ||
        (err = draft_stamp(&edit, exchange->arena, view.note_cache.vault, view.draft, offset,
                           verified)))
        return err;
    json_object_set_new(*out, "edit", edit_json(exchange, view.document, edit));
    return NULL;
}

static void tell_outcome(struct exchange *exchange, const struct draft_recheck *recheck)
{
    const struct check_result *result = &recheck->result;
    struct buffer text = buffer_new(exchange->arena);

    static const char *const openings[] = {[CHECK_PASS] = "the check passed: ",
                                           [CHECK_FAIL] = "the check failed: ",
                                           [CHECK_UNKNOWN] = "the check could not tell: "};

    buffer_add_text(&text, openings[result->outcome]);
    if (result->pointer)
        buffer_printf(&text, "saw \"%s\" in %s", result->observed, result->pointer);
    else
        buffer_add_text(&text, result->observed);
    if (recheck->waits)
        buffer_printf(&text, ". %s'doxa commit' records it",
                      recheck->edit.text ? "Once you save, " : "");
    show_message(exchange, result->outcome == CHECK_PASS ? MESSAGE_INFO : MESSAGE_WARNING,
                 text.data);
}

struct error *answer_command(json_t **out, struct exchange *exchange)
{
    const json_t *place = json_array_get(json_object_get(exchange->params, "arguments"), 0);
    struct draft_recheck recheck;
    struct open_note view;
    size_t offset;
    struct error *err;

    if (!text_equal(json_get_text(exchange->params, "command"), COMMAND_RECHECK))
        return refusal(exchange, LSP_INVALID_PARAMETERS, "no such command");
    if ((err = open_place(&view, &offset, exchange, place)) ||
        (err = draft_recheck(&recheck, exchange->arena, view.note_cache.vault, view.draft, offset)))
        return err;
    if (recheck.edit.text)
        send_request(exchange, "workspace/applyEdit",
                     json_pack("{ssso}", "label", "Run a check", "edit",
                               edit_json(exchange, view.document, recheck.edit)));
    tell_outcome(exchange, &recheck);
    view.document->awaits_remarks = true;
    *out = json_own(exchange->arena,
                    json_pack("{ssso}", "outcome", check_outcome_name(recheck.result.outcome),
                              "observed", json_text(recheck.result.observed)));
    return NULL;
}
