/* Ledgers and transcripts. An entry that quotes the words is written anew without them, under the
 * id that its new content gives it, and a purge entry voids the old one. */
#include "base/file.h"
#include "base/path.h"
#include "purge/purging.h"

extern const char data_purge_spared_keys_txt[];

bool purge_spares_key(const char *key)
{
    return text_listed(data_purge_spared_keys_txt, key);
}

static const char *with_new_paths(const struct purging *purging, struct arena *arena,
                                  const char *text)
{
    ARRAY_EACH (moved, &purging->moved) {
        const char *at = strstr(text, moved->from);

        if (at && (moved->name || text_equal(text, moved->from)))
            return arena_printf(arena, "%.*s%s%s", (int)(at - text), text, moved->to,
                                at + strlen(moved->from));
    }
    return text;
}

static json_t *purge_text(const struct purging *purging, struct arena *arena, const char *key,
                          const char *text)
{
    const char *revised = with_new_paths(purging, arena, text);

    /* It must go on leading to its note, even if that could not be renamed. */
    if (!text_equal(key, "path") || !file_exists(vault_path(arena, purging->vault, text)))
        revised = quotes_erase(arena, purging->quotes, span_of(revised), IN_RECORDS).data;
    return text_equal(revised, text) ? NULL : json_own(arena, json_text(revised));
}

static json_t *purge_value(const struct purging *purging, struct arena *arena, const char *name,
                           json_t *value)
{
    json_t *copy = NULL, *item, *revised;
    const char *key;

    if (json_is_string(value))
        return purge_text(purging, arena, name, json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!(revised = purge_value(purging, arena, name, json_array_get(value, i))))
            continue;
        copy = copy ? copy : json_own(arena, json_copy(value));
        json_array_set(copy, i, revised);
    }
    json_object_foreach (value, key, item) {
        bool is_quoting_key = quotes_stand_in(purging->quotes, span_of(key), IN_RECORDS) && name;

        revised = purge_spares_key(key) ? NULL : purge_value(purging, arena, key, item);
        if (!revised && (!is_quoting_key || purge_spares_key(key)))
            continue;
        copy = copy ? copy : json_own(arena, json_copy(value));
        /* Half a check would fail, and dispute a claim that is true. */
        if (is_quoting_key || text_equal(key, "check"))
            json_object_del(copy, key);
        else
            json_object_set(copy, key, revised);
    }
    return copy;
}

json_t *purge_json(const struct purging *purging, struct arena *arena, const json_t *value)
{
    return purge_value(purging, arena, NULL, (json_t *)value);
}

struct rewriting {
    struct purging *purging;
    struct arena *arena;
    struct buffer text;
    struct strings erased;
    struct map renamed; /* an entry's old id to its new one */
    bool changed;
};

static json_t *follow_renamed(const struct rewriting *rewriting, json_t *revised, json_t *entry)
{
    struct strings targets = json_strings(rewriting->arena, json_object_get(entry, "withdraws"));
    bool any = false;

    ARRAY_EACH (target, &targets) {
        any |= map_get(&rewriting->renamed, *target) != NULL;
        *target = text_or(map_get(&rewriting->renamed, *target), *target);
    }
    if (!any)
        return revised;
    revised = revised ? revised : json_own(rewriting->arena, json_copy(entry));
    json_object_set(revised, "withdraws", strings_json(rewriting->arena, &targets));
    return revised;
}

/* Gives it the id of its new content, with its old time and order. */
static const char *seal_again(struct arena *arena, json_t *revised, const struct entry *old)
{
    struct ledger before = {
        .items = &(struct entry){.order = old->order - 1}, .count = 1, .capacity = 1};

    return ledger_add(&before, arena, revised, old->at)->id;
}

static void rewrite_entry(struct rewriting *rewriting, const struct entry *entry)
{
    struct purging *purging = rewriting->purging;
    struct arena *arena = rewriting->arena;
    bool is_purge = text_equal(entry->type, ENTRY_PURGE);
    bool goes = !is_purge && map_get(&purging->ids, json_get_text(entry->json, "memory"));
    json_t *revised =
        is_purge || goes
            ? NULL
            : follow_renamed(rewriting, purge_json(purging, arena, entry->json), entry->json);

    if (goes && json_get_text(entry->json, "trial"))
        map_put(&purging->trials, purging->arena,
                arena_strdup(purging->arena, json_get_text(entry->json, "trial")), purging);
    if (goes || revised)
        ARRAY_PUSH(arena, &rewriting->erased, entry->id);
    if (revised)
        map_put(&rewriting->renamed, arena, entry->id, seal_again(arena, revised, entry));
    if (!goes)
        buffer_printf(&rewriting->text, "%s\n",
                      json_format(arena, revised ? revised : entry->json));
}

