#include "algorithms/level3/kernels.h"

#include "base/primitives/hermitian.h"
#include "base/primitives/operations.h"

static int64_t run_potf2(const struct executor *x, const struct task *task)
{
    return x->ops->potrf(x, task->operand[0]);
}

static int64_t run_trsm(const struct executor *x, const struct task *task)
{
    struct view copy = task->operand[TASK_OPERANDS - 1];
    if (view_is_empty(copy))
        x->ops->trsm(x, task->operand[1], task->operand[0]);
    else
        x->ops->trsm_and_pack(x, task->operand[1], task->operand[0], copy);
    return 0;
}

static int64_t run_gsmm(const struct executor *x, const struct task *task)
{
    struct view c = task->operand[0], a = task->operand[1], b = task->operand[2];
    if (c.shape == SHAPE_LOWER) {
        int64_t n = c.cols;
        op_herk(x, task->alpha, view_rows(a, 0, n), 1, view_diagonal_block(c, 0, n));
        a = view_rows(a, n, a.rows - n);
        c = view_rows(c, n, c.rows - n);
    }
    op_gemm(x, task->alpha, a, b, 1, c);
    return 0;
}

static int64_t run_trmm(const struct executor *x, const struct task *task)
{
    op_trmm(x, task->alpha, task->operand[1], task->operand[0]);
    return 0;
}

/* With S the strict triangle, A = S + S^H + Re D. So A = H + H^H, where H is the mean of S + Re D
 * and S. A GPU takes that way, since it cannot mirror a triangle. */
static int64_t run_hemm(const struct executor *outer, const struct task *task)
{
    struct executor x = *outer;
    struct view a = task->operand[1];
    if (!x.stream) {
        op_hemm(&x, task->alpha, a, task->operand[2], task->operand[0]);
        return 0;
    }
    struct view half = op_expanded(&x, a);
    struct view strict = view_shaped(op_expanded(&x, a), SHAPE_FULL);
    x.ops->clear(&x, view_stored(strict));
    if (is_complex(a.precision)) /* adds zeros, and leaves the diagonal real */
        op_herk(&x, 1, view_cols(strict, 0, 1), 1, half);
    op_copy(&x, view_unit(a, SHAPE_LOWER), strict);
    x.ops->add(&x, 1, view_stored(strict), view_shaped(view_stored(half), SHAPE_FULL));
    op_gemm(&x, task->alpha / 2, half, task->operand[2], 1, task->operand[0]);
    op_gemm(&x, task->alpha / 2, view_adjoint(half), task->operand[2], 1, task->operand[0]);
    return 0;
}

/* An upper triangle's rows are solved for in parts, each from its diagonal on, since it is zero
 * before. A lower one is the adjoint of that. */
enum { TRTRI_PARTS = 4 };

static int64_t run_trtri(const struct executor *outer, const struct task *task)
{
    struct executor x = *outer;
    struct view t = task->operand[0];
    int64_t n = t.rows;
    struct view inverse = scratch_view(&x, t.precision, n, n);
    struct view identity = scratch_view(&x, t.precision, n, n);
    x.ops->clear(&x, inverse);
    x.ops->clear(&x, view_unit(identity, SHAPE_FULL));
    x.ops->add(&x, task->alpha, identity, inverse);
    struct view u = t.shape == SHAPE_UPPER ? t : view_adjoint(t);
    struct view v = t.shape == SHAPE_UPPER ? inverse : view_adjoint(inverse);
    for (int64_t i = 0, step = ceil_div(n, TRTRI_PARTS); i < n; i += step)
        x.ops->trsm(&x, view_diagonal_block(u, i, n - i),
                    view_block(v, i, i, min64(step, n - i), n - i));
    op_copy(&x, view_shaped(inverse, t.shape), t);
    return 0;
}

static int64_t run_lauum(const struct executor *outer, const struct task *task)
{
    struct executor x = *outer;
    struct view l = op_expanded(&x, task->operand[0]);
    op_herk(&x, 1, view_adjoint(l), 0, task->operand[0]);
    return 0;
}

static int64_t run_clear(const struct executor *x, const struct task *task)
{
    x->ops->clear(x, view_stored(task->operand[0]));
    return 0;
}

static int64_t run_add(const struct executor *x, const struct task *task)
{
    x->ops->add(x, 1, task->operand[1], task->operand[0]);
    return 0;
}

static int64_t run_laswp(const struct executor *x, const struct task *task)
{
    x->ops->laswp(x, task->operand[0], task->operand[1], task->alpha < 0);
    return 0;
}

static double cost_of_exchanges(const struct task *task)
{
    return 2 * (double)task->operand[1].cols * (double)task->operand[0].cols;
}

static double cost_of_triangle(const struct task *task)
{
    return area(task->operand[0]) * (double)task->operand[0].cols / 3;
}

static double cost_of_pass(const struct task *task)
{
    return area(task->operand[0]);
}

const struct kernel potf2_kernel = {"POTF2",      WORK_POTRF,       KERNEL_CRITICAL | KERNEL_SOLVER,
                                    .outputs = 1, .run = run_potf2, .cost = cost_of_triangle};
const struct kernel trsm_kernel = {"TRSM",       WORK_TRSM,       KERNEL_CRITICAL,
                                   .outputs = 1, .run = run_trsm, .cost = cost_by_triangle};
const struct kernel gsmm_kernel = {"GSMM", WORK_GEMM, .outputs = 1, .run = run_gsmm,
                                   .cost = cost_of_product};
const struct kernel trmm_kernel = {"TRMM", WORK_TRSM, .outputs = 1, .run = run_trmm,
                                   .cost = cost_by_triangle};
const struct kernel hemm_kernel = {"HEMM", WORK_GEMM, .outputs = 1, .run = run_hemm,
                                   .cost = cost_of_product};
const struct kernel trtri_kernel = {"TRTRI", WORK_POTRF, .outputs = 1, .run = run_trtri,
                                    .cost = cost_of_triangle};
const struct kernel lauum_kernel = {"LAUUM", WORK_POTRF, .outputs = 1, .run = run_lauum,
                                    .cost = cost_of_triangle};
const struct kernel clear_kernel = {"CLEAR", WORK_COPY, .outputs = 1, .run = run_clear,
                                    .cost = cost_of_pass};
const struct kernel assign_kernel = {"ASSIGN", WORK_COPY, KERNEL_COPY | KERNEL_CRITICAL,
                                     .outputs = 1, .run = run_copy};
const struct kernel add_kernel = {"ADD",        WORK_COPY,      KERNEL_CRITICAL,
                                  .outputs = 1, .run = run_add, .cost = cost_of_pass};

/* It is no KERNEL_COPY, since a run after a GPU's failure must know whether it has been done. */
const struct kernel laswp_kernel = {"LASWP",      WORK_COPY,        KERNEL_CRITICAL,
                                    .outputs = 1, .run = run_laswp, .cost = cost_of_exchanges};

int64_t level3_scratch_bytes(enum precision precision, int64_t order)
{
    return trmm_scratch_bytes(precision, order) + scratch_view_bytes(precision, order, order);
}
