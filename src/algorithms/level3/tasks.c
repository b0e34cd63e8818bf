#include "algorithms/level3/tasks.h"

#include "algorithms/level3/kernels.h"

/* The rows of op(B) that face `part` of `whole`. */
static struct block facing(struct block b, struct range whole, struct range part)
{
    struct range *rows = b.adjoint ? &b.cols : &b.rows;
    int64_t shift = rows->begin - whole.begin;
    *rows = range(part.begin + shift, part.end + shift);
    return b;
}

/* A product's left factor is cut along with its output. */
void submit_by_rows(struct graph *graph, struct request request)
{
    struct block output = request.operand[0], factor = request.operand[1];
    bool whole = output.adjoint || request.kernel == &potf2_kernel;
    bool on_host = !whole && graph_on_host(graph, output);
    FOR_TASK_ROWS (r, graph, on_host, output.rows) {
        request.operand[0].rows = r;
        if (request.kernel == &gsmm_kernel)
            request.operand[1] = facing(factor, output.rows, r);
        graph_submit(graph, &request);
        request.operand[0].shape = SHAPE_FULL;
        request.continues = true;
    }
}

/* T^-1 B = (B^H T^-H)^H, and likewise for a product. */
static void submit_triangular(struct graph *graph, const struct kernel *kernel, enum side side,
                              double alpha, struct block t, struct block b)
{
    struct request request = {.kernel = kernel, .alpha = alpha};
    request.operand[0] = side == LEFT ? adjoint(b) : b;
    request.operand[1] = side == LEFT ? adjoint(t) : t;
    submit_by_rows(graph, request);
}

void potf2(struct graph *graph, struct block a)
{
    submit(graph, &potf2_kernel, lower(a));
}

void trsm(struct graph *graph, enum side side, struct block t, struct block b)
{
    submit_triangular(graph, &trsm_kernel, side, 1, t, b);
}

void trsm_panel(struct graph *graph, struct block l, struct block b)
{
    submit_by_rows(graph,
                   (struct request){&trsm_kernel,
                                    {b, adjoint(lower(l))},
                                    .packs_output = length(b.cols) == b.matrix->tiling.tile});
}

void trmm(struct graph *graph, enum side side, double alpha, struct block t, struct block b)
{
    submit_triangular(graph, &trmm_kernel, side, alpha, t, b);
}

void gsmm(struct graph *graph, double alpha, struct block a, struct block b, struct block c)
{
    b.right_factor = true;
    struct request request = {&gsmm_kernel, .alpha = alpha,
                              .spanning = spans_columns(c) ? 1 << 0 | 1 << 2 : 0};
    request.operand[0] = c;
    request.operand[1] = a;
    request.operand[2] = b;
    if (!is_empty(a.rows) && !is_empty(a.cols))
        submit_by_rows(graph, request);
}

void syrk(struct graph *graph, struct block l, struct block c)
{
    bool whole = length(l.cols) % l.matrix->tiling.tile == 0;
    l.shared = whole;
    struct block top = adjoint(l);
    top.rows.end = top.rows.begin + length(c.cols);
    top.right_factor = true;
    bool merges = whole && !graph_planned_on_host(graph, c);
    struct request request = {&gsmm_kernel, .alpha = -1, .spanning = merges ? 1 << 1 | 1 << 2 : 0,
                              .is_gram = merges};
    request.operand[0] = lower(c);
    request.operand[1] = l;
    request.operand[2] = top;
    submit_by_rows(graph, request);
}

void hemm(struct graph *graph, double alpha, struct block a, struct block b, struct block c)
{
    graph_submit(graph, &(struct request){&hemm_kernel, {c, lower(a), b}, .alpha = alpha});
}

void trtri(struct graph *graph, double alpha, struct block t)
{
    graph_submit(graph, &(struct request){&trtri_kernel, {t}, .alpha = alpha});
}

void lauum(struct graph *graph, struct block l)
{
    submit(graph, &lauum_kernel, lower(l));
}

void set_zero(struct graph *graph, struct block a)
{
    struct request request = {.kernel = &clear_kernel};
    request.operand[0] = a;
    submit_by_rows(graph, request);
}

void set_unit(struct graph *graph, struct block a)
{
    a.unit = true;
    submit(graph, &clear_kernel, a);
}

void set_identity(struct graph *graph, struct matrix *a, struct range cols)
{
    FOR_TILE_COLUMNS (j, &a->tiling, cols) {
        set_zero(graph, block(a, range(0, j.begin), j));
        set_unit(graph, block(a, j, j));
        set_zero(graph, block(a, range(j.end, a->home.rows), j));
    }
}
