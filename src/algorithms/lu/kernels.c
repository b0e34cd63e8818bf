#include "algorithms/lu/kernels.h"

void lu_exchange_and_solve(const struct executor *x, struct view l, struct view pivots,
                           struct view a)
{
    x->ops->laswp(x, a, pivots, false);
    x->ops->trsm(x, view_adjoint(view_unit(l, SHAPE_LOWER)), view_adjoint(view_rows(a, 0, l.rows)));
}

void lu_by_halves(const struct executor *x, struct view a, struct view pivots)
{
    if (a.cols <= GETF2_COLS) {
        x->ops->getf2(x, a, pivots);
        return;
    }
    int64_t n1 = first_half_of_panel(a.cols), n2 = a.cols - n1, m2 = a.rows - n1;
    struct view right = view_cols(a, n1, n2), first = view_cols(pivots, 0, n1);
    lu_by_halves(x, view_cols(a, 0, n1), first);
    lu_exchange_and_solve(x, view_diagonal_block(a, 0, n1), first, right);
    struct view l21 = view_block(a, n1, 0, m2, n1), a22 = view_rows(right, n1, m2);
    op_gemm(x, -1, l21, view_rows(right, 0, n1), 1, a22);
    lu_by_halves(x, a22, view_cols(pivots, n1, n2));
    x->ops->laswp(x, l21, view_cols(pivots, n1, n2), false);
}

static int64_t run_getrf(const struct executor *x, const struct task *task)
{
    struct view a = task->operand[0], pivots = task->operand[1], room = task->operand[2];
    if (x->methods & FAST_PANELS && x->ops->getrf(x, a, pivots))
        return 0;
    if (view_is_empty(room)) {
        lu_by_halves(x, a, pivots);
        return 0;
    }
    struct view copy =
        view_of(a.precision, room.data, a.rows, a.cols, padded_ld(a.precision, a.rows));
    op_copy(x, a, copy);
    lu_by_halves(x, copy, pivots);
    op_copy(x, copy, a);
    return 0;
}

static int64_t run_gessm(const struct executor *x, const struct task *task)
{
    struct view a = view_adjoint(task->operand[0]);
    a.rows += task->operand[1].rows;
    lu_exchange_and_solve(x, task->operand[2], task->operand[3], a);
    return 0;
}

static double cost_of_panel(const struct task *task)
{
    double m = (double)task->operand[0].rows, n = (double)task->operand[0].cols;
    return n * n * (m / 2 - n / 6);
}

const struct kernel getrf_kernel = {"GETRF",      WORK_GETRF,       KERNEL_CRITICAL | KERNEL_SOLVER,
                                    .outputs = 3, .run = run_getrf, .cost = cost_of_panel};
const struct kernel gessm_kernel = {"GESSM", WORK_TRSM, .outputs = 2, .run = run_gessm,
                                    .cost = cost_by_triangle};
