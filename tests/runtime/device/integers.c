/* Cholesky with its updates in integers, beside the same in doubles. */
#include <math.h>

#include "runtime/device/suites.h"

static void use_products(struct setup s, ashlar_products products)
{
    set_option(s.context, ASHLAR_OPTION_GPU_PRODUCTS, products);
}

static void any_arrangement_updates_in_integers(void **state)
{
    (void)state;
    const int chosen[] = {JOB_POTRF, JOB_POSV, JOB_INDEFINITE};
    FOR_SETUPS (s, 3) {
        int64_t tile = random_between(0, 2) ? random_between(1, 20) : random_between(21, 70);
        struct run run = {s, .n = tile * random_between(4, tile > 20 ? 5 : 11), .nrhs = 3};
        run.n += random_between(0, tile);
        run.s.type = 'd';
        run.kinds[0] = random_between(ARRAY_PAGEABLE, ARRAY_DEVICE);
        set_tiles(run.s, tile, random_between(0, 1) * random_between(0, tile - 1),
                  random_between(1, tile));
        use_products(s, ASHLAR_PRODUCTS_INTEGER);
        if (run.kinds[0] == ARRAY_DEVICE) {
            set_option(s.context, ASHLAR_OPTION_GPUS, ASHLAR_AUTO);
        } else if (s.number % 2) {
            int64_t least = run_with_least_memory(JOB_POTRF, &run, tile);
            expect(statistic(ASHLAR_STATISTIC_INTEGER_TASKS) > 0);
            set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, least + random_between(0, 3 * least));
        }
        expect_equal(run_job(chosen[s.number % 3], &run), 0);
        expect(statistic(ASHLAR_STATISTIC_INTEGER_TASKS) > 0);
    }
}

static void wide_products_go_one_modulus_at_a_time_to_the_same_factor(void **state)
{
    (void)state;
    struct run run = {setup_number(0), .n = 2 * 256 + 9};
    set_tiles(run.s, 256, 0, 256);
    use_products(run.s, ASHLAR_PRODUCTS_INTEGER);
    expect_equal(run_job(JOB_POTRF, &run), 0);
    expect(statistic(ASHLAR_STATISTIC_INTEGER_TASKS) > 0);
}

struct outcome {
    ashlar_status status;
    int64_t pivot, integer_tasks;
    struct dense l;
};

static struct outcome factor(struct setup s, ashlar_products products, struct dense a)
{
    struct outcome o;
    struct stored f = store('d', s.layout, triangle(s.uplo, a, NAN));
    use_products(s, products);
    o.status = ashlar_dpotrf(s.context, s.layout, s.uplo, a.rows, f.data, f.ld, &o.pivot);
    o.integer_tasks = statistic(ASHLAR_STATISTIC_INTEGER_TASKS);
    o.l = op(s.uplo == 'L' ? 'N' : 'T', triangle(s.uplo, load(f), 0));
    return o;
}

/* Of (A - L L^T) / sqrt(a_ii a_jj), in units of 2^-53. */
struct error {
    double rms, largest;
};

static struct error backward_error(struct dense a, struct dense l)
{
    struct error error = {0};
    struct dense rows = op('T', l);
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = j; i < a.rows; i++) {
            long double sum = 0;
            for (int64_t k = 0; k <= j; k++)
                sum += (long double)creal(*at(rows, k, i)) * creal(*at(rows, k, j));
            double e = (double)(fabsl(creal(*at(a, i, j)) - sum) * 0x1p53L /
                                sqrtl((long double)creal(*at(a, i, i)) * creal(*at(a, j, j))));
            error.rms += e * e;
            error.largest = fmax(error.largest, e);
        }
    }
    error.rms = sqrt(error.rms * 2 / (double)(a.rows * (a.rows + 1)));
    return error;
}

enum kind { DOMINANT, ILL_CONDITIONED, MATERN, GAUSSIAN, GRADED, TINY, KINDS };

/* The last four are covariances of random points in a square. */
static struct dense matrix_of(enum kind kind, int64_t n)
{
    if (kind <= ILL_CONDITIONED)
        return kind == DOMINANT ? dominant_matrix('d', n) : definite_matrix('d', n, 1e13);
    struct dense points = random_matrix('z', n, 2), a = zeros(n, n);
    for (int64_t j = 0; j < n; j++) {
        for (int64_t i = 0; i < n; i++) {
            double r = cabs(*at(points, i, 0) - *at(points, j, 0));
            int grade =
                (int)(490 * creal(*at(points, i, 1))) + (int)(490 * creal(*at(points, j, 1)));
            *at(a, i, j) = kind == GAUSSIAN ? exp(-20 * r * r) + (i == j) * 1e-10
                                            : ldexp(exp(-r), kind == GRADED ? grade
                                                             : kind == TINY ? -990
                                                                            : 0);
        }
    }
    return a;
}

