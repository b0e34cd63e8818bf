/* The library's routines on the command's matrices, in the default context. An error of the library
 * that says nothing about the matrix fails the command. */
#ifndef ASHLAR_TOOLS_ASHLAR_SOLVE_FACTORIZATION_H
#define ASHLAR_TOOLS_ASHLAR_SOLVE_FACTORIZATION_H

#include "tools/ashlar/matrices/matrix.h"
#include "tools/common/library.h"

/* The routine of the matrix's precision, in the default context. */
#define CALL(matrix, routine, ...)                               \
    ((matrix)->is_complex ? ashlar_z##routine(NULL, __VA_ARGS__) \
                          : ashlar_d##routine(NULL, __VA_ARGS__))

enum method { METHOD_AUTO, METHOD_CHOLESKY, METHOD_QR, METHOD_LU };

static inline const char *method_title(enum method method)
{
    return (const char *[]){
        [METHOD_CHOLESKY] = "Cholesky", [METHOD_QR] = "QR", [METHOD_LU] = "LU"}[method];
}

struct factorization {
    struct matrix factors;
    ashlar_qr *qr;
    int64_t *ipiv; /* LU */
    double norm;   /* Cholesky and LU: the 1-norm of A */
    int64_t pivot; /* Cholesky: the first leading minor that is not positive definite, or 0 */
    struct run run;
};

double count_flops(enum method method, const struct matrix *a);

/* Takes over A, which is square, or for QR may be tall. The method is not METHOD_AUTO. */
struct factorization factorize(enum method method, struct matrix a);
void factorization_free(struct factorization *f);

/* An estimate of the 1-norm condition number: of A, or of R after QR. It is
 * infinite for a factor that failed. */
double factorization_condition(const struct factorization *f);

/* Solves U + A V = F and A^H U = G. W is [F; G] before and [U; V] after. For a square A, G and U
 * are 0. */
void factorization_solve(const struct factorization *f, struct matrix *w);

#endif
