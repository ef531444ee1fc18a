/* The other notes. What someone wrote loses only the very words. Stamps, banners and links to notes
 * that were named after them are doxa's records, and lose parts of them too. */
#include "base/clock.h"
#include "base/path.h"
#include "base/regex.h"
#include "index/lookup.h"
#include "note/edit.h"
#include "note/inline.h"
#include "purge/purging.h"
#include "vault/settings_notes.h"

#define LINK "\\[\\[([^]|#\\n]++)[^]\\n]*+\\]\\]|\\[(?:\\\\.|[^][\\\\])*+\\]\\(([^)\\n]++)\\)"

struct reviser {
    struct purging *purging;
    struct regex *link;
    struct map names; /* to the moved note, where no other has that name */
};

static bool is_moved(const struct purging *purging, const char *path)
{
    ARRAY_EACH (moved, &purging->moved)
        if (text_equal(moved->from, path))
            return true;
    return false;
}

/* `add` names a note after its first claim, and others may have joined it since. A long name may
 * equally be that of a claim which stays. */
static bool needs_new_name(struct purging *purging, const char *path, const struct note *note)
{
    const char *name = note_link_name(purging->arena, span_of(path));

    if (quotes_stand_in(purging->quotes, span_of(path_name(path)), IN_PROSE))
        return true;
    ARRAY_EACH (claim, &note->claims)
        if (strstr(name, text_slug(purging->arena, claim->text)))
            return false;
    return map_get(&purging->written, path) && purge_name_quotes(purging, path);
}

static struct error *rename_note(struct purging *purging, const char *path)
{
    struct arena *arena = purging->arena;
    struct span bytes, taken = {"", 0};
    struct note note;
    const char *to = NULL;
    struct error *err = vault_read(&bytes, arena, purging->vault, path);

    if (err || !bytes.data ||
        (err = settings_read_note(&note, arena, &purging->vault->settings, path, bytes)) ||
        !needs_new_name(purging, path, &note) ||
        error_failed(change_may_write(purging->change, path))) {
        error_free(err);
        return NULL;
    }
    for (unsigned number = 1; !err && taken.data; number++) {
        to = path_join(arena, path_parent(arena, path),
                       arena_printf(arena, "renamed-%s-%u.md",
                                    clock_format_day(arena, purging->vault->today), number));
        err = vault_read(&taken, arena, purging->vault, to);
    }
    if (err || !vault_is_note(purging->vault, to) ||
        error_failed(change_may_write(purging->change, to)))
        return err;
    ARRAY_PUSH(arena, &purging->moved, (struct moved_note){path, to, NULL});
    err = purge_write(purging, to, bytes);
    return err ? err : purge_write(purging, path, (struct span){0});
}

/* A name that a note goes on having is no quotation, and links to it may mean that note. */
static void find_quoting_names(struct reviser *reviser)
{
    struct purging *purging = reviser->purging;

    ARRAY_EACH (moved, &purging->moved) {
        const char *name = note_link_name(purging->arena, span_of(moved->from));
        struct strings namesakes = index_notes_named(purging->arena, purging->vault->index, name);
        bool stays = false;

        ARRAY_EACH (path, &namesakes)
            stays |= !is_moved(purging, *path);
        if (stays)
            continue;
        map_put(&reviser->names, purging->arena, name, moved);
        moved->name = purge_name_quotes(purging, moved->from) ? name : NULL;
    }
}

/* Where a link must lead instead, or NULL. */
static const char *new_target(struct arena *arena, const struct reviser *reviser,
                              struct span target)
{
    const char *name = note_link_name(arena, target),
               *grave = map_get(&reviser->purging->graves, name);
    const struct moved_note *moved = map_get(&reviser->names, name);

    if (span_contains(target, "://"))
        return NULL;
    if (moved)
        return moved->name ? moved->to : NULL;
    return grave && !index_notes_named(arena, reviser->purging->vault->index, name).count ? grave
                                                                                          : NULL;
}

static struct span redirect_links(struct arena *arena, const struct reviser *reviser,
                                  const char *path, struct span text)
{
    struct regex_match match = {0};
    struct splices links = {0};

    while (regex_find(&match, reviser->link, text, match.end) == REGEX_MATCH) {
        bool is_wikilink = match.groups[1].data;
        struct span target = match.groups[is_wikilink ? 1 : 2];
        const char *to = new_target(arena, reviser, target);

        /* The name of a note that is gone may be personal, but it is the author's word. */
        if (!to && !span_contains(target, "://") &&
            map_get(&reviser->names, note_link_name(arena, target)))
            ARRAY_PUSH(reviser->purging->arena, &reviser->purging->result->left,
                       (struct purge_place){path, line_number(text, match.start)});
        if (!to)
            continue;
        to = is_wikilink ? arena_printf(arena, "[[%s]]", note_link_name(arena, span_of(to)))
                         : inline_link(arena, PURGED_REASON,
                                       path_relative(arena, path_parent(arena, path), to));
        ARRAY_PUSH(arena, &links, (struct splice){match.start, match.end, to});
    }
    return links.count ? splice_all(arena, text, &links) : text;
}

static bool is_stamp_line(struct arena *arena, const struct note *note, size_t at)
{
    static const char *const pointers[] = {STAMP_ORIGIN, STAMP_SUPERSEDED_BY, STAMP_SUPERSEDES};
    size_t start = line_start(note->text, at);
    struct span line = span_trim(span_slice(note->text, start, at));
    const char *colon = memchr(line.data, ':', line.length);

    if (at >= note->body_start || !colon)
        return false;

    const char *key =
        text_lower(arena, arena_strndup(arena, line.data, (size_t)(colon - line.data)));

    return purge_spares_key(key) ||
           (text_position(key, pointers, COUNT_OF(pointers)) < COUNT_OF(pointers) &&
            json_object_get(note->stamp.keys, key));
}

