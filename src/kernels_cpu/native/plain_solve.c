/* B = B T^-1 in place, with vectors down B's columns. A step subtracts the columns that are done
 * from a few more, and then solves for those. */
#include "kernels_cpu/native/plain.h"

enum { STEP = 4 };

/* T's diagonal block and B's columns of one step. Where T is lower, both run backwards. */
struct step {
    scalar t[STEP][STEP]; /* by columns, with reciprocals on the diagonal */
    scalar *b;
    int64_t rows, ld;
    bool unit;
};

/* NaN in the spare lanes raises no flag. */
SPECIALIZED void solve_vector(const struct step *s, int cols, int64_t row, bool whole)
{
    lane_mask mask = scalars_between(0, s->rows - row);
    vec x[STEP];
    UNROLLED
    for (int j = 0; j < cols; j++) {
        scalar *b = s->b + row + j * s->ld;
        x[j] = whole ? vec_load(b)
                     : (vec)((vec_bits)vec_load_masked(b, mask) | lanes_from(s->rows - row));
        UNROLLED
        for (int k = 0; k < j; k++)
            x[j] = vec_scale_add(x[k], -s->t[j][k], x[j]);
        x[j] = s->unit ? x[j] : vec_scale(x[j], s->t[j][j]);
        if (whole)
            vec_store(b, x[j]);
        else
            store_first(b, s->rows - row, x[j]);
    }
}

/* `first` is the step's first column in the order of solving. */
SPECIALIZED void solve_step(const struct view *t, const struct view *b, int64_t first, int cols)
{
    int64_t direction = t->shape == SHAPE_UPPER ? 1 : -1;
    int64_t down = direction * (t->adjoint ? t->ld : 1),
            across = direction * (t->adjoint ? 1 : t->ld);
    const scalar *corner = elements(*t) + first * (t->ld + 1);
    struct step s;
    s.b = elements(*b) + first * b->ld;
    s.rows = b->rows;
    s.ld = direction * b->ld;
    s.unit = t->unit;
    UNROLLED
    for (int j = 0; j < cols; j++) {
        UNROLLED
        for (int k = 0; k <= j; k++) {
            scalar z = k == j && s.unit ? 1 : corner[k * down + j * across];
            z = t->adjoint ? conjugate(z) : z;
            s.t[j][k] = k == j && !s.unit ? inverse(z) : z;
        }
    }
    int64_t row = 0;
    for (; row + WIDTH <= s.rows; row += WIDTH)
        solve_vector(&s, cols, row, true);
    if (row < s.rows)
        solve_vector(&s, cols, row, false);
}

/* The odd columns go first, while there is little to subtract. */
bool plain_solve(const struct view *t, const struct view *b)
{
    for (int64_t j = 0; !t->unit && j < t->rows; j++)
        if (!is_invertible(elements(*t)[j * (t->ld + 1)]))
            return false;
    bool forward = t->shape == SHAPE_UPPER;
    struct plain_block q;
    q.rows = b->rows;
    q.a_step = q.c_step = b->ld;
    q.b_step = t->adjoint ? t->ld : 1;
    q.b_next = t->adjoint ? 1 : t->ld;
    q.alpha = -1;
    q.beta = 1;
    q.has_bands = q.conjugate_a = false;
    q.conjugate_b = t->adjoint;
    for (q.depth = 0; q.depth < t->rows; q.depth += q.cols) {
        int64_t left = t->rows - q.depth;
        q.cols = left % STEP == 0 ? STEP : left % 2 ? 1 : 2;
        int64_t col = forward ? q.depth : left - q.cols, done = forward ? 0 : left;
        q.a = elements(*b) + done * b->ld;
        q.b = elements(*t) + done * q.b_step + col * q.b_next;
        q.c = elements(*b) + col * b->ld;
        if (q.depth)
            plain_outer(&q);
        int64_t first = forward ? col : left - 1;
        if (q.cols == STEP)
            solve_step(t, b, first, STEP);
        else if (q.cols == 2)
            solve_step(t, b, first, 2);
        else
            solve_step(t, b, first, 1);
    }
    return true;
}
