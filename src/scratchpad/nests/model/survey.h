/* What the model knows of a nest at one tile size: its transfers, from the footprints of all tiles,
 * and its cache behaviour, from a sample of them. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_MODEL_SURVEY_H
#define ASHLAR_SCRATCHPAD_NESTS_MODEL_SURVEY_H

#include "scratchpad/nests/timed/probe.h"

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
    struct tiling tiling;
    struct slot_sizes sizes;
    double iterations, busiest_iterations;      /* the second adds up each phase's largest share */
    double kept_iterations[ASHLAR_NEST_ARRAYS]; /* of tiles that keep the array's last rectangle */
    struct traffic plain[ASHLAR_NEST_ARRAYS], circular[ASHLAR_NEST_ARRAYS];
    bool sampled[SAMPLES];
    struct estimate samples[SAMPLES][ASHLAR_NEST_ARRAYS];
};

/* Takes no sample yet. */
ashlar_status survey_start(struct survey *survey, const struct description *chip,
                           const struct tiling *tiling);

/* The sample that stands for the mapping, which is taken if it has not been. */
ashlar_status survey_sample(struct survey *survey, const struct description *chip,
                            const struct mapping *mapping, const struct estimate **estimates);

#endif
