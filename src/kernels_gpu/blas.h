/* The members of struct primitives that cuBLAS serves. */
#ifndef ASHLAR_KERNELS_GPU_BLAS_H
#define ASHLAR_KERNELS_GPU_BLAS_H

#include "kernels_gpu/own/kernels.h"
#include "kernels_gpu/stream.h"

/* The stream's device is current. Closing needs an idle stream, and undoes a failed opening too. */
bool blas_open(struct stream *stream);
void blas_close(struct stream *stream, bool lapsed);

void blas_gemm(const struct executor *x, double alpha, struct view a, struct view b, double beta,
               struct view c);
void blas_herk(const struct executor *x, double alpha, struct view a, double beta, struct view c);
void blas_trsm(const struct executor *x, struct view t, struct view b);
void blas_copy(const struct executor *x, struct view from, struct view to);
void blas_add(const struct executor *x, double alpha, struct view from, struct view to);
void blas_clear(const struct executor *x, struct view a);

/* For each modulus, the inner products of `rows` rows from row i with `cols` rows from row j. They
 * are stored by columns, with no gaps. */
void blas_multiply_residues(struct stream *stream, struct residues l, int64_t i, int64_t rows,
                            int64_t j, int64_t cols, int32_t *sums);

/* LAPACK's routines on each matrix. `ipiv` and `info` are on the device, with no gaps. */
void blas_getrf_batch(struct stream *stream, struct stack a, int *ipiv, int *info);
void blas_getrs_batch(struct stream *stream, char trans, struct stack a, const int *ipiv,
                      struct stack b);
void blas_geqrf_batch(struct stream *stream, struct stack a, struct stack tau);

/* T^-1 B replaces the first rows of B. */
void blas_trsm_batch(struct stream *stream, struct stack t, struct stack b);

#endif
