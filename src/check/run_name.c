/* Checks of a key in a settings file, and of a symbol in source. */
#include "base/clock.h"
#include "base/path.h"
#include "check/hearsay.h"
#include "check/runner.h"
#include "check/terms.h"
#include "world/language.h"
#include "world/live.h"
#include "world/secret.h"

enum { LONGEST_PLAIN_VALUE = 24, SOURCE_SIZE_LIMIT = MIB };

#define SECRET_WORDS \
    " password passwd pass pwd pw passphrase secret token key apikey salt pin auth credential" \
    " credentials private dsn seed signature cookie session "
/* Folders of what a build made, where an old value lives on. */
#define BUILT_FOLDERS " build target out coverage "

static struct error *refuse_secret(struct check_run *run, const char *value)
{
    const char *setting = arena_printf(run->arena, "%s = \"%s\"", run->check.name, value);

    if (secret_mask(run->arena, span_of(setting)).data == setting)
        return NULL;
    return error_new(ERROR_INPUT, "the answer rests on a value that looks like a secret");
}

/* `sites` are all in `file`, and are not empty. */
static struct error *judge_sites(struct check_run *run, struct evidence_file *file,
                                 const struct setting_sites *sites)
{
    const struct setting_site *site = sites->items;
    const char *name = run->check.name;
    struct error *err;

    if (run->check.expects == EXPECTS_EXISTS) {
        err = judge_presence(run, true, "exists");
    } else if (run->check.expects == EXPECTS_COUNT) {
        err = judge_number(run, (double)site->size);
    } else {
        ARRAY_EACH (other, sites) {
            if (!other->value)
                return error_new(ERROR_SYSTEM, "%s has no plain value at %s:%zu", name, file->path,
                                 other->line);
            if (!values_same(run->arena, other->value, site->value))
                return error_new(ERROR_SYSTEM, "%s has other values at lines %zu and %zu of %s",
                                 name, site->line, other->line, file->path);
        }
        if (!(err = refuse_secret(run, site->value)))
            err = judge_text(run, span_of(site->value));
    }
    run->line = site->line;
    site_describe(&run->exhibit, file, site);
    run->result.site = json_new_object(run->arena);
    json_set_text(run->result.site, "path", file->path);
    return err;
}

static struct error *judge_absence(struct check_run *run, const char *observed)
{
    if (run->check.expects == EXPECTS_EXISTS)
        return judge_presence(run, false, observed);
    return judge_nothing(run, false, observed);
}

/* A .env file holds secrets, but also ports and flags. Only those are given out. */
static bool is_plain_variable(struct arena *arena, const char *name, const char *value)
{
    bool has_letters = false, has_digits = false;

    for (const char *at = value; *at; at++) {
        has_letters |= is_letter(*at);
        has_digits |= is_digit(*at);
    }
    if (terms_any_listed(arena, SECRET_WORDS, name) || strlen(value) > LONGEST_PLAIN_VALUE)
        return false;
    return !strchr(value, '@') && (!has_letters || !has_digits || strlen(value) < 6);
}

/* A key is often written without the section that holds it. */
static const char *describe_missing_key(struct check_run *run, const struct keys *keys)
{
    const char *ending = arena_printf(run->arena, ".%s", run->check.name);
    const char *leaf = site_leaf(run->arena, run->check.name);

    if (run->check.expects == EXPECTS_EXISTS)
        return "no such key";
    ARRAY_EACH (entry, keys) {
        if (entry->path.count && text_equal(entry->path.items[entry->path.count - 1], leaf) &&
            text_ends_with(key_name(run->arena, entry), ending))
            return arena_printf(run->arena, "no such key, though there is %s",
                                key_name(run->arena, entry));
    }
    return "no such key";
}

struct error *run_key(struct check_run *run)
{
    struct place place;
    struct evidence_file file;
    struct error *err = run_find_file(&place, run);

    if (err)
        return err;
    if (!place.exists) {
        run_in_file(run, &place);
        return judge_nothing(run, false, "missing");
    }

    const char *folder =
        path_join(run->arena, path_name(place.root->folder), path_parent(run->arena, place.path));
    bool is_private = place.access == ACCESS_SECRET && keys_format_of(place.path) == KEYS_ENV &&
                      keys_format_of(run->check.target) == KEYS_ENV && !secret_path(folder);

    if (is_private)
        place.access = ACCESS_OPEN;
    if ((err = run_read_file(&file, run, &place)))
        return err;
    if (!site_keys(&file))
        return error_new(ERROR_SYSTEM, "%s: %s", place.path, file.keys_problem);

