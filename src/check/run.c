#include "check/run.h"

#include "check/pattern.h"
#include "check/runner.h"
#include "check/terms.h"
#include "check/vault_counts.h"
#include "world/glob.h"
#include "world/project_name.h"
#include "world/secret.h"

#include <math.h>

enum { OBSERVED_LIMIT = 300, PINNED_LIMIT = 2000, HTTP_ERRORS = 400 };

const char *check_outcome_name(enum check_outcome outcome)
{
    static const char *const names[] = {"pass", "fail", "unknown"};

    return names[outcome];
}

const char *check_sighting(struct arena *arena, const struct check_result *result)
{
    struct buffer text = buffer_new(arena);

    if (result->is_told)
        buffer_printf(&text, "of %s found: %s", result->pointer, result->observed);
    else
        buffer_printf(&text, "saw \"%s\" in %s", result->observed, result->pointer);
    if (result->outcome == CHECK_FAIL && result->bound)
        buffer_printf(&text, " (it expects %s)", result->bound);
    return text.data;
}

/* Where the check looks, in words and numbers that a claim may repeat. */
static const char *promised_place(struct arena *arena, const struct check *check)
{
    struct strings words = json_strings(arena, check->words);
    const char *root = text_or(check->root, ""), *target = text_or(check->target, "");

    switch (check->source) {
    case SOURCE_RUN:
        return strings_join(arena, &words, " ");
    case SOURCE_SQLITE:
        return arena_printf(arena, "%s %s %s database table", root, target, check->query);
    case SOURCE_VAULT:
        return arena_printf(arena, "%s memory vault", target);
    case SOURCE_LISTENING:
        return arena_printf(arena, "port %s", target);
    case SOURCE_CERTIFICATE:
        return arena_printf(arena, "%s %s certificate", root, target);
    default:
        return arena_printf(arena, "%s %s %s", root, target, text_or(check->name, ""));
    }
}

static void promise_number(struct exhibit *exhibit, struct arena *arena, const struct check *check)
{
    bool counts = check->expects == EXPECTS_COUNT;

    exhibit->value =
        span_copy(arena, span_trim(span_of(check->expected + strspn(check->expected, "<>="))));
    if (counts && check->most < 1)
        exhibit->shape = EXHIBIT_ABSENCE;
    else if (counts && isinf(check->most) && check->least > 0 && check->least <= 1)
        exhibit->shape = EXHIBIT_PRESENCE;
    else if (isinf(check->most))
        exhibit->shape = EXHIBIT_AT_LEAST;
    else if (isinf(check->least))
        exhibit->shape = EXHIBIT_AT_MOST;
    if (check->number.unit == UNIT_NONE)
        exhibit->value = arena_printf(arena, "%.15g", check->number.number);
}

static struct exhibit promise_of(struct arena *arena, const struct check *check)
{
    struct exhibit exhibit = {.place = promised_place(arena, check)};
    bool is_live = check->source == SOURCE_LISTENING || check->source == SOURCE_PROCESS;

    if (check->pattern_text)
        exhibit.pinned =
            pattern_fixed_text(arena, check->pattern_text, check->expects == EXPECTS_LACK);
    switch (check->expects) {
    case EXPECTS_EXISTS:
        if (is_live)
            exhibit.shape = check->exists ? EXHIBIT_ALIVE : EXHIBIT_DOWN;
        else
            exhibit.shape = check->exists ? EXHIBIT_PRESENCE : EXHIBIT_ABSENCE;
        break;
    case EXPECTS_NEWER:
    case EXPECTS_VALID:
        exhibit.shape = check->expects == EXPECTS_NEWER ? EXHIBIT_RECENT : EXHIBIT_VALID;
        exhibit.value = arena_printf(arena, "%.15gh", check->most / 3600);
        break;
    case EXPECTS_STATUS:
        if (check->source == SOURCE_URL ? check->least < HTTP_ERRORS : check->least < 1)
            exhibit.shape = EXHIBIT_ALIVE;
        else
            exhibit.shape = check->source == SOURCE_URL ? EXHIBIT_TEXT : EXHIBIT_DOWN;
        exhibit.pinned = check->expected;
        break;
    case EXPECTS_LACK:
        exhibit.shape = EXHIBIT_ABSENCE;
        break;
    case EXPECTS_EQUAL:
        exhibit.value = text_shorten(arena, value_unquoted(arena, check->expected), PINNED_LIMIT);
        break;
    case EXPECTS_MATCH:
        break;
    default:
        promise_number(&exhibit, arena, check);
    }
    return exhibit;
}

