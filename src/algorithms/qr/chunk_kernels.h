/* Host kernels that let many threads share one tall block reflector, a chunk of rows each. Operands
 * are listed in order, the written ones before the semicolon.
 *
 * The panel is factored by TSQR, and LAPACK's V and T are then reconstructed from Q (Ballard,
 * Demmel, Grigori, Jacquelin, Nguyen and Solomonik): Q - [D; 0] = V U for a diagonal D of signs. */
#ifndef ASHLAR_ALGORITHMS_QR_CHUNK_KERNELS_H
#define ASHLAR_ALGORITHMS_QR_CHUNK_KERNELS_H

#include "runtime/task.h"

/* CHUNK, T_i, R_i: the chunk's own QR. Its V replaces it, written in full. */
extern const struct kernel chunk_qr_kernel;

/* STACK, T, HEAD, R; first rows of chunk 0, T_0: QR of the stacked R_i, giving the panel's T, HEAD
 * and R. The stack is left holding M, for which chunk i of the panel's V is H_i [M_i; 0]. */
extern const struct kernel chunk_join_kernel;

/* CHUNK; T_i, M_i, HEAD, R: the panel's V replaces the chunk. HEAD and R are for chunk 0 alone. */
extern const struct kernel chunk_expand_kernel;

/* TOP, T; TAIL: takes out each reflector that only changes the sign of a row of R. As in LAPACK,
 * its tau is then 0. */
extern const struct kernel chunk_tidy_kernel;

/* W_i; V_i^H, C_i: W_i = V_i^H C_i */
extern const struct kernel chunk_project_kernel;

/* stacked W_i, TOP; T, HEAD: W = T (HEAD^H TOP + sum of W_i) replaces W_0, and TOP -= HEAD W. */
extern const struct kernel chunk_reduce_kernel;

/* What these take beyond householder_scratch_bytes(). */
int64_t chunk_scratch_bytes(enum precision precision, int64_t width);

#endif
