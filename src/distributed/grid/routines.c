/* Cholesky and QR on a grid: the tile algorithms, run on the whole matrices. */
#include "distributed/grid/routines.h"

#include <stdlib.h>

#include "algorithms/cholesky/cholesky.h"
#include "algorithms/level3/triangular.h"
#include "api/headroom.h"
#include "api/passes.h"
#include "distributed/grid/safeguards.h"

/* An upper triangle is factored as its adjoint, on the transposed grid. */
static struct cyclic as_lower(struct cyclic a, bool is_upper)
{
    if (is_upper)
        a = (struct cyclic){
            a.cols, a.rows, {a.axes[COLS], a.axes[ROWS]}, view_adjoint(a.local), true};
    a.local.shape = SHAPE_LOWER;
    return a;
}

/* The solve is first started and left empty, so that it has its memory before A is written. */
static void factor_and_solve(struct grid_call *g, enum cholesky_steps steps, bool is_upper,
                             struct cyclic a, struct cyclic b)
{
    struct grid_problem factoring = {&cholesky, .a = as_lower(a, is_upper)};
    struct grid_problem solving = {&cholesky_solve, .upper = is_upper, .a = a, .b = b};
    if (steps == GRID_POTRS)
        grid_prepare_to_solve(g, &a);
    if (steps == GRID_POSV && b.cols > 0 && grid_start(g, &solving)) {
        grid_finish(g);
        g->call.settings.progress.cost *= 1 + (double)a.rows / 6 / (double)b.cols;
        g->call.statistics[ASHLAR_STATISTIC_TILE] = 0; /* so that it is the factorization's */
    }
    if (steps & GRID_POTRF && !g->call.status && grid_start(g, &factoring))
        grid_run(g);
    if (b.cols > 0 && !g->call.status && grid_start(g, &solving))
        grid_run(g);
}

ashlar_status ashlar_private_grid_cholesky(struct network *network, enum precision precision,
                                           enum cholesky_steps steps, char uplo, int64_t n,
                                           int64_t nrhs, struct cyclic_array a,
                                           struct cyclic_array b, int64_t *pivot)
{
    static const char *const names[] = {
        [GRID_POTRF] = "potrf (MPI)", [GRID_POTRS] = "potrs (MPI)", [GRID_POSV] = "posv (MPI)"};
    struct grid_call g;
    if (grid_begin(&g, network, precision, names[steps])) {
        uplo = check_letter(&g.call, "uplo", uplo, "LU");
        check_size(&g.call, "n", n);
        check_size(&g.call, "nrhs", nrhs);
        struct cyclic l = grid_check_a(&g, a, n, n), x = {0};
        if (steps & GRID_POTRS)
            x = grid_check_b(&g, "b", b, &l, nrhs);
        if (grid_agree_on(&g, uplo, &l, &x) && n > 0)
            factor_and_solve(&g, steps, uplo == 'U', l, x);
    }
    return grid_end(&g, pivot);
}

void ashlar_private_grid_qr_destroy(struct ashlar_mpi_qr *qr)
{
    if (qr)
        ashlar_qr_destroy(&qr->factors);
}

/* `given` is the part of the output that is set beforehand, and `shape` that of the results. */
static void reflect(struct grid_call *g, const struct grid_problem *problem, struct cyclic given,
                    const struct cyclic *output, enum shape shape)
{
    double *largest = grid_find_headroom(g, &given);
    if (largest && grid_start(g, problem)) {
        grid_scale_for_headroom(g, &given, largest, SHAPE_FULL, 1 / HEADROOM);
        grid_run(g);
        grid_scale_for_headroom(g, output, largest, shape, HEADROOM);
    }
    free(largest);
}

