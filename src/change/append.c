#include "change/append.h"

#include "base/path.h"
#include "index/lookup.h"
#include "note/edit.h"

/* Words that the vault or the batch has already may turn out to be only a confirmation. */
struct appender appender_new(struct change *change, const struct additions *additions)
{
    struct arena *arena = change->arena;
    struct appender appender = {.change = change};
    struct map said = {0};

    ARRAY_EACH (addition, additions) {
        const char *text = addition->new_claim.text;
        struct strings *texts = map_get(&appender.waiting, addition->to);

        if (addition->to && !map_get(&said, text) &&
            !index_notes_with_text(arena, change->vault->index, text_hash_of(arena, text)).count) {
            if (!texts)
                map_put(&appender.waiting, arena, addition->to,
                        texts = arena_alloc(arena, sizeof *texts));
            ARRAY_PUSH(arena, texts, text);
        }
        map_put(&said, arena, text, text);
    }
    return appender;
}

static const char *new_note_path(struct change *change, const char *typed)
{
    const char *named = text_ends_with(text_lower(change->arena, typed), ".md")
                            ? typed
                            : arena_printf(change->arena, "%s.md", typed);
    const char *path =
        path_within(path_normalize(change->arena, vault_path(change->arena, change->vault, named)),
                    change->vault->folder);

    return path && vault_is_note(change->vault, path) ? path : NULL;
}

/* `old` is NULL for a note that does not exist yet. */
static struct error *open_note(struct loaded_note **old, struct note *note, struct change *change,
                               const char *path)
{
    struct error *err = change_settle_note(old, change, path);

    if (err && err->kind != ERROR_MISSING)
        return err;
    if (error_failed(err)) {
        *old = NULL;
        note_parse(note, change->arena, span_of(""));
        return NULL;
    }
    *note = (*old)->note;
    return (*old)->whole->dead
               ? error_new(ERROR_INPUT, "%s is a tombstone; add to a live note", path)
               : NULL;
}

/* The texts that wait behind the addition, which are then no longer waiting. */
static struct strings take_followers(struct appender *appender, const struct addition *addition)
{
    struct strings *texts = map_get(&appender->waiting, addition->to);

    if (!texts || !texts->count || texts->items[0] != addition->new_claim.text)
        return (struct strings){0};
    map_put(&appender->waiting, appender->change->arena, addition->to, NULL);
    return (struct strings){texts->items + 1, texts->count - 1, 0};
}

static struct error *append(struct appender *appender, const struct addition *addition)
{
    struct change *change = appender->change;
    const char *path = text_or(find_note_path(change->arena, change->vault, addition->to),
                               new_note_path(change, addition->to));
    struct strings followers = take_followers(appender, addition);
    struct loaded_note *old, *loaded_note;
    struct note note;
    struct error *err;

    if (!path)
        return error_new(ERROR_INPUT,
                         "'%s' is not a note of this vault, and the settings would not make it one",
                         addition->to);
    if ((err = open_note(&old, &note, change, path)))
        return err;

    size_t first = note.claims.count;

    if ((err = note_append(&note, change->arena, &note, addition->new_claim.text)))
        return error_context(err, "%s", path);
    /* Those that do not go in now are tried in their turn, and then the error names their line. */
    note_append_more(&note, change->arena, &followers);
    if ((err = change_write_note(&loaded_note, change, path, old, &note)))
        return err;
    for (size_t i = first; i < loaded_note->claims.count; i++)
        map_put(&appender->placed, change->arena, loaded_note->claims.items[i].text,
                &loaded_note->claims.items[i]);
    return NULL;
}

struct error *appender_place(struct memory **out, struct appender *appender,
                             const struct addition *addition)
{
    const char *text = addition->new_claim.text;
    struct error *err = map_get(&appender->placed, text) ? NULL : append(appender, addition);

    if (err || (err = change_find(out, appender->change, map_get(&appender->placed, text))))
        return err;
    if (!*out)
        return error_new(ERROR_INPUT, "an earlier line has changed the claim's place in %s",
                         addition->to);
    map_put(&appender->placed, appender->change->arena, text, NULL);
    if ((*out)->stamp_place == STAMP_IN_FRONTMATTER)
        (*out)->stamp_place = STAMP_IN_COMMENT;
    return NULL;
}
