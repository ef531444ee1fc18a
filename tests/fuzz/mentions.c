/* A note is held against a small plain folder. Each anchor must quote the note where it says. */
#include "fuzz.h"

#include "anchor/binder.h"
#include "base/path.h"

static void make_root(struct arena *arena)
{
    static const char *const files[][2] = {
        {"package.json",
         "{\"name\": \"shop\", \"version\": \"1.2.0\", \"scripts\": {\"test\": \"x\"},"
         " \"dependencies\": {\"react\": \"^19.1.0\"}}"},
        {"Makefile", "lint:\n\ttrue\n"},
        {"cart.py", "MAX_CART_ITEMS = 50\nclass Size(Enum):\n    SMALL = 1\n    LARGE = 2\n"
                    "parser.add_argument('--dry-run')\n"},
    };
    static bool is_made;

    for (size_t i = 0; !is_made && i < COUNT_OF(files); i++)
        fuzz_file(arena, files[i][0], span_of(files[i][1]));
    is_made = true;
}

void fuzz_one(struct arena *arena, struct span input)
{
    struct note note;
    struct binder_result result;

    make_root(arena);
    if (fuzz_refused(note_read(&note, arena, input)))
        return;
    note_assign_roles(&note, "CLAUDE.md");

    struct bound_note bound = {.absolute = path_join(arena, fuzz_folder(), "CLAUDE.md"),
                               .note = &note,
                               .is_standing = true};

    fuzz_must(binder_run(&result, arena, &(struct bound_notes){.items = &bound, .count = 1},
                         &(struct binder_request){.folder = fuzz_folder(), .finds_changes = true}));
    ARRAY_EACH (found, &bound.found) {
        ARRAY_EACH (anchor, &found->anchors) {
            REQUIRE(anchor->start < anchor->end && anchor->end <= note.text.length);
            REQUIRE(span_equal(span_slice(note.text, anchor->start, anchor->end),
                               span_of(anchor->text)));
            REQUIRE((anchor->state == ANCHOR_BROKEN) == (anchor->level == LEVEL_DEAD));
            REQUIRE(anchor->level == LEVEL_FINE || anchor->why);
            REQUIRE(!found->is_measured || anchor->level == LEVEL_FINE);
        }
    }
}
