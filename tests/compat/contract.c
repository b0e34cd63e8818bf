/* LAPACK's contract, in a program that links the drop-in before LAPACKE and LAPACK. */
#include <lapacke.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "compat/calls.h"

static const char types[] = "sdcz";
static char complaint[32];

__attribute__((visibility("default"))) void xerbla_(const char *name, const int *position,
                                                    size_t length);

void xerbla_(const char *name, const int *position, size_t length)
{
    snprintf(complaint, sizeof complaint, "%.*s:%d", (int)length, name, *position);
}

/* Whether Ashlar has computed on this thread since the last time of asking. */
static bool reached_ashlar(void)
{
    int64_t tasks = 0;
    ashlar_last_statistic(ASHLAR_STATISTIC_HOST_TASKS, &tasks);
    ashlar_dpotrf(NULL, ASHLAR_COL_MAJOR, 'L', 0, NULL, 1, NULL);
    return tasks > 0;
}

static void a_linked_call_reaches_ashlar(void **state)
{
    (void)state;
    double a[] = {4, 2, NAN, 10};
    int info = -1;
    reached_ashlar();
    LAPACK_dpotrf("Lower", INT(2), a, INT(2), &info);
    expect(reached_ashlar() && info == 0 && a[0] == 2 && a[1] == 1 && isnan(a[2]) && a[3] == 3);
}

static void lapacke_runs_on_top(void **state)
{
    (void)state;
    struct dense a = random_matrix('z', 40, 17), b = random_matrix('z', 40, 2);
    struct stored v = store('z', ASHLAR_ROW_MAJOR, a), x = store('z', ASHLAR_ROW_MAJOR, b);
    reached_ashlar();
    expect_equal(
        LAPACKE_zgels(LAPACK_ROW_MAJOR, 'N', 40, 17, 2, v.data, (int)v.ld, x.data, (int)x.ld), 0);
    expect(reached_ashlar());
    expect_small(least_squares_ratio('z', a, part(load(x), 0, 0, 17, 2), b));
}

static void the_least_workspace_and_either_case_will_do(void **state)
{
    (void)state;
    for (int i = 0; i < 8; i++)
        check_every_routine(types[i / 2], i % 2);
}

static void expect_complaint(int info, const char *want)
{
    char got[48];
    snprintf(got, sizeof got, "%s info=%d", complaint, info);
    assert_string_equal(got, want);
    complaint[0] = '\0';
}

static void the_first_illegal_argument_goes_to_the_programs_xerbla(void **state)
{
    (void)state;
    double a[8] = {0}, work[2] = {0};
    const int *one = INT(1), *two = INT(2);
    expect_complaint(LAPACK('d', "potrf", "", INT(-1), a, INT(0)), "DPOTRF:1 info=-1");
    expect_complaint(LAPACK('s', "potrf", "U", INT(0), a, INT(0)), "SPOTRF:4 info=-4");
    expect_complaint(LAPACK('c', "posv", "U", two, one, a, two, a, one), "CPOSV :7 info=-7");
    expect_complaint(LAPACK('d', "ormqr", "L", "C", one, one, one, a, one, a, a, one, work, one),
                     "DORMQR:2 info=-2");
    expect_complaint(LAPACK('z', "ormqr", "L", "T", one, one, one, a, one, a, a, one, work, one),
                     "ZUNMQR:2 info=-2");
    expect_complaint(LAPACK('d', "geqrf", one, one, a, one, a, work, INT(-2)), "DGEQRF:7 info=-7");
    expect_complaint(LAPACK('d', "gels", "N", two, two, one, a, two, a, two, work, INT(3)),
                     "DGELS :10 info=-10");
    expect(work[0] >= 4);
}

/* Runs each query for an m x n matrix, which is not there, and checks it against the least size. */
static void check_queries(char type, int m, int n)
{
    struct stored work = workspace(type, 1);
    void *w = work.data;
    const int *query = INT(-1), *ld = INT(m > n ? m : n + 1);
    int k = m < n ? m : n;
    expect_equal(LAPACK(type, "geqrf", INT(m), INT(n), "", ld, "", w, query), 0);
    expect(first_element(work) >= fmax(m ? n : 0, 1) && first_element(work) <= INT_MAX);
    expect_equal(
        LAPACK(type, "ormqr", "R", "N", INT(m), INT(n), INT(k), "", ld, "", "", ld, w, query), 0);
    expect(first_element(work) >= fmax(m, 1) && first_element(work) <= INT_MAX);
    expect_equal(LAPACK(type, "orgqr", INT(m), INT(k), INT(k), "", ld, "", w, query), 0);
    expect(first_element(work) >= fmax(k, 1) && first_element(work) <= INT_MAX);
    expect_equal(LAPACK(type, "gels", "N", INT(m), INT(1), INT(n), "", ld, "", ld, w, query), 0);
    expect(first_element(work) >= fmax(n + (m > 0), 1) && first_element(work) <= INT_MAX);
}

