/* Reads an anchor's one file again, without history and without starting a program. */
#include "anchor/binding.h"
#include "base/file.h"
#include "base/path.h"
#include "world/secret.h"
#include "world/symbols.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 2 * MIB };

static struct binding read_in_manifest(const struct manifest *manifest, const struct anchor *anchor)
{
    struct binding found = {.outcome = manifest->problem ? BINDING_UNSURE : BINDING_ABSENT};
    int order;

    ARRAY_EACH (declared, manifest) {
        if (!text_equal(declared->name, anchor->name) ||
            (anchor->kind == ANCHOR_COMMAND) != (declared->kind >= DECLARED_TASK))
            continue;

        struct binding here = {
            .outcome = BINDING_HOLDS, .line = declared->line, .value = declared->value};

        if (anchor->kind != ANCHOR_VERSION || text_equal(declared->value, anchor->value))
            return here;
        if (!version_compare(&order, NULL, anchor->text, declared->value))
            continue;
        if (order == 0)
            return here;
        /* Only a version that agreed in so many digits is surely wrong now. */
        here.outcome = version_compare(&order, NULL, anchor->text, anchor->value) && order == 0
                           ? BINDING_DIFFERS
                           : BINDING_UNSURE;
        found = here;
    }
    return found;
}

static struct binding read_value(struct arena *arena, const struct anchor *anchor, struct span live)
{
    struct definitions definitions = symbol_definitions(arena, live, anchor->name);
    struct binding found = {.outcome = BINDING_ABSENT};

    ARRAY_EACH (definition, &definitions) {
        if (!definition->value)
            continue;
        if (values_same(arena, definition->value, anchor->value))
            return (struct binding){.outcome = BINDING_HOLDS, .line = definition->line};
        if (found.value)
            found.outcome = BINDING_UNSURE;
        else
            found = (struct binding){
                .outcome = BINDING_DIFFERS, .line = definition->line, .value = definition->value};
    }
    return found;
}

struct binding anchor_read_in(struct arena *arena, struct manifest_formats *formats,
                              const struct anchor *anchor, const char *path, struct span text)
{
    bool is_declared = anchor->kind == ANCHOR_COMMAND || anchor->kind == ANCHOR_DEPENDENCY ||
                       anchor->kind == ANCHOR_VERSION;
    size_t at = 0;

    if (!anchor->name || anchor->kind == ANCHOR_COUNT)
        return (struct binding){.outcome = BINDING_UNSURE};
    if (is_declared && !formats)
        formats = manifest_formats_new(arena);
    if (is_declared && manifest_is_known(formats, path)) {
        struct manifest manifest = manifest_read(formats, path, text);

        return read_in_manifest(&manifest, anchor);
    }

    struct span live = live_text(arena, path, text);

    /* A port or a literal is known by its text alone. */
    if (anchor->kind == ANCHOR_VALUE && !anchor->value && !text_equal(anchor->name, anchor->text))
        return (struct binding){.outcome = BINDING_UNSURE};
    if (anchor->kind == ANCHOR_VALUE && anchor->value)
        return read_value(arena, anchor, live);
    if (!text_find_word(&at, live, anchor->name))
        return (struct binding){.outcome = BINDING_ABSENT};
    return (struct binding){.outcome = BINDING_HOLDS, .line = text_line_at(live, at)};
}

static void set_level(struct anchor *anchor, enum anchor_level level, const char *why)
{
    if (level == LEVEL_DEAD && anchor->is_excused)
        level = LEVEL_SUSPECT;
    anchor->level = level;
    anchor->state = level == LEVEL_DEAD ? ANCHOR_BROKEN : ANCHOR_UNKNOWN;
    anchor->why = why;
    anchor->now = anchor->fix = anchor->commit = NULL;
}

static void set_holding(struct anchor *anchor)
{
    enum anchor_state state = anchor->state == ANCHOR_CHANGED ? ANCHOR_CHANGED : ANCHOR_HOLDS;

    set_level(anchor, LEVEL_FINE, NULL);
    anchor->state = state;
}

void anchor_look_again(struct anchor *anchor, struct arena *arena, const char *folder)
{
    bool held = anchor->state == ANCHOR_HOLDS || anchor->state == ANCHOR_CHANGED;
    struct span bytes = span_of("");
    struct stat status;

    if (!anchor->file)
        return;

    const char *path = path_join(arena, folder, anchor->file);
    bool exists = lstat(path, &status) == 0;

    if (anchor->kind == ANCHOR_PATH) {
        if (exists)
            set_holding(anchor);
        else if (held)
            set_level(anchor, LEVEL_DEAD, "was removed");
        return;
    }

    struct binding found = {.outcome = BINDING_UNSURE};

    if (!exists ||
        (S_ISREG(status.st_mode) && !error_failed(file_read(&bytes, arena, path, LARGEST_FILE))))
        found = anchor_read_in(arena, NULL, anchor, anchor->file, bytes);
    if (found.line)
        anchor->evidence = arena_printf(arena, "%s:%zu", anchor->file, found.line);
    if (found.outcome == BINDING_HOLDS) {
        set_holding(anchor);
    } else if (found.outcome == BINDING_DIFFERS && !text_equal(found.value, anchor->now)) {
        const char *value = secret_mask_text(arena, found.value);

        set_level(anchor, LEVEL_DEAD, arena_printf(arena, "is now %s in %s", value, anchor->file));
        anchor->now = value;
    } else if (held && found.outcome == BINDING_ABSENT) {
        set_level(anchor, LEVEL_SUSPECT, arena_printf(arena, "is no longer in %s", anchor->file));
    } else if (held) {
        set_level(anchor, LEVEL_FINE, NULL);
    }
}
