#include "report/site.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "vault/reports.h"
#include "world/secret.h"

#include <stdio.h>
#include <unistd.h>

#define LINE_SEPARATOR "\xe2\x80\xa8"
#define PARAGRAPH_SEPARATOR "\xe2\x80\xa9"

enum { PART_SIZE = 256 * KIB, FILE_SIZE_LIMIT = 1024 * MIB, NAME_DIGITS = 20, WAIT_MS = 120000 };

static char *part_path(const struct site *site, const char *name)
{
    return path_join(site->arena, path_join(site->arena, site->folder, SITE_PARTS), name);
}

static char *part_name(struct arena *arena, struct span bytes)
{
    return arena_printf(arena, "%s.js", hash_hex(arena, bytes, NAME_DIGITS));
}

/* No data for anything but a file that can be read. */
static struct span bytes_of(struct arena *arena, const char *path)
{
    struct span bytes;

    return error_failed(file_read(&bytes, arena, path, FILE_SIZE_LIMIT)) ? (struct span){0} : bytes;
}

struct error *site_open(struct site *out, struct arena *arena, const char *folder, bool dry_run)
{
    const char *page = path_join(arena, folder, SITE_PAGE);
    struct error *err;

    *out = (struct site){.arena = arena, .folder = folder, .dry_run = dry_run};
    if (file_exists(folder) && !folder_exists(folder))
        return error_new(ERROR_INPUT, "%s is not a folder; name one with --out", folder);
    if (file_exists(page) && !reports_is_site_page(page))
        return error_new(ERROR_INPUT,
                         "%s is not a report; move it, or name another folder with --out", page);
    if (dry_run)
        return NULL;
    if ((err = folder_make(path_join(arena, folder, SITE_PARTS))))
        return err;
    return file_lock(arena, part_path(out, ".lock"), WAIT_MS);
}

/* The draft's name is fixed, so that the next run clears what a killed one left. */
static struct error *put_file(struct site *site, const char *path, struct span bytes)
{
    const char *draft = part_path(site, ".draft");
    struct arena *scratch = arena_new();
    bool is_there = span_equal(bytes_of(scratch, path), bytes);
    struct error *err;

    arena_free(scratch);
    site->files++;
    site->bytes += bytes.length;
    if (is_there || site->dry_run)
        return NULL;
    if ((err = file_write(draft, bytes, 0666, true)))
        return err;
    return rename(draft, path) < 0 ? error_errno("cannot replace %s", path) : NULL;
}

static const char *add_part(struct site *site, struct span bytes)
{
    const char *name = part_name(site->arena, bytes), *path = part_path(site, name);

    if (site->failure || map_get(&site->parts, name))
        return name;
    map_put(&site->parts, site->arena, name, name);
    if (!site->dry_run && !file_exists(path))
        ARRAY_PUSH(site->arena, &site->added, path);
    site->failure = put_file(site, path, bytes);
    return name;
}

static bool is_part(const struct site *site, const char *name)
{
    if (strspn(name, "0123456789abcdef") != NAME_DIGITS)
        return false;

    struct arena *scratch = arena_new();
    struct span bytes = bytes_of(scratch, part_path(site, name));
    bool fits = bytes.data && text_equal(part_name(scratch, bytes), name);

    arena_free(scratch);
    return fits;
}

static struct error *remove_outdated(struct site *site)
{
    const char *folder = path_join(site->arena, site->folder, SITE_PARTS);
    struct strings names = {0};
    struct error *err = folder_exists(folder) ? folder_list(&names, site->arena, folder) : NULL;

    for (size_t i = 0; !err && i < names.count; i++) {
        const char *name = names.items[i];

        if (map_get(&site->parts, name) || !is_part(site, name))
            continue;
        site->removed++;
        if (!site->dry_run && unlink(part_path(site, name)) < 0)
            err = error_errno("cannot remove %s", part_path(site, name));
    }
    return err;
}

struct error *site_close(struct site *site, struct span page, struct error *earlier)
{
    struct error *err = error_first(site->failure, earlier);

    site->failure = NULL;
    if (!err && site->added.count)
        err = file_sync(path_join(site->arena, site->folder, SITE_PARTS));
    if (!err)
        err = put_file(site, path_join(site->arena, site->folder, SITE_PAGE), page);
    if (!site->dry_run)
        unlink(part_path(site, ".draft"));
    if (err) {
        ARRAY_EACH (path, &site->added)
            unlink(*path);
        return err;
    }
    if (!site->dry_run && (err = file_sync(site->folder)))
        return err;
    return remove_outdated(site);
}

static void mask_strings(struct arena *arena, json_t *value)
{
    const char *key;
    json_t *item;
    size_t i;

    if (json_is_string(value)) {
        struct span text = {json_string_value(value), json_string_length(value)};
        struct span masked = secret_mask(arena, text);

        if (masked.data != text.data)
            json_string_setn(value, masked.data, masked.length);
    }
    json_array_foreach (value, i, item)
        mask_strings(arena, item);
    json_object_foreach (value, key, item)
        mask_strings(arena, item);
}

void site_add_json(struct buffer *buffer, json_t *value, bool in_string)
{
    struct arena *scratch = arena_new();
    const char *slash = in_string ? "\\\\" : "\\";

    mask_strings(scratch, value);
    for (const char *at = json_format(scratch, value); *at;) {
        size_t plain = strcspn(at, "\\'<\xe2");
        bool ends_line =
            text_starts_with(at, LINE_SEPARATOR) || text_starts_with(at, PARAGRAPH_SEPARATOR);

        if (plain)
            buffer_add(buffer, at, plain);
        else if (ends_line)
            buffer_printf(buffer, "%su202%c", slash, at[2] == LINE_SEPARATOR[2] ? '8' : '9');
        else if (*at == '\'' || *at == '<')
            buffer_printf(buffer, "%su%04x", slash, (unsigned)*at);
        else if (*at == '\\')
            buffer_add_text(buffer, slash);
        else
            buffer_add_char(buffer, *at);
        if (plain)
            at += plain;
        else
            at += ends_line ? strlen(LINE_SEPARATOR) : 1;
    }
    arena_free(scratch);
}

struct pile pile_new(struct site *site)
{
    return (struct pile){site, buffer_new(site->arena), .parts = json_new_array(site->arena)};
}

/* A page on disk may run a script beside it, but may not read a file. JSON in a string is parsed
 * faster than a literal, and gives no key a special meaning. */
static void flush(struct pile *pile)
{
    if (pile->written == pile->count)
        return;
    buffer_add_text(&pile->pending, "]')");
    json_array_append_new(pile->parts,
                          json_pack("[sI]", add_part(pile->site, buffer_span(&pile->pending)),
                                    (json_int_t)pile->written));
    buffer_truncate(&pile->pending, 0);
    pile->written = pile->count;
}

size_t pile_add(struct pile *pile, json_t *value)
{
    buffer_add_text(&pile->pending, pile->pending.length ? "," : "receivePart('[");
    site_add_json(&pile->pending, value, true);
    pile->count++;
    if (pile->pending.length >= PART_SIZE)
        flush(pile);
    return pile->count - 1;
}

json_t *pile_close(struct pile *pile)
{
    flush(pile);
    return json_own(pile->site->arena,
                    json_pack("{sIsO}", "count", (json_int_t)pile->count, "parts", pile->parts));
}
