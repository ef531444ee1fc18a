#include "context/edit.h"

#include "anchor/audit.h"
#include "base/clock.h"
#include "base/path.h"
#include "check/again.h"
#include "index/lookup.h"
#include "memory/loaded_note.h"
#include "vault/project.h"
#include "world/secret.h"

#define PREFACE "doxa: these lines of your memory no longer match the files."
#define UNTOLD "untold"
#define TOLD_CHECKS "failed checks"
#define ADVICE \
    "If the change is meant to stay, correct them in this turn. Never rewrite a rule to fit the code."

enum { MOST_LINES = 10, LINE_LENGTH = 300 };

struct edit_watch {
    struct arena *arena;
    const char *folder;   /* where the agent works: absolute */
    struct strings lines; /* what there is to tell, an item each */
};

static const char *quoted(struct arena *arena, const char *text)
{
    return secret_safe_line(arena, text, LINE_LENGTH);
}

static const char *place_of(const struct edit_watch *watch, const char *absolute, size_t line)
{
    const char *path = text_or(path_within(absolute, watch->folder), absolute);

    return arena_printf(watch->arena, "%s:%zu", text_printable(watch->arena, path, false), line);
}

static void tell_finding(struct edit_watch *watch, const struct audit_finding *finding)
{
    struct arena *arena = watch->arena;
    struct buffer line = buffer_new(arena);

    buffer_printf(&line, "- %s: %s", place_of(watch, finding->absolute, finding->anchor.line),
                  quoted(arena, finding_describe(arena, finding)));
    if (finding->corrected)
        buffer_printf(&line, "\n  It should read: %s", quoted(arena, finding->corrected));
    ARRAY_PUSH(arena, &watch->lines, line.data);
}

/* Audits everything if that was last done before `oldest`, and otherwise the notes that need it. */
static struct error *watch_anchors(struct edit_watch *watch, struct audit_request request,
                                   int64_t oldest)
{
    struct strings outdated = {0};
    struct audit_report report;

    if (saved_audited_at(request.saved) > oldest) {
        outdated = saved_outdated_notes(watch->arena, request.saved);
        request.only = &outdated;
        if (!outdated.count)
            return NULL;
    }

    struct error *err = audit_run(&report, watch->arena, &request);

    ARRAY_EACH (finding, &report.findings)
        if (!err && finding->is_new)
            tell_finding(watch, finding);
    return err;
}

/* Adds the memory to `failing` if its files speak against it, and tells that unless it was `told`.
 */
static void watch_check(struct edit_watch *watch, json_t *failing, const json_t *told,
                        const struct memory *memory, struct vault *vault, const struct roots *roots)
{
    struct arena *arena = watch->arena;

    if (memory->dead || memory->dispute || !(memory->check || memory->measurement))
        return;

    const char *seen = look_again(arena, vault, roots, memory);
    const char *key = arena_printf(arena, "%s %s", memory->path, memory->text_hash);

    if (!seen)
        return;
    json_set_text(failing, key, seen);
    if (text_equal(json_get_text(told, key), seen))
        return;
    ARRAY_PUSH(arena, &watch->lines,
               arena_printf(arena, "- %s: %s\n  But %s",
                            place_of(watch, vault_path(arena, vault, memory->path), memory->line),
                            quoted(arena, memory->text), quoted(arena, seen)));
}

static struct error *watch_checks(struct edit_watch *watch, struct vault *vault,
                                  const struct roots *roots)
{
    struct arena *arena = watch->arena;
    struct error *err = index_fresh(vault);

    if (err)
        return err;

    struct saved_anchors *saved = saved_of_vault(vault);
    struct indexed_notes notes = index_notes(arena, vault->index);
    json_t *told = saved_told(arena, saved, TOLD_CHECKS), *failing = json_new_object(arena);
    struct loaded_note *note;

    ARRAY_EACH (indexed, &notes) {
        if (!indexed->recorded || indexed->dead || indexed->problem ||
            error_failed(load_note(&note, arena, vault, indexed->path)))
            continue;
        if (loaded_note_has_own_memory(note))
            watch_check(watch, failing, told, note->whole, vault, roots);
        ARRAY_EACH (memory, &note->claims)
            watch_check(watch, failing, told, memory, vault, roots);
    }
    if (!json_equal(failing, told))
        saved_keep_told(saved, TOLD_CHECKS, failing);
    return NULL;
}

