#include "harness.h"

#include "tools/ashlar/solve/backward_error.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Entries are listed column by column. */
#define REAL(rows, columns, ...) ((struct matrix){rows, columns, false, (double[]){__VA_ARGS__}})
#define COMPLEX(rows, columns, ...) \
    ((struct matrix){rows, columns, true, (double complex[]){__VA_ARGS__}})

static void assert_solves(struct matrix a, struct matrix b, struct matrix x, const char *method)
{
    write_matrix("a.mtx", &a);
    write_matrix("b.mtx", &b);
    expect("ashlar solve a.mtx b.mtx -o x.mtx", 0, method);
    assert_file_holds("x.mtx", &x, 1e-12);
    assert_true(reported("residual") < 30);
    if (strstr(method, "LU")) {
        expect("ashlar solve a.mtx b.mtx -o x.mtx --method qr", 0, "method     QR\n");
        assert_file_holds("x.mtx", &x, 1e-12);
    }
}

static void assert_fails(struct matrix a, const char *line, int code, const char *cause)
{
    write_matrix("a.mtx", &a);
    expect(line, code, cause);
    assert_int_equal(access("x.mtx", F_OK), -1);
    assert_int_equal(hidden_file_size(), -1);
}

static void auto_takes_cholesky_for_a_hermitian_matrix_only(void **state)
{
    (void)state;
    const struct matrix x = REAL(2, 2, 1, 2, -1, 3);
    assert_solves(REAL(2, 2, 4, 1, 1, 3), REAL(2, 2, 6, 7, -1, 8), x, "method     Cholesky\n");
    assert_solves(REAL(2, 2, 4, 1, 1 + DBL_EPSILON, 3), REAL(2, 2, 6, 7, -1, 8), x, "Cholesky");
    assert_solves(REAL(2, 2, 4, 1, 2, 3), REAL(2, 2, 8, 7, 2, 8), x, "method     LU\n");
    assert_solves(REAL(2, 2, 4, 1, 1 + 1e-10, 3), REAL(2, 1, 5 + 1e-10, 4), REAL(2, 1, 1, 1),
                  "LU\n");
    assert_solves(REAL(2, 2, 1, 2, 2, 1), REAL(2, 2, 5, 4, 5, 1), x,
                  "LU (not positive definite, at pivot 2)");
    const struct matrix z = COMPLEX(2, 1, 1, I);
    assert_solves(COMPLEX(2, 2, 2, I, -I, 2), COMPLEX(2, 1, 3, 3 * I), z, "Cholesky");
    assert_solves(COMPLEX(2, 2, 2, I, I, 2), COMPLEX(2, 1, 1, 3 * I), z, "LU\n");
    assert_solves(COMPLEX(2, 2, 2 + I, 0, 0, 2), COMPLEX(2, 1, 2 + I, 2 * I), z, "LU\n");
}

static void a_method_that_is_asked_for_is_used_or_refused(void **state)
{
    (void)state;
    const char *line = "ashlar solve a.mtx -o x.mtx --method cholesky";
    assert_fails(REAL(2, 2, 4, 1, 2, 3), line, 2, "entry (2, 1) is not equal to (1, 2)");
    assert_fails(REAL(2, 1, 1, 2), line, 2, "a.mtx:2: Cholesky needs a square matrix");
    assert_fails(REAL(2, 2, 1, 2, 2, 1), line, 1, "not positive definite, at pivot 2");
    line = "ashlar solve a.mtx -o x.mtx --method lu";
    assert_fails(REAL(1, 2, 1, 2), line, 2, "a.mtx:2: LU needs a square matrix");
    assert_fails(REAL(2, 2, 1, 2, 2, 4), line, 1, "numerically singular");
    write_matrix("a.mtx", &REAL(2, 2, 4, 1, 1, 3));
    expect(line, 0, "method     LU\n");
    assert_file_holds("x.mtx", &REAL(2, 1, 1, 1), 1e-14);
    expect("ashlar solve --method qr a.mtx -o x.mtx", 0, "method     QR\n");
    assert_file_holds("x.mtx", &REAL(2, 1, 1, 1), 1e-14);
}

