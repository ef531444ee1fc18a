#include "query/conflict_page.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "vault/agent_files.h"
#include "vault/reports.h"

#include <string.h>

/* A page is for reading; the JSON has every pair. */
enum { MOST_ON_PAGE = 500, QUOTED_LENGTH = 400 };

const char *conflict_level_name(enum conflict_level level)
{
    static const char *const names[] = {"none", "duplicate", "possible", "certain"};

    return names[level];
}

const char *conflict_reason(struct arena *arena, const struct conflict *conflict)
{
    enum { LONGEST_SUBJECT = 60 };

    if (!conflict->finding.about)
        return conflict->finding.rule;
    return arena_printf(arena, "%s: %s", conflict->finding.rule,
                        text_one_line(arena, conflict->finding.about, LONGEST_SUBJECT));
}

/* A REF that can be pasted into a shell. */
static const char *ref_word(struct arena *arena, const struct memory *memory)
{
    const char *ref = memory_ref(arena, memory);

    return text_shell_word(arena, *ref == '-' ? arena_printf(arena, "./%s", ref) : ref);
}

const char *conflict_next_step(struct arena *arena, const struct conflict *conflict)
{
    const char *a = ref_word(arena, conflict->a), *b = ref_word(arena, conflict->b);
    int lead = COMPARE(conflict->a->projection.standing, conflict->b->projection.standing);

    if (conflict->private_vault)
        return arena_printf(
            arena,
            "The first is private. Check which holds, and `doxa -C %s supersede %s` or `doxa supersede %s`.",
            text_shell_word(arena, conflict->private_vault), a, b);
    if (text_equal(conflict->finding.rule, RULE_ECHO))
        return arena_printf(
            arena,
            "See why it died with `doxa log %s`, then correct the live one or `doxa retract %s`.",
            b, a);
    if (conflict->finding.level == CONFLICT_DUPLICATE) {
        /* The copy to keep is the one that an agent reads without being asked. */
        bool keeps_b =
            agent_file_is_loaded(conflict->b->path) && !agent_file_is_loaded(conflict->a->path);

        return arena_printf(arena, "Keep one: `doxa supersede %s --by %s --reason duplicate`.",
                            keeps_b ? a : b, keeps_b ? b : a);
    }
    if (conflict->finding.level == CONFLICT_POSSIBLE)
        return arena_printf(
            arena,
            "If they clash, `doxa link %s contradicts %s`; if not, `doxa conflicts --dismiss %s %s`.",
            a, b, a, b);
    if (lead)
        return arena_printf(arena,
                            "The %s stands higher; if it is right, `doxa supersede %s --by %s`.",
                            lead > 0 ? "first" : "second", lead > 0 ? b : a, lead > 0 ? a : b);
    return arena_printf(
        arena,
        "Check which holds, and `doxa supersede` the other; if both do, `doxa conflicts --dismiss %s %s`.",
        a, b);
}

json_t *conflicts_json(struct arena *arena, const struct conflicts *conflicts)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (conflict, conflicts) {
        struct arena *scratch = arena_new();
        json_t *item = json_pack("{sOsO}", "a", memory_json(scratch, conflict->a), "b",
                                 memory_json(scratch, conflict->b));

        if (conflict->finding.level != CONFLICT_DUPLICATE) {
            json_set_text(item, "level", conflict_level_name(conflict->finding.level));
            json_set_flag(item, "recorded", conflict_is_recorded(conflict));
        }
        json_set_present(json_object_get(item, "a"), "vault", conflict->private_vault);
        json_set_text(item, "rule", conflict->finding.rule);
        json_set_present(item, "about", conflict->finding.about);
        json_set_present(item, "judged_by", conflict->judgement.model);
        json_set_present(item, "reason", conflict->judgement.reason);
        json_set_text(item, "next", conflict_next_step(scratch, conflict));
        json_array_append_new(items, item);
        arena_free(scratch);
    }
    return items;
}

json_t *conflict_report_json(struct arena *arena, const struct conflict_report *report)
{
    json_t *json = json_new_object(arena);

    json_object_set(json, "items", conflicts_json(arena, &report->items));
    json_object_set(json, "duplicates", conflicts_json(arena, &report->duplicates));
    json_object_set(json, "echoes", conflicts_json(arena, &report->echoes));
    json_set_count(json, "dismissed", report->dismissed);
    json_set_count(json, "cleared", report->cleared);
    return json;
}

static size_t count_certain(const struct conflict_report *report)
{
    size_t certain = 0;

    ARRAY_EACH (conflict, &report->items)
        certain += conflict->finding.level == CONFLICT_CERTAIN;
    return certain;
}

