/* Puts any model's cosines on the scale of the default English model, which the thresholds of
 * search and context were set for. Models differ widely: one gives unrelated texts 0.1, another
 * 0.75. Each is measured on the questions and answers of calibration.txt. */
#pragma once

#include "encoder/embedder.h"

/* The cosines of one model. */
struct calibration {
    double unrelated; /* what few pairs of unrelated texts exceed */
    double related;   /* the mean for a question and its answer */
};

/* That of the default English model. It leaves each cosine as it is. */
struct calibration calibration_reference(void);
/* The texts to encode, as queries and as passages. */
void calibration_texts(struct strings *questions, struct strings *answers, struct arena *arena);
/* From their `count` vectors each. A model that gives them all alike gets the reference. */
struct calibration calibration_measure(const struct embedding *questions,
                                       const struct embedding *answers, size_t count);
/* From -1 to 1, in the same order as the cosines. Never 0, which stands for no vector. */
float calibration_apply(const struct calibration *calibration, float cosine);

/* False if the file is missing or damaged. */
bool calibration_load(struct calibration *out, struct arena *arena, const char *path);
struct error *calibration_save(const struct calibration *calibration, struct arena *arena,
                               const char *path);
