/* Batches in device memory give what the same batches give on the host. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/batch.h"
#include "runtime/device/job_runs.h"
#include "runtime/device/suites.h"

enum { ROUTINES = BATCH_GELS + 1, A = 0, B, TAU };

enum kind {
    ORDINARY,
    NAN_IN_A,
    INFINITY_IN_B,
    ZERO_COLUMN,
    OVERFLOWING, /* in the solve */
    TINY,
    HUGE_A,
    TRIANGULAR,
    SMALL_COLUMN,
    TINY_B,         /* for gels, which scales it */
    DEPENDENT,      /* for gels: two columns are proportional */
    NEARLY_SINGULAR /* for gels: no element of R's diagonal is small */
};

/* The matrices of one array are blocks of a larger one, side by side or one under another. */
struct blocks {
    struct stored whole;
    int64_t rows, cols, down, across;
};

struct trial {
    struct run run;
    enum batch_routine routine;
    char trans;
    int64_t m, n, nrhs, count;
    bool special; /* every second matrix or so is of some other kind than ORDINARY */
    bool fails;   /* the second matrix has a zero column */
    bool repeats; /* all the problems are the same */
    bool shared;  /* a solve takes the first factors for all */
    struct blocks arrays[JOB_ARRAYS];
    int64_t *ipiv, *pivots;
    int64_t host_tasks, gpu_tasks;
};

static bool is_cholesky(const struct trial *t)
{
    return t->routine <= BATCH_POSV;
}

static bool is_factored(const struct trial *t)
{
    return t->routine == BATCH_POTRS || t->routine == BATCH_GETRS;
}

static int64_t stride_of(struct blocks x)
{
    return x.whole.layout == ASHLAR_COL_MAJOR ? x.down + x.across * x.whole.ld
                                              : x.across + x.down * x.whole.ld;
}

static ashlar_status call_batch(const struct trial *t, enum batch_routine routine, void **arrays)
{
    struct setup s = t->run.s;
    void *a = arrays[A], *b = arrays[B];
    int64_t m = t->m, n = t->n, k = t->nrhs, count = t->count, *ipiv = t->ipiv;
    int64_t lda = t->arrays[A].whole.ld, ldb = t->arrays[B].whole.ld, sb = stride_of(t->arrays[B]);
    bool shared = t->shared && is_factored(t) && routine == t->routine;
    int64_t sa = shared ? 0 : stride_of(t->arrays[A]), si = shared ? 0 : n + 1;
#define BATCH(name, ...) CALL(s.type, name##_batch, s.context, s.layout, __VA_ARGS__)
    switch (routine) {
    case BATCH_POTRF:
        return BATCH(potrf, s.uplo, n, a, lda, sa, count, t->pivots);
    case BATCH_POTRS:
        return BATCH(potrs, s.uplo, n, k, a, lda, sa, b, ldb, sb, count);
    case BATCH_POSV:
        return BATCH(posv, s.uplo, n, k, a, lda, sa, b, ldb, sb, count, t->pivots);
    case BATCH_GETRF:
        return BATCH(getrf, m, n, a, lda, sa, ipiv, si, count, t->pivots);
    case BATCH_GETRS:
        return BATCH(getrs, t->trans, n, k, a, lda, sa, ipiv, si, b, ldb, sb, count);
    case BATCH_GESV:
        return BATCH(gesv, n, k, a, lda, sa, ipiv, si, b, ldb, sb, count, t->pivots);
    case BATCH_GEQRF:
        return BATCH(geqrf, m, n, a, lda, sa, arrays[TAU], stride_of(t->arrays[TAU]), count);
    default:
        return BATCH(gels, t->trans, m, n, k, a, lda, sa, b, ldb, sb, count, t->pivots);
    }
}

static double least_normal(const struct trial *t)
{
    return epsilon(t->run.s.type) > DBL_EPSILON ? FLT_MIN : DBL_MIN;
}

/* Changes a tall matrix. */
static void spoil(const struct trial *t, struct dense a, enum kind kind)
{
    int64_t last = a.cols - 1, j = random_between(0, last);
    for (int64_t i = 0; i < a.rows; i++) {
        if (kind == ZERO_COLUMN)
            *at(a, i, j) = 0;
        if (kind == SMALL_COLUMN && !is_cholesky(t))
            *at(a, i, j) *= sqrt(least_normal(t)) / 1024;
        if (kind == DEPENDENT && last > 0)
            *at(a, i, last) = 2 * *at(a, i, 0);
        for (int64_t k = 0; k <= last && (kind == TRIANGULAR || kind == NEARLY_SINGULAR); k++)
            *at(a, i, k) = i == k ? 1 : i < k && kind == NEARLY_SINGULAR ? -16 : 0;
    }
    if (kind == NAN_IN_A)
        *at(a, j, j) = NAN;
}

