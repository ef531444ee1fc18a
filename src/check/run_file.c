/* Checks of a file: whether it is there, its age, and its text. */
#include "check/hearsay.h"
#include "check/pattern.h"
#include "check/runner.h"
#include "check/terms.h"
#include "world/secret.h"

struct error *run_find_file(struct place *out, struct check_run *run)
{
    const char *root = run->check.root, *moved = json_get_text(run->claim.site, "path");
    struct place there;
    struct error *err = place_find(out, run->arena, run->world, root, run->check.target);

    if (err || out->exists)
        return err;
    if (!moved || error_failed(place_find(&there, run->arena, run->world, root, moved)))
        there = *out;
    if (!there.exists && !run->extras)
        return error_new(ERROR_MISSING, "%s is gone or has moved", there.path);
    if (!there.exists) {
        moved = run->extras->find_moved(run, &there);
        if (!moved || error_failed(place_find(&there, run->arena, run->world, root, moved)))
            return NULL;
    }
    /* What was moved among the fixtures or the documents is gone from the code. */
    if (there.exists && !hearsay_of_file(run->arena, there.path, run->claim.text)) {
        *out = there;
        run->exhibit.place = text_or(run->check.name, "");
    }
    return NULL;
}

struct error *run_read_file(struct evidence_file *out, struct check_run *run,
                            const struct place *file)
{
    struct span text;

    if (!run->extras && file->status.st_size > MIB)
        return error_new(ERROR_SYSTEM, "%s is too large for a quick look", file->path);

    /* What is sought in ASCII is found whatever the other bytes mean. */
    const struct check *check = &run->check;
    struct span sought =
        span_of(arena_printf(run->arena, "%s%s%s", text_or(check->expected, ""),
                             text_or(check->pattern_text, ""), text_or(check->name, "")));
    const char *usual = text_ascii_length(sought) == sought.length ? "UTF-8" : NULL;
    struct error *err = place_read_as(&text, run->arena, file, text_or(check->encoding, usual));

    if (err)
        return err;
    if (!text.data)
        return error_new(
            ERROR_SYSTEM, "%s is not text in %s", file->path,
            text_or(run->check.encoding, "UTF-8; name its `encoding` if it has another"));
    if (!text_is_utf8(text))
        text = span_of(text_valid(run->arena, text));
    *out = (struct evidence_file){.arena = run->arena,
                                  .path = file->path,
                                  .text = judge_with_line_feeds(run->arena, text),
                                  .claim = run->claim.text};
    return NULL;
}

/* Remembers the key or symbol whose whole value the pattern has pinned, if its name leads back to
 * it alone. */
static void remember_site(struct check_run *run, struct evidence_file *file,
                          const struct setting_site *site)
{
    struct setting_sites same =
        site->key ? sites_of_key(file, site->key) : sites_of_symbol(file, site->symbol);
    const char *setting =
        arena_printf(run->arena, "%s = \"%s\"", text_or(site->key, site->symbol), site->value);
    bool spans_lines = memchr(run->matched.data, '\n', span_trim(run->matched).length) != NULL;

    if (site->is_in_list || same.count != 1 || same.items[0].line != site->line ||
        (spans_lines && !run->check.captures) ||
        secret_mask(run->arena, span_of(setting)).data != setting)
        return;
    json_set_present(run->result.site, "key", site->key);
    json_set_present(run->result.site, "symbol", site->symbol);
    json_set_text(run->result.site, "equals", site->value);
}

/* Fills in the evidence of a pattern that matched on `run->line`. */
static void describe_match(struct check_run *run, struct evidence_file *file)
{
    struct arena *arena = run->arena;
    struct exhibit *exhibit = &run->exhibit;
    struct setting_site site;

    exhibit->pinned = pattern_pinned_text(arena, run->check.pattern_text, run->matched);

    struct strings pinned = terms_tokens(
        arena, arena_printf(arena, "%s %s", exhibit->pinned, text_or(exhibit->value, "")));

    if (check_expects_text(&run->check) && site_on_line(&site, file, run->line) &&
        terms_spell(arena, &pinned, site.value)) {
        exhibit->value = text_or(exhibit->value, site.value);
        if (run->result.outcome == CHECK_PASS)
            remember_site(run, file, &site);
    }
    site_describe_line(exhibit, file, run->line);
}

/* Holds a pattern to the key or symbol that it matched when it last passed. False if it has none,
 * or the pattern's own answer stands. */