ashlar_status ashlar_private_grid_qr(struct network *network, enum precision precision, int64_t m,
                                     int64_t n, struct cyclic_array a, struct ashlar_mpi_qr **qr)
{
    struct grid_call g;
    struct grid_problem problem = {&qr_factor, .keep = calloc(1, sizeof *problem.keep)};
    if (grid_begin(&g, network, precision, "qr_factor (MPI)")) {
        check_size(&g.call, "m", m);
        check_size(&g.call, "n", n);
        problem.a = grid_check_a(&g, a, m, n);
        check_pointer(&g.call, "qr", qr, true);
        if (problem.keep)
            *problem.keep = (struct ashlar_mpi_qr){{.precision = precision}, problem.a};
        else
            call_fail(&g.call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the factors");
        if (grid_agree_on(&g, 0, &problem.a, &problem.b) && m > 0 && n > 0)
            reflect(&g, &problem, problem.a, &problem.a, SHAPE_UPPER);
    }
    if (qr)
        *qr = g.call.status ? NULL : problem.keep;
    if (g.call.status || !qr)
        ashlar_private_grid_qr_destroy(problem.keep);
    return grid_end(&g, NULL);
}

/* The factored matrix, with the array that has now been passed for it. */
static struct cyclic check_factors(struct grid_call *g, const struct ashlar_mpi_qr *qr,
                                   const void *data)
{
    struct network *network = g->network;
    check_pointer(&g->call, "qr", qr, true);
    struct cyclic a = qr ? qr->a : (struct cyclic){0};
    if (qr && qr->factors.precision != g->call.precision)
        call_fail(&g->call, ASHLAR_ERROR_ARGUMENT, "qr holds factors of another precision");
    if (a.axes[ROWS].processes != network->rows || a.axes[ROWS].me != network->row ||
        a.axes[COLS].processes != network->cols || a.axes[COLS].me != network->col)
        call_fail(&g->call, ASHLAR_ERROR_ARGUMENT, "qr was made on another grid");
    return grid_check_a(g,
                        (struct cyclic_array){data, true, a.axes[ROWS].block, a.axes[COLS].block,
                                              a.axes[ROWS].first, a.axes[COLS].first, a.local.ld},
                        a.rows, a.cols);
}

static void use_qr(struct grid_call *g, const struct grid_problem *problem)
{
    const struct cyclic *a = &problem->a, *b = &problem->b;
    bool solves = problem->algorithm == &qr_solve, least_norm = solves && problem->adjoint;
    if (a->cols == 0 && least_norm && !view_is_empty(b->local)) /* no equations */
        pass_clear(&g->call, b->local);
    if (a->cols == 0 || (solves && !grid_require_full_rank(g, a)) || b->rows == 0 || b->cols == 0)
        return;
    if (solves)
        grid_prepare_to_solve(g, a);
    reflect(g, problem, cyclic_top(b, least_norm ? a->cols : b->rows), b, SHAPE_FULL);
}

ashlar_status ashlar_private_grid_use_qr(struct network *network, enum precision precision,
                                         bool solves, const struct ashlar_mpi_qr *qr, char trans,
                                         int64_t cols, const void *a, struct cyclic_array b,
                                         int64_t *pivot)
{
    struct grid_call g;
    if (grid_begin(&g, network, precision, solves ? "qr_solve (MPI)" : "qr_apply (MPI)")) {
        struct grid_problem problem = {solves ? &qr_solve : &qr_apply, .factors = qr,
                                       .a = check_factors(&g, qr, a)};
        if (solves && problem.a.rows < problem.a.cols)
            call_fail(&g.call, ASHLAR_ERROR_ARGUMENT,
                      "qr holds factors of a wide matrix: factor its adjoint instead");
        problem.adjoint = check_trans(&g.call, trans);
        check_size(&g.call, solves ? "nrhs" : "n", cols);
        problem.b = grid_check_b(&g, solves ? "b" : "c", b, &problem.a, cols);
        if (grid_agree_on(&g, (char)problem.adjoint, &problem.a, &problem.b))
            use_qr(&g, &problem);
    }
    return grid_end(&g, pivot);
}