/* QR of a wide matrix is only as well determined as that of its first square. */
static struct dense widened(const struct trial *t, struct dense square)
{
    struct dense a = random_matrix(t->run.s.type, t->m, t->n);
    memcpy(a.data, square.data, t->m * t->m * sizeof *a.data);
    return a;
}

static struct dense make_a(const struct trial *t, enum kind kind, double filler)
{
    struct setup s = t->run.s;
    bool is_wide_qr = t->routine == BATCH_GEQRF && t->m < t->n;
    int64_t rows = is_wide_qr ? t->m : max64(t->m, t->n);
    struct dense a = is_cholesky(t) ? definite_matrix(s.type, t->n, 2)
                                    : conditioned_matrix(s.type, rows, min64(t->m, t->n), 2);
    spoil(t, a, kind);
    a = scaled(a, kind == TINY ? least_normal(t) / 4 : kind == HUGE_A ? 1 / least_normal(t) : 1);
    a = scaled(a, kind == OVERFLOWING ? 0x1p-24 : 1);
    for (int64_t i = 0; is_cholesky(t) && i < t->n; i++)
        *at(a, i, i) += 5 * I;
    if (is_wide_qr)
        return widened(t, a);
    return is_cholesky(t) ? triangle(s.uplo, a, filler) : op(t->m < t->n ? 'T' : 'N', a);
}

static struct dense make_b(const struct trial *t, enum kind kind)
{
    struct dense b = random_matrix(t->run.s.type, max64(t->m, t->n), t->nrhs);
    if (kind == INFINITY_IN_B || kind == OVERFLOWING)
        *at(b, min64(t->m, t->n) - 1, 0) = kind == OVERFLOWING ? 1 / least_normal(t) : INFINITY;
    return scaled(b, kind == TINY ? least_normal(t) : kind == TINY_B ? least_normal(t) / 4096 : 1);
}

static struct blocks join(const struct trial *t, const struct dense *each, int which, double filler)
{
    int64_t rows = each->rows, cols = each->cols, gap = random_between(0, 1);
    bool beside = which == TAU || random_between(0, 1);
    struct blocks x = {.rows = rows, cols, beside ? 0 : rows + gap, beside ? cols + gap : 0};
    struct dense whole = zeros(rows + (t->count - 1) * x.down, cols + (t->count - 1) * x.across);
    for (int64_t i = 0; i < whole.rows * whole.cols; i++)
        whole.data[i] = filler;
    for (int64_t k = 0; k < t->count; k++)
        for (int64_t j = 0; j < cols; j++)
            memcpy(at(whole, k * x.down, k * x.across + j), at(each[k], 0, j),
                   rows * sizeof *whole.data);
    x.whole = store(t->run.s.type, which == TAU ? ASHLAR_COL_MAJOR : t->run.s.layout, whole);
    return x;
}

/* The gaps and the other triangle hold NaN, to show a read, or a number, to show a write. */
static void make_arrays(struct trial *t)
{
    double filler = random_between(0, 1) ? NAN : 77;
    struct dense *each = keep(JOB_ARRAYS * t->count, sizeof *each);
    int64_t kinds = t->routine == BATCH_GELS ? NEARLY_SINGULAR + 1 : SMALL_COLUMN + 1;
    for (int64_t k = 0, turn = random_between(0, kinds); k < t->count; k++) {
        enum kind kind = t->special && random_between(0, 1) ? turn++ % kinds : ORDINARY;
        kind = t->fails && k == 1 && !is_factored(t) ? ZERO_COLUMN : kind;
        each[k] = k && t->repeats ? each[0] : make_a(t, kind, filler);
        each[B * t->count + k] = k && t->repeats ? each[B * t->count] : make_b(t, kind);
        each[TAU * t->count + k] = zeros(min64(t->m, t->n), 1);
    }
    for (int i = 0; i < JOB_ARRAYS; i++)
        t->arrays[i] = join(t, each + i * t->count, i, filler);
    t->ipiv = keep(t->count * (t->n + 1), sizeof *t->ipiv);
    t->pivots = keep(t->count, sizeof *t->pivots);
    if (is_factored(t))
        call_batch(t, t->routine - 1, (void *[]){t->arrays[A].whole.data, NULL});
    memset(t->pivots, 1, t->count * sizeof *t->pivots);
}

