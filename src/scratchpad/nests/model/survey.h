/* What the model knows of a nest at one tile size: its transfers, from the footprints of all tiles,
 * and its cache behaviour, from a sample of them; and what it predicts from those. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_MODEL_SURVEY_H
#define ASHLAR_SCRATCHPAD_NESTS_MODEL_SURVEY_H

#include "scratchpad/nests/model/contention.h"

/* An array's rectangles that must be moved. Main memory moves whole lines, in `line_bytes`. */
struct traffic {
    double transfers, bytes, line_bytes;
};

/* A sample's counters for one array, scaled up to the whole nest. */
struct estimate {
    double accesses, written_lines, prefetched, demanded;
};

/* An array misses differently in place than packed, and evicts the others differently. So there is
 * a sample for each array cached by itself, one for none, and one for several, which caches all. */
enum { SAMPLE_NONE_CACHED = ASHLAR_NEST_ARRAYS, SAMPLE_SEVERAL_CACHED, SAMPLES };

struct survey {
    const ashlar_chip *chip;
    struct tiling tiling;
    double iterations, busiest_iterations;      /* the second adds up each phase's largest share */
    double kept_iterations[ASHLAR_NEST_ARRAYS]; /* of tiles that keep the array's last rectangle */
    struct traffic plain[ASHLAR_NEST_ARRAYS], circular[ASHLAR_NEST_ARRAYS];
    bool sampled[SAMPLES];
    struct estimate samples[SAMPLES][ASHLAR_NEST_ARRAYS];
};

/* Of a survey that is all zeros but for its chip and tiling. It takes no sample yet. */
ashlar_status survey_start(struct survey *survey);

/* The sample that stands for the mapping, which is taken if it has not been. */
ashlar_status survey_sample(struct survey *survey, const struct mapping *mapping,
                            const struct estimate **estimates);

double predict_cycles(const struct survey *survey, const struct estimate *sample,
                      const struct mapping *mapping);

#endif
