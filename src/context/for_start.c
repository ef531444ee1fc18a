/* The text for the start of a conversation. */
#include "anchor/saved.h"
#include "context/composer.h"
#include "memory/graph.h"
#include "memory/standing.h"
#include "query/due.h"
#include "query/views.h"
#include "vault/job.h"
#include "world/secret.h"

enum { NOTICE_LENGTH = 280 };
/* The audit may find dozens of false lines in agent files, and every conversation pays for its
 * opening. Past this many tokens they are counted, and told when a prompt touches them. */
enum { AUDIT_TOKENS = 170 };

static void add_notice(struct composer *composer, const char *text)
{
    struct arena *arena = composer->arena;

    compose_line(composer, SECTION_UPKEEP, NULL, NULL,
                 secret_safe_line(arena, text, NOTICE_LENGTH));
}

static void add_jobs(struct composer *composer, const struct prompt_source *source)
{
    struct arena *arena = composer->arena;
    struct vault *vault = source->note_cache.vault;
    struct job_health health = job_health(arena, vault);

    for (const struct job *job = health.jobs; job < health.jobs + JOB_COUNT; job++)
        if (job->overdue || job->problem)
            add_notice(composer, arena_printf(arena, "doxa's %s job%s: %s", job->name,
                                              source->label, job_describe(arena, vault, job)));
    ARRAY_EACH (stuck, &health.stuck)
        add_notice(composer, arena_printf(arena, "The check of [doxa %s%s] cannot run: %s",
                                          stuck->ref, source->label, stuck->why));
}

static void add_if_wanted(struct prompt_items *items, struct prompt_source *source,
                          const struct memory *memory)
{
    if (memory_is_held(memory) && !memory->is_state &&
        (memory_is_load_bearing(memory) || memory->rule->loaded_at_start))
        ARRAY_PUSH(source->note_cache.arena, items,
                   (struct prompt_item){source, memory, .relevance = 1});
}

/* The index knows all about a note that has no stamp and no ledger, which saves parsing it. */
static struct error *gather_from_index(struct prompt_items *out, struct prompt_source *source,
                                       const char *path)
{
    struct index *index = source->note_cache.vault->index;
    sqlite3_stmt *row = db_query(
        &index->db,
        "SELECT passage.id FROM file JOIN passage ON passage.file = file.id WHERE path = ? AND +words NOT NULL ORDER BY position",
        "s", path);
    struct error *err = NULL;

    while (db_next(&index->db, row)) {
        struct passage passage;
        struct hit hit;

        if (!err &&
            index_passage(&passage, source->note_cache.arena, index,
                          sqlite3_column_int64(row, 0)) &&
            !(err = hit_of_passage(&hit, &source->note_cache, &passage)))
            add_if_wanted(out, source, hit.memory);
    }
    return err;
}

static void release_arena(void *arena)
{
    arena_free(arena);
}

/* Most recorded notes have nothing for the start, and are not kept. */
static struct error *gather_from_note(struct prompt_items *out, struct prompt_source *source,
                                      const char *path)
{
    struct arena *own = arena_new();
    struct loaded_note *note;
    size_t before = out->count;
    struct error *err = load_note(&note, own, source->note_cache.vault, path);

    for (size_t i = 0; !err && i < note->claims.count; i++)
        add_if_wanted(out, source, &note->claims.items[i]);
    if (out->count > before)
        arena_defer(source->note_cache.arena, release_arena, own);
    else
        arena_free(own);
    graph_shed(source->note_cache.vault);
    return err;
}

static struct error *gather_from_vault(struct prompt_items *out, struct prompt_source *source)
{
    struct vault *vault = source->note_cache.vault;
    struct indexed_notes notes = index_notes(source->note_cache.arena, vault->index);

    ARRAY_EACH (note, &notes) {
        struct error *err = NULL;

        if (note->problem || note->dead)
            continue;
        if (note->recorded)
            err = gather_from_note(out, source, note->path);
        else if (vault_rule(vault, note->path).load_bearing)
            err = gather_from_index(out, source, note->path);
        /* A note may have changed since it was indexed. */
        if (err && err->kind == ERROR_SYSTEM)
            return err;
        error_free(err);
    }
    return index_error(vault->index);
}