const char *conflict_report_summary(struct arena *arena, const struct conflict_report *report)
{
    size_t certain = count_certain(report), echoes = report->echoes.count;

    return arena_printf(arena, "%zu certain and %s, %s, %zu %s", certain,
                        text_count(arena, report->items.count - certain, "possible conflict"),
                        text_count(arena, report->duplicates.count, "duplicate"), echoes,
                        echoes == 1 ? "echo" : "echoes");
}

/* Users' text is shown as it stands, so that it can add no link, image or HTML to the page. */
static void add_literally(struct buffer *page, const char *text)
{
    for (const char *at = text_printable(page->arena, text, false); *at; at++) {
        if (strchr("\\`*_[]<>&!#|~$=%", *at))
            buffer_add_char(page, '\\');
        buffer_add_char(page, *at);
    }
}

static void add_link(struct buffer *page, const struct vault *vault, const struct memory *memory)
{
    buffer_add_char(page, '[');
    add_literally(page, arena_printf(page->arena, "%s:%zu", memory->path, memory->line));
    buffer_add_text(page, "](");
    for (const char *at = path_relative(page->arena, vault->settings.reports, memory->path); *at;
         at++) {
        if (is_alphanumeric(*at) || strchr("/._-", *at))
            buffer_add_char(page, *at);
        else
            buffer_printf(page, "%%%02X", (unsigned char)*at);
    }
    buffer_add_char(page, ')');
}

static void add_side(struct buffer *page, const struct vault *vault, const struct memory *memory)
{
    buffer_add_text(page, "- “");
    add_literally(page,
                  text_shorten(page->arena, memory_in_context(page->arena, memory), QUOTED_LENGTH));
    buffer_add_text(page, "”\\\n  ");
    add_link(page, vault, memory);
    buffer_printf(page, " · %s %s%s · %s %.2f\n", verified_name(memory->stated),
                  clock_format_day(page->arena, memory->stated_day),
                  memory->stated != VERIFIED_MEASURED ? ""
                  : memory->witnessed                 ? " by doxa"
                                                      : ", self-reported",
                  memory->projection.status, memory->projection.confidence);
}

static void add_pair(struct buffer *page, const struct vault *vault,
                     const struct conflict *conflict, size_t number)
{
    const char *next =
        text_printable(page->arena, conflict_next_step(page->arena, conflict), false);

    buffer_printf(page, "\n### %zu. ", number);
    add_literally(page, conflict_reason(page->arena, conflict));
    buffer_add_text(page, conflict_is_recorded(conflict) ? " (recorded as rivals)\n\n" : "\n\n");
    add_side(page, vault, conflict->a);
    add_side(page, vault, conflict->b);
    buffer_add_char(page, '\n');
    if (conflict->judgement.model) {
        add_literally(page, arena_printf(page->arena, "Judged by %s: %s ",
                                         conflict->judgement.model, conflict->judgement.reason));
    }
    /* A backtick in a note's name would end the code span. */
    if (strchr(conflict->a->path, '`') || strchr(conflict->b->path, '`'))
        add_literally(page, next);
    else
        buffer_add_text(page, next);
    buffer_add_char(page, '\n');
}

static void add_section(struct buffer *page, const struct vault *vault, const char *title,
                        const struct conflict *first, size_t count)
{
    if (count)
        buffer_printf(page, "\n## %s\n", title);
    for (size_t i = 0; i < count && i < MOST_ON_PAGE; i++)
        add_pair(page, vault, &first[i], i + 1);
    if (count > MOST_ON_PAGE)
        buffer_printf(page, "\nAnd %zu more: see `doxa conflicts --all`.\n", count - MOST_ON_PAGE);
}

struct error *conflict_page_write(const char **out, struct arena *arena, const struct vault *vault,
                                  const struct conflict_report *report)
{
    struct buffer page = buffer_new(arena);
    size_t certain = count_certain(report), possible = report->items.count - certain;
    const char *folder = vault_path(arena, vault, vault->settings.reports);
    struct span old = {0};
    struct error *err;

    buffer_printf(&page, "# Contradictions\n\nOn %s: %s. `doxa index` writes this page anew.\n",
                  clock_format_day(arena, vault->today), conflict_report_summary(arena, report));
    add_section(&page, vault, "Certain", report->items.items, certain);
    add_section(&page, vault, "Possible", possible ? report->items.items + certain : NULL,
                possible);
    add_section(&page, vault, "Echoes of buried claims", report->echoes.items,
                report->echoes.count);
    add_section(&page, vault, "Duplicates", report->duplicates.items, report->duplicates.count);
    *out = path_join(arena, vault->settings.reports, CONTRADICTIONS_PAGE);
    if ((err = vault_hide_from_git(arena, folder)))
        return err;
    error_free(file_read(&old, arena, vault_path(arena, vault, *out), page.length));
    return span_equal(old, buffer_span(&page))
               ? NULL
               : file_replace(vault_path(arena, vault, *out), buffer_span(&page), false);
}
