#include "api/routines/pivoted_qr/checks.h"

#include <fenv.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

bool is_single_type(char type)
{
    return epsilon(type) > DBL_EPSILON;
}

/* The 2-norm of column j from row `first` down. */
static double length_of(struct dense a, int64_t first, int64_t j)
{
    double length = 0;
    for (int64_t i = first; i < a.rows; i++)
        length = hypot(length, cabs(*at(a, i, j)));
    return length;
}

void scale_column(struct dense a, int64_t j, double factor)
{
    for (int64_t i = 0; i < a.rows; i++)
        *at(a, i, j) *= factor;
}

struct dense low_rank_matrix(char type, int64_t m, int64_t n, int64_t rank)
{
    return product(conditioned_matrix(type, m, rank, 3), conditioned_matrix(type, rank, n, 3));
}

struct dense kahan_matrix(char type, int64_t n, double cosine)
{
    struct dense a = zeros(n, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i <= j; i++)
            *at(a, i, j) = (i == j ? 1 : -cosine) * pow(1 - cosine * cosine, (double)i / 2) *
                           pow(1 - 10 * sqrt(epsilon(type)), (double)j);
    return a;
}

int64_t *no_fixed_columns(int64_t n)
{
    return keep(n + 1, sizeof(int64_t));
}

int64_t *some_fixed_columns(int64_t n, int64_t one_in)
{
    int64_t *jpvt = no_fixed_columns(n);
    for (int64_t j = 0; j < n; j++)
        jpvt[j] = random_between(1, one_in) == 1 ? random_between(-1, 3) : 0;
    return jpvt;
}

static lapack_int *for_lapack(const int64_t *jpvt, int64_t n)
{
    lapack_int *copy = keep(n + 1, sizeof *copy);
    for (int64_t j = 0; j < n; j++)
        copy[j] = (lapack_int)jpvt[j];
    return copy;
}

/* OpenBLAS's zgemv reads one element past the end of a matrix's row. */
static double complex *copy_with_slack(struct dense a)
{
    return memcpy(zeros(a.rows, a.cols + 1).data, a.data, a.rows * a.cols * sizeof *a.data);
}

ashlar_status geqp3(struct setup s, struct stored f, int64_t *jpvt, struct stored *tau)
{
    int64_t k = min64(f.rows, f.cols);
    *tau = (struct stored){s.type, ASHLAR_COL_MAJOR, k, 1, k, keep(k + 1, sizeof(double complex))};
    store_into(*tau, scaled(zeros(k, 1), NAN));
    return CALL(s.type, geqp3, s.context, s.layout, f.rows, f.cols, f.data, f.ld, jpvt, tau->data);
}

/* Each pivot is the longest of what was left, to the root of the precision as in LAPACK. */
static void check_greedy(char type, struct dense r, int64_t fixed)
{
    double slack = 1 + 4 * sqrt(epsilon(type)), tiny = is_single_type(type) ? FLT_MIN : DBL_MIN;
    for (int64_t j = fixed; j < r.cols; j++) {
        double left = 0;
        for (int64_t k = min64(j, r.rows - 1); k >= fixed; k--) {
            left = hypot(left, cabs(*at(r, k, j)));
            expect(left <= slack * cabs(*at(r, k, k)) + tiny);
        }
    }
}

void check_factors(char type, struct dense a, struct dense f, struct dense tau, const int64_t *jpvt,
                   int64_t fixed)
{
    struct dense q = reference_q(f, tau, tau.rows);
    struct dense r = triangle('U', part(f, 0, 0, tau.rows, a.cols), 0), error = product(q, r);
    bool *seen = keep(a.cols, sizeof *seen);
    expect_small(orthogonality_ratio(type, q));
    for (int64_t j = 0; j < a.cols; j++) {
        expect(jpvt[j] >= 1 && jpvt[j] <= a.cols && !seen[jpvt[j] - 1]);
        seen[jpvt[j] - 1] = true;
        for (int64_t i = 0; i < a.rows; i++)
            *at(error, i, j) -= *at(a, i, jpvt[j] - 1);
        double size = length_of(error, 0, j);
        if (size != 0)
            expect_small(size / length_of(a, 0, jpvt[j] - 1) / (double)a.rows / epsilon(type));
    }
    check_greedy(type, r, fixed);
}

