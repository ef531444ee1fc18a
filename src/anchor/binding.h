/* Within anchor/: one run of the binder, and what a mention binds to at one moment. */
#pragma once

#include "anchor/manifest.h"
#include "anchor/mention.h"
#include "anchor/word_index.h"

/* Something that a manifest declares, with that manifest. */
struct declaration {
    const struct declared *declared;
    struct file_version *version;
};

struct declaration_list {
    ARRAY_OF(struct declaration);
};

struct binder {
    struct arena *arena;
    const struct binder_request *request;
    struct binder_result *result;
    struct file_tree tree;
    struct word_index *words;
    struct map patterns; /* see binder_pattern */

    struct manifest_formats *formats;
    struct tree_entries manifests; /* of all times */
    struct map packages;           /* package_key of each that is or was declared */
    struct map declared;           /* see declarations_at */
    struct map programs;           /* the project's own, of all times */
    struct map numbered;           /* see bind/number_places.h */
    struct map renames;            /* a commit to a map from each path that it renamed */
    struct map histories;          /* a note to its struct note_history */
    struct map bindings;           /* what each name, subcommand and flag has been bound to */
    struct map ignored;            /* the mentioned paths that git ignores */

    struct {
        ARRAY_OF(struct note_passage *);
    } passages;
};

enum binding_outcome {
    BINDING_UNSURE, /* it cannot be told */
    BINDING_ABSENT,
    BINDING_DIFFERS, /* its place is there, and has another value */
    BINDING_HOLDS,
    BINDING_MOVED, /* something by that name is there, but not the one that once had just this path
                    */
};

struct binding {
    enum binding_outcome outcome;
    /* If it holds, it is defined or declared here. If not, that is plain without any history. */
    bool is_firm;
    bool is_exact; /* see struct mention */
    const struct tree_entry *file;
    size_t line, offset;      /* 0 where the whole file is meant */
    const char *name, *value; /* as they stand there */
    const char *why;          /* for one that does not hold; may be NULL */
};

/* What is known of a mention that does not hold today. */
struct case_file {
    struct mention *mention;
    struct binding now;
    struct binding then; /* it holds, or else `when` is NO_MOMENT */
    moment when;
    bool is_as_written; /* that is when its line was written */
};

/* How mentions of one form are judged. */
struct mention_rules {
    enum anchor_kind kind;
    bool reads_words; /* `bind` needs the word index for that moment */
    struct binding (*bind)(struct binder *binder, const struct mention *mention, moment when);
    /* Sets the anchor's level, and what can be said of the cause and the correction. */
    void (*settle)(struct binder *binder, const struct case_file *found, struct anchor *anchor);
};

extern const struct mention_rules rules_for_paths, rules_for_names, rules_for_literals,
    rules_for_tasks, rules_for_subcommands, rules_for_flags, rules_for_dependencies,
    rules_for_versions, rules_for_settings, rules_for_quantities, rules_for_ports,
    rules_for_lengths, rules_for_counts, rules_for_members, rules_for_figures, rules_for_managers,
    rules_for_parts;

/* binder.c */

/* Whether only what one change did is asked for. */
bool binder_is_of_one_change(const struct binder *binder);

/* Returns the commit that ended a case's binding, by asking `read` about the moments since it held.
 * NULL if that is work not yet committed. */
const char *commit_that_broke(struct binder *binder, const struct case_file *found,
                              struct binding (*read)(struct binder *, const struct mention *,
                                                     moment));

/* patterns.c */

/* Returns a pattern of patterns.txt. */
struct regex *binder_pattern(struct binder *binder, const char *name);
bool binder_matches(struct binder *binder, const char *name, struct span text);

struct regex_matches {
    ARRAY_OF(struct regex_match);
};

/* Returns all of a pattern's matches in a file's live text. They are kept for the next time. */
const struct regex_matches *binder_matches_in(struct binder *binder, const char *name,
                                              struct file_version *version);

/* declarations.c */

/* Finds the manifests, and fills `packages` and `programs`. */
void declarations_prepare(struct binder *binder);
/* Returns a package's name as people and manifests both write it: "Next.js" and `next` agree. */
char *package_key(struct arena *arena, const char *name);
/* Returns what the manifests of that moment declare of one kind, under a package_key or, for tasks,
 * under a runner. */
struct declaration_list declarations_at(struct binder *binder, enum declared_kind kind,
                                        const char *key, moment when);
/* Whether one of today's manifests of the same name, or for NULL of any, does not parse. */
bool declarations_are_in_doubt(struct binder *binder, const struct tree_entry *manifest);
/* Whether one of the manifest's latest versions has declared something of that kind and value. */
bool manifest_once_declared(struct binder *binder, const struct tree_entry *manifest,
                            enum declared_kind kind, const char *value);
struct binding binding_of_declaration(const struct declaration *declaration,
                                      enum binding_outcome outcome);

