/* poupdate and poappend; and what they have in common with pstrf. */
#include <fenv.h>
#include <lapacke.h>
#include <math.h>
#include <sys/mman.h>

#include "api/routines/suites.h"
#include "base/primitives/device_driver.h"

static struct dense plus_gram(struct dense a, double alpha, struct dense v)
{
    return hermitian('L', difference(a, scaled(product(v, op('C', v)), -alpha)));
}

/* LAPACK's factor replaces the leading n rows and columns. Returns its pivot. */
static int64_t factor_leading(char uplo, struct dense a, int64_t n)
{
    return n ? LAPACKE_zpotrf_work(LAPACK_COL_MAJOR, uplo, (int)n, a.data, (int)a.rows) : 0;
}

/* With NaN in the other triangle. */
static struct stored partly_factored(struct setup s, struct dense a, int64_t n)
{
    struct dense f = triangle(s.uplo, a, NAN);
    expect_equal(factor_leading(s.uplo, f, n), 0);
    return store(s.type, s.layout, f);
}

static int64_t pivot_of(ashlar_status status, int64_t pivot)
{
    expect_equal(status, pivot ? ASHLAR_ERROR_NOT_POSITIVE_DEFINITE : ASHLAR_SUCCESS);
    return pivot;
}

/* Both return the pivot. */
static int64_t update(struct setup s, struct stored f, double alpha, struct dense vectors)
{
    struct stored v = store(s.type, s.layout, vectors), before = duplicate(v);
    int64_t pivot = -1;
    ashlar_status status = CALL(s.type, poupdate, s.context, s.layout, s.uplo, f.rows, v.cols,
                                alpha, v.data, v.ld, f.data, f.ld, &pivot);
    expect(same_bits(v, before));
    return pivot_of(status, pivot);
}

static int64_t append(struct setup s, struct stored f, int64_t n)
{
    int64_t pivot = -1;
    ashlar_status status =
        CALL(s.type, poappend, s.context, s.layout, s.uplo, n, f.rows - n, f.data, f.ld, &pivot);
    return pivot_of(status, pivot);
}

static void expect_factor(struct setup s, struct stored f, struct dense a)
{
    struct dense got = load(f);
    expect_small(cholesky_ratio(s.type, s.uplo, a, got));
    expect(other_triangle_is_nan(s.uplo, got) && padding_is_intact(f));
    for (int64_t i = 0; i < a.rows; i++)
        expect(creal(*at(got, i, i)) > 0 && cimag(*at(got, i, i)) == 0);
}

static void check_changes(struct setup s, int64_t n, int64_t k, double scale)
{
    struct dense a = scaled(dominant_matrix(s.type, n), scale * scale);
    struct dense v = scaled(random_matrix(s.type, n, k), scale);
    struct stored f = partly_factored(s, a, n);
    expect_equal(update(s, f, 0.75, v), 0);
    expect_factor(s, f, plus_gram(a, 0.75, v));
    expect_equal(update(s, f, -0.75, v), 0);
    expect_factor(s, f, a);

    int64_t old = n > k ? n - k : 0;
    f = partly_factored(s, a, old);
    expect_equal(append(s, f, old), 0);
    expect_factor(s, f, a);
}

static void changes_of_any_size_and_scale_give_the_new_factor(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 3) {
        double far = epsilon(s.type) > 1e-10 ? 0x1p57 : 0x1p500;
        check_changes(s, random_between(1, 130), 1, 1);
        check_changes(s, random_between(1, 130), random_between(2, 70), 1);
        check_changes(s, 40, 3, s.number % 2 ? far : 1 / far);
    }
}

static void changes_with_default_tiles_give_the_new_factor(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int64_t n = 0; n <= 33; n++)
            check_changes(s, n, (n + s.number) % 4, 1);
        if (s.number % 3 == 0)
            check_changes(s, 400, s.number % 2 ? 5 : 150, 1);
    }
}

