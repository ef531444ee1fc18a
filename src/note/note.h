/* A markdown note, read into claims, stamps and context. Offsets are bytes into `note.text`. */
#pragma once

#include "base/encoding.h"
#include "base/map.h"
#include "note/stamp.h"

enum { NOTE_SIZE_LIMIT = 16 * 1024 * 1024, NOTE_BLOCK_LIMIT = 100000 };

enum claim_form {
    CLAIM_PARAGRAPH,   /* a paragraph, or one line of it that stands alone */
    CLAIM_ITEM,        /* a list item's own words, or the first line of them that stands alone */
    CLAIM_ROW,         /* a table row */
    CLAIM_INDEX_LINE,  /* an item that opens with a link to another note, and says what is there */
    CLAIM_DESCRIPTION, /* the `description` in the header of a memory's topic file */
    CLAIM_COMMAND,     /* a command in a shell block */
    CLAIM_TREE_ENTRY,  /* a file or folder in a drawing of a directory tree */
    CLAIM_SETTING,     /* a KEY=value line in a code block */
};

/* What a claim is for. Only a fact can be true or false today. */
enum claim_role {
    ROLE_FACT,
    ROLE_RULE,   /* says what to do or to avoid */
    ROLE_RECORD, /* says what happened, or how things stood on some day */
    ROLE_PLAN,   /* a todo or a goal */
    ROLE_COUNT,
};

/* The parts of a claim that is a line of a code block. Each is NULL where it does not apply. */
struct code_line {
    const char *language; /* the first word after the fence, in lower case; "" if there is none */
    const char *code;     /* without prompt, branches or comment; continued lines are joined */
    const char *comment;  /* from the end of the line, else from the lines above; without its `#` */
    const char *folder;   /* of a command: where the `cd` lines above it in the block lead */
    const char *path;     /* of a tree entry: its name under all its parents, the top line too */
};

/* Lines of `verified:`, `verified_date:` and `evidence:` that were typed under a claim. */
struct typed_stamp {
    json_t *keys;      /* NULL if there are none */
    size_t start, end; /* whole lines */
};

struct claim {
    enum claim_form form;
    enum claim_role role;  /* ROLE_FACT until note_assign_roles has run */
    const char *text;      /* folded onto one line, without bullet, prompt, branches or stamp */
    const char *text_hash; /* text_hash_of(text) */

    const char *headings; /* the headings above it, joined by " > "; "" if there are none */
    const char *lead_in;  /* the label or sentence that introduces its block, or NULL */
    const char *parent;   /* the words of the list item that it stands under, or NULL */
    const char *columns;  /* for a row, its table's header row; else NULL */
    const char *context;  /* what it needs of those four, joined by " › "; "" if nothing */

    struct code_line code; /* for a command, a tree entry or a setting; else all NULL */
    const char *target;    /* for an index line, its link's target as written; else NULL */

    size_t line, end_line;
    size_t start, end;             /* its text */
    size_t stamp_start, stamp_end; /* its stamp's comment, or the empty range where one would go */
    struct stamp stamp;            /* its comment; `keys` has those of `typed` too */
    struct typed_stamp typed;
};

static inline bool claim_is_code(const struct claim *claim)
{
    return claim->form == CLAIM_COMMAND || claim->form == CLAIM_TREE_ENTRY ||
           claim->form == CLAIM_SETTING;
}

/* Only prose can carry a stamp's comment, and only prose is covered by its note's stamp. */
static inline bool claim_is_prose(const struct claim *claim)
{
    return !claim_is_code(claim) && claim->form != CLAIM_DESCRIPTION;
}

static inline bool claim_is_item(const struct claim *claim)
{
    return claim->form == CLAIM_ITEM || claim->form == CLAIM_INDEX_LINE;
}

enum context_form {
    CONTEXT_ABOUT, /* title, description, aliases and tags, or frontmatter that does not parse */
    CONTEXT_HEADING,
    CONTEXT_CODE,
    CONTEXT_LABEL, /* labels, lead-ins, properties, relations, and the tasks of Logseq */
    CONTEXT_OTHER, /* tasks, link-only lines, HTML, formulas, table headers */
};

/* Text that can be searched but claims nothing. */
struct context {
    enum context_form form;
    const char *text; /* code keeps its lines, and `line` is the first of them */
    const char *headings;
    size_t line;
};

/* A paragraph, item or row with words. Format 1 took each for one claim, and its records say so. */
struct prose_block {
    const char *text;
    size_t claims_through; /* how many prose claims the note has up to the end of this block */
    bool is_one_claim;     /* false if it is split, or is only a label */
    bool is_kept;          /* it stays one claim, since something is on record about it */
    size_t line, end_line;
};

struct note {
    struct span text; /* UTF-8, without a BOM */
    struct encoding encoding;
    const char *newline;
    size_t body_start;
    struct span markdown;   /* the body as cmark was given it, line for line: see flavour.h */
    bool has_other_header;  /* TOML or the like, above which no YAML can go */
    struct stamp stamp;     /* the frontmatter */
    const char *title;      /* from the frontmatter or the first heading; may be NULL */
    const char *topic_type; /* for a topic file of an agent's memory, its `type`; else NULL */
    struct {
        ARRAY_OF(struct claim);
    } claims;           /* in the order of their lines */
    size_t prose_count; /* how many of them are prose */
    struct {
        ARRAY_OF(struct prose_block);
    } prose_blocks;
    const char *blockless_hash; /* what format 1 hashed it as, if it saw no prose in it; or NULL */
    const struct map *kept;     /* see note_keep_whole; may be NULL */
    struct {
        ARRAY_OF(struct context);
    } contexts;
    struct strings links; /* the notes that it links to, as note_link_name gives them */
    const char *excess;   /* the limit that it is past, so that it was not read whole; or NULL */
};

/* Fails on bytes that are not text, and on a note that is past a limit. */
struct error *note_read(struct note *out, struct arena *arena, struct span bytes);
/* The same in a declared encoding, as for encoding_decode_as. In a vault, use settings_read_note.
 */
struct error *note_read_as(struct note *out, struct arena *arena, struct span bytes,
                           const char *charset);
/* The same for text that is already decoded. `text` is borrowed. */
void note_parse(struct note *out, struct arena *arena, struct span text);

/* Parses the note again, so that each block whose text hash is a key of `kept` is one claim. It is
 * for blocks that only a ledger speaks of: a stamp in the note has the same effect by itself. */
void note_keep_whole(struct note *note, struct arena *arena, const struct map *kept);
/* The note with another text, in the encoding that it had. Nothing is checked. */
struct note note_reread(struct arena *arena, const struct note *note, struct span text);

/* Sets each claim's `role` from its grammar, its context and the note's `path`, which is relative
 * to the vault or the repository. It needs no vault. A loaded note has had it done. */
void note_assign_roles(struct note *note, const char *path);
/* "fact", "rule", "record" or "plan". */
const char *role_name(enum claim_role role);
/* False, leaving `out` as it was, for NULL and for any other name. */
bool role_parse(enum claim_role *out, const char *name);

/* The claim on one line that can be read alone: "Production › Never do these: Run migrations", or
 * for a row "Staging › Service: billing, Port: 8081". */
const char *claim_in_context(struct arena *arena, const struct claim *claim);

/* What a path, link or wikilink calls a note: its lower-case name, without folder or `.md`. */
char *note_link_name(struct arena *arena, struct span target);
