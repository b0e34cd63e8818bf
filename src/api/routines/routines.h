/* The public routines with the precision as an argument. <ashlar/ashlar.h> has their contracts. */
#ifndef ASHLAR_API_ROUTINES_ROUTINES_H
#define ASHLAR_API_ROUTINES_ROUTINES_H

#include "api/arguments.h"

ashlar_status api_potrf(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, struct array a, int64_t *pivot);
ashlar_status api_potrs(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, int64_t nrhs, struct array a, struct array b);
ashlar_status api_posv(ashlar_context *context, enum precision precision, int layout, char uplo,
                       int64_t n, int64_t nrhs, struct array a, struct array b, int64_t *pivot);
ashlar_status api_mixed_posv(ashlar_context *context, enum precision precision, int layout,
                             char uplo, int64_t n, int64_t nrhs, struct array a, struct array b,
                             struct array x, int64_t *iterations, int64_t *pivot);
ashlar_status api_potri(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, struct array a, int64_t *pivot);
ashlar_status api_pologdet(ashlar_context *context, enum precision precision, int64_t n,
                           struct array a, double *logdet);
ashlar_status api_trtrs(ashlar_context *context, enum precision precision, int layout, char uplo,
                        char trans, char diag, int64_t n, int64_t nrhs, struct array a,
                        struct array b, int64_t *pivot);
ashlar_status api_pocon(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, struct array a, double anorm, void *rcond);
ashlar_status api_trcon(ashlar_context *context, enum precision precision, int layout, char norm,
                        char uplo, char diag, int64_t n, struct array a, void *rcond);

ashlar_status api_geqrf(ashlar_context *context, enum precision precision, int layout, int64_t m,
                        int64_t n, struct array a, void *tau);
ashlar_status api_ormqr(ashlar_context *context, enum precision precision, int layout, char side,
                        char trans, int64_t m, int64_t n, int64_t k, struct array a,
                        const void *tau, struct array c);
ashlar_status api_orgqr(ashlar_context *context, enum precision precision, int layout, int64_t m,
                        int64_t n, int64_t k, struct array a, const void *tau);
ashlar_status api_gels(ashlar_context *context, enum precision precision, int layout, char trans,
                       int64_t m, int64_t n, int64_t nrhs, struct array a, struct array b,
                       int64_t *pivot);

ashlar_status api_qr_factor(ashlar_context *context, enum precision precision, int layout,
                            ashlar_tree tree, int64_t m, int64_t n, struct array a, ashlar_qr **qr);
ashlar_status api_qr_apply(ashlar_context *context, enum precision precision, const ashlar_qr *qr,
                           char side, char trans, int64_t m, int64_t n, struct array a,
                           struct array c);
ashlar_status api_qr_form(ashlar_context *context, enum precision precision, const ashlar_qr *qr,
                          int64_t n, struct array a, struct array q);
ashlar_status api_qr_solve(ashlar_context *context, enum precision precision, const ashlar_qr *qr,
                           char trans, int64_t nrhs, struct array a, struct array b,
                           int64_t *pivot);

/* Steps that several routines share. */

/* Runs STEP_CHOLESKY, STEP_SOLVE or both, as one graph. */
void run_cholesky(struct call *call, unsigned steps, struct view l, struct view b);
struct problem cholesky_problem(unsigned steps, struct view l, struct view b);

/* In a started graph, with R from for_passes: the algorithm qr_solve on B, which is call->b's. */
void run_qr_solve(struct call *call, struct view r, bool least_norm, struct view b);

/* Multiply-adds of the QR of a rows x cols matrix, and of applying its Q to some columns. */
double qr_cost(int64_t rows, int64_t cols);
double apply_cost(int64_t rows, int64_t reflectors, int64_t cols);

/* C op(Q) = (op(Q)^H C^H)^H, so only products from the left are run. Gives C or its adjoint, and
 * the form of Q to apply to that. */
struct view check_product(struct call *call, char side, char trans, int64_t m, int64_t n,
                          struct array c, enum q_form *form);

#endif
