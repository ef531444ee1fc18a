#include "upkeep/lint.h"

#include "base/clock.h"
#include "change/configure.h"
#include "change/record.h"
#include "index/lookup.h"
#include "note/edit.h"
#include "note/splice.h"
#include "probe/check.h"
#include "query/index_health.h"
#include "upkeep/ledger_repair.h"
#include "upkeep/moves.h"
#include "vault/agent_files.h"

#include <string.h>

struct linter {
    struct problems *problems;
    struct arena *arena;           /* for the problems */
    struct note_cache *note_cache; /* for one note at a time */
    struct map chains;             /* a tombstone's ref to whether its chain is circular */
};

struct lint_spot {
    const char *path;
    size_t line;
    bool fixable;
    const char *key;
    bool in_frontmatter;
};

PRINTF_LIKE(4, 5)
static void report(const struct linter *linter, struct lint_spot spot, const char *rule,
                   const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    ARRAY_PUSH(linter->arena, linter->problems,
               (struct problem){arena_strdup(linter->arena, spot.path), spot.line, rule,
                                arena_vprintf(linter->arena, format, arguments), spot.fixable,
                                spot.key, spot.in_frontmatter});
    va_end(arguments);
}

static struct lint_spot spot_of(const struct memory *memory, bool fixable)
{
    return (struct lint_spot){memory->path, memory->line, fixable,
                              memory->claim ? NULL : STAMP_VERIFIED,
                              memory->stamp_place == STAMP_IN_FRONTMATTER};
}

static struct lint_spot spot_of_key(const struct memory *memory, const char *key)
{
    return (struct lint_spot){memory->path, memory->line, false, key,
                              memory->stamp_place == STAMP_IN_FRONTMATTER};
}

/* A tombstone's dates no longer matter, apart from that of its death, which may be just `true`. */
static void lint_dates(const struct linter *linter, const struct memory *memory,
                       const struct stamp *stamp)
{
    static const char *const keys[] = {STAMP_VERIFIED_DATE, STAMP_VALID_FROM, STAMP_VALID_UNTIL,
                                       STAMP_RETRACTED};
    int64_t moment;

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *date = json_get_text(stamp->keys, keys[i]);
        bool is_death = text_equal(keys[i], STAMP_RETRACTED);

        if (!date || (is_death && !clock_is_ambiguous(date)) || (!is_death && memory->dead))
            continue;

        const char *cause = error_take(linter->note_cache->arena, clock_parse(&moment, date));
        struct lint_spot spot = spot_of_key(memory, keys[i]);

        spot.in_frontmatter = stamp == &memory->loaded_note->note.stamp;
        if (cause)
            report(linter, spot, "bad-date", "%s: %s", keys[i], cause);
    }
}

static void lint_stamp(const struct linter *linter, const struct memory *memory)
{
    struct arena *arena = linter->note_cache->arena;
    const json_t *check = json_object_get(memory->own_stamp, STAMP_CHECK);
    const char *bad_check = check ? error_take(arena, check_validate(arena, check)) : NULL;
    const char *class_name =
        memory->claim ? json_get_text(memory->claim->stamp.keys, STAMP_CLASS) : NULL;
    bool measured = text_equal(json_get_text(memory->own_stamp, STAMP_VERIFIED), "measured");

    if (json_object_get(memory->own_stamp, STAMP_VERIFIED_DATE) &&
        memory->verified_day > linter->note_cache->vault->today + 1)
        report(linter, spot_of_key(memory, STAMP_VERIFIED_DATE), "future-date",
               "verified_date %s is in the future, so it counts as claimed",
               json_get_text(memory->own_stamp, STAMP_VERIFIED_DATE));
    if (measured && (!json_object_get(memory->own_stamp, STAMP_VERIFIED_DATE) ||
                     !memory->evidence || !*memory->evidence))
        report(linter, spot_of_key(memory, STAMP_VERIFIED), "incomplete-measurement",
               "'measured' needs both verified_date and evidence, so it counts as claimed");
    if (memory->text_changed && (measured || check))
        report(
            linter, spot_of(memory, false), "words-changed",
            "the words have changed since they were stamped, so they count as claimed; look again, and use 'doxa stamp'");
    if (bad_check)
        report(linter, spot_of_key(memory, STAMP_CHECK), "bad-check", "check: %s", bad_check);
    if (class_name && !model_has_class(&linter->note_cache->vault->settings.model, class_name))
        report(linter, spot_of_key(memory, STAMP_CLASS), "unknown-class",
               "'%s' is not a class of this vault, so it ages as %s", class_name,
               memory->class_name);
}

