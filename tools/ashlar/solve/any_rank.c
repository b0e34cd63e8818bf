/* Let M = op(A). gelsy on M itself would judge the rank in the user's units, and on a scaled copy
 * S = D_r M D_c it gives the X that is least in another norm. So it only chooses a basis J of S's
 * columns. With S = S_J C,
 *
 *     M = F G,  F = (M D_c)_J,  G = C D_c^-1,  and  X = G^+ F^+ B.
 *
 * F and G have full rank, and each solve is refined like any other. */
#include "tools/ashlar/solve/any_rank.h"

#include "tools/ashlar/solve/equilibrate.h"
#include "tools/common/failure.h"
#include "tools/common/progress.h"

#include <stdlib.h>

/* Where the singular values have no gap, a basis that passes gelsy's test may fail QR's. */
enum { TRIES = 4, TOLERANCE_STEP = 16 };

/* What is smaller than this beside another number has too few digits left in their sum. */
static const double faint = 0x1p-20;

struct basis {
    struct scaling scaling; /* of A */
    int *row, *column;      /* the same exponents, of M */
    int64_t rank, *order;   /* M's columns from 1, with the basis first */
    double tolerance;
    bool has_light_rows; /* of S */
    struct run run;
};

static void basis_free(struct basis *basis)
{
    scaling_free(&basis->scaling);
    free(basis->order);
}

/* `count` columns of S, or else of M D_c, from place `first` in the basis's order. */
static struct matrix scaled_columns(const struct system *system, const struct basis *basis,
                                    int64_t first, int64_t count, bool rows_too)
{
    const struct matrix *a = &system->a;
    struct matrix s = matrix_zeros(system->b.rows, count, a->is_complex);
    for (int64_t k = 0; k < count; k++) {
        const int64_t j = basis->order[first + k] - 1;
        for (int64_t i = 0; i < s.rows; i++)
            set_entry(
                &s, i, k,
                times_power_of_two(system->trans == 'N' ? entry(a, i, j) : conj(entry(a, j, i)),
                                   basis->column[j] + (rows_too ? basis->row[i] : 0)));
    }
    return s;
}

static int64_t unknowns_of(const struct system *system)
{
    return system->trans == 'N' ? system->a.columns : system->a.rows;
}

static bool has_light_rows(const struct matrix *s)
{
    for (int64_t i = 0; i < s->rows; i++) {
        double largest = 0;
        for (int64_t j = 0; j < s->columns && largest < faint; j++)
            largest = fmax(largest, larger_part(entry(s, i, j)));
        if (largest > 0 && largest < faint)
            return true;
    }
    return false;
}

static struct basis find_basis(const struct system *system, enum scaling_kind kind,
                               double tolerance)
{
    const int64_t m = system->b.rows, n = unknowns_of(system);
    struct basis basis = {equilibrate(&system->a, kind), .tolerance = tolerance};
    basis.row = system->trans == 'N' ? basis.scaling.row : basis.scaling.column;
    basis.column = system->trans == 'N' ? basis.scaling.column : basis.scaling.row;
    basis.order = allocate(n, sizeof *basis.order);
    for (int64_t j = 0; j < n; j++)
        basis.order[j] = j + 1;
    struct matrix s = scaled_columns(system, &basis, 0, n, true);
    basis.has_light_rows = has_light_rows(&s);
    struct matrix zeros = matrix_zeros(system->a.rows, 1, s.is_complex);
    int64_t *pivots = allocate(n, sizeof *pivots);
    progress_phase("finding the rank");
    const double start = now();
    require(CALL(&s, gelsy, ASHLAR_COL_MAJOR, m, n, 1, s.data, m, zeros.data, zeros.rows, pivots,
                 tolerance, &basis.rank));
    basis.run = run_since(start, count_flops(METHOD_QR, &system->a));
    free(basis.order);
    basis.order = pivots;
    matrix_free(&s), matrix_free(&zeros);
    return basis;
}

/* Gives back to column j of `kept` the coefficients without which an equation no longer holds to
 * its own size. True if there was one. */
static bool restore_needed(const struct system *fit, const struct matrix *c, int64_t j,
                           double tolerance, struct matrix *kept)
{
    bool restored = false;
    for (int64_t i = 0; i < fit->a.rows; i++) {
        double complex gap = entry(&fit->b, i, j);
        double size = larger_part(gap);
        for (int64_t k = 0; k < c->rows; k++) {
            const double complex term = entry(&fit->a, i, k) * entry(kept, k, j);
            gap -= term, size += larger_part(term);
        }
        for (int64_t k = 0; larger_part(gap) > tolerance * size && k < c->rows; k++)
            if (entry(kept, k, j) == 0 &&
                larger_part(entry(&fit->a, i, k) * entry(c, k, j)) > faint * larger_part(gap))
                set_entry(kept, k, j, entry(c, k, j)), restored = true;
    }
    return restored;
}