static bool is_same(double complex x, double complex y)
{
    return x == y || (isnan(creal(x) + cimag(x)) && isnan(creal(y) + cimag(y)));
}

/* Results must be as near as rounding allows, and all else exactly the same. What a failed Cholesky
 * leaves in A depends on its tiles. */
static void expect_alike(const struct trial *t, int which, struct stored host)
{
    struct blocks x = t->arrays[which];
    struct dense got = load(x.whole), want = load(host);
    for (int64_t k = 0; k < t->count; k++) {
        double largest = 0, error = 0;
        bool failed = !is_factored(t) && t->routine != BATCH_GEQRF && t->pivots[k];
        for (int64_t j = k * x.across; j < k * x.across + x.cols; j++) {
            for (int64_t i = k * x.down; i < k * x.down + x.rows; i++) {
                double complex g = *at(got, i, j), w = *at(want, i, j);
                largest = isfinite(cabs(w)) && w != 77 ? fmax(largest, cabs(w)) : largest;
                error += is_same(g, w) ? 0 : cabs(g - w) / (double)(x.rows * x.cols);
                *at(got, i, j) = w;
            }
        }
        if (error != 0 && !(failed && t->fails && is_cholesky(t)))
            expect_small(error / largest / ((double)x.rows * epsilon(x.whole.type)));
        expect(error == 0 || !(which == A ? is_factored(t) : failed));
    }
    for (int64_t i = 0; i < got.rows * got.cols; i++)
        expect(is_same(got.data[i], want.data[i]));
}

/* Returns false if the GPU failed. */
static bool compare_with_host(struct trial *t)
{
    struct run *run = &t->run;
    describe_case("setup %d: routine %d, %c, layout %d, %c, %c, %d of %d x %d, failing call %d",
                  run->s.number, t->routine, run->s.type, run->s.layout, run->s.uplo, t->trans,
                  (int)t->count, (int)t->m, (int)t->n, (int)run->failing_call);
    make_arrays(t);
    struct trial host = *t;
    struct stored want[JOB_ARRAYS];
    void *on_host[JOB_ARRAYS], *placed[JOB_ARRAYS];
    size_t ipiv_bytes = t->count * (t->n + 1) * sizeof *t->ipiv;
    host.ipiv = memcpy(keep(1, ipiv_bytes), t->ipiv, ipiv_bytes);
    host.pivots = memcpy(keep(t->count, 8), t->pivots, t->count * 8);
    for (int i = 0; i < JOB_ARRAYS; i++) {
        on_host[i] = (want[i] = duplicate(t->arrays[i].whole)).data;
        placed[i] = place(run, t->arrays[i].whole);
    }
    ashlar_status expected = call_batch(&host, t->routine, on_host);
    expect(t->special || t->fails || expected == ASHLAR_SUCCESS);
    char message[200];
    snprintf(message, sizeof message, "%s", ashlar_last_error());
    arm(run);
    ashlar_status status = call_batch(t, t->routine, placed);
    t->host_tasks = statistic(ASHLAR_STATISTIC_HOST_TASKS);
    t->gpu_tasks = statistic(ASHLAR_STATISTIC_GPU_TASKS);
    succeeded(run, status);
    expect(!simulator() || simulator()->violations() == 0);
    if (run->struck && status == ASHLAR_ERROR_DEVICE)
        return false;
    expect_equal(status, expected);
    expect(!status || strcmp(message, ashlar_last_error()) == 0);
    expect(memcmp(t->ipiv, host.ipiv, ipiv_bytes) == 0);
    expect(memcmp(t->pivots, host.pivots, t->count * 8) == 0);
    for (int i = 0; i < JOB_ARRAYS; i++)
        expect_alike(t, i, want[i]);
    return true;
}

