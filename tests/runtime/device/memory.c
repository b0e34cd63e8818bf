/* Matrices beyond the GPUs' memory, and the traffic in core and out of it. */
#include <math.h>
#include <pthread.h>

#include "runtime/device/suites.h"

enum { TILE = 16, COLUMNS = 32, ORDER = TILE * COLUMNS };

/* One GPU alone, in double precision, by columns. */
static struct run plain_run(int64_t n, int64_t nrhs)
{
    struct run run = {setup_number(0), n, nrhs, .device = 0};
    run.s.uplo = 'L';
    set_tiles(run.s, TILE, 0, TILE);
    return run;
}

static void every_routine_runs_with_the_least_memory_and_with_more(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        int64_t tile = random_between(3, 6);
        struct run run = {s, .n = tile * random_between(10, 14) + random_between(0, tile - 1)};
        run.nrhs = random_between(0, 1) ? run.n : random_between(tile, 2 * tile);
        set_tiles(s, tile, random_between(0, 1) * random_between(0, tile - 1),
                  random_between(2, tile));
        for (int job = s.number % 5; job < JOBS; job += 5) {
            int64_t cap = run_with_least_memory(job, &run, tile);
            set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, cap + random_between(0, cap / 2));
            expect_equal(run_job(job, &run), 0);
        }
    }
}

static void half_the_matrix_three_tiles_and_less_than_one_all_give_the_factor(void **state)
{
    (void)state;
    struct setup s = setup_number(1);
    const int64_t tile_bytes = INT64_C(16) * 16 * 8, half = INT64_C(256) * 256 * 8 / 2;
    const int64_t caps[] = {half, 3 * tile_bytes, 100, 0};
    set_tiles(s, 16, 4, 4);
    for (int i = 0; i < COUNT(caps); i++) {
        set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, caps[i]);
        check_potrf(s, dominant_matrix(s.type, 256));
        if (simulator() || caps[i] != half) /* a real solver may want more than that */
            expect_equal(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0, caps[i] == half);
        check_geqrf(s, random_matrix(s.type, 256, 256));
    }
}

static void under_one_cap_every_call_gives_the_same_bits(void **state)
{
    (void)state;
    struct setup s = setup_number(1);
    set_tiles(s, 8, 3, 2);
    struct stored a = store('d', s.layout, dominant_matrix('d', 200)), first[2];
    double tau[200];
    for (int call = 0; call < 6; call++) {
        struct stored l = duplicate(a), r = duplicate(a);
        set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, call < 3 ? ASHLAR_AUTO : 120000);
        expect_equal(ashlar_dpotrf(s.context, s.layout, 'L', 200, l.data, l.ld, NULL), 0);
        expect_equal(ashlar_dgeqrf(s.context, s.layout, 200, 200, r.data, r.ld, tau), 0);
        expect(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0);
        first[0] = call == 0 ? l : first[0]; /* with no deep update, the cap changes no bit */
        first[1] = call % 3 == 0 ? r : first[1];
        expect(same_bits(l, first[0]) && same_bits(r, first[1]));
    }
}

/* The plug-in keeps a little for each stream, which the cap leaves out. */
static int64_t bytes_of_idle_streams(int device)
{
    int64_t before = simulator()->counts(device).bytes_held;
    struct stream *stream = driver()->open_stream(device, STREAM_UPDATE);
    int64_t bytes = simulator()->counts(device).bytes_held - before;
    driver()->close_stream(stream);
    return STREAM_ROLES * bytes;
}