static void real_and_complex_files_mix(void **state)
{
    (void)state;
    assert_solves(REAL(2, 2, 2, 0, 1, 1), COMPLEX(2, 2, 2 + I, I, 4 * I + 3, 3),
                  COMPLEX(2, 2, 1, I, 2 * I, 3), "2 right-hand sides");
    assert_solves(COMPLEX(2, 2, I, 0, 0, 2), REAL(2, 1, 1, 4), COMPLEX(2, 1, -I, 2), "complex");
}

/* Rows or columns of unequal size: scaling them would give another answer. */
static void rectangular_systems_get_least_squares_and_least_norm(void **state)
{
    (void)state;
    assert_solves(REAL(2, 1, 1, 32), REAL(2, 2, 1025, 0, 0, 1025), REAL(1, 2, 1, 32), "squares");
    assert_solves(REAL(1, 2, 1, 32), REAL(1, 2, 1025, 2050), REAL(2, 2, 1, 32, 2, 64), "minimum");
    assert_solves(COMPLEX(2, 1, I, 8), REAL(2, 1, 65, 0), COMPLEX(1, 1, -I), "least squares");
    assert_solves(COMPLEX(1, 2, I, 8), REAL(1, 1, 65), COMPLEX(2, 1, -I, 8), "minimum norm");
}

static void assert_misses_by(struct matrix a, struct matrix b, double norm)
{
    write_matrix("a.npy", &a);
    write_matrix("b.npy", &b);
    expect("ashlar solve a.npy b.npy", 0, "");
    assert_true(fabs(reported("|A x - b|") - norm) <= 1e-7 * norm);
}

static void the_report_has_the_plain_norm_of_the_residual(void **state)
{
    (void)state;
    assert_misses_by(REAL(3, 1, 2, 0, 0), REAL(3, 1, 8, 3e300, 4e300), 5e300);
    assert_misses_by(REAL(2, 1, 1, 1), COMPLEX(2, 2, 1, -1, 3 * I, I), 2);
    assert_misses_by(COMPLEX(2, 3, I, I, 1, 1, 2, 2), REAL(2, 1, 1, 3), sqrt(2));
    assert_misses_by(REAL(1, 1, 3), REAL(1, 1, 1), 0x1p-54); /* 1 - 3 fl(1 / 3) */

    /* Enough columns for several parts, and for products in doubles. */
    struct matrix a = matrix_zeros(600, 10, false), b = matrix_zeros(600, 900, false);
    for (int j = 0; j < b.columns; j++) {
        set_entry(&a, j % 10, j % 10, 1);
        set_entry(&b, j % 10, j, 7);
        set_entry(&b, 599, j, 2);
    }
    assert_misses_by(a, b, 60);
    matrix_free(&a);
    matrix_free(&b);
}

static void bad_scaling_alone_is_no_failure(void **state)
{
    (void)state;
    const double h = 1e300, t = 1e-300;
    assert_solves(REAL(2, 2, h, 0, 0, t), REAL(2, 1, 1, 1), REAL(2, 1, t, h), "Cholesky");
    assert_solves(REAL(2, 2, 1, 0, 0, 1), REAL(2, 1, h, t), REAL(2, 1, h, t), "Cholesky");
    assert_solves(REAL(2, 2, 2 * h, 1, 1, 2 * t), REAL(2, 1, 3e150, 3e-150),
                  REAL(2, 1, 1e-150, 1e150), "Cholesky");
    assert_solves(REAL(1, 1, DBL_TRUE_MIN), REAL(1, 1, 3 * DBL_TRUE_MIN), REAL(1, 1, 3), "Chol");
    /* The rows, and then the columns, of [1 1 0; 0 1 1; 1 0 1]. */
    assert_solves(REAL(3, 3, h, 0, t, h, 1, 0, 0, 1, t), REAL(3, 1, 3 * h, 5, 4 * t),
                  REAL(3, 1, 1, 2, 3), "LU\n");
    assert_solves(REAL(3, 3, h, 0, h, 1, 1, 0, 0, t, t), REAL(3, 1, 3, 5, 4),
                  REAL(3, 1, t, 2, 3 * h), "LU\n");
    assert_solves(REAL(3, 2, h, 0, h, 0, t, t), REAL(3, 1, 2, 3, 2), REAL(2, 1, t, 2 * h), "squa");
    assert_solves(REAL(2, 3, h, 0, 0, t, h, t), REAL(2, 1, 4 * h, 5 * t), REAL(3, 1, 1, 2, 3),
                  "QR");
    assert_solves(REAL(3, 2, h, t, t, h, -t, t), REAL(3, 1, 3 * h, -t, 3 * t), REAL(2, 1, 1, 2),
                  "least squares");
    write_matrix("a.mtx", &REAL(2, 2, 3 * h, 7 * h, 5 * t, -t));
    expect("ashlar solve a.mtx", 0, "error");
}

