/* One typed call for each of QR's tasks. A call may become several tasks: chunks of rows, or slices
 * of columns. */
#ifndef ASHLAR_ALGORITHMS_QR_TASKS_H
#define ASHLAR_ALGORITHMS_QR_TASKS_H

#include "algorithms/qr/qr.h"

/* An elimination's H = I - V T V^H, with V = [head; tail]. T and a triangle of V are in its record,
 * so that R can change while they are read. */
struct reflection {
    struct block t;    /* an adjoint stands for H^H */
    struct block head; /* left out where it is the identity */
    struct block tail;
};

struct reflection reflection_of(const struct qr *qr, const struct elimination *e, bool adjoint);

/* A = H R */
void geqrt(struct graph *graph, const struct qr *qr, struct block a, struct reflection h);

/* [R; A] = H [R'; 0], for a triangle R. In the second, A is a triangle too. */
void tsqrt(struct graph *graph, struct block r, struct block a, struct reflection h);
void ttqrt(struct graph *graph, struct block r, struct block a, struct reflection h);

/* [top; bottom] = H [top; bottom], for the H of geqrt, of tsqrt and of ttqrt. */
void larfb(struct graph *graph, const struct qr *qr, struct reflection h, struct block top,
           struct block bottom);
void ssrfb(struct graph *graph, const struct qr *qr, struct reflection h, struct block top,
           struct block bottom);
void ttmqr(struct graph *graph, const struct qr *qr, struct reflection h, struct block top,
           struct block bottom);

/* Completes the record of geqrt from V, and from T's diagonal. The rest of T is zero. */
void larft(struct graph *graph, struct block v, struct reflection h);

/* The columns from `from` that one update takes: whole tile columns, with one owner. */
struct range update_columns(const struct graph *graph, const struct qr *qr, const struct matrix *c,
                            int64_t from, int64_t limit);

#define FOR_UPDATE_COLUMNS(j, graph, qr, c, whole)                                                \
    for (struct range j = update_columns(graph, qr, c, (whole).begin, (whole).end); !is_empty(j); \
         (j) = update_columns(graph, qr, c, (j).end, (whole).end))

#endif