static struct trial trial_of(struct setup s, enum batch_routine routine, int64_t largest)
{
    int64_t gpus = 0, n = random_between(1, largest);
    expect_equal(ashlar_gpu_count(&gpus), 0);
    set_option(s.context, ASHLAR_OPTION_GPUS, ASHLAR_AUTO);
    set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    const char *letters = routine == BATCH_GETRS ? "NTC" : "NC";
    return (struct trial){
        {s, .kinds = {ARRAY_DEVICE, ARRAY_DEVICE, ARRAY_DEVICE}, .device = (int)gpus - 1},
        routine,
        letters[random_between(0, (int64_t)strlen(letters) - 1)],
        .m = routine >= BATCH_GEQRF && random_between(0, 3) ? random_between(1, largest) : n,
        .n = n,
        .nrhs = random_between(1, 3),
        .count = random_between(1, 7),
        .shared = random_between(0, 3) == 0};
}

/* Only a word for each matrix comes down, and ipiv. */
static void ordinary_batches_stay_on_the_gpu(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        for (int routine = 0; routine < ROUTINES; routine++) {
            struct trial t = trial_of(s, routine, s.number % 4 ? 9 : 40);
            compare_with_host(&t);
            expect(t.gpu_tasks == 1 && t.host_tasks == 0);
            expect(t.run.counts.bytes_down <= t.count * (1 + t.n) * (int64_t)sizeof(int));
        }
    }
}

static void special_matrices_in_a_batch_get_the_hosts_results(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        for (int routine = 0; routine < ROUTINES; routine++) {
            struct trial t = trial_of(s, routine, routine == BATCH_GELS ? 20 : 6);
            t.special = true;
            t.count = 20;
            compare_with_host(&t);
            expect_equal(t.gpu_tasks, 1);
        }
    }
}

static void a_batch_that_the_gpu_cannot_or_may_not_do_goes_to_the_host(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        for (int routine = 0; routine < ROUTINES; routine++) {
            struct trial t = trial_of(s, routine, 9);
            t.special = random_between(0, 1);
            if (routine == BATCH_GETRF)
                t.m = t.n % 9 + 1;
            else if (routine != BATCH_POTRF && random_between(0, 1))
                t.run.kinds[random_between(0, 1)     ? A
                            : routine == BATCH_GEQRF ? TAU
                                                     : B] = ARRAY_PAGEABLE;
            else
                set_option(s.context,
                           random_between(0, 1) ? ASHLAR_OPTION_GPUS : ASHLAR_OPTION_GPU_MEMORY, 0);
            compare_with_host(&t);
            expect_equal(t.gpu_tasks, 0);
            set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, ASHLAR_AUTO);
        }
    }
}

/* A set tile makes them count as large. Under a small cap the graphs find no room. */
static void large_matrices_in_a_batch_take_the_gpu_in_turn(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        for (int routine = s.number % 2; routine < ROUTINES; routine += 2) {
            struct trial t = trial_of(s, routine, 14);
            bool has_room = random_between(0, 3);
            t.fails = true;
            t.m += routine == BATCH_GETRF ? random_between(0, 2) : 0;
            set_tiles(s, 8, 0, 8);
            set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, has_room ? ASHLAR_AUTO : 1);
            compare_with_host(&t);
            expect(has_room ? t.gpu_tasks >= t.count - 1 : t.gpu_tasks == 0);
        }
    }
}

static int cancel(void *user, double fraction)
{
    *(double *)user = fraction;
    return 1;
}

static void a_batch_can_be_cancelled(void **state)
{
    (void)state;
    struct trial t = trial_of(setup_number(0), BATCH_POTRF, 5);
    double fraction = -1;
    make_arrays(&t);
    void *a = place(&t.run, t.arrays[A].whole);
    expect_equal(ashlar_set_progress(t.run.s.context, cancel, &fraction), 0);
    expect_equal(call_batch(&t, BATCH_POTRF, (void *[]){a, NULL}), ASHLAR_ERROR_CANCELLED);
    expect(fraction == 0 && statistic(ASHLAR_STATISTIC_GPU_TASKS) == 0);
    succeeded(&t.run, ASHLAR_SUCCESS);
}

/* The cap grows until it has room for the solver's workspace, and a few matrices. */
static void under_a_cap_a_batch_goes_in_parts(void **state)
{
    (void)state;
    for (int routine = 0; routine < ROUTINES; routine++) {
        struct trial t = trial_of(setup_number(routine * 5), routine, 1);
        t.m = t.n = 12;
        t.count = 23;
        t.special = true;
        int64_t cap = 4096;
        expect_equal(ashlar_context_release(t.run.s.context), 0);
        for (; t.gpu_tasks == 0; cap += cap) {
            expect(cap < INT64_C(1) << 32);
            set_option(t.run.s.context, ASHLAR_OPTION_GPU_MEMORY, cap);
            compare_with_host(&t);
            expect(!simulator() ||
                   simulator()->counts(t.run.device).bytes_held <= cap + (32 << 10));
        }
        expect(!simulator() || t.gpu_tasks > 1);
    }
}

