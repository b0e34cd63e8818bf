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

/* The problem is cholesky's, with or without a B, or cholesky_solve's. */
void run_cholesky(struct call *call, const struct algorithm *algorithm, struct view l,
                  struct view b);

/* qr_solve for the started problem, with R from for_passes. */
void run_qr_solve(struct call *call, struct view r);

/* C op(Q) = (op(Q)^H C^H)^H, so only products from the left are run. Sets the problem's B to C or
 * its adjoint, and says which form of Q to apply to that. */
void check_product(struct call *call, char side, char trans, int64_t m, int64_t n, struct array c,
                   struct problem *problem);

#endif
