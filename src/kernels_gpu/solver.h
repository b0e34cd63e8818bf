/* The members of struct primitives and struct device_driver that cuSOLVER serves. */
#ifndef ASHLAR_KERNELS_GPU_SOLVER_H
#define ASHLAR_KERNELS_GPU_SOLVER_H

#include "kernels_gpu/own/kernels.h"
#include "kernels_gpu/stream.h"

/* The stream's device is current. Closing needs an idle stream, and undoes a failed opening too. */
bool solver_open(struct stream *stream);
void solver_close(struct stream *stream, bool lapsed);

int64_t solver_reserve(struct stream *stream, enum precision precision, int64_t rows, int64_t cols,
                       bool pivots);
int64_t solver_potrf(const struct executor *x, struct view a);
void solver_release(struct stream *stream);
int64_t solver_pivot(struct stream *stream);
void solver_geqrf(const struct executor *x, struct view a, struct view t);
bool solver_getrf(const struct executor *x, struct view a, struct view pivots);
struct view solver_stage(const struct executor *x, struct view v);
void solver_solve_vector(const struct executor *x, struct view t, struct view v);

/* On each lower triangle. The other may be overwritten, and `info` is on the device. */
void solver_potrf_batch(struct stream *stream, struct stack a, int *info);

/* A row of doubles on the device for a kernel to fill. They last until the next factorization. */
struct view solver_results(struct stream *stream, int64_t count);

/* Waits for the stream, and gives those doubles in host memory. NULL if it has failed. */
const double *solver_collect(struct stream *stream, int64_t count);

#endif
