#include "memory/find.h"

#include "base/clock.h"
#include "base/path.h"
#include "index/lookup.h"

#include <string.h>

struct error *shelf_load(struct sheet **out, struct shelf *shelf, const char *path)
{
    struct error *err = NULL;

    if (!(*out = map_get(&shelf->sheets, path)) &&
        !(err = sheet_load(out, shelf->arena, shelf->vault, path)))
        map_put(&shelf->sheets, shelf->arena, (*out)->path, *out);
    return err;
}

/* A note that vanished since the index saw it holds nothing. */
static struct error *load_if_present(struct sheet **out, struct shelf *shelf, const char *path)
{
    struct error *err = shelf_load(out, shelf, path);

    if (!err || err->kind != ERROR_MISSING)
        return err;
    error_free(err);
    *out = NULL;
    return NULL;
}

/* The index has the words of claims, and not of whole notes: so go by its name and first claim. */
static struct strings notes_like(struct shelf *shelf, const struct trace *trace)
{
    struct arena *arena = shelf->arena;
    struct ledger ledger;

    error_free(vault_read_ledger(&ledger, arena, shelf->vault, trace->id));

    const struct entry *worded = ledger_latest_with(&ledger, "text", trace->words);
    const char *text = text_or(worded ? json_get_text(worded->json, "text") : NULL, "");
    struct strings paths =
        index_notes_named(arena, shelf->vault->index, note_link_name(arena, span_of(trace->path)));
    struct strings starting =
        index_notes_saying(arena, shelf->vault->index,
                           stamp_words(arena, arena_strndup(arena, text, strcspn(text, "\n"))));

    ARRAY_EACH (path, &starting)
        ARRAY_PUSH(arena, &paths, *path);
    return paths;
}

static struct strings notes_that_may_hold(struct shelf *shelf, const char *id)
{
    struct index *index = shelf->vault->index;
    struct places holders = index_holders(shelf->arena, index, id);
    struct traces traces =
        holders.count ? (struct traces){0} : index_loose_traces(shelf->arena, index, id);
    struct strings paths = traces.count
                               ? index_notes_saying(shelf->arena, index, traces.items[0].words)
                               : (struct strings){0};

    if (holders.count)
        ARRAY_PUSH(shelf->arena, &paths, holders.items[0].path);
    if (traces.count && index_has_note(index, traces.items[0].path))
        ARRAY_PUSH(shelf->arena, &paths, traces.items[0].path);
    else if (traces.count && traces.items[0].occurrence == WHOLE_NOTE)
        return notes_like(shelf, traces.items);
    return paths;
}

struct error *find_id(struct memory **out, struct shelf *shelf, const char *id)
{
    struct strings paths = notes_that_may_hold(shelf, id);
    struct sheet *sheet;
    struct error *err = NULL;

    *out = NULL;
    for (size_t i = 0; !err && !*out && i < paths.count; i++)
        if (!(err = load_if_present(&sheet, shelf, paths.items[i])) && sheet)
            *out = sheet_find_id(sheet, id);
    return error_first(err, index_error(shelf->vault->index));
}

static const char *note_at(struct arena *arena, const struct vault *vault, const char *path)
{
    const char *real = path_real(arena, path);
    const char *within = real ? path_within(real, vault->folder) : NULL;

    return within && index_has_note(vault->index, within) ? within : NULL;
}

const char *find_note_path(struct arena *arena, const struct vault *vault, const char *typed)
{
    const char *spellings[] = {typed, arena_printf(arena, "%s.md", typed)};
    const char *path = NULL;

    for (size_t i = 0; !path && i < COUNT_OF(spellings); i++)
        path = text_or(note_at(arena, vault, spellings[i]),
                       note_at(arena, vault, vault_path(arena, vault, spellings[i])));
    return path;
}

static struct error *find_line(struct memory **out, struct shelf *shelf, const char *path,
                               int64_t line)
{
    struct sheet *sheet;
    struct error *err = shelf_load(&sheet, shelf, path);

    if (err)
        return err;
    ARRAY_EACH (memory, &sheet->claims) {
        if (line >= (int64_t)memory->line && line <= (int64_t)memory->claim->end_line) {
            *out = memory;
            return NULL;
        }
    }
    return error_new(ERROR_MISSING,
                     "%s:%lld: no claim stands on that line; see 'doxa list --path %s'", path,
                     (long long)line, path);
}

static struct error *find_prefix(struct memory **out, struct shelf *shelf, const char *prefix,
                                 const struct strings *ids)
{
    struct error *err;

    if (ids->count > 1 && !text_equal(ids->items[0], prefix))
        return error_new(ERROR_INPUT, "'%s' is ambiguous: it starts %s", prefix,
                         strings_join(shelf->arena, ids, ", "));
    if ((err = find_id(out, shelf, ids->items[0])) || *out)
        return err;
    return error_new(
        ERROR_MISSING,
        "the words of %s are in no note any more; 'doxa commit' gives them a tombstone",
        ids->items[0]);
}

static struct error *resolve_ref(struct memory **out, struct shelf *shelf, const char *ref)
{
    struct arena *arena = shelf->arena;
    const char *path = find_note_path(arena, shelf->vault, ref), *colon = strrchr(ref, ':');
    struct strings ids = *ref ? index_ids(arena, shelf->vault->index, ref) : (struct strings){0};
    struct sheet *sheet;
    struct error *err;
    int64_t line;

