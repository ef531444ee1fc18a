/* What the files that run one kind of check share. An error makes the check `unknown`. */
#pragma once

#include "check/run.h"
#include "check/site.h"

/* One check, or one part of `all`, while it runs. */
struct check_run {
    struct arena *arena;
    struct world *world;
    const struct check_extras *extras; /* NULL for a quick look */
    struct check_claim claim;
    struct check check;
    struct check_result result;
    struct exhibit exhibit; /* starts as what the check promises */
    size_t line;            /* where the value stands in the text that was judged, or 0 */
    struct span matched;    /* what the pattern matched there, in whole words */
    bool is_inside_word;    /* the match is only a part of a name or a number */
};

/* Each of these sets the outcome and what was observed. */
struct error *judge_outcome(struct check_run *run, bool passed, const char *observed);
/* The same where `observed` only says that nothing was there. */
struct error *judge_nothing(struct check_run *run, bool passed, const char *observed);
struct error *judge_presence(struct check_run *run, bool is_there, const char *observed);
/* For `count`, `status`, `value` and `about`. */
struct error *judge_number(struct check_run *run, double number);
/* For `newer_than`. `event` says what happened then, as in "modified". */
struct error *judge_age(struct check_run *run, int64_t moment, const char *event);
/* For any expectation that a text can meet. It refuses an answer that rests on a secret. */
struct error *judge_text(struct check_run *run, struct span text);

/* The text with a line feed for each CRLF or CR. */
struct span judge_with_line_feeds(struct arena *arena, struct span text);

/* Records the root, and the host that goes with it. */
void run_in_root(struct check_run *run, const struct root *root);
/* The same for a file, with the pointer to `run->line` of it. */
void run_in_file(struct check_run *run, const struct place *file);
/* The file that the check names. If that is gone, the one that it was moved to. */
struct error *run_find_file(struct place *out, struct check_run *run);
/* Reads a file as text with line feeds, in the check's encoding. */
struct error *run_read_file(struct evidence_file *out, struct check_run *run,
                            const struct place *file);

struct error *run_file(struct check_run *run);
struct error *run_key(struct check_run *run);
struct error *run_symbol(struct check_run *run);
struct error *run_sqlite(struct check_run *run);
