/* The factorizations and solves that several routines share. */
#ifndef ASHLAR_API_SOLVES_H
#define ASHLAR_API_SOLVES_H

#include "api/call.h"

/* The problem is cholesky's, with or without a B, or cholesky_solve's. */
void run_cholesky(struct call *call, const struct algorithm *algorithm, struct view l,
                  struct view b);

/* `tau` is a column in host memory, or a mirror. */
void run_geqrf(struct call *call, struct view a, struct view tau);

/* qr_solve for the started problem, with R from for_passes. */
void run_qr_solve(struct call *call, struct view r);

#endif
