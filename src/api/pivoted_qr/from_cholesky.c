/* With R = L^H and Q = A R^-1, the reflectors come from Q - [D; 0] = V U, as for a chunked panel.
 * Then tau is the diagonal of -U D, R becomes D R, and V's lower rows are A's times (U R)^-1. */
#include "api/pivoted_qr/from_cholesky.h"

#include "algorithms/qr/householder.h"
#include "base/element.h"
#include "base/stack.h"

/* The squares are worked on by one thread. */
enum { LEAST_ASPECT = 32 };

/* Q's loss of orthogonality is plain QR's times the mean of 1 / sigma^2, over the singular values
 * of A with its columns scaled to norm 1. */
#define MOST_LOSS 5.0

struct rebuild {
    struct partial_qr *f;
    struct view l, r, lu, signs, w;
    bool is_done; /* and then w is U R */
};

bool may_finish_from_cholesky(const struct partial_qr *f)
{
    struct view rest = trailing_part(f);
    return f->a.cols == f->cols && rest.rows >= LEAST_ASPECT * rest.cols;
}

/* That mean is |N R^-1|^2 / n in the Frobenius norm, for the norms N. */
static bool is_nearly_orthogonal(const struct rebuild *b)
{
    const struct host *host = b->f->host;
    double *norms = b->f->norms + b->f->done, sum = 0;
    host->kernels->measure(&b->r, norms);
    host->x.ops->clear(&host->x, b->w);
    for (int64_t j = 0; j < b->w.cols; j++)
        element_set(b->w, j, j, norms[j]);
    host->x.ops->trsm(&host->x, view_shaped(b->r, SHAPE_UPPER), b->w);
    host->kernels->measure(&b->w, norms);
    for (int64_t j = 0; j < b->w.cols; j++)
        sum += norms[j] * norms[j];
    return sum <= MOST_LOSS * (double)b->w.cols;
}

static double complex tau_of(const struct rebuild *b, int64_t j)
{
    return -element_get(b->lu, j, j) * element_get(b->signs, j, j);
}

/* A tau of 2 may be of a column that is already reduced, to which LAPACK gives 0. */
static void rebuild_top(void *argument)
{
    struct rebuild *b = argument;
    const struct executor *x = &b->f->host->x;
    int64_t n = b->l.rows;
    struct view top = view_rows(trailing_part(b->f), 0, n), r = view_shaped(b->r, SHAPE_UPPER);
    op_expand(x, view_adjoint(b->l), b->r);
    if (!is_nearly_orthogonal(b))
        return;
    op_copy(x, top, b->lu);
    x->ops->trsm(x, r, b->lu);
    x->ops->clear(x, b->signs);
    householder_lu_with_signs(x, b->lu, b->r, b->signs);
    for (int64_t j = 0; j < n; j++)
        if (creal(tau_of(b, j)) >= 1.999)
            return;
    for (int64_t j = 0; j < n; j++)
        element_set(b->f->tau, b->f->done + j, 0, tau_of(b, j));
    op_expand(x, view_shaped(b->lu, SHAPE_UPPER), top);
    op_gemm(x, 1, view_shaped(top, SHAPE_UPPER), r, 0, b->w);
    op_gemm(x, 1, view_shaped(b->signs, SHAPE_UPPER), r, 0, top);
    op_copy(x, view_unit(b->lu, SHAPE_LOWER), top);
    b->is_done = true;
}

bool finish_from_cholesky(struct partial_qr *f, struct view l, struct view work)
{
    struct view rest = trailing_part(f);
    int64_t n = rest.cols;
    struct rebuild b = {f,
                        l,
                        view_cols(work, 0, n),
                        view_cols(work, n, n),
                        view_cols(work, 2 * n, n),
                        .w = view_cols(work, 3 * n, n)};
    ashlar_private_run_deep(rebuild_top, &b);
    if (b.is_done) {
        solve_triangle(f->host, view_adjoint(view_shaped(b.w, SHAPE_UPPER)),
                       view_adjoint(view_rows(rest, n, rest.rows - n)));
        f->done += n;
    }
    return b.is_done;
}
