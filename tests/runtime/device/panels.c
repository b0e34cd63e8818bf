/* QR panels from products, beside cuSOLVER's on the same GPU. */
#include <math.h>

#include "api/experiment.h"
#include "runtime/device/suites.h"

struct factors {
    struct dense f, tau;
    int64_t householder_panels; /* on the simulator */
};

static struct factors factor(struct setup s, struct dense a, bool by_products)
{
    int64_t before = simulator() ? total_counts().householder_panels : 0;
    struct stored f = store(s.type, s.layout, a);
    struct stored tau = store(s.type, ASHLAR_COL_MAJOR, zeros(a.cols, 1));
    ashlar_private_set_experiment(
        s.context, (struct experiment){.methods_off = by_products ? 0 : FAST_PANELS});
    expect_equal(CALL(s.type, geqrf, s.context, s.layout, a.rows, a.cols, f.data, f.ld, tau.data),
                 0);
    ashlar_private_set_experiment(s.context, (struct experiment){0});
    return (struct factors){load(f), load(tau),
                            simulator() ? total_counts().householder_panels - before : 0};
}

/* In units of epsilon: of Q^H Q, and of the worst column and the worst row of Q R, each over its
 * own norm. */
struct errors {
    double orthogonality, by_column, by_row;
};

static double worst_column(char type, struct dense error, struct dense a)
{
    double worst = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        double size = norm(part(a, 0, j, a.rows, 1)), off = norm(part(error, 0, j, a.rows, 1));
        double ratio = off == 0 ? 0 : off / size / epsilon(type);
        worst = ratio <= worst ? worst : ratio;
    }
    return worst;
}

static struct errors errors_of(char type, struct dense a, struct factors got)
{
    struct dense q = reference_q(got.f, got.tau, a.cols);
    struct dense error =
        difference(product(q, triangle('U', part(got.f, 0, 0, a.cols, a.cols), 0)), a);
    return (struct errors){orthogonality_ratio(type, q) * (double)a.rows,
                           worst_column(type, error, a),
                           worst_column(type, op('T', error), op('T', a))};
}

enum kind {
    RANDOM,
    COLUMNS_GRADED,
    NEAR_THE_GUARD,
    ROWS_GRADED,
    FEW_HEAVY_ROWS,
    ILL_CONDITIONED,
    REPEATED_COLUMN,
    ZERO_COLUMN,
    KINDS
};

static struct dense matrix_of(char type, enum kind kind, int64_t m, int64_t n)
{
    double digits = -log2(epsilon(type)), range = digits > 30 ? 900 : 90;
    struct dense a = kind == NEAR_THE_GUARD
                         ? conditioned_matrix(type, m, n, exp2(digits / 2 + random_real() * 4))
                     : kind == ILL_CONDITIONED ? conditioned_matrix(type, m, n, exp2(digits))
                                               : random_matrix(type, m, n);
    double weight = exp2(floor(digits * (0.3 + 0.2 * random_real())));
    for (int64_t j = 0; j < n; j++) {
        double grade = exp2(floor(range * random_real()));
        for (int64_t i = 0; i < m; i++) {
            double complex *element = at(a, i, j);
            *element *= kind == COLUMNS_GRADED ? grade
                        : kind == ROWS_GRADED  ? exp2(floor(-digits * 1.5 * (double)i / (double)m))
                        : kind == FEW_HEAVY_ROWS && i < 5 ? weight
                                                          : kind != ZERO_COLUMN || j != 3;
            *element = kind == REPEATED_COLUMN && j == 5 ? *at(a, i, 2) : *element;
        }
    }
    return load(store(type, ASHLAR_COL_MAJOR, a));
}

/* Two right methods differ by chance. So one case may have four times Householder's error and a
 * rounding for each column, and the geometric mean of each kind must be within a factor of 1.5. */
static void compare(double ours, double usual, int64_t cols, double *log_sum)
{
    expect(ours <= 4 * usual + (double)cols);
    *log_sum += log(ours / usual / 1.5);
}

