/* A QR panel from matrix products: Cholesky QR twice, and then Householder's V and T from Q
 * (Ballard and others).
 *
 *     A D = Q1 L1^H,  Q1 = Q L2^H,  Q - [S; 0] = V U,  T = -U S V1^-H,  R = S L2^H L1^H D^-1
 *
 * D scales the columns by powers of two, so that no square overflows or vanishes. */
#include "kernels_gpu/blas.h"
#include "kernels_gpu/launch.h"
#include "kernels_gpu/methods.h"
#include "kernels_gpu/solver.h"

/* With fewer rows under its square, the last steps of the LU magnify Q's loss of orthogonality. */
enum { LEAST_TAIL = 4 };

struct panel {
    const struct executor *x;
    struct view a;
    struct view largest, below; /* vectors: of A's columns, and of V's under the diagonal */
    struct view l1, l2, lu;

    /* A is not written until the guard has passed, so its rows go through here. If they do not all
     * fit, each pass makes them again. */
    struct view chunk;
    int64_t first; /* the row of A that the chunk starts with, or -1 */
    bool solved;   /* it holds Q1, and not A D */
};

static struct view l_adjoint(struct view l)
{
    return view_adjoint(view_shaped(l, SHAPE_LOWER));
}

static struct view vector_in_scratch(struct executor *x, int64_t count)
{
    return view_of(PRECISION_D, scratch_view(x, PRECISION_D, count, 1).data, 1, count, 1);
}

static bool lay_out(struct panel *p, struct executor *x)
{
    enum precision precision = p->a.precision;
    int64_t n = p->a.cols, line = padded_ld(precision, 1);
    p->largest = vector_in_scratch(x, n);
    p->below = vector_in_scratch(x, n);
    p->l1 = scratch_view(x, precision, n, n);
    p->l2 = scratch_view(x, precision, n, n);
    p->lu = scratch_view(x, precision, n, n);
    int64_t ld = (x->scratch_end - x->scratch) / element_bytes(precision) / n / line * line;
    p->chunk = view_of(precision, x->scratch, min64(ld, p->a.rows), n,
                       min64(ld, padded_ld(precision, p->a.rows)));
    return ld >= n;
}

/* Rows of A D or, if `solved`, of Q1. */
static struct view rows_from(struct panel *p, int64_t first, bool solved)
{
    struct view rows = view_rows(p->chunk, 0, min64(p->chunk.rows, p->a.rows - first));
    if (p->first != first) {
        LAUNCH(p->x->stream, convert, segments(rows), view_rows(p->a, first, rows.rows), rows,
               p->largest, 1, 1);
        p->solved = false;
    }
    if (solved && !p->solved)
        blas_trsm(p->x, l_adjoint(p->l1), rows);
    p->first = first;
    p->solved = solved;
    return rows;
}

/* By gemm, which unlike herk shares a long sum among multiprocessors. Heavy rows come first by
 * custom, and the squares of light ones would vanish one by one beside theirs. So the first rows of
 * Q1, whose sums decide how orthogonal Q is, are summed apart. */
static void gram(struct panel *p, bool solved, struct view g)
{
    for (int64_t first = 0; first < p->a.rows; first += p->chunk.rows) {
        struct view rows = rows_from(p, first, solved);
        int64_t apart = solved && first == 0 && rows.rows > g.cols ? g.cols : 0;
        struct view top = view_rows(rows, 0, apart),
                    rest = view_rows(rows, apart, rows.rows - apart);
        blas_gemm(p->x, 1, view_adjoint(rest), rest, first > 0, g);
        if (apart)
            blas_gemm(p->x, 1, view_adjoint(top), top, 1, g);
    }
}

static void find_largest(const struct executor *x, struct view first, struct view rest,
                         struct view results)
{
    blas_clear(x, view_of(PRECISION_D, results.data, results.cols, 1, results.cols));
    LAUNCH(x->stream, largest, segments(first), first, results);
    LAUNCH(x->stream, largest, segments(rest), rest, results);
}

static bool factor_gram(const struct executor *x, struct view g)
{
    solver_potrf(x, g);
    stream_drain(x->stream);
    return !stream_failure(x->stream) && solver_pivot(x->stream) == 0;
}

