#include "algorithms/cholesky.h"

#include "algorithms/tasks.h"

/* A[j.., j] -= L[j.., k] L[j, k]^H, with a whole top-level column as one update of depth B. */
void cholesky_update(struct graph *graph, struct matrix *a, struct range panels, struct range cols)
{
    FOR_TOP_TILES (k, &a->tiling, panels) {
        FOR_TILE_COLUMNS (j, &a->tiling, cols) {
            struct range down = range(j.begin, a->home.rows);
            struct block l = block(a, down, k), top = block(a, j, k);
            l.shared = top.shared = length(k) == a->tiling.tile;
            gsmm(graph, -1, l, adjoint(top), lower(block(a, down, j)));
        }
    }
}

static void factor_top_column(struct graph *graph, struct matrix *a, struct range t)
{
    FOR_TILE_COLUMNS (k, &a->tiling, t) {
        potf2(graph, block(a, k, k));
        trsm(graph, RIGHT, adjoint(lower(block(a, k, k))), block(a, range(k.end, a->home.rows), k));
        graph_publish(graph, a, k);
        cholesky_update(graph, a, k, range(k.end, t.end));
    }
}

/* Left-looking from batch to batch, and right-looking within one. Look-ahead: the next column is
 * updated and factored before the rest are updated. */
void cholesky(struct graph *graph, struct matrix *a)
{
    struct range previous = range(0, 0);
    FOR_BATCHES (batch, graph, a) {
        cholesky_update(graph, a, range(0, previous.begin), batch);
        FOR_TOP_TILES (t, &a->tiling, batch) {
            cholesky_update(graph, a, previous, t);
            factor_top_column(graph, a, t);
            cholesky_update(graph, a, previous, range(t.end, batch.end));
            previous = t;
        }
    }
}