struct exhibits check_promise(struct arena *arena, const json_t *check)
{
    struct exhibits exhibits = {0};
    struct check parsed;

    if (error_failed(check_parse(&parsed, arena, check)))
        return exhibits;
    if (parsed.source != SOURCE_ALL)
        ARRAY_PUSH(arena, &exhibits, promise_of(arena, &parsed));
    for (size_t i = 0; parsed.source == SOURCE_ALL && i < json_array_size(parsed.words); i++)
        ARRAY_PUSH(arena, &exhibits,
                   check_promise(arena, json_array_get(parsed.words, i)).items[0]);
    return exhibits;
}

void run_in_root(struct check_run *run, const struct root *root)
{
    run->result.root = root->name;
    run->result.host = roots_host_of(run->world->roots, root);
    run->exhibit.project = project_name(run->arena, run->world, root->name);
    if (!text_equal(root->name, ROOT_REPO))
        run->exhibit.place = arena_printf(run->arena, "%s %s", root->name, run->exhibit.place);
}

void run_in_file(struct check_run *run, const struct place *file)
{
    run_in_root(run, file->root);
    run->result.path = file->path;
    run->result.pointer = place_pointer(run->arena, file->root->name, file->path, run->line);
}

static struct error *run_glob(struct check_run *run)
{
    const struct root *root;
    struct strings paths;
    struct error *err;

    if ((err = place_root(&root, run->arena, run->world, run->check.root)) ||
        (err = glob_find(&paths, run->arena, run->world, root, run->check.target)))
        return err;
    run_in_root(run, root);
    run->result.pointer = place_pointer(run->arena, root->name, run->check.target, 0);
    run->exhibit.around = paths.count ? paths.items[0] : NULL;
    /* A choice in braces that matches nothing is no evidence of its name. */
    if (paths.count && strchr(run->check.target, '{')) {
        struct strings words = terms_words(run->arena, strings_join(run->arena, &paths, " "));

        run->exhibit.place = strings_join(run->arena, &words, " ");
    }
    return judge_number(run, (double)paths.count);
}

static struct error *run_vault(struct check_run *run)
{
    const char *value;
    struct error *err = vault_field_read(&value, run->arena, run->world, run->check.target);

    if (err)
        return err;
    run->result.pointer = arena_printf(run->arena, "vault %s", run->check.target);
    /* Whoever adds a note chooses its name. */
    run->result.is_computed = text_starts_with(run->check.target, VAULT_FIELD_PATHS);
    return judge_text(run, span_of(value));
}

static struct error *run_source(struct check_run *run)
{
    enum check_source source = run->check.source;

    if (source == SOURCE_FILE)
        return run_file(run);
    if (source == SOURCE_KEY)
        return run_key(run);
    if (source == SOURCE_SYMBOL)
        return run_symbol(run);
    if (source == SOURCE_GLOB && (run->extras || !strstr(run->check.target, "**")))
        return run_glob(run);
    if (!run->extras)
        return error_new(ERROR_SYSTEM, "it takes more than a quick look");
    if (source == SOURCE_VAULT)
        return run_vault(run);
    return source == SOURCE_SQLITE ? run_sqlite(run) : run->extras->run_other(run);
}

static const char *kept(struct arena *arena, struct arena *scratch, const char *text)
{
    if (!text)
        return NULL;
    return arena_strdup(arena, text_valid(scratch, secret_mask(scratch, span_of(text))));
}

/* Copies what a run found out of its own arena, with secrets masked. */
static void keep_result(struct check_result *out, struct arena *arena, const struct check_run *run)
{
    struct arena *scratch = run->arena;
    const struct check_result *result = &run->result;
    const struct exhibit *exhibit = &run->exhibit;
    const char *observed = text_fold(scratch, secret_mask(scratch, span_of(result->observed)));

    *out = *result;
    out->observed = arena_strdup(arena, text_shorten(scratch, observed, OBSERVED_LIMIT));
    out->expected = arena_strdup(arena, result->expected);
    out->value = arena_strdup(arena, result->value);
    out->bound = arena_strdup(arena, check_bound(scratch, &run->check));
    out->is_told = result->is_told || run->check.expects <= EXPECTS_VALID;
    out->path = arena_strdup(arena, result->path);
    out->pointer = kept(arena, scratch, result->pointer);
    out->site = result->outcome == CHECK_PASS ? json_own(arena, json_incref(result->site)) : NULL;
    if (result->outcome == CHECK_UNKNOWN)
        return;
    ARRAY_PUSH(arena, &out->evidence,
               (struct exhibit){.shape = exhibit->shape,
                                .value = arena_strdup(arena, exhibit->value),
                                .subject = arena_strdup(arena, exhibit->subject),
                                .owner = arena_strdup(arena, exhibit->owner),
                                .project = arena_strdup(arena, exhibit->project),
                                .pinned = arena_strdup(arena, exhibit->pinned),
                                .place = arena_strdup(arena, exhibit->place),
                                .around = arena_strdup(arena, exhibit->around),
                                .hearsay = arena_strdup(arena, exhibit->hearsay),
                                .rival = kept(arena, scratch, exhibit->rival)});
}

