/* Rectangular-tile QR, for any elimination list, and the uses of its Q. The details of all these
 * problems are a struct qr. */
#ifndef ASHLAR_ALGORITHMS_QR_QR_H
#define ASHLAR_ALGORITHMS_QR_QR_H

#include "algorithms/algorithm.h"
#include "algorithms/qr/chunks.h"
#include "algorithms/qr/elimination.h"

/* Factors that outlast their call. */
struct ashlar_qr {
    enum precision precision;
    int layout;
    int64_t rows, cols;
    struct elimination_list list;
    struct memory records;
};

static inline struct view records_of(const ashlar_qr *qr)
{
    return view_of(qr->precision, qr->records.data, qr->list.record_rows, qr->list.cols,
                   padded_ld(qr->precision, qr->list.record_rows));
}

struct qr {
    /* What is asked for. */
    ashlar_tree tree;
    const ashlar_qr *factors; /* to use */
    ashlar_qr *keep;          /* to fill; with neither, the records last as long as the graph */
    struct view tau;          /* of LAPACK's format, which has one domain in each column */
    bool is_spread;           /* over processes, and the next three are given */

    /* A and the records have the list's tiling. */
    const struct elimination_list *list;
    struct matrix *a, *records;
    struct chunks chunks;
    struct elimination_list own_list;
};

/* A = Q R */
extern const struct algorithm qr_factor;

/* Applies a run of whole panels, given as items of the list, to some columns of C: first to last
 * for Q^H, and last to first for Q. */
void qr_update(struct graph *graph, const struct qr *qr, bool adjoint, struct range items,
               struct matrix *c, struct range cols);

/* B = Q B, or with `adjoint` Q^H B */
extern const struct algorithm qr_apply;

/* B = Q [B1; 0], where B1 has a row for each reflector. */
extern const struct algorithm qr_apply_to_top;

/* Fills B with Q's first columns. */
extern const struct algorithm qr_form;

/* For a tall A: the least-squares solution of A X = B or, with `adjoint`, the smallest solution of
 * A^H X = B. B has as many rows as A. */
extern const struct algorithm qr_solve;

/* The rest is for LAPACK's format, in which tau is the diagonals of the T factors. */

void qr_store_tau(const struct qr *qr);
void qr_load_tau(const struct graph *graph, const struct qr *qr);

/* As qr_apply, from A's reflectors and a tau that has been loaded. */
extern const struct algorithm qr_apply_reflectors;

/* Q's first columns replace A, which has a reflector for each element of tau. */
extern const struct algorithm qr_form_in_place;

#endif
