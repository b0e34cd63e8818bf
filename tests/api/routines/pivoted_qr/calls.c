/* What holds for both geqp3 and gelsy: odd shapes and values, threads, and kinds of array. */
#include <math.h>
#include <sys/mman.h>

#include "api/routines/pivoted_qr/checks.h"
#include "base/primitives/device_driver.h"

static void check_tiny_rank(struct setup s, struct dense a, double rcond)
{
    struct stored b = store_sides(s, a, zeros(a.rows, 1));
    int64_t rank = -1, *jpvt = no_fixed_columns(a.cols);
    int64_t wanted = reference_gelsy(a, zeros(b.rows, 1), jpvt, rcond);
    expect_equal(gelsy(s, store(s.type, s.layout, a), b, jpvt, rcond, &rank), 0);
    expect_equal(rank, wanted);
}

static void pivoting_takes_every_tiny_shape(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.on_gpus)
            return;
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int64_t shape = 0; shape < 81; shape++) {
            int64_t m = 1 + shape % 9, n = 1 + shape / 9;
            compare_pivots(s, random_matrix(s.type, m, n), some_fixed_columns(n, 20));
            check_gelsy(s, conditioned_matrix(s.type, m, n, 4), no_fixed_columns(n), 1, 1);
            struct dense low = low_rank_matrix(s.type, m, n, random_between(1, min64(m, n)));
            check_gelsy(s, low, no_fixed_columns(n), 1, 1);
            check_tiny_rank(s, conditioned_matrix(s.type, m, n, 1e3), pow(10, random_real() - 2.5));
            scale_column(low, random_between(0, n - 1),
                         is_single_type(s.type) ? 0x1p-120 : 0x1p-1016);
            check_free(s, low);
        }
    }
}

static void pivoting_takes_zero_and_empty_matrices(void **state)
{
    (void)state;
    const int64_t shapes[][2] = {{0, 0}, {0, 5}, {5, 0}, {30, 20}, {20, 30}};
    FOR_CASES (s, 1) {
        for (int i = 0; i < COUNT(shapes); i++) {
            struct dense a = zeros(shapes[i][0], shapes[i][1]);
            struct stored f = store(s.type, s.layout, a), tau;
            struct stored x = store_sides(s, a, random_matrix(s.type, a.rows, 2));
            struct dense given = load(x);
            int64_t rank = -1, *jpvt = no_fixed_columns(a.cols);
            expect_equal(geqp3(s, f, jpvt, &tau), 0);
            for (int64_t j = 0; j < a.cols; j++)
                expect_equal(jpvt[j], j + 1);
            expect_equal(gelsy(s, f, x, no_fixed_columns(a.cols), 1e-4, &rank), 0);
            expect(rank == 0 && norm(part(load(x), 0, 0, a.cols, 2)) == 0);
            expect(a.cols > 0 || norm(load(x)) == norm(given)); /* all of B is the residual */
        }
    }
}

static void pivoting_does_not_hide_nan_or_infinity(void **state)
{
    (void)state;
    FOR_CASES (s, 1) {
        struct dense a = random_matrix(s.type, random_between(30, 50), 40);
        *at(a, random_between(0, 29), random_between(0, 39)) = s.number % 3 ? NAN : INFINITY;
        struct stored f = store(s.type, s.layout, a), tau;
        struct stored x = store_sides(s, a, random_matrix(s.type, a.rows, 1));
        int64_t rank = -1;
        expect_equal(gelsy(s, duplicate(f), x, no_fixed_columns(40), 1e-4, &rank), 0);
        expect(isnan(creal(*at(load(x), 0, 0))));
        expect_equal(geqp3(s, f, no_fixed_columns(40), &tau), 0);
        expect(!isfinite(norm(triangle('U', load(f), 0))));
    }
}

static void pivoting_rejects_bad_arguments(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    struct stored a = store(s.type, s.layout, identity(3, 3)), b = duplicate(a), tau;
    int64_t rank, jpvt[3] = {0};
    expect_equal(geqp3(s, a, NULL, &tau), ASHLAR_ERROR_ARGUMENT);
    expect_equal(gelsy(s, a, b, NULL, 0, &rank), ASHLAR_ERROR_ARGUMENT);
    expect_equal(gelsy(s, a, b, jpvt, NAN, &rank), ASHLAR_ERROR_ARGUMENT);
    expect_equal(gelsy(s, a, b, jpvt, 0, NULL), ASHLAR_ERROR_ARGUMENT);
    expect(same_bits(a, b) && jpvt[0] == 0);
}

static void pivoting_gives_the_same_bits_on_any_threads(void **state)
{
    (void)state;
    FOR_CASES (s, 1) {
        set_tiles(s, random_between(24, 48), 8, 6);
        bool is_tall = s.number % 5 == 0;
        struct dense a = low_rank_matrix(s.type, is_tall ? 5000 : 80, is_tall ? 30 : 90, 20);
        struct stored given[] = {store(s.type, s.layout, a), store(s.type, s.layout, a),
                                 store_sides(s, a, random_matrix(s.type, a.rows, 3))};
        struct stored runs[2][3], tau;
        for (int i = 0; i < 2; i++) {
            int64_t rank;
            for (int k = 0; k < 3; k++)
                runs[i][k] = duplicate(given[k]);
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, i ? random_between(2, 8) : 1);
            expect_equal(geqp3(s, runs[i][0], no_fixed_columns(a.cols), &tau), 0);
            expect_equal(gelsy(s, runs[i][1], runs[i][2], no_fixed_columns(a.cols), 1e-4, &rank),
                         0);
        }
        for (int k = 0; k < 3; k++)
            expect(same_bits(runs[0][k], runs[1][k]));
    }
}

