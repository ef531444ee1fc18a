/* Within anchor/: what the rules for paths share. */
#pragma once

#include "anchor/binding.h"

/* Returns its name without a first slash. */
const char *path_mentioned(const struct mention *mention);

/* Returns what the mention could mean in full: from the folder of a `cd`, from the note's folder
 * and those above it, and last from the top. A tree may open with the repository's own name. */
struct strings paths_meant(struct binder *binder, const struct mention *mention);

/* Whether `path` is one of those. */
bool path_is_meant(struct binder *binder, const struct mention *mention, const char *path);

/* Returns the name without the `../` that it starts with. */
const char *path_without_dots(const char *name);

/* A module or a note is named without its ending, and TypeScript's `a.ts` is imported as `a.js`. */
bool entry_has_tail(const struct tree_entry *entry, const char *tail);

/* Whether anything of much that name is there today. */
bool tree_has_namesake(struct binder *binder, const char *name);

/* Whether it leads through a link, into a submodule or into `.git`. */
bool path_is_beyond_sight(struct binder *binder, const char *path, moment when);

/* Whether it lacks the ending of the file that is gone: `Suite/Case` may name a test, wherever its
 * file is. */
bool path_may_name_a_test(const struct mention *mention, const struct tree_entry *gone);

/* Whether an interpreter is given it, so that it must be in just that folder. */
bool path_is_run(struct binder *binder, const struct mention *mention);

/* What git ignores is made at run time, so its absence shows nothing. */
bool path_is_ignored(struct binder *binder, const struct case_file *found);

struct binding bind_path(struct binder *binder, const struct mention *mention, moment when);

/* Returns what history has at that path, if it is gone today: the most recent, if there are more.
 */
const struct tree_entry *path_find_removed(struct binder *binder, const struct mention *mention);

/* Has the anchor say when the path went, and where to. */
void path_say_removed(struct binder *binder, const struct mention *mention,
                      const struct tree_entry *gone, struct anchor *anchor);

/* For a path that did not bind when it was written. */
void settle_unbound_path(struct binder *binder, const struct mention *mention,
                         struct anchor *anchor);
