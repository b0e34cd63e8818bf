/* A case of a routine with "_batch". */
#ifndef ASHLAR_BENCH_HOST_BATCHES_H
#define ASHLAR_BENCH_HOST_BATCHES_H

#include "base/batch.h"
#include "host/case.h"

struct batch_case {
    enum batch_routine routine;
    struct bench_case one; /* the settings, and the routine whose residual checks a matrix */
};

bool parse_batch(const char *text, struct batch_case *c);

/* The argument is a struct batch_case. */
void run_batch_case(struct bench_state *state, const void *argument);

#endif
