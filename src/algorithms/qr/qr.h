/* Rectangular-tile QR, for any elimination list, and the uses of its Q. */
#ifndef ASHLAR_ALGORITHMS_QR_QR_H
#define ASHLAR_ALGORITHMS_QR_QR_H

#include "algorithms/qr/elimination.h"
#include "runtime/graph/graph.h"

/* How the host cuts QR into tasks, beyond the tiles. */
struct chunk_plan {
    int64_t rows; /* of a chunk: at least twice a panel's width; or 0 */
    int64_t
        least_rows; /* below the triangle, for a domain to be cut into chunks: at least `rows` */

    /* Only the rows offer parallelism. So every update of a tall domain is cut, and not just the
     * next panel's; and the next panel's is not kept apart. */
    bool narrow;

    int64_t update_cols; /* an update takes the host's tile columns until it has this many */
};

/* A and the records have the list's tiling. */
struct qr {
    const struct elimination_list *list;
    struct matrix *a, *records;
    struct chunk_plan chunks;
    struct matrix *panel_space, *update_space; /* for chunks */
};

/* The two parts of an elimination's record. */

static inline struct block t_of(const struct qr *qr, const struct elimination *e)
{
    return block(qr->records, range(e->record, e->record + length(e->cols)), e->cols);
}

static inline struct block triangle_of(const struct qr *qr, const struct elimination *e)
{
    int64_t width = length(e->cols);
    return block(qr->records, range(e->record + width, e->record + 2 * width), e->cols);
}

enum q_form { APPLY_Q, APPLY_Q_ADJOINT };

void qr_factor(struct graph *graph, const struct qr *qr);

/* Applies a run of whole panels, given as items of the list, to some columns of C: first to last
 * for Q^H, and last to first for Q. */
void qr_update(struct graph *graph, const struct qr *qr, enum q_form form, struct range items,
               struct matrix *c, struct range cols);

/* C = Q C, or Q^H C */
void qr_apply(struct graph *graph, const struct qr *qr, enum q_form form, struct matrix *c);

/* Fills the matrix with Q's first columns. */
void qr_form(struct graph *graph, const struct qr *qr, struct matrix *q);

/* B = Q [B1; 0], where B1 has a row for each reflector. */
void qr_apply_to_top(struct graph *graph, const struct qr *qr, struct matrix *b);

/* For a tall A: the least-squares solution of A X = B or, with `least_norm`, the smallest solution
 * of A^H X = B. B has as many rows as A. */
void qr_solve(struct graph *graph, const struct qr *qr, bool least_norm, struct matrix *b);

/* The rest is for one domain in each column, which is LAPACK's format. */

/* Completes the records from V, and from T's diagonal, tau. The rest of T is zero. */
void qr_rebuild_records(struct graph *graph, const struct qr *qr);

/* Q's first columns replace A, whose columns after the reflectors hold the identity's. This spoils
 * the records. */
void qr_form_in_place(struct graph *graph, const struct qr *qr);

#endif