static const struct device_driver *driver(void)
{
    return plugin_symbol(DEVICE_DRIVER_SYMBOL);
}

static void copy_words(struct stored from, struct stored to, bool up)
{
    int64_t words = (int64_t)(bytes_of(from) / sizeof(float));
    expect(driver()->copy_now(0, view_of(PRECISION_S, from.data, words, 1, words),
                              view_of(PRECISION_S, to.data, words, 1, words), up));
}

static struct stored upload(struct stored host)
{
    struct stored device = host;
    device.data = driver()->allocate(0, (int64_t)bytes_of(host));
    copy_words(host, device, true);
    return device;
}

/* It frees the array. */
static struct dense download(struct stored device, struct stored host)
{
    copy_words(device, host, false);
    driver()->release(0, device.data);
    expect(padding_is_intact(host));
    return load(host);
}

static void pivoting_takes_device_arrays(void **state)
{
    (void)state;
    FOR_CASES (s, 1) {
        if (!s.on_gpus)
            return;
        int64_t m = random_between(20, 50), n = 35, k = min64(m, n), rank = -1;
        struct stored given = store(s.type, s.layout, low_rank_matrix(s.type, m, n, 15));
        struct dense a = load(given);
        struct stored tau = store(s.type, ASHLAR_COL_MAJOR, zeros(k, 1)), b = store_sides(s, a, a);
        struct stored f = upload(given), taus = upload(tau), spent = upload(given), x = upload(b);
        int64_t *jpvt = no_fixed_columns(n);
        expect_equal(CALL(s.type, geqp3, s.context, s.layout, m, n, f.data, f.ld, jpvt, taus.data),
                     0);
        check_factors(s.type, a, download(f, given), download(taus, tau), jpvt, 0);
        expect_equal(gelsy(s, spent, x, no_fixed_columns(n), 1e-4, &rank), 0);
        expect_equal(rank, 15);
        expect_small(solve_ratio(s.type, a, part(download(x, b), 0, 0, n, n), a));
        download(spent, given);
    }
}

static int cancel(void *user, double fraction)
{
    (void)user;
    return fraction >= 0;
}

static void pivoting_can_be_cancelled(void **state)
{
    (void)state;
    FOR_CASES (s, 1) {
        struct dense a = random_matrix(s.type, random_between(2, 90), random_between(2, 90));
        struct stored f = store(s.type, s.layout, a), tau;
        struct stored x = store_sides(s, a, random_matrix(s.type, a.rows, 1));
        int64_t rank;
        expect_equal(ashlar_set_progress(s.context, cancel, NULL), 0);
        expect_equal(geqp3(s, duplicate(f), no_fixed_columns(a.cols), &tau),
                     ASHLAR_ERROR_CANCELLED);
        expect_equal(gelsy(s, f, x, no_fixed_columns(a.cols), 0, &rank), ASHLAR_ERROR_CANCELLED);
    }
}

static void pivoting_takes_offsets_past_two_to_the_31(void **state)
{
    (void)state;
    const int64_t n = 40, ld = INT64_C(1) << 26;
    size_t bytes = n * ld * sizeof(double complex);
    void *memory = map_sparse(bytes);
    FOR_CASES (s, 1) {
        struct stored far = {s.type, s.layout, n, n, ld, memory}, x = far, tau;
        x.data = (double complex *)memory + n;
        store_into(far, low_rank_matrix(s.type, n, n, 30));
        struct dense a = load(far);
        int64_t rank, *jpvt = no_fixed_columns(n);
        expect_equal(geqp3(s, far, jpvt, &tau), 0);
        check_factors(s.type, a, load(far), load(tau), jpvt, 0);
        store_into(far, a);
        store_into(x, a);
        expect_equal(gelsy(s, far, x, no_fixed_columns(n), 1e-4, &rank), 0);
        expect_equal(rank, 30);
        expect_small(solve_ratio(s.type, a, load(x), a));
    }
    munmap(memory, bytes);
}

int pivoting_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pivoting_takes_every_tiny_shape),
        cmocka_unit_test(pivoting_takes_zero_and_empty_matrices),
        cmocka_unit_test(pivoting_does_not_hide_nan_or_infinity),
        cmocka_unit_test(pivoting_rejects_bad_arguments),
        cmocka_unit_test(pivoting_gives_the_same_bits_on_any_threads),
        cmocka_unit_test(pivoting_takes_device_arrays),
        cmocka_unit_test(pivoting_can_be_cancelled),
        cmocka_unit_test(pivoting_takes_offsets_past_two_to_the_31),
    };
    return cmocka_run_group_tests_name("pivoted QR calls", tests, NULL, NULL);
}
