#include "memory/cited_local.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/state_file.h"

#include <inttypes.h>

/* Named after the words and their place, since a stamp written by hand may have no id. */
static const char *file_of(struct arena *arena, const struct vault *vault,
                           const struct memory *memory)
{
    const char *place = memory->id
                            ? memory->id
                            : arena_printf(arena, "%s %" PRId64, memory->path, memory->occurrence);
    const char *name = hash_hex(
        arena, span_of(arena_printf(arena, "%s %s", place, memory->text_hash)), HASH_DIGITS);

    return vault_state_path(arena, vault, arena_printf(arena, "passes/%s", name));
}

json_t *cited_local_load(struct arena *arena, const struct vault *vault,
                         const struct memory *memory)
{
    return state_file_read(arena, file_of(arena, vault, memory), MIB);
}

void cited_local_save(struct vault *vault, const struct memory *memory, const json_t *record)
{
    struct arena *scratch = arena_new();
    const char *path = file_of(scratch, vault, memory);

    if (path && !json_equal(record, cited_local_load(scratch, vault, memory)) &&
        error_failed(file_replace(path, span_of(json_format(scratch, record)), false)))
        vault_warn(vault, "cannot note passing checks in %s", vault->git_folder);
    arena_free(scratch);
}

const char *cited_check_hash(struct arena *arena, const json_t *check)
{
    return hash_hex(arena, span_of(json_canonical(arena, check)), HASH_DIGITS);
}

const json_t *cited_last_pass(struct arena *arena, const struct vault *vault,
                              const struct memory *memory)
{
    const char *hash = cited_check_hash(arena, memory->check);
    const struct entry *entry = ledger_latest_with(&memory->ledger, "fits", memory->text_hash);
    const struct entry *demotion =
        ledger_latest(&memory->ledger, ENTRY_DEMOTION, memory->text_hash);
    const json_t *here = cited_local_load(arena, vault, memory);

    if (demotion && (!entry || entry->order < demotion->order))
        return NULL;
    if (text_equal(json_get_text(here, "check"), hash) && json_object_get(here, "fits"))
        return here;
    return entry && text_equal(json_get_text(entry->json, "fits"), hash) ? entry->json : NULL;
}
