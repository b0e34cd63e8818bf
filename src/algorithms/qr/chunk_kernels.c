#include "algorithms/qr/chunk_kernels.h"

#include "algorithms/qr/householder.h"
#include "base/element.h"
#include "base/primitives/operations.h"

static struct view scratch_square(struct executor *x, struct view model)
{
    return scratch_view(x, model.precision, model.cols, model.cols);
}

static int64_t run_chunk_qr(const struct executor *x, const struct task *task)
{
    x->ops->clear(x, task->operand[2]);
    householder_factor_apart(x, task->operand[0], task->operand[1], task->operand[2]);
    return 0;
}

/* H [M; 0] = [M; 0] - V (T V1^H M) replaces V, or its first rows. M and the product are upper. */
static void expand(const struct executor *outer, struct view v, struct view t, struct view m)
{
    struct executor x = *outer;
    struct view top = view_rows(v, 0, v.cols), partial = scratch_square(&x, v),
                y = scratch_square(&x, v);
    op_gemm(&x, 1, view_adjoint(view_shaped(top, SHAPE_LOWER)), view_shaped(m, SHAPE_UPPER), 0,
            partial);
    op_gemm(&x, 1, view_shaped(t, SHAPE_UPPER), view_shaped(partial, SHAPE_UPPER), 0, y);
    op_trmm(&x, -1, view_shaped(y, SHAPE_UPPER), v);
    x.ops->add(&x, 1, m, top);
}

/* With Q's first rows minus D = L U:  HEAD = L,  T = -U D L^-H,  and R becomes D R. */
static int64_t run_chunk_join(const struct executor *outer, const struct task *task)
{
    struct executor x = *outer;
    struct view stack = task->operand[0], t = task->operand[1], head = task->operand[2];
    struct view r = scratch_square(&x, stack), lu = scratch_square(&x, stack),
                signs = scratch_square(&x, stack);
    x.ops->clear(&x, r);
    householder_factor_apart(&x, stack, t, r);
    x.ops->clear(&x, view_unit(signs, SHAPE_FULL));
    expand(&x, stack, t, signs);

    op_copy(&x, task->operand[4], lu);
    expand(&x, lu, task->operand[5], view_rows(stack, 0, stack.cols));
    householder_lu_with_signs(&x, lu, r, signs);
    x.ops->trsm(&x, view_shaped(lu, SHAPE_UPPER), stack);

    op_expand(&x, view_shaped(lu, SHAPE_UPPER), head);
    op_gemm(&x, -1, head, signs, 0, t);
    op_expand(&x, view_unit(lu, SHAPE_LOWER), head);
    x.ops->trsm(&x, view_adjoint(view_unit(lu, SHAPE_LOWER)), t);
    op_gemm(&x, 1, signs, r, 0, task->operand[3]);
    return 0;
}

static int64_t run_chunk_expand(const struct executor *x, const struct task *task)
{
    struct view chunk = task->operand[0], top = view_rows(chunk, 0, chunk.cols);
    expand(x, chunk, task->operand[1], task->operand[2]);
    op_copy(x, task->operand[3], top);
    op_copy(x, view_shaped(task->operand[4], SHAPE_UPPER), top);
    return 0;
}

static bool is_zero(const struct executor *x, struct view v)
{
    double largest;
    x->ops->largest(x, v, 1, &largest);
    return largest == 0;
}

/* With v = e_j and tau = 2, a reflector commutes with the later ones. */
static int64_t run_chunk_tidy(const struct executor *x, const struct task *task)
{
    struct view top = task->operand[0], t = task->operand[1], tail = task->operand[2];
    for (int64_t j = 0; j < top.cols; j++) {
        double complex tau = element_get(t, j, j);
        if (creal(tau) < 1.999 || cimag(tau) != 0 ||
            !is_zero(x, view_block(top, j + 1, j, top.rows - j - 1, 1)) ||
            !is_zero(x, view_cols(tail, j, 1)))
            continue;
        for (int64_t k = 0; k < top.cols; k++) {
            element_set(t, min64(j, k), max64(j, k), 0);
            if (k >= j)
                element_set(top, j, k, 0 - element_get(top, j, k));
        }
    }
    return 0;
}

static int64_t run_chunk_project(const struct executor *x, const struct task *task)
{
    op_gemm(x, 1, task->operand[1], task->operand[2], 0, task->operand[0]);
    return 0;
}

static int64_t run_chunk_reduce(const struct executor *outer, const struct task *task)
{
    struct executor x = *outer;
    struct view parts = task->operand[0], top = task->operand[1], head = task->operand[3];
    struct view sum = scratch_view(&x, top.precision, top.rows, top.cols);
    struct view w = view_rows(parts, 0, top.rows);
    op_gemm(&x, 1, view_adjoint(head), top, 0, sum);
    for (int64_t row = 0; row < parts.rows; row += top.rows)
        x.ops->add(&x, 1, view_rows(parts, row, top.rows), sum);
    op_gemm(&x, 1, task->operand[2], sum, 0, w);
    op_gemm(&x, -1, head, w, 1, top);
    return 0;
}

/* The panel's cost is shared between its two passes. */
static double cost_of_pass(const struct task *task)
{
    struct view a = task->operand[0];
    return (double)a.rows * (double)a.cols * (double)a.cols / 2;
}

static double cost_of_tidying(const struct task *task)
{
    return (double)task->operand[0].cols;
}

static double cost_of_projection(const struct task *task)
{
    struct view c = task->operand[2];
    return (double)task->operand[0].rows * (double)c.rows * (double)c.cols;
}

static double cost_of_reduction(const struct task *task)
{
    struct view top = task->operand[1];
    return 2 * (double)top.rows * (double)top.rows * (double)top.cols;
}

const struct kernel chunk_qr_kernel = {
    "CHUNK_QR",   WORK_GEQRT,          KERNEL_CRITICAL | KERNEL_FOLLOWS,
    .outputs = 3, .run = run_chunk_qr, .cost = cost_of_pass};
const struct kernel chunk_join_kernel = {"CHUNK_JOIN",          WORK_GEQRT,
                                         KERNEL_CRITICAL,       .outputs = 4,
                                         .run = run_chunk_join, .cost = cost_of_pass};
const struct kernel chunk_expand_kernel = {"CHUNK_EXPAND",          WORK_GEQRT,
                                           KERNEL_CRITICAL,         .outputs = 1,
                                           .run = run_chunk_expand, .cost = cost_of_pass};
const struct kernel chunk_tidy_kernel = {"CHUNK_TIDY",          WORK_GEQRT,
                                         KERNEL_CRITICAL,       .outputs = 2,
                                         .run = run_chunk_tidy, .cost = cost_of_tidying};
const struct kernel chunk_project_kernel = {"CHUNK_PROJECT",          WORK_SSRFB,
                                            KERNEL_FOLLOWS,           .outputs = 1,
                                            .run = run_chunk_project, .cost = cost_of_projection};
const struct kernel chunk_reduce_kernel = {"CHUNK_REDUCE",          WORK_SSRFB,
                                           KERNEL_CRITICAL,         .outputs = 2,
                                           .run = run_chunk_reduce, .cost = cost_of_reduction};

int64_t chunk_scratch_bytes(enum precision precision, int64_t width)
{
    return 5 * scratch_view_bytes(precision, width, width) + trmm_scratch_bytes(precision, width);
}
