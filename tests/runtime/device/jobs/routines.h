/* The jobs' routines, and what they share. */
#ifndef ASHLAR_TESTS_RUNTIME_DEVICE_JOBS_ROUTINES_H
#define ASHLAR_TESTS_RUNTIME_DEVICE_JOBS_ROUTINES_H

#include "runtime/device/job_runs.h"

job_routine job_potrf, job_solve_definite, job_mixed_posv, job_potri, job_pologdet, job_pstrf,
    job_poupdate, job_poappend, job_trtrs;
job_routine job_getrf, job_use_lu;
job_routine job_geqrf, job_geqp3, job_use_reflectors, job_gels, job_gelsy, job_tile_qr;
#define UNUSED __attribute__((unused))

/* Arms `run`, and calls a routine as the setup `s` says. */
#define ARMED(name, ...) (arm(run), CALL(s.type, name, s.context, __VA_ARGS__))

enum shape_of_a { TALL, WIDE };

ashlar_context *host_context(void); /* for a job's input */
int64_t deficient_rank(const struct run *run);
struct dense oblong_matrix(const struct run *run, enum shape_of_a shape);

/* Row i of the result is row order[i] of A, counted from 1. */
struct dense rows_in_order(struct dense a, const int64_t *order);

#endif
