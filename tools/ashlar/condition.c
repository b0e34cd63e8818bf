/* Hager's estimate of |M^-1|_1 with Higham's safeguards. M is A, or W^-1 R for row sizes W. */
#include "condition.h"

#include "progress.h"

#include <stddef.h>

/* |W^-1 R|_1, or infinity if R is exactly singular. */
static double triangle_norm(const struct matrix *r, const double *row_sizes)
{
    double norm = 0;
    for (int64_t j = 0; j < r->columns; j++) {
        double sum = 0;
        for (int64_t i = 0; i <= j; i++)
            sum += modulus(entry(r, i, j)) / (row_sizes ? row_sizes[i] : 1);
        norm = entry(r, j, j) == 0 ? INFINITY : fmax(norm, sum);
    }
    return norm;
}

static void weigh(struct matrix *x, const double *row_sizes)
{
    for (int64_t i = 0; row_sizes && i < x->rows; i++)
        set_entry(x, i, 0, entry(x, i, 0) * row_sizes[i]);
}

/* x = op(M)^-1 x. Returns its 1-norm, which is infinite after any overflow. */
static double apply_inverse(const struct factorization *f, const double *row_sizes, char trans,
                            struct matrix *x)
{
    weigh(x, trans == 'N' ? row_sizes : NULL);
    (f->run.method == METHOD_QR ? factorization_solve_r : factorization_solve)(f, trans, x);
    weigh(x, trans == 'C' ? row_sizes : NULL);
    return matrix_is_finite(x) ? matrix_norm(x) : INFINITY;
}

static void replace_by_signs(struct matrix *x)
{
    for (int64_t i = 0; i < x->rows; i++)
        set_entry(x, i, 0, entry(x, i, 0) == 0 ? 1 : entry(x, i, 0) / modulus(entry(x, i, 0)));
}

/* The unit vector at the largest entry. */
static void replace_by_vertex(struct matrix *x)
{
    int64_t largest = 0;
    for (int64_t i = 1; i < x->rows; i++)
        if (modulus(entry(x, i, 0)) > modulus(entry(x, largest, 0)))
            largest = i;
    matrix_fill(x, 0);
    set_entry(x, largest, 0, 1);
}

/* Climbs |M^-1 x|_1 over the unit ball along its gradient, M^-H sign(M^-1 x). */
static double climb(const struct factorization *f, const double *row_sizes, struct matrix *x)
{
    matrix_fill(x, 1 / (double)x->rows);
    double best = apply_inverse(f, row_sizes, 'N', x);
    for (int step = 0; step < 4 && isfinite(best); step++) {
        replace_by_signs(x);
        if (isinf(apply_inverse(f, row_sizes, 'C', x)))
            return INFINITY;
        replace_by_vertex(x);
        const double norm = apply_inverse(f, row_sizes, 'N', x);
        if (norm <= best)
            break;
        best = norm;
    }
    return best;
}

double estimate_condition(const struct factorization *f, const double *row_sizes)
{
    const int64_t n = f->factors.columns;
    if (n == 0)
        return 1;
    progress_phase("estimating the condition");
    const double norm =
        f->run.method == METHOD_QR ? triangle_norm(&f->factors, row_sizes) : f->norm;
    if (f->pivot || !isfinite(norm))
        return INFINITY;
    struct matrix x = matrix_zeros(n, 1, f->factors.is_complex);
    const double climbed = climb(f, row_sizes, &x);

    /* Alternating signs and growing sizes catch the matrices that mislead the climb. */
    for (int64_t i = 0; i < n; i++)
        set_entry(&x, i, 0, (i % 2 ? -1 : 1) * (1 + (double)i / (double)n));
    const double size = matrix_norm(&x);
    const double alternating = apply_inverse(f, row_sizes, 'N', &x) / size;
    matrix_free(&x);
    return norm * fmax(climbed, alternating);
}