/* Whether following successors from this memory runs in a circle. The answer is remembered for
 * every memory on the way, so that a long chain is walked once. */
static struct error *is_circular(bool *out, struct linter *linter, const struct memory *memory)
{
    bool *answer = arena_alloc(linter->arena, sizeof *answer);
    struct memory *next = NULL;
    struct error *err = NULL;

    for (; !err && memory; memory = next) {
        const char *ref = arena_strdup(linter->arena, memory_ref(linter->arena, memory));
        const bool *known = map_get(&linter->chains, ref);

        if (known) {
            *answer = known == answer || *known;
            break;
        }
        map_put(&linter->chains, linter->arena, ref, answer);
        err = find_successor(&next, linter->note_cache, memory);
    }
    *out = *answer;
    return err;
}

static struct error *lint_tombstone(struct linter *linter, const struct memory *memory)
{
    struct memory *next;
    bool circular;
    struct error *err;

    if ((err = find_successor(&next, linter->note_cache, memory)) ||
        (err = is_circular(&circular, linter, memory)))
        return err;
    if (!next)
        report(linter, spot_of_key(memory, STAMP_SUPERSEDED_BY), "lost-successor",
               "superseded_by '%s' leads nowhere", memory_superseded_by(memory));
    else if (circular)
        report(linter, spot_of_key(memory, STAMP_SUPERSEDED_BY), "circular-successor",
               "its chain of replacements goes round in a circle");
    return NULL;
}

/* Whether the comment after the claim looks like a stamp, as one does that was pasted with no-break
 * spaces. */
static bool has_near_stamp(const struct memory *memory)
{
    struct span comments =
        span_slice(memory->loaded_note->note.text, memory->claim->end, memory->claim->stamp_end);

    return span_contains(comments, "doxa") && span_contains(comments, "{");
}

static struct error *lint_memory(struct linter *linter, const struct memory *memory)
{
    const struct stamp *stamp = memory->claim ? &memory->claim->stamp : &(struct stamp){0};
    const struct memory *moved = moved_successor(linter->note_cache, memory);
    const char *left = moved_from(linter->note_cache, memory);

    if (stamp->problem)
        report(linter, spot_of(memory, false), "bad-stamp", "the stamp does not parse: %s",
               stamp->problem);
    if (memory->claim && !stamp->yaml.data && has_near_stamp(memory))
        report(
            linter, spot_of(memory, false), "bad-stamp",
            "a comment here looks like a stamp, but does not start with '<!-- doxa {' in plain spaces");
    ARRAY_EACH (key, &stamp->foreign)
        report(linter, spot_of(memory, false), "bad-stamp",
               "the stamp's '%s' has a value that doxa cannot use", *key);
    /* Two clones that bury one claim each leave a tombstone. */
    if (memory->copied_id && !json_get_text(memory->loaded_note->note.stamp.keys, STAMP_ORIGIN))
        report(linter, spot_of(memory, true), "copied-id",
               "the stamp %s is a copy of another's, so this counts as unstamped",
               memory->copied_id);
    if (moved)
        report(linter, spot_of(memory, true), "moved-successor", "its replacement has moved to %s",
               moved->path);
    if (left)
        report(linter, spot_of(memory, true), "moved-claim", "its ledger still has it in %s", left);
    lint_dates(linter, memory, stamp);
    if (!memory->dead)
        lint_stamp(linter, memory);

    /* The claims of a buried note only inherit its pointer, which is reported once. */
    bool owns_pointer = memory == memory->loaded_note->whole ||
                        json_object_get(memory->own_stamp, STAMP_SUPERSEDED_BY);

    if (memory_superseded_by(memory) && owns_pointer)
        return lint_tombstone(linter, memory);
    return NULL;
}