    if (path && ids.count)
        return error_new(ERROR_INPUT, "'%s' is ambiguous: it could be %s or the id %s", ref, path,
                         ids.items[0]);
    if (ids.count)
        return find_prefix(out, shelf, ref, &ids);
    if (path) {
        if (!(err = shelf_load(&sheet, shelf, path)))
            *out = sheet->whole;
        return err;
    }
    if (colon && text_to_integer(&line, colon + 1) &&
        (path =
             find_note_path(arena, shelf->vault, arena_strndup(arena, ref, (size_t)(colon - ref)))))
        return find_line(out, shelf, path, line);
    return error_first(
        index_error(shelf->vault->index),
        error_new(ERROR_MISSING,
                  "'%s' is no id, note or path:line in this vault; try 'doxa search'", ref));
}

struct error *find_ref(struct memory **out, struct shelf *shelf, const char *ref)
{
    struct error *err = resolve_ref(out, shelf, ref);

    if (err || !(*out)->unborn)
        return err;
    return error_new(ERROR_MISSING,
                     "the words of %s were not in the vault on %s; see 'doxa log %s'", ref,
                     clock_format_day(shelf->arena, shelf->vault->today), ref);
}

struct error *find_saying(struct memories *out, struct shelf *shelf, const char *text)
{
    struct strings paths =
        index_notes_saying(shelf->arena, shelf->vault->index, stamp_words(shelf->arena, text));
    struct sheet *sheet;
    struct error *err;

    *out = (struct memories){0};
    ARRAY_EACH (path, &paths) {
        if ((err = load_if_present(&sheet, shelf, *path)))
            return err;
        for (size_t i = 0; sheet && i < sheet->claims.count; i++)
            if (text_equal(sheet->claims.items[i].text, text))
                ARRAY_PUSH(shelf->arena, out, &sheet->claims.items[i]);
    }
    return index_error(shelf->vault->index);
}

static const char *linked_note(struct shelf *shelf, const char *from, const char *target)
{
    struct arena *arena = shelf->arena;
    const struct vault *vault = shelf->vault;
    bool is_wikilink = text_starts_with(target, "[[") && text_ends_with(target, "]]");

    if (is_wikilink)
        target = arena_strndup(arena, target + 2, strcspn(target + 2, "#|]"));

    const char *path =
        text_or(find_note_path(arena, vault, vault_path(arena, vault, target)),
                find_note_path(
                    arena, vault,
                    vault_path(arena, vault, path_join(arena, path_parent(arena, from), target))));
    struct strings named =
        path ? (struct strings){0}
             : index_notes_named(arena, vault->index, note_link_name(arena, span_of(target)));

    return named.count == 1 ? named.items[0] : path;
}

struct error *find_pointer(struct memory **out, struct shelf *shelf, const char *from,
                           const char *pointer)
{
    struct sheet *sheet = NULL;
    struct error *err = NULL;

    *out = NULL;
    if (stamp_is_id(pointer) && ((err = find_id(out, shelf, pointer)) || *out))
        return err;

    const char *path = linked_note(shelf, from, pointer);

    if (path && !(err = load_if_present(&sheet, shelf, path)) && sheet)
        *out = sheet->whole;
    return err;
}

/* The ledger names the successor by id, which outlasts a rename and finds it inside a note. */
struct error *find_successor(struct memory **out, struct shelf *shelf, const struct memory *memory)
{
    const struct ledger *ledger = memory->id ? &memory->ledger : &memory->sheet->whole->ledger;
    const struct entry *burial = ledger_latest(ledger, ENTRY_RETRACTION, NULL);
    const char *id = burial ? json_get_text(burial->json, "by") : NULL;
    struct error *err = NULL;

    *out = NULL;
    if (!memory->superseded_by)
        return NULL;
    if (id && text_equal(json_get_text(burial->json, "pointer"), memory->superseded_by) &&
        ((err = find_id(out, shelf, id)) || *out))
        return err;
    return find_pointer(out, shelf, memory->path, memory->superseded_by);
}

struct error *find_chain_end_cached(const struct memory **out, struct shelf *shelf,
                                    const struct memory *memory)
{
    const struct memory **end = arena_alloc(shelf->arena, sizeof(const struct memory *));
    struct memory *next = NULL;
    struct error *err = NULL;

    for (*end = memory; !err && memory && memory->superseded_by; memory = next) {
        const char *ref = memory_ref(shelf->arena, memory);
        const struct memory **known = map_get(&shelf->chain_ends, ref);

        if (known) {
            *end = *known;
            break;
        }
        map_put(&shelf->chain_ends, shelf->arena, ref, end);
        if (!(err = find_successor(&next, shelf, memory)) && next)
            *end = next;
    }
    *out = *end;
    return err;
}

struct error *find_chain_end(const struct memory **out, struct shelf *shelf,
                             const struct memory *memory)
{
    struct map visited = {0};
    struct memory *next;
    struct error *err;

    for (*out = memory; !(err = find_successor(&next, shelf, *out)) && next; *out = next) {
        map_put(&visited, shelf->arena, memory_ref(shelf->arena, *out), *out);
        if (map_get(&visited, memory_ref(shelf->arena, next)))
            break;
    }
    return err;
}
