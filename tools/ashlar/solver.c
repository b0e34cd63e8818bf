#include "solver.h"

#include "condition.h"
#include "equilibrate.h"
#include "grading.h"
#include "progress.h"

#include <float.h>
#include <stdlib.h>

/* Half the digits are safe: another scaling is not worth another factorization. */
static const double good_condition = 1e8;

/* Rounding leaves an exactly singular matrix a condition number of about 1 / eps, and less when
 * its columns are long. */
static double singular_condition(const struct matrix *a)
{
    return 1 / (4 * DBL_EPSILON * sqrt(fmax(1, (double)a->rows) / fmax(1, (double)a->columns)));
}

double solver_memory(double m, double n, double right_hand_sides, bool is_complex)
{
    const double entries = 2 * m * n + 4 * fmax(m, n) * right_hand_sides;
    return entries * (is_complex ? 16 : 8) + 32 * (m + n + right_hand_sides);
}

/* ---- One factorization, with one scaling ----------------------------------------------------- */

static void drop_overflows(struct matrix *x, struct matrix *y)
{
    for (int64_t j = 0; j < x->columns; j++)
        for (int64_t i = 0; i < x->rows; i++)
            if (!is_finite(entry(x, i, j)) && is_finite(entry(y, i, j))) {
                set_entry(x, i, j, 0);
                set_entry(y, i, j, 0);
            }
}

/* For row and column scales D and E, (D A E) Y = D B with X = E Y, or (D A E)^H Y = E B with
 * X = D Y. Frees the factors, whose room the residual needs. */
static void substitute(const struct system *system, struct scaling scaling, struct factorization *f,
                       const struct grading *grading, struct solution *solution)
{
    const bool is_adjoint = system->trans == 'C';
    int *b_rows = is_adjoint ? scaling.column : scaling.row;
    int *x_rows = is_adjoint ? scaling.row : scaling.column;
    int *shifts = centre_columns(&system->b, b_rows);
    progress_phase("solving");
    struct matrix b = scaled_copy(&system->b, (struct scaling){b_rows, shifts});
    struct matrix work = matrix_copy(&b, system->a.rows);
    if (grading->order)
        grading_solve(grading, f, system->trans, &work);
    else
        factorization_solve(f, system->trans, &work);
    factorization_free(f);
    struct matrix y = matrix_copy(&work, is_adjoint ? system->a.rows : system->a.columns);
    matrix_free(&work);

    for (int64_t j = 0; j < b.columns; j++)
        shifts[j] = -shifts[j];
    solution->x = scaled_copy(&y, (struct scaling){x_rows, shifts});
    if (system->x_is_small)
        drop_overflows(&solution->x, &y);
    struct matrix a = scaled_copy(&system->a, scaling);
    solution->residual = scaled_residual(&a, system->trans, &y, &b);
    matrix_free(&a);
    matrix_free(&b);
    matrix_free(&y);
    free(shifts);
}

static struct solution attempt(const struct system *system, enum method method,
                               struct scaling scaling, bool is_graded)
{
    struct matrix a = scaled_copy(&system->a, scaling);
    struct grading grading = is_graded ? grade(&a) : (struct grading){0};
    struct factorization f = factorize(method, a);
    struct solution solution = {
        .condition = estimate_condition(&f, grading.row_sizes), .pivot = f.pivot, .run = f.run};
    if (solution.condition < singular_condition(&system->a))
        substitute(system, scaling, &f, &grading, &solution);
    factorization_free(&f);
    grading_free(&grading);
    return solution;
}

/* ---- The choice of scaling ------------------------------------------------------------------- */

struct solution solve_by_cholesky(const struct system *system)
{
    struct scaling scaling = equilibrate(&system->a, SCALE_DIAGONAL);
    const struct solution solution = attempt(system, METHOD_CHOLESKY, scaling, false);
    scaling_free(&scaling);
    return solution;
}

/* Returns whether `other` took the place of `best`. */
static bool keep_better(struct solution *best, struct solution other)
{
    const bool is_better = other.condition < best->condition;
    matrix_free(is_better ? &best->x : &other.x);
    if (is_better)
        *best = other;
    return is_better;
}

/* No one scaling of rows and columns undoes every bad one, so each kind gets its turn while the
 * condition is poor. `scaling` is the one to beat, if any, and ends as the best one. */
static struct solution scale_both_sides(const struct system *system, struct scaling *scaling,
                                        double condition_to_beat)
{
    const struct {
        enum scaling_kind kind;
        double needed_from;
    } turns[] = {{SCALE_ROWS_FIRST, good_condition},
                 {SCALE_COLUMNS_FIRST, good_condition},
                 {SCALE_GEOMETRIC, singular_condition(&system->a)}};
    struct solution best = {.condition = condition_to_beat};
    for (int k = 0; k < 3 && best.condition >= turns[k].needed_from; k++) {
        struct scaling next = equilibrate(&system->a, turns[k].kind);
        const bool is_new = !scaling->row || !scalings_are_alike(&system->a, *scaling, next);
        if (is_new &&
            (keep_better(&best, attempt(system, METHOD_QR, next, false)) || !scaling->row)) {
            scaling_free(scaling);
            *scaling = next;
        } else
            scaling_free(&next);
    }
    return best;
}

/* Keeps the column scales, and gives all rows one scale, which puts the largest at 2^500. */
static struct solution solve_graded(const struct system *system, struct scaling scaling)
{
    int least = scaling.row[0];
    for (int64_t i = 1; i < system->a.rows; i++)
        least = scaling.row[i] < least ? scaling.row[i] : least;
    for (int64_t i = 0; i < system->a.rows; i++)
        scaling.row[i] = least + 500;
    return attempt(system, METHOD_QR, scaling, true);
}

/* Scaling the rows of a tall A changes X, unless X satisfies every equation of A X = B. It still
 * shows whether A has full rank. */
static struct solution solve_rectangular(const struct system *system, struct scaling *scaling)
{
    *scaling = equilibrate(&system->a, SCALE_COLUMNS);
    struct solution best = attempt(system, METHOD_QR, *scaling, false);
    struct solution other = scale_both_sides(system, scaling, best.condition);
    const bool has_full_rank = other.x.data != NULL;
    if (has_full_rank &&
        (system->trans == 'C' || !is_rounding_error(other.residual.of_equations))) {
        matrix_free(&other.x);
        other = solve_graded(system, *scaling);
    }
    keep_better(&best, other);
    best.is_too_graded = has_full_rank;
    return best;
}

struct solution solve_by_qr(const struct system *system)
{
    struct scaling scaling = {0};
    const struct solution solution = system->a.rows == system->a.columns
                                         ? scale_both_sides(system, &scaling, INFINITY)
                                         : solve_rectangular(system, &scaling);
    scaling_free(&scaling);
    return solution;
}
