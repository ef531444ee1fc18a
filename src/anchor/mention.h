/* Within anchor/: the names and values that a note mentions, before they are bound to anything. */
#pragma once

#include "anchor/binder.h"
#include "base/regex.h"
#include "world/values.h"

struct binder;

enum mention_form {
    MENTION_PATH,
    MENTION_LINK,       /* a link's target, or a file that is imported with `@` */
    MENTION_TREE_ENTRY, /* a line of a directory tree */
    MENTION_MODULE,     /* what an import statement names: a path without its ending */
    MENTION_NAME,       /* a symbol, a route or an environment variable */
    MENTION_LITERAL,    /* any other text that is quoted from source or settings */
    MENTION_TASK,
    MENTION_SUBCOMMAND,
    MENTION_FLAG,
    MENTION_DEPENDENCY, /* a package, a tool or a program that some manifest declares or declared */
    MENTION_MANAGER,    /* the package manager that a command starts with */
    MENTION_VERSION,    /* of a dependency or a language; the project's own if `name` is "" */
    MENTION_SETTING,    /* a name with its value */
    MENTION_QUANTITY,   /* a number, with only the words around it to say what it is of */
    MENTION_PORT,
    MENTION_LENGTH, /* the lines of a file */
    MENTION_COUNT,
    MENTION_MEMBER, /* one of a list of what a folder or a type holds */
    MENTION_FIGURE, /* any other number or version; `name` has the words beside it */
    MENTION_PART,   /* a name, as a part of `whole` */
    MENTION_FORMS,
};

/* A claim, or a line of a note that is part of none. */
struct note_passage {
    struct bound_note *note;
    const char *folder;        /* the note's, within the root */
    const struct claim *claim; /* may be NULL */
    struct span text;
    size_t offset, line; /* of `text` in the note */
    bool is_code;
    enum claim_role role;
    const char *headings, *lead; /* what stands above it; never NULL */
    size_t position;             /* among the binder's passages */
    size_t block;                /* the first line of the run of lines that it is part of */
    struct {
        ARRAY_OF(struct mention *);
    } mentions;
};

struct mention {
    enum mention_form form;
    struct note_passage *passage;
    size_t start, end; /* in the passage's text */
    const char *name;  /* what is looked up: a path in normal form, a symbol, a package, a noun */
    /* What `name` belongs to: a task's runner, or a flag's subcommand or script. May be NULL. */
    const char *holder;
    const struct mention *whole; /* the path or the name that it is a part of */
    const char *program;         /* the project's own, if a subcommand or a flag is given to it */
    const char *folder;          /* where a `cd` before it has led; may be NULL */
    const char *phrase;          /* as in an anchor */
    const char *value;           /* of a setting or a version */
    struct written_value number; /* of a version, a quantity, a length or a count */
    bool is_marked;              /* the writer set it apart as code or as a link */
    bool is_guess;               /* it may be an ordinary word, so it counts only if it binds */
    struct anchor anchor;        /* set once it is judged; without `text` if it is no anchor */
    bool is_own;                 /* it holds, and the project gives it its meaning */
    bool is_exact;               /* it holds just as it is written, and nowhere else disagrees */
};

/* Adds a mention of the given piece of the passage's text, and returns it. */
struct mention *mention_add(struct binder *binder, struct note_passage *passage,
                            enum mention_form form, struct span piece, const char *name);

/* Returns the text that the mention was made from. */
struct span mention_text(const struct mention *mention);

/* Splits a note into passages, and appends those that mention anything to `binder->passages`. */
void mentions_of_note(struct binder *binder, struct bound_note *note);

/* The readers of one passage. Each `piece` is a part of its text. */
void mentions_in_prose(struct binder *binder, struct note_passage *passage, struct span piece);
void mentions_in_source(struct binder *binder, struct note_passage *passage, struct span piece);
void mentions_in_command(struct binder *binder, struct note_passage *passage, struct span piece);
void mentions_of_modules(struct binder *binder, struct note_passage *passage, struct span piece);
/* The names in `cart.py::Cart::add`, where `word` is all of that. */
void mentions_after_path(struct binder *binder, const struct mention *path, struct span word);
/* Versions, values, counts and lists. It follows those, since they refer to other mentions. */
void mentions_of_values(struct binder *binder, struct note_passage *passage);
void mentions_of_parts(struct binder *binder, struct note_passage *passage);
/* Whatever else may be quoted from the root. */
void mentions_of_literals(struct binder *binder, struct note_passage *passage);

/* Returns the path that the sentence gives as the place of a name, or NULL. */
const struct mention *place_given(struct binder *binder, const struct mention *name);

/* Adds the piece as a path if it can be one, and returns it or NULL. */
struct mention *mention_path(struct binder *binder, struct note_passage *passage,
                             struct span piece);
/* Adds the piece as a dependency if some manifest has declared that name, and returns it or NULL.
 */
struct mention *mention_dependency(struct binder *binder, struct note_passage *passage,
                                   struct span piece);
