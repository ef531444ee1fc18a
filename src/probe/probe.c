#include "probe/prober.h"

#include "probe/command.h"
#include "probe/sandbox.h"
#include "vault/vault.h"
#include "world/secret.h"

#include <math.h>
#include <string.h>

extern const char data_probe_tools_json[];

enum { REQUEST_LIMIT = 500 };

static const struct tool {
    const char *name;
    struct error *(*run)(struct probing *probing);
    const char *needs; /* the argument that it cannot do without */
} tools[] = {
    {"list", probe_list, NULL},   {"read", probe_read, "path"},     {"grep", probe_grep, "pattern"},
    {"stat", probe_stat, "path"}, {"history", probe_history, NULL}, {"run", probe_command, "argv"},
    {"get", probe_get, "url"},    {"vault", probe_vault, NULL},
};

static const char *const text_arguments[] = {"pattern", "path", "url", "glob", "root"};

struct prober *prober_new(struct arena *arena, struct vault *vault, const struct roots *roots,
                          int64_t now)
{
    struct prober *prober = arena_alloc(arena, sizeof *prober);
    const json_t *machine = vault ? vault->machine : NULL;
    json_t *commands = json_object_get(machine, "commands");

    /* One command may stand without a list around it, as one host may. */
    if (json_is_string(commands))
        commands = json_own(arena, json_pack("[O]", commands));
    *prober = (struct prober){.world = {.arena = arena, .vault = vault, .roots = roots, .now = now},
                              .commands = commands,
                              .hosts = json_object_get(machine, "hosts"),
                              .sees_host = json_get_flag(machine, "host_checks", false)};
    return prober;
}

void prober_prefer_root(struct prober *prober, const char *name)
{
    prober->world.preferred_root = arena_strdup(prober->world.arena, name);
}

struct world *prober_world(struct prober *prober)
{
    return &prober->world;
}

int64_t prober_now(const struct prober *prober)
{
    return prober->world.now;
}

static const struct tool *find_tool(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_equal(tools[i].name, name))
            return &tools[i];
    return NULL;
}

bool probe_is_tool(const char *name)
{
    return find_tool(name) != NULL;
}

/* What a tool's description says of this machine. NULL if it cannot work here. */
static const char *describe_reach(struct arena *arena, struct prober *prober, const char *name)
{
    struct strings hosts = json_strings(arena, prober->hosts);
    struct strings listed = command_listed(arena, prober);

    if (text_equal(name, "vault"))
        return prober->world.vault ? "" : NULL;
    if (text_equal(name, "get"))
        return hosts.count ? arena_printf(arena, " Only these hosts: %s.",
                                          strings_join(arena, &hosts, ", "))
                           : NULL;
    if (!text_equal(name, "run"))
        return prober->world.roots->count ? "" : NULL;

    struct buffer reach = buffer_new(arena);

    if (prober->world.roots->count && !error_failed(sandbox_check(prober)))
        buffer_add_text(&reach, " It sees only the root, read-only, without git or a network.");
    if (listed.count)
        buffer_printf(&reach, " These alone see the live host: %s.",
                      strings_join(arena, &listed, "; "));
    return reach.length ? reach.data : NULL;
}

static void describe_roots(json_t *properties, struct arena *arena, const struct prober *prober)
{
    json_t *root = json_object_get(properties, "root"), *names = json_new_array(arena);
    const struct root *usual = roots_find(prober->world.roots, prober->world.preferred_root);

    if (!root || prober->world.roots->count < 2) {
        json_object_del(properties, "root");
        return;
    }
    ARRAY_EACH (each, prober->world.roots)
        json_array_append_new(names, json_text(each->name));
    json_object_set(root, "enum", names);
    json_set_text(root, "description",
                  usual ? arena_printf(arena, "Where to look; by default %s.", usual->name)
                        : "Where to look. Always give it.");
}

json_t *probe_tools(struct arena *arena, struct prober *prober)
{
    json_t *all = json_own(arena, json_loads(data_probe_tools_json, 0, NULL));
    json_t *offered = json_new_array(arena), *tool;
    size_t index;

    json_array_foreach (all, index, tool) {
        const char *reach = describe_reach(arena, prober, json_get_text(tool, "name"));

        if (!reach)
            continue;
        json_set_text(tool, "description",
                      arena_printf(arena, "%s%s", json_get_text(tool, "description"), reach));
        describe_roots(json_object_get(json_object_get(tool, "parameters"), "properties"), arena,
                       prober);
        json_array_append(offered, tool);
    }
    return offered;
}

