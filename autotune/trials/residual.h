/* The check of every timed run: both sides of an identity, times one random vector. That takes
 * O(n^2) time, in plain loops that share nothing with the kernels under test. */
#ifndef ASHLAR_AUTOTUNE_TRIALS_RESIDUAL_H
#define ASHLAR_AUTOTUNE_TRIALS_RESIDUAL_H

#include <complex.h>

#include "base/view.h"

/* LAPACK's test of a scaled residual, written as `residual < RESIDUAL_LIMIT` so that NaN fails. */
enum { RESIDUAL_LIMIT = 30 };

/* Repeatable: -1 to 1. */
static inline double noise(int64_t index)
{
    uint64_t mixed = (uint64_t)(index + 1) * 0x9e3779b97f4a7c15U;
    return (double)((mixed ^ mixed >> 31) * 0xd6e8feb86659fd93U >> 11) * 0x1p-52 - 1;
}

/* The random x, which is always the same, and room for ten more vectors of its length. */
struct vectors {
    double complex *x;
    int64_t length;
    int used;
};

/* Ends the program if there is no memory. */
struct vectors vectors_open(int64_t length);
double complex *zero_vector(struct vectors *v);

/* y += A x, over A's shape; a `unit` shape leaves the diagonal out. */
void add_product(struct view a, const double complex *x, double complex *y);

/* A x as a new vector. In the second, a triangle stands for its Hermitian matrix. */
double complex *product(struct vectors *v, struct view a, const double complex *x);
double complex *hermitian_product(struct vectors *v, struct view a, const double complex *x);

/* L L^H x, Q R x and P L U x as new vectors, from what potrf, geqrf and getrf leave. No matrix is
 * wide. */
double complex *cholesky_product(struct vectors *v, struct view l);
double complex *qr_product(struct vectors *v, struct view factors, struct view tau);
double complex *lu_product(struct vectors *v, struct view factors, const int64_t *ipiv);

/* Frees the vectors, and gives |got - want| / (|want| sqrt(size) eps) in 2-norms, in which rounding
 * errors grow as the root of the size. */
double vectors_close(struct vectors *v, const double complex *got, const double complex *want,
                     int64_t size, enum precision precision);

#endif