static struct error *lint_one(struct linter *linter, const struct loaded_note *loaded_note)
{
    const struct stamp *stamp = &loaded_note->note.stamp;
    struct error *err = NULL;
    enum agent_file_kind kind = agent_file_kind(loaded_note->path);

    /* Agents read the headers of rules and commands loosely, as with a bare glob. */
    if (stamp->problem &&
        (kind == AGENT_FILE_NONE || kind == AGENT_FILE_MEMORY || !strchr(loaded_note->path, '/')))
        report(linter, (struct lint_spot){loaded_note->path, stamp->problem_line, .fixable = false},
               "bad-frontmatter", "the frontmatter does not parse: %s", stamp->problem);
    if (strings_contain(&stamp->foreign, STAMP_VERIFIED) && json_object_get(stamp->keys, STAMP_ID))
        report(linter, spot_of_key(loaded_note->whole, STAMP_VERIFIED), "bad-stamp",
               "verified must be measured, claimed or inferred");
    lint_dates(linter, loaded_note->whole, stamp);
    if (!loaded_note->whole->claim)
        err = lint_memory(linter, loaded_note->whole);
    for (size_t i = 0; !err && i < loaded_note->claims.count; i++)
        err = lint_memory(linter, &loaded_note->claims.items[i]);
    return err;
}

struct error *lint_note(struct problems *out, struct note_cache *note_cache,
                        const struct loaded_note *loaded_note)
{
    *out = (struct problems){0};
    return lint_one(&(struct linter){out, note_cache->arena, .note_cache = note_cache},
                    loaded_note);
}

static struct error *lint_ledgers(const struct linter *linter, struct vault *vault)
{
    struct ledger_repairs repairs;
    struct error *err = ledger_find_repairs(&repairs, linter->arena, vault);

    ARRAY_EACH (repair, &repairs) {
        ARRAY_EACH (line, &repair->damaged_lines)
            report(linter, (struct lint_spot){repair->path, *line, .fixable = true},
                   "damaged-ledger", "this entry has been changed or damaged, and does not count");
        ARRAY_EACH (stray, &repair->strays)
            report(linter, (struct lint_spot){*stray, 1, .fixable = true}, "damaged-ledger",
                   "these entries belong in %s, and count only there", repair->path);
        if (repair->lost)
            report(linter, (struct lint_spot){repair->path, 1, .fixable = true}, "damaged-ledger",
                   "the ledger has lost %zu of the entries that git has seen in it", repair->lost);
        if (repair->returned)
            report(linter, (struct lint_spot){repair->path, 1, .fixable = true}, "damaged-ledger",
                   "a merge has brought back %s; they do not count",
                   text_count(linter->arena, repair->returned, "purged line"));
    }
    return err;
}

/* The line of the vault's settings on which a key stands; 1 if that cannot be told. */
static size_t line_of_setting(struct arena *arena, const struct vault *vault, const char *key)
{
    struct span bytes, text;
    struct yaml yaml;

    if (error_failed(vault_read(&bytes, arena, vault, VAULT_CONFIG)) ||
        error_failed(encoding_decode(&text, NULL, arena, bytes)) ||
        error_failed(yaml_parse(&yaml, arena, text)) || !yaml.map)
        return 1;
    ARRAY_EACH (entry, yaml.map)
        if (text_equal(yaml_proper_key(arena, entry->key), key))
            return line_number(text, entry->key_start);
    return 1;
}

static void lint_settings(const struct linter *linter, struct vault *vault)
{
    struct arena *arena = linter->arena;
    const char *key;
    json_t *value;

    json_object_foreach (vault->settings.all, key, value) {
        bool is_machine = false;
        const char *why = "it is not a setting";

        if (!error_failed(setting_is_machine(&is_machine, arena, key))) {
            if (!is_machine)
                continue;
            why = "it grants access, so it belongs in the machine settings";
        }
        report(
            linter,
            (struct lint_spot){VAULT_CONFIG, line_of_setting(arena, vault, key), .fixable = false},
            "unknown-setting", "'%s' is ignored: %s", key, why);
    }
    /* The machine's settings are no part of the vault, so they cannot fail its lint. */
    json_object_foreach (vault->machine, key, value) {
        bool is_machine = false;

        if (error_failed(setting_is_machine(&is_machine, arena, key)) || !is_machine)
            vault_warn(vault, "%s: '%s' is ignored: it is not a machine setting",
                       machine_settings_path(arena), key);
    }
}