/* Those that the agent has loaded come first, and the vaults' in their order. */
static struct error *gather(struct prompt_items *out, struct composer *composer)
{
    struct prompt_items all = {0}, later = {0};
    struct error *err = NULL;

    for (size_t i = 0; !err && i < composer->sources.count; i++)
        err = gather_from_vault(&all, &composer->sources.items[i]);
    ARRAY_EACH (item, &all) {
        struct prompt_items *list = loaded_by_agent(composer, item) ? out : &later;

        ARRAY_PUSH(composer->arena, list, *item);
    }
    ARRAY_EACH (item, &later)
        ARRAY_PUSH(composer->arena, out, *item);
    return err;
}

static bool is_overdue(struct arena *arena, const struct prompt_item *item)
{
    return item->memory->role == ROLE_FACT &&
           due_reason(arena, item->source->note_cache.vault, &item->source->roots, item->memory);
}

/* An agent file is the agent's own to load; any other load-bearing claim has to be told. */
static void add_load_bearing(struct composer *composer, const struct prompt_items *items,
                             bool measured)
{
    struct map shown = {0};

    ARRAY_EACH (item, items) {
        const struct memory *memory = item->memory;

        if (memory->rule->loaded_at_start || (memory->stated == VERIFIED_MEASURED) != measured ||
            map_get(&composer->doubted, memory->text_hash) || map_get(&shown, memory->text_hash) ||
            memory_has_lost_footing(item->source->note_cache.vault, memory))
            continue;
        map_put(&shown, composer->arena, memory->text_hash, memory);
        compose_line(composer, SECTION_UNDERSTANDING, item, NULL,
                     is_overdue(composer->arena, item) ? compose_citation(composer, item, "overdue")
                                                       : compose_belief(composer, item));
    }
}

static bool is_found_by_audit(const struct memory *memory)
{
    return memory->anchored && memory->anchored->dead;
}

/* Takes back the warnings from `first` on that go past the audit's share, but never all. */
static void limit_audit_warnings(struct composer *composer, size_t first)
{
    struct prompt_context *context = composer->context;
    size_t kept = first, tokens = 0;

    for (; kept < context->count; kept++) {
        tokens += context_tokens(context->items[kept].text);
        if (kept > first && tokens > AUDIT_TOKENS)
            break;
    }

    size_t left = context->count - kept;

    if (!left || composer->request->budget)
        return;
    context->count = kept;
    add_notice(composer,
               arena_printf(composer->arena, "The files speak against %s; see `doxa audit`.",
                            text_count(composer->arena, left, "more line")));
}

/* Adds to `overdue` the facts that are not doubted, but need a look. */
static struct error *add_warnings(size_t *overdue, struct composer *composer,
                                  const struct prompt_items *items, bool by_audit)
{
    size_t first = composer->context->count;

    ARRAY_EACH (item, items) {
        if (is_found_by_audit(item->memory) != by_audit)
            continue;

        const char *doubt = compose_doubt(composer, item);
        struct error *err = doubt ? compose_warning(composer, item, doubt, NULL) : NULL;

        if (err)
            return err;
        *overdue += !doubt && is_overdue(composer->arena, item);
    }
    if (by_audit)
        limit_audit_warnings(composer, first);
    return NULL;
}

struct error *compose_for_start(struct composer *composer)
{
    struct prompt_items items = {0};
    size_t overdue = 0;
    struct error *err;

    if ((err = gather(&items, composer)) ||
        (err = add_warnings(&overdue, composer, &items, false)) ||
        (err = add_warnings(&overdue, composer, &items, true)))
        return err;
    add_load_bearing(composer, &items, true);
    add_load_bearing(composer, &items, false);
    if (overdue)
        add_notice(composer,
                   arena_printf(composer->arena, "%s %s overdue for a look; see `doxa due`.",
                                text_count(composer->arena, overdue, "fact"),
                                overdue == 1 ? "is" : "are"));
    ARRAY_EACH (source, &composer->sources)
        add_jobs(composer, source);
    return NULL;
}