static void the_backward_error_is_within_twice_that_of_doubles(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(3 * KINDS); number++) {
        struct setup s = setup_number(number);
        struct dense a = matrix_of(number % KINDS, 330 + number);
        set_tiles(s, 24 + 20 * (number / KINDS), number % 3 == 2 ? 8 : 0, 8);
        if (simulator() && number / KINDS == 2) /* no room for a ring */
            set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, 8 * a.rows * 64 * 5);
        struct outcome floats = factor(s, ASHLAR_PRODUCTS_FLOAT, a);
        struct outcome integers = factor(s, ASHLAR_PRODUCTS_INTEGER, a);
        expect(!floats.status && floats.integer_tasks == 0);
        expect(!integers.status && integers.integer_tasks > 0);
        struct error usual = backward_error(a, floats.l), got = backward_error(a, integers.l);
        print_message("kind %d: rms %.2f against %.2f, largest %.1f against %.1f\n", number % KINDS,
                      got.rms, usual.rms, got.largest, usual.largest);
        expect(got.rms <= 2 * usual.rms && got.largest <= 2 * usual.largest);
    }
}

/* One element below the diagonal is spoilt: a little, past what the moduli hold, or beyond numbers.
 */
static void a_matrix_that_is_not_definite_gives_the_same_pivot(void **state)
{
    (void)state;
    const double spoilers[] = {1.001, -1.6, 2.9, 1e3, -3e9, 1e200, INFINITY, NAN};
    FOR_SETUPS (s, 2) {
        int64_t tile = random_between(4, 20), n = random_between(3 * tile, 7 * tile);
        int64_t i = random_between(2 * tile, n - 1), j = random_between(0, i - 1);
        s.type = 'd';
        set_tiles(s, tile, random_between(0, 1) * random_between(0, tile - 1), 4);
        use_products(s, ASHLAR_PRODUCTS_INTEGER);
        if (s.number % 5 == 0) /* no room for a ring */
            run_with_least_memory(JOB_POTRF, &(struct run){s, .n = n}, tile);
        struct dense a = s.number % 3 ? dominant_matrix('d', n) : matrix_of(MATERN, n);
        *at(a, i, j) = *at(a, j, i) =
            spoilers[s.number / 4 % COUNT(spoilers)] * sqrt(creal(*at(a, i, i) * *at(a, j, j)));
        struct outcome floats = factor(s, ASHLAR_PRODUCTS_FLOAT, a);
        struct outcome integers = factor(s, ASHLAR_PRODUCTS_INTEGER, a);
        expect_equal(integers.status, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
        expect_equal(integers.pivot, floats.pivot);
        expect(integers.integer_tasks > 0);
        int64_t good = integers.pivot - 1;
        expect_small(cholesky_ratio('d', 'L', part(a, 0, 0, good, good),
                                    part(integers.l, 0, 0, good, good)));
    }
}

/* L has small whole numbers, so doubles make no rounding error, and one pivot is exactly zero. */
static void an_exactly_singular_matrix_gives_the_same_pivot(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        int64_t n = 60, zero = random_between(20, n - 1);
        struct dense l = identity(n, n);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = j + 1; i < n; i++)
                *at(l, i, j) = (double)random_between(-2, 2);
        *at(l, zero, zero) = 0;
        set_tiles(s, random_between(4, 16), 0, 4);
        struct outcome o = factor(s, ASHLAR_PRODUCTS_INTEGER, product(l, op('T', l)));
        expect(o.integer_tasks > 0);
        expect_equal(o.pivot, zero + 1);
    }
}

static void a_diagonal_that_gives_no_scale_is_factored_in_doubles(void **state)
{
    (void)state;
    const double elements[] = {0, -1, NAN, INFINITY};
    for (int k = 0; k < COUNT(elements); k++) {
        struct setup s = setup_number(k);
        struct dense a = dominant_matrix('d', 50);
        *at(a, 40, 40) = elements[k];
        set_tiles(s, 8, 0, 8);
        struct outcome o = factor(s, ASHLAR_PRODUCTS_INTEGER, a);
        expect_equal(o.integer_tasks, 0);
        expect_equal(o.pivot, factor(s, ASHLAR_PRODUCTS_FLOAT, a).pivot);
    }
}

/* Half the columns fit in the ring. Each column takes the newest panel, and the rest in one product
 * for each half; and each product is one kernel, as a panel's solve and its encoding are. */
static void a_panel_is_encoded_once_and_products_are_deep(void **state)
{
    (void)state;
    const int64_t columns = 12;
    struct run run = {setup_number(0), .n = 32 * columns};
    set_tiles(run.s, 32, 0, 32);
    use_products(run.s, ASHLAR_PRODUCTS_INTEGER);
    expect_equal(run_job(JOB_POTRF, &run), 0);
    int64_t products = statistic(ASHLAR_STATISTIC_INTEGER_TASKS);
    expect_equal(products, (columns - 1) + (columns - 2) + (columns / 2 - 2));
    expect_equal(run.counts.kernels, products + 2 * (columns - 1));
}

int integer_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_arrangement_updates_in_integers),
        cmocka_unit_test(wide_products_go_one_modulus_at_a_time_to_the_same_factor),
        cmocka_unit_test(the_backward_error_is_within_twice_that_of_doubles),
        cmocka_unit_test(a_matrix_that_is_not_definite_gives_the_same_pivot),
        cmocka_unit_test(an_exactly_singular_matrix_gives_the_same_pivot),
        cmocka_unit_test(a_diagonal_that_gives_no_scale_is_factored_in_doubles),
    };
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(a_panel_is_encoded_once_and_products_are_deep)};
    int failed = cmocka_run_group_tests_name("integers", tests, NULL, NULL);
    if (simulator())
        failed += cmocka_run_group_tests_name("simulated integers", simulated, NULL, NULL);
    return failed;
}
