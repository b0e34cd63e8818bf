/* LAPACK's scaled test ratios. Each is of order 1 for a right result, and NaN for a NaN. */
#ifndef ASHLAR_TESTS_SUPPORT_RATIOS_H
#define ASHLAR_TESTS_SUPPORT_RATIOS_H

#include "support/matrices.h"

/* |got - want| / (n |want| eps), with n the larger dimension */
double error_ratio(char type, struct dense got, struct dense want);

/* |L L^H - A| / (n |A| eps), for the triangle `uplo` of `factor` */
double cholesky_ratio(char type, char uplo, struct dense a, struct dense factor);

/* |P L U - A| / (n |A| eps), or infinity if a pivot is not the largest that its column had */
double lu_ratio(char type, struct dense a, struct dense factors, const int64_t *ipiv);

/* |I - Q^H Q| / (m eps) */
double orthogonality_ratio(char type, struct dense q);

/* |B - A X| / (n |A| |X| eps) */
double solve_ratio(char type, struct dense a, struct dense x, struct dense b);

/* |A^H (B - A X)| / (m |A| (|A| |X| + |B|) eps) */
double least_squares_ratio(char type, struct dense a, struct dense x, struct dense b);

/* For a wide A, how far X is from the span of A^H, over n |X| eps. A must be well conditioned. */
double least_norm_ratio(char type, struct dense a, struct dense x);

/* Q's first columns from reflectors in LAPACK's format, by LAPACK's zungqr. */
struct dense reference_q(struct dense v, struct dense tau, int64_t cols);

#endif
