/* What a job calls around its routine, in this order. */
#ifndef ASHLAR_TESTS_RUNTIME_DEVICE_JOB_RUNS_H
#define ASHLAR_TESTS_RUNTIME_DEVICE_JOB_RUNS_H

#include "runtime/device/jobs.h"

/* The address to pass for the run's next array. */
void *place(struct run *run, struct stored array);

void arm(struct run *run);

/* Brings the arrays back. */
bool succeeded(struct run *run, ashlar_status status);

#endif
