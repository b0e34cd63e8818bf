#include "algorithms/qr/kernels.h"

#include "algorithms/qr/householder.h"
#include "base/primitives/operations.h"

static int64_t run_geqrt(const struct executor *x, const struct task *task)
{
    householder_factor(x, task->operand[0], task->operand[1], task->operand[2]);
    return 0;
}

/* Householder QR keeps the zeros under R's diagonal, so a plain QR of the stack gives V = [I; V2].
 * That serves the GPU too, where there is no tpqrt. */
static void factor_stack(const struct executor *outer, struct view r, struct view below,
                         struct view t, struct view v2)
{
    struct executor x = *outer;
    int64_t n = r.cols;
    struct view stack = scratch_view(&x, r.precision, n + below.rows, n);
    struct view head = scratch_view(&x, r.precision, n, n);
    struct view top = view_rows(stack, 0, n), bottom = view_rows(stack, n, below.rows);
    x.ops->clear(&x, stack);
    op_copy(&x, view_shaped(r, SHAPE_UPPER), top);
    op_copy(&x, below, bottom);
    householder_factor(&x, stack, t, head);
    op_copy(&x, view_shaped(top, SHAPE_UPPER), r);
    op_copy(&x, bottom, v2);
}

static int64_t run_tsqrt(const struct executor *x, const struct task *task)
{
    factor_stack(x, task->operand[0], task->operand[2], task->operand[1], task->operand[2]);
    return 0;
}

static int64_t run_ttqrt(const struct executor *x, const struct task *task)
{
    factor_stack(x, task->operand[0], view_shaped(task->operand[3], SHAPE_UPPER), task->operand[1],
                 task->operand[2]);
    return 0;
}

static int64_t run_larft(const struct executor *x, const struct task *task)
{
    struct view t = task->operand[0], head = task->operand[1], v = task->operand[2];
    op_expand(x, view_unit(view_rows(v, 0, v.cols), SHAPE_LOWER), head);
    householder_form_t(x, head, view_rows(v, v.cols, v.rows - v.cols), t);
    return 0;
}

static int64_t run_apply(const struct executor *x, const struct task *task)
{
    const struct view *operand = task->operand;
    struct reflector h = {operand[2], operand[3], operand[4], operand[5]};
    householder_apply(x, &h, operand[0], operand[1]);
    return 0;
}

/* The rows to eliminate are GEQRT's first operand, and the other kernels' third. */
static double cost_of_panel(const struct task *task)
{
    struct view panel = task->operand[task->kernel == &geqrt_kernel ? 0 : 2];
    return (double)panel.rows * (double)panel.cols * (double)panel.cols;
}

static double cost_of_apply(const struct task *task)
{
    struct view top = task->operand[0];
    return (double)(top.rows + 2 * task->operand[1].rows) * (double)top.rows * (double)top.cols;
}

enum { PANEL = KERNEL_CRITICAL | KERNEL_SOLVER };

const struct kernel geqrt_kernel = {"GEQRT",      WORK_GEQRT,       PANEL,
                                    .outputs = 3, .run = run_geqrt, .cost = cost_of_panel};
const struct kernel tsqrt_kernel = {"TSQRT",      WORK_GEQRT,       PANEL,
                                    .outputs = 3, .run = run_tsqrt, .cost = cost_of_panel};
const struct kernel ttqrt_kernel = {"TTQRT",      WORK_GEQRT,       PANEL,
                                    .outputs = 3, .run = run_ttqrt, .cost = cost_of_panel};
const struct kernel larft_kernel = {"LARFT",      WORK_GEQRT,       KERNEL_CRITICAL,
                                    .outputs = 2, .run = run_larft, .cost = cost_of_panel};
const struct kernel larfb_kernel = {"LARFB",      WORK_SSRFB,       KERNEL_FOLLOWS,
                                    .outputs = 2, .run = run_apply, .cost = cost_of_apply};
const struct kernel ssrfb_kernel = {"SSRFB", WORK_SSRFB, .outputs = 2, .run = run_apply,
                                    .cost = cost_of_apply};
const struct kernel ttmqr_kernel = {"TTMQR", WORK_SSRFB, .outputs = 2, .run = run_apply,
                                    .cost = cost_of_apply};

int64_t stacked_scratch_bytes(enum precision precision, int64_t width, int64_t rows)
{
    return scratch_view_bytes(precision, width + rows, width) +
           scratch_view_bytes(precision, width, width);
}
