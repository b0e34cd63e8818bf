#include "tools/ashlar/solve/solver.h"

#include "tools/ashlar/solve/refinement.h"
#include "tools/common/progress.h"

#include <float.h>

/* Half the digits are safe: another scaling is not worth another factorization. */
static const double good_condition = 1e8;

/* Rounding leaves an exactly singular matrix a condition number of about 1 / eps, and less when
 * its columns are long. */
double singular_condition(const struct matrix *a)
{
    return 1 / (4 * DBL_EPSILON * sqrt(fmax(1, (double)a->rows) / fmax(1, (double)a->columns)));
}

/* How many of B's columns are refined together. */
static double columns_at_once(double m, double n, double right_hand_sides)
{
    return fmin(right_hand_sides, fmax(4, floor(0x1p19 / (m + n + 1))));
}

double solver_memory(double m, double n, double right_hand_sides, bool is_complex)
{
    const double entries = 2 * m * n + 4 * fmax(m, n) * right_hand_sides;
    return entries * (is_complex ? 16 : 8) +
           (m + n) * (48 + 112 * columns_at_once(m, n, right_hand_sides));
}

long double residual_norm(const struct system *system, const struct matrix *x)
{
    const int64_t count = x->columns;
    const int64_t step =
        (int64_t)columns_at_once((double)system->a.rows, (double)system->a.columns, (double)count);
    long double sum = 0;
    for (int64_t first = 0; first < count; first += step) {
        struct iterate z = iterate_make(system, first, count - first < step ? count - first : step);
        sum += iterate_misfit(&z, x);
        iterate_free(&z);
    }
    return sqrtl(sum);
}

/* Whether some rows depend on each other although they are so heavy that their rounding errors
 * outweigh the light ones. A right-hand side in those rows then leaves a residual in them alone. */
static bool heavy_rows_are_dependent(const struct scaled_factors *s)
{
    const int64_t m = s->f.factors.rows, *place = s->scaling.place;
    /* The weight that such a row has lost. Its roundings were then 2^-7 of a light row. */
    const int least_cut = DBL_MANT_DIG - 7 - MOST_WEIGHT;
    struct matrix w = matrix_random(m + s->f.factors.columns, 1, s->f.factors.is_complex);
    for (int64_t i = 0; i < w.rows; i++)
        if (i >= m || -s->scaling.row[i] < least_cut)
            set_entry(&w, place[i], 0, 0);
    factorization_solve(&s->f, &w);
    double sums[2] = {0};
    for (int64_t i = 0; i < m; i++)
        sums[-s->scaling.row[i] >= least_cut] += modulus(entry(&w, place[i], 0));
    matrix_free(&w);
    return sums[1] > 0x1p-20 + 0x1p10 * sums[0];
}

/* Weights spoil a condition number as a test of the rank, so with them a `known` one stands, unless
 * they cannot account for it. */
static struct scaled_factors factor(const struct matrix *a, enum method method,
                                    enum scaling_kind kind, double known)
{
    struct scaled_factors s = {.scaling = equilibrate(a, kind)};
    s.f = factorize(method, scaled_copy(a, s.scaling));
    s.condition = factorization_condition(&s.f);
    if (a->rows > a->columns) {
        s.is_unweighted = kind == SCALE_ROWS_FIRST || kind == SCALE_GEOMETRIC;
        s.may_be_unequal =
            !s.is_unweighted && (kind == SCALE_AS_GIVEN || s.condition >= good_condition);
        if (kind == SCALE_AS_GIVEN && ldexp(s.condition, -s.scaling.weight) < singular_condition(a))
            s.condition = heavy_rows_are_dependent(&s) ? INFINITY : fmin(s.condition, known);
    }
    return s;
}

static struct solution attempt(const struct system *system, enum method method,
                               enum scaling_kind kind, double known)
{
    const struct matrix *a = &system->a;
    struct scaled_factors s = factor(a, method, kind, known);
    struct solution solution = {.condition = s.condition, .pivot = s.f.pivot, .run = s.f.run};
    const int64_t sides = system->b.columns;
    if (s.condition < singular_condition(a))
        solution.x =
            matrix_zeros(system->trans == 'N' ? a->columns : a->rows, sides, a->is_complex);
    progress_phase("solving");
    int64_t step = (int64_t)columns_at_once((double)a->rows, (double)a->columns, (double)sides);
    for (int64_t first = 0; first < sides && is_sound(&solution);) {
        const int64_t count = sides - first < step ? sides - first : step;
        const double residual = refine(system, &s, first, count, &solution.x);
        if (is_rounding_error(residual) || count == 1)
            solution.residual = fmax(solution.residual, residual), first += count;
        else
            step = 1; /* a column alone gets more precise sums */
    }
    factorization_free(&s.f);
    scaling_free(&s.scaling);
    return solution;
}

struct solution solve_by_cholesky(const struct system *system)
{
    return attempt(system, METHOD_CHOLESKY, SCALE_DIAGONAL, INFINITY);
}

/* The verdict does not depend on the scaling, so a poor one costs only time. */
struct solution solve_by(enum method method, const struct system *system)
{
    struct solution best = attempt(system, method, SCALE_COLUMNS, INFINITY);
    if (is_sound(&best) && best.condition < good_condition)
        return best;
    enum scaling_kind kind = SCALE_ROWS_FIRST;
    do {
        struct solution other = attempt(system, method, kind, best.condition);
        const bool is_better = is_sound(&other) != is_sound(&best)
                                   ? is_sound(&other)
                                   : other.condition < best.condition;
        matrix_free(is_better ? &best.x : &other.x);
        best = is_better ? other : best;
    } while (!is_sound(&best) && kind++ < SCALE_AS_GIVEN);
    return best;
}

/* LU's errors grow with its elements, and may hide that A is singular. */
bool needs_no_qr(const struct system *system, const struct solution *solution)
{
    return is_sound(solution) && 0x1p10 * solution->condition < singular_condition(&system->a);
}