static bool judge_by_site(struct check_run *run, struct evidence_file *file)
{
    const json_t *site = run->claim.site;
    const char *key = json_get_text(site, "key"), *symbol = json_get_text(site, "symbol");
    const char *was = json_get_text(site, "equals");

    if (!was || (!key && !symbol))
        return false;

    struct setting_sites now = key ? sites_of_key(file, key) : sites_of_symbol(file, symbol);

    /* With the name gone, the pattern may have slid on to another key, a longer name or another
     * value. */
    struct setting_site other;
    bool has_slid = (key && site_keys(file)) || run->is_inside_word ||
                    (!now.count && run->line && site_on_line(&other, file, run->line) &&
                     !values_same(run->arena, other.value, was));

    if (!now.count && run->result.outcome == CHECK_PASS && has_slid) {
        judge_nothing(run, false, arena_printf(run->arena, "no %s", text_or(key, symbol)));
        run->result.value = NULL;
        return true;
    }
    if (now.count != 1 || !now.items[0].value)
        return false;

    const char *value = now.items[0].value;
    bool holds = values_same(run->arena, value, was);

    /* Where the pattern fails at the site itself, what it captured says most. */
    if (!holds && run->line == now.items[0].line && run->result.outcome == CHECK_FAIL)
        return false;
    if (holds && run->result.outcome == CHECK_PASS)
        value = run->result.observed;
    judge_outcome(run, holds, secret_mask_text(run->arena, value));
    run->line = now.items[0].line;
    run->result.value = NULL;
    if (run->check.captures && values_same(run->arena, was, run->check.expected) &&
        is_digit(*value)) {
        run->result.expected = run->exhibit.value;
        run->result.value = value;
    }
    run->exhibit.value = text_or(run->exhibit.value, was);
    json_object_update(run->result.site, (json_t *)site);
    site_describe(&run->exhibit, file, now.items);
    return true;
}

/* The live text did not give what the whole text does. */
static struct error *judge_comment(struct check_run *run, const struct evidence_file *file,
                                   const struct check_run *whole)
{
    const char *fixed = text_or(run->exhibit.pinned, "");
    bool means_comment = strchr(fixed, '#') || strstr(fixed, "//") || strstr(fixed, "/*");
    const char *matched = span_copy(run->arena, whole->matched);

    if (run->check.expects == EXPECTS_LACK) {
        if (means_comment)
            *run = *whole;
        return NULL;
    }
    if (run->line || whole->result.outcome != CHECK_PASS)
        return NULL;
    *run = *whole;
    if (!means_comment && strpbrk(matched, "=:(")) {
        run->result.value = NULL;
        judge_outcome(run, false, arena_printf(run->arena, "%s, commented out", matched));
    }
    run->exhibit.hearsay = arena_printf(run->arena, "a comment in %s", file->path);
    return NULL;
}

static struct error *judge_file_text(struct check_run *run, struct evidence_file *file)
{
    struct span searched = site_searched_text(file);
    struct check_run whole = *run;
    struct error *err = judge_text(run, searched);

    if (err)
        return err;
    if (judge_by_site(run, file))
        return NULL;
    if (!span_equal(searched, file->text) && !error_failed(judge_text(&whole, file->text)) &&
        whole.result.outcome != run->result.outcome) {
        /* Without a pattern, the text is expected whole, comments and all. */
        if (!run->check.pattern && whole.result.outcome == CHECK_PASS)
            *run = whole;
        else if (run->check.pattern && (err = judge_comment(run, file, &whole)))
            return err;
    }
    if (run->matched.data && !run->exhibit.hearsay && run->check.expects != EXPECTS_LACK)
        describe_match(run, file);
    else
        site_describe_line(&run->exhibit, file, 0);
    return NULL;
}

/* A log that has just been rotated has its last lines in the file before it. */
static struct error *judge_log(struct check_run *run, struct place *log)
{
    struct evidence_file file;
    struct place older;
    struct error *err;

    if ((err = run_read_file(&file, run, log)) || (err = judge_text(run, file.text)) || run->line)
        return err;
    if (error_failed(place_find(&older, run->arena, run->world, log->root->name,
                                arena_printf(run->arena, "%s.1", log->path))) ||
        error_failed(run_read_file(&file, run, &older)))
        return NULL;
    *log = older;
    return judge_text(run, file.text);
}

static struct error *judge_file(struct check_run *run, struct place *place)
{
    struct evidence_file file;
    int64_t changed;
    struct error *err;

    if (run->check.expects == EXPECTS_EXISTS)
        return judge_presence(run, place->exists, place->exists ? "exists" : "missing");
    if (!place->exists)
        return judge_nothing(run, false, "missing");
    if (run->check.expects == EXPECTS_NEWER && run->check.pattern)
        return judge_log(run, place);
    if (run->check.expects == EXPECTS_NEWER) {
        changed = place->status.st_mtime;
        if (run->extras && (err = run->extras->changed_at(&changed, run, place)))
            return err;
        return judge_age(run, changed, "modified");
    }
    run->result.site = json_new_object(run->arena);
    if ((err = run_read_file(&file, run, place)) || (err = judge_file_text(run, &file)))
        return err;
    json_set_text(run->result.site, "path", place->path);
    return NULL;
}

struct error *run_file(struct check_run *run)
{
    struct place file;
    struct error *err;

    if (run->check.expects == EXPECTS_EXISTS || run->check.expects == EXPECTS_NEWER)
        err = place_find(&file, run->arena, run->world, run->check.root, run->check.target);
    else
        err = run_find_file(&file, run);
    if (err || (err = judge_file(run, &file)))
        return err;
    run_in_file(run, &file);
    return NULL;
}