static void a_band_matrix_may_be_badly_scaled_on_both_sides(void **state)
{
    (void)state;
    enum { N = 60 };
    double a[N][N] = {0}, b[N] = {0}, x[N];
    unsigned short seed[3] = {4, 5, 6};
    for (int j = 0; j < N; j++)
        x[j] = pow(10, 280 * erand48(seed) - 140);
    for (int i = 0; i < N; i++) {
        const double row = pow(10, 280 * erand48(seed) - 140);
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < N; j++) {
            a[j][i] = row * (i == j ? 4 : -1) / x[j];
            b[i] += a[j][i] * x[j];
        }
    }
    assert_solves((struct matrix){N, N, false, a}, (struct matrix){N, 1, false, b},
                  (struct matrix){N, 1, false, x}, "LU\n");
}

/* The heavy last row holds x2 + x3 = 2. The others ask for x = (5, 1, 7) as nearly as may be. */
static void heavy_weights_are_kept(void **state)
{
    (void)state;
    const double w = 1e100;
    assert_solves(REAL(4, 3, 1, 0, 0, 0, 0, 1, 0, w, 0, 0, 1, w), REAL(4, 1, 5, 1, 7, 2 * w),
                  REAL(3, 1, 5, -2, 4), "least squares");
    assert_solves(COMPLEX(3, 2, 1, 0, w, 0, I, w), COMPLEX(3, 1, 1, 7 * I, 2 * w),
                  COMPLEX(2, 1, -2, 4), "least squares");
    /* x = A^T (1, -1 + 3 / w^2) */
    assert_solves(REAL(2, 3, 1, 0, 0, 1, w, w), REAL(2, 1, 4, 2), REAL(3, 1, 1, -1, 0), "minimum");
    assert_solves(REAL(3, 2, 1e-300, 0, 1e300, 0, 1e-300, 1e300), REAL(3, 1, 1e-300, 7e-300, 2e300),
                  REAL(2, 1, -2, 4), "least squares");
}

/* The heavy rows contradict each other, so that a rounding of either would decide x1 - x2. */
static void what_rounding_would_decide_is_refused(void **state)
{
    (void)state;
    const double w = 1e30;
    write_matrix("b.mtx", &REAL(3, 1, w, 3 * w, 1));
    assert_fails(REAL(3, 2, w, w / 3, 1, 7 * w, 7 * w / 3, -1), "ashlar solve a.mtx b.mtx -o x.mtx",
                 1, "has full rank, but its rows differ too much in size");
}

/* Each has a wrong X that is the exact one for entries a rounding away. */
static void heavy_rows_or_columns_that_depend_on_each_other_are_refused(void **state)
{
    (void)state;
    const double w = 1e18;
    const struct matrix cases[][2] = {
        {REAL(4, 2, -2 * w, 2 * w, -3, 0, -w, w, 1, 1), REAL(4, 1, -6, 9, -9, -2)},
        {REAL(2, 3, -3 * w, w, 3 * w, -w, 1, -3), REAL(2, 1, -3 * w, w)},
        {REAL(3, 4, -1e20, 2e20, 0, -1e20, 2e20, 0, -1, -3, -1, 1, 0, -3), REAL(3, 1, 7, 1, -4)},
        {REAL(5, 3, 3e20, 0.1 * 3e20, 3, 1, 1, 2e20, 2e19, -1, -3, 0, -3e20, -0.1 * 3e20, -3, 1,
              -2),
         REAL(5, 1, 8, 9, 7, 2, -1)},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        write_matrix("b.mtx", &cases[k][1]);
        assert_fails(cases[k][0], "ashlar solve a.mtx b.mtx -o x.mtx", 1,
                     "differ too much in size");
    }
}

static void unknowns_in_unlike_units_are_each_right(void **state)
{
    (void)state;
    assert_solves(REAL(3, 3, 1e-8, 1e-8, -1e-8, -1, 0, 0, 3e8, 2e8, 0), REAL(3, 1, 8, 7, -1),
                  REAL(3, 1, 1e8, 2, 3e-8), "LU\n");
}