/* Where there are several roots and none is the default, returns the name of the only one that has
 * the check's file. Else returns what the check names, which may be NULL. */
static const char *root_for(const struct check_run *run)
{
    const struct check *check = &run->check;
    const struct roots *roots = run->world->roots;
    bool names_file = check->source == SOURCE_FILE || check->source == SOURCE_KEY ||
                      check->source == SOURCE_SYMBOL || check->source == SOURCE_SQLITE ||
                      check->source == SOURCE_CERTIFICATE;
    struct strings having = {0};

    if (check->root || run->world->preferred_root || roots_find(roots, NULL))
        return check->root;
    /* A root that is not mounted today may have it too. */
    if (!names_file || !check->target || roots->absent.count)
        return NULL;
    ARRAY_EACH (root, roots) {
        struct place file;

        if (!error_failed(place_find(&file, run->arena, run->world, root->name, check->target)) &&
            file.exists)
            ARRAY_PUSH(run->arena, &having, root->name);
    }
    return having.count == 1 ? having.items[0] : NULL;
}

/* `run` has all but its arena and its check. */
static void run_one(struct check_result *out, struct arena *arena, struct check_run run,
                    const json_t *check)
{
    /* A file may be large, and there may be thousands of checks. */
    run.arena = arena_new();

    struct error *err = check_parse(&run.check, run.arena, check);

    if (!err) {
        run.check.root = root_for(&run);
        run.exhibit = promise_of(run.arena, &run.check);
        err = run_source(&run);
    }
    if (err) {
        run.result = (struct check_result){.outcome = CHECK_UNKNOWN,
                                           .is_lost = err->kind == ERROR_MISSING && !run.extras};
        run.result.observed = error_take(run.arena, err);
    }
    keep_result(out, arena, &run);
    arena_free(run.arena);
}

/* A failure speaks for the whole, and else a part that is unknown, and else the first. */
static void run_all(struct check_result *out, struct arena *arena, struct check_run run,
                    const struct check *all)
{
    const json_t *sites = json_object_get(run.claim.site, "all");
    json_t *new_sites = json_new_array(arena);
    struct exhibits evidence = {0};
    struct strings observed = {0};
    const char *host = NULL;
    bool is_computed = false;

    for (size_t i = 0; i < json_array_size(all->words); i++) {
        struct check_result part;

        run.claim.site = json_array_get(sites, i);
        run_one(&part, arena, run, check_part(arena, all, i));
        if (!i || (out->outcome == CHECK_PASS && part.outcome != CHECK_PASS) ||
            (out->outcome == CHECK_UNKNOWN && part.outcome == CHECK_FAIL))
            *out = part;
        host = text_or(host, part.host);
        is_computed |= part.is_computed;
        ARRAY_PUSH(arena, &observed, part.observed);
        ARRAY_EACH (exhibit, &part.evidence)
            ARRAY_PUSH(arena, &evidence, *exhibit);
        json_array_append(new_sites, part.site ? part.site : json_null());
    }
    out->evidence = evidence;
    out->host = host;
    out->is_computed = is_computed;
    out->expected = out->value = NULL;
    if (out->outcome == CHECK_PASS) {
        out->observed = text_shorten(arena, strings_join(arena, &observed, "; "), OBSERVED_LIMIT);
        out->is_told = false;
        out->site = json_own(arena, json_pack("{sO}", "all", new_sites));
    }
}

void check_run_in(struct check_result *out, struct arena *arena, struct world *world,
                  const json_t *check, const struct check_claim *claim,
                  const struct check_extras *extras)
{
    struct check_run run = {.world = world, .extras = extras, .claim = *claim};
    struct check all;

    if (json_object_get(check, "all") && !error_failed(check_parse(&all, arena, check)) &&
        all.source == SOURCE_ALL)
        run_all(out, arena, run, &all);
    else
        run_one(out, arena, run, check);
}