char *probe_clean(struct arena *arena, struct span text)
{
    return text_valid(arena, secret_mask(arena, text));
}

void probing_remark(struct probing *probing, const char *format, ...)
{
    const char *before = probing->seen->remark;
    va_list values;

    va_start(values, format);
    probing->seen->remark =
        arena_printf(probing->arena, "%s%s%s", text_or(before, ""), before ? " " : "",
                     arena_vprintf(probing->arena, format, values));
    va_end(values);
}

void probing_found(struct probing *probing, struct span found, const char *how_to_narrow)
{
    found = secret_mask(probing->arena, found);
    probing->seen->state = span_trim(found).length ? OBSERVATION_COMPLETE : OBSERVATION_EMPTY;
    if (found.length > PROBE_OUTPUT_LIMIT) {
        size_t whole_lines = PROBE_OUTPUT_LIMIT;

        while (whole_lines && found.data[whole_lines - 1] != '\n')
            whole_lines--;
        found.length = whole_lines ? whole_lines : PROBE_OUTPUT_LIMIT;
        probing->seen->state = OBSERVATION_CUT;
        probing_remark(probing, "Cut off, so it cannot be cited. %s", how_to_narrow);
    }
    probing->seen->found = text_valid(probing->arena, found);
}

void probing_in_root(struct probing *probing, const struct root *root)
{
    probing->seen->root = root->name;
    probing->seen->host = roots_host_of(probing->prober->world.roots, root);
}

int64_t probing_integer(const struct probing *probing, const char *key, int64_t fallback)
{
    return (int64_t)fmax(
        INT32_MIN, fmin(INT32_MAX, json_get_number(probing->arguments, key, (double)fallback)));
}

static const char *echo_request(struct arena *arena, const char *tool, const json_t *arguments)
{
    struct strings words = command_words(arena, json_object_get(arguments, "argv"));

    for (size_t i = 0; i < COUNT_OF(text_arguments); i++) {
        const char *key = text_arguments[i], *value = json_get_text(arguments, key);

        if (value && *value)
            ARRAY_PUSH(arena, &words,
                       text_equal(key, "root") ? arena_printf(arena, "root=%s", value) : value);
    }

    const char *line = arena_printf(arena, "%s %s", tool, command_format(arena, &words));

    return text_shorten(arena, text_fold(arena, secret_mask(arena, span_of(line))), REQUEST_LIMIT);
}

static struct error *check_arguments(const struct tool *tool, const json_t *arguments)
{
    const json_t *needed = tool->needs ? json_object_get(arguments, tool->needs) : json_true();

    if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
        return probe_fail("the arguments must be a JSON object");
    if (!needed || json_is_null(needed))
        return probe_fail("%s needs `%s`", tool->name, tool->needs);
    for (size_t i = 0; i < COUNT_OF(text_arguments); i++) {
        const json_t *value = json_object_get(arguments, text_arguments[i]);

        if (value && !json_is_null(value) && !json_is_string(value))
            return probe_fail("`%s` must be a string", text_arguments[i]);
    }
    return NULL;
}

static const char *clean_if_set(struct arena *arena, const char *text)
{
    return text ? probe_clean(arena, span_of(text)) : NULL;
}

void probe_run(struct observation *out, struct arena *arena, struct prober *prober,
               const char *tool, const json_t *arguments)
{
    const struct tool *known = find_tool(tool);
    struct probing probing = {arena, prober, arguments, out};

    *out = (struct observation){.tool = clean_if_set(arena, text_or(tool, "")),
                                .request = echo_request(arena, text_or(tool, ""), arguments),
                                .found = "",
                                .target = ""};

    struct error *err = known ? check_arguments(known, arguments)
                              : probe_fail("there is no tool named '%s'", out->tool);

    if (err || (err = known->run(&probing))) {
        out->state = err->kind == ERROR_INPUT ? OBSERVATION_REFUSED : OBSERVATION_ERROR;
        out->remark = error_take(arena, err);
    }
    out->remark = clean_if_set(arena, out->remark);
    out->target = clean_if_set(arena, out->target);
    out->pattern = clean_if_set(arena, out->pattern);
    out->own_text = clean_if_set(arena, out->own_text);
}

struct error *probing_find_place(struct place *out, struct probing *probing)
{
    struct error *err = place_find(out, probing->arena, &probing->prober->world,
                                   json_get_text(probing->arguments, "root"),
                                   text_or(json_get_text(probing->arguments, "path"), "."));

    if (!err) {
        probing_in_root(probing, out->root);
        probing->seen->target = out->path;
    }
    return err;
}
