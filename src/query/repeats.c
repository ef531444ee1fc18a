#include "query/repeats.h"

#include "base/path.h"
#include "index/terms.h"

#include <string.h>

enum { MOST_REPEATS = 50, SHOWN_LENGTH = 200 };

struct error *query_repeats(struct passages *out, struct arena *arena, struct vault *vault,
                            const struct memory *tombstone, const struct memory *replacement)
{
    struct error *err = index_fresh(vault);
    struct passages found =
        err ? (struct passages){0}
            : index_containing(arena, vault->index, tombstone->text, MOST_REPEATS);

    /* One uncommon word is no repeat by itself, so then all must stand together. */
    bool telling = terms_of_query(arena, tombstone->text).count > 1;
    const char *stems = err ? "" : terms_stems(arena, &vault->index->db, tombstone->text);

    *out = (struct passages){0};
    ARRAY_EACH (passage, &found) {
        bool is_replacement =
            text_equal(passage->path, replacement->path) &&
            (text_equal(passage->text_hash, replacement->text_hash) ||
             (!passage->text_hash && replacement->stamp_place == STAMP_IN_FRONTMATTER));

        bool is_link_to_grave =
            !passage->text_hash && strstr(passage->text, path_name(tombstone->path));

        bool repeats =
            telling || strstr(terms_stems(arena, &vault->index->db, passage->text), stems);

        passage->text = text_excerpt(arena, passage->text, SHOWN_LENGTH);
        /* The link that took a claim's place is named after its words. */
        if (!passage->dead && !is_replacement && !is_link_to_grave && repeats)
            ARRAY_PUSH(arena, out, *passage);
    }
    return error_first(err, index_error(vault->index));
}