/* V V^H takes all but a trace of A away in its directions. The error is still small beside A. */
static void a_downdate_to_near_singularity_is_stable(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t n = random_between(10, 80);
        struct dense rest = definite_matrix(s.type, n, 0.001 / epsilon(s.type));
        struct dense v = random_matrix(s.type, n, 2), a = plus_gram(rest, 1.0 / 64, v);
        struct stored f = partly_factored(s, a, n);
        expect_equal(update(s, f, -1.0 / 64, v), 0);
        struct dense l = op(s.uplo == 'L' ? 'N' : 'C', triangle(s.uplo, load(f), 0));
        expect_small(error_ratio(s.type, plus_gram(product(l, op('C', l)), 1.0 / 64, v), a));
    }
}

/* Errors of one sign would add up to about the number of steps, and not to its root. */
static void many_changes_do_not_drift(void **state)
{
    (void)state;
    enum { STEPS = 20000, WINDOW = 200 };
    struct setup s = setup_number(0);
    s.type = 's';
    set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    for (int slides = 0; slides < 2; slides++) {
        struct dense v = random_matrix(s.type, 1, STEPS);
        struct stored f = store(s.type, s.layout, identity(1, 1));
        double sum = 1;
        for (int64_t t = 0; t < STEPS; t++) {
            for (int sign = 1; sign >= (slides && t >= WINDOW ? -1 : 1); sign -= 2) {
                struct dense one = part(v, 0, sign > 0 ? t : t - WINDOW, 1, 1);
                expect_equal(update(s, f, sign, one), 0);
                sum += sign * norm(one) * norm(one);
            }
        }
        expect(fabs(pow(norm(load(f)), 2) / sum - 1) < 5 * sqrt(STEPS) * epsilon(s.type));
    }
}

static void a_failed_update_gives_potrfs_pivot_and_keeps_the_factor(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t n = s.number % 3 ? 90 : 12, k = random_between(1, 4),
                row = random_between(0, n - 1);
        struct dense a = dominant_matrix(s.type, n), v = random_matrix(s.type, n, k);
        struct stored f = partly_factored(s, a, n), before = duplicate(f);
        int64_t pivot = factor_leading('L', plus_gram(a, -16, v), n);
        expect(pivot > 0);
        expect_equal(update(s, f, -16, v), pivot);
        expect_equal(update(s, f, NAN, v), 1);
        *at(v, row, k - 1) = s.number % 2 ? NAN : INFINITY;
        expect_equal(update(s, f, 1, v), row + 1);
        expect_equal(update(s, f, -0x1p-10, v), row + 1);
        expect_equal(update(s, f, 0, v), 0);
        expect(same_bits(f, before));

        f = partly_factored(s, identity(n, n), n);
        expect_equal(update(s, f, -1, part(identity(n, n), 0, row, n, 1)), row + 1);
    }
}

/* Bisection ends where rounding decides. */
static void a_downdate_on_the_brink_is_made_whole_or_not_at_all(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t n = s.number % 3 ? random_between(30, 50) : random_between(6, 12);
        struct stored before = partly_factored(s, dominant_matrix(s.type, n), n);
        struct dense v = random_matrix(s.type, n, 2);
        double safe = 0, unsafe = -100;
        for (int step = 0; step < 64; step++) {
            struct stored f = duplicate(before);
            double alpha = (safe + unsafe) / 2;
            bool failed = update(s, f, alpha, v);
            expect(same_bits(f, before) == failed);
            *(failed ? &unsafe : &safe) = alpha;
        }
        expect(safe < 0 && unsafe > -100);
    }
}

static void an_update_may_start_from_a_singular_factor(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t n = 30;
        struct dense nothing = triangle(s.uplo, zeros(n, n), NAN);
        for (int64_t i = 0; i < n; i++)
            *at(nothing, i, i) = 5 * I;
        struct stored f = store(s.type, s.layout, nothing), before = duplicate(f);
        expect_equal(update(s, f, 1, identity(n, 17)), 18);
        expect_equal(append(s, f, 20), 1);
        expect(same_bits(f, before));
        struct dense v = random_matrix(s.type, n, 2 * n);
        expect_equal(update(s, f, 1, v), 0);
        expect_factor(s, f, plus_gram(zeros(n, n), 1, v));
    }
}