    struct setting_sites sites = sites_of_key(&file, run->check.name);

    if (is_private && sites.count && run->check.expects != EXPECTS_EXISTS &&
        !is_plain_variable(run->arena, run->check.name, sites.items[0].value))
        return error_new(ERROR_INPUT, "%s in %s may be a secret, so it is not read",
                         run->check.name, place.path);
    if (sites.count)
        err = judge_sites(run, &file, &sites);
    else
        err = judge_absence(run, describe_missing_key(run, file.keys));
    if (is_private)
        run->exhibit.rival = NULL;
    run_in_file(run, &place);
    return err;
}

/* Adds the source files under a folder, apart from other projects' and what a build made. */
static struct error *list_sources(struct places *out, struct world *world,
                                  const struct place *folder, int64_t deadline)
{
    struct places children;
    struct error *err = place_children(&children, world->arena, world, folder);

    if (!err && clock_elapsed_ms() > deadline)
        return error_new(ERROR_SYSTEM, "the root is too large to search in 10 s; name the `file`");
    for (size_t i = 0; !err && i < children.count; i++) {
        const struct place *child = &children.items[i];
        const char *name = path_name(child->path);
        const struct language *language = language_of(child->path);

        if (child->access != ACCESS_OPEN)
            continue;
        if (S_ISREG(child->status.st_mode) && language && !language->is_settings &&
            child->status.st_size <= SOURCE_SIZE_LIMIT)
            ARRAY_PUSH(world->arena, out, *child);
        if (S_ISDIR(child->status.st_mode) && name[0] != '.' &&
            !terms_listed(BUILT_FOLDERS, name) &&
            file_purpose(path_join(world->arena, child->path, "x")) != PURPOSE_VENDORED)
            err = list_sources(out, world, child, deadline);
    }
    return err;
}

/* A root is listed once for all the checks of a run. */
static struct error *sources_of(const struct places **out, struct check_run *run)
{
    struct world *world = run->world;
    struct place top;
    struct error *err = place_find(&top, world->arena, world, run->check.root, "");

    if (err)
        return err;
    run_in_root(run, top.root);
    *out = map_get(&world->sources, top.root->name);
    if (*out)
        return NULL;

    struct places *sources = arena_alloc(world->arena, sizeof *sources);

    if ((err = list_sources(sources, world, &top, clock_elapsed_ms() + WORLD_TIME_LIMIT_MS)))
        return err;
    map_put(&world->sources, world->arena, top.root->name, sources);
    *out = sources;
    return NULL;
}

/* A file that defines the symbol, and the first value that it gives it, which may be NULL. */
struct symbol_home {
    struct place place;
    const char *value;
};

struct symbol_homes {
    ARRAY_OF(struct symbol_home);
};

static struct error *find_homes(struct symbol_homes *out, struct check_run *run)
{
    const char *name = site_leaf(run->arena, run->check.name);
    const struct places *sources = NULL;
    struct error *err = sources_of(&sources, run);

    for (size_t i = 0; !err && i < sources->count; i++) {
        const struct place *place = &sources->items[i];
        struct check_run reader = *run;
        struct evidence_file file;

        reader.arena = arena_new();
        if (!error_failed(run_read_file(&file, &reader, place)) && strstr(file.text.data, name) &&
            !hearsay_of_file(reader.arena, place->path, run->claim.text)) {
            struct setting_sites sites = sites_of_symbol(&file, run->check.name);

            if (sites.count)
                ARRAY_PUSH(
                    run->arena, out,
                    (struct symbol_home){*place, arena_strdup(run->arena, sites.items[0].value)});
        }
        arena_free(reader.arena);
    }
    return err;
}

/* Of several files that define the symbol, returns one that gives it a value. `rival` is set to one
 * that gives it another, or NULL. */
static const struct symbol_home *choose_home(const struct symbol_home **rival, struct arena *arena,
                                             const struct symbol_homes *homes)
{
    const struct symbol_home *chosen = NULL;

    *rival = NULL;
    ARRAY_EACH (home, homes) {
        if (!chosen || (home->value && !chosen->value))
            chosen = home;
        else if (home->value && !values_same(arena, home->value, chosen->value))
            *rival = home;
    }
    return chosen;
}

static size_t count_values(const struct symbol_homes *homes)
{
    size_t count = 0;

    ARRAY_EACH (home, homes)
        count += home->value != NULL;
    return count;
}

/* For a check that names no file: sets `out` to the one that defines the symbol, which does not
 * exist if none does, and `values` to how many files give it a value. */
