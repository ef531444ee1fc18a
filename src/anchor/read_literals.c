/* Finds the text in a passage that may be quoted from source or settings. */
#include "anchor/binding.h"

#include <string.h>

static void add_matches(struct binder *binder, struct note_passage *passage, struct span piece,
                        const char *pattern)
{
    struct regex_match match;

    for (size_t from = 0;
         regex_find(&match, binder_pattern(binder, pattern), piece, from) == REGEX_MATCH;
         from = match.end)
        if (match.groups[1].data && !binder_matches(binder, "bare-version", match.groups[1]) &&
            !binder_matches(binder, "made-up", match.groups[1]))
            mention_add(binder, passage, MENTION_LITERAL, match.groups[1], NULL)->is_guess = true;
}

void mentions_of_literals(struct binder *binder, struct note_passage *passage)
{
    struct regex_match piece;

    if (passage_is_generic(binder, passage) || !passage_is_standing(passage))
        return;
    if (passage->is_code && !(passage->claim && passage->claim->form == CLAIM_TREE_ENTRY)) {
        add_matches(binder, passage, passage->text, passage->claim ? "literal" : "literal-in-code");
        return;
    }
    for (size_t from = 0;
         regex_find(&piece, binder_pattern(binder, "piece"), passage->text, from) == REGEX_MATCH;
         from = piece.end) {
        if (piece.groups[2].data)
            add_matches(binder, passage, piece.groups[2], "literal");
        else if (piece.groups[5].data)
            add_matches(binder, passage, piece.groups[5], "literal-in-prose");
    }
}
