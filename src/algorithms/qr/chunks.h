/* A tall domain on the host, cut into chunks of rows so that its panel and its updates are
 * parallel. */
#ifndef ASHLAR_ALGORITHMS_QR_CHUNKS_H
#define ASHLAR_ALGORITHMS_QR_CHUNKS_H

#include "algorithms/qr/qr.h"

/* Adds the two workspaces of `qr`, for the plan in qr->chunks and matrices of up to `cols` columns.
 */
void chunk_space_add(struct graph *graph, struct qr *qr, int64_t cols);

/* Whether the elimination is a domain that is tall enough. */
bool is_chunked(const struct qr *qr, const struct elimination *e);

/* GEQRT */
void chunked_factor(struct graph *graph, const struct qr *qr, const struct elimination *e);

/* LARFB, on any run of the host's columns within one top-level column. `t` is T or its adjoint. */
void chunked_update(struct graph *graph, const struct qr *qr, const struct elimination *e,
                    struct block t, struct matrix *c, struct range cols);

#endif