static void a_failed_append_gives_potrfs_pivot_and_keeps_the_array(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t order = 100, n = random_between(1, order - 1), row = random_between(n, order - 1);
        struct dense a = dominant_matrix(s.type, order), noisy = scaled(a, 1);
        for (int64_t i = n; i < order; i++)
            *at(noisy, i, i) += 1e30 * I;
        struct stored f = partly_factored(s, noisy, n);
        expect_equal(append(s, f, n), 0);
        expect_factor(s, f, a);

        int64_t col = s.number % 2 ? row : random_between(0, row - 1);
        *at(noisy, row, col) = *at(noisy, col, row) = s.number % 3 ? -1000 : NAN;
        f = partly_factored(s, noisy, n);
        struct stored before = duplicate(f);
        expect_equal(append(s, f, n), row + 1);
        expect(same_bits(f, before));
    }
}

static void bad_sizes_of_a_change_are_refused(void **state)
{
    (void)state;
    const int layout = ASHLAR_COL_MAJOR;
    double a[4] = {1, 0, 0, 1}, v[2] = {0};
    const ashlar_status statuses[] = {
        ashlar_dpoupdate(NULL, layout, 'L', 2, -1, 1, v, 2, a, 2, NULL),
        ashlar_dpoupdate(NULL, layout, 'L', 2, 1, 1, v, 1, a, 2, NULL),
        ashlar_dpoupdate(NULL, layout, 'L', 2, 1, 1, NULL, 2, a, 2, NULL),
        ashlar_dpoappend(NULL, layout, 'L', -1, 3, a, 2, NULL),
        ashlar_dpoappend(NULL, layout, 'L', 2, 1, a, 2, NULL),
        ashlar_dpoappend(NULL, layout, 'L', INT32_MAX, 1, a, INT32_MAX, NULL),
        ashlar_dpoappend(NULL, layout, 'L', INT64_MAX, INT64_MAX, a, 2, NULL),
    };
    for (int i = 0; i < COUNT(statuses); i++)
        expect_equal(statuses[i], ASHLAR_ERROR_ARGUMENT);
}

/* ---- All three routines in turn ---- */

enum { STOPS = 4, NEW_ROWS = 9 };

struct tour {
    struct setup s;
    struct stored f, v;
    int64_t *order, rank;
    ashlar_status statuses[STOPS];
    int raised;
};

static struct tour new_tour(struct setup s, int64_t n)
{
    return (struct tour){s, partly_factored(s, dominant_matrix(s.type, n), n - NEW_ROWS),
                         store(s.type, s.layout, random_matrix(s.type, n, 3)),
                         .order = keep(n, sizeof(int64_t))};
}

static struct tour copy_of(struct tour t)
{
    t.f = duplicate(t.f);
    return t;
}

/* The downdate fails. pstrf takes the factor for a matrix, which its diagonal makes definite. */
static void run_tour(struct tour *t)
{
    struct setup s = t->s;
    struct stored f = t->f;
    feclearexcept(FE_ALL_EXCEPT);
    t->statuses[0] = CALL(s.type, poappend, s.context, s.layout, s.uplo, f.rows - NEW_ROWS,
                          NEW_ROWS, f.data, f.ld, NULL);
    for (int i = 1; i <= 2; i++)
        t->statuses[i] = CALL(s.type, poupdate, s.context, s.layout, s.uplo, f.rows, t->v.cols,
                              i == 1 ? 0.5 : -100, t->v.data, t->v.ld, f.data, f.ld, NULL);
    t->statuses[3] = CALL(s.type, pstrf, s.context, s.layout, s.uplo, f.rows, f.data, f.ld,
                          t->order, &t->rank, -1);
    t->raised = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
}

/* `plain` has yet to run, and does so on one thread. */
static void expect_as_plain(const struct tour *t, struct tour plain)
{
    set_option(plain.s.context, ASHLAR_OPTION_NUM_THREADS, 1);
    run_tour(&plain);
    for (int i = 0; i < STOPS; i++)
        expect_equal(t->statuses[i], i == 2 ? ASHLAR_ERROR_NOT_POSITIVE_DEFINITE : ASHLAR_SUCCESS);
    expect(t->rank == t->f.rows && t->raised == 0);
    expect(norm(triangle(t->s.uplo, difference(load(t->f), load(plain.f)), 0)) == 0);
}

