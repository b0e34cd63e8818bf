/* Small random systems of integers in unlike units, against their exact rational solutions. */
#include "harness.h"

#include "tools/ashlar/solve/any_rank.h"

#include <gmp.h>
#include <stdlib.h>

enum { MOST = 10, CASES = 1500 };

static unsigned short seed[3];

static int random_from(int least, int most)
{
    return least + (int)(erand48(seed) * (most - least + 1));
}

/* Gauss-Jordan elimination on n equations, whose right-hand side is column n. False if singular. */
static bool eliminate(mpq_t m[2 * MOST][2 * MOST + 1], int n, mpq_t factor, mpq_t term)
{
    for (int k = 0; k < n; k++) {
        int pivot = k;
        while (pivot < n && mpq_sgn(m[pivot][k]) == 0)
            pivot++;
        if (pivot == n)
            return false;
        for (int j = 0; j <= n; j++)
            mpq_swap(m[k][j], m[pivot][j]);
        for (int i = 0; i < n; i++) {
            mpq_div(factor, m[i][k], m[k][k]);
            for (int j = k; j <= n && i != k; j++) {
                mpq_mul(term, factor, m[k][j]);
                mpq_sub(m[i][j], m[i][j], term);
            }
        }
    }
    return true;
}

/* From [I A; A^T -d I], which serves every shape. With d = 0 it is false unless A has full rank. As
 * d falls to 0, X tends to the least-squares solution of least norm. */
static bool solve_exactly(const struct system *system, bool any_rank, double x[MOST])
{
    const int rows = (int)system->a.rows, n = rows + (int)system->a.columns;
    const int first = (int)first_of_x(system), end = first ? n : rows;
    mpq_t m[2 * MOST][2 * MOST + 1], factor, term;
    mpq_inits(factor, term, NULL);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= n; j++) {
            mpq_init(m[i][j]);
            if (j == n && (i < first || i >= end))
                mpq_set_d(m[i][j], creal(entry(&system->b, i < rows ? i : i - rows, 0)));
            else if (j < n && (i < rows) != (j < rows))
                mpq_set_d(m[i][j], creal(entry(&system->a, i < j ? i : j, (i < j ? j : i) - rows)));
            else
                mpq_set_si(m[i][j], i == j && i < rows, 1);
        }
    for (int i = rows; any_rank && i < n; i++) {
        mpq_set_si(m[i][i], -1, 1);
        mpq_div_2exp(m[i][i], m[i][i], 600);
    }
    const bool is_regular = eliminate(m, n, factor, term);
    for (int i = first; is_regular && i < end; i++) {
        mpq_div(term, m[i][n], m[i][i]);
        x[i - first] = mpq_get_d(term);
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= n; j++)
            mpq_clear(m[i][j]);
    mpq_clears(factor, term, NULL);
    return is_regular;
}

struct kind {
    char trans;
    int most_extra;            /* rows beyond the columns */
    int row_span, column_span; /* of the units' exponents, either way, in the tall matrix */
    int largest;               /* of the integers. Few values make many sets of rows dependent */
    bool is_consistent;
};

/* The units are powers of two, so that what is dependent or consistent stays exactly so. */
static struct system generate(struct kind kind, double x_units[MOST])
{
    const int n = random_from(1, 6), m = n + random_from(kind.most_extra > 0, kind.most_extra);
    const double density = (double[]){0.3, 0.5, 0.8, 1}[random_from(0, 3)];
    const bool is_wide = kind.trans == 'C';
    struct system s = {matrix_zeros(m, n, false), matrix_zeros(is_wide ? n : m, 1, false),
                       .trans = kind.trans};
    double rows[MOST], columns[MOST], x[MOST];
    for (int k = 0; k < MOST; k++) {
        rows[k] = ldexp(1, random_from(-kind.row_span, kind.row_span));
        columns[k] = ldexp(1, random_from(-kind.column_span, kind.column_span));
        x[k] = random_from(-3, 3);
        x_units[k] = is_wide ? rows[k] : columns[k];
    }
    for (int i = 0; i < s.b.rows && !kind.is_consistent; i++)
        set_entry(&s.b, i, 0, random_from(-5, 5) * (is_wide ? columns : rows)[i]);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++) {
            const int value =
                erand48(seed) < density ? random_from(-kind.largest, kind.largest) : 0;
            set_entry(&s.a, i, j, value * rows[i] * columns[j]);
            if (kind.is_consistent && is_wide)
                set_entry(&s.b, j, 0, entry(&s.b, j, 0) + value * x[i] * columns[j]);
            else if (kind.is_consistent)
                set_entry(&s.b, i, 0, entry(&s.b, i, 0) + value * x[j] * rows[i]);
        }
    return s;
}