static struct error *watch_vault(struct edit_watch *watch, struct vault *vault)
{
    struct roots roots;
    struct error *err = roots_load(&roots, watch->arena, vault, NULL);
    /* Those are few, so they need not wait for a daily job. A vault of notes may be large. */
    bool is_agent_files = vault->settings.include.count > 0;

    if (err || !roots.count)
        return err;
    err = watch_anchors(watch,
                        (struct audit_request){.folder = vault->folder,
                                               .vault = vault,
                                               .roots = &roots,
                                               .saved = saved_of_vault(vault)},
                        is_agent_files ? vault->now - SECONDS_PER_DAY : SAVED_NEVER);
    return err ? err : watch_checks(watch, vault, &roots);
}

static void keep_problem(struct strings *problems, struct arena *arena, struct error *err)
{
    if (err)
        ARRAY_PUSH(arena, problems, error_take(arena, err));
}

static const char *message_of(struct arena *arena, const struct strings *lines)
{
    struct buffer text = buffer_new(arena);
    struct strings distinct = {0};

    /* A note in a vault below the top of its repository may be an agent file too. */
    ARRAY_EACH (line, lines)
        if (!strings_contain(&distinct, *line))
            ARRAY_PUSH(arena, &distinct, *line);
    buffer_add_text(&text, PREFACE "\n");
    for (size_t i = 0; i < distinct.count && i < MOST_LINES; i++)
        buffer_printf(&text, "%s\n", distinct.items[i]);
    if (distinct.count > MOST_LINES)
        buffer_printf(&text, "- And %zu more; run `doxa audit`.\n", distinct.count - MOST_LINES);
    buffer_add_text(&text, ADVICE);
    return text.data;
}

/* Where an answer waits that came too late. NULL outside any vault and repository. */
static struct saved_anchors *mailbox_of(struct arena *arena, const struct hook_event *event,
                                        const struct vaults *vaults)
{
    if (vaults->count)
        return saved_of_vault(vaults->items[0]);

    const char *top = project_nearest_with(arena, path_resolve(arena, event->folder), ".git");

    return top ? saved_of_project(arena, top, 0) : NULL;
}

static const char *take_untold(struct arena *arena, struct saved_anchors *mailbox)
{
    const char *text = mailbox ? json_get_text(saved_told(arena, mailbox, UNTOLD), "text") : NULL;

    if (text)
        saved_keep_told(mailbox, UNTOLD, json_new_object(arena));
    return text;
}

void edit_keep_untold(struct arena *arena, const struct hook_event *event,
                      const struct vaults *vaults, const char *text)
{
    struct saved_anchors *mailbox = mailbox_of(arena, event, vaults);

    if (mailbox)
        saved_keep_told(mailbox, UNTOLD,
                        json_own(arena, json_pack("{so}", "text", json_text(text))));
}

/* With no daily job to find new agent files, the first edit of a day does. */
static struct error *watch_project(struct edit_watch *watch, const char *top)
{
    int64_t now;
    struct error *err = clock_now(&now);

    if (err)
        return err;
    return watch_anchors(watch,
                         (struct audit_request){.folder = top,
                                                .reads_agent_files = true,
                                                .saved = saved_of_project(watch->arena, top, now)},
                         now - SECONDS_PER_DAY);
}

const char *edit_answer(struct strings *problems, struct arena *arena,
                        const struct hook_event *event, const struct vaults *vaults)
{
    struct edit_watch watch = {arena, .folder = path_resolve(arena, event->folder)};
    const char *top = project_nearest_with(arena, watch.folder, ".git");
    const char *untold = take_untold(arena, mailbox_of(arena, event, vaults));
    bool has_own_vault = false;

    ARRAY_EACH (vault, vaults) {
        has_own_vault |= text_equal((*vault)->folder, top);
        keep_problem(problems, arena, watch_vault(&watch, *vault));
    }
    if (top && !has_own_vault)
        keep_problem(problems, arena, watch_project(&watch, top));
    if (!watch.lines.count)
        return text_or(untold, "");
    if (untold)
        return arena_printf(arena, "%s\n\n%s", untold, message_of(arena, &watch.lines));
    return message_of(arena, &watch.lines);
}
