/* Calls every kind of entry point, in every precision, and the drop-ins. It links no BLAS, whose
 * thread-local data alone would fill a small stack. */
#ifndef ASHLAR_TESTS_API_PROCESS_TOUR_H
#define ASHLAR_TESTS_API_PROCESS_TOUR_H

#include "support/testing.h"

struct tour {
    int64_t order;   /* of the larger matrices */
    int failures;    /* calls that did not succeed */
    uint64_t digest; /* of every result's bits */
};

/* Opens the drop-ins, and makes no call. */
void tour_prepare(void);

/* It reaches no cancellation point of its own, and takes little of the stack. */
void take_tour(struct tour *tour);

#endif
