/* The model's pick for a nest, held against a full simulation of every mapping that it ranked. */
#ifndef EXAMPLES_STREAMING_VERDICT_H
#define EXAMPLES_STREAMING_VERDICT_H

#include <ashlar/streaming.h>

#include <stdio.h>

enum { TEXT_BYTES = 128 };

struct verdict {
    int mappings;
    char pick[TEXT_BYTES], best[TEXT_BYTES];
    double predicted_cycles;                        /* the pick's */
    double pick_cycles, best_cycles, cached_cycles; /* simulated; the best with no buffer */
    double worst_cycles, squared_errors; /* the second sums those of every prediction, relative */
    double model_seconds, truth_seconds; /* of this thread's processor time */
    int64_t model_iterations, truth_iterations; /* whose accesses were traced */
};

/* Lists every mapping on `listing`, unless it is NULL. */
ashlar_status judge_model(const ashlar_chip *chip, const ashlar_nest *nest, FILE *listing,
                          struct verdict *verdict);

/* Sets `pick` and `predicted_cycles` only. */
ashlar_status ask_model(const ashlar_chip *chip, const ashlar_nest *nest, struct verdict *verdict);

#endif
