/* The vectors of a vault's passages. The index must be fresh, and stay as it is meanwhile. */
#pragma once

#include "encoder/embedder.h"
#include "index/keyword.h"
#include "index/outline.h"
#include "index/vectors.h"

struct embeddings;

/* How long a server that does not answer is waited for. */
enum pace { PACE_PATIENT, PACE_HURRIED };

/* Watches a long run of encoding. */
struct embeddings_watcher {
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
};

/* Opens the model and its cache. It does not touch the index, so it may run beside what does.
 * ERROR_MISSING if the model has not been downloaded. */
struct error *embeddings_open(struct embeddings **out, struct arena *arena, struct vault *vault,
                              enum pace pace);
/* Comes next, and finds each passage's vector. The outline has its keys; NULL loads one. */
void embeddings_attach(struct embeddings *embeddings, const struct outline *outline);
/* Whether doxa runs the model itself, and asks no server. */
bool embeddings_are_local(const struct embeddings *embeddings);
/* How many distinct texts have a vector, and how many lack one. */
size_t embeddings_known(const struct embeddings *embeddings);
size_t embeddings_pending(const struct embeddings *embeddings);

/* Encodes all that is pending, saving as it goes, so that a run that is stopped loses little.
 * Without a watcher, what cannot be saved at once stays in memory. */
struct error *embeddings_fill(struct embeddings *embeddings,
                              const struct embeddings_watcher *watcher);
/* Fills without a watcher if that takes only a moment, and else leaves a warning in the vault. */
struct error *embeddings_catch_up(struct embeddings *embeddings);
/* For a server: whether its last search left texts that its own model could encode, in a vault that
 * has vectors. Accepts NULL. */
bool embeddings_is_behind(const struct embeddings *embeddings);
/* Encodes a few of those. */
struct error *embeddings_fill_a_little(struct vault *vault);
/* Drops from every model's cache the vectors of texts that are no longer in the vault. */
struct error *embeddings_prune(struct vault *vault);
/* For the daily job: encodes all that is new, and prunes. Never downloads, and encodes nothing
 * for a vault that has no vectors yet. */
struct error *embeddings_update(struct vault *vault);

/* Measures the model's calibration unless the cache has it, so that no search need do so. */
struct error *embeddings_calibrate(struct embeddings *embeddings, struct arena *arena);
/* The calibrated cosine of a query with each passage of the outline; 0 for one without a vector.
 * NULL where the model cannot read the query's language. */
struct error *embeddings_cosines(float **out, struct arena *arena, struct embeddings *embeddings,
                                 const char *query);