/* bind/names.c */

/* Whether the live source of today has the text as a whole word, in any case if `any_case`. The
 * word index must have been asked for it. */
bool source_still_says(struct binder *binder, const char *text, bool any_case);

/* Returns the names that a marked one may be a slip for: with a part less, or one in the plural. */
struct strings names_much_like(struct binder *binder, const struct mention *mention);

/* Returns what a variable is called in source that gives all its variables a prefix, or NULL. */
const char *variable_without_prefix(struct binder *binder, const char *name);

/* bind/company.c */

/* Whether it opens an item, a row or a line of a tree, which then says what it is. */
bool mention_is_subject(const struct mention *mention);
/* Whether another reading of the same text holds. */
bool mention_is_explained_otherwise(const struct mention *mention);
/* Whether it is listed beside others of its form, most of which are the project's own. */
bool is_listed_among_own(struct binder *binder, const struct mention *mention);
/* The same for the subcommands or flags that its whole note gives to the same program. If most of
 * them are found, the way in which the program declares them is understood. */
bool has_own_peers_in_note(struct binder *binder, const struct mention *mention);

/* Whether its note gives several of the project's own names that open with the same prefix, as
 * `shop_add_line` and `shop_pay` do. */
bool has_own_family(struct binder *binder, const struct mention *mention);

/* bind/ignored_paths.c */

/* Asks git which of the paths that do not bind today are ignored. */
struct error *paths_find_ignored(struct binder *binder);

/* moves.c */

/* Returns where a path that is gone is today, through any number of moves, or NULL. `is_sure` says
 * that git saw each move, and that a folder went to one place whole. */
const struct tree_entry *moved_to(bool *is_sure, struct binder *binder,
                                  const struct tree_entry *gone);

/* Returns the moment whose commit ended what a bound anchor rested on, or NO_MOMENT. */
moment case_broken_at(struct binder *binder, const struct case_file *found,
                      const struct anchor *anchor);

/* Returns the one word that the commit of that moment put in the place of a bound one, on a line
 * that otherwise stayed as it was. Else NULL. */
const char *replaced_by(struct binder *binder, const struct binding *then, moment made);

/* The same, if that word is much like the old name, and is there today. */
const char *renamed_to(struct binder *binder, const struct binding *then, moment made);

/* look_again.c */

/* Reads an anchor's `name` in a file's text. Its outcome says whether `value` is still there.
 */
struct binding anchor_read_in(struct arena *arena, struct manifest_formats *formats,
                              const struct anchor *anchor, const char *path, struct span text);

/* bind/collections.c */

const char *noun_in_singular(struct arena *arena, const char *noun);

/* bind/versions.c */

/* Compares a version with the lowest that a manifest's range allows, as far as both go. Returns
 * false if the range has no lower end. `lowest` may be NULL. */
bool version_compare(int *order, struct span *lowest, const char *version, const char *range);

/* written.c */

/* When a mention was written. Either moment is NO_MOMENT where history does not tell. */
struct written_at {
    moment line;    /* its line, as it stands */
    moment mention; /* the name or value itself, perhaps in another line or another agent file */
};

struct note_history;
struct note_history *note_history_open(struct binder *binder, const struct bound_note *note);
struct written_at mention_written_at(struct note_history *history, const struct mention *mention);

/* excuses.c */

/* Whether its note may have been written for any repository, so that a name in it is this one's
 * only if that is plain. */
bool passage_is_generic(struct binder *binder, const struct note_passage *passage);
/* Whether the file is under the folder that a note speaks for: its own, or the one that has the
 * hidden folder which it is kept in. */
bool passage_speaks_for(struct binder *binder, const struct note_passage *passage,
                        const struct tree_entry *file);
/* Whether someone is meant to act on it today. */
bool passage_is_standing(const struct note_passage *passage);

/* Returns the sentence that has the mention. */
struct span mention_sentence(struct binder *binder, const struct mention *mention);

/* How well history shows that a mention meant something of this root. */
enum mention_footing {
    BOUND_NEVER,
    BOUND_ONCE,       /* it bound at some other time */
    PLAINLY_A_SLIP,   /* it never bound, but what it stands for is there */
    BOUND_AS_WRITTEN, /* it bound when its line was written */
};

/* Whether the note or the sentence may be true though the mention does not hold: it tells of the
 * past, gives an example, or sets a condition. The better the footing, the plainer the sign must
 * be. */
bool mention_is_excused(struct binder *binder, const struct mention *mention,
                        enum mention_footing footing);

/* coverage.c */

/* Whether anchors that hold cover all that the passage's claim says. */
bool passage_is_measured(struct binder *binder, const struct note_passage *passage);
/* Returns the `correction` of a struct anchored, or NULL. */
const char *passage_correction(struct binder *binder, const struct note_passage *passage);
