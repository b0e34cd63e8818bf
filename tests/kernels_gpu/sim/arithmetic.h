/* What queued routines do when their turn comes. Each comment gives the operation's regions and
 * letters in order. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_ARITHMETIC_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_ARITHMETIC_H

#include "kernels_gpu/sim/queue.h"

void run_gemm(const struct operation *op);  /* A, B, C; transa, transb */
void run_herk(const struct operation *op);  /* A, C; uplo, trans */
void run_trsm(const struct operation *op);  /* A, B; side, uplo, trans, diag */
void run_geam(const struct operation *op);  /* A, B, C; transa, transb */
void run_trttp(const struct operation *op); /* A, AP; uplo */
void run_tpttr(const struct operation *op); /* A, AP; uplo */

void run_int8_gemm(const struct operation *op); /* A, B, C */

/* The first two regions of these are the workspaces, which they leave full of NaN. */
void run_potrf(const struct operation *op); /* A, info; uplo */
void run_getrf(const struct operation *op); /* A, info, ipiv */
void run_geqrf(const struct operation *op); /* A, info, tau */
void run_larft(const struct operation *op); /* V, T, tau */

#endif