static void changes_on_many_threads_give_the_same_bits_and_no_flags(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, random_between(7, 40), 0, ASHLAR_AUTO);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 4);
        struct tour plain = new_tour(s, 150), t = copy_of(plain);
        run_tour(&t);
        expect_as_plain(&t, plain);
    }
}

static void changes_reach_offsets_past_two_to_the_31(void **state)
{
    (void)state;
    const int64_t n = 40, ld = INT64_C(1) << 26;
    size_t bytes = n * ld * sizeof(double complex);
    void *memory = map_sparse(bytes);
    FOR_SETUPS (s, 1) {
        set_tiles(s, random_between(7, 40), 0, ASHLAR_AUTO);
        struct tour plain = new_tour(s, n), t = plain;
        t.f.data = memory;
        t.v.data = (double complex *)memory + n;
        t.f.ld = t.v.ld = ld;
        store_into(t.f, load(plain.f));
        store_into(t.v, load(plain.v));
        run_tour(&t);
        expect_as_plain(&t, plain);
    }
    munmap(memory, bytes);
}

static void transfer(const struct device_driver *driver, struct stored host, void *device, bool up)
{
    int64_t words = (int64_t)bytes_of(host) / 4;
    expect(driver->copy_now(0, view_of(PRECISION_S, up ? host.data : device, words, 1, words),
                            view_of(PRECISION_S, up ? device : host.data, words, 1, words), up));
}

static void changes_take_device_arrays(void **state)
{
    (void)state;
    const struct device_driver *driver = plugin_symbol(DEVICE_DRIVER_SYMBOL);
    if (!driver) {
        skip();
        return;
    }
    FOR_SETUPS (s, 1) {
        expect_equal(ashlar_context_create(&s.context), 0);
        expect_equal(ashlar_set_stream(s.context, NULL), 0);
        set_tiles(s, 16, 0, ASHLAR_AUTO);
        struct tour plain = new_tour(s, 50), t = plain;
        struct stored result = duplicate(plain.f);
        t.f.data = driver->allocate(0, (int64_t)bytes_of(t.f));
        t.v.data = driver->allocate(0, (int64_t)bytes_of(t.v));
        transfer(driver, plain.f, t.f.data, true);
        transfer(driver, plain.v, t.v.data, true);
        run_tour(&t);
        transfer(driver, result, t.f.data, false);
        driver->release(0, t.f.data);
        driver->release(0, t.v.data);
        t.f = result;
        expect_as_plain(&t, plain);
        expect(same_bits(result, plain.f));
        ashlar_context_destroy(s.context);
    }
}

static int cancel(void *user, double fraction)
{
    (void)user;
    return fraction >= 0;
}

static void changes_can_be_cancelled(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct tour t = new_tour(s, 60);
        expect_equal(ashlar_set_progress(s.context, cancel, NULL), 0);
        run_tour(&t);
        for (int i = 0; i < STOPS; i++)
            expect_equal(t.statuses[i], ASHLAR_ERROR_CANCELLED);
    }
}

int update_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_of_any_size_and_scale_give_the_new_factor),
        cmocka_unit_test(changes_with_default_tiles_give_the_new_factor),
        cmocka_unit_test(a_downdate_to_near_singularity_is_stable),
        cmocka_unit_test(many_changes_do_not_drift),
        cmocka_unit_test(a_failed_update_gives_potrfs_pivot_and_keeps_the_factor),
        cmocka_unit_test(a_downdate_on_the_brink_is_made_whole_or_not_at_all),
        cmocka_unit_test(an_update_may_start_from_a_singular_factor),
        cmocka_unit_test(a_failed_append_gives_potrfs_pivot_and_keeps_the_array),
        cmocka_unit_test(bad_sizes_of_a_change_are_refused),
        cmocka_unit_test(changes_on_many_threads_give_the_same_bits_and_no_flags),
        cmocka_unit_test(changes_reach_offsets_past_two_to_the_31),
        cmocka_unit_test(changes_take_device_arrays),
        cmocka_unit_test(changes_can_be_cancelled),
    };
    return cmocka_run_group_tests_name("update", tests, NULL, NULL);
}