/* More matrices than a grid has rows, of order 1, with the last but one not definite. */
static void a_long_batch_goes_in_parts(void **state)
{
    (void)state;
    enum { MANY = 65539 };
    struct run run = trial_of(setup_number(0), BATCH_POTRF, 1).run;
    struct dense squares = zeros(1, MANY);
    int64_t *pivots = keep(MANY, sizeof *pivots);
    for (int64_t k = 0; k < MANY; k++)
        *at(squares, 0, k) = k == MANY - 2 ? -1 : (double)((k + 1) * (k + 1));
    struct stored a = store('d', ASHLAR_COL_MAJOR, squares);
    void *data = place(&run, a);
    expect_equal(ashlar_dpotrf_batch(run.s.context, a.layout, 'L', 1, data, 1, a.ld, MANY, pivots),
                 ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
    expect(strstr(ashlar_last_error(), "matrix 65537:") != NULL);
    expect_equal(statistic(ASHLAR_STATISTIC_GPU_TASKS), 2);
    succeeded(&run, ASHLAR_SUCCESS);
    struct dense roots = load(a);
    for (int64_t k = 0; k < MANY; k++)
        expect(pivots[k] == (k == MANY - 2) &&
               (pivots[k] || cabs(*at(roots, 0, k) / (double)(k + 1) - 1) < 4 * DBL_EPSILON));
}

static void a_matrixs_bits_do_not_depend_on_its_place_in_a_batch(void **state)
{
    (void)state;
    for (int routine = 0; routine < ROUTINES; routine++) {
        struct trial t = trial_of(setup_number(routine * 3), routine, 13);
        t.count = 37;
        t.repeats = true;
        compare_with_host(&t);
        for (int i = 0; i < JOB_ARRAYS; i++) {
            struct blocks x = t.arrays[i];
            struct dense all = load(x.whole);
            for (int64_t k = 1; k < t.count; k++)
                for (int64_t j = 0; j < x.cols; j++)
                    expect(memcmp(at(all, k * x.down, k * x.across + j), at(all, 0, j),
                                  x.rows * sizeof *all.data) == 0);
        }
    }
}

/* From a context with nothing open. A batch that does not give that status has its results. */
static void a_failing_gpu_gives_a_batch_the_device_status(void **state)
{
    (void)state;
    if (!simulator())
        skip();
    const enum batch_routine routines[] = {BATCH_POSV, BATCH_GETRS, BATCH_GESV, BATCH_GELS};
    for (int i = 0; i < 2 * COUNT(routines); i++) {
        struct trial t = trial_of(setup_number(i), routines[i / 2], 3);
        int lost = 0;
        t.special = t.run.struck = true;
        t.run.passing = i % 2;
        for (t.run.failing_call = 1; t.run.struck; t.run.failing_call += 1 + ASHLAR_SANITIZED * 4) {
            expect_equal(ashlar_context_release(t.run.s.context), 0);
            bool finished = compare_with_host(&t);
            expect(finished || strstr(ashlar_last_error(), ": cu"));
            lost += !finished;
        }
        expect(lost > 2);
        expect_equal(ashlar_context_release(t.run.s.context), 0);
        expect_equal(total_counts().allocations, 0);
    }
}

int batch_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_batches_stay_on_the_gpu),
        cmocka_unit_test(special_matrices_in_a_batch_get_the_hosts_results),
        cmocka_unit_test(a_batch_that_the_gpu_cannot_or_may_not_do_goes_to_the_host),
        cmocka_unit_test(large_matrices_in_a_batch_take_the_gpu_in_turn),
        cmocka_unit_test(a_batch_can_be_cancelled),
        cmocka_unit_test(under_a_cap_a_batch_goes_in_parts),
        cmocka_unit_test(a_matrixs_bits_do_not_depend_on_its_place_in_a_batch),
        cmocka_unit_test(a_long_batch_goes_in_parts),
        cmocka_unit_test(a_failing_gpu_gives_a_batch_the_device_status),
    };
    return cmocka_run_group_tests_name("batches", tests, NULL, NULL);
}
