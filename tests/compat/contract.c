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
    expect_complaint(LAPACK('d', "gesv", two, one, a, two, "", a, one), "DGESV :7 info=-7");
    expect_complaint(LAPACK('d', "gecon", "O", one, a, one, REAL('d', -1), a, a, a),
                     "DGECON:5 info=-5");
    expect_complaint(LAPACK('z', "geqp3", two, one, a, one, "", a, work, one, a),
                     "ZGEQP3:4 info=-4");
}

/* The least sizes are those that LAPACK checks for. Its real gelsy then wants more for geqp3. */
static void too_little_workspace_is_told_how_much_to_bring(void **state)
{
    (void)state;
    const int *three = INT(3), *four = INT(4);
    for (int t = 0; t < 4; t++) {
        char type = types[t];
        const char *stems[] = {"getri", "geqp3", "gelsy"};
        const int positions[] = {6, 8, 12}, least[] = {3, is_complex_type(type) ? 5 : 13, 9};
        for (int i = 0; i < 6; i++) {
            int r = i / 2, lwork = least[r] - i % 2, pivots[] = {1, 2, 3, 4}, rank;
            struct stored a = by_columns(type, identity(3, 4)), b = workspace(type, 3);
            struct stored work = workspace(type, 13);
            int info =
                r == 0   ? LAPACK(type, stems[r], three, MATRIX(a), pivots, work.data, &lwork)
                : r == 1 ? LAPACK(type, stems[r], three, four, MATRIX(a), pivots, b.data, work.data,
                                  &lwork, RWORK(type, 4))
                         : LAPACK(type, stems[r], three, four, INT(1), MATRIX(a), MATRIX(b), pivots,
                                  REAL(type, 0), &rank, work.data, &lwork, RWORK(type, 4));
            expect_equal(info, i % 2 ? -positions[r] : 0);
            expect(first_element(work) >= least[r]);
        }
    }
    complaint[0] = '\0';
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
    expect_equal(LAPACK(type, "getri", INT(n), "", ld, "", w, query), 0);
    expect(first_element(work) >= fmax(n, 1) && first_element(work) <= INT_MAX);

    /* LAPACK's documentation asks for these, which must fit an int. */
    n = n < 1 << 27 ? n : 1 << 27;
    k = m < n ? m : n;
    expect_equal(LAPACK(type, "geqp3", INT(m), INT(n), "", ld, "", "", w, query, RWORK(type, 0)),
                 0);
    expect(first_element(work) >= (k ? 3 * n + 1 : 1) && first_element(work) <= INT_MAX);
    expect_equal(LAPACK(type, "gelsy", INT(m), INT(n), INT(1), "", ld, "", ld, "", "", "", w, query,
                        RWORK(type, 0)),
                 0);
    expect(first_element(work) >= (k ? k + 3 * n + 1 : 1) && first_element(work) <= INT_MAX);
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

    int jpvt[] = {0, 0, 1}, rank = -1;
    b[0] = 7;
    expect_equal(LAPACK('d', "getrf", zero, two, "", one, ""), 0);
    expect_equal(LAPACK('d', "getrs", "N", two, zero, "", two, "", "", two), 0);
    expect_equal(LAPACK('d', "gelsy", zero, two, one, "", one, b, two, jpvt, b, &rank, work, one),
                 0);
    expect(rank == 0 && b[0] == 7);
    expect_equal(LAPACK('d', "geqp3", zero, INT(3), "", one, jpvt, "", work, one), 0);
    expect(jpvt[0] == 3 && jpvt[1] == 2 && jpvt[2] == 1 && work[0] == 1);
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

static void a_singular_matrix_is_factored_to_the_end(void **state)
{
    (void)state;
    enum { N = 21 };
    for (int i = 0; i < 4 * N; i++) {
        char type = types[i / N];
        int k = i % N, ipiv[N] = {0}, again[N] = {0};
        struct dense a = random_matrix(type, N, N);
        memset(at(a, 0, k), 0, N * sizeof *a.data);
        struct stored f = by_columns(type, a), g = duplicate(f), work = workspace(type, N);
        struct stored b = by_columns(type, random_matrix(type, N, 2)), x = duplicate(b);
        expect_equal(LAPACK(type, "getrf", INT(N), INT(N), MATRIX(f), ipiv), k + 1);
        expect_small(getrf_ratio(type, a, f, ipiv));
        expect_equal(LAPACK(type, "gesv", INT(N), INT(2), MATRIX(g), again, MATRIX(x)), k + 1);
        expect_small(getrf_ratio(type, a, g, again));
        g = duplicate(f);
        expect_equal(LAPACK(type, "getri", INT(N), MATRIX(g), ipiv, work.data, INT(N)), k + 1);
        expect(same_bits(x, b) && same_bits(f, g));
    }
}

/* A pivot above the diagonal is not getrf's, but LAPACK exchanges the rows all the same. */
static void what_only_lapack_accepts_goes_to_lapack(void **state)
{
    (void)state;
    const int ipiv[] = {1, 1}, *two = INT(2);
    double a[] = {2, 0, 0, 4}, b[] = {8, 6}, work[2];
    expect_equal(LAPACK('d', "getrs", "N", two, INT(1), a, two, ipiv, b, two), 0);
    expect(b[0] == 3 && b[1] == 2);
    expect_equal(LAPACK('d', "getri", two, a, two, ipiv, work, two), 0);
    expect(a[0] == 0.5 && a[1] == 0 && a[2] == 0 && a[3] == 0.25);

    struct stored f = by_columns('d', identity(20, 20));
    double rcond = 1;
    LAPACK('d', "gecon", "1", INT(20), MATRIX(f), REAL('d', NAN), &rcond, workspace('d', 80).data,
           workspace('d', 20).data);
    expect(isnan(rcond));
}

static void a_small_gecon_leaves_the_vector_that_latdf_reads(void **state)
{
    (void)state;
    enum { N = 8 };
    struct stored f = by_columns('d', dominant_matrix('d', N)), work = workspace('d', 4 * N);
    double rcond;
    expect_equal(LAPACK('d', "gecon", "I", INT(N), MATRIX(f), REAL('d', 1), &rcond, work.data,
                        workspace('d', N).data),
                 0);
    expect(norm(part(load(work), N, 0, N, 1)) > 0);
}

static void pstrf_gives_info_1_for_any_rank_under_n(void **state)
{
    (void)state;
    const struct {
        double diagonal[3], tol;
        int rank;
    } cases[] = {{{1, 9, 4}, -1, 3}, {{0, 9, 4}, -1, 2}, {{-1, 9, 4}, -1, 2},  {{1, 9, 4}, 5, 1},
                 {{1, 9, 4}, 99, 1}, {{0, 0, 0}, -1, 0}, {{-1, -9, -4}, -1, 0}};
    for (int i = 0; i < 4 * COUNT(cases); i++) {
        char type = types[i % 4];
        int piv[3] = {0}, rank = -1, want = cases[i / 4].rank;
        struct dense a = zeros(3, 3);
        for (int k = 0; k < 3; k++)
            *at(a, k, k) = cases[i / 4].diagonal[k];
        struct stored u = by_columns(type, a);
        expect_equal(LAPACK(type, "pstrf", "U", INT(3), MATRIX(u), piv, &rank,
                            REAL(type, cases[i / 4].tol), workspace(type, 6).data),
                     want < 3);
        expect_equal(rank, want);
        expect(rank == 0 || (piv[0] == 2 && first_element(u) == 3));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_linked_call_reaches_ashlar),
        cmocka_unit_test(lapacke_runs_on_top),
        cmocka_unit_test(the_least_workspace_and_either_case_will_do),
        cmocka_unit_test(the_first_illegal_argument_goes_to_the_programs_xerbla),
        cmocka_unit_test(too_little_workspace_is_told_how_much_to_bring),
        cmocka_unit_test(a_query_gives_a_legal_size_that_survives_a_float),
        cmocka_unit_test(empty_problems_return_at_once),
        cmocka_unit_test(a_nan_or_negative_pivot_is_reported_and_b_is_left),
        cmocka_unit_test(a_zero_on_the_diagonal_is_reported),
        cmocka_unit_test(gels_keeps_to_lapacks_test_of_the_rank),
        cmocka_unit_test(a_singular_matrix_is_factored_to_the_end),
        cmocka_unit_test(what_only_lapack_accepts_goes_to_lapack),
        cmocka_unit_test(a_small_gecon_leaves_the_vector_that_latdf_reads),
        cmocka_unit_test(pstrf_gives_info_1_for_any_rank_under_n),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free_kept();
    return failures;
}