/* Within 1/2 in the Frobenius norm. Q1's condition is then under 2, and Q is orthonormal to a few
 * roundings. */
static bool is_near_identity(const struct executor *x, struct view g)
{
    struct view sums = solver_results(x->stream, g.cols);
    LAUNCH(x->stream, distance, ((struct grid){g.cols, segments(g).threads, 1}), g, sums);
    const double *collected = solver_collect(x->stream, g.cols);
    double total = 0;
    for (int64_t j = 0; collected && j < g.cols; j++)
        total += collected[j];
    return collected && total <= 0.25;
}

static bool orthogonalize(struct panel *p)
{
    find_largest(p->x, p->a, view_cols(p->a, 0, 0), p->largest);
    gram(p, false, p->l1);
    if (!factor_gram(p->x, p->l1))
        return false;
    gram(p, true, p->l2);
    return is_near_identity(p->x, p->l2) && factor_gram(p->x, p->l2);
}

static void signed_lu(const struct executor *x, struct view a)
{
    if (a.cols <= LU_ORDER) {
        struct grid grid = {1, (unsigned)a.cols, (unsigned)ceil_div(a.cols, 4)};
        LAUNCH(x->stream, signed_lu, grid, a);
        return;
    }
    int64_t n1 = round_up(a.cols / 2, LU_ORDER), n2 = a.cols - n1;
    struct view a11 = view_block(a, 0, 0, n1, n1), a12 = view_block(a, 0, n1, n1, n2);
    struct view a21 = view_block(a, n1, 0, n2, n1), a22 = view_block(a, n1, n1, n2, n2);
    signed_lu(x, a11);
    blas_trsm(x, view_adjoint(view_unit(a11, SHAPE_LOWER)), view_adjoint(a12));
    blas_trsm(x, view_shaped(a11, SHAPE_UPPER), a21);
    blas_gemm(x, -1, a21, a12, 1, a22);
    signed_lu(x, a22);
}

/* V's tail is Q1 L2^-H U^-1. Both triangles are well conditioned, so one product by their inverse
 * is as accurate as two solves. */
static void form_v(struct panel *p, struct view inverse)
{
    int64_t n = p->a.cols;
    blas_copy(p->x, view_rows(rows_from(p, 0, true), 0, n), p->lu);
    blas_trsm(p->x, l_adjoint(p->l2), p->lu);
    signed_lu(p->x, p->lu);
    blas_clear(p->x, view_unit(inverse, SHAPE_FULL));
    blas_trsm(p->x, l_adjoint(p->l2), inverse);
    blas_trsm(p->x, view_shaped(p->lu, SHAPE_UPPER), inverse);
    for (int64_t first = 0; first < p->a.rows; first += p->chunk.rows) {
        struct view rows = rows_from(p, first, true);
        int64_t skipped = first ? 0 : n, count = rows.rows - skipped;
        if (count > 0)
            blas_gemm(p->x, 1, view_rows(rows, skipped, count), inverse, 0,
                      view_rows(p->a, first + skipped, count));
    }
}

/* L in full, zeros included. */
static struct view expanded(const struct executor *x, struct view l, struct view to)
{
    blas_clear(x, to);
    passes_convert(x, view_shaped(l, SHAPE_LOWER), to, 1, 1);
    return to;
}

bool panel_geqrt(const struct executor *outer, struct view a, struct view t, struct view head)
{
    struct executor x = *outer;
    struct panel p = {.x = &x, .a = a, .first = -1};
    if (a.rows < a.cols + LEAST_TAIL || !lay_out(&p, &x) || !orthogonalize(&p))
        return false;
    form_v(&p, head);

    struct view r = p.l1, v1 = view_unit(p.lu, SHAPE_LOWER);
    blas_gemm(&x, 1, view_adjoint(expanded(&x, p.l2, t)), view_adjoint(expanded(&x, p.l1, head)), 0,
              r);
    LAUNCH(x.stream, begin_t, segments(t), t, p.lu);
    blas_trsm(&x, view_adjoint(v1), t);
    find_largest(&x, v1, view_rows(a, a.cols, a.rows - a.cols), p.below);
    LAUNCH(x.stream, finish_panel, segments(t), view_rows(a, 0, a.cols), head, t, p.lu, r,
           p.largest, p.below);
    return true;
}