static void the_tile_narrows_to_fit_the_cap_or_the_free_memory(void **state)
{
    (void)state;
    const int64_t n = 1100, room = n * n * 8 / 3;
    for (int by_cap = 0; by_cap < 2; by_cap++) {
        struct run run = plain_run(n, 0);
        set_tiles(run.s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        set_option(run.s.context, ASHLAR_OPTION_GPUS, 2);
        set_option(run.s.context, ASHLAR_OPTION_GPU_MEMORY, by_cap ? room : ASHLAR_AUTO);
        expect_equal(ashlar_context_release(run.s.context), 0);
        simulator()->set_memory(1, by_cap ? 0 : room);
        for (int again = 0; again < 2; again++)
            expect_equal(run_job(JOB_POTRF, &run), 0);
        expect(simulator()->counts(1).most_bytes_held <= room + bytes_of_idle_streams(1));
        simulator()->set_memory(1, 0);
        expect(statistic(ASHLAR_STATISTIC_TILE) < 128 && statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0);
        expect_equal(statistic(ASHLAR_STATISTIC_GPU_FAULTS), 0);
        expect_equal(run.counts.creations, 0);
    }
}

static void a_gpu_too_small_to_help_is_left_out(void **state)
{
    (void)state;
    struct run run = plain_run(300, 0);
    set_tiles(run.s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    for (int64_t gpus = 2; gpus <= 6; gpus += 4) {
        expect_equal(ashlar_context_release(run.s.context), 0);
        set_option(run.s.context, ASHLAR_OPTION_GPUS, gpus);
        simulator()->set_memory(1, 200000);
        expect_equal(run_job(JOB_POTRF, &run), 0);
        simulator()->set_memory(1, 0);
        expect_equal(statistic(ASHLAR_STATISTIC_GPUS), gpus & 4);
        expect_equal(statistic(ASHLAR_STATISTIC_GPU_FAULTS), 0);
    }
}

/* The job's second run, which finds the streams open. */
static struct sim_device_counts traffic(int job, struct run *run, int64_t cap)
{
    set_option(run->s.context, ASHLAR_OPTION_GPU_MEMORY, cap);
    for (int again = 0; again < 2; again++)
        expect_equal(run_job(job, run), 0);
    if (job != JOB_GETRF) /* whose last exchanges are the host's */
        expect_equal(statistic(ASHLAR_STATISTIC_HOST_TASKS), 0);
    return run->counts;
}

/* Diagonal blocks move as squares, and their pivots come down, each tile's with a 16-byte header.
 */
enum { TRIANGLE = ORDER * (ORDER + TILE) / 2 * 8, PIVOTS = ORDER * 8 + COLUMNS * 16 };

static void in_core_each_tile_goes_up_once_and_comes_down_once(void **state)
{
    (void)state;
    struct run run = plain_run(ORDER, ORDER / 2);
    const int64_t rhs = ORDER * run.nrhs * 8, tall = (int64_t)(ORDER + ORDER / 3) * ORDER * 8;
    struct sim_device_counts c = traffic(JOB_POTRF, &run, ASHLAR_AUTO);
    expect_equal(c.bytes_up, TRIANGLE);
    expect_equal(c.bytes_down, TRIANGLE + PIVOTS);
    c = traffic(JOB_POSV, &run, ASHLAR_AUTO);
    expect_equal(c.bytes_up, TRIANGLE + rhs);
    expect_equal(c.bytes_down, TRIANGLE + PIVOTS + rhs);

    /* T and V's triangle come down too, and the guard's two sets of pivots and its sums. A wide
     * matrix's last panel is square, and has no guard. */
    const int64_t guard = (2 * PIVOTS + 8 * ORDER) / COLUMNS;
    for (int job = 0; job < 2; job++) {
        c = traffic(job ? JOB_WIDE_GEQRF : JOB_GEQRF, &run, ASHLAR_AUTO);
        expect_equal(c.bytes_up, tall);
        expect_equal(c.bytes_down, tall + INT64_C(2) * TILE * ORDER * 8 + (COLUMNS - job) * guard);
    }

    /* An LU panel's diagonal and ipiv come down as three doubles for each column, after its
     * largest element. Its pivots go back up, and come home with it. */
    c = traffic(JOB_GETRF, &run, ASHLAR_AUTO);
    expect_equal(c.bytes_up, tall + INT64_C(8) * ORDER);
    expect_equal(c.bytes_down, tall + INT64_C(8) * (4 * ORDER + COLUMNS));

    /* Between peers, that holds for the owners' tiles, and panels do not cross the host's link. */
    set_option(run.s.context, ASHLAR_OPTION_GPUS, 12);
    c = traffic(JOB_POTRF, &run, ASHLAR_AUTO);
    expect_equal(c.bytes_up, TRIANGLE);
    expect_equal(c.bytes_down, TRIANGLE + PIVOTS);
    expect_equal(c.bytes_from_peers, TRIANGLE - INT64_C(8) * TILE * ORDER);
    set_option(run.s.context, ASHLAR_OPTION_GPUS, 6);
    c = traffic(JOB_POTRF, &run, ASHLAR_AUTO);
    expect_equal(c.bytes_up, INT64_C(2) * TRIANGLE - INT64_C(8) * TILE * ORDER);
    expect_equal(c.bytes_from_peers, 0);
}

/* The bytes that blocked left-looking Cholesky and QR move, were all the memory to hold the block.
 * Each block goes up and comes down, and reads the part of the factor that reaches it. */

static double left_looking_cholesky(double n, double elements)
{
    double moved = n * n;
    for (int64_t done = 0; (double)done < n; done += (int64_t)(elements / (n - (double)done)))
        moved += (double)done * (n - (double)done);
    return 8 * moved;
}

static double left_looking_qr(double m, double n, double elements)
{
    double moved = 2 * m * n;
    for (int64_t done = 0; (double)done < n; done += (int64_t)(elements / m))
        moved += (double)done * (m - (double)done / 2);
    return 8 * moved;
}

/* Each block of right-hand sides reads the factor, of `factor` elements. */
static double blocked_solve(double m, double nrhs, double factor, double elements)
{
    return 8 * (2 * m * nrhs + ceil(nrhs / floor(elements / m)) * factor);
}

/* The promise is twice the scheme's traffic, since guests and scratch take memory that the scheme
 * gives its block. The bytes do not depend on timing, so each case is held to just over its own. */
static void expect_within(double most, struct sim_device_counts c, double needed)
{
    double ratio = (double)(c.bytes_up + c.bytes_down) / needed;
    describe_case("%.3f times the left-looking scheme's traffic, where %.2f is allowed", ratio,
                  most);
    expect(ratio >= 1 && ratio <= most);
}

static void out_of_core_traffic_is_near_left_looking(void **state)
{
    (void)state;
    static const struct {
        int64_t share; /* of the matrix that fits: one in this many */
        double potrf, geqrf, potrs, ormqr;
    } limits[] = {{2, 1.05, 1.25, 1.3, 1.5}, {4, 1.15, 1.5, 1.5, 1.7}};
    struct run run = plain_run(ORDER, ORDER);
    const double n = ORDER, m = floor(n * 4 / 3);
    for (int i = 0; i < COUNT(limits); i++) {
        int64_t cap = (int64_t)ORDER * ORDER * 8 / limits[i].share;
        int64_t tall_cap = (int64_t)(m * n) * 8 / limits[i].share;
        double elements = (double)cap / 8, tall_elements = (double)tall_cap / 8;
        struct sim_device_counts c = traffic(JOB_POTRF, &run, cap);
        expect_within(limits[i].potrf, c, left_looking_cholesky(n, elements));
        expect_equal(c.bytes_down, TRIANGLE + PIVOTS);
        expect_within(limits[i].geqrf, traffic(JOB_GEQRF, &run, tall_cap),
                      left_looking_qr(m, n, tall_elements));
        expect_within(limits[i].potrs, traffic(JOB_POTRS, &run, cap),
                      blocked_solve(n, n, n * n, elements));
        expect_within(limits[i].ormqr, traffic(JOB_ORMQR, &run, tall_cap),
                      blocked_solve(m, n, n * (m - n / 2), tall_elements));
    }
}

static void with_the_least_memory_traffic_is_still_near_left_looking(void **state)
{
    (void)state;
    struct run run = plain_run(ORDER, 0);
    const double n = ORDER, m = floor(n * 4 / 3);
    int64_t cap = run_with_least_memory(JOB_POTRF, &run, TILE);
    expect_within(1.3, traffic(JOB_POTRF, &run, cap), left_looking_cholesky(n, (double)cap / 8));
    cap = run_with_least_memory(JOB_GEQRF, &run, TILE);
    expect_within(1.6, traffic(JOB_GEQRF, &run, cap), left_looking_qr(m, n, (double)cap / 8));
}

struct caller {
    ashlar_context *context;
    struct stored input, want;
    int alike;
};

enum { CALLERS = 4, CALLS = 3, SHARED_ORDER = 160 };

static void *factor_repeatedly(void *argument)
{
    struct caller *caller = argument;
    for (int i = 0; i < CALLS; i++) {
        struct stored f = duplicate(caller->input);
        caller->alike +=
            !ashlar_dpotrf(caller->context, f.layout, 'L', f.rows, f.data, f.ld, NULL) &&
            statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0 && same_bits(f, caller->want);
    }
    free_kept();
    return NULL;
}

/* First with no cap, which leaves an arena for each, and then with one that a single call fills. */
static void callers_that_share_a_cap_each_get_what_they_would_alone(void **state)
{
    (void)state;
    struct setup s = plain_run(0, 0).s;
    struct caller callers[CALLERS] = {
        {s.context, store('d', s.layout, dominant_matrix('d', SHARED_ORDER)), .alike = 0}};
    set_tiles(s, 8, 0, 8);
    for (int capped = 0; capped < 2; capped++) {
        pthread_t threads[CALLERS];
        set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, capped ? 100000 : ASHLAR_AUTO);
        struct stored want = callers[0].want = duplicate(callers[0].input);
        expect_equal(ashlar_dpotrf(s.context, s.layout, 'L', want.rows, want.data, want.ld, NULL),
                     0);
        callers[0].alike = 0;
        for (int i = 1; i < CALLERS; i++)
            callers[i] = callers[0];
        for (int i = 0; i < CALLERS; i++)
            expect_equal(pthread_create(&threads[i], NULL, factor_repeatedly, &callers[i]), 0);
        for (int i = 0; i < CALLERS; i++) {
            pthread_join(threads[i], NULL);
            expect_equal(callers[i].alike, CALLS);
        }
    }
}

int memory_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_routine_runs_with_the_least_memory_and_with_more),
        cmocka_unit_test(half_the_matrix_three_tiles_and_less_than_one_all_give_the_factor),
    };
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(under_one_cap_every_call_gives_the_same_bits),
        cmocka_unit_test(the_tile_narrows_to_fit_the_cap_or_the_free_memory),
        cmocka_unit_test(a_gpu_too_small_to_help_is_left_out),
        cmocka_unit_test(in_core_each_tile_goes_up_once_and_comes_down_once),
        cmocka_unit_test(callers_that_share_a_cap_each_get_what_they_would_alone),
        cmocka_unit_test(with_the_least_memory_traffic_is_still_near_left_looking),
        cmocka_unit_test(out_of_core_traffic_is_near_left_looking),
    };
    int failed = cmocka_run_group_tests_name("device memory", tests, NULL, NULL);
    if (simulator())
        failed += cmocka_run_group_tests_name("simulated device memory", simulated, NULL, NULL);
    return failed;
}
