#include "distributed/grid/safeguards.h"

#include <stdlib.h>
#include <string.h>

#include "algorithms/level3/triangular.h"
#include "api/headroom.h"
#include "api/passes.h"
#include "api/rank.h"
#include "base/element.h"

/* Doubles that are not negative are in the order of their bits, and the bits of -0 are the least of
 * all. So with -0 from every process but one, this spreads that one's value. */
static void take_largest(struct grid_call *g, double *values, int64_t count)
{
    g->network->largest(g->network, (int64_t *)values, (int)count);
}

/* This process's part of local column j: all of it, or down to the diagonal. */
static struct view local_column(const struct cyclic *a, int64_t j, enum shape shape)
{
    int64_t end =
        shape == SHAPE_UPPER ? min64(axis_global(&a->axes[COLS], j) + 1, a->rows) : a->rows;
    return view_block(a->local, 0, j, axis_count(&a->axes[ROWS], end, a->axes[ROWS].me), 1);
}

/* The diagonal element of local column j, as a matrix: empty if another process has it. */
static struct view local_diagonal(const struct cyclic *a, int64_t j)
{
    const struct axis *rows = &a->axes[ROWS];
    int64_t k = axis_global(&a->axes[COLS], j), count = axis_owner(rows, k) == rows->me;
    return view_block(a->local, axis_count(rows, k, rows->me), j, count, count);
}

double *grid_find_headroom(struct grid_call *g, const struct cyclic *a)
{
    double *largest = call_allocate(&g->call, a->cols * (int64_t)sizeof *largest);
    if (!grid_agree(g)) {
        free(largest);
        return NULL;
    }
    for (int64_t j = 0; j < a->local.cols && a->local.rows > 0; j++)
        pass_largest_of_columns(&g->call, view_cols(a->local, j, 1),
                                &largest[axis_global(&a->axes[COLS], j)]);
    take_largest(g, largest, a->cols);
    return largest;
}

void grid_scale_for_headroom(struct grid_call *g, const struct cyclic *a, const double *largest,
                             enum shape shape, double factor)
{
    for (int64_t j = 0; j < a->local.cols && a->local.rows > 0; j++)
        if (needs_headroom(a->local.precision, largest[axis_global(&a->axes[COLS], j)]))
            pass_scale(&g->call, local_column(a, j, shape), factor, factor);
}

void grid_prepare_to_solve(struct grid_call *g, const struct cyclic *a)
{
    int64_t divides = false;
    for (int64_t j = 0; j < a->local.cols && a->local.rows > 0; j++)
        divides |= needs_division(local_diagonal(a, j));
    g->network->largest(g->network, &divides, 1);
    if (divides)
        g->call.settings.options.value[ASHLAR_OPTION_GPUS] = 0;
}

/* Every process has all of the probe's vectors. */
struct grid_probe {
    struct rank_probe probe; /* first, so that its address is this one's */
    struct grid_call *g;
    struct grid_problem problem; /* with R, and x dealt to the first process column */
    double *pooled;              /* two for each row */
};

static void solve_on_grid(const struct rank_probe *probe, bool adjoint)
{
    const struct grid_probe *p = (const struct grid_probe *)probe;
    const struct cyclic *b = &p->problem.b;
    struct view all = view_of(PRECISION_Z, p->pooled, b->rows, 1, b->rows);
    int64_t mine = b->local.cols ? b->local.rows : 0;
    for (int64_t i = 0; i < mine; i++)
        element_set(b->local, i, 0, element_get(probe->x, axis_global(&b->axes[ROWS], i), 0));
    struct grid_problem problem = p->problem;
    problem.adjoint = adjoint;
    if (!grid_start(p->g, &problem))
        return;
    grid_run(p->g);

    for (int64_t i = 0; i < 2 * b->rows; i++)
        p->pooled[i] = -0.0;
    for (int64_t i = 0; i < mine; i++)
        element_set(all, axis_global(&b->axes[ROWS], i), 0, element_get(b->local, i, 0));
    take_largest(p->g, p->pooled, 2 * b->rows);
    for (int64_t i = 0; i < b->rows; i++)
        element_set(probe->x, i, 0, element_get(all, i, 0));
}

/* The norms are pooled from one process row at a time. */
static void measure_columns(struct grid_probe *p, const struct cyclic *r)
{
    double *norms = p->probe.norms;
    int64_t mine = r->local.rows > 0 ? r->local.cols : 0;
    for (int row = 0; row < r->axes[ROWS].processes; row++) {
        memset(p->pooled, 0, r->cols * sizeof *p->pooled);
        for (int64_t j = 0; j < mine && row == r->axes[ROWS].me; j++)
            p->pooled[axis_global(&r->axes[COLS], j)] =
                column_norm(local_column(r, j, SHAPE_UPPER));
        take_largest(p->g, p->pooled, r->cols);
        for (int64_t k = 0; k < r->cols; k++)
            norms[k] =
                column_norm(view_of(PRECISION_D, (double[]){norms[k], p->pooled[k]}, 2, 1, 2));
    }
    for (int64_t j = 0; j < mine; j++)
        p->probe.diagonal[axis_global(&r->axes[COLS], j)] = column_norm(local_diagonal(r, j));
    take_largest(p->g, p->probe.diagonal, r->cols);
}

/* Its solves are the host's, and leave no mark on the plan or the progress of the call. */
static void check_rank(struct grid_probe *p)
{
    struct call *call = &p->g->call;
    measure_columns(p, &p->problem.a);
    for (int64_t k = 0; k < p->problem.a.cols && !call->status; k++)
        if (p->probe.diagonal[k] == 0)
            call_fail_at_zero(call, k + 1);
    struct settings settings = call->settings;
    call->settings.options.value[ASHLAR_OPTION_GPUS] = 0;
    call->settings.progress.callback = NULL;
    int64_t pivot = call->status ? 0 : find_dependent_column(&p->probe);
    if (pivot)
        call_fail_at_dependent_column(call, pivot);
    call->settings.options = settings.options;
    call->settings.progress = settings.progress;
    call->statistics[ASHLAR_STATISTIC_TILE] = 0;
}

bool grid_require_full_rank(struct grid_call *g, const struct cyclic *a)
{
    int64_t n = a->cols;
    struct grid_probe p = {rank_probe_make(&g->call, a->rows, n), g,
                           .problem = {&triangular_solve, .upper = true, .a = cyclic_top(a, n)},
                           call_allocate(&g->call, 4 * n * (int64_t)sizeof(double))};
    if (grid_agree(g)) {
        int64_t rows = p.problem.a.local.rows;
        struct axis across = {1, a->axes[COLS].processes, 0, a->axes[COLS].me};
        struct view x =
            view_of(g->call.precision, p.pooled + 2 * n, rows, across.me == 0, max64(rows, 1));
        p.probe.solve = solve_on_grid;
        p.problem.b = (struct cyclic){n, 1, {a->axes[ROWS], across}, .local = x};
        check_rank(&p);
    }
    free(p.probe.norms);
    free(p.pooled);
    return !g->call.status;
}
