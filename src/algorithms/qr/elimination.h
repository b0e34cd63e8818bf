/* The order in which QR eliminates, as data: a list of block reflectors, panel after panel. */
#ifndef ASHLAR_ALGORITHMS_QR_ELIMINATION_H
#define ASHLAR_ALGORITHMS_QR_ELIMINATION_H

#include <ashlar/ashlar.h>

#include "runtime/tiling.h"

enum elimination_kind {
    ELIMINATE_DOMAIN,   /* GEQRT and LARFB: rows that follow `top` directly */
    ELIMINATE_SQUARE,   /* TSQRT and SSRFB: a full tile */
    ELIMINATE_TRIANGLE, /* TTQRT and TTMQR: another domain's R */
};

/* Zeroes `rows` of a panel, against the triangle in rows `top`. */
struct elimination {
    enum elimination_kind kind;
    struct range cols, top, rows;
    int64_t record; /* its first row in the matrix of records */
};

static inline struct range domain_rows(const struct elimination *e)
{
    return range(e->top.begin, e->rows.end);
}

/* Each elimination keeps a record in its panel's columns of a matrix of their own: T and, unless it
 * is of a square, V's triangle below that. */
struct elimination_list {
    ashlar_tree tree;
    struct tiling tiling;
    int64_t rows, cols; /* of the panels together: rows >= cols */
    int64_t record_rows;
    int64_t tallest_domain, tallest_square;
    int64_t count;
    struct elimination *items;
};

/* The binary tree's domains are `height` high, a multiple of the tile. False if out of memory.
 * free(list->items) ends the list. */
bool elimination_list_make(struct elimination_list *list, ashlar_tree tree, struct tiling tiling,
                           int64_t height, int64_t rows, int64_t cols);

/* The items of the panel that starts at item `first`. */
struct range panel_items(const struct elimination_list *list, int64_t first);

/* The items of the panel that ends before item `end`. */
struct range panel_items_before(const struct elimination_list *list, int64_t end);

#endif