static void a_query_gives_a_legal_size_that_survives_a_float(void **state)
{
    (void)state;
    const int sizes[] = {0, 5, (1 << 24) + 1, (1 << 30) + 1};
    for (int t = 0; t < 4; t++)
        for (int i = 0; i < COUNT(sizes); i++)
            for (int j = 0; j < COUNT(sizes); j++)
                check_queries(types[t], sizes[i], sizes[j]);
}

static void empty_problems_return_at_once(void **state)
{
    (void)state;
    double b[] = {7, 7}, work[1] = {0};
    const int *zero = INT(0), *one = INT(1), *two = INT(2);
    expect_equal(LAPACK('d', "geqrf", zero, INT(5), "", one, "", work, one), 0);
    expect(work[0] == 1);
    expect_equal(LAPACK('d', "ormqr", "L", "N", two, one, zero, "", two, "", b, two, work, one), 0);
    expect(work[0] == 1 && b[0] == 7 && b[1] == 7);
    expect_equal(LAPACK('d', "gels", "N", zero, two, one, "", one, b, two, work, one), 0);
    expect(b[0] == 0 && b[1] == 0);
}

static void a_nan_or_negative_pivot_is_reported_and_b_is_left(void **state)
{
    (void)state;
    enum { N = 21 };
    for (int i = 0; i < 4 * N; i++) {
        char type = types[i / N];
        int k = i % N;
        struct dense a = dominant_matrix(type, N);
        *at(a, k, k) = i % 2 ? NAN : -1;
        struct stored u = by_columns(type, a), again = duplicate(u);
        struct stored b = by_columns(type, random_matrix(type, N, 2)), x = duplicate(b);
        expect_equal(LAPACK(type, "potrf", "U", INT(N), MATRIX(u)), k + 1);
        if (k > 0)
            expect_small(cholesky_ratio(type, 'U', part(a, 0, 0, k, k), part(load(u), 0, 0, k, k)));
        expect_equal(LAPACK(type, "posv", "L", INT(N), INT(2), MATRIX(again), MATRIX(x)), k + 1);
        expect(same_bits(x, b));
    }
}

static void a_zero_on_the_diagonal_is_reported(void **state)
{
    (void)state;
    enum { M = 30, N = 20, K = 13 };
    struct dense a = random_matrix('d', M, N);
    memset(at(a, 0, K - 1), 0, M * sizeof *a.data);
    struct stored r = by_columns('d', a), b = by_columns('d', random_matrix('d', M, 1));
    struct stored x = duplicate(b), work = workspace('d', 2 * N);
    expect_equal(LAPACK('d', "gels", "N", INT(M), INT(N), INT(1), MATRIX(r), MATRIX(x), work.data,
                        INT(2 * N)),
                 K);
    struct dense factor = triangle('U', load(r), 0);
    expect_small(error_ratio('d', product(op('C', factor), factor), product(op('C', a), a)));

    struct stored before = duplicate(r);
    expect_equal(LAPACK('d', "trtrs", "U", "N", "N", INT(N), INT(1), MATRIX(r), MATRIX(x)), K);
    expect_equal(LAPACK('d', "potri", "U", INT(N), MATRIX(r)), K);
    expect(same_bits(r, before) && same_bits(x, b));
}

/* The second column is within a rounding of the first, and LAPACK asks only that it differ. */
static void gels_keeps_to_lapacks_test_of_the_rank(void **state)
{
    (void)state;
    double a[] = {1, 0, 1, 0x1p-80}, b[] = {2, 0x1p-80}, work[4];
    const int *two = INT(2);
    expect_equal(LAPACK('d', "gels", "N", two, two, INT(1), a, two, b, two, work, INT(4)), 0);
    expect(b[0] == 1 && b[1] == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_linked_call_reaches_ashlar),
        cmocka_unit_test(lapacke_runs_on_top),
        cmocka_unit_test(the_least_workspace_and_either_case_will_do),
        cmocka_unit_test(the_first_illegal_argument_goes_to_the_programs_xerbla),
        cmocka_unit_test(a_query_gives_a_legal_size_that_survives_a_float),
        cmocka_unit_test(empty_problems_return_at_once),
        cmocka_unit_test(a_nan_or_negative_pivot_is_reported_and_b_is_left),
        cmocka_unit_test(a_zero_on_the_diagonal_is_reported),
        cmocka_unit_test(gels_keeps_to_lapacks_test_of_the_rank),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free_kept();
    return failures;
}
