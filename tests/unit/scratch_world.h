/* A throw-away project with a vault in it, for tests of the probes. */
#pragma once

#include "support.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "probe/check.h"
#include "vault/vault.h"

#include <stdlib.h>
#include <time.h>

struct scratch_world {
    struct arena *arena;
    const char *outside, *folder; /* the project lies in `outside` */
    struct vault *vault;
    struct roots roots;
    struct prober *prober;
};

static inline void world_shell(const struct scratch_world *world, const char *script)
{
    struct process_request request = {
        .arguments = process_arguments(world->arena, "sh", "-ec", script, NULL),
        .folder = world->folder,
        .variables = process_arguments(world->arena, "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@t",
                                       "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@t",
                                       "GIT_CONFIG_GLOBAL=/dev/null", NULL)};
    struct process_result result;

    assert_ok(process_run(&result, world->arena, &request));
    if (result.status)
        fail_msg("%s: %s", script, process_failure(world->arena, &result));
}

static inline void world_write(const struct scratch_world *world, const char *path,
                               const char *text)
{
    assert_ok(file_replace(path_join(world->arena, world->folder, path), span_of(text), false));
}

static inline void world_commit(const struct scratch_world *world, const char *subject)
{
    world_shell(world, arena_printf(world->arena, "git add -A; git commit -qm '%s'", subject));
}

/* Starts afresh, as a new run of doxa would, under these machine settings. */
static inline void world_open(struct scratch_world *world, const char *machine_settings)
{
    world_write(world, "../doxa/config.yaml", machine_settings);
    assert_ok(vault_open(&world->vault, world->arena, world->folder));
    assert_ok(roots_load(&world->roots, world->arena, world->vault, NULL));
    world->prober = prober_new(world->arena, world->vault, &world->roots, time(NULL));
}

/* JSON with ' for ", to spare the backslashes. */
static inline json_t *world_json(const struct scratch_world *world, const char *text)
{
    char *copy = arena_strdup(world->arena, text);
    json_t *json;

    for (char *c = copy; (c = strchr(c, '\''));)
        *c = '"';
    assert_ok(json_parse(&json, world->arena, span_of(copy)));
    return json;
}

static inline int world_create(void **state)
{
    struct arena *arena = arena_new();
    struct scratch_world *world = *state = arena_alloc(arena, sizeof *world);

    world->arena = arena;
    world->outside = path_real(arena, mkdtemp(arena_strdup(arena, "/tmp/doxa-test-XXXXXX")));
    world->folder = path_join(arena, world->outside, "project");
    setenv("XDG_CONFIG_HOME", world->outside, 1);
    world_write(world, ".doxa/config.yaml", "include: [CLAUDE.md, memory/]\n");
    world_write(world, "CLAUDE.md", "The walrus listens on port 9000.\n");
    world_write(world, "memory/walrus-port.md", "The walrus is blue.\n\nIt is large.\n");
    world_write(world, "config/api.yaml", "name: api\nport: 8443\n");
    world_write(world, "../private.txt", "narwhal\n");
    world_shell(world, "git init -q");
    world_commit(world, "Note that the walrus listens");
    world_open(world, "");
    return 0;
}

static inline int world_remove(void **state)
{
    struct scratch_world *world = *state;

    world_shell(world, arena_printf(world->arena, "chmod -R u+rwX .; rm -rf %s", world->outside));
    arena_free(world->arena);
    return 0;
}

/* The test finds its world in `*state`. */
#define WORLD_TEST(test) cmocka_unit_test_setup_teardown(test, world_create, world_remove)