static struct error *search_root(struct place *out, size_t *values, struct check_run *run)
{
    const char *last_path = json_get_text(run->claim.site, "path"), *name = run->check.name;
    struct symbol_homes homes = {0};
    struct error *err = find_homes(&homes, run);

    if (err)
        return err;
    *values = count_values(&homes);
    /* A new value where it was last read settles it. A new value in a namesake leaves it open. */
    ARRAY_EACH (home, &homes) {
        if (text_equal(home->place.path, last_path) && home->value &&
            !values_same(run->arena, home->value, run->check.expected)) {
            *out = home->place;
            return NULL;
        }
    }

    const struct symbol_home *rival, *chosen = choose_home(&rival, run->arena, &homes);

    *out = chosen ? chosen->place : (struct place){0};
    if (!chosen || run->check.expects == EXPECTS_EXISTS)
        return NULL;
    if (rival)
        return error_new(ERROR_SYSTEM, "%s has other values in %s and %s; name the `file`", name,
                         chosen->place.path, rival->place.path);
    /* The one that is gone may be the one that the claim was about. */
    if ((double)*values < json_get_number(run->claim.site, "definitions", 0))
        return error_new(
            ERROR_SYSTEM,
            "one of the definitions of %s is gone, but not that in %s; name the `file`", name,
            chosen->place.path);
    return NULL;
}

/* For a check whose file has lost the symbol: sets `out` to the file that it was moved to, which
 * does not exist if there is none. A namesake that stood beside it before is another symbol. */
static struct error *follow_move(struct place *out, struct check_run *run)
{
    const char *last_path = json_get_text(run->claim.site, "path");
    struct symbol_homes homes = {0}, newcomers = {0};
    struct error *err = find_homes(&homes, run);

    if (err)
        return err;
    ARRAY_EACH (home, &homes) {
        if (text_equal(home->place.path, last_path)) {
            *out = home->place;
            return NULL;
        }
    }
    ARRAY_EACH (home, &homes) {
        bool was_there;

        if ((err = run->extras->had_namesake(&was_there, run, last_path, &home->place)))
            return err;
        if (!was_there)
            ARRAY_PUSH(run->arena, &newcomers, *home);
    }

    const struct symbol_home *rival, *chosen = choose_home(&rival, run->arena, &newcomers);

    *out = chosen && !rival ? chosen->place : (struct place){0};
    return NULL;
}

/* `values` is set only for a check that names no file. */
static struct error *find_elsewhere(struct place *out, size_t *values, struct check_run *run)
{
    bool has_passed = json_get_text(run->claim.site, "path") != NULL;

    if (!run->extras)
        return error_new(has_passed ? ERROR_MISSING : ERROR_SYSTEM, "%s is gone or has moved",
                         run->check.name);
    run->exhibit.place = run->check.name;
    return run->check.target ? follow_move(out, run) : search_root(out, values, run);
}

/* Reads the definitions in a file that exists, and else none. */
static struct error *read_definitions(struct setting_sites *out, struct evidence_file *file,
                                      struct check_run *run, const struct place *place)
{
    struct error *err = place->exists ? run_read_file(file, run, place) : NULL;

    *out = (struct setting_sites){0};
    if (place->exists && !err)
        *out = sites_of_symbol(file, run->check.name);
    return err;
}

struct error *run_symbol(struct check_run *run)
{
    const char *last_path = json_get_text(run->claim.site, "path");
    struct place place = {0}, elsewhere = {0};
    size_t values = 0;
    struct evidence_file file;
    struct setting_sites sites;
    struct error *err = NULL;

    if (run->check.target)
        err = run_find_file(&place, run);
    else if (last_path && !run->extras)
        err = place_find(&place, run->arena, run->world, run->check.root, last_path);
    if (err || (err = read_definitions(&sites, &file, run, &place)))
        return err;

    /* A definition that has left the file which the check names may have moved to another. */
    bool may_have_moved = last_path && run->check.expects != EXPECTS_EXISTS;

    if (!sites.count && (!run->check.target || may_have_moved)) {
        if ((err = find_elsewhere(&elsewhere, &values, run)))
            return err;
        if ((err = read_definitions(&sites, &file, run, &elsewhere)))
            return err;
        if (sites.count)
            place = elsewhere;
    }
    err = sites.count ? judge_sites(run, &file, &sites) : judge_absence(run, "no definition");
    if (sites.count && values > 1)
        json_set_count(run->result.site, "definitions", values);
    if (place.root)
        run_in_file(run, &place);
    else
        run->result.pointer = place_pointer(run->arena, run->result.root, "", 0);
    return err;
}