static struct error *lint_indexes(const struct linter *linter, struct vault *vault)
{
    struct index_problems problems;
    struct error *err = query_index_health(&problems, linter->arena, vault);

    ARRAY_EACH (problem, &problems)
        report(linter, (struct lint_spot){problem->path, problem->line, .fixable = false},
               problem->rule, "%s", problem->message);
    return err;
}

static int by_place(const void *a, const void *b)
{
    const struct problem *first = a, *second = b;
    int order = strcmp(first->path, second->path);

    if (!order)
        order = COMPARE(first->line, second->line);
    return order ? order : strcmp(first->message, second->message);
}

struct error *lint_vault(struct problems *out, struct arena *arena, struct vault *vault)
{
    struct indexed_notes notes = index_notes(arena, vault->index);
    struct note_cache note_cache;
    struct linter linter = {out, arena, .note_cache = &note_cache};
    struct loaded_note *loaded_note;
    struct error *err = NULL;

    *out = (struct problems){0};
    for (size_t i = 0; !err && i < notes.count; i++) {
        const struct indexed_note *note = &notes.items[i];

        note_cache = (struct note_cache){.arena = arena_new(), .vault = vault};
        if (note->problem)
            report(&linter, (struct lint_spot){note->path, 1, .fixable = false}, "unreadable",
                   "skipped %s", note->problem);
        else if (!(err = note_cache_load(&loaded_note, &note_cache, note->path)))
            err = lint_one(&linter, loaded_note);
        arena_free(note_cache.arena);
    }
    lint_settings(&linter, vault);
    if (!err)
        err = lint_ledgers(&linter, vault);
    if (!err)
        err = lint_indexes(&linter, vault);
    ARRAY_SORT(out, by_place);
    return error_first(err, index_error(vault->index));
}

/* A copy's stamp counts for nothing already; taking it out lets the note say so. */
static struct error *remove_copies(struct change *change, const char *path)
{
    struct {
        ARRAY_OF(struct stamping);
    } stampings = {0};
    struct loaded_note *loaded_note;
    struct note note;
    struct error *err = change_settle_note(&loaded_note, change, path);

    if (err)
        return err;
    if (!loaded_note->whole->claim && loaded_note->whole->copied_id)
        ARRAY_PUSH(change->arena, &stampings,
                   (struct stamping){NULL, stamp_identity_removal(change->arena), NULL});
    ARRAY_EACH (memory, &loaded_note->claims)
        if (memory->copied_id)
            ARRAY_PUSH(change->arena, &stampings,
                       (struct stamping){memory->claim->stamp.keys ? memory->claim : NULL,
                                         stamp_identity_removal(change->arena), NULL});
    note_stamp(&note, change->arena, &loaded_note->note, stampings.items, stampings.count);
    return change_write_note(NULL, change, path, loaded_note, &note);
}

static struct error *fix_all(struct change *change, void *request)
{
    struct map cleared = {0};
    struct problems problems;
    struct error *err = lint_vault(&problems, change->arena, change->vault);

    (void)request;
    for (size_t i = 0; !err && i < problems.count; i++) {
        const struct problem *problem = &problems.items[i];

        if (!problem->fixable || error_failed(change_may_write(change, problem->path)))
            continue;
        change_detail(change, "%s:%zu: %s", problem->path, problem->line, problem->rule);
        if (text_equal(problem->rule, "moved-successor")) {
            err = point_to_moved(change, problem->path);
        } else if (text_equal(problem->rule, "copied-id") && !map_get(&cleared, problem->path)) {
            map_put(&cleared, change->arena, problem->path, problem);
            err = remove_copies(change, problem->path);
        }
    }
    change_describe(change, "Mend stamps and ledgers");
    if (err || (err = record_moves(change)))
        return err;
    return ledger_repair_all(change);
}

struct error *change_fix(struct receipt *out, struct arena *arena, struct vault *vault,
                         bool dry_run)
{
    return change_run(out, arena, vault, "lint", dry_run, fix_all, NULL);
}