/* Rounding leaves a small coefficient where a column has no share in another. X would use it, to
 * trade a large unknown for one in larger units. */
static void clear_noise(const struct system *fit, struct matrix *c, double tolerance)
{
    struct matrix kept = matrix_zeros(c->rows, c->columns, c->is_complex);
    for (int64_t j = 0; j < c->columns; j++) {
        double noise = 0;
        bool cleared = false;
        for (int64_t k = 0; k < c->rows; k++)
            noise = fmax(noise, tolerance * larger_part(entry(c, k, j)));
        for (int64_t k = 0; k < c->rows; k++) {
            set_entry(&kept, k, j, larger_part(entry(c, k, j)) < noise ? 0 : entry(c, k, j));
            cleared |= entry(&kept, k, j) != entry(c, k, j);
        }
        while (cleared && restore_needed(fit, c, j, tolerance, &kept))
            continue;
    }
    matrix_free(c);
    *c = kept;
}

/* The columns of C that are not the identity's. */
static struct solution find_coefficients(const struct system *system, const struct basis *basis)
{
    const int64_t r = basis->rank;
    struct system fit = {scaled_columns(system, basis, 0, r, true),
                         scaled_columns(system, basis, r, unknowns_of(system) - r, true),
                         .trans = 'N'};
    struct solution c = solve_by(METHOD_QR, &fit);
    if (is_sound(&c))
        clear_noise(&fit, &c.x, basis->tolerance);
    matrix_free(&fit.a), matrix_free(&fit.b);
    return c;
}

static struct matrix adjoint_of_g(const struct basis *basis, const struct matrix *c)
{
    const int64_t r = basis->rank;
    struct matrix g = matrix_zeros(r + c->columns, r, c->is_complex);
    for (int64_t i = 0; i < r; i++)
        for (int64_t k = 0; k < g.rows; k++) {
            const int64_t j = basis->order[k] - 1;
            set_entry(
                &g, j, i,
                times_power_of_two(k < r ? k == i : conj(entry(c, i, k - r)), -basis->column[j]));
        }
    return g;
}

/* Takes over A. There is no X unless the data are finite. */
static struct solution solve_and_free(struct matrix a, struct matrix b, char trans)
{
    struct solution solution = {0};
    if (matrix_is_finite(&a) && matrix_is_finite(&b))
        solution = solve_by(METHOD_QR, &(struct system){a, b, .trans = trans});
    matrix_free(&a);
    return solution;
}

static struct solution solve_with(const struct system *system, const struct basis *basis)
{
    if (basis->rank == system->a.columns)
        return (struct solution){0};
    struct solution c = find_coefficients(system, basis), y = {0}, x = {0};
    if (is_sound(&c))
        y = solve_and_free(scaled_columns(system, basis, 0, basis->rank, false), system->b, 'N');
    if (is_sound(&y))
        x = solve_and_free(adjoint_of_g(basis, &c.x), y.x, 'C');
    if (!is_sound(&x))
        matrix_free(&x.x);
    matrix_free(&c.x), matrix_free(&y.x);
    return (struct solution){x.x,
                             c.condition,
                             fmax(x.residual, fmax(c.residual, y.residual)),
                             .rank = basis->rank,
                             .is_deficient = true,
                             .run = basis->run};
}

/* Both scalings undo any units of the unknowns. The geometric one undoes those of the equations
 * too, and so sees what only light rows tell apart. But where the rows are alike, it may see more
 * than least squares can use, so there its basis must end at a gap in the singular values. */
static struct solution solve_within(const struct system *system, double tolerance)
{
    struct basis plain =
        find_basis(system, system->trans == 'N' ? SCALE_COLUMNS : SCALE_ROWS_FIRST, tolerance);
    struct basis geometric = find_basis(system, SCALE_GEOMETRIC, tolerance);
    struct solution solution = {0};
    if (geometric.rank > plain.rank)
        solution = solve_with(system, &geometric);
    if (!plain.has_light_rows && 0x1p10 * solution.condition * tolerance >= 1) {
        matrix_free(&solution.x);
        solution = (struct solution){0};
    }
    if (!solution.x.data && (geometric.rank <= plain.rank || !plain.has_light_rows))
        solution = solve_with(system, &plain);
    basis_free(&plain), basis_free(&geometric);
    return solution;
}

struct solution solve_at_any_rank(const struct system *system)
{
    struct solution solution = {0};
    double tolerance = 1 / singular_condition(&system->a);
    for (int tries = 0; tries < TRIES && !solution.x.data; tries++)
        solution = solve_within(system, tolerance *= TOLERANCE_STEP);
    return solution;
}
