/* A domain on the host, cut by rows so that many threads share its panel or one update. */
#ifndef ASHLAR_ALGORITHMS_QR_CHUNKS_H
#define ASHLAR_ALGORITHMS_QR_CHUNKS_H

#include "runtime/graph/graph.h"

/* How the host cuts QR into tasks, beyond the tiles. */
struct chunks {
    int64_t width; /* of the host's panels */
    int64_t rows;  /* of a chunk: at least twice that; or 0 */

    /* Below the triangle, for a domain to be cut into chunks: at least `rows`. */
    int64_t least_rows;

    /* Only the rows offer parallelism. So every update of a tall domain is cut, and not just the
     * next panel's; and the next panel's is not kept apart. */
    bool narrow;

    int64_t update_cols; /* an update takes the host's tile columns until it has this many */
    int threads;         /* with fewer columns left than this, their updates are cut too */

    struct matrix *panel_space, *update_space, *part_space;
};

/* Adds the workspaces, for matrices of up to this size. */
void chunks_add_space(struct graph *graph, struct chunks *chunks, int64_t rows, int64_t cols);

/* Whether a domain with this tail is the host's, and tall enough. */
bool is_chunked(const struct chunks *chunks, struct block tail);

/* GEQRT */
void chunked_factor(struct graph *graph, const struct chunks *chunks, struct block a,
                    struct block t, struct block head);

/* How one update is cut. The last part takes the rest of the rows. */
struct parts {
    int64_t count, rows;
    struct block sums; /* a square for each */
    bool critical;
};

/* For the update of `top`'s columns, by a panel that meets those from `first`. There are no parts
 * if it is not to be cut. */
struct parts parts_of_update(const struct chunks *chunks, struct block tail, struct block top,
                             int64_t first, bool is_next_panel);

/* LARFB */
void chunked_update(struct graph *graph, struct parts parts, struct block t, struct block head,
                    struct block tail, struct block top, struct block bottom);

#endif
