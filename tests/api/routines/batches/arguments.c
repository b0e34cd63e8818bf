/* A batch's arguments: bad, empty and huge. */
#include <string.h>
#include <sys/mman.h>

#include "api/routines/suites.h"

static void expect_refusal(ashlar_status status, const char *words)
{
    expect_equal(status, ASHLAR_ERROR_ARGUMENT);
    describe_case("%s", ashlar_last_error());
    expect(strstr(ashlar_last_error(), words));
}

enum { COL = ASHLAR_COL_MAJOR };

static void bad_arguments_are_named_and_nothing_is_written(void **state)
{
    (void)state;
    double a[12] = {0}, b[12] = {0};
    int64_t ipiv[] = {1, 2, 2, 1}, pivots[] = {-1, -1};
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, a, 2, 4, -1, pivots), "count is -1");
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, a, 2, -4, 2, pivots), "stride is -4");
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, NULL, 2, 4, 2, pivots), "a is NULL");
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, a, 1, 4, 0, pivots), "lda is 1");
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, a, 2, INT64_MAX / 8, 2, pivots),
                   "address space");
    expect_refusal(ashlar_dpotrs_batch(NULL, COL, 'L', 2, 1, a, 2, INT64_MAX, b, 2, 2, 3),
                   "address space");
    expect_refusal(ashlar_dpotrs_batch(NULL, COL, 'L', 2, 1, a, 2, 0, b, 2, 0, 2), "stride_b is 0");
    expect_refusal(ashlar_dposv_batch(NULL, COL, 'L', 2, 1, a, 2, 0, b, 2, 2, 2, pivots),
                   "stride_a is 0");
    expect_refusal(ashlar_dgetrf_batch(NULL, COL, 2, 2, a, 2, 4, ipiv, 1, 2, pivots),
                   "stride_ipiv is 1");
    expect_refusal(ashlar_dgetrf_batch(NULL, COL, 2, 2, a, 2, 4, NULL, 2, 2, pivots),
                   "ipiv is NULL");
    expect_refusal(ashlar_dgeqrf_batch(NULL, COL, 2, 2, a, 2, 4, b, 1, 2), "stride_tau is 1");
    expect_refusal(ashlar_dgetrs_batch(NULL, COL, 'N', 2, 1, a, 2, 4, ipiv, 2, b, 2, 2, 2),
                   "matrix 1: ipiv[1] is 1");
    expect_refusal(ashlar_zgels_batch(NULL, COL, 'T', 0, 0, 0, NULL, 1, 0, NULL, 1, 0, 2, pivots),
                   "trans");
    for (int i = 0; i < COUNT(a); i++)
        expect(a[i] == 0 && b[i] == 0 && pivots[i % 2] == -1);
}

static void a_stride_is_refused_just_if_results_overlap(void **state)
{
    (void)state;
    seed_random(1);
    for (int trial = 0; trial < repeats(2000); trial++) {
        int64_t m = random_between(1, 3), n = random_between(1, 3), ld = random_between(m, 12);
        int64_t stride = random_between(0, 30), count = random_between(1, 5);
        float a[200] = {0}, tau[15];
        bool overlap = false;
        for (int64_t i = 0; i < count * m * n; i++)
            overlap |= a[i / (m * n) * stride + i / m % n * ld + i % m]++ > 0;
        expect_equal(ashlar_sgeqrf_batch(NULL, COL, m, n, a, ld, stride, tau, 3, count),
                     overlap ? ASHLAR_ERROR_ARGUMENT : ASHLAR_SUCCESS);
    }
}

static void empty_batches_and_matrices_succeed(void **state)
{
    (void)state;
    double a[] = {4, -1}, b[] = {1, 2, 3, 4};
    int64_t pivots[] = {-1, -1};
    expect_equal(ashlar_dgesv_batch(NULL, COL, 2, 1, NULL, 2, 0, NULL, 0, NULL, 2, 0, 0, NULL), 0);
    expect_equal(ashlar_dgetrf_batch(NULL, COL, 0, 5, NULL, 1, 0, NULL, 0, 2, pivots), 0);
    expect(pivots[0] == 0 && pivots[1] == 0);
    expect_equal(ashlar_dposv_batch(NULL, COL, 'L', 1, 0, a, 1, 1, NULL, 1, 0, 2, pivots),
                 ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
    expect(a[0] == 2 && pivots[0] == 0 && pivots[1] == 1);
    expect_equal(ashlar_dgels_batch(NULL, COL, 'N', 0, 2, 1, NULL, 1, 0, b, 2, 2, 2, pivots), 0);
    expect(b[0] == 0 && b[3] == 0 && pivots[1] == 0);
}

static void offsets_pass_two_to_the_31(void **state)
{
    (void)state;
    const int64_t stride = INT64_C(1) << 30, count = 5;
    float *a = map_sparse(count * stride * sizeof *a);
    for (int64_t i = 0; i < count; i++)
        memcpy(a + i * stride, (float[]){4, 2, 2, (float)(1 + i * i)}, 4 * sizeof *a);
    expect_equal(ashlar_spotrf_batch(NULL, COL, 'L', 2, a, 2, stride, count, NULL),
                 ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
    for (int64_t i = 1; i < count; i++)
        expect(a[i * stride + 3] == (float)i);
    munmap(a, count * stride * sizeof *a);
}

int batch_argument_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments_are_named_and_nothing_is_written),
        cmocka_unit_test(a_stride_is_refused_just_if_results_overlap),
        cmocka_unit_test(empty_batches_and_matrices_succeed),
        cmocka_unit_test(offsets_pass_two_to_the_31),
    };
    return cmocka_run_group_tests_name("batches' arguments", tests, NULL, NULL);
}
