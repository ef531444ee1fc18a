#include "index/calibration.h"

#include "base/file.h"
#include "base/json.h"
#include "base/state_file.h"

#include <float.h>
#include <math.h>

extern const char data_index_calibration_txt[];

/* What calibration_measure gives for all-MiniLM-L6-v2. A test keeps it true. */
static const struct calibration REFERENCE = {.unrelated = 0.218, .related = 0.475};
/* In standard deviations above the mean of unrelated pairs: where `unrelated` lies, and the least
 * for `related`, so that a weak model's noise is not stretched into relevance. */
static const double UNRELATED_DEVIATIONS = 2, RELATED_DEVIATIONS = 4;
static const double LEAST_GAP = 0.01;

struct calibration calibration_reference(void)
{
    return REFERENCE;
}

void calibration_texts(struct strings *questions, struct strings *answers, struct arena *arena)
{
    struct strings lines = text_split(arena, data_index_calibration_txt, '\n');

    *questions = *answers = (struct strings){0};
    ARRAY_EACH (line, &lines) {
        struct strings pair = text_split(arena, *line, '\t');

        ARRAY_PUSH(arena, questions, pair.items[0]);
        ARRAY_PUSH(arena, answers, pair.items[1]);
    }
}

static bool is_usable(const struct calibration *calibration)
{
    return calibration->unrelated >= -1 && calibration->related <= 1 - LEAST_GAP &&
           calibration->related - calibration->unrelated >= LEAST_GAP;
}

static double dot(const float *a, const float *b, size_t dimensions)
{
    double sum = 0;

    for (size_t i = 0; i < dimensions; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

struct calibration calibration_measure(const struct embedding *questions,
                                       const struct embedding *answers, size_t count)
{
    size_t dimensions = questions->dimensions;
    double related = 0, sum = 0, squares = 0, pairs = (double)(count * (count - 1));

    if (answers->dimensions != dimensions)
        return REFERENCE;
    for (size_t question = 0; question < count; question++) {
        for (size_t answer = 0; answer < count; answer++) {
            double cosine = dot(questions->values + question * dimensions,
                                answers->values + answer * dimensions, dimensions);

            if (question == answer) {
                related += cosine;
            } else {
                sum += cosine;
                squares += cosine * cosine;
            }
        }
    }

    double mean = sum / pairs, deviation = sqrt(fmax(0, squares / pairs - mean * mean));
    struct calibration measured = {
        mean + UNRELATED_DEVIATIONS * deviation,
        fmax(related / (double)count, mean + RELATED_DEVIATIONS * deviation)};

    return is_usable(&measured) ? measured : REFERENCE;
}

/* Two straight lines: one through the two measured points, and one from there to (1, 1). */
float calibration_apply(const struct calibration *calibration, float cosine)
{
    double slope = (1 - REFERENCE.related) / (1 - calibration->related);

    if (cosine < calibration->related)
        slope = (REFERENCE.related - REFERENCE.unrelated) /
                (calibration->related - calibration->unrelated);

    float scaled = (float)fmax(-1, REFERENCE.related + slope * (cosine - calibration->related));

    return scaled == 0 ? FLT_MIN : scaled;
}

bool calibration_load(struct calibration *out, struct arena *arena, const char *path)
{
    const json_t *stored = state_file_read(arena, path, KIB);

    if (!stored)
        return false;
    *out = (struct calibration){json_get_number(stored, "unrelated", NAN),
                                json_get_number(stored, "related", NAN)};
    return is_usable(out);
}

struct error *calibration_save(const struct calibration *calibration, struct arena *arena,
                               const char *path)
{
    json_t *stored = json_own(arena, json_pack("{sfsf}", "unrelated", calibration->unrelated,
                                               "related", calibration->related));

    return file_write(path, span_of(json_format(arena, stored)), 0666, false);
}
