#include "check/vault_counts.h"
#include "probe/prober.h"

struct error *probe_vault(struct probing *probing)
{
    struct buffer found = buffer_new(probing->arena);
    struct vault_counts counts;
    struct error *err = vault_counts_take(&counts, probing->arena, &probing->prober->world,
                                          json_get_text(probing->arguments, "glob"));

    if (err)
        return err;
    for (size_t i = 0; i < VAULT_COUNTS; i++)
        buffer_printf(&found, "%s: %zu\n", vault_field_names[i], counts.counts[i]);

    size_t counts_end = found.length;

    buffer_add_text(&found, VAULT_FIELD_PATHS ":\n");
    ARRAY_EACH (path, &counts.paths)
        buffer_printf(&found, "- %s\n", *path);
    if (found.length > PROBE_OUTPUT_LIMIT / 2) {
        buffer_truncate(&found, counts_end);
        probing_remark(probing, "The paths are too many to list; narrow them with `glob`.");
    }
    probing_found(probing, buffer_span(&found), "");
    return NULL;
}