static void hard_panels_are_as_accurate_as_householders(void **state)
{
    (void)state;
    double log_sums[KINDS] = {0};
    FOR_SETUPS (s, 6) {
        enum kind kind = (s.number / setup_count() + s.number) % KINDS;
        int64_t n = random_between(8, 70), m = n + random_between(0, 3) * random_between(1, 60);
        struct dense a = matrix_of(s.type, kind, m, n);
        set_tiles(s, random_between(0, 1) ? n : random_between(6, n), 0, 8);
        struct factors got = factor(s, a, true);
        struct errors ours = errors_of(s.type, a, got),
                      usual = errors_of(s.type, a, factor(s, a, false));
        describe_case("setup %d, kind %d: %.1f %.1f %.1f against %.1f %.1f %.1f", s.number, kind,
                      ours.orthogonality, ours.by_column, ours.by_row, usual.orthogonality,
                      usual.by_column, usual.by_row);
        compare(ours.orthogonality, usual.orthogonality, n, &log_sums[kind]);
        compare(ours.by_column, usual.by_column, n, &log_sums[kind]);
        if (kind != COLUMNS_GRADED) /* or else a row is one element, which neither method bounds */
            compare(ours.by_row, usual.by_row, n, &log_sums[kind]);
        if (simulator() && kind == ZERO_COLUMN && m < n + 4) /* so are the nearly square */
            expect(got.householder_panels >= 1 && got.householder_panels <= 3);
        else if (simulator() && (kind == ZERO_COLUMN || (kind <= COLUMNS_GRADED && m > 2 * n)))
            expect_equal(got.householder_panels, kind == ZERO_COLUMN);
    }
    for (int kind = 0; kind < KINDS; kind++)
        expect(log_sums[kind] <= 0);
}

/* Also where a column has nothing to eliminate, and LAPACK's tau is 0. */
static void the_factors_are_those_of_householder_qr(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        int64_t n = random_between(1, 80), m = n + s.number % 2 * random_between(1, 9000 / n);
        struct dense a = random_matrix(s.type, m, n);
        for (int64_t j = 0; j < n; j++)
            *at(a, j, j) = (double)(j % 3 ? 20 : -20);
        a = s.number % 3 ? a : triangle('U', a, 0);
        set_tiles(s, random_between(4, 80), 0, 8);
        struct factors got = factor(s, a, true), usual = factor(s, a, false);
        expect(got.householder_panels <= (m >= n + 4 ? 0 : 2)); /* the last, if nearly square */
        expect_small(error_ratio(s.type, got.f, usual.f));
        for (int64_t j = 0; j < n; j++) {
            expect_equal(*at(got.tau, j, 0) == 0, *at(usual.tau, j, 0) == 0);
            expect_small(cabs(*at(got.tau, j, 0) - *at(usual.tau, j, 0)) / epsilon(s.type));
            expect(cimag(*at(got.f, j, j)) == 0);
        }
    }
}

static void a_panel_that_is_not_finite_goes_to_householder_untouched(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct dense a = random_matrix(s.type, 50, 20);
        *at(a, random_between(0, 49), random_between(0, 19)) = s.number % 3 ? NAN : INFINITY;
        set_tiles(s, 20, 0, 20);
        struct dense got = factor(s, a, true).f, usual = factor(s, a, false).f;
        for (int64_t k = 0; k < a.rows * a.cols; k++)
            expect(got.data[k] == usual.data[k] ||
                   (got.data[k] != got.data[k] && usual.data[k] != usual.data[k]));
    }
}

/* Wider than a triangular solve's leaf, and with room for only a part of its rows. */
static void a_wide_and_tall_panel_needs_little_memory(void **state)
{
    (void)state;
    struct run run = {setup_number(0), .n = 300, .kinds = {ARRAY_DEVICE}, .device = 0};
    set_option(run.s.context, ASHLAR_OPTION_GPUS, ASHLAR_AUTO);
    set_tiles(run.s, 300, 0, 8);
    expect_equal(run_job(JOB_GEQRF, &run), 0);
    expect_equal(run.counts.householder_panels, 0);

    struct setup s = setup_number(0);
    struct dense a = random_matrix('d', 6000, 24);
    set_tiles(s, 8, 0, 8);
    set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, simulator() ? 6000 * 26 * 8 : ASHLAR_AUTO);
    struct factors got = factor(s, a, true);
    expect(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0 && got.householder_panels == 0);
    expect_small(error_ratio('d', got.f, factor(s, a, false).f));
}

int panel_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_panels_are_as_accurate_as_householders),
        cmocka_unit_test(the_factors_are_those_of_householder_qr),
        cmocka_unit_test(a_panel_that_is_not_finite_goes_to_householder_untouched),
        cmocka_unit_test(a_wide_and_tall_panel_needs_little_memory),
    };
    return cmocka_run_group_tests_name("panels", tests, NULL, NULL);
}