static void columns_that_cancel_are_solved(void **state)
{
    (void)state;
    assert_solves(REAL(1, 1, 7), REAL(1, 2, 3, -21), REAL(1, 2, 3.0 / 7, -3), "Cholesky");
}

/* Its inverse has zeros above the diagonal and (-1/16)^k below, down to underflow. So many columns
 * are checked by matrix products. */
static void an_inverse_is_right_in_every_entry(void **state)
{
    (void)state;
    enum { N = 300 };
    struct matrix a = matrix_zeros(N, N, false), b = matrix_zeros(N, N, false);
    for (int j = 0; j < N; j++) {
        set_entry(&a, j, j, 1), set_entry(&b, j, j, 1);
        if (j > 0)
            set_entry(&a, j, j - 1, 1.0 / 16);
    }
    write_matrix("a.mtx", &a);
    write_matrix("b.mtx", &b);
    expect("ashlar solve a.mtx b.mtx -o x.mtx", 0, "LU\n");
    struct matrix x = read_matrix("x.mtx");
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
            const double want = i < j ? 0 : pow(-1.0 / 16, i - j);
            assert_true(cabs(entry(&x, i, j) - want) <= 1e-11 * fmax(fabs(want), DBL_MIN));
        }
    matrix_free(&a);
    matrix_free(&b);
    matrix_free(&x);
}

/* Partial pivoting doubles its last column in each step, which overflows in the largest. The column
 * is not all ones, or every sum would be exact. */
static void wilkinsons_matrix_is_solved_whatever_its_growth(void **state)
{
    (void)state;
    const int orders[] = {60, 200, 1100};
    for (size_t k = 0; k < COUNT(orders); k++) {
        const int n = orders[k];
        struct matrix a = matrix_zeros(n, n, false), b = matrix_zeros(n, 1, false);
        struct matrix x = matrix_zeros(n, 1, false);
        for (int j = 0; j < n; j++) {
            set_entry(&x, j, 0, 2 + sin(j));
            for (int i = 0; i < n; i++) {
                set_entry(&a, i, j, j == n - 1 ? 1 + cos(i) / 8 : i == j ? 1 : -(i > j));
                set_entry(&b, i, 0, entry(&b, i, 0) + entry(&a, i, j) * entry(&x, j, 0));
            }
        }
        write_matrix("a.mtx", &a);
        write_matrix("b.mtx", &b);
        expect("ashlar solve a.mtx b.mtx -o x.mtx", 0, n > DBL_MAX_EXP ? "QR (LU left" : "method ");
        assert_file_holds("x.mtx", &x, n * n * DBL_EPSILON);
        if (n > DBL_MAX_EXP)
            expect("ashlar solve a.mtx b.mtx --method lu", 1, "try --method qr");
        matrix_free(&a), matrix_free(&b), matrix_free(&x);
    }
}

static void a_singular_matrix_is_a_numerical_failure(void **state)
{
    (void)state;
    const struct matrix singular[] = {
        REAL(1, 1, 0),
        REAL(2, 2, 1, 1, 1, 1),
        REAL(2, 2, 1, 1, 1, 1 + DBL_EPSILON),
        REAL(3, 3, 1, 2, 3, 4, 5, 6, 7, 8, 9),
        REAL(2, 2, 1e300, 1e-300, 2e300, 2e-300),
        REAL(3, 2, 1, 2, 3, 0, 0, 0),
        REAL(3, 2, 0.1, 0.2, 0.3, 0.3, 0.6, 0.9),
        COMPLEX(2, 3, 1, I, 2, 2 * I, I, -1),
    };
    for (size_t k = 0; k < COUNT(singular); k++) {
        assert_fails(singular[k], "ashlar solve a.mtx -o x.mtx --method qr", 1,
                     "numerically singular");
        if (singular[k].rows == singular[k].columns)
            assert_fails(singular[k], "ashlar solve a.mtx -o x.mtx", 1, "numerically singular");
    }
}

