/* Within report/: a report while it is put together. */
#pragma once

#include "query/conflicts.h"
#include "report/report.h"
#include "report/site.h"

struct report_draft {
    struct arena *arena;
    struct vault *vault;
    const struct report_request *request;
    struct site site;
    json_t *summary;    /* what the page itself holds */
    struct map clashes; /* draft_place to its unrecorded struct conflicts, with it as `a` */
    struct map tried;   /* a trial's id to the card of the memory that it tried */
};

/* A memory as a list shows it: a few fields of `M`, and its standing in words. */
json_t *draft_card(struct arena *arena, const struct vault *vault, const struct memory *memory);
/* {"a", "b"}: two cards, with `pieces` for `text`, of which every second one differs. */
json_t *draft_pair(struct arena *arena, const struct vault *vault, const struct memory *a,
                   const struct memory *b);
/* {"a", "b"} as for a pair, where `b` has only the `pieces` of the words that should stand. */
json_t *draft_correction(struct arena *arena, const struct vault *vault,
                         const struct memory *memory, const char *corrected);
const char *draft_place(struct arena *arena, const struct memory *memory);
/* Closes the pile, and tells the page where to find it. */
void draft_keep(struct report_draft *draft, const char *name, struct pile *pile);

/* In this order: each leaves something in the draft for the next. */
struct error *draft_conflicts(struct report_draft *draft);
struct error *draft_beliefs(struct report_draft *draft);
struct error *draft_trials(struct report_draft *draft);

/* It comes before all others, since it may audit the vault. */
struct error *draft_faults(struct report_draft *draft);
struct error *draft_status(struct report_draft *draft);
struct error *draft_due(struct report_draft *draft);
struct error *draft_minds(struct report_draft *draft);