static int64_t *check_geqp3(struct setup s, struct dense a, int64_t *jpvt)
{
    int64_t fixed = 0;
    for (int64_t j = 0; j < a.cols; j++)
        fixed += jpvt[j] != 0;
    struct stored f = store(s.type, s.layout, a), tau;
    a = load(f);
    feclearexcept(FE_ALL_EXCEPT);
    expect_equal(geqp3(s, f, jpvt, &tau), 0);
    expect(!fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO));
    check_factors(s.type, a, load(f), load(tau), jpvt, fixed);
    expect(padding_is_intact(f));
    return jpvt;
}

int64_t *check_free(struct setup s, struct dense a)
{
    return check_geqp3(s, a, no_fixed_columns(a.cols));
}

void compare_pivots(struct setup s, struct dense a, int64_t *jpvt)
{
    lapack_int *wanted = for_lapack(jpvt, a.cols);
    int64_t count = is_single_type(s.type) ? 0 : a.cols;
    for (int64_t j = 0; j < a.cols && is_single_type(s.type); j++)
        count += jpvt[j] != 0;
    expect_equal(LAPACKE_zgeqp3(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, copy_with_slack(a),
                                (int)a.rows, wanted, zeros(a.cols, 1).data),
                 0);
    check_geqp3(s, a, jpvt);
    for (int64_t j = 0; j < count; j++)
        expect_equal(jpvt[j], wanted[j]);
}

ashlar_status gelsy(struct setup s, struct stored a, struct stored b, int64_t *jpvt, double rcond,
                    int64_t *rank)
{
    return CALL(s.type, gelsy, s.context, s.layout, a.rows, a.cols, b.cols, a.data, a.ld, b.data,
                b.ld, jpvt, rcond, rank);
}

struct stored store_sides(struct setup s, struct dense a, struct dense b)
{
    return store(s.type, s.layout, part(b, 0, 0, max64(a.rows, a.cols), b.cols));
}

static struct dense singular_values(struct dense a)
{
    struct dense values = zeros(min64(a.rows, a.cols), 1);
    double *reals = keep(values.rows, sizeof *reals);
    expect_equal(LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'N', (int)a.rows, (int)a.cols, copy_with_slack(a),
                                (int)a.rows, reals, NULL, 1, NULL, 1),
                 0);
    for (int64_t i = 0; i < values.rows; i++)
        *at(values, i, 0) = reals[i];
    return values;
}

int64_t reference_gelsy(struct dense a, struct dense b, const int64_t *jpvt, double rcond)
{
    lapack_int rank = -1;
    struct dense work = zeros(40 * (b.rows + b.cols), 1);
    expect_equal(LAPACKE_zgelsy_work(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, (int)b.cols,
                                     copy_with_slack(a), (int)a.rows, b.data, (int)b.rows,
                                     for_lapack(jpvt, a.cols), rcond, &rank, work.data,
                                     (int)work.rows, keep(2 * a.cols, sizeof(double))),
                 0);
    return rank;
}

void check_gelsy(struct setup s, struct dense a, int64_t *jpvt, double a_scale, double b_scale)
{
    int64_t m = a.rows, n = a.cols, nrhs = random_between(0, 1) ? 1 : random_between(2, 40);
    struct dense b = random_matrix(s.type, m, nrhs);
    struct stored f = store(s.type, s.layout, scaled(a, a_scale));
    struct stored x = store_sides(s, a, scaled(b, b_scale));
    struct dense wanted = scaled(load(x), 1 / b_scale);
    double rcond = sqrt(epsilon(s.type));
    int64_t rank = -1, wanted_rank = reference_gelsy(a, wanted, jpvt, rcond);
    feclearexcept(FE_ALL_EXCEPT);
    expect_equal(gelsy(s, f, x, jpvt, rcond, &rank), 0);
    expect(!fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO));
    expect_equal(rank, wanted_rank);
    expect(padding_is_intact(f) && padding_is_intact(x));

    struct dense got = scaled(load(x), 1 / b_scale),
                 solution = scaled(part(got, 0, 0, n, nrhs), a_scale);
    wanted = part(wanted, 0, 0, n, nrhs);
    expect_small(norm(difference(solution, wanted)) / (norm(wanted) + norm(b)) / (double)(m + n) /
                 epsilon(s.type));
    struct dense t = scaled(triangle('U', part(load(f), 0, 0, rank, rank), 0), 1 / a_scale);
    expect_small(error_ratio(s.type, singular_values(t), part(singular_values(a), 0, 0, rank, 1)));
    if (rank == n)
        expect_small(
            fabs(length_of(got, n, 0) - length_of(difference(b, product(a, wanted)), 0, 0)) /
            norm(b) / epsilon(s.type));
}
