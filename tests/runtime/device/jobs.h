/* Every routine as a job that makes its input, calls it and checks its result. A job can be run
 * with its arrays in any kind of memory, and with a simulated fault. */
#ifndef ASHLAR_TESTS_RUNTIME_DEVICE_JOBS_H
#define ASHLAR_TESTS_RUNTIME_DEVICE_JOBS_H

#include "api/routines/suites.h"
#include "base/primitives/device_driver.h"
#include "kernels_gpu/sim/control.h"

enum { JOB_ARRAYS = 3 };

struct run {
    struct setup s;
    int64_t n, nrhs; /* A is n x n, or a third taller or wider */

    enum array_kind kinds[JOB_ARRAYS]; /* of the arrays, in the order of the arguments */
    int device;

    /* On the simulator: the CUDA call to fail, counting from the routine's first, and how. */
    int64_t failing_call, fail_again;
    bool passing;

    /* What happened. */
    bool struck;
    struct sim_device_counts counts; /* the routine's own, summed over the GPUs */

    int placed;
    struct stored arrays[JOB_ARRAYS];
    void *places[JOB_ARRAYS];
    int64_t calls_before;
};

typedef ashlar_status job_routine(struct run *run, int variant); /* checks a success's result */

struct job {
    const char *name;
    job_routine *run;
    int variant;
    bool on_host; /* it gives GPUs no task, though it takes arrays in their memory */
};

enum {
    JOB_POTRF,
    JOB_GEQRF,
    JOB_POTRS,
    JOB_POTRI,
    JOB_FLAT_TREE,
    JOB_BINARY_TREE,
    JOB_INDEFINITE,
    JOB_ORMQR,
    JOB_WIDE_GEQRF,
    JOB_POSV,
    JOB_MIXED_POSV,
    JOB_GELS,
    JOB_FALLING_BACK,
    JOB_TRANSPOSED_TRTRS,
    JOB_ORGQR,
    JOB_GETRF,
    JOB_SINGULAR,
    JOB_GESV,
    JOB_GETRI,
    JOB_TRANSPOSED_GETRS,
    JOB_GEQP3,
    JOB_DEFICIENT_GELSY,
    JOB_PSTRF,
    JOB_POUPDATE,
    JOB_POAPPEND,
    JOBS = 32,
};

extern const struct job jobs[JOBS];

ashlar_status run_job(int job, struct run *run);

/* Runs the job with more and more device memory, until a GPU takes part. Returns that cap, which
 * is a few columns beyond the kernels' scratch and the solver's workspace. A job `on_host` runs
 * once. */
int64_t run_with_least_memory(int job, struct run *run, int64_t tile);

/* Of all the simulated GPUs. */
struct sim_device_counts total_counts(void);

/* A new context that takes device arrays, after the stream. */
ashlar_context *streamed_context(void *stream);

/* The plug-in's table. */
const struct device_driver *driver(void);

#endif