static void a_rank_deficient_problem_gets_the_least_norm_in_the_users_units(void **state)
{
    (void)state;
    const double h = 1e150, t = 1e-150;
    assert_solves(REAL(3, 2, 0.1, 0.2, 0.3, 3.2, 6.4, 9.6), REAL(3, 1, 102.5, 205, 307.5),
                  REAL(2, 1, 1, 32), "rank       1 of 2");
    assert_solves(REAL(2, 3, 1, 1, 0, 0, 32, 32), REAL(2, 2, 0, 2050, 1, -1),
                  REAL(3, 2, 1, 0, 32, 0, 0, 0), "rank       1 of 2");
    assert_solves(COMPLEX(2, 3, 1, I, 2, 2 * I, I, -1), COMPLEX(2, 1, 6, 6 * I),
                  COMPLEX(3, 1, 1, 2, -I), "rank       1 of 2");
    assert_solves(COMPLEX(3, 2, 1, I, 0, 8 * I, -8, 0), COMPLEX(3, 1, 65, 65 * I, 7),
                  COMPLEX(2, 1, 1, -8 * I), "rank       1 of 2");
    assert_solves(REAL(3, 2, 0, 0, 0, 0, 0, 0), REAL(3, 1, 1, 2, 3), REAL(2, 1, 0, 0), "0 of 2");

    /* A tiny column counts, and the rounding of the large ones does not stand in for it. */
    assert_solves(REAL(4, 3, h, h / 3, h / 7, 0, h * 3, h, h * 3 / 7, 0, t, -t, t, t),
                  REAL(4, 1, 11, 10.0 / 3 - 1, 10.0 / 7 + 1, 1), REAL(3, 1, t, 3 * t, h), "2 of 3");
    /* Nor does a heavy row hide the light ones. */
    assert_solves(REAL(4, 3, h, 1, 0, 2, h, 1, 0, 2, h, 0, 1, 0), REAL(4, 1, 7 * h, 2, 5, 4),
                  REAL(3, 1, 1, 1, 5), "2 of 3");
}

/* An intercept and a column for each of three groups, whose means are 1, 2 and 9. */
static void a_regression_with_dependent_columns_is_solved(void **state)
{
    (void)state;
    enum { ROWS = 150 };
    double a[4][ROWS] = {0}, b[ROWS];
    for (int i = 0; i < ROWS; i++) {
        a[0][i] = a[1 + i % 3][i] = 1;
        b[i] = (double[]){1, 2, 9}[i % 3] + (i % 2 ? 0.5 : -0.5);
    }
    assert_solves((struct matrix){ROWS, 4, false, a}, (struct matrix){ROWS, 1, false, b},
                  REAL(4, 1, 3, -2, -1, 6), "rank       3 of 4");
    expect("ashlar solve a.mtx", 0, "pivoted QR");
    assert_null(strstr(read_text("out.txt"), "|x - 1|"));
}

/* The singular values of powers fall steadily to rounding error. */
static void check_fit_by_powers(int rows)
{
    enum { MOST_ROWS = 100, POWERS = 40 };
    double a[POWERS * MOST_ROWS], b[MOST_ROWS];
    for (int i = 0; i < rows; i++) {
        b[i] = exp((double)i / rows);
        for (int j = 0; j < POWERS; j++)
            a[i + j * rows] = pow((double)i / rows, j);
    }
    write_matrix("a.mtx", &(struct matrix){rows, POWERS, false, a});
    write_matrix("b.mtx", &(struct matrix){rows, 1, false, b});
    expect("ashlar solve a.mtx b.mtx -o x.mtx", 0, " of 40");
    struct matrix x = read_matrix("x.mtx");
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < POWERS; j++)
            b[i] -= a[i + j * rows] * creal(entry(&x, j, 0));
        assert_true(fabs(b[i]) < 1e-11);
    }
    assert_true(matrix_norm(&x) < 3); /* Taylor's coefficients add up to e */
    matrix_free(&x);
}

/* Rounding decides, for each size, whether QR accepts a basis that is too large. */
static void a_rank_with_no_gap_still_gives_a_close_fit(void **state)
{
    (void)state;
    for (int rows = 80; rows <= 100; rows++)
        check_fit_by_powers(rows);
}

static void a_solution_that_overflows_is_not_written(void **state)
{
    (void)state;
    write_matrix("b.mtx", &REAL(1, 1, 1e300));
    assert_fails(REAL(1, 1, 1e-300), "ashlar solve a.mtx b.mtx -o x.mtx", 1, "solution overflows");
    assert_fails(REAL(1, 2, 1e308, 1e308), "ashlar solve a.mtx -o x.mtx", 1, "ones overflows");
}