/* `lint --fix` would restore a damaged line from history, unless its id is voided. */
static void rewrite_damaged(struct rewriting *rewriting, const struct ledger *ledger,
                            struct span text)
{
    size_t next = 0;
    struct span line;

    for (size_t number = 1; next < ledger->damaged_lines.count && span_next_line(&line, &text);
         number++) {
        json_t *json = NULL;

        if (number != ledger->damaged_lines.items[next])
            continue;
        next++;
        if (!quotes_stand_in(rewriting->purging->quotes, line, IN_RECORDS)) {
            buffer_add_span(&rewriting->text, line);
            buffer_add_char(&rewriting->text, '\n');
            continue;
        }
        rewriting->changed = true;
        if (!error_failed(json_parse(&json, rewriting->arena, line)) && json_get_text(json, "id"))
            ARRAY_PUSH(rewriting->arena, &rewriting->erased, json_get_text(json, "id"));
    }
}

static void add_marker(struct rewriting *rewriting, struct ledger *ledger, bool announce)
{
    struct purging *purging = rewriting->purging;
    struct arena *arena = rewriting->arena;
    json_t *entry = json_own(arena, json_pack("{ss}", "type", ENTRY_PURGE));

    if (rewriting->erased.count)
        json_object_set(entry, "erases", strings_json(arena, &rewriting->erased));
    if (announce) {
        json_object_set(entry, "memories", strings_json(arena, &purging->result->ids));
        json_object_set(entry, "wordings", strings_json(arena, &purging->wordings));
        json_set_present(entry, "source", purging->vault->source);
    }
    ledger_add(ledger, arena, entry, purging->vault->now);
    buffer_printf(&rewriting->text, "%s\n", json_format(arena, entry));
}

static struct error *rewrite_ledger(struct purging *purging, const char *path, bool announce)
{
    struct arena *scratch = arena_new();
    struct rewriting rewriting = {purging, scratch, .text = buffer_new(scratch)};
    struct ledger ledger;
    struct span text = {0};
    struct error *err = vault_read(&text, scratch, purging->vault, path);

    ledger_parse(&ledger, scratch, text, INT64_MAX);
    ARRAY_EACH (entry, &ledger)
        rewrite_entry(&rewriting, entry);
    rewrite_damaged(&rewriting, &ledger, ledger_decode(scratch, text));
    if (rewriting.erased.count || announce)
        add_marker(&rewriting, &ledger, announce);
    if (!err && (rewriting.erased.count || announce || rewriting.changed || ledger.returned))
        err = purge_write(purging, path,
                          (struct span){span_copy(purging->arena, buffer_span(&rewriting.text)),
                                        rewriting.text.length});
    arena_free(scratch);
    return err;
}

/* A trial of the claim itself shows its evidence too, which no search for the words would find. */
static struct error *rewrite_transcript(struct purging *purging, const char *path)
{
    struct arena *scratch = arena_new();
    const char *trial = note_link_name(scratch, span_of(path));
    struct span text = {0};
    struct error *err = vault_read(&text, scratch, purging->vault, path);
    struct span erased = map_get(&purging->trials, trial)
                             ? span_of(arena_printf(scratch, "# Trial %s\n\nPurged.\n", trial))
                             : quotes_erase(scratch, purging->quotes, text, IN_RECORDS);

    if (!err && !span_equal(erased, text))
        err = purge_write(purging, path,
                          (struct span){span_copy(purging->arena, erased), erased.length});
    arena_free(scratch);
    return err;
}

struct error *purge_records(struct purging *purging)
{
    const char *shared = vault_ledger_path(purging->arena, VAULT_LEDGER_ID);
    struct strings ledgers = purge_list_files(purging, VAULT_LEDGERS),
                   transcripts = purge_list_files(purging, VAULT_TRIALS);
    struct error *err = NULL;

    strings_sort_unique(&purging->wordings);
    for (size_t i = 0; !err && i < ledgers.count; i++)
        if (text_ends_with(ledgers.items[i], ".jsonl"))
            err = rewrite_ledger(purging, ledgers.items[i], false);
    for (size_t i = 0; !err && i < transcripts.count; i++)
        err = rewrite_transcript(purging, transcripts.items[i]);
    return err || !purging->written.count ? err : rewrite_ledger(purging, shared, true);
}