/* Each unknown is judged in its own units, unless X is of least norm. */
static void check(int number, const struct system *system, const double x_units[MOST],
                  enum method method)
{
    double want[MOST] = {0}, size = system->trans == 'N', error = 0;
    const bool is_regular = solve_exactly(system, false, want);
    struct solution got = solve_by(method, system);
    const bool is_solved = is_sound(&got);
    if (is_solved != is_regular)
        fail_msg("case %d is %s", number, is_solved ? "singular, but solved" : "refused");
    for (int i = 0; is_solved && i < got.x.rows; i++) {
        const double unit = system->trans == 'N' ? x_units[i] : 1;
        size = fmax(size, fabs(want[i]) * unit);
        error += cabs(entry(&got.x, i, 0) - want[i]) * unit;
    }
    if (!(error <= 1e-10 * size))
        fail_msg("case %d errs by %g in %g", number, error, size);
    matrix_free(&got.x);
}

static void check_all(struct kind kind)
{
    for (int number = 0; number < CASES; number++) {
        double x_units[MOST];
        seed[0] = seed[1] = 0x330e, seed[2] = (unsigned short)number;
        struct system system = generate(kind, x_units);
        check(number, &system, x_units, METHOD_QR);
        if (kind.most_extra == 0)
            check(number, &system, x_units, METHOD_LU);
        matrix_free(&system.a);
        matrix_free(&system.b);
    }
}

static void square_systems_are_right_in_any_units(void **state)
{
    (void)state;
    check_all((struct kind){'N', 0, 0, 27, 3, false});
    check_all((struct kind){'N', 0, 27, 27, 3, true});
    check_all((struct kind){'N', 0, 450, 450, 3, false});
}

static void tall_systems_are_right_in_any_units(void **state)
{
    (void)state;
    check_all((struct kind){'N', 4, 0, 450, 3, false});
    check_all((struct kind){'N', 4, 450, 450, 3, true});
    check_all((struct kind){'N', 4, 450, 450, 1 << 20, false});
}

static void wide_systems_are_right_in_any_units(void **state)
{
    (void)state;
    check_all((struct kind){'C', 4, 0, 450, 3, false});
    check_all((struct kind){'C', 4, 450, 450, 1 << 20, false});
}

/* An unknown may err by a rounding of X: in the norm in which X is least, or in the units of A. */
static bool check_deficient(int number, const struct system *system, const double x_units[MOST])
{
    double want[MOST] = {0}, size = 0, scaled_size = 1;
    if (solve_exactly(system, false, want))
        return false;
    assert_true(solve_exactly(system, true, want));
    struct solution got = solve_at_any_rank(system);
    if (!is_sound(&got))
        fail_msg("case %d is refused", number);
    for (int i = 0; i < got.x.rows; i++) {
        size = fmax(size, fabs(want[i]));
        scaled_size = fmax(scaled_size, fabs(want[i]) * x_units[i]);
    }
    for (int i = 0; i < got.x.rows; i++)
        if (!(cabs(entry(&got.x, i, 0) - want[i]) <= 1e-10 * fmax(size, scaled_size / x_units[i])))
            fail_msg("case %d has %g for %g", number, creal(entry(&got.x, i, 0)), want[i]);
    matrix_free(&got.x);
    return true;
}

/* Equations in unlike units are consistent, or else heavy ones that depend on each other would
 * leave X to their rounding errors. */
static void deficient_systems_get_the_least_norm_in_any_units(void **state)
{
    (void)state;
    const struct kind kinds[] = {{'N', 2, 0, 20, 1, false},
                                 {'N', 2, 20, 20, 1, true},
                                 {'C', 2, 20, 0, 1, false},
                                 {'C', 2, 20, 20, 1, true}};
    int checked = 0;
    for (int number = 0; number < CASES; number++) {
        double x_units[MOST];
        seed[0] = seed[1] = 0x330e, seed[2] = (unsigned short)number;
        struct system system = generate(kinds[number % COUNT(kinds)], x_units);
        checked += check_deficient(number, &system, x_units);
        matrix_free(&system.a);
        matrix_free(&system.b);
    }
    assert_true(checked > CASES / 4);
}

/* The second column is the first's multiple, but for a tiny share of the third. */
static void a_tiny_share_in_a_dependence_is_not_taken_for_rounding(void **state)
{
    (void)state;
    struct system system = {matrix_zeros(4, 3, false), matrix_zeros(4, 1, false), .trans = 'N'};
    const double x_units[MOST] = {0x1p100, 0x1p-21, 0x1p-29};
    set_entry(&system.a, 0, 0, 0x1p-14), set_entry(&system.a, 0, 2, 0x1p-143);
    set_entry(&system.a, 1, 0, 0x1p150), set_entry(&system.a, 1, 1, 0x1p29);
    set_entry(&system.b, 0, 0, 0x1p-67), set_entry(&system.b, 1, 0, 0x3p98);
    assert_true(check_deficient(0, &system, x_units));
    matrix_free(&system.a);
    matrix_free(&system.b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(square_systems_are_right_in_any_units),
        cmocka_unit_test(tall_systems_are_right_in_any_units),
        cmocka_unit_test(wide_systems_are_right_in_any_units),
        cmocka_unit_test(deficient_systems_get_the_least_norm_in_any_units),
        cmocka_unit_test(a_tiny_share_in_a_dependence_is_not_taken_for_rounding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
