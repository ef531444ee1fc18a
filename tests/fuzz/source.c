/* The first line is a file's name, and the rest its text. It is read as live text, for its
 * definitions, and as a manifest. */
#include "fuzz.h"

#include "anchor/manifest.h"
#include "anchor/word_index.h"
#include "world/live.h"
#include "world/symbols.h"

static void read_definitions(struct arena *arena, struct span live)
{
    for (size_t start = 0, end; start < live.length; start = end + 1) {
        struct definition definition;

        for (end = start; end < live.length && is_alphanumeric(live.data[end]);)
            end++;
        if (end == start || !symbol_defined_at(&definition, arena, live, start, end))
            continue;

        struct span extent = symbol_extent(live, start);

        REQUIRE(extent.data >= live.data && extent.data + extent.length <= live.data + live.length);
    }
}

void fuzz_one(struct arena *arena, struct span input)
{
    const char *name = text_valid(arena, fuzz_line(&input));
    struct span live = live_text(arena, name, input);

    REQUIRE(live.length == input.length);
    for (size_t i = 0; i < live.length; i++)
        REQUIRE(live.data[i] == input.data[i] || (live.data[i] == ' ' && input.data[i] != '\n'));
    read_definitions(arena, live);

    struct manifest manifest = manifest_read(manifest_formats_new(arena), name, input);

    REQUIRE(!manifest.problem || !manifest.count);
    ARRAY_EACH (declared, &manifest)
        REQUIRE(declared->name && declared->line >= 1);
}
