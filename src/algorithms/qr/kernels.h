/* The tile kernels of QR, written once for the host and the GPUs. Operands are listed in order, the
 * written ones before the semicolon. T and HEAD are square and written in full. */
#ifndef ASHLAR_ALGORITHMS_QR_KERNELS_H
#define ASHLAR_ALGORITHMS_QR_KERNELS_H

#include "runtime/task.h"

/* A, T, HEAD: A = H R. HEAD is a copy of V's unit triangle, so that R can change while V is read.
 */
extern const struct kernel geqrt_kernel;

/* R, T, A: [R; A] = H [R'; 0], with V = [I; V2]. V2 replaces A. */
extern const struct kernel tsqrt_kernel;

/* R, T, V2; R2: the same, for a triangle R2 in place of A. */
extern const struct kernel ttqrt_kernel;

/* T, HEAD; V: what GEQRT would have given for LAPACK's V, with tau on T's diagonal and zeros off it
 */
extern const struct kernel larft_kernel;

/* TOP, BOTTOM; T, HEAD, TAIL, TAIL^H: [TOP; BOTTOM] = H [TOP; BOTTOM]. With T^H it applies H^H.
 * SSRFB and TTMQR leave out HEAD. */
extern const struct kernel larfb_kernel, ssrfb_kernel, ttmqr_kernel;

/* What TSQRT and TTQRT take beyond householder_scratch_bytes(), for `rows` rows under R. */
int64_t stacked_scratch_bytes(enum precision precision, int64_t width, int64_t rows);

#endif