/* Stamps are left to revise_stamps, which knows their dates, ids and paths from their words. */
static struct span erase_from_prose(struct arena *arena, const struct purging *purging,
                                    const struct note *note)
{
    struct splices found = quotes_find(arena, purging->quotes, note->text, IN_PROSE), outside = {0};
    size_t next = 0;

    ARRAY_EACH (range, &found) {
        while (next < note->claims.count && note->claims.items[next].stamp_end <= range->start)
            next++;

        const struct claim *claim = next < note->claims.count ? &note->claims.items[next] : NULL;

        if (!(claim && claim->stamp.keys && claim->stamp_start <= range->start) &&
            !is_stamp_line(arena, note, range->start))
            ARRAY_PUSH(arena, &outside, *range);
    }
    return outside.count ? splice_all(arena, note->text, &outside) : note->text;
}

static void take_text(struct note *note, struct arena *arena, struct span text)
{
    if (text.data != note->text.data)
        *note = note_reread(arena, note, text);
}

static void revise_prose(struct note *note, struct arena *arena, struct reviser *reviser,
                         const char *path)
{
    struct purging *purging = reviser->purging;

    take_text(note, arena, redirect_links(arena, reviser, path, note->text));

    struct span erased = erase_from_prose(arena, purging, note);

    purging->other_notes += erased.data != note->text.data;
    take_text(note, arena, erased);
    quotes_keep(purging->quotes, span_of(path));
    ARRAY_EACH (claim, &note->claims)
        quotes_keep(purging->quotes, span_of(claim->text));
    ARRAY_EACH (context, &note->contexts)
        if (!line_is_banner(span_of(arena_printf(arena, "> %s", context->text))))
            quotes_keep(purging->quotes, span_of(context->text));
}

static void add_stamping(struct stamping *stampings, size_t *count, struct arena *arena,
                         const struct purging *purging, const struct claim *claim, json_t *keys)
{
    json_t *revised = purge_json(purging, arena, keys), *changes = json_new_object(arena), *value;
    const char *key;

    json_object_foreach (revised ? keys : NULL, key, value)
        if (!json_equal(value, json_object_get(revised, key)))
            json_object_set(changes, key,
                            json_object_get(revised, key) ? json_object_get(revised, key)
                                                          : json_null());
    if (revised)
        stampings[(*count)++] = (struct stamping){claim, changes, NULL};
}

static void revise_records(struct note *note, struct arena *arena, struct reviser *reviser,
                           const char *path)
{
    const struct purging *purging = reviser->purging;
    struct stamping *stampings = arena_array(arena, note->claims.count + 1, sizeof *stampings);
    size_t count = 0;

    (void)path;
    ARRAY_EACH (claim, &note->claims)
        add_stamping(stampings, &count, arena, purging, claim, claim->stamp.keys);
    add_stamping(stampings, &count, arena, purging, NULL, note->stamp.keys);
    if (count)
        note_stamp(note, arena, note, stampings, count);

    struct span body = span_trim(span_slice(note->text, note->body_start, note->text.length)),
                line = {0};

    if (!span_next_line(&line, &body) || !line_is_banner(line))
        return;

    struct span erased = quotes_erase(arena, purging->quotes, line, IN_RECORDS);
    size_t start = (size_t)(line.data - note->text.data);

    if (erased.data != line.data)
        take_text(note, arena,
                  splice_one(arena, note->text,
                             (struct splice){start, start + line.length, erased.data}));
}

typedef void revision(struct note *note, struct arena *arena, struct reviser *reviser,
                      const char *path);

/* A file that is not text, or is past the limits, is left to the final search. */
static struct error *revise(struct reviser *reviser, const char *path, revision *step)
{
    struct purging *purging = reviser->purging;
    struct arena *scratch = arena_new();
    struct span bytes;
    struct note note;
    struct error *err = NULL;

    if (!error_failed(vault_read(&bytes, scratch, purging->vault, path)) && bytes.data &&
        !error_failed(settings_read_note(&note, scratch, &purging->vault->settings, path, bytes))) {
        struct span before = note.text;

        step(&note, scratch, reviser, path);
        if (!span_equal(before, note.text) &&
            !(err = encoding_encode(&bytes, scratch, note.encoding, note.text)))
            err = purge_write(purging, path,
                              (struct span){span_copy(purging->arena, bytes), bytes.length});
    }
    arena_free(scratch);
    return err;
}

static struct strings all_notes(const struct purging *purging)
{
    struct strings paths = {0};

    ARRAY_EACH (file, &purging->scan)
        if (vault_is_note(purging->vault, file->path))
            ARRAY_PUSH(purging->arena, &paths, file->path);
    ARRAY_EACH (path, &purging->result->files)
        if (vault_is_note(purging->vault, *path))
            ARRAY_PUSH(purging->arena, &paths, *path);
    strings_sort_unique(&paths);
    return paths;
}

struct error *purge_notes(struct purging *purging)
{
    struct reviser reviser = {purging, .link = regex_builtin(purging->arena, LINK, 0)};
    struct strings paths = all_notes(purging);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < paths.count; i++)
        if (purge_name_quotes(purging, paths.items[i]))
            err = rename_note(purging, paths.items[i]);
    find_quoting_names(&reviser);
    paths = all_notes(purging);
    for (size_t i = 0; !err && i < paths.count; i++)
        err = revise(&reviser, paths.items[i], revise_prose);
    for (size_t i = 0; !err && i < paths.count; i++)
        err = revise(&reviser, paths.items[i], revise_records);
    return err;
}