static void empty_matrices_are_solved(void **state)
{
    (void)state;
    assert_solves(REAL(0, 0, 0), REAL(0, 1, 0), REAL(0, 1, 0), "0 x 0");
    assert_solves(REAL(0, 2, 0), REAL(0, 1, 0), REAL(2, 1, 0, 0), "minimum norm");
    assert_solves(REAL(2, 0, 0), REAL(2, 1, 1, 2), REAL(0, 1, 0), "least squares");
    assert_solves(REAL(1, 1, 2), REAL(1, 0, 0), REAL(1, 0, 0), "0 right-hand sides");
}

/* Two digits are printed. Equilibration leaves these matrices as they are. */
static void the_condition_estimate_finds_known_values(void **state)
{
    (void)state;
    enum { N = 19 };
    double laplacian[N][N] = {0}, triangle[N][N] = {0};
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
            laplacian[j][i] = i == j ? 1 : abs(i - j) == 1 ? -0.5 : 0;
            triangle[j][i] = i == j ? 1 : i < j ? -1 : 0;
        }
    write_matrix("a.mtx", &(struct matrix){N, N, false, laplacian});
    expect("ashlar solve a.mtx", 0, "condition  2e+02 "); /* (n + 1)^2 / 2 */
    write_matrix("a.mtx", &(struct matrix){N, N, false, triangle});
    expect("ashlar solve a.mtx", 0, "condition  5e+06 "); /* n 2^(n - 1) */
}

/* The least-squares solution is 2 in each column's units, and leaves residuals of -1 and 1. */
static double backward_error_of(double second)
{
    const struct system system = {REAL(2, 1, 1, 1), REAL(2, 2, 1e100, 3e100, 1e-100, 3e-100),
                                  .trans = 'N'};
    const double unknowns[] = {-1e100, 1e100, 2e100, -1e-100, 1e-100, second};
    struct iterate z = iterate_make(&system, 0, 2);
    for (size_t k = 0; k < COUNT(unknowns); k++)
        z.unknowns[k] = unknowns[k];
    const double error = iterate_measure(&z);
    iterate_free(&z);
    return error;
}

static void the_residual_shows_an_error_in_any_column(void **state)
{
    (void)state;
    assert_true(is_rounding_error(backward_error_of(2e-100)));
    const double wrong[] = {2.000000000002e-100, NAN, INFINITY};
    for (size_t k = 0; k < COUNT(wrong); k++)
        assert_false(is_rounding_error(backward_error_of(wrong[k])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(auto_takes_cholesky_for_a_hermitian_matrix_only),
        SCRATCH_TEST(a_method_that_is_asked_for_is_used_or_refused),
        SCRATCH_TEST(real_and_complex_files_mix),
        SCRATCH_TEST(rectangular_systems_get_least_squares_and_least_norm),
        SCRATCH_TEST(the_report_has_the_plain_norm_of_the_residual),
        SCRATCH_TEST(bad_scaling_alone_is_no_failure),
        SCRATCH_TEST(a_band_matrix_may_be_badly_scaled_on_both_sides),
        SCRATCH_TEST(heavy_weights_are_kept),
        SCRATCH_TEST(what_rounding_would_decide_is_refused),
        SCRATCH_TEST(heavy_rows_or_columns_that_depend_on_each_other_are_refused),
        SCRATCH_TEST(unknowns_in_unlike_units_are_each_right),
        SCRATCH_TEST(columns_that_cancel_are_solved),
        SCRATCH_TEST(an_inverse_is_right_in_every_entry),
        SCRATCH_TEST(wilkinsons_matrix_is_solved_whatever_its_growth),
        SCRATCH_TEST(a_singular_matrix_is_a_numerical_failure),
        SCRATCH_TEST(a_rank_deficient_problem_gets_the_least_norm_in_the_users_units),
        SCRATCH_TEST(a_regression_with_dependent_columns_is_solved),
        SCRATCH_TEST(a_rank_with_no_gap_still_gives_a_close_fit),
        SCRATCH_TEST(a_solution_that_overflows_is_not_written),
        SCRATCH_TEST(empty_matrices_are_solved),
        SCRATCH_TEST(the_condition_estimate_finds_known_values),
        SCRATCH_TEST(the_residual_shows_an_error_in_any_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
